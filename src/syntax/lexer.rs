//! One token at a time, from any offset. The caller knows whether it is in code or in a template.

use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword: HCL reserves none.
    Word,
    Number,
    /// `#` or `//`, up to the line ending.
    LineComment,
    BlockComment,
    /// A `/*` with no `*/`, and all the text after it.
    UnclosedComment,
    Newline,
    OpenBrace,
    CloseBrace,
    OpenBracket,
    CloseBracket,
    OpenParen,
    CloseParen,
    OpenQuote,
    CloseQuote,
    /// `<<EOT` or `<<-EOT`, with its line ending.
    OpenHeredoc,
    /// The line that ends a heredoc, without its line ending.
    CloseHeredoc,
    /// Literal text in a template, no further than the end of its line.
    Text,
    /// `${` or `${~`.
    OpenInterpolation,
    /// `%{` or `%{~`.
    OpenDirective,
    /// The `}` or `~}` that ends an interpolation or a directive.
    CloseSequence,
    Assign,
    Arrow,
    Comma,
    Dot,
    Ellipsis,
    Colon,
    DoubleColon,
    Question,
    Bang,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    /// A character that means nothing in HCL.
    Invalid,
    End,
}

impl TokenKind {
    pub fn is_comment(self) -> bool {
        matches!(self, Self::LineComment | Self::BlockComment | Self::UnclosedComment)
    }

    /// 1 for a bracket, `${` or `%{` that opens, -1 for one that closes, and otherwise 0.
    pub fn bracket_change(self) -> isize {
        match self {
            Self::OpenBrace | Self::OpenBracket | Self::OpenParen | Self::OpenInterpolation | Self::OpenDirective => 1,
            Self::CloseBrace | Self::CloseBracket | Self::CloseParen | Self::CloseSequence => -1,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

impl Token {
    pub(super) fn new(kind: TokenKind, start: usize, end: usize) -> Self {
        Self { kind, span: Span::new(start, end) }
    }

    pub(super) fn start(self) -> usize {
        self.span.start as usize
    }

    pub(super) fn end(self) -> usize {
        self.span.end as usize
    }
}

/// What ends a template, and whether backslashes escape in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Delimiter<'a> {
    Quote,
    Heredoc(&'a str),
    /// A template file, or a JSON string.
    None,
}

impl<'a> Delimiter<'a> {
    /// The delimiter that an `OpenQuote` or `OpenHeredoc` calls for.
    pub fn opened_by(token: Token, text: &'a str) -> Self {
        match token.kind {
            TokenKind::OpenHeredoc => Self::Heredoc(text[token.span.range()].trim_start_matches(['<', '-']).trim_end()),
            _ => Self::Quote,
        }
    }
}

/// Where the text starts, after any byte order mark.
pub(super) fn content_start(text: &str) -> usize {
    text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len()
}

pub(super) fn skip_blanks(text: &str, mut at: usize) -> usize {
    while matches!(text.as_bytes().get(at), Some(b' ' | b'\t')) {
        at += 1;
    }
    at
}

/// The first token of code at or after `from`.
pub(super) fn code(text: &str, from: usize) -> Token {
    use TokenKind::*;
    let start = skip_blanks(text, from);
    let rest = &text.as_bytes()[start..];
    let (kind, length) = match rest {
        [] => (End, 0),
        [b'\n', ..] => (Newline, 1),
        [b'\r', b'\n', ..] => (Newline, 2),
        [b'0'..=b'9', ..] => (Number, number_length(rest)),
        [b'#', ..] | [b'/', b'/', ..] => (LineComment, line_length(rest)),
        [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
            Some(length) => (BlockComment, length + 4),
            None => (UnclosedComment, rest.len()),
        },
        [b'<', b'<', ..] => heredoc_opener_length(&text[start..]).map_or((Less, 1), |length| (OpenHeredoc, length)),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'=', b'=', ..] => (Equal, 2),
        [b'=', b'>', ..] => (Arrow, 2),
        [b'!', b'=', ..] => (NotEqual, 2),
        [b'<', b'=', ..] => (LessOrEqual, 2),
        [b'>', b'=', ..] => (GreaterOrEqual, 2),
        [b'&', b'&', ..] => (And, 2),
        [b'|', b'|', ..] => (Or, 2),
        [b':', b':', ..] => (DoubleColon, 2),
        [b'~', b'}', ..] => (CloseSequence, 2),
        [b'{', ..] => (OpenBrace, 1),
        [b'}', ..] => (CloseBrace, 1),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'"', ..] => (OpenQuote, 1),
        [b'=', ..] => (Assign, 1),
        [b',', ..] => (Comma, 1),
        [b'.', ..] => (Dot, 1),
        [b':', ..] => (Colon, 1),
        [b'?', ..] => (Question, 1),
        [b'!', ..] => (Bang, 1),
        [b'+', ..] => (Plus, 1),
        [b'-', ..] => (Minus, 1),
        [b'*', ..] => (Star, 1),
        [b'/', ..] => (Slash, 1),
        [b'%', ..] => (Percent, 1),
        [b'<', ..] => (Less, 1),
        [b'>', ..] => (Greater, 1),
        _ => match word_length(&text[start..]) {
            0 => (Invalid, text.ceil_char_boundary(start + 1) - start),
            length => (Word, length),
        },
    };
    Token::new(kind, start, start + length)
}

/// The token of a template at `start`. A `Newline` or `End` here means that the delimiter never came.
pub(super) fn template(text: &str, start: usize, delimiter: Delimiter) -> Token {
    use TokenKind::*;
    let rest = &text.as_bytes()[start..];
    if let Delimiter::Heredoc(marker) = delimiter
        && text.as_bytes()[start - 1] == b'\n'
        && let Some(after) = text[start..].trim_start_matches(is_blank).strip_prefix(marker)
        && let after = after.trim_start_matches(is_blank)
        && (after.is_empty() || after.starts_with('\n') || after.starts_with("\r\n"))
    {
        return Token::new(CloseHeredoc, start, text.len() - after.len());
    }
    let quoted = delimiter == Delimiter::Quote;
    let (kind, length) = match rest {
        [] => (End, 0),
        [b'$', b'{', after @ ..] => (OpenInterpolation, 2 + usize::from(after.starts_with(b"~"))),
        [b'%', b'{', after @ ..] => (OpenDirective, 2 + usize::from(after.starts_with(b"~"))),
        [b'"', ..] if quoted => (CloseQuote, 1),
        [b'\n', ..] if quoted => (Newline, 1),
        [b'\r', b'\n', ..] if quoted => (Newline, 2),
        [b'\r', after @ ..] if !after.starts_with(b"\n") => (Invalid, 1),
        _ => (Text, text_length(rest, quoted)),
    };
    Token::new(kind, start, start + length)
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() && !matches!(character, '\n' | '\r')
}

fn text_length(bytes: &[u8], quoted: bool) -> usize {
    let mut at = 0;
    loop {
        at += match bytes[at..] {
            [] | [b'$' | b'%', b'{', ..] => return at,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [b'"' | b'\n' | b'\r', ..] if quoted => return at,
            [b'\\', b'"' | b'\\', ..] if quoted => 2,
            [b'\n', ..] => return at + 1,
            [b'\r', b'\n', ..] => return at + 2,
            [b'\r', ..] => return at,
            _ => 1,
        };
    }
}

/// The length of the identifier that `text` starts with, or 0.
pub(super) fn word_length(text: &str) -> usize {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return 0;
    }
    let ascii = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')).count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|next| next != '-' && !unicode_ident::is_xid_continue(next)).unwrap_or(text.len())
}

/// Like Terraform, takes `1.2.3` as one token, which the parser then refuses.
fn number_length(bytes: &[u8]) -> usize {
    let (mut at, mut end) = (0, 0);
    loop {
        match bytes[at..] {
            [b'0'..=b'9', ..] => {
                at += 1;
                end = at;
            }
            [b'.', ..] | [b'e' | b'E', b'0'..=b'9', ..] => at += 1,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => at += 2,
            _ => return end,
        }
    }
}

fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end - usize::from(bytes[..end].ends_with(b"\r")))
}

fn heredoc_opener_length(text: &str) -> Option<usize> {
    let marker = text.strip_prefix("<<-").unwrap_or(&text[2..]);
    let after = &marker[Some(word_length(marker)).filter(|length| *length > 0)?..];
    let body = after.strip_prefix('\n').or_else(|| after.strip_prefix("\r\n"))?;
    Some(text.len() - body.len())
}
