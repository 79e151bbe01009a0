//! String templates and their directives.

use super::loops::why_not_unrolled;
use super::{Evaluator, Fault, PartOfModule, Run, Scope};
use crate::analysis::{Cause, Finding};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::limits;
use crate::syntax::{Expr, Name, TemplatePart, TemplatePartKind};
use crate::types::{Marks, Refinement, Type, Value, Why, convert};

/// A string under construction.
struct Rendered {
    /// Nothing once any part is unknown.
    text: Option<String>,
    marks: Marks,
    why: Why,
    /// Known text came before the first unknown part.
    has_prefix: bool,
    /// Nothing unless they are wanted, and within the limit of a string.
    runs: Option<Vec<Run>>,
    /// What the runs take.
    bytes: usize,
}

impl Rendered {
    fn new(marks: Marks) -> Self {
        Self { text: Some(String::new()), marks, why: Why::NONE, has_prefix: false, runs: None, bytes: 0 }
    }

    /// For text that is evaluated but not used.
    fn discarded() -> Self {
        Self { text: None, ..Self::new(Marks::NONE) }
    }

    fn lose(&mut self, why: Why) {
        self.has_prefix |= self.text.take().is_some_and(|text| is_prefix(&text));
        self.why |= why;
    }

    fn note(&mut self, bytes: usize, run: impl FnOnce() -> Run) {
        self.bytes += bytes + size_of::<Span>();
        self.runs = self.runs.take().filter(|_| self.bytes <= limits::STRING_BYTES);
        if let Some(runs) = &mut self.runs {
            runs.push(run());
        }
    }

    fn push(&mut self, part: &str) {
        match &mut self.text {
            Some(text) if text.len() + part.len() <= limits::STRING_BYTES => text.push_str(part),
            Some(_) => self.lose(Why::UNSUPPORTED),
            None => {}
        }
    }
}

/// What follows may combine with a last letter, so Terraform does not count on that one.
fn is_prefix(text: &str) -> bool {
    !text.strip_suffix(char::is_alphanumeric).unwrap_or(text).is_empty()
}

impl Evaluator<'_> {
    pub(super) fn template(&mut self, parts: &[TemplatePart]) -> Value {
        if let [TemplatePart { kind: TemplatePartKind::Interpolation(only), .. }] = parts {
            return self.expr(only);
        }
        let mut rendered = Rendered::new(Marks::NONE);
        rendered.runs = self.runs.take();
        self.render(parts, &mut rendered);
        self.runs = rendered.runs.take();
        let refinement = match rendered.has_prefix {
            true if !self.is_exact() => Refinement::Bounded,
            false if !self.is_exact() => Refinement::Unclear,
            true => Refinement::Prefixed,
            false => Refinement::NotNull,
        };
        let unknown = || Value::unknown(Type::String).because(rendered.why).refined(refinement);
        let text = rendered.text.map_or_else(unknown, Value::string);
        self.budget.charge([&text]);
        text.marked(rendered.marks)
    }

    fn render(&mut self, parts: &[TemplatePart], rendered: &mut Rendered) {
        self.mention(parts.len());
        for part in parts {
            self.mention(std::mem::discriminant(&part.kind));
            let before = rendered.runs.as_ref().map_or(0, Vec::len);
            let is_shown = match &part.kind {
                TemplatePartKind::Literal(text) => {
                    self.mention(text);
                    rendered.push(text);
                    rendered.note(text.len(), || Run::Text(text.clone(), part.span));
                    true
                }
                TemplatePartKind::Interpolation(expr) => {
                    let value = self.operation(|this| this.interpolated(expr));
                    rendered.marks = rendered.marks.union(value.marks);
                    match value.as_str() {
                        Some(text) => rendered.push(text),
                        None => rendered.lose(value.why()),
                    }
                    let shown = value.as_str().filter(|_| !value.marks.is_secret());
                    shown
                        .inspect(|text| rendered.note(text.len(), || Run::Text(Name::clone(text), part.span)))
                        .is_some()
                }
                TemplatePartKind::If { condition, when_true, when_false } => {
                    let value = self.condition(condition);
                    rendered.marks = rendered.marks.union(value.marks);
                    for (branch, taken_if) in [(when_true, true), (when_false, false)] {
                        let runs = value.as_bool().map(|known| known == taken_if);
                        let mut discarded = Rendered::discarded();
                        let target = if runs == Some(true) { &mut *rendered } else { &mut discarded };
                        self.guarded(condition, runs, |this| this.render(branch, target));
                        rendered.marks = rendered.marks.union(discarded.marks);
                    }
                    if !value.is_known() {
                        rendered.lose(value.why());
                    }
                    value.is_known() && !value.marks.is_secret()
                }
                TemplatePartKind::For { head, body } => {
                    let collection = self.collection(&head.collection);
                    let (runs, bytes) = (rendered.runs.take(), rendered.bytes);
                    let mut turns = Rendered { runs, bytes, ..Rendered::new(collection.marks) };
                    let unrolled = self.iterate(head, part.span, &collection, |this, is_turn| {
                        let mut discarded = Rendered::discarded();
                        this.render(body, if is_turn { &mut turns } else { &mut discarded });
                        true
                    });
                    (rendered.runs, rendered.bytes) = (turns.runs, turns.bytes);
                    let text = turns.text.filter(|_| unrolled);
                    // `validate` loses the marks of a loop whose text is unknown.
                    if text.is_some() || self.is_planning() {
                        rendered.marks = rendered.marks.union(turns.marks);
                    }
                    match text {
                        Some(text) => rendered.push(&text),
                        None if unrolled => rendered.lose(turns.why),
                        None => rendered.lose(why_not_unrolled(&collection)),
                    }
                    unrolled && !collection.marks.is_secret()
                }
            };
            if !is_shown {
                rendered.runs.iter_mut().for_each(|runs| runs.truncate(before));
                rendered.note(part.span.len(), || Run::Withheld(part.clone()));
            }
        }
    }

    fn interpolated(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        if value.is_null() {
            return self.fail(Fault::Value, |this| {
                Diagnostic::error(
                    Code::TemplateValue,
                    this.at(expr.span),
                    "This is null, so it cannot be part of a string",
                )
            });
        }
        if value.ty == Type::Any {
            self.check_default_in_template(expr);
        } else if !value.ty.is_primitive() && (value.is_known() || self.is_planning()) {
            let failed =
                self.fail(Fault::Type, |this| not_text(this, expr, &format!("This is {}", value.ty.describe())));
            return failed.marked(value.marks);
        }
        if value.is_known() { convert(&value, &Type::String).unwrap_or(Value::ANY) } else { value }
    }

    /// A variable with no type is most likely given values like its default.
    fn check_default_in_template(&mut self, expr: &Expr) {
        if let Scope::Module(PartOfModule { program, .. }) = self.scope
            && let Some((root, [step])) = expr.unwrapped().as_reference()
            && root == "var"
            && let Some(default) = step.attribute().and_then(|name| program.variables.get(&name.name)?.default.as_ref())
            && (default.ty.is_list_like() || default.ty.is_map_like())
        {
            self.remark(|this| {
                not_text(this, expr, &format!("The default of this variable is {}", default.ty.describe()))
            });
        }
    }
}

fn not_text(evaluator: &Evaluator, expr: &Expr, fact: &str) -> Finding {
    let diagnostic = Diagnostic::error(
        Code::TemplateValue,
        evaluator.at(expr.span),
        format!("{fact}, so it cannot be part of a string"),
    )
    .with_detail("Pick one element, or make text of it with `join` or `jsonencode`.");
    Finding::new(diagnostic, Cause::TemplateValue { expr: expr.span })
}
