//! JSON strings as templates and as bare expressions, with spans that allow for JSON's escapes.

use super::language::Strings;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Span};
use crate::syntax::spans::Mover;
use crate::syntax::tree::*;
use crate::syntax::{is_identifier, parse_expression, parse_template};

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub path: &'a FilePath,
    pub text: &'a str,
}

impl Source<'_> {
    pub fn location(self, span: Span) -> Location {
        Location { path: self.path.clone(), span }
    }

    pub fn error(self, span: Span, summary: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::Syntax, self.location(span), summary)
    }

    /// Replaces each string in a JSON value with what it says.
    pub fn interpret(self, value: &mut Expr, strings: Strings, errors: &mut Vec<Diagnostic>) {
        match (&mut value.kind, strings) {
            (_, Strings::Literal) => {}
            (ExprKind::Object(entries), Strings::Requirement) => {
                for entry in entries {
                    if entry.has_key("configuration_aliases") {
                        self.interpret(&mut entry.value, Strings::Bare, errors);
                    }
                }
            }
            (_, Strings::Requirement) => {}
            (ExprKind::Tuple(elements), _) => {
                elements.iter_mut().for_each(|element| self.interpret(element, strings, errors))
            }
            (ExprKind::Object(entries), _) => {
                for ObjectEntry { key, value } in entries {
                    // This object may prove to be a block, in which this key is a comment.
                    let mut ignored = Vec::new();
                    let errors =
                        if key.as_string().is_some_and(|key| key == "//") { &mut ignored } else { &mut *errors };
                    self.interpret(key, strings, errors);
                    self.interpret(value, strings, errors);
                    if let ExprKind::Variable(word) = &key.kind {
                        key.kind = ExprKind::String(word.clone());
                    }
                }
            }
            (ExprKind::String(text), Strings::Template) if !text.contains('{') => {}
            (ExprKind::String(text), _) => *value = self.parse(text, value.span, strings, errors),
            _ => {}
        }
    }

    fn parse(self, text: &str, span: Span, strings: Strings, errors: &mut Vec<Diagnostic>) -> Expr {
        let parse = if strings == Strings::Bare { parse_expression } else { parse_template };
        let (mut expr, found) = parse(self.path, text);
        // A list or a map must be JSON's own: in a string, Terraform reads only references and types.
        if strings == Strings::Bare && matches!(expr.kind, ExprKind::Tuple(_) | ExprKind::Object(_)) {
            return Expr { span, kind: ExprKind::String(text.into()) };
        }
        let marks = self.escapes(span);
        let mover = Mover(|offset: u32| {
            let (decoded, raw) = marks[marks.partition_point(|(decoded, _)| *decoded <= offset) - 1];
            raw + (offset - decoded)
        });
        mover.expr(&mut expr);
        if strings == Strings::Template {
            expr.span = span;
        }
        for mut error in found {
            mover.span(&mut error.location.span);
            errors.push(error);
        }
        expr
    }

    /// For the start of a string and the end of each escape in it: the offset once decoded, and that in the file.
    fn escapes(self, string: Span) -> Vec<(u32, u32)> {
        let (mut decoded, mut raw) = (0, string.start as usize + 1);
        let mut marks = vec![(0, raw as u32)];
        let text = &self.text[..string.end as usize];
        let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
        while let Some(plain) = text[raw..].find('\\') {
            let at = raw + plain;
            let (written, means) =
                match char::decode_utf16([unit(at), unit(at + 6)].into_iter().map_while(|unit| unit)).next() {
                    None => (2, 1),
                    Some(character) => {
                        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
                        (6 * character.len_utf16(), character.len_utf8())
                    }
                };
            (decoded, raw) = (decoded + plain + means, at + written);
            marks.push((decoded as u32, raw as u32));
        }
        marks
    }
}

/// For a value that was read as a template before it was known to be in a block. Only an iterator's name changes.
pub(super) fn reinterpret(value: &mut Expr, strings: Strings) {
    if let Some(word) = value.as_string().filter(|word| strings == Strings::Bare && is_identifier(word)) {
        let span = Span { start: value.span.start + 1, end: value.span.end - 1 };
        *value = Expr { span, kind: ExprKind::Variable(word.clone()) };
    }
}
