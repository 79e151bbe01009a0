//! LSP's framing. tower-lsp's own reader ends the session at the first frame that it cannot decode.

use std::io::{self, BufRead, Read, Write};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

use crate::limits::FILE_BYTES;

/// Room for a file well past the limit, so that it gets its diagnostic.
const MESSAGE_BYTES: u64 = 16 * FILE_BYTES as u64;
const LENGTH_HEADER: &[u8] = b"content-length:";

#[derive(Debug, PartialEq)]
pub enum Incoming {
    Request(Request),
    Response(Response),
    /// With the answer that it gets.
    Malformed(Response),
}

/// Nothing at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let (mut line, mut length) = (Vec::new(), None);
    loop {
        line.clear();
        input.by_ref().take(MESSAGE_BYTES).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        if line.trim_ascii().is_empty() && length.is_some() {
            break;
        }
        // After a broken frame the next header follows its remains, on the same line.
        line.make_ascii_lowercase();
        if let Some(at) = memchr::memmem::rfind(&line, LENGTH_HEADER) {
            let digits = String::from_utf8_lossy(&line[at + LENGTH_HEADER.len()..]);
            length = Some(digits.trim().parse::<u64>().ok().filter(|length| *length <= MESSAGE_BYTES));
        }
    }
    let Some(length) = length.flatten() else { return Some(malformed(Id::Null, Error::parse_error())) };
    let mut body = Vec::new();
    input.by_ref().take(length).read_to_end(&mut body).ok().filter(|read| *read as u64 == length)?;
    Some(decode(&String::from_utf8_lossy(&body)))
}

pub fn write(json: &str) -> io::Result<()> {
    // Standard output is buffered by lines. Without the last line break the header would go out alone.
    let frame = format!("Content-Length: {}\r\n\r\n{json}\n", json.len() + 1);
    let mut output = io::stdout().lock();
    output.write_all(frame.as_bytes())?;
    output.flush()
}

fn decode(body: &str) -> Incoming {
    let Ok(message) = serde_json::from_str::<Value>(body).or_else(|_| serde_json::from_str(&mend_surrogates(body)))
    else {
        return malformed(Id::Null, Error::parse_error());
    };
    let id = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok()).unwrap_or(Id::Null);
    let decoded = match message.get("method") {
        Some(_) => serde_json::from_value(message).map(Incoming::Request),
        None => serde_json::from_value(message).map(Incoming::Response),
    };
    decoded.unwrap_or_else(|_| malformed(id, Error::invalid_request()))
}

fn malformed(id: Id, error: Error) -> Incoming {
    tracing::warn!("a message from the client was malformed: {}", error.message);
    Incoming::Malformed(Response::from_error(id, error))
}

/// A JavaScript string can hold half of a surrogate pair. U+FFFD is as long in UTF-16, so positions stay right.
fn mend_surrogates(json: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?<lone>\\ud[89a-f][0-9a-f]{2})")
            .expect("it is valid")
    });
    let mend = |escape: &Captures<'_>| if escape.name("lone").is_some() { r"\ufffd" } else { &escape[0] }.to_owned();
    ESCAPE.replace_all(json, mend).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        assert_eq!(mend_surrogates(r"\ud83d\ude00 \uD83D \\ud83d \ude00"), r"\ud83d\ude00 \ufffd \\ud83d \ufffd");
    }
}
