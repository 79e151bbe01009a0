//! Previews for an editor that has no plugin of ours. Each is a file in a private folder, which the editor is asked to show.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;
use tower_lsp::lsp_types::*;

use super::features;
use super::session::Session;
use super::view::View;
use crate::ide;
use crate::workspace::real_file;

pub const EXTENSION: &str = "tfpreview";

#[derive(Default)]
pub struct PreviewFiles(Mutex<Files>);

#[derive(Default)]
struct Files {
    folder: Option<TempDir>,
    /// Each is the file that a preview is of, and the preview's own.
    all: Vec<(Url, PathBuf)>,
}

impl PreviewFiles {
    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn open(&self, session: &Session, view: View, source: &Url) -> std::io::Result<()> {
        let path = self.files().path_for(source)?;
        update(session, view, source, &path)?;
        let Ok(uri) = Url::from_file_path(&path) else { return Ok(()) };
        let client = session.client.clone();
        // Helix takes this to mean a split beside the code.
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(false), selection: None };
        session.runtime.spawn(async move { client.show_document(params).await });
        Ok(())
    }

    /// Brings each up to date.
    pub fn follow(&self, session: &Session) {
        let all = self.files().all.clone();
        for (source, path) in all {
            if let Err(error) = update(session, session.view(), &source, &path) {
                tracing::warn!("cannot write {}: {error}", path.display());
            }
        }
    }

    pub fn remove(&self) {
        *self.files() = Files::default();
    }
}

impl Files {
    fn path_for(&mut self, source: &Url) -> std::io::Result<PathBuf> {
        if let Some((_, path)) = self.all.iter().find(|(known, _)| known == source) {
            return Ok(path.clone());
        }
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => private_folder()?,
        };
        let path = self.folder.insert(folder).path().join(format!("{}.{EXTENSION}", self.all.len() + 1));
        self.all.push((source.clone(), path.clone()));
        Ok(path)
    }
}

fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("tfshape-").tempdir()
}

/// Helix does not read a file again when it changes. So one that the editor has opened with us is changed by an edit.
fn update(session: &Session, view: View, source: &Url, path: &Path) -> std::io::Result<()> {
    let real = real_file(path);
    let open = view.snapshot.document(&real).filter(|_| view.capabilities.applies_edits).and_then(|document| {
        let old = document.rope.to_string();
        Some((view.uris.uri(&real)?, view.lines(&real), document.version, old))
    });
    let text = features::preview(view, source).map_or("This file has no preview.\n".into(), |it| it.text);
    let Some((uri, lines, version, old)) = open else { return std::fs::write(path, text) };
    if old != text {
        // No more than differs, so that the view keeps its place.
        let (span, new_text) = ide::difference(&old, &text);
        let edit = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version: Some(version) },
            edits: vec![OneOf::Left(TextEdit::new(lines.range(span), new_text.into()))],
        };
        let edit = WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![edit])), ..Default::default() };
        let client = session.client.clone();
        session.runtime.spawn(async move { client.apply_edit(edit).await });
    }
    Ok(())
}
