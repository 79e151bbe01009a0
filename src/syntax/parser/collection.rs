//! Tuples, objects, argument lists and `for` expressions.

use super::{Parser, Scope};
use crate::diagnostic::Span;
use crate::syntax::lexer::TokenKind::{self, *};
use crate::syntax::tree::*;

const FOR_FORMS: &str = "Write `[for item in list : value]` or `{ for key, item in map : key => value }`.";

impl Parser<'_> {
    pub(super) fn tuple(&mut self) -> ExprKind {
        let opener = self.token.span;
        let outer = self.open(CloseBracket, true);
        if self.at_word("for") {
            return self.for_expression(opener, CloseBracket, outer);
        }
        ExprKind::Tuple(self.elements(opener, CloseBracket, outer).0)
    }

    /// The elements of a tuple or the arguments of a call, with its `closer`; and whether the last has `...` after it.
    pub(super) fn elements(&mut self, opener: Span, closer: TokenKind, outer: Scope) -> (Vec<Expr>, bool) {
        let wanted = if closer == CloseParen { "`,` or `)`" } else { "`,` or `]`" };
        let (mut elements, mut expands) = (Vec::new(), false);
        while !self.at_bracket_end() {
            let mut element = self.expression();
            expands = closer == CloseParen && self.eat(Ellipsis);
            if expands && !self.at_bracket_end() {
                self.expected_because("`)`", "Only the last argument can have `...` after it, with no comma.");
            }
            if self.eat(Comma) || self.at_bracket_end() {
                elements.push(element);
                continue;
            }
            self.spoil(&mut element, wanted);
            elements.extend([element, self.missing()]);
            // Most likely a comma was forgotten at the end of the line before.
            let starts_element = matches!(self.token.kind, Word | Number | OpenQuote | OpenBrace | OpenParen);
            if !(starts_element && self.starts_line()) {
                self.skip_until(|parser| parser.at(Comma) || parser.at_bracket_end());
                self.eat(Comma);
            }
        }
        if !self.at(closer) {
            elements.push(self.missing());
        }
        self.close(opener, closer, outer);
        (elements, expands)
    }

    pub(super) fn object(&mut self) -> ExprKind {
        let opener = self.token.span;
        let outer = self.open(CloseBrace, false);
        let first = if self.at(Newline) { self.next_line.first } else { self.token };
        if self.source(first.span) == "for" {
            self.scope.skips_newlines = true;
            self.eat(Newline);
            return self.for_expression(opener, CloseBrace, outer);
        }
        let mut entries = Vec::new();
        loop {
            self.scope.fence = outer.fence;
            if self.at(Newline) && !(self.recovery.trusts_indentation && self.next_line_is_outside()) {
                self.advance();
                if self.recovery.muted && self.item_opening(self.token) == Some(Assign) {
                    self.unmute();
                }
            }
            if self.at_bracket_end() && (self.at_line_end() || self.scope.awaits(self.token.kind)) {
                break;
            }
            self.entry(&mut entries);
        }
        if !self.at(CloseBrace) {
            entries.push(self.lost_entry());
        }
        self.close(opener, CloseBrace, outer);
        ExprKind::Object(entries)
    }

    fn entry(&mut self, entries: &mut Vec<ObjectEntry>) {
        let (indent, starts_line) = (self.indent, self.starts_line());
        self.scope.fence = indent;
        if self.at(Comma) || self.at_bracket_end() {
            self.expected("a key or `}`");
            self.advance();
            return entries.push(self.lost_entry());
        }
        let mut key = self.expression();
        if matches!(key.kind, ExprKind::Variable(_) | ExprKind::Null | ExprKind::Bool(_)) {
            key.kind = ExprKind::String(self.source(key.span).into());
        }
        let at_entry_end = |parser: &Self| parser.at(Comma) || parser.at_bracket_end();
        let (value, whole) = if self.eat(Assign) || self.eat(Colon) {
            let mut value = self.expression();
            let whole = at_entry_end(self);
            if !whole {
                self.spoil(&mut value, "`,`, `}` or a new line");
            }
            (value, whole)
        } else {
            let detail = if self.at(OpenBrace) { "An object holds no blocks: write `name = { ... }`." } else { "" };
            self.expected_because("`=` after the key", detail);
            (Expr { span: Span::empty(key.span.end), kind: ExprKind::Missing }, false)
        };
        entries.push(ObjectEntry { key, value });
        if !whole {
            self.skip_until(at_entry_end);
        }
        if self.recovery.muted && starts_line && self.skip_continuation(indent) || !whole {
            entries.push(self.lost_entry());
        }
        self.eat(Comma);
    }

    fn lost_entry(&mut self) -> ObjectEntry {
        let key = self.missing();
        ObjectEntry { value: Expr { span: Span::empty(key.span.end), kind: ExprKind::Missing }, key }
    }

    fn for_expression(&mut self, opener: Span, closer: TokenKind, outer: Scope) -> ExprKind {
        let Some(head) = self.for_head() else {
            self.close(opener, closer, outer);
            return ExprKind::Missing;
        };
        let first = self.after(Colon, "`:`");
        let (key, mut value) = match closer {
            CloseBrace => (Some(first), self.after(Arrow, "`=>`")),
            _ => (None, first),
        };
        let grouped = key.is_some() && self.eat(Ellipsis);
        if self.at(Arrow) || self.at(Ellipsis) {
            self.expected_because("`if` or the end of the `for` expression", FOR_FORMS);
            value.kind = ExprKind::Missing;
        }
        let mut condition = self.at_word("if").then(|| {
            self.advance();
            self.expression()
        });
        if !self.at(closer) && condition.is_none() {
            condition = Some(self.missing());
        }
        self.close(opener, closer, outer);
        ExprKind::For(Box::new(ForExpr { head, key, value, grouped, condition }))
    }

    /// The expression after a `separator` in a `for` expression.
    fn after(&mut self, separator: TokenKind, wanted: &str) -> Expr {
        if self.eat(separator) {
            return self.expression();
        }
        self.expected_because(wanted, FOR_FORMS);
        self.missing()
    }

    /// Reads from the word `for` to the end of the collection.
    pub(super) fn for_head(&mut self) -> Option<ForHead> {
        self.advance();
        let first = self.for_variable()?;
        let (key, value) = if self.eat(Comma) { (Some(first), self.for_variable()?) } else { (None, first) };
        if !self.at_word("in") {
            self.expected("`in`");
            return None;
        }
        self.advance();
        Some(ForHead { key, value, collection: self.expression() })
    }

    fn for_variable(&mut self) -> Option<Ident> {
        if self.at(Word) {
            return Some(self.ident());
        }
        let detail = if self.at(Assign) { "To use `for` as the first key of an object, put it in quotes." } else { "" };
        self.expected_because("a variable name after `for`", detail);
        None
    }
}
