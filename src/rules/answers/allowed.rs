//! The allowed values that a provider lists, offered as fixes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Answer;
use crate::diagnostic::wording;
use crate::rewrite::{Confidence, Proposal, Site};
use crate::rules::opposites::are_opposed;
use crate::syntax::{self, Expr, ExprKind};
use crate::types::Value;

/// As in `to be one of ["a" "b"]`, `must be one of: [1 2]` and `Valid Values: [a b]`, but not `to not be any of [...]`.
static LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:be one of|Valid Values|Possible values):? \[((?:"(?:[^"\\]|\\.)*"|[^\]"])*)\]"#)
        .expect("the pattern is valid")
});
static ITEM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|[^\s,]+"#).expect("the pattern is valid"));

fn list_in(text: &str) -> Option<Range<usize>> {
    Some(LIST.captures(text)?.get(1)?.range())
}

/// The words that are about the user's value.
pub fn without_list(text: &str) -> String {
    let mut text = text.to_owned();
    text.replace_range(list_in(&text).unwrap_or_default(), "");
    text
}

pub fn values_in(text: &str) -> Vec<String> {
    // Some providers quote each value twice.
    let unquote = |item: String| serde_json::from_str(&item).ok().unwrap_or(item);
    let items = ITEM.find_iter(&text[list_in(text).unwrap_or_default()]);
    items.map(|item| unquote(unquote(item.as_str().to_owned()))).filter(|value| !value.is_empty()).collect()
}

/// Only a literal that is itself the refused value is replaced.
pub fn proposals<'a>(site: Site<'a>, answer: &Answer, expr: &Expr, value: &Value) -> Vec<Proposal<'a>> {
    let allowed = values_in(&format!("{} {}", answer.summary, answer.detail));
    let (choices, confidence) = match &expr.kind {
        ExprKind::String(written) if value.as_str() == Some(written) => {
            let (words, confidence) = nearest_words(written, &allowed);
            (words.into_iter().map(syntax::quote).collect(), confidence)
        }
        ExprKind::Number(written) => (Vec::from_iter(nearest_number(written, &allowed)), Confidence::Possible),
        _ => return Vec::new(),
    };
    let change = |choice: String| {
        site.rewrite().replace_verbatim(expr.span, &choice).propose(confidence, format!("Change to {choice}"))
    };
    choices.into_iter().map(change).collect()
}

fn nearest_words<'a>(written: &str, allowed: &'a [String]) -> (Vec<&'a str>, Confidence) {
    const LONGEST_WORD: usize = 200;
    let allowed = allowed.iter().map(String::as_str);
    let near = wording::nearest(written, allowed.clone());
    match near[..] {
        [only] if only.eq_ignore_ascii_case(written) => (near, Confidence::Certain),
        [only] => (near, Confidence::likely_if(!are_opposed(written, only))),
        [] if written.len() <= LONGEST_WORD => {
            let likeness = |word: &str| strsim::jaro_winkler(&word.to_lowercase(), &written.to_lowercase());
            let best = allowed.filter(|&word| word != written).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            (Vec::from_iter(best), Confidence::Possible)
        }
        _ => (near, Confidence::Possible),
    }
}

fn nearest_number(written: &str, allowed: &[String]) -> Option<String> {
    let written: i64 = written.parse().ok()?;
    let allowed = allowed.iter().filter_map(|number| number.parse::<i64>().ok());
    allowed.min_by_key(|number| number.abs_diff(written)).map(|number| number.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_lists_of_both_sdks() {
        for text in [
            r#"expected a.0.b to be one of ["x" "y]" ""], got z"#,
            r#"Attribute b value must be one of: ["\"x\"" "\"y]\""], got: "z""#,
        ] {
            assert_eq!(values_in(text), ["x", "y]"], "{text}");
        }
        assert_eq!(values_in("Given Value: z\nValid Values: [x y]"), ["x", "y"]);
        assert_eq!(values_in("expected b to be one of [1 30], got 2"), ["1", "30"]);
        assert!(values_in(r#"value must be none of: ["x"], got: "x""#).is_empty());
        assert!(values_in("expected b to not be any of [x], got x").is_empty());
    }

    #[test]
    fn only_a_difference_of_case_is_certain() {
        let allowed = ["default", "dedicated", "host"].map(String::from);
        assert_eq!(nearest_words("Host", &allowed), (vec!["host"], Confidence::Certain));
        assert_eq!(nearest_words("dedicatd", &allowed), (vec!["dedicated"], Confidence::Likely));
        assert_eq!(nearest_words("hosted-tenancy", &allowed), (vec!["host"], Confidence::Possible));
        assert_eq!(nearest_number("28", &["14".into(), "30".into()]), Some("30".into()));
    }
}
