//! A parsed file, and what its name says of it.

use std::path::Path;
use std::sync::Arc;

use super::reuse::Unchanged;
use super::{Attribute, Body, Expr, Ident, Item, Name, json, parser};
use crate::diagnostic::{Diagnostic, FilePath, Location, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `.tf`, `.tofu` and their JSON forms.
    Config,
    /// `.tfvars` and its JSON form.
    Values,
    /// `.tftest.hcl`, `.tofutest.hcl` and their JSON forms.
    Test,
    /// `.tfmock.hcl`.
    Mock,
    /// `.tfquery.hcl`.
    Query,
    /// `.tfcomponent.hcl`, and `.tfstack.hcl` as it was once named.
    Stack,
    /// `.tfdeploy.hcl`.
    Deploy,
    /// Any other HCL, such as Terragrunt or Packer: only its syntax is checked.
    Other,
    /// What `templatefile` reads. Only a call can make a file one, whatever its name.
    Template,
}

impl FileKind {
    /// Nothing for a file that is not HCL, or that Terraform skips, as it does hidden ones.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let native_name = name.strip_suffix(".json").unwrap_or(&name);
        let (stem, extension) = native_name.rsplit_once('.')?;
        match extension {
            // Terraform loads `.auto.tfvars` and any file given to `-var-file`, hidden or not.
            "tfvars" => Some(Self::Values),
            _ if name.starts_with('.') => None,
            "tf" | "tofu" => Some(Self::Config),
            "tftest" | "tofutest" if is_json(path) => Some(Self::Test),
            _ if is_json(path) => None,
            "hcl" => Some(match stem.rsplit_once('.').map_or("", |(_, inner)| inner) {
                "tftest" | "tofutest" => Self::Test,
                "tfmock" => Self::Mock,
                "tfquery" => Self::Query,
                "tfcomponent" | "tfstack" => Self::Stack,
                "tfdeploy" => Self::Deploy,
                _ => Self::Other,
            }),
            "nomad" | "tfbackend" => Some(Self::Other),
            _ => None,
        }
    }

    /// Whether such files make up a module or a stack.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Config | Self::Stack)
    }

    /// Whether its names may be those of another module than the one that it lies with.
    pub fn is_of_tests(self) -> bool {
        matches!(self, Self::Test | Self::Mock)
    }
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

#[derive(Debug, PartialEq)]
pub struct SourceFile {
    pub path: FilePath,
    pub kind: FileKind,
    pub is_json: bool,
    pub text: Arc<str>,
    pub body: Body,
    /// Syntax errors and exceeded limits, in source order.
    pub errors: Vec<Diagnostic>,
}

impl SourceFile {
    /// A path of no known kind is parsed as [`FileKind::Other`].
    pub fn parse(path: FilePath, text: Arc<str>) -> Self {
        Self::parse_reusing(path, text, |_| None)
    }

    /// A template, as a body of one argument that has no name.
    pub fn of_template(path: FilePath, text: Arc<str>) -> Self {
        let (value, mut errors) = parser::parse_template(&path, &text);
        errors.sort_by_key(|error| error.location.span.start);
        let (name, span) = (Ident { name: Name::default(), span: Span::default() }, value.span);
        let mut body = Body { span, ..Body::default() };
        body.items.push(Item::Attribute(Arc::new(Attribute { name, value, span })));
        Self { path, kind: FileKind::Template, is_json: false, text, body, errors }
    }

    /// The whole text of a file that [`Self::of_template`] has made.
    pub fn template(&self) -> &Expr {
        &self.body.attribute("").expect("only a template is asked for its template").value
    }

    /// Equals `parse` on the new text, but parses only the top-level items that changed.
    pub fn reparse(&self, text: Arc<str>) -> Self {
        let unchanged = Unchanged::between(self, &text);
        if let Some(body) = self.is_json.then(|| json::edited(self, &text, unchanged.edit())).flatten() {
            return Self { path: self.path.clone(), text, body, errors: Vec::new(), ..*self };
        }
        Self::parse_reusing(self.path.clone(), text, |start| unchanged.item_at(start))
    }

    fn parse_reusing(path: FilePath, text: Arc<str>, known: impl FnMut(u32) -> Option<Item>) -> Self {
        let (kind, is_json) = (FileKind::of(&path).unwrap_or(FileKind::Other), is_json(&path));
        let (body, errors) =
            if is_json { json::parse_file(&path, &text, kind) } else { parser::parse_file(&path, &text, known) };
        Self { path, kind, is_json, text, body, errors }
    }

    pub fn location(&self, span: Span) -> Location {
        Location { path: self.path.clone(), span }
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}
