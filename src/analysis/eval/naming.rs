//! Gives each unknown a symbol, from the operation that made it and the symbols of its operands.
//!
//! This is done only for plans that are to be compared. They also evaluate, in silence, what an unknown keeps others from.

use std::hash::Hash;
use std::mem::discriminant;

use super::Evaluator;
use super::loops::any_turn;
use crate::syntax::{Expr, ExprKind};
use crate::types::{Symbol, Value};

#[derive(Clone, Copy, Default)]
pub struct Naming {
    /// Of all that the operation in hand has been given.
    operands: Symbol,
    /// How many loops over unknown collections it is in.
    depth: usize,
}

impl Naming {
    pub(super) fn forget_operands(&mut self) {
        self.operands = Symbol::default();
    }
}

impl Evaluator<'_> {
    /// Notes something that tells the operation in hand from others.
    pub(super) fn mention(&mut self, facts: impl Hash) {
        if let Some(naming) = &mut self.naming {
            naming.operands = naming.operands.and(facts);
        }
    }

    pub(super) fn mention_value(&mut self, value: &Value) {
        if self.naming.is_some() {
            self.mention(value.symbol());
        }
    }

    /// The result of `evaluate`, and the symbol of all that it mentioned.
    pub(super) fn tracing<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> (T, Option<Symbol>) {
        let outer = self.naming.as_mut().map(|naming| std::mem::take(&mut naming.operands));
        let result = evaluate(self);
        (result, self.naming.as_mut().zip(outer).map(|(naming, outer)| std::mem::replace(&mut naming.operands, outer)))
    }

    pub(super) fn named_expr(&mut self, expr: &Expr, evaluate: impl FnOnce(&mut Self) -> Value) -> Value {
        let (value, operands) = self.tracing(evaluate);
        let Some(symbol) = operands.map(|operands| operands.and(discriminant(&expr.kind))) else { return value };
        let value = match &expr.kind {
            ExprKind::Call(call) => {
                let symbol = symbol.and((call.name.name.trim_start_matches("core::"), call.expands_last));
                // A function may hand on an unknown that it has changed.
                let own = if value.is_known() { symbol } else { symbol.and(value.symbol()) };
                value.renamed(own).named(symbol)
            }
            ExprKind::Unary(operator, _) => value.named(symbol.and(discriminant(operator))),
            ExprKind::Binary(operator, ..) => value.named(symbol.and(discriminant(operator))),
            ExprKind::For(each) => {
                value.named(symbol.and((each.key.is_some(), each.grouped, each.condition.is_some())))
            }
            _ => value.named(symbol),
        };
        self.mention_value(&value);
        value
    }

    /// One step of a traversal, so that it makes no difference where a local cuts that.
    pub(super) fn named_step(&mut self, base: &Value, take: impl FnOnce(&mut Self) -> Value) -> Value {
        let (value, step) = self.tracing(take);
        let Some(step) = step else { return value };
        self.mention(step);
        value.named(step.and(base.symbol()))
    }

    /// Runs a body with the key and the value that stand for any turn over a collection.
    pub(super) fn in_any_turn<T>(
        &mut self,
        collection: &Value,
        body: impl FnOnce(&mut Self, (Value, Value)) -> T,
    ) -> T {
        let (key, value) = any_turn(collection);
        let Some(Naming { depth, .. }) = self.naming else { return body(self, (key, value)) };
        let symbol = collection.symbol().and(depth);
        self.naming.iter_mut().for_each(|naming| naming.depth += 1);
        let result = body(self, (key.named(symbol.and("key")), value.named(symbol.and("value"))));
        self.naming.iter_mut().for_each(|naming| naming.depth = depth);
        result
    }
}
