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
    for kind in [ResourceKind::Managed, ResourceKind::Data] {
        let of_kind = definitions.resources[kind as usize].iter_mut();
        for (name, definition) in of_kind.filter(|(_, definition)| definition.deprecates_anything()) {
            let body = definition.decode().0.body;
            let is_asked = |item: &str| body.deprecates(item) && body.replacements_of(item).is_empty();
            let has_question = is_asked(BlockSchema::ITSELF) || body.names().any(|item| is_asked(item));
            let value = has_question.then(|| plugin::encode(&setting(&body, &is_asked), &body));
            let Some(value) = value.flatten() else { continue };
            for answer in ask(Question::Validate { resource: Some((kind, name.clone())), value: value.into() })? {
                let item = match &answer.path[..] {
                    [PathStep::Key(item)] => item.as_str(),
                    // An old SDK gives no path, and starts with the argument's name in quotes.
                    [] => answer.summary.strip_prefix('"').and_then(|it| it.split('"').next()).unwrap_or_default(),
                    _ => continue,
                };
                if !answer.is_error && is_asked(item) {
                    definition.note_advice(item, &answer.text());
                }
            }
        }
    }
    Ok(())
}

/// A body that gives some value to the wanted items alone.
fn setting(body: &BlockSchema, is_wanted: &dyn Fn(&str) -> bool) -> Value {
    let attributes = body.attributes().iter().filter(|it| is_wanted(&it.name) && !it.is_read_only());
    let attributes = attributes.filter_map(|it| Some((it.name.clone(), sample(&it.ty)?)));
    let blocks = body.blocks().iter().map(|block| {
        let one = is_wanted(&block.name).then(|| setting(&block.body, &|_| false));
        let value = match block.nesting {
            Nesting::List | Nesting::Set => Value::tuple(one.into_iter().collect()),
            Nesting::Single | Nesting::Group | Nesting::Map => Value::null(Type::Any),
        };
        (block.name.clone(), value)
    });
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
