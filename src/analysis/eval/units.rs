//! Evaluates the units of one part of a module.

use super::budget::Budget;
use super::loops::any_turn;
use super::repetition::{is_switched_off, key_and_value};
use super::{Evaluator, Fault, NodeValue, Outcome, PartOfModule, Scope, Voice};
use crate::analysis::nodes::Node;
use crate::analysis::program::{BoundArgument, Program, Task, Unit, UnitKind, Wanted};
use crate::analysis::words::Subject;
use crate::analysis::written::WrittenBody;
use crate::analysis::{Cause, Finding, Inputs};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::functions;
use crate::module::{Declaration, Repetition};
use crate::schema::ResourceKind;
use crate::syntax::{Expr, ExprKind, Name};
use crate::types::{Marks, Type, Value, Why};

impl<'a> Evaluator<'a> {
    pub fn run(mut self) -> Outcome {
        if let Scope::Module(of) = self.scope {
            of.part.units.iter().for_each(|unit| self.unit(of, unit));
        }
        let Self { yielded, findings, unreached, budget, .. } = self;
        Outcome { yielded, findings, unreached, elements_left: budget.elements }
    }

    /// The body that holds for any instance of a resource or a provider. Nothing if something in it fails.
    pub fn any_instance(mut self, unit: &Unit, header: Location) -> Option<WrittenBody> {
        self.begin(unit);
        let before = self.failures;
        let items = self.body(&unit.tasks, true);
        (self.failures == before).then_some(WrittenBody { header, label: None, items })
    }

    pub(super) fn node(&self) -> Option<Node> {
        if let Scope::Module(of) = self.scope { of.node } else { None }
    }

    /// Starts on a unit afresh, with its `each` or `count` in scope. Returns the value that repeats it.
    pub(super) fn begin(&mut self, unit: &Unit) -> Option<(Repetition, Value)> {
        self.bound.clear();
        self.budget = Budget::of(self.budget.elements);
        let repeat = unit.repeat.as_ref()?;
        let repeated_by = match self.node() {
            Some(Node::Inputs(index)) => self.read(Node::Expansion(index)).repeated_by.unwrap_or(Value::ANY),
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

    fn unit(&mut self, PartOfModule { inputs, program, .. }: PartOfModule, unit: &Unit) {
        let repetition = self.begin(unit);
        let is_off = repetition.as_ref().is_some_and(|(_, repeated_by)| is_switched_off(repeated_by));
        let for_each = repetition.clone().filter(|(kind, _)| *kind == Repetition::ForEach && self.is_planning());
        let failures = self.failures;
        match self.node() {
            Some(Node::Resource(index)) => self.resource(inputs, program, index, repetition),
            Some(Node::Expansion(index)) => self.expansion(inputs, index, repetition),
            _ if unit.kind == UnitKind::Test => {
                let names = inputs.module.outputs.keys().cloned().enumerate();
                let outputs =
                    Value::object(names.map(|(at, name)| (name, self.read(Node::Output(at)).value)).collect());
                self.bound.push((Name::new_static("output"), outputs));
            }
            _ => {}
        }
        self.voice = if is_off && self.is_planning() { Voice::TypesOnly } else { Voice::All };
        for task in &unit.tasks {
            match (task, self.node()) {
                (Task::Argument(site, Wanted::Result), Some(Node::Output(index))) => {
                    self.yielded.value = self.output(program, &inputs.module.outputs[index], site);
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

    pub(super) fn site(&mut self, site: &BoundArgument) -> Value {
        self.enter(site.slot);
        self.begin_argument();
        self.expr(&site.attribute.value)
    }

    /// `validate` gives no type to a resource that has instances, though it does to a module call.
    fn resource(&mut self, inputs: &Inputs, program: &Program, index: usize, repetition: Option<(Repetition, Value)>) {
        let head = &program.resources[index];
        // An attribute may have another type in another version, so a wrong read is only a warning then.
        let is_typed = self.is_planning() || !head.provider.as_ref().is_some_and(|it| it.may_differ_in_shape());
        let ty =
            head.schema.as_ref().filter(|_| is_typed).map_or(Type::Any, |it| it.implied_type_in(self.phase).clone());
        let kind = inputs.module.resources.keys()[index].kind;
        let why = if kind == ResourceKind::Managed { Why::INPUT | Why::AFTER_APPLY } else { Why::INPUT };
        let one =
            Value::unknown(ty).because(why).marked(Marks { ephemeral: kind == ResourceKind::Ephemeral, ..Marks::NONE });
        let is_typed = self.is_planning() || repetition.is_none();
        self.bound.push((Name::new_static("self"), if is_typed { one.clone() } else { Value::ANY }));
        self.yielded = match repetition {
            None => NodeValue { value: one, repeated_by: None },
            Some((kind, repeated_by)) if is_typed => Self::planned_instances(one, kind, repeated_by),
            Some(_) => NodeValue::default(),
        };
    }

    fn expansion(&mut self, inputs: &Inputs, index: usize, repetition: Option<(Repetition, Value)>) {
        let child = inputs.module.calls.get_index(index).and_then(|(name, _)| inputs.child(name));
        let one = child.map_or(Value::ANY, |child| child.instance(self.phase).clone());
        self.yielded = match repetition {
            None => NodeValue { value: one, repeated_by: None },
            Some((kind, repeated_by)) if self.is_planning() => Self::planned_instances(one, kind, repeated_by),
            Some(_) if child.is_none() => NodeValue::default(),
            Some((Repetition::Count, _)) => NodeValue { value: Value::unknown(Type::list(one.ty)), repeated_by: None },
            Some(_) => NodeValue { value: Value::unknown(Type::map(one.ty)), repeated_by: None },
        };
    }

    pub(super) fn output(&mut self, program: &Program, output: &Declaration, site: &BoundArgument) -> Value {
        let (name, expr) = (&output.name().name, &site.attribute.value);
        self.exposed = self.speculates().then(|| exposed_part(expr).span);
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
        let declared = Marks { sensitive: is_set("sensitive"), ephemeral: is_set("ephemeral"), ..Marks::NONE };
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
        if found.sensitive && !declared.sensitive && self.env.is_some_and(|env| env.is_root()) {
            self.fail(if self.is_exact() { Fault::Value } else { Fault::Type }, |_| {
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
    let shown = functions::lookup(&call.name.name).and_then(|function| call.arguments.get(function.shows?));
    shown.map_or(expr, exposed_part)
}

fn value_location(program: &Program, site: &BoundArgument) -> Location {
    program.files[site.slot].location(site.attribute.value.span)
}
