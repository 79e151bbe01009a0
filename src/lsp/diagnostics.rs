//! Diagnostics in the client's terms, each with a link to its page.

use std::io::Write;
use std::sync::LazyLock;

use dashmap::DashMap;
use tower_lsp::lsp_types as lsp;

use super::view::View;
use crate::diagnostic::wording::printable;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::providers;

const PAGES: &str = include_str!("../../docs/diagnostics.md");

pub fn convert(view: &View, diagnostic: &Diagnostic) -> Option<lsp::Diagnostic> {
    let related = diagnostic.related.iter().filter_map(|related| {
        Some(lsp::DiagnosticRelatedInformation {
            location: view.location(&related.location)?,
            message: printable(&related.message).into(),
        })
    });
    Some(lsp::Diagnostic {
        range: view.location(&diagnostic.location)?.range,
        severity: Some(match diagnostic.severity {
            Severity::Error => lsp::DiagnosticSeverity::ERROR,
            Severity::Warning => lsp::DiagnosticSeverity::WARNING,
            Severity::Hint => lsp::DiagnosticSeverity::HINT,
        }),
        code: Some(lsp::NumberOrString::String(diagnostic.code.name().into())),
        code_description: link(diagnostic.code).map(|href| lsp::CodeDescription { href }),
        source: Some("tfshape".into()),
        message: match diagnostic.detail.as_str() {
            "" => printable(&diagnostic.summary).into(),
            detail => printable(&format!("{}\n{detail}", diagnostic.summary)).into(),
        },
        related_information: Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty()),
        tags: match diagnostic.code {
            Code::Unused => Some(vec![lsp::DiagnosticTag::UNNECESSARY]),
            Code::Deprecated => Some(vec![lsp::DiagnosticTag::DEPRECATED]),
            _ => None,
        },
        data: None,
    })
}

/// The pages are inside the binary, so a code's is written to the cache for the editor to open.
fn link(code: Code) -> Option<lsp::Url> {
    static LINKS: LazyLock<DashMap<Code, Option<lsp::Url>>> = LazyLock::new(DashMap::new);
    LINKS.entry(code).or_insert_with(|| write_page(code)).clone()
}

fn write_page(code: Code) -> Option<lsp::Url> {
    let section = PAGES.split("\n## ").find(|section| section.lines().next() == Some(code.name()))?;
    let page = format!("# {section}");
    let dir = std::path::absolute(providers::cache_dir()?.join("diagnostics")).ok()?;
    let path = dir.join(format!("{code}.md"));
    if std::fs::read_to_string(&path).ok().as_ref() != Some(&page) {
        std::fs::create_dir_all(&dir).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(&dir).ok()?;
        file.write_all(page.as_bytes()).ok()?;
        file.persist(&path).ok()?;
    }
    lsp::Url::from_file_path(path).ok()
}
