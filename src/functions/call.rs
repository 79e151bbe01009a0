//! What a function's rule is given, and the ways in which it can answer.

use std::ops::Index;

use super::{CallError, Files};
use crate::types::{Marks, Name, Phase, Refinement, Type, Value, Why, convert};

pub(super) type Outcome<T = Value> = Result<T, CallError>;

/// The arguments are as many as the parameters ask for, converted, and null only where that is allowed.
pub(super) struct Call<'a> {
    pub arguments: &'a [Value],
    pub phase: Phase,
    /// Those that the result will get.
    pub marks: Marks,
    pub result: &'a Type,
    pub files: &'a dyn Files,
}

impl Index<usize> for Call<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        &self.arguments[position]
    }
}

impl Call<'_> {
    pub fn is_plan(&self) -> bool {
        self.phase == Phase::Plan
    }

    /// Whether Terraform gets as far as computing the result, and so finds the mistakes that only that step does.
    pub fn is_computed(&self) -> bool {
        self.is_plan() || self.arguments.iter().all(Value::is_known)
    }

    /// Whether a plan has the result, so that its shape is more than a type.
    pub fn is_computed_before_apply(&self) -> bool {
        self.is_computed() && !self.arguments.iter().any(|argument| argument.own_why().contains(Why::AFTER_APPLY))
    }

    pub fn is_wholly_known(&self) -> bool {
        self.arguments.iter().all(Value::is_wholly_known)
    }

    /// The text of a known string.
    pub fn text(&self, position: usize) -> &str {
        self[position].as_str().map_or("", Name::as_str)
    }

    /// The elements of a known list, set or tuple.
    pub fn elements(&self, position: usize) -> &[Value] {
        self[position].elements().unwrap_or_default()
    }

    /// A known number that has to be whole.
    pub fn integer(&self, position: usize) -> Outcome<i64> {
        self[position]
            .as_number()
            .and_then(|number| number.as_i64())
            .ok_or_else(|| self.wants(position, "a whole number"))
    }

    /// As [`Call::integer`], for a number that may be unknown.
    pub fn integer_if_known(&self, position: usize) -> Outcome<Option<i64>> {
        self[position].is_known().then(|| self.integer(position)).transpose()
    }

    /// A known number that has to be whole and not negative.
    pub fn count(&self, position: usize) -> Outcome<usize> {
        usize::try_from(self.integer(position)?).map_err(|_| self.wants(position, "a number that is not negative"))
    }

    /// The texts of a wholly known list of strings, none of which may be null.
    pub fn texts(&self, position: usize) -> Outcome<Vec<&Name>> {
        let texts = self.elements(position).iter().map(Value::as_str).collect::<Option<_>>();
        texts.ok_or_else(|| refuse(position, "wants strings, but an element of this list is null"))
    }

    pub fn converted(&self, position: usize, wanted: &Type) -> Outcome {
        convert(&self[position], wanted).map_err(|mismatch| CallError::Mismatch { argument: position, mismatch })
    }

    /// An unknown of the declared result type.
    pub fn unknown(&self) -> Outcome {
        Ok(Value::unknown(self.result.clone()))
    }

    /// The folded result, or else an unknown of the declared result type.
    pub fn folded(&self, result: Option<Value>) -> Outcome {
        result.map_or_else(|| self.unknown(), Ok)
    }

    /// Why the arguments are unknown.
    pub fn why(&self) -> Why {
        self.arguments.iter().map(Value::passed_why).collect()
    }

    /// An unknown of which Terraform knows more, or all.
    pub fn unsupported(&self, ty: Type) -> Outcome {
        Ok(Value::unknown(ty).because(self.why() | Why::UNSUPPORTED))
    }

    /// An unknown of the declared result type, whose start or length Terraform may know.
    pub fn bounded(&self) -> Outcome {
        Ok(self.unknown()?.refined(Refinement::Bounded))
    }

    /// An unknown whose type only a plan knows.
    pub fn planned(&self, ty: impl FnOnce() -> Type) -> Outcome {
        Ok(if self.is_plan() { Value::unknown(ty()) } else { Value::ANY })
    }

    /// "wants a map, but this is a string"
    pub fn wants_type(&self, position: usize, wanted: &str) -> CallError {
        let found = if self[position].is_untyped_null() { "null".into() } else { self[position].ty.describe() };
        refuse(position, format!("wants {wanted}, but this is {found}"))
    }

    /// "wants a whole number, but this is 1.5"
    pub fn wants(&self, position: usize, wanted: &str) -> CallError {
        refuse(position, format!("wants {wanted}, but this is {}", self.show(position)))
    }

    /// An argument for a message, unless it may be sensitive.
    pub fn show(&self, position: usize) -> String {
        const WIDTH: usize = 60;
        self[position].clone().marked(self.marks).short(WIDTH)
    }
}

pub(super) fn refuse(argument: usize, message: impl Into<String>) -> CallError {
    CallError::Argument { argument, message: message.into() }
}

pub(super) fn fail(message: impl Into<String>) -> CallError {
    CallError::Failed(message.into())
}

pub(super) fn string(text: impl Into<Name>) -> Outcome {
    Ok(Value::string(text))
}

pub(super) fn string_list<T: Into<Name>>(texts: impl IntoIterator<Item = T>) -> Value {
    let elements = texts.into_iter().take(crate::limits::VALUE_NODES).map(Value::string);
    Value::list(Type::String, elements.collect())
}

pub(super) fn length_value(length: usize) -> Value {
    i64::try_from(length).map_or(Value::unknown(Type::Number), Value::integer)
}

/// A list, a tuple, or what will be one of them.
pub(super) fn is_ordered(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Tuple(_) | Type::Sequence(_))
}

/// The elements of a known list, set or tuple, or an unknown for each element of an unknown tuple.
pub(super) fn spread(value: &Value) -> Option<Vec<Value>> {
    match (value.elements(), &value.ty) {
        (Some(elements), _) => Some(elements.to_vec()),
        (None, Type::Tuple(tuple)) => {
            Some(tuple.elements.iter().map(|ty| Value::unknown(ty.clone()).because(value.why())).collect())
        }
        (None, _) => None,
    }
}

/// The types of the elements of a collection: none if it is known to be empty, and `Any` if it may be anything.
pub(super) fn element_types(value: &Value) -> impl Iterator<Item = &Type> {
    let is_empty = value.is_null() || value.length() == Some(0);
    value.ty.parts().chain((value.ty == Type::Any).then_some(&Type::Any)).filter(move |_| !is_empty)
}
