//! `tfshape trust`, and the line that points to it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Status, terminal};
use crate::diagnostic::wording::quoted_list;
use crate::providers::{Providers, consent_file};
use crate::workspace::{Batch, Error, Options};

pub fn run(paths: &[PathBuf]) -> Result<Status, Error> {
    // Loading the modules finds their roots. Nothing is run yet.
    let batch = Batch::new(paths, Options { run_providers: false, ..Options::default() })?;
    batch.check(|_| ())?;
    let (mut status, mut trusted) = (Status::Clean, BTreeMap::new());
    for binary in batch.providers().binaries() {
        match batch.providers().trust(&binary) {
            Ok(hash) => trusted.extend(hash.map(|hash| (hash, binary.title.clone()))),
            Err(why) => {
                terminal::complain(&Error(why));
                status = Status::Failed;
            }
        }
    }
    terminal::print(|out| trusted.iter().try_for_each(|(hash, title)| writeln!(out, "Trusted {title} ({hash})")))?;
    if let Some(file) = consent_file().filter(|_| !trusted.is_empty()) {
        terminal::note(terminal::one_line(&format!("To take that back, delete the line in {}.", file.display())));
    } else if status == Status::Clean {
        terminal::note("No installed provider here waits for your consent.");
    }
    Ok(status)
}

/// Says in one line which providers were not run for lack of consent, if any.
pub fn note_withheld(providers: &Providers) {
    let binaries = providers.binaries();
    let titles: BTreeSet<&str> = binaries.iter().filter(|it| it.awaits_consent()).map(|it| it.title.as_str()).collect();
    if !titles.is_empty() {
        terminal::note(format_args!(
            "Did not run {}: unpacked or copied, it seems, and not installed here. \
             If you know the source, run `tfshape trust`, or pass `--trust-providers` in CI.",
            quoted_list(titles, "and")
        ));
    }
}
