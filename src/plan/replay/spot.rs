//! Where a span stands in its declaration.

use crate::analysis::{Node, Target};
use crate::diagnostic::Span;
use crate::module::{Module, ResourceAddress};
use crate::schema::ResourceKind;
use crate::syntax::{self, Attribute, Expr, ExprKind, SourceFile, TemplatePart, TemplatePartKind};

/// A span that is asked about, and what stands round it.
pub struct Spot<'f> {
    pub span: Span,
    /// Among those that were asked about.
    pub position: usize,
    /// Nothing for the rest of the module.
    pub node: Option<Node>,
    pub argument: &'f Attribute,
    pub innermost: &'f Expr,
    /// It is evaluated for each instance of its block, as `count` itself is not.
    pub is_repeated: bool,
    /// It is in the `content` of a `dynamic` block.
    pub is_generated: bool,
    /// What the loops round it run over.
    pub collections: Vec<&'f Expr>,
    /// That of an `import` or a `provider` round it.
    pub for_each: Option<&'f Expr>,
    /// The outermost expression round it that has a loop.
    pub outermost_loop: Option<&'f Expr>,
}

impl<'f> Spot<'f> {
    pub fn find(module: &Module, file: &'f SourceFile, span: Span, position: usize) -> Option<Self> {
        let (mut blocks, mut argument, mut innermost, mut collections) = (Vec::new(), None, None, Vec::new());
        let mut outermost_loop = None;
        for around in file.body.ancestors(span) {
            match around {
                syntax::Node::Block(block) => blocks.push(&**block),
                syntax::Node::Attribute(attribute) => argument = Some(&**attribute),
                syntax::Node::Expr(expr) => {
                    match &expr.kind {
                        ExprKind::For(each) => collections.push(&each.head.collection),
                        ExprKind::Template(parts) => directives(parts, span, &mut collections),
                        _ => {}
                    }
                    outermost_loop = outermost_loop.or((!collections.is_empty()).then_some(expr));
                    // The root of a reference has no value of its own.
                    let is_root = |outer: &&Expr| outer.as_reference().is_some() && outer.span.start == expr.span.start;
                    innermost = innermost.filter(is_root).or(Some(expr));
                }
            }
        }
        let (argument, innermost) = (argument?, innermost?);
        let blocks = match &blocks[..] {
            [check, data, ..] if check.kind.name == "check" && data.kind.name == "data" => &blocks[1..],
            all => all,
        };
        let (outer, nested) = blocks.split_first()?;
        let generators = nested.windows(2).filter(|pair| pair[0].kind.name == "dynamic");
        let is_generated = generators.clone().next().is_some();
        collections.extend(generators.filter_map(|pair| Some(&pair[0].body.attribute("for_each")?.value)));

        let label = |at: usize| outer.label(at).cloned();
        let target = || match outer.kind.name.as_str() {
            "locals" => Some(Target::Local(argument.name.name.clone())),
            "variable" => label(0).map(Target::Variable),
            "output" => label(0).map(Target::Output),
            "module" => label(0).map(Target::Call),
            keyword => {
                let kind = ResourceKind::from_keyword(keyword)?;
                Some(Target::Resource(ResourceAddress { kind, ty: label(0)?, name: label(1)? }))
            }
        };
        let is_head = nested.is_empty() && matches!(argument.name.name.as_str(), "count" | "for_each");
        let node = target().and_then(|target| Node::of(&target, module)).map(|node| match node {
            Node::Expansion(call) if !is_head => Node::Inputs(call),
            node => node,
        });
        let is_repeated = !is_head && matches!(node, Some(Node::Resource(_) | Node::Inputs(_)));
        let for_each = outer.body.attribute("for_each").filter(|_| node.is_none() && !is_head).map(|it| &it.value);
        collections.extend(for_each);
        Some(Self {
            span,
            position,
            node,
            argument,
            innermost,
            is_repeated,
            is_generated,
            collections,
            for_each,
            outermost_loop,
        })
    }
}

/// Adds what the `for` directives round a span run over.
fn directives<'f>(parts: &'f [TemplatePart], span: Span, collections: &mut Vec<&'f Expr>) {
    match parts.iter().find(|part| part.span.contains(span)).map(|part| &part.kind) {
        Some(TemplatePartKind::For { head, body }) => {
            collections.push(&head.collection);
            directives(body, span, collections);
        }
        Some(TemplatePartKind::If { when_true, when_false, .. }) => {
            [when_true, when_false].into_iter().for_each(|branch| directives(branch, span, collections));
        }
        _ => {}
    }
}
