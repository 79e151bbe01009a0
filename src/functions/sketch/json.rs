//! JSON with gaps. serde_json judges each string and number; how they are put together is followed here.

use serde::de::IgnoredAny;

use super::{Fault, GAPS, VALUE};

// What may come next, as a set.
const A_VALUE: u8 = 1;
const A_KEY: u8 = 1 << 1;
const A_COLON: u8 = 1 << 2;
const A_COMMA: u8 = 1 << 3;
const THE_END: u8 = 1 << 4;

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

/// Brackets, commas, colons, strings, and the words between them. A string that is not closed ends with its line.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(BLANKS);
        let length = match rest.find(|it| BLANKS.contains(&it) || "{}[],:\"".contains(it)) {
            Some(0) if rest.starts_with('"') => string_length(rest),
            Some(0) => 1,
            length => length.unwrap_or(rest.len()),
        };
        let (at, token) = (text.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        (length > 0).then_some((at, token))
    })
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\r' | b'\n' => return at,
            b'"' if !is_escaped => return at + 1,
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    text.len()
}

/// The filling also ends any escape that the gap may be part of.
fn read(token: &str) -> Result<IgnoredAny, serde_json::Error> {
    serde_json::from_str(&token.replace(GAPS, "b000"))
}

pub fn fault(text: &str, is_cut: bool) -> Option<Fault> {
    let (mut open, mut next, mut previous) = (Vec::new(), A_VALUE, (0, ""));
    for (at, token) in tokens(text) {
        let fail = |problem: &str| Some((at, problem.to_owned()));
        let (inside, is_string) = (open.last().map(|(_, closer)| *closer), token.starts_with('"'));
        let after_value = if inside.is_some() { A_COMMA | THE_END } else { 0 };
        next = match token {
            _ if is_cut && at + token.len() == text.len() && !matches!(token, "]" | "}") => return None,
            "{" | "[" if next & A_VALUE != 0 => {
                open.push((at, if token == "{" { "}" } else { "]" }));
                THE_END | if token == "{" { A_KEY } else { A_VALUE }
            }
            "}" | "]" if inside == Some(token) && next & THE_END != 0 => {
                open.pop();
                if open.is_empty() { 0 } else { A_COMMA | THE_END }
            }
            "}" | "]" if inside == Some(token) && previous.1 == "," => {
                return Some((previous.0, format!("a comma comes last, before `{token}`")));
            }
            "}" | "]" if inside.is_some_and(|closer| closer != token) => {
                return fail(&format!(
                    "`{token}` comes where `{}` is open",
                    if inside == Some("}") { "{" } else { "[" }
                ));
            }
            "," if next & A_COMMA != 0 && inside == Some("}") => A_KEY,
            "," if next & A_COMMA != 0 => A_VALUE,
            ":" if next & A_COLON != 0 => A_VALUE,
            "{" | "[" | "}" | "]" | "," | ":" => return fail(lack(next)),
            _ if is_string => match read(token) {
                Err(error) if error.is_eof() => return fail("a string is not closed on its line"),
                Err(_) => return fail("a string has a control character or an invalid escape"),
                Ok(_) if next & (A_VALUE | A_KEY) == 0 => return fail(lack(next)),
                Ok(_) if next & A_KEY == 0 => after_value,
                Ok(_) if next & A_VALUE == 0 => A_COLON,
                Ok(_) => A_COLON | after_value,
            },
            _ if token.contains(GAPS) => match inside {
                None => return None,
                Some(_) if previous.1 == ":" && token.chars().eq([VALUE]) => after_value,
                Some("}") => A_VALUE | A_KEY | A_COLON | after_value,
                Some(_) => A_VALUE | after_value,
            },
            _ if token.starts_with('\u{feff}') => return fail("it has a byte order mark"),
            _ if token.starts_with(['#', '/']) => return fail("JSON has no comments"),
            _ if next & A_VALUE == 0 => return fail(lack(next)),
            _ if read(token).is_err() => {
                return fail("text that is no number, `true`, `false` or `null` needs double quotes");
            }
            _ => after_value,
        };
        previous = (at, token);
    }
    open.last().filter(|_| !is_cut).map(|(at, closer)| (*at, format!("no `{closer}` closes this")))
}

fn lack(next: u8) -> &'static str {
    match next {
        0 => "more follows the value",
        _ if next & A_VALUE != 0 => "a value is missing",
        _ if next & A_KEY != 0 => "a key in double quotes is missing",
        _ if next & A_COMMA != 0 => "a comma is missing before this",
        _ => "a colon is missing before this",
    }
}

/// Whether a text that fails at `offset` has comments, or is some members or elements with no brackets round them, or
/// has a placeholder there, as the `%D` or `$status` of a log format.
pub fn is_loose(text: &str, offset: usize) -> bool {
    ["%", "$", "@", "<", "__"].iter().any(|sign| text[offset..].starts_with(sign))
        || !text.trim_start().starts_with(['{', '['])
        || !text[..offset].trim().is_empty() && is_balanced(&text[..offset])
        || tokens(text).any(|(_, token)| token.starts_with(['#', '/']))
}

pub fn is_balanced(text: &str) -> bool {
    let depth = tokens(text).try_fold(0_usize, |depth, (_, token)| match token {
        "{" | "[" => Some(depth + 1),
        "}" | "]" => depth.checked_sub(1),
        _ if token.starts_with('"') && read(token).is_err() => None,
        _ => Some(depth),
    });
    depth == Some(0)
}
