//! Indentation and alignment. A line has up to three columns: its start, the part from `=` on, and a closing comment.

use super::spacing::has_space;
use crate::limits;
use crate::syntax::{Token, TokenKind, character_count, lexer, tokens};

/// A column of one line, with its inner spacing settled.
struct Cell {
    text: String,
    /// In user-perceived characters.
    width: usize,
    /// The spaces before it.
    padding: usize,
}

/// A heredoc is part of the line that opens it.
struct Line<'a> {
    cells: [Option<Cell>; 3],
    ending: &'a str,
}

const VALUE: usize = 1;
const COMMENT: usize = 2;

pub(super) fn lay_out(text: &str) -> String {
    let tokens: Vec<Token> = tokens(text).collect();
    let mut indentation = Indentation::default();
    let mut lines: Vec<Line> = tokens
        .split_inclusive(|token| token.kind == TokenKind::Newline)
        .map(|tokens| Line::new(text, tokens, &mut indentation))
        .collect();
    align(&mut lines, VALUE);
    align(&mut lines, COMMENT);

    let start = lexer::content_start(text);
    let mut output = String::with_capacity(text.len() + text.len() / 8);
    output.push_str(&text[..start]);
    for line in &lines {
        for cell in line.cells.iter().flatten() {
            output.extend(std::iter::repeat_n(' ', cell.padding));
            output.push_str(&cell.text);
        }
        output.push_str(line.ending);
    }
    // Terraform keeps the blanks at the very end of a file, as spaces.
    output.extend(std::iter::repeat_n(' ', text.len() - tokens.last().map_or(start, |last| last.end())));
    output
}

impl<'a> Line<'a> {
    fn new(text: &'a str, tokens: &[Token], indentation: &mut Indentation) -> Self {
        let (tokens, ending) = match tokens {
            [tokens @ .., last] if last.kind == TokenKind::Newline => (tokens, &text[last.span.range()]),
            _ => (tokens, ""),
        };
        let is_aligned =
            |last: &Token| last.kind == TokenKind::LineComment || last.kind.is_comment() && ending.is_empty();
        let has_comment = tokens.len() > 1 && tokens.last().is_some_and(is_aligned);
        let (code, comment) = tokens.split_at(tokens.len() - usize::from(has_comment));
        // A value that goes on to other lines is not aligned.
        let equals = code.iter().position(|token| token.kind == TokenKind::Assign);
        let is_closed = |value: &[Token]| value.iter().map(|token| token.kind.bracket_change()).sum::<isize>() == 0;
        let equals = equals.filter(|at| *at > 0 && is_closed(&code[*at..]));
        let (start, value) = code.split_at(equals.unwrap_or(code.len()));
        let indent = 2 * indentation.level_of_line(bracket_change(start));
        Self { cells: [Cell::new(text, start, indent), Cell::new(text, value, 1), Cell::new(text, comment, 1)], ending }
    }

    fn width_before(&self, column: usize) -> usize {
        self.cells[..column].iter().flatten().map(|cell| cell.padding + cell.width).sum()
    }
}

impl Cell {
    fn new(source: &str, tokens: &[Token], padding: usize) -> Option<Self> {
        let mut text = String::with_capacity(tokens.first()?.span.cover(tokens.last()?.span).len() + 8);
        let mut width = 0;
        for (index, token) in tokens.iter().enumerate() {
            let written = &source[token.span.range()];
            text.push_str(written);
            width += character_count(written);
            let before = index.checked_sub(1).map(|before| tokens[before].kind);
            let after = &tokens[index + 1..];
            if after.first().is_some_and(|next| has_space(before, token.kind, written == "in", next.kind))
                || token.kind == TokenKind::Number && would_join_number(source, after)
            {
                text.push(' ');
                width += 1;
            }
        }
        Some(Self { text, width, padding })
    }
}

/// Whether the tokens after a number would become part of it with no space between, as in `a.0 .1`.
/// Terraform joins them, and so breaks the file.
fn would_join_number(source: &str, after: &[Token]) -> bool {
    let [dot, next, ..] = after else { return false };
    let joined = || format!("0.{}", &source[next.span.range()]);
    dot.kind == TokenKind::Dot && lexer::code(&joined(), 0).span.len() > 1
}

/// How many more brackets are opened than closed, before any heredoc.
fn bracket_change(tokens: &[Token]) -> isize {
    let kinds = tokens.iter().map(|token| token.kind);
    kinds.take_while(|kind| *kind != TokenKind::OpenHeredoc).map(TokenKind::bracket_change).sum()
}

/// Lines up a column in each run of lines that have it, unless the spaces alone would be more than a file may hold.
fn align(lines: &mut [Line], column: usize) {
    let mut room = limits::FILE_BYTES;
    for run in lines.split_mut(|line| line.cells[column].is_none()) {
        let widest = run.iter().map(|line| line.width_before(column)).max().unwrap_or(0);
        let spaces = run.iter().map(|line| widest - line.width_before(column)).fold(0, usize::saturating_add);
        let Some(left) = room.checked_sub(spaces) else { continue };
        room = left;
        for line in run {
            let padding = widest - line.width_before(column) + 1;
            if let Some(cell) = &mut line.cells[column] {
                cell.padding = padding;
            }
        }
    }
}

/// A line indents those after it by one level, however many brackets it opens. This holds each level's count.
#[derive(Default)]
struct Indentation(Vec<usize>);

impl Indentation {
    fn level_of_line(&mut self, bracket_change: isize) -> usize {
        let mut count = bracket_change.unsigned_abs();
        if bracket_change > 0 {
            self.0.push(count);
            return self.0.len() - 1;
        }
        while count > 0
            && let Some(open) = self.0.pop()
        {
            if open > count {
                self.0.push(open - count);
            }
            count = count.saturating_sub(open);
        }
        self.0.len()
    }
}
