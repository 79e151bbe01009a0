//! The three kinds of file that the features serve. Each gets its names and its values from another place.

use super::Document;
use super::place::Analysed;
use super::template::{OpenTemplate, is_in_code};
use super::terragrunt::Reading;
use crate::syntax::FileKind;

pub enum Opened<'a> {
    /// Its code, values or tests.
    Module(Analysed<'a>),
    Template(Box<OpenTemplate>),
    /// A file of Terragrunt's. Its tables hold no references.
    Unit(Reading<'a>),
}

impl<'a> Opened<'a> {
    /// Nothing for other HCL.
    pub fn of(document: Document<'a>) -> Option<Self> {
        match document.file.kind {
            FileKind::Template => Some(Self::Template(Box::new(OpenTemplate::of(document)?))),
            FileKind::Other => Reading::of(document.unit?, &document.file.path).map(Self::Unit),
            _ => document.analysed().map(Self::Module),
        }
    }

    pub fn analysed(&'a self, document: Document<'a>) -> Option<Analysed<'a>> {
        match self {
            Self::Module(analysed) => Some(*analysed),
            Self::Template(template) => template.analysed(document),
            Self::Unit(reading) => Analysed::new(&reading.unit.analysis, reading.file),
        }
    }

    /// The same, unless a cursor is in the plain text of a template.
    pub fn code_at(&'a self, document: Document<'a>, offset: u32) -> Option<Analysed<'a>> {
        self.analysed(document).filter(|it| !matches!(self, Self::Template(_)) || is_in_code(it.file, offset))
    }
}
