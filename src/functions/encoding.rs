//! Encodings of strings.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::call::{Call, Outcome, refuse, string};
use super::definition::{Availability, Function, define_text};
use crate::limits;
use crate::types::{Type, Value};

pub(super) fn functions() -> Vec<Function> {
    let of_text = |name, summary| define_text(name, "text", summary);
    vec![
        of_text("base64decode", "Decodes Base64 into a UTF-8 string.").folds(|call| {
            let text = String::from_utf8(decode_base64(call)?);
            string(text.map_err(|_| refuse(0, "wants Base64 of UTF-8 text, but this holds other bytes"))?)
        }),
        of_text("base64encode", "Encodes a string as Base64.").folds(|call| string(STANDARD.encode(call.text(0)))),
        // Never folded: only Go's own compressor gives the same bytes.
        of_text("base64gzip", "Compresses a string with gzip, and encodes that as Base64."),
        of_text("base64gunzip", "Decodes Base64, and decompresses that with gzip.")
            .available(Availability::OpenTofuOnly)
            .folds(gunzip),
        of_text("textdecodebase64", "Decodes Base64 that holds text in a given character encoding.")
            .takes("encoding", Type::String)
            .folds(decode_text),
        of_text("textencodebase64", "Encodes a string in a given character encoding, as Base64.")
            .takes("encoding", Type::String)
            .folds(encode_text),
        of_text("urlencode", "Escapes a string for the query of a URL.").folds(|call| {
            let escape = |byte: u8| match byte {
                b' ' => "+".into(),
                _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).to_string(),
                _ => format!("%{byte:02X}"),
            };
            string(call.text(0).bytes().map(escape).collect::<String>())
        }),
        of_text("urldecode", "Undoes the escapes of a URL's query.")
            .available(Availability::OpenTofuOnly)
            .folds(decode_url),
    ]
}

fn decode_base64(call: &Call<'_>) -> Outcome<Vec<u8>> {
    // Terraform skips line breaks, and ignores the spare bits of the last character.
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
    LENIENT.decode(call.text(0).replace(['\r', '\n'], "")).map_err(|_| call.wants(0, "Base64"))
}

fn gunzip(call: &Call<'_>) -> Outcome {
    let (packed, mut bytes) = (decode_base64(call)?, Vec::new());
    let mut reader = flate2::read::MultiGzDecoder::new(&packed[..]).take(limits::STRING_BYTES as u64 + 1);
    reader.read_to_end(&mut bytes).map_err(|_| call.wants(0, "Base64 of gzip data"))?;
    call.folded(String::from_utf8(bytes).ok().map(Value::string))
}

fn decode_url(call: &Call<'_>) -> Outcome {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !call.text(0).split('%').skip(1).all(is_escape) {
        return Err(call.wants(0, "two hexadecimal digits after each `%`"));
    }
    let spaced = call.text(0).replace('+', " ");
    call.folded(percent_encoding::percent_decode_str(&spaced).decode_utf8().ok().map(Value::string))
}

enum Charset {
    /// The bytes are the code points up to this one.
    Direct(char),
    /// Big-endian, unless a byte order mark says otherwise.
    MarkedUtf16,
    Other(&'static Encoding),
}

/// Terraform takes IANA's names, to some of which the Web gives another meaning. Those that are left out are not folded.
fn charset(call: &Call<'_>) -> Option<Charset> {
    let name = call.text(1).trim().to_ascii_lowercase();
    Some(match name.as_str() {
        "us-ascii" => Charset::Direct('\x7f'),
        "iso-8859-1" | "latin1" => Charset::Direct('\u{ff}'),
        "utf-16" => Charset::MarkedUtf16,
        "utf-8" | "utf-16le" | "utf-16be" | "iso-8859-2" | "iso-8859-15" | "windows-1250" | "windows-1251"
        | "windows-1252" | "koi8-r" => Charset::Other(Encoding::for_label(name.as_bytes())?),
        _ => return None,
    })
}

/// The Web fills the gaps of code pages with control characters, and Terraform does not.
fn may_be_gap(encoding: &'static Encoding, text: &str) -> bool {
    encoding.is_single_byte() && text.contains(|character| ('\u{80}'..='\u{9f}').contains(&character))
}

fn encode_text(call: &Call<'_>) -> Outcome {
    let text = call.text(0);
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| Some(text.encode_utf16().flat_map(bytes).collect());
    let bytes: Option<Vec<u8>> = match charset(call) {
        Some(Charset::Direct(last)) => text.chars().map(|it| (it <= last).then_some(it as u8)).collect(),
        Some(Charset::MarkedUtf16) => utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        Some(Charset::Other(encoding)) if encoding == UTF_16BE => utf16(text, u16::to_be_bytes),
        Some(Charset::Other(encoding)) if encoding == UTF_16LE => utf16(text, u16::to_le_bytes),
        Some(Charset::Other(encoding)) if !may_be_gap(encoding, text) => {
            let (bytes, _, is_lossy) = encoding.encode(text);
            (!is_lossy).then(|| bytes.into_owned())
        }
        _ => return call.unknown(),
    };
    string(STANDARD.encode(bytes.ok_or_else(|| call.wants(0, &format!("text that {} can hold", call.show(1))))?))
}

fn decode_text(call: &Call<'_>) -> Outcome {
    let bytes = decode_base64(call)?;
    let (encoding, bytes) = match charset(call) {
        Some(Charset::Direct('\x7f')) if !bytes.is_ascii() => return Err(call.wants(0, "Base64 of ASCII text")),
        Some(Charset::Direct(_)) => return string(encoding_rs::mem::decode_latin1(&bytes)),
        Some(Charset::MarkedUtf16) => {
            let (encoding, mark) = Encoding::for_bom(&bytes).filter(|it| it.0 != UTF_8).unwrap_or((UTF_16BE, 0));
            (encoding, &bytes[mark..])
        }
        Some(Charset::Other(encoding)) => (encoding, &bytes[..]),
        None => return call.unknown(),
    };
    let (text, _) = encoding.decode_without_bom_handling(bytes);
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(call.wants(0, &format!("Base64 of text in {}", call.show(1))));
    }
    call.folded((!may_be_gap(encoding, &text)).then(|| Value::string(text)))
}
