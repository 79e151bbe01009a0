//! References, attributes, indexes and splats.

use super::loops::why_not_unrolled;
use super::{Evaluator, Fault, NodeValue, Scope, Voice};
use crate::analysis::program::{Meaning, Resolution};
use crate::analysis::uses::spelt;
use crate::analysis::words::{self, suggestions};
use crate::analysis::{Cause, Finding, Target};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::{Expr, Name, Step, StepKind};
use crate::types::{self, AccessError, Refinement, Type, Value, Why};

impl<'a> Evaluator<'a> {
    pub(super) fn traversal(&mut self, base: &Expr, steps: &[Step]) -> Value {
        match base.as_variable() {
            Some(root) => self.reference(root, base.span, steps),
            None => {
                let value = self.expr(base);
                self.follow(value, base.span, steps)
            }
        }
    }

    fn resolution(&self, reference: Span) -> Option<&'a Resolution> {
        let Scope::Module(of) = self.scope else { return None };
        of.part.resolution((self.slot?, reference.start))
    }

    /// Whether binding has reported the reference that starts here.
    pub(super) fn is_rejected(&self, reference: Span) -> bool {
        self.resolution(reference).is_some_and(|resolution| resolution.is_rejected)
    }

    pub(super) fn reference(&mut self, root: &Name, root_span: Span, steps: &[Step]) -> Value {
        let resolution = self.resolution(root_span);
        let bound = self.bound.iter().rev().find(|(name, _)| name == root).map(|(_, value)| value);
        let (found, taken) = match (bound.or_else(|| self.given.get(root)), self.scope, resolution.zip(self.env)) {
            (Some(value), ..) => (value.clone().into(), 0),
            (_, Scope::Constant, _) => return self.reference_in_constant(root, root_span, steps),
            (_, Scope::Rule(variables), _) => match spelt(root, steps).map(|spelt| spelt.target) {
                Some(Target::Variable(name)) => (variables.get(&name).cloned().unwrap_or(Value::ANY).into(), 1),
                _ => (NodeValue::default(), 0),
            },
            (_, Scope::Dialect(dialect), _) => match dialect.read(root, root_span, steps) {
                Ok((value, taken)) => (value.into(), taken),
                Err(finding) => return self.fail(Fault::Value, |_| *finding),
            },
            (_, Scope::Module(of), Some((resolution, env))) => {
                let found = match resolution.meaning {
                    Meaning::Nothing => NodeValue::default(),
                    Meaning::BuiltIn(name) => env.built_in(name).into(),
                    Meaning::Own => self.yielded.clone(),
                    Meaning::Dependency(position) => env.read(of.reads[position], resolution.output.as_ref()),
                    Meaning::Unordered(node) => env.read(node, resolution.output.as_ref()),
                };
                (found, resolution.steps)
            }
            _ => (NodeValue::default(), 0),
        };
        let (base, rest) =
            (steps[..taken].last().map_or(root_span, |step| root_span.cover(step.span)), &steps[taken..]);
        self.record(base, &found.value);
        if resolution.is_some_and(|it| it.is_rejected) || !self.has_instance(&found, base, rest) {
            // It still gets its types as far as they go, for hover and for fixes.
            self.perhaps(Voice::Quiet, |this| this.follow(found.value, base, rest));
            return Value::ANY;
        }
        let value = self.follow(found.value, base, rest);
        self.witness(rest.last().map_or(base, |step| base.cover(step.span)), &value);
        value
    }

    fn reference_in_constant(&mut self, root: &Name, root_span: Span, steps: &[Step]) -> Value {
        let span = steps.last().map_or(root_span, |step| root_span.cover(step.span));
        self.fail(Fault::Type, |this| {
            let diagnostic = Diagnostic::error(
                Code::ConstantRequired,
                this.at(span),
                "Only a constant is allowed here, not a reference",
            );
            if steps.is_empty() {
                let diagnostic = diagnostic.with_detail(format!("If `{root}` is meant as text, put it in quotes."));
                Finding::new(diagnostic, Cause::BareWord { expr: span })
            } else {
                diagnostic.into()
            }
        })
    }

    /// Checks the first step against the instances that there will be.
    fn has_instance(&mut self, instances: &NodeValue, base: Span, steps: &[Step]) -> bool {
        let (Some(repeated_by), Some(step)) = (&instances.repeated_by, steps.first()) else { return true };
        let before = self.failures;
        let is_attribute = |name: &Name| matches!(instances.value.ty.element(), Some(Type::Object(object)) if object.field(name).is_some());
        let is_keyed = repeated_by.ty != Type::Number;
        match &step.kind {
            StepKind::Index { key, .. } if repeated_by.is_wholly_known() => {
                let value = self.for_one_turn(|this| this.perhaps(Voice::Quiet, |this| this.expr(key)));
                self.check_instance_key(repeated_by, key, &value);
            }
            StepKind::Splat { each, .. }
                if is_keyed && each.first().and_then(Step::attribute).is_some_and(|name| is_attribute(&name.name)) =>
            {
                self.fail(Fault::Type, |this| {
                    let summary = "`for_each` makes a map of instances, and `[*]` does not go through a map";
                    let diagnostic = Diagnostic::error(Code::InvalidIndex, this.at(step.span), summary)
                        .with_detail("Take the instances with `values(...)` first.");
                    Finding::new(diagnostic, Cause::Access { base, step: step.span, on: instances.value.ty.clone() })
                });
            }
            StepKind::Attribute(name) if is_keyed && is_attribute(&name.name) && !has_key(repeated_by, &name.name) => {
                self.fail(Fault::Type, |this| {
                    words::missing_instance_key(this.at(base), crate::module::Repetition::ForEach)
                });
            }
            _ => {}
        }
        self.failures == before
    }

    fn check_instance_key(&mut self, repeated_by: &Value, key: &Expr, value: &Value) {
        let as_integer = |value: &Value| value.as_number()?.as_i64();
        if let Some((count, index)) = as_integer(repeated_by).zip(as_integer(value)) {
            // A count of 0 is how a resource is switched off, and its readers with it.
            if count > 0 && index >= count {
                self.fail(Fault::Value, |this| {
                    let summary = format!("There is no instance {index}: `count` is {count}");
                    Diagnostic::error(Code::InvalidIndex, this.at(key.span), summary)
                });
            }
        } else if let Some(name) = types::convert(value, &Type::String).ok().and_then(|key| key.as_str().cloned())
            && repeated_by.size() > 1
            && !value.marks.sensitive
            && !has_key(repeated_by, &name)
        {
            self.fail(Fault::Value, |this| {
                let keys: Vec<Name> =
                    repeated_by.pairs().into_iter().flatten().filter_map(|(key, _)| key.as_str().cloned()).collect();
                let nearest = if key.as_string().is_some() { suggestions(&name, &keys) } else { Vec::new() };
                words::unknown_name(
                    Code::InvalidIndex,
                    this.at(key.span),
                    format!("`for_each` makes no instance `{name}`"),
                    nearest,
                )
            });
        }
    }

    fn follow(&mut self, mut value: Value, mut base: Span, steps: &[Step]) -> Value {
        for (taken, step) in (1..).zip(steps) {
            value = self.named_step(&value, |this| {
                this.step(&value, base, step).unwrap_or_else(|error| this.refuse_access(&value, base, step, &error))
            });
            base = base.cover(step.span);
            // The last ends where the splat or the expression round it does, which has its own value to show.
            if taken < steps.len() { self.record(base, &value) } else { self.tabulate(base, &value) }
        }
        value
    }

    fn step(&mut self, value: &Value, base: Span, step: &Step) -> Result<Value, AccessError> {
        match &step.kind {
            StepKind::Attribute(name) if name.name.is_empty() => Ok(Value::ANY),
            StepKind::Attribute(name) => {
                // The same as the index with that key.
                if self.naming.is_some() {
                    self.mention_value(&Value::string(name.name.clone()));
                }
                types::attribute(value, &name.name)
            }
            StepKind::Index { key, .. } => {
                let key = self.expr(key);
                if self.speculates() { types::planned_index(value, &key) } else { types::index(value, &key) }
            }
            StepKind::Splat { each, .. } => {
                self.mention(each.len());
                Ok(self.splat(value, base, step, each))
            }
        }
    }

    fn refuse_access(&mut self, value: &Value, base: Span, step: &Step, error: &AccessError) -> Value {
        self.witness(base, value);
        let word = |this: &Self| words::access(&this.path, base, step, &value.ty, error);
        let fault = match (error, &value.ty) {
            (AccessError::NoSuchKey(name), Type::Object(object)) => {
                if let Some(provider) = self.env.and_then(|env| env.uncertain_source(object)) {
                    let known = object.fields.iter().map(|field| &field.name);
                    let finding = (self.voice != Voice::Quiet && !self.is_exact())
                        .then(|| word(self).if_lacked_by(Some(&provider), name, known, &|_| false));
                    self.findings.extend(finding.flatten());
                    return Value::ANY;
                }
                let is_misspelt = || !suggestions(name, object.fields.iter().map(|field| &field.name)).is_empty();
                if value.is_known() && self.voice == Voice::TypesOnly && !is_misspelt() {
                    Fault::Value
                } else {
                    Fault::Type
                }
            }
            (AccessError::WrongShape | AccessError::BadKey(_), _) => Fault::Type,
            _ => Fault::Value,
        };
        self.fail(fault, word)
    }

    fn splat(&mut self, source: &Value, base: Span, step: &Step, each: &[Step]) -> Value {
        // What the steps are taken from ends where the first of them starts.
        let item = Span { start: base.start, end: each.first().map_or(step.span.end, |first| first.span.start) };
        let is_sequence = source.ty.is_list_like();
        if source.is_null() {
            if !is_sequence {
                return Value::tuple(Vec::new()).marked(source.marks);
            }
            return self
                .fail(Fault::Value, |this| words::access(&this.path, base, step, &source.ty, &AccessError::Null));
        }
        let element = if is_sequence { source.ty.iterated().unwrap_or(Type::Any) } else { source.ty.clone() };
        let of_any = |this: &mut Self| {
            let element = Value::unknown(element.clone()).because(source.why());
            this.tabulate(item, &element);
            this.follow(element, item, each)
        };
        let items = match (&source.ty, source.elements()) {
            (_, Some(elements)) if !elements.is_empty() && self.budget.take_turns(elements.len()) => elements.to_vec(),
            (Type::Tuple(tuple), _) if self.budget.take_turns(tuple.elements.len()) => {
                tuple.elements.iter().map(|ty| Value::unknown(ty.clone()).because(source.why())).collect()
            }
            _ if !is_sequence && source.is_known() => vec![source.clone()],
            (Type::Tuple(_), _) => return Value::ANY.marked(source.marks),
            _ => {
                let before = self.failures;
                let element = of_any(self);
                let marks = source.marks.union(self.exposed_marks(step.span, &element));
                let result = match &source.ty {
                    _ if self.failures != before => Value::FAILED,
                    Type::List(_) | Type::Set(_) if source.elements().is_some_and(<[_]>::is_empty) => {
                        Value::list(element.ty, Vec::new())
                    }
                    Type::List(_) | Type::Set(_) => Value::unknown(Type::list(element.ty)),
                    _ if self.speculates() => Value::unknown(Type::sequence(element.ty)),
                    _ => Value::ANY,
                };
                // Terraform wraps an unknown in a tuple if it can tell that it is not null.
                let may_be_wrapped = !is_sequence && source.refinement() != Some(Refinement::Bare);
                let result = if may_be_wrapped { result.because(Why::UNSUPPORTED) } else { result };
                return result.because(why_not_unrolled(source)).marked(marks);
            }
        };
        if self.table().is_some() {
            self.perhaps(Voice::Quiet, of_any);
        }
        let before = self.failures;
        let follow = |value| {
            let has_failed = self.is_exact() && self.failures != before;
            (!has_failed).then(|| self.for_one_turn(|this| this.follow(value, item, each)))
        };
        let results: Vec<Value> = items.into_iter().map_while(follow).collect();
        let result = match (&source.ty, results.first()) {
            _ if self.failures != before => Value::FAILED,
            (Type::List(_) | Type::Set(_), Some(first)) if results.iter().all(|result| result.ty == first.ty) => {
                Value::list(first.ty.clone(), results)
            }
            (Type::List(_) | Type::Set(_), _) => Value::ANY,
            _ if source.is_known() => Value::tuple(results),
            _ => Value::unknown(Value::tuple(results).ty),
        };
        result.because(source.why() | Why::UNSUPPORTED).marked(source.marks)
    }
}

/// Whether a known `for_each` value has the key.
fn has_key(for_each: &Value, key: &str) -> bool {
    for_each.get(key).is_some()
        || for_each.elements().is_some_and(|keys| keys.iter().any(|it| it.as_str().is_some_and(|it| it == key)))
}
