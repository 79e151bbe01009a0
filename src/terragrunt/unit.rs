//! Checks a unit or a stack, and keeps what editors and plans read of it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::calls::{way, with_slashes};
use super::config::{self, Config};
use super::generate::is_generated;
use super::run::{Outputs, Run};
use super::source::Certainty;
use super::variables::{Comparison, with_mocks};
use super::{Host, STACK_FILE, Seat, folder_of, stack};
use crate::analysis::{Analysis, Stretches, Ties};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Related, Remedy, Severity};
use crate::plan::Given;
use crate::rules;
use crate::syntax::{FileKind, Name};

/// What a name or a path in one of a unit's files stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub at: Location,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// A local, an `include`, a `dependency` or a `feature`, by the name or the label that declares it.
    Declared(Location),
    /// The key of an input, for a variable of the unit's module.
    Variable(Name),
    /// An output that is read or mocked, with the key of the unit whose module should declare it.
    Output { unit: FilePath, name: Name },
    /// The key of the unit that a path leads to.
    Unit(FilePath),
    /// A file, or the folder of a module.
    Path(FilePath),
}

/// What the workspace knows of the module that a unit runs.
pub struct Subject<'a> {
    /// With the generated files.
    pub analysis: &'a Arc<Analysis>,
    /// Its diagnostics, before the user's settings.
    pub said: &'a [Diagnostic],
    pub certainty: Certainty,
    /// Each call of a local module, from it and from those, with the folder that it names.
    pub calls: Vec<(FilePath, Location)>,
    /// The files of values that Terraform loads by their names, in its order.
    pub loaded: Vec<Given>,
}

pub struct Unit {
    pub seat: Seat,
    /// Where it names its module, if it does.
    pub source: Option<Location>,
    /// Holds all of Terragrunt's files that the unit reads, with the value of each expression in them.
    pub analysis: Arc<Analysis>,
    /// Nothing unless its inputs are compared with one.
    pub module: Option<Arc<Analysis>>,
    /// In order of place.
    pub links: Vec<Link>,
    /// What it gives its module through the environment.
    inputs: Vec<Given>,
    /// What it gives through files and arguments, which wins over that.
    passed: Vec<Given>,
    /// Every path that it rests on, be it there or not.
    pub asked: BTreeSet<FilePath>,
    remedies: FxHashMap<Location, Remedy>,
}

impl Unit {
    /// `cycle` has the units that both wait for this one and are waited for by it.
    pub fn check(seat: &Seat, host: &dyn Host, subject: Option<Subject>, cycle: &[FilePath]) -> Self {
        let run = Run::new(seat, host, Outputs::Real);
        let (mut inputs, mut passed) = (vec![Given::Unknown], Vec::new());
        let mut named = None;
        let compared = subject.as_ref().filter(|it| it.certainty != Certainty::Namesake);
        if seat.key.ends_with(STACK_FILE) {
            stack::evaluate(&run);
        } else if let Some(config) = config::evaluate(&run, &seat.key) {
            check_cycle(&run, &config, cycle);
            if let Some(source) = &config.source {
                let (dir, calls) = compared.map(|it| (&it.analysis.inputs.module.dir, &it.calls[..])).unzip();
                source.check(&run, dir, calls.unwrap_or_default());
                named = Some(source.location());
            }
            let mocked = evaluate_mocked(&run, &config);
            if let Some(subject) = compared {
                (inputs, passed) = compare(&run, &config, mocked.as_ref(), subject);
            }
        }
        let mut gathered = run.gathered.into_inner();
        let hints = gathered.misshapen.into_iter().map(|it| Diagnostic { severity: Severity::Hint, ..it }.into());
        gathered.findings.extend(hints);
        for finding in &mut gathered.findings {
            finding.diagnostic.related.retain(|it| !is_generated(&it.location.path));
            // A unit that stacks copy may have other users, and the mistake may be in its values.
            finding.rests_on_guess |= seat.depth() > 0 || !seat.is_placed;
        }
        gathered.links.sort();
        gathered.links.dedup();
        let sheets = gathered.sheets.into_values().collect();
        let paths = gathered.links.iter().filter_map(|link| match &link.meaning {
            Meaning::Path(path) => Some((link.at.clone(), path.clone())),
            _ => None,
        });
        let module = compared.map(|it| it.analysis.clone());
        let ties = Ties { paths: paths.collect(), module: module.clone() };
        Self {
            seat: seat.clone(),
            source: named,
            analysis: Arc::new(Analysis::of_dialect(seat.key.clone(), sheets, gathered.findings, ties)),
            module,
            links: gathered.links,
            asked: gathered.asked,
            remedies: gathered.remedies,
            inputs,
            passed,
        }
    }

    /// The values of the variables, in Terraform's order. `TF_VAR_` variables that are set already win over the inputs.
    pub fn given(&self, from_environment: Vec<Given>) -> Vec<Given> {
        [&self.inputs[..], &from_environment, &self.passed].concat()
    }

    /// Syntax errors and hints included, in order of place.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = rules::diagnose(&self.analysis);
        for diagnostic in &mut diagnostics {
            if let Some(remedy) = self.remedies.get(&diagnostic.location) {
                diagnostic.remedy = remedy.clone();
            }
        }
        diagnostics
    }

    /// Moves the failure of a plan to the input that has a warning for causing it, so that the two become one.
    pub fn blame(&self, failure: &mut Diagnostic) {
        let is_warned_of = |input: &Related| {
            let mut own = self.analysis.findings.iter().map(|it| &it.diagnostic);
            own.any(|it| it.code == Code::JsonString && it.location == input.location)
        };
        if let Some(input) = failure.related.iter_mut().find(|it| is_warned_of(it)) {
            std::mem::swap(&mut failure.location, &mut input.location);
            input.message = "it fails here".into();
        }
    }
}

fn check_cycle(run: &Run, config: &Config, cycle: &[FilePath]) {
    let Some((next, at)) = config.all_awaited().find(|(unit, _)| cycle.contains(unit)) else { return };
    let shown = |unit: &Path| with_slashes(&way(run.seat.dir(), folder_of(unit)));
    let others = cycle.iter().filter(|unit| **unit != run.seat.key).map(|unit| shown(unit));
    let summary = match next == run.seat.key {
        true => "This unit depends on itself".to_owned(),
        false => format!("This unit and {} depend on each other", quoted_list(others, "and")),
    };
    run.report(Diagnostic::error(Code::ReferenceCycle, at, summary));
}

/// Evaluates the unit as it is before its dependencies are applied, and reports what fails only then.
fn evaluate_mocked(run: &Run, config: &Config) -> Option<Config> {
    config.dependencies.values().find(|it| it.is_mocked())?;
    let early = Run::new(run.seat, run.host, Outputs::Mocked);
    let mocked = config::evaluate(&early, &run.seat.key);
    let is_planned = config.dependencies.values().any(|it| it.is_mocked() && it.mocks_serve("plan"));
    let known = Stretches::new(run.gathered.borrow().findings.iter().map(|it| it.diagnostic.location.clone()));
    let misshapen = run.gathered.borrow().misshapen.clone();
    for mut finding in early.gathered.into_inner().findings {
        let Diagnostic { code, severity, location, .. } = &mut finding.diagnostic;
        if known.meets(location) || *severity != Severity::Error && *code != Code::MockOutput {
            continue;
        }
        if *code != Code::MockOutput && is_planned && !misshapen.is_empty() {
            misshapen.iter().for_each(|it| run.report(it.clone()));
        } else {
            *severity = if is_planned { *severity } else { Severity::Hint };
            run.report(with_mocks(finding));
        }
    }
    mocked
}

/// Returns the inputs, and what wins over them.
fn compare(run: &Run, config: &Config, mocked: Option<&Config>, subject: &Subject) -> (Vec<Given>, Vec<Given>) {
    let (module, since) = (&**subject.analysis, run.gathered.borrow().findings.len());
    let dir = &module.inputs.module.dir;
    let of_state = config.state.as_ref().and_then(|state| state.generator());
    config.generators.values().chain(&of_state).for_each(|it| _ = it.check(run, module, subject.said));
    config.state.iter().for_each(|state| _ = state.check(run, module));

    let generated = config.generated().into_iter().filter(|it| it.kind() == Some(FileKind::Values));
    let generated = generated.map(|it| it.parse(dir).map_or(Given::Unknown, |file| Given::Doubted(Arc::new(file))));
    let mut passed: Vec<Given> = subject.loaded.iter().cloned().chain(generated).collect();
    passed.extend((config.is_open || config.generates_more).then_some(Given::Unknown));
    passed.extend(config.passing.given(run, dir));

    let comparison = Comparison { run, config, module, passed: &passed };
    let inputs = comparison.check();
    mocked.into_iter().for_each(|mocked| comparison.check_mocked(mocked));
    if subject.certainty != Certainty::Sure {
        for finding in &mut run.gathered.borrow_mut().findings[since..] {
            finding.diagnostic.severity = finding.diagnostic.severity.max(Severity::Warning);
            finding.rests_on_guess = true;
        }
    }
    (inputs, passed)
}
