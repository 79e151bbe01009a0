//! Unified diffs.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use annotate_snippets::renderer::{AnsiColor, Style};
use similar::TextDiff;

use super::terminal;
use crate::workspace::Change;

/// Past this the diff is still right, but may be longer than it need be.
const SEARCH_TIME: Duration = Duration::from_secs(1);

/// In a pipe the lines are exact, so that `git apply` and `patch -p1` take them.
pub fn write(out: &mut dyn Write, change: &Change) -> io::Result<()> {
    let name = terminal::one_line(&terminal::file_name(&change.path)).replace(std::path::MAIN_SEPARATOR, "/");
    let name = name.trim_start_matches('/');
    // `patch` ends a name at its first space unless a tab follows it.
    let end = if name.contains(' ') { "\t" } else { "" };
    let bold = terminal::style(Style::new().bold());
    writeln!(out, "{bold}--- a/{name}{end}{bold:#}\n{bold}+++ b/{name}{end}{bold:#}")?;

    // The crate's own split also ends a line at a lone carriage return, which `patch` does not.
    let [before, after] = [&change.before, &change.after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(SEARCH_TIME).newline_terminated(true).diff_slices(&before, &after);
    let hunks = diff.unified_diff().to_string();
    if !terminal::has_colour() && !io::stdout().is_terminal() {
        return out.write_all(hunks.as_bytes());
    }
    for line in terminal::printable(&hunks).lines() {
        let style = terminal::style(match line.chars().next() {
            Some('-') => AnsiColor::Red.on_default(),
            Some('+') => AnsiColor::Green.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        });
        writeln!(out, "{style}{line}{style:#}")?;
    }
    Ok(())
}
