//! The fixes and refactorings that are offered to a user, each no safer than the gate has found it.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::{Candidate, Claim, Gate, Grade, MOST_TRIALS, Ruling, Verified};
use crate::diagnostic::{Asked, Code, Diagnostic, Edit, Fix, Safety};
use crate::plan::is_failure;
use crate::rewrite;
use crate::syntax::SourceFile;
use crate::workspace::loaded::LoadedModule;
use crate::workspace::snapshot::Snapshot;

impl Verified {
    /// The comment that silences a diagnostic. Terraform does not read it.
    pub fn ignoring(file: &SourceFile, diagnostic: &Diagnostic) -> Option<Self> {
        rewrite::ignore(file, diagnostic).map(Self)
    }
}

impl Snapshot {
    /// The fixes of each of some diagnostics of `loaded`, surest first.
    pub fn fixes_of(&self, loaded: &LoadedModule, diagnostics: &[&Diagnostic]) -> Vec<Vec<Verified>> {
        // A trial would take several times the memory that the limit allows.
        if diagnostics.iter().any(|it| it.code == Code::LimitExceeded) {
            let untried = |fix| graded(fix, Grade::Untried.because("the module is too large to try it"));
            let offered =
                |it: &&Diagnostic| loaded.unverified_fixes(it, Asked::All).into_iter().filter_map(untried).collect();
            return diagnostics.iter().map(offered).collect();
        }
        let mut all: Vec<(usize, Candidate)> = Vec::new();
        // One trial holds no two fixes of a diagnostic, and only such as need the same grade.
        let mut sets: BTreeMap<(usize, Grade), Vec<usize>> = BTreeMap::new();
        for (owner, diagnostic) in diagnostics.iter().enumerate() {
            for (rank, fix) in loaded.unverified_fixes(diagnostic, Asked::All).into_iter().enumerate() {
                let floor = match (fix.safety, fix.preferred) {
                    (Safety::Safe, _) => Grade::Sound,
                    (Safety::Unsafe, true) => Grade::Doubted,
                    (Safety::Unsafe, false) => Grade::Futile,
                };
                let candidate = Candidate::new(fix, diagnostic);
                // A file that fails for all its readers has nothing to lose.
                if floor < Grade::Futile || candidate.crosses_files() || !is_failure(diagnostic) {
                    sets.entry((rank, floor)).or_default().push(all.len());
                }
                all.push((owner, candidate));
            }
        }
        let of = |positions: &[usize]| Vec::from_iter(positions.iter().map(|&at| &all[at].1));
        let trials_left = Cell::new(MOST_TRIALS);
        let gate = Gate::new(self, &of(&Vec::from_iter(sets.values().flatten().copied())), &trials_left);
        let mut rulings = vec![Ruling::default(); all.len()];
        for ((_, floor), set) in &sets {
            set.iter().zip(gate.rule_on(&of(set), *floor)).for_each(|(&at, ruling)| rulings[at] = ruling);
        }
        let mut offered: Vec<Vec<Verified>> = diagnostics.iter().map(|_| Vec::new()).collect();
        for ((owner, candidate), ruling) in all.into_iter().zip(rulings) {
            offered[owner].extend(graded(candidate.fix, ruling));
        }
        offered
    }

    /// Tries each of some refactorings, given by title, claim and edits. An error is a clause that says what is wrong.
    pub fn verify(&self, refactorings: Vec<(String, Claim, Vec<Edit>)>) -> Vec<Result<Verified, String>> {
        let candidate = |(title, claim, edits)| Candidate {
            fix: Fix { title, safety: Safety::Safe, preferred: false, edits },
            claim,
        };
        let candidates: Vec<Candidate> = refactorings.into_iter().map(candidate).collect();
        let trials_left = Cell::new(MOST_TRIALS);
        let gate = Gate::new(self, &Vec::from_iter(&candidates), &trials_left);
        let verify = |candidate: Candidate| match gate.rule_on(&[&candidate], Grade::Doubted).pop() {
            Some(ruling) if ruling.grade > Grade::Doubted => Err(ruling.reason),
            _ => Ok(Verified(candidate.fix)),
        };
        candidates.into_iter().map(verify).collect()
    }
}

fn graded(mut fix: Fix, Ruling { grade, reason }: Ruling) -> Option<Verified> {
    let is_lowered = match grade {
        Grade::Sound => false,
        Grade::Doubted | Grade::Untried => fix.safety == Safety::Safe,
        Grade::Futile => std::mem::take(&mut fix.preferred) || fix.safety == Safety::Safe,
        Grade::Harmful => return None,
    };
    if is_lowered {
        fix.safety = Safety::Unsafe;
        fix.title = format!("{}, though {reason}", fix.title);
    }
    Some(Verified(fix))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::{Location, Span};
    use crate::workspace::{Batch, Options, real_folder};

    /// The next plan would show nothing, but a new environment or a replacement would get the other value.
    #[test]
    fn a_change_that_terraform_ignores_is_refused() {
        let text =
            "resource \"terraform_data\" \"a\" {\n  input = 2\n  lifecycle {\n    ignore_changes = all\n  }\n}\n";
        let scratch = tempfile::tempdir().unwrap();
        let top = real_folder(scratch.path());
        std::fs::write(top.join("main.tf"), text).unwrap();
        let batch = Batch::new(&[top.to_path_buf()], Options::default()).unwrap();
        let at = text.find('2').unwrap();
        let location = Location { path: top.join("main.tf").into(), span: Span::new(at, at + 1) };
        for claim in [Claim::Keeps, Claim::Renames, Claim::Inlines, Claim::Relocates, Claim::Imports] {
            let tried = |text: &str| {
                let edits = vec![Edit { location: location.clone(), text: text.into() }];
                batch.snapshot.verify(vec![(String::new(), claim.clone(), edits)]).remove(0).err()
            };
            assert_eq!(tried("1 + 1"), None);
            assert!(tried("3").is_some_and(|why| why.starts_with("it changes `terraform_data.a`")));
        }
    }
}
