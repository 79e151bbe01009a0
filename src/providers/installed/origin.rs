//! Whether `terraform init` put a binary in place on this machine, or an archive brought it.
//!
//! `init` writes a file, or a link to a plugin cache or a mirror, and leaves its times alone. An unpacked file gets the
//! modification time that the archive holds, which is not when it was made here.

use std::fs;
use std::path::Path;

use super::guard::way_to;

/// False too where it cannot be told. `binary` lies in its package's folder, below a root whose path has no links.
pub fn is_installed_here(binary: &Path) -> bool {
    let package = || {
        let package = binary.parent()?;
        Some(dunce::canonicalize(package.parent()?).ok()?.join(package.file_name()?))
    };
    let (Some(package), Ok(way)) = (package(), way_to(binary)) else { return false };
    let Some(link) = way.iter().position(|step| *step == package) else {
        return way.iter().all(|step| is_made_here(step));
    };
    // A mirror's files may be of any age, so the link must vouch for them. Some unpackers leave a link's times alone,
    // but an archive does not know where it will lie: its link is relative, or goes by the working folder's alias.
    let is_absolute = fs::read_link(&package).is_ok_and(|target| target.is_absolute());
    let is_as_init_makes_it = is_absolute && !way.iter().any(|step| step.starts_with("/proc"));
    let judged = if is_as_init_makes_it { &way[..=link] } else { &way[..] };
    judged.iter().map(|step| step.as_path()).chain(package.parent()).all(is_made_here)
}

/// Whether the modification time is one that writing it here would give.
#[cfg(unix)]
fn is_made_here(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    /// From the last write to the change of mode that follows it.
    const MOST_SECONDS: i64 = 2;
    let Ok(metadata) = path.symlink_metadata() else { return false };
    let (modified, changed) = ((metadata.mtime(), metadata.mtime_nsec()), (metadata.ctime(), metadata.ctime_nsec()));
    (birth(path).unwrap_or((changed.0 - MOST_SECONDS, changed.1))..=changed).contains(&modified)
}

/// The standard library does not ask for it under musl.
#[cfg(target_os = "linux")]
fn birth(path: &Path) -> Option<(i64, i64)> {
    use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
    let found = statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::BTIME).ok()?;
    let is_kept = found.stx_mask & StatxFlags::BTIME.bits() != 0 && found.stx_btime.tv_sec > 0;
    is_kept.then_some((found.stx_btime.tv_sec, found.stx_btime.tv_nsec.into()))
}

/// macOS and the BSDs move it back with the modification time, so it tells nothing.
#[cfg(all(unix, not(target_os = "linux")))]
fn birth(_: &Path) -> Option<(i64, i64)> {
    None
}

/// Some unpackers give a file the archive's time as that of its creation too.
#[cfg(not(unix))]
fn is_made_here(path: &Path) -> bool {
    let Ok(metadata) = path.symlink_metadata() else { return false };
    let (Ok(created), Ok(modified)) = (metadata.created(), metadata.modified()) else { return false };
    (created < modified || (created == modified && !metadata.is_file())) && modified.elapsed().is_ok()
}
