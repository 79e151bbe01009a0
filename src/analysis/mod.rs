//! Binds blocks to schemas, resolves references and infers types, into tables and findings.
//!
//! INTERFACE SKETCH.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, FilePath, Location, Span};
use crate::module::{Module, Repetition, ResourceAddress};
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, Provider, ResourceKind};
use crate::syntax::{Expr, Name, SourceFile};
use crate::types::{Mismatch, PathStep, Type, Value};

/// All that the analysis of one module depends on, but for template files.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub module: Arc<Module>,
    /// By local name: one for each of the module's requirements that has an address.
    pub providers: BTreeMap<Name, Arc<Provider>>,
    /// By the name of the call. A call that is absent here is unknown, in silence.
    pub children: BTreeMap<Name, Child>,
    pub value_files: Vec<ValueFile>,
    /// The module's test files, from its folder and from `tests` below it.
    pub test_files: Vec<Arc<SourceFile>>,
    /// No module that is known calls this one.
    pub is_root: bool,
}

#[derive(Clone, Debug)]
pub enum Child {
    Loaded(Arc<Interface>),
    /// A registry or git module that `terraform init` has not installed.
    NotInstalled,
    /// A local path with no folder at it.
    NotFound,
}

#[derive(Clone, Debug)]
pub struct ValueFile {
    pub file: Arc<SourceFile>,
    pub role: ValueFileRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueFileRole {
    /// Terraform loads it by its name, or the user named it.
    Loaded,
    /// It lies in the module's folder but may be meant for another module, so it gets no errors from this one.
    Stray,
}

/// A text read with [`crate::syntax::parse_template`].
#[derive(Debug)]
pub struct TemplateFile {
    pub path: FilePath,
    pub template: Expr,
    pub errors: Vec<Diagnostic>,
}

/// Reads a template by its absolute path. Nothing if it is absent, unreadable, too large or not a plain file.
pub type TemplateReader<'a> = &'a dyn Fn(&Path) -> Option<Arc<TemplateFile>>;

pub fn analyse(inputs: Inputs, templates: TemplateReader<'_>) -> Analysis {
    todo!()
}

/// What a caller sees of a module.
#[derive(Debug)]
pub struct Interface {
    pub module: Arc<Module>,
    pub variables: BTreeMap<Name, Variable>,
    /// In the plan view.
    pub outputs: BTreeMap<Name, Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The constraint, with `optional` and its defaults.
    pub ty: Type,
    /// Converted to the type. Nothing for a required variable.
    pub default: Option<Value>,
    pub nullable: bool,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub description: Name,
}

#[derive(Debug)]
pub struct Analysis {
    pub inputs: Inputs,
    pub interface: Arc<Interface>,
    /// All but the syntax errors, which stay with their files.
    pub findings: Vec<Finding>,
}

impl Analysis {
    /// Configuration, value and test files.
    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        std::iter::empty()
    }
    pub fn file(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        todo!()
    }
    pub fn tables(&self, path: &Path) -> Option<&FileTables> {
        todo!()
    }
    /// What a reference to a variable, local, resource or module call yields, in the plan view.
    pub fn value_of(&self, target: &Target) -> Option<Value> {
        todo!()
    }
    /// Evaluates any expression as if it stood at `offset` of a file, in the plan view. Failures give unknowns.
    pub fn evaluate_at(&self, path: &Path, offset: u32, expr: &Expr) -> Value {
        todo!()
    }
    /// The provider blocks, resources, data sources and ephemeral resources of runnable providers that have no error of ours.
    pub fn configurations(&self) -> Vec<Configuration> {
        todo!()
    }
}

/// A block as `terraform validate` sends it to its provider.
#[derive(Debug)]
pub struct Configuration {
    pub provider: Arc<Provider>,
    /// Nothing for a `provider` block.
    pub resource: Option<(ResourceKind, Name)>,
    pub schema: Arc<BlockSchema>,
    /// An object of the schema's implied type: every attribute converted, absent ones null, absent list blocks empty.
    pub value: Value,
    /// Where each part was written, by its path in `value`: the block's header for the empty path, then nested
    /// blocks' headers and arguments' values. A block in a set has an `Index` step too, in source order.
    pub places: Vec<(Vec<PathStep>, Location)>,
}

/// What the analysis learnt of one file, in the plan view.
#[derive(Debug, Default)]
pub struct FileTables {
    /// In no order.
    pub references: Vec<Reference>,
    pub bindings: Vec<Binding>,
    /// Every block whose schema is known, and the file itself; a parent comes before its children.
    pub bodies: Vec<BoundBody>,
}

impl FileTables {
    /// The value of the expression with exactly this span, or of a traversal's start up to the end of a step.
    pub fn value(&self, span: Span) -> Option<&Value> {
        todo!()
    }
    /// The type wanted of the argument value with exactly this span, in a block, a module call, a default or a value file.
    pub fn wanted(&self, span: Span) -> Option<&Type> {
        todo!()
    }
    /// The innermost bound body that contains `span`.
    pub fn body_at(&self, span: Span) -> Option<&BoundBody> {
        todo!()
    }
}

#[derive(Clone, Debug)]
pub struct BoundBody {
    /// That of the syntax tree's `Body`. For a `dynamic` block, its `content` is bound to the generated block's schema.
    pub span: Span,
    /// The language's own arguments and blocks here, such as `count`.
    pub language: Option<Arc<BlockSchema>>,
    /// Those of a provider, a provisioner or a called module (whose variables are attributes here).
    pub schema: Option<Arc<BlockSchema>>,
    pub provider: Option<Arc<Provider>>,
    /// The type whose schema this body is part of; nothing in a `provider` block.
    pub resource: Option<(ResourceKind, Name)>,
    /// The kinds of the nested blocks from the top-level block down to this one; `dynamic` ones by what they generate.
    pub path: Vec<Name>,
}

/// A name that an expression or a block brings into scope: `each`, `count`, `self`, an iterator or a `for` variable.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Name,
    pub value: Value,
    /// Where it is named: the `for` variable, the `iterator` value or `dynamic` label, or the `count` or `for_each` name.
    pub definition: Span,
    pub scope: Span,
}

/// A use of a declared name. Declarations themselves are not references; blocks that override them are.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The name alone: `b` of `var.b` or `aws_vpc.b`. Includes quotes if the name is written in them.
    pub span: Span,
    /// From the root to the name: `var.b`.
    pub whole: Span,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Also the arguments of a value file, and of `variables` in a test.
    Variable(Name),
    Local(Name),
    /// From a test file.
    Output(Name),
    Resource(ResourceAddress),
    Call(Name),
    /// An argument of a module call.
    ChildVariable {
        call: Name,
        name: Name,
    },
    /// `module.call.name`, with or without an instance key or a splat.
    ChildOutput {
        call: Name,
        name: Name,
    },
    Provider {
        name: Name,
        alias: Option<Name>,
    },
    /// By [`Binding::definition`], in the same file.
    Binding(Span),
}

/// A worded diagnostic with no fixes yet, and what the rules need to write them.
#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub cause: Cause,
}

/// Spans are in the diagnostic's file, and are those of nodes of its tree.
#[derive(Clone, Debug)]
pub enum Cause {
    Plain,
    /// An argument or block that its body does not take. `name` is its name; `nearest` may be empty.
    UnknownItem {
        name: Span,
        nearest: Vec<Name>,
    },
    /// Any other name that does not exist: a type, a reference, a function, an attribute or key that is dropped.
    UnknownName {
        name: Span,
        nearest: Vec<Name>,
    },
    /// `var.name` with no such variable.
    UndeclaredVariable {
        name: Span,
        nearest: Vec<Name>,
    },
    /// `name = ...` where the schema has blocks.
    BlockAsArgument {
        attribute: Span,
        schema: NestedBlock,
    },
    /// Blocks, `dynamic` ones included, where the schema has an argument. One finding serves all of a name in a body.
    ArgumentAsBlock {
        blocks: Vec<Span>,
        schema: AttributeSchema,
    },
    /// A block with arguments, none of which its schema has, where the schema is that of repeated key/value blocks.
    MapLikeBlock {
        block: Span,
        schema: NestedBlock,
    },
    /// `body` is that of the block that lacks them.
    MissingArguments {
        body: Span,
        missing: Vec<(Name, Type)>,
    },
    /// The value of `expr` does not convert to `wanted`. `culprit` is the innermost expression at fault, reached through
    /// literal tuples and objects, and `culprit_wanted` is the type wanted of it. `mismatch.path` starts at `expr`.
    Mismatch {
        expr: Span,
        wanted: Type,
        culprit: Span,
        culprit_wanted: Type,
        mismatch: Box<Mismatch>,
    },
    /// A value of `for_each` that cannot be iterated there.
    ForEach {
        expr: Span,
    },
    Count {
        expr: Span,
    },
    Branches {
        conditional: Span,
    },
    /// A function refuses an argument for another reason than conversion, as `concat` a string. `argument` may be unknown.
    Call {
        call: Span,
        argument: Option<usize>,
    },
    /// `list(...)` or `map(...)`.
    RemovedFunction {
        call: Span,
    },
    /// A collection or structure inside a string template.
    TemplateValue {
        expr: Span,
    },
    /// `base` is the resource or module call, up to its name.
    MissingInstanceKey {
        base: Span,
        repetition: Repetition,
    },
    /// `key` is the step.
    UnexpectedInstanceKey {
        key: Span,
    },
    /// `step` cannot be taken from `base`, which has the type `on`: an attribute of a list or a string, an index of a set or an object.
    Access {
        base: Span,
        step: Span,
        on: Type,
    },
    /// `each` or `count` where there is none; `root` is that word.
    NoRepetition {
        root: Span,
    },
    /// A bare word in a value file.
    BareWord {
        expr: Span,
    },
    /// A type constraint in quotes, or a bare `list` or `map`.
    LegacyType {
        expr: Span,
    },
    /// A reference or keyword in quotes, as in `depends_on`, `provider`, `iterator` or `when`.
    QuotedReference {
        expr: Span,
    },
    /// `==` or `!=` between types that are never equal.
    Comparison {
        expr: Span,
    },
    /// An output that exposes a sensitive value; `body` is its body.
    SensitiveOutput {
        body: Span,
    },
    /// A value for a variable that is not declared; `attribute` is the argument.
    UndeclaredValue {
        attribute: Span,
        nearest: Vec<Name>,
    },
}
