//! Holds the findings and plans of one context after a trial against those before it.

use rustc_hash::FxHashSet;

use super::{Places, Trial};
use crate::diagnostic::{Asked, Code, FilePath, Location};
use crate::plan::{Action, Change, Changes, Ignored};
use crate::syntax::{Node, SourceFile};
use crate::workspace::gate::scene::{Run, Scene, Seen};
use crate::workspace::gate::values::{self, OF_OPERANDS, has_failed, is_of_evaluation};
use crate::workspace::gate::{Candidate, Claim, Grade};

impl Trial<'_> {
    pub(super) fn compare(&mut self, (old, old_runs): (&Scene, &[Run]), (new, new_runs): (&Scene, &[Run])) {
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
