//! The values that a provider allows at a place.

use super::Workspace;
use super::markdown::{Markdown, code};
use super::place::{self, Analysed};
use crate::rules::answers::values_in;
use crate::schema::ProviderBody;
use crate::syntax::{self, ExprKind, Name, Node};
use crate::types::Type;

const MOST_SHOWN: usize = 30;

pub struct Allowed {
    pub values: Vec<Name>,
    pub are_numbers: bool,
    /// The argument is a list or a set of them.
    pub are_elements: bool,
}

impl Allowed {
    /// At the last of `nodes`: an argument, or a part of its value that only literals and conditions lead to.
    pub fn at(analysed: Analysed<'_>, workspace: &dyn Workspace, nodes: &[Node<'_>]) -> Option<Self> {
        let (bound, name) = (analysed.bound_innermost(nodes)?, &place::argument(nodes)?.name.name);
        let (provider, attribute) = (bound.provider.clone()?, bound.schema.as_ref()?.attribute(name)?);
        let (mut path, mut ty) = (Vec::from_iter(bound.path.iter().chain([name]).cloned()), &attribute.ty);
        let expressions: Vec<_> = place::expressions(nodes).collect();
        if expressions.last().is_some_and(|it| matches!(it.kind, ExprKind::Call(_) | ExprKind::Binary(..))) {
            return None;
        }
        for (parent, child) in expressions.iter().zip(expressions.iter().skip(1)) {
            match (&parent.kind, ty) {
                (ExprKind::Parenthesised(_), _) => {}
                (ExprKind::Conditional(choice), _) if !choice.condition.span.contains(child.span) => {}
                (ExprKind::Tuple(_), _) => ty = ty.element()?,
                (ExprKind::Object(entries), _) => {
                    let key = entries.iter().find(|entry| entry.value.span == child.span)?.key.as_string()?;
                    ty = if let Type::Object(object) = ty { &object.field(key)?.ty } else { ty.element()? };
                    path.push(key.clone());
                }
                _ => return None,
            }
        }
        let element = ty.element().filter(|_| ty.is_list_like());
        let are_numbers =
            *Some(element.unwrap_or(ty)).filter(|it| matches!(it, Type::String | Type::Number))? == Type::Number;
        // A description needs no process, and is there after `tfshape fetch` too.
        let described = values_in(&attribute.description).into_iter().map(Name::from);
        let mut values: Vec<Name> = described.filter(|_| path.len() == bound.path.len() + 1).collect();
        if values.is_empty() && !attribute.is_read_only() {
            values = workspace.allowed_values(&ProviderBody { provider, resource: bound.resource.clone(), path });
        }
        values.retain(|value| !are_numbers || value.parse::<i64>().is_ok());
        (!values.is_empty()).then_some(Self { values, are_numbers, are_elements: element.is_some() })
    }

    /// Each as HCL.
    pub fn literals(&self) -> impl Iterator<Item = String> {
        self.values.iter().map(|value| if self.are_numbers { value.to_string() } else { syntax::quote(value) })
    }

    pub fn describe(&self, page: &mut Markdown) {
        let more = self.values.len().checked_sub(MOST_SHOWN).filter(|more| *more > 0);
        let shown = self.literals().take(MOST_SHOWN).map(|literal| code(&literal));
        let shown: Vec<String> = shown.chain(more.map(|more| format!("and {more} more"))).collect();
        page.paragraph(&format!("Allowed values: {}", shown.join(", ")));
    }
}
