//! What no schema can tell: known provider changes and defects, and habits of particular tools.

mod defects;
mod helm;
mod json_by_hand;
mod json_strings;
mod literal;
mod renames;
mod uses;
mod variables;

use std::sync::Arc;

pub use helm::mend_helm_value;
pub use uses::Uses;
pub use variables::move_to_local;

use crate::analysis::{Analysis, Cause, Finding};
use crate::diagnostic::Diagnostic;
use crate::module::Declaration;
use crate::rewrite::Site;
use crate::schema::Provider;
use crate::syntax::{Expr, ExprKind, Name, Step};
use crate::types::Value;

/// Of the fixes that would each rewrite the same long list, or all uses of one variable, only so many are written.
const OVERLAPPING_FIXES: usize = 10;

/// Rewords, replaces or adds findings. They have their general fixes already.
///
/// This runs on every keystroke, so each check leaves early: by provider, by type or by a search of the text.
pub fn review(analysis: &Analysis, findings: &mut Vec<Finding>) {
    let uses = Uses::new(analysis);
    renames::reword(&uses, findings);
    json_strings::reword(&uses, findings);
    let added =
        [renames::check(&uses, findings), defects::check(&uses), helm::check(analysis), json_by_hand::check(&uses)];
    let plain = |diagnostic: Diagnostic| Finding { diagnostic, cause: Cause::Plain };
    findings.extend(added.into_iter().flatten().map(plain));
}

fn site_of<'a>(analysis: &'a Analysis, diagnostic: &Diagnostic) -> Option<Site<'a>> {
    Some(Site { analysis, file: analysis.file(&diagnostic.location.path)? })
}

fn provider_of<'a>(analysis: &'a Analysis, resource: &Declaration) -> Option<&'a Arc<Provider>> {
    analysis.inputs.providers.get(&analysis.inputs.module.provider_of(resource))
}

/// The `name` of `root.name`, if the expression is exactly that.
fn named<'a>(expr: &'a Expr, root: &str) -> Option<&'a Name> {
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
fn variable_default<'a>(site: Site<'a>, expr: &'a Expr) -> Option<&'a Value> {
    site.analysis.interface.variables.get(named(resolve(site, expr).1, "var")?)?.default.as_ref()
}

/// The arguments of a call to `function`, if the expression is one with `N` of them.
fn call<'a, const N: usize>(expr: &'a Expr, function: &str) -> Option<&'a [Expr; N]> {
    match &expr.unwrapped().kind {
        ExprKind::Call(call) if call.name.name == function && !call.expands_last => call.arguments[..].try_into().ok(),
        _ => None,
    }
}
