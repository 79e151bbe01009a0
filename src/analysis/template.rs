//! A template that is kept apart from the code that renders it.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::uses::free_uses;
use crate::diagnostic::{Diagnostic, FilePath};
use crate::syntax::{Expr, Ident, parse_template};

#[derive(Debug)]
pub struct TemplateFile {
    pub path: FilePath,
    pub template: Expr,
    pub errors: Vec<Diagnostic>,
    /// The names that it must be given, each where it is first used.
    pub names: Vec<Ident>,
}

impl TemplateFile {
    pub fn parse(path: FilePath, text: &str) -> Self {
        let (template, errors) = parse_template(&path, text);
        let mut seen = FxHashSet::default();
        let firsts = free_uses(&template).into_iter().filter(|found| seen.insert(found.root));
        let names = firsts.map(|found| Ident { name: found.root.clone(), span: found.root_span }).collect();
        Self { path, template, errors, names }
    }
}

/// Reads a template by its absolute path. Nothing if it is absent, unreadable, too large or not a plain file.
pub type TemplateReader<'a> = &'a dyn Fn(&Path) -> Option<Arc<TemplateFile>>;
