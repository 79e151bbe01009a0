//! The schemas of the language's own blocks: all that Terraform 1.15 or OpenTofu 1.12 accepts.

mod backends;
mod build;
mod configuration;
mod provisioners;
mod query_file;
mod resources;
mod settings;
mod stacks;
pub mod terragrunt;
mod test_file;

use std::sync::{Arc, LazyLock};

pub use self::backends::{Releases, Support, backend_support};
use super::{AttributeSchema, BlockSchema, NestedBlock};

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

/// The top level of a `.tfmock.hcl` file.
pub fn mock_file() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(test_file::mock_file);
    &SCHEMA
}

/// The top level of a `.tfquery.hcl` file.
pub fn query_file() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(query_file::file);
    &SCHEMA
}

/// The top level of a `.tfcomponent.hcl` file.
pub fn component_file() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(stacks::component_file);
    &SCHEMA
}

/// The top level of a `.tfdeploy.hcl` file.
pub fn deployment_file() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(stacks::deployment_file);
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

/// The built-in backends, each as a block named after it.
pub fn backends() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(backends::all);
    &SCHEMA
}

/// An entry of `required_providers`.
pub fn provider_requirement() -> &'static AttributeSchema {
    static SCHEMA: LazyLock<AttributeSchema> = LazyLock::new(settings::provider_requirement);
    &SCHEMA
}
