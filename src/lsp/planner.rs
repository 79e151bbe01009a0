//! Plans the roots of the open files on a thread of its own, since loading one root may take longer than a keystroke may.

use std::sync::mpsc::Receiver;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::planned::PlannedFindings;
use super::publish::Publisher;
use super::session::{Session, surviving};
use super::view::View;
use crate::workspace::{Context, Patience, PlanRound};

/// A moment whose own diagnostics are out.
pub struct Job {
    pub view: View,
    pub revision: u64,
    pub may_run: bool,
}

pub fn run(session: &Session, publisher: &Mutex<Publisher>, inbox: &Receiver<Job>) {
    let mut failing = FxHashSet::default();
    while let Ok(first) = inbox.recv() {
        let Job { view, revision, may_run } = inbox.try_iter().last().unwrap_or(first);
        let is_wanted = || session.state().revision == revision;
        // Under the lock, so that what a newer change has published is never overwritten.
        let if_current = |step: &mut dyn FnMut(&mut Publisher)| {
            let mut publisher = publisher.lock().unwrap_or_else(PoisonError::into_inner);
            if is_wanted() {
                surviving(|| step(&mut publisher));
            }
        };
        let mut round = PlanRound::new(&view.snapshot);
        surviving(|| {
            let stages = stages(&view, &failing);
            for (at, roots) in stages.iter().enumerate().filter(|(at, roots)| *at == 0 || !roots.is_empty()) {
                if !round.add(roots, Patience { asks_providers: false, is_wanted: &is_wanted }) {
                    return;
                }
                let is_whole = at > 0 || stages[1].is_empty();
                if is_whole {
                    failing.clear();
                }
                failing.extend(round.roots_with_findings().cloned());
                let mut findings = PlannedFindings::new(&view.snapshot, round.findings());
                if_current(&mut |publisher| publisher.show_planned(&view, std::mem::take(&mut findings), is_whole));
            }
        });
        if_current(&mut |publisher| publisher.follow_up(&view, round.dependencies(), may_run));
    }
}

/// A library may have many roots. So the open ones are published first, then those that had findings, then the rest.
fn stages(view: &View, failing: &FxHashSet<Context>) -> [Vec<Context>; 3] {
    let open = view.snapshot.open_folders();
    let mut stages = [Vec::new(), Vec::new(), Vec::new()];
    for root in view.snapshot.open_roots() {
        let stage = if open.binary_search(&root.root).is_ok() { 0 } else { 1 + usize::from(!failing.contains(&root)) };
        stages[stage].push(root);
    }
    if stages[0].is_empty() && !stages[1].is_empty() {
        stages[0] = vec![stages[1].remove(0)];
    }
    stages
}
