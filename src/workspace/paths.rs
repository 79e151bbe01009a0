//! The one spelling of each path, so that a file is known by one key.

use std::path::Path;

pub use crate::diagnostic::folder_of;
use crate::diagnostic::{FilePath, normalise};

/// A folder with its links resolved, as far as it exists.
pub fn real_folder(dir: &Path) -> FilePath {
    dunce::canonicalize(dir).map_or_else(|_| real_file(dir), FilePath::from)
}

/// A file in its real folder. A link to a file stays a link: it belongs to the module that it lies in.
pub fn real_file(path: &Path) -> FilePath {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    match (path.parent(), path.file_name()) {
        (Some(dir), Some(name)) => real_folder(dir).join(name).into(),
        _ => normalise(&path).into(),
    }
}

/// The last component, or nothing if it is not Unicode.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
