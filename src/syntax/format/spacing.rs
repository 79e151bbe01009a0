//! Whether a space goes between two tokens on one line.

use crate::syntax::TokenKind::{self, *};

/// `before` is the token ahead of `left`, if it is in the same column; `left_is_in` says that `left` is the word `in`.
pub(super) fn has_space(before: Option<TokenKind>, left: TokenKind, left_is_in: bool, right: TokenKind) -> bool {
    match (left, right) {
        (_, Newline) | (Word, OpenParen | DoubleColon) | (DoubleColon, Word) => false,
        (Dot, _) | (_, Dot | Comma | Ellipsis) => false,
        (Comma, _) => true,
        (Text | OpenQuote | OpenHeredoc, _) | (_, Text | CloseQuote | CloseHeredoc) => false,
        (Word, _) if left_is_in && before == Some(Word) => true,
        (_, OpenBracket) if matches!(left, Word | Number) || left.bracket_change() < 0 => false,
        (Minus, _) => !before.is_none_or(makes_minus_a_sign),
        (Bang, _) | (OpenBrace, CloseBrace) => false,
        (OpenBrace, _) | (_, CloseBrace) => true,
        (OpenInterpolation | OpenDirective, OpenBrace) | (CloseBrace, CloseSequence) => true,
        (CloseSequence, OpenInterpolation | OpenDirective) => false,
        _ => left.bracket_change() <= 0 && right.bracket_change() >= 0,
    }
}

fn makes_minus_a_sign(before: TokenKind) -> bool {
    matches!(before, OpenParen | OpenBrace | OpenBracket | Assign | Colon | Comma | Question)
        || matches!(before, Plus | Minus | Star | Slash | Percent | And | Or | Bang)
        || matches!(before, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
}
