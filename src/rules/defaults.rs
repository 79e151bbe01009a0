//! A default that does not fit its variable's type: either of the two may be the mistake.

use rustc_hash::FxHashMap;

use super::shapes::is_empty_literal;
use crate::analysis::{Analysis, Cause, Finding, Target};
use crate::diagnostic::{Location, Span};
use crate::rewrite::{Confidence, Proposal, Site, constraint};
use crate::syntax::{Expr, Name};

/// What an ill-typed default means for the fixes of one finding.
#[derive(Clone, Copy, Default)]
pub struct Doubt {
    /// The finding is of a variable whose default and uses both fail, so its type is the likelier mistake.
    blames_type: bool,
    /// The type and the default, if the finding is that they disagree.
    disagreeing: Option<(Span, Span)>,
    /// The finding is of a part of a default.
    is_in_default: bool,
}

impl Doubt {
    /// Offers to change the type instead. Where that is the best guess, no other fix is.
    pub fn weigh<'a>(self, site: Site<'a>, mut proposals: Vec<Proposal<'a>>) -> Vec<Proposal<'a>> {
        if self.blames_type {
            proposals.sort_by_key(|proposal| std::cmp::Reverse(proposal.confidence));
            proposals.iter_mut().for_each(|proposal| proposal.confidence = Confidence::Possible);
        }
        if self.disagreeing.is_some() || self.is_in_default {
            proposals = proposals.into_iter().map(|proposal| proposal.at_most(Confidence::Likely)).collect();
        }
        proposals.extend(self.disagreeing.and_then(|(ty, default)| {
            let rewrite = site.rewrite().replace(ty, constraint(&site.type_of(site.expr(default)?)));
            Some(rewrite.propose(Confidence::likely_if(self.blames_type), "Change the type to that of the default"))
        }));
        proposals
    }
}

/// One for each finding.
pub fn doubts(analysis: &Analysis, findings: &[Finding]) -> Vec<Doubt> {
    let doubt = |finding| Doubt { is_in_default: is_of_part_of_default(analysis, finding), ..Doubt::default() };
    let mut doubts: Vec<Doubt> = findings.iter().map(doubt).collect();
    let suspect = |(index, finding)| Some((index, ill_typed_default(analysis, finding)?));
    let suspects: Vec<_> = findings.iter().enumerate().filter_map(suspect).collect();
    if suspects.is_empty() {
        return doubts;
    }
    let mut failing_uses: FxHashMap<&Name, Vec<usize>> = FxHashMap::default();
    for (index, finding) in findings.iter().enumerate() {
        for name in variables_at_fault(analysis, &finding.diagnostic.location) {
            failing_uses.entry(name).or_default().push(index);
        }
    }
    for (index, (name, ty, default)) in suspects {
        let uses = failing_uses.remove(name).unwrap_or_default();
        doubts[index].disagreeing = Some((ty.span, default.span));
        doubts[index].blames_type |= !uses.is_empty();
        uses.into_iter().for_each(|used| doubts[used].blames_type = true);
    }
    doubts
}

fn is_of_part_of_default(analysis: &Analysis, finding: &Finding) -> bool {
    let Cause::Mismatch { culprit, .. } = &finding.cause else { return false };
    let is_part = |site: Site<'_>| {
        let variable = site.blocks_around(*culprit).next().filter(|block| block.kind.name == "variable")?;
        let default = &variable.body.attribute("default")?.value;
        Some(default.span.contains(*culprit) && default.span != *culprit && !is_empty_literal(site.expr(*culprit)?))
    };
    Site::of(analysis, &finding.diagnostic.location.path).and_then(is_part) == Some(true)
}

/// The name, the type and the default of a variable whose default is at fault as a whole.
fn ill_typed_default<'a>(analysis: &'a Analysis, finding: &Finding) -> Option<(&'a Name, &'a Expr, &'a Expr)> {
    let Cause::Mismatch { culprit, mismatch, .. } = &finding.cause else { return None };
    let site = Site::of(analysis, &finding.diagnostic.location.path)?;
    let variable = site.blocks_around(*culprit).next().filter(|block| block.kind.name == "variable")?;
    let default =
        variable.body.attribute("default").filter(|it| it.value.span == *culprit && mismatch.path.is_empty())?;
    // `[]` for `{}` says nothing against the type, and neither does an object that lacks an attribute.
    let is_slip =
        mismatch.wanted.element().is_some() && is_empty_literal(&default.value) && !mismatch.found.is_primitive();
    let is_other_kind = !(is_slip || mismatch.found.is_map_like() && mismatch.wanted.is_map_like());
    is_other_kind.then_some((variable.label(0)?, &variable.body.attribute("type")?.value, &default.value))
}

/// The variables that the expression at a finding is, or has as direct operands.
pub fn variables_at_fault<'a>(analysis: &'a Analysis, finding: &Location) -> Vec<&'a Name> {
    let Some(site) = Site::of(analysis, &finding.path) else { return Vec::new() };
    let Some(expr) = site.exprs_around(finding.span).next() else { return Vec::new() };
    let mut parts = vec![expr];
    expr.for_each_child(&mut |child| parts.push(child));
    let variable = |part| if let (Target::Variable(name), _) = site.target(part)? { Some(name) } else { None };
    parts.into_iter().filter_map(variable).collect()
}
