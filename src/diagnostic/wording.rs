//! Phrases that many messages share, and text that is safe to show.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::limits;

/// Whether a character could move a terminal's cursor, change its state or reorder its text.
pub fn is_disruptive(character: char) -> bool {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || (character.is_control() && !matches!(character, '\n' | '\t'))
}

/// The text with a visible stand-in for each disruptive character.
pub fn printable(text: &str) -> Cow<'_, str> {
    const CONTROL_PICTURES: u32 = 0x2400;
    if !text.contains(is_disruptive) {
        return text.into();
    }
    let stand_in = |character: char| match character {
        _ if !is_disruptive(character) => character,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.replace("\r\n", "\n").chars().map(stand_in).collect()
}

/// As [`printable`], for a name or a title, which must not start a line of its own.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "␊")
}

/// A text with the secrets of its source addresses masked: a URL's user and password, and all of its query but the version.
pub fn without_credentials(text: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let user = r"(?:(\w+://)(?:[^/@:\s]*:\S*|[^/\s]+)|[\w.%-]+:[^\s/:][^\s/]*)@";
        [user, r"^\w+://(?:git@$|[^/@:]*:\d+/)", r#"\?([^\s"'`]+)"#].map(|it| Regex::new(it).expect("it is valid"))
    });
    let [user, no_secret, query] = &*PATTERNS;
    let text = user.replace_all(text, |found: &Captures<'_>| match no_secret.is_match(&found[0]) {
        true => found[0].to_owned(),
        false => format!("{}***@", found.get(1).map_or("", |scheme| scheme.as_str())),
    });
    let parameter = |text: &str| match text.split_once('=') {
        Some(("ref" | "rev" | "depth" | "version" | "archive", _)) => text.to_owned(),
        Some((name, _)) => format!("{name}=***"),
        None => "***".to_owned(),
    };
    let masked = |found: &Captures<'_>| format!("?{}", Vec::from_iter(found[1].split('&').map(parameter)).join("&"));
    query.replace_all(&text, masked).into_owned()
}

/// The candidates that `word` is most likely a misspelling of, all equally near. None of too many candidates.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    const LONGEST_WORD: usize = 200;
    const MOST_SUGGESTIONS: usize = 3;
    let candidates: Vec<&str> = candidates.into_iter().take(limits::SUGGESTION_CANDIDATES + 1).collect();
    if word.len() > LONGEST_WORD || candidates.len() > limits::SUGGESTION_CANDIDATES {
        return Vec::new();
    }
    let mut allowed = (word.chars().count() / 3).clamp(1, 3);
    let folded = word.to_lowercase();
    let mut best = Vec::new();
    for candidate in candidates {
        if candidate == word || candidate.len().abs_diff(word.len()) > allowed {
            continue;
        }
        let distance = strsim::osa_distance(&folded, &candidate.to_lowercase());
        if distance < allowed {
            allowed = distance;
            best.clear();
        }
        if distance == allowed && !best.contains(&candidate) {
            best.push(candidate);
        }
    }
    best.truncate(MOST_SUGGESTIONS);
    best
}

/// Whether `word` is one slip of the hand from `meant`. Another digit, as in `ipv6` or `_v2`, makes another word.
pub fn is_slip(word: &str, meant: &str) -> bool {
    let letters = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "0");
    word.len().abs_diff(meant.len()) <= 1
        && strsim::osa_distance(&word.to_lowercase(), meant) <= 1
        && letters(word) != letters(meant)
}

/// "`a`, `b` and `c`", with `conjunction` before the last. A long list is cut short.
pub fn quoted_list<S: AsRef<str>>(names: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    const MOST_NAMES: usize = 8;
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(MOST_NAMES).map(|name| format!("`{}`", name.as_ref())).collect();
    match names.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// "Did you mean `a` or `b`?", or nothing without suggestions.
pub fn did_you_mean<S: AsRef<str>>(suggestions: &[S]) -> String {
    match suggestions {
        [] => String::new(),
        _ => format!("Did you mean {}?", quoted_list(suggestions, "or")),
    }
}

/// "1 block", "2 blocks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_keeps_only_the_closest_candidates() {
        assert_eq!(nearest("retires", ["retries", "retired_at", "name"]), ["retries"]);
        assert_eq!(nearest("subnet", ["subnets", "subnet1", "subnet_id"]), ["subnets", "subnet1"]);
        assert_eq!(nearest("Name", ["name", "Nome"]), ["name"]);
        assert!(nearest("zone", ["name", "tags"]).is_empty());
        assert!(nearest("nam", std::iter::repeat_n("name", limits::SUGGESTION_CANDIDATES + 1)).is_empty());
    }

    #[test]
    fn credentials_are_masked() {
        let masked = without_credentials("git::https://me:pw@host/a.git?ref=v1&code=abc ssh://git@host/b");
        assert_eq!(masked, "git::https://***@host/a.git?ref=v1&code=*** ssh://git@host/b");
        for user in ["ssh://me:pw", "https://token", "https://me:p@w", "https://me:p/w?x", "https://me@mail:pw"] {
            let scheme = user.split(':').next().unwrap();
            assert_eq!(without_credentials(&format!("{user}@host/a")), format!("{scheme}://***@host/a"));
        }
        for (source, shown) in [
            ("https://host/a.zip?auth.token=pw&pw", "https://host/a.zip?auth.token=***&***"),
            ("me:pw@github.com/o/r", "***@github.com/o/r"),
            ("git::ssh://pw@host/a.git", "git::ssh://***@host/a.git"),
        ] {
            assert_eq!(without_credentials(source), shown);
        }
        for plain in ["git::https://host/a.git//b@v1", "https://host:8443/a.git//b@v1", "git@host:o/r.git//b@v1"] {
            assert_eq!(without_credentials(plain), plain);
        }
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(quoted_list(["a"], "and"), "`a`");
        assert_eq!(quoted_list(["a", "b", "c"], "or"), "`a`, `b` or `c`");
        assert!(quoted_list(["x"; 10], "and").ends_with("`x` and 2 more"));
    }
}
