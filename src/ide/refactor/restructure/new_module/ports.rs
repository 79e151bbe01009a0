//! The values that cross the border of the new module, as its variables or as its outputs.

use indexmap::IndexMap;

use crate::analysis::{Analysis, Target};
use crate::diagnostic::Span;
use crate::ide::navigate::subject;
use crate::ide::place;
use crate::ide::refactor::calls;
use crate::ide::refactor::guards::is_lazy;
use crate::ide::refactor::restructure::mentions::Mention;
use crate::ide::refactor::restructure::{spelt, stem};
use crate::module::{RESERVED_VARIABLES, Repetition};
use crate::rewrite::{Rewrite, fresh_name};
use crate::syntax::{Expr, ExprKind, Name, Step, StepKind, is_identifier};
use crate::types::{Marks, Type, Value};

/// How much a draft risks for the sake of code that reads well. The gate tells whether it may.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Only the attributes that are read cross the border, and collections get the types that people write.
    Narrow,
    /// Repeated objects cross it whole, and no collection is converted.
    Whole,
}

pub struct Port {
    pub name: String,
    /// Nothing for `path.module`.
    pub target: Option<Target>,
    /// In the general view.
    pub ty: Type,
    pub marks: Marks,
    /// It is never a null that has no type.
    pub keeps_type: bool,
    /// No reader would notice if it were converted to a type that fits it.
    pub may_convert: bool,
}

pub struct Ports<'a> {
    analysis: &'a Analysis,
    manner: Manner,
    /// The call whose outputs they are. Nothing for variables.
    call: Option<&'a str>,
    /// By the expression that gives each its value.
    pub all: IndexMap<String, Port>,
    names: rustc_hash::FxHashSet<String>,
}

/// The attribute that a reference goes on to, and the text to drop once that is part of the port.
struct Cut<'m> {
    attribute: &'m Name,
    dropped: Span,
}

impl<'a> Ports<'a> {
    pub fn new(analysis: &'a Analysis, manner: Manner, call: Option<&'a str>) -> Self {
        let names = RESERVED_VARIABLES.iter().map(ToString::to_string).collect();
        Self { analysis, manner, call, all: IndexMap::new(), names }
    }

    /// Has a reference read a port in place of its target. An instance key stays with the reader, since the port is
    /// evaluated even where the reader is not.
    pub fn lead<'r>(&mut self, rewrite: Rewrite<'r>, mention: &Mention<'_>, may_convert: bool) -> Rewrite<'r> {
        let (target, address) = (mention.target, spelt(mention.target));
        let declaration = subject::declaration(&self.analysis.inputs.module, target);
        let repetition = declaration.filter(|_| !matches!(target, Target::Variable(_))).map(|it| it.repetition());
        let whole = self.analysis.value_of(target).unwrap_or(Value::ANY);
        let instance = whole.ty.element().filter(|_| repetition != Some(Repetition::Single)).unwrap_or(&whole.ty);
        let field = |name: &Name| if let Type::Object(object) = instance { object.field(name) } else { None };
        let may_be_null = declaration
            .is_some_and(|it| it.block.body.blocks_of("lifecycle").any(|it| it.body.attribute("enabled").is_some()));
        let is_tried = place::expressions(&mention.nodes).any(is_lazy);
        let cut = repetition.filter(|it| !may_be_null && (*it == Repetition::Single || self.manner == Manner::Narrow));
        let cut = cut.and_then(|it| Cut::of(mention.rest, it)).filter(|it| !is_tried || field(it.attribute).is_some());

        let (mut value, mut name, mut ty, mut marks) =
            (address.clone(), stem(target), whole.ty.clone(), whole.deep_marks());
        if let Some(Cut { attribute, .. }) = cut {
            let (of_one, plural) = (field(attribute).map_or(Type::Any, |it| it.ty.clone()), plural(attribute));
            marks = whole.get(attribute).map_or(whole.marks, Value::deep_marks);
            marks.sensitive |= field(attribute).is_some_and(|it| it.sensitive);
            (value, name, ty) = match repetition {
                Some(Repetition::Count) => {
                    (format!("{address}[*].{attribute}"), joined(&name, &plural), Type::sequence(of_one))
                }
                Some(Repetition::ForEach) => (
                    format!("{{ for key, instance in {address} : key => instance.{attribute} }}"),
                    joined(&name, &plural),
                    Type::mapping(of_one),
                ),
                _ => (format!("{address}.{attribute}"), joined(&name, attribute), of_one),
            };
        }
        let local = if let Target::Local(name) = target { self.analysis.inputs.module.locals.get(name) } else { None };
        let keeps_type = local.is_none_or(|it| !may_be_untyped_null(&it.node.value, &whole));
        let port = Port { name, target: Some(target.clone()), ty, marks, keeps_type, may_convert };
        let rewrite = cut.into_iter().fold(rewrite, |rewrite, cut| rewrite.replace(cut.dropped, ""));
        self.add(rewrite, mention.whole, value, port)
    }

    /// It would name the new folder there.
    pub fn lead_module_path<'r>(&mut self, rewrite: Rewrite<'r>, reference: Span) -> Rewrite<'r> {
        let (name, ty, marks) = ("base_path".into(), Type::String, Marks::NONE);
        let port = Port { name, target: None, ty, marks, keeps_type: true, may_convert: true };
        self.add(rewrite, reference, "path.module".into(), port)
    }

    fn add<'r>(&mut self, rewrite: Rewrite<'r>, reference: Span, value: String, port: Port) -> Rewrite<'r> {
        let may_convert = port.may_convert && self.manner == Manner::Narrow;
        let port = self.all.entry(value).or_insert_with(|| {
            let short = self.call.and_then(|call| port.name.strip_prefix(call)?.strip_prefix('_'));
            let wanted = short.filter(|it| is_identifier(it) && !self.names.contains(*it)).unwrap_or(&port.name);
            let name = fresh_name(wanted, |name| self.names.contains(name));
            self.names.insert(name.clone());
            Port { name, ..port }
        });
        port.may_convert &= may_convert;
        let owner = self.call.map_or("var".to_owned(), |call| format!("module.{call}"));
        rewrite.replace(reference, format!("{owner}.{}", port.name))
    }
}

impl<'m> Cut<'m> {
    fn of(steps: &'m [Step], repetition: Repetition) -> Option<Self> {
        let (step, dropped) = match (repetition, steps) {
            (Repetition::Single, [step, ..]) => (step, step.span),
            (Repetition::Count, [Step { span, kind: StepKind::Splat { each, .. } }, ..]) => match &each[..] {
                [only] => (only, *span),
                _ => each.first().map(|first| (first, first.span))?,
            },
            (_, [Step { kind: StepKind::Splat { .. }, .. }, ..]) => return None,
            (_, [_, step, ..]) => (step, step.span),
            _ => return None,
        };
        let (attribute, _) = place::step_key(step).filter(|(name, _)| is_identifier(name))?;
        Some(Self { attribute, dropped })
    }
}

/// The general view gives `try(text, null)` the type of the text.
fn may_be_untyped_null(expr: &Expr, value: &Value) -> bool {
    let expr = expr.unwrapped();
    let hands_on = expr.as_reference().is_some()
        || matches!(expr.kind, ExprKind::Conditional(_) | ExprKind::Traversal(..))
        || is_lazy(expr)
        || calls(expr, &["lookup", "one", "element", "sensitive", "nonsensitive"]);
    hands_on && !value.is_known()
}

/// `vpc_id`, and not `vpc_vpc_id`.
fn joined(stem: &str, attribute: &str) -> String {
    if attribute.starts_with(stem) { attribute.to_owned() } else { format!("{stem}_{attribute}") }
}

fn plural(word: &str) -> String {
    if word.ends_with('s') { word.to_owned() } else { format!("{word}s") }
}
