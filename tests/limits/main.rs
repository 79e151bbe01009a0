//! Extreme input gets an answer from the real binary, within a cap on processor time and memory.
#![cfg(target_os = "linux")]

mod files;
mod modules;
mod plans;
mod saved;
#[path = "../support/mod.rs"]
mod support;
mod syntax;
mod values;

use std::os::unix::process::CommandExt;

use support::{Diagnostic, Project, Run};

/// Far above what an unoptimised build needs, and far below what quadratic work on these inputs would.
const PROCESSOR_SECONDS: libc::rlim_t = 30;
/// Counts the stacks that are reserved but never touched, too.
const DATA_BYTES: libc::rlim_t = 2 << 30;
/// Ends a run that waits for ever, as on a FIFO.
const WALL_SECONDS: u32 = 300;

fn run_capped(project: &Project, arguments: &[&str]) -> Run {
    let mut command = project.command();
    command.args(arguments).env("RAYON_NUM_THREADS", "2");
    let cap = || {
        for (resource, most) in [(libc::RLIMIT_CPU, PROCESSOR_SECONDS), (libc::RLIMIT_DATA, DATA_BYTES)] {
            // SAFETY: the pointer is to a live value.
            if unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) } != 0 {
                return Err(std::io::Error::last_os_error());
            }
        }
        // SAFETY: `alarm` has no preconditions.
        unsafe { libc::alarm(WALL_SECONDS) };
        Ok(())
    };
    // SAFETY: `cap` makes plain system calls, and neither allocates nor locks.
    let run = Run::of(unsafe { command.pre_exec(cap) });
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    run
}

/// The distinct codes that `check` reports, sorted.
#[track_caller]
fn codes(project: &Project) -> Vec<String> {
    let found = run_capped(project, &["check", "--format", "json"]).diagnostics();
    let mut codes: Vec<_> = found.into_iter().map(|Diagnostic { code, .. }| code).collect();
    codes.sort();
    codes.dedup();
    codes
}

/// A mistake beside the extreme input. Its diagnostic shows that the rest was still checked.
const MISTAKE: &str = "output \"mistake\" {\n  value = var.undeclared\n}\n";
const FOUND: &str = "undeclared-reference";

fn beside_a_mistake(text: &str) -> Project {
    Project::new(&[("main.tf", text), ("mistake.tf", MISTAKE)])
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}
