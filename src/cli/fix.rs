//! `tfshape fix`

use super::arguments::{Fix, Format};
use super::diff::Differ;
use super::report::Report;
use super::{Status, terminal, trust, write};
use crate::diagnostic::Asked;
use crate::diagnostic::wording::counted;
use crate::workspace::{Batch, Error, Fixed};

pub fn run(arguments: Fix) -> Result<Status, Error> {
    let batch = Batch::new(&arguments.modules.paths, arguments.modules.options())?;
    let fixed = batch.fix(if arguments.allow_unsafe { Asked::Preferred } else { Asked::Safe }, |_| true)?;
    trust::note_withheld(batch.providers());
    if arguments.diff {
        let mut changes = fixed.groups.iter().flatten();
        let differ = Differ::new(Some(&batch), changes.clone());
        terminal::print(|out| changes.try_for_each(|change| differ.write(out, change)))?;
        terminal::note(if fixed.applied == 0 {
            "Nothing to fix.".into()
        } else {
            format!("Would apply {}.", tally(&fixed))
        });
        return Ok(Status::Clean);
    }
    if save(&fixed, Format::Text)? == Status::Failed {
        return Ok(Status::Failed);
    }
    let left = Report::of(&fixed.after, Format::Text)?;
    left.print(Format::Text)?;
    Ok(left.status())
}

/// Writes the fixed files and names them. A group that cannot be written does not hold back the others.
pub fn save(fixed: &Fixed, format: Format) -> Result<Status, Error> {
    let mut status = Status::Clean;
    let mut lines = Vec::new();
    for group in &fixed.groups {
        match write::replace(group) {
            Ok(()) => lines.extend(group.iter().map(|change| format!("Fixed {}", terminal::file_name(&change.path)))),
            Err(error) => {
                terminal::complain(&error);
                status = Status::Failed;
            }
        }
    }
    if status == Status::Clean && fixed.applied > 0 {
        lines.push(format!("Applied {}.", tally(fixed)));
    }
    lines.extend(fixed.held_back.iter().map(|it| {
        let (provider, dir) = (&it.provider.name, terminal::file_name(&it.dir));
        format!("Rewrote no block of `{provider}` in `{dir}`: all must change together, and not all could.")
    }));
    let mut lines = lines.iter().map(|line| terminal::one_line(line));
    match format {
        Format::Text => terminal::print(|out| lines.try_for_each(|line| writeln!(out, "{line}")))?,
        // Standard output is kept for the report that a program reads.
        _ => lines.for_each(terminal::note),
    }
    Ok(status)
}

/// "3 fixes to 2 files"
fn tally(fixed: &Fixed) -> String {
    let files = counted(fixed.groups.iter().map(Vec::len).sum(), "file");
    match fixed.applied {
        1 => format!("1 fix to {files}"),
        many => format!("{many} fixes to {files}"),
    }
}
