//! The types of locals and outputs, shown after their names.

use super::{Document, InlayHint};
use crate::diagnostic::Span;
use crate::secrets::Secrets;
use crate::syntax::{Attribute, ExprKind, FileKind};
use crate::types::Type;

const WIDTH: usize = 32;

pub fn inlay_hints(document: Document<'_>, within: Span) -> Vec<InlayHint> {
    let Some(analysed) = document.analysed().filter(|it| it.file.kind == FileKind::Config && !it.file.is_json) else {
        return Vec::new();
    };
    let secrets = Secrets::of(analysed.analysis);
    let hint = |attribute: &Attribute| {
        // A literal shows its own type.
        let is_evident = matches!(attribute.value.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_));
        let offset = attribute.name.span.end;
        let value = analysed.tables.value(attribute.value.span)?;
        (within.touches(offset) && !is_evident && value.ty != Type::Any)
            .then(|| InlayHint { offset, label: format!(": {}", secrets.type_to_show(value, false).short(WIDTH)) })
    };
    let mut hints = Vec::new();
    for block in analysed.file.body.blocks() {
        match block.kind.name.as_str() {
            "locals" => hints.extend(block.body.attributes().filter_map(|local| hint(local))),
            "output" => hints.extend(block.body.attribute("value").and_then(|value| hint(value))),
            _ => {}
        }
    }
    hints
}
