//! The plans of a root for people, with their diagnostics.

use std::io::{self, Write};

use annotate_snippets::renderer::Style;

use super::outcome;
use crate::cli::report::{self, Report};
use crate::cli::terminal::{self, one_line};
use crate::diagnostic::wording::counted;
use crate::plan::doubts;
use crate::workspace::Previews;

pub fn write(out: &mut dyn Write, report: &Report, previews: &Previews, since: Option<&str>) -> io::Result<()> {
    let Previews { each: previews, removed_environments, .. } = previews;
    let bold = terminal::style(Style::new().bold());
    for preview in previews {
        if let Some(environment) = &preview.environment {
            writeln!(out, "{bold}Environment {}{bold:#}\n", one_line(environment))?;
        }
        outcome(preview).write(out, terminal::has_colour())?;
        if preview.environment.is_some() {
            writeln!(out, "{}.\n", outcome(preview).totals())?;
        }
    }
    let removed = removed_environments.iter().map(|name| one_line(name).to_string());
    doubts(out, bold, "Environments that are gone, and not compared:", removed.collect())?;
    if !report.entries.is_empty() {
        report::text::write(out, report)?;
    }
    let totals =
        if let [only] = &previews[..] { outcome(only).totals() } else { counted(previews.len(), "environment") };
    match since {
        None => writeln!(out, "{bold}Preview:{bold:#} {totals}. No state was read."),
        Some(revision) => {
            let rest = "No state was read, so drift is not known, nor whether a change forces replacement.\n\
                        Data sources, unset variables and files that cannot be read are taken to be as they were.";
            writeln!(out, "{bold}Since {}:{bold:#} {totals}.\n{rest}", one_line(revision))
        }
    }
}
