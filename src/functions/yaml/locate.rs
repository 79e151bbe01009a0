//! Where a part of a decoded value stands in its text.

use super::events::{Kind, Parser};
use crate::diagnostic::Span;
use crate::functions::TextPosition;
use crate::types::PathStep;

/// The first line of the deepest node on a path through a YAML or JSON text. An entry starts at its key.
pub fn locate(text: &str, path: &[PathStep]) -> Option<Span> {
    let mut parser = Parser::new(text.strip_prefix('\u{feff}').unwrap_or(text));
    let mut node = std::iter::from_fn(|| parser.next().ok()).nth(2)?;
    let mut found = node.at;
    for step in path {
        let part = match (&node.kind, step) {
            (Kind::Mapping, PathStep::Key(key)) => {
                part(&mut parser, 2, |kind, _| matches!(kind, Kind::Scalar(it, _) if it == key))
            }
            (Kind::Sequence, PathStep::Index(index)) => part(&mut parser, 1, |_, position| position == *index),
            _ => None,
        };
        let Some(first) = part else { break };
        found = first.at;
        node = if matches!(step, PathStep::Key(_)) { parser.next().ok()? } else { first };
    }
    Some(TextPosition::rest_of_line(found, text))
}

/// The first event of the wanted part of the collection that has just begun. Each part is `nodes` nodes.
fn part(parser: &mut Parser, nodes: usize, is_wanted: impl Fn(&Kind, usize) -> bool) -> Option<super::events::Event> {
    let (mut depth, mut passed) = (0_usize, 0);
    loop {
        let event = parser.next().ok()?;
        match event.kind {
            Kind::End | Kind::StreamEnd => depth = depth.checked_sub(1)?,
            _ if depth == 0 && passed % nodes == 0 && is_wanted(&event.kind, passed / nodes) => return Some(event),
            Kind::Sequence | Kind::Mapping => depth += 1,
            _ => {}
        }
        passed += usize::from(depth == 0);
    }
}
