//! What binding and evaluation write down for the editor and the rules.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::diagnostic::Span;
use crate::module::ResourceAddress;
use crate::schema::{BlockSchema, Provider, ResourceKind};
use crate::types::{Name, Type, Value};

/// What one part of a module learnt, for each slot that it has text in.
#[derive(Debug, Default)]
pub struct Notes(pub(super) Vec<(usize, FileNotes)>);

#[derive(Debug, Default)]
pub struct FileNotes {
    pub references: Vec<Reference>,
    pub bindings: Vec<Binding>,
    pub bodies: Vec<BoundBody>,
    pub values: Vec<(Span, Value)>,
    pub wanted: Vec<(Span, Type)>,
    pub unjudged: Vec<Span>,
    /// These are made on first use, once the notes are complete, and outlive an edit with their part.
    extent: OnceLock<Option<Span>>,
    positions: OnceLock<Box<[FxHashMap<Span, usize>; 2]>>,
}

impl FileNotes {
    /// What covers all spans of `values` and `wanted`.
    pub(super) fn extent(&self) -> Option<Span> {
        let spans = self.values.iter().map(|it| it.0).chain(self.wanted.iter().map(|it| it.0));
        *self.extent.get_or_init(|| spans.reduce(Span::cover))
    }

    pub(super) fn value(&self, span: Span) -> Option<&Value> {
        Some(&self.values[*self.positions()[0].get(&span)?].1)
    }

    pub(super) fn wanted(&self, span: Span) -> Option<&Type> {
        Some(&self.wanted[*self.positions()[1].get(&span)?].1)
    }

    /// Of two entries with one span, the later counts.
    fn positions(&self) -> &[FxHashMap<Span, usize>; 2] {
        fn of<T>(entries: &[(Span, T)]) -> FxHashMap<Span, usize> {
            entries.iter().enumerate().map(|(position, (span, _))| (*span, position)).collect()
        }
        self.positions.get_or_init(|| Box::new([of(&self.values), of(&self.wanted)]))
    }
}

impl Notes {
    pub fn of(&mut self, slot: usize) -> &mut FileNotes {
        let position = self.0.binary_search_by_key(&slot, |(known, _)| *known).unwrap_or_else(|position| {
            // Most parts lie in one file.
            if self.0.is_empty() {
                self.0.reserve_exact(1);
            }
            self.0.insert(position, (slot, FileNotes::default()));
            position
        });
        &mut self.0[position].1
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
