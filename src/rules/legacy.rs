//! What is left over from Terraform 0.11: quoted types and references, `list()`, `map()`, `"${x}"` and `.0.`.

use rustc_hash::FxHashSet;

use crate::analysis::Analysis;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::rewrite::Confidence::{Certain, Optional, Possible};
use crate::rewrite::{Proposal, Rewrite, Site, offer};
use crate::syntax::{self, Expr, ExprKind, Item, Step, StepKind, TemplatePartKind};
use crate::types::Type;

pub fn removed_function<'a>(site: Site<'a>, expr: &Expr) -> Option<Vec<Proposal<'a>>> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let (rewrite, title) = match call.name.name.as_str() {
        _ if call.expands_last => return None,
        "list" => {
            let open = Span { start: expr.span.start, end: call.parentheses.start + 1 };
            let close = Span { start: expr.span.end - 1, end: expr.span.end };
            (site.rewrite().replace(open, "[").replace(close, "]"), "Write the list in brackets")
        }
        _ => {
            let (pairs, []) = call.arguments.as_chunks() else { return None };
            let pairs: Vec<_> = pairs.iter().map(|[key, value]| (key.span.cover(value.span), key, value)).collect();
            (site.pairs_to_object(expr.span, call.parentheses, &pairs), "Write the map in braces")
        }
    };
    Some(vec![rewrite.propose(Certain, title)])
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
    // In 0.11 these held anything, so only a default of strings shows that strings are meant.
    let default = site.body_around(expr.span).attribute("default").filter(|_| site.parent(expr).is_none());
    let holds_strings =
        expr.as_string().is_some() && default.and_then(|it| site.type_of(&it.value).iterated()) == Some(Type::String);
    let (sure, other) = if holds_strings { ("string", "any") } else { ("any", "string") };
    Some(vec![change(&format!("{written}({sure})"), Certain), change(&format!("{written}({other})"), Possible)])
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

/// Old forms that still work. Their fixes are never preferred, so that `fix` leaves valid code as it is.
pub fn hints(analysis: &Analysis, reported: &[Diagnostic]) -> Vec<Diagnostic> {
    let reported: FxHashSet<_> = reported.iter().map(|diagnostic| &diagnostic.location).collect();
    let mut hints = Vec::new();
    for file in analysis.inputs.module.files.iter().filter(|file| !file.is_json) {
        let mut hint = |span: Span, summary: &str, rewrite: Rewrite<'_>, title: &str| {
            let location = file.location(span);
            if !reported.contains(&location) {
                let fixes = offer([rewrite.propose(Optional, title)]);
                hints.push(Diagnostic { fixes, ..Diagnostic::hint(Code::LegacySyntax, location, summary) });
            }
        };
        let mut visit = |expr: &Expr| match &expr.kind {
            ExprKind::Template(parts) => {
                if let [only] = parts.as_slice()
                    && let TemplatePartKind::Interpolation(inner) = &only.kind
                    && inner.kind != ExprKind::Missing
                    && file.slice(expr.span).starts_with('"')
                {
                    let rewrite = Rewrite::of(file).substitute_expr(expr.span, inner);
                    hint(
                        expr.span,
                        "A lone interpolation needs no `\"${...}\"` round it",
                        rewrite,
                        "Remove the `\"${...}\"`",
                    );
                }
            }
            ExprKind::Traversal(_, steps) => {
                for (span, key) in legacy_indexes(steps) {
                    let index = format!("[{}]", file.slice(key).trim_start_matches('.'));
                    let summary = format!("`{}` is the old way to write `{index}`", file.slice(span));
                    hint(span, &summary, Rewrite::of(file).replace(span, &index), &format!("Change to `{index}`"));
                }
            }
            _ => {}
        };
        for item in file.body.items.iter().filter(|item| may_hold_old_forms(file.slice(item.span()))) {
            match item {
                Item::Attribute(attribute) => attribute.value.walk(&mut visit),
                Item::Block(block) => block.body.walk(&mut visit),
            }
        }
    }
    hints
}

/// Searching the text is far quicker than walking its tree.
fn may_hold_old_forms(text: &str) -> bool {
    let may_be_lone = |rest: &str| {
        let stop = rest.find(['}', '{', '"', '#', '/', '<']).map_or("", |stop| &rest[stop..]);
        !stop.starts_with('}') || stop.starts_with("}\"")
    };
    let is_index = |before: &str, rest: &str| {
        let before_digits = before.trim_end_matches(|it: char| it.is_ascii_digit());
        let is_in_number = before_digits.len() < before.len() && before_digits.ends_with([' ', '"', '.']);
        rest.trim_start_matches(' ').starts_with(|it: char| it.is_ascii_digit()) && !is_in_number
    };
    memchr::memchr2_iter(b'$', b'.', text.as_bytes()).any(|at| match text[at..].strip_prefix("${") {
        Some(rest) => text[..at].ends_with('"') && may_be_lone(rest),
        None => is_index(&text[..at], &text[at + 1..]),
    })
}

/// The spans of each `.0` and of its number. After `.*` it applies to each element, which `[0]` would not.
fn legacy_indexes(steps: &[Step]) -> Vec<(Span, Span)> {
    let of_step = |step: &Step| match &step.kind {
        StepKind::Index { key, legacy: true } => vec![(step.span, key.span)],
        StepKind::Splat { each, legacy: false } => legacy_indexes(each),
        _ => Vec::new(),
    };
    steps.iter().flat_map(of_step).collect()
}
