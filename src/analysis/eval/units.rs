//! Evaluates the units of one part of a module.

use super::budget::Budget;
use super::loops::any_turn;
use super::repetition::{is_switched_off, key_and_value};
use super::{Evaluator, Fault, Instances, Outcome, Scope, Voice, outputs};
use crate::analysis::nodes::Node;
use crate::analysis::program::{Program, Site, Task, Unit, UnitKind, Wanted};
use crate::analysis::words::Subject;
use crate::analysis::{Cause, Finding, Inputs};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Declaration, Repetition};
use crate::schema::ResourceKind;
use crate::syntax::{Expr, ExprKind, Name};
use crate::types::{Marks, Type, Value};

impl<'a> Evaluator<'a> {
    pub fn run(mut self, units: &[Unit]) -> Outcome {
        if let Scope::Module(inputs, program) = self.scope {
            units.iter().for_each(|unit| self.unit(inputs, program, unit));
        }
        let Self { yielded, findings, unreached, is_reusable, budget, .. } = self;
        Outcome { yielded, findings, unreached, is_reusable, elements_left: budget.elements }
    }

    /// Starts on a unit afresh, with its `each` or `count` in scope. Returns the value that repeats it.
    pub(super) fn begin(&mut self, unit: &Unit) -> Option<(Repetition, Value)> {
        self.bound.clear();
        self.budget = Budget::of(self.budget.elements);
        let repeat = unit.repeat.as_ref()?;
        let repeated_by = match self.node {
            Some(Node::Inputs(index)) => {
                self.yielded_by(Node::Expansion(index)).repeated_by.clone().unwrap_or(Value::ANY)
            }
            _ if unit.kind == UnitKind::Import => {
                let collection = self.site(&repeat.site);
                let collection = self
                    .perhaps(Voice::All, |this| this.iterable("`for_each`", &repeat.site.attribute.value, collection));
                let turn = if self.is_planning() { any_turn(&collection) } else { (Value::ANY, Value::ANY) };
                self.bound.push((Name::new_static("each"), key_and_value(turn)));
                return Some((repeat.kind, collection));
            }
            _ => self.repeated_by(repeat),
        };
        self.bind_repetition(repeat.kind, &repeated_by);
        Some((repeat.kind, repeated_by))
    }

    fn unit(&mut self, inputs: &Inputs, program: &Program, unit: &Unit) {
        let repetition = self.begin(unit);
        let is_off = repetition.as_ref().is_some_and(|(_, repeated_by)| is_switched_off(repeated_by));
        let for_each = repetition.clone().filter(|(kind, _)| *kind == Repetition::ForEach && self.is_planning());
        let failures = self.failures;
        match self.node {
            Some(Node::Resource(index)) => self.resource(inputs, program, index, repetition),
            Some(Node::Expansion(index)) => self.expansion(inputs, index, repetition),
            _ if unit.kind == UnitKind::Test => {
                let outputs = Value::object(outputs(&inputs.module, self.values).collect());
                self.bound.push((Name::new_static("output"), outputs));
            }
            _ => {}
        }
        self.voice = if is_off && self.is_planning() { Voice::TypesOnly } else { Voice::All };
        for task in &unit.tasks {
            match (task, self.node) {
                (Task::Argument(site, Wanted::Result), Some(Node::Output(index))) => {
                    self.yielded.value = self.output(inputs, program, &inputs.module.outputs[index], site);
                }
                (Task::Argument(site, Wanted::Result), _) => self.yielded.value = self.site(site),
                _ => self.task(task),
            }
        }
        if let Some((_, for_each)) = for_each.filter(|_| self.failures == failures) {
            self.for_each_shape(&for_each, &unit.tasks);
        }
        self.voice = Voice::All;
    }

    pub(super) fn site(&mut self, site: &Site) -> Value {
        self.enter(site.slot);
        self.expr(&site.attribute.value)
    }

    /// `validate` gives no type to a resource that has instances, though it does to a module call.
    fn resource(&mut self, inputs: &Inputs, program: &Program, index: usize, repetition: Option<(Repetition, Value)>) {
        let ty = program.resources[index]
            .schema
            .as_ref()
            .map_or(Type::Any, |schema| schema.implied_type_in(self.view).clone());
        let ephemeral = inputs
            .module
            .resources
            .get_index(index)
            .is_some_and(|(address, _)| address.kind == ResourceKind::Ephemeral);
        let one = Value::unknown(ty).marked(Marks { sensitive: false, ephemeral });
        let is_typed = self.is_planning() || repetition.is_none();
        self.bound.push((Name::new_static("self"), if is_typed { one.clone() } else { Value::ANY }));
        self.yielded = match repetition {
            None => Instances { value: one, repeated_by: None },
            Some((kind, repeated_by)) if is_typed => Self::planned_instances(one, kind, repeated_by),
            Some(_) => Instances::default(),
        };
    }

    fn expansion(&mut self, inputs: &Inputs, index: usize, repetition: Option<(Repetition, Value)>) {
        let child = inputs.module.calls.get_index(index).and_then(|(name, _)| inputs.child(name));
        let one = child.map_or(Value::ANY, |child| child.instance(self.view).clone());
        self.yielded = match repetition {
            None => Instances { value: one, repeated_by: None },
            Some((kind, repeated_by)) if self.is_planning() => Self::planned_instances(one, kind, repeated_by),
            Some(_) if child.is_none() => Instances::default(),
            Some((Repetition::Count, _)) => Instances { value: Value::unknown(Type::list(one.ty)), repeated_by: None },
            Some(_) => Instances { value: Value::unknown(Type::map(one.ty)), repeated_by: None },
        };
    }

    fn output(&mut self, inputs: &Inputs, program: &Program, output: &Declaration, site: &Site) -> Value {
        let (name, expr) = (&output.name().name, &site.attribute.value);
        self.exposed = Some(exposed_part(expr).span);
        let mut value = self.site(site);
        self.exposed = None;
        if let Some(ty) = program.output_types.get(name) {
            self.want(expr, ty);
            value =
                self.converted(Subject::Named(name), expr, &value, ty).unwrap_or(Value::unknown(ty.without_optional()));
        }
        // Anything but a plain `false` may be true.
        let is_set = |flag: &str| {
            output.attribute(flag).is_some_and(|(_, flag)| !matches!(flag.value.kind, ExprKind::Bool(false)))
        };
        let declared = Marks { sensitive: is_set("sensitive"), ephemeral: is_set("ephemeral") };
        let found = if output.is_damaged() { Marks::NONE } else { value.deep_marks() };
        if found.ephemeral && !declared.ephemeral {
            return self.fail(Fault::Type, |this| {
                Diagnostic::error(
                    Code::EphemeralValue,
                    this.at(expr.span),
                    format!("This value is ephemeral, but the output `{name}` is not"),
                )
            });
        }
        if found.sensitive && !declared.sensitive && inputs.runs_as_root() {
            self.fail(Fault::Type, |_| {
                let summary = format!("The output `{name}` exposes a sensitive value, but is not marked `sensitive`");
                let diagnostic = Diagnostic::error(Code::SensitiveValue, output.header(), summary)
                    .with_detail("Terraform refuses such an output in a root module.")
                    .with_related(value_location(program, site), "the value");
                Finding::new(diagnostic, Cause::SensitiveOutput { body: output.block.body.span })
            });
        }
        value.marked(declared)
    }
}

/// The collection whose elements an output shows, through the calls that pick or join them.
fn exposed_part(expr: &Expr) -> &Expr {
    let expr = expr.unwrapped();
    let ExprKind::Call(call) = &expr.kind else { return expr };
    match (call.name.name.as_str(), call.arguments.as_slice()) {
        ("one" | "element" | "concat" | "coalescelist", [part, ..]) | ("join", [_, part]) => exposed_part(part),
        _ => expr,
    }
}

fn value_location(program: &Program, site: &Site) -> crate::diagnostic::Location {
    program.files[site.slot].location(site.attribute.value.span)
}
