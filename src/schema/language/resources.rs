//! Resources of every kind, and the meta-arguments that they share with module calls.

use super::build::*;
use super::provisioners::{connection, provisioner};
use crate::schema::{AttributeSchema, NestedBlock};
use crate::types::Type;

const TYPE_AND_NAME: &[&str] = &["type", "name"];

pub fn repetition() -> [AttributeSchema; 2] {
    [
        optional("count", Type::Number, "How many instances to make. Each reads its number from `count.index`."),
        optional(
            "for_each",
            Type::Any,
            "A map, or a set of strings, with one instance for each element. Each reads `each.key` and `each.value`.",
        ),
    ]
}

pub fn depends_on() -> AttributeSchema {
    optional("depends_on", references(), "Objects that must be ready first, although no expression here uses them.")
}

pub fn provider() -> AttributeSchema {
    optional("provider", Type::Any, "The provider configuration to use, as `name` or `name.alias`.")
}

pub fn enabled() -> AttributeSchema {
    optional("enabled", Type::Bool, "Whether the object exists at all. OpenTofu only.")
}

fn lifecycle() -> Builder {
    block("lifecycle", "How changes to the object are planned and checked.").arguments([enabled()]).blocks([
        rule("precondition", "Checked before the object is evaluated."),
        rule("postcondition", "Checked after the object is evaluated, which it reads as `self`."),
    ])
}

fn declaration(keyword: &'static str, description: &'static str) -> Builder {
    block(keyword, description).labels(TYPE_AND_NAME).arguments(repetition()).arguments([provider()])
}

pub fn resource() -> NestedBlock {
    let action_trigger = block("action_trigger", "Invokes actions when the resource changes. Terraform only.")
        .arguments([
            required("events", references(), "When to invoke them, such as `after_create` or `before_update`."),
            required("actions", references(), "The actions to invoke, in order."),
            optional("condition", Type::Bool, "They are invoked only if this is true."),
        ]);
    let lifecycle = lifecycle().blocks([action_trigger.repeated()]).arguments([
        optional("create_before_destroy", Type::Bool, "Makes the replacement before destroying the old object."),
        optional("prevent_destroy", Type::Bool, "Fails any plan that would destroy the object."),
        optional("destroy", Type::Bool, "False to forget the object where it would be destroyed. OpenTofu only."),
        optional("ignore_changes", references(), "Arguments whose changes cause no update, or the word `all`."),
        optional("replace_triggered_by", references(), "Replaces the object when one of these resources changes."),
    ]);
    declaration("resource", "An object that a provider creates, updates and destroys.")
        .arguments([depends_on()])
        .blocks([lifecycle.once(), connection(), provisioner()])
        .repeated()
}

pub fn data() -> NestedBlock {
    declaration("data", "Information that a provider reads.")
        .arguments([depends_on()])
        .blocks([lifecycle().once()])
        .repeated()
}

pub fn ephemeral() -> NestedBlock {
    declaration("ephemeral", "A temporary object whose values never reach a plan or a state.")
        .arguments([depends_on()])
        .blocks([lifecycle().once()])
        .repeated()
}

pub fn action() -> NestedBlock {
    declaration("action", "An operation of a provider that is invoked, not stored. Terraform only.")
        .blocks([block("config", "The arguments of the action.").once()])
        .repeated()
}

pub fn dynamic() -> NestedBlock {
    block("dynamic", "Generates one block for each element of a collection.")
        .labels(&["type"])
        .arguments([
            required("for_each", Type::Any, "The collection."),
            optional("iterator", Type::Any, "The name that holds `key` and `value`. The block's label by default."),
            optional("labels", strings(), "The labels of each block, for a type of block that takes any."),
        ])
        .blocks([at_least_one(block("content", "The body of each block.").once())])
        .repeated()
}
