//! Plans a root in each of its environments, and grades what fails by what it rests on.
//!
//! As with the two views of the analysis, no rule decides a severity. A failure is an error if a second plan, which is
//! given only what is certain, has it too.

use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Assumptions, Given, Host, ModuleTree, Plan, PlanFinding, Question, Request, history, plan, stacks};
use crate::analysis::Stretches;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Related, Severity};
use crate::syntax::SourceFile;

pub struct Environment {
    /// Nothing where the root has no other.
    pub name: Option<String>,
    pub workspace: Option<String>,
    /// What a Terragrunt unit gives, before the files.
    pub given: Vec<Given>,
    /// In Terraform's order, each with whether it is certain that the root is run with it.
    pub files: Vec<(Arc<SourceFile>, bool)>,
}

/// Asks the installed providers. Each diagnostic comes with the position of its question.
pub type Validator<'a> = &'a dyn Fn(&[Question]) -> Vec<(usize, Diagnostic)>;

impl Plan {
    /// With what the providers say of the instances.
    fn findings_with(&mut self, validate: Validator) -> Vec<PlanFinding> {
        // Each with the last question that it was said of.
        let mut answered: IndexMap<Location, (PlanFinding, usize), FxBuildHasher> = IndexMap::default();
        for (position, mut diagnostic) in validate(&self.questions) {
            let Question { address, shown_at, inputs, .. } = &self.questions[position];
            let is_about = |place: &Location| {
                place.path == diagnostic.location.path && place.span.overlaps(diagnostic.location.span)
            };
            let input = inputs.iter().find(|(place, _)| is_about(place)).map(|(_, input)| input.clone());
            match shown_at {
                // The deprecations in an installed module are not the user's to mend.
                Some(_) if diagnostic.severity != Severity::Error => continue,
                Some(call) => {
                    let inside =
                        std::mem::replace(&mut diagnostic.location, input.map_or(call.clone(), |it| it.location));
                    diagnostic = Diagnostic { remedy: Default::default(), ..diagnostic }
                        .with_related(inside, "it fails here, in the installed module");
                }
                None => {
                    diagnostic.related.extend(input.filter(|input: &Related| input.location != diagnostic.location))
                }
            }
            let finding = PlanFinding { diagnostic, instance: address.clone(), others: 0, values: Vec::new() };
            let (kept, last) =
                answered.entry(finding.diagnostic.location.clone()).or_insert_with(|| (finding.clone(), position));
            // A place has one finding, and a warning there must not hide an error.
            match finding.diagnostic.severity.cmp(&kept.diagnostic.severity) {
                Ordering::Less => (*kept, *last) = (finding, position),
                Ordering::Equal => kept.others += usize::from(std::mem::replace(last, position) != position),
                Ordering::Greater => {}
            }
        }
        let answered = answered.into_values().map(|(finding, _)| finding);
        std::mem::take(&mut self.findings).into_iter().chain(answered).collect()
    }

    /// The findings of a plan that was told its inputs, graded as `terraform plan` would.
    pub fn diagnostics(&mut self, validate: Validator) -> Vec<Diagnostic> {
        let findings = self.findings_with(validate);
        findings.iter().map(|finding| finding.worded(&[])).chain(history::losses(self.moves.iter())).collect()
    }
}

fn identity(finding: &PlanFinding) -> (Code, Location) {
    (finding.diagnostic.code, finding.diagnostic.location.clone())
}

/// Each finding comes with how many environments have it.
pub fn judge(
    root: &Arc<ModuleTree>,
    environments: &[Environment],
    host: &dyn Host,
    validate: Validator,
) -> Vec<(Diagnostic, usize)> {
    let mut found: IndexMap<(Code, Location), (PlanFinding, Vec<&str>), FxBuildHasher> = IndexMap::default();
    let mut moves = Vec::new();
    for environment in environments {
        let run = |assumptions: Assumptions| {
            let given = environment.files.iter().map(|(file, is_certain)| {
                match *is_certain || assumptions != Assumptions::None {
                    true => Given::File(file.clone()),
                    false => Given::Doubted(file.clone()),
                }
            });
            let given: Vec<Given> = environment.given.iter().cloned().chain(given).collect();
            let workspace = environment.workspace.as_deref();
            plan(&Request { root, given: &given, workspace, assumptions, host, symbols: None })
        };
        let mut likely = run(Assumptions::Likely);
        let mut findings = likely.findings_with(validate);
        let is_stack = root.analysis.inputs.module.is_stack();
        findings.retain(|it| !is_stack || stacks::holds_in_stack(it.diagnostic.code));
        moves.append(&mut likely.moves);
        drop(likely);
        // What is known only after apply is known to every plan once the object exists.
        let may_be_error = |it: &PlanFinding| {
            !is_stack && it.diagnostic.severity == Severity::Error && it.diagnostic.code != Code::KnownAfterApply
        };
        let certain =
            if findings.iter().any(may_be_error) { run(Assumptions::None).findings_with(validate) } else { Vec::new() };
        let certain: FxHashSet<_> = certain.iter().filter(|it| may_be_error(it)).map(identity).collect();
        for mut finding in findings {
            let key = identity(&finding);
            finding.diagnostic.severity = finding.diagnostic.severity.max(if certain.contains(&key) {
                Severity::Error
            } else {
                Severity::Warning
            });
            let (gravest, names) = found.entry(key).or_insert_with(|| (finding.clone(), Vec::new()));
            // The values that are quoted are those of the environment that is named first.
            let position = if finding.diagnostic.severity < gravest.diagnostic.severity { 0 } else { names.len() };
            names.splice(position..position, environment.name.as_deref());
            if finding.diagnostic.severity < gravest.diagnostic.severity {
                *gravest = finding;
            }
        }
    }
    let diagnostics = found.values().map(|(finding, names)| (finding.worded(names), names.len().max(1)));
    diagnostics.chain(history::losses(moves.iter()).into_iter().map(|loss| (loss, 1))).collect()
}

/// Whether a diagnostic says that evaluation fails, and not that something which works is unwise.
pub fn is_failure(diagnostic: &Diagnostic) -> bool {
    use Code::*;
    diagnostic.severity == Severity::Error
        || diagnostic.severity == Severity::Warning
            && !matches!(
                diagnostic.code,
                Deprecated
                    | DroppedAttribute
                    | ConstantComparison
                    | UndeclaredVariable
                    | JsonByHand
                    | UnrenderedTemplate
                    | HelmComma
                    | ProviderDefect
                    | LimitExceeded
            )
}

/// Adds the findings of plans to those of the analyses, so that one mistake keeps one diagnostic, and its fixes.
pub fn merge_into(diagnostics: &mut Vec<Diagnostic>, planned: impl IntoIterator<Item = Diagnostic>) {
    let mut by_file: FxHashMap<FilePath, Vec<usize>> = FxHashMap::default();
    let failures = || diagnostics.iter().enumerate().filter(|(_, diagnostic)| is_failure(diagnostic));
    failures().for_each(|(at, diagnostic)| by_file.entry(diagnostic.location.path.clone()).or_default().push(at));
    by_file.values_mut().for_each(|positions| positions.sort_by_key(|&at| diagnostics[at].location.span.start));
    let failing = Stretches::new(failures().map(|(_, diagnostic)| diagnostic.location.clone()));
    let mut added: FxHashMap<(Code, Location), usize> = FxHashMap::default();
    for finding in planned {
        let Location { path, span } = &finding.location;
        let overlapping = || {
            let positions = by_file.get(path).filter(|_| failing.meets(&finding.location))?;
            let started = positions.partition_point(|&at| diagnostics[at].location.span.start < span.end);
            positions[..started].iter().rev().copied().find(|&at| diagnostics[at].location.span.overlaps(*span))
        };
        let key = (finding.code, finding.location.clone());
        match added.get(&key).copied().or_else(overlapping) {
            Some(at) => diagnostics[at].severity = diagnostics[at].severity.min(finding.severity),
            None => {
                added.insert(key, diagnostics.len());
                diagnostics.push(finding);
            }
        }
    }
}
