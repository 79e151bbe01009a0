//! Explains the failure of an instance by the values that it read, and by the input that they came from.

use super::{Evaluator, Failure, Fault, PartOfModule, Scope, Voice};
use crate::analysis::Finding;
use crate::diagnostic::wording::{counted, quoted_list};
use crate::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::types::{Origin, Value, Why};

/// The longest reference, and the longest value, that a finding quotes.
const WIDTH: usize = 60;
/// What wording a failure takes of the budget.
const ELEMENTS_PER_FAILURE: usize = 64;

#[derive(Default)]
pub struct Evidence {
    /// The references of the argument in hand that have been read, with their values.
    read: Vec<(Span, Value)>,
    operands: Operands,
    /// A sensitive value has gone into the argument in hand. Loops and keys take values out of their marks.
    has_secret: bool,
    pub failures: Vec<Failure>,
}

/// What the expression in hand has been given so far.
#[derive(Clone, Copy, Default)]
struct Operands {
    /// Where its references start in [`Evidence::read`].
    since: usize,
    origin: Origin,
    /// Why some are unknown as a whole.
    why: Why,
    /// One is secret as a whole.
    has_secret: bool,
    /// One has a secret in it.
    has_secret_part: bool,
}

impl Evaluator<'_> {
    /// Evaluates one operation. Its result comes from the input that its operands do, unless it has its own.
    pub(super) fn operation(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Value {
        let Some(evidence) = &mut self.evidence else { return evaluate(self) };
        let outer =
            std::mem::replace(&mut evidence.operands, Operands { since: evidence.read.len(), ..Operands::default() });
        let value = evaluate(self);
        let Some(evidence) = &mut self.evidence else { return value };
        let value = value.or_from(evidence.operands.origin);
        evidence.operands =
            Operands { origin: outer.origin.likelier(value.origin), why: outer.why | value.own_why(), ..outer };
        self.note_marks(&value);
        value
    }

    /// Notes an operand of the expression in hand.
    pub(super) fn note_marks(&mut self, operand: &Value) {
        let Some(evidence) = self.evidence.as_mut().filter(|_| operand.deep_marks().is_secret()) else { return };
        evidence.operands.has_secret_part = true;
        if operand.marks.is_secret() {
            (evidence.has_secret, evidence.operands.has_secret) = (true, true);
        }
    }

    pub(super) fn has_secret_in_operand(&self) -> bool {
        self.evidence.as_ref().is_some_and(|evidence| evidence.operands.has_secret_part)
    }

    pub(super) fn has_secret_operand(&self) -> bool {
        self.evidence.as_ref().is_some_and(|evidence| evidence.operands.has_secret)
    }

    pub(super) fn has_met_secret(&self) -> bool {
        self.evidence.as_ref().is_some_and(|evidence| evidence.has_secret)
    }

    /// Notes what a reference yields, as far as it has been followed.
    pub(super) fn witness(&mut self, span: Span, value: &Value) {
        if let Some(evidence) = &mut self.evidence {
            evidence.read.push((span, value.clone()));
            evidence.operands.origin = evidence.operands.origin.likelier(value.origin);
            evidence.operands.why |= value.own_why();
        }
        self.note_marks(value);
    }

    /// Forgets, after `evaluate`, the references that it read.
    pub(super) fn forgetting<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.evidence.as_ref().map(|evidence| evidence.read.len());
        let result = evaluate(self);
        self.evidence.iter_mut().zip(known).for_each(|(evidence, known)| evidence.read.truncate(known));
        result
    }

    pub(super) fn begin_argument(&mut self) {
        if let Some(evidence) = &mut self.evidence {
            evidence.read.clear();
            (evidence.operands, evidence.has_secret) = (Operands::default(), false);
        }
    }

    /// Reports what is likely a mistake, though the instance may be planned.
    pub(super) fn warn_of_instance(&mut self, word: impl FnOnce(&Self) -> Diagnostic) {
        if self.voice == Voice::All {
            let warning = Diagnostic { severity: Severity::Warning, ..word(self) };
            self.evidence.iter_mut().for_each(|evidence| evidence.failures.push(warning.clone().into()));
        }
    }

    pub(super) fn explain(&mut self, fault: Fault, finding: Finding) {
        let values = self.values_read();
        self.budget.elements = self.budget.elements.saturating_sub(ELEMENTS_PER_FAILURE);
        let Some(evidence) = &mut self.evidence else { return };
        // What does not fit by its type alone may yet be null or empty.
        if fault == Fault::Type && ![Why::NONE, Why::AFTER_APPLY].contains(&evidence.operands.why) {
            return;
        }
        let mut diagnostic = finding.diagnostic;
        if evidence.has_secret && !matches!(diagnostic.code, Code::SensitiveValue | Code::ValidationFailed) {
            diagnostic = Diagnostic::error(diagnostic.code, diagnostic.location, "This fails in a plan")
                .with_detail("The reason is withheld, since it rests on a sensitive value.");
        }
        // The input may be a secret only in the module that it is passed to, so its own file would show it.
        let (values, origin) =
            if evidence.has_secret { (Vec::new(), Origin::NONE) } else { (values, evidence.operands.origin) };
        evidence.failures.push(Failure { diagnostic, values, origin, cause: finding.cause });
    }

    /// "`var.site` is `"meadow"`", for the last references of the expression in hand.
    fn values_read(&self) -> Vec<String> {
        const MOST_VALUES: usize = 3;
        let (Some(evidence), Scope::Module(PartOfModule { program, .. }), Some(slot)) =
            (&self.evidence, self.scope, self.slot)
        else {
            return Vec::new();
        };
        let mut shown: Vec<(&str, &Value)> = Vec::new();
        for (span, value) in evidence.read.iter().skip(evidence.operands.since).rev() {
            let text = program.files[slot].slice(*span);
            let is_telling = value.is_known()
                && (1..=WIDTH).contains(&text.len())
                && !text.contains(['\n', '`'])
                && !text.starts_with("path.");
            if is_telling && shown.len() < MOST_VALUES && shown.iter().all(|(other, _)| *other != text) {
                shown.push((text, value));
            }
        }
        shown.iter().rev().map(|(text, value)| format!("`{text}` {}", predicate(value))).collect()
    }
}

/// The elements of a collection are left out: nobody may have marked the secrets among them.
fn predicate(value: &Value) -> String {
    match (value.elements(), value.entries()) {
        (Some([]), _) | (_, Some([])) => "is empty".to_owned(),
        (Some(elements), _) => format!("has {}", counted(elements.len(), "element")),
        (_, Some([(only, _)])) => format!("has only the key `{only}`"),
        (_, Some(entries)) => format!("has the keys {}", quoted_list(entries.iter().map(|(key, _)| key), "and")),
        (None, None) => format!("is `{}`", value.short(WIDTH)),
    }
}
