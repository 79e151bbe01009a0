//! `tfshape explain`, which prints sections of the manual's page on diagnostics.

use annotate_snippets::renderer::Style;

use super::{Status, terminal};
use crate::diagnostic::Code;
use crate::diagnostic::wording::{did_you_mean, nearest};
use crate::workspace::Error;

const PAGE: &str = include_str!("../../docs/diagnostics.md");

pub fn run(name: Option<&str>) -> Result<Status, Error> {
    let bold = terminal::style(Style::new().bold());
    let names = || Code::ALL.iter().map(|code| code.name());
    let Some(name) = name else {
        let width = names().map(str::len).max().unwrap_or_default();
        terminal::print(|out| {
            Code::ALL
                .iter()
                .try_for_each(|&code| writeln!(out, "{bold}{:width$}{bold:#}  {}", code.name(), meaning(code)))
        })?;
        return Ok(Status::Clean);
    };
    let code = Code::from_name(name).ok_or_else(|| {
        let advice = match nearest(name, names()).as_slice() {
            [] => "`tfshape explain` lists them.".into(),
            near => did_you_mean(near),
        };
        Error(format!("no diagnostic has the code `{name}`. {advice}"))
    })?;
    terminal::print(|out| writeln!(out, "{bold}{code}{bold:#}\n\n{}", explanation(code)))?;
    Ok(Status::Clean)
}

/// The lines of a code's section, from its first sentence.
fn section(code: Code) -> impl Iterator<Item = &'static str> {
    let below = PAGE.lines().skip_while(move |line| line.strip_prefix("## ") != Some(code.name())).skip(2);
    below.take_while(|line| !line.starts_with("## "))
}

/// What a code means, in one line.
pub fn meaning(code: Code) -> &'static str {
    section(code).next().unwrap_or_default()
}

/// A code's section, with its examples indented in place of fenced.
pub fn explanation(code: Code) -> String {
    let mut text = String::new();
    let mut in_example = false;
    for line in section(code) {
        if line.starts_with("```") {
            in_example = !in_example;
        } else {
            text.extend([if in_example && !line.is_empty() { "    " } else { "" }, line, "\n"]);
        }
    }
    text.trim_end().into()
}
