//! Writes the files of one fix together, or none of them.

mod staged;

use std::io;

use rustc_hash::FxHashMap;

use self::staged::Staged;
use super::terminal;
use crate::workspace::{Change, Error};

/// Writes all of the changes or none of them.
pub fn replace(group: &[Change]) -> Result<(), Error> {
    let refusal = |change: &Change, error: io::Error| {
        let others = if group.len() > 1 { ", nor the other files of the same fix" } else { "" };
        Error(format!("did not write {}{others}: {error}", terminal::file_name(&change.path)))
    };
    // All that can run out of room or of rights happens first; what is left is a rename or an overwrite for each file.
    let mut staged = Vec::new();
    let mut texts = FxHashMap::default();
    for change in group {
        let file = Staged::new(&change.path, &change.before, &change.after).map_err(|error| refusal(change, error))?;
        if texts.insert(file.target.clone(), &change.after).is_some_and(|other| *other != change.after) {
            return Err(refusal(
                change,
                io::Error::other("two modules share it through a link, and need different texts"),
            ));
        }
        staged.push(file);
    }
    for (change, file) in group.iter().zip(&staged) {
        file.expect_unchanged().map_err(|error| refusal(change, error))?;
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
    Staged::new(&change.path, &change.after, &change.before).and_then(Staged::commit).map_err(|error| {
        Error(format!("{} holds half of a fix that could not be undone: {error}", terminal::file_name(&change.path)))
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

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
