//! A project's Terragrunt units and stacks: which files each reads, and which module it runs.
//!
//! Each is a node of the graph, known by the path of its file, and calls its module.

mod entry;
mod exported;
mod files;
mod load;
mod overlay;
mod placed;
mod secrecy;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::entry::Entry;
use self::files::{Trees, UnitFiles};
pub use self::load::{show_in_unit, terragrunt_files};
use self::overlay::{Customary, Overlays};
pub use self::placed::Placed;
use super::files::Files;
use super::installed::is_installed;
use super::memo::Memo;
use super::outline::Names;
use super::paths::{folder_of, name_of};
use super::snapshot::Basis;
use crate::analysis::components;
use crate::diagnostic::{FilePath, normalise};
use crate::limits::{MODULE_DEPTH, STACK_UNITS};
use crate::syntax::{FileKind, Name, SourceFile};
use crate::terragrunt::{Host, Outline, STACK_FILE, STACK_FOLDER, Seat, Source, UNIT_FILE, is_start};

/// The name of the call from a unit to its module, which no `module` block can have.
pub const SOURCE: Name = Name::new_static("");

/// Files of values, each with the modules that units give it to, as far as those are at hand.
pub type Passed<'a> = BTreeMap<FilePath, Vec<Option<&'a Entry>>>;

#[derive(Default)]
pub struct Units {
    by_key: BTreeMap<FilePath, Placed>,
    /// By the real path of one of Terragrunt's files: the units that read it, each with the path that it knows it by.
    readers: FxHashMap<FilePath, Vec<(FilePath, FilePath)>>,
    /// By unit: those that may read its outputs.
    dependents: FxHashMap<FilePath, Vec<FilePath>>,
    /// The units that look for any other file.
    askers: FxHashMap<FilePath, Vec<FilePath>>,
    /// By a unit's folder that holds code of its own: the modules that this is added to.
    lent: FxHashMap<FilePath, BTreeSet<FilePath>>,
    /// The folders that stacks fill with what is not known.
    foreign: FxHashSet<FilePath>,
    /// By the folder that holds the modules.
    generated_beside: FxHashMap<FilePath, Customary>,
    /// By project.
    exported: Memo<Arc<Names>>,
    /// The folders below a unit's module that it generates code into.
    written_into: FxHashSet<FilePath>,
    trees: Trees,
}

impl Units {
    /// Those of the survey and of the open folders, those that they depend on, and those that stacks generate.
    pub fn new(basis: &Basis) -> Self {
        let files = &basis.files;
        let beside = |path: &FilePath| [UNIT_FILE, STACK_FILE].map(|name| FilePath::from(path.with_file_name(name)));
        let is_users = |path: &FilePath| !is_installed(path);
        let open = files.documents.keys().filter(|path| is_users(path)).flat_map(beside);
        let open = open.filter(|path| files.listing(folder_of(path)).has(path));
        let mut pending: VecDeque<FilePath> = basis.survey.units.iter().cloned().chain(open).collect();
        pending.make_contiguous().sort_by_key(|path| !path.ends_with(STACK_FILE));

        let (mut units, mut seen, mut copied) = (Self::default(), FxHashSet::default(), FxHashSet::default());
        let (mut generated, mut room) = (Vec::<Seat>::new(), STACK_UNITS);
        while let Some(key) = generated.last().map(|seat| seat.key.clone()).or_else(|| pending.pop_front()) {
            let (host, seat) = (UnitFiles::new(basis, &units.trees, &key), generated.pop());
            // A stack's own seat replaces that of the copy which it has left on disk.
            if !seen.insert(key.clone()) && seat.is_none() {
                continue;
            }
            let Some(seat) = seat.or_else(|| written_seat(basis, &host, &key)) else { continue };
            let outline = Outline::of(&seat, &host);
            let members = outline.members.seats.iter().filter(|it| it.depth() <= MODULE_DEPTH && !it.is_recursive());
            let is_cut = members.clone().count() > room;
            if is_cut {
                units.foreign.insert(seat.dir().into());
            } else {
                room -= members.clone().count();
                generated.extend(members.cloned());
            }
            copied.extend(outline.members.seats.iter().map(|it| it.original(&it.key)));
            pending.extend(outline.read.iter().chain(&outline.awaited).filter(|it| is_start(it)).cloned());
            units.foreign.extend(outline.members.foreign.iter().cloned());
            units.by_key.insert(key, Placed { is_cut, ..Placed::new(seat, outline) });
        }
        units.drop_parts(basis, &copied);
        units.find_modules(basis);
        units.find_cycles();
        units
    }

    /// A file that others include, copy or only read is checked as a part of those.
    fn drop_parts(&mut self, basis: &Basis, copied: &FxHashSet<FilePath>) {
        let all = || self.by_key.values().map(|unit| &unit.outline);
        let included: FxHashSet<FilePath> = all().flat_map(|it| it.included.iter().cloned()).collect();
        let read: FxHashSet<FilePath> = all().flat_map(|it| it.files.iter().skip(1).cloned()).collect();
        self.by_key.retain(|key, unit| {
            let has_code = unit.outline.source != Source::Own || basis.files.is_module(folder_of(key));
            !included.contains(key) && !copied.contains(key) && (has_code || !read.contains(key))
        });
    }

    fn find_modules(&mut self, basis: &Basis) {
        let mut overlays = Overlays::default();
        for (key, unit) in &mut self.by_key {
            unit.entry = Entry::of(&basis.files, &unit.seat, &unit.outline, &mut overlays);
            if let Some(entry) = &unit.entry {
                unit.workdir = entry.workdir.clone();
                let paths = unit
                    .outline
                    .generated
                    .iter()
                    .filter_map(|it| Some(normalise(&entry.dir.join(it.name.as_ref()?.as_str()))));
                let code =
                    paths.filter(|path| FileKind::of(path) == Some(FileKind::Config) && *folder_of(path) != *entry.dir);
                self.written_into.extend(code.map(|path| FilePath::from(folder_of(&path))));
                if let Some(overlay) = &entry.overlay {
                    self.generated_beside.entry(folder_of(&entry.dir).into()).or_default().add(overlay);
                }
                if let Some(own) = entry.overlay.as_ref().and_then(|it| it.own_folder()) {
                    self.lent.entry(own.clone()).or_default().insert(entry.dir.clone());
                }
            }
            for path in &unit.outline.files {
                let readers = self.readers.entry(basis.files.disk.real_path(path)).or_default();
                readers.insert(if path == key { 0 } else { readers.len() }, (key.clone(), path.clone()));
            }
            for read in &unit.outline.read {
                self.dependents.entry(read.clone()).or_default().push(key.clone());
            }
            for path in unit.outline.data.iter().chain(&unit.outline.value_files) {
                self.askers.entry(path.clone()).or_default().push(key.clone());
            }
        }
    }

    fn find_cycles(&mut self) {
        let keys: Vec<FilePath> = self.by_key.keys().cloned().collect();
        let awaited =
            |unit: &Placed| Vec::from_iter(unit.outline.awaited.iter().filter_map(|it| keys.binary_search(it).ok()));
        let edges: Vec<Vec<usize>> = self.by_key.values().map(awaited).collect();
        for members in components(&edges).iter().filter(|it| it.len() > 1 || edges[it[0]].contains(&it[0])) {
            let cycle: Arc<[FilePath]> = members.iter().map(|&at| keys[at].clone()).collect();
            for key in cycle.iter() {
                self.by_key.entry(key.clone()).and_modify(|unit| unit.cycle = cycle.clone());
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = (&FilePath, &Placed)> {
        self.by_key.iter()
    }

    pub fn get(&self, key: &Path) -> Option<&Placed> {
        self.by_key.get(key)
    }

    /// The units that may read what the module of a unit yields.
    pub fn dependents_of(&self, key: &Path) -> &[FilePath] {
        let is_compared = |_: &&Vec<FilePath>| self.get(key).is_some_and(|unit| unit.compared().is_some());
        self.dependents.get(key).filter(is_compared).map_or(&[], Vec::as_slice)
    }

    /// The nodes that read a file through Terragrunt, each with the path that it knows the file by: units, with the file's
    /// own first, or the modules that code in a unit's folder is copied into.
    pub fn readers_of<'a>(&'a self, real: &'a FilePath) -> impl Iterator<Item = (&'a FilePath, &'a FilePath)> {
        let borrowers = self.borrowers_of(folder_of(real)).filter(|_| FileKind::of(real) == Some(FileKind::Config));
        let units = self.readers.get(real).into_iter().flatten().map(|(key, path)| (key, path));
        units.chain(borrowers.map(move |dir| (dir, real)))
    }

    /// Whether a file is checked as a part of some unit, or is a template of units.
    pub fn accounts_for(&self, files: &Files, file: &SourceFile) -> bool {
        self.readers.contains_key(&files.disk.real_path(&file.path)) || is_scaffolding(file)
    }

    /// The modules that the code in a unit's folder is copied into.
    pub fn borrowers_of(&self, dir: &Path) -> impl Iterator<Item = &FilePath> {
        self.lent.get(dir).into_iter().flatten()
    }

    pub fn value_files(&self, basis: &Basis) -> Passed<'_> {
        let mut all = Passed::new();
        for unit @ Placed { seat, outline, .. } in self.by_key.values() {
            let listing = basis.files.listing(&seat.original(seat.dir()));
            let loaded = listing.loaded_values().into_iter();
            let passed = outline
                .value_files
                .iter()
                .filter(|path| basis.files.listing(folder_of(path)).of_kind(FileKind::Values).any(|it| it == *path));
            for path in loaded.chain(passed) {
                all.entry(path.clone()).or_default().push(unit.compared());
            }
        }
        all
    }

    /// Whether a file of values is most likely for units to read: one does, or it lies with a unit or with the root of units.
    pub fn may_read(&self, path: &Path) -> bool {
        let dir = folder_of(path);
        let runs_it = |unit: &Placed| unit.entry.as_ref().is_some_and(|entry| *entry.dir == *dir);
        let is_shared_there =
            [UNIT_FILE, "root.hcl"].iter().any(|name| self.readers.contains_key(dir.join(name).as_path()));
        self.askers.contains_key(path) || is_shared_there && !self.get(&dir.join(UNIT_FILE)).is_some_and(runs_it)
    }

    /// Whether all is as it was, now that some files have other texts.
    pub fn stand<'p>(&self, basis: &Basis, changed: impl Iterator<Item = &'p FilePath>) -> bool {
        let mut keys: BTreeSet<&FilePath> = BTreeSet::new();
        for path in changed {
            let readers = self.readers.get(&basis.files.disk.real_path(path)).map_or(&[][..], Vec::as_slice);
            if readers.is_empty() && is_start(path) {
                return false;
            }
            keys.extend(readers.iter().map(|(key, _)| key).chain(self.askers.get(path).into_iter().flatten()));
        }
        keys.into_iter().all(|key| {
            let (Placed { seat, outline, .. }, host) = (&self.by_key[key], UnitFiles::new(basis, &self.trees, key));
            (seat.depth() > 0 || written_seat(basis, &host, key).as_ref() == Some(seat))
                && Outline::of(seat, &host) == *outline
        })
    }

    /// Whether a stack generates something at or below a path, or may.
    fn may_generate(&self, path: &Path) -> bool {
        let mut from_there = self.by_key.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_there.next().is_some_and(|(key, _)| key.starts_with(path))
            || path.ancestors().any(|above| self.foreign.contains(above))
    }
}

/// The files to start from for the unit in a folder: its own, and those of the stacks that generate it.
pub fn starts_for(files: &Files, dir: &Path) -> Vec<FilePath> {
    let stacks = dir.ancestors().filter(|it| it.ends_with(STACK_FOLDER)).map(|it| it.with_file_name(STACK_FILE));
    let all = stacks.chain([dir.join(UNIT_FILE)]).filter(|path| files.listing(folder_of(path)).has(path));
    all.map(FilePath::from).collect()
}

fn written_seat(basis: &Basis, host: &UnitFiles, key: &FilePath) -> Option<Seat> {
    let file = host.source(key).filter(|file| !is_scaffolding(file))?;
    Some(Seat::of(&file, basis.files.is_module(folder_of(key)), host))
}

/// Whether a unit's file is a template, from which a tool makes units.
fn is_scaffolding(file: &SourceFile) -> bool {
    let is_template_folder = |dir: &Path| name_of(dir) == ".boilerplate" || name_of(dir).contains("{{");
    let has_tags = !file.errors.is_empty() && ["{{", "{%", "<%"].iter().any(|tag| file.text.contains(tag));
    let has_settings = || file.text.contains("{{") && file.path.with_file_name("boilerplate.yml").is_file();
    is_start(&file.path) && (has_tags || has_settings() || file.path.ancestors().any(is_template_folder))
}
