//! The one walk through locals, for what only the source tells: its text, the names that it reads, where it allows null.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use super::Site;
use crate::analysis::Target;
use crate::functions::{self, Form};
use crate::syntax::{Expr, ExprKind, Name, Step};
use crate::types::{Type, Value};

/// The expressions that a walk goes on to, each with its file and with what the visitor notes of the way there.
pub type Leads<'a, T> = Vec<(Site<'a>, &'a Expr, T)>;

/// A reference that an expression reaches, itself or through locals.
pub struct Read<'a> {
    pub site: Site<'a>,
    pub expr: &'a Expr,
    /// The way to it goes into an object.
    pub is_in_object: bool,
}

impl<'a> Site<'a> {
    /// Visits an expression and those that the visitor leads on to, each once and in the order written.
    /// A local's expression takes the place of its name.
    pub fn trace<T: Copy + Eq + Hash>(
        self,
        start: &'a Expr,
        note: T,
        mut visit: impl FnMut(Self, &'a Expr, T, &mut Leads<'a, T>),
    ) {
        let (mut pending, mut seen) = (vec![(self, start, note)], FxHashSet::default());
        while let Some((site, expr, note)) = pending.pop() {
            let (expr, earlier) = (expr.unwrapped(), pending.len());
            match site.local_read_by(expr) {
                _ if !seen.insert((std::ptr::from_ref(expr), note)) => {}
                Some((holder, value, true)) => pending.push((holder, value, note)),
                _ => visit(site, expr, note, &mut pending),
            }
            pending[earlier..].reverse();
        }
    }

    /// The file and the expression of the local that a traversal starts with, and whether it reads all of it.
    fn local_read_by(self, expr: &Expr) -> Option<(Self, &'a Expr, bool)> {
        let (Target::Local(name), is_whole) = self.target(expr)? else { return None };
        let local = self.analysis.inputs.module.locals.get(name)?;
        Some((Self { file: &local.file, ..self }, &local.node.value, is_whole))
    }

    /// The expression that a chain of locals leads to, with the file that holds it. Its text is HCL if that of `expr` is.
    pub fn source(self, expr: &'a Expr) -> (Self, &'a Expr) {
        let mut found = (self, expr.unwrapped());
        self.trace(expr, (), |site, source, (), _| found = if site.file.is_json { found } else { (site, source) });
        found
    }

    /// The variable that an expression is, through any locals.
    pub fn variable(self, expr: &'a Expr) -> Option<&'a Name> {
        let (site, source) = self.source(expr);
        if let (Target::Variable(name), true) = site.target(source)? { Some(name) } else { None }
    }

    pub fn variable_default(self, expr: &'a Expr) -> Option<&'a Value> {
        self.analysis.interface.variables.get(self.variable(expr)?)?.default.as_ref()
    }

    /// Every reference other than to a local.
    pub fn reads(self, expr: &'a Expr) -> Vec<Read<'a>> {
        let mut reads = Vec::new();
        self.trace(expr, false, |site, expr, is_in_object, leads| {
            match site.local_read_by(expr) {
                Some((holder, value, _)) => leads.push((holder, value, is_in_object)),
                None => reads.extend(expr.as_reference().map(|_| Read { site, expr, is_in_object })),
            }
            let is_in_object = is_in_object || matches!(expr.kind, ExprKind::Object(_));
            let is_root = |child: &Expr| expr.as_reference().is_some() && child.span.start == expr.span.start;
            expr.for_each_child(&mut |child| leads.extend((!is_root(child)).then_some((site, child, is_in_object))));
        });
        reads
    }

    /// Whether the module itself provides for the value to be null, as with `default = null`.
    pub fn may_be_null(self, expr: &'a Expr) -> bool {
        let mut found = false;
        self.trace(expr, (), |site, expr, (), leads| {
            let mut follow = |parts: &mut dyn Iterator<Item = &'a Expr>| leads.extend(parts.map(|it| (site, it, ())));
            match (&expr.kind, functions::called_by(expr)) {
                (ExprKind::Null, _) => found = true,
                (ExprKind::Conditional(choice), _) => {
                    let tested = match &choice.condition.kind {
                        ExprKind::Binary(_, tested, null) if null.kind == ExprKind::Null => site.text(tested),
                        _ => "",
                    };
                    follow(
                        &mut [&choice.when_true, &choice.when_false].into_iter().filter(|it| site.text(it) != tested),
                    );
                }
                (ExprKind::Call(call), Some(function)) => match (function.name, function.form) {
                    ("one", _) => found = true,
                    ("tomap" | "tolist" | "toset", _) | (_, Form::FirstSuccess) => follow(&mut call.arguments.iter()),
                    ("lookup", _) => follow(&mut call.arguments.get(2).into_iter()),
                    _ => {}
                },
                (ExprKind::Traversal(_, steps), _) => found |= site.is_declared_nullable(expr, steps),
                _ => {}
            }
        });
        found
    }

    fn is_declared_nullable(self, traversal: &Expr, steps: &[Step]) -> bool {
        let last = steps.last().and_then(Step::attribute);
        match self.target(traversal) {
            Some((Target::Variable(name), is_whole)) => {
                self.analysis.interface.variables.get(name).is_some_and(|variable| match is_whole {
                    true => variable.default.as_ref().is_some_and(Value::is_null),
                    false => last.is_some_and(|last| has_optional(&variable.ty, &last.name)),
                })
            }
            _ => last.is_some_and(|last| self.is_optional_attribute(&last.name)),
        }
    }

    /// Whether some variable has an `optional` attribute of this name with no default. Values do not remember that.
    pub(super) fn is_optional_attribute(self, name: &str) -> bool {
        self.analysis.interface.variables.values().any(|variable| has_optional(&variable.ty, name))
    }
}

fn has_optional(ty: &Type, name: &str) -> bool {
    match ty {
        Type::Object(object) => object.fields.iter().any(|field| {
            let is_null_if_absent = field.optional && field.default.as_ref().is_none_or(Value::is_null);
            (is_null_if_absent && field.name == name) || has_optional(&field.ty, name)
        }),
        _ => ty.element().is_some_and(|element| has_optional(element, name)),
    }
}
