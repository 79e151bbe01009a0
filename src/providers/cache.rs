//! The per-user cache of the schemas that installed binaries gave.
//!
//! An entry is one file, replaced in one step, so that processes need no lock. One that cannot be read is as good as
//! none, and one that cannot be written costs only the time to ask again.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::installed::Fingerprint;
use super::{plain_file, stored};
use crate::schema::{ProviderAddress, ProviderSchema, Version};

/// Changes with the layout of an entry, an archive or a definition.
const FORMAT: &str = "schemas-2";
const EXTENSION: &str = "schema";
const CHECKSUM_BYTES: usize = 32;
/// Far more than the largest provider takes.
const ENTRY_BYTES: usize = 256 << 20;

/// The folder of all that tfshape caches. Nothing for a user with no home.
pub fn cache_dir() -> Option<PathBuf> {
    let chosen = std::env::var_os("TFSHAPE_CACHE_DIR").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("tfshape")))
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
        if Sha256::digest(rest).as_slice() != checksum {
            return None;
        }
        let (header, archive) = postcard::take_from_bytes(rest).ok()?;
        bytes.drain(..bytes.len() - archive.len());
        Self::new(header, bytes).ok()
    }
}

/// The entries of one provider version: one for each set of hashes.
#[derive(Debug)]
pub struct Shelf {
    folder: Option<PathBuf>,
}

impl Shelf {
    pub fn of(address: &ProviderAddress, version: &Version) -> Self {
        let name = format!("{address}_{version}").replace(['/', ':'], "_");
        Self { folder: cache_dir().map(|cache| cache.join(FORMAT).join(name)) }
    }

    pub fn read(&self) -> Vec<Arc<Entry>> {
        let files = self.folder.iter().flat_map(fs::read_dir).flatten().flatten().map(|file| file.path());
        let files = files.filter(|path| path.extension().is_some_and(|found| found == EXTENSION));
        files.filter_map(|path| Entry::read(&path)).map(Arc::new).collect()
    }

    pub fn write(&self, header: &Header, archive: &[u8]) -> io::Result<()> {
        let folder = self.folder.as_ref().ok_or_else(|| io::Error::other("there is no cache folder"))?;
        fs::create_dir_all(folder)?;
        let mut content = postcard::to_stdvec(header).map_err(io::Error::other)?;
        content.extend(archive);
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&Sha256::digest(&content))?;
        file.write_all(&content)?;
        file.persist(folder.join(format!("{:016x}.{EXTENSION}", header.fingerprint.hashes.digest())))?;
        Ok(())
    }
}
