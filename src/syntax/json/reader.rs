//! JSON text as an expression of literals. jsonc-parser reads the tokens; the structure is read here, as its own
//! parser stops at the first mistake.

use std::borrow::Cow;
use std::sync::LazyLock;

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseStringErrorKind, Scanner, ScannerOptions};
use regex::{Captures, Regex};

use super::strings::Source;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::limits;
use crate::syntax::lexer;
use crate::syntax::tree::*;

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The file's value. It is `Missing` if the brackets do not pair up, as nothing can then be placed for certain.
pub(super) fn read(source: Source) -> (Expr, Vec<Diagnostic>) {
    read_part(source, Span::new(lexer::content_start(source.text), source.text.len()), 0)
}

/// The value that fills `part`, which lies in `depth` brackets.
pub(super) fn read_part(source: Source, part: Span, depth: usize) -> (Expr, Vec<Diagnostic>) {
    let text = without_lone_surrogates(&source.text[..part.end as usize]);
    let start = Span::empty(part.start);
    let mut reader = Reader {
        source,
        text: &text,
        lexeme: Lexeme::End,
        span: start,
        previous: start,
        line_end: 0,
        errors: Vec::new(),
        muted: false,
        unbalanced: false,
        reported_limit: false,
    };
    reader.advance();
    let mut root = reader.value(depth);
    if reader.lexeme != Lexeme::End {
        reader.muted = !reader.errors.is_empty();
        reader.expected("the end of the file");
        reader.unbalanced = true;
    }
    if root.kind == ExprKind::Null {
        reader.error(root.span, "Expected a JSON object here");
    }
    if reader.unbalanced {
        root.kind = ExprKind::Missing;
    }
    (root, reader.errors)
}

/// Terraform reads half of a surrogate pair as U+FFFD, where jsonc-parser refuses it. Offsets stay as they are.
fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\\\\|\\u(?i-u:d[89ab][0-9a-f]{2})\\u(?i-u:d[c-f][0-9a-f]{2})|(\\u(?i-u:d[89a-f][0-9a-f]{2}))";
        Regex::new(pattern).expect("the pattern is valid")
    });
    if !text.contains("\\ud") && !text.contains("\\uD") {
        return Cow::Borrowed(text);
    }
    ESCAPE.replace_all(text, |found: &Captures| found.get(1).map_or(&found[0], |_| "\\ufffd").to_owned())
}

#[derive(PartialEq)]
enum Lexeme<'a> {
    Token(Token<'a>),
    /// Text that is no token, and why.
    Broken(&'static str),
    End,
}

struct Reader<'a> {
    source: Source<'a>,
    text: &'a str,
    lexeme: Lexeme<'a>,
    span: Span,
    previous: Span,
    /// No token runs past the end of its line.
    line_end: usize,
    errors: Vec<Diagnostic>,
    /// A mistake has been reported, and no sound element has come since.
    muted: bool,
    unbalanced: bool,
    reported_limit: bool,
}

impl<'a> Reader<'a> {
    fn advance(&mut self) -> Span {
        self.previous = self.span;
        let rest = self.text[self.span.end as usize..].trim_start_matches([' ', '\t', '\r', '\n']);
        let start = self.text.len() - rest.len();
        if start >= self.line_end {
            self.line_end = start + memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len());
        }
        let (lexeme, length) = scan(&self.text[start..self.line_end]);
        (self.lexeme, self.span) = (lexeme, Span::new(start, start + length));
        self.previous
    }

    fn at(&self, token: &Token) -> bool {
        matches!(&self.lexeme, Lexeme::Token(current) if current == token)
    }

    fn at_end_of_list(&self) -> bool {
        matches!(self.lexeme, Lexeme::End | Lexeme::Token(Token::CloseBrace | Token::CloseBracket))
    }

    /// Whether the current token is a string with a colon after it.
    fn at_key(&self) -> bool {
        matches!(self.lexeme, Lexeme::Token(Token::String(_)))
            && self.text[self.span.end as usize..].trim_start_matches([' ', '\t', '\r', '\n']).starts_with(':')
    }

    fn error(&mut self, span: Span, summary: &str) {
        if !std::mem::replace(&mut self.muted, true) {
            self.errors.push(self.source.error(span, summary));
        }
    }

    fn expected(&mut self, wanted: &str) {
        match self.lexeme {
            Lexeme::Broken(reason) => self.error(self.span, reason),
            Lexeme::End => self.error(self.previous, &format!("Expected {wanted}, but the file ends here")),
            Lexeme::Token(_) => self.error(self.span, &format!("Expected {wanted} here")),
        }
    }

    fn missing(&self) -> Expr {
        Expr { span: Span::empty(self.previous.end), kind: ExprKind::Missing }
    }

    fn value(&mut self, depth: usize) -> Expr {
        let start = self.span;
        let kind = match &self.lexeme {
            Lexeme::Token(Token::OpenBrace | Token::OpenBracket) => {
                let kind = self.collection(depth + 1);
                return Expr { span: start.cover(self.previous), kind };
            }
            Lexeme::Token(Token::String(text)) if !self.at_key() => ExprKind::String(text.as_ref().into()),
            Lexeme::Token(Token::Boolean(value)) => ExprKind::Bool(*value),
            Lexeme::Token(Token::Null) => ExprKind::Null,
            Lexeme::Token(Token::Number(number)) => match number.strip_prefix('-') {
                None => ExprKind::Number((*number).into()),
                Some(digits) => {
                    let span = Span { start: start.start + 1, ..start };
                    ExprKind::Unary(
                        UnaryOperator::Negate,
                        Box::new(Expr { span, kind: ExprKind::Number(digits.into()) }),
                    )
                }
            },
            Lexeme::Broken(reason) => {
                self.error(start, reason);
                ExprKind::Missing
            }
            _ => {
                self.error(self.previous, "Expected a JSON value after this");
                return self.missing();
            }
        };
        Expr { span: self.advance(), kind }
    }

    fn collection(&mut self, depth: usize) -> ExprKind {
        if depth > limits::NESTING {
            self.skip_too_deep();
            ExprKind::Missing
        } else if self.at(&Token::OpenBrace) {
            let lost = |key: Expr| ObjectEntry { value: key.clone(), key };
            ExprKind::Object(self.list(&Token::CloseBrace, |reader| reader.entry(depth), lost))
        } else {
            let element = |reader: &mut Self| Some(reader.value(depth)).filter(|value| !value.span.is_empty());
            ExprKind::Tuple(self.list(&Token::CloseBracket, element, |missing| missing))
        }
    }

    /// The elements from the current bracket to its `closer`. `element` gives nothing only if it took no token.
    fn list<T>(
        &mut self,
        closer: &Token,
        element: impl Fn(&mut Self) -> Option<T>,
        lost: impl Fn(Expr) -> T,
    ) -> Vec<T> {
        let opener = self.advance();
        let mut elements = Vec::new();
        while !self.at_end_of_list() {
            let errors = self.errors.len();
            let Some(next) = element(self) else {
                self.advance();
                elements.push(lost(self.missing()));
                continue;
            };
            elements.push(next);
            if self.at(&Token::Comma) {
                self.muted &= self.errors.len() > errors || matches!(closer, Token::CloseBracket);
                let comma = self.advance();
                if self.at(closer) {
                    self.error(comma, "JSON allows no comma after the last element");
                }
            } else if !self.at_end_of_list() {
                self.expected(&format!("`,` or `{}`", closer.as_str()));
            }
        }
        if self.at(closer) {
            self.advance();
        } else {
            self.muted = self.errors.iter().any(|error| error.code == Code::Syntax);
            self.error(opener, &format!("This `{}` is never closed", &self.text[opener.range()]));
            self.unbalanced = true;
        }
        elements
    }

    fn entry(&mut self, depth: usize) -> Option<ObjectEntry> {
        let Lexeme::Token(Token::String(name)) = &self.lexeme else {
            self.expected("a property name in double quotes");
            let opens = self.at(&Token::OpenBrace) || self.at(&Token::OpenBracket);
            let skipped = opens.then(|| Expr { kind: ExprKind::Missing, ..self.value(depth) })?;
            return Some(ObjectEntry { key: skipped, value: self.missing() });
        };
        let mut key = Expr { kind: ExprKind::String(name.as_ref().into()), span: self.advance() };
        if !self.at(&Token::Colon) {
            self.error(key.span, "Expected `:` and a value after this name");
            key.kind = ExprKind::Missing;
            return Some(ObjectEntry { key, value: self.missing() });
        }
        self.advance();
        Some(ObjectEntry { key, value: self.value(depth) })
    }

    fn skip_too_deep(&mut self) {
        if !std::mem::replace(&mut self.reported_limit, true) {
            self.errors.push(crate::syntax::parser::too_deep(self.source.location(self.span)));
        }
        let mut open = 0;
        loop {
            open += isize::from(self.at(&Token::OpenBrace) || self.at(&Token::OpenBracket));
            open -= isize::from(self.at_end_of_list());
            self.advance();
            if open == 0 || self.lexeme == Lexeme::End {
                return;
            }
        }
    }
}

/// The token that `line` starts with, and its length.
fn scan(line: &str) -> (Lexeme<'_>, usize) {
    const NOT_JSON: &str = "This is not valid JSON";
    if let Some(space) = line.chars().next().filter(|first| first.is_whitespace() || first.is_control()) {
        return (Lexeme::Broken("JSON does not allow this kind of space"), space.len_utf8());
    }
    let mut scanner = Scanner::new(line, &STRICT);
    let reason = match scanner.scan() {
        Ok(None) => return (Lexeme::End, 0),
        Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {
            "JSON has no comments; a `\"//\"` property serves as one"
        }
        Ok(Some(Token::Word(_))) => "A JSON string needs double quotes",
        Ok(Some(Token::String(_))) if line.as_bytes()[..scanner.token_end()].iter().any(|byte| *byte < b' ') => {
            "A tab or another control character in a JSON string must be escaped"
        }
        Ok(Some(token)) => return (Lexeme::Token(token), scanner.token_end()),
        Err(error) => {
            let reason = match error.kind() {
                ParseErrorKind::String(ParseStringErrorKind::UnterminatedStringLiteral) => {
                    "This string is never closed"
                }
                ParseErrorKind::String(_) => "This string has an escape that JSON does not allow",
                ParseErrorKind::SingleQuotedStringsNotAllowed => "A JSON string needs double quotes",
                _ => NOT_JSON,
            };
            return (Lexeme::Broken(reason), line.len());
        }
    };
    (Lexeme::Broken(reason), scanner.token_end())
}
