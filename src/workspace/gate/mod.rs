//! The gate before every edit: it tries the edit in each context of the edited files, and compares findings and plans.
//!
//! It cannot prove an intent, so it only ever lowers what a rule has claimed.

mod declared;
mod observed;
mod offers;
mod others;
mod scene;
mod shifts;
mod trial;
mod values;

use std::cell::Cell;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::scene::Scene;
use self::trial::Trial;
use self::values::is_of_evaluation;
use super::contexts::Context;
use super::snapshot::Snapshot;
use crate::diagnostic::{Code, Diagnostic, Edit, FilePath, Fix, Location, Safety, Severity};
use crate::rewrite;
use crate::syntax::FileKind;

/// Each trial analyses and plans anew. What is left when these are spent is not safe.
const MOST_TRIALS: usize = 100;
/// How many fixes in a row may be needed before the first is seen to be right.
const MOST_FOLLOW_UPS: usize = 4;
/// Among more fixes than this, one that lies where a problem appears is taken for its cause.
const FEW: usize = 4;

/// An edit that has passed the gate. An editor is sent no other.
pub struct Verified(pub(super) Fix);

impl std::ops::Deref for Verified {
    type Target = Fix;

    fn deref(&self) -> &Fix {
        &self.0
    }
}

/// What an edit is said to do.
#[derive(Clone, PartialEq)]
pub enum Claim {
    /// The finding with this code at this place goes.
    Mends(Code, Location),
    /// Nothing changes.
    Keeps,
    /// Nothing changes but a name, which may be that of a root's output.
    Renames,
    /// Nothing changes, but an unknown text may be put together from other parts.
    Inlines,
    /// Nothing changes but addresses, which `moved` blocks follow. It may create files.
    Relocates,
    /// It declares a resource that is imported. Nothing else is created or changed.
    Imports,
    /// It may change values, but breaks nothing that works.
    Alters,
}

pub(super) struct Candidate {
    pub fix: Fix,
    claim: Claim,
}

impl Candidate {
    pub fn new(fix: Fix, diagnostic: &Diagnostic) -> Self {
        let claim = match (diagnostic.code, fix.safety, fix.preferred) {
            (Code::LegacySyntax, Safety::Safe, false) => Claim::Keeps,
            _ => Claim::Mends(diagnostic.code, diagnostic.location.clone()),
        };
        Self { fix, claim }
    }

    fn finding(&self) -> Option<(Code, &Location)> {
        if let Claim::Mends(code, place) = &self.claim { Some((*code, place)) } else { None }
    }

    fn paths(&self) -> impl Iterator<Item = &FilePath> {
        let by_file = self.fix.edits.chunk_by(|one, next| one.location.path == next.location.path);
        by_file.map(|edits: &[Edit]| &edits[0].location.path)
    }

    /// Where it may change a value that does not fit: at its finding, and where it replaces text or puts some round.
    fn reshaped(&self) -> Vec<Location> {
        let Some((_, finding)) = self.finding().filter(|(code, _)| is_of_evaluation(*code)) else { return Vec::new() };
        let places = || self.fix.edits.iter().map(|edit| &edit.location);
        let enclosed =
            places().zip(places().skip(1)).filter(|(one, next)| one.path == next.path && one.span <= next.span);
        let enclosed = enclosed.map(|(one, next)| Location { span: one.span.cover(next.span), ..one.clone() });
        places().chain([finding]).cloned().chain(enclosed).filter(|place| !place.span.is_empty()).collect()
    }

    /// Whether it edits a file other than that of its finding, which may have readers that lack the finding.
    fn crosses_files(&self) -> bool {
        self.finding().is_some_and(|(_, place)| self.paths().any(|path| *path != place.path))
    }
}

/// Least objection first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    #[default]
    Sound,
    /// It is not shown to be right: unsafe.
    Doubted,
    /// It was not tried, and is not applied unasked.
    Untried,
    /// Its finding stays, so it is never preferred.
    Futile,
    /// It breaks or changes code that works, and is not offered.
    Harmful,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Ruling {
    grade: Grade,
    /// A clause that quotes no value.
    reason: String,
}

impl Grade {
    fn because(self, reason: impl Into<String>) -> Ruling {
        Ruling { grade: self, reason: reason.into() }
    }
}

/// Judges some candidates, which were all written for one snapshot.
struct Gate<'a> {
    before: &'a Snapshot,
    /// As it is before any edit, of each context that a candidate bears on.
    scenes: FxHashMap<&'a Context, Scene>,
    /// The findings there of values for a variable whose type may be the mistake.
    contested: FxHashSet<Location>,
    trials_left: &'a Cell<usize>,
    follow_ups_left: usize,
    /// The candidates are to be applied at once, and not picked from.
    is_joint: bool,
}

impl<'a> Gate<'a> {
    fn new(before: &'a Snapshot, candidates: &[&Candidate], trials_left: &'a Cell<usize>) -> Self {
        let mut scenes = scene::for_each(before.contexts_edited(candidates), |it| Some((it, Scene::of(before, it)?)));
        // A unit with no more than a warning may have been applied.
        let has_error = |scene: &Scene| scene.findings.iter().any(|it| it.diagnostic.severity == Severity::Error);
        let failing = scenes.iter().filter(|(_, scene)| has_error(scene));
        let waiting: FxHashSet<_> = failing.flat_map(|(it, _)| before.graph().units.dependents_of(&it.root)).collect();
        scenes.iter_mut().for_each(|(it, scene)| scene.waits_for_failure = waiting.contains(&it.root));
        let contested = scenes.iter().flat_map(|(_, scene)| declared::contested(&scene.findings)).collect();
        Self {
            before,
            scenes: scenes.into_iter().collect(),
            contested,
            trials_left,
            follow_ups_left: MOST_FOLLOW_UPS,
            is_joint: false,
        }
    }

    /// A ruling for each, of those above `floor` at least. Candidates that touch each other are tried apart.
    fn rule_on(&self, candidates: &[&Candidate], floor: Grade) -> Vec<Ruling> {
        let mut rulings: Vec<Ruling> = candidates.iter().map(|it| self.ruling_of_others(it)).collect();
        let mut pending: Vec<usize> = (0..candidates.len()).collect();
        while !pending.is_empty() {
            let (wave, rest) = match self.trials_left.get() {
                0 => (pending, Vec::new()),
                _ => first_wave(candidates, pending),
            };
            let tried = self.try_together(&Vec::from_iter(wave.iter().map(|&at| candidates[at])), floor);
            for (at, ruling) in wave.into_iter().zip(tried) {
                rulings[at] = ruling.max(std::mem::take(&mut rulings[at]));
            }
            pending = rest;
        }
        rulings
    }

    /// One trial serves them all, unless it fails.
    fn try_together(&self, set: &[&Candidate], floor: Grade) -> Vec<Ruling> {
        let Some(left) = self.trials_left.get().checked_sub(1) else {
            return vec![Grade::Untried.because("there are too many fixes to try each"); set.len()];
        };
        if set.is_empty() {
            return Vec::new();
        }
        self.trials_left.set(left);
        let (mut blamed, mut gravest) = (FxHashMap::<usize, Ruling>::default(), None);
        for (ruling, culprit) in Trial::new(self, set, floor).objections() {
            if let Some(culprit) = culprit.filter(|_| set.len() > FEW) {
                let held = blamed.entry(culprit).or_default();
                *held = ruling.clone().max(std::mem::take(held));
            }
            gravest = gravest.max(Some(ruling));
        }
        let Some(gravest) = gravest else { return vec![Ruling::default(); set.len()] };
        if set.len() == 1 {
            return vec![gravest];
        }
        if !blamed.is_empty() {
            let rest: Vec<&Candidate> =
                (0..set.len()).filter(|at| !blamed.contains_key(at)).map(|at| set[at]).collect();
            let mut others = self.try_together(&rest, floor).into_iter();
            return (0..set.len()).filter_map(|at| blamed.remove(&at).or_else(|| others.next())).collect();
        }
        let (first, second) = set.split_at(set.len() / 2);
        let mut rulings = [first, second].map(|half| self.try_together(half, floor)).concat();
        if self.is_joint && rulings.iter().all(|ruling| ruling.grade <= floor) {
            rulings[first.len()..].fill(Grade::Untried.because("it does not go with another fix"));
        }
        rulings
    }
}

/// Splits positions among `candidates` into those that can be applied together, and the rest.
fn first_wave(candidates: &[&Candidate], positions: Vec<usize>) -> (Vec<usize>, Vec<usize>) {
    let mut taken = rewrite::compatible(positions.iter().map(|&at| &candidates[at].fix)).into_iter().peekable();
    positions.iter().partition(|&&at| taken.next_if(|fix| std::ptr::eq(*fix, &candidates[at].fix)).is_some())
}

impl Snapshot {
    /// Those of some candidates that are no worse than `floor`, as one trial of just those has shown.
    pub(super) fn admit<'c>(&self, candidates: &[&'c Candidate], floor: Grade) -> Vec<&'c Candidate> {
        let trials_left = Cell::new(MOST_TRIALS);
        let gate = Gate { is_joint: true, ..Gate::new(self, candidates, &trials_left) };
        let may_pass = |at: &usize| gate.ruling_of_others(candidates[*at]).grade <= floor;
        let mut pending: Vec<usize> = (0..candidates.len()).filter(may_pass).collect();
        while !pending.is_empty() && trials_left.get() > 0 {
            let (wave, rest) = first_wave(candidates, pending);
            let mut set: Vec<&Candidate> = wave.into_iter().map(|at| candidates[at]).collect();
            while !set.is_empty() {
                let rulings = gate.try_together(&set, floor);
                if rulings.iter().all(|ruling| ruling.grade <= floor) {
                    return set;
                }
                set = set.into_iter().zip(rulings).filter(|(_, it)| it.grade <= floor).map(|(it, _)| it).collect();
                // Those that have passed apart are owed a trial together.
                trials_left.update(|left| left.max(if set.is_empty() { 0 } else { MOST_FOLLOW_UPS + 1 }));
            }
            pending = rest;
        }
        Vec::new()
    }

    /// Sorts candidates so that no two groups bear on the same context.
    pub(super) fn independent<'c>(&self, candidates: impl Iterator<Item = &'c Candidate>) -> Vec<Vec<&'c Candidate>> {
        let mut numbers: IndexSet<&FilePath, FxBuildHasher> = IndexSet::default();
        let mut of_file: FxHashMap<&FilePath, usize> = FxHashMap::default();
        let mut leaders: Vec<usize> = Vec::new();
        let mut placed = Vec::new();
        for candidate in candidates {
            let mut own = None;
            for path in candidate.paths() {
                let number = *of_file.entry(path).or_insert_with(|| {
                    let roots = self.contexts_reached(path).into_iter().map(|context| &context.root).chain([path]);
                    let all: Vec<usize> = roots.map(|root| numbers.insert_full(root).0).collect();
                    leaders.extend(leaders.len()..numbers.len());
                    all.iter().for_each(|&other| unite(&mut leaders, all[0], other));
                    all[0]
                });
                unite(&mut leaders, *own.get_or_insert(number), number);
            }
            placed.extend(own.map(|own| (own, candidate)));
        }
        let mut groups = vec![Vec::new(); leaders.len()];
        placed.into_iter().for_each(|(own, candidate)| groups[leader(&mut leaders, own)].push(candidate));
        groups.retain(|group| !group.is_empty());
        groups
    }

    fn contexts_edited(&self, candidates: &[&Candidate]) -> IndexSet<&Context, FxBuildHasher> {
        let paths: IndexSet<&FilePath, FxBuildHasher> = candidates.iter().flat_map(|it| it.paths()).collect();
        paths.into_iter().flat_map(|path| self.contexts_reached(path)).collect()
    }

    /// Those that read a file, and then the units that read the outputs of those.
    fn contexts_reached(&self, path: &FilePath) -> Vec<&Context> {
        let (graph, contexts, mut reached) = (self.graph(), self.contexts(), self.contexts_of(path));
        // A unit's inputs do not bear on what is known of its outputs.
        if FileKind::of(path) == Some(FileKind::Config) {
            let dependents = reached.iter().flat_map(|context| graph.units.dependents_of(&context.root));
            let trees = Vec::from_iter(dependents.flat_map(|key| contexts.rooted_in(graph, key)));
            reached.extend(trees.into_iter().map(|tree| &contexts.trees[tree].context));
        }
        reached
    }

    /// The same place, whatever link led to it.
    pub(super) fn real(&self, place: &Location) -> Location {
        Location { path: self.files.disk.real_path(&place.path), span: place.span }
    }
}

fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}

fn unite(leaders: &mut [usize], one: usize, other: usize) {
    let (one, other) = (leader(leaders, one), leader(leaders, other));
    leaders[one.max(other)] = one.min(other);
}
