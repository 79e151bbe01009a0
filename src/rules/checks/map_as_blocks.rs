//! A map where the schema has repeated key/value blocks.

use crate::analysis::{Cause, Finding};
use crate::diagnostic::{Code, Span};
use crate::rewrite::Site;
use crate::rules::Review;
use crate::schema::{KeyValue, NestedBlock};
use crate::types::Type;

pub fn check(review: &mut Review<'_>) {
    for finding in &mut review.findings {
        if let Some(site) = Site::of(review.analysis, &finding.diagnostic.location.path) {
            reword(site, finding);
        }
    }
}

fn reword(site: Site<'_>, finding: &mut Finding) {
    let (schema, written) = match &finding.cause {
        Cause::MapLikeBlock { schema, .. } => (schema, "holds the entries of a map"),
        Cause::BlockAsArgument { attribute, schema } if is_map(site, *attribute, schema) => (schema, "is a map"),
        _ => return,
    };
    let Some(KeyValue { key, value }) = schema.key_value() else { return };
    let (name, diagnostic) = (&schema.name, &mut finding.diagnostic);
    diagnostic.code = Code::MapAsBlocks;
    diagnostic.summary = format!("`{name}` {written}, but the provider wants repeated key/value blocks");
    diagnostic.detail = format!(
        "Write one `{name}` block for each entry, with the key in `{}` and the value, {}, in `{}`.",
        key.name,
        value.ty.describe(),
        value.name
    );
}

/// An object that has the block's key and value arguments is one block, and no map.
fn is_map(site: Site<'_>, attribute: Span, schema: &NestedBlock) -> bool {
    let (Some(attribute), Some(pair)) = (site.attribute_around(attribute), schema.key_value()) else { return false };
    match site.type_of(&attribute.value) {
        Type::Object(object) => [pair.key, pair.value].iter().any(|it| object.field(&it.name).is_none()),
        other => other.is_map_like(),
    }
}
