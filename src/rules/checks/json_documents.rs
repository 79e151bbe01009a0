//! A policy or another JSON document, written as text, that no values can make valid.

use memchr::memmem;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::functions::{Notation, Sketch};
use crate::rewrite::Site;
use crate::rules::Review;
use crate::syntax::{Attribute, Expr, ExprKind, TemplatePart, TemplatePartKind};

/// The parts of the names of arguments that take JSON where their text starts as JSON does.
const NAMES: [&str; 8] =
    ["policy", "policies", "json", "definition", "definitions", "pattern", "dashboard", "document"];

pub fn check(review: &mut Review<'_>) {
    let analysis = review.analysis;
    for file in analysis.inputs.module.files.iter().filter(|file| !file.is_json) {
        let site = Site { analysis, file };
        for at in ["<<", "\"{", "\"["].into_iter().flat_map(|opening| memmem::find_iter(file.text.as_bytes(), opening))
        {
            review.findings.extend(broken_document(site, Span::new(at, at + 1)).map(Into::into));
        }
    }
}

fn broken_document(site: Site<'_>, opening: Span) -> Option<Diagnostic> {
    let mut around = site.exprs_around(opening);
    let text = around.next().filter(|text| text.span.start == opening.start && starts_as_json(text))?;
    let argument = site.attribute_around(opening)?;
    // A function may take it for something else, such as YAML or a format.
    let is_given_whole = around
        .all(|outer| matches!(outer.kind, ExprKind::Conditional(_) | ExprKind::Parenthesised(_) | ExprKind::Tuple(_)));
    if !is_given_whole || !is_meant_as_json(site, argument, text) || site.is_damaged(argument.span) {
        return None;
    }
    // With no values put in, the message can quote no secret.
    let flaw = Sketch::of(text, &|_| None).flaw(Notation::Json, &site.file.text)?;
    let is_for_provider = site.blocks_around(opening).last().is_some_and(|top| top.kind.name == "resource");
    if flaw.may_be_meant && !(is_for_provider && is_access_policy(site, text)) {
        return None;
    }
    let summary = format!("`{}` is not valid JSON: {}", argument.name.name, flaw.problem);
    let diagnostic = Diagnostic::warning(Code::InvalidJson, site.file.location(flaw.span), summary);
    Some(diagnostic.with_detail("That may show only during an apply. `jsonencode` writes JSON that is always valid."))
}

/// Whether it starts with an object's first key, perhaps inside an array.
fn starts_as_json(text: &Expr) -> bool {
    let start = match &text.kind {
        ExprKind::String(start) => start,
        ExprKind::Template(parts) => match parts.first() {
            Some(TemplatePart { kind: TemplatePartKind::Literal(start), .. }) => start,
            _ => return false,
        },
        _ => return false,
    };
    let mut signs = start.chars().filter(|it| !it.is_whitespace()).skip_while(|it| *it == '[');
    (signs.next(), signs.next()) == (Some('{'), Some('"'))
}

fn is_meant_as_json(site: Site<'_>, argument: &Attribute, text: &Expr) -> bool {
    let marker = site.text(text).strip_prefix("<<").and_then(|heredoc| heredoc.lines().next()).unwrap_or_default();
    argument.name.name != "description"
        && (argument.name.name.split('_').any(|word| NAMES.contains(&word))
            || marker.to_ascii_lowercase().contains("json")
            || is_access_policy(site, text))
}

fn is_access_policy(site: Site<'_>, text: &Expr) -> bool {
    site.text(text).contains("\"Statement")
}
