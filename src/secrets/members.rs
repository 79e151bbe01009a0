//! What a schema says is secret.

use crate::diagnostic::wording::nearest;
use crate::schema::{AttributeSchema, BlockSchema};
use crate::types::Type;

/// What an item of a body is, as far as secrets go.
pub enum Member<'s> {
    Secret(&'s Type),
    Holder(&'s BlockSchema),
    Plain,
}

impl<'s> Member<'s> {
    /// The parts of a `dynamic` block, and the block that escapes names, stand between a body and its items.
    const WRAPPERS: [&'static str; 3] = ["dynamic", "content", "_"];

    pub fn is_in(schema: &BlockSchema, name: &str) -> bool {
        schema.attribute(name).is_some() || schema.block(name).is_some()
    }

    pub fn named(schema: &'s BlockSchema, name: &str) -> Self {
        let inner = match (schema.attribute(name), schema.block(name)) {
            (Some(attribute), _) if is_secret(attribute) => return Self::Secret(&attribute.ty),
            (Some(attribute), _) => attribute.nested.as_ref().map(|(_, body)| &**body),
            (_, Some(block)) => Some(&*block.body),
            _ if Self::WRAPPERS.contains(&name) => Some(schema),
            _ => {
                let secrets = schema.attributes().iter().filter(|it| is_secret(it)).map(|it| it.name.as_str());
                return if nearest(name, secrets).is_empty() { Self::Plain } else { Self::Secret(&Type::Any) };
            }
        };
        inner.filter(|inner| holds_secret(inner)).map_or(Self::Plain, Self::Holder)
    }
}

pub fn is_secret(attribute: &AttributeSchema) -> bool {
    attribute.sensitive || attribute.write_only
}

pub fn is_or_holds_secret(schema: &BlockSchema, name: &str) -> bool {
    Member::is_in(schema, name) && !matches!(Member::named(schema, name), Member::Plain)
}

pub fn holds_secret(schema: &BlockSchema) -> bool {
    let holds = |it: &AttributeSchema| is_secret(it) || it.nested.as_ref().is_some_and(|(_, body)| holds_secret(body));
    schema.attributes().iter().any(holds) || schema.blocks().iter().any(|block| holds_secret(&block.body))
}
