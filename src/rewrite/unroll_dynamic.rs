//! A `dynamic` block over a literal collection to the blocks that it generates.

use super::apply::splice;
use super::comments::Margins;
use super::names::{free_uses_in, iterator_of};
use super::precedence::ends_in_heredoc;
use super::{Confidence, Precedence, Proposal, Site};
use crate::diagnostic::Span;
use crate::diagnostic::wording::counted;
use crate::functions::{self, Form};
use crate::syntax::{self, Block, Expr, ExprKind, Name, Node, ObjectEntry, Step};

pub fn unroll_dynamic<'a>(site: Site<'a>, block: &Block) -> Option<Proposal<'a>> {
    let iterator =
        iterator_of(block).filter(|_| block.body.attribute("labels").is_none() && !site.is_damaged(block.span))?;
    let content = &block.body.blocks_of("content").next()?.body;
    let collection = &block.body.attribute("for_each")?.value;
    let (margins, turns) = turns(site, collection)?;
    let uses = free_uses_in(content, iterator);
    let mut blocks = Vec::new();
    for (key, element) in &turns {
        let mut changes = Vec::new();
        for reference in &uses {
            changes.push(replacement(site, reference.expr, key, element)?);
        }
        // A `try` that takes in a whole use replaces the uses inside it too.
        changes.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        changes.dedup_by(|inner, outer| outer.0.contains(inner.0));
        blocks.push(format!("{} {}", block.label(0)?, splice(&site.file.text, content.span, changes)));
    }
    let title = format!("Unroll into {}", counted(blocks.len(), &format!("`{}` block", block.label(0)?)));
    let rewrite = site.rewrite().replace(block.span, margins.paragraphs(&blocks));
    (!blocks.is_empty()).then(|| rewrite.propose(Confidence::Optional, title))
}

/// The key, as HCL, and the element of each turn, in Terraform's order.
fn turns<'a>(site: Site<'_>, collection: &'a Expr) -> Option<(Margins, Vec<(String, &'a Expr)>)> {
    match &collection.kind {
        ExprKind::Tuple(elements) => {
            let margins = Margins::of(site.file, collection.span, elements.iter().map(|element| element.span));
            Some((margins, elements.iter().enumerate().map(|(index, element)| (index.to_string(), element)).collect()))
        }
        ExprKind::Object(entries) => {
            let mut margins = Margins::of(site.file, collection.span, entries.iter().map(ObjectEntry::span));
            let keys: Vec<&Name> = entries.iter().map(|entry| entry.key.as_string()).collect::<Option<_>>()?;
            let mut turns: Vec<_> = keys.into_iter().zip(entries).zip(std::mem::take(&mut margins.members)).collect();
            turns.sort_by_key(|((key, _), _)| *key);
            let are_distinct = turns.windows(2).all(|pair| pair[0].0.0 != pair[1].0.0);
            let (turns, members): (Vec<_>, _) =
                turns.into_iter().map(|((key, entry), notes)| ((syntax::quote(key), &entry.value), notes)).unzip();
            are_distinct.then_some((Margins { members, ..margins }, turns))
        }
        _ => None,
    }
}

/// What takes the place of the start of one use of the iterator, in one turn.
fn replacement(site: Site<'_>, reference: &Expr, key: &str, element: &Expr) -> Option<(Span, String)> {
    let (first, steps) = reference.as_reference()?.1.split_first()?;
    let mut span = Span { start: reference.span.start, end: first.span.end };
    let mut value = match first.attribute()?.name.as_str() {
        "key" => return Some((span, key.to_owned())),
        "value" => element,
        _ => return None,
    };
    for step in steps {
        let (ExprKind::Object(entries), Some(name)) = (&value.kind, Step::attribute(step)) else { break };
        let keys: Vec<&Name> = entries.iter().map(|entry| entry.key.as_string()).collect::<Option<_>>()?;
        let Some(index) = keys.iter().rposition(|key| **key == name.name) else {
            let (call, fallback) = try_around(site, reference)?;
            return Some((call, Precedence::needed_at(site.file, call).operand(site.file, fallback)));
        };
        (value, span.end) = (&entries[index].value, step.span.end);
    }
    let is_literal = matches!(value.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_));
    if let Some((call, _)) = try_around(site, reference).filter(|_| is_literal && span == reference.span) {
        span = call;
    }
    // An element that names a `for` variable or an iterator of the content would be captured by it.
    let mut is_captured = false;
    value.walk(&mut |expr| {
        let is_rebound = |name: &&Name| site.times_bound(reference.span, name) > site.times_bound(element.span, name);
        is_captured |= expr.as_variable().filter(is_rebound).is_some();
    });
    let is_whole_value =
        matches!(site.file.body.ancestors(span)[..], [.., Node::Attribute(_), Node::Expr(it)] if it.span == span);
    let text = match is_whole_value && ends_in_heredoc(site.file, value) {
        true => site.text(value).to_owned(),
        false => Precedence::needed_at(site.file, span).operand(site.file, value),
    };
    (!is_captured).then_some((span, text))
}

/// The span and the constant fallback of `try(reference, fallback)`.
fn try_around<'a>(site: Site<'a>, reference: &Expr) -> Option<(Span, &'a Expr)> {
    let parent = site.parent(reference)?;
    let ExprKind::Call(call) = &parent.kind else { return None };
    match call.arguments.as_slice() {
        [first, fallback]
            if functions::called_by(parent)?.form == Form::FirstSuccess && first.span == reference.span =>
        {
            site.value(fallback).is_wholly_known().then_some((parent.span, fallback))
        }
        _ => None,
    }
}
