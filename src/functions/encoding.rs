//! Encodings and hashes of strings.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};
use sha2::{Digest, Sha256, Sha512};

use super::call::{Call, Outcome, refuse, string};
use super::definition::{Availability, Function, define_text};
use crate::types::Type;

pub(super) fn functions() -> Vec<Function> {
    let of_text = |name, summary| define_text(name, "text", summary);
    vec![
        of_text("base64decode", "Decodes Base64 into a UTF-8 string.").folds(decode_base64),
        of_text("base64encode", "Encodes a string as Base64.").folds(|call| string(STANDARD.encode(call.text(0)))),
        of_text("base64gzip", "Compresses a string with gzip, and encodes that as Base64."),
        of_text("base64gunzip", "Decodes Base64, and decompresses that with gzip.")
            .available(Availability::OpenTofuOnly),
        of_text("textdecodebase64", "Decodes Base64 that holds text in a given character encoding.")
            .takes("encoding", Type::String),
        of_text("textencodebase64", "Encodes a string in a given character encoding, as Base64.")
            .takes("encoding", Type::String),
        of_text("urlencode", "Escapes a string for the query of a URL.").folds(|call| {
            let escape = |byte: u8| match byte {
                b' ' => "+".into(),
                _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).to_string(),
                _ => format!("%{byte:02X}"),
            };
            string(call.text(0).bytes().map(escape).collect::<String>())
        }),
        of_text("urldecode", "Undoes the escapes of a URL's query.").available(Availability::OpenTofuOnly),
        of_text("md5", "The MD5 hash of a string, in hexadecimal."),
        of_text("sha1", "The SHA-1 hash of a string, in hexadecimal."),
        of_text("sha256", "The SHA-256 hash of a string, in hexadecimal.")
            .folds(|call| hexadecimal(&Sha256::digest(call.text(0)))),
        of_text("sha512", "The SHA-512 hash of a string, in hexadecimal.")
            .folds(|call| hexadecimal(&Sha512::digest(call.text(0)))),
        of_text("base64sha256", "The SHA-256 hash of a string, in Base64.")
            .folds(|call| string(STANDARD.encode(Sha256::digest(call.text(0))))),
        of_text("base64sha512", "The SHA-512 hash of a string, in Base64.")
            .folds(|call| string(STANDARD.encode(Sha512::digest(call.text(0))))),
    ]
}

fn hexadecimal(bytes: &[u8]) -> Outcome {
    string(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

fn decode_base64(call: &Call<'_>) -> Outcome {
    // Terraform skips line breaks, and ignores the spare bits of the last character.
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
    let bytes = LENIENT.decode(call.text(0).replace(['\r', '\n'], "")).map_err(|_| call.wants(0, "Base64"))?;
    string(String::from_utf8(bytes).map_err(|_| refuse(0, "wants Base64 of UTF-8 text, but this holds other bytes"))?)
}
