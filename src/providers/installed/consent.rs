//! The packages that the user has agreed to run although they were not installed here.
//!
//! Each is a line, `HASH ADDRESS VERSION`. The file is not in the cache, which may be deleted or come from elsewhere.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use crate::limits;
use crate::providers::plain_file;
use crate::syntax::decode;

pub fn file() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("tfshape").join("trusted-providers"))
}

/// The hashes that were agreed to for a title such as "hashicorp/aws 6.46.0".
pub fn hashes(title: &str) -> Vec<String> {
    let bytes = file().and_then(|file| plain_file::bytes(&file, limits::FILE_BYTES).ok()).unwrap_or_default();
    let text = decode(&bytes);
    let lines = text.lines().filter_map(|line| line.trim().split_once(' '));
    lines.filter(|(_, other)| *other == title).map(|(hash, _)| hash.to_owned()).collect()
}

pub fn give(title: &str, hash: &str) -> io::Result<()> {
    if hashes(title).iter().any(|given| given == hash) {
        return Ok(());
    }
    let path = file().ok_or_else(|| io::Error::other("there is no home folder"))?;
    let append = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let is_line_open = fs::read(&path).is_ok_and(|old| old.last().is_some_and(|&last| last != b'\n'));
        let line = format!("{}{hash} {title}\n", if is_line_open { "\n" } else { "" });
        OpenOptions::new().create(true).append(true).open(&path)?.write_all(line.as_bytes())
    };
    append().map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
}
