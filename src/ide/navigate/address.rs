//! The addresses in `moved`, `removed` and `import` blocks and in tests, which may reach into called modules.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::Target;
use crate::diagnostic::Span;
use crate::module::ResourceAddress;
use crate::schema::ResourceKind;
use crate::syntax::{self, Block, Expr, ExprKind, Name, SourceFile, Step};

/// One module call or resource of an address.
#[derive(Clone)]
pub struct Segment {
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
    pub segments: Vec<Segment>,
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

/// What `depends_on` names in the old quoted form. The tables list no references for it.
pub fn quoted_dependencies(file: &SourceFile) -> Vec<Segment> {
    let scoped = file.body.blocks_of("check").flat_map(|check| check.body.blocks());
    let mut found = Vec::new();
    for argument in file.body.blocks().chain(scoped).filter_map(|block| block.body.attribute("depends_on")) {
        if let ExprKind::Tuple(elements) = &argument.value.kind {
            let quoted = elements.iter().filter(|element| !file.is_json && element.as_string().is_some());
            found.extend(quoted.filter_map(|element| segments(file, element).into_iter().next()));
        }
    }
    found
}

fn segments(file: &SourceFile, expr: &Expr) -> Vec<Segment> {
    let text = file.slice(expr.span);
    let Some(quoted) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
        return read(expr, 0);
    };
    // JSON writes an address in a string. Spaces take the place of its escapes, so that offsets hold.
    let (parsed, _) = syntax::parse_expression(&Path::new("").into(), &quoted.replace("\\\"", "\" "));
    read(&parsed, expr.span.start + 1)
}

fn read(expr: &Expr, shift: u32) -> Vec<Segment> {
    let mut segments = Vec::new();
    let Some((mut root, mut steps)) = expr.as_reference() else { return segments };
    while let Some((target, span, rest)) = leading_target(root, steps) {
        let keys = rest.iter().take_while(|step| step.attribute().is_none()).count();
        let is_call = matches!(target, Target::Call(_));
        segments.push(Segment {
            target,
            span: Span { start: span.start + shift, end: span.end + shift },
            is_keyed: keys > 0,
        });
        match rest.get(keys).and_then(Step::attribute) {
            Some(next) if is_call => (root, steps) = (&next.name, &rest[keys + 1..]),
            _ => break,
        }
    }
    segments
}

/// What a traversal names if its root is not a bound name, the span of that name, and the steps after it.
pub fn leading_target<'a>(root: &Name, steps: &'a [Step]) -> Option<(Target, Span, &'a [Step])> {
    let name = |index: usize| steps.get(index)?.attribute();
    let (first, kind) = (name(0)?, ResourceKind::from_keyword(root));
    let last = if kind.is_some() { name(1)? } else { first };
    let named = last.name.clone();
    let target = match (root.as_str(), kind) {
        (_, Some(kind)) => Target::Resource(ResourceAddress { kind, ty: first.name.clone(), name: named }),
        ("var", _) => Target::Variable(named),
        ("local", _) => Target::Local(named),
        ("output", _) => Target::Output(named),
        ("module", _) => Target::Call(named),
        _ => Target::Resource(ResourceAddress { kind: ResourceKind::Managed, ty: root.clone(), name: named }),
    };
    Some((target, last.span, &steps[1 + usize::from(kind.is_some())..]))
}
