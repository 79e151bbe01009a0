//! The findings of the last plans. They follow each edit until the next plans are done, so they never flicker.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Span};
use crate::ide;
use crate::workspace::Snapshot;

#[derive(Default)]
pub struct PlannedFindings {
    /// By the folder of the module that they lie in.
    pub by_folder: BTreeMap<FilePath, Vec<Diagnostic>>,
    /// The texts that their spans are in.
    texts: FxHashMap<FilePath, Arc<str>>,
}

impl PlannedFindings {
    pub fn new(snapshot: &Snapshot, mut by_folder: BTreeMap<FilePath, Vec<Diagnostic>>) -> Self {
        let mut texts = FxHashMap::default();
        for Location { path, .. } in locations(&mut by_folder) {
            texts.entry(path.clone()).or_insert_with(|| snapshot.text(path).unwrap_or_default());
        }
        Self { by_folder, texts }
    }

    /// Adds the earlier findings that none of these takes the place of.
    pub fn keep_others_of(&mut self, earlier: &Self) {
        for (dir, findings) in &earlier.by_folder {
            let own = self.by_folder.entry(dir.clone()).or_default();
            let key = |it: &Diagnostic| (it.code, it.location.path.clone(), it.location.span.start);
            let renewed: FxHashSet<_> = own.iter().map(key).collect();
            own.extend(findings.iter().filter(|it| !renewed.contains(&key(it))).cloned());
        }
        earlier
            .texts
            .iter()
            .for_each(|(path, text)| _ = self.texts.entry(path.clone()).or_insert_with(|| text.clone()));
    }

    /// Moves them to where their code is now, in the files that are open.
    pub fn follow(&mut self, snapshot: &Snapshot) {
        for (path, old) in &mut self.texts {
            let now = snapshot.document(path).and_then(|document| document.text().ok());
            let Some(now) = now.filter(|now| now != old) else { continue };
            let change = Replacement::between(old, &now);
            // A provider is asked only in a pause, so its answer would stay on a value that it never saw.
            let is_outdated = |it: &Diagnostic| {
                it.code == Code::ProviderValidation && it.location.path == *path && change.touches(it.location.span)
            };
            self.by_folder.values_mut().for_each(|findings| findings.retain(|it| !is_outdated(it)));
            locations(&mut self.by_folder).filter(|at| at.path == *path).for_each(|at| at.span = change.moved(at.span));
            *old = now;
        }
    }
}

fn locations(by_folder: &mut BTreeMap<FilePath, Vec<Diagnostic>>) -> impl Iterator<Item = &mut Location> {
    by_folder.values_mut().flatten().flat_map(|Diagnostic { location, related, .. }| {
        related.iter_mut().map(|related| &mut related.location).chain([location])
    })
}

/// The one stretch in which two texts differ.
struct Replacement {
    start: usize,
    old_end: usize,
    new_end: usize,
}

impl Replacement {
    fn between(old: &str, new: &str) -> Self {
        let (span, text) = ide::difference(old, new);
        Self { start: span.start as usize, old_end: span.end as usize, new_end: span.start as usize + text.len() }
    }

    fn touches(&self, span: Span) -> bool {
        span.start as usize <= self.old_end && self.start <= span.end as usize
    }

    /// A span that it touches comes to cover the new text.
    fn moved(&self, span: Span) -> Span {
        let (start, end) = (span.start as usize, span.end as usize);
        let after = |offset: usize| offset.max(self.old_end) - self.old_end + self.new_end;
        match () {
            () if start >= self.old_end => Span::new(after(start), after(end)),
            () if end <= self.start => span,
            () => Span::new(start.min(self.start), after(end)),
        }
    }
}
