//! Functions on paths that read no file. They give what Terraform gives on Linux and macOS.

use super::call::{Call, Outcome};
use super::definition::{Function, define_text};
use crate::types::{Value, Why};

pub(super) fn functions() -> Vec<Function> {
    vec![
        define_text("basename", "path", "The last part of a path.").folds(|call| {
            of_path(call, |path| match path.trim_end_matches('/').rsplit('/').next() {
                _ if path.is_empty() => ".".into(),
                Some("") | None => "/".into(),
                Some(last) => last.into(),
            })
        }),
        define_text("dirname", "path", "A path without its last part.")
            .folds(|call| of_path(call, |path| cleaned(path.trim_end_matches(|character| character != '/')))),
        define_text("pathexpand", "path", "Replaces a leading `~` with the home folder.").folds(|call| {
            Ok(if call.text(0).starts_with('~') { call.unknown()?.because(Why::INPUT) } else { call[0].clone() })
        }),
    ]
}

/// A path with a backslash is meant for Windows, where the result is another.
fn of_path(call: &Call<'_>, fold: fn(&str) -> String) -> Outcome {
    call.folded((!call.text(0).contains('\\')).then(|| Value::string(fold(call.text(0)))))
}

/// The shortest way to write a path, with no regard to links.
pub(super) fn cleaned(path: &str) -> String {
    let (root, mut parts) = (if path.starts_with('/') { "/" } else { "" }, Vec::new());
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || (parts.pop_if(|last| *last != "..").is_none() && root.is_empty()) {
            parts.push(part);
        }
    }
    if parts.is_empty() && root.is_empty() { ".".into() } else { root.to_owned() + &parts.join("/") }
}
