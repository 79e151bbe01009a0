//! Finding the comments that belong to a value, so that they move with it.

use crate::diagnostic::Span;
use crate::syntax::{self, Body, SourceFile};

/// What stands round one member of a body, an object or a tuple.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub follows_blank_line: bool,
    /// Whole lines.
    pub above: String,
    /// What follows on its last line, from the space before it.
    pub beside: String,
}

impl Notes {
    /// `text` on lines of its own, with these notes.
    pub fn around(&self, text: &str) -> String {
        let blank = if self.follows_blank_line { "\n" } else { "" };
        format!("{blank}{}{text}{}\n", self.above, self.beside)
    }
}

/// The comments directly between a pair of brackets.
#[derive(Debug, Default)]
pub struct Margins {
    /// Those beside the opening bracket, from the space before them.
    pub opening: String,
    pub members: Vec<Notes>,
    /// Whole lines after the last member.
    pub closing: String,
}

impl Margins {
    pub fn of(file: &SourceFile, brackets: Span, members: impl IntoIterator<Item = Span>) -> Self {
        let mut margins = Self::default();
        let mut start = brackets.start + 1;
        for member in members {
            let mut notes = margins.read_gap(file.slice(Span { start, end: member.start }));
            notes.follows_blank_line &= !margins.members.is_empty();
            margins.members.push(notes);
            start = member.end;
        }
        margins.closing = margins.read_gap(file.slice(Span { start, end: start.max(brackets.end - 1) })).above;
        margins
    }

    /// Gives the start of a gap to the member before it, and returns the rest.
    fn read_gap(&mut self, gap: &str) -> Notes {
        let beside = self.members.last_mut().map_or(&mut self.opening, |last| &mut last.beside);
        let mut notes = Notes::default();
        let mut read = 0;
        let mut on_first_line = true;
        for comment in syntax::comments(gap).into_iter().map(Some).chain([None]) {
            let breaks = gap[read..comment.map_or(gap.len(), |span| span.start as usize)].matches('\n').count();
            on_first_line &= breaks == 0;
            match (breaks > 1, notes.above.is_empty()) {
                (true, true) => notes.follows_blank_line = true,
                (true, false) => notes.above.push('\n'),
                (false, _) => {}
            }
            let Some(comment) = comment else { break };
            match on_first_line {
                true => beside.extend([" ", &gap[comment.range()]]),
                false => notes.above.extend([&gap[comment.range()], "\n"]),
            }
            read = comment.end as usize;
        }
        notes
    }

    /// The members' new `texts` between new brackets, one below the other.
    pub fn enclose(&self, open: &str, texts: &[String], close: &str) -> String {
        let lines: String = self.members.iter().zip(texts).map(|(notes, text)| notes.around(text)).collect();
        match lines.is_empty() && self.opening.is_empty() && self.closing.is_empty() {
            true => format!("{open}{close}"),
            false => format!("{open}{}\n{lines}{}{close}", self.opening, self.closing),
        }
    }

    /// The members' new `texts` with no brackets and with blank lines between them, as blocks stand.
    pub fn paragraphs(&self, texts: &[String]) -> String {
        let members =
            self.members.iter().zip(texts).map(|(notes, text)| format!("{}{text}{}", notes.above, notes.beside));
        let members = members.collect::<Vec<_>>().join("\n\n");
        let parts = [self.opening.trim_start(), &members, self.closing.trim_end()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// The span of an item with the comments directly above and beside it, and those comments.
pub fn attached(file: &SourceFile, body: &Body, item: Span) -> (Span, Notes) {
    let index = body.items.partition_point(|other| other.span().end <= item.start);
    let start = index.checked_sub(1).map_or(body.span.start, |previous| body.items[previous].span().end);
    let end = body.items.get(index + 1).map_or(body.span.end, |next| next.span().start);
    let comments_in =
        |gap: Span| syntax::comments(file.slice(gap)).into_iter().map(move |span| span.shifted(gap.start as i32));
    let breaks = |start: u32, end: u32| file.slice(Span { start, end }).matches('\n').count();
    let (mut extent, mut notes) = (item, Notes::default());
    let mut above = Vec::new();
    for comment in comments_in(Span { start, end: item.start }).rev() {
        if breaks(comment.end, extent.start) > 1
            || !super::lines::is_blank(super::lines::before(&file.text, comment.start))
        {
            break;
        }
        extent.start = comment.start;
        above.extend(["\n", file.slice(comment)]);
    }
    notes.above = above.into_iter().rev().collect();
    for comment in comments_in(Span { start: item.end, end }) {
        if breaks(extent.end, comment.start) > 0 {
            break;
        }
        extent.end = comment.end;
        notes.beside.extend([" ", file.slice(comment)]);
    }
    (extent, notes)
}
