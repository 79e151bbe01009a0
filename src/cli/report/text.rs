//! Messages with excerpts of the source, for people.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use rustc_hash::FxHashMap;

use super::range::{Excerpt, FileRange};
use super::{Entry, Report};
use crate::cli::terminal::{self, one_line, printable};
use crate::diagnostic::wording::counted;
use crate::diagnostic::{Code, Safety, Severity};

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for (entry, repeats) in grouped(&report.entries) {
        writeln!(out, "{}\n", render_with(entry, &repeats, terminal::has_colour()))?;
    }
    let modules = if report.modules > 0 { format!(" in {}", counted(report.modules, "module")) } else { String::new() };
    let found = match (report.count(Severity::Error), report.count(Severity::Warning)) {
        (0, 0) => "no problems".into(),
        (errors, 0) => counted(errors, "error"),
        (0, warnings) => counted(warnings, "warning"),
        (errors, warnings) => format!("{} and {}", counted(errors, "error"), counted(warnings, "warning")),
    };
    match report.earlier {
        None | Some(0) => writeln!(out, "Found {found}{modules}.")?,
        Some(earlier) => writeln!(out, "Found {found}{modules}, apart from {}.", counted(earlier, "earlier finding"))?,
    }
    report.unchecked().iter().try_for_each(|line| writeln!(out, "{line}"))?;

    let preferred = report.entries.iter().flat_map(|entry| &entry.fixes).filter(|fix| fix.preferred);
    let (safe, guessed): (Vec<_>, Vec<_>) = preferred.partition(|fix| fix.safety == Safety::Safe);
    let (command, when) =
        if report.upgrade.is_some() { ("--write", " after the upgrade,") } else { ("tfshape fix", "") };
    if !safe.is_empty() {
        writeln!(out, "`{command}` mends {}.", safe.len())?;
    }
    if !guessed.is_empty() {
        writeln!(out, "`tfshape fix --unsafe` mends {}{when} by guessing the intent.", guessed.len())?;
    }
    Ok(())
}

/// Each entry with its later repeats, which only a deprecation has.
fn grouped(entries: &[Entry]) -> Vec<(&Entry, Vec<&Entry>)> {
    let mut groups: Vec<(&Entry, Vec<&Entry>)> = Vec::new();
    let mut firsts: FxHashMap<_, usize> = FxHashMap::default();
    for entry in entries {
        let words = (entry.severity, &entry.summary, &entry.detail);
        match (entry.code == Code::Deprecated).then(|| *firsts.entry(words).or_insert(groups.len())) {
            Some(first) if first < groups.len() => groups[first].1.push(entry),
            _ => groups.push((entry, Vec::new())),
        }
    }
    groups
}

fn places(repeats: &[&Entry]) -> String {
    const MOST_PLACES: usize = 5;
    let place = |it: &&Entry| format!("\n  {}:{}", one_line(&it.range.filename), it.range.start.line);
    let listed: String = repeats.iter().take(MOST_PLACES).map(place).collect();
    let rest = if repeats.len() > MOST_PLACES { "\n  ... `--format json` lists them all" } else { "" };
    format!("The same in {}:{listed}{rest}", counted(repeats.len(), "more place"))
}

pub fn render(entry: &Entry, colour: bool) -> String {
    render_with(entry, &[], colour)
}

fn render_with(entry: &Entry, repeats: &[&Entry], colour: bool) -> String {
    let level = if entry.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(one_line(&entry.summary)).id(entry.code.name());
    let mut main =
        Group::with_title(title).elements(source(&entry.range, entry.excerpt.as_ref(), AnnotationKind::Primary));
    if !entry.detail.is_empty() {
        main = main.element(Level::NOTE.message(printable(&entry.detail)));
    }
    for fix in &entry.fixes {
        let name = match (fix.preferred, fix.safety) {
            (true, Safety::Safe) => "fix",
            (true, Safety::Unsafe) => "unsafe fix",
            (false, _) => "in an editor",
        };
        main = main.element(Level::HELP.with_name(name).message(one_line(&fix.title)));
    }
    if !repeats.is_empty() {
        main = main.element(Level::NOTE.message(places(repeats)));
    }
    let related = entry.related.iter().map(|related| {
        let elements = source(&related.range, related.excerpt.as_ref(), AnnotationKind::Context);
        Level::NOTE.secondary_title(one_line(&related.message)).elements(elements)
    });
    let groups: Vec<Group> = std::iter::once(main).chain(related).collect();
    if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
}

fn source(range: &FileRange, excerpt: Option<&Excerpt>, kind: AnnotationKind) -> Vec<Element<'static>> {
    let name = one_line(&range.filename);
    let origin = Origin::path(name.clone()).line(range.start.line).char_column(range.start.column).into();
    let Some(Excerpt { text, highlight, is_cut }) = excerpt else { return vec![origin] };
    let [before, inside, after] =
        [&text[..highlight.start], &text[highlight.clone()], &text[highlight.end..]].map(printable);
    let annotation = kind.span(before.len()..before.len() + inside.len());
    let snippet = Snippet::source([before, inside, after].concat()).line_start(range.start.line).annotation(annotation);
    // A snippet works out its own column, which is wrong if its line has lost its start.
    if *is_cut { vec![origin, snippet.into()] } else { vec![snippet.path(name).into()] }
}
