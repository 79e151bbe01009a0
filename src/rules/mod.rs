//! Turns findings into diagnostics with their fixes, and adds the checks that only read the tables.

use crate::analysis::Analysis;
use crate::diagnostic::{Diagnostic, Fix, Location};

/// Every diagnostic of a module's files, syntax errors and hints included, in order of place.
pub fn diagnose(analysis: &Analysis) -> Vec<Diagnostic> {
    todo!()
}

/// The rewrites on offer for valid code at a place, such as repeated blocks to `dynamic`.
pub fn refactorings(analysis: &Analysis, at: &Location) -> Vec<Fix> {
    todo!()
}
