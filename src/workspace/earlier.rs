//! Tells which findings are new since a revision, by what they say and the code that they lie in, and never by line.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

use super::batch::{Batch, Checked};
use super::discovery::has_modules;
use super::gitignore::GitRules;
use super::installed::data_dir;
use super::paths::{folder_of, real_file, real_folder};
use super::revision::Revision;
use super::snapshot::{Basis, Snapshot};
use super::{Error, Options};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Severity, Span};
use crate::providers::LOCK_FILE;
use crate::syntax::{Block, Item, SourceFile};

/// No more of a text is compared, so that many findings in one large block cost no more than in many small ones.
const COMPARED_BYTES: usize = 2 << 10;

/// What is kept of one finding. All but the first three fields are hashes.
struct Mark {
    /// In the checkout.
    path: FilePath,
    /// The roots and units that have it, in the checkout, each with the number of its environments that do.
    roots: BTreeMap<FilePath, usize>,
    severity: Severity,
    words: u64,
    /// The header of the top-level block.
    block: u64,
    /// The names of the items from there down to it.
    inner: u64,
    text: u64,
    /// The text of the innermost block around it.
    around: u64,
}

impl Mark {
    /// Whether more roots or environments have it than can be the earlier ones, under new names or not.
    fn has_spread(&self, earlier: &Self, now: &Snapshot) -> bool {
        let gone = earlier.roots.keys().filter(|root| now.graph().find(root).is_none());
        // A module that loses its last caller stands for itself.
        let is_new = |root: &&FilePath| !earlier.roots.contains_key(*root) && ***root != *folder_of(&self.path);
        self.roots.keys().filter(is_new).count() > gone.count()
            || self.roots.iter().any(|(root, count)| earlier.roots.get(root).is_some_and(|earlier| earlier < count))
    }
}

/// The errors and warnings of some modules, in order, and the blocks that those modules have.
#[derive(Default)]
pub struct Findings {
    marks: Vec<Mark>,
    /// Each is a hash of a folder and a header.
    blocks: FxHashSet<u64>,
}

impl Findings {
    pub fn of(batch: &Batch, checked: &Checked) -> Self {
        let blocks = checked
            .analyses()
            .flat_map(|analysis| analysis.files())
            .flat_map(|file| file.body.blocks().map(move |block| hash((folder_of(&file.path), header_of(block)))));
        Self { marks: marks_of(batch, checked, None), blocks: blocks.collect() }
    }

    pub fn add(&mut self, other: Self) {
        self.marks.extend(other.marks);
        self.blocks.extend(other.blocks);
    }

    /// Pairs each with an earlier one, the most alike first. One earlier finding excuses one at most.
    fn unmatched(&self, earlier: &[Mark], now: &Snapshot) -> Vec<bool> {
        type Key = fn(&Mark) -> u64;
        type Allows<'a> = &'a dyn Fn(&Mark) -> bool;
        let is_renamed = |old: &Mark| !self.blocks.contains(&hash((folder_of(&old.path), old.block)));
        let likenesses: [(Key, Allows); 4] = [
            (|it| hash((it.block, it.text, it.around)), &|_| true),
            (|it| hash((it.block, it.text)), &|_| true),
            (|it| it.block, &|_| true),
            (|it| it.text, &is_renamed),
        ];
        let reaches: [(Key, Allows); 3] = [
            (|it| hash(&it.path), &|_| true),
            (|it| hash(folder_of(&it.path)), &|_| true),
            (|_| 0, &|old| !old.path.exists()),
        ];
        let (mut excuses, mut is_free) = (vec![None::<&Mark>; self.marks.len()], vec![true; earlier.len()]);
        for ((reach, may_move), (likeness, may_differ)) in
            reaches.iter().flat_map(|it| likenesses.map(|other| (*it, other)))
        {
            let key = |it: &Mark, severity: Severity| (severity, it.words, it.inner, reach(it), likeness(it));
            let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
            for (at, old) in earlier.iter().enumerate().rev() {
                if is_free[at] && may_differ(old) && may_move(old) {
                    waiting.entry(key(old, old.severity)).or_default().push(at);
                }
            }
            for (mark, excuse) in self.marks.iter().zip(&mut excuses).filter(|(_, excuse)| excuse.is_none()) {
                // A warning that has become an error is new, but not the reverse.
                let mut severities = [mark.severity, Severity::Error].into_iter();
                if let Some(at) = severities.find_map(|it| waiting.get_mut(&key(mark, it))?.pop()) {
                    (*excuse, is_free[at]) = (Some(&earlier[at]), false);
                }
            }
        }
        self.marks.iter().zip(excuses).map(|(mark, old)| old.is_none_or(|old| mark.has_spread(old, now))).collect()
    }
}

/// The tree at the merge base of a revision and `HEAD`.
pub struct MergeBase {
    revision: Revision,
    /// Those that were named, in the checkout.
    paths: Vec<FilePath>,
}

impl MergeBase {
    pub fn read(revision: &str, paths: &[PathBuf]) -> Result<Self, Error> {
        let real = |path: &PathBuf| if path.is_dir() { real_folder(path) } else { real_file(path) };
        let paths: Vec<FilePath> = paths.iter().map(real).collect();
        let revision = Revision::at_merge_base(paths.first().map_or(Path::new("."), |path| path), revision)?;
        match paths.iter().find(|path| !path.starts_with(&revision.work_tree)) {
            Some(path) => Err(Error::at(path, "`--since` takes the paths of one repository")),
            None => Ok(Self { revision, paths }),
        }
    }

    /// For each of a batch's findings, whether it is new.
    pub fn news(&self, now: &Batch, findings: &Findings) -> Vec<bool> {
        if findings.marks.is_empty() {
            return Vec::new();
        }
        let earlier = self.marks(now).unwrap_or_else(|error| {
            let why = self.revision.in_checkout(&error.0);
            tracing::warn!("every finding counts as new, since the earlier tree cannot be checked: {why}");
            Vec::new()
        });
        findings.unmatched(&earlier, &now.snapshot)
    }

    fn marks(&self, now: &Batch) -> Result<Vec<Mark>, Error> {
        let revision = &self.revision;
        self.lend_untracked(&now.snapshot);
        let mut paths: Vec<PathBuf> = self.paths.iter().map(|path| revision.place_of(path)).collect();
        // What was not there may have been anywhere.
        if !paths.iter().all(|path| path.is_file() || path.is_dir() && has_modules(path)) {
            paths = vec![revision.top.to_path_buf()];
            if !has_modules(&revision.top) {
                return Ok(Vec::new());
            }
        }
        let then = |files: &[PathBuf]| {
            files.iter().map(|it| revision.place_of(&real_file(it))).filter(|it| it.is_file()).collect()
        };
        let present = &now.snapshot.options;
        let (var_files, schema_files) = (then(&present.var_files), then(&present.schema_files));
        let options = Options { var_files, schema_files, ..Options::clone(present) };
        // The environment may be new.
        let mut old = Batch::new(&paths, options.clone())
            .or_else(|_| Batch::new(&paths, Options { environment: None, ..options }))?;
        now.providers().serve_copy(&revision.top, &revision.work_tree);
        old.snapshot = Snapshot::new(Basis { schemas: now.snapshot.schemas.clone(), ..Basis::clone(&old.snapshot) });
        Ok(old.check(|checked| marks_of(&old, checked, Some(revision)))?.into_iter().flatten().collect())
    }

    /// Both trees get what is the machine's and not the repository's. A new file that git would take is a change.
    fn lend_untracked(&self, now: &Snapshot) {
        let roots = now.contexts().trees.iter().map(|tree| &tree.context.workdir);
        let caches = now.graph().units.all().map(|(_, unit)| unit.seat.dir().join(crate::terragrunt::CACHE_FOLDER));
        let installed = caches.chain(roots.flat_map(|root| [data_dir(root), root.join(LOCK_FILE)]));
        let values = now.placements().of_module.iter().flat_map(|values| values.files.keys());
        let is_ignored = |path: &&FilePath| {
            let (disk, dir) = (&now.files.disk, folder_of(path));
            !now.survey.covers(path) || GitRules::above(disk, dir).inside(dir, &disk.listing(dir)).leaves_out(path)
        };
        let ignored = values.filter(is_ignored).map(|path| path.to_path_buf());
        let configs = now.graph().nodes.iter().filter_map(|node| now.files.disk.config(&node.dir).ok());
        let schemas = configs.flat_map(|config| config.schema_files.clone());
        let named =
            now.options.schema_files.iter().chain(&now.options.var_files).map(|path| real_file(path).to_path_buf());
        installed.chain(ignored).chain(schemas).chain(named).for_each(|path| self.revision.lend(&path));
    }
}

fn marks_of(batch: &Batch, checked: &Checked, revision: Option<&Revision>) -> Vec<Mark> {
    let in_checkout = |path: &FilePath| revision.map_or_else(|| path.clone(), |it| it.origin_of(path).into());
    let mark = |(diagnostic, roots): (&Diagnostic, Holders<'_>)| {
        let (path, span) = (&diagnostic.location.path, diagnostic.location.span);
        let summary = revision.map_or_else(|| diagnostic.summary.clone(), |it| it.in_checkout(&diagnostic.summary));
        let mut mark = Mark {
            path: in_checkout(path),
            roots: roots.into_iter().map(|(root, count)| (in_checkout(root), count)).collect(),
            severity: diagnostic.severity,
            words: hash((diagnostic.code, summary)),
            block: 0,
            inner: 0,
            text: 0,
            around: 0,
        };
        if let Some(file) = checked.analysis_of(path).file(path).or_else(|| checked.loaded.file(path)) {
            place(&mut mark, file, span);
        }
        mark
    };
    let found = Vec::from_iter(checked.diagnostics.iter().filter(|it| it.severity != Severity::Hint));
    found.iter().copied().zip(roots_with(batch, checked, &found)).map(mark).collect()
}

/// Roots, each with a number of its environments. What no plan finds counts as one.
type Holders<'b> = BTreeMap<&'b FilePath, usize>;

/// For each of some diagnostics of a module, the roots that have it, among those that were asked about.
fn roots_with<'b>(batch: &'b Batch, checked: &Checked, found: &[&Diagnostic]) -> Vec<Holders<'b>> {
    let (snapshot, dir) = (&batch.snapshot, &checked.analysis.inputs.module.dir);
    let Some(at) = snapshot.graph().find(dir).filter(|_| !found.is_empty()) else {
        return vec![Holders::new(); found.len()];
    };
    let root = |tree: &usize| &snapshot.contexts().trees[*tree].context.root;
    let is_asked = |at: usize, root: &FilePath| {
        batch.modules.get(&snapshot.graph().nodes[at].dir).is_some_and(|scope| scope.covers_root(root))
    };
    let mut holders: FxHashMap<(Code, Location), Holders<'_>> = FxHashMap::default();
    for path in BTreeSet::from_iter(found.iter().map(|it| &it.location.path)) {
        for (reading, known_as) in snapshot.readings_of(at, path) {
            for it in reading.loaded.diagnostics_in(&known_as).iter().filter(|it| it.severity != Severity::Hint) {
                let roots =
                    reading.trees.iter().map(root).filter(|root| is_asked(reading.at, root)).map(|root| (root, 1));
                holders.entry((it.code, Location { path: path.clone(), ..it.location })).or_default().extend(roots);
            }
        }
    }
    for (context, plan) in snapshot.plans_of(at).filter(|(context, _)| is_asked(at, &context.root)) {
        for it in plan.findings_in(dir) {
            holders
                .entry((it.code, it.location.clone()))
                .or_default()
                .insert(&context.root, plan.environments_with(it));
        }
    }
    // What a provider says is taken to hold under all.
    let all = || {
        snapshot.contexts().of(at).iter().map(root).filter(|root| is_asked(at, root)).map(|root| (root, 1)).collect()
    };
    found.iter().map(|it| holders.get(&(it.code, it.location.clone())).cloned().unwrap_or_else(all)).collect()
}

fn place(mark: &mut Mark, file: &SourceFile, span: Span) {
    let (mut body, mut innermost) = (&file.body, None);
    while let Some(item) = body.items.get(body.items.partition_point(|item| item.span().end < span.end))
        && item.span().contains(span)
    {
        match item {
            Item::Block(block) if innermost.is_none() => mark.block = header_of(block),
            _ => mark.inner = hash((mark.inner, &item.name().name)),
        }
        let Item::Block(block) = item else { break };
        (body, innermost) = (&block.body, Some(block));
    }
    // A finding on a header would otherwise change with the block's name.
    let is_in_header = innermost.is_some_and(|block| block.header().contains(span));
    mark.around = innermost.map_or(0, |block| text_at(file, block.body.span));
    mark.text = if is_in_header { mark.around } else { text_at(file, span) };
}

fn header_of(block: &Block) -> u64 {
    block.labels.iter().fold(hash(&block.kind.name), |header, label| hash((header, &label.name)))
}

/// Layout makes no difference.
fn text_at(file: &SourceFile, span: Span) -> u64 {
    let mut hasher = FxHasher::default();
    let bytes = file.text.as_bytes().get(span.range()).unwrap_or_default().iter();
    bytes.filter(|byte| !byte.is_ascii_whitespace()).take(COMPARED_BYTES).for_each(|&byte| hasher.write_u8(byte));
    hasher.finish()
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
