//! Whether a value in a unit's files shares a source with a secret. Terragrunt has no mark for one, so names count too.

use rustc_hash::FxHashSet;

use super::Reading;
use super::origin::{self, Origin};
use crate::analysis::Stretches;
use crate::diagnostic::{Location, Span};
use crate::ide::{Breadth, Workspace, place};
use crate::secrets::{Secrets, named_like_secrets};
use crate::syntax::{Expr, ExprKind};

pub fn is_secret(workspace: &dyn Workspace, reading: Reading<'_>, span: Span) -> bool {
    let Some(expr) = place::expressions(&reading.file.body.ancestors(span)).next_back() else { return true };
    let (mut own, mut secret) = (Sources::default(), Sources::default());
    match expr.kind {
        ExprKind::Traversal(..) if expr.span != span => {
            own.0.insert(reading.file.location(span));
            own.add_read(reading, expr, span.end);
        }
        _ => own.add_expr(reading, expr),
    }
    for reading in Reading::all(reading.unit) {
        named_like_secrets(&reading.file.body).into_iter().for_each(|expr| secret.add_expr(reading, expr));
    }
    if let Some(module) = &reading.unit.module {
        let dir = &module.inputs.module.dir;
        let scenarios = workspace.scenarios(dir, None, Breadth::All);
        for (name, variable) in &module.interface.variables {
            if variable.marks().is_secret() || scenarios.conceal_variable(dir, name) {
                origin::of_input(reading.unit, name).into_iter().for_each(|origin| secret.add(origin));
            }
        }
    }
    let (masks, secret) = (Secrets::of(&reading.unit.analysis), Stretches::new(secret.0.into_iter()));
    own.0.iter().any(|place| secret.meets(place) || masks.covers(&place.path, place.span))
}

/// Some expressions, and all that they are computed from.
#[derive(Default)]
struct Sources(FxHashSet<Location>);

impl Sources {
    fn add(&mut self, origin: Origin<'_>) {
        match origin.expr {
            Some(expr) => self.add_expr(origin.reading, expr),
            None if self.0.insert(origin.location()) => {
                let reading = origin.reading;
                reading.file.body.walk(&mut |expr| {
                    if origin::reads_file(expr) {
                        self.add_expr(reading, expr);
                    }
                });
            }
            None => {}
        }
    }

    fn add_expr(&mut self, reading: Reading<'_>, expr: &Expr) {
        if self.0.insert(reading.file.location(expr.span)) {
            self.add_read(reading, expr, u32::MAX);
        }
    }

    fn add_read(&mut self, reading: Reading<'_>, expr: &Expr, end: u32) {
        if matches!(expr.kind, ExprKind::Traversal(..) | ExprKind::Variable(_)) || origin::reads_file(expr) {
            origin::origins(reading, expr, end).into_iter().for_each(|origin| self.add(origin));
        }
        // The search has gone through a traversal's base, by the keys that are read of it.
        let base = if let ExprKind::Traversal(base, _) = &expr.kind { Some(base.span) } else { None };
        expr.for_each_child(&mut |child| {
            if Some(child.span) != base {
                self.add_read(reading, child, u32::MAX);
            }
        });
    }
}
