//! Checks the constant steps of a reference to a resource against its schema.
//! `validate` does so wherever the reference stands, even inside `try`.

use super::Binder;
use super::references::{Resolved, refused};
use crate::analysis::words::{self, suggestions};
use crate::analysis::{Cause, Finding};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::Repetition;
use crate::schema::{BlockSchema, NestedBlock, Nesting, Provider, ProviderSchema, Query};
use crate::syntax::{Expr, ExprKind, Ident, SourceFile, Step, StepKind};
use crate::types::{self, AccessError, Number, Type, Value};

/// How far into a schema the steps have led.
enum Reached<'s> {
    Body(&'s BlockSchema),
    Blocks(&'s NestedBlock),
    Value(Value),
}

impl Binder<'_> {
    /// `steps` follow `base`, the address of the resource at `index`.
    pub(super) fn check_instance_path(
        &mut self,
        file: &SourceFile,
        index: usize,
        base: Span,
        steps: &[Step],
    ) -> Resolved {
        let head = &self.program.resources[index];
        let Some(first) = steps.first() else { return Ok(()) };
        if head.is_damaged {
            return Err(None);
        }
        let finding = match (head.repetition, &first.kind) {
            (Repetition::Single, StepKind::Index { key, .. }) if constant_key(key).is_some() => {
                unexpected_key(file, first)
            }
            (Repetition::Single, StepKind::Index { key, .. }) if is_instance_key(key) => {
                unexpected_key(file, first).softened()
            }
            (Repetition::Single, _) => return self.check_schema_path(file, index, base, steps),
            (repetition, StepKind::Attribute(_)) => words::missing_instance_key(file.location(base), repetition),
            (_, StepKind::Index { key, .. }) if constant_key(key).is_some() => {
                return self.check_schema_path(file, index, base.cover(first.span), &steps[1..]);
            }
            _ => return Ok(()),
        };
        refused(Finding {
            diagnostic: finding.diagnostic.with_related(self.module.resources[index].header(), "declared here"),
            ..finding
        })
    }

    /// `steps` follow `base`, one instance of the resource at `index`.
    pub(super) fn check_schema_path(
        &mut self,
        file: &SourceFile,
        index: usize,
        mut base: Span,
        steps: &[Step],
    ) -> Resolved {
        let head = &self.program.resources[index];
        let Some(schema) = &head.schema else { return Ok(()) };
        let provider = head.provider.as_deref();
        let mut reached = Reached::Body(schema);
        let address = &self.module.resources.keys()[index];
        for (position, step) in steps.iter().enumerate() {
            let has_it = |other: &dyn ProviderSchema| {
                let names = steps[..=position].iter().filter_map(Step::attribute).map(|it| &it.name);
                other.resource(address.kind, &address.ty).is_some_and(|it| it.body.leads_to(names))
            };
            let key = match &step.kind {
                StepKind::Attribute(_) => None,
                StepKind::Index { key, .. } if constant_key(key).is_some() => constant_key(key),
                _ => break,
            };
            let refuse = |on: &Type, error: AccessError| words::access(&file.path, base, step, on, &error);
            reached = match (reached, step.attribute()) {
                (Reached::Body(body), Some(name)) => self.enter(file, index, body, name, provider, &has_it)?,
                // The shape may be another in the version in use, so it is left to the general view to warn.
                _ if provider.is_some_and(Provider::may_differ_in_shape) => break,
                (Reached::Body(body), None) => return refused(indexed_block(file, base, step, body)),
                (Reached::Blocks(blocks), name) => match (blocks.nesting, name) {
                    (Nesting::Set, _) | (Nesting::List, Some(_)) => {
                        return refused(refuse(
                            &blocks.nesting.wrap(blocks.body.implied_type().clone()),
                            AccessError::WrongShape,
                        ));
                    }
                    _ => Reached::Body(&blocks.body),
                },
                (Reached::Value(value), name) => {
                    let found = match name {
                        Some(name) => types::attribute(&value, &name.name),
                        None => types::index(&value, &key.unwrap_or(Value::ANY)),
                    };
                    Reached::Value(found.map_err(|error| match (error, name, &value.ty) {
                        (error @ AccessError::NoSuchKey(_), Some(name), Type::Object(object)) => {
                            let known = object.fields.iter().map(|field| &field.name);
                            refuse(&value.ty, error).if_lacked_by(provider, &name.name, known, &has_it).map(Box::new)
                        }
                        (error, ..) => Some(Box::new(refuse(&value.ty, error))),
                    })?)
                }
            };
            base = base.cover(step.span);
        }
        Ok(())
    }

    fn enter<'s>(
        &mut self,
        file: &SourceFile,
        index: usize,
        body: &'s BlockSchema,
        name: &Ident,
        provider: Option<&Provider>,
        has_it: Query<'_>,
    ) -> Result<Reached<'s>, Option<Box<Finding>>> {
        let location = || file.location(name.span);
        if let Some(attribute) = body.attribute(&name.name) {
            if attribute.deprecated
                && self.place.resource != Some(index)
                && provider.is_none_or(Provider::tells_deprecations)
            {
                self.report(words::deprecated(location(), &name.name, body.replacements_of(&name.name)));
            }
            return Ok(Reached::Value(Value::unknown(attribute.implied_type())));
        }
        match body.block(&name.name) {
            Some(block) if matches!(block.nesting, Nesting::Single | Nesting::Group) => Ok(Reached::Body(&block.body)),
            Some(blocks) => Ok(Reached::Blocks(blocks)),
            None if body.open => Ok(Reached::Value(Value::ANY)),
            None => {
                let is_top = self.program.resources[index].schema.as_deref().is_some_and(|top| std::ptr::eq(top, body));
                let ty = &self.module.resources[index].block.labels[0].name;
                let place = if is_top { format!("`{ty}`") } else { format!("This block of `{ty}`") };
                let summary = format!("{place} has no attribute `{}`", name.name);
                Err(words::unknown_name(
                    Code::UnknownAttribute,
                    location(),
                    summary,
                    suggestions(&name.name, body.names()),
                )
                .if_lacked_by(provider, &name.name, body.names(), has_it)
                .map(Box::new))
            }
        }
    }
}

/// A key that Terraform's parser makes part of the reference itself.
pub fn constant_key(key: &Expr) -> Option<Value> {
    match &key.kind {
        ExprKind::Number(digits) => Some(Number::parse(digits).map_or(Value::unknown(Type::Number), Value::number)),
        ExprKind::String(text) => Some(Value::string(text.clone())),
        ExprKind::Bool(value) => Some(Value::bool(*value)),
        _ => None,
    }
}

fn is_instance_key(key: &Expr) -> bool {
    matches!(key.as_reference(), Some((root, [step])) if matches!((root.as_str(), step.attribute().map(|it| it.name.as_str())), ("count", Some("index")) | ("each", Some("key"))))
}

fn unexpected_key(file: &SourceFile, key: &Step) -> Finding {
    let summary = "This has neither `count` nor `for_each`, so it takes no instance key";
    let diagnostic = Diagnostic::error(Code::UnexpectedInstanceKey, file.location(key.span), summary);
    Finding::new(diagnostic, Cause::UnexpectedInstanceKey { key: key.span })
}

fn indexed_block(file: &SourceFile, base: Span, step: &Step, body: &BlockSchema) -> Finding {
    let diagnostic =
        Diagnostic::error(Code::InvalidIndex, file.location(step.span), "This is one object, so it cannot be indexed")
            .with_detail("Its attributes are read with a dot.");
    Finding::new(diagnostic, Cause::Access { base, step: step.span, on: body.implied_type().clone() })
}
