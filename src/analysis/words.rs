//! The wording of findings that both binding and evaluation raise.

use std::fmt::Write;

use super::{Cause, Finding};
use crate::diagnostic::wording::{did_you_mean, nearest, quoted_list};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Span};
use crate::module::Repetition;
use crate::syntax::{Expr, ExprKind, Step, StepKind, is_identifier, quote};
use crate::types::{AccessError, Mismatch, MismatchReason, Name, PathStep, Type};

const TYPE_WIDTH: usize = 100;
const MOST_ATTRIBUTES_SEARCHED: usize = 500;

pub fn suggestions<'a>(word: &str, candidates: impl IntoIterator<Item = &'a Name>) -> Vec<Name> {
    nearest(word, candidates.into_iter().map(Name::as_str)).into_iter().map(Name::new).collect()
}

/// A name that does not exist, with "did you mean".
pub fn unknown_name(code: Code, location: Location, summary: String, nearest: Vec<Name>) -> Finding {
    let name = location.span;
    let diagnostic = Diagnostic::error(code, location, summary).with_detail(did_you_mean(&nearest));
    Finding::new(diagnostic, Cause::UnknownName { name, nearest })
}

/// `name` is an item, or the type of a block, in whose place its provider names `replacements`.
pub fn deprecated(location: Location, name: &Name, replacements: &[Name]) -> Diagnostic {
    let summary = match quoted_list(replacements.iter().filter(|it| *it != name), "or") {
        listed if listed.is_empty() => format!("`{name}` is deprecated"),
        listed => format!("`{name}` is deprecated in favour of {listed}"),
    };
    Diagnostic::warning(Code::Deprecated, location, summary)
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().map(|first| first.to_uppercase().chain(characters).collect()).unwrap_or_default()
}

/// What a value is given to.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// An argument or a variable, by name.
    Named(&'a str),
    /// A phrase, such as "the condition".
    Described(&'a str),
}

/// `expr` has the type `found`, which does not convert to `wanted`.
pub fn mismatch(
    path: &FilePath,
    subject: Subject,
    expr: &Expr,
    found: &Type,
    wanted: &Type,
    mismatch: Box<Mismatch>,
) -> Finding {
    let (culprit, culprit_wanted, followed) = culprit(expr, wanted, &mismatch.path);
    let inner = written_path(&mismatch.path);
    let target = match subject {
        Subject::Named(name) => format!("`{name}{inner}`"),
        Subject::Described(phrase) if inner.is_empty() => capitalised(phrase),
        Subject::Described(phrase) => format!("The part `{inner}` of {phrase}"),
    };
    let it = if followed == mismatch.path.len() { "this" } else { "it" };
    let (is, must_be) = (mismatch.found.describe(), mismatch.wanted.describe());
    let summary = match &mismatch.reason {
        MismatchReason::Shape => format!("{target} must be {must_be}, but {it} is {is}"),
        MismatchReason::MissingAttributes(names) => {
            let noun = if names.len() == 1 { "attribute" } else { "attributes" };
            format!("{target} lacks the required {noun} {}", quoted_list(names, "and"))
        }
        MismatchReason::Length => {
            let (wanted, found) = (mismatch.wanted.parts().count(), mismatch.found.parts().count());
            format!("{target} must be a tuple of length {wanted}, but {it} has length {found}")
        }
        MismatchReason::MixedElements => {
            format!("{target} must have elements of one type, but these have none in common")
        }
        MismatchReason::Text(text) => {
            format!("{target} must be {must_be}, but the text {} does not spell one", brief(text))
        }
    };
    let mut diagnostic =
        Diagnostic::error(Code::TypeMismatch, Location { path: path.clone(), span: culprit.span }, summary);
    if !(wanted.is_primitive() && found.is_primitive()) {
        let (wanted, found) = (wanted.short(TYPE_WIDTH), found.short(TYPE_WIDTH));
        diagnostic = diagnostic.with_detail(format!("The type wanted is `{wanted}`; the type found is `{found}`."));
    }
    let (culprit_wanted, wanted) = (culprit_wanted.clone(), wanted.clone());
    Finding::new(
        diagnostic,
        Cause::Mismatch { expr: expr.span, wanted, culprit: culprit.span, culprit_wanted, mismatch },
    )
}

pub fn brief(text: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => quote(&format!("{}…", &text[..end])),
        None => quote(text),
    }
}

/// Follows a path through literal tuples and objects: the expression reached, its type, and the steps taken.
fn culprit<'e, 't>(mut expr: &'e Expr, mut wanted: &'t Type, path: &[PathStep]) -> (&'e Expr, &'t Type, usize) {
    for (followed, step) in path.iter().enumerate() {
        let part = match (&expr.unwrapped().kind, step) {
            (ExprKind::Tuple(elements), PathStep::Index(index)) => elements.get(*index),
            (ExprKind::Object(entries), PathStep::Key(key)) => {
                entries.iter().rfind(|entry| entry.key.as_string() == Some(key)).map(|entry| &entry.value)
            }
            _ => None,
        };
        match part.zip(part_wanted(wanted, step)) {
            Some(reached) => (expr, wanted) = reached,
            None => return (expr, wanted, followed),
        }
    }
    (expr, wanted, path.len())
}

pub fn part_wanted<'t>(wanted: &'t Type, step: &PathStep) -> Option<&'t Type> {
    match (wanted, step) {
        (Type::Object(object), PathStep::Key(key)) => object.field(key).map(|field| &field.ty),
        (Type::Tuple(tuple), PathStep::Index(index)) => tuple.elements.get(*index),
        _ => wanted.element(),
    }
}

fn written_path(path: &[PathStep]) -> String {
    path.iter().fold(String::new(), |mut text, step| {
        let _ = match step {
            PathStep::Key(key) if is_identifier(key) => write!(text, ".{key}"),
            PathStep::Key(key) => write!(text, "[{}]", brief(key)),
            PathStep::Index(index) => write!(text, "[{index}]"),
            PathStep::Each => write!(text, "[*]"),
        };
        text
    })
}

/// `step` cannot be taken from `base`, which has the type `on`.
pub fn access(path: &FilePath, base: Span, step: &Step, on: &Type, error: &AccessError) -> Finding {
    let key = match &step.kind {
        StepKind::Attribute(name) => name.span,
        StepKind::Index { key, .. } => key.span,
        StepKind::Splat { .. } => step.span,
    };
    let at = |span: Span| Location { path: path.clone(), span };
    let code = if step.attribute().is_some() { Code::UnknownAttribute } else { Code::InvalidIndex };
    let is = on.describe();
    let (summary, detail) = match (error, step.attribute()) {
        (AccessError::NoSuchKey(name), _) if name.parse::<u64>().is_err() || !matches!(on, Type::Object(_)) => {
            return missing_key(code, at(key), name, on);
        }
        (AccessError::NoSuchKey(_), _) => (format!("This is {is}, not a list, so it has no numbered elements"), ""),
        (AccessError::Null, _) => ("This value is null, so nothing can be read from it".to_owned(), ""),
        (AccessError::OutOfRange { index, length }, _) => {
            (format!("Index {index} is past the end: the length is {length}"), "")
        }
        (AccessError::BadKey(Type::Number), _) => {
            (format!("This is {is}, so its index must be a whole number from 0 up"), "")
        }
        (AccessError::BadKey(_), _) => (format!("This is {is}, so its key must be a string"), ""),
        (AccessError::WrongShape, Some(name)) => (
            format!("This is {is}, so it has no attribute `{}`", name.name),
            if on.is_list_like() { "Pick one element, or read the attribute of each with `[*]`." } else { "" },
        ),
        (AccessError::WrongShape, None) => (
            format!("This is {is}, so it cannot be indexed"),
            if on.is_list_like() {
                "The elements of a set have no order. Convert it with `tolist`, or use `for`."
            } else {
                ""
            },
        ),
    };
    let diagnostic = Diagnostic::error(code, at(step.span), summary).with_detail(detail);
    Finding::new(diagnostic, Cause::Access { base, step: step.span, on: on.clone() })
}

fn missing_key(code: Code, location: Location, name: &Name, on: &Type) -> Finding {
    let Type::Object(object) = on else {
        return Diagnostic::error(Code::InvalidIndex, location, format!("This map has no key `{name}`")).into();
    };
    let names = || object.fields.iter().map(|field| &field.name);
    let nearest = suggestions(name, names().take(MOST_ATTRIBUTES_SEARCHED));
    let listed = nearest.is_empty() && !object.fields.is_empty();
    let mut finding = unknown_name(code, location, format!("This object has no attribute `{name}`"), nearest);
    if listed {
        finding.diagnostic.detail = format!("It has {}.", quoted_list(names(), "and"));
    }
    finding
}

/// `base` is a resource or a module call that is read as if it had one instance.
pub fn missing_instance_key(base: Location, repetition: Repetition) -> Finding {
    let (argument, detail) = match repetition {
        Repetition::ForEach => ("for_each", "Pick one by its key, as in `[each.key]`, or go through them with `for`."),
        _ => ("count", "Pick one, as in `[0]` or `[count.index]`, or read the attribute of each with `[*]`."),
    };
    let cause = Cause::MissingInstanceKey { base: base.span, repetition };
    let summary = format!("This has `{argument}`, so its attributes must be read from one of its instances");
    Finding::new(Diagnostic::error(Code::MissingInstanceKey, base, summary).with_detail(detail), cause)
}
