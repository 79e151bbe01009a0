//! Shorthand for writing the language's schemas.

use std::sync::Arc;

use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, Nesting};
use crate::types::{Name, Type};

pub fn optional(name: &'static str, ty: Type, description: &'static str) -> AttributeSchema {
    let description = Name::new_static(description);
    AttributeSchema { optional: true, description, ..AttributeSchema::new(Name::new_static(name), ty) }
}

pub fn required(name: &'static str, ty: Type, description: &'static str) -> AttributeSchema {
    AttributeSchema { optional: false, required: true, ..optional(name, ty, description) }
}

pub fn strings() -> Type {
    Type::list(Type::String)
}

pub fn references() -> Type {
    Type::list(Type::Any)
}

pub struct Builder {
    name: &'static str,
    description: &'static str,
    labels: &'static [&'static str],
    attributes: Vec<AttributeSchema>,
    blocks: Vec<NestedBlock>,
    open: bool,
}

pub fn block(name: &'static str, description: &'static str) -> Builder {
    Builder { name, description, labels: &[], attributes: Vec::new(), blocks: Vec::new(), open: false }
}

impl Builder {
    pub fn labels(self, labels: &'static [&'static str]) -> Self {
        Self { labels, ..self }
    }

    pub fn arguments(mut self, attributes: impl IntoIterator<Item = AttributeSchema>) -> Self {
        self.attributes.extend(attributes);
        self
    }

    pub fn blocks(mut self, blocks: impl IntoIterator<Item = NestedBlock>) -> Self {
        self.blocks.extend(blocks);
        self
    }

    pub fn open(self) -> Self {
        Self { open: true, ..self }
    }

    pub fn body(self) -> Arc<BlockSchema> {
        let mut body = BlockSchema::new(self.attributes, self.blocks);
        body.description = Name::new_static(self.description);
        body.open = self.open;
        Arc::new(body)
    }

    /// An optional argument with these as its attributes.
    pub fn object(self) -> AttributeSchema {
        let (name, description) = (Name::new_static(self.name), Name::new_static(self.description));
        AttributeSchema {
            optional: true,
            description,
            ..AttributeSchema::with_nested(name, Nesting::Single, self.body())
        }
    }

    pub fn once(self) -> NestedBlock {
        self.nested(Nesting::Single)
    }

    pub fn repeated(self) -> NestedBlock {
        self.nested(Nesting::List)
    }

    fn nested(self, nesting: Nesting) -> NestedBlock {
        let (name, labels) = (Name::new_static(self.name), self.labels);
        NestedBlock { labels, ..NestedBlock::new(name, nesting, self.body()) }
    }
}

/// A block that holds a `condition` and an `error_message`.
pub fn rule(name: &'static str, description: &'static str) -> NestedBlock {
    let arguments = [
        required("condition", Type::Bool, "Must be true."),
        required("error_message", Type::String, "Shown when the condition is false."),
    ];
    block(name, description).arguments(arguments).repeated()
}

pub fn at_least_one(block: NestedBlock) -> NestedBlock {
    NestedBlock { min_items: 1, ..block }
}
