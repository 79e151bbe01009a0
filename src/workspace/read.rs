//! A file's text, or the diagnostic that says why there is none.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use serde::de::IgnoredAny;

use super::paths::name_of;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Span};
use crate::limits::FILE_BYTES;
use crate::providers::plain_file;
use crate::syntax;

/// Reads a plain file of a size within the limit. Never blocks on a FIFO or a device. Bytes that are not UTF-8 become
/// U+FFFD where Terraform takes them.
pub fn read_text(path: &FilePath) -> Result<Arc<str>, Box<Diagnostic>> {
    let unreadable = |why: &dyn std::fmt::Display| {
        let summary = format!("`{}` cannot be read: {why}", name_of(path));
        Box::new(Diagnostic::error(Code::UnreadableFile, start_of(path), summary))
    };
    let bytes = plain_file::bytes(path, FILE_BYTES).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => too_large(path),
        _ => unreadable(&error),
    })?;
    match std::str::from_utf8(&bytes) {
        Ok(text) => Ok(text.into()),
        Err(_) if is_accepted_by_terraform(path, &bytes) => Ok(String::from_utf8_lossy(&bytes).into()),
        Err(error) => {
            let line = 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count();
            Err(unreadable(&format_args!("line {line} is not UTF-8 text")))
        }
    }
}

/// For a search, which must also see what Terraform would refuse to read.
pub fn read_any_text(path: &Path) -> Option<Arc<str>> {
    Some(syntax::decode(&plain_file::bytes(path, FILE_BYTES).ok()?).into())
}

/// Whether a file holds other bytes than its text would be written as.
pub fn is_not_utf8(path: &Path) -> bool {
    plain_file::bytes(path, FILE_BYTES).is_ok_and(|bytes| std::str::from_utf8(&bytes).is_err())
}

/// A new text for a file, with the bytes put back that [`read_text`] made U+FFFD. Nothing if they cannot be told apart.
pub fn bytes_to_write<'a>(on_disk: &[u8], text: &'a str) -> Option<Cow<'a, [u8]>> {
    if std::str::from_utf8(on_disk).is_ok() {
        return Some(text.as_bytes().into());
    }
    // Each is known by the word before it, which no edit of the code changes.
    let last_word = |text: &str| text.rsplit([' ', '\t', '\n']).next().unwrap_or_default().to_owned();
    let mut pieces = text.split(char::REPLACEMENT_CHARACTER);
    let mut bytes = Vec::with_capacity(text.len());
    for chunk in on_disk.utf8_chunks() {
        let mut old = chunk.valid().split(char::REPLACEMENT_CHARACTER).peekable();
        while let Some(before) = old.next() {
            let original = if old.peek().is_some() { "\u{fffd}".as_bytes() } else { chunk.invalid() };
            if !original.is_empty() {
                bytes.extend(pieces.next().filter(|piece| last_word(piece) == last_word(before))?.as_bytes());
                bytes.extend(original);
            }
        }
    }
    bytes.extend(pieces.next()?.as_bytes());
    pieces.next().is_none().then_some(bytes.into())
}

/// The offsets after each U+FFFD that [`read_text`] put in: in the text, and in the file.
pub struct SavedOffsets(Vec<(usize, usize)>);

impl SavedOffsets {
    pub fn of(path: &Path, text: &str) -> Self {
        let read = || plain_file::bytes(path, FILE_BYTES).ok().filter(|bytes| String::from_utf8_lossy(bytes) == text);
        let bytes = text.contains(char::REPLACEMENT_CHARACTER).then(read).flatten().unwrap_or_default();
        let mut ends = (0, 0);
        let replaced = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).map(|chunk| {
            ends.0 += chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
            ends.1 += chunk.valid().len() + chunk.invalid().len();
            ends
        });
        Self(replaced.collect())
    }

    pub fn at(&self, offset: usize) -> usize {
        let passed = &self.0[..self.0.partition_point(|(end, _)| *end <= offset)];
        passed.last().map_or(offset, |(in_text, in_file)| offset - in_text + in_file)
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_put_back_only_where_they_were() {
        let on_disk = b"a  = 1 # caf\xe9\nb = \"\xef\xbf\xbd\" # na\xefve";
        let written = |text: &str| bytes_to_write(on_disk, &text.replace('?', "\u{fffd}")).map(Cow::into_owned);
        assert_eq!(
            written("a = 1 # caf?\nb = \"?\" # na?ve\n").unwrap(),
            b"a = 1 # caf\xe9\nb = \"\xef\xbf\xbd\" # na\xefve\n"
        );
        assert_eq!(written("a = 1 # na?ve\nb = \"?\" # caf?\n"), None);
        assert_eq!(written("b = \"?\" # na?ve\n"), None);
        assert_eq!(written("a = 1 # caf?\nb = \"?\" # na?ve?\n"), None);
    }
}
