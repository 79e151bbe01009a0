//! What the tree and the tables say of a place in a file.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::{Analysis, Binding, BoundBody, Child, FileTables, Interface, Reference, Target};
use crate::diagnostic::Span;
use crate::module::{Declaration, Module};
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock};
use crate::syntax::{Attribute, Block, Expr, ExprKind, Name, Node, ObjectEntry, SourceFile, Step, StepKind};

/// A file, with what its module's analysis learnt of it.
#[derive(Clone, Copy)]
pub struct Analysed<'a> {
    pub analysis: &'a Analysis,
    pub file: &'a Arc<SourceFile>,
    pub tables: &'a FileTables,
}

impl<'a> Analysed<'a> {
    pub fn new(analysis: &'a Analysis, file: &'a Arc<SourceFile>) -> Option<Self> {
        Some(Self { analysis, file, tables: analysis.tables(&file.path)? })
    }

    pub fn all(analysis: &'a Analysis) -> impl Iterator<Item = Self> {
        analysis.files().filter_map(|file| Self::new(analysis, file))
    }

    /// The reference whose name has exactly this span.
    pub fn reference_named(self, name: Span) -> Option<&'a Reference> {
        self.references_starting_in(Span { start: 0, ..name }).iter().rfind(|reference| reference.span == name)
    }

    /// The reference that a traversal starts with: `module.a` of `module.a.b`.
    pub fn reference_starting(self, expr: &Expr) -> Option<&'a Reference> {
        self.tables.reference_starting(expr)
    }

    pub fn uses_of(self, binding: &Binding) -> impl Iterator<Item = Span> {
        let target = Target::Binding(binding.definition);
        let near = self.references_starting_in(self.declaration_round(binding.definition));
        near.iter().filter(move |reference| reference.target == target).map(|reference| reference.span)
    }

    pub fn binding(self, definition: Span) -> Option<&'a Binding> {
        self.bindings_defined_in(definition).iter().find(|binding| binding.definition == definition)
    }

    pub fn bindings_at(self, span: Span) -> impl Iterator<Item = &'a Binding> {
        let near = self.bindings_defined_in(self.declaration_round(span));
        near.iter().filter(move |binding| binding.scope.contains(span))
    }

    pub fn references_starting_in(self, span: Span) -> &'a [Reference] {
        starting_in(self.tables.references(), span, |reference| reference.whole.start)
    }

    fn bindings_defined_in(self, span: Span) -> &'a [Binding] {
        starting_in(self.tables.bindings(), span, |binding| binding.definition.start)
    }

    /// The local or top-level item round a span, or else the file. No binding reaches out of it.
    fn declaration_round(self, span: Span) -> Span {
        match self.file.body.ancestors(span).as_slice() {
            [Node::Block(block), Node::Attribute(local), ..] if block.kind.name == "locals" => local.span,
            [Node::Block(block), ..] => block.span.cover(block.header()),
            _ => Span::new(0, self.file.text.len()),
        }
    }

    /// The `each`, `count` or `self` that a traversal starts with. The tables list no references to these.
    pub fn implied_binding(self, expr: &Expr) -> Option<&'a Binding> {
        let (root, _) = expr.as_reference().filter(|(root, _)| matches!(root.as_str(), "each" | "count" | "self"))?;
        let innermost = self.bindings_at(expr.span).filter(|it| it.name == *root).min_by_key(|it| it.scope.len());
        innermost.filter(|_| self.reference_starting(expr).is_none())
    }

    /// The schemas of exactly this body.
    pub fn bound(self, body: Span) -> Option<&'a BoundBody> {
        self.tables.body_at(body).filter(|bound| bound.span == body)
    }

    /// The schemas of the body that holds the last argument of `nodes`, or else its last block's own body.
    pub fn bound_innermost(self, nodes: &[Node<'_>]) -> Option<&'a BoundBody> {
        self.bound(blocks(nodes).next_back().map_or(self.file.body.span, |block| block.body.span))
    }

    /// The provider's schema of the resource, or of the nested block of it, that a traversal reaches after `steps`.
    pub fn schema_reached(self, traversal: &Expr, steps: &[&Step]) -> Option<(&'a BoundBody, Arc<BlockSchema>)> {
        let (bound, start) = match self.reference_starting(traversal) {
            Some(Reference { target: Target::Resource(address), whole, .. }) => {
                let declaration = self.analysis.inputs.module.resources.get(address)?;
                (Self::new(self.analysis, &declaration.file)?.bound(declaration.block.body.span)?, whole.end)
            }
            None if traversal.as_reference()?.0 == "self" => {
                (self.bound(blocks(&self.file.body.ancestors(traversal.span)).next()?.body.span)?, 0)
            }
            _ => return None,
        };
        let mut schema = bound.schema.clone()?;
        let names = steps.iter().filter_map(|step| step.attribute());
        for name in names.filter(|name| name.span.start >= start) {
            schema = nested_schema(&schema, &name.name)?;
        }
        Some((bound, schema))
    }
}

/// `sorted` is in the order of `start`.
fn starting_in<T>(sorted: &[T], span: Span, start: fn(&T) -> u32) -> &[T] {
    let rest = &sorted[sorted.partition_point(|it| start(it) < span.start)..];
    &rest[..rest.partition_point(|it| start(it) <= span.end)]
}

pub fn nested_schema(schema: &BlockSchema, name: &str) -> Option<Arc<BlockSchema>> {
    match schema.block(name) {
        Some(block) => Some(block.body.clone()),
        None => Some(schema.attribute(name)?.nested.as_ref()?.1.clone()),
    }
}

/// The language's schema of a body, then the provider's or the called module's.
pub fn schemas(bound: &BoundBody) -> impl Iterator<Item = &Arc<BlockSchema>> {
    bound.language.iter().chain(&bound.schema)
}

pub fn attribute_schema<'a>(bound: &'a BoundBody, name: &str) -> Option<&'a AttributeSchema> {
    schemas(bound).find_map(|schema| schema.attribute(name))
}

pub fn block_schema<'a>(bound: &'a BoundBody, name: &str) -> Option<&'a NestedBlock> {
    schemas(bound).find_map(|schema| schema.block(name))
}

pub fn child<'a>(analysis: &'a Analysis, call: &str) -> Option<&'a Arc<Interface>> {
    match analysis.inputs.children.get(call)? {
        Child::Loaded(interface) => Some(interface),
        _ => None,
    }
}

/// The calls that load the module in `dir`.
pub fn calls_of<'a>(caller: &'a Analysis, dir: &'a Path) -> impl Iterator<Item = (&'a Name, &'a Declaration)> {
    let calls = caller.inputs.module.calls.iter();
    calls.filter(move |(name, _)| child(caller, name).is_some_and(|child| *child.module.dir == *dir))
}

/// The nodes round the character after a cursor or, at the end of a word, round the one before it.
pub fn nodes_at(file: &SourceFile, offset: u32) -> Vec<Node<'_>> {
    let (before, after) = file.text.split_at(offset as usize);
    let ends_word = before.ends_with(is_word_character) && !after.starts_with(is_word_character);
    let start = if ends_word { offset - 1 } else { offset };
    file.body.ancestors(Span { start, end: start + 1 })
}

pub fn is_word_character(character: char) -> bool {
    unicode_ident::is_xid_continue(character) || character == '-'
}

pub fn blocks<'a>(nodes: &[Node<'a>]) -> impl DoubleEndedIterator<Item = &'a Arc<Block>> {
    nodes.iter().filter_map(|node| match node {
        Node::Block(block) => Some(*block),
        _ => None,
    })
}

pub fn argument<'a>(nodes: &[Node<'a>]) -> Option<&'a Arc<Attribute>> {
    nodes.iter().find_map(|node| match node {
        Node::Attribute(attribute) => Some(*attribute),
        _ => None,
    })
}

pub fn expressions<'a>(nodes: &[Node<'a>]) -> impl DoubleEndedIterator<Item = &'a Expr> {
    nodes.iter().filter_map(|node| match node {
        Node::Expr(expr) => Some(*expr),
        _ => None,
    })
}

/// The entry of an object whose key or value holds a span.
pub fn entry_at(entries: &[ObjectEntry], span: Span) -> Option<&ObjectEntry> {
    let entry = entries.get(entries.partition_point(|entry| entry.value.span.end < span.end))?;
    entry.key.span.cover(entry.value.span).contains(span).then_some(entry)
}

/// A traversal's steps in source order, those inside splats included. Empty for any other expression.
pub fn flat_steps(expr: &Expr) -> Vec<&Step> {
    fn flatten<'a>(steps: &'a [Step], flat: &mut Vec<&'a Step>) {
        for step in steps {
            flat.push(step);
            if let StepKind::Splat { each, .. } = &step.kind {
                flatten(each, flat);
            }
        }
    }
    let mut flat = Vec::new();
    if let ExprKind::Traversal(_, steps) = &expr.kind {
        flatten(steps, &mut flat);
    }
    flat
}

/// The name that `.name` or `["name"]` reads, and its span.
pub fn step_key(step: &Step) -> Option<(&Name, Span)> {
    match &step.kind {
        StepKind::Attribute(name) => Some((&name.name, name.span)),
        StepKind::Index { key, .. } => Some((key.as_string()?, key.span)),
        StepKind::Splat { .. } => None,
    }
}

/// A name's span without the quotes round it.
pub fn unquoted(file: &SourceFile, span: Span) -> Span {
    let text = file.slice(span);
    match text.len() >= 2 && text.starts_with('"') && text.ends_with('"') {
        true => Span { start: span.start + 1, end: span.end - 1 },
        false => span,
    }
}

/// Whether `nodes` end inside the type constraint of a variable or an output.
pub fn in_type_constraint(nodes: &[Node<'_>]) -> bool {
    matches!(nodes, [Node::Block(block), Node::Attribute(attribute), ..]
        if matches!(block.kind.name.as_str(), "variable" | "output") && attribute.name.name == "type")
}

/// That of the first line.
pub fn line_ending(text: &str) -> &'static str {
    if text.find('\n').is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// A module as OpenTofu reads it, then as Terraform does if a `.tofu` file hides one of its files.
pub fn views(module: &Module) -> impl Iterator<Item = &Module> {
    std::iter::once(module).chain(module.without_tofu.as_deref())
}
