//! What binding leaves for evaluation: each declaration as a list of tasks, in the order of dependency.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Interface, Variable};
use crate::diagnostic::{Location, Span};
use crate::module::Repetition;
use crate::schema::{BlockSchema, NestedBlock, Provider};
use crate::syntax::{Attribute, Ident, Name, SourceFile};
use crate::types::Type;

#[derive(Debug, Default)]
pub struct Program {
    /// Configuration, value and test files. A file's position here is its slot.
    pub files: Vec<Arc<SourceFile>>,
    pub variables: BTreeMap<Name, Variable>,
    pub output_types: BTreeMap<Name, Type>,
    /// In the order of the module's resources.
    pub resources: Vec<ResourceBinding>,
    pub units: Vec<Unit>,
    /// The references, by slot and start, that have a finding already and so have no type.
    pub rejected: FxHashSet<(usize, u32)>,
}

impl Program {
    pub fn slot(&self, path: &Path) -> Option<usize> {
        self.files.iter().position(|file| *file.path == *path)
    }
}

#[derive(Clone, Debug, Default)]
pub struct ResourceBinding {
    pub provider: Option<Arc<Provider>>,
    /// Only a schema that may be checked against.
    pub schema: Option<Arc<BlockSchema>>,
}

#[derive(Debug)]
pub struct Unit {
    pub kind: UnitKind,
    pub repeat: Option<Repeat>,
    pub tasks: Vec<Task>,
}

/// Numbers are positions among the module's declarations of that kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Local(usize),
    Resource(usize),
    /// A call's `count` or `for_each`, which its readers depend on.
    Expansion(usize),
    /// A call's inputs, which its readers need not wait for.
    Call(usize),
    Output(usize),
    /// A `provider` block that `validate` looks at.
    Provider(usize),
    Import,
    Test,
    Other,
}

#[derive(Clone, Debug)]
pub struct Repeat {
    pub kind: Repetition,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub slot: usize,
    pub attribute: Arc<Attribute>,
}

#[derive(Debug)]
pub enum Task {
    Argument(Site, Wanted),
    Blocks(BlockGroup),
    /// The inputs of a module call, together, since their validation rules may read one another.
    Inputs(Arc<Interface>, Vec<Site>),
    /// What only a plan evaluates.
    PlanOnly(Vec<Task>),
    /// Tells the editor where `each`, `count` or `self` can be read.
    Scope {
        slot: usize,
        name: &'static str,
        definition: Span,
        scope: Span,
    },
}

#[derive(Clone, Debug)]
pub enum Wanted {
    Anything,
    /// The value of the local or the output that the unit stands for.
    Result,
    Type(Type),
    /// `validate` converts it only if it is known.
    TypeOnceKnown(Type),
    /// `validate` evaluates it, but only a plan converts it.
    TypeInPlan(Type),
    /// The type of a variable that a test sets.
    Variable(Type),
    /// An argument in a schema.
    Schema {
        body: Arc<BlockSchema>,
        provider: Option<Arc<Provider>>,
        stored: bool,
    },
}

/// All blocks of one type in one body.
#[derive(Debug)]
pub struct BlockGroup {
    pub schema: Option<NestedBlock>,
    pub blocks: Vec<BoundBlock>,
}

#[derive(Debug)]
pub struct BoundBlock {
    pub header: Location,
    /// The block itself, or the `content` of a `dynamic` one.
    pub extent: Span,
    /// The key of a block in a map.
    pub label: Option<Name>,
    pub generator: Option<Generator>,
    pub tasks: Vec<Task>,
}

/// The head of a `dynamic` block.
#[derive(Debug)]
pub struct Generator {
    pub slot: usize,
    pub for_each: Option<Site>,
    pub iterator: Ident,
    pub content: Span,
}
