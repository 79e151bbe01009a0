//! A `for_each` or `count` of the wrong type.

mod elements;

use rustc_hash::FxHashSet;

pub use self::elements::{iterator_for_each_value, missing_value_step, reads_dummy, renamed_iterator, stray_reference};
use super::{shapes, text};
use crate::analysis::Target;
use crate::diagnostic::Span;
use crate::functions;
use crate::rewrite::Confidence::{self, Certain, Likely, Possible};
use crate::rewrite::{Precedence, Proposal, Site, free_uses_in, iterator_of};
use crate::syntax::{BinaryOperator, Block, Expr, ExprKind, Name, Step};
use crate::types::{self, Type, Value, Why};

pub fn for_each<'a>(site: Site<'a>, expr: &Expr) -> Vec<Proposal<'a>> {
    let found = site.value(expr);
    let dynamic = site.blocks_around(expr.span).next().filter(|block| block.kind.name == "dynamic");
    // Only wrapping is certain as a conversion. Here it is a guess, and a poor one if the element's attributes are read.
    let as_list = |wrapping: Confidence| {
        let proposals = shapes::reshape(site, expr, &Type::list(Type::Any)).into_iter();
        proposals.map(|it| if it.confidence == Certain { it.at_most(wrapping) } else { it }).collect()
    };
    if site.parent(expr).is_some() {
        return as_list(Possible);
    }
    let is_dynamic = dynamic.is_some();
    match (&found.ty, is_dynamic) {
        _ if found.is_null() => vec![site.write_literal(expr, "{}").propose(Likely, "Change to `{}`")],
        (Type::Bool, true) => {
            let text = format!("{} ? [1] : []", Precedence::Or.operand(site.file, expr));
            vec![
                site.rewrite()
                    .replace(expr.span, text)
                    .propose(Likely, "Make one block if it is true, and none if not"),
            ]
        }
        (Type::Number, true) => {
            vec![site.pass_to("range(", expr).propose(Likely, "Make that many blocks, with `range`")]
        }
        (Type::String, true) => as_list(Confidence::likely_if(!dynamic.is_some_and(reads_into_element))),
        (Type::String, false) => over_text(site, expr, &found),
        (ty, false) if ty.is_list_like() => over_list(site, expr, &found),
        _ => Vec::new(),
    }
}

/// Whether a `dynamic` block reads attributes of its element, as in `rule.value.port`.
pub fn reads_into_element(dynamic: &Block) -> bool {
    let mut reads = false;
    let is_deep = |(root, steps): (&Name, &[Step])| Some(root) == iterator_of(dynamic) && steps.len() > 1;
    dynamic.body.walk(&mut |expr| reads |= expr.as_reference().is_some_and(is_deep));
    reads
}

fn over_text<'a>(site: Site<'a>, expr: &Expr, found: &Value) -> Vec<Proposal<'a>> {
    let wrap = |before, after, title| site.rewrite().wrap(expr, before, after).propose(Likely, title);
    let several = text::known_text(site, expr, found).and_then(|text| match text::decoder("", Some(&text)) {
        Some(_) if text.trim_start().starts_with('[') => Some(wrap("toset(jsondecode(", "))", "Decode the JSON list")),
        Some(_) => Some(wrap("jsondecode(", ")", "Decode the JSON object")),
        None => text.contains(',').then(|| wrap("toset(split(\",\", ", "))", "Split the text at its commas")),
    });
    several.into_iter().chain([wrap("toset([", "])", "Make a set of the one string")]).collect()
}

fn over_list<'a>(site: Site<'a>, expr: &Expr, found: &Value) -> Vec<Proposal<'a>> {
    let element = match &found.ty {
        Type::Tuple(tuple) if tuple.elements.is_empty() => Type::String,
        Type::Tuple(tuple) => types::unify(&tuple.elements).unwrap_or(Type::Any),
        other => other.iterated().unwrap_or(Type::Any),
    };
    // No form of a sensitive value can be a key.
    if element.is_primitive() && found.deep_marks().sensitive {
        return Vec::new();
    }
    let is_known_early = is_known_in_a_plan(site, expr, found);
    let item = site.element_name(expr);
    let by_position = site.for_over(expr, &format!("{{ for index, {item}"), &format!("index => {item} }}"));
    let is_computed =
        !is_known_early && Precedence::of(site.source(expr).1) == Precedence::Splat && element == Type::String;
    let wants_positions = is_computed || !can_be_keys(found) || reads_key_as_position(site, expr, &element);
    let is_plain = is_known_early && !may_read_key_as_position(site, expr, &element);
    let by_position = by_position.propose(Confidence::likely_if(wants_positions), "Make a map by position");
    let by_position = (!matches!(found.ty, Type::Set(_))).then_some(by_position);
    let mut proposals = match element {
        Type::String | Type::Any if !matches!(found.ty, Type::Set(_)) => {
            let confidence = Confidence::certain_if(is_plain && element == Type::String);
            vec![site.pass_to("toset(", expr).propose(confidence, "Convert the list with `toset`")]
        }
        Type::Number | Type::Bool => {
            let keyed = site.for_over(expr, &format!("{{ for {item}"), &format!("tostring({item}) => {item} }}"));
            let strings = site.for_over(expr, &format!("toset([for {item}"), &format!("tostring({item})])"));
            vec![
                keyed.propose(Confidence::certain_if(is_plain), "Make a map with each element as its own key"),
                strings.propose(Possible, "Convert each element with `tostring`"),
            ]
        }
        _ if element.is_list_like() && element.iterated() == Some(Type::String) => {
            vec![site.rewrite().wrap(expr, "toset(flatten(", "))").propose(Likely, "Make one set of all the lists")]
        }
        _ => keyed_by_attribute(site, expr, &element),
    };
    if wants_positions && by_position.is_some() {
        proposals.iter_mut().for_each(|proposal| proposal.confidence = Possible);
    }
    proposals.extend(by_position);
    proposals
}

/// Keys must be. A module's output does not tell what the call's arguments make of it.
fn is_known_in_a_plan(site: Site<'_>, expr: &Expr, value: &Value) -> bool {
    let reads_a_call =
        || site.reads(expr).iter().any(|it| matches!(it.site.target(it.expr), Some((Target::Call(_), _))));
    let why = value.why();
    value.is_wholly_known() || !(why.contains(Why::AFTER_APPLY) || why.contains(Why::FAILED) || reads_a_call())
}

/// False if an element is seen to be null or to occur twice.
fn can_be_keys(list: &Value) -> bool {
    let mut seen = FxHashSet::default();
    let text = |element: &Value| element.as_str().map(Name::to_string).or(element.as_number().map(|it| it.to_string()));
    list.elements().unwrap_or_default().iter().all(|it| !it.is_null() && text(it).is_none_or(|text| seen.insert(text)))
}

/// Whether the block tells `each.key` from `each.value`, or takes the key for a number.
fn may_read_key_as_position(site: Site<'_>, for_each: &Expr, element: &Type) -> bool {
    let uses = free_uses_in(site.body_around(for_each.span), "each");
    let is_key = |expr: &Expr| site.text(expr) == "each.key";
    let is_number = |key: &Expr| match site.parent(key).map(|it| &it.kind) {
        Some(ExprKind::Binary(_, left, right)) => {
            *element != Type::String || [left, right].iter().any(|it| site.type_of(it) == Type::Number)
        }
        _ => false,
    };
    let reads_value = uses.iter().any(|it| !is_key(it.expr));
    uses.iter().any(|it| is_key(it.expr) && (reads_value || is_number(it.expr)))
}

/// Whether the block that `for_each` repeats indexes a list with `each.key`, or reckons with it though it is text.
fn reads_key_as_position(site: Site<'_>, for_each: &Expr, element: &Type) -> bool {
    use BinaryOperator::{Add, Divide, Modulo, Multiply, Subtract};
    let is_position = |key: &Expr| match site.parent(key).map(|parent| (parent, &parent.kind)) {
        Some((_, ExprKind::Binary(Add | Subtract | Multiply | Divide | Modulo, ..))) => *element == Type::String,
        Some((_, ExprKind::Call(call))) => match functions::name_in(call) {
            "cidrsubnet" | "cidrhost" => {
                *element == Type::String && call.arguments.first().is_some_and(|it| it.span != key.span)
            }
            name => name == "element",
        },
        Some((parent, ExprKind::Traversal(..))) => {
            let indexed = Span { end: key.span.start.saturating_sub(1).max(parent.span.start), ..parent.span };
            let value = site.tables().and_then(|tables| tables.value(indexed));
            site.file.slice(indexed) == site.text(for_each) || value.is_some_and(|value| value.ty.is_list_like())
        }
        _ => false,
    };
    let mut uses = free_uses_in(site.body_around(for_each.span), "each").into_iter();
    uses.any(|key| site.text(key.expr) == "each.key" && is_position(key.expr))
}

/// A list of objects to a map, once for each attribute that could be the key. Only the user knows which is unique.
pub fn keyed_by_attribute<'a>(site: Site<'a>, list: &Expr, element: &Type) -> Vec<Proposal<'a>> {
    const MOST_KEYS: usize = 6;
    let Type::Object(object) = element else { return Vec::new() };
    let item = site.element_name(list);
    let mut keys: Vec<_> =
        object.fields.iter().filter(|field| matches!(field.ty, Type::String | Type::Number)).collect();
    keys.retain(|field| !field.sensitive && crate::syntax::is_identifier(&field.name));
    keys.sort_by_key(|field| (!["name", "key", "id"].contains(&field.name.as_str()), field.ty != Type::String));
    let by = |name: &str| {
        let rewrite = site.for_over(list, &format!("{{ for {item}"), &format!("{item}.{name} => {item} }}"));
        rewrite.propose(Possible, format!("Make a map by each element's `{name}`"))
    };
    keys.into_iter().take(MOST_KEYS).map(|field| by(&field.name)).collect()
}

pub fn count<'a>(site: Site<'a>, expr: &Expr) -> Vec<Proposal<'a>> {
    let ty = site.type_of(expr);
    let length = || site.pass_to("length(", expr).propose(Likely, "Count the elements with `length`");
    match (&ty, &expr.kind) {
        (Type::Bool, ExprKind::Bool(value)) => {
            let number = u8::from(*value).to_string();
            vec![site.write_literal(expr, &number).propose(Certain, format!("Change to `{number}`"))]
        }
        (Type::Bool, _) => {
            vec![text::one_or_zero(site, expr).propose(Certain, "Make one instance if it is true, and none if not")]
        }
        (_, ExprKind::Tuple(elements)) if elements.len() == 1 && site.type_of(&elements[0]) == Type::Number => {
            vec![site.unwrap_list(expr, &elements[0]).propose(Likely, "Remove the brackets round the value"), length()]
        }
        _ if ty.is_list_like() || ty.is_map_like() => vec![length()],
        _ => Vec::new(),
    }
}
