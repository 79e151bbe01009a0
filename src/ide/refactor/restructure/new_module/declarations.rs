//! The variables and outputs of the new module. A type must not change a value that passes through it.

use super::ports::{Manner, Port};
use crate::analysis::{Analysis, Target};
use crate::ide::place::{self, Analysed};
use crate::ide::refactor::calls;
use crate::ide::refactor::restructure::mentions::Mention;
use crate::syntax::{BinaryOperator, Expr, ExprKind, quote};
use crate::types::Type;

/// Functions whose result is the same for a tuple and for the list of its elements, or for an object and its map.
const INDIFFERENT: [&str; 7] = ["toset", "tolist", "tomap", "length", "join", "jsonencode", "yamlencode"];

const MOST_TYPE_LINES: usize = 10_000;

pub fn variable(analysis: &Analysis, port: &Port, manner: Manner) -> String {
    let name = if let Some(Target::Variable(name)) = &port.target { Some(name) } else { None };
    let declared = name.and_then(|name| analysis.inputs.module.variables.get(name));
    let copied = |name: &str| {
        let (file, argument) = declared?.attribute(name).filter(|(file, _)| !file.is_json)?;
        Some(file.slice(argument.span).to_owned())
    };
    let mut lines = Vec::from_iter(copied("description"));
    let has_optional = name.and_then(|name| analysis.interface.variables.get(name)).is_some_and(|it| it.ty != port.ty);
    lines.push(match copied("type") {
        // The gate cannot tell that an unknown value has had its defaults filled in already.
        Some(_) if has_optional && manner == Manner::Whole => format!("type = {}", port.ty.pretty(MOST_TYPE_LINES)),
        Some(written) => written,
        None => format!("type = {}", constraint(port)),
    });
    lines.extend(copied("sensitive"));
    lines.extend(port.marks.ephemeral.then(|| "ephemeral = true".into()));
    format!("variable {} {{\n{}\n}}\n", quote(&port.name), lines.join("\n"))
}

pub fn output(value: &str, port: &Port) -> String {
    // Marking more than the attribute itself would make a reader's argument sensitive, which is a change.
    let sensitive = if port.marks.sensitive && port.ty.is_primitive() { "sensitive = true\n" } else { "" };
    format!("output {} {{\nvalue = {value}\n{sensitive}}}\n", quote(&port.name))
}

/// An object type is never inferred: it would drop, in silence, an attribute that is added later.
fn constraint(port: &Port) -> String {
    fn is_plain(ty: &Type) -> bool {
        match ty {
            Type::List(element) | Type::Set(element) | Type::Map(element) => is_plain(element),
            _ => ty.is_primitive(),
        }
    }
    let mut parts = port.ty.parts();
    let element = parts.next().filter(|first| is_plain(first) && parts.all(|part| part == *first));
    match element {
        // A type would be given to a null that has none.
        _ if is_plain(&port.ty) && (port.keeps_type || port.may_convert) => port.ty.to_string(),
        Some(element) if port.may_convert && port.ty.is_list_like() => format!("list({element})"),
        Some(element) if port.may_convert => format!("map({element})"),
        _ => "any".to_owned(),
    }
}

/// Whether a reader would get the same from a list as from a tuple, and from a map as from an object.
pub fn is_indifferent(analysed: Analysed<'_>, mention: &Mention<'_>) -> bool {
    let around = || place::expressions(&mention.nodes).rev().skip(1);
    let compares =
        |it: &Expr| matches!(it.kind, ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, ..));
    let converts = |it: &Expr| {
        calls(it, &INDIFFERENT) || (matches!(it.kind, ExprKind::Template(_)) && it.unwrapped().span == it.span)
    };
    let is_element = !mention.rest.is_empty()
        && analysed.tables.value(mention.expr.span).is_some_and(|value| value.ty.is_primitive());
    let is_typed = mention.argument().and_then(|it| analysed.tables.wanted(it.value.span)).is_some_and(Type::is_exact);
    let is_compared = mention.parent().is_some_and(compares);
    is_element || (!is_compared && (is_typed || mention.is_in("for_each") || around().any(converts)))
}
