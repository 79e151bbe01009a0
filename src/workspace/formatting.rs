//! Keeps the formatter off files whose text a module takes for a value, where a moved space changes a plan.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::read_text;
use crate::diagnostic::{FilePath, normalise};
use crate::syntax::{Expr, ExprKind, FileKind, SourceFile, Style, TemplatePart, TemplatePartKind};

/// A file's own folder and so many above it are searched for a module that reads it.
const FOLDERS_ABOVE: usize = 3;

/// For each folder, the files that its module reads, and whether as templates.
#[derive(Default)]
pub struct Styles(FxHashMap<PathBuf, FxHashMap<PathBuf, bool>>);

impl Styles {
    pub fn of(&mut self, file: &SourceFile) -> Style {
        let style = Style::of(file);
        // Terraform's own files are also read for what they declare, as by `decode_tfvars(file(...))`.
        let may_be_read = style == Style::Layout || (style == Style::Terraform && file.text.contains("${"));
        let mut is_read_from = |folder: &Path| {
            let read = self.0.entry(folder.to_owned()).or_insert_with(|| files_read_by(folder));
            read.get(&*file.path).is_some_and(|is_template| *is_template || style == Style::Layout)
        };
        let is_read = may_be_read && file.path.ancestors().skip(1).take(1 + FOLDERS_ABOVE).any(&mut is_read_from);
        if is_read { Style::Template } else { style }
    }
}

fn files_read_by(folder: &Path) -> FxHashMap<PathBuf, bool> {
    let mut read = FxHashMap::default();
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| FilePath::from(entry.path()));
    for path in paths.filter(|path| FileKind::of(path) == Some(FileKind::Config)) {
        let Some(text) = read_text(&path).ok().filter(|text| text.contains("file")) else { continue };
        SourceFile::parse(path, text).body.walk(&mut |expr| {
            let ExprKind::Call(call) = &expr.kind else { return };
            let function = call.name.name.trim_start_matches("core::");
            let is_template = function == "templatefile";
            let reads = is_template || (function.starts_with("file") && !matches!(function, "fileexists" | "fileset"));
            if let Some(relative) = call.arguments.first().filter(|_| reads).and_then(relative_path) {
                *read.entry(normalise(&folder.join(relative))).or_default() |= is_template;
            }
        });
    }
    read
}

/// A plain string, or one that follows `${path.module}/` or the like.
fn relative_path(expr: &Expr) -> Option<&str> {
    use TemplatePartKind::{Interpolation, Literal};
    match &expr.kind {
        ExprKind::String(path) => Some(path),
        ExprKind::Template(parts) => match parts.as_slice() {
            [TemplatePart { kind: Interpolation(start), .. }, TemplatePart { kind: Literal(rest), .. }] => {
                start.as_reference().filter(|(root, _)| *root == "path").and(rest.strip_prefix('/'))
            }
            _ => None,
        },
        _ => None,
    }
}
