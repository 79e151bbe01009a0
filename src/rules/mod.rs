//! Turns findings into diagnostics with their fixes, and adds the checks that only read the tables.

pub mod answers;
pub mod known;

use crate::analysis::Analysis;
use crate::diagnostic::{Diagnostic, Fix, Location};

/// Every diagnostic of a module's files, syntax errors and hints included, in order of place.
pub fn diagnose(analysis: &Analysis) -> Vec<Diagnostic> {
    let mut findings = analysis.findings.clone();
    known::review(analysis, &mut findings);
    let syntax_errors = analysis.files().flat_map(|file| file.errors.iter().cloned());
    let mut diagnostics: Vec<Diagnostic> =
        syntax_errors.chain(findings.into_iter().map(|finding| finding.diagnostic)).collect();
    diagnostics.sort_by(|a, b| a.location.cmp(&b.location));
    diagnostics
}

/// The rewrites on offer for valid code at a place, such as repeated blocks to `dynamic`.
pub fn refactorings(analysis: &Analysis, at: &Location) -> Vec<Fix> {
    Vec::new()
}
