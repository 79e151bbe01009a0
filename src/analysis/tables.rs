//! What the analysis learnt, by place in a file.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::diagnostic::Span;
use crate::module::ResourceAddress;
use crate::schema::{BlockSchema, Provider, ResourceKind};
use crate::types::{Name, Type, Value};

/// What the analysis learnt of one file, in the plan view.
#[derive(Debug, Default)]
pub struct FileTables {
    pub(super) references: Vec<Reference>,
    pub(super) bindings: Vec<Binding>,
    pub(super) bodies: Vec<BoundBody>,
    pub(super) values: BySpan<Value>,
    pub(super) wanted: BySpan<Type>,
}

impl FileTables {
    /// In no order.
    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Every block whose schema is known, and the file itself; a parent comes before its children.
    pub fn bodies(&self) -> &[BoundBody] {
        &self.bodies
    }

    /// The value of the expression with exactly this span, or of a traversal's start up to the end of a step.
    pub fn value(&self, span: Span) -> Option<&Value> {
        self.values.get(span)
    }

    /// The type wanted of the argument value with exactly this span, in a block, a module call, a default or a value file.
    pub fn wanted(&self, span: Span) -> Option<&Type> {
        self.wanted.get(span)
    }

    /// The innermost bound body that contains `span`.
    pub fn body_at(&self, span: Span) -> Option<&BoundBody> {
        let started = self.bodies.partition_point(|body| body.span.start <= span.start);
        self.bodies[..started].iter().rev().find(|body| body.span.contains(span))
    }

    pub(super) fn finish(&mut self) {
        self.bodies.sort_by_key(|body| (body.span.start, std::cmp::Reverse(body.span.end)));
    }
}

/// Most tables are never read before the next keystroke replaces them, so the index is built on first use.
#[derive(Debug)]
pub(super) struct BySpan<T> {
    entries: Vec<(Span, T)>,
    index: OnceLock<FxHashMap<Span, u32>>,
}

impl<T> Default for BySpan<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), index: OnceLock::new() }
    }
}

impl<T> BySpan<T> {
    pub fn insert(&mut self, span: Span, entry: T) {
        self.entries.push((span, entry));
    }

    fn get(&self, span: Span) -> Option<&T> {
        let index = self.index.get_or_init(|| self.entries.iter().map(|(span, _)| *span).zip(0..).collect());
        index.get(&span).map(|&position| &self.entries[position as usize].1)
    }
}

#[derive(Clone, Debug, Default)]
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
