//! The folders that the system watches for us, and what happens when it has no more watches to give.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::{ErrorKind, RecursiveMode, Watcher};

pub struct Watches<W> {
    /// Nothing if the system would not give us one.
    watcher: Option<W>,
    /// For the open files.
    needed: BTreeSet<PathBuf>,
    /// For the index. They are given up first.
    spare: BTreeSet<PathBuf>,
    ran_out: bool,
}

impl<W: Watcher> Watches<W> {
    pub fn new(watcher: Option<W>) -> Self {
        Self { ran_out: watcher.is_none(), watcher, needed: BTreeSet::new(), spare: BTreeSet::new() }
    }

    pub fn ran_out(&self) -> bool {
        self.ran_out
    }

    /// Whether a watched folder is at or below a path.
    pub fn has_below(&self, path: &Path) -> bool {
        let first =
            |set: &BTreeSet<PathBuf>| set.range(path.to_owned()..).next().is_some_and(|dir| dir.starts_with(path));
        first(&self.needed) || first(&self.spare)
    }

    /// Takes note that the folders at or below a path may have been replaced, and have lost their watches.
    pub fn lose(&mut self, path: &Path) {
        for set in [&mut self.needed, &mut self.spare] {
            let below: Vec<_> = set.range(path.to_owned()..).take_while(|dir| dir.starts_with(path)).cloned().collect();
            for dir in below {
                set.remove(&dir);
            }
        }
    }

    /// True if the folder was not watched before.
    pub fn need(&mut self, dir: &Path, mode: RecursiveMode) -> bool {
        if !self.needed.insert(dir.to_owned()) {
            return false;
        }
        self.spare.remove(dir);
        // A failure has freed the spare watches.
        self.watch(dir, mode) || self.watch(dir, mode)
    }

    /// True if the folder was not watched before.
    pub fn add_spare(&mut self, dir: &Path, mode: RecursiveMode) -> bool {
        !self.ran_out && !self.needed.contains(dir) && self.spare.insert(dir.to_owned()) && self.watch(dir, mode)
    }

    fn watch(&mut self, dir: &Path, mode: RecursiveMode) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let Err(error) = watcher.watch(dir, mode) else { return true };
        tracing::debug!("cannot watch {}: {error}", dir.display());
        if matches!(error.kind, ErrorKind::MaxFilesWatch) {
            self.ran_out = true;
            std::mem::take(&mut self.spare).iter().rev().for_each(|dir| drop(watcher.unwatch(dir)));
            // Giving up a folder's watch gives up those below it.
            self.needed.iter().for_each(|dir| drop(watcher.watch(dir, RecursiveMode::NonRecursive)));
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use notify::{Config, EventHandler, WatcherKind};

    use super::*;

    /// A system with two watches to give.
    #[derive(Default)]
    struct Scarce(BTreeSet<PathBuf>);

    impl Watcher for Scarce {
        fn new<F: EventHandler>(_: F, _: Config) -> notify::Result<Self> {
            Ok(Self::default())
        }

        fn watch(&mut self, path: &Path, _: RecursiveMode) -> notify::Result<()> {
            if self.0.len() == 2 && !self.0.contains(path) {
                return Err(notify::Error::new(ErrorKind::MaxFilesWatch));
            }
            self.0.insert(path.to_owned());
            Ok(())
        }

        fn unwatch(&mut self, path: &Path) -> notify::Result<()> {
            self.0.remove(path);
            Ok(())
        }

        fn kind() -> WatcherKind {
            WatcherKind::NullWatcher
        }
    }

    #[test]
    fn open_modules_take_the_watches_of_the_index() {
        let mut watches = Watches::new(Some(Scarce::default()));
        let mode = RecursiveMode::NonRecursive;
        assert!(watches.need(Path::new("/open"), mode) && watches.add_spare(Path::new("/indexed"), mode));
        assert!(!watches.ran_out());
        assert!(watches.need(Path::new("/opened-later"), mode));
        assert!(watches.ran_out() && !watches.add_spare(Path::new("/other"), mode));
        assert_eq!(watches.watcher.unwrap().0, BTreeSet::from(["/open".into(), "/opened-later".into()]));
    }
}
