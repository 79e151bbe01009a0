//! What a template renders to, piece by piece: for the check that it parses, and for an editor.

use std::sync::Arc;

use super::{Evaluator, Fault, Scope};
use crate::analysis::notes::Notes;
use crate::analysis::program::{Part, Placed};
use crate::analysis::uses::for_each_use;
use crate::analysis::{FileTables, Reference, Target, TemplateFile};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::functions::{CallError, Function, Notation, Sketch};
use crate::syntax::{Call, ExprKind, Name, TemplatePart};
use crate::types::{self, Phase, Value};

/// A stretch of the result.
pub enum Run {
    Text(Name, Span),
    /// What it gives is unknown or secret.
    Withheld(TemplatePart),
}

/// A function that reads the result of the call with these parentheses.
#[derive(Clone, Copy)]
pub struct Decoder {
    pub function: &'static Function,
    pub notation: Notation,
    pub of: Span,
}

impl Decoder {
    pub fn of(function: &'static Function, call: &Call) -> Option<Self> {
        let ExprKind::Call(inner) = &call.arguments.first().filter(|_| function.decodes)?.unwrapped().kind else {
            return None;
        };
        Some(Self { function, notation: Notation::decoded_by(function)?, of: inner.parentheses })
    }
}

impl Evaluator<'_> {
    /// Whether the rendered text parses, as far as can be told. `at` is the path in the call.
    pub(super) fn check_notation(
        &mut self,
        file: &TemplateFile,
        (rendered, runs): (&Value, Option<Vec<Run>>),
        (notation, decoder): (Notation, Option<Decoder>),
        at: Span,
    ) -> bool {
        let decode = |(decoder, _): (Decoder, _)| {
            decoder.function.call_reading(std::slice::from_ref(rendered), self.phase, self.files())
        };
        let refusal = match decoder.zip(rendered.as_str()).map(decode) {
            Some(Err(CallError::Undecodable { at, message })) => Some((at, message)),
            Some(_) => return true,
            None => None,
        };
        let (sketch, text) = (sketch(file, runs), &*file.source.text);
        let flaw = sketch.flaw(notation, text).filter(|flaw| decoder.is_some() || !flaw.may_be_meant);
        // A decoder refuses more than the grammar does, such as a second document.
        let refused = refusal.as_ref().map(|(at, message)| {
            (sketch.source_at(*at, text), message.split_once(": ").map_or(&**message, |(_, it)| it).to_owned())
        });
        let Some((span, problem)) = flaw.map(|flaw| (flaw.span, flaw.problem)).or(refused) else { return true };
        let word = |this: &Self| {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            let summary = format!("The template `{name}` does not render to valid {notation}: {problem}");
            let encoder = if notation == Notation::Json { "jsonencode" } else { "yamlencode" };
            Diagnostic::error(Code::RenderedSyntax, this.at(at), summary)
                .with_detail(format!("`{encoder}` writes any value so that it parses."))
                .lying_in_template(file.source.location(span))
        };
        if refusal.is_some() {
            self.fail(Fault::Value, word);
        } else if self.is_exact() {
            self.warn_of_instance(word);
        } else {
            self.remark(word);
        }
        false
    }

    /// For a template outside any analysis, with each of its names in scope.
    fn of_template<'a>(file: &TemplateFile, names: &Value, notes: Option<&'a mut Notes>) -> Evaluator<'a> {
        let new = Evaluator::new(Scope::Template, Phase::Plan, file.path.clone());
        let mut evaluator = Evaluator { slot: Some(0), ..new }.recording(notes).quietly();
        let unused =
            keys_of(names).into_iter().flatten().filter(|key| !file.uses(key)).map(|key| (key, Span::default()));
        for (name, definition) in file.names.iter().map(|name| (&name.name, name.span)).chain(unused) {
            let value = types::attribute(names, name).unwrap_or(Value::ANY);
            evaluator.bind(name, value, definition, file.template().span);
        }
        evaluator.given = evaluator.bound.drain(..).collect();
        evaluator
    }
}

/// The names that a template is given, if all are known.
pub fn keys_of(names: &Value) -> Option<Vec<&Name>> {
    match (&names.ty, names.entries()) {
        (types::Type::Object(object), _) => Some(object.fields.iter().map(|field| &field.name).collect()),
        (_, entries) => Some(entries?.iter().map(|(key, _)| key).collect()),
    }
}

fn sketch(file: &TemplateFile, runs: Option<Vec<Run>>) -> Sketch {
    let Some(runs) = runs.filter(|runs| !runs.is_empty()) else { return Sketch::of(file.template(), &|_| None) };
    let mut sketch = Sketch::default();
    for run in runs {
        match run {
            Run::Text(text, source) => sketch.push(&text, source),
            Run::Withheld(part) => sketch.draw(&[part], &|_| None),
        }
    }
    sketch
}

impl TemplateFile {
    /// What an analysis would learn of it. Each of `names` is a binding for the whole text, defined by its first use.
    pub fn tables(&self, names: &Value) -> FileTables {
        let mut notes = Notes::default();
        Evaluator::of_template(self, names, Some(&mut notes)).expr(self.template());
        let firsts: rustc_hash::FxHashMap<&Name, Span> = self.names.iter().map(|it| (&it.name, it.span)).collect();
        for_each_use(self.template(), &mut Vec::new(), &mut |found| {
            let target = Target::Binding(found.binding.unwrap_or_else(|| firsts[found.root]));
            notes.of(0).references.push(Reference { span: found.root_span, whole: found.root_span, target });
        });
        let placed = Placed { part: Arc::new(Part { notes, ..Part::default() }), shift: 0, reads: Vec::new() };
        FileTables::of_parts(&[placed], 1).remove(0)
    }

    /// What the expression at a span yields. Nothing in it rests on a secret.
    pub fn value_at(&self, names: &Value, span: Span) -> Option<Value> {
        self.tables(&without_secrets(names)).value(span).cloned()
    }

    /// The rendered text, in which what is unknown or rests on a secret stays as it is written.
    pub fn preview(&self, names: &Value) -> String {
        const MOST_LINES: usize = 10_000;
        let mut evaluator = Evaluator::of_template(self, &without_secrets(names), None);
        evaluator.budget = super::Budget::of_instance(crate::limits::MODULE_ELEMENTS);
        evaluator.runs = (!self.is_one_value()).then(Vec::new);
        let value = evaluator.expr(self.template());
        let shown = |run: &Run| match run {
            Run::Text(text, _) => text.to_string(),
            Run::Withheld(part) => self.source.slice(part.span).to_owned(),
        };
        match (evaluator.runs.filter(|runs| !runs.is_empty()), value.as_str()) {
            (Some(runs), _) => runs.iter().map(shown).collect(),
            _ if !value.is_wholly_known() || value.deep_marks().is_secret() => self.source.text.to_string(),
            (None, Some(text)) => text.to_string(),
            (None, None) => value.pretty(MOST_LINES),
        }
    }
}

/// Nothing can be computed from what is left, not even by `nonsensitive`.
fn without_secrets(value: &Value) -> Value {
    match (value.marks.is_secret(), value.deep_marks().is_secret()) {
        (true, _) => Value::unknown(value.ty.clone()).marked(value.marks),
        (false, true) => value.with_parts(|_, part| without_secrets(part)),
        (false, false) => value.clone(),
    }
}
