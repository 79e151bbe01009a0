//! Compares the plans of two versions of a root, as if the first had been applied.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Action, Address, Change, Changes, Key, Plan, PlannedResource, Reason, ResourceChange, likely};
use crate::analysis::Target;
use crate::schema::BlockSchema;
use crate::types::{Data, Marks, Name, PathStep, Symbol, Type, Value};

/// What becomes of an argument that `ignore_changes` names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    /// As in Terraform's next plan.
    Kept,
    /// It still matters to an object that is created or replaced.
    Compared,
}

impl Changes {
    /// Both plans must have symbols. An update's values hold only what the configuration sets.
    pub fn between(before: &Plan, after: &Plan, ignored: Ignored) -> Self {
        let moved = |address: &Address| after.relocations.moved(address);
        let pairing = |address: &Address| after.relocations.without_implied_key(&without_symbols(address));
        let mut old: IndexMap<Address, (&PlannedResource, Address)> = IndexMap::new();
        let mut travels: Vec<_> = before.managed().map(|resource| (resource, moved(&resource.address))).collect();
        // Terraform moves nothing onto an object that stays where it is.
        travels.sort_by_key(|(resource, destination)| resource.address != *destination);
        for (resource, destination) in travels {
            let destination =
                if old.contains_key(&pairing(&destination)) { resource.address.clone() } else { destination };
            old.insert(pairing(&destination), (resource, destination));
        }
        let unsure_before: FxHashSet<Address> = before.unexpanded.iter().map(|it| moved(&it.address)).collect();
        let unsure_after: FxHashSet<Address> = after.unexpanded.iter().map(|it| it.address.clone()).collect();

        let (mut resources, mut changed) = (Vec::new(), FxHashSet::default());
        for new in after.managed() {
            let (previous, change) = match old.swap_remove(&pairing(&new.address)) {
                Some((was, destination)) => {
                    let name = &new.provider.name;
                    let is_alike = destination.without_implied_key() == new.address.without_implied_key()
                        && was.provider == new.provider
                        && before.providers.get(name) == after.providers.get(name);
                    let is_triggered = || {
                        new.lifecycle.triggers.iter().any(|it| changed.contains(&(module_of(&new.address), it.clone())))
                    };
                    let [earlier, later] = comparable([was, new]);
                    let (action, later) = match ignored {
                        Ignored::Kept => new.lifecycle.update(&earlier, &later),
                        Ignored::Compared => (Action::between(&earlier, &later), later),
                    };
                    let action = if is_alike && !is_triggered() { action } else { graver(action, Action::MayUpdate) };
                    let change = Change::of_both(action, &earlier, &later);
                    (Some(was.address.clone()).filter(|it| it.to_string() != new.address.to_string()), change)
                }
                None => {
                    let may_exist = new.lifecycle.is_imported || is_unsure(&unsure_before, &new.address);
                    let action = if may_exist { Action::MayUpdate } else { Action::Create };
                    (None, Change { action, before: None, after: Some(new.after()) })
                }
            };
            // A resource is planned after those that trigger it.
            if change.action != Action::NoOp {
                changed.insert((module_of(&new.address), Target::Resource(new.resource.clone())));
            }
            resources.push(ResourceChange::of(new, previous, change));
        }
        let mut vanished = Vec::new();
        for (was, destination) in old.into_values() {
            let action = match () {
                () if after.relocations.forgets(&destination) => Action::Forget,
                () if is_unsure(&unsure_after, &destination) => Action::MayUpdate,
                () => Action::Delete,
            };
            vanished.extend((action == Action::Delete).then_some(was));
            let change = Change { action, before: Some(was.compared()), after: None };
            resources.push(ResourceChange::of(was, None, change));
        }
        resources.sort_by(|a, b| a.address.order().cmp(b.address.order()));
        let created: FxHashSet<&Address> =
            resources.iter().filter(|it| it.change.action == Action::Create).map(|it| &it.address).collect();
        let appeared = after.managed().filter(|it| created.contains(&it.address)).collect();
        let likely_moves = likely::by_whole_modules(likely::moves(vanished, appeared), before, after);
        Self { outputs: outputs(before, after), opaque: opaque(before, after), likely_moves, resources }
    }
}

/// Unless one schema holds for both, an attribute that is null is as good as none: the other version may lack it.
fn comparable(versions: [&PlannedResource; 2]) -> [Value; 2] {
    let [one, other] = versions.map(|it| it.schema.as_deref().filter(|it| !it.open).map(BlockSchema::implied_type));
    versions.map(|it| if one.is_some() && one == other { it.compared() } else { without_nulls(&it.compared()) })
}

fn without_nulls(value: &Value) -> Value {
    match value.entries().filter(|_| matches!(value.ty, Type::Object(_))) {
        Some(entries) => {
            let set = entries.iter().filter(|(_, part)| !part.is_null());
            Value::object(set.map(|(name, part)| (name.clone(), without_nulls(part))).collect()).marked(value.marks)
        }
        None => value.with_parts(|_, part| without_nulls(part)),
    }
}

fn module_of(resource: &Address) -> &[(Target, Key)] {
    &resource.0[..resource.0.len() - 1]
}

fn without_symbols(address: &Address) -> Address {
    let key = |key: &Key| if matches!(key, Key::Any(_)) { Key::Any(Symbol::NONE) } else { key.clone() };
    Address(address.0.iter().map(|(target, it)| (target.clone(), key(it))).collect())
}

/// Whether the other plan, with these blocks unexpanded, may have the instance after all.
fn is_unsure(unexpanded: &FxHashSet<Address>, address: &Address) -> bool {
    let is_listed = |length: usize| {
        let start = &address.0[..length];
        unexpanded.contains(&Address::of_block(start)) || unexpanded.contains(&Address(start.into()))
    };
    address.is_of_any() || (1..=address.0.len()).any(is_listed)
}

fn outputs(before: &Plan, after: &Plan) -> Vec<(Name, Change)> {
    let mut old: IndexMap<&Name, &Value> = before.outputs.iter().map(|(name, value)| (name, value)).collect();
    let mut changes = Vec::new();
    for (name, value) in &after.outputs {
        let created = || Change { action: Action::Create, before: None, after: Some(value.clone()) };
        changes.push((
            name.clone(),
            old.swap_remove(name).map_or_else(created, |was| Change::of_both(Action::between(was, value), was, value)),
        ));
    }
    changes.extend(
        old.into_iter().map(|(name, was)| {
            (name.clone(), Change { action: Action::Delete, before: Some(was.clone()), after: None })
        }),
    );
    changes.sort_by(|a, b| a.0.cmp(&b.0));
    changes
}

fn opaque(before: &Plan, after: &Plan) -> Vec<Address> {
    let listed = |plan: &'_ Plan, is_old: bool| -> FxHashSet<(Address, Symbol)> {
        let place = |address: &Address| if is_old { after.relocations.moved(address) } else { address.clone() };
        // Such a module may use any provider.
        let providers = Symbol::of(&plan.providers);
        let unloaded = plan.unloaded.iter().map(|(address, given)| (place(address), given.and(providers)));
        let others = plan.unexpanded.iter().filter_map(|it| match it.reason {
            Reason::Failed => Some((place(&it.address), Symbol::NONE)),
            Reason::Limit => Some((place(&it.address), Symbol::of(is_old))),
            Reason::Unknown(_) | Reason::NotLoaded => None,
        });
        unloaded.chain(others).collect()
    };
    let mut differing: Vec<Address> =
        listed(before, true).symmetric_difference(&listed(after, false)).map(|(it, _)| it.clone()).collect();
    differing.sort_by(|a, b| a.order().cmp(b.order()));
    differing.dedup_by_key(|address| address.to_string());
    differing
}

fn graver(one: Action, other: Action) -> Action {
    [Action::Update, Action::MayUpdate].into_iter().find(|it| [one, other].contains(it)).unwrap_or(Action::NoOp)
}

impl Change {
    fn of_both(action: Action, before: &Value, after: &Value) -> Self {
        Self { action, before: Some(as_secret_as(before, after)), after: Some(as_secret_as(after, before)) }
    }
}

impl Action {
    /// `NoOp`, `Update` or `MayUpdate`.
    pub fn between(before: &Value, after: &Value) -> Action {
        let is_same_symbol = before.symbol() == after.symbol() && before.symbol() != Symbol::NONE;
        let of_parts = |pairs: &mut dyn Iterator<Item = (&Value, &Value)>| {
            pairs.map(|(a, b)| Action::between(a, b)).fold(Action::NoOp, graver)
        };
        match (&before.data, &after.data) {
            (Data::Unknown(_), _) | (_, Data::Unknown(_)) => {
                if is_same_symbol {
                    Action::NoOp
                } else {
                    Action::MayUpdate
                }
            }
            (Data::Elements(old), Data::Elements(new)) if old.len() == new.len() => {
                // Where any type is taken, a set is another value than a list.
                let is_retyped = matches!(before.ty, Type::Set(_)) != matches!(after.ty, Type::Set(_));
                graver(
                    of_parts(&mut old.iter().zip(new.iter())),
                    if is_retyped { Action::MayUpdate } else { Action::NoOp },
                )
            }
            (Data::Entries(old), Data::Entries(new)) if old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)) => {
                of_parts(&mut old.iter().zip(new.iter()).map(|((_, old), (_, new))| (old, new)))
            }
            _ => {
                if is_same_symbol {
                    Action::NoOp
                } else {
                    Action::Update
                }
            }
        }
    }
}

/// What is secret in one version is secret in the other too.
fn as_secret_as(value: &Value, other: &Value) -> Value {
    let counterpart = |step: &PathStep| if let PathStep::Key(key) = step { other.get(key) } else { None };
    match (&value.data, &other.data) {
        _ if !other.deep_marks().is_secret() || value.is_null() => value.clone(),
        (Data::Entries(_), Data::Entries(_)) if !other.marks.is_secret() => value.with_parts(|step, part| {
            counterpart(&step).map_or_else(|| part.clone(), |other| as_secret_as(part, other))
        }),
        // An element may have moved, so it is held against them all.
        (Data::Elements(_), Data::Elements(others))
            if !other.marks.is_secret() && value.size() * others.len() < 1 << 20 =>
        {
            value.with_parts(|_, part| others.iter().fold(part.clone(), |part, other| as_secret_as(&part, other)))
        }
        _ => value.clone().marked(Marks::SENSITIVE),
    }
}
