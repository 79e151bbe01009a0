//! Applies some candidates in memory, and lists what speaks against the result.

use std::sync::Arc;

use ropey::Rope;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scene::{self, Run, Scene, Seen};
use super::shifts::Shifts;
use super::values::{self, has_failed, wrapped_references};
use super::{Candidate, Claim, Gate, Grade, Ruling};
use crate::analysis::Stretches;
use crate::diagnostic::{Asked, Code, Edit, FilePath, Location, Safety, Span};
use crate::plan::{Action, Change, Changes, Focus, Ignored};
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

/// Whether a finding is of a value that fails, so that nothing which a plan knew can rest on it.
pub fn is_of_evaluation(code: Code) -> bool {
    use Code::*;
    OF_OPERANDS.contains(&code)
        || matches!(
            code,
            FunctionArguments | UnknownFunction | InconsistentBranches | InvalidIndex | UnexpectedInstanceKey
        )
}

/// These lie on an expression whose value is sound in itself, but does not fit there.
const OF_OPERANDS: [Code; 4] = [Code::TypeMismatch, Code::InvalidForEach, Code::InvalidCount, Code::TemplateValue];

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
                let runs = (old.runs(before, &watched_before, focus), new.runs(after, &watched, focus));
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

    fn compare(&mut self, (old, old_runs): (&Scene, &[Run]), (new, new_runs): (&Scene, &[Run])) {
        let snapshot = self.gate.before;
        let real = |path: &FilePath| snapshot.files.disk.real_path(path);
        let crossing = self.set.iter().filter(|it| it.crosses_files());
        let crossing: Vec<(FilePath, Vec<FilePath>)> =
            crossing.filter_map(|it| Some((real(&it.finding()?.1.path), it.paths().map(real).collect()))).collect();
        // All that read a finding's file have the finding. To any other reader of an edit, nothing may change.
        let keeps_meaning = self.keeps_meaning();
        let is_bystander = |run: &Run| {
            let reads = |path: &FilePath| old.code.contains(path) || run.value_files.contains(path);
            keeps_meaning || crossing.iter().any(|(own, edited)| !reads(own) && edited.iter().any(reads))
        };
        let (fails, is_planned) = (old.fails(), !old_runs.is_empty() && !old_runs.iter().any(Run::meets_limit));
        let unplanned = if self.claims(&Claim::Relocates) { Grade::Harmful } else { Grade::Doubted };
        self.objections.extend((!is_planned).then(|| (unplanned.because("the plan is too large to compare"), None)));
        let earlier = || old.findings.iter().chain(old_runs.iter().flat_map(|run| &run.findings));
        let must_work = |run: &Run| is_bystander(run) || !(fails || run.fails());
        let working: Vec<&Run> = old_runs.iter().filter(|run| must_work(run)).collect();
        let working_files: FxHashSet<&FilePath> = working.iter().flat_map(|run| &run.value_files).collect();

        let known = self.still_known(old.findings.iter());
        for seen in new.findings.iter().filter(|it| !known.has(it.diagnostic.code, &it.place)) {
            let (path, is_code) = (&seen.place.path, old.code.contains(&seen.place.path));
            let breaks = if is_code { keeps_meaning || !working.is_empty() } else { working_files.contains(path) };
            if !self.has_moved(seen, earlier()) && !self.lay_behind_mended(seen) {
                self.appeared(seen, breaks, "");
            }
        }
        let analysed = Places::of(new.findings.iter().map(|it| (it.diagnostic.code, it.place.clone())));
        let was_mended = Places::of(self.mended.iter().cloned());
        let expects_no_update = self.mended.iter().all(|(code, _)| is_of_evaluation(*code)) && !self.mended.is_empty();
        for (before, after) in old_runs.iter().zip(new_runs) {
            let known = self.still_known(before.findings.iter().filter(|it| !was_mended.has_any(&it.place)));
            for seen in after.findings.iter().filter(|it| !known.has_any(&it.place) && !analysed.has_any(&it.place)) {
                if !self.has_moved(seen, earlier()) {
                    self.appeared(seen, must_work(before), &format!(" {}", before.whereabouts));
                }
            }
            let is_whole = is_planned && !fails && !before.fails();
            if is_bystander(before) {
                self.compare_plans(before, after, Grade::Harmful, is_whole);
            } else if self.claims(&Claim::Imports) {
                self.compare_plans(before, after, Grade::Harmful, false);
            } else if expects_no_update {
                self.compare_plans(before, after, Grade::Doubted, is_whole);
            }
            self.compare_values(before, after);
        }
    }

    /// Where those findings are now that no candidate is to mend.
    fn still_known<'s>(&self, findings: impl Iterator<Item = &'s Seen>) -> Places {
        let left = findings.map(|it| (it.diagnostic.code, it.place.clone())).filter(|it| !self.mended.contains(it));
        Places::of(left.map(|(code, place)| (code, self.shifts.after(&place))))
    }

    /// Whether a refactoring has taken an old finding along with the text that it lies in.
    fn has_moved<'s>(&self, seen: &Seen, mut earlier: impl Iterator<Item = &'s Seen>) -> bool {
        let snapshot = self.gate.before;
        let edits = || self.set.iter().flat_map(|it| &it.fix.edits).map(|edit| snapshot.real(&edit.location));
        let meets = |one: &Location, other: &Location| one.path == other.path && one.span.overlaps(other.span);
        self.keeps_meaning()
            && edits().any(|edit| meets(&self.shifts.after(&edit), &seen.place))
            && earlier.any(|it| it.diagnostic.code == seen.diagnostic.code && edits().any(|at| meets(&at, &it.place)))
    }

    /// Of the parts of one value that do not fit, only the first is reported. The next is then no fault of its fix.
    fn lay_behind_mended(&self, seen: &Seen) -> bool {
        let file = seen.module.as_ref().and_then(|module| module.file(&seen.diagnostic.location.path));
        let holds_mended = |node: &Node| {
            matches!(node, Node::Attribute(whole)
                if self.mended_now.has(Code::TypeMismatch, &Location { span: whole.span, ..seen.place.clone() }))
        };
        seen.diagnostic.code == Code::TypeMismatch
            && !self.mended_now.has_any(&seen.place)
            && file.is_some_and(|file| file.body.ancestors(seen.place.span).iter().any(holds_mended))
    }

    fn appeared(&mut self, seen: &Seen, breaks: bool, whereabouts: &str) {
        let code = seen.diagnostic.code;
        // Text that could be read must stay so, even in a module that fails for another reason.
        let garbles = code == Code::Syntax && self.files.get(&seen.place.path).is_some_and(|old| old.errors.is_empty());
        let ruling = match () {
            () if garbles || breaks && seen.is_failure() => {
                Grade::Harmful.because(format!("it causes the problem `{code}`{whereabouts}"))
            }
            () if self.mended_now.has(code, &seen.place) => Grade::Futile.because("the problem stays"),
            () => Grade::Doubted.because(format!("the problem `{code}` follows{whereabouts}")),
        };
        let asked = match ruling.grade {
            grade if grade <= self.floor => return,
            _ if self.keeps_meaning() => None,
            Grade::Futile => Some(Asked::Preferred),
            _ => Some(Asked::Safe),
        };
        let next = seen.module.as_ref().zip(asked).filter(|_| self.gate.follow_ups_left > 0);
        match next.and_then(|(module, asked)| module.automatic_fix(&seen.diagnostic, asked)) {
            Some(fix) => self.follow_ups.push((Candidate::new(fix, &seen.diagnostic), ruling, seen.place.clone())),
            None => self.objections.push((ruling, Some(seen.place.clone()))),
        }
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

    /// What failed before may become anything. Below `Harmful`, so may what was unknown.
    fn compare_plans(&mut self, before: &Run, after: &Run, grade: Grade, is_whole: bool) {
        let changes = Changes::between(&before.plan, &after.plan, Ignored::Compared);
        let is_strict = grade == Grade::Harmful;
        let (inlines, imports) = (self.claims(&Claim::Inlines), self.claims(&Claim::Imports));
        let differs = |change: &Change| match (change.action, &change.before) {
            (Action::NoOp, _) => false,
            (Action::Create | Action::MayUpdate, _) if !is_strict => false,
            (Action::MayUpdate, _) if imports => false,
            (Action::MayUpdate, None) => is_whole,
            // An unknown that stands for a mistake has no symbol, and so is not even equal to itself.
            (Action::MayUpdate, Some(old)) if inlines || Action::between(old, old) != Action::NoOp => {
                change.after.as_ref().is_some_and(|new| new.is_wholly_known() != old.is_wholly_known())
                    && !has_failed(old)
            }
            (_, old) => !old.as_ref().is_some_and(has_failed),
        };
        let renames = self.claims(&Claim::Renames);
        let is_renamed = |change: &Change| renames && matches!(change.action, Action::Create | Action::Delete);
        let resources = changes.resources.iter().filter(|it| differs(&it.change));
        let outputs = changes.outputs.iter().filter(|(_, change)| differs(change) && !is_renamed(change));
        let is_opaque = is_strict && is_whole && !inlines && !changes.opaque.is_empty();
        let mut changed = resources
            .map(|it| (format!("`{}`", it.resource), it.change.action))
            .chain(outputs.map(|(name, change)| (format!("`output.{name}`"), change.action)));
        let changed = changed.next().or_else(|| is_opaque.then(|| ("what a module is given".into(), Action::Update)));
        let reason = changed.map(|(what, action)| match action {
            Action::MayUpdate => {
                format!("it may change {what}, which is not wholly known offline {}", before.whereabouts)
            }
            _ => format!("it changes {what} {}", before.whereabouts),
        });
        self.objections.extend(reason.map(|reason| (grade.because(reason), None)));
    }

    fn compare_values(&mut self, before: &Run, after: &Run) {
        for (now, new) in &after.values {
            let reason =
                match self.reshaped.get(now).map(|it| (it, before.values.get(it).map_or(&[][..], Vec::as_slice))) {
                    None => values::objection_to_wrapped(new),
                    // Then nothing shows what the fix does to it, until a later round.
                    Some((place, old))
                        if (old.is_empty() || old.iter().any(has_failed)) && self.is_sound_in_itself(place) =>
                    {
                        Some("it rests on code that has an error too")
                    }
                    Some((_, old)) => values::objection(old, new),
                };
            self.objections.extend(reason.map(|reason| (Grade::Doubted.because(reason), Some(now.clone()))));
        }
    }

    fn is_sound_in_itself(&self, place: &Location) -> bool {
        let is_reference = |file: &SourceFile| {
            matches!(file.body.ancestors(place.span).last(), Some(Node::Expr(expr))
                if expr.span == place.span && expr.as_reference().is_some())
        };
        OF_OPERANDS.into_iter().any(|code| self.mended.contains(&(code, place.clone())))
            || self.files.get(&place.path).is_some_and(|file| is_reference(file))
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
