//! Reads and writes `moved` blocks, and holds their addresses and those of `import` blocks against the instances
//! that there will be.

use rustc_hash::FxHashSet;

use super::env::State;
use super::instances::{Address, Expanded, Key, Slot};
use crate::analysis::{Node, Segment, Target, constant_key, segments};
use crate::diagnostic::wording::{did_you_mean, nearest, quoted_list};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::{Module, Repetition};
use crate::syntax::{Block, Expr};
use crate::types::{Origin, Value};

/// Each takes a look at every key of its block.
const MOST_KEY_LISTINGS: usize = 50;

/// What one plan says of one `moved` block.
pub struct Move {
    pub location: Location,
    /// Nothing if its destination is there, or may be.
    pub loss: Option<Diagnostic>,
}

/// Why an address names no instance.
pub struct Absence {
    sentence: String,
    /// The block has no instances at all, as when it is switched off.
    is_off: bool,
    /// The key is of the right kind, and inputs decide which keys there are.
    rests_on_inputs: bool,
}

pub fn key_of(value: Option<Value>) -> Option<Key> {
    let Some(value) = value else { return Some(Key::None) };
    let index = || Some(Key::Index(usize::try_from(value.as_number()?.as_i64()?).ok()?));
    value.as_str().cloned().map(Key::Name).or_else(index)
}

/// Nothing for an address that is not constant.
pub fn written_address(expr: &Expr) -> Option<Address> {
    let (segments, is_whole) = segments(expr);
    let read = |Segment { target, key, .. }: Segment| match key {
        Some(key) => Some((target, key_of(Some(constant_key(key)?))?)),
        None => Some((target, Key::None)),
    };
    segments.into_iter().map(read).collect::<Option<_>>().filter(|_| is_whole).map(Address)
}

/// The `from` and `to` of each `moved` block of a module, with the place of the second.
pub fn moves_of(module: &Module) -> Vec<(Address, Address, Location)> {
    let blocks = module.files.iter().flat_map(|file| file.body.blocks_of("moved").map(move |block| (file, block)));
    let end =
        |block: &Block, name: &str| block.body.attribute(name).map(|end| (written_address(&end.value), end.value.span));
    let moves = blocks.filter_map(|(file, block)| {
        let ((from, _), (to, span)) = end(block, "from").zip(end(block, "to"))?;
        Some((from?, to?, file.location(span)))
    });
    moves.collect()
}

pub fn moved_block(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}")
}

/// The resources that the root imports, each as a member and a position there.
pub fn imported(state: &State) -> FxHashSet<(usize, usize)> {
    let members = &state.graph.members;
    let imports = members[0].module().files.iter().flat_map(|file| file.body.blocks_of("import"));
    let resource = |to: &Expr| {
        let mut member = 0;
        for segment in segments(to).0 {
            match Node::of(&segment.target, members[member].module())? {
                Node::Resource(index) => return Some((member, index)),
                Node::Expansion(call) => member = members[member].children[call]?,
                _ => break,
            }
        }
        None
    };
    imports.filter_map(|import| resource(&import.body.attribute("to")?.value)).collect()
}

/// Follows an address from a module instance. `is_of_instance` tells that it means one, even with no key at its end.
pub fn absence(state: &State, mut instance: usize, address: &[(Target, Key)], is_of_instance: bool) -> Option<Absence> {
    for (position, (target, key)) in address.iter().enumerate() {
        let module = state.graph.members[state.instances[instance].member].module();
        if position + 1 == address.len() && !is_of_instance {
            break;
        }
        let named = || Address::of_block(&address[..=position]);
        match &state.instances[instance].slots[Node::of(target, module)?.number(module)] {
            Slot::Resource(expanded, _) if !expanded.are_known() => break,
            Slot::Call(expanded, _) if !expanded.are_known() => break,
            Slot::Resource(expanded, _) => {
                return expanded.get(key).is_none().then(|| lacks(state, expanded, &named(), key));
            }
            Slot::Call(expanded, _) => match expanded.get(key) {
                Some((_, child)) => instance = (*child)?,
                None => return Some(lacks(state, expanded, &named(), key)),
            },
            Slot::Value(_) | Slot::Given(..) => break,
        }
    }
    None
}

fn lacks<T>(state: &State, expanded: &Expanded<T>, block: &Address, key: &Key) -> Absence {
    let is_of_kind = matches!(
        (expanded.repetition, key),
        (Repetition::Single, Key::None) | (Repetition::Count, Key::Index(_)) | (Repetition::ForEach, Key::Name(_))
    );
    let is_off = expanded.instances.is_empty();
    let sentence = match expanded.repetition {
        _ if is_off => format!("`{block}` has no instances."),
        Repetition::Single => format!("`{block}` has neither `count` nor `for_each`, so it takes no key."),
        _ if state.key_listings.replace(state.key_listings.get() + 1) >= MOST_KEY_LISTINGS => String::new(),
        _ => {
            let names: Vec<String> = expanded.instances.iter().map(|(key, _)| key.to_string()).collect();
            let may_be_misspelt = matches!(key, Key::Name(_)) && names.len() > 1;
            let near = nearest(&key.to_string(), names.iter().map(String::as_str).filter(|_| may_be_misspelt));
            format!("`{block}` has only {}. {}", quoted_list(&names, "and"), did_you_mean(&near)).trim_end().to_owned()
        }
    };
    Absence { sentence, is_off, rests_on_inputs: is_of_kind && Origin::index(expanded.origin).is_some() }
}

pub fn missing_import(location: Location, address: &Address, absence: &Absence) -> Diagnostic {
    Diagnostic::error(Code::MissingInstance, location, format!("There is no `{address}` to import into"))
        .with_detail(&absence.sentence)
}

/// What the `moved` blocks of a member come to in each of its instances.
pub fn moves(state: &State, member: usize, instances: &[usize]) -> Vec<Move> {
    let moves = moves_of(state.graph.members[member].module());
    let sources: FxHashSet<&[(Target, Key)]> = moves.iter().map(|(from, ..)| &*from.0).collect();
    let pairs: FxHashSet<(&Address, &Address)> = moves.iter().map(|(from, to, _)| (from, to)).collect();
    // Another block may move it on, alone or with the resource or the call that it is part of.
    let is_moved_on = |to: &Address| {
        (1..=to.0.len()).any(|length| {
            let whole = Address::of_block(&to.0[..length]);
            sources.contains(&to.0[..length]) || (sources.contains(&*whole.0) && !pairs.contains(&(&whole, to)))
        })
    };
    let has_key = |address: &Address| address.0.last().is_some_and(|(_, key)| *key != Key::None);
    let mut found = Vec::new();
    for (from, to, location) in moves.iter().filter(|(_, to, _)| !is_moved_on(to)) {
        for &instance in instances {
            let loss = match absence(state, instance, &to.0, has_key(from) || has_key(to)) {
                // A module's other callers may ask for the key.
                Some(absence) if absence.is_off || (absence.rests_on_inputs && member != 0) => continue,
                absence => absence.map(|absence| {
                    let summary = format!("There is no `{to}`, so the object that is moved there is destroyed");
                    Diagnostic::warning(Code::MissingInstance, location.clone(), summary).with_detail(absence.sentence)
                }),
            };
            found.push(Move { location: location.clone(), loss });
        }
    }
    found
}

/// The warnings for the blocks whose destination none of the plans has.
pub fn losses<'m>(moves: impl Iterator<Item = &'m Move> + Clone) -> Vec<Diagnostic> {
    let mut settled: FxHashSet<&Location> =
        moves.clone().filter(|it| it.loss.is_none()).map(|it| &it.location).collect();
    moves.filter(|it| settled.insert(&it.location)).filter_map(|it| it.loss.clone()).collect()
}
