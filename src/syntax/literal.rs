//! Between text and the way that HCL spells it.

use std::borrow::Cow;
use std::ops::Range;

use super::lexer;

pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && lexer::word_length(text) == text.len()
}

/// `text` as a quoted HCL string that stays text: quotes, control characters, `${` and `%{` are escaped.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for (at, character) in text.char_indices() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            '$' | '%' if text[at + 1..].starts_with('{') => quoted.extend([character, character]),
            _ if character.is_control() => quoted.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => quoted.push(character),
        }
    }
    quoted.push('"');
    quoted
}

/// What a `Text` token says, or where in it the first bad escape is. Backslashes escape only if it is `quoted`.
pub(super) fn decode(raw: &str, quoted: bool) -> Result<Cow<'_, str>, Range<usize>> {
    let mut decoded = String::new();
    let mut copied = 0;
    for at in memchr::memchr2_iter(b'\\', b'{', raw.as_bytes()) {
        if at < copied {
            continue;
        }
        let before = &raw[copied..at];
        if raw.as_bytes()[at] == b'{' {
            if before.ends_with("$$") || before.ends_with("%%") {
                decoded.push_str(&before[..before.len() - 1]);
                copied = at;
            }
        } else if quoted {
            let (character, length) = escape(&raw[at + 1..]).ok_or_else(|| at..raw.ceil_char_boundary(at + 2))?;
            decoded.push_str(before);
            decoded.push(character);
            copied = at + 1 + length;
        }
    }
    Ok(if copied == 0 { Cow::Borrowed(raw) } else { Cow::Owned(decoded + &raw[copied..]) })
}

/// The character that the text after a backslash stands for, and how much of that text it takes.
fn escape(text: &str) -> Option<(char, usize)> {
    let code_point = |length: usize| {
        let code = text.get(1..length)?.chars().try_fold(0, |code, digit| Some(code << 4 | digit.to_digit(16)?))?;
        Some((char::from_u32(code)?, length))
    };
    match text.chars().next()? {
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        't' => Some(('\t', 1)),
        same @ ('"' | '\\') => Some((same, 1)),
        'u' => code_point(5),
        'U' => code_point(9),
        _ => None,
    }
}

/// Whether a `Number` token has at most one point, then at most one exponent, of a size that Terraform reads.
pub(super) fn is_number(token: &str) -> bool {
    let (digits, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    digits.bytes().filter(|byte| *byte == b'.').count() <= 1 && exponent.parse::<i32>().is_ok()
}
