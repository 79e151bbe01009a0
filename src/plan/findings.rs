//! Gathers the failures of instances, so that those that fail alike give one finding.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::env::State;
use super::instances::Address;
use crate::analysis::Failure;
use crate::diagnostic::wording::{counted, quoted_list};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Related, Severity};
use crate::types::Origin;

/// How many of the inputs that cause one failure are pointed at.
const MOST_INPUTS: usize = 4;

#[derive(Clone, Debug)]
pub struct PlanFinding {
    /// As `terraform plan` would grade it. It does not yet name the instance or the values.
    pub diagnostic: Diagnostic,
    /// The first instance that has it, and how many others do.
    pub instance: Address,
    pub others: usize,
    pub values: Vec<String>,
}

impl PlanFinding {
    /// The diagnostic, with a sentence on where it holds. `environments` are named unless there are none.
    pub fn worded(&self, environments: &[&str]) -> Diagnostic {
        let mut places = Vec::new();
        if !environments.is_empty() {
            let noun = if environments.len() == 1 { "environment" } else { "environments" };
            places.push(format!("the {noun} {}", quoted_list(environments, "and")));
        }
        if !self.instance.is_root() {
            let others = if self.others > 0 {
                format!(" and {}", counted(self.others, "other instance"))
            } else {
                String::new()
            };
            places.push(format!("`{}`{others}", self.instance));
        }
        let sentence = match (places.join(", in "), self.values.join(", and ")) {
            (places, values) if places.is_empty() && values.is_empty() => String::new(),
            (places, values) if places.is_empty() => format!("Here {values}."),
            (places, values) if values.is_empty() => format!("This is so in {places}."),
            (places, values) => format!("In {places}, {values}."),
        };
        let detail = self.diagnostic.detail.clone();
        Diagnostic { detail: sentence, ..self.diagnostic.clone() }.with_detail(detail)
    }
}

struct Gathered {
    finding: PlanFinding,
    last: Address,
    origins: Vec<Origin>,
    /// Where it is shown, if it lies in an installed module.
    users_call: Option<Location>,
    absent: Option<FilePath>,
}

#[derive(Default)]
pub struct Findings(IndexMap<(Code, Location, Option<Location>), Gathered, FxBuildHasher>);

impl Findings {
    /// One that is of no instance.
    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.gather(&Address::default(), Failure::from(diagnostic), None, None);
    }

    pub fn add_failures(
        &mut self,
        state: &State,
        member: usize,
        address: impl FnOnce() -> Address,
        failures: Vec<Failure>,
    ) {
        if failures.is_empty() {
            return;
        }
        let address = address();
        if address.is_of_any() {
            return;
        }
        for failure in failures {
            let absent = state.files.borrow().absent.clone().filter(|_| failure.diagnostic.code == Code::MissingFile);
            // A rule of an installed module's variable fails where the user gives the value.
            let is_installed = |member: usize| {
                let member = &state.graph.members[member];
                member.tree.is_installed && member.analysis().file(&failure.diagnostic.location.path).is_some()
            };
            let callers = std::iter::successors(Some(member), |&it| Some(state.graph.members[it].caller?.0));
            let users_call = callers.take(2).any(is_installed).then(|| state.graph.users_call(member)).flatten();
            self.gather(&address, failure, users_call, absent);
        }
    }

    fn gather(&mut self, address: &Address, failure: Failure, users_call: Option<Location>, absent: Option<FilePath>) {
        let Failure { diagnostic, values, origin, .. } = failure;
        let key = (diagnostic.code, diagnostic.location.clone(), users_call.clone());
        let gathered = self.0.entry(key).or_insert_with(|| Gathered {
            finding: PlanFinding { diagnostic, instance: address.clone(), others: 0, values },
            last: address.clone(),
            origins: Vec::new(),
            users_call,
            absent,
        });
        gathered.finding.others += usize::from(std::mem::replace(&mut gathered.last, address.clone()) != *address);
        if gathered.origins.len() < MOST_INPUTS && gathered.origins.iter().all(|it| it.index() != origin.index()) {
            gathered.origins.push(origin);
        }
    }

    pub fn finish(self, state: &State) -> Vec<PlanFinding> {
        let origins = state.origins.borrow();
        let kept = self.0.into_values().filter(|it| it.absent.as_ref().is_none_or(|path| !may_be_made(state, path)));
        let finish = |Gathered { mut finding, origins: causes, users_call, .. }: Gathered| {
            let diagnostic = &mut finding.diagnostic;
            let mut inputs: Vec<Related> = causes.into_iter().filter_map(|origin| origins.related(origin)).collect();
            if let Some(call) = users_call {
                let shown = if inputs.is_empty() { call } else { inputs.remove(0).location };
                let inside = std::mem::replace(&mut diagnostic.location, shown);
                inputs.push(Related { location: inside, message: "it fails here, in the installed module".to_owned() });
            }
            for input in inputs {
                if input.location != diagnostic.location && !diagnostic.related.contains(&input) {
                    diagnostic.related.push(input);
                }
            }
            finding
        };
        kept.map(finish).collect()
    }

    pub fn soften_since(&mut self, count: usize) {
        self.0.values_mut().skip(count).for_each(|it| it.finding.diagnostic.severity = Severity::Warning);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// Whether the configuration itself may write a file: a resource says so, or a provisioner names it.
fn may_be_made(state: &State, path: &FilePath) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut resources = state.graph.members.iter().flat_map(|member| member.module().resources.values());
    state.files.borrow().is_written(path)
        || resources
            .any(|it| it.block.body.blocks_of("provisioner").any(|block| it.file.slice(block.span).contains(&*name)))
}
