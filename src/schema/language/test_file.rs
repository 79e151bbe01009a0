//! The blocks of a test file.

use std::sync::Arc;

use super::build::*;
use super::configuration::variable;
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock};
use crate::types::Type;

pub fn file() -> Arc<BlockSchema> {
    let mock_provider = block("mock_provider", "A provider that makes up its answers.").labels(&["name"]).open();
    let mock_provider = mock_provider.arguments([optional("source", Type::String, "A folder of `.tfmock.hcl` files.")]);
    let parallel = optional("parallel", Type::Bool, "Whether runs that do not depend on each other run at once.");
    block("file", "")
        .blocks([run(), variables(), variable()])
        .blocks([block("test", "Settings of the whole file.").arguments([parallel]).open().once()])
        .blocks([block("provider", "A provider configuration for the runs.").labels(&["name"]).open().repeated()])
        .blocks([mock_provider.blocks(mocks()).blocks(overrides()).repeated()])
        .blocks(overrides())
        .body()
}

pub fn mock_file() -> Arc<BlockSchema> {
    let [resource, data, _] = overrides();
    block("file", "").blocks(mocks()).blocks([resource, data]).body()
}

fn mocks() -> [NestedBlock; 2] {
    [
        ("mock_resource", "Default values for every resource of a type."),
        ("mock_data", "Default values for every data source of a type."),
    ]
    .map(|(name, description)| {
        let defaults = optional("defaults", Type::Any, "The values, by attribute.");
        block(name, description).labels(&["type"]).arguments([defaults, override_during()]).repeated()
    })
}

fn override_during() -> AttributeSchema {
    optional("override_during", Type::Any, "When the values become known: `apply`, the default, or `plan`.")
}

fn variables() -> NestedBlock {
    block("variables", "Values for the variables of the module under test.").open().once()
}

fn overrides() -> [NestedBlock; 3] {
    [
        ("override_resource", "Replaces a resource with fixed values.", "values"),
        ("override_data", "Replaces a data source with fixed values.", "values"),
        ("override_module", "Replaces a module call with fixed outputs.", "outputs"),
    ]
    .map(|(name, description, values)| {
        let target = required("target", Type::Any, "The address of what is replaced.");
        block(name, description)
            .arguments([target, optional(values, Type::Any, "The values, by name."), override_during()])
            .open()
            .repeated()
    })
}

fn run() -> NestedBlock {
    let module = block("module", "Runs another module than the one under test.").arguments([
        required("source", Type::String, "A local path or a registry address."),
        optional("version", Type::String, "A version constraint, for a module from a registry."),
    ]);
    let plan_options = block("plan_options", "Options for the plan.").arguments([
        optional("mode", Type::Any, "`normal`, the default, or `refresh-only`."),
        optional("refresh", Type::Bool, "Whether to refresh the state first."),
        optional("replace", references(), "Resources to replace."),
        optional("target", references(), "The only resources to plan."),
    ]);
    block("run", "One plan or apply, with assertions on its result.")
        .labels(&["name"])
        .arguments([
            optional("command", Type::Any, "`apply`, the default, or `plan`."),
            optional("providers", Type::map(Type::Any), "The provider configurations that the module gets."),
            optional("expect_failures", references(), "Variables, outputs, resources and checks that must fail."),
            optional("state_key", Type::String, "Runs with the same key share a state."),
            optional("parallel", Type::Bool, "Whether it may run beside other runs."),
            optional("skip_cleanup", Type::Bool, "Leaves its objects in place after the test."),
        ])
        .blocks([variables(), module.once(), plan_options.once(), rule("assert", "One assertion.")])
        .blocks([block("backend", "Where the run's state is kept.").labels(&["type"]).open().once()])
        .blocks(overrides())
        .repeated()
}
