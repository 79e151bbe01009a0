//! The commands and their flags. The comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::workspace::Options;

/// Checks Terraform and OpenTofu modules, and rewrites values of the wrong shape
///
/// With no command, runs the language server on standard input and output.
#[derive(Parser)]
#[command(name = "tfshape", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit status: 0 no error, 1 errors found, 2 could not do the job.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Language clients add this by themselves
    #[arg(long, hide = true)]
    stdio: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the language server on standard input and output
    Serve(Serve),
    /// Report the errors and warnings of every module at or below each path
    Check(Check),
    /// Get the modules and provider schemas that are missing, with your `terraform` or `tofu`, into your cache
    Fetch(Fetch),
    /// Plan a root module offline, with no state and no credentials
    Preview(Preview),
    /// Apply the safe fixes of errors and warnings until none is left
    Fix(Fix),
    /// Format files as `terraform fmt -recursive` does
    Fmt(Fmt),
    /// Say what a diagnostic means, with an example and its fix
    Explain {
        /// A code such as `map-as-blocks`; without one, all are listed
        code: Option<String>,
    },
    /// Show which schema each provider of a module got and why, or the shape of a type
    Schema(Schema),
    /// Allow the providers below each path to be run, though they were unpacked or copied and not installed here
    Trust {
        /// Folders to search for modules
        #[arg(value_name = "PATH", default_value = ".")]
        paths: Vec<PathBuf>,
    },
    /// Report what breaks under another version of a provider: that of `--schema`, or else the bundled one
    Upgrade(Upgrade),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
pub struct Serve {
    /// Speak on standard input and output, which is the default
    #[arg(long)]
    stdio: bool,
    /// The flags of terraform-ls, such as `-log-file`, are ignored
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    foreign: Vec<String>,
}

impl Serve {
    /// A client that waits on a socket would hang if this flag were ignored too.
    pub fn asks_for_a_port(&self) -> bool {
        self.foreign.iter().any(|word| matches!(word.split('=').next(), Some("-port" | "--port")))
    }
}

#[derive(Args, Clone)]
pub struct Sources {
    /// Use the output of `terraform providers schema -json` (repeatable)
    #[arg(long = "schema", value_name = "FILE")]
    pub schema_files: Vec<PathBuf>,
    /// Run no provider binary
    #[arg(long)]
    pub no_providers: bool,
    /// Also run providers that were not installed here, such as those from a CI cache
    #[arg(long, conflicts_with = "no_providers")]
    pub trust_providers: bool,
}

impl Sources {
    pub fn options(&self) -> Options {
        Options {
            schema_files: self.schema_files.clone(),
            run_providers: !self.no_providers,
            trust_providers: self.trust_providers,
            ..Options::default()
        }
    }
}

#[derive(Args)]
pub struct Modules {
    /// Folders to search for modules, or files to report on
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    sources: Sources,
    /// Also check this file of variable values (repeatable)
    #[arg(long = "var-file", value_name = "FILE")]
    var_files: Vec<PathBuf>,
}

impl Modules {
    pub fn options(&self) -> Options {
        Options { var_files: self.var_files.clone(), ..self.sources.options() }
    }
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub modules: Modules,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Exit with 1 if something could not be checked
    #[arg(long)]
    pub deny_unchecked: bool,
    /// Check in this environment only
    #[arg(long, value_name = "NAME")]
    pub env: Option<String>,
    /// Report only what is new since the merge base with this git revision
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
}

#[derive(Args)]
pub struct Fetch {
    /// Folders to search for modules
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Get modules only, and run no provider binary
    #[arg(long)]
    pub no_providers: bool,
    /// The program that downloads [default: terraform or tofu]
    #[arg(long, value_name = "PROGRAM")]
    pub program: Option<PathBuf>,
    /// Ask again for every version range and branch, even if it was fetched today
    #[arg(long)]
    pub upgrade: bool,
}

#[derive(Args)]
pub struct Preview {
    /// The root module
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    #[command(flatten)]
    pub sources: Sources,
    /// Take the value files and the workspace of this environment
    #[arg(long, value_name = "NAME")]
    pub env: Option<String>,
    /// Take values from this file (repeatable)
    #[arg(long = "var-file", value_name = "FILE")]
    pub var_files: Vec<PathBuf>,
    /// Set a variable (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,
    /// The value of `terraform.workspace`
    #[arg(long, value_name = "NAME")]
    pub workspace: Option<String>,
    /// Show what has changed since this git revision, in each environment
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    /// How to write the plan
    #[arg(long, value_enum, default_value_t)]
    pub format: PreviewFormat,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum PreviewFormat {
    /// In the manner of `terraform plan`
    #[default]
    Text,
    /// As `terraform show -json`, with diagnostics
    Json,
}

#[derive(Args)]
pub struct Fix {
    #[command(flatten)]
    pub modules: Modules,
    /// Print the changes and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Also apply the fixes that guess the intent
    #[arg(long = "unsafe")]
    pub allow_unsafe: bool,
}

#[derive(Args)]
pub struct Fmt {
    /// Folders or files; `-` formats standard input to standard output
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Write nothing, and exit with 1 if a file is not formatted
    #[arg(long)]
    pub check: bool,
    /// Also print the changes
    #[arg(long)]
    pub diff: bool,
}

#[derive(Args)]
pub struct Schema {
    /// A type such as `aws_vpc` or `data.aws_ami`, a block in one such as `aws_instance.cpu_options`, or a provider
    #[arg(value_name = "TYPE")]
    pub ty: Option<String>,
    /// The module whose providers to use [default: .]
    #[arg(long, value_name = "DIR")]
    pub module: Option<PathBuf>,
    #[command(flatten)]
    pub sources: Sources,
}

#[derive(Args)]
pub struct Upgrade {
    /// A name such as `aws`, or a source address
    pub provider: String,
    /// The folder to search for modules
    #[arg(default_value = ".")]
    pub path: PathBuf,
    #[command(flatten)]
    pub sources: Sources,
    /// Check against this version, or the newest that this constraint allows; fetched unless it is bundled
    #[arg(long, value_name = "VERSION", conflicts_with = "schema_files")]
    pub to: Option<String>,
    /// Also check a Terraform state or a `pulumi stack export`; it is only read
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// Apply the safe fixes to the modules
    #[arg(long)]
    pub write: bool,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Messages with excerpts of the source
    #[default]
    Text,
    /// As `terraform validate -json`, with codes and fixes
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}
