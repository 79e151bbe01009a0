//! Semantic tokens: what each name is. Literals, operators and comments are left to the editor's grammar.

use rustc_hash::FxHashMap;

use super::{Document, Opened, SemanticToken, TokenKind, place, template};
use crate::analysis::{BoundBody, Target};
use crate::diagnostic::Span;
use crate::functions;
use crate::schema::ResourceKind;
use crate::syntax::{Block, Body, Expr, ExprKind, Item, SourceFile};

const DECLARATION: u32 = 1;
const DEPRECATED: u32 = 1 << 1;
const BUILT_IN: u32 = 1 << 2;

pub fn semantic_tokens(document: Document<'_>, within: Span) -> Vec<SemanticToken> {
    let opened = Opened::of(document).filter(|it| !matches!(it, Opened::Unit(_)) && !document.file.is_json);
    let Some(analysed) = opened.as_ref().and_then(|it| it.analysed(document)) else { return Vec::new() };
    let bodies = analysed.tables.bodies().iter().map(|bound| (bound.span, bound)).collect();
    let mut painter = Painter { file: analysed.file, bodies, tokens: Vec::new() };
    if let Some(Opened::Template(_)) = opened {
        template::markup(analysed.file).for_each(|span| painter.paint(span, TokenKind::Keyword, 0));
    }
    // Of two tokens for one name the first stays, so the tables speak before the tree.
    for reference in analysed.tables.references() {
        let kind = match reference.target {
            Target::Binding(_) => TokenKind::Parameter,
            Target::Provider { .. } => TokenKind::Namespace,
            Target::ChildVariable { .. } | Target::ChildOutput { .. } => continue,
            _ => TokenKind::Variable,
        };
        painter.paint(reference.span, kind, 0);
        if let Target::Resource(address) = &reference.target {
            let before = Span { end: reference.span.start, ..reference.whole };
            if let Some(at) = analysed.file.slice(before).rfind(address.ty.as_str()) {
                let start = before.start as usize + at;
                painter.paint(Span::new(start, start + address.ty.len()), TokenKind::Type, 0);
            }
        }
    }
    for binding in analysed.tables.bindings() {
        if binding.name != "count" && analysed.file.slice(binding.definition) == binding.name {
            painter.paint(binding.definition, TokenKind::Parameter, DECLARATION);
        }
    }
    painter.body(&analysed.file.body, None);
    let mut tokens = painter.tokens;
    tokens.retain(|token| token.span.overlaps(within));
    tokens.sort_by_key(|token| token.span.start);
    tokens.dedup_by(|later, first| later.span.overlaps(first.span));
    tokens
}

struct Painter<'a> {
    file: &'a SourceFile,
    bodies: FxHashMap<Span, &'a BoundBody>,
    tokens: Vec<SemanticToken>,
}

impl Painter<'_> {
    fn paint(&mut self, span: Span, kind: TokenKind, modifiers: u32) {
        if !span.is_empty() && !self.file.slice(span).contains(['\r', '\n']) {
            self.tokens.push(SemanticToken { span, kind, modifiers });
        }
    }

    fn body(&mut self, body: &Body, owner: Option<&Block>) {
        let bound = self.bodies.get(&body.span).copied();
        let owner_kind = owner.map_or("", |block| block.kind.name.as_str());
        for item in &body.items {
            let name = item.name();
            let language = bound.and_then(|bound| bound.language.as_deref());
            match item {
                Item::Attribute(attribute) => {
                    let schema = bound.and_then(|bound| place::attribute_schema(bound, &name.name));
                    let is_meta = bound.is_some_and(|bound| bound.schema.is_some())
                        && language.is_some_and(|language| language.attribute(&name.name).is_some());
                    match owner_kind {
                        "locals" => self.paint(name.span, TokenKind::Variable, DECLARATION),
                        _ if is_meta => self.paint(name.span, TokenKind::Keyword, 0),
                        _ => self.paint(name.span, TokenKind::Property, flag(schema.is_some_and(|it| it.deprecated))),
                    }
                    let is_type = matches!(owner_kind, "variable" | "output") && name.name == "type";
                    attribute.value.walk(&mut |expr| self.expression(expr, is_type));
                }
                Item::Block(block) => {
                    let is_keyword = owner.is_none()
                        || owner_kind == "dynamic"
                        || name.name == "dynamic"
                        || language.is_some_and(|language| language.block(&name.name).is_some());
                    self.header(block, is_keyword);
                    self.body(&block.body, Some(block));
                }
            }
        }
    }

    fn header(&mut self, block: &Block, is_keyword: bool) {
        let schema = self.bodies.get(&block.body.span).and_then(|bound| bound.schema.as_ref());
        let deprecated = flag(schema.is_some_and(|schema| schema.deprecated));
        match is_keyword {
            true => self.paint(block.kind.span, TokenKind::Keyword, 0),
            false => self.paint(block.kind.span, TokenKind::Struct, deprecated),
        }
        for (index, label) in block.labels.iter().enumerate() {
            let (kind, modifiers) = match block.kind.name.as_str() {
                "dynamic" => (TokenKind::Struct, 0),
                "provider" | "mock_provider" => (TokenKind::Namespace, 0),
                "backend" | "provisioner" => (TokenKind::Type, 0),
                kind if index == 0 && ResourceKind::from_keyword(kind).is_some() => (TokenKind::Type, deprecated),
                _ => (TokenKind::Variable, DECLARATION),
            };
            self.paint(label.span, kind, modifiers);
        }
    }

    fn expression(&mut self, expr: &Expr, is_type: bool) {
        match &expr.kind {
            ExprKind::Variable(_) if is_type => self.paint(expr.span, TokenKind::Type, BUILT_IN),
            ExprKind::Call(call) if is_type => self.paint(call.name.span, TokenKind::Type, BUILT_IN),
            ExprKind::Call(call) => {
                let modifiers = functions::lookup(&call.name.name).map_or(0, |_| BUILT_IN);
                self.paint(call.name.span, TokenKind::Function, modifiers);
            }
            ExprKind::Traversal(base, _) => {
                if base.as_variable().is_some() {
                    self.paint(base.span, TokenKind::Namespace, 0);
                }
                for name in place::flat_steps(expr).into_iter().filter_map(|step| step.attribute()) {
                    self.paint(name.span, TokenKind::Property, 0);
                }
            }
            ExprKind::Object(entries) => {
                for key in entries.iter().map(|entry| &entry.key) {
                    if key.as_string().is_some_and(|name| name == self.file.slice(key.span)) {
                        self.paint(key.span, TokenKind::Property, 0);
                    }
                }
            }
            _ => {}
        }
    }
}

fn flag(deprecated: bool) -> u32 {
    if deprecated { DEPRECATED } else { 0 }
}
