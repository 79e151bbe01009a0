//! `count` and `for_each`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::loops::any_turn;
use super::{Evaluator, Fault, NodeValue, PartOfModule, Scope};
use crate::analysis::program::{Repeat, Task};
use crate::analysis::uses::free_uses;
use crate::analysis::{Cause, Finding};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::Repetition;
use crate::syntax::{Expr, Name};
use crate::types::{Type, Value, Why, convert};

/// The object that `each` and the iterators of `dynamic` blocks are.
pub fn key_and_value((key, value): (Value, Value)) -> Value {
    Value::object(vec![(Name::new_static("key"), key), (Name::new_static("value"), value)])
}

impl Evaluator<'_> {
    /// The value of `count` or `for_each`; an unknown of the right kind if it is not valid.
    pub(super) fn repeated_by(&mut self, repeat: &Repeat) -> Value {
        self.enter(repeat.site.slot);
        let expr = &repeat.site.attribute.value;
        if repeat.kind == Repetition::Count {
            self.want(expr, &Type::Number);
            self.attempt(expr).and_then(|value| self.count(expr, &value)).unwrap_or(Value::unknown(Type::Number))
        } else {
            self.attempt(expr).and_then(|value| self.for_each(expr, value)).unwrap_or(Value::ANY)
        }
    }

    pub(super) fn count(&mut self, expr: &Expr, value: &Value) -> Option<Value> {
        let (fault, is) = match convert(value, &Type::Number) {
            Ok(count) if count.is_null() => (Fault::Value, "null".to_owned()),
            Ok(count) if count.as_number().is_some_and(|count| count.is_negative()) => {
                (Fault::Value, "negative".to_owned())
            }
            Ok(count) if count.as_number().is_some_and(|count| !count.is_integer()) => {
                (Fault::Value, "a fraction".to_owned())
            }
            Ok(_) if value.marks.ephemeral => (Fault::Type, "ephemeral".to_owned()),
            Ok(count) => return Some(count),
            Err(_) => (Fault::Type, value.ty.describe()),
        };
        self.fail(fault, |this| {
            let summary = format!("`count` must be a whole number from 0 up, but this is {is}");
            Finding::new(
                Diagnostic::error(Code::InvalidCount, this.at(expr.span), summary),
                Cause::Count { expr: expr.span },
            )
        });
        None
    }

    pub(super) fn for_each(&mut self, expr: &Expr, value: Value) -> Option<Value> {
        let holds_other_than_strings = |element: &Type| match value.elements() {
            Some(elements) => !elements.is_empty() && value.is_wholly_known() && *element != Type::String,
            None => self.is_planning() && !matches!(element, Type::String | Type::Any),
        };
        let is = match &value.ty {
            _ if value.is_null() => "null".to_owned(),
            // In a module's output, the general view cannot tell a marked collection from one with marked elements.
            _ if value.marks.sensitive && (!self.speculates() || self.reads_sensitive_variable(expr)) => {
                return self.refuse_keys(expr, Code::SensitiveValue, "sensitive");
            }
            _ if value.marks.ephemeral && !self.speculates() => {
                return self.refuse_keys(expr, Code::EphemeralValue, "ephemeral");
            }
            Type::Set(_) if value.elements().is_some_and(|keys| keys.iter().any(Value::is_null)) => {
                "a set with null in it".to_owned()
            }
            Type::Set(element) if !holds_other_than_strings(element) => return Some(value),
            ty if *ty == Type::Any || ty.is_map_like() => return Some(value),
            ty => ty.describe(),
        };
        self.fail(Fault::Type, |this| {
            let summary = format!("`for_each` must be a map or a set of strings, but this is {is}");
            let detail = "Each instance is known by a string, which must stay the same when others come and go.";
            let diagnostic = Diagnostic::error(Code::InvalidForEach, this.at(expr.span), summary).with_detail(detail);
            Finding::new(diagnostic, Cause::ForEach { expr: expr.span })
        });
        None
    }

    fn reads_sensitive_variable(&self, expr: &Expr) -> bool {
        let Scope::Module(PartOfModule { program, .. }) = self.scope else { return false };
        let uses = free_uses(expr);
        let mut names = uses.iter().filter(|found| found.root == "var").filter_map(|found| found.name(0));
        names.any(|name| program.variables.get(&name.name).is_some_and(|variable| variable.sensitive))
    }

    fn refuse_keys(&mut self, expr: &Expr, code: Code, mark: &str) -> Option<Value> {
        self.fail(if self.is_exact() { Fault::Value } else { Fault::Type }, |this| {
            Diagnostic::error(code, this.at(expr.span), format!("`for_each` cannot be {mark}"))
                .with_detail("Its keys become part of addresses, which are shown and stored.")
        });
        None
    }

    /// Brings `count` or `each` into scope. Terraform gives `each.value` a type only in a plan.
    pub(super) fn bind_repetition(&mut self, kind: Repetition, repeated_by: &Value) {
        let (name, value) = if kind == Repetition::Count {
            (
                "count",
                Value::object(vec![(Name::new_static("index"), Value::unknown(Type::Number).because(Why::INPUT))]),
            )
        } else {
            let value = if self.is_planning() { any_turn(repeated_by).1 } else { Value::ANY };
            ("each", key_and_value((Value::unknown(Type::String).because(Why::INPUT), value)))
        };
        self.bound.push((Name::new_static(name), value));
    }

    /// Where the elements of a known `for_each` differ in shape, `each.value` has only what they share.
    /// So the tasks run again for the first element of each shape.
    pub(super) fn for_each_shape(&mut self, for_each: &Value, tasks: &[Task]) {
        const MOST_SHAPES: usize = 16;
        let mut shapes = IndexSet::with_hasher(FxBuildHasher);
        let entries = for_each.entries().unwrap_or_default().iter();
        let firsts: Vec<_> = entries.filter(|(_, value)| shapes.insert(&value.ty)).take(MOST_SHAPES).collect();
        if firsts.len() < 2 {
            return;
        }
        for (key, value) in firsts {
            self.for_one_turn(|this| {
                this.bound.push((Name::new_static("each"), key_and_value((Value::string(key.clone()), value.clone()))));
                this.tasks(tasks);
            });
        }
    }

    /// What a reference yields in a plan, where `one` is what each instance does.
    pub(super) fn planned_instances(one: Value, kind: Repetition, repeated_by: Value) -> NodeValue {
        let why = one.why() | Why::INPUT;
        let ty = if kind == Repetition::Count { Type::sequence(one.ty) } else { Type::mapping(one.ty) };
        NodeValue { value: Value::unknown(ty).because(why).marked(one.marks), repeated_by: Some(repeated_by) }
    }
}

/// Whether it is known that there are no instances.
pub fn is_switched_off(repeated_by: &Value) -> bool {
    repeated_by.as_number().is_some_and(|count| count.is_zero())
        || repeated_by.elements().is_some_and(<[_]>::is_empty)
        || repeated_by.entries().is_some_and(<[_]>::is_empty)
}
