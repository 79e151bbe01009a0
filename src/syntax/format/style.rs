//! How far a file may be formatted, by its name and its text.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::syntax::tree::*;
use crate::syntax::{FileKind, SourceFile};

/// What Terraform and OpenTofu format.
const TERRAFORM: [&str; 7] = [".tf", ".tfvars", ".tftest.hcl", ".tfmock.hcl", ".tfquery.hcl", ".tofu", ".tofutest.hcl"];
pub const TEMPLATE_EXTENSIONS: [&str; 8] = ["tftpl", "tpl", "tmpl", "ctmpl", "template", "j2", "jinja", "jinja2"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// All that `terraform fmt` does.
    Terraform,
    /// Spacing alone. To another program `"${a}"` and `a` may differ.
    Layout,
    /// Each byte of it is part of some value.
    Template,
}

pub fn is_formatted_by_terraform(path: &Path) -> bool {
    TERRAFORM.iter().any(|suffix| path.as_os_str().as_encoded_bytes().ends_with(suffix.as_bytes()))
}

impl Style {
    pub fn of(file: &SourceFile) -> Self {
        let is_terraform = is_formatted_by_terraform(&file.path);
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let is_named_so = || name.split('.').skip(1).any(|extension| TEMPLATE_EXTENSIONS.contains(&extension));
        match is_terraform {
            _ if file.kind == FileKind::Template => Self::Template,
            true if file.kind == FileKind::Values && has_placeholder(&file.body) => Self::Template,
            true => Self::Terraform,
            false if is_named_so() || has_placeholder(&file.body) => Self::Template,
            false => Self::Layout,
        }
    }
}

/// Whether a string reads a bare name, as in `"${region}"`, which only the variables of a template can supply.
fn has_placeholder(body: &Body) -> bool {
    let (mut bound, mut bases, mut read) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    let mut string_end = 0;
    body.walk(&mut |expr| match &expr.kind {
        ExprKind::For(_) => bound.extend(expr.bound_names()),
        ExprKind::Template(_) => {
            string_end = string_end.max(expr.span.end);
            bound.extend(expr.bound_names());
        }
        ExprKind::Traversal(base, _) => drop(bases.insert(base.span)),
        ExprKind::Variable(name) if expr.span.start < string_end && !bases.contains(&expr.span) => read.push(name),
        _ => {}
    });
    // Nomad fills in its own names when a task runs.
    read.into_iter().any(|name| !bound.contains(name) && !name.starts_with("NOMAD_"))
}
