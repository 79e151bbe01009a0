//! Whether an expression depends on where it stands: under a `try`, a condition or a `count`, or in a data source.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{calls, is_impure};
use crate::analysis::Target;
use crate::diagnostic::Span;
use crate::functions::{self, Form, Function};
use crate::ide::place::{self, Analysed};
use crate::rewrite::Site;
use crate::schema::ResourceKind;
use crate::syntax::{BinaryOperator, Block, Expr, ExprKind, Node, TemplatePartKind, UnaryOperator};
use crate::types::{self, Type};

/// Functions that can be trusted with arguments of known types.
const TOTAL_FUNCTIONS: [&str; 12] = [
    "merge",
    "length",
    "concat",
    "join",
    "format",
    "lower",
    "upper",
    "keys",
    "values",
    "jsonencode",
    "toset",
    "tolist",
];

/// A local is evaluated once and always, even where the last of `nodes` is evaluated many times or never.
pub fn needs_its_place(analysed: Analysed<'_>, nodes: &[Node<'_>], expr: &Expr) -> bool {
    is_in_data_source(nodes) && names_resource(analysed, expr)
        || is_guarded(nodes) && (is_impure(expr) || Doubts::at(analysed, nodes).may_fail(expr))
}

/// A data source waits for the changes to a resource that it names itself, but not to one behind a local or a module.
pub fn is_in_data_source(nodes: &[Node<'_>]) -> bool {
    place::blocks(nodes).find(|block| block.kind.name != "check").is_some_and(|block| block.kind.name == "data")
}

pub fn names_resource(analysed: Analysed<'_>, expr: &Expr) -> bool {
    let mut targets = analysed.references_starting_in(expr.span).iter().map(|reference| &reference.target);
    targets.any(|target| matches!(target, Target::Resource(address) if address.kind == ResourceKind::Managed))
}

/// Whether the last of `nodes` may not be evaluated, or may fail with no harm.
fn is_guarded(nodes: &[Node<'_>]) -> bool {
    let Some(inner) = place::expressions(nodes).next_back().map(|expr| expr.span) else { return false };
    let repeats = |block: &Arc<Block>| {
        let lifecycle = block.body.blocks_of("lifecycle").filter_map(|it| it.body.attribute("enabled"));
        let mut guards =
            ["count", "for_each"].into_iter().filter_map(|name| block.body.attribute(name)).chain(lifecycle);
        block.kind.name != "locals" && guards.any(|guard| !guard.span.contains(inner))
    };
    let guards = |parent: &Expr| match &parent.kind {
        ExprKind::Conditional(choice) => !choice.condition.span.contains(inner),
        ExprKind::For(each) => !each.head.collection.span.contains(inner),
        ExprKind::Binary(operator, ..) => matches!(operator, BinaryOperator::And | BinaryOperator::Or),
        ExprKind::Template(parts) => parts.iter().any(|part| {
            part.span.contains(inner) && matches!(part.kind, TemplatePartKind::If { .. } | TemplatePartKind::For { .. })
        }),
        _ => is_lazy(parent),
    };
    let has_precondition = |block: &Arc<Block>| {
        let mut bodies = block.body.blocks_of("lifecycle").chain([block]);
        block.kind.name == "check" || bodies.any(|it| it.body.blocks_of("precondition").next().is_some())
    };
    place::blocks(nodes).any(|block| repeats(block) || has_precondition(block))
        || place::expressions(nodes).rev().skip(1).any(guards)
}

/// Whether a format has only verbs that no string makes fail.
fn takes_any_text(format: &Expr) -> bool {
    format.as_string().is_some_and(|text| text.split('%').skip(1).all(|rest| rest.starts_with(['s', 'v', 'q'])))
}

pub fn is_lazy(expr: &Expr) -> bool {
    functions::called_by(expr).is_some_and(Function::is_lazy)
}

/// What the code round an expression shows that its author expects to go wrong.
struct Doubts<'a> {
    analysed: Analysed<'a>,
    /// It is inside `try` or `can`.
    is_tried: bool,
    /// The texts of what its block compares with `null`.
    null_tested: FxHashSet<&'a str>,
}

impl<'a> Doubts<'a> {
    fn at(analysed: Analysed<'a>, nodes: &[Node<'_>]) -> Self {
        let is_tried = place::expressions(nodes).rev().skip(1).any(is_lazy);
        let mut null_tested = FxHashSet::default();
        if let Some(block) = place::blocks(nodes).next() {
            block.body.walk(&mut |expr| {
                if let ExprKind::Binary(_, left, right) = &expr.kind
                    && (left.kind == ExprKind::Null || right.kind == ExprKind::Null)
                {
                    null_tested.extend([left, right].map(|side| analysed.file.slice(side.unwrapped().span)));
                }
            });
        }
        Self { analysed, is_tried, null_tested }
    }

    fn may_fail(&self, expr: &Expr) -> bool {
        let any_child = |fails: &dyn Fn(&Expr) -> bool| {
            let mut found = false;
            expr.for_each_child(&mut |child| found = found || fails(child));
            found
        };
        let refuses = |accepts: &dyn Fn(&Type) -> bool| any_child(&|operand| self.may_be_refused(operand, accepts));
        let form = functions::called_by(expr).map(|function| function.form);
        match &expr.kind {
            _ if self.analysed.tables.value(expr.span).is_some_and(|value| value.is_wholly_known()) => false,
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => false,
            ExprKind::Traversal(..) => !self.always_exists(expr),
            ExprKind::Call(_) if form == Some(Form::Test) => false,
            ExprKind::Call(call) if form == Some(Form::FirstSuccess) => {
                call.arguments.last().is_none_or(|it| self.may_fail(it))
            }
            ExprKind::Call(call) if calls(expr, &["format"]) && !call.arguments.first().is_some_and(takes_any_text) => {
                true
            }
            ExprKind::Call(_) if calls(expr, &TOTAL_FUNCTIONS) => refuses(&|ty| *ty != Type::Any),
            ExprKind::Template(_) => refuses(&Type::is_primitive),
            ExprKind::Unary(UnaryOperator::Negate, _) => refuses(&|ty| *ty == Type::Number),
            ExprKind::Unary(UnaryOperator::Not, _) => refuses(&|ty| *ty == Type::Bool),
            ExprKind::Binary(BinaryOperator::Divide | BinaryOperator::Modulo, ..) => true,
            ExprKind::Binary(operator, ..) if let Some(wanted) = types::operand_type(*operator) => {
                refuses(&|ty| *ty == wanted)
            }
            ExprKind::Conditional(choice) => {
                *self.type_of(expr.span) == Type::Any
                    || self.may_be_refused(&choice.condition, &|ty| *ty == Type::Bool)
                    || self.may_fail(&choice.when_true)
                    || self.may_fail(&choice.when_false)
            }
            ExprKind::Object(entries) => entries.iter().any(|entry| {
                entry.key.as_string().is_none() && self.may_be_refused(&entry.key, &Type::is_primitive)
                    || self.may_fail(&entry.value)
            }),
            ExprKind::Binary(..) | ExprKind::Tuple(_) | ExprKind::Parenthesised(_) => {
                any_child(&|it| self.may_fail(it))
            }
            ExprKind::Call(_) | ExprKind::For(_) | ExprKind::Variable(_) | ExprKind::Missing => true,
        }
    }

    fn may_be_refused(&self, operand: &Expr, accepts: &dyn Fn(&Type) -> bool) -> bool {
        let Analysed { analysis, file, .. } = self.analysed;
        self.is_tried
            || !accepts(self.type_of(operand.span))
            || Site { analysis, file }.may_be_null(operand)
            || self.null_tested.contains(file.slice(operand.unwrapped().span))
            || self.may_fail(operand)
    }

    /// A declared name, or a known attribute of a single resource or module call.
    fn always_exists(&self, traversal: &Expr) -> bool {
        let Some((root, steps)) = traversal.as_reference() else { return false };
        let Some(reference) = self.analysed.reference_starting(traversal) else {
            return matches!(root.as_str(), "path" | "terraform") && steps.len() == 1;
        };
        match (
            &steps[steps.partition_point(|step| step.span.start < reference.whole.end)..],
            self.type_of(reference.whole),
        ) {
            ([], _) => true,
            ([step], Type::Object(object)) if matches!(reference.target, Target::Resource(_) | Target::Call(_)) => {
                !self.is_tried && step.attribute().is_some_and(|name| object.field(&name.name).is_some())
            }
            _ => false,
        }
    }

    fn type_of(&self, span: Span) -> &'a Type {
        self.analysed.tables.value(span).map_or(&Type::Any, |value| &value.ty)
    }
}
