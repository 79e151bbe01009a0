//! Where a name stands in a file's text, and how a message names that place.

use std::path::Path;

use super::place;
use crate::diagnostic::{Location, Span};
use crate::syntax::{self, ExprKind, Node, SourceFile};

/// Where a name occurs as a whole word.
pub fn mentions(file: &SourceFile, within: Span, name: &str) -> impl Iterator<Item = Span> {
    let start = within.start as usize;
    let spans =
        file.slice(within).match_indices(name).map(move |(at, _)| Span::new(start + at, start + at + name.len()));
    spans.filter(|span| {
        let (before, after) = (&file.text[..span.start as usize], &file.text[span.end as usize..]);
        !before.ends_with(place::is_word_character) && !after.starts_with(place::is_word_character)
    })
}

/// Where a name occurs in text that the parser had to skip.
pub fn unread_mention(file: &SourceFile, within: Span, name: &str) -> Option<Location> {
    if file.errors.is_empty() {
        return None;
    }
    let comments = if file.is_json { Vec::new() } else { syntax::comments(&file.text) };
    let is_unread = |span: &Span| {
        let comment = comments.get(comments.partition_point(|comment| comment.end < span.end));
        let is_read = match file.body.ancestors(*span).last() {
            None => false,
            Some(Node::Block(block)) => block.header().contains(*span),
            Some(Node::Attribute(attribute)) => attribute.name.span.contains(*span),
            Some(Node::Expr(expr)) => match &expr.kind {
                ExprKind::String(_) | ExprKind::Template(_) | ExprKind::Variable(_) | ExprKind::Traversal(..) => true,
                ExprKind::Call(call) => call.name.span.contains(*span),
                ExprKind::For(each) => span.end <= each.head.collection.span.start,
                _ => false,
            },
        };
        !is_read && !comment.is_some_and(|comment| comment.contains(*span))
    };
    mentions(file, within, name).find(is_unread).map(|span| file.location(span))
}

/// "network/main.tf line 3": callers have files of the same names, so the folder is part of it.
pub fn position_in(file: &SourceFile, span: Span) -> String {
    format!("{} line {}", shown(&file.path), file.text[..span.start as usize].matches('\n').count() + 1)
}

pub fn shown(path: &Path) -> std::path::Display<'_> {
    path.ancestors().nth(2).and_then(|above| path.strip_prefix(above).ok()).unwrap_or(path).display()
}
