//! Where each declared name is used.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::analysis::{Analysis, Target};
use crate::diagnostic::Span;
use crate::rewrite::Site;

/// The references of a module are indexed on first use: valid code needs none, and many findings share one pass.
pub struct Uses<'a> {
    pub analysis: &'a Analysis,
    by_target: OnceCell<FxHashMap<Target, Vec<(Site<'a>, Span)>>>,
}

impl<'a> Uses<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        Self { analysis, by_target: OnceCell::new() }
    }

    /// In configuration, value and test files. A span runs from the root to the name, as in `var.name`.
    pub fn of(&self, target: &Target) -> &[(Site<'a>, Span)] {
        let index = self.by_target.get_or_init(|| {
            let mut index: FxHashMap<Target, Vec<_>> = FxHashMap::default();
            for file in self.analysis.files() {
                let site = Site { analysis: self.analysis, file };
                for reference in site.tables().into_iter().flat_map(|tables| tables.references()) {
                    index.entry(reference.target.clone()).or_default().push((site, reference.whole));
                }
            }
            index
        });
        index.get(target).map_or(&[], Vec::as_slice)
    }
}
