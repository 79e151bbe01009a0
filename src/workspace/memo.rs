//! A concurrent table of results by path.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::diagnostic::FilePath;

pub struct Memo<V>(DashMap<FilePath, Arc<OnceLock<V>>, FxBuildHasher>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(DashMap::default())
    }
}

impl<V: Clone> Memo<V> {
    /// Computes the value once, with no lock on the table held. The slot exists before `compute` reads anything, so
    /// a removal that races with it is never lost.
    pub fn get_or(&self, path: &Path, compute: impl FnOnce() -> V) -> V {
        let known = self.0.get(path).map(|slot| slot.clone());
        let slot = known.unwrap_or_else(|| self.0.entry(path.into()).or_default().clone());
        slot.get_or_init(compute).clone()
    }

    pub fn get(&self, path: &Path) -> Option<V> {
        self.0.get(path)?.get().cloned()
    }

    pub fn set(&self, path: FilePath, value: V) {
        self.0.insert(path, Arc::new(OnceLock::from(value)));
    }

    pub fn remove(&self, path: &Path) -> Option<V> {
        self.0.remove(path)?.1.get().cloned()
    }

    pub fn retain(&self, keep: impl Fn(&Path, Option<&V>) -> bool) {
        self.0.retain(|path, slot| keep(path, slot.get()));
    }

    pub fn clear(&self) {
        self.0.clear();
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
