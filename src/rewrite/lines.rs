//! Lines, and the style in which a file writes them.

use crate::diagnostic::Span;
use crate::syntax::{ExprKind, Item, SourceFile};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Where the line of `offset` starts, after any byte order mark.
pub fn line_start(text: &str, offset: u32) -> u32 {
    match memchr::memrchr(b'\n', &text.as_bytes()[..offset as usize]) {
        Some(newline) => newline as u32 + 1,
        None if text.starts_with(BYTE_ORDER_MARK) => BYTE_ORDER_MARK.len() as u32,
        None => 0,
    }
}

/// Where the line after that of `offset` starts, or the end of the text.
pub fn next_line(text: &str, offset: u32) -> u32 {
    memchr::memchr(b'\n', &text.as_bytes()[offset as usize..]).map_or(text.len() as u32, |at| offset + at as u32 + 1)
}

/// The text of the line before `offset`.
pub fn before(text: &str, offset: u32) -> &str {
    &text[(line_start(text, offset).min(offset)) as usize..offset as usize]
}

/// The text of the line from `offset` on, with its line ending.
pub fn after(text: &str, offset: u32) -> &str {
    &text[offset as usize..next_line(text, offset) as usize]
}

pub fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}

/// The indentation of the line of `offset`.
pub fn indent_at(text: &str, offset: u32) -> &str {
    let line = &text[line_start(text, offset) as usize..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// `text` with the line endings of `file`.
pub fn with_line_endings(file: &SourceFile, text: String) -> String {
    match text.contains('\n') && after(&file.text, 0).ends_with("\r\n") {
        true => text.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => text,
    }
}

/// One level of indentation, as the first items of the file have it.
pub fn indent_unit(file: &SourceFile) -> &str {
    const ITEMS_SAMPLED: usize = 50;
    let first_inside = |item: &Item| -> Option<Span> {
        match item {
            Item::Block(block) => block.body.items.first().map(Item::span),
            Item::Attribute(attribute) => match &attribute.value.kind {
                ExprKind::Tuple(elements) => elements.first().map(|element| element.span),
                ExprKind::Object(entries) => entries.first().map(|entry| entry.key.span),
                _ => None,
            },
        }
    };
    let units = file.body.items.iter().take(ITEMS_SAMPLED).filter_map(|item| {
        before(&file.text, first_inside(item)?.start).strip_prefix(indent_at(&file.text, item.span().start))
    });
    units.into_iter().find(|unit| !unit.is_empty() && is_blank(unit)).unwrap_or("  ")
}
