//! The secret values of one file, and the text in them to hide.

use super::Mask;
use crate::diagnostic::Span;
use crate::syntax::{self, Expr, ExprKind, FileKind, Item, Name, SourceFile, TemplatePart, TemplatePartKind};
use crate::types::Type;

/// How much of a secret value is hidden.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Its strings and numbers. Its keys are part of the code.
    Literals,
    /// Also the keys that its type does not name.
    Keys,
    /// Also its bare words: only a constant is allowed, so each is a string that lacks its quotes.
    Constant,
}

#[derive(Clone)]
pub struct Found<'a> {
    file: &'a SourceFile,
    /// What it is read as, whatever its name says.
    pub kind: FileKind,
    pub values: Vec<Span>,
    /// The expressions among `values` that are secret through and through.
    pub given: Vec<Span>,
    pub hidden: Vec<Span>,
    literals: Vec<Name>,
}

impl<'a> Found<'a> {
    pub fn in_file(file: &'a SourceFile, kind: FileKind) -> Self {
        Self { file, kind, values: Vec::new(), given: Vec::new(), hidden: Vec::new(), literals: Vec::new() }
    }

    /// `sources` go to a secret further on.
    pub fn into_mask(mut self, sources: &[&Expr]) -> Mask {
        let (file, is_values) = (self.file, self.kind == FileKind::Values);
        let extent = if is_values { Extent::Constant } else { Extent::Keys };
        sources.iter().for_each(|source| self.secret(source, &Type::Any, extent));
        // A comment beside a secret is often its last value.
        if is_values && !self.values.is_empty() && !file.is_json && file.errors.is_empty() {
            self.hidden.extend(syntax::comments(&file.text));
        }
        Mask::new(file.text.clone(), self.values, self.hidden, self.literals)
    }

    pub fn secret_item(&mut self, item: &Item, ty: &Type, extent: Extent) {
        match item {
            Item::Attribute(attribute) => self.secret(&attribute.value, ty, extent),
            // A value that is written as a block.
            Item::Block(block) => {
                self.values.push(block.span);
                for inner in &block.body.items {
                    let name = inner.name();
                    let part = self.key(&name.name, name.span, ty, extent);
                    self.secret_item(inner, part, extent);
                }
            }
        }
    }

    pub fn secret(&mut self, expr: &Expr, ty: &Type, extent: Extent) {
        self.values.push(expr.span);
        self.given.push(expr.span);
        self.hide(expr, ty, extent);
    }

    pub fn hide(&mut self, expr: &Expr, ty: &Type, extent: Extent) {
        match &expr.kind {
            ExprKind::Null => {}
            ExprKind::String(text) => self.literal(text, expr.span),
            ExprKind::Tuple(elements) => {
                elements.iter().for_each(|element| self.hide(element, ty.element().unwrap_or(ty), extent))
            }
            ExprKind::Object(entries) => {
                for entry in entries {
                    let part = match entry.key.as_string() {
                        Some(name) => self.key(name, entry.key.span, ty, extent),
                        None => {
                            self.hide(&entry.key, &Type::Any, extent);
                            &Type::Any
                        }
                    };
                    self.hide(&entry.value, part, extent);
                }
            }
            ExprKind::Number(_) | ExprKind::Missing => self.hidden.push(expr.span),
            _ if extent == Extent::Constant => self.hidden.push(expr.span),
            // Escapes keep the parts of a JSON string from having exact spans.
            ExprKind::Template(parts) if self.file.is_json && parts.len() > 1 => self.hidden.push(expr.span),
            ExprKind::Template(parts) => self.template(parts, extent),
            ExprKind::Traversal(base, _) => self.hide(base, &Type::Any, extent),
            _ => expr.for_each_child(&mut |child| self.hide(child, ty, extent)),
        }
    }

    fn template(&mut self, parts: &[TemplatePart], extent: Extent) {
        for part in parts {
            match &part.kind {
                TemplatePartKind::Interpolation(expr) => self.hide(expr, &Type::Any, extent),
                _ => self.hidden.push(part.span),
            }
        }
    }

    /// Hides a key unless the type names it, and gives the type of its value.
    fn key<'t>(&mut self, name: &Name, span: Span, ty: &'t Type, extent: Extent) -> &'t Type {
        match ty {
            Type::Object(object) if let Some(field) = object.field(name) => return &field.ty,
            // One object where a list of them belongs.
            Type::List(element) | Type::Set(element) => return self.key(name, span, element, extent),
            _ if extent != Extent::Literals => self.literal(name, span),
            _ => {}
        }
        ty.element().unwrap_or(&Type::Any)
    }

    /// Its quotes stay, to show what kind of value it is.
    fn literal(&mut self, text: &Name, span: Span) {
        let written = self.file.text.get(span.range()).unwrap_or_default();
        let quotes = u32::from(written.len() >= 2 && written.starts_with('"') && written.ends_with('"'));
        self.hidden.push(Span { start: span.start + quotes, end: span.end - quotes });
        self.literals.push(text.clone());
    }
}
