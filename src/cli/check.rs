//! `tfshape check`

use super::arguments::Check;
use super::report::Report;
use super::{Status, trust};
use crate::workspace::{Batch, Error, MergeBase, Options};

pub fn run(arguments: Check) -> Result<Status, Error> {
    let paths = &arguments.modules.paths;
    let batch = Batch::new(paths, Options { environment: arguments.env, ..arguments.modules.options() })?;
    let base = arguments.since.map(|revision| MergeBase::read(&revision, paths)).transpose()?;
    let report = Report::since(base.as_ref(), &batch, arguments.format)?;
    trust::note_withheld(batch.providers());
    report.print(arguments.format)?;
    let is_denied = arguments.deny_warnings && !report.entries.is_empty()
        || arguments.deny_unchecked && !report.unchecked().is_empty();
    Ok(if is_denied { Status::Findings } else { report.status() })
}
