//! JSON objects as bodies and blocks.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::language::{BodyKind, Property};
use super::strings::Source;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::parser::drop_repeated_arguments;
use crate::syntax::tree::*;

pub(super) struct Lowering<'a> {
    /// Absent when the value has been lowered as an argument before, so that its strings are templates already.
    pub source: Option<Source<'a>>,
    pub errors: Vec<Diagnostic>,
}

/// A block whose labels are being collected, one from each level of objects.
#[derive(Clone)]
pub(super) struct Header<'a> {
    pub kind: &'a Ident,
    pub labels: Vec<Ident>,
    pub wanted: usize,
    pub body_kind: BodyKind,
}

impl Lowering<'_> {
    fn error(&mut self, span: Span, summary: String, detail: &str) {
        self.errors.extend(self.source.map(|source| source.error(span, summary).with_detail(detail)));
    }

    /// The properties of an object, or of an array of objects; and whether nothing else was there.
    fn properties(&mut self, value: Expr) -> (Vec<(Ident, Expr)>, bool) {
        let objects = match value.kind {
            ExprKind::Null => Vec::new(),
            ExprKind::Tuple(elements) => elements,
            _ => vec![value],
        };
        let (mut properties, mut whole) = (Vec::new(), true);
        for object in objects {
            let ExprKind::Object(entries) = object.kind else {
                if object.kind != ExprKind::Missing {
                    let detail = "Blocks and their labels are written as objects, or as arrays of objects.";
                    self.error(object.span, "Expected a JSON object here".to_owned(), detail);
                }
                whole = false;
                continue;
            };
            for ObjectEntry { key, value } in entries {
                match key.kind {
                    ExprKind::String(name) => properties.push((Ident { name, span: key.span }, value)),
                    _ => whole = false,
                }
            }
        }
        (properties, whole)
    }

    pub fn body(&mut self, value: Expr, body_kind: BodyKind) -> Body {
        let span = value.span;
        if body_kind == BodyKind::Opaque {
            return Body { span, damaged: true, ..Body::default() };
        }
        let (properties, whole) = self.properties(value);
        let mut body = Body { items: Vec::with_capacity(properties.len()).into(), span, damaged: !whole };
        let mut maybe_blocks = FxHashSet::default();
        for (name, mut value) in properties.into_iter().filter(|(name, _)| name.name != "//") {
            match body_kind.property(&name.name) {
                Property::Block(wanted, body_kind) => {
                    let mut blocks = Vec::new();
                    body.damaged |=
                        !self.blocks(Header { kind: &name, labels: Vec::new(), wanted, body_kind }, value, &mut blocks);
                    body.items.extend(blocks.into_iter().map(|block| Item::Block(Arc::new(block))));
                }
                Property::Argument(strings) => {
                    let may_be_block = body_kind.has_provider_blocks()
                        && matches!(value.kind, ExprKind::Object(_) | ExprKind::Tuple(_) | ExprKind::Null);
                    // A block may be given twice, but the tree has room for one argument of a name.
                    if (may_be_block || self.source.is_none()) && !maybe_blocks.insert(name.name.clone()) {
                        body.damaged = true;
                        continue;
                    }
                    let span = name.span.cover(value.span);
                    match self.source {
                        Some(source) => source.interpret(&mut value, strings, &mut self.errors),
                        None => super::strings::reinterpret(&mut value, strings),
                    }
                    body.items.push(Item::Attribute(Arc::new(Attribute { name, value, span })));
                }
            }
        }
        if let Some(source) = self.source {
            drop_repeated_arguments(source.path, &mut body, &mut self.errors);
        }
        body
    }

    /// Adds the blocks that `value` holds. False if some of it could not be read as blocks.
    pub fn blocks(&mut self, header: Header, value: Expr, blocks: &mut Vec<Block>) -> bool {
        if header.labels.len() == header.wanted {
            return self.labelled_blocks(&header, value, blocks);
        }
        if self.source.is_none() && value.kind == ExprKind::Null {
            return true;
        }
        let span = value.span;
        let (properties, mut whole) = self.properties(value);
        if properties.is_empty() && whole {
            let summary = format!("A `{}` block needs a label here", header.kind.name);
            self.error(span, summary, "Add a property whose name is the label, or remove the empty value.");
            return false;
        }
        for (label, value) in properties {
            let mut header = header.clone();
            header.labels.push(label);
            whole &= self.blocks(header, value, blocks);
        }
        whole
    }

    fn labelled_blocks(&mut self, header: &Header, value: Expr, blocks: &mut Vec<Block>) -> bool {
        let bodies = match value.kind {
            ExprKind::Null => Vec::new(),
            ExprKind::Tuple(elements) => elements,
            _ => vec![value],
        };
        let mut key = Some(header.labels.last().unwrap_or(header.kind).span);
        let mut whole = true;
        for value in bodies {
            if !matches!(value.kind, ExprKind::Object(_) | ExprKind::Tuple(_) | ExprKind::Null) {
                whole &= self.properties(value).1;
                continue;
            }
            let body = self.body(value, header.body_kind);
            let span = key.take().map_or(body.span, |key| key.cover(body.span));
            blocks.push(Block { kind: header.kind.clone(), labels: header.labels.clone(), body, span });
        }
        whole
    }
}
