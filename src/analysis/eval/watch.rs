//! Tells the values of expressions to an editor, and conceals all that could tell of a secret.
//!
//! Terraform's marks are not enough for that: a loop's variables, an object's key and a failure in `try` all shed them.

use super::Evaluator;
use super::repetition::key_and_value;
use crate::diagnostic::{FilePath, Span};
use crate::functions::{self, Form};
use crate::syntax::{Expr, ExprKind, Name};
use crate::types::{Marks, Value};

pub trait Watcher {
    /// Whether the expression at a place goes to something secret.
    fn conceals(&self, path: &FilePath, span: Span) -> bool;

    /// Is told the value of each expression, start of a traversal and `for` variable, each time that it has one.
    fn see(&self, path: &FilePath, span: Span, value: &dyn Fn() -> Value);
}

impl<'a> Evaluator<'a> {
    /// Evaluates an expression of the part with the names that are in scope now, whether or not a plan reaches it.
    pub fn alone(&mut self, slot: usize, expr: &Expr) -> Value {
        self.enter(slot);
        self.begin_argument();
        self.expr(expr)
    }

    /// As [`Self::alone`], for each element of the `for_each` of a block that has no instances, such as `import`.
    pub fn alone_for_each(&mut self, slot: usize, for_each: &Expr, expr: &Expr) {
        let collection = self.alone(slot, for_each);
        for (key, value) in self.turns_over(&collection).unwrap_or_default() {
            let each = key_and_value((key, value)).marked(collection.marks);
            self.bound.push((Name::new_static("each"), each));
            self.alone(slot, expr);
            self.bound.pop();
        }
    }

    pub fn bind_self(&mut self, own: Value) {
        self.bound.push((Name::new_static("self"), own));
    }

    fn watcher(&self) -> Option<&'a dyn Watcher> {
        self.env.filter(|_| self.is_exact())?.watcher()
    }

    /// The result of the operation in hand. One that builds a collection keeps the secrets in it apart, unless it fails.
    pub(super) fn concealing(&self, expr: &Expr, value: Value, has_failed: bool) -> Value {
        let Some(watcher) = self.watcher() else { return value };
        let is_test = |name: &str| functions::lookup(name).is_some_and(|it| it.form == Form::Test);
        let is_derived = self.has_secret_in_operand()
            && match &expr.kind {
                ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::For(_) => has_failed,
                ExprKind::Call(call) if has_failed || is_test(&call.name.name) => true,
                _ => self.has_secret_operand(),
            };
        if is_derived || watcher.conceals(&self.path, expr.span) { value.marked(Marks::CONCEALED) } else { value }
    }

    /// For what the operation in hand has come to so far, and goes on from.
    pub(super) fn show_step(&mut self, span: Span, value: &Value) {
        if self.watcher().is_some() {
            self.note_marks(value);
            self.show(span, value, self.has_secret_operand());
        }
    }

    pub(super) fn show(&self, span: Span, value: &Value, is_derived: bool) {
        let Some(watcher) = self.watcher() else { return };
        watcher.see(&self.path, span, &|| {
            // A secret may be what the loop runs over, or what lets this turn run.
            let is_secret = is_derived || self.in_turn && self.has_met_secret() || watcher.conceals(&self.path, span);
            value.clone().marked(if is_secret { Marks::CONCEALED } else { Marks::NONE })
        });
    }
}
