//! The type that a place inside an argument's value should have.

use std::sync::Arc;

use super::place::{self, Analysed};
use super::signature;
use crate::diagnostic::Span;
use crate::functions;
use crate::schema::{BlockSchema, language};
use crate::syntax::{Expr, ExprKind, FileKind, Node};
use crate::types::{self, Type};

#[derive(Clone)]
pub struct Wanted {
    pub ty: Type,
    /// What a provider says of the attributes of the objects in it.
    pub schema: Option<Arc<BlockSchema>>,
}

impl Wanted {
    fn plain(ty: Type) -> Self {
        Self { ty, schema: None }
    }

    fn of_argument(analysed: Analysed<'_>, nodes: &[Node<'_>], name: &str) -> Option<Self> {
        let schema = match place::blocks(nodes).next_back() {
            Some(block) if block.kind.name == "required_providers" => language::provider_requirement(),
            _ => place::attribute_schema(analysed.bound_innermost(nodes)?, name)?,
        };
        Some(Self { ty: schema.ty.clone(), schema: schema.nested.as_ref().map(|(_, body)| body.clone()) })
    }

    /// That of the last expression of `nodes`.
    pub fn at(analysed: Analysed<'_>, nodes: &[Node<'_>]) -> Option<Self> {
        let attribute = place::argument(nodes)?;
        let declared = Self::of_argument(analysed, nodes, &attribute.name.name);
        let mut wanted = match analysed.tables.wanted(attribute.value.span) {
            Some(ty) => {
                let of_keys = || analysed.bound(attribute.value.span)?.schema.clone();
                Some(Self { ty: ty.clone(), schema: declared.and_then(|declared| declared.schema).or_else(of_keys) })
            }
            None => declared,
        };
        let path: Vec<&Expr> = place::expressions(nodes).collect();
        wanted = Self::of_inputs(analysed, &attribute.value).or(wanted);
        for pair in path.windows(2) {
            wanted =
                Self::of_inputs(analysed, pair[1]).or_else(|| Self::inside(analysed, wanted, pair[0], pair[1].span));
        }
        wanted
    }

    /// An object that a unit takes inputs from may stand anywhere.
    fn of_inputs(analysed: Analysed<'_>, object: &Expr) -> Option<Self> {
        let schema = analysed.bound(object.span).filter(|_| analysed.file.kind == FileKind::Other)?.schema.clone()?;
        Some(Self { ty: schema.written_type(), schema: Some(schema) })
    }

    pub fn under_key(&self, key: Option<&str>) -> Option<Self> {
        let Type::Object(object) = &self.ty else { return self.element(0) };
        let schema = self.schema.as_ref().and_then(|schema| place::nested_schema(schema, key?));
        Some(Self { ty: object.field(key?)?.ty.clone(), schema })
    }

    pub fn element(&self, index: usize) -> Option<Self> {
        let ty = match &self.ty {
            Type::Tuple(tuple) => tuple.elements.get(index)?,
            other => other.element()?,
        };
        Some(Self { ty: ty.clone(), schema: self.schema.clone() })
    }

    /// That of the part of `parent` at `child`, given that of `parent`.
    pub fn inside(analysed: Analysed<'_>, outer: Option<Self>, parent: &Expr, child: Span) -> Option<Self> {
        match &parent.kind {
            ExprKind::Parenthesised(_) => outer,
            ExprKind::Template(_) if parent.unwrapped().span != parent.span => outer,
            ExprKind::Template(_) => Some(Self::plain(Type::String)),
            ExprKind::Tuple(elements) => {
                outer?.element(elements.partition_point(|element| element.span.end < child.start))
            }
            ExprKind::Object(entries) => {
                let entry = entries.iter().find(|entry| entry.value.span.contains(child))?;
                outer?.under_key(entry.key.as_string().map(|key| key.as_str()))
            }
            ExprKind::Conditional(choice) if choice.condition.span.contains(child) => Some(Self::plain(Type::Bool)),
            ExprKind::Conditional(_) => outer,
            ExprKind::For(each) if each.value.span.contains(child) && !each.grouped => outer?.element(0),
            ExprKind::Binary(operator, ..) => types::operand_type(*operator).map(Self::plain),
            ExprKind::Call(call) if passes_arguments_on(functions::name_in(call)) => outer,
            ExprKind::Call(call) => {
                let callee = signature::callee(analysed.analysis, &call.name.name)?;
                let index = call.arguments.partition_point(|argument| argument.span.end < child.start);
                let parameter = callee.signature.parameters.get(index).or(callee.signature.variadic.as_ref())?;
                Some(Self::plain(parameter.ty.clone()))
            }
            _ => None,
        }
    }
}

/// Whether a function's result has the same parts, at the same depth, as each of its arguments.
pub fn passes_arguments_on(function: &str) -> bool {
    matches!(function, "merge" | "concat" | "try" | "coalesce" | "coalescelist" | "distinct" | "reverse" | "setunion")
        || matches!(function, "tolist" | "toset" | "tomap" | "sensitive" | "nonsensitive")
}
