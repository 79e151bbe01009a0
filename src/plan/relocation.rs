//! What the `moved` and `removed` blocks of a root and its children say of the objects that exist already.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::history::{moves_of, written_address};
use super::instances::{Address, Key};
use crate::analysis::Target;
use crate::module::Module;
use crate::syntax::{Block, ExprKind};

/// By the calls that lead to a block's module, and then the first name of the address that it applies to.
type Moves = FxHashMap<Vec<Target>, Vec<(Address, Address)>>;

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
            for (from, to, _) in moves_of(member.module()) {
                all.named.extend([below(&from.0), below(&to.0)]);
                all.forward.entry(below(&from.0[..1])).or_default().push((from.clone(), to.clone()));
                all.backward.entry(below(&to.0[..1])).or_default().push((to, from));
            }
            let removals = member.module().files.iter().flat_map(|file| file.body.blocks_of("removed"));
            let kept = removals
                .filter(|it| keeps_object(it, member.module()))
                .filter_map(|it| written_address(&it.body.attribute("from")?.value));
            all.forgotten.extend(kept.map(|from| below(&from.0)));
            paths.push(path);
        }
        // Of two moves that fit an instance, the one that names it applies first. The way back is read from the end.
        let is_whole = |(from, to): &(Address, Address)| {
            [from, to].iter().all(|it| it.0.last().is_some_and(|(_, key)| *key == Key::None))
        };
        all.forward.values_mut().for_each(|moves| moves.sort_by_key(is_whole));
        all.backward.values_mut().for_each(|moves| moves.sort_by_key(|it| !is_whole(it)));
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

/// Applies each move at most once. A module's own moves hold at its new place, so they are the first to be undone.
fn follow(moves: &Moves, address: &Address, is_inner_first: bool) -> Address {
    let (mut address, mut applied) = (address.clone(), FxHashSet::default());
    while !moves.is_empty() {
        let targets = targets(&address);
        let mut next = (0..targets.len()).flat_map(|depth| {
            let pending = moves
                .get(&targets[..=depth])
                .into_iter()
                .flatten()
                .filter(|it| !applied.contains(&std::ptr::from_ref(*it)));
            let address = &address;
            pending.filter_map(move |each| Some((std::ptr::from_ref(each), replaced(address, depth, each)?)))
        });
        let Some((each, moved)) = (if is_inner_first { next.next_back() } else { next.next() }) else { break };
        applied.insert(each);
        address = moved;
    }
    address
}

/// With `to` in place of `from`, if the address goes on with that after `depth` calls.
fn replaced(address: &Address, depth: usize, (from, to): &(Address, Address)) -> Option<Address> {
    let (outer, rest) = address.0.split_at(depth);
    let (matched, inner) = rest.split_at_checked(from.0.len())?;
    let ((own, own_calls), (wanted, calls), (new, new_calls)) =
        (matched.split_last()?, from.0.split_last()?, to.0.split_last()?);
    // With no key at either end, all instances move and keep theirs.
    let is_whole = wanted.1 == Key::None && new.1 == Key::None;
    if own_calls != calls || own.0 != wanted.0 || !(is_whole || own.1 == wanted.1) {
        return None;
    }
    let last = (new.0.clone(), if is_whole { own.1.clone() } else { new.1.clone() });
    Some(Address([outer, new_calls, &[last], inner].concat().into()))
}
