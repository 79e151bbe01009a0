//! Values, and the differences between two, with a sign before each line.

use std::collections::BTreeSet;
use std::io::{self, Write};

use annotate_snippets::renderer::{AnsiColor, Style};

use super::Action;
use crate::diagnostic::wording::one_line;
use crate::syntax::{is_identifier, quote};
use crate::types::{Name, Value};

#[derive(Clone, Copy)]
pub enum Sign {
    Added,
    Removed,
    Changed,
    Unsure,
}

/// A key, with its value before and after.
pub type Entry<'v> = (&'v Name, Option<&'v Value>, Option<&'v Value>);

pub struct Page<'a> {
    pub out: &'a mut dyn Write,
    pub has_colour: bool,
}

impl Page<'_> {
    pub fn style(&self, style: Style) -> Style {
        if self.has_colour { style } else { Style::new() }
    }

    pub fn start(&mut self, sign: Sign, depth: usize) -> io::Result<()> {
        let (sign, colour) = match sign {
            Sign::Added => ('+', AnsiColor::Green),
            Sign::Removed => ('-', AnsiColor::Red),
            Sign::Changed => ('~', AnsiColor::Yellow),
            Sign::Unsure => ('?', AnsiColor::Yellow),
        };
        let colour = self.style(colour.on_default());
        write!(self.out, "{:indent$}{colour}{sign}{colour:#} ", "", indent = 4 * depth - 2)
    }

    /// One value, or what differs between two.
    pub fn change(&mut self, before: Option<&Value>, after: Option<&Value>, depth: usize) -> io::Result<()> {
        let sides = || before.into_iter().chain(after);
        let is_open = sides().all(|it| !it.marks.is_secret()) && sides().any(|it| it.size() > 1);
        if is_open && sides().all(|it| it.entries().is_some()) {
            return self.object(entries_of(before, after), depth);
        }
        if is_open && sides().all(|it| it.elements().is_some()) {
            writeln!(self.out, "[")?;
            let [old, new] = [before, after].map(|side| side.and_then(Value::elements).unwrap_or_default());
            for (old, new) in aligned(old, new) {
                let Some(sign) = sign(old, new) else { continue };
                self.start(sign, depth + 1)?;
                self.change(old, new, depth + 1)?;
                writeln!(self.out, ",")?;
            }
            return write!(self.out, "{:indent$}]", "", indent = 4 * depth);
        }
        match before.zip(after) {
            Some((before, after)) => {
                self.change(Some(before), None, depth)?;
                write!(self.out, " -> ")?;
                self.change(None, Some(after), depth)
            }
            None => sides().try_for_each(|value| {
                write!(self.out, "{}", one_line(&value.planned_line(usize::MAX).unwrap_or_default()))
            }),
        }
    }

    pub fn object(&mut self, entries: Vec<Entry>, depth: usize) -> io::Result<()> {
        writeln!(self.out, "{{")?;
        self.entries(entries, depth + 1)?;
        write!(self.out, "{:indent$}}}", "", indent = 4 * depth)
    }

    /// Leaves out what is the same, and what is null.
    pub fn entries(&mut self, entries: Vec<Entry>, depth: usize) -> io::Result<()> {
        let is_there = |value: &&Value| !value.is_null();
        let key = |key: &Name| if is_identifier(key) { key.to_string() } else { one_line(&quote(key)).to_string() };
        let present = entries.into_iter().map(|(name, old, new)| (name, old.filter(is_there), new.filter(is_there)));
        let shown: Vec<_> =
            present.filter_map(|(name, old, new)| Some((sign(old, new)?, key(name), old, new))).collect();
        let width = shown.iter().map(|(_, key, ..)| key.chars().count()).max().unwrap_or(0).min(60);
        for (sign, key, old, new) in shown {
            self.start(sign, depth)?;
            write!(self.out, "{key:width$} = ")?;
            self.change(old, new, depth)?;
            writeln!(self.out)?;
        }
        Ok(())
    }
}

/// Those of two objects or maps, by key.
pub fn entries_of<'v>(before: Option<&'v Value>, after: Option<&'v Value>) -> Vec<Entry<'v>> {
    let entries = before.into_iter().chain(after).flat_map(|it| it.entries().unwrap_or_default());
    let keys: BTreeSet<&Name> = entries.map(|(key, _)| key).collect();
    keys.into_iter().map(|key| (key, before.and_then(|it| it.get(key)), after.and_then(|it| it.get(key)))).collect()
}

/// Nothing where there is no difference.
fn sign(before: Option<&Value>, after: Option<&Value>) -> Option<Sign> {
    match (before, after) {
        (None, None) => None,
        (None, Some(_)) => Some(Sign::Added),
        (Some(_), None) => Some(Sign::Removed),
        (Some(before), Some(after)) => match Action::between(before, after) {
            Action::NoOp => None,
            Action::MayUpdate => Some(Sign::Unsure),
            _ => Some(Sign::Changed),
        },
    }
}

/// Pairs the elements that are left once a common start and end are set aside, if they are as many on each side.
fn aligned<'v>(old: &'v [Value], new: &'v [Value]) -> Vec<(Option<&'v Value>, Option<&'v Value>)> {
    let is_same = |(old, new): &(&Value, &Value)| Action::between(old, new) == Action::NoOp;
    let start = old.iter().zip(new).take_while(is_same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_same).count();
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    if old.len() == new.len() {
        return old.iter().map(Some).zip(new.iter().map(Some)).collect();
    }
    old.iter().map(|it| (Some(it), None)).chain(new.iter().map(|it| (None, Some(it)))).collect()
}
