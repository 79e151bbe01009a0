//! Reporting a mistake once, and finding where to carry on.

use super::{Parser, Scope};
use crate::diagnostic::{Code, Diagnostic, Location, Span};
use crate::limits;
use crate::syntax::lexer::{self, Token, TokenKind, TokenKind::*};
use crate::syntax::tokens::Tokens;
use crate::syntax::tree::{Expr, ExprKind};

/// Holds for one top-level item.
#[derive(Default)]
pub(super) struct State {
    /// A mistake has been reported, and what follows may only be its echo.
    pub muted: bool,
    /// What is being read follows a mistake and may be something else altogether, so it stays muted.
    pub guessing: bool,
    /// The text ended inside braces or a heredoc.
    pub ran_off_end: bool,
    /// Where the first heredoc that never ends starts.
    pub endless_heredoc: Option<u32>,
    /// This is the second reading, in which indentation overrules braces.
    pub trusts_indentation: bool,
    pub reported_open_brace: bool,
    pub reported_limit: bool,
}

fn limit_warning(location: Location, summary: String) -> Diagnostic {
    Diagnostic::warning(Code::LimitExceeded, location, summary).with_detail("This part is not checked.")
}

pub(in crate::syntax) fn too_deep(location: Location) -> Diagnostic {
    limit_warning(location, format!("This is nested more than {} levels deep", limits::NESTING))
}

impl Parser<'_> {
    pub(super) fn location(&self, span: Span) -> Location {
        Location { path: self.path.clone(), span }
    }

    pub(super) fn error(&mut self, span: Span, summary: impl Into<String>, detail: &str) {
        if !std::mem::replace(&mut self.recovery.muted, true) {
            self.errors.push(Diagnostic::error(Code::Syntax, self.location(span), summary).with_detail(detail));
        }
    }

    /// From here on, a mistake is a new one.
    pub(super) fn unmute(&mut self) {
        self.recovery.muted = self.recovery.guessing;
    }

    pub(super) fn limit_exceeded(&mut self, span: Span, summary: String) {
        self.warn_once(limit_warning(self.location(span), summary));
    }

    pub(super) fn too_deep(&mut self, span: Span) {
        self.warn_once(too_deep(self.location(span)));
    }

    fn warn_once(&mut self, warning: Diagnostic) {
        if !std::mem::replace(&mut self.recovery.reported_limit, true) {
            self.errors.push(warning);
        }
    }

    /// Reports that the current token is not the `wanted` one.
    pub(super) fn expected(&mut self, wanted: &str) {
        self.expected_because(wanted, "");
    }

    pub(super) fn expected_because(&mut self, wanted: &str, detail: &str) {
        if self.recovery.muted {
            return;
        }
        let Token { kind, span } = self.token;
        let found = match kind {
            Newline | End => {
                let place = if kind == End { "text" } else { "line" };
                return self.error(self.previous, format!("Expected {wanted}, but the {place} ends here"), detail);
            }
            UnclosedComment => {
                let opener = Span { end: span.start + 2, ..span };
                return self.error(opener, "This comment is never closed", "End it with `*/`.");
            }
            Invalid => return self.invalid_character(span),
            Less if self.text[span.start as usize..].starts_with("<<") => {
                let detail = "Write `<<EOT` or `<<-EOT` with nothing after it on the line, not even a space.";
                return self.error(Span { end: span.start + 2, ..span }, "This is not the start of a heredoc", detail);
            }
            OpenQuote => "a string".to_owned(),
            OpenHeredoc => "a heredoc".to_owned(),
            _ if span.len() > 60 => if kind == Word { "a name" } else { "a number" }.to_owned(),
            _ => format!("`{}`", self.source(span)),
        };
        self.error(span, format!("Expected {wanted}, but found {found}"), detail);
    }

    pub(super) fn invalid_character(&mut self, span: Span) {
        let character = self.source(span).chars().next().unwrap_or_default();
        let detail = match character {
            '\'' | '`' | '‘' | '’' | '“' | '”' => "Strings are written in straight double quotes: \"text\".",
            ';' => "An argument ends with its line, and the elements of a list are separated by commas.",
            '&' => "The operator for \"and\" is `&&`.",
            '|' => "The operator for \"or\" is `||`.",
            '$' => "`${...}` works only inside a string. Elsewhere, write the expression by itself.",
            '\\' => "To continue an expression on the next line, put it in parentheses.",
            '\r' => "Lines must end with LF or CRLF, not with a carriage return alone.",
            _ if character.is_whitespace() => "It looks like a space, but only plain spaces and tabs are allowed.",
            _ => "",
        };
        let name = match character {
            '`' => "A backtick".to_owned(),
            _ if character.is_ascii_graphic() => format!("The character `{character}`"),
            _ => format!("The character U+{:04X}", u32::from(character)),
        };
        self.error(span, format!("{name} is not allowed here"), detail);
    }

    pub(super) fn unclosed(&mut self, opener: Span) {
        let opening = self.source(opener);
        let closing = match opening {
            "(" => ')',
            "[" => ']',
            _ => '}',
        };
        if opening == "{" {
            self.recovery.ran_off_end |= self.at(End);
            // One missing brace can leave every brace round it without a partner.
            self.recovery.muted |= std::mem::replace(&mut self.recovery.reported_open_brace, true);
        }
        self.error(opener, format!("This `{opening}` is never closed"), &format!("Add the matching `{closing}`."));
    }

    /// Stands for an expression that should come next. It covers the spaces there, where the cursor will be.
    pub(super) fn missing(&mut self) -> Expr {
        let start = self.previous.end;
        self.previous.end = lexer::skip_blanks(self.text, start as usize) as u32;
        Expr { span: self.span_from(start), kind: ExprKind::Missing }
    }

    /// Reports stray text after `expr`. If it is on the same line, `expr` may be only a part of what was meant.
    pub(super) fn spoil(&mut self, expr: &mut Expr, wanted: &str) {
        if !self.recovery.muted {
            let through = self.source(Span { start: expr.span.start, end: self.token.span.start });
            if !through.contains('\n') {
                expr.kind = ExprKind::Missing;
            }
        }
        self.expected(wanted);
    }

    /// Whether the line after the current `Newline` belongs to something round the open brackets.
    /// Valid code never has such a line in parentheses or square brackets.
    pub(super) fn next_line_is_outside(&self) -> bool {
        let (line, fence) = (self.next_line, self.scope.fence);
        match line.first.kind {
            CloseBrace => self.recovery.trusts_indentation && line.indent < fence,
            _ => line.indent <= fence && self.item_opening(line.first).is_some(),
        }
    }

    /// If `first` starts an argument or a block, the token after it: `=`, `{` or a label's quote.
    pub(super) fn item_opening(&self, first: Token) -> Option<TokenKind> {
        if first.kind != Word || matches!(self.source(first.span), "in" | "if") {
            return None;
        }
        Some(self.token_from(first.end()).kind).filter(|kind| matches!(kind, Assign | OpenBrace | OpenQuote))
    }

    /// Takes an opening bracket, and returns the scope to restore at its `closer`.
    pub(super) fn open(&mut self, closer: TokenKind, skips_newlines: bool) -> Scope {
        let outer = self.scope;
        self.scope = Scope { skips_newlines, depth: outer.depth + 1, ..outer.awaiting(closer) };
        self.advance();
        outer
    }

    pub(super) fn at_opener(&self) -> bool {
        matches!(self.token.kind, OpenBrace | OpenBracket | OpenParen | OpenQuote | OpenHeredoc)
    }

    /// Whether the current token ends the innermost bracket, rightly or not.
    pub(super) fn at_bracket_end(&self) -> bool {
        self.at_line_end() || self.token.kind.bracket_change() < 0
    }

    /// Takes the `closer` that matches `opener`. It is an error if something else comes first.
    pub(super) fn close(&mut self, opener: Span, closer: TokenKind, outer: Scope) {
        let whole = self.at(closer);
        let wanted = match closer {
            CloseParen => "`)`",
            CloseBracket => "`]`",
            _ => "`}`",
        };
        if !self.at_bracket_end() {
            self.expected(wanted);
            self.skip_until(Self::at_bracket_end);
        }
        // A brace that is left over would end the block round it, so it is worth looking further for.
        if closer == CloseBrace && !self.at_line_end() && !whole {
            self.expected(wanted);
            self.skip_until(|parser| parser.scope.awaits(parser.token.kind));
        }
        let ends_outer = outer.awaits(self.token.kind) || self.at(CloseBrace) && self.starts_line();
        self.scope = outer;
        if self.at(closer) {
            self.advance();
        } else if self.at_line_end() || ends_outer {
            self.unclosed(opener);
        } else {
            self.expected(wanted);
            self.advance();
        }
    }

    pub(super) fn starts_line(&self) -> bool {
        self.token == self.next_line.first
    }

    /// Skips tokens, and whole brackets and strings, up to the end of the line or to where `stop` says.
    pub(super) fn skip_until(&mut self, stop: impl Fn(&Self) -> bool) {
        let was_guessing = std::mem::replace(&mut self.recovery.guessing, true);
        self.recovery.muted = true;
        while !self.at_line_end() && !stop(self) {
            if self.at_opener() {
                self.term();
            } else {
                self.advance();
            }
        }
        self.recovery.guessing = was_guessing;
    }

    /// If the bracket or string that opens here is too deep to recurse into, skips it and returns its span.
    pub(super) fn skip_if_too_deep(&mut self) -> Option<Span> {
        if self.scope.depth < limits::NESTING {
            return None;
        }
        let opener = self.token.span;
        self.too_deep(opener);
        let mut depth = 0;
        let closer = Tokens::starting_at(self.text, opener.start as usize).find(|token| {
            depth += match token.kind {
                OpenQuote | OpenHeredoc => 1,
                CloseQuote | CloseHeredoc => -1,
                other => other.bracket_change(),
            };
            depth == 0
        });
        self.token = closer.unwrap_or(Token::new(End, self.text.len(), self.text.len()));
        Some(opener.cover(self.advance()))
    }
}
