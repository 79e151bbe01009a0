//! Applies some candidates in memory, and lists what speaks against the result.

mod compare;

use std::sync::Arc;

use ropey::Rope;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scene::{self, Scene};
use super::shifts::Shifts;
use super::values::{is_of_evaluation, wrapped_references};
use super::{Candidate, Claim, Gate, Grade, Ruling};
use crate::analysis::Stretches;
use crate::diagnostic::{Code, Edit, FilePath, Location, Safety, Span};
use crate::plan::Focus;
use crate::rewrite;
use crate::syntax::{Node, SourceFile};
use crate::workspace::document::Document;
use crate::workspace::host::Watched;
use crate::workspace::snapshot::Snapshot;

/// All its paths are real ones.
pub struct Trial<'t> {
    gate: &'t Gate<'t>,
    set: &'t [&'t Candidate],
    /// Nothing is said that is no graver than this.
    floor: Grade,
    after: Snapshot,
    shifts: Shifts,
    /// Those that are edited, as they were.
    files: FxHashMap<FilePath, Arc<SourceFile>>,
    /// The findings that are to go, where they were.
    mended: FxHashSet<(Code, Location)>,
    /// The same, where they would be now.
    mended_now: Places,
    /// From where such a value is now to where it was.
    reshaped: FxHashMap<Location, Location>,
    /// Each with the place that it is about, if it has one.
    objections: Vec<(Ruling, Option<Location>)>,
    /// The findings that have appeared and may be mended in turn, each with the grade that it has if it is not.
    follow_ups: Vec<(Candidate, Ruling, Location)>,
}

struct Places {
    by_code: FxHashMap<Code, Stretches>,
    all: Stretches,
}

impl Places {
    fn of(findings: impl Iterator<Item = (Code, Location)>) -> Self {
        let mut by_code: FxHashMap<Code, Vec<Location>> = FxHashMap::default();
        findings.for_each(|(code, place)| by_code.entry(code).or_default().push(widened(&place)));
        let all = Stretches::new(by_code.values().flatten().cloned());
        Self { by_code: by_code.into_iter().map(|(code, it)| (code, Stretches::new(it.into_iter()))).collect(), all }
    }

    fn has(&self, code: Code, place: &Location) -> bool {
        self.by_code.get(&code).is_some_and(|places| places.meets(&widened(place)))
    }

    fn has_any(&self, place: &Location) -> bool {
        self.all.meets(&widened(place))
    }
}

fn widened(Location { path, span }: &Location) -> Location {
    Location { path: path.clone(), span: span.widened() }
}

impl<'t> Trial<'t> {
    pub fn new(gate: &'t Gate<'t>, set: &'t [&'t Candidate], floor: Grade) -> Self {
        let before = gate.before;
        let mut edits: FxHashMap<FilePath, Vec<&Edit>> = FxHashMap::default();
        for edit in set.iter().flat_map(|it| &it.fix.edits) {
            edits.entry(before.real(&edit.location).path).or_default().push(edit);
        }
        let shifts = Shifts::of(&edits);
        let files = edits.keys().filter_map(|path| Some((path.clone(), before.source(path)?))).collect();
        let findings = set.iter().filter_map(|it| it.finding());
        let mended: FxHashSet<_> = findings.map(|(code, place)| (code, before.real(place))).collect();
        let mended_now = Places::of(mended.iter().map(|(code, place)| (*code, shifts.after(place))));
        let (after, objections) = match edited(before, set, &edits) {
            Some(after) => (after, Vec::new()),
            None => {
                let changed = Grade::Harmful.because("a file has changed meanwhile");
                (before.branch(before.files.clone(), &[]), vec![(changed, None)])
            }
        };
        let reshaped = set.iter().flat_map(|it| it.reshaped()).map(|place| before.real(&place));
        let reshaped = reshaped.map(|place| (shifts.after(&place), place)).collect();
        Self {
            gate,
            set,
            floor,
            after,
            shifts,
            files,
            mended,
            mended_now,
            reshaped,
            objections,
            follow_ups: Vec::new(),
        }
    }

    /// Each with the position of the one candidate that lies where it does, if there is one.
    pub fn objections(mut self) -> Vec<(Ruling, Option<usize>)> {
        let gate = self.gate;
        let watched = Watched::of(self.reshaped.keys().cloned().chain(self.newly_wrapped()));
        let watched_before = Watched::of(self.reshaped.values().cloned());
        let (before, scenes, focus) = (gate.before, &gate.scenes, self.focus());
        let contexts = Vec::from_iter(before.contexts_edited(self.set));
        // What fails mostly fails in every context, and then the first is enough.
        let (first, others) = contexts.split_at(contexts.len().min(1));
        for contexts in [first, others] {
            if self.is_decided() {
                break;
            }
            let (after, focus) = (&self.after, focus.as_ref());
            let versions = scene::for_each(contexts.iter().copied(), |context| {
                let (old, new) = (scenes.get(context)?, Scene::of(after, context)?);
                let runs =
                    scene::both(|| old.runs(before, &watched_before, focus), || new.runs(after, &watched, focus));
                Some((old, new, runs))
            });
            for (old, new, (old_runs, new_runs)) in versions {
                self.compare((old, &old_runs), (&new, &new_runs));
            }
        }
        self.follow_up();
        self.objections.retain(|(ruling, _)| ruling.grade > self.floor);
        if self.objections.is_empty() {
            return Vec::new();
        }
        let mut reaches: FxHashMap<FilePath, Vec<(Span, usize)>> = FxHashMap::default();
        for (position, candidate) in self.set.iter().enumerate() {
            let place = candidate.finding().map(|(_, place)| self.shifts.after(&gate.before.real(place)));
            place.into_iter().for_each(|place| reaches.entry(place.path).or_default().push((place.span, position)));
        }
        reaches.values_mut().for_each(|spans| spans.sort());
        let files: FxHashMap<_, _> = reaches.keys().filter_map(|path| Some((path, self.after.source(path)?))).collect();
        let culprit = |Location { path, span }: Location| {
            let (spans, file) = (reaches.get(&path)?, files.get(&path)?);
            let around = file.body.ancestors(span).into_iter().rev().filter_map(|node| match node {
                Node::Block(block) => Some(block.span),
                Node::Attribute(attribute) => Some(attribute.span),
                Node::Expr(_) => None,
            });
            let inside = |outer: Span| {
                let first = spans.partition_point(|(it, _)| it.end <= outer.start);
                &spans[first..spans.partition_point(|(it, _)| it.start < outer.end).max(first)]
            };
            let nearest = std::iter::once(span).chain(around).map(inside).find(|found| !found.is_empty())?;
            (nearest.len() == 1).then(|| nearest[0].1)
        };
        let objections = std::mem::take(&mut self.objections);
        objections.into_iter().map(|(ruling, place)| (ruling, place.and_then(&culprit))).collect()
    }

    /// Whether no further objection would matter: several candidates are tried again apart, and none is worse than harmful.
    fn is_decided(&self) -> bool {
        let decides = |grade: Grade| grade == Grade::Harmful || grade > self.floor && self.set.len() > 1;
        self.objections.iter().any(|(ruling, _)| decides(ruling.grade))
    }

    fn focus(&self) -> Option<Focus> {
        // Those who read the new resource would be in the second plan only.
        if self.claims(&Claim::Imports) {
            return None;
        }
        // A template declares nothing, so it does not tell what an edit of it reaches.
        let source = |path: &FilePath| self.after.source(path).filter(|_| !self.after.is_template(path));
        let edited = self.files.iter().map(|(path, old)| Some((old, source(path)?)));
        let versions: Vec<_> = edited.collect::<Option<_>>().filter(|_| self.files.len() == self.shifts.files())?;
        Focus::between(versions.iter().map(|(old, new)| (&***old, &**new)))
    }

    /// The references that new blocks or arguments put in brackets. No plan knew their values before.
    fn newly_wrapped(&self) -> Vec<Location> {
        let restructuring = self.set.iter().filter(|it| it.finding().is_some_and(|(code, _)| !is_of_evaluation(code)));
        let edits = restructuring.flat_map(|it| &it.fix.edits).filter(|edit| edit.text.contains('['));
        let written: Vec<Location> =
            edits.map(|edit| self.shifts.after(&self.gate.before.real(&edit.location))).collect();
        let paths: FxHashSet<&FilePath> = written.iter().map(|place| &place.path).collect();
        let (stretches, mut found) = (Stretches::new(written.iter().cloned()), Vec::new());
        for path in paths {
            let Some((old, new)) = self.files.get(path).zip(self.after.source(path)) else { continue };
            let earlier: FxHashSet<&str> = wrapped_references(old).into_iter().map(|span| old.slice(span)).collect();
            let spans = wrapped_references(&new).into_iter().filter(|span| !earlier.contains(new.slice(*span)));
            found.extend(spans.map(|span| Location { path: path.clone(), span }).filter(|it| stretches.meets(it)));
        }
        found
    }

    fn claims(&self, claim: &Claim) -> bool {
        self.set.iter().any(|it| it.claim == *claim)
    }

    fn keeps_meaning(&self) -> bool {
        self.set.iter().any(|it| matches!(it.claim, Claim::Keeps | Claim::Renames | Claim::Inlines | Claim::Relocates))
    }

    /// A finding that appears is no objection if the next round will mend it.
    fn follow_up(&mut self) {
        let mut seen = FxHashSet::default();
        let mut follow_ups = std::mem::take(&mut self.follow_ups);
        follow_ups.retain(|(it, _, place)| seen.insert((it.finding().map(|(code, _)| code), place.clone())));
        if follow_ups.is_empty() {
            return;
        }
        let candidates: Vec<&Candidate> = follow_ups.iter().map(|(candidate, ..)| candidate).collect();
        let gate = Gate {
            follow_ups_left: self.gate.follow_ups_left - 1,
            ..Gate::new(&self.after, &candidates, self.gate.trials_left)
        };
        let rulings = gate.rule_on(&candidates, self.floor);
        for ((candidate, otherwise, place), next) in follow_ups.iter().zip(rulings) {
            let ruling = match (next.grade, candidate.fix.safety) {
                (Grade::Sound, Safety::Safe) => continue,
                (Grade::Sound | Grade::Doubted, _) => Grade::Doubted.because(otherwise.reason.clone()),
                _ => otherwise.clone(),
            };
            self.objections.push((ruling, Some(place.clone())));
        }
    }
}

/// The snapshot after some edits, which shares with `before` all that they cannot reach. Nothing if they do not fit.
fn edited(before: &Snapshot, set: &[&Candidate], edits: &FxHashMap<FilePath, Vec<&Edit>>) -> Option<Snapshot> {
    let (mut files, mut readers) = (before.files.clone(), Vec::new());
    for (real, edits) in edits {
        let new_text = || set.iter().any(|it| it.claim == Claim::Relocates).then(Arc::default);
        let (path, text) = (&edits[0].location.path, before.text(real).or_else(new_text)?);
        if !edits.iter().all(|edit| text.get(edit.location.span.range()).is_some()) {
            return None;
        }
        let rope = Rope::from_str(&rewrite::apply(&text, edits.iter().copied()));
        files.put(match before.files.document_for(path) {
            Some(document) => document.edited(rope, document.version),
            None => Document::replacing(path.clone(), before.source(path), rope),
        });
        readers.extend(before.readers_of(path).into_iter().map(|(at, _)| at));
    }
    readers.sort_unstable();
    readers.dedup();
    let (after, graph) = (before.branch(files, &readers), before.graph());
    if std::ptr::eq(after.graph(), graph) {
        let stale = graph.with_dependents(readers);
        let roots = before.contexts_edited(set).into_iter().filter_map(|context| graph.find(&context.root));
        for at in graph.children_first(roots).into_iter().filter(|at| !stale.contains(at)) {
            let dir = &graph.nodes[at].dir;
            before.folders.get(dir).into_iter().for_each(|folder| after.folders.set(dir.clone(), folder));
        }
    }
    Some(after)
}
