//! A default that does not fit its variable's type: either of the two may be the mistake.

use rustc_hash::FxHashMap;

use super::shapes::is_empty_literal;
use crate::analysis::{Analysis, Cause, Finding};
use crate::diagnostic::Safety;
use crate::rewrite::{Confidence, Site, constraint};
use crate::syntax::{Expr, Name};

/// Offers to change the type instead. Where the variable's uses fail too, that is the best guess, and no other fix is.
pub fn weigh_type_against_default(analysis: &Analysis, findings: &mut [Finding]) {
    let site_of = |finding: &Finding| Some(Site { analysis, file: analysis.file(&finding.diagnostic.location.path)? });
    let suspect =
        |(index, finding)| site_of(finding).and_then(|site| Some((index, site, ill_typed_default(site, finding)?)));
    let suspects: Vec<_> = findings.iter().enumerate().filter_map(suspect).collect();
    if suspects.is_empty() {
        return;
    }
    let mut failing_uses: FxHashMap<&Name, Vec<usize>> = FxHashMap::default();
    for (index, finding) in findings.iter().enumerate() {
        let Some(expr) = site_of(finding).and_then(|site| site.exprs_around(finding.diagnostic.location.span).next())
        else {
            continue;
        };
        for name in variables_at_fault(expr) {
            failing_uses.entry(name).or_default().push(index);
        }
    }
    for (index, site, (name, ty, default)) in suspects {
        let uses = failing_uses.remove(name).unwrap_or_default();
        for doubted in uses.iter().chain((!uses.is_empty()).then_some(&index)) {
            for fix in &mut findings[*doubted].diagnostic.fixes {
                (fix.preferred, fix.safety) = (false, Safety::Unsafe);
            }
        }
        let rewrite = site.rewrite().replace(ty.span, constraint(&site.type_of(default)));
        let fix = rewrite
            .propose(Confidence::likely_if(!uses.is_empty()), "Change the type to that of the default")
            .into_fix();
        let fixes = &mut findings[index].diagnostic.fixes;
        fixes.extend(fix);
        fixes.sort_by_key(|fix| !fix.preferred);
    }
}

/// The name, the type and the default of a variable whose default is at fault as a whole.
fn ill_typed_default<'a>(site: Site<'a>, finding: &Finding) -> Option<(&'a Name, &'a Expr, &'a Expr)> {
    let Cause::Mismatch { culprit, mismatch, .. } = &finding.cause else { return None };
    let variable = site.blocks_around(*culprit).next().filter(|block| block.kind.name == "variable")?;
    let default =
        variable.body.attribute("default").filter(|it| it.value.span == *culprit && mismatch.path.is_empty())?;
    // `[]` for `{}` says nothing against the type, and neither does an object that lacks an attribute.
    let is_slip =
        mismatch.wanted.element().is_some() && is_empty_literal(&default.value) && !mismatch.found.is_primitive();
    let is_other_kind = !(is_slip || mismatch.found.is_map_like() && mismatch.wanted.is_map_like());
    is_other_kind.then_some((variable.label(0)?, &variable.body.attribute("type")?.value, &default.value))
}

/// The variables that an expression is, or has as direct operands.
fn variables_at_fault(expr: &Expr) -> Vec<&Name> {
    let mut parts = vec![expr];
    expr.for_each_child(&mut |child| parts.push(child));
    let variables = parts.into_iter().filter_map(Expr::as_reference).filter(|(root, _)| *root == "var");
    variables.filter_map(|(_, steps)| Some(&steps.first()?.attribute()?.name)).collect()
}
