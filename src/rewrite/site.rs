//! What the analysis knows of the place where a rewrite happens.

use std::path::Path;

use super::Rewrite;
use super::names::{RESERVED, bound_by, fresh_name, iterator_of};
use crate::analysis::{Analysis, FileTables};
use crate::diagnostic::Span;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, FileKind, Name, Node, SourceFile, Step, StepKind};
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
            ExprKind::Call(call) => Some(&call.name.name),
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
            ExprKind::Call(call) if call.name.name == "length" => call.arguments.first(),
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
        iterators.chain(self.exprs_around(span).flat_map(bound_by)).filter(|bound| *bound == name).count()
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
            (Some("variable" | "terraform"), None) | (_, Some("terraform")) => true,
            _ => self.file.kind == FileKind::Values,
        }
    }

    /// In the plan view.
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

    /// Whether the module itself provides for the value to be null, as with `default = null`.
    pub fn may_be_null(self, expr: &Expr) -> bool {
        const LOCALS_FOLLOWED: usize = 32;
        self.leads_to_null(expr, &mut { LOCALS_FOLLOWED })
    }

    fn leads_to_null(self, expr: &Expr, budget: &mut usize) -> bool {
        let expr = expr.unwrapped();
        match &expr.kind {
            ExprKind::Null => true,
            ExprKind::Conditional(choice) => {
                let tested = match &choice.condition.kind {
                    ExprKind::Binary(_, tested, null) if null.kind == ExprKind::Null => self.text(tested),
                    _ => "",
                };
                let is_guarded = |branch: &Expr| self.text(branch) == tested;
                [&choice.when_true, &choice.when_false]
                    .into_iter()
                    .any(|it| !is_guarded(it) && self.leads_to_null(it, budget))
            }
            ExprKind::Call(call) => match call.name.name.as_str() {
                "one" => true,
                "try" | "tomap" | "tolist" | "toset" => call.arguments.iter().any(|it| self.leads_to_null(it, budget)),
                "lookup" => call.arguments.get(2).is_some_and(|default| self.leads_to_null(default, budget)),
                _ => false,
            },
            ExprKind::Traversal(root, steps) => match (root.as_variable().map(Name::as_str), steps.as_slice()) {
                (Some("var"), [Step { kind: StepKind::Attribute(name), .. }]) => {
                    let variable = self.analysis.interface.variables.get(&name.name);
                    variable.and_then(|variable| variable.default.as_ref()).is_some_and(Value::is_null)
                }
                (Some("var"), [first, .., last]) => {
                    let variable = first.attribute().and_then(|it| self.analysis.interface.variables.get(&it.name));
                    variable
                        .zip(last.attribute())
                        .is_some_and(|(variable, last)| has_optional(&variable.ty, &last.name))
                }
                (Some("local"), [Step { kind: StepKind::Attribute(name), .. }]) if *budget > 0 => {
                    *budget -= 1;
                    let local = self.analysis.inputs.module.locals.get(&name.name);
                    local.is_some_and(|local| {
                        Self { file: &local.file, ..self }.leads_to_null(&local.node.value, budget)
                    })
                }
                _ => steps.last().and_then(Step::attribute).is_some_and(|name| self.is_optional_attribute(&name.name)),
            },
            _ => false,
        }
    }

    /// Whether some variable has an `optional` attribute of this name with no default. Values do not remember that.
    pub(super) fn is_optional_attribute(self, name: &str) -> bool {
        self.analysis.interface.variables.values().any(|variable| has_optional(&variable.ty, name))
    }
}

fn has_optional(ty: &Type, name: &str) -> bool {
    match ty {
        Type::Object(object) => object.fields.iter().any(|field| {
            let is_null_if_absent = field.optional && field.default.as_ref().is_none_or(Value::is_null);
            (is_null_if_absent && field.name == name) || has_optional(&field.ty, name)
        }),
        _ => ty.element().is_some_and(|element| has_optional(element, name)),
    }
}
