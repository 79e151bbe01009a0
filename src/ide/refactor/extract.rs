//! Extracting an expression to a local or to a variable.

use super::{calls, fresh_local, fresh_variable, guards, is_broken, takes_any_expression, trimmed};
use crate::analysis::{free_uses, is_computed};
use crate::diagnostic::Span;
use crate::ide::place::{self, Analysed};
use crate::ide::wanted::Wanted;
use crate::ide::{Refactoring, RefactoringKind};
use crate::module::RESERVED_VARIABLES;
use crate::rewrite::{self, Precedence, Rewrite};
use crate::syntax::{self, Expr, ExprKind, Node};
use crate::types::Type;

pub fn extractions(analysed: Analysed<'_>, selection: Span) -> Vec<Refactoring> {
    let nodes = selected(analysed, selection);
    let Some(expr) = place::expressions(&nodes).next_back() else { return Vec::new() };
    if !takes_any_expression(analysed, &nodes) || is_broken(analysed, expr) || uses_local_scope(analysed, &nodes, expr)
    {
        return Vec::new();
    }
    to_local(analysed, &nodes, expr).into_iter().chain(to_variable(analysed, &nodes, expr)).collect()
}

/// The nodes down to the smallest expression that holds the selection or, with none, to the argument's value.
fn selected<'a>(analysed: Analysed<'a>, selection: Span) -> Vec<Node<'a>> {
    let selection = trimmed(analysed.file, selection);
    let mut nodes = analysed.file.body.ancestors(selection);
    if selection.is_empty() {
        nodes.truncate(nodes.len() - place::expressions(&nodes).count().saturating_sub(1));
    }
    // Neither the root of a reference nor a key is an expression by itself.
    while let [.., Node::Expr(parent), Node::Expr(last)] = nodes.as_slice() {
        let is_part = match &parent.kind {
            ExprKind::Traversal(..) => {
                last.as_variable().is_some() || analysed.file.text[..last.span.start as usize].ends_with('.')
            }
            ExprKind::Object(entries) => entries.iter().any(|entry| entry.key.span == last.span),
            _ => false,
        };
        if !is_part {
            break;
        }
        nodes.pop();
    }
    nodes
}

/// Whether it reads a name that does not exist at the top of the module.
fn uses_local_scope(analysed: Analysed<'_>, nodes: &[Node<'_>], expr: &Expr) -> bool {
    let bound = analysed.bindings_at(expr.span).filter(|binding| !expr.span.contains(binding.definition));
    let names = bound.map(|binding| binding.name.as_str()).chain(["each", "count", "self"]);
    let in_check = place::blocks(nodes).next().is_some_and(|top| top.kind.name == "check");
    let names: Vec<&str> = names.chain(in_check.then_some("data")).collect();
    free_uses(expr).iter().any(|found| names.contains(&found.root.as_str()))
}

fn to_local(analysed: Analysed<'_>, nodes: &[Node<'_>], expr: &Expr) -> Option<Refactoring> {
    let module = &analysed.analysis.inputs.module;
    let is_whole_local = nodes.len() == 3 && place::blocks(nodes).any(|block| block.kind.name == "locals");
    let is_hidden = analysed.bindings_at(expr.span).any(|binding| binding.name == "local");
    let changes = guards::needs_its_place(analysed, nodes, expr);
    if is_whole_local || is_hidden || changes || crate::module::is_override(analysed.file) {
        return None;
    }
    let name = fresh_local(module, suggested_name(nodes));
    let edits = Rewrite::of(analysed.file)
        .add_local(expr.span, &name, &standing_alone(analysed, expr))
        .substitute(expr.span, &format!("local.{name}"), Precedence::Primary)
        .edits()?;
    Some(Refactoring { title: format!("Extract to `local.{name}`"), kind: RefactoringKind::Extract, edits })
}

fn to_variable(analysed: Analysed<'_>, nodes: &[Node<'_>], expr: &Expr) -> Option<Refactoring> {
    let module = &analysed.analysis.inputs.module;
    // A default can hold no reference and no call.
    let is_literal = !is_computed(expr);
    let value =
        analysed.tables.value(expr.span).filter(|value| is_literal && value.is_wholly_known() && !value.is_null())?;
    // Where a `.tofu` file hides another, the declaration could land in a file that only one of the tools reads.
    if module.without_tofu.is_some() || analysed.bindings_at(expr.span).any(|binding| binding.name == "var") {
        return None;
    }
    let name = fresh_variable(analysed.analysis, suggested_name(nodes));
    let arguments =
        format!("type = {}\ndefault = {}", constraint(analysed, nodes, &value.ty), standing_alone(analysed, expr));
    let edits = Rewrite::of(analysed.file)
        .substitute(expr.span, &format!("var.{name}"), Precedence::Primary)
        .add_variable(analysed.analysis, &name, &arguments)
        .edits()?;
    Some(Refactoring { title: format!("Extract to `var.{name}`"), kind: RefactoringKind::Extract, edits })
}

/// A tuple becomes a list only where it is converted anyway: elsewhere, as beside `==`, the two differ.
fn constraint(analysed: Analysed<'_>, nodes: &[Node<'_>], ty: &Type) -> String {
    let is_primitive_collection = |ty: &Type| ty.element().is_some_and(Type::is_primitive);
    let is_flat_tuple = matches!(ty, Type::Tuple(tuple) if tuple.elements.iter().all(Type::is_primitive));
    let parent = place::expressions(nodes).nth_back(1);
    match Wanted::at(analysed, nodes).map(|wanted| wanted.ty) {
        Some(wanted) if parent.is_none() && is_primitive_collection(&wanted) && !ty.is_primitive() => {
            wanted.to_string()
        }
        _ if is_flat_tuple && parent.is_some_and(|parent| calls(parent, &["toset", "tolist", "join", "length"])) => {
            rewrite::constraint(ty)
        }
        _ if has_odd_keys(ty) => "any".to_owned(),
        _ => ty.to_string(),
    }
}

/// An object type can name its attributes only with bare words.
fn has_odd_keys(ty: &Type) -> bool {
    match ty {
        Type::Object(object) => {
            object.fields.iter().any(|it| rewrite::object_key(&it.name) != it.name || has_odd_keys(&it.ty))
        }
        Type::Tuple(tuple) => tuple.elements.iter().any(has_odd_keys),
        _ => ty.element().is_some_and(has_odd_keys),
    }
}

/// Its text as the value of an argument. Brackets may have been all that let its lines go on.
fn standing_alone(analysed: Analysed<'_>, expr: &Expr) -> String {
    let text = analysed.file.slice(expr.span);
    let trial = syntax::SourceFile::parse(analysed.file.path.clone(), format!("a = {text}\n").into());
    if trial.errors.is_empty() { text.to_owned() } else { format!("({text}\n)") }
}

/// The nearest key or argument's name.
fn suggested_name<'a>(nodes: &[Node<'a>]) -> &'a str {
    let inner = place::expressions(nodes).next_back().map_or(Span::default(), |expr| expr.span);
    let key = place::expressions(nodes).rev().find_map(|expr| match &expr.kind {
        ExprKind::Object(entries) => entries.iter().find(|entry| entry.value.span.contains(inner))?.key.as_string(),
        _ => None,
    });
    let output =
        place::blocks(nodes).next().filter(|block| block.kind.name == "output").and_then(|block| block.label(0));
    let argument = place::argument(nodes).map(|argument| &argument.name.name);
    let mut names = [key, output, argument].into_iter().flatten();
    names
        .find(|name| syntax::is_identifier(name) && !RESERVED_VARIABLES.contains(&name.as_str()))
        .map_or("value", |it| it)
}
