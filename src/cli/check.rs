//! `tfshape check`

use super::Status;
use super::arguments::Check;
use super::report::Report;
use crate::workspace::{Batch, Error};

pub fn run(arguments: Check) -> Result<Status, Error> {
    let batch = Batch::new(&arguments.modules.paths, arguments.modules.options())?;
    let report = Report::of(&batch, arguments.format)?;
    report.print(arguments.format)?;
    Ok(if arguments.deny_warnings && !report.entries.is_empty() { Status::Findings } else { report.status() })
}
