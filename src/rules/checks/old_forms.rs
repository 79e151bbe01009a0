//! Forms of Terraform 0.11 that still work: `"${x}"` and `.0.`.
//!
//! Their fixes are never preferred, so that `fix` leaves valid code as it is.

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::rewrite::Confidence::Optional;
use crate::rules::Review;
use crate::syntax::{Expr, ExprKind, Item, SourceFile, Step, StepKind, TemplatePartKind};

pub fn check(review: &mut Review<'_>) {
    for file in review.analysis.inputs.module.files.iter().filter(|file| !file.is_json) {
        let mut visit = |expr: &Expr| check_expr(review, file, expr);
        for item in file.body.items.iter().filter(|item| may_hold_old_forms(file.slice(item.span()))) {
            match item {
                Item::Attribute(attribute) => attribute.value.walk(&mut visit),
                Item::Block(block) => block.body.walk(&mut visit),
            }
        }
    }
}

fn check_expr(review: &mut Review<'_>, file: &SourceFile, expr: &Expr) {
    let hint = |span: Span, summary: &str| Diagnostic::hint(Code::LegacySyntax, file.location(span), summary);
    match &expr.kind {
        ExprKind::Template(parts) => {
            if let [only] = parts.as_slice()
                && let TemplatePartKind::Interpolation(inner) = &only.kind
                && inner.kind != ExprKind::Missing
                && file.slice(expr.span).starts_with('"')
            {
                let (outer, inner) = (expr.span, inner.span);
                review.report(hint(outer, "A lone interpolation needs no `\"${...}\"` round it"), move |site| {
                    let rewrite = site.rewrite().substitute_expr(outer, site.expr(inner)?);
                    Some(vec![rewrite.propose(Optional, "Remove the `\"${...}\"`")])
                });
            }
        }
        ExprKind::Traversal(_, steps) => {
            for (span, key) in legacy_indexes(steps) {
                let index = format!("[{}]", file.slice(key).trim_start_matches('.'));
                let summary = format!("`{}` is the old way to write `{index}`", file.slice(span));
                review.report(hint(span, &summary), move |site| {
                    Some(vec![site.rewrite().replace(span, &index).propose(Optional, format!("Change to `{index}`"))])
                });
            }
        }
        _ => {}
    }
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
