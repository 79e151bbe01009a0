//! The shape of `terraform validate -json`, with `code` and `fixes` added to each diagnostic.

use std::io::{self, Write};

use serde::Serialize;

use super::range::FileRange;
use super::{Entry, Outlook, Report};
use crate::cli::terminal;
use crate::diagnostic::{Safety, Severity};

#[derive(Serialize)]
pub struct Document<'a> {
    format_version: &'static str,
    valid: bool,
    error_count: usize,
    warning_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    earlier_count: Option<usize>,
    diagnostics: Vec<Diagnostic<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upgrade: Option<&'a Outlook>,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    severity: &'static str,
    code: &'static str,
    summary: &'a str,
    detail: &'a str,
    range: &'a FileRange,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<Snippet<'a>>,
    fixes: Vec<Fix<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    range: &'a FileRange,
}

#[derive(Serialize)]
struct Snippet<'a> {
    context: Option<&'a str>,
    code: &'a str,
    start_line: usize,
    highlight_start_offset: usize,
    highlight_end_offset: usize,
    /// Terraform lists the values of the expression's references here, and readers expect the field.
    values: [(); 0],
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
    preferred: bool,
    edits: Vec<Edit<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    withheld: bool,
}

#[derive(Serialize)]
struct Edit<'a> {
    range: &'a FileRange,
    text: &'a str,
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    super::write_json(out, &document(report))
}

pub fn document(report: &Report) -> Document<'_> {
    let error_count = report.count(Severity::Error);
    Document {
        format_version: "1.0",
        valid: error_count == 0,
        error_count,
        warning_count: report.count(Severity::Warning),
        earlier_count: report.earlier,
        diagnostics: report.entries.iter().map(diagnostic).collect(),
        coverage: report.coverage.as_ref().map(|coverage| coverage.to_json(terminal::file_name)),
        upgrade: report.upgrade.as_ref(),
    }
}

fn diagnostic(entry: &Entry) -> Diagnostic<'_> {
    let snippet = entry.excerpt.as_ref().map(|excerpt| Snippet {
        context: entry.context.as_deref(),
        code: &excerpt.text,
        start_line: entry.range.start.line,
        highlight_start_offset: excerpt.highlight.start,
        highlight_end_offset: excerpt.highlight.end,
        values: [],
    });
    let fixes = entry.fixes.iter().map(|fix| Fix {
        title: &fix.title,
        safe: fix.safety == Safety::Safe,
        preferred: fix.preferred,
        withheld: fix.is_withheld,
        edits: fix.edits.iter().map(|(range, text)| Edit { range, text }).collect(),
    });
    Diagnostic {
        severity: entry.level(),
        code: entry.code.name(),
        summary: &entry.summary,
        detail: &entry.detail,
        range: &entry.range,
        snippet,
        fixes: fixes.collect(),
        related: entry.related.iter().map(|it| Related { message: &it.message, range: &it.range }).collect(),
    }
}
