//! Diagnostics with their lines and columns, and the four formats that they are written in.

mod github;
pub mod json;
mod outlook;
mod range;
mod sarif;
pub mod text;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::Status;
use super::arguments::Format;
use super::terminal::{self, Progress};
use crate::analysis::Analysis;
use crate::diagnostic::{Code, Diagnostic, Location, Safety, Severity, Span};
use crate::secrets::Secrets;
use crate::syntax::SourceFile;
use crate::workspace::{Batch, Checked, Coverage, Error, Findings, MergeBase};
pub use outlook::Outlook;
use range::{Excerpt, FileRange, FileRanges};

#[derive(Default)]
pub struct Report {
    /// Errors and warnings. Hints appear only in editors.
    pub entries: Vec<Entry>,
    pub modules: usize,
    /// If it is about a version that the modules do not use yet.
    pub upgrade: Option<Outlook>,
    pub coverage: Option<Coverage>,
    /// With `--since`, how many findings are left out because they are not new.
    pub earlier: Option<usize>,
}

impl Report {
    pub fn of(batch: &Batch, format: Format) -> Result<Self, Error> {
        Self::since(None, batch, format)
    }

    pub fn since(base: Option<&MergeBase>, batch: &Batch, format: Format) -> Result<Self, Error> {
        let progress = Progress::new(batch.folder_count());
        let each = batch.check(|checked| {
            progress.advance();
            let findings = base.map(|_| Findings::of(batch, checked)).unwrap_or_default();
            (Entry::of_module(checked, &checked.diagnostics, format), batch.coverage(checked), findings)
        })?;
        let (mut entries, mut coverage, mut findings) = (Vec::new(), batch.coverage_elsewhere(), Findings::default());
        for of_module in each {
            entries.extend(of_module.0);
            coverage.add(of_module.1);
            findings.add(of_module.2);
        }
        let earlier = base.map(|base| {
            let mut news = base.news(batch, &findings).into_iter();
            entries.extract_if(.., |_| news.next() == Some(false)).count()
        });
        Ok(Self { entries, modules: batch.module_count(), coverage: Some(coverage), earlier, ..Self::default() })
    }

    /// The lines that say what was not checked, and what an upgrade leaves to do. Those below a heading are indented.
    pub fn unchecked(&self) -> Vec<String> {
        let gaps = self.coverage.iter().flat_map(Coverage::summary).enumerate();
        let gaps = gaps.map(|(at, line)| format!("{}{line}", if at > 0 { "  " } else { "" }));
        gaps.chain(self.upgrade.iter().flat_map(Outlook::lines)).map(|line| terminal::one_line(&line)).collect()
    }

    fn count(&self, severity: Severity) -> usize {
        self.entries.iter().filter(|entry| entry.severity == severity).count()
    }

    pub fn status(&self) -> Status {
        if self.count(Severity::Error) > 0 { Status::Findings } else { Status::Clean }
    }

    pub fn print(&self, format: Format) -> Result<(), Error> {
        terminal::print(|out| match format {
            Format::Text => text::write(out, self),
            Format::Json => json::write(out, self),
            Format::Sarif => sarif::write(out, self),
            Format::Github => github::write(out, self),
        })
    }
}

/// A diagnostic that no longer needs the texts of its files.
pub struct Entry {
    code: Code,
    severity: Severity,
    summary: String,
    detail: String,
    range: FileRange,
    /// The header of the top-level block that holds it.
    context: Option<String>,
    excerpt: Option<Excerpt>,
    related: Vec<Related>,
    fixes: Vec<Fix>,
}

struct Related {
    message: String,
    range: FileRange,
    excerpt: Option<Excerpt>,
}

struct Fix {
    title: String,
    safety: Safety,
    preferred: bool,
    edits: Vec<(FileRange, String)>,
    /// Its edits would show a secret, so they are left out.
    is_withheld: bool,
}

impl Entry {
    pub fn of_module(checked: &Checked, diagnostics: &[Diagnostic], format: Format) -> Vec<Self> {
        // No fix is tried for a hint, which is not shown.
        let diagnostics = &Vec::from_iter(diagnostics.iter().filter(|it| it.severity != Severity::Hint).cloned())[..];
        let offered = match format {
            Format::Github => Vec::new(),
            _ => checked.fixes(diagnostics),
        };
        let fixes_of = |diagnostic: &Diagnostic| {
            let fixes = diagnostics.element_offset(diagnostic).and_then(|position| offered.get(position));
            fixes.into_iter().flatten().map(|fix| crate::diagnostic::Fix::clone(fix)).collect()
        };
        let text_of = |path: &Path| checked.text(path);
        let mut runs = Vec::new();
        for in_file in diagnostics.chunk_by(|one, next| one.location.path == next.location.path) {
            let analysis = checked.analysis_of(&in_file[0].location.path);
            match runs.last_mut() {
                Some((last, count)) if Arc::ptr_eq(last, analysis) => *count += in_file.len(),
                _ => runs.push((analysis.clone(), in_file.len())),
            }
        }
        // Only the analysis that reads a file knows its secrets.
        let (mut entries, mut rest) = (Vec::new(), diagnostics);
        for (analysis, count) in runs {
            let (secrets, run) = (Secrets::new(Some(&analysis), &text_of), rest.split_off(..count).unwrap_or_default());
            checked.complete(&secrets);
            let (is_code, context_of) = (|path: &Path| checked.is_code(path), |at: &_| block_header(&analysis, at));
            entries.extend(Self::build(run, fixes_of, text_of, Some(&secrets), is_code, context_of));
        }
        entries
    }

    pub fn of_syntax_errors(file: &SourceFile, secrets: &Secrets) -> Vec<Self> {
        let mut errors = file.errors.clone();
        errors.iter_mut().for_each(|error| secrets.conceal(error));
        Self::build(&errors, |_| Vec::new(), |_| Some(file.text.clone()), Some(secrets), |_| true, |_| None)
    }

    /// With no excerpts, for files whose content must not be shown.
    pub fn locate(diagnostics: &[Diagnostic], text_of: impl Fn(&Path) -> Option<Arc<str>>) -> Vec<Self> {
        Self::build(diagnostics, |_| Vec::new(), text_of, None, |_| false, |_| None)
    }

    /// All source text that a report holds passes here, and only through `secrets`.
    fn build(
        diagnostics: &[Diagnostic],
        fixes_of: impl Fn(&Diagnostic) -> Vec<crate::diagnostic::Fix>,
        text_of: impl Fn(&Path) -> Option<Arc<str>>,
        secrets: Option<&Secrets>,
        is_code: impl Fn(&Path) -> bool,
        context_of: impl Fn(&Location) -> Option<(Span, String)>,
    ) -> Vec<Self> {
        let shown = diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Hint);
        let at_fault = |diagnostic: &Diagnostic| match diagnostic.place_in_template().filter(|it| is_code(&it.path)) {
            Some(place) => diagnostic.moved_to(place),
            None => diagnostic.clone(),
        };
        let shown: Vec<_> = shown.map(|diagnostic| (at_fault(diagnostic), fixes_of(diagnostic))).collect();
        let ranges =
            FileRanges::new(shown.iter().flat_map(|(diagnostic, fixes)| locations(diagnostic, fixes)), text_of);
        // Nothing tells which parts of a file of data are secret.
        let excerpt = |at: &Location| ranges.excerpt(at, &secrets.filter(|_| is_code(&at.path))?.mask(&at.path));
        let context = |location: &Location| {
            let (span, header) = context_of(location)?;
            (!secrets?.mask(&location.path).hides(span)).then_some(header)
        };
        let related = |related: &crate::diagnostic::Related| Related {
            message: related.message.clone(),
            range: ranges.range(&related.location),
            excerpt: excerpt(&related.location),
        };
        let fix = |diagnostic: &Diagnostic, fix: &crate::diagnostic::Fix| {
            let secrets = secrets?;
            let is_withheld = fix.edits.iter().any(|edit| secrets.is_revealed_by(diagnostic, edit));
            let edits = fix.edits.iter().filter(|_| !is_withheld);
            Some(Fix {
                title: secrets.title(diagnostic, fix),
                safety: fix.safety,
                preferred: fix.preferred,
                edits: edits.map(|edit| (ranges.range(&edit.location), edit.text.clone())).collect(),
                is_withheld,
            })
        };
        let entry = |(diagnostic, fixes): &(Diagnostic, Vec<_>)| Self {
            code: diagnostic.code,
            severity: diagnostic.severity,
            summary: diagnostic.summary.clone(),
            detail: diagnostic.detail.clone(),
            range: ranges.range(&diagnostic.location),
            context: context(&diagnostic.location),
            excerpt: excerpt(&diagnostic.location),
            related: diagnostic.related.iter().map(related).collect(),
            fixes: fixes.iter().filter_map(|it| fix(diagnostic, it)).collect(),
        };
        shown.iter().map(entry).collect()
    }

    /// All formats name the two levels alike.
    fn level(&self) -> &'static str {
        if self.severity == Severity::Error { "error" } else { "warning" }
    }

    /// The summary and the detail as one text.
    fn message(&self) -> String {
        if self.detail.is_empty() { self.summary.clone() } else { format!("{}.\n{}", self.summary, self.detail) }
    }
}

fn locations<'a>(
    diagnostic: &'a Diagnostic,
    fixes: &'a [crate::diagnostic::Fix],
) -> impl Iterator<Item = &'a Location> {
    let related = diagnostic.related.iter().map(|related| &related.location);
    let edits = fixes.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.location);
    std::iter::once(&diagnostic.location).chain(related).chain(edits)
}

fn block_header(analysis: &Analysis, location: &Location) -> Option<(Span, String)> {
    let items = &analysis.file(&location.path)?.body.items;
    let item = items.get(items.partition_point(|item| item.span().end < location.span.end))?;
    let block = item.as_block().filter(|block| block.span.contains(location.span))?;
    let labels = block.labels.iter().map(|label| format!(" {}", crate::syntax::quote(&label.name)));
    Some((block.header(), std::iter::once(block.kind.name.to_string()).chain(labels).collect()))
}

/// Writes JSON in which even the control characters that JSON allows are escaped.
pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    let mut written = 0;
    for (at, found) in json.char_indices().filter(|&(_, character)| terminal::is_disruptive(character)) {
        write!(out, "{}\\u{:04x}", &json[written..at], u32::from(found))?;
        written = at + found.len_utf8();
    }
    writeln!(out, "{}", &json[written..])
}
