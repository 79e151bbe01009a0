//! A plan for people, in the manner of `terraform plan`.

use std::io::{self, Write};

use annotate_snippets::renderer::Style;

use super::page::{Page, Sign, entries_of};
use super::{Action, Address, Change, Changes, ResourceChange, Unexpanded, moved_block};
use crate::diagnostic::wording::{counted, one_line};
use crate::syntax::quote;
use crate::types::Value;

/// What one plan, or the comparison of two, has come to.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    pub changes: &'a Changes,
    pub unexpanded: &'a [Unexpanded],
}

impl<'a> Outcome<'a> {
    /// The resources, the outputs and what is not known, each followed by an empty line.
    pub fn write(self, out: &mut dyn Write, has_colour: bool) -> io::Result<()> {
        let page = &mut Page { out, has_colour };
        let bold = page.style(Style::new().bold());
        self.known().try_for_each(|change| resource(page, change, bold))?;
        let is_shown =
            |it: &Change| it.action != Action::NoOp && it.before.iter().chain(&it.after).any(|value| !value.is_null());
        let outputs: Vec<_> = self.changes.outputs.iter().filter(|(_, change)| is_shown(change)).collect();
        if !outputs.is_empty() {
            writeln!(page.out, "{bold}Outputs:{bold:#}")?;
            page.entries(outputs.iter().map(|(name, it)| (name, it.before.as_ref(), it.after.as_ref())).collect(), 1)?;
            writeln!(page.out)?;
        }
        let lines = self.unexpanded().map(|it| format!("{}: {}", shown(&it.address), it.reason.sentence()));
        doubts(page.out, bold, "Not expanded:", lines.collect())?;
        doubts(
            page.out,
            bold,
            "May change, in instances that are not known:",
            self.unsure_blocks().map(shown).collect(),
        )?;
        if !self.changes.likely_moves.is_empty() {
            writeln!(page.out, "{bold}If these are the same objects, keep them with:{bold:#}\n")?;
        }
        for (from, to) in &self.changes.likely_moves {
            writeln!(page.out, "{}\n", moved_block(&shown(from), &shown(to)))?;
        }
        Ok(())
    }

    /// "3 to add, 1 to destroy"
    pub fn totals(self) -> String {
        let count = |action: Action| self.known().filter(|it| it.change.action == action).count();
        let counts = [
            (count(Action::Create), "to add"),
            (count(Action::Update), "to change"),
            (count(Action::MayUpdate) + self.unsure_blocks().count(), "that may change"),
            (self.known().filter(|it| it.previous.is_some()).count(), "to move"),
            (count(Action::Delete), "to destroy"),
            (count(Action::Forget), "to forget"),
        ];
        let phrases: Vec<String> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
        let totals = if phrases.is_empty() { "No resource changes".to_owned() } else { phrases.join(", ") };
        match self.unexpanded().count() {
            0 => totals,
            unexpanded => format!("{totals}, and {} not expanded", counted(unexpanded, "block")),
        }
    }

    /// The changes to instances that are known.
    pub fn known(self) -> impl Iterator<Item = &'a ResourceChange> {
        self.changes.resources.iter().filter(|it| !it.address.is_of_any())
    }

    pub fn unexpanded(self) -> impl Iterator<Item = &'a Unexpanded> {
        self.unexpanded.iter().filter(|it| !it.address.is_of_any())
    }

    /// The blocks that may change though their instances are not known.
    pub fn unsure_blocks(self) -> impl Iterator<Item = &'a Address> {
        let of_any =
            self.changes.resources.iter().filter(|it| it.address.is_of_any() && it.change.action != Action::NoOp);
        of_any.map(|it| &it.address).chain(&self.changes.opaque)
    }
}

fn shown(address: &Address) -> String {
    one_line(&address.to_string())
}

/// Writes nothing if there are no lines.
pub fn doubts(out: &mut dyn Write, bold: Style, title: &str, lines: Vec<String>) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out, "{bold}{title}{bold:#}")?;
    lines.iter().try_for_each(|line| writeln!(out, "  ? {line}"))?;
    writeln!(out)
}

fn resource(page: &mut Page, planned: &ResourceChange, bold: Style) -> io::Result<()> {
    let ResourceChange { address, previous, resource, schema, change } = planned;
    if let Some(previous) = previous {
        writeln!(page.out, "  {bold}# {}{bold:#} has moved to {}", shown(previous), shown(address))?;
    }
    let (sign, verb) = match change.action {
        Action::NoOp if previous.is_some() => return writeln!(page.out),
        Action::NoOp => return Ok(()),
        Action::Create => (Sign::Added, "will be created"),
        Action::Update => (Sign::Changed, "will change"),
        Action::MayUpdate => (Sign::Unsure, "may change"),
        Action::Delete => (Sign::Removed, "will be destroyed"),
        Action::Forget => {
            return writeln!(page.out, "  {bold}# {}{bold:#} will be forgotten, but not destroyed\n", shown(address));
        }
    };
    writeln!(page.out, "  {bold}# {}{bold:#} {verb}", shown(address))?;
    page.start(sign, 1)?;
    write!(page.out, "resource {} {} ", quote(&resource.ty), quote(&resource.name))?;
    let (before, after) = (change.before.as_ref(), change.after.as_ref());
    if before.into_iter().chain(after).any(|body| body.marks.is_secret() || body.entries().is_none()) {
        page.change(before, after, 1)?;
    } else {
        // The kinds of block that it has none of are left out.
        let is_shown = |name: &str, value: &Value| {
            let is_empty = !value.marks.is_secret() && value.elements().is_some_and(<[_]>::is_empty);
            !is_empty || schema.as_ref().is_none_or(|schema| schema.block(name).is_none())
        };
        let entries = entries_of(before, after).into_iter();
        let shown = entries
            .map(|(name, old, new)| (name, old.filter(|it| is_shown(name, it)), new.filter(|it| is_shown(name, it))));
        page.object(shown.collect(), 1)?;
    }
    writeln!(page.out, "\n")
}
