//! A unit's inputs, each with the place where it is written.

use std::sync::Arc;

use super::crossing::plain;
use super::frame::{Frame, Named, entries_of};
use crate::diagnostic::{Code, Diagnostic, Location, Span};
use crate::functions;
use crate::syntax::{Expr, ExprKind, Name, SourceFile};
use crate::types::{Type, Value, Why};

/// How many locals an expression is followed through.
pub const MOST_HOPS: usize = 4;

#[derive(Clone)]
pub struct Input {
    pub value: Value,
    pub file: Arc<SourceFile>,
    /// Nothing unless it is an entry of an object literal.
    pub key: Option<Span>,
    /// The entry's value, or else an expression that yields all of some inputs.
    pub span: Span,
    /// The value is all that the entry's expression yields.
    pub is_as_written: bool,
}

impl Input {
    pub fn location(&self) -> Location {
        self.file.location(self.span)
    }

    /// The expression that yields just this value.
    pub fn expr(&self) -> Option<&Expr> {
        self.file.body.expr_at(self.span).filter(|_| self.is_as_written)
    }
}

#[derive(Clone, Default)]
pub struct Inputs {
    pub entries: Named<Input>,
    /// There may be more.
    pub is_open: bool,
    /// Every key that is written, also where a later one replaces it.
    pub keys: Vec<(Name, Location)>,
    /// Every object literal that holds inputs.
    pub literals: Vec<(Arc<SourceFile>, Span)>,
}

impl Inputs {
    pub fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// `value` is that of the file's argument.
    pub fn of(frame: &Frame, value: Option<&Value>) -> Self {
        let body = &frame.file.body;
        let mut inputs = Self { is_open: body.damaged || body.blocks_of("inputs").next().is_some(), ..Self::default() };
        let Some((argument, value)) = body.attribute("inputs").zip(value) else { return inputs };
        if value.is_known() && !value.ty.is_map_like() {
            let summary = format!("`inputs` must be a map or an object, but this is {}", value.ty.describe());
            frame.run.report(Diagnostic::error(Code::TypeMismatch, frame.file.location(argument.value.span), summary));
            return Self::unknown();
        }
        inputs.gather(frame, &argument.value, Some(value), MOST_HOPS);
        inputs
    }

    /// Looks through `merge` and locals, so that one unknown part does not hide the others.
    fn gather(&mut self, frame: &Frame, expr: &Expr, value: Option<&Value>, hops: usize) {
        let expr = expr.unwrapped();
        if let Some(local) = frame.behind(expr).filter(|_| hops > 0) {
            return self.gather(frame, local, value, hops - 1);
        }
        if let ExprKind::Call(call) = &expr.kind
            && functions::name_in(call) == "merge"
            && !call.expands_last
        {
            return call.arguments.iter().for_each(|argument| self.gather(frame, argument, None, hops));
        }
        let value = value.cloned().unwrap_or_else(|| frame.peek(expr));
        if !value.is_null() && value.entries().is_none() {
            self.entries.values_mut().for_each(|input| input.value = Value::ANY.because(Why::INPUT));
            self.is_open = true;
        }
        let mut written = entries_of(expr);
        let mut add = |name: &Name, value: Value, entry: Option<(Span, Span)>| {
            let (key, span) = (entry.map(|(key, _)| key), entry.map_or(expr.span, |(_, value)| value));
            let input = Input { value, file: frame.file.clone(), key, span, is_as_written: key.is_some() };
            self.entries.insert(name.clone(), input);
        };
        for (name, part) in value.entries().into_iter().flatten() {
            add(name, part.clone().marked(value.marks), written.remove(name).map(|it| (it.key.span, it.value.span)));
        }
        let ExprKind::Object(entries) = &expr.kind else { return };
        for (name, entry) in entries.iter().filter_map(|entry| Some((entry.key.as_string()?, entry))) {
            // Beside an unknown key the object has no value, but this entry has.
            if written.contains_key(name) {
                add(name, frame.peek(&entry.value), Some((entry.key.span, entry.value.span)));
            }
            self.keys.push((name.clone(), frame.file.location(entry.key.span)));
        }
        self.literals.push((frame.file.clone(), expr.span));
    }

    /// Adds those of an included file, which these replace or are merged into.
    pub fn inherit(&mut self, parent: Self, is_deep: bool) {
        if is_deep && parent.is_open {
            let mergeable = self.entries.values_mut().filter(|input| !input.value.ty.is_primitive());
            mergeable.for_each(|input| input.value = Value::ANY.because(Why::INPUT));
        }
        for (name, mut theirs) in parent.entries {
            match self.entries.get_mut(&name) {
                Some(own) if is_deep => {
                    let merged = merged(&theirs.value, &own.value);
                    own.is_as_written &= merged == own.value;
                    own.value = merged;
                }
                Some(_) => {}
                None => {
                    if self.is_open {
                        theirs.value = Value::ANY.because(Why::INPUT);
                    }
                    self.entries.insert(name, theirs);
                }
            }
        }
        self.is_open |= parent.is_open;
        self.keys.extend(parent.keys);
        self.literals.extend(parent.literals);
    }

    /// As another file reads them.
    pub fn value(&self) -> Value {
        let entries = self.entries.iter().map(|(name, input)| (name.clone(), plain(&input.value)));
        if self.is_open || self.entries.is_empty() { Value::ANY } else { Value::object(entries.collect()) }
    }
}

/// Terragrunt's deep merge: maps are merged, lists are joined, and all else is replaced.
pub fn merged(below: &Value, above: &Value) -> Value {
    if let Some((lower, upper)) = below.entries().zip(above.entries()) {
        let over = |(key, value): &(Name, Value)| {
            (key.clone(), below.get(key).map_or_else(|| value.clone(), |lower| merged(lower, value)))
        };
        return Value::object(lower.iter().cloned().chain(upper.iter().map(over)).collect());
    }
    if let Some((lower, upper)) = below.elements().zip(above.elements()) {
        return Value::tuple([lower, upper].concat());
    }
    let is_replaced = below.is_null() || above.ty.is_primitive() && !above.is_null() && below.ty != Type::Any;
    if is_replaced { above.clone() } else { Value::ANY.because(Why::INPUT) }
}
