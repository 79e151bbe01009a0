//! Evaluates one part for one instance of its module, with real values.

use super::loops::any_turn;
use super::repetition::key_and_value;
use super::variables::{broken_rule, invalid_value};
use super::{Evaluator, Fault, Scope, Voice};
use crate::analysis::address::segments;
use crate::analysis::nodes::Node;
use crate::analysis::program::{BoundArgument, RuleKind, Task, Unit, Wanted};
use crate::analysis::written::WrittenBody;
use crate::analysis::{Cause, Interface, Target};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::Repetition;
use crate::syntax::{Expr, Name};
use crate::types::{Marks, Origin, Type, Value, Why};

/// Why an instance cannot be planned.
#[derive(Clone, Debug)]
pub struct Failure {
    pub diagnostic: Diagnostic,
    /// Phrases that give the values that the failing expression read.
    pub values: Vec<String>,
    /// The input that those came from.
    pub origin: Origin,
    pub cause: Cause,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, values: Vec::new(), origin: Origin::NONE, cause: Cause::Plain }
    }
}

/// What tells one instance of a resource or a module call from the others.
#[derive(Clone, Debug)]
pub enum InstanceKey {
    Single,
    Index(usize),
    /// With `each.value`.
    Key(Name, Value),
    /// The same, of a `for_each` that is concealed as a whole.
    Concealed(Name, Value),
    /// It stands for all instances of an unknown `count`, `for_each` or `enabled`, which has this value.
    Any(Repetition, Value),
}

/// The instances that a block asks for.
pub enum Repeats {
    One,
    /// OpenTofu's `enabled` is false.
    Disabled,
    Count(usize, Origin),
    ForEach(Vec<InstanceKey>, Origin),
    /// With the value and the place of the argument that is unknown, or that failed.
    Unknown(Repetition, Value, Location),
}

impl Repeats {
    /// None where they are not known. The caller has seen to it that they are not too many.
    pub fn into_keys(self) -> Vec<InstanceKey> {
        match self {
            Repeats::One => vec![InstanceKey::Single],
            Repeats::Disabled | Repeats::Unknown(..) => Vec::new(),
            Repeats::Count(count, _) => (0..count).map(InstanceKey::Index).collect(),
            Repeats::ForEach(keys, _) => keys,
        }
    }
}

type KeyedTarget = (Target, Option<Value>);

impl Evaluator<'_> {
    pub fn take_failures(&mut self) -> Vec<Failure> {
        self.evidence.as_mut().map(|evidence| std::mem::take(&mut evidence.failures)).unwrap_or_default()
    }

    pub fn elements_left(&self) -> usize {
        self.budget.elements
    }

    pub fn repeats(&mut self, unit: &Unit) -> Repeats {
        self.bound.clear();
        let (kind, site) = match (&unit.repeat, unit.switch()) {
            (Some(repeat), _) => (repeat.kind, &repeat.site),
            (None, Some(switch)) => (Repetition::Single, switch),
            (None, None) => return Repeats::One,
        };
        let (expr, before) = (&site.attribute.value, self.failures);
        let value = self.site(site);
        let valid = match kind {
            _ if self.failures != before => None,
            Repetition::Single => Some(self.operand("`enabled`", expr, &value, &Type::Bool)),
            Repetition::Count => self.count(expr, &value),
            Repetition::ForEach => self.for_each(expr, value),
        };
        let value = valid.unwrap_or(Value::FAILED);
        let why = if matches!(value.ty, Type::Set(_)) { value.why() } else { value.own_why() };
        if why == Why::AFTER_APPLY {
            self.fail(Fault::Value, |this| known_after_apply(&site.attribute.name.name, this.at(expr.span)));
        }
        match kind {
            _ if why != Why::NONE => Repeats::Unknown(kind, value, self.at(expr.span)),
            Repetition::Single if value.as_bool() == Some(false) => Repeats::Disabled,
            Repetition::Single => Repeats::One,
            Repetition::Count => {
                let count = value.as_number().and_then(|count| usize::try_from(count.as_i64()?).ok());
                Repeats::Count(count.unwrap_or(usize::MAX), value.origin)
            }
            Repetition::ForEach => {
                let keyed = if value.marks.concealed { InstanceKey::Concealed } else { InstanceKey::Key };
                let each = |(key, each): (Value, Value)| Some(keyed(key.as_str()?.clone(), each.or_from(value.origin)));
                Repeats::ForEach(value.pairs().into_iter().flatten().filter_map(each).collect(), value.origin)
            }
        }
    }

    /// Brings the `count` or `each` of an instance into scope.
    pub fn select(&mut self, key: &InstanceKey) {
        self.bound.clear();
        self.bound.extend(match key {
            InstanceKey::Single | InstanceKey::Any(Repetition::Single, _) => None,
            InstanceKey::Any(kind, by) => {
                let (key, value) = (Value::unknown(Type::String), any_turn(by).1);
                let index = || Value::object(vec![(Name::new_static("index"), Value::unknown(Type::Number))]);
                let (name, bound) =
                    if *kind == Repetition::Count { ("count", index()) } else { ("each", key_and_value((key, value))) };
                Some((Name::new_static(name), bound.named(by.symbol().and(name))))
            }
            InstanceKey::Index(index) => {
                let index = (Name::new_static("index"), Value::integer(*index as i64));
                Some((Name::new_static("count"), Value::object(vec![index])))
            }
            InstanceKey::Key(key, value) => {
                let key = Value::string(key.clone()).or_from(value.origin);
                Some((Name::new_static("each"), key_and_value((key, value.clone()))))
            }
            InstanceKey::Concealed(key, value) => {
                let turn =
                    (Value::string(key.clone()).marked(Marks::CONCEALED), value.clone().marked(Marks::CONCEALED));
                Some((Name::new_static("each"), key_and_value(turn)))
            }
        });
    }

    /// The body of a resource or a provider. Nothing if something in it fails.
    pub fn written_body(&mut self, unit: &Unit, header: Location) -> Option<WrittenBody> {
        let before = self.failures;
        if !self.conditions_hold(&unit.tasks, RuleKind::Precondition) {
            return None;
        }
        let items = self.body(&unit.tasks, true);
        (self.failures == before).then_some(WrittenBody { header, label: None, items })
    }

    pub fn check_postconditions(&mut self, unit: &Unit, own: impl FnOnce() -> Value) {
        if unit.tasks.iter().any(|task| matches!(task, Task::Rule(RuleKind::Postcondition, _))) {
            self.bind_self(own());
            self.conditions_hold(&unit.tasks, RuleKind::Postcondition);
        }
    }

    pub fn check_assertions(&mut self, unit: &Unit) {
        for task in &unit.tasks {
            if let Task::PlanOnly(rules) = task {
                self.conditions_hold(rules, RuleKind::Assertion);
            }
        }
    }

    /// The value of a local or an output.
    pub fn result(&mut self, unit: &Unit) -> Value {
        let site = unit.tasks.iter().find_map(|task| match task {
            Task::Argument(site, Wanted::Result) => Some(site),
            _ => None,
        });
        let (Some(site), Scope::Module(of), before) = (site, self.scope, self.failures) else { return Value::ANY };
        let value = match of.node {
            Some(Node::Output(_)) if !self.conditions_hold(&unit.tasks, RuleKind::Precondition) => Value::FAILED,
            Some(Node::Output(index)) => self.output(of.program, &of.inputs.module.outputs[index], site),
            _ => self.site(site),
        };
        if self.failures == before { value } else { Value::FAILED }
    }

    /// What a call's argument makes of the child's variable. `trace` gives the value its origins.
    pub fn input(
        &mut self,
        child: &Interface,
        site: &BoundArgument,
        trace: impl FnOnce(Value, Location) -> Value,
    ) -> Value {
        let (name, expr, before) = (&site.attribute.name.name, &site.attribute.value, self.failures);
        let value = self.site(site);
        if self.failures != before {
            return Value::FAILED;
        }
        let value = self.operation(|this| trace(value, this.at(expr.span)));
        self.witness(crate::diagnostic::Span::empty(expr.span.start), &value);
        let (variable, declaration) = (&child.variables[name], &child.module.variables[name]);
        self.fit_variable(name, expr, value, variable, declaration)
            .map_or(Value::FAILED, |it| it.marked(variable.marks()))
    }

    /// Runs the rules of the variable in hand, whose value was given at `given`.
    pub fn validates(&mut self, unit: &Unit, name: &Name, given: &Location) -> bool {
        let before = self.failures;
        for (condition, message) in rules(&unit.tasks, RuleKind::Validation) {
            if let Some(message) = self.message_if_broken(condition, message) {
                self.fail(Fault::Value, |this| {
                    let rule = this.at(condition.attribute.value.span);
                    invalid_value(name, given.clone(), message.as_ref()).with_related(rule, "the rule is here")
                });
            }
        }
        self.failures == before
    }

    /// The address of each import that the unit stands for, with its keys. Nothing for one that is not known.
    pub fn destinations(&mut self, unit: &Unit) -> Vec<(Location, Vec<KeyedTarget>)> {
        self.bound.clear();
        let Some(to) =
            unit.tasks.iter().find_map(|task| if let Task::Destination(to) = task { Some(to) } else { None })
        else {
            return Vec::new();
        };
        let turns = match &unit.repeat {
            None => vec![None],
            Some(repeat) => {
                let collection = self.site(&repeat.site);
                let collection = self.iterable("`for_each`", &repeat.site.attribute.value, collection);
                self.turns_over(&collection).into_iter().flatten().map(Some).collect()
            }
        };
        let destination = |turn: Option<(Value, Value)>| {
            self.bound = Vec::from_iter(turn.map(|turn| (Name::new_static("each"), key_and_value(turn))));
            self.enter(to.slot);
            self.begin_argument();
            let mut key = |key: &Expr| self.attempt(key).filter(|key| key.is_known() && !key.marks.sensitive);
            let segments = segments(&to.attribute.value).0.into_iter();
            let address = segments.map(|it| {
                Some((
                    it.target,
                    match it.key {
                        Some(expr) => Some(key(expr)?),
                        None => None,
                    },
                ))
            });
            let address = address.collect::<Option<_>>()?;
            Some((self.at(to.attribute.value.span), address))
        };
        turns.into_iter().filter_map(destination).collect()
    }

    fn conditions_hold(&mut self, tasks: &[Task], kind: RuleKind) -> bool {
        let before = self.failures;
        let noun = match kind {
            RuleKind::Precondition => "precondition",
            RuleKind::Postcondition => "postcondition",
            RuleKind::Assertion | RuleKind::Validation => "assertion",
        };
        for (condition, message) in rules(tasks, kind) {
            if let Some(message) = self.message_if_broken(condition, message) {
                self.fail(Fault::Value, |this| {
                    let (location, plain) = (this.at(condition.attribute.value.span), format!("This {noun} fails"));
                    broken_rule(Code::ConditionFailed, location, message.as_ref(), &plain.clone(), plain)
                });
            }
        }
        self.failures == before
    }

    /// Nothing unless the condition is known to be false.
    fn message_if_broken(
        &mut self,
        condition: &BoundArgument,
        message: Option<&BoundArgument>,
    ) -> Option<Option<Value>> {
        let before = self.failures;
        let value = self.site(condition);
        let holds = (self.failures == before)
            .then(|| self.operand("a condition", &condition.attribute.value, &value, &Type::Bool))?;
        if holds.as_bool() != Some(false) {
            return None;
        }
        let evaluate = |this: &mut Self, message: &BoundArgument| this.attempt(&message.attribute.value);
        Some(
            message
                .and_then(|message| self.forgetting(|this| this.perhaps(Voice::Quiet, |this| evaluate(this, message)))),
        )
    }
}

/// The condition and the message of each rule of a kind.
fn rules(tasks: &[Task], kind: RuleKind) -> impl Iterator<Item = (&BoundArgument, Option<&BoundArgument>)> {
    tasks.iter().filter_map(move |task| {
        let Task::Rule(found, arguments) = task else { return None };
        let argument = |name: &str| {
            arguments.iter().find_map(|task| match task {
                Task::Argument(site, _) if site.attribute.name.name == name => Some(site),
                _ => None,
            })
        };
        Some((argument("condition").filter(|_| *found == kind)?, argument("error_message")))
    })
}

fn known_after_apply(argument: &str, location: Location) -> Diagnostic {
    let advice = match argument {
        "for_each" => "Take the keys from the configuration, and keep what is computed in the values.",
        _ => "Decide it by a value of the configuration, such as a bool of its own.",
    };
    Diagnostic::error(
        Code::KnownAfterApply,
        location,
        format!("`{argument}` depends on a value that is known only after apply"),
    )
    .with_detail("A plan fails until the resource that gives the value exists, and whenever it is replaced.")
    .with_detail(advice)
}
