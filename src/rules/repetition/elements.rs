//! An element that is read from the wrong `each`, `count` or iterator, or from one that is not there.

use crate::analysis::free_uses;
use crate::diagnostic::Span;
use crate::functions;
use crate::rewrite::Confidence::{self, Likely, Possible};
use crate::rewrite::{Proposal, Site};
use crate::syntax::{Block, Body, Expr, ExprKind, Item, Name};
use crate::types::Type;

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
