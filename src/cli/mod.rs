//! The command line.

mod arguments;
mod check;
mod diff;
mod explain;
mod fetch;
mod fix;
mod fmt;
mod lookup;
mod preview;
mod report;
mod schema;
mod secrecy;
mod spelling;
mod terminal;
mod trust;
mod upgrade;
mod write;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use tracing::level_filters::LevelFilter;

use crate::limits;
use crate::workspace::Error;
use arguments::{Arguments, Command, Serve};

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

pub fn run() -> ExitCode {
    start_logging();
    // The main thread's stack is too small for input at the limits.
    let worker = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(|| execute(&matches()?));
    let error = match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(status))) => return status,
        Ok(Ok(Err(error))) => error,
        Ok(Err(_panic)) => Error("tfshape stopped on a defect of its own".into()),
        Err(error) => Error(format!("cannot start a thread: {error}")),
    };
    terminal::complain(&error);
    Status::Failed.into()
}

/// Prints help, the version and most mistakes of usage as clap words them, and exits then.
fn matches() -> Result<ArgMatches, Error> {
    Arguments::command().try_get_matches().map_err(|error| {
        let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        // clap takes `-check` for five short flags, and complains of `-c`.
        spelling::advice(&words)
            .filter(|_| error.kind() == ErrorKind::UnknownArgument)
            .map_or_else(|| error.exit(), Error)
    })
}

fn execute(matches: &ArgMatches) -> Result<ExitCode, Error> {
    let arguments = Arguments::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let status = match arguments.command.unwrap_or(Command::Serve(Serve::default())) {
        Command::Preview(arguments) => preview::run(&arguments, matches.subcommand().map_or(matches, |(_, own)| own)),
        Command::Serve(arguments) => return serve(&arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Fetch(arguments) => fetch::run(arguments),
        Command::Fix(arguments) => fix::run(arguments),
        Command::Fmt(arguments) => fmt::run(&arguments),
        Command::Explain { code } => explain::run(code.as_deref()),
        Command::Schema(arguments) => schema::run(&arguments),
        Command::Trust { paths } => trust::run(&paths),
        Command::Upgrade(arguments) => upgrade::run(&arguments),
        Command::Completions { shell } => completions(shell),
    };
    status.map(ExitCode::from)
}

fn serve(arguments: &Serve) -> Result<ExitCode, Error> {
    if arguments.asks_for_a_port() {
        return Err(Error("the server speaks on standard input and output only; remove `-port`".into()));
    }
    crate::lsp::serve().map_err(|error| Error(format!("cannot start the server: {error}")))
}

fn completions(shell: clap_complete::Shell) -> Result<Status, Error> {
    // The generator panics if a write fails, so it is not given the pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "tfshape", &mut script);
    terminal::print(|out| out.write_all(&script))?;
    Ok(Status::Clean)
}

fn start_logging() {
    let level = std::env::var("TFSHAPE_LOG").ok().filter(|level| !level.is_empty());
    let level = level.and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).log_internal_errors(false).init();
}
