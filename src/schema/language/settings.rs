//! The `terraform` and `language` blocks.

use super::build::*;
use crate::schema::{AttributeSchema, NestedBlock};
use crate::types::Type;

pub fn terraform() -> NestedBlock {
    let workspaces = block("workspaces", "Which workspaces the configuration may use.").arguments([
        optional("name", Type::String, "The one workspace."),
        optional("project", Type::String, "The project that holds them."),
        optional("tags", Type::Any, "The tags that select them: a list, or in Terraform also a map."),
    ]);
    let cloud = block("cloud", "Keeps the state and runs plans in a hosted service.").arguments([
        optional("hostname", Type::String, "The service's host."),
        optional("organization", Type::String, "The organisation that owns the workspaces."),
        AttributeSchema { sensitive: true, ..optional("token", Type::String, "The token to log in with.") },
    ]);
    block("terraform", "Settings of the module itself.")
        .arguments([
            optional("required_version", Type::String, "The versions of Terraform that can run this module."),
            optional("experiments", references(), "Experimental features to turn on."),
            optional("language", Type::Any, "The edition of the language."),
        ])
        .blocks([
            required_providers(),
            block("backend", "Where the state is kept.").labels(&["type"]).open().once(),
            cloud.blocks([workspaces.once()]).once(),
            block("provider_meta", "Data for a provider about this module.").labels(&["provider"]).open().repeated(),
            block("state_store", "A provider that keeps the state. Terraform only.").labels(&["type"]).open().once(),
            block("encryption", "How states and plans are encrypted. OpenTofu only.").open().once(),
        ])
        .repeated()
}

pub fn required_providers() -> NestedBlock {
    block("required_providers", "The source and version of each provider, by local name.").open().repeated()
}

pub fn provider_requirement() -> AttributeSchema {
    block("provider", "")
        .arguments([
            required(
                "source",
                Type::String,
                "`[host/]namespace/name`, in each module that uses it. Only `hashicorp` is implied.",
            ),
            optional(
                "version",
                Type::String,
                "A constraint, such as `~> 6.0`. One version must meet those of all modules.",
            ),
            optional("configuration_aliases", references(), "The further configurations that a caller must pass."),
        ])
        .object()
}

pub fn language() -> NestedBlock {
    // Other programs may name themselves beside OpenTofu.
    let compatible_with = block("compatible_with", "The programs that can run this module.")
        .arguments([optional("opentofu", Type::String, "A constraint on the version of OpenTofu.")])
        .open();
    block("language", "What the module is written for. OpenTofu only.")
        .arguments([
            optional("edition", Type::Any, "The edition of the language, as a bare word."),
            optional("experiments", references(), "Experimental features to turn on."),
        ])
        .blocks([compatible_with.repeated()])
        .repeated()
}
