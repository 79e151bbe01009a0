//! The modules behind a checked one that no batch checks themselves: those that are installed, or missing.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::batch::Checked;
use super::installed::is_installed;
use super::loaded::LoadedModule;
use crate::diagnostic::{Diagnostic, Location};

pub struct Reached {
    /// "module.vpc.module.flow_logs"
    pub address: String,
    /// The checked module's own call that leads to it.
    pub call: Location,
    /// Nothing if it is missing.
    pub module: Option<Arc<LoadedModule>>,
}

impl Reached {
    /// What would be said of its code, if that were the user's.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.module.as_ref().map_or(&[], |module| module.said())
    }
}

impl Checked {
    /// In each of its contexts.
    pub fn remote_modules(&self) -> Vec<Reached> {
        let mut found = Vec::new();
        for loaded in &self.readings {
            for (name, call) in loaded.analysis.inputs.module.calls.iter() {
                let child = loaded.child(name);
                if child.is_some_and(|child| !is_installed(&child.analysis.inputs.module.dir)) {
                    continue;
                }
                let (mut open, mut met) = (vec![(format!("module.{name}"), child)], FxHashSet::default());
                while let Some((address, module)) = open.pop() {
                    if let Some(module) = module.filter(|it| met.insert(Arc::as_ptr(it))) {
                        let calls = module.analysis.inputs.module.calls.keys();
                        open.extend(calls.map(|name| (format!("{address}.module.{name}"), module.child(name))));
                    }
                    found.push(Reached { address, call: call.header(), module: module.cloned() });
                }
            }
        }
        found
    }
}
