//! `.terraform.lock.hcl`.

use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Hashes;
use crate::limits;
use crate::providers::plain_file;
use crate::schema::{ProviderAddress, Version};
use crate::syntax::{Block, ExprKind, SourceFile};

pub struct Locked {
    pub address: ProviderAddress,
    pub version: Version,
    pub hashes: Hashes,
    /// The hashes of the schemes that Terraform knows. It passes over any other.
    pub checksums: Vec<String>,
    /// Where this version is installed, below the folder of providers.
    pub folder: PathBuf,
}

/// Empty if there is no such file. The error is a sentence.
pub fn read(path: &Path) -> Result<Vec<Locked>, String> {
    let text = match plain_file::text(path, limits::FILE_BYTES) {
        Ok(text) => text,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        Err(error) => return Err(format!("The lock file {} cannot be read: {error}.", path.display())),
    };
    let file = SourceFile::parse(path.into(), text.into());
    let damaged = |offset: u32| {
        let line = 1 + memchr::memchr_iter(b'\n', &file.text.as_bytes()[..offset as usize]).count();
        let path = path.display();
        format!("The lock file {path} is damaged at line {line}. Mend it, or delete it and run `terraform init`.")
    };
    if let Some(error) = file.errors.first() {
        return Err(damaged(error.location.span.start));
    }
    file.body.blocks_of("provider").map(|block| entry(block).ok_or_else(|| damaged(block.span.start))).collect()
}

fn entry(block: &Block) -> Option<Locked> {
    let [source] = &block.labels[..] else { return None };
    let argument = |name: &str| block.body.attribute(name).map(|attribute| &attribute.value);
    let version = argument("version")?.as_string()?.as_str();
    let written: Vec<_> = match argument("hashes").map(|hashes| &hashes.kind) {
        None => Vec::new(),
        Some(ExprKind::Tuple(hashes)) => hashes.iter().map(|hash| hash.as_string()).collect::<Option<_>>()?,
        Some(_) => return None,
    };
    let checksums = written.iter().filter(|hash| hash.starts_with("h1:") || hash.starts_with("zh:"));
    let mut hashes = written.iter().map(|hash| digest(hash)).collect::<Option<Vec<_>>>()?;
    hashes.sort_unstable();
    hashes.dedup();
    Some(Locked {
        // Parsing both also makes sure that `folder` has no `..` in it.
        address: ProviderAddress::parse(&source.name).ok()?,
        version: Version::parse(version)?,
        hashes: Hashes(hashes),
        checksums: checksums.map(ToString::to_string).collect(),
        folder: source.name.split('/').chain([version]).collect(),
    })
}

fn digest(hash: &str) -> Option<u64> {
    Sha256::digest(hash).first_chunk().copied().map(u64::from_le_bytes)
}
