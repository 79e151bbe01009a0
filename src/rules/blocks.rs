//! A block written as an argument, an argument as a block, and a map as either where the schema has key/value blocks.

use crate::analysis::Analysis;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::rewrite::{self, Confidence, Proposal, Site};
use crate::schema::{AttributeSchema, NestedBlock, Provider};
use crate::syntax::Block;
use crate::types::Type;

pub fn from_argument<'a>(site: Site<'a>, attribute: Span, schema: &NestedBlock) -> Option<Vec<Proposal<'a>>> {
    Some(rewrite::argument_to_blocks(site, site.attribute_around(attribute)?, schema))
}

pub fn to_argument<'a>(site: Site<'a>, blocks: &[Span], schema: &AttributeSchema) -> Option<Vec<Proposal<'a>>> {
    let blocks: Vec<&Block> = blocks.iter().map(|span| site.blocks_around(*span).next()).collect::<Option<_>>()?;
    let provider = provider_of_former_block(site, blocks.first()?);
    let most = Confidence::certain_if(!provider.is_some_and(Provider::admits_older_major));
    Some(rewrite::blocks_to_argument(site, &blocks, schema).into_iter().map(|it| it.at_most(most)).collect())
}

/// The provider of an argument that is written as a block and holds objects, as one that was a block once does.
pub fn provider_that_may_have_had_block<'a>(analysis: &'a Analysis, found: &Diagnostic) -> Option<&'a Provider> {
    let site = Site::of(analysis, &found.location.path).filter(|_| found.code == Code::ArgumentAsBlock)?;
    provider_of_former_block(site, site.blocks_around(found.location.span).next()?)
}

fn provider_of_former_block<'a>(site: Site<'a>, block: &Block) -> Option<&'a Provider> {
    let name = block.generated_kind();
    let body = site.tables()?.body_at(name.span)?;
    let ty = &body.schema.as_ref()?.attribute(&name.name)?.ty;
    body.provider.as_deref().filter(|_| matches!(ty.element().unwrap_or(ty), Type::Object(_)))
}

pub fn from_map_like<'a>(site: Site<'a>, block: Span, schema: &NestedBlock) -> Option<Vec<Proposal<'a>>> {
    let proposal = match site.file.is_json {
        true => rewrite::json_map(site, block, schema),
        false => rewrite::map_like_block(site, site.blocks_around(block).next()?, schema),
    };
    Some(Vec::from_iter(proposal))
}

/// Repeated blocks to `dynamic` and back, with the cursor on a block's header.
pub fn refactorings(site: Site<'_>, at: Span) -> Vec<Proposal<'_>> {
    let mut around = site.blocks_around(at);
    let (Some(block), Some(parent)) = (around.next(), around.next()) else { return Vec::new() };
    let schema = site.tables().and_then(|tables| tables.body_at(block.kind.span)?.schema.as_ref());
    let is_providers_block = schema.is_some_and(|schema| {
        let kind = &block.kind.name;
        schema.block(kind).is_some() || schema.attribute(kind).and_then(AttributeSchema::as_blocks).is_some()
    });
    let proposal = match block.kind.name.as_str() {
        _ if at.start > block.body.span.start + 1 => None,
        "dynamic" => rewrite::unroll_dynamic(site, block),
        _ if is_providers_block => rewrite::fold_blocks(site, &parent.body, block),
        _ => None,
    };
    Vec::from_iter(proposal)
}
