//! A template that is kept apart from the code that renders it.

mod foreign;
mod unrendered;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub(super) use self::unrendered::unrendered;
use super::uses::free_uses;
use crate::diagnostic::FilePath;
use crate::functions::Notation;
use crate::syntax::{Expr, Ident, Name, SourceFile, TEMPLATE_EXTENSIONS};

#[derive(Debug)]
pub struct TemplateFile {
    pub path: FilePath,
    pub source: Arc<SourceFile>,
    /// The names that it must be given, each where it is first used.
    pub names: Vec<Ident>,
    used: FxHashSet<Name>,
}

impl TemplateFile {
    pub fn parse(path: FilePath, text: &str) -> Self {
        let source = Arc::new(SourceFile::of_template(path.clone(), text.into()));
        let mut used = FxHashSet::default();
        let firsts = free_uses(source.template()).into_iter().filter(|found| used.insert(found.root.clone()));
        let names = firsts.map(|found| Ident { name: found.root.clone(), span: found.root_span }).collect();
        Self { path, source, names, used }
    }

    pub fn template(&self) -> &Expr {
        self.source.template()
    }

    pub fn uses(&self, name: &Name) -> bool {
        self.used.contains(name)
    }

    /// Whether it is one interpolation and nothing else, and so yields a value of any type.
    pub(super) fn is_one_value(&self) -> bool {
        !std::ptr::eq(self.template().unwrapped(), self.template())
    }

    /// What its name, or else the start of its text, says that it renders to.
    pub(super) fn notation(&self) -> Option<Notation> {
        let name = self.path.file_name()?.to_str()?.to_ascii_lowercase();
        let text = self.source.text.trim_start_matches('\u{feff}');
        let start: String = text.chars().filter(|it| !it.is_whitespace()).take(3).collect();
        match name.split('.').skip(1).filter(|it| !TEMPLATE_EXTENSIONS.contains(it)).last() {
            Some("json") => Some(Notation::Json),
            Some("yaml" | "yml") if !text.starts_with("#!") => Some(Notation::Yaml),
            _ if text.lines().next()?.trim_end() == "#cloud-config" => Some(Notation::Yaml),
            None if start.starts_with("{\"") || start == "[{\"" => Some(Notation::Json),
            _ => None,
        }
    }
}

/// Reads a template by its absolute path. Nothing if it is absent, unreadable, too large or not a plain file.
pub type TemplateReader<'a> = &'a dyn Fn(&Path) -> Option<Arc<TemplateFile>>;
