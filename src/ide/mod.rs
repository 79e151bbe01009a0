//! The editor's features, as pure functions over the analysis and byte offsets.

mod allowed;
mod answers;
mod complete;
mod describe;
mod format;
mod hover;
mod inlay;
mod links;
mod markdown;
mod navigate;
mod opened;
mod place;
mod preview;
mod refactor;
mod rename;
mod semantic;
mod signature;
mod structure;
mod symbols;
mod template;
mod terragrunt;
mod values;
mod wanted;
mod words;

use std::path::Path;
use std::sync::Arc;

pub use answers::*;
pub use complete::completions;
pub use format::{difference, format, line_diff};
pub use hover::hover;
pub use inlay::inlay_hints;
pub use links::links;
pub use markdown::as_plain_text;
pub use navigate::{definitions, highlights, lenses, references};
pub use preview::preview;
pub use refactor::{Planned, Restructuring, RestructuringKind, refactorings, restructurings};
pub use rename::{prepare_rename, rename};
pub use semantic::semantic_tokens;
pub use signature::signature_help;
pub use structure::{folds, selections};
pub use symbols::{document_symbols, file_symbols, matching_symbols};
pub use template::TemplateCall;
pub use values::{Breadth, Scenario, Scenarios};

use self::opened::Opened;
use self::place::Analysed;
use crate::analysis::{Analysis, Target, TemplateFile};
use crate::diagnostic::{FilePath, Location};
use crate::schema::{Provider, ProviderBody};
use crate::syntax::{FileKind, Name, SourceFile};
use crate::terragrunt::Unit;

/// What lies outside one module. Folders are absolute paths.
pub trait Workspace {
    /// The analysis of the module in a folder, loaded if need be.
    fn analysis(&self, dir: &Path) -> Option<Arc<Analysis>>;
    /// Every module of the workspace, open or not, with a call that loads the module in a folder.
    fn callers(&self, dir: &Path) -> Vec<Arc<Analysis>>;
    /// The workspace as OpenTofu reads it and as Terraform does. Nothing if they read it alike.
    fn dialects(&self) -> Vec<Box<dyn Workspace>>;
    /// The folders that read a file, each with the path that it knows the file by. Links and value files have several.
    fn readers(&self, file: &FilePath) -> Vec<(FilePath, FilePath)>;
    /// The one path under which a file is edited, whatever links lead to it; or why it must not be.
    fn path_to_edit(&self, file: &FilePath) -> Result<FilePath, &'static str>;
    /// The files that no analysis holds, and that may name what the modules in some folders declare.
    fn unreached(&self, dirs: &[FilePath], target: &Target) -> Vec<Unreached>;
    /// The `.tfmock.hcl` files in a folder.
    fn mock_files(&self, dir: &Path) -> Vec<Arc<SourceFile>>;
    /// The names of the folders in a folder.
    fn subfolders(&self, dir: &Path) -> Vec<String>;
    /// The names of the plain files in a folder.
    fn files_in(&self, dir: &Path) -> Vec<String>;
    /// Any file, read as a template.
    fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>>;
    /// Every call that may render a file.
    fn template_calls(&self, path: &FilePath) -> Vec<TemplateCall>;
    /// The code and the templates that hold a word, in the whole project of a file.
    fn files_mentioning(&self, near: &FilePath, word: &str) -> Vec<SourceFile>;
    /// The providers whose schemas come with tfshape, chosen by name.
    fn bundled_providers(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Arc<Provider>>;
    /// The plans that give the module in a folder its values. `chosen` names an environment.
    fn scenarios(&self, dir: &FilePath, chosen: Option<&str>, breadth: Breadth) -> Scenarios;
    /// What an installed provider allows for the argument at the end of a path. It may wait for that provider.
    fn allowed_values(&self, argument: &ProviderBody) -> Vec<Name>;
    /// The Terragrunt unit or stack whose file is, or would be generated, at a path.
    fn unit_at(&self, key: &Path) -> Option<Arc<Unit>>;
    /// The units that run the module in a folder, and those that read the outputs of one that does.
    fn units_using(&self, dir: &Path) -> Vec<Arc<Unit>>;
    /// The names of the values that a stack's members give to their secrets.
    fn secret_values(&self, stack: &Unit) -> Vec<Name>;
    /// Whether `terraform init` put the folder there, and would overwrite an edit to it.
    fn is_installed(&self, dir: &Path) -> bool;
    /// What some expressions of one module come to in each plan that reads it. An error if there may be other callers.
    fn planned(&self, places: &[Location]) -> Result<Vec<Planned>, Refusal>;
}

pub struct Unreached {
    pub file: SourceFile,
    /// A clause about the file.
    pub why: &'static str,
    /// It is a Terragrunt unit, whose inputs may come from other files.
    pub is_unit: bool,
}

/// Visits a module in each dialect, with the workspace as that dialect reads it.
fn in_each_dialect(workspace: &dyn Workspace, analysis: &Analysis, mut visit: impl FnMut(&dyn Workspace, &Analysis)) {
    let dialects = workspace.dialects();
    if dialects.is_empty() {
        visit(workspace, analysis);
    }
    for dialect in &dialects {
        visit(&**dialect, dialect.analysis(&analysis.inputs.module.dir).as_deref().unwrap_or(analysis));
    }
}

/// The file that a request is about.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub file: &'a Arc<SourceFile>,
    /// That of the module which holds this very `file`. Nothing for other HCL; for a template, one that reads it.
    pub analysis: Option<&'a Analysis>,
    pub workspace: &'a dyn Workspace,
    /// For a file of Terragrunt's: the unit that `analysis` is of.
    pub unit: Option<&'a Unit>,
    /// The one whose values the user wants to see.
    pub environment: Option<&'a str>,
}

impl<'a> Document<'a> {
    /// Only for a file of a module's own.
    fn analysed(self) -> Option<Analysed<'a>> {
        Analysed::new(self.analysis?, self.file)
            .filter(|_| !matches!(self.file.kind, FileKind::Other | FileKind::Template))
    }
}
