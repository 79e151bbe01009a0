//! What an upgrade asks for beside changes to the code, and what it could not look at.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use crate::analysis::Inputs;
use crate::cli::terminal;
use crate::diagnostic::Location;
use crate::module::Requirement;
use crate::schema::Provider;
use crate::workspace::{Checked, Reached};

#[derive(Default, Serialize)]
pub struct Outlook {
    constraints: BTreeSet<Constraint>,
    uninspected: BTreeSet<Call>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Place {
    filename: String,
    line: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Constraint {
    /// Of the call, if the constraint is an installed module's.
    #[serde(flatten)]
    place: Place,
    module: Option<String>,
    provider: String,
    constraint: String,
    reason: &'static str,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Call {
    #[serde(flatten)]
    place: Place,
    module: String,
}

const ALLOWS_OLDER: &str = "also allows an older major version, which the changed code may not suit";

impl Outlook {
    pub fn of(checked: &Checked, remote: &[Reached], targets: &[Arc<Provider>]) -> Self {
        let place = |at: &Location| {
            let text = checked.text(&at.path).unwrap_or_default();
            let line = text.bytes().take(at.span.start as usize).filter(|byte| *byte == b'\n').count() + 1;
            Place { filename: terminal::file_name(&at.path), line }
        };
        let mut outlook = Self::default();
        let mut read = |inputs: &Inputs, through: Option<&Reached>| {
            for (name, requirement) in inputs.module.requirements.iter() {
                let used = inputs.providers.get(name);
                let target = targets.iter().find(|it| used.is_some_and(|used| used.address == it.address));
                let reason = target.and_then(|target| objection(requirement, target));
                let reason = reason.filter(|reason| through.is_none() || *reason != ALLOWS_OLDER);
                let Some((target, reason)) = target.zip(reason) else { continue };
                let own = requirement.version.as_ref().unwrap_or(&requirement.location);
                outlook.constraints.insert(Constraint {
                    place: place(through.map_or(own, |it| &it.call)),
                    module: through.map(|it| it.address.clone()),
                    provider: target.address.to_string(),
                    constraint: requirement.constraints.to_string(),
                    reason,
                });
            }
        };
        checked.analyses().for_each(|analysis| read(&analysis.inputs, None));
        for reached in remote {
            reached.module.iter().for_each(|module| read(&module.analysis.inputs, Some(reached)));
        }
        let missing = remote.iter().filter(|it| it.module.is_none());
        outlook.uninspected = missing.map(|it| Call { place: place(&it.call), module: it.address.clone() }).collect();
        outlook
    }

    pub fn add(&mut self, other: Self) {
        self.constraints.extend(other.constraints);
        self.uninspected.extend(other.uninspected);
    }

    /// Code that needs no change suits the older versions as before.
    pub fn keep_lower_bounds(&mut self) {
        self.constraints.retain(|it| it.reason != ALLOWS_OLDER);
    }

    /// Headings, each followed by its items, which are indented.
    pub fn lines(&self) -> Vec<String> {
        let constraints = self.constraints.iter().map(|Constraint { place, module, provider, constraint, reason }| {
            let owner = module.as_ref().map(|it| format!(" in `{it}`")).unwrap_or_default();
            let advice = if module.is_some() { "; use a later release of that module" } else { "" };
            format!("  {place}: `{constraint}` on {provider}{owner} {reason}{advice}.")
        });
        let calls = self.uninspected.iter().map(|Call { place, module }| format!("  {place}: `{module}`"));
        let lists: [(&str, Vec<String>); 2] = [
            ("Constraints to raise, before you run `terraform init -upgrade`:", constraints.collect()),
            ("Modules that were not inspected; `tfshape fetch` gets the remote ones:", calls.collect()),
        ];
        let filled = lists.into_iter().filter(|(_, items)| !items.is_empty());
        filled.flat_map(|(heading, items)| [heading.to_owned()].into_iter().chain(items)).collect()
    }
}

fn objection(Requirement { constraints, .. }: &Requirement, target: &Provider) -> Option<&'static str> {
    match &target.version {
        Some(version) if !constraints.allows(version) => Some("rules out the new version"),
        Some(version) => constraints.admits_major_before(version).then_some(ALLOWS_OLDER),
        None => constraints.has_upper_bound().then_some("may rule out the new version"),
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.filename, self.line)
    }
}
