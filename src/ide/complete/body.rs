//! The arguments and blocks that a body may still take.

use std::sync::Arc;

use super::{Completer, lazily, rank};
use crate::analysis::BoundBody;
use crate::ide::{CompletionKind, Documentation, describe, place};
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, language};
use crate::syntax::{Block, Body, FileKind, Item};

impl<'a> Completer<'a> {
    /// The innermost block whose body holds the cursor.
    pub(super) fn enclosing_block(&self) -> Option<&'a Arc<Block>> {
        let holds = |block: &&Arc<Block>| {
            let Body { span, damaged, .. } = block.body;
            span.start < self.typed.start && (self.typed.end < span.end || damaged)
        };
        place::blocks(&self.nodes).rfind(holds)
    }

    pub(super) fn body(&mut self) -> Option<()> {
        let file = self.analysed.file;
        let body = self.enclosing_block().map_or(&file.body, |block| &block.body);
        let bound = self.analysed.bound(body.span)?;
        let others: Vec<&Item> = body.items.iter().filter(|item| !item.name().span.touches(self.typed.end)).collect();
        if self.enclosing_block().is_some_and(|block| block.kind.name == "required_providers") {
            self.requirements();
        }
        if let Some(language) = &bound.language {
            let rank = if bound.schema.is_some() { rank::UNLIKELY } else { rank::PLAIN };
            self.items(language, language.blocks(), &others, rank, &documentation(language, None));
        }
        if let Some(schema) = &bound.schema {
            let blocks = nested_blocks(bound, body);
            self.items(schema, &blocks, &others, rank::PLAIN, &documentation(schema, Some(bound)));
            self.all_required(schema, &others);
            // Only a provider's blocks can be generated, and not those of a backend.
            let has_dynamic = bound.provider.is_some() && !blocks.is_empty();
            if has_dynamic && !self.found.items.iter().any(|item| item.label == "dynamic") {
                let insert = self.following().is_empty().then(|| self.snippet().block(language::dynamic()).finish());
                let documentation = lazily(|page, _| describe::block(page, language::dynamic()));
                self.add("dynamic", CompletionKind::Block, rank::UNLIKELY).documented(&documentation).insert = insert;
            }
        }
        if file.kind == FileKind::Config && body.span == file.body.span && self.following().is_empty() {
            self.new_resources();
        }
        Some(())
    }

    fn items(
        &mut self,
        schema: &BlockSchema,
        blocks: &[NestedBlock],
        others: &[&Item],
        optional: u8,
        documentation: &Documentation,
    ) {
        let names: rustc_hash::FxHashSet<&str> = others.iter().map(|item| written_name(item)).collect();
        // Only the name is written before an `=` or a `{` that is there already.
        let is_bare = matches!(self.following(), "" | "}");
        let rank = |required: bool, deprecated: bool| match (required, deprecated) {
            (true, _) => rank::LIKELY,
            (_, true) => rank::LAST,
            _ => optional,
        };
        for block in blocks {
            let count = others.iter().filter(|item| written_name(item) == block.name).count();
            if block.most().is_some_and(|most| count >= most) {
                continue;
            }
            let (is_required, deprecated) = match schema.attribute(&block.name) {
                Some(attribute) => (attribute.required && count == 0, attribute.deprecated),
                None => (count < block.min_items, block.body.deprecated),
            };
            let insert = is_bare.then(|| self.snippet().block(block).finish());
            let item = self.add(block.name.clone(), CompletionKind::Block, rank(is_required, deprecated));
            item.documented(documentation).detail = if is_required { "required block" } else { "block" }.into();
            (item.insert, item.deprecated) = (insert, deprecated);
        }
        for attribute in schema.attributes().iter().filter(|it| !it.is_read_only() && !names.contains(&*it.name)) {
            let excluded_by = match attribute.name.as_str() {
                "count" => "for_each",
                "for_each" => "count",
                _ => "",
            };
            let repeats_block = !is_bare && blocks.iter().any(|block| block.name == attribute.name);
            if names.contains(excluded_by) || repeats_block {
                continue;
            }
            let insert =
                is_bare.then(|| self.snippet().text(&attribute.name).text(" = ").value(&attribute.ty, true).finish());
            let item = self.add(
                attribute.name.clone(),
                CompletionKind::Argument,
                rank(attribute.required, attribute.deprecated),
            );
            item.typed(&attribute.ty).documented(documentation);
            (item.insert, item.deprecated) = (insert, attribute.deprecated);
            if attribute.required {
                item.detail = format!("required {}", item.detail).trim_end().into();
            }
        }
    }

    /// One item that writes all that is required, where that is more than one thing.
    fn all_required(&mut self, schema: &BlockSchema, others: &[&Item]) {
        let is_set = |name: &str| others.iter().any(|item| written_name(item) == name);
        let arguments = schema.attributes().iter().filter(|it| it.required).map(|it| &it.name);
        let blocks = schema.blocks().iter().filter(|it| it.min_items > 0).map(|it| &it.name);
        if self.following().is_empty() && arguments.chain(blocks).filter(|name| !is_set(name)).count() > 1 {
            let mut snippet = self.snippet();
            snippet.required(schema, &is_set);
            self.add("required arguments", CompletionKind::Block, rank::PLAIN).insert = Some(snippet.finish());
        }
    }
}

/// The blocks of a body's provider schema, and the arguments that may be written as blocks and are not set with `=`.
pub fn nested_blocks(bound: &BoundBody, body: &Body) -> Vec<NestedBlock> {
    let Some(schema) = &bound.schema else { return Vec::new() };
    let arguments = schema.attributes().iter().filter(|it| bound.provider.is_some() && !it.is_read_only());
    let as_blocks = arguments.filter_map(AttributeSchema::as_blocks).filter(|it| body.attribute(&it.name).is_none());
    schema.blocks().iter().cloned().chain(as_blocks).collect()
}

fn written_name(item: &Item) -> &str {
    &item.as_block().map_or(item.name(), |block| block.generated_kind()).name
}

/// That of the arguments and blocks of a schema, which is a provider's if `bound` has one.
pub fn documentation(schema: &Arc<BlockSchema>, bound: Option<&BoundBody>) -> Documentation {
    let (schema, source) = (schema.clone(), bound.and_then(|it| Some((it.provider.clone()?, it.resource.clone()))));
    lazily(move |page, name| {
        match (schema.attribute(name), schema.block(name)) {
            (Some(attribute), _) => describe::attribute(page, attribute),
            (_, Some(block)) => describe::block(page, block),
            _ => return,
        }
        if let Some((provider, resource)) = &source {
            describe::provenance(page, provider, resource.as_ref().map(|(kind, ty)| (*kind, &**ty)));
        }
    })
}
