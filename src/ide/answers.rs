//! What the features answer. A bare span is in the file that was asked about.

use std::sync::Arc;

use crate::diagnostic::{Edit, FilePath, Location, Span};
use crate::syntax::Name;

/// Why a rename cannot be done, in a sentence for the user.
pub type Refusal = String;

#[derive(Clone, Debug)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

/// The characters after which an editor should ask for completions unbidden.
pub const COMPLETION_TRIGGERS: [&str; 4] = [".", "\"", "/", ":"];

/// What an editor can do with a completion.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub snippets: bool,
    /// It replaces text after the cursor when told to.
    pub replaces_ahead: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// What every item replaces: on one line, and touching the cursor.
    pub replace: Span,
    /// `replace` is the plain word before the cursor, which editors replace without being told.
    pub replaces_word: bool,
    /// Some items were left out, so the editor must ask again as the user types on.
    pub incomplete: bool,
    /// By rank, then by label.
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: Name,
    pub kind: CompletionKind,
    /// A few words to show beside the label. May be empty.
    pub detail: Name,
    /// What to write, if not the label: a snippet where snippets were asked for, else plain text.
    pub insert: Option<String>,
    /// Lower ranks sort first.
    pub rank: u8,
    pub deprecated: bool,
    pub(super) documentation: Option<Documentation>,
}

/// Writes an item's documentation from its label.
#[derive(Clone)]
pub(super) struct Documentation(pub Arc<Describe>);

type Describe = dyn Fn(&dyn super::Workspace, &str) -> Option<String> + Send + Sync;

impl std::fmt::Debug for Documentation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Documentation")
    }
}

impl Completion {
    /// In Markdown. It is written only on demand.
    pub fn documentation(&self, workspace: &dyn super::Workspace) -> Option<String> {
        self.documentation.as_ref()?.0(workspace, &self.label)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Block,
    Argument,
    /// A resource type or a type constraint.
    Type,
    Variable,
    Attribute,
    Module,
    Function,
    Keyword,
    Value,
    Folder,
    File,
}

#[derive(Clone, Debug)]
pub struct SignatureHelp {
    pub label: String,
    /// Where each parameter is in `label`, in bytes.
    pub parameters: Vec<Span>,
    /// Past the last parameter if there are too many arguments.
    pub active: usize,
    pub markdown: String,
}

#[derive(Clone, Debug)]
pub struct Definitions {
    /// The name that was asked about.
    pub origin: Span,
    pub targets: Vec<Definition>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Location,
    /// The declaration, which contains the name.
    pub whole: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Highlight {
    pub span: Span,
    pub is_declaration: bool,
}

/// A declaration's name, and its uses.
#[derive(Clone, Debug)]
pub struct Lens {
    pub span: Span,
    pub references: Vec<Location>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub span: Span,
    pub target: LinkTarget,
}

#[derive(Clone, Debug)]
pub enum LinkTarget {
    Url(String),
    File(FilePath),
}

#[derive(Clone, Debug)]
pub struct Refactoring {
    pub title: String,
    pub kind: RefactoringKind,
    /// They do not overlap, and may span several files that exist.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefactoringKind {
    Extract,
    Inline,
    Rewrite,
}

/// Tokens come in order, do not overlap, and each lies on one line.
#[derive(Clone, Copy, Debug)]
pub struct SemanticToken {
    pub span: Span,
    pub kind: TokenKind,
    /// Bit `n` stands for `TOKEN_MODIFIERS[n]`.
    pub modifiers: u32,
}

/// `kind as usize` indexes [`TOKEN_KINDS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Keyword,
    Type,
    Namespace,
    Variable,
    Parameter,
    Property,
    Function,
    Struct,
}

pub const TOKEN_KINDS: [&str; 8] =
    ["keyword", "type", "namespace", "variable", "parameter", "property", "function", "struct"];
pub const TOKEN_MODIFIERS: [&str; 3] = ["declaration", "deprecated", "defaultLibrary"];

/// A type to show after a name, or what an expression comes to, after that.
#[derive(Clone, Debug)]
pub struct InlayHint {
    pub offset: u32,
    pub label: String,
    pub is_type: bool,
}

/// A text that is shown beside a file, and made anew as the project changes.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Generated {
    pub title: String,
    /// The editor's id of the language that colours it.
    pub language: &'static str,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    /// Never blank.
    pub name: String,
    pub kind: SymbolKind,
    pub span: Span,
    /// Inside `span`.
    pub selection: Span,
    pub children: Vec<Symbol>,
}

#[derive(Clone, Debug)]
pub struct WorkspaceSymbol {
    pub name: String,
    pub kind: SymbolKind,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Resource,
    Module,
    Variable,
    Local,
    Output,
    Block,
    Argument,
}

/// The lines from that of `span.start` to that of `span.end`, which is a later one. A closing bracket's line is left out.
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub span: Span,
    pub is_comment: bool,
}
