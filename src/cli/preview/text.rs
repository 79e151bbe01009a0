//! A plan for people, in the manner of `terraform plan`.

use std::io::{self, Write};

use annotate_snippets::renderer::{AnsiColor, Style};

use super::is_unknown_offline;
use crate::cli::report::{self, Report};
use crate::cli::terminal::{self, one_line};
use crate::diagnostic::wording::counted;
use crate::plan::{Changes, Unexpanded};
use crate::syntax::{is_identifier, quote};
use crate::types::{Data, Name, SENSITIVE, Value};

pub fn write(out: &mut dyn Write, report: &Report, changes: &Changes, unexpanded: &[Unexpanded]) -> io::Result<()> {
    let bold = terminal::style(Style::new().bold());
    let mut page = Page { out, colour: terminal::style(AnsiColor::Green.on_default()) };
    for resource in &changes.resources {
        writeln!(page.out, "  {bold}# {}{bold:#} will be created", one_line(&resource.address.to_string()))?;
        page.start(1)?;
        write!(page.out, "resource {} {} ", quote(&resource.resource.ty), quote(&resource.resource.name))?;
        page.value(resource.change.after.as_ref().unwrap_or(&Value::ANY), 1)?;
        writeln!(page.out, "\n")?;
    }
    let outputs: Vec<(Name, Value)> =
        changes.outputs.iter().filter_map(|(name, it)| Some((name.clone(), it.after.clone()?))).collect();
    if outputs.iter().any(|(_, value)| !value.is_null()) {
        writeln!(page.out, "{bold}Outputs:{bold:#}")?;
        page.entries(&outputs, 1)?;
        writeln!(page.out)?;
    }
    if !unexpanded.is_empty() {
        writeln!(page.out, "{bold}Not expanded:{bold:#}")?;
        for block in unexpanded {
            writeln!(page.out, "  ? {}: {}", one_line(&block.address.to_string()), block.reason.sentence())?;
        }
        writeln!(page.out)?;
    }
    if !report.entries.is_empty() {
        report::text::write(page.out, report)?;
    }
    let rest = if unexpanded.is_empty() {
        String::new()
    } else {
        format!(", and {} not expanded", counted(unexpanded.len(), "block"))
    };
    writeln!(page.out, "{bold}Preview:{bold:#} {} to add{rest}. No state was read.", changes.resources.len())
}

struct Page<'a> {
    out: &'a mut dyn Write,
    colour: Style,
}

impl Page<'_> {
    fn start(&mut self, depth: usize) -> io::Result<()> {
        write!(self.out, "{:indent$}{colour}+{colour:#} ", "", indent = 4 * depth - 2, colour = self.colour)
    }

    fn value(&mut self, value: &Value, depth: usize) -> io::Result<()> {
        let close = |page: &mut Self, bracket: char| write!(page.out, "{:indent$}{bracket}", "", indent = 4 * depth);
        match &value.data {
            _ if value.marks.is_secret() => write!(self.out, "{SENSITIVE}"),
            Data::Unknown(_) if is_unknown_offline(value) => write!(self.out, "(not known offline)"),
            Data::Unknown(_) => write!(self.out, "(known after apply)"),
            Data::Elements(elements) if !elements.is_empty() => {
                writeln!(self.out, "[")?;
                for element in elements.iter() {
                    self.start(depth + 1)?;
                    self.value(element, depth + 1)?;
                    writeln!(self.out, ",")?;
                }
                close(self, ']')
            }
            Data::Entries(entries) if !entries.is_empty() => {
                writeln!(self.out, "{{")?;
                self.entries(entries, depth + 1)?;
                close(self, '}')
            }
            _ => write!(self.out, "{}", one_line(&value.short(usize::MAX))),
        }
    }

    /// Leaves out what is null, and the kinds of block that a resource has none of.
    fn entries(&mut self, entries: &[(Name, Value)], depth: usize) -> io::Result<()> {
        let is_absent =
            |value: &Value| value.is_null() || (depth == 2 && value.elements().is_some_and(<[_]>::is_empty));
        let key = |key: &Name| if is_identifier(key) { key.to_string() } else { one_line(&quote(key)).to_string() };
        let shown: Vec<_> =
            entries.iter().filter(|(_, value)| !is_absent(value)).map(|(name, value)| (key(name), value)).collect();
        let width = shown.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0).min(60);
        for (key, value) in shown {
            self.start(depth)?;
            write!(self.out, "{key:width$} = ")?;
            self.value(value, depth)?;
            writeln!(self.out)?;
        }
        Ok(())
    }
}
