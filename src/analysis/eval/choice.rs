//! Conditionals, `&&` and `||`: expressions with parts that may never run.

use super::{Evaluator, Fault, Voice};
use crate::analysis::{Cause, Finding};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::functions;
use crate::syntax::{BinaryOperator, Conditional, Expr, ExprKind, Step, StepKind};
use crate::types::{self, Field, Phase, Type, Value, Why};

impl Evaluator<'_> {
    /// Evaluates what runs only if `guard` allows it. `runs` tells whether it does, if that is known.
    pub(super) fn guarded<T>(&mut self, guard: &Expr, runs: Option<bool>, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        if runs == Some(true) {
            return evaluate(self);
        }
        let (voice, since) = (if runs.is_some() { Voice::TypesOnly } else { Voice::All }, self.findings.len());
        // The other elements of a loop may have the shape that this one lacks.
        let result = self.perhaps(if runs.is_some() && self.in_turn { Voice::Quiet } else { voice }, evaluate);
        if self.findings.len() > since && probes_shape(guard) {
            let guarded = self.findings.split_off(since);
            self.findings.extend(guarded.into_iter().filter(|finding| !may_be_probed(finding)));
        }
        result
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        self.late_operand("a condition", expr, &value, &Type::Bool)
    }

    pub(super) fn conditional(&mut self, whole: Span, choice: &Conditional) -> Value {
        let condition = self.condition(&choice.condition);
        let taken = condition.as_bool();
        // Terraform overlooks a failure in a branch that it does not take, which then has little type to differ by.
        let branches = [(&choice.when_true, true), (&choice.when_false, false)];
        let [(when_true, sure_if_true), (when_false, sure_if_false)] = branches.map(|(branch, when)| {
            let (runs, doubts) = (taken.map(|taken| taken == when), self.doubts);
            let value = self.guarded(&choice.condition, runs, |this| this.expr(branch));
            let is_sure = runs == Some(true) || self.doubts == doubts;
            let sure = if is_sure { value.ty.clone() } else { type_despite_failure(branch) };
            (value, sure)
        });
        if when_true.ty != when_false.ty {
            self.budget.charge([&when_true, &when_false]);
            // Terraform may refuse two structures that we join, where a part of one has no type here.
            let is_open = |it: &Value| it.ty != Type::Any && it.ty.contains_any();
            self.doubts += usize::from(is_open(&when_true) || is_open(&when_false));
        }
        types::conditional(&condition, &when_true, &when_false).unwrap_or_else(|| {
            let why = when_true.why() | when_false.why();
            let is_doubted = sure_if_true != when_true.ty || sure_if_false != when_false.ty;
            let may_lack_type = is_doubted && types::unify([&sure_if_true, &sure_if_false]).is_some();
            let finding = |this: &Self| inconsistent_branches(this, whole, choice, [&when_true.ty, &when_false.ty]);
            match self.phase {
                _ if self.is_exact() && why != Why::NONE => {}
                // The keys of a secret live on in its type.
                _ if self.is_exact() && may_lack_type && self.has_met_secret() => {}
                _ if self.is_exact() && may_lack_type => self.warn_of_instance(|this| finding(this).diagnostic),
                Phase::Plan if self.speculates() && picks_one_instance(choice, &when_true.ty, &when_false.ty) => {}
                Phase::Validate if may_lack_type => {}
                _ => return self.fail(Fault::Type, finding),
            }
            Value::ANY.because(why | Why::UNSUPPORTED)
        })
    }

    /// Either side can decide the result, and Terraform then ignores a failure of the other.
    pub(super) fn logical(&mut self, operator: BinaryOperator, left: &Expr, right: &Expr) -> Value {
        let decisive = operator == BinaryOperator::Or;
        let before = (self.reported(), self.failures);
        let first = self.expr(left);
        let of_left = (self.reported(), self.failures);
        let (is_first_null, first) = (first.is_null(), self.truth(left, first));
        let runs = first.as_bool().map(|known| known != decisive);
        let second = self.guarded(left, runs, |this| this.expr(right));
        let (is_second_null, second) = (second.is_null(), self.truth(right, second));
        let counts_as = is_second_null.then_some(false);
        if second.as_bool().or(counts_as) == Some(decisive) && first.as_bool().is_none() {
            self.failures -= of_left.1 - before.1;
            match &mut self.evidence {
                Some(evidence) => drop(evidence.failures.drain(before.0..of_left.0)),
                None if self.phase == Phase::Validate => drop(self.findings.drain(before.0..of_left.0)),
                None => {}
            }
        }
        let result = types::binary(operator, &first, &second).unwrap_or(Value::unknown(Type::Bool));
        let are_known = (is_first_null || first.is_known()) && (is_second_null || second.is_known());
        match result {
            result if result.is_known() || !are_known => result,
            // Beside a known operand, `&&` takes null for false, and `||` refuses it.
            result if !decisive => Value::bool(false).marked(result.marks),
            _ => self.operand(
                "this operand",
                if is_first_null { left } else { right },
                &Value::null(Type::Bool),
                &Type::Bool,
            ),
        }
    }

    pub(super) fn reported(&self) -> usize {
        self.evidence.as_ref().map_or(self.findings.len(), |evidence| evidence.failures.len())
    }

    fn truth(&mut self, expr: &Expr, value: Value) -> Value {
        // Whether a null is tolerated depends on the other operand.
        if value.is_null() {
            Value::unknown(Type::Bool)
        } else {
            self.operand("this operand", expr, &value, &Type::Bool)
        }
    }
}

/// In `on ? a[0] : b[0]` the branch that is not taken fails, which leaves it no type to differ by.
fn picks_one_instance(choice: &Conditional, first: &Type, second: &Type) -> bool {
    let mut indexes = false;
    let mut visit = |expr: &Expr| {
        let is_index = |step: &Step| matches!(step.kind, StepKind::Index { .. });
        indexes |= matches!(&expr.kind, ExprKind::Traversal(_, steps) if steps.iter().any(is_index));
    };
    choice.when_true.walk(&mut visit);
    choice.when_false.walk(&mut visit);
    indexes && !first.is_primitive() && !second.is_primitive() && first.is_map_like() == second.is_map_like()
}

/// The type that an expression has in Terraform, whichever of its parts fail.
fn type_despite_failure(expr: &Expr) -> Type {
    match &expr.unwrapped().kind {
        ExprKind::Tuple(elements) => Type::tuple(vec![Type::Any; elements.len()]),
        ExprKind::Object(entries) => {
            let fields = entries.iter().map(|entry| Some(Field::new(entry.key.as_string()?.clone(), Type::Any)));
            fields.collect::<Option<_>>().map_or(Type::Any, Type::object)
        }
        ExprKind::Template(parts) if parts.len() > 1 => Type::String,
        _ => Type::Any,
    }
}

fn inconsistent_branches(evaluator: &Evaluator, whole: Span, choice: &Conditional, types: [&Type; 2]) -> Finding {
    const WIDTH: usize = 80;
    let summary = match types.map(Type::describe) {
        [first, second] if first == second => "The branches of this conditional have no type in common".to_owned(),
        [first, second] => format!("One branch of this conditional is {first}, but the other is {second}"),
    };
    let [first, second] = types.map(|ty| ty.short(WIDTH));
    let branches = evaluator.at(choice.when_true.span.cover(choice.when_false.span));
    let diagnostic = Diagnostic::error(Code::InconsistentBranches, branches, summary)
        .with_detail(format!("Both must convert to one type, but they are `{first}` and `{second}`."));
    Finding::new(diagnostic, Cause::Branches { conditional: whole })
}

fn probes_shape(guard: &Expr) -> bool {
    let mut probes = false;
    guard.walk(&mut |expr| {
        probes |= matches!(&expr.kind, ExprKind::Call(call) if functions::lookup(&call.name.name).is_some_and(|it| it.is_probing))
    });
    probes
}

/// A misspelling is a mistake whatever the guard asked.
fn may_be_probed(finding: &Finding) -> bool {
    match &finding.cause {
        Cause::UnknownName { nearest, .. } => nearest.is_empty(),
        _ => finding.diagnostic.code != Code::ConstantComparison,
    }
}
