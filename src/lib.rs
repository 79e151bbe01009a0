//! A Terraform and OpenTofu language server and checker.
//!
//! The product is the `tfshape` binary; [`run`] is the whole public API.

// The layers, in order: each uses only those above it. `tests/layers.rs` holds this order.
mod limits;

mod diagnostic;

mod syntax;

mod types;

mod functions;

mod schema;

mod module;

mod analysis;

mod secrets;

mod plan;

mod rewrite;

mod rules;

mod terragrunt;

mod ide;

mod providers;

mod workspace;

mod lsp;

mod cli;

#[cfg(test)]
#[path = "../tests/differential/mod.rs"]
mod differential;

/// Runs the `tfshape` command line on the arguments of this process.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
