//! `.tfvars` files.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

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

/// When Terraform loads a file: by its name, in this order, or else last, because it was named.
fn load_order(file: &SourceFile) -> (u8, String) {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    match name.strip_suffix(".json").unwrap_or(&name) {
        "terraform.tfvars" => (0, name),
        stem if stem.ends_with(".auto.tfvars") => (1, name),
        _ => (2, String::new()),
    }
}

impl Binder<'_> {
    pub(super) fn value_files(&mut self) {
        let files = &self.inputs.value_files;
        if files.is_empty() {
            return;
        }
        let mut last_set: FxHashMap<&Name, (u8, String)> = FxHashMap::default();
        for values in files.iter().filter(|values| values.role == ValueFileRole::Loaded) {
            let order = load_order(&values.file);
            for attribute in
                values.file.body.attributes().filter(|it| self.module.variables.contains_key(&it.name.name))
            {
                let last = last_set.entry(&attribute.name.name).or_default();
                *last = order.clone().max(std::mem::take(last));
            }
        }
        let schema = arguments_for(self.module, &self.program.variables);
        for values in files {
            self.place = Whereabouts { strictness: self.strictness_of(values), ..Whereabouts::default() };
            let body = BoundBody { schema: Some(schema.clone()), ..BoundBody::default() };
            self.note_body(&Contents::of_file(&values.file), body);
            let order = load_order(&values.file);
            self.value_file(&values.file, |name| last_set.get(name).is_some_and(|last| *last > order));
        }
    }

    /// A stray file is taken for this module's if most of its names are.
    fn strictness_of(&self, values: &ValueFile) -> Strictness {
        let declared =
            values.file.body.attributes().filter(|it| self.module.variables.contains_key(&it.name.name)).count();
        match values.role {
            ValueFileRole::Loaded => Strictness::Full,
            ValueFileRole::Stray if 2 * declared > values.file.body.items.len() => Strictness::Lenient,
            ValueFileRole::Stray => Strictness::Muted,
        }
    }

    /// A value that a later file replaces is never converted, so Terraform does not reject it.
    fn value_file(&mut self, file: &Arc<SourceFile>, is_replaced: impl Fn(&Name) -> bool) {
        let module = self.module;
        let mut given = Vec::new();
        let set: FxHashSet<&Name> = file.body.attributes().map(|attribute| &attribute.name.name).collect();
        for attribute in file.body.attributes() {
            let name = &attribute.name;
            let Some((variable, declaration)) =
                self.program.variables.get(&name.name).cloned().zip(module.variables.get(&name.name))
            else {
                self.undeclared_value(file, attribute, &set);
                continue;
            };
            self.note_reference(file, name.span, name.span, Target::Variable(name.name.clone()));
            let strictness = if is_replaced(&name.name) { Strictness::Lenient } else { Strictness::Full };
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
