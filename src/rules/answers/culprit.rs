//! From the path in a provider's answer to the narrowest span in the source.

use std::sync::Arc;

use super::{Answer, allowed};
use crate::analysis::{Analysis, Configuration};
use crate::diagnostic::{Location, Span};
use crate::syntax::{Expr, ExprKind, Node, SourceFile};
use crate::types::{PathStep, Type, Value};

/// What an answer is about.
pub struct Culprit<'a> {
    pub file: &'a Arc<SourceFile>,
    /// An expression, or a block's header.
    pub span: Span,
    /// The part of the block's value that the answer is about.
    pub value: Option<&'a Value>,
}

impl<'a> Culprit<'a> {
    /// `repeat` counts the earlier answers in the same words, which are about other elements of the same set.
    pub fn of(
        analysis: &'a Analysis,
        configuration: &'a Configuration,
        answer: &Answer,
        repeat: usize,
    ) -> Option<Self> {
        let path = singled_out(configuration, answer, repeat).unwrap_or_else(|| answer.path.clone());
        let longest =
            configuration.places.iter().map(|(written, _)| written).filter(|written| path.starts_with(written));
        let written = longest.max_by_key(|written| written.len())?;
        // Blocks of one kind have the first header, and then each `for_each`, of which the last made them unknown.
        let mut locations = configuration.places.iter().filter(|(other, _)| other == written);
        let is_unknown = value_at(&configuration.value, written).is_some_and(|value| !value.is_known());
        let (_, location) = if is_unknown { locations.next_back() } else { locations.next() }?;
        let file = analysis.file(&location.path)?;
        let mut place = Self { file, span: location.span, value: value_at(&configuration.value, &path) };
        if let Some((expr, value)) = place.expr().zip(value_at(&configuration.value, written)) {
            place.span = descend(expr, value, &path[written.len()..]).span;
        }
        Some(place)
    }

    pub fn location(&self) -> Location {
        self.file.location(self.span)
    }

    pub fn expr(&self) -> Option<&'a Expr> {
        self.file.body.ancestors(self.span).into_iter().find_map(|node| match node {
            Node::Expr(expr) if expr.span == self.span => Some(expr),
            _ => None,
        })
    }

    /// The whole argument that it is in, or the header that it is.
    pub fn item(&self) -> Span {
        let argument = self.file.body.ancestors(self.span).into_iter().find_map(|node| match node {
            Node::Attribute(attribute) if !self.file.is_json => Some(attribute.span),
            _ => None,
        });
        argument.unwrap_or(self.span)
    }
}

pub fn value_at<'a>(value: &'a Value, path: &[PathStep]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, step| match step {
        PathStep::Key(key) => value.get(key),
        PathStep::Index(index) => value.elements()?.get(*index),
        PathStep::Each => None,
    })
}

/// Follows a path into the literal tuples and objects of `expr`, whose value is `value`.
fn descend<'a>(expr: &'a Expr, value: &Value, path: &[PathStep]) -> &'a Expr {
    let Some((step, rest)) = path.split_first() else { return expr };
    let Some(part) = value_at(value, std::slice::from_ref(step)) else { return expr };
    let inner = match (&expr.unwrapped().kind, step) {
        // A set has an order of its own.
        (ExprKind::Tuple(elements), PathStep::Index(index)) if !matches!(value.ty, Type::Set(_)) => {
            elements.get(*index)
        }
        (ExprKind::Object(entries), PathStep::Key(key)) => {
            entries.iter().rfind(|entry| entry.has_key(key)).map(|entry| &entry.value)
        }
        _ => None,
    };
    inner.map_or_else(|| only_literal(expr, value_at(part, rest)).unwrap_or(expr), |inner| descend(inner, part, rest))
}

/// The string literal in `expr` that spells `value`, if just one does.
fn only_literal<'a>(expr: &'a Expr, value: Option<&Value>) -> Option<&'a Expr> {
    let text = value?.as_str()?;
    let mut found = Vec::new();
    expr.walk(&mut |inner| {
        found.extend(matches!(&inner.kind, ExprKind::String(spelt) if spelt == text).then_some(inner))
    });
    found.pop().filter(|_| found.is_empty())
}

/// Where the answer's path stops at a collection, the path of the one value in it that its words single out.
fn singled_out(configuration: &Configuration, answer: &Answer, repeat: usize) -> Option<Vec<PathStep>> {
    let whole = value_at(&configuration.value, &answer.path)?;
    let words = allowed::without_list(&answer.text());
    let mut candidates = Vec::new();
    visit_leaves(whole, &mut answer.path.clone(), &mut |path, text| {
        let name = path[answer.path.len()..].iter().rev().find_map(|step| match step {
            PathStep::Key(name) => Some(name),
            _ => None,
        });
        let is_named = name.is_some_and(|name| mentions(&words, name));
        let is_quoted = mentions(&words, text);
        // An answer on a block or on the whole resource may mention an argument without being about it.
        if (is_named && is_quoted) || (whole.elements().is_some() && (is_named || is_quoted)) {
            candidates.push(((if is_quoted { text.len() } else { 0 }, is_named), path.to_vec()));
        }
    });
    let rank = |&(length, is_named): &(usize, bool)| (length > 0, is_named, length);
    let best = candidates.iter().map(|(score, _)| rank(score)).max()?;
    candidates.retain(|(score, _)| rank(score) == best);
    // Values that are quoted alike are all at fault; of those that are only named alike, any one may be.
    let is_certain = best.0 || candidates.len() == 1;
    candidates.into_iter().map(|(_, path)| path).take(repeat + 1).next_back().filter(|_| is_certain)
}

/// Visits the known strings, numbers and bools in a value, as text.
fn visit_leaves(value: &Value, path: &mut Vec<PathStep>, visit: &mut impl FnMut(&[PathStep], &str)) {
    let elements =
        value.elements().unwrap_or_default().iter().enumerate().map(|(index, part)| (PathStep::Index(index), part));
    let entries = value.entries().unwrap_or_default().iter().map(|(key, part)| (PathStep::Key(key.clone()), part));
    for (step, part) in elements.chain(entries) {
        path.push(step);
        visit_leaves(part, path, visit);
        path.pop();
    }
    let number = || value.as_number().map(ToString::to_string).or(value.as_bool().map(|flag| flag.to_string()));
    if let Some(text) = value.as_str().map(ToString::to_string).or_else(number) {
        visit(path, &text);
    }
}

/// Whether `word` occurs in `text` other than as part of a longer word or as an index in `rule.0.port`.
fn mentions(text: &str, word: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    !word.is_empty()
        && text.match_indices(word).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + word.len()..]);
            let is_index = before.ends_with('.') && word.bytes().all(|byte| byte.is_ascii_digit());
            !before.ends_with(is_in_word) && !after.starts_with(is_in_word) && !is_index
        })
}
