//! The few whole lines round a change that can be formatted apart from the rest of their file.

use super::lines::{before, indent_at, indent_unit, is_blank, line_start, next_line};
use crate::diagnostic::Span;
use crate::syntax::{Expr, ExprKind, Item, Node, ObjectEntry, SourceFile};

/// How far, in bytes, a window reaches past its change. It bounds the cost of a fix in a huge file.
pub const REACH: usize = 8 << 10;

/// A run of the members of one body, object or tuple.
#[derive(Debug)]
pub struct Window {
    /// The members that the change touches, and those that are aligned with them.
    pub span: Span,
    /// The start of the first line of the members that the change touches.
    pub first_touched_line: u32,
    /// Lines to put round the window, so that it parses as a file.
    pub opening: &'static str,
    pub closing: &'static str,
    /// That of the members.
    pub indent: String,
    /// False if the run of aligned lines goes on past the window.
    pub is_whole_run: bool,
}

#[derive(Clone, Copy)]
enum Members<'a> {
    Items(&'a [Item]),
    Entries(&'a [ObjectEntry]),
    Elements(&'a [Expr]),
}

impl Members<'_> {
    fn get(self, index: usize) -> Option<Span> {
        match self {
            Self::Items(items) => items.get(index).map(Item::span),
            Self::Entries(entries) => entries.get(index).map(ObjectEntry::span),
            Self::Elements(elements) => elements.get(index).map(|element| element.span),
        }
    }

    fn wrapping(self) -> (&'static str, &'static str) {
        match self {
            Self::Items(_) => ("x {\n", "}\n"),
            Self::Entries(_) => ("x = {\n", "}\n"),
            Self::Elements(_) => ("x = [\n", "]\n"),
        }
    }

    /// How many members end at or before `offset`.
    fn count_before(self, offset: u32) -> usize {
        match self {
            Self::Items(items) => items.partition_point(|item| item.span().end <= offset),
            Self::Entries(entries) => entries.partition_point(|entry| entry.value.span.end <= offset),
            Self::Elements(elements) => elements.partition_point(|element| element.span.end <= offset),
        }
    }
}

/// A window for new top-level blocks alone.
pub fn empty_at(offset: u32) -> Window {
    let (opening, closing) = Members::Items(&[]).wrapping();
    let span = Span::empty(offset);
    Window { span, first_touched_line: offset, opening, closing, indent: String::new(), is_whole_run: true }
}

/// The smallest window that holds `change`.
pub fn around(file: &SourceFile, change: Span) -> Window {
    let nested = file.body.ancestors(change).into_iter().rev().find_map(|node| {
        let (brackets, members) = match node {
            Node::Block(block) => (block.body.span, Members::Items(&block.body.items)),
            Node::Expr(Expr { span, kind: ExprKind::Object(entries) }) => (*span, Members::Entries(entries)),
            Node::Expr(Expr { span, kind: ExprKind::Tuple(elements) }) => (*span, Members::Elements(elements)),
            _ => return None,
        };
        let mut window = run_of(&file.text, members, change);
        window.indent = match members.get(0).map(|first| before(&file.text, first.start)) {
            Some(indent) if is_blank(indent) => indent.to_owned(),
            _ => format!("{}{}", indent_at(&file.text, brackets.start), indent_unit(file)),
        };
        (brackets.start < window.span.start && window.span.end < brackets.end).then_some(window)
    });
    nested.unwrap_or_else(|| run_of(&file.text, Members::Items(&file.body.items), change))
}

fn run_of(text: &str, members: Members<'_>, change: Span) -> Window {
    let whole_lines = |span: Span| {
        let ends_with_line = !span.is_empty() && text[..span.end as usize].ends_with('\n');
        Span {
            start: line_start(text, span.start),
            end: if ends_with_line { span.end } else { next_line(text, span.end) },
        }
    };
    // Members that share a line with the window join it. The `slack` of a line more takes in its neighbours too.
    let grow = |mut span: Span, slack: bool| {
        let limit = if slack { span.len() + 2 * REACH } else { usize::MAX };
        loop {
            let reached = match slack {
                true => Span { start: line_start(text, span.start.saturating_sub(1)), end: next_line(text, span.end) },
                false => span,
            };
            let first = members.get(members.count_before(reached.start));
            let past = members.count_before(reached.end);
            let last = [past.checked_sub(1).and_then(|index| members.get(index)), members.get(past)];
            let met = first.into_iter().chain(last.into_iter().flatten()).filter(|member| member.overlaps(reached));
            let grown = met.fold(span, |span, member| span.cover(whole_lines(member)));
            if grown == span || grown.len() > limit {
                return (span, grown == span);
            }
            span = grown;
        }
    };
    let (touched, _) = grow(whole_lines(change), false);
    let (run, is_whole_run) = grow(touched, true);
    let (opening, closing) = members.wrapping();
    let span = if is_whole_run { grow(run, false).0 } else { touched };
    Window { span, first_touched_line: touched.start, opening, closing, indent: String::new(), is_whole_run }
}
