//! Keeps the documents as the editor has them.

use std::path::Path;
use std::sync::Arc;

use ropey::Rope;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::positions::Lines;
use super::session::State;
use crate::workspace::Document;

impl State {
    pub fn open(&mut self, item: TextDocumentItem) {
        let is_hcl = is_hcl(Path::new(item.uri.path()), &item.language_id);
        let path = Arc::make_mut(&mut self.uris).open(item.uri, &item.language_id);
        self.workspace.put(Document::new(path.clone(), Rope::from_str(&item.text), item.version, is_hcl));
        self.opened.push(path.clone());
        self.last_edited = Some(path);
    }

    pub fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let (uri, version) = (params.text_document.uri, params.text_document.version);
        let document = self.uris.path(&uri).and_then(|path| self.workspace.snapshot().document(&path).cloned());
        let Some(document) = document.filter(|document| document.version <= version) else {
            return tracing::warn!("an edit to {uri} is dropped: the file is not open, or is past version {version}");
        };
        let mut rope = document.rope.clone();
        for change in params.content_changes {
            let Some(range) = change.range else {
                rope = Rope::from_str(&change.text);
                continue;
            };
            let lines = Lines::of_buffer(rope.clone(), self.capabilities.encoding);
            let (start, end) = (lines.char_index(range.start), lines.char_index(range.end));
            rope.remove(start.min(end)..start.max(end));
            rope.insert(start.min(end), &change.text);
        }
        self.workspace.put(document.edited(rope, version));
        self.last_edited = Some(document.path.clone());
    }

    pub fn close(&mut self, uri: &Url) {
        let Some(path) = Arc::make_mut(&mut self.uris).close(uri) else { return };
        self.workspace.close(&path);
        // A second buffer of the file now takes its place in the module.
        if let Some((uri, stand_in)) = self.uris.second_buffer_of(&path)
            && let Some(buffer) = self.workspace.snapshot().document(&stand_in).cloned()
        {
            self.close(&uri);
            let path = Arc::make_mut(&mut self.uris).open(uri, "");
            self.workspace.put(Document::new(path, buffer.rope.clone(), buffer.version, buffer.is_hcl));
        }
    }
}

/// For a file whose name does not tell: editors give templates the language of the module that they lie in.
fn is_hcl(path: &Path, language: &str) -> bool {
    const NOT_HCL: [&str; 14] = [
        "tftpl",
        "tpl",
        "tmpl",
        "template",
        "gotmpl",
        "j2",
        "jinja",
        "jinja2",
        "erb",
        "json",
        "tfstate",
        "tfplan",
        "backup",
        super::previews::EXTENSION,
    ];
    const LANGUAGES: [&str; 8] = ["terraform", "opentofu", "hcl", "tf", "terragrunt", "nomad", "packer", "tfvars"];
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    extension == "hcl"
        || !NOT_HCL.contains(&extension)
            && language != "terraform-template"
            && LANGUAGES.iter().any(|known| language.starts_with(known))
}
