//! The schemas of the language's own blocks: all that Terraform 1.15 or OpenTofu 1.12 accepts.

mod build;
mod configuration;
mod provisioners;
mod resources;
mod settings;
mod test_file;

use std::sync::{Arc, LazyLock};

use super::{BlockSchema, NestedBlock};

/// The top level of a `.tf` file.
pub fn configuration() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(configuration::file);
    &SCHEMA
}

/// The top level of a `.tftest.hcl` file.
pub fn test_file() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(test_file::file);
    &SCHEMA
}

/// The `dynamic` block, which can stand for any block of a provider.
pub fn dynamic() -> &'static NestedBlock {
    static SCHEMA: LazyLock<NestedBlock> = LazyLock::new(resources::dynamic);
    &SCHEMA
}

/// The built-in provisioners, each as a block named after it.
pub fn provisioners() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(provisioners::built_in);
    &SCHEMA
}
