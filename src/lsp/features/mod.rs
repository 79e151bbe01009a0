//! The features of [`crate::ide`] in the protocol's terms.

mod actions;
mod commands;
mod completion;
mod edits;
mod information;
mod navigation;
mod preview;
mod restructure;
mod structure;

use std::sync::Arc;

use tower_lsp::lsp_types::{MarkupContent, MarkupKind, Range, TextDocumentPositionParams, Url};

pub use actions::{ACTION_KINDS, code_actions, resolve_action};
pub use commands::{APPLY_EDIT, edit_of, offered};
pub use completion::{LastCompletions, completions, resolve_completion};
pub use edits::{format, prepare_rename, rename};
pub use information::{DocumentParams, hover, inlay_hints, schemas, signature_help};
pub use navigation::{definitions, highlights, lenses, links, references};
pub use preview::{ValueCommand, environments, preview, value_commands};
pub use structure::{document_symbols, folds, selections, semantic_tokens, workspace_symbols};

use super::positions::Lines;
use super::view::View;
use crate::diagnostic::Span;
use crate::ide;
use crate::syntax::{FileKind, SourceFile};
use crate::workspace::LoadedModule;

/// The file that a request is about.
struct Subject {
    view: View,
    file: Arc<SourceFile>,
    lines: Lines,
    analysed: Option<Arc<LoadedModule>>,
}

impl Subject {
    /// For a feature that reads the tree alone.
    fn parsed(view: View, uri: &Url) -> Option<Self> {
        let path = view.uris.path(uri)?;
        let file = match () {
            () if view.snapshot.is_template(&path) => ide::Workspace::template(&*view.snapshot, &path)?.source.clone(),
            () if FileKind::of(&path).is_none() && !view.snapshot.document(&path)?.is_hcl => return None,
            () => view.snapshot.source(&path)?,
        };
        Some(Self { lines: Self::lines_of(&view, &file), view, file, analysed: None })
    }

    fn analysed(view: View, uri: &Url) -> Option<Self> {
        let Self { mut view, file, .. } = Self::parsed(view, uri)?;
        let dir = view.snapshot.owner_of(&file.path);
        view.snapshot = view.snapshot.including(&dir);
        let analysed = view.snapshot.loaded_with(&dir, &file.path)?;
        let file = analysed.file(&file.path).filter(|_| file.kind != FileKind::Template).cloned().unwrap_or(file);
        Some(Self { lines: Self::lines_of(&view, &file), view, file, analysed: Some(analysed) })
    }

    /// The same, with the offset of the cursor.
    fn at(view: View, at: &TextDocumentPositionParams) -> Option<(Self, u32)> {
        let subject = Self::analysed(view, &at.text_document.uri)?;
        let offset = subject.lines.offset(at.position);
        Some((subject, offset))
    }

    fn lines_of(view: &View, file: &SourceFile) -> Lines {
        match view.version(&file.path) {
            Some(_) => view.lines(&file.path),
            None => Lines::of_file(&file.text, view.capabilities.encoding),
        }
    }

    fn document(&self) -> ide::Document<'_> {
        let analysis = self.analysed.as_ref().map(|analysed| &*analysed.analysis);
        let analysis = analysis.filter(|it| self.file.kind == FileKind::Template || it.file(&self.file.path).is_some());
        let environment = self.view.settings.chosen_environment();
        let unit = self.analysed.as_ref().and_then(|analysed| analysed.unit.as_deref());
        let unit = unit.filter(|_| analysis.is_some() && self.file.kind == FileKind::Other);
        ide::Document { file: &self.file, analysis, unit, workspace: &*self.view.snapshot, environment }
    }

    /// The whole file if there is no range.
    fn span(&self, range: Option<Range>) -> Span {
        range.map_or(Span::new(0, self.file.text.len()), |range| self.lines.span(range))
    }
}

fn markup(markdown: String, is_rendered: bool) -> MarkupContent {
    if is_rendered {
        return MarkupContent { kind: MarkupKind::Markdown, value: markdown };
    }
    MarkupContent { kind: MarkupKind::PlainText, value: ide::as_plain_text(&markdown) }
}
