//! A plan that keeps the values of its declarations, from which it evaluates any expression again.

mod files;
mod player;
mod spot;

use std::cell::RefCell;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::files::{Answers, Recording};
use self::player::Player;
use self::spot::Spot;
use super::env::{Kept, State};
use super::graph::Graph;
use super::showing::Awaited;
use super::walk::Walk;
use super::{Address, Assumptions, Changes, Plan, Request, Unexpanded};
use crate::analysis::{Node, Target};
use crate::diagnostic::{FilePath, Span};
use crate::limits;
use crate::types::{Name, Value, Why};

pub struct Replay {
    graph: Graph,
    workspace: Option<String>,
    assumptions: Assumptions,
    files: Answers,
    done: Mutex<(Plan, Kept)>,
}

/// What an expression comes to in one instance. A secret has a mark, which its reader must heed.
#[derive(Clone, Debug)]
pub struct Sight {
    /// Of the resource or the call that it is in, or else of its module.
    pub instance: Address,
    /// Several where it is inside a loop. At least one.
    pub values: Vec<Value>,
}

impl Replay {
    pub fn of(request: &Request) -> Self {
        let host = Recording { host: request.host, answers: RefCell::default() };
        let graph = Graph::new(request.root);
        let done = Walk::new(&Request { host: &host, ..*request }, &graph).showing().run(None);
        Self {
            graph,
            workspace: request.workspace.map(str::to_owned),
            assumptions: request.assumptions,
            files: host.answers.into_inner(),
            done: Mutex::new(done),
        }
    }

    /// For each of some spans of a configuration file, what it comes to in every instance of the module in `dir`.
    ///
    /// A span is that of an expression, of a traversal up to a step, or of a `for` variable. Where no instance gets as
    /// far as that, it is evaluated by itself, unless it needs the names of a loop.
    pub fn values_at(&self, dir: &Path, path: &FilePath, spans: &[Span]) -> Vec<Vec<Sight>> {
        let mut sights = vec![Vec::new(); spans.len()];
        self.resume(|state| {
            let mut player = Player { state, elements_left: limits::PLAN_ELEMENTS, sights: &mut sights };
            for instance in instances_of(state, dir) {
                let module = state.graph.members[state.instances[instance].member].module();
                let Some(file) = module.files.iter().find(|file| file.path == *path) else { continue };
                let mut by_node: IndexMap<Option<usize>, Vec<Spot>, FxBuildHasher> = IndexMap::default();
                for spot in spans.iter().enumerate().filter_map(|(at, span)| Spot::find(module, file, *span, at)) {
                    by_node.entry(spot.node.map(|node| node.number(module))).or_default().push(spot);
                }
                by_node.values().for_each(|spots| player.declaration(instance, path, spots));
            }
        });
        sights
    }

    /// What a reference to a declaration of the module in `dir` yields, in every instance of that module.
    pub fn declared(&self, dir: &Path, target: &Target) -> Vec<Sight> {
        self.resume(|state| {
            let sight = |instance: usize| {
                let (own, module) =
                    (&state.instances[instance], state.graph.members[state.instances[instance].member].module());
                let value = state.value(instance, Node::of(target, module)?.number(module), None);
                Some(Sight { instance: own.address.clone(), values: vec![value] })
            };
            instances_of(state, dir).filter_map(sight).collect()
        })
    }

    /// Whether a variable of the module in `dir`, or a part of it, goes to something secret.
    pub fn conceals_variable(&self, dir: &Path, name: &str) -> bool {
        self.resume(|state| {
            let members = state.graph.members.iter().enumerate().filter(|(_, member)| *member.module().dir == *dir);
            members.filter_map(|(member, _)| state.concealed_in(member)).any(|it| it.has_variable(name))
        })
    }

    /// Whether the module in a folder has an instance.
    pub fn reaches(&self, dir: &Path) -> bool {
        self.resume(|state| instances_of(state, dir).next().is_some())
    }

    /// The first of the inputs that an unknown of this plan waits for.
    pub fn awaited(&self, why: Why) -> Vec<Awaited> {
        let done = self.done();
        let Some(all) = done.1.showing.as_ref().map(|showing| showing.awaited.borrow()) else { return Vec::new() };
        why.awaited().positions().filter_map(|position| all.get_index(position).cloned()).collect()
    }

    /// Those of the root's variables that have no value.
    pub fn unset_variables(&self) -> Vec<Name> {
        let name = |awaited: &Awaited| if let Awaited::Variable(name) = awaited { Some(name.clone()) } else { None };
        let done = self.done();
        done.1.showing.as_ref().map(|it| it.awaited.borrow().iter().filter_map(name).collect()).unwrap_or_default()
    }

    /// What it creates, and the blocks of which that is not known.
    pub fn changes(&self) -> (Changes, Vec<Unexpanded>) {
        let (plan, _) = &*self.done();
        (Changes::creating(plan), plan.unexpanded.clone())
    }

    fn done(&self) -> MutexGuard<'_, (Plan, Kept)> {
        self.done.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn resume<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        let (plan, kept) = &mut *self.done();
        let Self { graph, workspace, assumptions, files, .. } = self;
        let (root, workspace, assumptions) = (&graph.members[0].tree, workspace.as_deref(), *assumptions);
        let request = Request { root, given: &[], workspace, assumptions, host: files, symbols: None };
        let state = State::resumed(&request, graph, std::mem::take(&mut plan.resources), std::mem::take(kept));
        let result = look(&state);
        (plan.resources, *kept) = state.suspended();
        result
    }
}

fn instances_of<'s>(state: &'s State, dir: &Path) -> impl Iterator<Item = usize> + use<'s> {
    let is_it: Vec<bool> = state.graph.members.iter().map(|member| *member.module().dir == *dir).collect();
    let instances = &state.instances;
    (0..instances.len()).filter(move |&instance| is_it[instances[instance].member])
}
