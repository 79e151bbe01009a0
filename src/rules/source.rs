//! What an expression is as it was written, which its value does not tell.

use std::sync::Arc;

use crate::analysis::Analysis;
use crate::module::Declaration;
use crate::rewrite::Site;
use crate::schema::Provider;
use crate::syntax::{Expr, ExprKind, Name, Step};
use crate::types::Value;

pub fn provider_of<'a>(analysis: &'a Analysis, resource: &Declaration) -> Option<&'a Arc<Provider>> {
    analysis.inputs.providers.get(&analysis.inputs.module.provider_of(resource))
}

/// The `name` of `root.name`, if the expression is exactly that.
pub fn named<'a>(expr: &'a Expr, root: &str) -> Option<&'a Name> {
    match expr.unwrapped().as_reference()? {
        (found, [step]) if found == root => Step::attribute(step).map(|name| &name.name),
        _ => None,
    }
}

/// The expression that a chain of locals leads to, with the file that holds it.
pub fn resolve<'a>(mut site: Site<'a>, mut expr: &'a Expr) -> (Site<'a>, &'a Expr) {
    const LOCALS_FOLLOWED: usize = 8;
    for _ in 0..LOCALS_FOLLOWED {
        let local = named(expr, "local").and_then(|name| site.analysis.inputs.module.locals.get(name));
        let Some(local) = local.filter(|local| !local.file.is_json) else { break };
        (site, expr) = (Site { file: &local.file, ..site }, &local.node.value);
    }
    (site, expr.unwrapped())
}

/// The default of the variable that an expression is, through any locals.
pub fn variable_default<'a>(site: Site<'a>, expr: &'a Expr) -> Option<&'a Value> {
    site.analysis.interface.variables.get(named(resolve(site, expr).1, "var")?)?.default.as_ref()
}

/// The arguments of a call to `function`, if the expression is one with `N` of them.
pub fn call<'a, const N: usize>(expr: &'a Expr, function: &str) -> Option<&'a [Expr; N]> {
    match &expr.unwrapped().kind {
        ExprKind::Call(call) if call.name.name == function && !call.expands_last => call.arguments[..].try_into().ok(),
        _ => None,
    }
}
