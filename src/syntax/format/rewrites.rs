//! The changes that `terraform fmt` makes besides spacing.

use crate::diagnostic::Span;
use crate::syntax::tree::*;
use crate::syntax::{Token, TokenKind, quote, tokens};

/// The text with labels quoted, lone interpolations unwrapped and old type constraints renewed, if any is.
pub(super) fn apply(text: &str, body: &Body) -> Option<String> {
    let mut rewriter = Rewriter { text, output: String::new(), copied: 0 };
    for item in &body.items {
        rewriter.item(item, item.name().name == "variable");
    }
    (rewriter.copied > 0).then(|| rewriter.output + &text[rewriter.copied..])
}

struct Rewriter<'a> {
    text: &'a str,
    output: String,
    copied: usize,
}

impl Rewriter<'_> {
    fn replace(&mut self, span: Span, replacement: &str) {
        if self.text[span.range()] != *replacement {
            self.output.extend([&self.text[self.copied..span.start as usize], replacement]);
            self.copied = span.end as usize;
        }
    }

    fn item(&mut self, item: &Item, is_variable: bool) {
        match item {
            Item::Attribute(attribute) => self.unwrap_interpolation(&attribute.value),
            Item::Block(block) => {
                self.quote_labels(block);
                for item in &block.body.items {
                    match item.as_attribute().filter(|attribute| is_variable && attribute.name.name == "type") {
                        Some(constraint) => self.renew_type(constraint.value.span),
                        None => self.item(item, false),
                    }
                }
            }
        }
    }

    /// As in Terraform, a comment before the last label is lost. A label with `$` or `%` in it, which Terraform
    /// deletes, is kept.
    fn quote_labels(&mut self, block: &Block) {
        let labels: String = block.labels.iter().flat_map(|label| [" ".to_owned(), quote(&label.name)]).collect();
        self.replace(Span { start: block.kind.span.end, end: block.header().end }, &labels);
    }

    fn renew_type(&mut self, span: Span) {
        let renewed = match &self.text[span.range()] {
            "\"string\"" => "string",
            "\"list\"" => "list(string)",
            "\"map\"" => "map(string)",
            "list" => "list(any)",
            "map" => "map(any)",
            "set" => "set(any)",
            _ => return,
        };
        self.replace(span, renewed);
    }

    fn unwrap_interpolation(&mut self, value: &Expr) {
        let ExprKind::Template(parts) = &value.kind else { return };
        let [TemplatePart { kind: TemplatePartKind::Interpolation(_), .. }] = parts.as_slice() else { return };
        let source = &self.text[value.span.range()];
        let all: Vec<Token> = tokens(source).collect();
        let [_, _, inside @ .., _, _] = all.as_slice() else { return };
        let is_code = |token: &Token| token.kind != TokenKind::Newline;
        let (Some(first), Some(last)) = (inside.iter().position(is_code), inside.iter().rposition(is_code)) else {
            return;
        };
        if has_sequence_outside_quotes(inside) {
            return;
        }
        // A line comment owns the line ending after it.
        let inside = &inside[first..=last + usize::from(inside[last].kind == TokenKind::LineComment)];
        let breaks_line =
            inside.windows(2).any(|pair| pair[1].kind == TokenKind::Newline && pair[0].kind != TokenKind::LineComment);
        let (first, last) = (inside[0], inside[inside.len() - 1]);
        let inner = &source[first.span.cover(last.span).range()];
        if breaks_line && (first.kind, last.kind) != (TokenKind::OpenParen, TokenKind::CloseParen) {
            self.replace(value.span, &format!("({inner})"));
        } else {
            self.replace(value.span, inner);
        }
    }
}

/// Terraform leaves the wrapper on a heredoc that has a sequence in it.
fn has_sequence_outside_quotes(tokens: &[Token]) -> bool {
    let mut quotes = 0;
    tokens.iter().any(|token| {
        quotes += i32::from(token.kind == TokenKind::OpenQuote) - i32::from(token.kind == TokenKind::CloseQuote);
        quotes == 0 && token.kind == TokenKind::CloseSequence
    })
}
