//! The command line, driven as a user would.

#[path = "../support/mod.rs"]
mod support;

mod check;
mod explain;
mod fetch;
mod fix;
mod fmt;
mod formats;
mod known;
mod oracle;
mod preview;
mod schema;
mod secrets;
mod since;
mod state;
mod templates;
mod terragrunt;
mod upgrade;

use support::{Project, Run};

/// Line 2 has an error with a safe fix, whatever the providers.
const BROKEN: &str = "resource \"terraform_data\" \"a\" {\n  lifecycle = {\n    prevent_destroy = true\n  }\n}\n";
const MENDED: &str = "resource \"terraform_data\" \"a\" {\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n";

/// A `main.tf`, beside a `versions.tf` that requires a provider.
fn project_with(source: &str, version: &str, main: &str) -> Project {
    let name = source.rsplit('/').next().unwrap();
    let entry = format!("    {name} = {{\n      source  = \"{source}\"\n      version = \"{version}\"\n    }}\n");
    let versions = format!("terraform {{\n  required_providers {{\n{entry}  }}\n}}\n");
    Project::new(&[("versions.tf", &versions), ("main.tf", main)])
}

/// The command could not do its job, and said so in a last line that names `culprit`.
#[track_caller]
fn assert_refused(run: Run, culprit: &str) {
    let run = run.expect_status(2);
    let errors: Vec<&str> = run.stderr.lines().skip_while(|line| !line.starts_with("error: ")).collect();
    assert!(matches!(errors[..], [line] if line.contains(culprit)), "{run}");
}
