//! The per-user cache: the schemas that binaries gave, and the records of `tfshape fetch`.
//!
//! An entry is one file, replaced in one step, so that processes need no lock. One that cannot be read is as good as
//! none, and one that cannot be written costs only the time to ask again.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::installed::{Fingerprint, hex};
use super::{plain_file, stored};
use crate::limits;
use crate::schema::{ProviderAddress, ProviderSchema, Version};

/// Changes with the layout of an entry, an archive or a definition.
const FORMAT: &str = "schemas-4";
const EXTENSION: &str = "schema";
const CHECKSUM_BYTES: usize = 4;
/// Far more than the largest provider takes.
const ENTRY_BYTES: usize = 256 << 20;

/// The folder of all that tfshape caches. Nothing for a user with no home.
pub fn cache_dir() -> Option<PathBuf> {
    let chosen = std::env::var_os("TFSHAPE_CACHE_DIR").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("tfshape")))
}

/// The folder of the modules that were fetched, and of the records of what was chosen.
pub fn fetched_dir() -> Option<PathBuf> {
    std::path::absolute(cache_dir()?.join("fetched-1")).ok()
}

/// It is written at the end of each fetch, for editors to notice.
pub(super) fn last_fetch_file() -> Option<PathBuf> {
    Some(fetched_dir()?.join("last-fetch"))
}

pub fn announce_fetch() {
    _ = last_fetch_file().map(|file| replace(&file, &[]));
}

pub fn file_name_for(key: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(key)[..16])
}

pub fn read_record<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&plain_file::bytes(path, limits::FILE_BYTES).ok()?).ok()
}

pub fn write_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    replace(path, &[&serde_json::to_vec(record)?])
}

/// Whether a record is so old that what is not pinned should be asked for again.
pub fn is_due(record: &Path) -> bool {
    const DAY: Duration = Duration::from_secs(24 * 60 * 60);
    record.metadata().and_then(|it| it.modified()).is_ok_and(|written| written.elapsed().is_ok_and(|age| age > DAY))
}

fn replace(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    file.persist(path)?;
    Ok(())
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    /// That of the binary that answered.
    pub fingerprint: Fingerprint,
    /// The binary must be asked for its schema before anything else, each time it starts.
    pub needs_schema_call: bool,
}

#[derive(Debug)]
pub struct Entry {
    pub header: Header,
    pub schema: Arc<dyn ProviderSchema>,
}

impl Entry {
    pub fn new(header: Header, archive: Vec<u8>) -> io::Result<Self> {
        Ok(Self { header, schema: Arc::new(stored::open(Cow::Owned(archive))?) })
    }

    /// The file is a checksum of the rest, the header and the archive.
    fn read(path: &Path) -> Option<Self> {
        let mut bytes = plain_file::bytes(path, ENTRY_BYTES).ok()?;
        let (checksum, rest) = bytes.split_at_checked(CHECKSUM_BYTES)?;
        if checksum_of(rest) != checksum {
            return None;
        }
        let (header, archive) = postcard::take_from_bytes(rest).ok()?;
        bytes.drain(..bytes.len() - archive.len());
        Self::new(header, bytes).ok()
    }
}

/// It finds damage, and is read before the first diagnostic.
fn checksum_of(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

/// The entries of one provider version: one for each set of hashes.
#[derive(Debug)]
pub struct Shelf {
    folder: Option<PathBuf>,
}

impl Shelf {
    pub fn of(address: &ProviderAddress, version: &Version) -> Self {
        Self { folder: cache_dir().map(|cache| cache.join(FORMAT).join(format!("{}{version}", Self::prefix(address)))) }
    }

    fn prefix(address: &ProviderAddress) -> String {
        format!("{address}_").replace(['/', ':'], "_")
    }

    /// The versions of a provider that have a shelf, in order and without pre-releases.
    pub fn releases(address: &ProviderAddress) -> Vec<Version> {
        let shelves = cache_dir().into_iter().flat_map(|cache| fs::read_dir(cache.join(FORMAT))).flatten().flatten();
        let version = |shelf: fs::DirEntry| {
            Version::parse(
                shelf.file_name().to_str()?.strip_prefix(&Self::prefix(address)).filter(|it| !it.contains('-'))?,
            )
        };
        let mut versions: Vec<Version> = shelves.filter_map(version).collect();
        versions.sort();
        versions
    }

    pub fn read(&self) -> Vec<Arc<Entry>> {
        let files = self.folder.iter().flat_map(fs::read_dir).flatten().flatten().map(|file| file.path());
        let files = files.filter(|path| path.extension().is_some_and(|found| found == EXTENSION));
        files.filter_map(|path| Entry::read(&path)).map(Arc::new).collect()
    }

    pub fn write(&self, header: &Header, archive: &[u8]) -> io::Result<()> {
        let folder = self.folder.as_ref().ok_or_else(|| io::Error::other("there is no cache folder"))?;
        let mut content = postcard::to_stdvec(header).map_err(io::Error::other)?;
        content.extend(archive);
        let name = format!("{:016x}.{EXTENSION}", header.fingerprint.hashes.digest());
        replace(&folder.join(name), &[checksum_of(&content).as_slice(), &content])
    }
}
