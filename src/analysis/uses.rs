//! Finds the names that an expression reads.

use crate::diagnostic::Span;
use crate::syntax::{Expr, ExprKind, ForHead, Ident, Name, Step, StepKind, TemplatePart, TemplatePartKind};

/// A root name with the steps after it.
#[derive(Clone, Copy)]
pub struct Use<'e> {
    pub root: &'e Name,
    pub root_span: Span,
    pub steps: &'e [Step],
    /// Where the name is bound, if a `for` or an iterator binds it.
    pub binding: Option<Span>,
}

impl<'e> Use<'e> {
    /// The attribute name that is the step at `position`.
    pub fn name(&self, position: usize) -> Option<&'e Ident> {
        self.steps.get(position)?.attribute()
    }

    /// From the root to the end of the first `steps` steps.
    pub fn through(&self, steps: usize) -> Span {
        self.steps[..steps.min(self.steps.len())].last().map_or(self.root_span, |step| self.root_span.cover(step.span))
    }

    pub fn span(&self) -> Span {
        self.through(self.steps.len())
    }

    /// Whether it ends in a dot that is still being typed, which has its syntax error.
    pub fn is_unfinished(&self) -> bool {
        self.steps.iter().filter_map(Step::attribute).any(|name| name.name.is_empty())
    }
}

/// Visits each use in `expr`, where `bound` are the names in scope round it.
pub fn for_each_use<'e>(expr: &'e Expr, bound: &mut Vec<Ident>, visit: &mut dyn FnMut(Use<'e>)) {
    UseWalker { bound, visit }.expr(expr);
}

/// The uses that nothing in `expr` binds.
pub fn free_uses(expr: &Expr) -> Vec<Use<'_>> {
    let mut uses = Vec::new();
    for_each_use(expr, &mut Vec::new(), &mut |found| uses.extend(found.binding.is_none().then_some(found)));
    uses
}

/// Whether this argument of this function is a type constraint and no value.
pub fn is_type_argument(function: &str, position: usize) -> bool {
    position == 1 && matches!(function, "convert" | "core::convert")
}

struct UseWalker<'w, 'e> {
    bound: &'w mut Vec<Ident>,
    visit: &'w mut dyn FnMut(Use<'e>),
}

impl<'e> UseWalker<'_, 'e> {
    fn expr(&mut self, expr: &'e Expr) {
        match &expr.kind {
            ExprKind::Variable(root) => self.found(root, expr.span, &[]),
            ExprKind::Traversal(base, steps) => {
                match base.as_variable() {
                    Some(root) => self.found(root, base.span, steps),
                    None => self.expr(base),
                }
                self.steps(steps);
            }
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::For(each) => self.within(&each.head, |walker| {
                each.key.iter().chain([&each.value]).chain(&each.condition).for_each(|part| walker.expr(part));
            }),
            ExprKind::Call(call) => {
                let values =
                    call.arguments.iter().enumerate().filter(|(at, _)| !is_type_argument(&call.name.name, *at));
                values.for_each(|(_, argument)| self.expr(argument));
            }
            _ => expr.for_each_child(&mut |child| self.expr(child)),
        }
    }

    fn found(&mut self, root: &'e Name, root_span: Span, steps: &'e [Step]) {
        let binding = self.bound.iter().rev().find(|bound| bound.name == *root).map(|bound| bound.span);
        (self.visit)(Use { root, root_span, steps, binding });
    }

    fn steps(&mut self, steps: &'e [Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Attribute(_) => {}
                StepKind::Index { key, .. } => self.expr(key),
                StepKind::Splat { each, .. } => self.steps(each),
            }
        }
    }

    fn parts(&mut self, parts: &'e [TemplatePart]) {
        for part in parts {
            match &part.kind {
                TemplatePartKind::Literal(_) => {}
                TemplatePartKind::Interpolation(expr) => self.expr(expr),
                TemplatePartKind::If { condition, when_true, when_false } => {
                    self.expr(condition);
                    self.parts(when_true);
                    self.parts(when_false);
                }
                TemplatePartKind::For { head, body } => self.within(head, |walker| walker.parts(body)),
            }
        }
    }

    fn within(&mut self, head: &'e ForHead, walk: impl FnOnce(&mut Self)) {
        self.expr(&head.collection);
        let outer = self.bound.len();
        self.bound.extend(head.key.iter().chain([&head.value]).cloned());
        walk(self);
        self.bound.truncate(outer);
    }
}
