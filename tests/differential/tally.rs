//! Holds our verdicts and values against Terraform's, and counts what we miss.

use super::observed::Observed;
use super::oracle::Verdict;
use super::ours::Ours;
use crate::functions;
use crate::types::Why;

/// How much of something we achieve. `--nocapture` lists the rest.
pub struct Share {
    what: &'static str,
    part: usize,
    whole: usize,
}

impl Share {
    fn new(what: &'static str) -> Share {
        Share { what, part: 0, whole: 0 }
    }

    fn count(&mut self, is_achieved: bool, expression: &str, theirs: &str) {
        self.part += usize::from(is_achieved);
        self.whole += 1;
        if !is_achieved {
            println!("not among {}: {expression}  # {theirs}", self.what);
        }
    }

    /// A complaint, if it is below the floor.
    pub fn below(&self, floor: f64) -> Option<String> {
        let Share { what, part, whole } = *self;
        println!("{what}: {part} of {whole}");
        (whole == 0 || (part as f64) < floor * whole as f64).then(|| format!("{what}: only {part} of {whole}"))
    }
}

pub struct Tally {
    pub faults: Vec<String>,
    /// Of what `validate` rejects.
    pub errors: Share,
    /// Of what only fails with real values, while we know no more than their types.
    pub foreseen_failures: Share,
    /// Of the same, where we have the values too.
    pub plan_failures: Share,
    pub constants: Share,
    /// Of the results in which Terraform knows something, though a variable is unknown.
    pub partial_values: Share,
    /// Of the results in which Terraform does not know something before the apply.
    pub unknowns: Share,
}

impl Tally {
    pub fn new() -> Tally {
        Tally {
            faults: Vec::new(),
            errors: Share::new("errors found"),
            foreseen_failures: Share::new("plan failures found from types"),
            plan_failures: Share::new("plan failures found from values"),
            constants: Share::new("constants folded"),
            partial_values: Share::new("partly unknown arguments folded"),
            unknowns: Share::new("unknowns left unknown"),
        }
    }

    /// Both sides have the same inputs.
    fn agreeing<'a>(&mut self, expression: &str, ours: &Ours, theirs: &'a Verdict) -> Option<&'a Observed> {
        let observed = theirs.as_ref().ok()?;
        if let Some(error) = &ours.error {
            self.faults.push(format!("false error: {expression}\n    {error}"));
            return None;
        }
        self.faults.extend(observed.objection(&ours.validated, true).map(|why| format!("{why}: {expression}")));
        if observed.is_constant() && !expression.contains("var.") {
            self.constants.count(ours.planned.is_wholly_known(), expression, "");
        }
        Some(observed)
    }

    /// Neither side knows the variables.
    pub fn validated(&mut self, expression: &str, ours: &Ours, theirs: &Verdict) {
        if let Err(error) = theirs {
            self.errors.count(ours.error.is_some(), expression, error);
        }
        self.agreeing(expression, ours, theirs);
    }

    /// The variables stand for what is known only after apply. Where we say that of a result, a `count` fails.
    pub fn before_apply(&mut self, expression: &str, ours: &Ours, theirs: &Verdict) {
        let Some(observed) = theirs.as_ref().ok().filter(|_| ours.error.is_none() && ours.warnings.is_empty()) else {
            return;
        };
        let missed = observed.known_only_here(&ours.planned);
        // The console runs what a plan leaves for the apply.
        let is_impure = expression.split('(').next().and_then(functions::lookup).is_some_and(|it| it.is_impure);
        if !is_impure && missed.contains(&Why::AFTER_APPLY) {
            self.faults.push(format!("Terraform knows this before the apply: {expression}"));
        }
        if !observed.is_constant() {
            self.unknowns.count(!observed.is_unknown_somewhere_in(&ours.planned), expression, "");
        }
        if observed.is_known() {
            self.partial_values.count(missed.is_empty(), expression, "");
        }
    }

    /// Terraform has real values for the variables, and we only their types.
    pub fn foreseen(&mut self, expression: &str, ours: &Ours, theirs: &Verdict, passes_validate: bool) {
        match theirs {
            Ok(observed) if ours.error.is_none() && ours.warnings.is_empty() => {
                let objection = observed.objection(&ours.planned, false);
                self.faults.extend(objection.map(|why| format!("in the general view, {why}: {expression}")));
            }
            Err(error) if passes_validate => self.foreseen_failures.count(!ours.warnings.is_empty(), expression, error),
            _ => {}
        }
    }

    /// Both sides have real values for the variables.
    pub fn planned(&mut self, expression: &str, ours: &Ours, theirs: &Verdict) {
        if let Err(error) = theirs {
            self.plan_failures.count(ours.error.is_some() || !ours.warnings.is_empty(), expression, error);
        }
        self.agreeing(expression, ours, theirs);
    }
}
