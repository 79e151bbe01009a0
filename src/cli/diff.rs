//! Unified diffs, without the hunks that would show a secret.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use annotate_snippets::renderer::{AnsiColor, Style};
use rustc_hash::FxHashMap;
use similar::{DiffOp, DiffTag, TextDiff};

use super::{secrecy, terminal};
use crate::diagnostic::wording::counted;
use crate::diagnostic::{FilePath, Span};
use crate::secrets::{Mask, Words};
use crate::workspace::{Batch, Change};

/// Past this the diff is still right, but may be longer than it need be.
const SEARCH_TIME: Duration = Duration::from_secs(1);
const USUAL_CONTEXT: usize = 3;
/// `git apply` refuses a hunk with less.
const LEAST_CONTEXT: usize = 1;

/// Writes the diffs of the changes that it was made from.
pub struct Differ(FxHashMap<FilePath, Vec<Reading>>);

/// What one module that reads a file keeps secret.
type Reading = (Arc<Mask>, Arc<Words>);

impl Differ {
    /// `batch` holds the files as they are before the changes.
    pub fn new<'c>(batch: Option<&Batch>, changes: impl IntoIterator<Item = &'c Change>) -> Self {
        let texts = changes.into_iter().map(|change| (change.path.clone(), change.before.clone())).collect();
        Self(secrecy::of_files(batch, &texts, |secrets, path| (secrets.mask(path), secrets.words().clone())))
    }

    /// A masked hunk would not apply, so one with a secret is left out, and standard error says so.
    pub fn write(&self, out: &mut dyn Write, change: &Change) -> io::Result<()> {
        // The crate's own split also ends a line at a lone carriage return, which `patch` does not.
        let [before, after] =
            [&change.before, &change.after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let mut starts = vec![0];
        before.iter().for_each(|line| starts.push(starts[starts.len() - 1] + line.len()));
        let shows_secret = |operation: &DiffOp| {
            let (tag, old, new) = operation.as_tag_tuple();
            let added = if tag == DiffTag::Equal { &[] } else { &after[new] };
            self.0[&change.path].iter().any(|(mask, words)| {
                mask.hides(Span::new(starts[old.start], starts[old.end]))
                    || added.iter().any(|line| words.occur_in(line, mask))
            })
        };
        let diff = TextDiff::configure().timeout(SEARCH_TIME).newline_terminated(true).diff_slices(&before, &after);
        let is_near_secret = diff.grouped_ops(USUAL_CONTEXT).iter().flatten().any(shows_secret);
        let (mut hunks, mut withheld) = (String::new(), Vec::new());
        let context = if is_near_secret { LEAST_CONTEXT } else { USUAL_CONTEXT };
        for hunk in diff.unified_diff().context_radius(context).iter_hunks() {
            if hunk.ops().iter().any(shows_secret) {
                let changed = hunk.ops().iter().find(|operation| operation.tag() != DiffTag::Equal);
                withheld.extend(changed.map(|operation| (operation.old_range().start + 1).to_string()));
            } else {
                hunks += &hunk.to_string();
            }
        }
        if !hunks.is_empty() {
            write_hunks(out, change, &hunks)?;
        }
        if !withheld.is_empty() {
            let (count, name) = (counted(withheld.len(), "hunk"), terminal::file_name(&change.path));
            let lines = format!("line{} {}", if withheld.len() > 1 { "s" } else { "" }, withheld.join(", "));
            out.flush()?;
            terminal::note(terminal::one_line(&format!(
                "Withheld {count} of {name}, at {lines}, which would show a sensitive value. The patch is incomplete."
            )));
        }
        Ok(())
    }
}

/// In a pipe the lines are exact, so that `git apply` and `patch -p1` take them.
fn write_hunks(out: &mut dyn Write, change: &Change, hunks: &str) -> io::Result<()> {
    let name = terminal::one_line(&terminal::file_name(&change.path)).replace(std::path::MAIN_SEPARATOR, "/");
    let name = name.trim_start_matches('/');
    // `patch` ends a name at its first space unless a tab follows it.
    let end = if name.contains(' ') { "\t" } else { "" };
    let bold = terminal::style(Style::new().bold());
    writeln!(out, "{bold}--- a/{name}{end}{bold:#}\n{bold}+++ b/{name}{end}{bold:#}")?;
    if !terminal::has_colour() && !io::stdout().is_terminal() {
        return out.write_all(hunks.as_bytes());
    }
    for line in terminal::printable(hunks).lines() {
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
