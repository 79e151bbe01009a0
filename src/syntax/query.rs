//! Reading the tree: children, static forms, and the nodes round a place.

use std::sync::Arc;

use super::tree::*;
use crate::diagnostic::Span;

impl Body {
    pub fn attributes(&self) -> impl Iterator<Item = &Arc<Attribute>> {
        self.items.iter().filter_map(Item::as_attribute)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Arc<Block>> {
        self.items.iter().filter_map(Item::as_block)
    }

    pub fn attribute(&self, name: &str) -> Option<&Arc<Attribute>> {
        self.attributes().find(|attribute| attribute.name.name == name)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Arc<Block>> {
        self.blocks().filter(move |block| block.kind.name == kind)
    }

    /// Visits every expression in the body, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for item in &self.items {
            match item {
                Item::Attribute(attribute) => attribute.value.walk(visit),
                Item::Block(block) => block.body.walk(visit),
            }
        }
    }

    /// The outermost expression with exactly this span.
    pub fn expr_at(&self, span: Span) -> Option<&Expr> {
        self.ancestors(span).into_iter().find_map(|node| match node {
            Node::Expr(expr) if expr.span == span => Some(expr),
            _ => None,
        })
    }

    /// The nodes that contain `span`, outermost first.
    pub fn ancestors(&self, span: Span) -> Vec<Node<'_>> {
        let mut nodes = Vec::new();
        let mut body = self;
        let mut expr = loop {
            let next = body.items.partition_point(|item| item.span().end < span.end);
            match body.items.get(next).filter(|item| item.span().contains(span)) {
                None => return nodes,
                Some(Item::Block(block)) => {
                    nodes.push(Node::Block(block));
                    body = &block.body;
                }
                Some(Item::Attribute(attribute)) => {
                    nodes.push(Node::Attribute(attribute));
                    break Some(&attribute.value).filter(|value| value.span.contains(span));
                }
            }
        };
        while let Some(parent) = expr.take() {
            nodes.push(Node::Expr(parent));
            expr = parent.child_containing(span);
        }
        nodes
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Block(&'a Arc<Block>),
    Attribute(&'a Arc<Attribute>),
    Expr(&'a Expr),
}

impl Item {
    pub fn span(&self) -> Span {
        match self {
            Self::Attribute(attribute) => attribute.span,
            Self::Block(block) => block.span,
        }
    }

    /// An argument's name or a block's kind.
    pub fn name(&self) -> &Ident {
        match self {
            Self::Attribute(attribute) => &attribute.name,
            Self::Block(block) => &block.kind,
        }
    }

    pub fn as_attribute(&self) -> Option<&Arc<Attribute>> {
        match self {
            Self::Attribute(attribute) => Some(attribute),
            Self::Block(_) => None,
        }
    }

    pub fn as_block(&self) -> Option<&Arc<Block>> {
        match self {
            Self::Block(block) => Some(block),
            Self::Attribute(_) => None,
        }
    }
}

impl Block {
    /// The kind and the labels. In JSON, where blocks share those, the block's own key or else its opening brace.
    pub fn header(&self) -> Span {
        let end = self.labels.last().unwrap_or(&self.kind).span.end;
        Span { start: self.span.start, end: end.max(self.span.start + 1) }
    }

    pub fn label(&self, index: usize) -> Option<&Name> {
        self.labels.get(index).map(|label| &label.name)
    }

    /// The kind of block that this one is or, for a `dynamic` block, generates.
    pub fn generated_kind(&self) -> &Ident {
        match self.labels.first() {
            Some(label) if self.kind.name == "dynamic" => label,
            _ => &self.kind,
        }
    }
}

impl ObjectEntry {
    pub fn span(&self) -> Span {
        self.key.span.cover(self.value.span)
    }

    /// Whether its key is this constant.
    pub fn has_key(&self, name: &str) -> bool {
        self.key.as_string().is_some_and(|key| key == name)
    }
}

impl Step {
    pub fn attribute(&self) -> Option<&Ident> {
        match &self.kind {
            StepKind::Attribute(name) => Some(name),
            _ => None,
        }
    }
}

impl Expr {
    pub fn as_string(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_variable(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Variable(name) => Some(name),
            _ => None,
        }
    }

    /// The root name and the steps of `a`, `a.b` or `a[0].b`.
    pub fn as_reference(&self) -> Option<(&Name, &[Step])> {
        match &self.kind {
            ExprKind::Variable(name) => Some((name, &[])),
            ExprKind::Traversal(base, steps) => Some((base.as_variable()?, steps)),
            _ => None,
        }
    }

    /// The expression inside any parentheses and `"${...}"` wrappers.
    pub fn unwrapped(&self) -> &Expr {
        match &self.kind {
            ExprKind::Parenthesised(inner) => inner.unwrapped(),
            ExprKind::Template(parts) => match parts.as_slice() {
                [TemplatePart { kind: TemplatePartKind::Interpolation(inner), .. }] => inner.unwrapped(),
                _ => self,
            },
            _ => self,
        }
    }

    /// The variables of a `for` expression, or of the `for` directives of a template.
    pub fn bound_names(&self) -> Vec<&Name> {
        let (mut heads, mut pending) = (Vec::new(), Vec::new());
        match &self.kind {
            ExprKind::For(each) => heads.push(&each.head),
            ExprKind::Template(parts) => pending.extend(parts),
            _ => {}
        }
        while let Some(part) = pending.pop() {
            match &part.kind {
                TemplatePartKind::If { when_true, when_false, .. } => {
                    pending.extend(when_true.iter().chain(when_false))
                }
                TemplatePartKind::For { head, body } => {
                    heads.push(head);
                    pending.extend(body);
                }
                _ => {}
            }
        }
        heads.into_iter().flat_map(|head| head.key.iter().chain([&head.value])).map(|variable| &variable.name).collect()
    }

    fn child_containing(&self, span: Span) -> Option<&Expr> {
        let holds = |child: &&Expr| child.span.contains(span);
        match &self.kind {
            ExprKind::Tuple(elements) => {
                elements.get(elements.partition_point(|element| element.span.end < span.end)).filter(holds)
            }
            ExprKind::Object(entries) => {
                let entry = entries.get(entries.partition_point(|entry| entry.value.span.end < span.end))?;
                [&entry.key, &entry.value].into_iter().find(holds)
            }
            _ => {
                let mut found = None;
                self.for_each_child(&mut |child| found = found.or(Some(child).filter(holds)));
                found
            }
        }
    }

    /// Visits this expression and all below it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }

    /// Visits the expressions directly below this one, in source order.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Missing
            | ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
            ExprKind::Template(parts) => visit_parts(parts, visit),
            ExprKind::Tuple(elements) => elements.iter().for_each(visit),
            ExprKind::Object(entries) => entries.iter().flat_map(|entry| [&entry.key, &entry.value]).for_each(visit),
            ExprKind::Traversal(base, steps) => {
                visit(base);
                visit_steps(steps, visit);
            }
            ExprKind::Call(call) => call.arguments.iter().for_each(visit),
            ExprKind::Unary(_, inner) | ExprKind::Parenthesised(inner) => visit(inner),
            ExprKind::Binary(_, left, right) => {
                visit(left);
                visit(right);
            }
            ExprKind::Conditional(choice) => {
                [&choice.condition, &choice.when_true, &choice.when_false].into_iter().for_each(visit)
            }
            ExprKind::For(each) => {
                visit(&each.head.collection);
                each.key.iter().chain([&each.value]).chain(&each.condition).for_each(visit);
            }
        }
    }
}

fn visit_steps<'a>(steps: &'a [Step], visit: &mut dyn FnMut(&'a Expr)) {
    for step in steps {
        match &step.kind {
            StepKind::Attribute(_) => {}
            StepKind::Index { key, .. } => visit(key),
            StepKind::Splat { each, .. } => visit_steps(each, visit),
        }
    }
}

fn visit_parts<'a>(parts: &'a [TemplatePart], visit: &mut dyn FnMut(&'a Expr)) {
    for part in parts {
        match &part.kind {
            TemplatePartKind::Literal(_) => {}
            TemplatePartKind::Interpolation(expr) => visit(expr),
            TemplatePartKind::If { condition, when_true, when_false } => {
                visit(condition);
                visit_parts(when_true, visit);
                visit_parts(when_false, visit);
            }
            TemplatePartKind::For { head, body } => {
                visit(&head.collection);
                visit_parts(body, visit);
            }
        }
    }
}
