//! The `moved` blocks for a change of instance keys.

use super::Object;
use super::mentions::{Mention, Usage, literal_index};
use crate::ide::Refusal;
use crate::ide::navigate::address::Role;
use crate::ide::rename::address_in_state;
use crate::plan::moved_block;
use crate::rewrite::Rewrite;
use crate::syntax::quote;

/// Each of `moves` is an old key and a new one, in brackets or else empty.
///
/// Earlier `moved` blocks stay, since Terraform follows a chain of them.
pub fn record<'m>(
    rewrite: Rewrite<'m>,
    object: &Object<'m>,
    mentions: &[Mention<'m>],
    moves: &[(String, String)],
) -> Result<Rewrite<'m>, Refusal> {
    let Some(address) = address_in_state(&object.target) else { return Ok(rewrite) };
    for from in mentions {
        let Usage::Address(Role::MovedFrom(block)) = from.usage else { continue };
        let key = key_of(from);
        if key.as_ref().is_some_and(|key| moves.iter().all(|(old, new)| key != old && key != new)) {
            continue;
        }
        let is_other_end =
            |it: &&Mention| it.usage == Usage::Address(Role::MovedTo(block)) && it.file.path == from.file.path;
        let is_own = from.whole.start == from.expr.span.start;
        return match (moves, mentions.iter().find(is_other_end)) {
            // Another block would close a cycle, so this one is turned round.
            ([(old, new)], Some(to)) if is_own && key.as_ref() == Some(new) && key_of(to).as_ref() == Some(old) => {
                let rewrite = rewrite.in_file(from.file).replace(from.expr.span, format!("{address}{old}"));
                Ok(rewrite.replace(to.expr.span, format!("{address}{new}")))
            }
            _ => Err(format!(
                "The `moved` block at {} takes something from `{address}`, and would clash with a new one.",
                from.position()
            )),
        };
    }
    let block = |(old, new): &(String, String)| moved_block(&format!("{address}{old}"), &format!("{address}{new}"));
    let blocks = moves.iter().map(block).collect::<Vec<_>>().join("\n\n");
    let file = object.file();
    Ok(rewrite.in_file(file).insert_after(&file.body, object.block.span, &format!("\n{blocks}")))
}

/// Nothing for an address that goes on into the call.
fn key_of(address: &Mention<'_>) -> Option<String> {
    match (address.rest, address.key()) {
        ([], _) => Some(String::new()),
        ([_], Some((_, key))) => match key.as_string() {
            Some(name) => Some(format!("[{}]", quote(name))),
            None => Some(format!("[{}]", literal_index(key)?)),
        },
        _ => None,
    }
}
