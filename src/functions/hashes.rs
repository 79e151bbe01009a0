//! Hashes of strings.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::{Builder, Uuid};

use super::call::{Call, Outcome, string};
use super::definition::{Function, define, define_text};
use crate::types::Type;

pub(super) fn functions() -> Vec<Function> {
    let of_text = |name, summary| define_text(name, "text", summary);
    vec![
        of_text("md5", "The MD5 hash of a string, in hexadecimal.")
            .folds(|call| string(hexadecimal::<Md5>(call.text(0).as_bytes()))),
        of_text("sha1", "The SHA-1 hash of a string, in hexadecimal.")
            .folds(|call| string(hexadecimal::<Sha1>(call.text(0).as_bytes()))),
        of_text("sha256", "The SHA-256 hash of a string, in hexadecimal.")
            .folds(|call| string(hexadecimal::<Sha256>(call.text(0).as_bytes()))),
        of_text("sha512", "The SHA-512 hash of a string, in hexadecimal.")
            .folds(|call| string(hexadecimal::<Sha512>(call.text(0).as_bytes()))),
        of_text("base64sha256", "The SHA-256 hash of a string, in Base64.")
            .folds(|call| string(in_base64::<Sha256>(call.text(0).as_bytes()))),
        of_text("base64sha512", "The SHA-512 hash of a string, in Base64.")
            .folds(|call| string(in_base64::<Sha512>(call.text(0).as_bytes()))),
        define("uuidv5", Type::String, "The UUID of a name in a namespace.")
            .takes_strings(["namespace", "name"])
            .folds(uuid_of_name),
    ]
}

pub(super) fn hexadecimal<D: Digest>(bytes: &[u8]) -> String {
    D::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(super) fn in_base64<D: Digest>(bytes: &[u8]) -> String {
    STANDARD.encode(D::digest(bytes))
}

fn uuid_of_name(call: &Call<'_>) -> Outcome {
    const BRACED_LENGTH: usize = uuid::fmt::Braced::LENGTH;
    let namespace = match call.text(0) {
        "dns" => Some(Uuid::NAMESPACE_DNS),
        "url" => Some(Uuid::NAMESPACE_URL),
        "oid" => Some(Uuid::NAMESPACE_OID),
        "x500" => Some(Uuid::NAMESPACE_X500),
        // Terraform does not look at what stands for the braces.
        text if text.len() == BRACED_LENGTH => text.get(1..BRACED_LENGTH - 1).and_then(|it| Uuid::try_parse(it).ok()),
        text => Uuid::try_parse(&text.to_ascii_lowercase()).ok(),
    };
    let namespace = namespace.ok_or_else(|| call.wants(0, "\"dns\", \"url\", \"oid\", \"x500\" or a UUID"))?;
    let hash = Sha1::new_with_prefix(namespace).chain_update(call.text(1)).finalize();
    string(Builder::from_sha1_bytes(std::array::from_fn(|at| hash[at])).into_uuid().to_string())
}
