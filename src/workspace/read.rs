//! A file's text, or the diagnostic that says why there is none.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use serde::de::IgnoredAny;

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
    std::str::from_utf8(&bytes).map(Arc::from).map_err(|error| {
        let line = 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count();
        let mut failure = unreadable(&format_args!("line {line} is not UTF-8 text"));
        if is_accepted_by_terraform(path, &bytes) {
            failure.severity = Severity::Warning;
        }
        failure
    })
}

/// Terraform lets a comment and a JSON string hold any bytes. Elsewhere it asks only for the outward form of UTF-8.
fn is_accepted_by_terraform(path: &Path, bytes: &[u8]) -> bool {
    static WELL_FORMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)[\xC0-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF7][\x80-\xBF]{3}")
            .expect("it is valid")
    });
    let plain = WELL_FORMED.replace_all(bytes, b"x");
    let text = String::from_utf8_lossy(&plain);
    if path.extension().is_some_and(|extension| extension == "json") {
        return serde_json::from_str::<IgnoredAny>(&text).is_ok();
    }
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
