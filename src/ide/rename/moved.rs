//! The `moved` block that keeps a renamed object in the state.

use super::Changes;
use crate::analysis::{Analysis, Target};
use crate::diagnostic::Span;
use crate::ide::navigate::address::{Address, Role};
use crate::ide::navigate::subject;
use crate::ide::navigate::uses::Uses;
use crate::ide::words::position_in;
use crate::ide::{Refusal, place};
use crate::module::Declaration;
use crate::plan::moved_block;
use crate::schema::ResourceKind;

/// Earlier `moved` blocks keep the old name, and the new block carries their chain on.
pub fn record(owner: &Analysis, uses: &Uses, old: &Target, new: &Target, changes: &mut Changes) -> Result<(), Refusal> {
    let (Some(from), Some(to)) = (address_in_state(old), address_in_state(new)) else { return Ok(()) };
    let names =
        |target: &Target| uses.addresses.iter().filter(|it| it.segments[0].target == *target).collect::<Vec<_>>();
    let history: Vec<&Address> = names(new).into_iter().filter(|address| address.role != Role::Current).collect();
    if let Some(first) = history.first() {
        if !history.iter().all(|address| is_whole(address) && address.role != Role::Removed)
            || !leads_to(uses, new, old)
        {
            let at = position_in(&first.file, first.segments[0].span);
            return Err(format!(
                "`{to}` was another object's address, as {at} records, and a state may still hold it."
            ));
        }
        // Back to a former name: another block would close a cycle, so the two names change places in the chain.
        for (present, wanted) in [(old, new), (new, old)] {
            let name = subject::name_of(wanted).map_or("", |name| name);
            for address in names(present).into_iter().filter(|address| address.role != Role::Current) {
                changes.rename(address.file.location(address.segments[0].span), name);
            }
        }
        return Ok(());
    }
    for declaration in place::views(&owner.inputs.module).filter_map(|view| subject::declaration(view, old)) {
        let (at, text) =
            new_block(declaration, &from, &to).ok_or("There is no place in this file for a `moved` block.")?;
        changes.write(declaration.file.location(Span::empty(at)), text);
    }
    Ok(())
}

/// Nothing for what no state needs to follow.
pub fn address_in_state(target: &Target) -> Option<String> {
    match target {
        Target::Resource(address) if address.kind == ResourceKind::Managed => Some(address.to_string()),
        Target::Call(name) => Some(format!("module.{name}")),
        _ => None,
    }
}

fn is_whole(address: &Address) -> bool {
    matches!(address.segments.as_slice(), [only] if !only.is_keyed)
}

/// Whether `moved` blocks take the whole of `start` to `end`.
fn leads_to(uses: &Uses, start: &Target, end: &Target) -> bool {
    let ends = || uses.moves().filter(|address| is_whole(address));
    let next = |target: &&Target| {
        let from = ends().find(|it| matches!(it.role, Role::MovedFrom(_)) && it.segments[0].target == **target)?;
        let Role::MovedFrom(block) = from.role else { return None };
        let to = ends().find(|it| it.role == Role::MovedTo(block) && it.file.path == from.file.path)?;
        Some(&to.segments[0].target)
    };
    std::iter::successors(Some(start), next).take(uses.addresses.len() + 1).any(|target| target == end)
}

fn new_block(declaration: &Declaration, from: &str, to: &str) -> Option<(u32, String)> {
    let (text, block) = (&declaration.file.text, &declaration.block);
    if declaration.file.is_json {
        let content = text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).strip_prefix('{')?;
        let gap = content[..content.len() - content.trim_start().len()].replace('\r', "");
        let entry = format!(r#"{gap}"moved": [{{ "from": "{from}", "to": "{to}" }}],"#);
        return Some(((text.len() - content.len()) as u32, entry));
    }
    let moved = moved_block(from, to);
    let rest = text[block.span.end as usize..].lines().next().unwrap_or_default();
    // A block that is still open, or a comment that goes on, would swallow what came after it.
    match block.body.damaged || rest.contains("/*") {
        true => Some((block.span.start, format!("{moved}\n\n"))),
        false => Some((block.span.end + rest.len() as u32, format!("\n\n{moved}"))),
    }
}
