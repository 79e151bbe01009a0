//! Quoted strings, heredocs and template files, read as a flat run of pieces.

use super::Parser;
use super::template_parts::{self, Piece, PieceKind};
use crate::diagnostic::Span;
use crate::syntax::lexer::{self, Delimiter, Token, TokenKind::*};
use crate::syntax::literal;
use crate::syntax::tree::*;

impl<'a> Parser<'a> {
    pub(super) fn bare_template(&mut self) -> Expr {
        let (pieces, _) = self.pieces(lexer::content_start(self.text), Delimiter::None);
        Expr { span: Span::new(0, self.text.len()), kind: self.nest(pieces) }
    }

    pub(super) fn delimited_template(&mut self) -> ExprKind {
        let opener = self.token;
        if let Some(text) = self.plain_string() {
            return ExprKind::String(text.into());
        }
        let delimiter = Delimiter::opened_by(opener, self.text);
        let (mut pieces, last) = self.pieces(opener.end(), delimiter);
        let mut end = last.end();
        match (last.kind, delimiter) {
            (CloseHeredoc, _) if end == self.text.len() => {
                self.error(last.span, "A heredoc's closing marker needs a line break after it", "")
            }
            (CloseQuote | CloseHeredoc, _) => {}
            (_, Delimiter::Heredoc(marker)) => {
                self.recovery.ran_off_end = true;
                self.recovery.endless_heredoc.get_or_insert(opener.span.end);
                let span = Span::new(opener.start(), opener.start() + self.source(opener.span).trim_end().len());
                self.error(
                    span,
                    "This heredoc is never closed",
                    &format!("End it with `{marker}` on a line by itself."),
                );
                // The last line ending is the argument's.
                let kept = &self.text[..last.start()];
                end = kept.strip_suffix('\n').map_or(kept, |line| line.strip_suffix('\r').unwrap_or(line)).len();
                pieces.retain(|piece| piece.span.end as usize <= end);
                pieces.push(Piece::lost(Span::new(end, end)));
            }
            _ => {
                end = last.start();
                let detail = "End it with `\"` on the same line. For text of several lines, use `\\n` or a heredoc.";
                self.error(Span::new(opener.start(), end), "This string is never closed", detail);
                pieces.push(Piece::lost(Span::new(end, end)));
            }
        }
        if self.source(opener.span).starts_with("<<-") {
            template_parts::dedent(&mut pieces);
        }
        let kind = self.nest(pieces);
        self.token = Token::new(CloseQuote, opener.start(), end);
        self.advance();
        kind
    }

    /// Takes a quoted string if it has nothing in it to decode, as most do not.
    fn plain_string(&mut self) -> Option<&'a str> {
        let rest = &self.text[self.token.end()..];
        let length = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | b'{' | b'\n' | b'\r'))?;
        if !self.at(OpenQuote) || rest.as_bytes()[length] != b'"' {
            return None;
        }
        self.token.span.end += length as u32 + 1;
        self.advance();
        Some(&rest[..length])
    }

    /// The pieces from `at` on, with `~` applied, and the token that ended them.
    fn pieces(&mut self, mut at: usize, delimiter: Delimiter) -> (Vec<Piece<'a>>, Token) {
        let (outer, endless) = (self.scope, self.recovery.endless_heredoc == Some(at as u32));
        let mut pieces: Vec<Piece> = Vec::new();
        let mut strips_next = false;
        let last = loop {
            let token = lexer::template(self.text, at, delimiter);
            if endless && self.line_ends_heredoc(at) {
                break Token::new(End, at, at);
            }
            let mut piece = match token.kind {
                Text => self.text_piece(token.span, delimiter),
                Invalid if delimiter == Delimiter::None => self.text_piece(token.span, delimiter),
                Invalid => {
                    self.invalid_character(token.span);
                    Piece::lost(token.span)
                }
                OpenInterpolation | OpenDirective => self.sequence(token),
                _ => break token,
            };
            if strips_next {
                piece.trim(str::trim_start);
            }
            let is_sequence = token.kind != Text;
            if is_sequence
                && self.source(token.span).ends_with('~')
                && let Some(before) = pieces.last_mut()
            {
                before.trim(str::trim_end);
            }
            strips_next = is_sequence && self.source(piece.span).ends_with("~}");
            match piece.kind {
                PieceKind::If(_) | PieceKind::For(_) => self.scope.depth += 1,
                PieceKind::EndIf | PieceKind::EndFor if self.scope.depth > outer.depth => self.scope.depth -= 1,
                _ => {}
            }
            at = piece.span.end as usize;
            pieces.push(piece);
        };
        self.scope = outer;
        (pieces, last)
    }

    /// Whether, in a heredoc with no closing marker, a line starts at `at` that looks like the code after it.
    fn line_ends_heredoc(&mut self, at: usize) -> bool {
        let content = lexer::skip_blanks(self.text, at);
        if !self.text[..at].ends_with('\n') || self.text[content..].starts_with(['\n', '\r', '#', '/']) {
            return false;
        }
        self.next_line = self.line_from(at);
        self.next_line_is_outside()
    }

    fn text_piece(&mut self, span: Span, delimiter: Delimiter) -> Piece<'a> {
        match literal::decode(self.source(span), delimiter == Delimiter::Quote) {
            Ok(text) => Piece { span, kind: PieceKind::Text(text) },
            Err(bad) => {
                let escape = Span::new(span.start as usize + bad.start, span.start as usize + bad.end);
                let detail = "For a backslash itself, write `\\\\`. The other escapes are `\\n`, `\\r`, `\\t`, `\\\"`, \
                              and a character's code as `\\uNNNN` or `\\UNNNNNNNN`.";
                self.error(escape, "This is not a valid escape sequence", detail);
                Piece::lost(span)
            }
        }
    }

    /// Reads `${...}` or `%{...}`.
    fn sequence(&mut self, opener: Token) -> Piece<'a> {
        let outer = self.scope;
        self.token = opener;
        self.open(CloseBrace, true);
        self.scope = self.scope.awaiting(CloseSequence);
        let mut kind = match opener.kind {
            OpenInterpolation => PieceKind::Interpolation(self.expression()),
            _ => self.directive(),
        };
        self.scope = outer;
        if self.at(CloseBrace) || self.at(CloseSequence) {
            return Piece { span: opener.span.cover(self.token.span), kind };
        }
        // Carry on after a brace on this line if there is one, and otherwise take the rest as text.
        let from = self.previous.end as usize;
        let rest = &self.text[from..];
        let brace = rest.find(['{', '}', '\n']).filter(|at| rest[*at..].starts_with('}') && !rest.starts_with('"'));
        match (&mut kind, brace) {
            (PieceKind::Interpolation(expr), Some(_)) => self.spoil(expr, "`}`"),
            (_, Some(_)) => self.expected("`}`"),
            (PieceKind::Interpolation(expr), None) if !self.at_line_end() && !self.at(OpenQuote) => {
                self.spoil(expr, "`}`")
            }
            (_, None) => self.unclosed(opener.span),
        }
        Piece { span: Span::new(opener.start(), brace.map_or(from, |at| from + at + 1)), kind }
    }

    fn directive(&mut self) -> PieceKind<'a> {
        let kind = match self.source(self.token.span) {
            "for" => return PieceKind::For(self.for_head().map(Box::new)),
            "if" => {
                self.advance();
                return PieceKind::If(self.expression());
            }
            "else" => PieceKind::Else,
            "endif" => PieceKind::EndIf,
            "endfor" => PieceKind::EndFor,
            _ => {
                self.expected_because("`if`, `else`, `endif`, `for` or `endfor`", "For the text `%{`, write `%%{`.");
                return PieceKind::Interpolation(self.missing());
            }
        };
        self.advance();
        kind
    }
}
