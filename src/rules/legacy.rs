//! What is left over from Terraform 0.11: quoted types and references, `list()` and `map()`.

use rustc_hash::FxHashSet;

use crate::diagnostic::Span;
use crate::functions;
use crate::rewrite::Confidence::{self, Certain, Possible};
use crate::rewrite::{Proposal, Site};
use crate::schema::Version;
use crate::syntax::{self, BinaryOperator, Expr, ExprKind};
use crate::types::Type;

pub fn removed_function<'a>(site: Site<'a>, expr: &Expr) -> Option<Vec<Proposal<'a>>> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let (rewrite, title, conversion, stride) = match functions::name_in(call) {
        _ if call.expands_last => return None,
        "list" => {
            let open = Span { start: expr.span.start, end: call.parentheses.start + 1 };
            let close = Span { start: expr.span.end - 1, end: expr.span.end };
            (site.rewrite().replace(open, "[").replace(close, "]"), "Write the list in brackets", "tolist", 1)
        }
        _ => {
            let (pairs, []) = call.arguments.as_chunks() else { return None };
            let pairs: Vec<_> = pairs.iter().map(|[key, value]| (key.span.cover(value.span), key, value)).collect();
            (site.pairs_to_object(expr.span, call.parentheses, &pairs), "Write the map in braces", "tomap", 2)
        }
    };
    let values = call.arguments.iter().skip(stride - 1).step_by(stride);
    // An object would keep only the last value of a key.
    let mut keys = call.arguments.iter().step_by(2).filter(|_| stride == 2).map(|key| site.text(key));
    let mut seen = FxHashSet::default();
    let confidence = Confidence::certain_if(keys.all(|key| seen.insert(key)));
    if site.is_constant(expr.span) || !shows_its_type(site, expr, values) {
        return Some(vec![rewrite.propose(confidence, title)]);
    }
    let converted = site.rewrite().wrap(expr, &format!("{conversion}("), ")").and(rewrite);
    Some(vec![converted.propose(confidence, format!("{title}, inside `{conversion}`"))])
}

/// `list()` and `map()` gave their values one type, and their results never equal a literal.
fn shows_its_type<'e>(site: Site<'_>, call: &Expr, values: impl Iterator<Item = &'e Expr>) -> bool {
    let mut types = values.map(|value| site.type_of(value)).filter(Type::is_primitive);
    let is_mixed = types.next().is_some_and(|first| types.any(|other| other != first));
    let is_compared = site
        .exprs_around(call.span)
        .any(|outer| matches!(outer.kind, ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, ..)));
    let required = site.analysis.inputs.module.required_version();
    is_mixed || is_compared || Version::parse("0.15").is_some_and(|removal| required.starts_before(&removal))
}

pub fn type_constraint<'a>(site: Site<'a>, expr: &Expr) -> Option<Vec<Proposal<'a>>> {
    let written = expr.as_string().or(expr.as_variable())?.as_str();
    let change = |text: &str, confidence| {
        site.rewrite().replace(expr.span, text).propose(confidence, format!("Change to `{text}`"))
    };
    let lowered = written.to_ascii_lowercase();
    let meant = match lowered.as_str() {
        "boolean" => "bool",
        "int" | "integer" | "float" => "number",
        other => other,
    };
    if meant != written && ["string", "number", "bool"].contains(&meant) {
        return Some(vec![change(meant, Certain)]);
    }
    if !["list", "map", "set"].contains(&written) {
        let (parsed, errors) = syntax::parse_expression(&site.file.path, written);
        let is_type = match &parsed.kind {
            ExprKind::Variable(name) => ["string", "number", "bool", "any"].contains(&name.as_str()),
            other => matches!(other, ExprKind::Call(_)),
        };
        return (is_type && errors.is_empty()).then(|| vec![change(written, Certain)]);
    }
    // These held anything, and strings in the default do not show what callers and value files give.
    Some(vec![change(&format!("{written}(any)"), Certain), change(&format!("{written}(string)"), Possible)])
}

pub fn quoted_reference<'a>(site: Site<'a>, expr: &Expr) -> Option<Proposal<'a>> {
    let text = match expr.as_string() {
        Some(text) => {
            let (parsed, errors) = syntax::parse_expression(&site.file.path, text);
            parsed.as_reference().filter(|_| errors.is_empty() && !text.contains(['#', '\n']))?;
            text.trim()
        }
        None => site.text(Some(expr.unwrapped()).filter(|inner| inner.as_reference().is_some())?),
    };
    Some(site.rewrite().replace(expr.span, text).propose(Certain, "Remove the quotes"))
}
