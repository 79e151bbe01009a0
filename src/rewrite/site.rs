//! What the analysis knows of the place where a rewrite happens.

use std::path::Path;

use super::Rewrite;
use super::names::{RESERVED, fresh_name, iterator_of};
use crate::analysis::{Analysis, FileTables, Target};
use crate::diagnostic::Span;
use crate::functions;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, FileKind, Name, Node, SourceFile};
use crate::types::{Type, Value};

/// One file of an analysed module.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    pub analysis: &'a Analysis,
    pub file: &'a SourceFile,
}

impl<'a> Site<'a> {
    pub fn of(analysis: &'a Analysis, path: &Path) -> Option<Self> {
        Some(Self { analysis, file: analysis.file(path)? })
    }

    pub fn rewrite(self) -> Rewrite<'a> {
        Rewrite::of(self.file)
    }

    pub fn text(self, expr: &Expr) -> &'a str {
        self.file.slice(expr.span)
    }

    pub fn tables(self) -> Option<&'a FileTables> {
        self.analysis.tables(&self.file.path)
    }

    /// What the name at the start of a traversal was resolved to, and whether the traversal is that name alone.
    pub fn target(self, expr: &Expr) -> Option<(&'a Target, bool)> {
        self.tables()?.reference_starting(expr).map(|it| (&it.target, it.whole.end == expr.span.end))
    }

    /// The expressions that contain `span`, innermost first.
    pub fn exprs_around(self, span: Span) -> impl Iterator<Item = &'a Expr> {
        self.file.body.ancestors(span).into_iter().rev().filter_map(|node| match node {
            Node::Expr(expr) => Some(expr),
            _ => None,
        })
    }

    /// The blocks that contain `span`, innermost first.
    pub fn blocks_around(self, span: Span) -> impl Iterator<Item = &'a Block> {
        self.file.body.ancestors(span).into_iter().rev().filter_map(|node| match node {
            Node::Block(block) => Some(&**block),
            _ => None,
        })
    }

    /// Whether a syntax error lies in `span`, where a bracket may then be missing.
    pub fn is_damaged(self, span: Span) -> bool {
        let (earlier, later) =
            self.file.errors.split_at(self.file.errors.partition_point(|it| it.location.span.start < span.start));
        earlier.last().is_some_and(|error| span.start <= error.location.span.end)
            || later.first().is_some_and(|error| error.location.span.start <= span.end)
    }

    /// The expression with exactly this span.
    pub fn expr(self, span: Span) -> Option<&'a Expr> {
        self.exprs_around(span).next().filter(|expr| expr.span == span)
    }

    pub fn parent(self, expr: &Expr) -> Option<&'a Expr> {
        self.exprs_around(expr.span).find(|parent| parent.span != expr.span)
    }

    /// The name of the function that has an expression as an argument.
    pub fn function_taking(self, argument: &Expr) -> Option<&'a str> {
        let mut outer = self.exprs_around(argument.span);
        match &outer.find(|outer| outer.unwrapped().span != argument.unwrapped().span)?.kind {
            ExprKind::Call(call) => Some(functions::name_in(call)),
            _ => None,
        }
    }

    pub fn attribute_around(self, span: Span) -> Option<&'a Attribute> {
        self.file.body.ancestors(span).into_iter().find_map(|node| match node {
            Node::Attribute(attribute) => Some(&**attribute),
            _ => None,
        })
    }

    /// The innermost body that contains `span`.
    pub fn body_around(self, span: Span) -> &'a Body {
        self.blocks_around(span)
            .map(|block| &block.body)
            .find(|body| body.span.contains(span))
            .unwrap_or(&self.file.body)
    }

    /// The `dynamic` blocks whose iterators are in scope at `span`, innermost first.
    pub fn iterators(self, span: Span) -> impl Iterator<Item = (&'a Name, &'a Block)> {
        let in_content =
            move |block: &&Block| block.body.blocks_of("content").any(|content| content.span.contains(span));
        let dynamic = self.blocks_around(span).filter(|block| block.kind.name == "dynamic");
        dynamic.filter(in_content).filter_map(|block| Some((iterator_of(block)?, block)))
    }

    /// The value of the `count` or `for_each`, as `name` says, that repeats the top-level block at `span`.
    pub fn repeated_by(self, span: Span, name: &str) -> Option<&'a Expr> {
        let block = self.blocks_around(span).last().filter(|block| block.kind.name != "locals")?;
        block.body.attribute(name).map(|attribute| &attribute.value).filter(|value| !value.span.contains(span))
    }

    /// The collection whose length is the `count` of the top-level block at `span`, also behind a condition.
    pub fn counted_collection(self, span: Span) -> Option<&'a Expr> {
        let count = self.repeated_by(span, "count")?.unwrapped();
        let count = if let ExprKind::Conditional(choice) = &count.kind { &choice.when_true } else { count };
        match &count.kind {
            ExprKind::Call(call) if functions::name_in(call) == "length" => call.arguments.first(),
            _ => None,
        }
    }

    /// Whether a new iterator or `for` variable at `span` would hide a name that is in use.
    pub fn is_taken(self, span: Span, name: &str) -> bool {
        RESERVED.contains(&name) || self.times_bound(span, name) > 0
    }

    /// How many iterators and `for` variables round `span` have this name.
    pub(super) fn times_bound(self, span: Span, name: &str) -> usize {
        let iterators = self.iterators(span).map(|(iterator, _)| iterator);
        iterators.chain(self.exprs_around(span).flat_map(Expr::bound_names)).filter(|bound| *bound == name).count()
    }

    pub fn fresh_name(self, span: Span, wanted: &str) -> String {
        fresh_name(wanted, |name| self.is_taken(span, name))
    }

    /// The iterator for a new `dynamic` block at `span`: the block's own name, unless that would hide one in use.
    pub fn iterator_name(self, span: Span, block: &str, also_taken: &[String]) -> String {
        let is_taken = |name: &str| self.is_taken(span, name) || also_taken.iter().any(|taken| taken == name);
        if is_taken(block) { fresh_name(&format!("{block}_entry"), is_taken) } else { block.to_owned() }
    }

    /// Whether only literals may stand at `span`, with no call and no reference.
    pub fn is_constant(self, span: Span) -> bool {
        let mut blocks = self.blocks_around(span).map(|block| block.kind.name.as_str());
        match (blocks.next(), blocks.last()) {
            _ if self.file.kind == FileKind::Other => false,
            (Some("variable" | "terraform"), None) | (_, Some("terraform")) => true,
            _ => self.file.kind == FileKind::Values,
        }
    }

    /// In the general view.
    pub fn value(self, expr: &Expr) -> Value {
        let recorded = self.tables().and_then(|tables| tables.value(expr.span)).cloned();
        recorded.unwrap_or_else(|| self.analysis.evaluate_at(&self.file.path, expr.span.start, expr))
    }

    pub fn type_of(self, expr: &Expr) -> Type {
        self.value(expr).ty
    }

    /// The type that its argument wants of an expression that is the whole value, or a branch of it.
    pub fn wanted(self, expr: &Expr) -> Option<&'a Type> {
        match self.parent(expr) {
            None => self.tables()?.wanted(expr.span).filter(|ty| **ty != Type::Any),
            Some(parent) => match &parent.kind {
                ExprKind::Conditional(choice) if choice.condition.span != expr.span => self.wanted(parent),
                _ if parent.unwrapped().span == expr.unwrapped().span => self.wanted(parent),
                _ => None,
            },
        }
    }
}
