//! Where an expression needs parentheses.

use crate::diagnostic::Span;
use crate::syntax::{BinaryOperator, Expr, ExprKind, Node, SourceFile, StepKind};

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    /// A traversal with a splat, which would swallow a further step.
    Splat,
    Primary,
    /// It is in parentheses or quotes, as a computed object key must be.
    Enclosed,
}

impl Precedence {
    pub fn of(expr: &Expr) -> Self {
        match &expr.kind {
            ExprKind::Conditional(_) => Self::Conditional,
            ExprKind::Binary(operator, ..) => Self::of_operator(*operator).0,
            ExprKind::Unary(..) => Self::Unary,
            ExprKind::Traversal(_, steps) if steps.iter().any(|step| matches!(step.kind, StepKind::Splat { .. })) => {
                Self::Splat
            }
            ExprKind::Parenthesised(_) | ExprKind::String(_) | ExprKind::Template(_) => Self::Enclosed,
            _ => Self::Primary,
        }
    }

    /// That of the operator, and the next tighter one.
    fn of_operator(operator: BinaryOperator) -> (Self, Self) {
        use BinaryOperator::*;
        match operator {
            Or => (Self::Or, Self::And),
            And => (Self::And, Self::Equality),
            Equal | NotEqual => (Self::Equality, Self::Comparison),
            Less | LessOrEqual | Greater | GreaterOrEqual => (Self::Comparison, Self::Sum),
            Add | Subtract => (Self::Sum, Self::Product),
            Multiply | Divide | Modulo => (Self::Product, Self::Unary),
        }
    }

    /// What an expression must have to replace the one at `span`, which may be the start of a traversal.
    pub fn needed_at(file: &SourceFile, span: Span) -> Self {
        let parent = file.body.ancestors(span).into_iter().rev().find_map(|node| match node {
            Node::Expr(expr) if expr.span != span => Some(expr),
            _ => None,
        });
        let Some(parent) = parent else { return Self::Conditional };
        let is_first = parent.span.start == span.start;
        match &parent.kind {
            ExprKind::Conditional(_) if is_first => Self::Or,
            ExprKind::Binary(operator, ..) if is_first => Self::of_operator(*operator).0,
            ExprKind::Binary(operator, ..) => Self::of_operator(*operator).1,
            ExprKind::Unary(..) => Self::Unary,
            ExprKind::Traversal(..) if is_first => Self::Primary,
            ExprKind::Object(entries) if entries.binary_search_by_key(&span, |entry| entry.key.span).is_ok() => {
                Self::Enclosed
            }
            _ => Self::Conditional,
        }
    }

    /// `text`, which has this precedence, in parentheses if it binds less tightly than is `needed`.
    pub fn parenthesise(self, text: &str, needed: Self) -> String {
        if self < needed { format!("({text})") } else { text.to_owned() }
    }

    /// The text of `expr`, fit to stand where this precedence is needed and to have more follow it on its line.
    pub fn operand(self, file: &SourceFile, expr: &Expr) -> String {
        let text = file.slice(expr.span);
        if ends_in_heredoc(file, expr) {
            format!("({text}\n)")
        } else if breaks_lines(file, expr) {
            format!("(\n{text}\n)")
        } else {
            Self::of(expr).parenthesise(text, self)
        }
    }
}

/// Nothing may follow a heredoc on its last line.
pub fn ends_in_heredoc(file: &SourceFile, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::String(_) | ExprKind::Template(_) => file.slice(expr.span).starts_with("<<"),
        ExprKind::Unary(_, last) | ExprKind::Binary(_, _, last) => ends_in_heredoc(file, last),
        ExprKind::Conditional(choice) => ends_in_heredoc(file, &choice.when_false),
        _ => false,
    }
}

/// Whether an expression goes on to another line outside any brackets of its own, so that it needs some round it.
pub fn breaks_lines(file: &SourceFile, expr: &Expr) -> bool {
    let breaks = |start: u32, end: u32| file.slice(Span { start, end }).contains('\n');
    match &expr.kind {
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Conditional(_) => {
            let (mut end, mut found) = (expr.span.start, false);
            expr.for_each_child(&mut |child| {
                found = found || breaks(end, child.span.start) || breaks_lines(file, child);
                end = child.span.end;
            });
            found
        }
        ExprKind::Traversal(base, steps) => {
            let ends = std::iter::once(base.span.end).chain(steps.iter().map(|step| step.span.end));
            ends.zip(steps).any(|(end, step)| breaks(end, step.span.start.max(end)))
        }
        _ => false,
    }
}
