//! `.tftest.hcl` files. `validate` checks only their structure, so the rest is warnings.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::Contents;
use super::references::Resolved;
use super::{Binder, Strictness, Whereabouts};
use crate::analysis::interface::arguments_for;
use crate::analysis::program::{Task, UnitKind, Wanted};
use crate::analysis::uses::{Use, free_uses};
use crate::analysis::words::{self, suggestions};
use crate::analysis::{BoundBody, Target, segments};
use crate::diagnostic::Code;
use crate::module::InFile;
use crate::schema::{BlockSchema, ResourceKind, language};
use crate::syntax::{Attribute, Block, Name, SourceFile};

/// What a test file declares for itself.
pub struct TestScope {
    variables: FxHashSet<Name>,
    /// Whether each run is of the module under test.
    runs: FxHashMap<Name, bool>,
    is_damaged: bool,
}

fn is_of_this_module(run: &Block) -> bool {
    let source =
        |module: &Arc<Block>| module.body.attribute("source").and_then(|source| source.value.as_string().cloned());
    run.body
        .blocks_of("module")
        .all(|module| source(module).is_some_and(|source| matches!(source.as_str(), "." | "./" | "./.")))
}

impl TestScope {
    fn of(file: &SourceFile) -> Self {
        let runs = || file.body.blocks_of("run");
        let set = file.body.blocks_of("variables").chain(runs().flat_map(|run| run.body.blocks_of("variables")));
        let set = set.flat_map(|block| block.body.attributes()).map(|attribute| attribute.name.name.clone());
        let declared = file.body.blocks_of("variable").filter_map(|block| block.label(0).cloned());
        Self {
            variables: set.chain(declared).collect(),
            runs: runs().filter_map(|run| Some((run.label(0)?.clone(), is_of_this_module(run)))).collect(),
            is_damaged: !file.errors.is_empty(),
        }
    }
}

impl Binder<'_> {
    pub(super) fn test_files(&mut self) {
        if self.inputs.test_files.is_empty() {
            return;
        }
        let variables = arguments_for(self.module, &self.program.variables);
        for file in &self.inputs.test_files {
            self.place = Whereabouts { test: Some(Arc::new(TestScope::of(file))), ..Whereabouts::default() };
            let top = self.language(&Contents::of_file(file), language::test_file());
            let mut tasks = Vec::new();
            for block in top.all_blocks() {
                match block.node.kind.name.as_str() {
                    "run" => tasks.extend(self.run(block, &variables)),
                    "variables" => tasks.extend(self.test_variables(block, &variables)),
                    "variable" => drop(self.nested(block, language::test_file())),
                    _ => self.mocks(block, language::test_file()),
                }
            }
            self.add_unit(UnitKind::Test, None, vec![Task::PlanOnly(tasks)]);
        }
    }

    /// Providers, mocks and overrides: only their structure is checked.
    pub(super) fn mocks(&mut self, block: &InFile<Block>, parent: &BlockSchema) {
        let sorted = self.nested(block, parent);
        if let Some((values, body)) =
            sorted.argument("defaults").or(sorted.argument("values")).zip(self.mocked(&block.node))
        {
            self.note_object(values, body);
        }
        let arguments = sorted.arguments.iter().map(|argument| &argument.node);
        self.at_most(Strictness::Muted, |this| {
            arguments.for_each(|argument| this.resolve(&block.file, &argument.value))
        });
        sorted.rest.iter().for_each(|(file, item)| self.resolve_item_muted(file, item));
        if let Some(schema) = parent.block(&block.node.kind.name) {
            sorted.all_blocks().for_each(|nested| self.mocks(nested, &schema.body));
        }
    }

    /// The schema of the resources that a mock or an override gives values to.
    fn mocked(&self, block: &Block) -> Option<BoundBody> {
        let (kind, ty) = match (block.kind.name.as_str(), block.label(0)) {
            ("mock_resource", Some(ty)) => (ResourceKind::Managed, ty.clone()),
            ("mock_data", Some(ty)) => (ResourceKind::Data, ty.clone()),
            _ => match segments(&block.body.attribute("target")?.value).0.pop()?.target {
                Target::Resource(address) => (address.kind, address.ty),
                _ => return None,
            },
        };
        self.inputs.providers.values().find_map(|provider| {
            let schema = Some(provider.schema.as_ref()?.resource(kind, &ty)?.body);
            Some(BoundBody {
                schema,
                provider: Some(provider.clone()),
                resource: Some((kind, ty.clone())),
                ..BoundBody::default()
            })
        })
    }

    fn run(&mut self, block: &InFile<Block>, variables: &Arc<BlockSchema>) -> Vec<Task> {
        let sorted = self.nested(block, language::test_file());
        let Some(schema) = language::test_file().block("run").map(|run| &run.body) else { return Vec::new() };
        self.keyword(&sorted, "command", &["apply", "plan"]);
        if !is_of_this_module(&block.node) {
            for nested in sorted.all_blocks() {
                self.nested(nested, schema);
                self.resolve_runs_only(nested);
            }
            return Vec::new();
        }
        let mut tasks = Vec::new();
        for nested in sorted.all_blocks() {
            match nested.node.kind.name.as_str() {
                "variables" => tasks.extend(self.test_variables(nested, variables)),
                "assert" => tasks.extend(self.at_most(Strictness::Lenient, |this| this.rule(nested, schema))),
                _ => self.mocks(nested, schema),
            }
        }
        if let Some(expected) = sorted.argument("expect_failures") {
            self.at_most(Strictness::Lenient, |this| this.resolve(&expected.file, &expected.node.value));
        }
        tasks
    }

    /// In a run of another module, only the results of other runs can be this module's.
    fn resolve_runs_only(&mut self, InFile { file, node }: &InFile<Block>) {
        for found in node.body.attributes().flat_map(|attribute| free_uses(&attribute.value)) {
            if found.root == "run" {
                self.at_most(Strictness::Lenient, |this| this.resolve_use(file, found));
            }
        }
    }

    fn test_variables(&mut self, block: &InFile<Block>, schema: &Arc<BlockSchema>) -> Vec<Task> {
        let file = &block.file;
        self.note_body(&Contents::of_block(block), BoundBody { schema: Some(schema.clone()), ..BoundBody::default() });
        let is_shared = file.body.blocks().any(|top| Arc::ptr_eq(top, &block.node));
        // Shared values may be for a run of another module, where the same name has another type.
        let is_for_others =
            is_shared && self.place.test.as_ref().is_some_and(|scope| scope.runs.values().any(|own| !own));
        let bind = |argument: &Arc<Attribute>| {
            let name = &argument.name;
            let declared = schema.attribute(&name.name).map(|variable| variable.ty.clone());
            if declared.is_some() {
                self.note_reference(file, name.span, name.span, Target::Variable(name.name.clone()));
            } else if !is_for_others
                && !self.may_declare(&name.name)
                && !file.text.contains(&format!("var.{}", name.name))
            {
                let summary = format!("The module declares no variable `{}`, so this value is ignored", name.name);
                let nearest = self.suggestions(&name.name, self.module.variables.keys());
                self.report(
                    words::unknown_name(Code::UndeclaredVariable, file.location(name.span), summary, nearest)
                        .softened(),
                );
            }
            // A variable that is read here may be given on the command line.
            let wanted = declared.filter(|_| !is_for_others).map_or(Wanted::Anything, Wanted::Variable);
            self.at_most(Strictness::Muted, |this| this.task(&InFile::new(file, argument), wanted))
        };
        block.node.body.attributes().map(bind).collect()
    }

    /// The roots that only tests have. Nothing for the others.
    pub(super) fn resolve_in_test(&mut self, file: &Arc<SourceFile>, found: Use) -> Option<Resolved> {
        let scope = self.place.test.clone()?;
        let module = self.module;
        let name = found.name(0)?;
        let unknown = |noun: &str, span, name: &Name, nearest| {
            let finding = words::unknown_name(
                Code::UndeclaredReference,
                file.location(span),
                format!("There is no {noun} `{name}`"),
                nearest,
            );
            Some(Err(Some(Box::new(finding)).filter(|_| !scope.is_damaged && !module.may_declare(name))))
        };
        let (output, taken) = match found.root.as_str() {
            "var" if scope.variables.contains(&name.name) && !module.variables.contains_key(&name.name) => {
                return Some(Err(None));
            }
            "check" => return Some(Err(None)),
            "output" => (name, 1),
            "run" => match (scope.runs.get(&name.name), found.name(1)) {
                (Some(true), Some(output)) => (output, 2),
                (Some(_), _) => return Some(Err(None)),
                (None, _) => return unknown("run", name.span, &name.name, suggestions(&name.name, scope.runs.keys())),
            },
            _ => return None,
        };
        if !module.outputs.contains_key(&output.name) {
            return unknown("output", output.span, &output.name, suggestions(&output.name, module.outputs.keys()));
        }
        self.note_reference(file, output.span, found.through(taken), Target::Output(output.name.clone()));
        Some(Ok(()))
    }
}
