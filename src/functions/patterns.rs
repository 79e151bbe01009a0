//! Functions that match regular expressions.

use regex::Captures;

use super::call::{Call, Outcome, refuse, string};
use super::definition::{Function, define};
use super::re2::{Pattern, Refusal};
use crate::limits;
use crate::types::{Type, Value};

pub(super) fn functions() -> Vec<Function> {
    vec![
        define(
            "regex",
            Type::Any,
            "The first match of a regular expression, or its groups; an error if there is none.",
        )
        .takes_strings(["pattern", "text"])
        .infers(first_match),
        define("regexall", Type::list(Type::Any), "Every match of a regular expression, or the groups of each.")
            .takes_strings(["pattern", "text"])
            .infers(all_matches),
        define("replace", Type::String, "Replaces each occurrence of a string, or of a `/regular expression/`.")
            .takes_strings(["text", "search", "replacement"])
            .folds(replace),
    ]
}

/// Nothing if what the pattern means is not known.
fn parse(source: &str, position: usize) -> Outcome<Option<Pattern>> {
    match Pattern::parse(source) {
        Ok(pattern) => Ok(Some(pattern)),
        Err(Refusal::Unsupported) => Ok(None),
        Err(Refusal::Invalid(reason)) => Err(refuse(position, format!("cannot use this regular expression: {reason}"))),
    }
}

/// The pattern in the first argument, whose groups decide the type of a match.
fn typed_pattern(call: &Call<'_>) -> Outcome<Option<Pattern>> {
    let pattern = if call[0].is_known() { parse(call.text(0), 0)? } else { None };
    let groups = pattern.as_ref().map_or(&[][..], |pattern| &pattern.groups);
    if groups.iter().any(Option::is_some) && groups.iter().any(Option::is_none) {
        return Err(refuse(
            0,
            "wants groups that are all named or all unnamed; write `(?:...)` for one that captures nothing",
        ));
    }
    Ok(pattern)
}

/// A string without groups, a tuple of unnamed ones, or an object of named ones.
fn match_value(pattern: &Pattern, captures: Option<&Captures<'_>>) -> Value {
    let group = |number: usize| match captures {
        Some(captures) => captures.get(number).map_or(Value::null(Type::String), |found| Value::string(found.as_str())),
        None => Value::unknown(Type::String),
    };
    let groups = (1..=pattern.groups.len()).map(group);
    match pattern.groups.first() {
        None => group(0),
        Some(None) => Value::tuple(groups.collect()),
        Some(Some(_)) => Value::object(pattern.groups.iter().flatten().cloned().zip(groups).collect()),
    }
}

fn first_match(call: &Call<'_>) -> Outcome {
    let Some(pattern) = typed_pattern(call)? else { return call.unknown() };
    let Some((text, regex)) = call[1].as_str().and_then(|text| Some((text, pattern.compile_for(text)?))) else {
        return Ok(Value::unknown(match_value(&pattern, None).ty));
    };
    let captures = regex.captures(text).ok_or_else(|| refuse(1, format!("finds no match in {}", call.show(1))))?;
    Ok(match_value(&pattern, Some(&captures)))
}

fn all_matches(call: &Call<'_>) -> Outcome {
    let Some(pattern) = typed_pattern(call)? else { return call.unknown() };
    let element = match_value(&pattern, None).ty;
    let Some((text, regex)) = call[1].as_str().and_then(|text| Some((text, pattern.compile_for(text)?))) else {
        return Ok(Value::unknown(Type::list(element)));
    };
    Ok(Value::list(element, regex.captures_iter(text).map(|captures| match_value(&pattern, Some(&captures))).collect()))
}

fn replace(call: &Call<'_>) -> Outcome {
    let (text, search, replacement) = (call.text(0), call.text(1), call.text(2));
    let Some(source) = search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        let is_small = text.matches(search).count().saturating_mul(replacement.len()) <= limits::STRING_BYTES;
        return call.folded(is_small.then(|| Value::string(text.replace(search, replacement))));
    };
    let regex = parse(source, 1)?.and_then(|pattern| pattern.compile_for(text));
    let Some(regex) = regex.filter(|_| replacement.len() <= limits::REGEX_BYTES) else { return call.unknown() };
    let references = replacement.matches('$').count();
    let (mut replaced, mut end) = (String::new(), 0);
    for captures in regex.captures_iter(text) {
        let whole = captures.get_match();
        if replaced.len() + references.saturating_mul(whole.len()) > limits::STRING_BYTES {
            return call.unknown();
        }
        replaced.push_str(&text[end..whole.start()]);
        captures.expand(replacement, &mut replaced);
        end = whole.end();
    }
    string(replaced + &text[end..])
}
