//! The JSON syntax, lowered to the tree that native syntax gives.
//!
//! JSON does not say what is a block, or whether a string is text, a template or a reference. The language's own
//! blocks are known here. A provider's nested blocks stay arguments until a schema calls for [`json_blocks`].

mod edit;
mod language;
mod lower;
mod reader;
mod strings;

pub(super) use edit::edited;

use super::FileKind;
use super::tree::*;
use crate::diagnostic::{Diagnostic, FilePath, Span};
use language::BodyKind;
use lower::Lowering;
use strings::Source;

pub(super) fn parse_file(path: &FilePath, text: &str, kind: FileKind) -> (Body, Vec<Diagnostic>) {
    let source = Source { path, text };
    let (root, errors) = reader::read(source);
    let mut lowering = Lowering { source: Some(source), errors };
    let body = Body { span: Span::new(0, text.len()), ..lowering.body(root, body_kind(kind)) };
    lowering.errors.sort_by_key(|error| error.location.span.start);
    (body, lowering.errors)
}

fn body_kind(kind: FileKind) -> BodyKind {
    match kind {
        FileKind::Config => BodyKind::Config,
        FileKind::Test => BodyKind::Test,
        _ => BodyKind::Literals,
    }
}

/// Reads an argument of a JSON file as blocks with `labels` labels each, once a schema says that it names a block.
/// Nothing if the value cannot be blocks; `null` is no blocks.
pub fn json_blocks(attribute: &Attribute, labels: usize) -> Option<Vec<Block>> {
    let mut blocks = Vec::new();
    let header =
        lower::Header { kind: &attribute.name, labels: Vec::new(), wanted: labels, body_kind: BodyKind::Nested };
    let whole = Lowering { source: None, errors: Vec::new() }.blocks(header, attribute.value.clone(), &mut blocks);
    whole.then_some(blocks)
}
