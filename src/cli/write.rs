//! Replaces users' files so that each is whole at every moment, old or new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tempfile::TempPath;

use super::terminal;
use crate::workspace::{Change, Error, is_installed};

/// Writes all of the changes or none of them.
pub fn replace(group: &[Change]) -> Result<(), Error> {
    let refusal = |change: &Change, error: io::Error| {
        let others = if group.len() > 1 { ", nor the other files of the same fix" } else { "" };
        Error(format!("did not write {}{others}: {error}", terminal::file_name(&change.path)))
    };
    // All that can run out of room or of rights happens first; what is left is a rename for each file.
    let mut staged = Vec::new();
    let mut texts = FxHashMap::default();
    for change in group {
        let file = Staged::new(&change.path, &change.after).map_err(|error| refusal(change, error))?;
        if texts.insert(file.target.clone(), &change.after).is_some_and(|other| *other != change.after) {
            return Err(refusal(
                change,
                io::Error::other("two modules share it through a link, and need different texts"),
            ));
        }
        staged.push(file);
    }
    for (change, file) in group.iter().zip(&staged) {
        file.expect_unchanged(change).map_err(|error| refusal(change, error))?;
    }
    for (index, file) in staged.into_iter().enumerate() {
        if let Err(error) = file.commit() {
            group[..index].iter().try_for_each(restore)?;
            return Err(refusal(&group[index], error));
        }
    }
    Ok(())
}

fn restore(change: &Change) -> Result<(), Error> {
    Staged::new(&change.path, &change.before).and_then(Staged::commit).map_err(|error| {
        Error(format!("{} holds half of a fix that could not be undone: {error}", terminal::file_name(&change.path)))
    })
}

/// A file's new text, on disk beside it under a hidden name that Terraform does not read.
struct Staged {
    /// With links resolved, so that a link stays a link.
    target: PathBuf,
    temporary: TempPath,
}

impl Staged {
    fn new(path: &Path, text: &str) -> io::Result<Self> {
        let target = dunce::canonicalize(path)?;
        if is_installed(&target) {
            return Err(io::Error::other("`terraform init` installed it, and would undo the change"));
        }
        // A rename would replace a read-only file too, so ask for the right to write it.
        let metadata = File::options().write(true).open(&target)?.metadata()?;
        let folder = target.parent().unwrap_or(&target);
        let mut file = tempfile::Builder::new().prefix(".tfshape-").suffix(".tmp").tempfile_in(folder)?;
        file.as_file_mut().write_all(text.as_bytes())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only a member may give it to a group.
            let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| fchown(file.as_file(), None, Some(metadata.gid())));
        }
        file.as_file().set_permissions(metadata.permissions())?;
        file.as_file().sync_all()?;
        Ok(Self { target, temporary: file.into_temp_path() })
    }

    /// A file that two modules reach through links may hold the new text already.
    fn expect_unchanged(&self, change: &Change) -> io::Result<()> {
        let now = fs::read(&self.target)?;
        if now == change.before.as_bytes() || now == change.after.as_bytes() {
            return Ok(());
        }
        Err(io::Error::other("it changed after it was read; run the command again"))
    }

    fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(&self.target)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(folder: &Path, name: &str, on_disk: &str) -> Change {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, on_disk).unwrap();
        Change { path: path.into(), before: "old".into(), after: "new".into() }
    }

    fn texts(group: &[Change]) -> Vec<String> {
        group.iter().map(|change| fs::read_to_string(&change.path).unwrap()).collect()
    }

    #[test]
    fn a_file_that_changed_holds_back_its_whole_group() {
        let folder = tempfile::tempdir().unwrap();
        let group = [change(folder.path(), "a.tf", "old"), change(folder.path(), "b.tf", "edited meanwhile")];
        let Error(message) = replace(&group).unwrap_err();
        assert!(message.contains("b.tf") && message.contains("changed after it was read"), "{message}");
        assert_eq!(texts(&group), ["old", "edited meanwhile"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "no temporary file is left");
    }

    #[test]
    fn a_file_that_was_deleted_is_not_brought_back() {
        let folder = tempfile::tempdir().unwrap();
        let group = [change(folder.path(), "a.tf", "old")];
        fs::remove_file(&group[0].path).unwrap();
        assert!(replace(&group).is_err());
        assert!(!group[0].path.exists());
    }

    #[test]
    fn installed_modules_are_never_written() {
        let folder = tempfile::tempdir().unwrap();
        let group = [change(folder.path(), "a.tf", "old"), change(folder.path(), ".terraform/modules/m/b.tf", "old")];
        assert!(replace(&group).is_err());
        assert_eq!(texts(&group), ["old", "old"]);
    }

    #[cfg(unix)]
    #[test]
    fn one_file_is_not_given_two_texts_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link.tf");
        std::os::unix::fs::symlink("a.tf", &link).unwrap();
        let through_link = Change { path: link.into(), before: "old".into(), after: "other".into() };
        let group = [change(folder.path(), "a.tf", "old"), through_link];
        assert!(replace(&group).is_err());
        assert_eq!(texts(&group), ["old", "old"]);
    }

    #[test]
    fn a_file_that_holds_the_new_text_already_is_no_conflict() {
        let folder = tempfile::tempdir().unwrap();
        let group = [change(folder.path(), "a.tf", "old"), change(folder.path(), "b.tf", "new")];
        replace(&group).unwrap();
        assert_eq!(texts(&group), ["new", "new"]);
    }
}
