//! The `moved` blocks that would keep the objects which one plan loses and the next gains.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Address, Key, Plan, PlannedResource};
use crate::analysis::Target;
use crate::types::{Symbol, Value};

type Steps = [(Target, Key)];

/// Pairs instances of one type that have the same known arguments, or that are the only ones left of their name.
pub fn moves<'p>(
    mut vanished: Vec<&'p PlannedResource>,
    mut appeared: Vec<&'p PlannedResource>,
) -> Vec<(Address, Address)> {
    fn known(value: &Value) -> Value {
        if value.is_known() { value.with_parts(|_, part| known(part)) } else { value.clone().renamed(Symbol::NONE) }
    }
    let by_arguments = |it: &PlannedResource| known(&it.compared()).symbol().and(&it.resource.ty);
    let by_name = |it: &PlannedResource| Symbol::of(&it.resource);
    vanished.sort_by(|a, b| a.address.order().cmp(b.address.order()));
    appeared.sort_by(|a, b| b.address.order().cmp(a.address.order()));
    let mut moves = Vec::new();
    for (likeness, must_be_sole) in [(&by_arguments as &dyn Fn(&PlannedResource) -> Symbol, false), (&by_name, true)] {
        let mut candidates: FxHashMap<Symbol, (Vec<&PlannedResource>, usize)> = FxHashMap::default();
        appeared.iter().for_each(|it| candidates.entry(likeness(it)).or_default().0.push(it));
        vanished.iter().for_each(|it| candidates.entry(likeness(it)).or_default().1 += 1);
        vanished.retain(|was| {
            let (like, rivals) = candidates.entry(likeness(was)).or_default();
            // Under one name, another key is another object, unless the kind of key has changed with it.
            let is_rekeyed = |new: &PlannedResource| kinds_of_keys(&new.address) != kinds_of_keys(&was.address);
            let is_match = !must_be_sole || (*rivals == 1 && matches!(like[..], [only] if is_rekeyed(only)));
            let new = like.pop_if(|_| is_match);
            moves.extend(new.map(|new| (was.address.clone(), new.address.clone())));
            new.is_none()
        });
        appeared = candidates.into_values().flat_map(|(like, _)| like).collect();
    }
    moves
}

fn kinds_of_keys(address: &Address) -> Vec<(&Target, std::mem::Discriminant<Key>)> {
    address.0.iter().map(|(target, key)| (target, std::mem::discriminant(key))).collect()
}

/// Puts one move of a module instance in place of those of all its resources.
pub fn by_whole_modules(moves: Vec<(Address, Address)>, before: &Plan, after: &Plan) -> Vec<(Address, Address)> {
    if moves.is_empty() {
        return moves;
    }
    // Nothing where the resources of a module instance go different ways.
    let mut destinations: FxHashMap<&Steps, Option<&Steps>> = FxHashMap::default();
    for (from, to) in &moves {
        for module in modules_around(from) {
            let destination = to.0.strip_suffix(&from.0[module.len()..]).filter(|it| !it.is_empty());
            destinations
                .entry(module)
                .and_modify(|held| *held = held.filter(|_| *held == destination))
                .or_insert(destination);
        }
    }
    let earlier: FxHashSet<&Steps> = before.resources.iter().flat_map(|it| modules_around(&it.address)).collect();
    let whole = |from: &Steps| {
        let to = destinations[from].filter(|to| !earlier.contains(to))?;
        let [from, to] = [from, to].map(|steps| Address(steps.into()));
        // Terraform refuses to move what is still there.
        let is_rekeyed =
            Address::of_block(&from.0) == Address::of_block(&to.0) && kinds_of_keys(&from) != kinds_of_keys(&to);
        (is_rekeyed || !after.relocations.has_call(&from)).then_some((from, to))
    };
    let widest = |each: &(Address, Address)| modules_around(&each.0).find_map(whole).unwrap_or_else(|| each.clone());
    moves.iter().map(widest).collect::<IndexSet<_>>().into_iter().collect()
}

/// Outermost first.
fn modules_around(resource: &Address) -> impl Iterator<Item = &Steps> {
    (1..resource.0.len()).map(|length| &resource.0[..length])
}
