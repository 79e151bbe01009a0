//! A plan for people, in the manner of `terraform plan`.

use std::io::{self, Write};

use annotate_snippets::renderer::Style;

use super::unsure_blocks;
use super::values::{Page, Sign};
use crate::cli::report::{self, Report};
use crate::cli::terminal::{self, one_line};
use crate::diagnostic::wording::counted;
use crate::plan::{Action, Address, Change, ResourceChange};
use crate::syntax::quote;
use crate::workspace::{Preview, Previews};

pub fn write(out: &mut dyn Write, report: &Report, previews: &Previews, since: Option<&str>) -> io::Result<()> {
    let Previews { each: previews, removed_environments, .. } = previews;
    let bold = terminal::style(Style::new().bold());
    for preview in previews {
        if let Some(environment) = &preview.environment {
            writeln!(out, "{bold}Environment {}{bold:#}\n", one_line(environment))?;
        }
        let known = preview.changes.resources.iter().filter(|it| !it.address.is_of_any());
        known.clone().try_for_each(|change| resource(out, change, bold))?;
        let is_shown =
            |it: &Change| it.action != Action::NoOp && it.before.iter().chain(&it.after).any(|value| !value.is_null());
        let outputs: Vec<_> = preview.changes.outputs.iter().filter(|(_, change)| is_shown(change)).collect();
        if !outputs.is_empty() {
            writeln!(out, "{bold}Outputs:{bold:#}")?;
            Page(out)
                .entries(outputs.iter().map(|(name, it)| (name, it.before.as_ref(), it.after.as_ref())).collect(), 1)?;
            writeln!(out)?;
        }
        let unexpanded = preview.unexpanded.iter().filter(|it| !it.address.is_of_any());
        let lines = unexpanded.map(|it| format!("{}: {}", shown(&it.address), it.reason.sentence()));
        list(out, bold, "Not expanded:", lines.collect())?;
        list(out, bold, "May change, in instances that are not known:", unsure_blocks(preview).map(shown).collect())?;
        if !preview.changes.likely_moves.is_empty() {
            writeln!(out, "{bold}If these are the same objects, keep them with:{bold:#}\n")?;
        }
        for (from, to) in &preview.changes.likely_moves {
            writeln!(out, "moved {{\n  from = {}\n  to   = {}\n}}\n", shown(from), shown(to))?;
        }
        if preview.environment.is_some() {
            writeln!(out, "{}.\n", totals(preview))?;
        }
    }
    let removed = removed_environments.iter().map(|name| one_line(name).to_string());
    list(out, bold, "Environments that are gone, and not compared:", removed.collect())?;
    if !report.entries.is_empty() {
        report::text::write(out, report)?;
    }
    let totals = if let [only] = &previews[..] { totals(only) } else { counted(previews.len(), "environment") };
    match since {
        None => writeln!(out, "{bold}Preview:{bold:#} {totals}. No state was read."),
        Some(revision) => {
            let rest = "No state was read, so drift is not known, nor whether a change forces replacement.\n\
                        Data sources, unset variables and files that cannot be read are taken to be as they were.";
            writeln!(out, "{bold}Since {}:{bold:#} {totals}.\n{rest}", one_line(revision))
        }
    }
}

fn shown(address: &Address) -> String {
    one_line(&address.to_string()).to_string()
}

fn list(out: &mut dyn Write, bold: Style, title: &str, lines: Vec<String>) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out, "{bold}{title}{bold:#}")?;
    lines.iter().try_for_each(|line| writeln!(out, "  ? {line}"))?;
    writeln!(out)
}

fn resource(out: &mut dyn Write, planned: &ResourceChange, bold: Style) -> io::Result<()> {
    let ResourceChange { address, previous, resource, change } = planned;
    if let Some(previous) = previous {
        writeln!(out, "  {bold}# {}{bold:#} has moved to {}", shown(previous), shown(address))?;
    }
    let (sign, verb) = match change.action {
        Action::NoOp if previous.is_some() => return writeln!(out),
        Action::NoOp => return Ok(()),
        Action::Create => (Sign::Added, "will be created"),
        Action::Update => (Sign::Changed, "will change"),
        Action::MayUpdate => (Sign::Unsure, "may change"),
        Action::Delete => (Sign::Removed, "will be destroyed"),
        Action::Forget => {
            return writeln!(out, "  {bold}# {}{bold:#} will be forgotten, but not destroyed\n", shown(address));
        }
    };
    writeln!(out, "  {bold}# {}{bold:#} {verb}", shown(address))?;
    let mut page = Page(out);
    page.start(sign, 1)?;
    write!(page.0, "resource {} {} ", quote(&resource.ty), quote(&resource.name))?;
    page.change(change.before.as_ref(), change.after.as_ref(), 1)?;
    writeln!(out, "\n")
}

/// "3 to add, 1 to destroy"
fn totals(preview: &Preview) -> String {
    let known = || preview.changes.resources.iter().filter(|it| !it.address.is_of_any());
    let count = |action: Action| known().filter(|it| it.change.action == action).count();
    let counts = [
        (count(Action::Create), "to add"),
        (count(Action::Update), "to change"),
        (count(Action::MayUpdate) + unsure_blocks(preview).count(), "that may change"),
        (known().filter(|it| it.previous.is_some()).count(), "to move"),
        (count(Action::Delete), "to destroy"),
        (count(Action::Forget), "to forget"),
    ];
    let phrases: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    let totals = if phrases.is_empty() { "No resource changes".to_owned() } else { phrases.join(", ") };
    match preview.unexpanded.iter().filter(|it| !it.address.is_of_any()).count() {
        0 => totals,
        unexpanded => format!("{totals}, and {} not expanded", counted(unexpanded, "block")),
    }
}
