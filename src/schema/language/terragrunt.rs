//! The blocks of Terragrunt's files: all that 1.0 or 1.1 accepts, and what 1.0 has removed.

use std::sync::{Arc, LazyLock};

use super::build::{block, optional, required, strings};
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock};
use crate::types::{Field, Name, Type};

/// The top level of `terragrunt.hcl`, and of the files that it includes or reads.
pub fn unit() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(unit_file);
    &SCHEMA
}

/// The top level of `terragrunt.stack.hcl`.
pub fn stack() -> &'static Arc<BlockSchema> {
    static SCHEMA: LazyLock<Arc<BlockSchema>> = LazyLock::new(|| {
        let include = block("include", "Adds the units and stacks of another file.")
            .labels(NAME)
            .arguments([required("path", Type::String, "The file to include.")]);
        let members = [member("unit", "A unit that the stack generates."), member("stack", "A stack inside this one.")];
        block("", "").blocks([locals(), include.repeated()]).blocks(members).body()
    });
    &SCHEMA
}

const NAME: &[&str] = &["name"];

fn flag(name: &'static str, description: &'static str) -> AttributeSchema {
    optional(name, Type::Bool, description)
}

fn text(name: &'static str, description: &'static str) -> AttributeSchema {
    optional(name, Type::String, description)
}

fn removed(name: &'static str, ty: Type, advice: &'static str) -> AttributeSchema {
    AttributeSchema { deprecated: true, ..optional(name, ty, advice) }
}

fn locals() -> NestedBlock {
    block("locals", "Values that this file reads as `local.NAME`. No other file shares them.").open().once()
}

fn expansion() -> NestedBlock {
    block("expansion", "Repeats the block.").open().once()
}

fn copying() -> [AttributeSchema; 2] {
    [
        flag("update_source_with_cas", "Reads a relative source from the repository that this file came from."),
        flag("mutable", "Makes the copied files writable."),
    ]
}

fn unit_file() -> Arc<BlockSchema> {
    const RETRY: &str = "Use a `retry` block in `errors`.";
    block("", "")
        .arguments([
            optional(
                "inputs",
                Type::Any,
                "The values of the module's variables. Each crosses as text in `TF_VAR_NAME`.",
            ),
            optional("remote_state", Type::Any, "The `remote_state` block, as an object."),
            optional("generate", Type::Any, "The `generate` blocks, as a map of objects."),
            text("download_dir", "The folder that takes the place of `.terragrunt-cache`."),
            flag("prevent_destroy", "Refuses to run `destroy` in this unit."),
            text("iam_role", "The AWS role to assume before Terraform runs."),
            optional("iam_assume_role_duration", Type::Number, "For how many seconds the role is assumed."),
            text("iam_assume_role_session_name", "The name of the role's session."),
            text("iam_web_identity_token", "The token, or the path of one, with which the role is assumed."),
            text("terraform_binary", "The program to run in place of `tofu` or `terraform`."),
            text("terraform_version_constraint", "The versions of that program that may be used."),
            text("terragrunt_version_constraint", "The versions of Terragrunt that may be used."),
            removed("skip", Type::Bool, "Use an `exclude` block."),
            removed("retryable_errors", strings(), RETRY),
            removed("retry_max_attempts", Type::Number, RETRY),
            removed("retry_sleep_interval_sec", Type::Number, RETRY),
        ])
        .blocks([locals(), terraform(), include(), dependency(), generate(), remote_state(), errors()])
        .blocks([
            block("dependencies", "Units that must be applied first, and whose outputs are not read.")
                .arguments([required("paths", strings(), "Their folders.")])
                .once(),
            block("feature", "A flag that `--feature` can set, read as `feature.NAME.value`.")
                .labels(NAME)
                .arguments([required("default", Type::Any, "Its value where it is not set.")])
                .repeated(),
            block("exclude", "Leaves the unit out of some runs.")
                .arguments([
                    required("if", Type::Bool, "Whether it is left out."),
                    required("actions", strings(), "The commands that it is left out of, or `all`."),
                    flag("exclude_dependencies", "Leaves out the units that it depends on too."),
                    flag("no_run", "Also refuses to run the unit by itself."),
                ])
                .once(),
            block("engine", "A plugin that runs Terraform.")
                .arguments([
                    required("source", Type::String, "Where the plugin is."),
                    text("version", "Its version."),
                    text("type", "How it is spoken to."),
                    optional("meta", Type::Any, "Its own settings."),
                ])
                .once(),
            block("catalog", "Where `terragrunt catalog` finds modules.")
                .arguments([
                    required("urls", strings(), "The repositories to search."),
                    text("default_template", "The template for `scaffold`."),
                    flag("no_shell", "Forbids templates to run commands."),
                    flag("no_hooks", "Forbids templates to run hooks."),
                ])
                .once(),
        ])
        .body()
}

fn terraform() -> NestedBlock {
    let commands = || required("commands", strings(), "The Terraform commands that this applies to.");
    let hook = |name, description| {
        block(name, description).labels(NAME).arguments([
            commands(),
            required("execute", strings(), "The program and its arguments."),
            text("working_dir", "The folder that it runs in."),
            flag("suppress_stdout", "Hides what it prints."),
        ])
    };
    let conditions = || [flag("if", "Whether it runs."), flag("run_on_error", "Runs it even after a failure.")];
    let arguments = block("extra_arguments", "Adds to the command line and the environment of Terraform.")
        .labels(NAME)
        .arguments([
            commands(),
            optional("arguments", strings(), "The arguments to add."),
            optional("required_var_files", strings(), "Files to pass with `-var-file`."),
            optional("optional_var_files", strings(), "Files to pass with `-var-file` if they exist."),
            optional("env_vars", Type::map(Type::String), "Environment variables to set."),
        ]);
    block("terraform", "The module that the unit runs, and how Terraform is called.")
        .arguments([
            text("source", "The module. All before `//` is copied, and Terraform runs in the folder after it."),
            text("version", "The versions of a registry's module that may be used."),
            optional("include_in_copy", strings(), "Patterns of hidden files to copy too."),
            optional("exclude_from_copy", strings(), "Patterns of files not to copy."),
            flag("copy_terraform_lock_file", "Whether the lock file is copied back to the unit."),
        ])
        .arguments(copying())
        .blocks([
            arguments.repeated(),
            hook("before_hook", "A program to run before Terraform.").arguments(conditions()).repeated(),
            hook("after_hook", "A program to run after Terraform.").arguments(conditions()).repeated(),
            hook("error_hook", "A program to run when Terraform fails.")
                .arguments([required("on_errors", strings(), "Patterns of the errors that it runs for.")])
                .repeated(),
        ])
        .once()
}

fn include() -> NestedBlock {
    block("include", "Merges another file into this one.")
        .labels(NAME)
        .arguments([
            required("path", Type::String, "The file to include."),
            flag("expose", "Lets this file read it as `include.NAME`."),
            text("merge_strategy", "`shallow`, which is the default, `deep` or `no_merge`."),
        ])
        .repeated()
}

fn dependency() -> NestedBlock {
    block("dependency", "A unit whose outputs are read as `dependency.NAME.outputs`.")
        .labels(NAME)
        .arguments([
            required("config_path", Type::String, "The unit's folder."),
            flag("enabled", "If false, the unit is not waited for, and the mocks stand in for its outputs."),
            flag("skip_outputs", "If true, the mocks stand in for its outputs even after it is applied."),
            optional("mock_outputs", Type::Any, "What stands in for its outputs while it has none."),
            optional("mock_outputs_allowed_terraform_commands", strings(), "The commands that may use the mocks."),
            text(
                "mock_outputs_merge_strategy_with_state",
                "How mocks add to real outputs: `no_merge`, which is the default, `shallow` or `deep_map_only`.",
            ),
            flag("mock_outputs_merge_with_state", "An older way to ask for `shallow`."),
        ])
        .blocks([expansion()])
        .repeated()
}

fn generate() -> NestedBlock {
    block("generate", "A file that is written into the module before Terraform runs.")
        .labels(NAME)
        .arguments([
            required("path", Type::String, "The file's name."),
            required("if_exists", Type::String, "`overwrite`, `overwrite_terragrunt`, `skip` or `error`."),
            required("contents", Type::String, "The file's text."),
            flag("disable", "If true, the file is not written."),
            text("if_disabled", "`skip`, which is the default, `remove` or `remove_terragrunt`."),
            text("comment_prefix", "What starts the comment that marks the file as generated."),
            flag("disable_signature", "Leaves that comment out."),
            flag("hcl_fmt", "Whether the text is formatted."),
            flag("mutable", "Makes the file writable."),
        ])
        .repeated()
}

fn remote_state() -> NestedBlock {
    let file = ["path", "if_exists"].map(|name| Field::new(Name::new_static(name), Type::String));
    block("remote_state", "Where the unit's state is kept.")
        .arguments([
            required("backend", Type::String, "The kind of backend, such as `s3`."),
            required("config", Type::Any, "The backend's arguments."),
            optional("generate", Type::object(file.into()), "The file to write the `backend` block to."),
            optional("encryption", Type::Any, "OpenTofu's encryption of the state."),
            flag("disable_init", "Keeps Terragrunt from creating the backend's storage."),
            flag("disable_dependency_optimization", "Reads this unit's outputs only after a full `init`."),
        ])
        .once()
}

fn errors() -> NestedBlock {
    let retry = block("retry", "Errors after which Terraform is run again.").labels(NAME).arguments([
        required("retryable_errors", strings(), "Their patterns."),
        required("max_attempts", Type::Number, "How often it is run at most."),
        required("sleep_interval_sec", Type::Number, "The pause between two runs."),
    ]);
    let ignore = block("ignore", "Errors that do not fail the run.").labels(NAME).arguments([
        required("ignorable_errors", strings(), "Their patterns."),
        text("message", "What is logged instead."),
        optional("signals", Type::Any, "What is written to `error-signals.json`."),
    ]);
    block("errors", "What to do when Terraform fails.").blocks([retry.repeated(), ignore.repeated()]).once()
}

fn member(name: &'static str, description: &'static str) -> NestedBlock {
    block(name, description)
        .labels(NAME)
        .arguments([
            required("source", Type::String, "The folder that is copied."),
            required("path", Type::String, "Where the copy goes, below `.terragrunt-stack`."),
            optional("values", Type::Any, "What the copy reads as `values.NAME`."),
            flag("enabled", "If false, nothing is generated."),
            flag("no_dot_terragrunt_stack", "Puts the copy beside this file."),
            flag("no_validation", "Lets the source lack Terragrunt's file."),
        ])
        .arguments(copying())
        .blocks([expansion(), block("autoinclude", "What is merged into the copy.").open().once()])
        .repeated()
}
