//! Functions that read files, as far as the caller's [`Files`](super::Files) shows them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use globset::{GlobBuilder, GlobMatcher};
use md5::Md5;
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use super::call::{Call, Outcome, refuse, string};
use super::definition::{Function, define, define_text};
use super::hashes::{hexadecimal, in_base64};
use super::paths::cleaned;
use super::{CallError, FileContents};
use crate::limits;
use crate::types::{Type, Value};

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

pub(super) fn functions() -> Vec<Function> {
    let of_path = |name, summary| define_text(name, "path", summary).reading_files();
    vec![
        of_path("abspath", "Makes a path absolute.").folds(|call| {
            call.folded(call.files.absolute_path(call.text(0)).map(|path| Value::string(cleaned(&path))))
        }),
        of_path("file", "The contents of a UTF-8 file.").folds(|call| {
            read(call, |bytes| {
                let binary = |_| refuse(0, "wants UTF-8 text, but this file holds other bytes; use `filebase64`");
                string(str::from_utf8(bytes).map_err(binary)?)
            })
        }),
        of_path("filebase64", "The contents of a file, in Base64.")
            .folds(|call| read(call, |bytes| string(STANDARD.encode(bytes)))),
        of_path("filebase64sha256", "The SHA-256 hash of a file, in Base64.")
            .folds(|call| read(call, |bytes| string(in_base64::<Sha256>(bytes)))),
        of_path("filebase64sha512", "The SHA-512 hash of a file, in Base64.")
            .folds(|call| read(call, |bytes| string(in_base64::<Sha512>(bytes)))),
        of_path("filemd5", "The MD5 hash of a file, in hexadecimal.")
            .folds(|call| read(call, |bytes| string(hexadecimal::<Md5>(bytes)))),
        of_path("filesha1", "The SHA-1 hash of a file, in hexadecimal.")
            .folds(|call| read(call, |bytes| string(hexadecimal::<Sha1>(bytes)))),
        of_path("filesha256", "The SHA-256 hash of a file, in hexadecimal.")
            .folds(|call| read(call, |bytes| string(hexadecimal::<Sha256>(bytes)))),
        of_path("filesha512", "The SHA-512 hash of a file, in hexadecimal.")
            .folds(|call| read(call, |bytes| string(hexadecimal::<Sha512>(bytes)))),
        define("fileexists", Type::Bool, "Whether there is a file at a path.")
            .takes("path", Type::String)
            .reading_files()
            .folds(|call| match read(call, |_| Ok(Value::bool(true))) {
                Err(CallError::NoFile) => Ok(Value::bool(false)),
                outcome => outcome,
            }),
        define("fileset", Type::set(Type::String), "The files below a folder that match a pattern.")
            .takes_strings(["path", "pattern"])
            .reading_files()
            .folds(|call| call.folded(matching_files(call))),
    ]
}

fn read(call: &Call<'_>, fold: fn(&[u8]) -> Outcome) -> Outcome {
    // `~` is the home folder of whoever runs Terraform.
    if call.text(0).starts_with('~') {
        return call.unknown();
    }
    match call.files.read_file(call.text(0)) {
        FileContents::Bytes(bytes) => fold(&bytes),
        FileContents::Absent => Err(CallError::NoFile),
        FileContents::Folder => Err(refuse(0, "wants a file, but this is a folder")),
        FileContents::Unknown => call.unknown(),
    }
}

fn matching_files(call: &Call<'_>) -> Option<Value> {
    let base = cleaned(call.text(0));
    let whole = cleaned(&format!("{base}/{}", call.text(1)));
    // Only the folder before the first wildcard is listed.
    let fixed = &whole[..whole.find(WILDCARDS).unwrap_or(whole.len())];
    let (folder, pattern) = whole.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let (folder, matcher) = (cleaned(folder), matcher(pattern).filter(|_| !base.contains(WILDCARDS))?);
    let lead = way_between(&base, &folder)?;
    let files = call.files.list_files(&folder)?;
    // The matcher takes a byte for a character.
    if pattern.contains(['?', '[']) && !files.iter().all(|file| file.is_ascii()) {
        return None;
    }
    let found = files.iter().filter(|file| matcher.is_match(file));
    let name = |file: &String| match lead.starts_with("..") {
        true => way_between(&base, &cleaned(&format!("{folder}/{file}"))),
        false => Some(cleaned(&format!("{lead}/{file}"))),
    };
    Some(Value::set(Type::String, found.map(|file| name(file).map(Value::string)).collect::<Option<_>>()?))
}

/// Nothing for a faulty pattern, which fails only where a name gets as far as the fault, and for rare forms.
fn matcher(pattern: &str) -> Option<GlobMatcher> {
    let mut alternatives = pattern.split('{').skip(1).map(|rest| rest.split('}').next().unwrap_or_default());
    if pattern.len() > limits::REGEX_BYTES
        || pattern.contains("[!")
        || alternatives.any(|it| it.contains("**") || it.contains('/'))
    {
        return None;
    }
    let mut builder = GlobBuilder::new(pattern);
    Some(builder.literal_separator(true).backslash_escape(true).empty_alternates(true).build().ok()?.compile_matcher())
}

/// The relative path from a folder to another path, both cleaned. Nothing if it takes the name of the working folder.
fn way_between(from: &str, to: &str) -> Option<String> {
    let [from, to] =
        [from, to].map(|path| path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let steps = from[shared..].iter().map(|_| "..").chain(to[shared..].iter().copied());
    (!from[shared..].contains(&"..")).then(|| cleaned(&steps.collect::<Vec<_>>().join("/")))
}
