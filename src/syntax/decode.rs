//! Bytes to text.

use std::borrow::Cow;

/// Reads UTF-8, or UTF-16 after its byte order mark. The mark is dropped, and what is malformed becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
