//! Tells how to mend the analysis's findings, and adds the checks that only read its tables.

mod access;
pub mod answers;
mod blocks;
mod calls;
mod causes;
mod checks;
mod conditionals;
mod defaults;
mod instances;
mod language;
mod legacy;
mod literal;
mod mismatch;
mod names;
mod opposites;
mod repetition;
mod review;
mod shapes;
mod templates;
mod text;
mod variables;

use std::sync::Arc;

pub use self::blocks::provider_that_may_have_had_block;
pub use self::defaults::variables_at_fault;
use self::review::{Review, remedy};
use crate::analysis::Analysis;
use crate::diagnostic::{Asked, Diagnostic, Fix, Location, Severity};
use crate::rewrite::{Site, offer};

/// Every diagnostic of a module's files, syntax errors and hints included, in order of place. No fix is built.
pub fn diagnose(analysis: &Arc<Analysis>) -> Vec<Diagnostic> {
    let mut review = Review::new(analysis);
    checks::ALL.iter().for_each(|check| check(&mut review));
    let mut diagnostics: Vec<Diagnostic> = review.findings.into_iter().map(|finding| finding.diagnostic).collect();
    diagnostics.extend(analysis.files().flat_map(|file| file.errors.iter().cloned()));
    let is_hint = |diagnostic: &Diagnostic| diagnostic.severity == Severity::Hint;
    diagnostics.sort_by(|a, b| (&a.location, is_hint(a)).cmp(&(&b.location, is_hint(b))));
    // A hint says that the code works.
    diagnostics.dedup_by(|next, kept| is_hint(next) && !is_hint(kept) && next.location == kept.location);
    diagnostics
}

/// The rewrites on offer for valid code at a place, such as repeated blocks to `dynamic`.
pub fn refactorings(analysis: &Analysis, at: &Location) -> Vec<Fix> {
    let site = Site::of(analysis, &at.path);
    offer(site.map(|site| blocks::refactorings(site, at.span)).unwrap_or_default(), Asked::All)
}
