//! What the `moved` and `removed` blocks of a root and its children say of the objects that exist already.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::history::{moves_of, written_address};
use super::instances::{Address, Key};
use crate::analysis::Target;
use crate::module::Module;
use crate::syntax::{Block, ExprKind};

/// By the calls that lead to a block's module, and then by where the move starts.
type Moves = FxHashMap<Vec<Target>, FxHashMap<Address, Vec<Move>>>;

struct Move {
    to: Address,
    /// With no key at either end, all instances move and keep theirs.
    is_whole: bool,
    /// Among its module's blocks.
    position: usize,
}

#[derive(Default)]
pub struct Relocations {
    forward: Moves,
    backward: Moves,
    /// From the root, what is removed from the state but not destroyed.
    forgotten: FxHashSet<Vec<Target>>,
    /// From the root, both ends of every move.
    named: FxHashSet<Vec<Target>>,
    /// From the root, each module that is loaded.
    calls: FxHashSet<Vec<Target>>,
}

impl Relocations {
    pub fn of(graph: &Graph) -> Self {
        let (mut all, mut paths) = (Self::default(), Vec::<Vec<Target>>::new());
        for member in &graph.members {
            let path = member.caller.map_or_else(Vec::new, |(caller, call)| {
                [&paths[caller][..], &[Target::Call(graph.members[caller].module().calls.keys()[call].clone())]]
                    .concat()
            });
            let below = |address: &[(Target, Key)]| {
                path.iter().chain(address.iter().map(|(it, _)| it)).cloned().collect::<Vec<_>>()
            };
            for (position, (from, to, _)) in moves_of(member.module()).into_iter().enumerate() {
                all.named.extend([below(&from.0), below(&to.0)]);
                let is_whole = [&from, &to].iter().all(|it| it.0.last().is_some_and(|(_, key)| *key == Key::None));
                for (moves, from, to) in [(&mut all.forward, &from, &to), (&mut all.backward, &to, &from)] {
                    let of_start = moves.entry(path.clone()).or_default().entry(from.clone()).or_default();
                    of_start.push(Move { to: to.clone(), is_whole, position });
                }
            }
            let removals = member.module().files.iter().flat_map(|file| file.body.blocks_of("removed"));
            let kept = removals
                .filter(|it| keeps_object(it, member.module()))
                .filter_map(|it| written_address(&it.body.attribute("from")?.value));
            all.forgotten.extend(kept.map(|from| below(&from.0)));
            paths.push(path);
        }
        Self { calls: paths.into_iter().collect(), ..all }
    }

    /// Where an object ends up.
    pub fn moved(&self, address: &Address) -> Address {
        follow(&self.forward, address, false)
    }

    /// The address that an object had before every move, by which two versions of the code know it.
    pub fn first_address(&self, address: &Address) -> Address {
        follow(&self.backward, address, true).without_implied_key()
    }

    pub fn has_call(&self, address: &Address) -> bool {
        self.calls.contains(&targets(address))
    }

    pub fn forgets(&self, address: &Address) -> bool {
        let targets = targets(address);
        (1..=targets.len()).any(|length| self.forgotten.contains(&targets[..length]))
    }

    /// Terraform moves a resource between no key and `[0]` by itself only if no `moved` block names it.
    pub fn without_implied_key(&self, address: &Address) -> Address {
        if self.named.contains(&targets(address)) { address.clone() } else { address.without_implied_key() }
    }
}

fn targets(address: &Address) -> Vec<Target> {
    address.0.iter().map(|(target, _)| target.clone()).collect()
}

/// With no `lifecycle`, Terraform destroys the object and OpenTofu keeps it.
fn keeps_object(removal: &Block, module: &Module) -> bool {
    let destroy = removal.body.blocks_of("lifecycle").find_map(|lifecycle| lifecycle.body.attribute("destroy"));
    destroy.map_or_else(|| module.is_for_tofu(), |destroy| destroy.value.kind == ExprKind::Bool(false))
}

/// Applies each move at most once. Of two that fit an instance, the one that names it applies first. A module's own
/// moves hold at its new place, so they are the first to be undone.
fn follow(moves: &Moves, address: &Address, is_undoing: bool) -> Address {
    let (mut address, mut applied) = (address.clone(), FxHashSet::default());
    while !moves.is_empty() {
        let pending =
            fitting(moves, &address).into_iter().filter(|(_, it)| !applied.contains(&std::ptr::from_ref(*it)));
        let next = match is_undoing {
            true => pending.max_by_key(|(steps, it)| (steps.start, !it.is_whole, it.position)),
            false => pending.min_by_key(|(steps, it)| (steps.start, it.is_whole, it.position)),
        };
        let Some((steps, each)) = next else { break };
        applied.insert(std::ptr::from_ref(each));
        let mut to = each.to.0.to_vec();
        if let Some((_, key)) = to.last_mut().filter(|_| each.is_whole) {
            *key = address.0[steps.end - 1].1.clone();
        }
        address = Address([&address.0[..steps.start], &to[..], &address.0[steps.end..]].concat().into());
    }
    address
}

/// The moves that start at a part of an address, each with the steps that it replaces.
fn fitting<'m>(moves: &'m Moves, address: &Address) -> Vec<(Range<usize>, &'m Move)> {
    let (targets, mut found) = (targets(address), Vec::new());
    for start in 0..targets.len() {
        let Some(of_module) = moves.get(&targets[..start]) else { continue };
        for end in start + 1..=targets.len() {
            let steps = &address.0[start..end];
            let of_instance = of_module.get(&Address(steps.into())).into_iter().flatten().filter(|it| !it.is_whole);
            let of_block = of_module.get(&Address::of_block(steps)).into_iter().flatten().filter(|it| it.is_whole);
            found.extend(of_instance.chain(of_block).map(|it| (start..end, it)));
        }
    }
    found
}
