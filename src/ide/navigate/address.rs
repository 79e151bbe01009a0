//! The addresses in `moved`, `removed` and `import` blocks and in tests, which may reach into called modules.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::{self, Target};
use crate::diagnostic::Span;
use crate::syntax::{self, Block, Expr, ExprKind, Name, SourceFile};

/// A [`analysis::Segment`] with its place in the file.
#[derive(Clone)]
pub struct PlacedSegment {
    pub target: Target,
    /// That of its name.
    pub span: Span,
    /// An instance key follows it.
    pub is_keyed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The end of a `moved` block, by the block's span. It names what was there once, so it keeps an old name.
    MovedFrom(Span),
    MovedTo(Span),
    Removed,
    /// It names what is declared now.
    Current,
}

#[derive(Clone)]
pub struct Address {
    pub file: Arc<SourceFile>,
    pub role: Role,
    /// Never empty.
    pub segments: Vec<PlacedSegment>,
    /// In a test's `override_module`, the keys of its `outputs`.
    pub outputs: Vec<(Name, Span)>,
}

/// The addresses in a block and in the blocks below it.
pub fn addresses(file: &Arc<SourceFile>, block: &Block, found: &mut Vec<Address>) {
    let arguments: &[(&str, Role)] = match block.kind.name.as_str() {
        "moved" => &[("from", Role::MovedFrom(block.span)), ("to", Role::MovedTo(block.span))],
        "removed" => &[("from", Role::Removed)],
        "import" => &[("to", Role::Current)],
        "override_resource" | "override_data" | "override_module" => &[("target", Role::Current)],
        "plan_options" => &[("target", Role::Current), ("replace", Role::Current)],
        "run" | "mock_provider" => return block.body.blocks().for_each(|inner| addresses(file, inner, found)),
        _ => &[],
    };
    for &(name, role) in arguments {
        let Some(argument) = block.body.attribute(name) else { continue };
        let written = match &argument.value.kind {
            ExprKind::Tuple(elements) => elements.as_slice(),
            _ => std::slice::from_ref(&argument.value),
        };
        for segments in written.iter().map(|expr| segments(file, expr)).filter(|segments| !segments.is_empty()) {
            let outputs = match block.body.attribute("outputs").map(|outputs| &outputs.value.kind) {
                Some(ExprKind::Object(entries)) => {
                    entries.iter().filter_map(|entry| Some((entry.key.as_string()?.clone(), entry.key.span))).collect()
                }
                _ => Vec::new(),
            };
            found.push(Address { file: file.clone(), role, segments, outputs });
        }
    }
}

fn segments(file: &SourceFile, expr: &Expr) -> Vec<PlacedSegment> {
    let text = file.slice(expr.span);
    let Some(quoted) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
        return read(expr, 0);
    };
    // JSON writes an address in a string. Spaces take the place of its escapes, so that offsets hold.
    let (parsed, _) = syntax::parse_expression(&Path::new("").into(), &quoted.replace("\\\"", "\" "));
    read(&parsed, expr.span.start + 1)
}

fn read(expr: &Expr, shift: u32) -> Vec<PlacedSegment> {
    let place = |analysis::Segment { target, name, key }| PlacedSegment {
        target,
        span: name.span.shifted(shift as i32),
        is_keyed: key.is_some(),
    };
    analysis::segments(expr).0.into_iter().map(place).collect()
}
