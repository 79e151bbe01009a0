//! Schemas at rest. Each form lists its types at once and decodes one only when it is asked for.

mod archive;
mod catalog;
mod definition;
mod difference;
mod json;

pub use archive::{open, pack};
pub use definition::{
    Attribute, Block, BlockId, Definition, Definitions, Function, Mode, Nested, Parameter, Shape, TypeId,
};
pub use difference::open_difference;
#[cfg(test)]
pub use difference::pack_difference;
pub use json::SchemaFile;

const KINDS: usize = crate::schema::ResourceKind::ALL.len();
