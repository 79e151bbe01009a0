//! Plans a root module offline: every instance of every module, with its real inputs and no provider or state.

mod change;
mod compare;
mod env;
mod findings;
mod focus;
mod graph;
mod history;
mod inputs;
mod instances;
mod lifecycle;
mod likely;
mod objects;
mod origins;
mod page;
mod relocation;
mod replay;
mod showing;
mod stacks;
mod text;
mod verdict;
mod walk;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use self::change::{Action, Change, Changes, ResourceChange};
pub use self::compare::Ignored;
pub use self::findings::PlanFinding;
pub use self::focus::Focus;
pub use self::history::{moved_block, moves_of, written_address};
pub use self::inputs::Given;
pub use self::instances::{Address, Key};
pub use self::replay::{Replay, Sight};
pub use self::showing::Awaited;
pub use self::stacks::deployments;
pub use self::text::{Outcome, doubts};
pub use self::verdict::{Environment, is_failure, judge, merge_into};
use crate::analysis::{Analysis, Configuration, TemplateFile, WrittenBody};
use crate::diagnostic::{FilePath, Location, Span};
use crate::functions::FileContents;
use crate::module::{ProviderReference, ResourceAddress};
use crate::schema::{BlockSchema, ResourceKind};
use crate::types::{Name, Symbol, Value, Why};

/// A module with those that it calls, all analysed in one context.
#[derive(Debug)]
pub struct ModuleTree {
    pub analysis: Arc<Analysis>,
    /// By the name of the call. One that is not loaded is absent.
    pub children: BTreeMap<Name, Arc<ModuleTree>>,
    /// It is not the user's to change.
    pub is_installed: bool,
}

/// The files that a plan may read. Paths are absolute and normal.
pub trait Host {
    fn read(&self, path: &FilePath) -> FileContents;

    /// See [`crate::functions::Files::list_files`].
    fn list(&self, folder: &Path) -> Option<Arc<[String]>>;

    fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>>;

    /// Is told the value of each expression, each time that it is evaluated.
    fn observe(&self, _path: &FilePath, _span: Span, _value: &Value) {}

    /// Whether nobody waits for the result any more. The plan then ends early, and is incomplete.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// What is taken for granted besides the code and the given values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumptions {
    /// A root's variable that is not given is unknown, and so are an absent file and what only a guessed schema tells.
    None,
    /// The root's defaults hold, and an absent file stays absent. A required variable may be set elsewhere.
    Likely,
    /// There are no other inputs, as for `terraform plan -input=false`.
    Complete,
}

pub struct Request<'a> {
    pub root: &'a Arc<ModuleTree>,
    /// A later value replaces an earlier one.
    pub given: &'a [Given],
    pub workspace: Option<&'a str>,
    pub assumptions: Assumptions,
    pub host: &'a dyn Host,
    /// Needed for a plan that is to be compared with another.
    pub symbols: Option<Symbols>,
}

/// What makes a root's variable with no value the same in two plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbols {
    ByName,
    /// Among the module's variables, so that it outlasts a rename.
    ByPosition,
}

#[derive(Default)]
pub struct Plan {
    pub findings: Vec<PlanFinding>,
    /// Resources and data sources, each after those that it reads.
    pub resources: Vec<PlannedResource>,
    /// The root's.
    pub outputs: Vec<(Name, Value)>,
    pub unexpanded: Vec<Unexpanded>,
    /// What installed providers can be asked, each distinct value once.
    pub questions: Vec<Question>,
    moves: Vec<history::Move>,
    /// The rest is kept only with symbols.
    relocations: relocation::Relocations,
    /// The instances of modules that are not loaded, each with the symbol of its source, inputs and `providers`.
    unloaded: Vec<(Address, Symbol)>,
    /// By local name, the symbols of the provider's configurations.
    providers: BTreeMap<Name, Vec<Symbol>>,
}

impl Plan {
    fn managed(&self) -> impl Iterator<Item = &PlannedResource> {
        self.resources.iter().filter(|it| it.resource.kind == ResourceKind::Managed)
    }
}

pub struct PlannedResource {
    pub address: Address,
    pub resource: ResourceAddress,
    /// Also one of another version than the user's, which still tells what is sensitive.
    schema: Option<Arc<BlockSchema>>,
    pub written: WrittenBody,
    /// As the outermost module that passes it names it.
    provider: ProviderReference,
    lifecycle: Arc<lifecycle::Lifecycle>,
}

impl PlannedResource {
    /// What the configuration sets. What the provider will compute is unknown, and what it calls sensitive is marked.
    pub fn after(&self) -> Value {
        objects::reported(&self.written, &self.resource, self.schema.as_deref())
    }

    fn compared(&self) -> Value {
        objects::compared(&self.written, self.schema.as_deref())
    }
}

/// A resource or a module call whose instances are not known.
#[derive(Clone)]
pub struct Unexpanded {
    pub address: Address,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Its `count` or `for_each` is.
    Unknown(Why),
    /// It, or something that it reads, has an error.
    Failed,
    NotLoaded,
    Limit,
}

impl Reason {
    pub fn sentence(self) -> &'static str {
        match self {
            Reason::Failed => "It has an error, or reads something that has one.",
            Reason::Unknown(why) if why.contains(Why::FAILED) => Reason::Failed.sentence(),
            Reason::Unknown(Why::AFTER_APPLY) => "Its instances are known only after apply.",
            Reason::Unknown(_) => "Its instances depend on a value that is not known offline.",
            Reason::NotLoaded => "The module is not installed.",
            Reason::Limit => "The plan is past a limit.",
        }
    }
}

pub struct Question {
    pub configuration: Configuration,
    /// Of the module that declares the block.
    pub analysis: Arc<Analysis>,
    /// The first instance that has this value.
    pub address: Address,
    /// Where a finding is shown, if the block lies in an installed module.
    pub shown_at: Option<Location>,
    /// The inputs that the value's parts came from, by the place where each part is written.
    pub inputs: Vec<(Location, crate::diagnostic::Related)>,
}

pub fn plan(request: &Request) -> Plan {
    plan_within(request, None)
}

/// With a focus, the plan lacks what the edits cannot change.
pub fn plan_within(request: &Request, focus: Option<&Focus>) -> Plan {
    walk::Walk::new(request, &graph::Graph::new(request.root)).run(focus).0
}
