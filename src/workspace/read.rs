//! A file's text, or the diagnostic that says why there is none.

use std::io::ErrorKind;
use std::sync::Arc;

use super::paths::name_of;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Severity, Span};
use crate::limits::FILE_BYTES;
use crate::providers::plain_file;
use crate::syntax;

/// Reads a plain UTF-8 file of a size within the limit. Never blocks on a FIFO or a device.
pub fn read_text(path: &FilePath) -> Result<Arc<str>, Box<Diagnostic>> {
    let unreadable = |why: &dyn std::fmt::Display| {
        let summary = format!("`{}` cannot be read: {why}", name_of(path));
        Box::new(Diagnostic::error(Code::UnreadableFile, start_of(path), summary))
    };
    let bytes = plain_file::bytes(path, FILE_BYTES).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => too_large(path),
        _ => unreadable(&error),
    })?;
    std::str::from_utf8(&bytes).map(Arc::from).map_err(|_| {
        let mut failure = unreadable(&"it is not UTF-8 text");
        if is_accepted_by_terraform(&bytes) {
            failure.severity = Severity::Warning;
        }
        failure
    })
}

/// Terraform lets a comment hold any bytes.
fn is_accepted_by_terraform(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let invalid_in = |span: Span| text[span.range()].matches(char::REPLACEMENT_CHARACTER).count();
    syntax::comments(&text).into_iter().map(invalid_in).sum::<usize>() == invalid_in(Span::new(0, text.len()))
}

pub fn too_large(path: &FilePath) -> Box<Diagnostic> {
    let summary =
        format!("`{}` is not checked: it is larger than the limit of {} MiB", name_of(path), FILE_BYTES >> 20);
    Box::new(Diagnostic::warning(Code::LimitExceeded, start_of(path), summary))
}

pub fn start_of(path: &FilePath) -> Location {
    Location { path: path.clone(), span: Span::default() }
}
