//! `.tfvars` files.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::item_findings::argument_as_block;
use super::items::Contents;
use super::{Binder, Strictness, Whereabouts};
use crate::analysis::interface::arguments_for;
use crate::analysis::{BoundBody, Cause, Finding, Target, ValueFile, ValueFileRole};
use crate::diagnostic::wording::did_you_mean;
use crate::diagnostic::{Code, Diagnostic};
use crate::schema::AttributeSchema;
use crate::syntax::{Attribute, Name, SourceFile};
use crate::types::Type;

impl Binder<'_> {
    pub(super) fn value_files(&mut self) {
        let files = &self.inputs.value_files;
        if files.is_empty() {
            return;
        }
        let schema = arguments_for(self.module, &self.program.variables);
        for values in files {
            let strictness = match values.role {
                ValueFileRole::Loaded | ValueFileRole::Named => Strictness::Full,
                ValueFileRole::Found => Strictness::Lenient,
                ValueFileRole::Doubtful => Strictness::Muted,
            };
            self.place = Whereabouts { strictness, ..Whereabouts::default() };
            let body = BoundBody { schema: Some(schema.clone()), ..BoundBody::default() };
            self.note_body(&Contents::of_file(&values.file), body);
            self.value_file(values);
        }
    }

    fn value_file(&mut self, values: &ValueFile) {
        let file = &values.file;
        let module = self.module;
        let mut given = Vec::new();
        let set: FxHashSet<&Name> = file.body.attributes().map(|attribute| &attribute.name.name).collect();
        for attribute in file.body.attributes() {
            let name = &attribute.name;
            let Some((variable, declaration)) =
                self.program.variables.get(&name.name).cloned().zip(module.variables.get(&name.name))
            else {
                let is_for_sharer = values.declared_by_sharers.contains(&name.name);
                let strictness = if is_for_sharer { Strictness::Muted } else { Strictness::Full };
                self.at_most(strictness, |this| this.undeclared_value(file, attribute, &set));
                continue;
            };
            self.note_reference(file, name.span, name.span, Target::Variable(name.name.clone()));
            // A value that a later file replaces is never converted, so Terraform does not reject it.
            let strictness = if values.replaced.contains(&name.name) { Strictness::Lenient } else { Strictness::Full };
            let value = self.at_most(strictness, |this| {
                this.with_constants(file, |it| it.given(attribute, &variable, declaration))
            });
            given.extend(value.filter(|_| strictness == Strictness::Full));
        }
        self.with_constants(file, |evaluator| evaluator.check_rules(module, given));
        for block in file.body.blocks() {
            let ty = self.program.variables.get(&block.kind.name).map_or(Type::Any, |variable| variable.ty.clone());
            self.report(argument_as_block(&AttributeSchema::new(block.kind.name.clone(), ty), &[(file, block)]));
        }
    }

    /// Terraform does not evaluate such a value.
    fn undeclared_value(&mut self, file: &Arc<SourceFile>, attribute: &Attribute, set: &FxHashSet<&Name>) {
        let name = &attribute.name;
        self.at_most(Strictness::Muted, |this| this.with_constants(file, |evaluator| evaluator.expr(&attribute.value)));
        if self.may_declare(&name.name) || attribute.span == name.span || self.place.strictness == Strictness::Muted {
            return;
        }
        let nearest = self.suggestions(&name.name, self.module.variables.keys().filter(|name| !set.contains(name)));
        let summary = format!("The module declares no variable `{}`, so this value is ignored", name.name);
        let diagnostic = Diagnostic::warning(Code::UndeclaredVariable, file.location(name.span), summary)
            .with_detail(did_you_mean(&nearest));
        self.report(Finding::new(diagnostic, Cause::UndeclaredValue { attribute: attribute.span, nearest }));
    }
}
