//! Reading a file that may be anything: a FIFO, a device, a folder or far too large.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// Never blocks. An error is a clause about the file, and is [`ErrorKind::FileTooLarge`] past the limit.
pub fn bytes(path: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" }));
    }
    if metadata.len() > most_bytes as u64 {
        let why = format!("it is larger than the limit of {} MiB", most_bytes >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, why));
    }
    // Files of the kernel claim to be empty and may never end, so read no more than is claimed.
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn text(path: &Path, most_bytes: usize) -> io::Result<String> {
    String::from_utf8(bytes(path, most_bytes)?).map_err(|_| io::Error::other("it is not UTF-8 text"))
}
