//! A literal map where the schema has repeated key/value blocks: one block per entry, in order.

use rustc_hash::FxHashSet;

use super::comments::Margins;
use super::precedence::ends_in_heredoc;
use super::to_blocks::{self, Reading, left_to_fill, takes, unset_arguments};
use super::{Confidence, Proposal, Site};
use crate::diagnostic::Span;
use crate::diagnostic::wording::nearest;
use crate::schema::{KeyValue, NestedBlock};
use crate::syntax::{self, Block, Expr, ExprKind, Item, ObjectEntry};
use crate::types::{self, Type, Value};

/// What the two arguments of a key/value block, or the two attributes of such an object, are usually called.
pub const KEY_NAMES: [&str; 2] = ["key", "name"];
pub const VALUE_NAMES: [&str; 2] = ["value", "values"];

/// `{ node = [...] }`, as the value of an argument.
pub(super) fn from_object(
    site: Site<'_>,
    object: &Expr,
    entries: &[ObjectEntry],
    schema: &NestedBlock,
    pair: KeyValue<'_>,
) -> Reading {
    if entries.is_empty() {
        return to_blocks::no_blocks(schema);
    }
    let margins = Margins::of(site.file, object.span, entries.iter().map(ObjectEntry::span));
    let entries: Vec<_> = entries.iter().map(|entry| (key_as_value(site, &entry.key), &entry.value)).collect();
    blocks(site, &entries, margins, schema, pair)
}

/// `external_policies { node = [...] }`, a block whose arguments are the entries.
pub fn map_like_block<'a>(site: Site<'a>, block: &Block, schema: &NestedBlock) -> Option<Proposal<'a>> {
    let pair = schema.key_value().filter(|_| block.kind.name == schema.name && !site.is_damaged(block.span))?;
    let entry = |item: &'_ Item| item.as_attribute().map(|it| syntax::quote(&it.name.name));
    let keys: Vec<String> = block.body.items.iter().map(entry).collect::<Option<_>>()?;
    let entries: Vec<_> = keys.into_iter().zip(block.body.attributes().map(|attribute| &attribute.value)).collect();
    let margins = Margins::of(site.file, block.body.span, block.body.items.iter().map(Item::span));
    let reading = blocks(site, &entries, margins, schema, pair);
    Some(site.rewrite().replace(block.span, reading.text).propose(reading.confidence, reading.title))
}

/// The same in a JSON file, where the block is an object.
pub fn json_map<'a>(site: Site<'a>, block: Span, schema: &NestedBlock) -> Option<Proposal<'a>> {
    let map = site.exprs_around(Span { start: block.end - 1, ..block }).next()?;
    let is_in_list = site.parent(map).is_some_and(|parent| matches!(parent.kind, ExprKind::Tuple(_)));
    let (open, close) = if is_in_list { ("", "") } else { ("[", "]") };
    let (ExprKind::Object(entries), Some(pair)) = (&map.kind, schema.key_value()) else { return None };
    let unset = unset_arguments(&schema.body, |name| name == pair.key.name || name == pair.value.name);
    let mut confidence =
        Confidence::certain_if(unset.is_empty()).min(to_blocks::count_confidence(schema, entries.len()));
    if may_be_one_block(entries.iter().filter_map(|entry| Some(entry.key.as_string()?.as_str())), schema, pair) {
        confidence = Confidence::Possible;
    }
    let brace = |at: u32| Span { start: at, end: at + 1 };
    let mut rewrite = site.rewrite().replace_verbatim(brace(map.span.start), open);
    for entry in entries {
        // The key "//" is JSON's comment, which has no place in a list.
        entry.key.as_string().filter(|key| *key != "//")?;
        let (wraps, fits) = fit(&site.value(&entry.value), &pair.value.ty);
        let (open, close) = if wraps { ("[", "]}") } else { ("", "}") };
        let head = format!("{{\"{}\": {}, \"{}\": {open}", pair.key.name, site.text(&entry.key), pair.value.name);
        confidence = confidence.min(Confidence::certain_if(fits));
        rewrite = rewrite
            .replace_verbatim(Span { start: entry.key.span.start, end: entry.value.span.start }, head)
            .replace_verbatim(Span::empty(entry.value.span.end), close);
    }
    Some(rewrite.replace_verbatim(brace(map.span.end - 1), close).propose(confidence, title(schema, &unset)))
}

fn blocks(
    site: Site<'_>,
    entries: &[(String, &Expr)],
    mut margins: Margins,
    schema: &NestedBlock,
    pair: KeyValue<'_>,
) -> Reading {
    let keys: FxHashSet<&str> = entries.iter().map(|(key, _)| key.as_str()).collect();
    let mut confidence =
        to_blocks::count_confidence(schema, entries.len()).min(Confidence::certain_if(keys.len() == entries.len()));
    if may_be_one_block(keys.iter().map(|key| key.trim_matches('"')), schema, pair) {
        confidence = Confidence::Possible;
    }
    let mut unset = Vec::new();
    let mut blocks = Vec::new();
    for ((key, value), notes) in entries.iter().zip(&mut margins.members) {
        let (lines, given, sure) = match further_arguments(site, value, schema, pair) {
            Some(further) => further,
            None => {
                let (text, fits) = value_text(site, value, pair);
                let line = format!("{} = {text}{}\n", pair.value.name, std::mem::take(&mut notes.beside));
                (line, vec![pair.value.name.as_str()], Confidence::certain_if(fits))
            }
        };
        unset.extend(unset_arguments(&schema.body, |name| name == pair.key.name || given.contains(&name)));
        confidence = confidence.min(sure);
        blocks.push(format!("{} {{\n{} = {key}\n{lines}}}", schema.name, pair.key.name));
    }
    unset.sort_unstable();
    unset.dedup();
    let confidence = confidence.min(Confidence::certain_if(unset.is_empty()));
    Reading { text: margins.paragraphs(&blocks), confidence, title: title(schema, &unset) }
}

/// Whether the keys of a map look like the arguments of one block, miswritten, as `Name` and `Values` do.
pub(super) fn may_be_one_block<'a>(
    keys: impl IntoIterator<Item = &'a str>,
    schema: &NestedBlock,
    pair: KeyValue<'_>,
) -> bool {
    let keys: Vec<&str> = keys.into_iter().collect();
    let has_like = |own: &str, usual: [&str; 2]| {
        let is_usual = |key: &&str| usual.iter().any(|name| name.eq_ignore_ascii_case(key));
        keys.iter().any(|key| *key == own || is_usual(key) || !nearest(key, [own]).is_empty())
    };
    keys.len() <= schema.body.attributes().len()
        && has_like(&pair.value.name, VALUE_NAMES)
        && (keys.len() == 1 || has_like(&pair.key.name, KEY_NAMES))
}

fn title(schema: &NestedBlock, unset: &[&str]) -> String {
    format!("Rewrite the map as one `{}` block per entry{}", schema.name, left_to_fill(unset))
}

/// The lines and names of an entry's value that spells out the rest of its block: `Name = { value = "x", ... }`.
fn further_arguments<'a>(
    site: Site<'_>,
    value: &'a Expr,
    schema: &NestedBlock,
    pair: KeyValue<'_>,
) -> Option<(String, Vec<&'a str>, Confidence)> {
    let ExprKind::Object(entries) = &value.kind else { return None };
    let names: Vec<&str> = entries.iter().map(|entry| Some(entry.key.as_string()?.as_str())).collect::<Option<_>>()?;
    let is_body = names.iter().all(|name| takes(&schema.body, name) && *name != pair.key.name);
    if !is_body || names.is_empty() || types::check(&site.value(value), &pair.value.ty).is_ok() {
        return None;
    }
    let (margins, lines, confidence) = to_blocks::body_lines(site, value, &schema.body, true)?;
    Some((margins.enclose("", &lines, "").trim_start().to_owned(), names, confidence))
}

/// The text of a key, as an expression with the same value.
pub(super) fn key_as_value(site: Site<'_>, key: &Expr) -> String {
    let text = site.text(key);
    match &key.kind {
        ExprKind::String(word) if !text.starts_with(['"', '<']) => syntax::quote(word),
        ExprKind::Parenthesised(inner) if !text.contains('\n') => site.text(inner).to_owned(),
        _ => text.to_owned(),
    }
}

/// The text of a value, and whether it is fit for the block.
fn value_text(site: Site<'_>, value: &Expr, pair: KeyValue<'_>) -> (String, bool) {
    let found = site.value(value);
    let (wraps, fits) = fit(&found, &pair.value.ty);
    let text = site.text(value);
    let is_one = !found.as_str().is_some_and(|it| is_listing(it));
    match (wraps, ends_in_heredoc(site.file, value)) {
        (false, _) => (text.to_owned(), fits && !(found.is_null() && pair.value.required)),
        (true, false) => (format!("[{text}]"), is_one && !site.may_be_null(value)),
        (true, true) => (format!("[\n{text}\n]"), is_one),
    }
}

/// Whether a text may stand for several values, or for none.
pub fn is_listing(text: &str) -> bool {
    let text = text.trim();
    // Words that start alike, as in `sg-1 sg-2`, are no sentence.
    let are_alike = text.contains(' ') && text.split_whitespace().all(|word| word.get(..2) == text.get(..2));
    text.is_empty() || text.contains([',', ';', '\n']) || text.starts_with(['[', '{']) || are_alike
}

/// Whether a value must be wrapped in a list to fit, and whether it fits then.
pub(super) fn fit(found: &Value, wanted: &Type) -> (bool, bool) {
    let fits = |value: &Value| types::check(value, wanted).is_ok();
    let wraps = !fits(found) && fits(&Value::tuple(vec![found.clone()]));
    (wraps, wraps || fits(found))
}
