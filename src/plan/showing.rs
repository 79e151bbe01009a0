//! What a plan does differently when its values are shown in an editor: it conceals more, and notes what unknowns wait for.

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::env::{InstanceEnv, State};
use super::graph::Graph;
use super::{Address, ModuleTree};
use crate::analysis::Watcher;
use crate::diagnostic::{FilePath, Span};
use crate::secrets::{Concealed, Flow};
use crate::types::{Name, Value, Why};

/// What a real plan has, and this one has not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Awaited {
    /// One of the root's.
    Variable(Name),
    Workspace,
    /// What a provider tells of a data source or a resource.
    Object(Address),
    /// The outputs of a module that is not loaded.
    Outputs(Address),
}

#[derive(Default)]
pub struct Showing {
    /// By the address of a module's tree.
    concealed: FxHashMap<usize, Concealed>,
    pub awaited: RefCell<IndexSet<Awaited, FxBuildHasher>>,
    pub watched: RefCell<Watched>,
}

/// The values that some places of one file have had since they were last taken.
#[derive(Default)]
pub struct Watched {
    pub path: Option<FilePath>,
    pub values: FxHashMap<Span, Vec<Value>>,
}

fn key_of(tree: &Arc<ModuleTree>) -> usize {
    Arc::as_ptr(tree).addr()
}

impl Showing {
    /// Follows secrets back through the calls, in both directions, until no module learns more.
    pub fn of(graph: &Graph) -> Self {
        let trees: IndexMap<_, _, FxBuildHasher> =
            graph.members.iter().map(|it| (key_of(&it.tree), &it.tree)).collect();
        let mut flows: Vec<Flow> = trees.values().map(|tree| Flow::of(&tree.analysis)).collect();
        let mut has_news = true;
        while std::mem::take(&mut has_news) {
            for (caller, tree) in trees.values().enumerate().rev() {
                for (call, child) in &tree.children {
                    let child = trees.get_index_of(&key_of(child));
                    let Some(Ok([caller, child])) = child.map(|child| flows.get_disjoint_mut([caller, child])) else {
                        continue;
                    };
                    for (_, route) in caller.outputs.iter().filter(|(name, _)| name == call) {
                        has_news |= child.add_outputs(route);
                    }
                    for (variable, route) in &child.variables {
                        has_news |= caller.add_argument(call, variable, route);
                    }
                }
            }
        }
        Self { concealed: trees.into_keys().zip(flows.into_iter().map(Flow::finish)).collect(), ..Self::default() }
    }
}

impl State<'_> {
    /// The reason of an unknown that a real plan may know.
    pub fn awaiting(&self, awaited: impl FnOnce() -> Awaited) -> Why {
        let Some(showing) = &self.showing else { return Why::INPUT };
        Why::awaiting(showing.awaited.borrow_mut().insert_full(awaited()).0)
    }

    pub fn concealed_in(&self, member: usize) -> Option<&Concealed> {
        self.showing.as_ref()?.concealed.get(&key_of(&self.graph.members[member].tree))
    }
}

impl Watcher for InstanceEnv<'_, '_> {
    fn conceals(&self, path: &FilePath, span: Span) -> bool {
        self.state.concealed_in(self.state.instances[self.instance].member).is_some_and(|it| it.holds(path, span))
    }

    fn see(&self, path: &FilePath, span: Span, value: &dyn Fn() -> Value) {
        let Some(showing) = &self.state.showing else { return };
        let Watched { path: watched, values } = &mut *showing.watched.borrow_mut();
        if let Some(seen) = values.get_mut(&span).filter(|_| watched.as_ref() == Some(path)) {
            seen.push(value());
            // A reference is told once as the start of a traversal, and once as a whole.
            if matches!(&seen[..], [.., last, new] if last == new) {
                seen.pop();
            }
        }
    }
}
