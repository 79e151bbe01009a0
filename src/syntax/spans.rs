//! Moving every span in a tree: past an edit, or from a decoded JSON string to its place in the file.

use super::tree::*;
use crate::diagnostic::Span;

/// Gives each old offset's new one.
pub(super) struct Mover<F>(pub F);

impl<F: Fn(u32) -> u32> Mover<F> {
    pub fn span(&self, span: &mut Span) {
        *span = Span { start: self.0(span.start), end: self.0(span.end) };
    }

    pub fn expr(&self, expr: &mut Expr) {
        self.span(&mut expr.span);
        match &mut expr.kind {
            ExprKind::Missing
            | ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Tuple(elements) => self.all(elements),
            ExprKind::Object(entries) => {
                self.all(entries.iter_mut().flat_map(|entry| [&mut entry.key, &mut entry.value]))
            }
            ExprKind::Traversal(base, steps) => {
                self.expr(base);
                self.steps(steps);
            }
            ExprKind::Call(call) => {
                self.span(&mut call.name.span);
                self.span(&mut call.parentheses);
                self.all(&mut call.arguments);
            }
            ExprKind::Unary(_, inner) | ExprKind::Parenthesised(inner) => self.expr(inner),
            ExprKind::Binary(_, left, right) => self.all([&mut **left, &mut **right]),
            ExprKind::Conditional(choice) => {
                self.all([&mut choice.condition, &mut choice.when_true, &mut choice.when_false])
            }
            ExprKind::For(each) => {
                self.head(&mut each.head);
                self.all(each.key.iter_mut().chain([&mut each.value]).chain(&mut each.condition));
            }
        }
    }

    fn all<'a>(&self, exprs: impl IntoIterator<Item = &'a mut Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn head(&self, head: &mut ForHead) {
        head.key.iter_mut().chain([&mut head.value]).for_each(|name| self.span(&mut name.span));
        self.expr(&mut head.collection);
    }

    fn steps(&self, steps: &mut [Step]) {
        for step in steps {
            self.span(&mut step.span);
            match &mut step.kind {
                StepKind::Attribute(name) => self.span(&mut name.span),
                StepKind::Index { key, .. } => self.expr(key),
                StepKind::Splat { each, .. } => self.steps(each),
            }
        }
    }

    fn parts(&self, parts: &mut [TemplatePart]) {
        for part in parts {
            self.span(&mut part.span);
            match &mut part.kind {
                TemplatePartKind::Literal(_) => {}
                TemplatePartKind::Interpolation(expr) => self.expr(expr),
                TemplatePartKind::If { condition, when_true, when_false } => {
                    self.expr(condition);
                    self.parts(when_true);
                    self.parts(when_false);
                }
                TemplatePartKind::For { head, body } => {
                    self.head(head);
                    self.parts(body);
                }
            }
        }
    }
}
