//! The names that a provider offers in place of what it deprecates.
//!
//! A recent provider has its advice in its schema. Any other gives it when its validator is shown the deprecated item.

use std::sync::LazyLock;

use regex::Regex;

use super::plugin::{self, Fault, Question};
use super::stored::Definitions;
use crate::rules::answers::Answer;
use crate::schema::{BlockSchema, Nesting, ResourceKind};
use crate::types::{Name, PathStep, Type, Value};

static ADVICE: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?i)\b(not )?(?:use|in favou?r of|superseded by|replaced (?:by|with)|renamed to)\s";
    Regex::new(lead).expect("the pattern is valid")
});

/// The names that follow the first "use", "in favour of" or the like to have any.
pub fn named_in(advice: &str) -> Vec<Name> {
    let leads = ADVICE.captures_iter(advice).filter(|lead| lead.get(1).is_none());
    let mut listed = leads.map(|lead| leading_names(&advice[lead.get_match().end()..]));
    listed.find(|names| !names.is_empty()).unwrap_or_default()
}

fn leading_names(text: &str) -> Vec<Name> {
    const FILLERS: [&str; 7] = ["the", "new", "attribute", "field", "either", "and", "or"];
    const QUOTES: [char; 3] = ['`', '"', '\''];
    let mut words = text.split_whitespace().filter(|word| !FILLERS.contains(word)).peekable();
    let mut names = Vec::new();
    while let Some(word) = words.next() {
        let name = word.trim_end_matches(['.', ',', ';']).trim_matches(QUOTES);
        let is_spelt_so = name.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || "_.".contains(it));
        let is_before_instead = names.is_empty() && words.peek().is_some_and(|next| next.starts_with("instead"));
        if name.is_empty() || !is_spelt_so || !(word.starts_with(QUOTES) || name.contains('_') || is_before_instead) {
            break;
        }
        names.push(name.into());
        if word.ends_with(['.', ';']) {
            break;
        }
    }
    names
}

/// Asks about each type, and each item at its top, whose replacement is not known. Stops at the first fault.
pub fn learn(
    definitions: &mut Definitions,
    mut ask: impl FnMut(Question) -> Result<Vec<Answer>, Fault>,
) -> Result<(), Fault> {
    for (kind, name, definition) in definitions.managed_and_data().filter(|(.., it)| it.deprecates_anything()) {
        let body = definition.decode().0.body;
        let items = body.names().map(Name::as_str).chain([BlockSchema::ITSELF]);
        let open: Vec<&str> = items.filter(|it| body.deprecates(it) && body.replacements_of(it).is_empty()).collect();
        let mut questions = vec![open];
        while let Some(items) = questions.pop().filter(|items| !items.is_empty()) {
            let Some(value) = plugin::encode(&setting(&body, &items), &body) else { continue };
            for answer in ask(Question::Validate { resource: Some((kind, name.clone())), value: value.into() })? {
                let Some(item) = items.iter().find(|item| Some(**item) == subject(&answer)) else { continue };
                if !answer.is_error {
                    definition.note_advice(item, &answer.text());
                } else if items.len() > 1 && answer.text().contains("conflicts with") {
                    // That hides the advice, so the item is shown alone.
                    questions.push(vec![*item]);
                }
            }
        }
    }
    Ok(())
}

fn subject(answer: &Answer) -> Option<&str> {
    match &answer.path[..] {
        [PathStep::Key(item)] => Some(item.as_str()),
        // An old SDK gives no path, and starts with the argument's name in quotes.
        [] => answer.summary.strip_prefix('"').map_or(Some(BlockSchema::ITSELF), |it| it.split('"').next()),
        _ => None,
    }
}

/// Asks, of each deprecated resource type with one replacement, whether its state can move there.
pub fn learn_moves(
    definitions: &mut Definitions,
    can_move: impl Fn((&Name, u64), &Name) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    let resources = &mut definitions.resources[ResourceKind::Managed as usize];
    let successors = resources.iter().filter_map(|(name, definition)| {
        let successor = definition.successor().filter(|it| *it != name && resources.contains_key(*it))?;
        Some((name.clone(), successor.clone()))
    });
    for (name, successor) in Vec::from_iter(successors) {
        let Some(definition) = resources.get_mut(&name) else { continue };
        definition.is_movable = can_move((&name, definition.version), &successor)?;
    }
    Ok(())
}

/// A body that gives some value to the wanted items alone.
fn setting(body: &BlockSchema, wanted: &[&str]) -> Value {
    let is_wanted = |name: &Name| wanted.contains(&name.as_str());
    let attributes = body.attributes().iter().filter(|it| is_wanted(&it.name) && !it.is_read_only());
    let attributes = attributes.filter_map(|it| Some((it.name.clone(), sample(&it.ty)?)));
    let is_listed = |nesting| matches!(nesting, Nesting::List | Nesting::Set);
    let blocks = body.blocks().iter().filter(|it| is_wanted(&it.name) && is_listed(it.nesting));
    let blocks = blocks.map(|it| (it.name.clone(), Value::tuple(vec![Value::object(Vec::new())])));
    Value::object(attributes.chain(blocks).collect())
}

fn sample(ty: &Type) -> Option<Value> {
    match ty {
        Type::String => Some(Value::string("a")),
        Type::Number => Some(Value::integer(1)),
        Type::Bool => Some(Value::bool(true)),
        Type::List(element) | Type::Set(element) => Some(Value::tuple(vec![sample(element)?])),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_that_are_advised_are_taken() {
        for (advice, names) in [
            ("Deprecated; use shop_shelf_v1.", "shop_shelf_v1"),
            ("size is deprecated. Use width instead.", "width"),
            ("It has been superseded by the `shop_a` and `shop_b` resources. See `shop_c`.", "shop_a shop_b"),
            ("Do not use `old_size`. Use the attribute \"box.size\" instead", "box.size"),
            ("Use `shop_a`. `shop_b` is gone too.", "shop_a"),
            ("Use Another Service instead, or use something else.", ""),
            ("Use `camelCase` instead.", ""),
        ] {
            assert_eq!(named_in(advice).join(" "), names, "{advice}");
        }
    }
}
