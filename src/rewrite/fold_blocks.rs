//! Repeated blocks to one `dynamic` block over a list of their arguments.

use indexmap::IndexSet;

use super::comments::{Margins, attached};
use super::values::object_key;
use super::{Confidence, Proposal, Site};
use crate::syntax::{Block, Body, Item, Name};

/// Folds the run of blocks in `parent` that are next to `block` and of its kind. They must hold only arguments.
pub fn fold_blocks<'a>(site: Site<'a>, parent: &Body, block: &Block) -> Option<Proposal<'a>> {
    let kind = &block.kind.name;
    let is_like = |item: &Item| item.as_block().is_some_and(|other| other.kind.name == *kind);
    let mut runs = parent.items.chunk_by(|a, b| is_like(a) && is_like(b));
    let run = runs.find(|run| run.len() > 1 && run.iter().any(|item| item.span() == block.span))?;
    let blocks: Vec<&Block> = run.iter().filter_map(Item::as_block).map(|block| &**block).collect();
    if blocks.iter().any(|it| !it.labels.is_empty() || site.is_damaged(it.span) || it.body.blocks().next().is_some()) {
        return None;
    }
    let arguments = blocks.iter().flat_map(|block| block.body.attributes());
    let names: IndexSet<&Name> = arguments.map(|argument| &argument.name.name).collect();
    let iterator = site.iterator_name(block.kind.span, kind, &[]);
    let content = names.iter().map(|name| match blocks.iter().all(|block| block.body.attribute(name).is_some()) {
        true => format!("{name} = {iterator}.value.{name}\n"),
        false => format!("{name} = try({iterator}.value.{name}, null)\n"),
    });
    let content: String = content.collect();
    let elements = blocks.iter().map(|block| {
        let entry =
            |it: &Item| Some(format!("{} = {}", object_key(&it.name().name), site.text(&it.as_attribute()?.value)));
        let lines: Vec<String> = block.body.items.iter().filter_map(entry).collect();
        let margins = Margins::of(site.file, block.body.span, block.body.items.iter().map(Item::span));
        attached(site.file, parent, block.span).1.around(&margins.enclose("{", &lines, "},"))
    });
    let elements: String = elements.collect();
    let naming = if *kind == iterator { String::new() } else { format!("iterator = {iterator}\n") };
    let text = format!("dynamic \"{kind}\" {{\nfor_each = [\n{elements}]\n{naming}content {{\n{content}}}\n}}");
    let extent = |block: &&Block| attached(site.file, parent, block.span).0;
    let span = extent(blocks.first()?).cover(extent(blocks.last()?));
    let title = format!("Fold {} `{kind}` blocks into one `dynamic` block", blocks.len());
    Some(site.rewrite().replace(span, text).propose(Confidence::Optional, title))
}
