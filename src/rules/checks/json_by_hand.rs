//! A JSON list of strings taken apart with `split`, where `jsondecode` would do.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::call;
use crate::analysis::{Target, free_uses};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::rewrite::{Confidence, Precedence, Proposal, Rewrite, Site};
use crate::rules::{Review, literal};
use crate::syntax::{Expr, ExprKind, ForExpr, Step, StepKind};
use crate::types::Type;

pub fn check(review: &mut Review<'_>) {
    let analysis = review.analysis;
    // Every form has an escaped quote, and is or holds a call of `split`.
    let files = analysis.inputs.module.files.iter();
    for file in files.filter(|file| !file.is_json && memmem::find(file.text.as_bytes(), br#"\""#).is_some()) {
        let (site, mut seen) = (Site { analysis, file }, FxHashSet::default());
        for at in memmem::find_iter(file.text.as_bytes(), "split") {
            let unseen = site.exprs_around(Span::new(at, at + 1)).take_while(|expr| seen.insert(expr.span));
            // A wrapper would be reported beside what it wraps.
            for expr in unseen.filter(|expr| std::ptr::eq(*expr, expr.unwrapped())) {
                if recognise(site, expr).is_some_and(|found| found.json.is_json() != Some(false)) {
                    let span = expr.span;
                    review.report(hint(site, span), move |site| Some(vec![decode(site, site.expr(span)?)?]));
                }
            }
        }
    }
}

fn hint(site: Site<'_>, span: Span) -> Diagnostic {
    Diagnostic::hint(Code::JsonByHand, site.file.location(span), "this takes JSON apart by hand").with_detail(
        "That goes wrong on an empty list, and on a comma or a quote inside a string. `jsondecode` does not.",
    )
}

/// An expression that reads JSON by hand, and how to write it instead.
struct ByHand<'a> {
    json: Source<'a>,
    rewrite: Rewrite<'a>,
    /// A part that the rewrite drops. If it is a local that nothing else reads, that goes too.
    dropped: Option<&'a Expr>,
}

/// The string that holds the JSON.
#[derive(Clone, Copy)]
struct Source<'a> {
    site: Site<'a>,
    expr: &'a Expr,
}

impl Source<'_> {
    fn decoded(self) -> String {
        format!("jsondecode({})", Precedence::Conditional.operand(self.site.file, self.expr))
    }

    /// Whether its value, or its variable's default, is a JSON list of strings. Nothing if neither is known.
    fn is_json(self) -> Option<bool> {
        let value = self.site.variable_default(self.expr).cloned().unwrap_or_else(|| self.site.value(self.expr));
        let decoded = literal::decode_collection(value.as_str().filter(|text| !text.is_empty())?);
        Some(decoded.is_some_and(|list| list.elements().is_some_and(|all| all.iter().all(|it| it.ty == Type::String))))
    }
}

fn recognise<'a>(site: Site<'a>, expr: &'a Expr) -> Option<ByHand<'a>> {
    let replace =
        |json, text: String, dropped| ByHand { json, rewrite: site.rewrite().replace(expr.span, text), dropped };
    if let ExprKind::For(each) = &expr.kind {
        return in_loop(site, expr, each);
    }
    if let Some(json) = split_at(expr, ",").and_then(|text| stripped(site, text)) {
        return Some(replace(json, json.decoded(), None));
    }
    let (text, position) = between_quotes(expr)?;
    if let (Some((pieces, index)), 0) = (picked(text), position) {
        let (json, index) = (split_at_commas(site, pieces)?, site.text(index));
        // `element` wraps round where an index does not.
        let text = match call::<2>(text, "element") {
            Some(_) => format!("element({}, {index})", json.decoded()),
            None => format!("{}[{index}]", json.decoded()),
        };
        return Some(replace(json, text, Some(pieces)));
    }
    // Any text may be split at quotes, so this form needs the evidence of a value.
    let json = Some(Source { site, expr: text }).filter(|json| json.is_json() == Some(true))?;
    Some(replace(json, format!("{}[{position}]", json.decoded()), None))
}

/// `[for piece in split(",", json) : element(split("\"", piece), 1)]`, and other loops that only unquote each piece.
fn in_loop<'a>(site: Site<'a>, expr: &'a Expr, each: &'a ForExpr) -> Option<ByHand<'a>> {
    let (piece, collection) = (&each.head.value.name, &each.head.collection);
    let json = split_at_commas(site, collection)?;
    let (mut unquoted, mut uses) = (Vec::new(), 0);
    for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
        uses += free_uses(part).iter().filter(|found| found.root == piece).count();
        part.walk(&mut |inner| {
            let is_piece = |(text, position): (&Expr, i64)| position == 0 && text.as_variable() == Some(piece);
            if std::ptr::eq(inner, inner.unwrapped()) && between_quotes(inner).is_some_and(is_piece) {
                unquoted.push(inner.span);
            }
        });
    }
    if unquoted.is_empty() || unquoted.len() != uses {
        return None;
    }
    let rewrite = match each.key.is_none() && unquoted == [each.value.span] && each.condition.is_none() {
        true => site.rewrite().replace(expr.span, json.decoded()),
        false => {
            let rewrite = site.rewrite().replace(collection.span, json.decoded());
            unquoted.into_iter().fold(rewrite, |rewrite, span| rewrite.replace(span, piece.as_str()))
        }
    };
    Some(ByHand { json, rewrite, dropped: Some(collection) })
}

/// The list and the index of `element(list, index)` or `list[index]`.
fn picked(expr: &Expr) -> Option<(&Expr, &Expr)> {
    if let ExprKind::Traversal(base, steps) = &expr.unwrapped().kind
        && let [Step { kind: StepKind::Index { key, .. }, .. }] = steps.as_slice()
    {
        return Some((base, key));
    }
    call(expr, "element").map(|[list, index]| (list, index))
}

/// The text of `split(separator, text)`.
fn split_at<'a>(expr: &'a Expr, separator: &str) -> Option<&'a Expr> {
    call(expr, "split").filter(|[given, _]| given.as_string().is_some_and(|it| it == separator)).map(|[_, text]| text)
}

fn split_at_commas<'a>(site: Site<'a>, pieces: &'a Expr) -> Option<Source<'a>> {
    let (site, pieces) = site.source(pieces);
    Some(Source { site, expr: split_at(pieces, ",")? })
}

/// The text of `element(split("\"", text), n)`, and which of its quoted strings an odd `n` picks.
fn between_quotes(expr: &Expr) -> Option<(&Expr, i64)> {
    let (parts, index) = picked(expr)?;
    let ExprKind::Number(digits) = &index.kind else { return None };
    let index = digits.parse::<i64>().ok().filter(|index| index % 2 == 1)?;
    Some((split_at(parts, "\"")?, index / 2))
}

/// The string under calls of `replace` and `trim` that take away both its brackets and its quotes.
fn stripped<'a>(site: Site<'a>, mut text: &'a Expr) -> Option<Source<'a>> {
    let (mut at_ends, mut everywhere) = (String::new(), String::new());
    loop {
        let trimmed = ["trim", "trimprefix", "trimsuffix"].into_iter().find_map(|function| call(text, function));
        if let Some([inner, cut]) = trimmed {
            at_ends.push_str(cut.as_string()?);
            text = inner;
        } else if let Some([inner, cut, _]) =
            call::<3>(text, "replace").filter(|[.., by]| by.as_string().is_some_and(|it| it.is_empty()))
        {
            everywhere.push_str(cut.as_string()?);
            text = inner;
        } else {
            break;
        }
    }
    let removed = at_ends + &everywhere;
    let is_only_punctuation = removed.chars().all(|it| "[]\" /\\|".contains(it));
    let is_bare = everywhere.contains('"') && removed.contains('[') && removed.contains(']');
    (is_only_punctuation && is_bare).then_some(Source { site, expr: text })
}

fn decode<'a>(site: Site<'a>, expr: &'a Expr) -> Option<Proposal<'a>> {
    let ByHand { json, mut rewrite, dropped } = recognise(site, expr)?;
    let confidence = if json.is_json().is_some() { Confidence::Optional } else { Confidence::Possible };
    if let Some((target @ Target::Local(name), true)) = dropped.and_then(|dropped| site.target(dropped.unwrapped()))
        && let Some(local) = site.analysis.inputs.module.locals.get(name)
        && (Site { file: &local.file, ..site }).body_around(local.node.span).items.len() > 1
        && site.analysis.uses(target).len() == 1
    {
        rewrite = rewrite.in_file(&local.file).remove_item(local.node.span);
    }
    Some(rewrite.propose(confidence, "Use `jsondecode`"))
}
