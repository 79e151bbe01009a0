//! A parsed file, and what its name says of it.

use std::path::Path;
use std::sync::Arc;

use super::Body;
use crate::diagnostic::{Diagnostic, FilePath, Location, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `.tf`, `.tofu` and their JSON forms.
    Config,
    /// `.tfvars` and its JSON form.
    Values,
    /// `.tftest.hcl`, `.tofutest.hcl` and their JSON forms.
    Test,
    /// Any other HCL, such as Stacks, Terragrunt or Packer: only its syntax is checked.
    Other,
}

impl FileKind {
    /// Nothing for a file that is not HCL, or that Terraform skips, as it does hidden ones.
    pub fn of(path: &Path) -> Option<Self> {
        todo!()
    }
}

#[derive(Debug, PartialEq)]
pub struct SourceFile {
    pub path: FilePath,
    pub kind: FileKind,
    pub is_json: bool,
    pub text: Arc<str>,
    pub body: Body,
    /// Syntax errors and exceeded limits.
    pub errors: Vec<Diagnostic>,
}

impl SourceFile {
    /// A path of no known kind is parsed as [`FileKind::Other`].
    pub fn parse(path: FilePath, text: Arc<str>) -> Self {
        todo!()
    }

    /// Equals `parse` on the new text, but parses only the top-level items that changed.
    pub fn reparse(&self, text: Arc<str>) -> Self {
        todo!()
    }

    pub fn location(&self, span: Span) -> Location {
        Location { path: self.path.clone(), span }
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}
