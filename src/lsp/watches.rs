//! The folders that the system watches for us, and what happens when it has no more watches to give.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use notify::{ErrorKind, RecursiveMode, Watcher};

struct Watch {
    mode: RecursiveMode,
    /// For the open files. The others serve the index, and are given up first.
    is_needed: bool,
}

pub struct Watches<W> {
    /// Nothing if the system would not give us one.
    watcher: Option<W>,
    /// notify keeps one mode for a folder, the last that it was given. So each gets the widest that was asked for.
    folders: BTreeMap<PathBuf, Watch>,
    ran_out: bool,
}

impl<W: Watcher> Watches<W> {
    pub fn new(watcher: Option<W>) -> Self {
        Self { ran_out: watcher.is_none(), watcher, folders: BTreeMap::new() }
    }

    pub fn ran_out(&self) -> bool {
        self.ran_out
    }

    fn below(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        self.folders.range(path.to_owned()..).map(|(dir, _)| dir).take_while(move |dir| dir.starts_with(path))
    }

    /// Whether a watched folder is at or below a path.
    pub fn has_below(&self, path: &Path) -> bool {
        self.below(path).next().is_some()
    }

    /// Takes note that the folders at or below a path may have been replaced, and have lost their watches.
    pub fn lose(&mut self, path: &Path) {
        for dir in self.below(path).cloned().collect::<Vec<_>>() {
            self.folders.remove(&dir);
        }
    }

    /// True if the folder was not needed before, or not so deeply.
    pub fn need(&mut self, dir: &Path, mode: RecursiveMode) -> bool {
        let is_wider = self.widen(dir, mode);
        let is_new = self.folders.get_mut(dir).is_some_and(|watch| !std::mem::replace(&mut watch.is_needed, true));
        // A failure has freed the spare watches.
        if is_wider { self.watch(dir, mode) || self.watch(dir, mode) } else { is_new }
    }

    /// True if the folder was not watched before, or not so deeply.
    pub fn add_spare(&mut self, dir: &Path, mode: RecursiveMode) -> bool {
        !self.ran_out && self.widen(dir, mode) && self.watch(dir, mode)
    }

    /// False if the folder's watch covers that much already.
    fn widen(&mut self, dir: &Path, mode: RecursiveMode) -> bool {
        let Some(watch) = self.folders.get_mut(dir) else {
            self.folders.insert(dir.to_owned(), Watch { mode, is_needed: false });
            return true;
        };
        let is_wider = (watch.mode, mode) == (RecursiveMode::NonRecursive, RecursiveMode::Recursive);
        if let Some(watcher) = self.watcher.as_mut().filter(|_| is_wider) {
            watch.mode = mode;
            // On Windows the old watch would run on beside the new one.
            drop(watcher.unwatch(dir));
        }
        is_wider
    }

    fn watch(&mut self, dir: &Path, mode: RecursiveMode) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let Err(error) = watcher.watch(dir, mode) else { return true };
        tracing::debug!("cannot watch {}: {error}", dir.display());
        if matches!(error.kind, ErrorKind::MaxFilesWatch) {
            self.ran_out = true;
            let spare: Vec<_> = self.folders.extract_if(.., |_, watch| !watch.is_needed).collect();
            spare.iter().rev().for_each(|(dir, _)| drop(watcher.unwatch(dir)));
            // Giving up a folder's watch may give up those below it.
            self.folders.iter().for_each(|(dir, watch)| drop(watcher.watch(dir, watch.mode)));
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use notify::RecursiveMode::{NonRecursive, Recursive};
    use notify::{Config, EventHandler, WatcherKind};

    use super::*;

    /// A system with two watches to give. As in notify, a folder has the mode that it was given last.
    #[derive(Default)]
    struct Scarce(BTreeMap<PathBuf, RecursiveMode>);

    impl Watcher for Scarce {
        fn new<F: EventHandler>(_: F, _: Config) -> notify::Result<Self> {
            Ok(Self::default())
        }

        fn watch(&mut self, path: &Path, mode: RecursiveMode) -> notify::Result<()> {
            if self.0.len() == 2 && !self.0.contains_key(path) {
                return Err(notify::Error::new(ErrorKind::MaxFilesWatch));
            }
            self.0.insert(path.to_owned(), mode);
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
        assert!(watches.need(Path::new("/open"), Recursive) && watches.add_spare(Path::new("/indexed"), NonRecursive));
        assert!(!watches.ran_out());
        assert!(watches.need(Path::new("/opened-later"), NonRecursive));
        assert!(watches.ran_out() && !watches.add_spare(Path::new("/other"), NonRecursive));
        let kept = [("/open".into(), Recursive), ("/opened-later".into(), NonRecursive)];
        assert_eq!(watches.watcher.unwrap().0, BTreeMap::from(kept));
    }

    #[test]
    fn a_file_open_at_its_top_leaves_a_workspace_watched_in_depth() {
        let mut watches = Watches::new(Some(Scarce::default()));
        let (indexed_first, opened_first) = (Path::new("/a"), Path::new("/b"));
        assert!(watches.add_spare(indexed_first, Recursive) && watches.need(indexed_first, NonRecursive));
        assert!(watches.need(opened_first, NonRecursive) && watches.add_spare(opened_first, Recursive));
        assert!(!watches.need(opened_first, NonRecursive) && !watches.add_spare(indexed_first, Recursive));
        assert_eq!(watches.watcher.unwrap().0, BTreeMap::from([("/a".into(), Recursive), ("/b".into(), Recursive)]));
    }
}
