//! Variables, locals, outputs and checks.

use std::sync::Arc;

use super::addresses::is_broken;
use super::item_findings::argument_as_block;
use super::items::{Contents, Sorted};
use super::{Binder, Whereabouts, schema_of};
use crate::analysis::program::{Declares, Task, UnitKind, Wanted};
use crate::analysis::uses::{Use, free_uses};
use crate::analysis::words::Subject;
use crate::analysis::{BoundBody, Target, Variable};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Declaration, InFile, Repetition};
use crate::schema::{AttributeSchema, language};
use crate::syntax::{Block, Item, Name};
use crate::types::{Type, Value};

impl Binder<'_> {
    pub(super) fn variable(&mut self, index: usize) -> Vec<Task> {
        let declaration = &self.module.variables[index];
        let name = &declaration.name().name;
        let sorted = self.language(&Contents::of_declaration(declaration), schema_of("variable"));
        self.part.declares = Declares::Variable(Arc::new(self.read_variable(name, &sorted, declaration.is_damaged())));
        self.note_overrides(declaration, &Target::Variable(name.clone()));
        self.variable_rules(declaration)
    }

    pub(super) fn note_overrides(&mut self, declaration: &Declaration, target: &Target) {
        for InFile { file, node } in &declaration.overrides {
            let span = node.labels.last().map_or(node.kind.span, |name| name.span);
            self.note_reference(file, span, span, target.clone());
        }
    }

    fn read_variable(&mut self, name: &Name, sorted: &Sorted, is_damaged: bool) -> Variable {
        self.flag(sorted, "const");
        self.text(sorted, "deprecated");
        let mut variable = Variable {
            ty: self.declared_type(sorted).unwrap_or(Type::Any),
            default: None,
            nullable: self.flag(sorted, "nullable").unwrap_or(true),
            sensitive: self.flag(sorted, "sensitive").unwrap_or(false),
            ephemeral: self.flag(sorted, "ephemeral").unwrap_or(false),
            description: self.text(sorted, "description").unwrap_or_default(),
        };
        let Some(InFile { file, node }) = sorted.argument("default") else {
            // What could not be read may be its default.
            variable.default = (is_damaged || !sorted.rest.is_empty()).then_some(Value::ANY);
            return variable;
        };
        let typed = sorted.argument("type").map(|ty| ty.file.location(ty.node.value.span));
        let default = self.with_constants(file, |evaluator| {
            let subject = Name::new(format!("var.{name}"));
            let default =
                evaluator.constant_with_marks(Subject::Named(&subject), &node.value, &variable.ty, variable.marks());
            typed.into_iter().for_each(|typed| evaluator.relate(0, || typed, "the type is declared here"));
            default
        });
        if !variable.nullable && default.as_ref().is_some_and(Value::is_null) {
            self.reject(
                Code::TypeMismatch,
                file,
                node.value.span,
                format!("`{name}` is not nullable, so its default cannot be null"),
            );
        }
        variable.default = default.or(Some(Value::ANY));
        variable
    }

    fn declared_type(&mut self, sorted: &Sorted) -> Option<Type> {
        let InFile { file, node } = sorted.argument("type")?;
        Some(self.with_constants(file, |evaluator| evaluator.declared_type(&node.value)))
    }

    fn variable_rules(&mut self, declaration: &Declaration) -> Vec<Task> {
        self.place.repetition = Some(Repetition::Single);
        let name = &declaration.name().name;
        let mut tasks = Vec::new();
        for rule in declaration.block.body.blocks_of("validation").filter(|rule| rule.labels.is_empty()) {
            tasks.extend(self.rule(&InFile::new(&declaration.file, rule), schema_of("variable")));
            let Some(condition) = rule.body.attribute("condition").map(|condition| &condition.value) else {
                continue;
            };
            let is_own = |found: &Use| found.root == "var" && found.name(0).is_some_and(|it| it.name == *name);
            let uses = free_uses(condition);
            let is_rejected = |found: &Use| {
                let at = (self.slot(&declaration.file), found.root_span.start);
                self.part.resolutions.iter().any(|it| it.at == at && it.is_rejected)
            };
            if !uses.iter().any(|found| is_own(found) || is_rejected(found)) && !is_broken(condition) {
                self.reject(
                    Code::InvalidArgument,
                    &declaration.file,
                    condition.span,
                    format!("The condition must read `var.{name}`"),
                );
            }
        }
        tasks
    }

    pub(super) fn local(&mut self, index: usize) -> Vec<Task> {
        self.place.repetition = Some(Repetition::Single);
        vec![self.task(&self.module.locals[index], Wanted::Result)]
    }

    /// What a `locals` block holds besides the locals in force.
    pub(super) fn locals_block(&mut self, block: &InFile<Block>) {
        let file = &block.file;
        self.note_body(
            &Contents::of_block(block),
            BoundBody { language: Some(schema_of("locals").clone()), ..Default::default() },
        );
        for item in &block.node.body.items {
            match item {
                Item::Attribute(local)
                    if self.module.locals.get(&local.name.name).is_some_and(|it| Arc::ptr_eq(&it.node, local)) =>
                {
                    continue;
                }
                Item::Attribute(local) => {
                    self.note_reference(file, local.name.span, local.name.span, Target::Local(local.name.name.clone()))
                }
                Item::Block(nested) => self.report(argument_as_block(
                    &AttributeSchema::new(nested.kind.name.clone(), Type::Any),
                    &[(file, nested)],
                )),
            }
            self.resolve_item_muted(file, item);
        }
    }

    pub(super) fn output(&mut self, index: usize) -> Vec<Task> {
        let declaration = &self.module.outputs[index];
        self.place.repetition = Some(Repetition::Single);
        let contents = self.contents_in_force(declaration);
        let sorted = self.language(&contents, schema_of("output"));
        self.note_overrides(declaration, &Target::Output(declaration.name().name.clone()));
        self.flag(&sorted, "sensitive");
        if self.flag(&sorted, "ephemeral") == Some(true) && self.inputs.is_root {
            self.report(
                Diagnostic::error(
                    Code::EphemeralValue,
                    declaration.header(),
                    "A root module cannot have an ephemeral output",
                )
                .with_detail("Its outputs are kept in the state. Only a module that is called may have one."),
            );
        }
        self.text(&sorted, "description");
        self.text(&sorted, "deprecated");
        self.depends_on(&sorted);
        if let Some(ty) = self.declared_type(&sorted) {
            self.part.declares = Declares::OutputType(ty);
        }
        let mut tasks = Vec::from_iter(sorted.argument("value").map(|value| self.task(value, Wanted::Result)));
        for rule in sorted.blocks("precondition") {
            tasks.extend(self.rule(rule, schema_of("output")));
        }
        sorted.rest.iter().for_each(|(file, item)| self.resolve_item_muted(file, item));
        tasks
    }

    /// `validate` resolves the references of assertions, but does not evaluate them.
    pub(super) fn check(&mut self, block: &InFile<Block>) {
        self.place = Whereabouts {
            repetition: Some(Repetition::Single),
            check: block.node.label(0).cloned(),
            ..Whereabouts::default()
        };
        let sorted = self.nested(block, language::configuration());
        let tasks = sorted.blocks("assert").iter().flat_map(|rule| self.rule(rule, schema_of("check"))).collect();
        self.add_unit(UnitKind::Check, None, vec![Task::PlanOnly(tasks)]);
    }
}
