//! Names in scope: finding their uses, and making new ones.

use rustc_hash::FxHashSet;

use crate::analysis::{Use, free_uses};
use crate::syntax::{Block, Body, Expr, Item, Name};

/// Words that mean something at the start of an expression.
pub(super) const RESERVED: [&str; 17] = [
    "var",
    "local",
    "module",
    "data",
    "ephemeral",
    "resource",
    "each",
    "count",
    "self",
    "path",
    "terraform",
    "for",
    "in",
    "if",
    "null",
    "true",
    "false",
];

/// `wanted`, or else the first of `wanted_2`, `wanted_3`... that is not taken.
pub fn fresh_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{wanted}_{number}");
    }
    name
}

/// The name by which the content of a `dynamic` block reads its element. Nothing for any other block.
pub fn iterator_of(block: &Block) -> Option<&Name> {
    let label = block.label(0).filter(|_| block.kind.name == "dynamic")?;
    let named = block.body.attribute("iterator").map(|iterator| &iterator.value);
    Some(named.and_then(|value| value.as_variable().or(value.as_string())).unwrap_or(label))
}

/// The body that a block has or, for a `dynamic` block, generates.
pub fn content_of(block: &Block) -> Option<&Body> {
    Some(if block.kind.name == "dynamic" { &block.body.blocks_of("content").next()?.body } else { &block.body })
}

/// Every name that starts a reference in a block, or that a `for` in it binds.
pub(super) fn names_in(block: &Block) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    block.body.walk(&mut |expr| names.extend(expr.as_variable().into_iter().chain(expr.bound_names()).cloned()));
    names
}

/// The references in a body that start with `name`, but for those that a `for` or a `dynamic` block inside it binds.
pub fn free_uses_in<'a>(body: &'a Body, name: &str) -> Vec<Use<'a>> {
    let named = |expr: &'a Expr| free_uses(expr).into_iter().filter(|found| found.root == name).collect();
    let in_item = |item: &'a Item| match item {
        Item::Attribute(attribute) => named(&attribute.value),
        Item::Block(inner) if iterator_of(inner).is_some_and(|iterator| iterator == name) => {
            inner.body.attribute("for_each").map_or_else(Vec::new, |for_each| named(&for_each.value))
        }
        Item::Block(inner) => free_uses_in(&inner.body, name),
    };
    body.items.iter().flat_map(in_item).collect()
}
