//! The top-level blocks of a configuration file.

use std::sync::Arc;

use super::build::*;
use super::provisioners::{connection, provisioner};
use super::{resources, settings};
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock};
use crate::types::Type;

const NAME: &[&str] = &["name"];

pub fn file() -> Arc<BlockSchema> {
    block("file", "")
        .blocks([resources::resource(), resources::data(), resources::ephemeral(), resources::action()])
        .blocks([settings::terraform(), settings::language(), provider(), variable(), output(), module(), check()])
        .blocks([locals(), moved(), removed(), import()])
        .body()
}

pub fn locals() -> NestedBlock {
    block("locals", "Named values for use within the module, as `local.name`.").open().repeated()
}

pub fn provider() -> NestedBlock {
    let version = optional("version", Type::String, "A version constraint. It belongs in `required_providers`.");
    block("provider", "A configuration of a provider.")
        .labels(NAME)
        .arguments([
            optional("alias", Type::String, "Names this configuration, for `provider = name.alias`."),
            optional("for_each", Type::Any, "One configuration for each element. OpenTofu only, with an `alias`."),
            AttributeSchema { deprecated: true, ..version },
        ])
        .repeated()
}

pub fn variable() -> NestedBlock {
    block("variable", "An input of the module, read as `var.name`.")
        .labels(NAME)
        .arguments([
            optional("type", Type::Any, "The type that its value is converted to."),
            optional("default", Type::Any, "Its value when none is given. Without one, the variable is required."),
            optional("description", Type::String, "What it is for."),
            optional("sensitive", Type::Bool, "Hides its value in plans and logs."),
            optional("nullable", Type::Bool, "Whether it may be null. True by default."),
            optional("ephemeral", Type::Bool, "Keeps its value out of plans and states."),
            optional("const", Type::Bool, "Lets a module's `source` and `version` use it."),
            optional("deprecated", Type::String, "A warning for callers that set it."),
        ])
        .blocks([rule("validation", "A rule that the value must meet.")])
        .repeated()
}

pub fn output() -> NestedBlock {
    block("output", "A result of the module.")
        .labels(NAME)
        .arguments([
            required("value", Type::Any, "The result."),
            optional("type", Type::Any, "The type that the value is converted to. Terraform only."),
            optional("description", Type::String, "What it is for."),
            optional("sensitive", Type::Bool, "Hides its value in plans and logs."),
            optional("ephemeral", Type::Bool, "Keeps its value out of plans and states."),
            optional("deprecated", Type::String, "A warning for callers that read it."),
            resources::depends_on(),
        ])
        .blocks([rule("precondition", "Checked before the value is evaluated.")])
        .repeated()
}

fn module() -> NestedBlock {
    block("module", "A call of another module. Its other arguments set that module's variables.")
        .labels(NAME)
        .arguments(resources::repetition())
        .arguments([
            required("source", Type::String, "A local path that starts with `./` or `../`, or a remote address."),
            optional("version", Type::String, "A version constraint, for a module from a registry."),
            optional("providers", Type::map(Type::Any), "The provider configurations that it gets, by its own names."),
            optional("ignore_nested_deprecations", Type::Bool, "Hides deprecation warnings from within it."),
            resources::depends_on(),
        ])
        .blocks([block("lifecycle", "Whether the call exists. OpenTofu only.")
            .arguments([resources::enabled()])
            .once()])
        .repeated()
}

fn check() -> NestedBlock {
    block("check", "Assertions that warn, and do not fail, at the end of a plan or an apply.")
        .labels(NAME)
        .blocks([at_least_one(rule("assert", "One assertion.")), NestedBlock { max_items: 1, ..resources::data() }])
        .repeated()
}

fn moved() -> NestedBlock {
    block("moved", "Records a change of address, so that the object is kept and not replaced.")
        .arguments([required("from", Type::Any, "The old address."), required("to", Type::Any, "The new address.")])
        .repeated()
}

fn removed() -> NestedBlock {
    let destroy = optional("destroy", Type::Bool, "False to forget the object and leave it in place.");
    block("removed", "Records that a resource or a module call has left the configuration.")
        .arguments([required("from", Type::Any, "The address that it had.")])
        .blocks([block("lifecycle", "What becomes of the object.").arguments([destroy]).once()])
        .blocks([connection(), provisioner()])
        .repeated()
}

fn import() -> NestedBlock {
    block("import", "Adopts an object that exists already.")
        .arguments([
            required("to", Type::Any, "The address of the resource that will manage it."),
            optional("id", Type::String, "The provider's identifier of the object."),
            optional("identity", Type::Any, "The attributes that identify the object, in place of an `id`."),
            optional("for_each", Type::Any, "A collection with one import for each element."),
            resources::provider(),
        ])
        .repeated()
}
