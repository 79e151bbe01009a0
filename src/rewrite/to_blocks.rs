//! An argument written where the schema has blocks: `part = [{...}, {...}]` to `part {...}` and `part {...}`.

use super::comments::Margins;
use super::equals_sign::rejoin;
use super::lines::{after, is_blank};
use super::{Confidence, Precedence, Proposal, Site, key_value, to_dynamic};
use crate::diagnostic::wording::{counted, quoted_list};
use crate::module::is_override;
use crate::schema::{BlockSchema, NestedBlock, Nesting};
use crate::syntax::{self, Attribute, Expr, ExprKind, ObjectEntry};
use crate::types::{self, Type};

/// One way to write a value as blocks.
pub(super) struct Reading {
    /// Empty for no blocks.
    pub text: String,
    pub confidence: Confidence,
    pub title: String,
}

/// Every way to write an argument as blocks of `schema`, surest first.
pub fn argument_to_blocks<'a>(site: Site<'a>, attribute: &Attribute, schema: &NestedBlock) -> Vec<Proposal<'a>> {
    if site.is_damaged(attribute.span) {
        let title = format!("Write `{}` as a block", schema.name);
        return Vec::from_iter(rejoin(site, attribute.name.span, attribute.value.span, " ", title));
    }
    // The text may end in a comment, which would swallow what follows.
    let is_followed = !is_blank(after(&site.file.text, attribute.span.end));
    let propose = |reading: Reading| {
        // An override that says nothing leaves the original blocks in force.
        let confidence =
            if reading.text.is_empty() && is_override(site.file) { Confidence::Possible } else { reading.confidence };
        let rewrite = match reading.text.is_empty() {
            true => site.rewrite().remove_item(attribute.span),
            false if is_followed && !reading.text.ends_with('}') => {
                site.rewrite().replace(attribute.span, reading.text + "\n")
            }
            false => site.rewrite().replace(attribute.span, reading.text),
        };
        rewrite.propose(confidence, reading.title)
    };
    // The language's own blocks cannot be dynamic.
    let language = site.tables().and_then(|tables| tables.body_at(attribute.span)?.language.as_ref());
    let can_be_dynamic = language.is_none_or(|language| language.block(&schema.name).is_none());
    readings(site, &attribute.value, schema, can_be_dynamic).into_iter().map(propose).collect()
}

fn readings(site: Site<'_>, value: &Expr, schema: &NestedBlock, can_be_dynamic: bool) -> Vec<Reading> {
    let value = value.unwrapped();
    let mut readings = match &value.kind {
        ExprKind::Null => vec![no_blocks(schema)],
        ExprKind::Object(entries) if schema.nesting == Nesting::Map => {
            Vec::from_iter(labelled(site, value, entries, schema, can_be_dynamic))
        }
        _ if !schema.labels.is_empty() => Vec::new(),
        _ if let Some(reading) = into_only_argument(site, value, schema) => vec![reading],
        ExprKind::Object(entries) => from_object(site, value, entries, schema, can_be_dynamic),
        ExprKind::Tuple(elements) => Vec::from_iter(from_tuple(site, value, elements, schema, can_be_dynamic)),
        _ => Vec::new(),
    };
    if readings.is_empty() && can_be_dynamic && schema.labels.is_empty() {
        readings = to_dynamic::readings(site, value, schema);
    }
    readings.sort_by_key(|reading| std::cmp::Reverse(reading.confidence));
    readings
}

pub(super) fn no_blocks(schema: &NestedBlock) -> Reading {
    let title = format!("Remove `{}`, which stands for no blocks", schema.name);
    Reading { text: String::new(), confidence: Confidence::certain_if(schema.min_items == 0), title }
}

/// `environment = { A = "b" }`, where all that the block holds is a map.
fn into_only_argument(site: Site<'_>, value: &Expr, schema: &NestedBlock) -> Option<Reading> {
    let ([only], []) = (schema.body.attributes(), schema.body.blocks()) else { return None };
    let found = site.value(value);
    let is_body = matches!(&found.ty, Type::Object(it) if it.fields.is_empty() || it.field(&only.name).is_some());
    let is_its_map =
        matches!(only.ty, Type::Map(_)) && found.ty.is_map_like() && types::check(&found, &only.ty).is_ok();
    (is_its_map && !is_body).then(|| Reading {
        text: format!("{} {{\n{} = {}\n}}", schema.name, only.name, Precedence::Conditional.operand(site.file, value)),
        confidence: Confidence::Likely,
        title: format!("Write `{}` as a block, with the map as its `{}`", schema.name, only.name),
    })
}

fn from_object(
    site: Site<'_>,
    object: &Expr,
    entries: &[ObjectEntry],
    schema: &NestedBlock,
    dynamic: bool,
) -> Vec<Reading> {
    let as_block = body(site, object, &schema.body, dynamic).map(|(body, confidence)| Reading {
        text: format!("{} {body}", schema.name),
        confidence,
        title: format!("Write `{}` as a block", schema.name),
    });
    let Some(pair) = schema.key_value() else { return Vec::from_iter(as_block) };
    let as_entries = key_value::from_object(site, object, entries, schema, pair);
    let value_of = |name: &str| entries.iter().find(|entry| entry.has_key(name));
    let names_a_key = value_of(&pair.key.name).is_some_and(|entry| !site.type_of(&entry.value).is_list_like());
    let only_arguments = entries.iter().all(|entry| entry.key.as_string().is_some_and(|key| takes(&schema.body, key)));
    let keys = entries.iter().filter_map(|entry| Some(entry.key.as_string()?.as_str()));
    match as_block {
        Some(block) if names_a_key && value_of(&pair.value.name).is_some() => vec![block],
        Some(block) if key_value::may_be_one_block(keys, schema, pair) => {
            vec![Reading { confidence: Confidence::Likely, ..block }, as_entries]
        }
        // `{ name = "x" }` may be a block that lacks its value, or a map with the key "name".
        Some(block) if names_a_key && only_arguments => {
            let is_block = block.confidence == Confidence::Certain;
            vec![
                Reading { confidence: Confidence::likely_if(is_block), ..block },
                Reading { confidence: Confidence::likely_if(!is_block), ..as_entries },
            ]
        }
        _ => vec![as_entries],
    }
}

fn from_tuple(site: Site<'_>, tuple: &Expr, elements: &[Expr], schema: &NestedBlock, dynamic: bool) -> Option<Reading> {
    if elements.is_empty() {
        return Some(no_blocks(schema));
    }
    let mut confidence = count_confidence(schema, elements.len());
    let mut blocks = Vec::new();
    for element in elements {
        let (body, sure) = body(site, element.unwrapped(), &schema.body, dynamic)?;
        confidence = confidence.min(sure);
        blocks.push(format!("{} {body}", schema.name));
    }
    let text = Margins::of(site.file, tuple.span, elements.iter().map(|element| element.span)).paragraphs(&blocks);
    let count = if blocks.len() == 1 { "a block".into() } else { counted(blocks.len(), "block") };
    Some(Reading { text, confidence, title: format!("Write `{}` as {count}", schema.name) })
}

fn labelled(
    site: Site<'_>,
    map: &Expr,
    entries: &[ObjectEntry],
    schema: &NestedBlock,
    dynamic: bool,
) -> Option<Reading> {
    let mut confidence = Confidence::Certain;
    let mut blocks = Vec::new();
    for entry in entries {
        let (body, sure) = body(site, entry.value.unwrapped(), &schema.body, dynamic)?;
        confidence = confidence.min(sure);
        blocks.push(format!("{} {} {body}", schema.name, syntax::quote(entry.key.as_string()?)));
    }
    let text = Margins::of(site.file, map.span, entries.iter().map(ObjectEntry::span)).paragraphs(&blocks);
    Some(Reading { text, confidence, title: format!("Write `{}` as one labelled block per entry", schema.name) })
}

/// A literal object as the body of a block, from brace to brace.
fn body(site: Site<'_>, object: &Expr, schema: &BlockSchema, dynamic: bool) -> Option<(String, Confidence)> {
    let (margins, lines, confidence) = body_lines(site, object, schema, dynamic)?;
    let ExprKind::Object(entries) = &object.kind else { return None };
    let is_set = |name: &str| entries.iter().any(|entry| entry.has_key(name));
    let is_complete = unset_arguments(schema, is_set).is_empty();
    Some((margins.enclose("{", &lines, "}"), confidence.min(Confidence::certain_if(is_complete))))
}

/// The entries of a literal object as arguments and nested blocks. Nothing unless each key is a plain name.
pub(super) fn body_lines(
    site: Site<'_>,
    object: &Expr,
    schema: &BlockSchema,
    dynamic: bool,
) -> Option<(Margins, Vec<String>, Confidence)> {
    let ExprKind::Object(entries) = &object.kind else { return None };
    let mut confidence = Confidence::Certain;
    let mut lines = Vec::new();
    for entry in entries {
        let name = entry.key.as_string().filter(|name| syntax::is_identifier(name))?;
        let nested =
            schema.block(name).and_then(|block| readings(site, &entry.value, block, dynamic).into_iter().next());
        let (line, sure) = match nested {
            Some(reading) => (reading.text, reading.confidence),
            None => {
                let is_known = schema.open || schema.attribute(name).is_some_and(|it| !it.is_read_only());
                (format!("{name} = {}", site.text(&entry.value)), Confidence::certain_if(is_known))
            }
        };
        confidence = confidence.min(sure);
        lines.push(line);
    }
    Some((Margins::of(site.file, object.span, entries.iter().map(ObjectEntry::span)), lines, confidence))
}

/// Whether a body may hold an argument or block of this name.
pub(super) fn takes(schema: &BlockSchema, name: &str) -> bool {
    schema.block(name).is_some() || schema.attribute(name).is_some_and(|attribute| !attribute.is_read_only())
}

/// The required arguments and blocks that are not set.
pub(super) fn unset_arguments(schema: &BlockSchema, is_set: impl Fn(&str) -> bool) -> Vec<&str> {
    let arguments = schema.attributes().iter().filter(|it| it.required).map(|it| it.name.as_str());
    let blocks = schema.blocks().iter().filter(|block| block.min_items > 0).map(|block| block.name.as_str());
    arguments.chain(blocks).filter(|name| !is_set(name)).collect()
}

/// The end of a title that says what is left for the user to fill in.
pub(super) fn left_to_fill(unset: &[&str]) -> String {
    if unset.is_empty() { String::new() } else { format!(", leaving {} to fill in", quoted_list(unset, "and")) }
}

pub(super) fn count_confidence(schema: &NestedBlock, count: usize) -> Confidence {
    match schema.most() {
        Some(most) if count > most => Confidence::Possible,
        _ => Confidence::certain_if(count >= schema.min_items),
    }
}
