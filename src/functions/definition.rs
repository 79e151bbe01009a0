//! A built-in function, how it is called, and the words that the families define theirs with.

use super::call::{Call, Outcome};
use super::signature::all_marks;
use super::{CallError, Files, NoFiles, Parameter, Signature};
use crate::types::{Marks, Name, Phase, Refinement, Type, Value, Why, common};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    Both,
    OpenTofuOnly,
    /// `list` and `map`, which every call rejects.
    Removed,
}

/// How a function takes its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Values,
    /// Lazily: it yields the first that does not fail.
    FirstSuccess,
    /// Lazily: it tells whether its argument fails.
    Test,
    /// A value, and a type constraint.
    ValueAndType,
    /// The path of a template, and its variables.
    TemplatePath,
    /// The text of a template, and its variables.
    TemplateText,
}

pub struct Function {
    pub name: &'static str,
    pub signature: Signature,
    pub availability: Availability,
    pub form: Form,
    /// Each call gives another result, so a plan does not know it.
    pub is_impure: bool,
    /// Code asks with it what shape a value has, before it relies on that shape.
    pub is_probing: bool,
    pub reads_files: bool,
    /// It reads a document from the text in its first argument.
    pub decodes: bool,
    /// It reads a notation from a string, such as a pattern or a date.
    parses_text: bool,
    /// The argument whose elements show in the result.
    pub shows: Option<usize>,
    /// Where the result has the elements of all arguments: whether one is of the right kind, and the kind of result.
    joins: Option<Joining>,
    rule: Rule,
    marking: Marking,
    /// From this position on, an argument of unknown type does not end the call in `validate`.
    sees_any_from: usize,
    /// `validate` converts the arguments only once all are known.
    converts_late: bool,
}

type Joining = (fn(&Type) -> bool, fn(Type) -> Type);

enum Rule {
    /// The result is never known.
    Opaque,
    /// Runs when every argument is wholly known.
    Fold(fn(&Call<'_>) -> Outcome),
    /// Runs on any arguments.
    Infer(fn(&Call<'_>) -> Outcome),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marking {
    /// A mark anywhere in an argument marks the whole result.
    Deep,
    /// The result takes the marks of the arguments themselves, and their parts keep their own.
    Shallow,
    /// As `Shallow`, but `validate` loses the marks while an argument is unknown.
    OnceKnown,
    /// The rule sees to it.
    ByRule,
}

impl Function {
    /// In the validate view the result is never more precise than Terraform's, and never a `Sequence` or `Mapping`.
    /// For `try` and `can` the caller passes only the arguments that did not fail.
    /// For `convert` it passes, as the second argument, an unknown whose type is the constraint.
    /// Functions that read files, clocks or random numbers return an unknown of the right type.
    pub fn call(&self, arguments: &[Value], phase: Phase) -> Result<Value, CallError> {
        self.call_reading(arguments, phase, &NoFiles)
    }

    pub fn call_reading(&self, arguments: &[Value], phase: Phase, files: &dyn Files) -> Result<Value, CallError> {
        let result = self.result(arguments, phase, files)?.or_because(|| self.why_unknown(arguments));
        Ok(if result.refinement() == Some(Refinement::Bare) { result.refined(Refinement::Unclear) } else { result })
    }

    fn why_unknown(&self, arguments: &[Value]) -> Why {
        let passed: Why = arguments.iter().map(Value::passed_why).collect();
        match self.rule {
            _ if self.is_impure => passed | Why::AFTER_APPLY,
            _ if self.reads_files => passed | Why::INPUT,
            Rule::Opaque => passed | Why::UNSUPPORTED,
            _ if passed == Why::NONE => Why::UNSUPPORTED,
            Rule::Fold(_) | Rule::Infer(_) => passed,
        }
    }

    /// The type of the result in a plan, where the last argument is expanded into an unknown number of them.
    pub fn uncounted_result(&self, written: &[Value]) -> Option<Type> {
        let Some((is_joinable, joined)) = self.joins else {
            return Some(self.signature.result.clone()).filter(Type::is_primitive);
        };
        let (last, others) = written.split_last()?;
        let element = last.ty.iterated()?;
        let types = || others.iter().map(|other| &other.ty).chain([&element]);
        types().all(is_joinable).then(|| joined(common(types().flat_map(|ty| ty.parts()))))
    }

    /// Whether the failure of an argument is no failure of the call.
    pub fn is_lazy(&self) -> bool {
        matches!(self.form, Form::FirstSuccess | Form::Test)
    }

    /// Whether Terraform may refuse a call that gave `result` here. It is stricter in some corners, and may know more.
    pub fn may_fail_unseen(&self, arguments: &[Value], result: &Value) -> bool {
        // The call round it may refuse a type that only Terraform knows.
        let loses_type = result.ty == Type::Any && arguments.iter().all(|it| it.ty != Type::Any);
        self.reads_files
            || self.form == Form::TemplateText
            || loses_type
            || result.own_why().contains(Why::UNSUPPORTED) && result.ty != Type::Any
            || arguments.iter().any(|it| is_unusual(it) || self.parses_text && it.as_str().is_some())
    }

    fn result(&self, arguments: &[Value], phase: Phase, files: &dyn Files) -> Result<Value, CallError> {
        let is_deferred = self.converts_late && phase == Phase::Validate && !arguments.iter().all(Value::is_known);
        if is_deferred && arguments.len() == self.signature.parameters.len() {
            let known = arguments.iter().filter(|argument| argument.is_wholly_known());
            return Ok(Value::ANY.marked(known.map(Value::deep_marks).fold(Marks::NONE, Marks::union)));
        }
        let mut arguments = self.signature.convert(arguments)?;
        let marks = match self.marking {
            Marking::Deep => all_marks(&arguments, Value::deep_marks),
            Marking::OnceKnown if phase == Phase::Validate && !arguments.iter().all(Value::is_known) => Marks::NONE,
            Marking::Shallow | Marking::OnceKnown => all_marks(&arguments, |argument| argument.marks),
            Marking::ByRule => Marks::NONE,
        };
        let blind = if phase == Phase::Validate { self.sees_any_from } else { 0 };
        if let Some(untyped) = arguments.iter().take(blind).position(|argument| argument.ty == Type::Any) {
            self.signature.refuse_nulls(&arguments[..=untyped])?;
            return Ok(Value::ANY.marked(if self.marking == Marking::Deep { marks } else { Marks::NONE }));
        }
        self.signature.refuse_nulls(&arguments)?;
        if self.marking == Marking::Deep && marks != Marks::NONE {
            arguments = arguments.iter().map(|argument| argument.without_marks(marks)).collect();
        }
        let call = Call { arguments: &arguments, phase, marks, result: &self.signature.result, files };
        let compute = || match self.rule {
            Rule::Infer(rule) => rule(&call),
            Rule::Fold(rule) if call.is_wholly_known() => rule(&call),
            Rule::Fold(_) | Rule::Opaque => call.unknown(),
        };
        let result = match arguments.first().filter(|_| self.decodes).and_then(Value::as_str) {
            Some(text) => files.decoded(self.name, text, &compute),
            None => compute(),
        };
        // The conversion of an argument may have lost what was known of it.
        Ok(result?.or_because(|| self.why_unknown(&arguments)).marked(marks))
    }

    pub fn documentation_url(&self) -> String {
        let page = if self.name == "index" { "index_function" } else { self.name };
        match self.availability {
            Availability::OpenTofuOnly => format!("https://opentofu.org/docs/language/functions/{page}/"),
            _ => format!("https://developer.hashicorp.com/terraform/language/functions/{page}"),
        }
    }

    pub(super) fn takes(mut self, name: &'static str, ty: Type) -> Function {
        self.signature.parameters.push(Parameter { name: Name::new_static(name), ty, allows_null: false });
        self
    }

    pub(super) fn takes_strings<const N: usize>(self, names: [&'static str; N]) -> Function {
        names.into_iter().fold(self, |function, name| function.takes(name, Type::String))
    }

    pub(super) fn takes_many(mut self, name: &'static str, ty: Type) -> Function {
        self.signature.variadic = Some(Parameter { name: Name::new_static(name), ty, allows_null: false });
        self
    }

    /// Lets the last parameter take null.
    pub(super) fn or_null(mut self) -> Function {
        if let Some(last) = self.signature.variadic.as_mut().or(self.signature.parameters.last_mut()) {
            last.allows_null = true;
        }
        self
    }

    /// Lets the last parameter take a value of unknown type.
    pub(super) fn sees_any(self) -> Function {
        let sees_any_from = self.signature.parameters.len() - usize::from(self.signature.variadic.is_none());
        Function { sees_any_from, ..self }
    }

    pub(super) fn form(self, form: Form) -> Function {
        Function { form, ..self }
    }

    pub(super) fn impure(self) -> Function {
        Function { is_impure: true, ..self }
    }

    pub(super) fn probing(self) -> Function {
        Function { is_probing: true, ..self }
    }

    pub(super) fn reading_files(self) -> Function {
        Function { reads_files: true, ..self }
    }

    pub(super) fn decoding(self) -> Function {
        Function { decodes: true, ..self }
    }

    pub(super) fn parsing_text(self) -> Function {
        Function { parses_text: true, ..self }
    }

    pub(super) fn showing(self, argument: usize) -> Function {
        Function { shows: Some(argument), ..self }
    }

    pub(super) fn joining(self, is_joinable: fn(&Type) -> bool, joined: fn(Type) -> Type) -> Function {
        Function { joins: Some((is_joinable, joined)), ..self }
    }

    pub(super) fn converts_late(self) -> Function {
        Function { converts_late: true, ..self }
    }

    pub(super) fn marking(self, marking: Marking) -> Function {
        Function { marking, ..self }
    }

    pub(super) fn available(self, availability: Availability) -> Function {
        Function { availability, ..self }
    }

    pub(super) fn folds(self, rule: fn(&Call<'_>) -> Outcome) -> Function {
        Function { rule: Rule::Fold(rule), ..self }
    }

    pub(super) fn infers(self, rule: fn(&Call<'_>) -> Outcome) -> Function {
        Function { rule: Rule::Infer(rule), ..self }
    }
}

/// Null, a structure with a part of no type, and what Terraform may know more of.
pub fn is_unusual(argument: &Value) -> bool {
    match argument.is_known() {
        true => argument.is_null() || argument.ty.contains_any() && argument.length() != Some(0),
        false => argument.ty != Type::Any && argument.passed_why().contains(Why::UNSUPPORTED),
    }
}

/// A function with no parameters yet, whose result is never known.
pub(super) fn define(name: &'static str, result: Type, summary: &'static str) -> Function {
    Function {
        name,
        signature: Signature { parameters: Vec::new(), variadic: None, result, summary: Name::new_static(summary) },
        availability: Availability::Both,
        form: Form::Values,
        is_impure: false,
        is_probing: false,
        reads_files: false,
        decodes: false,
        parses_text: false,
        shows: None,
        joins: None,
        rule: Rule::Opaque,
        marking: Marking::Deep,
        sees_any_from: usize::MAX,
        converts_late: false,
    }
}

/// A function from one string to another.
pub(super) fn define_text(name: &'static str, parameter: &'static str, summary: &'static str) -> Function {
    define(name, Type::String, summary).takes(parameter, Type::String)
}
