//! The tokens of a whole text, valid or not, with no parsing.

use super::lexer::{self, Delimiter, Token, TokenKind};
use crate::diagnostic::Span;

/// The tokens of an HCL text, in order, with comments and line endings. Only spaces, tabs and a byte order mark lie
/// between them. A quoted string that is never closed ends with its line.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    Tokens::starting_at(text, lexer::content_start(text))
}

/// The same for the text of a template file.
pub fn template_tokens(text: &str) -> impl Iterator<Item = Token> {
    Tokens { text, at: lexer::content_start(text), open: vec![Context::Template(Delimiter::None)] }
}

/// The comments in an HCL text, in order. A line comment's span stops before its line ending.
pub fn comments(text: &str) -> Vec<Span> {
    tokens(text).filter(|token| token.kind.is_comment()).map(|token| token.span).collect()
}

enum Context<'a> {
    Template(Delimiter<'a>),
    /// Inside `${` or `%{`.
    Sequence,
    /// Inside a brace that is itself inside a sequence.
    Brace,
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    open: Vec<Context<'a>>,
}

impl<'a> Tokens<'a> {
    pub fn starting_at(text: &'a str, at: usize) -> Self {
        Self { text, at, open: Vec::new() }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        use TokenKind::*;
        let mut token = match self.open.last() {
            Some(Context::Template(delimiter)) => lexer::template(self.text, self.at, *delimiter),
            _ => lexer::code(self.text, self.at),
        };
        match (token.kind, self.open.last()) {
            (End, _) => return None,
            (OpenQuote | OpenHeredoc, _) => self.open.push(Context::Template(Delimiter::opened_by(token, self.text))),
            (OpenInterpolation | OpenDirective, _) => self.open.push(Context::Sequence),
            (OpenBrace, Some(_)) => self.open.push(Context::Brace),
            (CloseBrace, Some(Context::Sequence)) => {
                token.kind = CloseSequence;
                self.open.pop();
            }
            (CloseBrace | CloseSequence | CloseQuote | CloseHeredoc, _) | (Newline, Some(Context::Template(_))) => {
                self.open.pop();
            }
            _ => {}
        }
        self.at = token.end();
        Some(token)
    }
}
