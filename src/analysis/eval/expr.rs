//! Literals and operators, and the dispatch to every other kind of expression.

use std::mem::discriminant;

use super::{Evaluator, Fault, Scope};
use crate::analysis::words::{Subject, capitalised};
use crate::analysis::{Cause, Finding};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::{BinaryOperator, Expr, ExprKind, ObjectEntry, UnaryOperator};
use crate::types::{self, Marks, Number, Type, Value, Why, common};

impl Evaluator<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Value {
        let value = self.operation(|this| {
            let before = this.failures;
            let value = this.named_expr(expr, |this| this.by_kind(expr));
            this.concealing(expr, value, this.failures != before)
        });
        let value = if self.budget.allows(&value) { value } else { Value::ANY.because(value.why() | Why::UNSUPPORTED) };
        self.tabulate(expr.span, &value);
        self.show(expr.span, &value, false);
        self.env.inspect(|env| env.observe(&self.path, expr.span, &value));
        value
    }

    fn by_kind(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Missing => Value::ANY,
            ExprKind::Null => Value::null(Type::Any),
            ExprKind::Bool(value) => Value::bool(*value),
            ExprKind::Number(digits) => Number::parse(digits).map_or(Value::unknown(Type::Number), Value::number),
            ExprKind::String(text) => Value::string(text.clone()),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(elements) => self.tuple(elements),
            ExprKind::Object(entries) => self.object(entries),
            ExprKind::Variable(root) => self.reference(root, expr.span, &[]),
            ExprKind::Traversal(base, steps) => self.traversal(base, steps),
            ExprKind::Call(call) => self.call(expr.span, call),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand),
            ExprKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), left, right) => {
                self.logical(*operator, left, right)
            }
            ExprKind::Binary(operator, left, right) => self.binary(expr, *operator, left, right),
            ExprKind::Conditional(choice) => self.conditional(expr.span, choice),
            ExprKind::For(each) => self.for_expr(expr.span, each),
            ExprKind::Parenthesised(inner) => self.expr(inner),
        }
    }

    fn tuple(&mut self, elements: &[Expr]) -> Value {
        let values = elements.iter().map(|element| self.expr(element)).collect();
        // Broken text may stand for any number of elements.
        if elements.iter().any(|element| matches!(element.kind, ExprKind::Missing)) {
            Value::ANY
        } else {
            Value::tuple(values)
        }
    }

    fn object(&mut self, entries: &[ObjectEntry]) -> Value {
        let (mut named, mut unnamed) = (Vec::with_capacity(entries.len()), Vec::new());
        let (mut marks, mut why) = (Marks::NONE, Why::NONE);
        for entry in entries {
            let key = self.object_key(&entry.key);
            let value = self.expr(&entry.value);
            (marks, why) = (marks.union(key.marks), why | key.why());
            match key.as_str() {
                Some(name) => named.push((name.clone(), value)),
                None => unnamed.push(value),
            }
        }
        let object = match (unnamed.is_empty(), self.speculates()) {
            (true, _) => Value::object(named),
            (false, false) if self.is_planning() => Value::ANY.because(why),
            (false, false) => return Value::ANY,
            (false, true) => {
                let values = named.iter().map(|(_, value)| value).chain(&unnamed);
                why |= values.clone().map(Value::why).collect();
                Value::unknown(Type::mapping(common(values.map(|value| &value.ty)))).because(why)
            }
        };
        object.marked(marks)
    }

    fn object_key(&mut self, key: &Expr) -> Value {
        if let Some(name) = key.as_string() {
            self.mention(name);
            return Value::string(name.clone());
        }
        let value = self.expr(key);
        let is_dotted_name = matches!(key.as_reference(), Some((_, steps)) if steps.iter().all(|step| step.attribute().is_some_and(|name| !name.name.is_empty())));
        if is_dotted_name && !self.is_rejected(key.span) && !matches!(self.scope, Scope::Constant) {
            return self.fail(Fault::Type, |this| {
                Diagnostic::error(Code::InvalidReference, this.at(key.span), "This key could be a name or a reference")
                    .with_detail("Put it in parentheses to use its value, or in quotes to use its text.")
            });
        }
        self.operand("an object's key", key, &value, &Type::String)
    }

    /// Converts a value that must not be null. On failure the result is an unknown of the wanted type.
    pub(super) fn operand(&mut self, role: &str, expr: &Expr, value: &Value, wanted: &Type) -> Value {
        if value.is_null() {
            self.fail(Fault::Value, |this| {
                let summary = format!("{} must be {}, but this is null", capitalised(role), wanted.describe());
                Diagnostic::error(Code::TypeMismatch, this.at(expr.span), summary)
            });
            return Value::unknown(wanted.clone()).because(Why::FAILED);
        }
        if value.ty == *wanted {
            return value.clone();
        }
        let converted = self.converted(Subject::Described(role), expr, value, wanted);
        converted.unwrap_or_else(|| Value::unknown(wanted.clone()).because(Why::FAILED))
    }

    /// As [`Self::operand`], where Terraform converts a value only once it is known.
    pub(super) fn late_operand(&mut self, role: &str, expr: &Expr, value: &Value, wanted: &Type) -> Value {
        if value.is_known() || self.is_planning() {
            self.operand(role, expr, value, wanted)
        } else {
            Value::unknown(wanted.clone()).marked(value.marks)
        }
    }

    fn unary(&mut self, operator: UnaryOperator, operand: &Expr) -> Value {
        let (role, wanted) = match operator {
            UnaryOperator::Negate => ("the operand of `-`", Type::Number),
            UnaryOperator::Not => ("the operand of `!`", Type::Bool),
        };
        let value = self.expr(operand);
        let result = types::unary(operator, &self.operand(role, operand, &value, &wanted));
        // `validate` loses the marks of an unknown operand.
        if result.is_known() || self.is_planning() { result } else { Value::unknown(wanted) }
    }

    fn binary(&mut self, whole: &Expr, operator: BinaryOperator, left: &Expr, right: &Expr) -> Value {
        let (mut first, mut second) = (self.expr(left), self.expr(right));
        match types::operand_type(operator) {
            Some(wanted) => {
                first = self.operand("this operand", left, &first, &wanted);
                second = self.operand("this operand", right, &second, &wanted);
            }
            None if are_never_equal(&first, &second) => {
                self.remark(|this| never_equal(this, whole, operator, &first.ty, &second.ty));
                // Folding it would hide the mistakes in the code that it guards.
                let why = first.why() | second.why() | Why::UNSUPPORTED;
                return Value::unknown(Type::Bool).because(why).marked(first.deep_marks().union(second.deep_marks()));
            }
            None => self.budget.charge([&first, &second].into_iter().min_by_key(|value| value.size())),
        }
        types::binary(operator, &first, &second).unwrap_or_else(|why| {
            self.fail(Fault::Value, |this| {
                Diagnostic::error(Code::TypeMismatch, this.at(whole.span), capitalised(why))
            });
            Value::unknown(Type::Number).because(Why::FAILED)
        })
    }
}

/// Constants are left out: they differ today, and their author may change either.
fn are_never_equal(left: &Value, right: &Value) -> bool {
    let is_settled = |value: &Value| !value.is_null() && value.ty != Type::Any;
    let may_match = |one: &Type, other: &Type| match one {
        Type::Sequence(_) | Type::Mapping(_) => !other.is_primitive(),
        _ => discriminant(one) == discriminant(other),
    };
    is_settled(left)
        && is_settled(right)
        && !(left.is_known() && right.is_known())
        && !may_match(&left.ty, &right.ty)
        && !may_match(&right.ty, &left.ty)
}

fn never_equal(evaluator: &Evaluator, whole: &Expr, operator: BinaryOperator, left: &Type, right: &Type) -> Finding {
    let always = operator == BinaryOperator::NotEqual;
    let summary = format!("This is always {always}: it compares {} with {}", left.describe(), right.describe());
    let diagnostic = Diagnostic::warning(Code::ConstantComparison, evaluator.at(whole.span), summary)
        .with_detail("Values of different types are never equal, since a comparison converts neither.");
    Finding::new(diagnostic, Cause::Comparison { expr: whole.span })
}
