//! The built-in backends of Terraform and OpenTofu together. [`support`] tells where the two differ.
//!
//! A required argument may still come from `-backend-config` or the environment, so it only guides completion.

mod amazon;
mod clouds;
mod servers;
mod support;

use std::sync::Arc;

pub use self::support::{Releases, Support, backend_support};
use super::build::*;
use crate::schema::{AttributeSchema, BlockSchema};
use crate::types::Type;

pub fn all() -> Arc<BlockSchema> {
    let backends = [
        amazon::s3(),
        clouds::azurerm(),
        clouds::cos(),
        clouds::gcs(),
        clouds::oci(),
        clouds::oss(),
        servers::consul(),
        servers::http(),
        servers::kubernetes(),
        servers::local(),
        servers::pg(),
        servers::remote(),
    ];
    block("backends", "").blocks(backends.map(Builder::once)).body()
}

fn needed(name: &'static str, description: &'static str) -> AttributeSchema {
    required(name, Type::String, description)
}

fn text(name: &'static str, description: &'static str) -> AttributeSchema {
    optional(name, Type::String, description)
}

fn secret(name: &'static str, description: &'static str) -> AttributeSchema {
    AttributeSchema { sensitive: true, ..text(name, description) }
}

fn flag(name: &'static str, description: &'static str) -> AttributeSchema {
    optional(name, Type::Bool, description)
}

fn number(name: &'static str, description: &'static str) -> AttributeSchema {
    optional(name, Type::Number, description)
}

fn texts(name: &'static str, description: &'static str) -> AttributeSchema {
    optional(name, strings(), description)
}

fn pairs(name: &'static str, description: &'static str) -> AttributeSchema {
    optional(name, Type::map(Type::String), description)
}

fn outdated(attribute: AttributeSchema) -> AttributeSchema {
    AttributeSchema { deprecated: true, ..attribute }
}
