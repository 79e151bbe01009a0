//! Follows the disk and keeps the index. Not all editors watch files for a server, so none is asked to.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode};
use rustc_hash::FxHashSet;

use super::session::{Session, surviving};
use super::watches::Watches;
use crate::diagnostic::FilePath;
use crate::providers::Providers;
use crate::syntax::FileKind;
use crate::terragrunt::is_start;
use crate::workspace::{Dependencies, Index, Snapshot, Survey, folder_of, is_installed, shapes_the_index};

/// Indexing follows the first diagnostics, or starts after this long if no file is opened.
const INDEX_DELAY: Duration = Duration::from_millis(100);
/// A checkout writes many files, and `terraform init` large ones: they are taken together once all is quiet.
const QUIET: Duration = Duration::from_millis(15);
const QUIET_AFTER_INSTALL: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// How many folders that lead to no module are watched, in case one appears there.
const MOST_EMPTY_FOLDERS: usize = 2_000;

pub enum Notice {
    Changed(Vec<PathBuf>),
    /// Events were lost.
    Overflowed,
    /// A file was opened or saved: the moment to look at what cannot be watched.
    Attention,
    Needed(Dependencies),
    FoldersChanged,
}

#[derive(Default)]
struct Round {
    changed: FxHashSet<PathBuf>,
    needs_walk: bool,
}

pub struct Follower {
    session: Arc<Session>,
    watches: Watches<RecommendedWatcher>,
    needed: Dependencies,
    /// The workspace folders that were last walked, and what was found.
    tops: Vec<FilePath>,
    survey: Arc<Survey>,
    has_warned: bool,
}

impl Follower {
    pub fn new(session: Arc<Session>, notices: Sender<Notice>) -> Self {
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => drop(notices.send(Notice::Overflowed)),
            Ok(event) if event.kind.is_access() => {}
            Ok(event) => drop(notices.send(Notice::Changed(event.paths))),
            Err(error) => tracing::debug!("while watching files: {error}"),
        });
        let watches = Watches::new(watcher.ok());
        Self {
            session,
            watches,
            needed: Dependencies::default(),
            tops: Vec::new(),
            survey: Arc::default(),
            has_warned: false,
        }
    }

    pub fn run(mut self, notices: &Receiver<Notice>) {
        let mut round = Round { needs_walk: true, ..Round::default() };
        let mut quiet = INDEX_DELAY;
        loop {
            let started = Instant::now();
            while started.elapsed() < LONGEST_WAIT
                && let Ok(notice) = notices.recv_timeout(quiet)
            {
                let before = round.changed.len();
                if self.note(notice, &mut round) {
                    quiet = QUIET_AFTER_INSTALL;
                } else if round.changed.len() == before && started.elapsed() > quiet {
                    // A file that is nothing to us, such as a growing log, must not hold back the rest.
                    break;
                }
            }
            surviving(|| self.act(std::mem::take(&mut round)));
            // Under the lock, so that a folder added meanwhile is not taken for walked.
            let state = self.session.state();
            self.session.is_indexed.send_replace(state.folders == self.tops);
            drop(state);
            let Ok(notice) = notices.recv() else { return };
            quiet = if self.note(notice, &mut round) { QUIET_AFTER_INSTALL } else { QUIET };
        }
    }

    /// True if `terraform init` is at work.
    fn note(&mut self, notice: Notice, round: &mut Round) -> bool {
        match notice {
            Notice::Changed(paths) => {
                let is_install = paths.iter().any(|path| self.is_written_by_init(path));
                paths.into_iter().for_each(|path| self.note_change(path, round));
                return is_install;
            }
            Notice::Attention if !self.watches.ran_out() => {}
            Notice::Attention | Notice::Overflowed => {
                round.changed.extend(self.session.state().folders.iter().map(|dir| dir.to_path_buf()));
                round.changed.extend(self.needed.files.iter().map(|file| folder_of(file).to_owned()));
                round.needs_walk = true;
            }
            Notice::Needed(mut needed) => {
                needed.add_link_targets();
                // These were read before they were watched.
                round.changed.extend(needed.files.difference(&self.needed.files).cloned());
                round.changed.extend(needed.folders.difference(&self.needed.folders).cloned());
                // All roots share the record of the last fetch, and a change to it costs each its providers' answers.
                let watched: FxHashSet<PathBuf> = self.provider_paths().collect();
                let of_new = needed.roots.difference(&self.needed.roots).flat_map(|it| Providers::watched_paths(it));
                round.changed.extend(of_new.filter(|path| !watched.contains(path)));
                self.needed = needed;
            }
            Notice::FoldersChanged => round.needs_walk = true,
        }
        false
    }

    fn note_change(&mut self, path: PathBuf, round: &mut Round) {
        let is_folder = self.watches.has_below(&path) || path.is_dir();
        let kind = FileKind::of(&path);
        if is_folder {
            self.watches.lose(&path);
        }
        let is_surveyed =
            matches!(kind, Some(FileKind::Config | FileKind::Stack | FileKind::Values)) || is_start(&path);
        let moves_modules = is_folder || is_surveyed && !(self.survey.covers(&path) && path.exists());
        round.needs_walk |= moves_modules && !is_installed(&path) || shapes_the_index(&path);
        let is_needed = self.needed.files.range(path.clone()..).next().is_some_and(|file| file.starts_with(&path))
            || self.needed.folders.contains(folder_of(&path));
        let is_hcl = kind.is_some() || path.extension().is_some_and(|extension| extension == "hcl");
        if is_folder || is_hcl || is_needed || self.is_written_by_init(&path) || shapes_the_index(&path) {
            round.changed.insert(path);
        }
    }

    fn provider_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.needed.roots.iter().flat_map(|root| Providers::watched_paths(root))
    }

    fn is_written_by_init(&self, path: &Path) -> bool {
        is_installed(path) || self.provider_paths().any(|watched| path.starts_with(watched))
    }

    fn act(&mut self, mut round: Round) {
        let snapshot = self.session.view().snapshot;
        round.needs_walk |= self.session.state().folders != self.tops;
        if !round.changed.is_empty() {
            self.watch_needed(&mut round.changed);
            self.forget(&snapshot, &round.changed);
            if !round.needs_walk {
                snapshot.read_ahead(&self.survey);
            }
            self.session.change(|state| state.workspace.reload());
        }
        if round.needs_walk {
            self.walk(&snapshot);
        }
        if self.watches.ran_out() && !std::mem::replace(&mut self.has_warned, true) {
            self.session.warn(
                "The system has no more file watches to give, so some changes on disk show only when a file is opened or \
                 saved. On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances."
                    .into(),
            );
        }
    }

    fn forget(&self, snapshot: &Snapshot, changed: &FxHashSet<PathBuf>) {
        snapshot.forget(changed);
        self.needed.roots.iter().for_each(|root| snapshot.forget_providers(root, changed));
    }

    /// What lies in a folder that was not watched until now counts as changed.
    fn watch_needed(&mut self, changed: &mut FxHashSet<PathBuf>) {
        let installed: Vec<PathBuf> = self.provider_paths().collect();
        for dir in installed.iter().filter(|path| path.is_dir()) {
            if self.watches.need(dir, RecursiveMode::Recursive) {
                changed.insert(dir.clone());
            }
        }
        let mut holders: Vec<&Path> = self.needed.files.iter().chain(&installed).map(|path| folder_of(path)).collect();
        holders.extend(self.needed.folders.iter().map(PathBuf::as_path));
        holders.sort();
        holders.dedup();
        for holder in holders {
            // A folder that is not there yet announces itself in the one above it.
            while let Some(dir) = holder.ancestors().find(|dir| dir.is_dir())
                && self.watches.need(dir, RecursiveMode::NonRecursive)
                && dir != holder
            {}
        }
    }

    fn walk(&mut self, snapshot: &Snapshot) {
        let tops = self.session.state().folders.clone();
        self.tops = tops.clone();
        let mut index = snapshot.index(&tops);
        // Something may have changed between a folder's walk and its watch.
        loop {
            let fresh = self.watch_index(&tops, &index);
            if fresh.is_empty() {
                break;
            }
            snapshot.forget(&fresh);
            index = snapshot.index(&tops);
        }
        snapshot.read_ahead(&index.survey);
        if index.survey != self.survey {
            self.survey = index.survey;
        }
        self.session.change(|state| state.workspace.set_survey(self.survey.clone()));
    }

    /// Returns the folders that were not watched before.
    fn watch_index(&mut self, tops: &[FilePath], index: &Index) -> FxHashSet<PathBuf> {
        // Only inotify needs a watch for each folder, and would spend them on ignored ones.
        let (dirs, mode): (Vec<&FilePath>, _) = if cfg!(target_os = "linux") {
            let leading: FxHashSet<&Path> = index
                .survey
                .folders
                .iter()
                .chain(&index.survey.value_files)
                .chain(&index.survey.units)
                .flat_map(|dir| dir.ancestors())
                .collect();
            let (useful, empty): (Vec<_>, Vec<_>) = index.folders.iter().partition(|dir| leading.contains(&***dir));
            (
                useful.into_iter().chain(empty.into_iter().take(MOST_EMPTY_FOLDERS)).collect(),
                RecursiveMode::NonRecursive,
            )
        } else {
            (tops.iter().collect(), RecursiveMode::Recursive)
        };
        dirs.into_iter().filter(|dir| self.watches.add_spare(dir, mode)).map(|dir| dir.to_path_buf()).collect()
    }
}
