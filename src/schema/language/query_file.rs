//! The blocks of a query file.

use std::sync::Arc;

use super::build::*;
use super::configuration::{locals, provider, variable};
use super::resources::repetition;
use crate::schema::BlockSchema;
use crate::types::Type;

pub fn file() -> Arc<BlockSchema> {
    let list = block("list", "A search for objects that exist already, which `terraform query` runs.")
        .labels(&["type", "name"])
        .arguments(repetition())
        .arguments([
            required("provider", Type::Any, "The provider configuration to use, as `name` or `name.alias`."),
            optional("include_resource", Type::Bool, "Reads all attributes of each object, and not just its identity."),
            optional("limit", Type::Number, "The most objects to return."),
        ])
        .blocks([block("config", "The provider's arguments for the search.").once()]);
    block("file", "").blocks([list.repeated(), provider(), variable(), locals()]).body()
}
