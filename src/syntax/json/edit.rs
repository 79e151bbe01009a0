//! Reads again only the declaration that an edit lies in.

use std::sync::Arc;

use super::language::{Property, Strings};
use super::lower::Lowering;
use super::strings::Source;
use super::{body_kind, reader};
use crate::diagnostic::Span;
use crate::syntax::SourceFile;
use crate::syntax::tree::*;

/// The body of `text`, which is that of `old` but for `edit` and longer by `growth`. Nothing if either has an error, or if
/// the edit reaches beyond the brackets or quotes of one item.
pub fn edited(old: &SourceFile, text: &str, (edit, growth): (Span, i32)) -> Option<Body> {
    let items = &old.body.items;
    let at = items.partition_point(|item| item.span().start < edit.start).checked_sub(1)?;
    let (inside, labels) = match &items[at] {
        Item::Attribute(attribute) => (attribute.value.span, 0),
        Item::Block(block) => (block.body.span, block.labels.len()),
    };
    if !old.errors.is_empty() || edit.start <= inside.start || edit.end >= inside.end {
        return None;
    }
    let (source, end) = (Source { path: &old.path, text }, inside.end.wrapping_add_signed(growth));
    // At most, the file and each label are an object in an array, and the block is in one more.
    let (value, errors) = reader::read_part(source, Span { end, ..inside }, 2 * labels + 3);
    let mut lowering = Lowering { source: Some(source), errors };
    let (span, property) = (Span { end, ..items[at].span() }, |name: &Ident| body_kind(old.kind).property(&name.name));
    if value.span.end != end {
        return None;
    }
    let item = match &items[at] {
        Item::Attribute(attribute) => {
            let Property::Argument(Strings::Literal) = property(&attribute.name) else { return None };
            Item::Attribute(Arc::new(Attribute { name: attribute.name.clone(), value, span }))
        }
        Item::Block(block) => {
            let Property::Block(_, kind) = property(&block.kind) else { return None };
            let body = lowering.body(value, kind);
            Item::Block(Arc::new(Block { kind: block.kind.clone(), labels: block.labels.clone(), body, span }))
        }
    };
    let later = items[at + 1..].iter().map(|item| item.moved(inside.end, growth));
    let items: Vec<Item> = items[..at].iter().cloned().chain([item]).chain(later).collect();
    let body = Body { items: items.into(), span: Span::new(0, text.len()), damaged: old.body.damaged };
    lowering.errors.is_empty().then_some(body)
}
