//! `tfshape check`

use super::arguments::Check;
use super::report::Report;
use super::{Status, trust};
use crate::workspace::{Batch, Error, Options};

pub fn run(arguments: Check) -> Result<Status, Error> {
    let batch =
        Batch::new(&arguments.modules.paths, Options { environment: arguments.env, ..arguments.modules.options() })?;
    let report = Report::of(&batch, arguments.format)?;
    trust::note_withheld(batch.providers());
    report.print(arguments.format)?;
    Ok(if arguments.deny_warnings && !report.entries.is_empty() { Status::Findings } else { report.status() })
}
