//! Bodies: arguments and blocks, a line at a time.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Parser, Scope, recovery};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Span};
use crate::syntax::lexer::{self, TokenKind::*};
use crate::syntax::tree::*;

/// How much text may be read twice before the rest of a file is given up. Each unclosed block costs a reading of all
/// that follows it, so without a bound a file of them would take quadratic time.
fn rereading_budget(text: &str) -> usize {
    2 * text.len() + (1 << 20)
}

/// Where a block's body ends.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Braces,
    /// The header is broken, so the body is whatever is indented under it.
    Indented,
}

impl Parser<'_> {
    pub(super) fn file(&mut self, mut known: impl FnMut(u32) -> Option<Item>) -> Body {
        let mut body = Body { span: Span::new(0, self.text.len()), ..Body::default() };
        let mut reread = 0;
        self.next_line = self.line_from(lexer::content_start(self.text));
        self.token.kind = Newline;
        while self.eat(Newline) && !self.at(End) {
            self.recovery = recovery::State::default();
            if reread > rereading_budget(self.text) {
                self.limit_exceeded(self.token.span, "Too many blocks are left open to read further".to_owned());
                body.damaged = true;
                break;
            }
            if let Some(item) = known(self.token.span.start) {
                self.token.span = item.span();
                self.advance();
                body.items.push(item);
                continue;
            }
            let (line, items, errors) = (self.next_line, body.items.len(), self.errors.len());
            self.item(&mut body);
            if self.recovery.ran_off_end {
                reread += self.text.len() - line.first.start();
                body.items.truncate(items);
                self.errors.truncate(errors);
                let endless_heredoc = self.recovery.endless_heredoc;
                self.recovery = recovery::State { trusts_indentation: true, endless_heredoc, ..Default::default() };
                (self.next_line, self.token, self.indent) = (line, line.first, line.indent);
                self.item(&mut body);
                // A comment or a heredoc that is never closed may have swallowed whole blocks.
                body.damaged |= self.at(End);
            }
        }
        drop_repeated_arguments(self.path, &mut body, &mut self.errors);
        body
    }

    /// Reads an argument or a block, up to the end of its last line.
    fn item(&mut self, body: &mut Body) {
        let indent = self.indent;
        self.scope.fence = indent;
        self.unmute();
        if self.at(Word) {
            let name = self.ident();
            let item = if self.eat(Assign) { self.attribute(name) } else { self.block(name, indent, body) };
            body.items.push(item);
        } else if self.at(CloseBrace) {
            self.error(self.token.span, "This `}` closes nothing", "Remove it, or add the `{` that it belongs to.");
            self.advance();
            disown_stranded_items(self.text, body);
        } else {
            let detail = if self.at(OpenQuote) { "The name of an argument is written without quotes." } else { "" };
            self.expected_because("an argument or a block", detail);
            body.damaged = true;
        }
        if !self.at_line_end() {
            self.expected_because("a new line", "Each argument, block and closing brace goes on a line of its own.");
            self.skip_line();
            body.damaged = true;
        }
        if self.recovery.muted {
            self.scope.fence = indent;
            body.damaged |= self.skip_continuation(indent);
        }
    }

    fn skip_line(&mut self) {
        self.skip_until(|parser| parser.at(CloseBrace) && parser.recovery.trusts_indentation && parser.scope.depth > 0);
    }

    /// Skips the lines that hang under a broken one, and the bracket that closes them. Returns whether there were any.
    pub(super) fn skip_continuation(&mut self, indent: usize) -> bool {
        let mut skipped = false;
        while self.at(Newline) {
            let line = self.next_line;
            let closes = match line.first.kind {
                End => break,
                CloseBrace => skipped,
                other => other.bracket_change() < 0 && !self.scope.awaits(other),
            };
            if line.indent < indent || line.indent == indent && !closes {
                break;
            }
            self.advance();
            self.skip_until(|_| false);
            skipped = true;
            if line.indent == indent {
                break;
            }
        }
        skipped
    }

    fn attribute(&mut self, name: Ident) -> Item {
        let mut value = self.expression();
        if self.at(Comma) {
            self.expected_because("a new line", "Arguments are separated by line breaks, not by commas.");
        } else if !self.at_line_end() && !self.at(CloseBrace) {
            self.spoil(&mut value, "an operator or a new line");
        }
        Item::Attribute(Arc::new(Attribute { span: name.span.cover(value.span), name, value }))
    }

    /// Reads what follows a word that has no `=` after it.
    fn block(&mut self, kind: Ident, indent: usize, parent: &mut Body) -> Item {
        let mut labels = Vec::new();
        while self.at(Word) || self.at(OpenQuote) {
            labels.push(if self.at(Word) { self.ident() } else { self.label() });
        }
        let body = if self.at(OpenBrace) {
            self.braced_body(indent)
        } else {
            parent.damaged = true;
            let brace_below = self.at(Newline) && self.next_line.first.kind == OpenBrace;
            let body_below = brace_below || self.at(Newline) && self.next_line.indent > indent;
            match (brace_below, labels.is_empty()) {
                (true, _) => self.expected_because("`{`", "A block's opening brace goes on the line of its header."),
                (_, true) => self.expected(&format!("`=` or `{{` after `{}`", kind.name)),
                _ => self.expected_because("`{`", "A block needs a body in braces; an argument needs `=`."),
            }
            if labels.is_empty() && !body_below {
                let value = Expr { span: Span::empty(kind.span.end), kind: ExprKind::Missing };
                return Item::Attribute(Arc::new(Attribute { span: kind.span, name: kind, value }));
            }
            if brace_below {
                self.advance();
            }
            self.skip_until(|parser| parser.at(OpenBrace) || parser.at(CloseBrace));
            let mut body = if self.at(OpenBrace) {
                self.braced_body(indent)
            } else {
                let mut body = Body { span: Span::empty(self.previous.end), ..Body::default() };
                self.lines(&mut body, indent, Extent::Indented);
                body
            };
            body.damaged = true;
            body
        };
        Item::Block(Arc::new(Block { span: kind.span.cover(body.span), kind, labels, body }))
    }

    fn label(&mut self) -> Ident {
        let Expr { span, kind } = self.term();
        let name = match kind {
            ExprKind::String(name) => name,
            _ => {
                self.error(span, "A block label must be plain text", "It cannot contain `${...}` or `%{...}`.");
                self.source(span).trim_matches('"').into()
            }
        };
        Ident { name, span }
    }

    fn braced_body(&mut self, indent: usize) -> Body {
        if let Some(span) = self.skip_if_too_deep() {
            return Body { span, damaged: true, ..Body::default() };
        }
        let mut body = Body { span: self.advance(), ..Body::default() };
        if self.at_line_end() {
            self.lines(&mut body, indent, Extent::Braces);
            return body;
        }
        let detail = "A block on one line holds at most one argument. Otherwise, start a new line after `{`.";
        if self.at(Word) {
            let name = self.ident();
            self.scope.depth += 1;
            if self.eat(Assign) {
                body.items.push(self.attribute(name));
            } else {
                self.expected_because("`=`", detail);
                body.damaged = true;
            }
            self.scope.depth -= 1;
        }
        if !self.at(CloseBrace) {
            self.expected_because("`}`", detail);
            self.skip_until(|parser| parser.at(CloseBrace));
            body.damaged = true;
        }
        if self.at(CloseBrace) {
            body.span.end = self.advance().end;
        } else {
            self.lines(&mut body, indent, Extent::Indented);
        }
        body
    }

    /// Reads the lines of a block whose header is indented by `indent`, and its closing brace.
    fn lines(&mut self, body: &mut Body, indent: usize, extent: Extent) {
        let (opener, outer) = (body.span, self.scope);
        if outer.depth >= crate::limits::NESTING {
            return;
        }
        self.scope = Scope { depth: outer.depth + 1, ..outer };
        // What hangs under a broken header may as well be the rest of a list, so its mistakes are not real.
        let was_guessing = self.recovery.guessing;
        self.recovery.guessing |= extent == Extent::Indented;
        while !self.at(CloseBrace) && !self.at(End) && !self.next_line_leaves(body, indent, extent) {
            self.advance();
            if !self.at(CloseBrace) && !self.at(End) {
                self.item(body);
            }
        }
        self.scope = outer;
        if self.at(CloseBrace) {
            // An error in the last line stays in the block, unless it is about this very brace.
            if self.starts_line() {
                self.unmute();
            }
            body.span.end = self.advance().end;
        } else if extent == Extent::Braces {
            self.unclosed(opener);
            body.damaged = true;
            // Up to the line that follows, so that a cursor on a blank line is still in the block.
            let next = if self.at(End) { self.token } else { self.next_line.first };
            let gap = &self.text[self.previous.end as usize..next.start()];
            let kept = if next.kind == End { gap.len() } else { gap.rfind('\n').unwrap_or(0) };
            self.previous.end += gap[..kept].trim_end_matches('\r').len() as u32;
            body.span.end = self.previous.end;
        } else {
            body.span.end = self.previous.end;
        }
        self.recovery.guessing = was_guessing;
        drop_repeated_arguments(self.path, body, &mut self.errors);
    }

    /// Whether, by its indentation, the next line is not in the block.
    fn next_line_leaves(&self, body: &Body, indent: usize, extent: Extent) -> bool {
        let line = self.next_line;
        match (extent, line.first.kind) {
            (Extent::Braces, _) if !self.recovery.trusts_indentation => false,
            (Extent::Indented, CloseBrace) if body.items.is_empty() && self.scope.depth > 1 => line.indent <= indent,
            (_, CloseBrace) => line.indent < indent,
            (Extent::Indented, _) => line.indent <= indent,
            // An argument at the margin is more likely in a block that is not indented than outside all blocks.
            (Extent::Braces, _) => {
                line.indent <= indent && self.item_opening(line.first).is_some_and(|next| next != Assign || indent > 0)
            }
        }
    }
}

/// After a stray `}` at the top level: the indented items before it were meant for a block that was closed too soon.
fn disown_stranded_items(text: &str, body: &mut Body) {
    while body.items.last().is_some_and(|item| text[..item.span().start as usize].ends_with([' ', '\t'])) {
        body.items.pop();
    }
    if let Some(Item::Block(block)) = body.items.last_mut() {
        Arc::make_mut(block).body.damaged = true;
    }
    body.damaged = true;
}

/// Keeps the first of the arguments with one name, and reports the others.
pub(in crate::syntax) fn drop_repeated_arguments(path: &FilePath, body: &mut Body, errors: &mut Vec<Diagnostic>) {
    // Most bodies are small and right, and comparing every pair is then cheaper than hashing.
    let is_repeated = |(index, item): (usize, &Item)| {
        item.as_attribute().is_some() && body.items[..index].iter().any(|other| other.name().name == item.name().name)
    };
    if body.items.len() <= 24 && !body.items.iter().enumerate().any(is_repeated) {
        return;
    }
    let location = |span| Location { path: path.clone(), span };
    let is_lone_word = |attribute: &Attribute| attribute.span == attribute.name.span;
    let mut first = FxHashMap::default();
    for Attribute { name, .. } in body.attributes().map(Arc::as_ref).filter(|attribute| !is_lone_word(attribute)) {
        match first.entry(name.name.clone()) {
            Entry::Vacant(entry) => drop(entry.insert(name.span)),
            Entry::Occupied(entry) => errors.push(
                Diagnostic::error(
                    Code::Syntax,
                    location(name.span),
                    format!("`{}` is set twice", name.name.escape_debug()),
                )
                .with_detail("An argument may be set only once in a block.")
                .with_related(location(*entry.get()), "It is first set here"),
            ),
        }
    }
    body.items.retain(|item| match item {
        Item::Attribute(attribute) => {
            *first.entry(attribute.name.name.clone()).or_insert(attribute.name.span) == attribute.name.span
        }
        Item::Block(_) => true,
    });
}
