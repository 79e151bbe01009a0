//! The functions of Terragrunt's files. Those that depend on a file's place get their results from the caller.

use std::sync::LazyLock;

use super::Availability;
use super::call::{Call, Outcome, string_list};
use super::definition::{Function, define, define_text};
use crate::types::Type;

/// Terragrunt has the functions of Terraform 0.15, and has added only a few of the later ones.
const TOO_NEW: [&str; 8] = [
    "assumeequal",
    "assumenotnull",
    "assumestringprefix",
    "convert",
    "ephemeralasnull",
    "issensitive",
    "plantimestamp",
    "templatestring",
];

/// Sorted by name.
pub fn all() -> &'static [&'static Function] {
    static OWN: LazyLock<Vec<Function>> = LazyLock::new(own);
    static ALL: LazyLock<Vec<&'static Function>> = LazyLock::new(|| {
        let is_shared = |it: &&Function| it.availability != Availability::OpenTofuOnly && !TOO_NEW.contains(&it.name);
        let mut all: Vec<_> = super::all().iter().filter(is_shared).chain(OWN.iter()).collect();
        all.sort_unstable_by_key(|function| function.name);
        all
    });
    &ALL
}

fn commands(names: &[&'static str]) -> Outcome {
    Ok(string_list(names.iter().copied()))
}

fn own() -> Vec<Function> {
    let text = |name, summary| define(name, Type::String, summary);
    let texts = |name, summary| define(name, Type::list(Type::String), summary);
    let of_include = |name, summary| text(name, summary).takes_many("include", Type::String);
    let at_most_two = |call: &Call<'_>| match call.arguments.len() {
        ..=2 => call.unknown(),
        _ => Err(super::CallError::TooMany { most: 2 }),
    };
    vec![
        text("find_in_parent_folders", "The path of the nearest file of a name in the folders above, or a fallback.")
            .takes_many("name_and_fallback", Type::String)
            .infers(at_most_two),
        of_include("path_relative_to_include", "The way from the included file's folder to the unit's."),
        of_include("path_relative_from_include", "The way from the unit's folder to the included file's."),
        of_include("get_parent_terragrunt_dir", "The folder of the included file."),
        text("get_terragrunt_dir", "The folder of the unit, or of the file that `read_terragrunt_config` reads."),
        text("get_original_terragrunt_dir", "The folder of the unit that Terragrunt is run in."),
        text("get_repo_root", "The top of the git repository."),
        text("get_path_from_repo_root", "The way from the top of the git repository to the unit."),
        text("get_path_to_repo_root", "The way from the unit to the top of the git repository."),
        text("get_working_dir", "The folder that Terraform is run in."),
        define(
            "read_terragrunt_config",
            Type::Any,
            "Another Terragrunt file as an object, or a default if it is absent.",
        )
        .takes("path", Type::String)
        .takes_many("default", Type::Any)
        .or_null()
        .infers(at_most_two),
        define_text("read_tfvars_file", "path", "The values of a `.tfvars` file, as JSON text."),
        define_text("get_env", "name", "An environment variable, or a default if it is not set.")
            .takes_many("default", Type::String)
            .infers(at_most_two),
        define_text("run_cmd", "command", "What a command prints.").takes_many("arguments", Type::String),
        define_text("sops_decrypt_file", "path", "The contents of a file that SOPS has encrypted."),
        define_text("mark_as_read", "path", "Notes that the unit reads a file, and yields its path."),
        texts("mark_glob_as_read", "Notes that the unit reads the files that match, and yields their paths.")
            .takes_many("patterns", Type::String),
        define("constraint_check", Type::Bool, "Whether a version meets a constraint.")
            .takes_strings(["version", "constraint"]),
        define("deep_merge", Type::Any, "Merges maps at every depth.").takes_many("maps", Type::Any).or_null(),
        define("defaults", Type::Any, "Fills in the null attributes of a value.")
            .takes("value", Type::Any)
            .or_null()
            .takes("defaults", Type::Any),
        text("get_platform", "The operating system, such as `linux`."),
        text("get_terraform_command", "The command that is being run, such as `plan`."),
        texts("get_terraform_cli_args", "The arguments of the command that is being run."),
        text("get_terragrunt_source_cli_flag", "The value of `--source`, or nothing."),
        texts("get_default_retryable_errors", "The patterns of the errors that are retried by default."),
        text("get_aws_account_alias", "The alias of the AWS account in use."),
        text("get_aws_account_id", "The id of the AWS account in use."),
        text("get_aws_caller_identity_arn", "The ARN of the AWS identity in use."),
        text("get_aws_caller_identity_user_id", "The user id of the AWS identity in use."),
        texts("get_terraform_commands_that_need_vars", "The commands that take `-var` and `-var-file`.")
            .folds(|_| commands(&["apply", "console", "destroy", "import", "plan", "push", "refresh"])),
        texts("get_terraform_commands_that_need_locking", "The commands that take `-lock-timeout`.")
            .folds(|_| commands(&["apply", "destroy", "import", "plan", "refresh", "taint", "untaint"])),
        texts("get_terraform_commands_that_need_input", "The commands that take `-input`.")
            .folds(|_| commands(&["apply", "import", "init", "plan", "refresh"])),
        texts("get_terraform_commands_that_need_parallelism", "The commands that take `-parallelism`.")
            .folds(|_| commands(&["apply", "plan", "destroy"])),
    ]
}
