//! Attributes that conversion to an object type drops in silence.

use super::Evaluator;
use crate::analysis::words::{self, part_wanted, suggestions};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::syntax::{Expr, ExprKind, Name};
use crate::types::{ObjectType, PathStep, Type};

impl Evaluator<'_> {
    /// `expr` has the type `found`, which converts to `wanted`.
    pub(super) fn check_dropped(&mut self, expr: &Expr, found: Option<&Type>, wanted: &Type) {
        if wanted.is_primitive() || *wanted == Type::Any || self.is_exact() {
            return;
        }
        match &expr.unwrapped().kind {
            ExprKind::Tuple(elements) => {
                for (position, element) in elements.iter().enumerate() {
                    self.check_dropped_in_part(element, &PathStep::Index(position), found, wanted);
                }
            }
            ExprKind::Object(entries) => {
                for entry in entries {
                    let name = entry.key.as_string().cloned();
                    if let (Type::Object(object), Some(name)) = (wanted, &name)
                        && object.field(name).is_none()
                    {
                        let is_given = |name: &Name| entries.iter().any(|entry| entry.has_key(name));
                        self.remark(|this| {
                            let searched =
                                object.fields.iter().take_while(|_| this.findings.len() < limits::SEARCHED_NAMES);
                            let mut nearest = suggestions(name, searched.map(|field| &field.name));
                            nearest.retain(|near| !is_given(near));
                            let summary =
                                format!("The type has no attribute `{name}`, so Terraform drops it in silence");
                            words::unknown_name(Code::DroppedAttribute, this.at(entry.key.span), summary, nearest)
                        });
                    }
                    self.check_dropped_in_part(
                        &entry.value,
                        &name.map_or(PathStep::Each, PathStep::Key),
                        found,
                        wanted,
                    );
                }
            }
            ExprKind::Conditional(choice) => {
                self.check_dropped(&choice.when_true, None, wanted);
                self.check_dropped(&choice.when_false, None, wanted);
            }
            ExprKind::For(each) if !each.grouped => {
                self.check_dropped_in_part(&each.value, &PathStep::Each, found, wanted)
            }
            // Passing a larger object than is needed is usual, so only a near miss is reported.
            _ => {
                if let Some((given, meant)) = found.and_then(|found| near_miss(found, wanted, &mut 10_000)) {
                    self.remark(|this| {
                        let summary =
                            format!("This value has the attribute `{given}`, which Terraform drops in silence");
                        Diagnostic::warning(Code::DroppedAttribute, this.at(expr.span), summary)
                            .with_detail(format!("The type has an optional `{meant}`, which the value lacks."))
                    });
                }
            }
        }
    }

    fn check_dropped_in_part(&mut self, part: &Expr, step: &PathStep, found: Option<&Type>, wanted: &Type) {
        if let Some(wanted) = part_wanted(wanted, step) {
            self.check_dropped(part, found.and_then(|found| part_wanted(found, step)), wanted);
        }
    }
}

/// An attribute of `found`, at any depth, that is spelt nearly as an optional one of `wanted` that it lacks.
fn near_miss(found: &Type, wanted: &Type, budget: &mut usize) -> Option<(Name, Name)> {
    *budget = budget.checked_sub(1)?;
    match (found, wanted) {
        (Type::Object(given), Type::Object(object)) => misspelling(given, object).or_else(|| {
            given.fields.iter().find_map(|field| near_miss(&field.ty, &object.field(&field.name)?.ty, budget))
        }),
        _ => {
            let element = wanted.element().filter(|element| !element.is_primitive())?;
            found.element().into_iter().chain(found.parts()).find_map(|part| near_miss(part, element, budget))
        }
    }
}

fn misspelling(given: &ObjectType, wanted: &ObjectType) -> Option<(Name, Name)> {
    given.fields.iter().filter(|field| wanted.field(&field.name).is_none()).find_map(|extra| {
        let lacked = wanted.fields.iter().map(|field| &field.name).filter(|name| given.field(name).is_none());
        Some((extra.name.clone(), suggestions(&extra.name, lacked).into_iter().next()?))
    })
}
