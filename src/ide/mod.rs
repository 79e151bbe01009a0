//! The editor's features, as pure functions over the analysis and byte offsets.

mod answers;

use std::path::Path;
use std::sync::Arc;

pub use answers::*;

use crate::analysis::Analysis;
use crate::diagnostic::{Edit, Fix, Location, Span};
use crate::module::Module;
use crate::syntax::SourceFile;

/// What lies outside one module. Folders are absolute paths.
pub trait Workspace {
    /// The analysis of the module in a folder, loaded if need be.
    fn analysis(&self, dir: &Path) -> Option<Arc<Analysis>>;
    /// Every module of the workspace, open or not, with a call that loads the module in a folder.
    fn callers(&self, dir: &Path) -> Vec<Arc<Analysis>>;
    /// The user's own modules, open or not.
    fn modules(&self) -> Vec<Arc<Module>>;
    /// The names of the folders in a folder.
    fn subfolders(&self, dir: &Path) -> Vec<String>;
    /// Whether `terraform init` put the folder there, and would overwrite an edit to it.
    fn is_installed(&self, dir: &Path) -> bool;
}

/// The file that a request is about.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub file: &'a Arc<SourceFile>,
    /// That of the module which holds this very `file`. Nothing for other HCL.
    pub analysis: Option<&'a Analysis>,
    pub workspace: &'a dyn Workspace,
}

pub fn hover(document: Document<'_>, offset: u32) -> Option<Hover> {
    None
}

pub fn completions(document: Document<'_>, offset: u32, snippets: bool) -> Completions {
    Completions::default()
}

pub fn signature_help(document: Document<'_>, offset: u32) -> Option<SignatureHelp> {
    None
}

pub fn definitions(document: Document<'_>, offset: u32) -> Option<Definitions> {
    None
}

pub fn references(document: Document<'_>, offset: u32, with_declaration: bool) -> Vec<Location> {
    Vec::new()
}

pub fn highlights(document: Document<'_>, offset: u32) -> Vec<Highlight> {
    Vec::new()
}

pub fn lenses(document: Document<'_>) -> Vec<Lens> {
    Vec::new()
}

pub fn links(document: Document<'_>) -> Vec<Link> {
    Vec::new()
}

pub fn prepare_rename(document: Document<'_>, offset: u32) -> Result<Span, Refusal> {
    Err(String::new())
}

pub fn rename(document: Document<'_>, offset: u32, new_name: &str) -> Result<Vec<Edit>, Refusal> {
    Err(String::new())
}

pub fn refactorings(document: Document<'_>, selection: Span) -> Vec<Refactoring> {
    Vec::new()
}

pub fn semantic_tokens(document: Document<'_>, within: Span) -> Vec<SemanticToken> {
    Vec::new()
}

pub fn inlay_hints(document: Document<'_>, within: Span) -> Vec<InlayHint> {
    Vec::new()
}

pub fn document_symbols(file: &SourceFile) -> Vec<Symbol> {
    Vec::new()
}

pub fn workspace_symbols(workspace: &dyn Workspace, query: &str) -> Vec<WorkspaceSymbol> {
    Vec::new()
}

pub fn folds(file: &SourceFile) -> Vec<Fold> {
    Vec::new()
}

pub fn selections(file: &SourceFile, offset: u32) -> Vec<Span> {
    Vec::new()
}

pub fn format(file: &SourceFile, within: Option<Span>) -> Vec<Edit> {
    Vec::new()
}
