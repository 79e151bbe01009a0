//! HCL's native syntax, read by recursive descent into the tree.
//!
//! The parser never gives up on a line: it reports the first mistake, leaves `Missing` where text was lost, and stays
//! quiet until the next line that it can trust. Braces are believed at first. Only when a top-level item turns out to
//! run off the end of the file is it read a second time, with indentation deciding where things end.

mod body;
mod collection;
mod expression;
mod operators;
mod recovery;
mod template;
mod template_parts;

pub(super) use body::drop_repeated_arguments;
pub(super) use recovery::too_deep;

use super::lexer::{self, Token, TokenKind};
use super::tree::*;
use crate::diagnostic::{Diagnostic, FilePath, Span};

/// Parses a whole text as one expression, with its syntax errors.
pub fn parse_expression(path: &FilePath, text: &str) -> (Expr, Vec<Diagnostic>) {
    let mut parser = Parser::new(path, text);
    parser.scope.skips_newlines = true;
    parser.resume_at(lexer::content_start(text));
    let mut expr = parser.expression();
    if !parser.at(TokenKind::End) {
        parser.spoil(&mut expr, "the end of the expression");
    }
    (expr, parser.errors)
}

/// Parses a whole text as a template, as `templatefile` does.
pub fn parse_template(path: &FilePath, text: &str) -> (Expr, Vec<Diagnostic>) {
    let mut parser = Parser::new(path, text);
    (parser.bare_template(), parser.errors)
}

/// Parses a file. `known` gives the top-level item that starts at an offset, if it has been parsed before.
pub(super) fn parse_file(
    path: &FilePath,
    text: &str,
    known: impl FnMut(u32) -> Option<Item>,
) -> (Body, Vec<Diagnostic>) {
    let mut parser = Parser::new(path, text);
    let body = parser.file(known);
    parser.errors.sort_by_key(|error| error.location.span.start);
    (body, parser.errors)
}

/// The first token of a line, other than a comment.
#[derive(Clone, Copy)]
struct Line {
    first: Token,
    indent: usize,
}

/// What depends on the brackets round the current token.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// True in parentheses, square brackets, `for` expressions and template sequences.
    skips_newlines: bool,
    /// The indentation of the argument or object entry being read. One that is no deeper cannot be part of it.
    fence: usize,
    /// The closing brackets that the expression waits for, as a set of bits.
    awaited: u64,
    depth: usize,
}

impl Scope {
    fn awaiting(self, closer: TokenKind) -> Self {
        Self { awaited: self.awaited | (1 << closer as u8), ..self }
    }

    fn awaits(self, kind: TokenKind) -> bool {
        self.awaited & (1 << kind as u8) != 0
    }
}

struct Parser<'a> {
    path: &'a FilePath,
    text: &'a str,
    /// Never a comment. A `Newline` stands for all the blank lines and comments up to `next_line`.
    token: Token,
    next_line: Line,
    /// The last token that was taken.
    previous: Span,
    /// The indentation of the line that `token` is on.
    indent: usize,
    scope: Scope,
    /// The most operators on one path down the operands read so far.
    chained: usize,
    errors: Vec<Diagnostic>,
    recovery: recovery::State,
}

impl<'a> Parser<'a> {
    fn new(path: &'a FilePath, text: &'a str) -> Self {
        let token = Token::new(TokenKind::End, 0, 0);
        Self {
            path,
            text,
            token,
            next_line: Line { first: token, indent: 0 },
            previous: token.span,
            indent: 0,
            scope: Scope::default(),
            chained: 0,
            errors: Vec::new(),
            recovery: recovery::State::default(),
        }
    }

    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    fn at_line_end(&self) -> bool {
        matches!(self.token.kind, TokenKind::Newline | TokenKind::End)
    }

    fn at_word(&self, word: &str) -> bool {
        self.at(TokenKind::Word) && self.source(self.token.span) == word
    }

    fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// From `start` to the end of the last token taken.
    fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.previous.end.max(start) }
    }

    /// Takes the current token, and returns its span.
    fn advance(&mut self) -> Span {
        let span = self.token.span;
        if self.at(TokenKind::Newline) {
            (self.token, self.indent) = (self.next_line.first, self.next_line.indent);
        } else {
            self.previous = span;
            self.resume_at(span.end as usize);
        }
        span
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn ident(&mut self) -> Ident {
        let span = self.advance();
        Ident { name: self.source(span).into(), span }
    }

    /// Reads code from `offset` on.
    fn resume_at(&mut self, offset: usize) {
        self.token = self.token_from(offset);
        if self.at(TokenKind::Newline) {
            self.next_line = self.line_from(self.token.end());
            if self.scope.skips_newlines && !self.next_line_is_outside() {
                self.advance();
            }
        }
    }

    fn token_from(&self, mut offset: usize) -> Token {
        loop {
            let token = lexer::code(self.text, offset);
            if !matches!(token.kind, TokenKind::LineComment | TokenKind::BlockComment) {
                return token;
            }
            offset = token.end();
        }
    }

    /// The first line with any code on it, from `start` on.
    fn line_from(&self, mut start: usize) -> Line {
        loop {
            let content = lexer::skip_blanks(self.text, start);
            let first = self.token_from(content);
            if first.kind != TokenKind::Newline {
                let tabs = self.text.as_bytes()[start..content].iter().filter(|byte| **byte == b'\t').count();
                return Line { first, indent: content - start + 3 * tabs };
            }
            start = first.end();
        }
    }
}
