//! `for` expressions, and the iteration that they share with directives and `dynamic` blocks.

use std::collections::BTreeMap;

use super::{Evaluator, Fault, Voice};
use crate::analysis::{Cause, Finding, words};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::{Expr, ForExpr, ForHead, Name};
use crate::types::{Marks, Type, Value, Why, common};

/// What holds for the key and the value in every turn over a collection.
pub fn any_turn(collection: &Value) -> (Value, Value) {
    let element = collection.ty.iterated().unwrap_or(Type::Any);
    let key = match &collection.ty {
        Type::Set(_) => element.clone(),
        ty if ty.is_list_like() => Type::Number,
        ty if ty.is_map_like() => Type::String,
        _ => Type::Any,
    };
    let key_why = if matches!(collection.ty, Type::Set(_)) { collection.why() } else { collection.own_why() };
    (Value::unknown(key).because(key_why | Why::INPUT), Value::unknown(element).because(collection.why() | Why::INPUT))
}

pub fn why_not_unrolled(collection: &Value) -> Why {
    if collection.is_known() { collection.why() | Why::UNSUPPORTED } else { collection.passed_why() }
}

/// What one turn of a `for` expression adds to its result.
enum Yield {
    Nothing,
    Unknown(Why),
    Entry(Option<Name>, Value),
}

impl Evaluator<'_> {
    /// The value of what a `for` iterates over; unknown if it cannot be iterated.
    pub(super) fn collection(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        self.iterable("`for`", expr, value)
    }

    pub(super) fn iterable(&mut self, keyword: &str, expr: &Expr, value: Value) -> Value {
        let (fault, is) = match &value.ty {
            _ if value.is_null() => (Fault::Value, "null".to_owned()),
            ty if ty.is_primitive() => (Fault::Type, ty.describe()),
            _ => return value,
        };
        self.fail(fault, |this| {
            let summary = format!("{keyword} needs a collection, but this is {is}");
            Finding::new(
                Diagnostic::error(Code::InvalidForEach, this.at(expr.span), summary),
                Cause::ForEach { expr: expr.span },
            )
        })
    }

    /// The keys and values of a known collection, while there are turns left for them.
    pub(super) fn turns_over(&mut self, collection: &Value) -> Option<Vec<(Value, Value)>> {
        let length = collection.length()?;
        let turns = self.budget.take_turns(length).then(|| collection.pairs())??;
        if collection.origin.index().is_none() {
            return Some(turns);
        }
        let traced = |(key, value): (Value, Value)| {
            let value = value.or_from(collection.origin);
            (key.or_from(value.origin), value)
        };
        Some(turns.into_iter().map(traced).collect())
    }

    /// Evaluates a body once for any turn, for its types and for the tables, where that is needed.
    pub(super) fn for_any_turn<T>(
        &mut self,
        turns: Option<&[(Value, Value)]>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let voice = match turns {
            None if self.naming.is_some() => Voice::Quiet,
            _ if !self.speculates() && self.table().is_none() => return None,
            None => Voice::All,
            Some(_) if self.in_turn => return None,
            Some([]) => Voice::TypesOnly,
            Some(_) if self.table().is_none() => return None,
            Some(_) => Voice::Quiet,
        };
        Some(self.perhaps(voice, body))
    }

    /// Evaluates a body for one turn, with names of its own.
    pub(super) fn for_one_turn<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.in_turn, true), self.bound.len());
        let result = self.forgetting(body);
        self.in_turn = outer.0;
        self.bound.truncate(outer.1);
        result
    }

    /// Runs `body` for any turn, and then for each turn if they are known, which it is told.
    /// Returns whether every turn ran; `body` can stop them.
    pub(super) fn iterate(
        &mut self,
        head: &ForHead,
        whole: Span,
        collection: &Value,
        mut body: impl FnMut(&mut Self, bool) -> bool,
    ) -> bool {
        let turns = self.turns_over(collection);
        self.for_any_turn(turns.as_deref(), |this| {
            this.in_any_turn(collection, |this, turn| this.with_head(head, whole, turn, |this| body(this, false)))
        });
        turns.is_some_and(|turns| {
            let last = turns.len();
            turns.into_iter().zip(1..).all(|(turn, number)| {
                let done = self.for_one_turn(|this| this.with_head(head, whole, turn, |this| body(this, true)));
                done && (self.budget.has_turns() || number == last)
            })
        })
    }

    fn with_head<T>(
        &mut self,
        head: &ForHead,
        whole: Span,
        (key, value): (Value, Value),
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.bound.len();
        // Strictly after the collection, which the names do not reach.
        let scope = Span { start: (head.collection.span.end + 1).min(whole.end), end: whole.end };
        for (name, value) in head.key.iter().zip([key]).chain([(&head.value, value)]) {
            self.record(name.span, &value);
            self.bind(&name.name, value, name.span, scope);
        }
        let result = body(self);
        self.bound.truncate(outer);
        result
    }

    pub(super) fn for_expr(&mut self, whole: Span, each: &ForExpr) -> Value {
        let collection = self.collection(&each.head.collection);
        let before = self.failures;
        self.check_condition_early(whole, each, &collection);

        let (mut entries, mut element, mut marks) = (Vec::new(), None, collection.marks);
        let (mut is_settled, mut why) = (self.failures == before, Why::NONE);
        let unrolled = self.iterate(&each.head, whole, &collection, |this, is_turn| {
            let (yielded, value, turn_marks) = this.turn(each);
            match yielded {
                _ if !is_turn => element = Some(value),
                Yield::Nothing => {}
                Yield::Unknown(of_turn) => (is_settled, why) = (false, why | of_turn),
                Yield::Entry(key, value) => entries.push((key, value)),
            }
            marks = marks.union(if is_turn { turn_marks } else { Marks::NONE });
            // After an unknown turn, `validate` no longer checks keys and conditions.
            is_settled || this.is_planning()
        });
        why |= if unrolled { Why::NONE } else { why_not_unrolled(&collection) };
        let result = if self.failures != before {
            Value::FAILED
        } else if unrolled && is_settled {
            self.collect(each, entries)
        } else if self.speculates() {
            self.unsettled(whole, each, element.unwrap_or(Value::ANY)).because(why)
        } else if collection.ty == Type::Any && !self.is_planning() {
            // `validate` loses the marks of a collection that has no type.
            return Value::ANY;
        } else {
            Value::ANY.because(why)
        };
        result.marked(marks)
    }

    /// `validate` tries the `if` clause with unknown variables, even where it evaluates no turn.
    fn check_condition_early(&mut self, whole: Span, each: &ForExpr, collection: &Value) {
        if let Some(condition) = &each.condition
            && !self.is_planning()
            && collection.ty != Type::Any
        {
            self.for_one_turn(|this| {
                let value = this.with_head(&each.head, whole, (Value::ANY, Value::ANY), |this| this.expr(condition));
                this.operand("a condition", condition, &value, &Type::Bool)
            });
        }
    }

    /// What the turn yields, the value that it would yield if it ran, and the marks of what decided that.
    fn turn(&mut self, each: &ForExpr) -> (Yield, Value, Marks) {
        let entry = |this: &mut Self| {
            let key = each.key.as_ref().map(|key| {
                let value = this.expr(key);
                this.late_operand("an object's key", key, &value, &Type::String)
            });
            let value = match (&key, each.key.as_ref()) {
                (Some(value), Some(key)) if !value.is_known() => this.guarded(key, None, |this| this.expr(&each.value)),
                _ => this.expr(&each.value),
            };
            (key, value)
        };
        let condition = each.condition.as_ref().map_or(Value::bool(true), |condition| self.condition(condition));
        let (key, value) = match (&each.condition, condition.as_bool()) {
            (_, Some(false)) if self.in_turn => return (Yield::Nothing, Value::ANY, condition.marks),
            (_, None) if self.is_exact() && self.naming.is_none() => {
                return (Yield::Unknown(condition.why()), Value::ANY, condition.marks);
            }
            (Some(guard), runs) => self.guarded(guard, runs, entry),
            (None, _) => entry(self),
        };
        let marks = condition.marks.union(key.as_ref().map_or(Marks::NONE, |key| key.marks));
        let yielded = match &key {
            _ if !condition.is_known() => Yield::Unknown(condition.why()),
            Some(key) if !key.is_known() => Yield::Unknown(key.why()),
            _ => Yield::Entry(key.and_then(|key| key.as_str().cloned()), value.clone()),
        };
        (yielded, value, marks)
    }

    fn collect(&mut self, each: &ForExpr, entries: Vec<(Option<Name>, Value)>) -> Value {
        let Some(key_expr) = &each.key else {
            return Value::tuple(entries.into_iter().map(|(_, value)| value).collect());
        };
        let mut groups: BTreeMap<Name, Vec<Value>> = BTreeMap::new();
        for (key, value) in entries {
            groups.entry(key.unwrap_or_default()).or_default().push(value);
        }
        if let Some((key, [_, second, ..])) =
            groups.iter().map(|(key, group)| (key, &group[..])).find(|(_, group)| !each.grouped && group.len() > 1)
        {
            self.witness(Span::empty(key_expr.span.start), second);
            return self.fail(Fault::Value, |this| {
                // Only an instance knows whether the key is a secret.
                let key = if this.is_exact() { format!(", {}", words::brief(key)) } else { String::new() };
                Diagnostic::error(
                    Code::Duplicate,
                    this.at(key_expr.span),
                    format!("Two elements give the same key{key}"),
                )
                .with_detail("To group the values that share a key, put `...` after the value.")
            });
        }
        let value = |mut group: Vec<Value>| if each.grouped { Value::tuple(group) } else { group.swap_remove(0) };
        Value::object(groups.into_iter().map(|(key, group)| (key, value(group))).collect())
    }

    /// The result where only a plan knows the turns.
    fn unsettled(&self, whole: Span, each: &ForExpr, element: Value) -> Value {
        let ty = common([&element.ty]);
        let ty = match (&each.key, each.grouped) {
            (None, _) => Type::sequence(ty),
            (Some(_), false) => Type::mapping(ty),
            (Some(_), true) => Type::mapping(Type::sequence(ty)),
        };
        Value::unknown(ty).because(element.why()).marked(self.exposed_marks(whole, &element))
    }

    /// The marks of an unknown collection's elements cannot be kept apart from it, so they count only in an output.
    pub(super) fn exposed_marks(&self, collection: Span, element: &Value) -> Marks {
        if self.exposed.is_some_and(|exposed| exposed.end == collection.end) {
            element.deep_marks()
        } else {
            Marks::NONE
        }
    }
}
