//! What binding leaves for evaluation: the facts of the whole module, and each part of it as a list of tasks.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::notes::Notes;
use super::uses::BuiltIn;
use super::{Inputs, Interface, Variable};
use crate::diagnostic::{FilePath, Location, Span};
use crate::module::{Declaration, Repetition, ResourceAddress};
use crate::schema::{BlockSchema, NestedBlock, Provider, ProviderBody, Trust};
use crate::syntax::{Attribute, Ident, Name, SourceFile};
use crate::types::{ObjectType, Phase, Type};

/// What every part may consult.
#[derive(Debug, Default)]
pub struct Program {
    /// Configuration, value and test files. A file's position here is its slot.
    pub files: Vec<Arc<SourceFile>>,
    /// By the address of a file's tree.
    slots: FxHashMap<usize, usize>,
    slots_by_path: FxHashMap<FilePath, usize>,
    /// In the order of the module's resources.
    pub resources: Vec<ResourceHead>,
    /// This and `output_types` are empty until the declarations are bound.
    pub variables: BTreeMap<Name, Arc<Variable>>,
    pub output_types: BTreeMap<Name, Type>,
    /// For each view, the providers of the object types that come from schemas of uncertain version, by their address.
    uncertain_objects: [OnceLock<FxHashMap<usize, Arc<Provider>>>; 2],
}

impl Program {
    pub fn new(inputs: &Inputs) -> Self {
        let module = &inputs.module;
        let value_files = inputs.value_files.iter().map(|values| &values.file);
        let files: Vec<_> = module
            .files
            .iter()
            .chain(value_files)
            .chain(&inputs.test_files)
            .chain(&inputs.side_files)
            .cloned()
            .collect();
        let checks = module.checks.iter();
        let scoped: FxHashMap<_, &Name> = checks
            .flat_map(|(name, check)| check.block.body.blocks_of("data").map(move |data| (Arc::as_ptr(data), name)))
            .collect();
        let head = |(address, declaration): (_, &Declaration)| {
            let check = scoped.get(&Arc::as_ptr(&declaration.block)).copied().cloned();
            ResourceHead::new(inputs, address, declaration, check)
        };
        let slots = files.iter().map(|file| Arc::as_ptr(file).addr()).zip(0..).collect();
        let slots_by_path = files.iter().enumerate().rev().map(|(slot, file)| (file.path.clone(), slot)).collect();
        Self { files, slots, slots_by_path, resources: module.resources.iter().map(head).collect(), ..Self::default() }
    }

    /// The provider that an object type is from, if the user's version of it may have more attributes.
    pub fn uncertain_source(&self, object: &Arc<ObjectType>, phase: Phase) -> Option<Arc<Provider>> {
        fn gather(ty: &Type, provider: &Arc<Provider>, found: &mut FxHashMap<usize, Arc<Provider>>) {
            if matches!(ty, Type::Object(object) if found.insert(Arc::as_ptr(object).addr(), provider.clone()).is_some())
            {
                return;
            }
            ty.element().into_iter().chain(ty.parts()).for_each(|part| gather(part, provider, found));
        }
        let uncertain = self.uncertain_objects[phase as usize].get_or_init(|| {
            let mut found = FxHashMap::default();
            for (provider, schema) in
                self.resources.iter().filter_map(|it| it.provider.as_ref().zip(it.schema.as_ref()))
            {
                if provider.trust != Trust::Exact {
                    gather(schema.implied_type_in(phase), provider, &mut found);
                }
            }
            found
        });
        uncertain.get(&Arc::as_ptr(object).addr()).cloned()
    }

    pub fn slot(&self, path: &Path) -> Option<usize> {
        self.slots_by_path.get(path).copied()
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
        let schema = provider.and_then(|provider| provider.checkable()?.resource(address.kind, &address.ty));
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

/// What the binder found a reference to mean.
#[derive(Clone, Debug)]
pub struct Resolution {
    /// The slot, and where the reference starts.
    pub at: (usize, u32),
    pub meaning: Meaning,
    /// How many steps after the root spell it.
    pub steps: usize,
    /// The one output of a module call that it reads, where it names one.
    pub output: Option<Name>,
    /// It has a finding already, and so has no type.
    pub is_rejected: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    Nothing,
    BuiltIn(BuiltIn),
    /// The node that the part is of.
    Own,
    /// A node that is evaluated first, by its position in [`Placed::reads`].
    Dependency(usize),
    /// A node that may be evaluated later, by its number. Nothing would tell that its value has changed.
    Unordered(usize),
}

/// One node, or the rest of the module: all that is no node. Its spans are those of the text that it was made from.
#[derive(Debug, Default)]
pub struct Part {
    pub units: Vec<Unit>,
    pub declares: Declares,
    /// Sorted by place.
    pub resolutions: Vec<Resolution>,
    /// The provider configurations that it uses, by local name and alias.
    pub providers: Vec<(Name, Option<Name>)>,
    pub notes: Notes,
    /// What its evaluation took of [`crate::limits::MODULE_ELEMENTS`].
    pub cost: usize,
    /// It has no finding, and rests on nothing that [`super::reuse`] does not compare.
    pub is_reusable: bool,
}

impl Part {
    pub fn resolution(&self, at: (usize, u32)) -> Option<&Resolution> {
        self.resolutions.binary_search_by_key(&at, |it| it.at).ok().map(|position| &self.resolutions[position])
    }

    /// Those of the references in an argument.
    pub fn resolutions_in(&self, BoundArgument { slot, attribute }: &BoundArgument) -> &[Resolution] {
        let before = |offset: u32| self.resolutions.partition_point(|it| it.at < (*slot, offset));
        &self.resolutions[before(attribute.value.span.start)..before(attribute.value.span.end)]
    }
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

impl Unit {
    /// OpenTofu's `enabled`.
    pub fn switch(&self) -> Option<&BoundArgument> {
        self.tasks.iter().find_map(|task| if let Task::Enabled(switch) = task { Some(switch) } else { None })
    }

    /// The child of a call, and the arguments that set its variables.
    pub fn inputs(&self) -> Option<(&Arc<Interface>, &[BoundArgument])> {
        self.tasks
            .iter()
            .find_map(|task| if let Task::Inputs(child, sites) = task { Some((child, &sites[..])) } else { None })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Plain,
    /// A `provider` block that `validate` looks at, by its position among the module's.
    Provider(usize),
    Import,
    Check,
    Test,
}

#[derive(Clone, Debug)]
pub struct Repeat {
    pub kind: Repetition,
    pub site: BoundArgument,
}

#[derive(Clone, Debug)]
pub struct BoundArgument {
    pub slot: usize,
    pub attribute: Arc<Attribute>,
}

#[derive(Debug)]
pub enum Task {
    Argument(BoundArgument, Wanted),
    Blocks(BlockGroup),
    /// The inputs of a module call, together, since their validation rules may read one another.
    Inputs(Arc<Interface>, Vec<BoundArgument>),
    /// What only a plan evaluates.
    PlanOnly(Vec<Task>),
    /// What `validate` checks, but only an apply runs.
    OnApply(Vec<Task>),
    /// The arguments of a block with a `condition`.
    Rule(RuleKind, Vec<Task>),
    /// OpenTofu's switch for a resource or a call.
    Enabled(BoundArgument),
    /// The `to` of an import, whose keys may be computed.
    Destination(BoundArgument),
    /// Tells the editor where `each`, `count` or `self` can be read.
    Scope {
        slot: usize,
        name: &'static str,
        definition: Span,
        scope: Span,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Validation,
    Precondition,
    Postcondition,
    Assertion,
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
        owner: Option<Arc<ProviderBody>>,
        stored: bool,
    },
}

/// All blocks of one type in one body.
#[derive(Debug)]
pub struct BlockGroup {
    pub name: Name,
    pub schema: Option<NestedBlock>,
    /// The body that holds them, if it is a provider's.
    pub owner: Option<Arc<ProviderBody>>,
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
    pub for_each: Option<BoundArgument>,
    pub iterator: Ident,
    pub content: Span,
}
