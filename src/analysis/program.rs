//! What binding leaves for evaluation: the facts of the whole module, and each part of it as a list of tasks.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::bind::checkable;
use super::tables::Notes;
use super::{Inputs, Interface, Variable};
use crate::diagnostic::{Location, Span};
use crate::module::{Declaration, Repetition, ResourceAddress};
use crate::schema::{BlockSchema, NestedBlock, Provider};
use crate::syntax::{Attribute, Ident, Name, SourceFile};
use crate::types::Type;

/// What every part may consult.
#[derive(Debug, Default)]
pub struct Program {
    /// Configuration, value and test files. A file's position here is its slot.
    pub files: Vec<Arc<SourceFile>>,
    /// By the address of a file's tree.
    slots: FxHashMap<usize, usize>,
    /// In the order of the module's resources.
    pub resources: Vec<ResourceHead>,
    /// This and `output_types` are empty until the declarations are bound.
    pub variables: BTreeMap<Name, Arc<Variable>>,
    pub output_types: BTreeMap<Name, Type>,
    /// For each view, the providers of the object types that come from schemas of uncertain version, by their address.
    pub uncertain_objects: [OnceLock<FxHashMap<usize, Arc<Provider>>>; 2],
}

impl Program {
    pub fn new(inputs: &Inputs) -> Self {
        let module = &inputs.module;
        let value_files = inputs.value_files.iter().map(|values| &values.file);
        let files: Vec<_> = module.files.iter().chain(value_files).chain(&inputs.test_files).cloned().collect();
        let checks = module.checks.iter();
        let scoped: FxHashMap<_, &Name> = checks
            .flat_map(|(name, check)| check.block.body.blocks_of("data").map(move |data| (Arc::as_ptr(data), name)))
            .collect();
        let head = |(address, declaration): (_, &Declaration)| {
            let check = scoped.get(&Arc::as_ptr(&declaration.block)).copied().cloned();
            ResourceHead::new(inputs, address, declaration, check)
        };
        let slots = files.iter().map(|file| Arc::as_ptr(file).addr()).zip(0..).collect();
        Self { files, slots, resources: module.resources.iter().map(head).collect(), ..Self::default() }
    }

    pub fn slot(&self, path: &Path) -> Option<usize> {
        self.files.iter().position(|file| *file.path == *path)
    }

    pub fn slot_of(&self, file: &Arc<SourceFile>) -> usize {
        self.slots[&Arc::as_ptr(file).addr()]
    }
}

/// All that a reference to a resource is checked against.
#[derive(Debug)]
pub struct ResourceHead {
    pub provider: Option<Arc<Provider>>,
    /// Only a schema that may be checked against.
    pub schema: Option<Arc<BlockSchema>>,
    pub repetition: Repetition,
    pub is_damaged: bool,
    /// The `check` block that it is in.
    pub check: Option<Name>,
}

impl ResourceHead {
    fn new(inputs: &Inputs, address: &ResourceAddress, declaration: &Declaration, check: Option<Name>) -> Self {
        let provider =
            inputs.providers.get(&declaration.provider().name).filter(|_| !declaration.has_malformed_provider());
        let schema = provider.and_then(|provider| checkable(provider)?.resource(address.kind, &address.ty));
        Self {
            provider: provider.cloned(),
            schema: schema.map(|schema| schema.body),
            repetition: declaration.repetition(),
            is_damaged: declaration.is_damaged(),
            check,
        }
    }
}

/// Schemas are compared by identity.
impl PartialEq for ResourceHead {
    fn eq(&self, other: &Self) -> bool {
        let Self { provider, schema, repetition, is_damaged, check } = self;
        schema.as_ref().map(Arc::as_ptr) == other.schema.as_ref().map(Arc::as_ptr)
            && (provider, repetition, is_damaged, check)
                == (&other.provider, &other.repetition, &other.is_damaged, &other.check)
    }
}

/// References by slot and start.
pub type Rejected = FxHashSet<(usize, u32)>;

/// One node, or the rest of the module: all that is no node. Its spans are those of the text that it was made from.
#[derive(Debug, Default)]
pub struct Part {
    pub units: Vec<Unit>,
    pub declares: Declares,
    /// The references that have a finding already and so have no type.
    pub rejected: Rejected,
    /// The provider configurations that it uses, by local name and alias.
    pub providers: Vec<(Name, Option<Name>)>,
    pub notes: Notes,
    /// What its evaluation took of [`crate::limits::MODULE_ELEMENTS`].
    pub cost: usize,
    /// It has no finding, and rests on nothing that [`super::reuse`] does not compare.
    pub is_reusable: bool,
}

#[derive(Debug, Default)]
pub enum Declares {
    #[default]
    Nothing,
    Variable(Arc<Variable>),
    OutputType(Type),
}

/// A part in one version of the module.
#[derive(Clone, Debug)]
pub struct Placed {
    pub part: Arc<Part>,
    /// How far its text has moved since the part was made.
    pub shift: i32,
    /// The numbers of the nodes that it reads.
    pub reads: Vec<usize>,
}

#[derive(Debug)]
pub struct Unit {
    pub kind: UnitKind,
    pub repeat: Option<Repeat>,
    pub tasks: Vec<Task>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Plain,
    /// A `provider` block that `validate` looks at, by its position among the module's.
    Provider(usize),
    Import,
    Test,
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
