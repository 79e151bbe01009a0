//! The folder that holds a provider's binary, and the hash by which lock files know it.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

/// A real package has a handful.
const MOST_ENTRIES: usize = 10_000;

/// The files of a package, as they were when it was listed.
pub struct Package {
    /// It has no links in it.
    pub folder: PathBuf,
    /// Sorted by name, which is relative and written with `/`.
    files: Vec<(String, Metadata)>,
}

impl Package {
    pub fn list(folder: &Path) -> io::Result<Self> {
        let folder = dunce::canonicalize(folder)?;
        let mut files = Vec::new();
        for (seen, entry) in ignore::WalkBuilder::new(&folder).standard_filters(false).build().enumerate() {
            let entry = entry.map_err(io::Error::other)?;
            if seen > MOST_ENTRIES {
                return Err(io::Error::other(format!("it holds more than {MOST_ENTRIES} files")));
            }
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                continue;
            }
            let (path, metadata) = (entry.path(), fs::metadata(entry.path())?);
            if !metadata.is_file() {
                return Err(io::Error::other(format!("{} is not a regular file", path.display())));
            }
            let name = path.strip_prefix(&folder).unwrap_or(path).to_string_lossy();
            files.push((name.replace(std::path::MAIN_SEPARATOR, "/"), metadata));
        }
        files.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(Self { folder, files })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|(_, metadata)| metadata.len()).sum()
    }

    /// Changes whenever a file does, and costs no reading.
    pub fn stamp(&self) -> String {
        let mut stamp = Sha256::new();
        for (name, metadata) in &self.files {
            stamp.update(format!("{:?}", (name, metadata.len(), metadata.modified().ok(), metadata.created().ok())));
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                stamp.update(format!("{:?}", (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())));
            }
        }
        hex(&stamp.finalize())
    }

    /// The `h1:` hash, which is that of Go's modules: a digest of the lines that `sha256sum` would print.
    pub fn hash(&self) -> io::Result<String> {
        let mut lines = Sha256::new();
        let mut buffer = vec![0; 256 << 10];
        for (name, metadata) in &self.files {
            let (mut file, mut digest) = (File::open(self.folder.join(name))?.take(metadata.len()), Sha256::new());
            while let length @ 1.. = file.read(&mut buffer)? {
                digest.update(&buffer[..length]);
            }
            lines.update(format!("{}  {name}\n", hex(&digest.finalize())));
        }
        Ok(format!("h1:{}", STANDARD.encode(lines.finalize())))
    }

    /// Fails if the package has changed since it was listed.
    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        for (name, _) in &self.files {
            let copy = folder.join(name);
            fs::create_dir_all(copy.parent().unwrap_or(folder))?;
            fs::copy(self.folder.join(name), copy)?;
        }
        if Self::list(&self.folder)?.stamp() != self.stamp() {
            return Err(io::Error::other("it changed while it was read"));
        }
        Ok(())
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
