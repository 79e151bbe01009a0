//! A `for_each` or `count` of the wrong type, and `each` or `count` read where there is none.

use rustc_hash::FxHashSet;

use super::{shapes, text};
use crate::analysis::{Target, free_uses};
use crate::diagnostic::Span;
use crate::functions;
use crate::rewrite::Confidence::{self, Certain, Likely, Possible};
use crate::rewrite::{Precedence, Proposal, Site, free_uses_in, iterator_of};
use crate::syntax::{BinaryOperator, Block, Body, Expr, ExprKind, Item, Name, Step};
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

/// `each.key`, `each.value` or `count.index` to what repeats the code round it.
pub fn stray_reference(site: Site<'_>, root: Span) -> Option<Vec<Proposal<'_>>> {
    let reference = site.exprs_around(root).find(|expr| matches!(expr.kind, ExprKind::Traversal(..)))?;
    let step = reference.as_reference()?.1.first()?;
    let part = match step.attribute()?.name.as_str() {
        "value" => "value",
        "key" | "index" => "key",
        _ => return None,
    };
    let is_each = site.file.slice(root) == "each";
    let in_loops = site.exprs_around(root).filter_map(|outer| match &outer.kind {
        ExprKind::For(each) if !each.head.collection.span.contains(root) => {
            if part == "value" {
                Some(&each.head.value)
            } else {
                each.head.key.as_ref()
            }
        }
        _ => None,
    });
    let mut meant: Vec<String> = in_loops.map(|variable| variable.name.to_string()).collect();
    let is_in_loop = !meant.is_empty();
    meant.extend(site.iterators(root).map(|(iterator, _)| format!("{iterator}.{part}")));
    // If `each` is read where no iterator is, the block lacks its `for_each`, and this use may be right.
    let lacks_for_each =
        || site.blocks_around(root).last().is_some_and(|block| reads_each_outside_content(&block.body));
    let is_sure = is_each && meant.len() == 1 && !is_in_loop && !lacks_for_each();
    let before = meant.len();
    match (part, site.repeated_by(root, "count"), site.repeated_by(root, "for_each")) {
        ("key", Some(_), _) => meant.push("count.index".into()),
        ("key", _, Some(_)) => meant.push("each.key".into()),
        _ => {
            let list = site.counted_collection(root).filter(|list| list.as_reference().is_some());
            let list =
                list.filter(|list| matches!(site.type_of(list), Type::List(_) | Type::Tuple(_) | Type::Sequence(_)));
            meant.extend(list.map(|list| format!("{}[count.index]", site.text(list))));
        }
    }
    let is_dummy =
        |(_, block): (&Name, &Block)| block.body.attribute("for_each").is_some_and(|it| is_switch(site, &it.value));
    let confidence = match is_sure && site.iterators(root).any(is_dummy) {
        true => Possible,
        false => Confidence::certain_if(is_sure && meant.len() == before),
    };
    let change = |text: String| {
        site.rewrite().replace(root.cover(step.span), &text).propose(confidence, format!("Change to `{text}`"))
    };
    Some(meant.into_iter().map(change).collect())
}

/// Whether the expression at `span` is the key or the value of a `for_each` that only switches its block on and off.
pub fn reads_dummy(site: Site<'_>, span: Span) -> bool {
    let reference = site.expr(span).and_then(|expr| site.source(expr).1.as_reference());
    let Some((root, [_])) = reference else { return false };
    let for_each = match site.iterators(span).find(|(iterator, _)| *iterator == root) {
        Some((_, block)) => block.body.attribute("for_each").map(|it| &it.value),
        None => site.repeated_by(span, "for_each").filter(|_| root == "each"),
    };
    for_each.is_some_and(|it| is_switch(site, it))
}

/// `on ? [1] : []`, `toset(on ? ["x"] : [])`, `range(on ? 1 : 0)` or `[true]`: one constant at most, which means nothing.
fn is_switch(site: Site<'_>, for_each: &Expr) -> bool {
    let (mut is_constant, mut is_chosen, mut has_text) = (true, false, false);
    site.trace(for_each, (), |site, expr, (), leads| match &expr.kind {
        ExprKind::Conditional(choice) => {
            is_chosen = true;
            leads.extend([&choice.when_true, &choice.when_false].map(|branch| (site, branch, ())));
        }
        ExprKind::Call(call) if ["toset", "tolist", "tomap", "range"].contains(&functions::name_in(call)) => {
            leads.extend(call.arguments.iter().map(|argument| (site, argument, ())));
        }
        ExprKind::Tuple(elements) if elements.len() <= 1 => leads.extend(elements.iter().map(|it| (site, it, ()))),
        ExprKind::Object(entries) if entries.len() <= 1 => leads.extend(entries.iter().map(|it| (site, &it.value, ()))),
        ExprKind::Number(digits) => is_constant &= digits == "0" || digits == "1",
        ExprKind::String(_) => has_text = true,
        ExprKind::Bool(_) | ExprKind::Null => {}
        _ => is_constant = false,
    });
    is_constant && (is_chosen || !has_text)
}

fn reads_each_outside_content(body: &Body) -> bool {
    body.items.iter().any(|item| match item {
        Item::Attribute(attribute) => free_uses(&attribute.value).iter().any(|found| found.root == "each"),
        Item::Block(block) => block.kind.name != "content" && reads_each_outside_content(&block.body),
    })
}

/// `each.value.name` inside a `dynamic` block whose own element has that attribute.
pub fn iterator_for_each_value<'a>(site: Site<'a>, name: Span) -> Option<Proposal<'a>> {
    let reference = site.exprs_around(name).next()?;
    let (root, [value, step, ..]) = reference.as_reference()? else { return None };
    let attribute = step.attribute().filter(|_| root == "each" && step.span.contains(name))?;
    let (iterator, _) = site.iterators(name).find(|(_, block)| {
        let element = block.body.attribute("for_each").and_then(|for_each| site.type_of(&for_each.value).iterated());
        matches!(element, Some(Type::Object(object)) if object.field(&attribute.name).is_some())
    })?;
    let rewrite =
        site.rewrite().replace(Span { start: reference.span.start, end: value.span.end }, format!("{iterator}.value"));
    Some(rewrite.propose(Likely, format!("Read it from `{iterator}.value`")))
}

/// `ingress.value` inside a `dynamic "ingress"` block whose iterator has another name.
pub fn renamed_iterator<'a>(site: Site<'a>, name: Span) -> Option<Proposal<'a>> {
    let reference = site.exprs_around(name).find(|expr| matches!(expr.kind, ExprKind::Traversal(..)))?;
    let (root, steps) = reference.as_reference()?;
    let part = &steps.first()?.attribute().filter(|it| it.name == "key" || it.name == "value")?.name;
    let (iterator, _) = site.iterators(name).find(|(it, block)| block.generated_kind().name == *root && *it != root)?;
    let root = Span { end: reference.span.start + root.len() as u32, ..reference.span };
    Some(site.rewrite().replace(root, iterator.as_str()).propose(Likely, format!("Change to `{iterator}.{part}`")))
}

/// `each.name` for `each.value.name`, and the same for an iterator.
pub fn missing_value_step<'a>(site: Site<'a>, name: Span) -> Option<Proposal<'a>> {
    let (root, steps) = site.exprs_around(name).next()?.as_reference()?;
    let step = steps.first().filter(|step| step.span.contains(name))?;
    let for_each = match site.iterators(name).find(|(iterator, _)| *iterator == root) {
        Some((_, block)) => &block.body.attribute("for_each")?.value,
        None => site.repeated_by(name, "for_each").filter(|_| root == "each")?,
    };
    let Type::Object(element) = site.type_of(for_each).iterated()? else { return None };
    element.field(&step.attribute()?.name)?;
    Some(site.rewrite().insert(step.span.start, ".value").propose(Likely, format!("Read it from `{root}.value`")))
}
