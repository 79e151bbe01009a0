//! `dependency` blocks: the unit that each names, its outputs, and the mocks that stand in for them.

use std::path::Path;
use std::sync::Arc;

use super::crossing::rebuilt;
use super::frame::{Frame, Read, entries_of, flag, object, text};
use super::inputs::merged;
use super::run::{Outputs, Run};
use super::unit::Meaning;
use super::{Presence, STACK_FILE, folder_of};
use crate::analysis::{Analysis, Finding, suggestions, unknown_name};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Severity};
use crate::module::InFile;
use crate::rewrite::{Confidence, Rewrite};
use crate::schema::language::terragrunt as schemas;
use crate::syntax::{Attribute, Block, Expr, ExprKind, Ident, Name, ObjectEntry, Step};
use crate::types::{Type, Value, Why};

const MOCKS: &str = "mock_outputs";
const MOCK_COMMANDS: &str = "mock_outputs_allowed_terraform_commands";
const MOCK_MERGE: &str = "mock_outputs_merge_strategy_with_state";

#[derive(Clone)]
pub struct Dependency {
    /// One, or those that a deep merge has joined, with the one that wins first.
    blocks: Vec<InFile<Block>>,
    settings: Value,
    /// The file of the unit that it names.
    pub unit: Option<FilePath>,
    pub module: Option<Arc<Analysis>>,
    /// What `outputs` yields. Nothing if there is no such attribute.
    outputs: Option<Value>,
}

impl Dependency {
    pub fn new(frame: &Frame, block: &Arc<Block>) -> Self {
        let settings = frame.block(block, schemas::unit());
        frame.check_choice(&block.body, &settings, MOCK_MERGE, &["no_merge", "shallow", "deep_map_only"]);
        let settings = if block.body.damaged { Value::ANY } else { settings };
        let unit = text(&settings, "config_path").filter(|_| frame.run.seat.is_placed).map(|path| frame.unit_at(path));
        Self { blocks: vec![InFile::new(&frame.file, block)], settings, unit, module: None, outputs: Some(Value::ANY) }
    }

    /// The deep merge of this into that of an included file.
    pub fn over(&self, theirs: &Self) -> Self {
        let blocks = [&self.blocks[..], &theirs.blocks].concat();
        Self { blocks, settings: merged(&theirs.settings, &self.settings), ..self.clone() }
    }

    fn argument(&self, name: &str) -> Option<InFile<Attribute>> {
        self.blocks.iter().find_map(|block| Some(InFile::new(&block.file, block.node.body.attribute(name)?)))
    }

    /// Where it names its unit.
    pub fn location(&self) -> Location {
        let header = || self.blocks[0].file.location(self.blocks[0].node.header());
        self.argument("config_path").map_or_else(header, |it| it.file.location(it.node.value.span))
    }

    pub fn is_enabled(&self) -> Option<bool> {
        flag(&self.settings, "enabled", true)
    }

    /// Whether Terragrunt asks the unit for its outputs.
    fn is_asked(&self) -> Option<bool> {
        match (self.is_enabled(), flag(&self.settings, "skip_outputs", false)) {
            (Some(false), _) | (_, Some(true)) => Some(false),
            (enabled, skipped) => enabled.and(skipped).map(|_| true),
        }
    }

    fn mocks(&self) -> Option<&Value> {
        self.settings.get(MOCKS)
    }

    /// Whether mocks take the place of real outputs until the unit is applied.
    pub fn is_mocked(&self) -> bool {
        self.mocks().is_some_and(Value::is_known) && self.is_asked() == Some(true)
    }

    /// Whether it is certain that a command may use the mocks.
    pub fn mocks_serve(&self, command: &str) -> bool {
        self.settings.get(MOCK_COMMANDS).is_none_or(|commands| {
            let is_it = |it: &Value| it.as_str().is_some_and(|it| it == command);
            commands.elements().is_some_and(|all| all.is_empty() || all.iter().any(is_it))
        })
    }

    fn may_add_mocks(&self) -> bool {
        match self.settings.get(MOCK_MERGE) {
            Some(strategy) => strategy.as_str().is_none_or(|it| it != "no_merge"),
            None => flag(&self.settings, "mock_outputs_merge_with_state", false) != Some(false),
        }
    }

    /// Where the mock of an output is written.
    pub fn mock_of<T>(&self, output: &Name, take: impl Fn(&InFile<Block>, &ObjectEntry) -> T) -> Option<T> {
        let of_block =
            |it: &InFile<Block>| Some(take(it, entries_of(&it.node.body.attribute(MOCKS)?.value).get(output)?));
        self.blocks.iter().find_map(of_block)
    }

    /// As a file that reads the configuration sees it.
    pub fn as_configured(&self) -> Value {
        let schema = schemas::unit().block("dependency").into_iter().flat_map(|it| it.body.attributes());
        let arguments = schema.map(|it| (it.name.clone(), self.settings.get(&it.name).cloned().unwrap_or(Value::ANY)));
        if !self.settings.is_known() {
            return Value::ANY;
        }
        let outputs = self.outputs.clone().unwrap_or(Value::ANY);
        let own = [("outputs", outputs), ("inputs", Value::ANY), ("name", Value::ANY)];
        Value::object(arguments.chain(own.map(|(name, value)| (Name::new_static(name), value))).collect())
    }

    fn settle(&mut self, run: &Run) {
        self.module = self.unit.as_ref().and_then(|unit| run.host.module_of(unit));
        self.outputs = match self.is_asked() {
            Some(false) => self.mocks().cloned(),
            Some(true) if run.outputs == Outputs::Mocked && self.is_mocked() => self.mocks().cloned(),
            Some(true) => Some(self.real_outputs().unwrap_or(Value::ANY)),
            None => Some(Value::ANY),
        };
    }

    fn real_outputs(&self) -> Option<Value> {
        let module = self.module.as_ref().filter(|it| it.inputs.module.is_whole())?;
        let real = module.interface.outputs.keys().map(|name| Some((name.clone(), self.real_output(name)?)));
        let added = self.mocks().filter(|_| self.may_add_mocks() || module.interface.outputs.is_empty());
        let added = added.map_or(Some(&[][..]), Value::entries)?.iter().cloned().map(Some);
        added.chain(real).collect::<Option<_>>().map(Value::object)
    }

    /// The state holds a value of this type, which is why a wrong use of it is a failure though it is unknown.
    fn real_output(&self, name: &Name) -> Option<Value> {
        let analysis = self.module.as_ref()?;
        let (module, value) = (&analysis.inputs.module, analysis.interface.outputs.get(name)?);
        let is_from_providers = !module.resources.is_empty() || !module.calls.is_empty();
        let unknown = |ty: &Type| Value::unknown(if is_from_providers { loosened(ty) } else { ty.clone() });
        let is_merged = self.may_add_mocks() && value.ty.is_map_like() && self.mocks().is_some();
        Some(if is_merged { Value::ANY } else { rebuilt(value, false, &|ty| unknown(ty).because(Why::AFTER_APPLY)) })
    }

    fn check(&self, frame: &Frame) {
        let Some(unit) = self.unit.as_ref() else { return };
        let at = self.location();
        if self.is_enabled() != Some(true) {
            return frame.find_unit(unit, &at, false);
        }
        let before = frame.run.gathered.borrow().findings.len();
        frame.find_unit(unit, &at, frame.lacks_unit(unit));
        if self.is_asked() != Some(true) {
            // Only `run --all` looks for such a unit.
            let mut gathered = frame.run.gathered.borrow_mut();
            gathered.findings[before..].iter_mut().for_each(|it| it.diagnostic.severity = Severity::Warning);
        }
        if let Some((mocks, InFile { file, node })) = self.mocks().zip(self.argument(MOCKS))
            && mocks.is_known()
            && !mocks.ty.is_map_like()
        {
            let summary = format!("`{MOCKS}` must be an object of outputs, but this is {}", mocks.ty.describe());
            frame.run.report(Diagnostic::warning(Code::MockOutput, file.location(node.value.span), summary));
        }
        let Some(module) = &self.module else { return };
        let has_none = module.inputs.module.is_whole() && module.interface.outputs.is_empty();
        if has_none && self.is_asked() == Some(true) && self.mocks().is_none() {
            let InFile { file, node } = self.blocks[0].clone();
            frame.run.mend(&at, &file, move |file| {
                let rewrite = Rewrite::of(file).add_arguments(&node.body, "skip_outputs = true");
                node.body
                    .attribute("skip_outputs")
                    .is_none()
                    .then(|| rewrite.propose(Confidence::Likely, "Skip its outputs"))
            });
            let summary = "This unit's module has no outputs, so Terragrunt takes it for not yet applied";
            let advice = "To wait for it and no more, set `skip_outputs = true`, or list it in `dependencies`.";
            frame.run.report(Diagnostic::error(Code::InvalidArgument, at, summary).with_detail(advice));
        }
        for (name, _) in self.mocks().and_then(Value::entries).into_iter().flatten() {
            let Some(key) = self.mock_of(name, |block, entry| block.file.location(entry.key.span)) else { continue };
            if module.interface.outputs.contains_key(name) || module.inputs.module.may_declare(name) {
                frame.run.link(key, Meaning::Output { unit: unit.clone(), name: name.clone() });
            } else if self.is_asked() == Some(true) && !self.may_add_mocks() && !has_none {
                let summary = format!("The unit's module has no output `{name}` to mock");
                frame.run.report(Diagnostic::hint(Code::MockOutput, key, summary));
            }
        }
    }

    /// Reports a mock that is read and has another shape than the output that it stands in for.
    fn check_mock(&self, run: &Run, name: &Name) -> Option<()> {
        let (mock, real) = (self.mocks()?.get(name)?, self.real_output(name)?);
        let shape = |ty: &Type| (*ty != Type::Any).then(|| (ty.is_list_like(), ty.is_map_like()));
        if mock.is_null() || shape(&mock.ty)? == shape(&real.ty)? {
            return None;
        }
        let summary = format!("The output `{name}` is {}, but its mock is {}", real.ty.describe(), mock.ty.describe());
        let blamed = self.blame_mock(run, name, summary, &real.ty)?;
        run.gathered.borrow_mut().misshapen.push(blamed);
        Some(())
    }

    /// The warning for the mock of an output, which should have been of the type `wanted`.
    pub fn blame_mock(&self, run: &Run, name: &Name, summary: String, wanted: &Type) -> Option<Diagnostic> {
        let (file, expr) = self.mock_of(name, |block, entry| (block.file.clone(), entry.value.clone()))?;
        let at = file.location(expr.span);
        let is_element = self.mocks()?.get(name)?.ty.is_primitive() && wanted.is_list_like();
        if is_element && wanted.iterated().is_some_and(|it| it.is_primitive() || it == Type::Any) {
            run.mend(&at, &file, move |file| {
                Some(Rewrite::of(file).wrap(&expr, "[", "]").propose(Confidence::Likely, "Make the mock a list"))
            });
        }
        let mut diagnostic = Diagnostic::warning(Code::MockOutput, at, summary)
            .with_detail("Until the dependency is applied, the mock is what this unit is planned with.");
        if let Some(output) = self.module.as_ref().and_then(|it| it.inputs.module.outputs.get(name)) {
            diagnostic = diagnostic.with_related(output.header(), "the output is declared here");
        }
        Some(diagnostic)
    }

    /// With `skip_outputs`, an apply deploys the mock of an output that really exists.
    fn check_skipping(&self, run: &Run, output: &Name) -> Option<()> {
        let is_real = self.module.as_ref().is_none_or(|it| it.interface.outputs.contains_key(output));
        let is_deployed = is_real && self.is_enabled()? && self.mocks_serve("apply");
        let InFile { file, node } = self.argument("skip_outputs").filter(|_| is_deployed)?;
        if node.value.kind != ExprKind::Bool(true) {
            return None;
        }
        let at = file.location(node.span);
        run.mend(&at, &file, move |file| {
            Some(Rewrite::of(file).remove_item(node.span).propose(Confidence::Possible, "Read the real outputs"))
        });
        let summary = "With `skip_outputs`, the mocks are used even after the dependency is applied";
        let detail = format!("So `apply` deploys the mock of `{output}`. Without it, mocks serve only until then.");
        run.report(Diagnostic::warning(Code::MockOutput, at, summary).with_detail(detail));
        Some(())
    }
}

/// The user's version of a provider may have more attributes than its schema here.
fn loosened(ty: &Type) -> Type {
    match ty {
        Type::Object(_) => Type::mapping(Type::Any),
        Type::Tuple(tuple) => Type::tuple(tuple.elements.iter().map(loosened).collect()),
        _ => ty.element().map_or_else(|| ty.clone(), |element| ty.with_element(loosened(element))),
    }
}

/// The dependency and the output that an expression reads, if it does no more.
pub fn output_read_by(expr: &Expr) -> Option<(&Name, &Name)> {
    let (root, [dependency, outputs, output]) = expr.unwrapped().as_reference()? else { return None };
    (root == "dependency" && outputs.attribute()?.name == "outputs")
        .then_some((&dependency.attribute()?.name, &output.attribute()?.name))
}

impl Frame<'_> {
    /// Works out the outputs of the dependencies. They are checked once their blocks are merged.
    pub fn settle_dependencies(&mut self, are_merged: bool) {
        self.dependencies.values_mut().for_each(|dependency| dependency.settle(self.run));
        let units = self.dependencies.values().filter_map(|it| it.unit.clone());
        self.run.gathered.borrow_mut().units.extend(units);
        if are_merged && self.run.outputs == Outputs::Real {
            self.dependencies.values().for_each(|dependency| dependency.check(self));
        }
    }

    fn lacks_unit(&self, unit: &Path) -> bool {
        let others = [unit.with_extension("hcl.json"), unit.with_file_name(STACK_FILE)];
        self.run.lacks(unit) && others.iter().all(|other| self.run.presence(other) == Presence::Absent)
    }

    /// Notes where a path to a unit leads, or that it leads nowhere.
    pub fn find_unit(&self, unit: &FilePath, at: &Location, is_missing: bool) {
        if !is_missing {
            return self.run.link(at.clone(), Meaning::Unit(unit.clone()));
        }
        let summary = match self.run.presence(folder_of(unit)) {
            Presence::Folder => format!("There is no file `{}`", self.shown(unit)),
            _ => format!("There is no folder `{}`", self.shown(folder_of(unit))),
        };
        let mut diagnostic = Diagnostic::error(Code::MissingFile, at.clone(), summary);
        if at.path != self.file.path || self.is_included {
            diagnostic.detail = "The path starts at the unit's folder, and not at that of the included file.".into();
        }
        self.run.report(diagnostic);
    }

    /// Where an element of a list is written, or else the list.
    pub fn element(&self, list: &Expr, position: usize) -> Location {
        let element = if let ExprKind::Tuple(elements) = &list.kind { elements.get(position) } else { None };
        self.file.location(element.unwrap_or(list).span)
    }

    pub fn read_dependency(&self, steps: &[Step]) -> Read {
        let step = |position: usize| steps.get(position)?.attribute().filter(|it| !it.name.is_empty());
        let Some(name) = step(0) else { return Ok((Value::ANY, 0)) };
        let dependency = match self.dependencies.get(&name.name) {
            Some(dependency) => dependency,
            None if self.is_open => return Ok((Value::ANY, 1)),
            None => return Err(self.undeclared("`dependency`", name, self.dependencies.keys())),
        };
        let InFile { file, node } = &dependency.blocks[0];
        self.run.link(self.file.location(name.span), Meaning::Declared(file.location(node.labels[0].span)));
        // With an `expansion` it has instances.
        if !dependency.settings.is_known() {
            return Ok((Value::ANY, 1));
        }
        let Some(part) = step(1) else {
            return Ok((dependency.outputs.clone().map_or(Value::ANY, |it| object([("outputs", it)])), 1));
        };
        let at = self.file.location(part.span);
        match (part.name.as_str(), &dependency.outputs, step(2)) {
            ("outputs", Some(outputs), Some(output)) => self.read_output(dependency, outputs, output),
            ("outputs", Some(outputs), None) => Ok((outputs.clone(), 2)),
            ("outputs", None, _) => {
                let summary = format!("`{}` has no outputs: they are skipped, and it has no mocks", name.name);
                Err(Box::new(Diagnostic::error(Code::UnknownAttribute, at, summary).into()))
            }
            ("inputs", ..) => {
                let summary = "Terragrunt 1.0 no longer lets a unit read the `inputs` of a dependency";
                self.run.report(Diagnostic::warning(Code::Deprecated, at, summary).with_detail("Make it an output."));
                Ok((Value::ANY, 2))
            }
            (other, ..) => {
                let summary = format!("A dependency has no attribute `{other}`, only `outputs`");
                let near = suggestions(other, [&Name::new_static("outputs")]);
                if near.is_empty() {
                    let start = part.span.start;
                    self.run.mend(&at, &self.file, move |file| {
                        let rewrite = Rewrite::of(file).insert(start, "outputs.");
                        Some(rewrite.propose(Confidence::Likely, "Read it from `outputs`"))
                    });
                }
                Err(Box::new(unknown_name(Code::UnknownAttribute, at, summary, near)))
            }
        }
    }

    fn read_output(&self, dependency: &Dependency, outputs: &Value, output: &Ident) -> Read {
        let (at, name) = (self.file.location(output.span), &output.name);
        if let Some(unit) = dependency.unit.clone() {
            self.run.link(at.clone(), Meaning::Output { unit, name: name.clone() });
        }
        let is_real = dependency.is_asked() == Some(true);
        if self.run.outputs == Outputs::Real {
            _ = if is_real { dependency.check_mock(self.run, name) } else { dependency.check_skipping(self.run, name) };
        }
        let Some(entries) = outputs.entries() else {
            // Of a module that is only partly known, the outputs that are known still count.
            return Ok((dependency.real_output(name).filter(|_| is_real).unwrap_or(Value::ANY), 3));
        };
        if let Some(value) = outputs.get(name) {
            return Ok((value.clone(), 3));
        }
        let names = || entries.iter().map(|(name, _)| name);
        if !is_real || self.run.outputs == Outputs::Mocked && dependency.is_mocked() {
            let summary = format!("`mock_outputs` has no `{name}`");
            let code = if is_real { Code::MockOutput } else { Code::UnknownAttribute };
            let is_planned = !is_real || dependency.mocks_serve("plan");
            let diagnostic =
                Diagnostic::new(code, if is_planned { Severity::Error } else { Severity::Hint }, at, summary);
            let mocks = dependency.argument(MOCKS).map(|it| it.file.location(it.node.name.span));
            let diagnostic = mocks.into_iter().fold(diagnostic, |it, at| it.with_related(at, "the mocks are here"));
            return Err(Box::new(Finding::from(diagnostic)));
        }
        let summary = format!("The module of this dependency has no output `{name}`");
        let mut finding = unknown_name(Code::UnknownAttribute, at, summary, suggestions(name, names()));
        if finding.diagnostic.detail.is_empty() && !entries.is_empty() {
            finding.diagnostic.detail = format!("It has {}.", quoted_list(names(), "and"));
        }
        if dependency.mocks().is_some_and(|mocks| mocks.get(name).is_some()) {
            finding.diagnostic = finding.diagnostic.with_detail("The mock hides this only until it is applied.");
        }
        Err(Box::new(finding))
    }
}
