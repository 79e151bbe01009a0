//! What a module does with a variable, which tells whether JSON text will do for it.

use crate::analysis::{Analysis, Target, Variable};
use crate::diagnostic::Span;
use crate::functions;
use crate::rewrite::Site;
use crate::syntax::{BinaryOperator, ExprKind, FileKind, Name, SourceFile};
use crate::types::{Phase, Type, Value};

#[derive(Default)]
pub struct Usage {
    pub is_read: bool,
    /// Some use decodes it, or hands it to code that may.
    pub is_decoded: bool,
    needs_collection: bool,
    /// Some use is more than the whole value of an argument.
    pub is_worked_on: bool,
    /// With a bool or a number that is written out.
    pub is_compared: bool,
    pub is_compared_as_text: bool,
}

impl Usage {
    pub fn of(module: &Analysis, name: &Name) -> Self {
        let (mut usage, target) = (Self::default(), Target::Variable(name.clone()));
        for (file, reference) in module.uses(&target).iter().filter(|(file, _)| file.kind == FileKind::Config) {
            usage.add(module, file, reference.whole);
        }
        usage
    }

    pub fn is_collection(&self, variable: &Variable) -> bool {
        let has_such_default =
            variable.default.as_ref().is_some_and(|it: &Value| it.ty.is_list_like() || it.ty.is_map_like());
        !self.is_decoded && (self.needs_collection || has_such_default && self.is_read)
    }

    fn add(&mut self, module: &Analysis, file: &SourceFile, reference: Span) -> Option<()> {
        let site = Site { analysis: module, file };
        let expr = site.exprs_around(reference).next()?;
        self.is_read = true;
        self.is_worked_on |= site.parent(expr).is_some();
        if let Some(ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, left, right)) =
            site.parent(expr).map(|it| &it.kind)
        {
            for operand in [left, right] {
                self.is_compared |= matches!(operand.kind, ExprKind::Bool(_) | ExprKind::Number(_));
                self.is_compared_as_text |= operand.as_string().is_some();
            }
        }
        let decodes = |expr| functions::called_by(expr).is_some_and(|it| it.decodes || it.is_lazy() || it.is_probing);
        let is_wanted = |ty: &Type| ty.is_list_like() || ty.is_map_like();
        let is_repeating = || site.attribute_around(reference).is_some_and(|it| it.name.name == "for_each");
        let is_handed_on = site.parent(expr).is_none()
            && site
                .blocks_around(reference)
                .last()
                .is_some_and(|it| matches!(it.kind.name.as_str(), "locals" | "module"));
        let needs_collection = expr.span != reference
            || site.wanted(expr).is_some_and(is_wanted)
            || match site.parent(expr).map(|parent| &parent.kind) {
                None => is_repeating(),
                Some(ExprKind::For(each)) => each.head.collection.span == expr.span,
                Some(ExprKind::Call(call)) => {
                    let function = functions::lookup(&call.name.name)?;
                    let position = call.arguments.iter().position(|it| it.span == expr.span)?;
                    let parameter =
                        function.signature.parameters.get(position).or(function.signature.variadic.as_ref())?;
                    let mut values: Vec<Value> = call.arguments.iter().map(|it| site.value(it)).collect();
                    values[position] = Value::unknown(Type::String);
                    is_wanted(&parameter.ty) || function.call(&values, Phase::Plan).is_err()
                }
                Some(_) => false,
            };
        self.is_decoded |= !needs_collection && (is_handed_on || site.exprs_around(reference).any(decodes));
        self.needs_collection |= needs_collection;
        Some(())
    }
}
