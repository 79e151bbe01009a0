//! Finds the names that an expression reads.

use super::notes::Target;
use crate::diagnostic::Span;
use crate::functions::{self, Form};
use crate::module::ResourceAddress;
use crate::schema::ResourceKind;
use crate::syntax::{Expr, ExprKind, ForHead, Ident, Name, Step, StepKind, TemplatePart, TemplatePartKind};

/// A root name with the steps after it.
#[derive(Clone, Copy)]
pub struct Use<'e> {
    pub expr: &'e Expr,
    pub root: &'e Name,
    pub root_span: Span,
    pub steps: &'e [Step],
    /// Where the name is bound, if a `for` or an iterator binds it.
    pub binding: Option<Span>,
}

/// A name that the language gives, in any module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    ModulePath,
    RootPath,
    WorkingFolder,
    Workspace,
    Applying,
}

/// The declaration that a reference spells, whether or not there is one.
pub struct Spelt<'e> {
    pub target: Target,
    pub name: &'e Ident,
    /// How many steps spell it.
    pub steps: usize,
}

/// What a root name and the steps after it spell. Nothing for the names that no declaration has.
pub fn spelt<'e>(root: &Name, steps: &'e [Step]) -> Option<Spelt<'e>> {
    let first = steps.first()?.attribute()?;
    let resource = |kind, ty: &Name, name: &Ident| {
        Target::Resource(ResourceAddress { kind, ty: ty.clone(), name: name.name.clone() })
    };
    let target = match (root.as_str(), ResourceKind::from_keyword(root)) {
        ("each" | "count" | "self" | "path" | "terraform" | "tofu", _) => return None,
        ("var", _) => Target::Variable(first.name.clone()),
        ("local", _) => Target::Local(first.name.clone()),
        ("module", _) => Target::Call(first.name.clone()),
        (_, None) => resource(ResourceKind::Managed, root, first),
        (_, Some(kind)) => {
            let name = steps.get(1)?.attribute()?;
            return Some(Spelt { target: resource(kind, &first.name, name), name, steps: 2 });
        }
    };
    Some(Spelt { target, name: first, steps: 1 })
}

impl<'e> Use<'e> {
    /// The reference that `expr` is, if it is nothing more.
    pub fn of(expr: &'e Expr) -> Option<Self> {
        let (root, steps) = expr.as_reference()?;
        let root_span = if let ExprKind::Traversal(base, _) = &expr.kind { base.span } else { expr.span };
        Some(Use { expr, root, root_span, steps, binding: None })
    }

    pub fn spelt(&self) -> Option<Spelt<'e>> {
        spelt(self.root, self.steps).filter(|_| self.binding.is_none())
    }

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

struct UseWalker<'w, 'e> {
    bound: &'w mut Vec<Ident>,
    visit: &'w mut dyn FnMut(Use<'e>),
}

impl<'e> UseWalker<'_, 'e> {
    fn expr(&mut self, expr: &'e Expr) {
        match &expr.kind {
            ExprKind::Variable(_) => self.found(expr),
            ExprKind::Traversal(base, steps) => {
                match base.as_variable() {
                    Some(_) => self.found(expr),
                    None => self.expr(base),
                }
                self.steps(steps);
            }
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::For(each) => self.within(&each.head, |walker| {
                each.key.iter().chain([&each.value]).chain(&each.condition).for_each(|part| walker.expr(part));
            }),
            ExprKind::Call(call) => {
                let takes_type = || functions::lookup(&call.name.name).is_some_and(|it| it.form == Form::ValueAndType);
                let values = call.arguments.iter().enumerate().filter(|(at, _)| *at != 1 || !takes_type());
                values.for_each(|(_, argument)| self.expr(argument));
            }
            _ => expr.for_each_child(&mut |child| self.expr(child)),
        }
    }

    fn found(&mut self, expr: &'e Expr) {
        let Some(found) = Use::of(expr) else { return };
        let binding = self.bound.iter().rev().find(|bound| bound.name == *found.root).map(|bound| bound.span);
        (self.visit)(Use { binding, ..found });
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
