//! Merges the findings of binding and of both views, so that an error is what `terraform validate` rejects.

use rustc_hash::FxHashSet;

use super::{Cause, Finding};
use crate::diagnostic::{Code, Location};
use crate::types::Phase;

/// What `validate` does not look at, because of `dynamic` blocks.
#[derive(Debug, Default)]
pub struct Unreached {
    /// Arguments and bodies whose references it does not resolve.
    pub references: Vec<Location>,
    /// Bodies that it does not compare with their schema.
    pub structure: Vec<Location>,
    /// Bodies that no input can make Terraform evaluate.
    pub never: Vec<Location>,
}

fn is_of_reference(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        UndeclaredReference
            | InvalidReference
            | UnknownAttribute
            | InvalidIndex
            | MissingInstanceKey
            | UnexpectedInstanceKey
    )
}

#[derive(Default)]
pub struct Ungraded {
    pub bound: Vec<Finding>,
    validated: Vec<Finding>,
    unreached: Unreached,
    planned: Vec<Finding>,
}

impl Ungraded {
    pub fn new(bound: Vec<Finding>) -> Self {
        Self { bound, ..Self::default() }
    }

    pub fn add(&mut self, phase: Phase, findings: Vec<Finding>, unreached: Unreached) {
        if phase == Phase::Plan {
            return self.planned.extend(findings);
        }
        self.validated.extend(findings);
        self.unreached.references.extend(unreached.references);
        self.unreached.structure.extend(unreached.structure);
        self.unreached.never.extend(unreached.never);
    }

    /// No Terraform that runs offline reads a stack, so nothing is an error. Only the fixes of names suit its forms.
    pub fn grade_for_stack(self) -> Vec<Finding> {
        let doubt = |finding: Finding| {
            let is_of_name = matches!(finding.cause, Cause::UnknownItem { .. } | Cause::UnknownName { .. });
            let cause = if is_of_name { finding.cause } else { Cause::Plain };
            Finding { cause, rests_on_guess: true, ..finding }.softened()
        };
        self.grade().into_iter().map(doubt).collect()
    }

    pub fn grade(self) -> Vec<Finding> {
        let Self { bound: mut findings, validated, unreached, planned } = self;
        if !findings.is_empty() {
            let (references, structure) =
                (Stretches::new(unreached.references.into_iter()), Stretches::new(unreached.structure.into_iter()));
            // A file that several modules link to may name, in such a body, what only the others declare.
            let never = Stretches::new(unreached.never.into_iter());
            findings
                .retain(|it| it.diagnostic.code != Code::UndeclaredReference || !never.meets(&it.diagnostic.location));
            let soften = |finding: Finding| {
                let unreached = if is_of_reference(finding.diagnostic.code) { &references } else { &structure };
                if unreached.meets(&finding.diagnostic.location) { finding.softened() } else { finding }
            };
            findings = findings.into_iter().map(soften).collect();
        }

        // The general view knows more, so it may put the same mistake on a narrower span or under another code.
        let is_failure = |finding: &&Finding| finding.diagnostic.code != Code::Deprecated;
        let rejected =
            Stretches::new(validated.iter().filter(is_failure).map(|finding| finding.diagnostic.location.clone()));
        findings.extend(validated);
        findings.extend(
            planned.into_iter().filter(|finding| !rejected.meets(&finding.diagnostic.location)).map(Finding::softened),
        );

        // Each turn of a loop may find the same mistake.
        let mut seen = FxHashSet::default();
        findings.retain(|Finding { diagnostic, .. }| {
            seen.insert((diagnostic.code, diagnostic.location.clone(), diagnostic.place_in_template().cloned()))
        });
        findings
    }
}

/// Stretches of files, sorted and merged for quick look-up.
#[derive(Debug)]
pub struct Stretches(Vec<Location>);

impl Stretches {
    pub fn new(locations: impl Iterator<Item = Location>) -> Self {
        let mut sorted: Vec<Location> = locations.collect();
        sorted.sort_unstable_by(|a, b| key(a, a.span.start).cmp(&key(b, b.span.start)));
        sorted.dedup_by(|next, merged| {
            let joins = next.path == merged.path && next.span.start <= merged.span.end;
            if joins {
                merged.span = merged.span.cover(next.span);
            }
            joins
        });
        Self(sorted)
    }

    /// Whether some stretch overlaps the location or lies inside it.
    pub fn meets(&self, location: &Location) -> bool {
        let started = self.0.partition_point(|place| key(place, place.span.start) < key(location, location.span.end));
        self.0[..started]
            .last()
            .is_some_and(|place| place.path == location.path && location.span.start < place.span.end)
    }
}

/// Paths compare much faster as bytes than by component, and any order serves.
fn key(location: &Location, offset: u32) -> (&std::ffi::OsStr, u32) {
    (location.path.as_os_str(), offset)
}
