//! What query, component and deployment files write in ways of their own.

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::syntax::{Attribute, Block, Body, ExprKind, Ident, Item, SourceFile};

/// What a file declares, each as a reference would name it, with the span of its name and its block.
pub fn addresses_declared(file: &SourceFile) -> Vec<(String, Span, &Block)> {
    let mut found = Vec::new();
    for block in file.body.blocks().map(Arc::as_ref) {
        if block.kind.name == "locals" {
            found.extend(block.body.attributes().map(|it| (format!("local.{}", it.name.name), it.name.span, block)));
        } else if let Some(last) = block.labels.last().filter(|label| !label.name.trim().is_empty()) {
            let root = match block.kind.name.as_str() {
                "resource" => None,
                "variable" => Some("var"),
                other => Some(other),
            };
            let parts: Vec<&str> = root.into_iter().chain(block.labels.iter().map(|label| &*label.name)).collect();
            found.push((parts.join("."), last.span, block));
        }
    }
    found
}

/// The `inputs` of a component or a deployment, with its entries as the arguments of a block.
/// Nothing if they are computed, and not written out with plain keys.
pub fn written_inputs(owner: &Block) -> Option<Block> {
    let Some(inputs) = owner.body.attribute("inputs") else {
        let body = Body { span: Span::empty(owner.span.start), damaged: owner.body.damaged, ..Body::default() };
        return Some(Block { kind: owner.kind.clone(), labels: owner.labels.clone(), body, span: owner.span });
    };
    let ExprKind::Object(entries) = &inputs.value.kind else { return None };
    let readable = entries.iter().filter(|entry| entry.key.kind != ExprKind::Missing);
    let items = readable.map(|entry| {
        let name = Ident { name: entry.key.as_string()?.clone(), span: entry.key.span };
        let span = entry.key.span.cover(entry.value.span);
        Some(Item::Attribute(Arc::new(Attribute { name, value: entry.value.clone(), span })))
    });
    let items: Vec<Item> = items.collect::<Option<_>>()?;
    let body = Body { damaged: items.len() < entries.len(), items: items.into(), span: inputs.value.span };
    Some(Block { kind: inputs.name.clone(), labels: Vec::new(), body, span: inputs.span })
}
