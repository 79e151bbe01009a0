//! The blocks of a stack's component and deployment files, by their public reference.

use std::sync::Arc;

use super::build::*;
use super::configuration::{locals, output, variable};
use super::resources::depends_on;
use super::settings::required_providers;
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock};
use crate::types::Type;

const NAME: &[&str] = &["name"];

pub fn component_file() -> Arc<BlockSchema> {
    let providers =
        || optional("providers", Type::Any, "The provider configurations that the module gets, by its own names.");
    let inputs = || optional("inputs", Type::Any, "The values of its variables, by name.");
    let component = block("component", "A module of the stack, whose outputs are read as `component.name.output`.")
        .arguments([inputs(), providers(), depends_on()]);
    let stack =
        block("stack", "Another stack's components, from a registry.").arguments([inputs(), providers(), depends_on()]);
    let removed = block("removed", "Destroys a component that has left the stack.")
        .arguments([required("from", Type::Any, "The address that it had."), providers()])
        .blocks([block("lifecycle", "What becomes of its objects.").open().once()]);
    let provider = block("provider", "A configuration of a provider, passed on as `provider.type.name`.")
        .labels(&["type", "name"])
        .arguments([for_each()])
        .blocks([block("config", "The provider's own arguments.").once()]);
    block("file", "")
        .blocks([component.labels(NAME), stack.labels(NAME), removed].map(|it| it.arguments(sourced()).repeated()))
        .blocks([provider.repeated(), required_providers(), variable(), output(), locals()])
        .body()
}

fn for_each() -> AttributeSchema {
    optional("for_each", Type::Any, "A map, or a set of strings, with one instance for each element.")
}

fn sourced() -> [AttributeSchema; 3] {
    [
        required("source", Type::String, "A local path that starts with `./` or `../`, or a remote address."),
        optional("version", Type::String, "A version constraint, for a source in a registry."),
        for_each(),
    ]
}

pub fn deployment_file() -> Arc<BlockSchema> {
    let deployment = block("deployment", "One instance of the stack, with a state of its own.").arguments([
        optional("inputs", Type::Any, "The values of the stack's variables, by name."),
        optional("deployment_group", Type::Any, "The group whose rules it follows."),
        optional("destroy", Type::Bool, "Destroys all that it manages."),
        optional("import", Type::Bool, "Takes its first state from an upload."),
        optional("migrate", Type::Bool, "Takes its first state from a workspace."),
    ]);
    let group = block("deployment_group", "Settings that some deployments share.").arguments([
        optional("auto_approve_checks", references(), "The rules under which a plan needs no approval."),
        optional("failure_tolerance", Type::Any, "How many of its deployments may fail."),
        optional("eager_plan", Type::Any, "Whether its deployments are planned at once."),
    ]);
    let approval = block("deployment_auto_approve", "A rule that approves a plan, which it reads as `context.plan`.");
    let token = block("identity_token", "An OpenID Connect token, read as `identity_token.name.jwt`.")
        .arguments([required("audience", strings(), "Whom the token is for.")]);
    let published = block("publish_output", "A value that other stacks may read.").arguments([
        required("value", Type::Any, "The value."),
        optional("description", Type::String, "What it is for."),
    ]);
    let upstream = block("upstream_input", "The published outputs of another stack.").arguments([
        required("type", Type::String, "`stack`."),
        required("source", Type::String, "That stack's address."),
    ]);
    let store = block("store", "Values that are kept elsewhere, read as `store.type.name.key`.").arguments([
        optional("id", Type::String, "The ID of a variable set."),
        optional("name", Type::String, "Its name, in place of the `id`."),
        optional("category", Type::String, "Which of its variables to read: `terraform` or `env`."),
        optional("path", Type::String, "The file, for a store of the type `tfvars`."),
    ]);
    let orchestrate = block("orchestrate", "The older form of `deployment_auto_approve`.").blocks([check()]).open();
    let named = [deployment, group, approval.blocks([at_least_one(check())]), token, published, upstream];
    block("file", "")
        .blocks(named.map(|it| it.labels(NAME).repeated()))
        .blocks([store, orchestrate].map(|it| it.labels(&["type", "name"]).repeated()))
        .blocks([locals()])
        .body()
}

fn check() -> NestedBlock {
    block("check", "One condition for the approval.")
        .arguments([
            required("condition", Type::Bool, "Must be true."),
            required("reason", Type::String, "Shown when the condition is false."),
        ])
        .repeated()
}
