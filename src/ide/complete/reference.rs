//! Completion of references: their starts, and the names after a dot.

use std::collections::BTreeSet;

use super::{Completer, body, lazily, lazily_in_workspace, rank};
use crate::analysis::{Analysis, Target, keys_of};
use crate::diagnostic::Span;
use crate::ide::navigate::test_files;
use crate::ide::{Breadth, CompletionKind, Opened, describe, place};
use crate::module::addresses_declared;
use crate::secrets::Secrets;
use crate::syntax::{self, Expr, ExprKind, FileKind, Name, Step, StepKind};
use crate::types::{self, Type, Value};

const FIXED: [&str; 5] = ["path.module", "path.root", "path.cwd", "terraform.workspace", "terraform.applying"];

impl<'a> Completer<'a> {
    /// Every name in scope, in full.
    pub(super) fn references(&mut self, wanted: Option<&Type>) {
        match self.opened {
            Opened::Module(_) => self.module_references(wanted),
            Opened::Template(_) => self.template_references(wanted),
            Opened::Unit(reading) => self.unit_references(*reading, wanted),
        }
    }

    /// The variables of loops, and `each`, `count` and iterators with their attributes.
    pub(super) fn bindings(&mut self, wanted: Option<&Type>) {
        for binding in self.analysed.bindings_at(self.typed) {
            match &binding.value.ty {
                Type::Object(object)
                    if object.fields.iter().all(|it| matches!(&*it.name, "key" | "value" | "index")) =>
                {
                    for field in &object.fields {
                        self.nearby(format!("{}.{}", binding.name, field.name), &field.ty, wanted);
                    }
                }
                ty => self.nearby(binding.name.to_string(), ty, wanted),
            }
        }
    }

    fn module_references(&mut self, wanted: Option<&Type>) {
        self.bindings(wanted);
        self.names_of_file_kind("", true);
        if self.analysed.file.kind == FileKind::Deploy {
            return;
        }
        self.variables("var.", wanted);
        self.locals("local.", wanted);
        self.declared_objects("", true);
        if self.analysed.file.kind != FileKind::Stack {
            self.fixed("", wanted);
        }
        if self.analysed.file.kind == FileKind::Test {
            self.outputs("output.", wanted);
            self.earlier_runs("run.");
        }
    }

    pub(super) fn nearby(&mut self, label: String, ty: &Type, wanted: Option<&Type>) {
        if !self.found.items.iter().any(|item| item.label == label) {
            self.add(label, CompletionKind::Variable, fit(ty, wanted).saturating_sub(1)).typed(ty);
        }
    }

    fn variables(&mut self, prefix: &'static str, wanted: Option<&Type>) {
        let interface = self.analysed.analysis.interface.clone();
        let documentation = lazily_in_workspace(move |page, workspace, label| {
            let name = label.trim_start_matches(prefix);
            if let Some(variable) = interface.variables.get(name) {
                let dir = &interface.module.dir;
                let is_concealed = workspace.scenarios(dir, None, Breadth::All).conceal_variable(dir, name);
                describe::variable(page, &format!("var.{name}"), variable, is_concealed);
            }
        });
        for (name, variable) in &self.analysed.analysis.interface.variables {
            let item = self.add(prefixed(prefix, name), CompletionKind::Variable, fit(&variable.ty, wanted));
            item.typed(&variable.ty).documented(&documentation);
        }
    }

    fn locals(&mut self, prefix: &'static str, wanted: Option<&Type>) {
        let (analysis, file) = (self.analysed.analysis, self.analysed.file);
        for (name, local) in &analysis.inputs.module.locals {
            if !local.node.span.contains(self.typed) || local.file.path != file.path {
                let ty = analysis.value_of(&Target::Local(name.clone())).map_or(Type::Any, |value| value.ty);
                self.add_typed(prefixed(prefix, name), CompletionKind::Variable, ty, wanted);
            }
        }
    }

    fn outputs(&mut self, prefix: &'static str, wanted: Option<&Type>) {
        for (name, value) in &self.analysed.analysis.interface.outputs {
            self.add_typed(prefixed(prefix, name), CompletionKind::Variable, value.ty.clone(), wanted);
        }
    }

    fn earlier_runs(&mut self, prefix: &str) {
        let (file, cursor) = (self.analysed.file, self.typed.start);
        let earlier = file.body.blocks_of("run").filter(|run| run.span.end < cursor);
        for name in earlier.filter_map(|run| run.label(0)) {
            self.add(prefixed(prefix, name), CompletionKind::Module, rank::PLAIN);
        }
    }

    /// After `run.name.`: the outputs of the module that the run tests.
    fn outputs_of_run(&mut self, typed: &str, wanted: Option<&Type>) -> Option<()> {
        let name = typed.strip_prefix("run.")?.strip_suffix('.')?;
        let runs = test_files::runs(&self.analysed.analysis.inputs.module.dir, self.analysed.file);
        let tested = self.workspace.analysis(runs.get(&Name::new(name))?)?;
        for (name, value) in &tested.interface.outputs {
            self.add_typed_in(&tested, name.clone(), CompletionKind::Variable, value.ty.clone(), wanted);
        }
        Some(())
    }

    pub(super) fn add_typed(&mut self, label: Name, kind: CompletionKind, ty: Type, wanted: Option<&Type>) {
        self.add_typed_in(self.analysed.analysis, label, kind, ty, wanted);
    }

    fn add_typed_in(&mut self, owner: &Analysis, label: Name, kind: CompletionKind, ty: Type, wanted: Option<&Type>) {
        let item = self.add(label, kind, fit(&ty, wanted)).typed(&ty);
        item.documentation = (!ty.is_primitive()).then(|| {
            let dir = owner.inputs.module.dir.clone();
            lazily_in_workspace(move |page, workspace, label| describe::inferred(page, workspace, &dir, label, &ty))
        });
    }

    fn fixed(&mut self, typed: &str, wanted: Option<&Type>) {
        for name in FIXED.iter().filter_map(|name| name.strip_prefix(typed)) {
            let ty = if name.ends_with("applying") { Type::Bool } else { Type::String };
            self.add(name, CompletionKind::Variable, fit(&ty, wanted).max(rank::PLAIN)).typed(&ty);
        }
    }

    /// The rest of each resource's and module call's address that starts with `typed`: all of it, or its next word.
    fn declared_objects(&mut self, typed: &str, in_full: bool) {
        let (module, file) = (&self.analysed.analysis.inputs.module, self.analysed.file);
        let resources =
            module.resources.iter().map(|(address, it)| (address.to_string(), it, CompletionKind::Variable));
        let calls = module
            .calls
            .iter()
            .map(|(name, it)| (format!("{}.{name}", it.block.kind.name), it, CompletionKind::Module));
        let mut seen = BTreeSet::new();
        for (address, declaration, kind) in resources.chain(calls) {
            let is_own = declaration.block.span.contains(self.typed) && declaration.file.path == file.path;
            let Some(label) = rest_of(&address, typed, in_full).filter(|_| !is_own) else { continue };
            if seen.insert(label.to_owned()) {
                let child = place::child(self.analysed.analysis, &declaration.name().name);
                let child = child.filter(|_| kind == CompletionKind::Module).cloned();
                self.add(label, kind, rank::PLAIN).documentation =
                    child.map(|child| lazily(move |page, _| describe::interface(page, &child)));
            }
        }
    }

    /// The same for what only this kind of file can read: a stack's providers, or a query's or a deployment's own names.
    fn names_of_file_kind(&mut self, typed: &str, in_full: bool) {
        let (inputs, kind) = (&self.analysed.analysis.inputs, self.analysed.file.kind);
        let files = match kind {
            FileKind::Stack => &inputs.module.files,
            FileKind::Query | FileKind::Deploy => &inputs.side_files,
            _ => return,
        };
        let mut addresses = Vec::new();
        for (address, _, block) in files.iter().filter(|it| it.kind == kind).flat_map(|it| addresses_declared(it)) {
            match (kind, block.kind.name.as_str()) {
                (FileKind::Stack, "provider" | "stack") => addresses.push(address),
                (FileKind::Stack, _) | (_, "provider" | "publish_output" | "orchestrate") => {}
                (_, "identity_token") => addresses.push(format!("{address}.jwt")),
                (_, "deployment") => addresses.extend(inputs.module.outputs.keys().map(|it| format!("{address}.{it}"))),
                _ => addresses.push(address),
            }
        }
        for label in addresses.iter().filter_map(|it| rest_of(it, typed, in_full)).collect::<BTreeSet<_>>() {
            self.add(label, CompletionKind::Variable, rank::PLAIN);
        }
    }

    /// The traversal whose next name is being typed, and its steps before that name.
    fn traversal(&self) -> Option<(&'a Expr, Vec<&'a Step>)> {
        let dot = self.previous.filter(|token| token.kind == syntax::TokenKind::Dot)?.span.start;
        let expr =
            place::expressions(&self.nodes).next_back().filter(|it| matches!(it.kind, ExprKind::Traversal(..)))?;
        Some((expr, steps_before(expr, dot)))
    }

    /// The words before the cursor's dot, as in `data.aws_ami.`, if they are only words.
    fn typed_prefix(&self) -> Option<String> {
        let (expr, steps) = self.traversal()?;
        let mut words = steps.iter().map(|step| step.attribute().map(|name| &name.name));
        words.try_fold(format!("{}.", expr.as_reference()?.0), |prefix, word| Some(format!("{prefix}{}.", word?)))
    }

    /// Resources and module calls, where only their addresses may stand.
    pub(super) fn addresses(&mut self) {
        match self.typed_prefix() {
            Some(prefix) => self.declared_objects(&prefix, false),
            None if self.traversal().is_none() => self.declared_objects("", true),
            None => {}
        }
    }

    pub(super) fn provider_configurations(&mut self) {
        let module = &self.analysed.analysis.inputs.module;
        let blocks = module.configurations.keys().filter_map(|(name, alias)| Some((name, alias.as_ref()?)));
        let passed = module
            .requirements
            .iter()
            .flat_map(|(name, it)| it.configuration_aliases.iter().map(move |alias| (name, alias)));
        let aliases = blocks.chain(passed).map(|(name, alias)| format!("{name}.{alias}"));
        let all: BTreeSet<String> = module.requirements.keys().map(Name::to_string).chain(aliases).collect();
        let prefix = self.typed_prefix().unwrap_or_default();
        for label in all.iter().filter_map(|name| name.strip_prefix(&prefix)) {
            self.add(label, CompletionKind::Module, rank::PLAIN);
        }
    }

    /// In `ignore_changes`: what may be written in the resource.
    pub(super) fn own_arguments(&mut self) -> Option<()> {
        if self.previous?.kind == syntax::TokenKind::Assign {
            self.keywords(&["all"], rank::PLAIN);
            return Some(());
        }
        let bound = self.analysed.bound(place::blocks(&self.nodes).next()?.body.span)?;
        let mut schema = bound.schema.clone()?;
        if let Some((expr, steps)) = self.traversal() {
            let names = steps.iter().filter_map(|step| step.attribute()).map(|name| &name.name);
            for name in std::iter::once(expr.as_reference()?.0).chain(names) {
                schema = place::nested_schema(&schema, name)?;
            }
        }
        let documentation = body::documentation(&schema, Some(bound));
        for attribute in schema.attributes().iter().filter(|attribute| !attribute.is_read_only()) {
            self.add(attribute.name.clone(), CompletionKind::Argument, rank::PLAIN)
                .typed(&attribute.ty)
                .documented(&documentation);
        }
        for block in schema.blocks() {
            self.add(block.name.clone(), CompletionKind::Block, rank::PLAIN).documented(&documentation);
        }
        Some(())
    }

    /// The names after `prefix`, which ends in a dot, where no value holds them.
    fn module_members(&mut self, prefix: &str, wanted: Option<&Type>) {
        self.names_of_file_kind(prefix, false);
        match prefix {
            _ if self.analysed.file.kind == FileKind::Deploy => {}
            "var." => self.variables("", wanted),
            "local." => self.locals("", wanted),
            "output." if self.analysed.file.kind == FileKind::Test => self.outputs("", wanted),
            "run." if self.analysed.file.kind == FileKind::Test => self.earlier_runs(""),
            _ if self.outputs_of_run(prefix, wanted).is_some() => {}
            "path." | "terraform." => self.fixed(prefix, wanted),
            _ => self.declared_objects(prefix, false),
        }
    }

    /// The names that can follow a dot.
    pub(super) fn members(&mut self, wanted: Option<&Type>) -> Option<()> {
        let (expr, steps) = self.traversal()?;
        let root = expr.as_reference().map(|(root, _)| root);
        let is_bound = self.analysed.bindings_at(expr.span).any(|binding| Some(&binding.name) == root);
        if let Some(prefix) = self.typed_prefix().filter(|_| !is_bound) {
            match self.opened {
                Opened::Module(_) => self.module_members(&prefix, wanted),
                Opened::Template(_) => {}
                Opened::Unit(reading) => self.unit_members(*reading, &prefix, wanted),
            }
            if !self.found.items.is_empty() {
                return Some(());
            }
        }
        let value = self.value_after(expr, &steps)?;
        let schema = self.analysed.schema_reached(expr, &steps);
        let documentation = match (&schema, self.analysed.reference_starting(expr).map(|it| &it.target)) {
            (Some((bound, schema)), _) => Some(body::documentation(schema, Some(bound))),
            (_, Some(Target::Call(call))) => place::child(self.analysed.analysis, call).cloned().map(|child| {
                lazily_in_workspace(move |page, workspace, name| {
                    if let Some(output) = child.outputs.get(name) {
                        describe::inferred(page, workspace, &child.module.dir, name, &output.ty);
                        page.description(describe::output_description(&child, name));
                    }
                })
            }),
            _ => None,
        };
        for name in self.keys_to_offer(&value).into_iter().filter(|name| syntax::is_identifier(name)) {
            let ty = &types::attribute(&value, name).map_or(Type::Any, |part| part.ty);
            let deprecated = schema.as_ref().and_then(|(_, it)| it.attribute(name)).is_some_and(|it| it.deprecated);
            let item = self.add(
                name.clone(),
                CompletionKind::Attribute,
                if deprecated { rank::LAST } else { fit(ty, wanted) },
            );
            (item.typed(ty).documentation, item.deprecated) = (documentation.clone(), deprecated);
        }
        Some(())
    }

    pub(super) fn index_keys(&mut self, traversal: &Expr, key: Span) {
        let mut steps = steps_before(traversal, key.start);
        if let Some(value) = steps.pop().and_then(|_| self.value_after(traversal, &steps)) {
            self.keys_to_offer(&value).into_iter().for_each(|name| self.add_in_quotes(name, CompletionKind::Attribute));
        }
    }

    /// The attributes of an object, or the keys of a map that is known. A secret's are secret, unless a type declares them.
    fn keys_to_offer<'v>(&self, value: &'v Value) -> Vec<&'v Name> {
        let is_declared = || matches!(Secrets::of(self.analysed.analysis).type_to_show(value, true), Type::Object(_));
        keys_of(value).filter(|_| !value.marks.is_secret() || !value.is_known() && is_declared()).unwrap_or_default()
    }

    /// The value that the next step applies to: after a splat, that is one element.
    fn value_after(&self, traversal: &Expr, steps: &[&Step]) -> Option<Value> {
        let ExprKind::Traversal(base, _) = &traversal.kind else { return None };
        let (plain, rest) =
            steps.split_at(steps.iter().take_while(|it| !matches!(it.kind, StepKind::Splat { .. })).count());
        let span = Span { end: plain.last().map_or(base.span.end, |step| step.span.end), ..traversal.span };
        let recorded = self.analysed.tables.value(span).filter(|value| value.ty != Type::Any).cloned();
        if recorded.is_none() && self.analysed.file.kind == FileKind::Template {
            return None;
        }
        let mut value = recorded.unwrap_or_else(|| {
            let steps: Vec<Step> = plain.iter().copied().cloned().collect();
            let kind = if steps.is_empty() { base.kind.clone() } else { ExprKind::Traversal(base.clone(), steps) };
            self.analysed.analysis.evaluate_at(&self.analysed.file.path, span.start, &Expr { span, kind })
        });
        for step in rest {
            value = match (place::step_key(step), &step.kind) {
                (Some((name, _)), _) => types::attribute(&value, name).ok()?,
                (None, StepKind::Splat { .. }) if !value.ty.is_list_like() => value,
                (None, _) => Value::unknown(value.ty.iterated()?).marked(value.marks),
            };
        }
        Some(value)
    }
}

/// What follows `typed` in an address: all of it, or its next word.
fn rest_of<'t>(address: &'t str, typed: &str, in_full: bool) -> Option<&'t str> {
    let rest = address.strip_prefix(typed)?;
    Some(if in_full { rest } else { rest.split('.').next().unwrap_or(rest) }).filter(|label| !label.is_empty())
}

fn steps_before(traversal: &Expr, offset: u32) -> Vec<&Step> {
    let mut steps = place::flat_steps(traversal);
    steps.retain(|step| step.span.start < offset);
    steps
}

fn prefixed(prefix: &str, name: &Name) -> Name {
    if prefix.is_empty() { name.clone() } else { smol_str::format_smolstr!("{prefix}{name}") }
}

/// The rank of a value of one type where another is wanted.
pub(super) fn fit(ty: &Type, wanted: Option<&Type>) -> u8 {
    match wanted {
        None => rank::PLAIN,
        Some(wanted) if ty == wanted => rank::LIKELY,
        // A part of it may be what is wanted.
        Some(wanted) if *ty == Type::Any || !ty.is_primitive() && wanted.is_primitive() => rank::PLAIN,
        Some(_) if ty.is_primitive() => rank::UNLIKELY,
        Some(wanted) if types::check(&Value::unknown(ty.without_optional()), wanted).is_ok() => rank::LIKELY,
        Some(_) => rank::PLAIN,
    }
}
