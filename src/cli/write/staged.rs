//! Gives one file a new text, and keeps all else about it: its owner, rights, attributes and links.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::workspace::{bytes_to_write, is_installed};

pub struct Staged {
    /// With links resolved, so that a link stays a link.
    pub target: PathBuf,
    before: Vec<u8>,
    after: Vec<u8>,
    way: Way,
}

enum Way {
    /// The new text is in a twin of the file. A rename leaves the file whole at every moment.
    Rename(TempPath),
    /// No twin can be made, so the file itself is written, while a copy holds its old text.
    Overwrite { copy: TempPath },
}

impl Staged {
    pub fn new(path: &Path, before: &str, after: &str) -> io::Result<Self> {
        let target = dunce::canonicalize(path)?;
        if is_installed(&target) {
            return Err(io::Error::other("`terraform init` installed it, and would undo the change"));
        }
        // A rename would replace a read-only file too, so ask for the right to write it.
        let original = File::options().write(true).open(&target)?;
        let on_disk = fs::read(&target)?;
        if ![before, after].contains(&&*String::from_utf8_lossy(&on_disk)) {
            return Err(changed_meanwhile());
        }
        let altered = || io::Error::other("it is not UTF-8, and the change would alter those bytes");
        let after = bytes_to_write(&on_disk, after).ok_or_else(altered)?.into_owned();
        let before = on_disk;
        let folder = target.parent().unwrap_or(&target);
        let way = match temporary(folder, ".tmp").ok().filter(|twin| make_alike(twin.as_file(), &original)) {
            Some(twin) => Way::Rename(filled(twin, &after)?),
            None => {
                let copy = temporary(folder, ".old").or_else(|_| temporary(&std::env::temp_dir(), ".old"))?;
                Way::Overwrite { copy: filled(copy, &before)? }
            }
        };
        Ok(Self { target, before, after, way })
    }

    /// Whether it still needs writing: a file that two modules reach through links may hold the new text already.
    pub fn expect_unchanged(&self) -> io::Result<bool> {
        let now = fs::read(&self.target)?;
        if now == self.before || now == self.after {
            return Ok(now != self.after);
        }
        Err(changed_meanwhile())
    }

    pub fn commit(self) -> io::Result<()> {
        if !self.expect_unchanged()? {
            return Ok(());
        }
        let copy = match self.way {
            Way::Rename(twin) => return Ok(twin.persist(&self.target)?),
            Way::Overwrite { copy } => copy,
        };
        let mut file = File::options().write(true).open(&self.target)?;
        let Err(error) = overwrite(&mut file, self.before.len(), &self.after) else { return Ok(()) };
        // Whether this worked shows in the file: it may fail again past the part that needed mending.
        let _ = file.set_len(self.before.len() as u64).and_then(|()| write_at(&mut file, 0, &self.before));
        if fs::read(&self.target).is_ok_and(|now| now == self.before) {
            return Err(error);
        }
        Err(io::Error::other(format!("{error}; it is damaged, and its old text is in {}", copy.keep()?.display())))
    }
}

fn changed_meanwhile() -> io::Error {
    io::Error::other("it changed after it was read; run the command again")
}

/// Only its owner can read it, and Terraform does not read a hidden name.
fn temporary(folder: &Path, suffix: &str) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".tfshape-").suffix(suffix).tempfile_in(folder)
}

fn filled(mut file: NamedTempFile, text: &[u8]) -> io::Result<TempPath> {
    file.as_file_mut().write_all(text)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// What the file grows by is written first, so that a full disk shows before any old byte is lost.
fn overwrite(file: &mut File, old_length: usize, text: &[u8]) -> io::Result<()> {
    let (replacing, added) = text.split_at(old_length.min(text.len()));
    write_at(file, replacing.len(), added)?;
    write_at(file, 0, replacing)?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}

fn write_at(file: &mut File, offset: usize, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset as u64))?;
    file.write_all(bytes)
}

/// Gives `twin` the owner and mode of `original`, and says whether it can then take its place unnoticed.
#[cfg(target_os = "linux")]
fn make_alike(twin: &File, original: &File) -> bool {
    use std::collections::BTreeMap;
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    // An ACL is one of these, and a new file may inherit one from its folder.
    let attributes = |file: &File| -> io::Result<BTreeMap<_, _>> {
        match file.list_xattr() {
            Err(error) if error.raw_os_error() == Some(libc::EOPNOTSUPP) => Ok(BTreeMap::new()),
            names => names?.map(|name| Ok((name.clone(), file.get_xattr(name)?))).collect(),
        }
    };
    let is_alike = || -> io::Result<bool> {
        let metadata = original.metadata()?;
        // A file on another device is mounted by itself, as into a container, and cannot be renamed over.
        if metadata.nlink() > 1 || metadata.dev() != twin.metadata()?.dev() {
            return Ok(false);
        }
        fchown(twin, Some(metadata.uid()), Some(metadata.gid()))?;
        twin.set_permissions(metadata.permissions())?;
        Ok(attributes(twin)? == attributes(original)?)
    };
    is_alike().unwrap_or(false)
}

/// Elsewhere an ACL is no attribute, and its loss would go unseen.
#[cfg(not(target_os = "linux"))]
fn make_alike(_twin: &File, _original: &File) -> bool {
    false
}
