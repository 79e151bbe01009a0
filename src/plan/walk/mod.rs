//! Evaluates each declaration, in order, for every instance of its module.

mod calls;
mod resources;
mod rest;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::env::{InstanceEnv, Kept, State};
use super::findings::Findings;
use super::focus::{Focus, Interest};
use super::graph::{Graph, Member, Step};
use super::inputs::root_variables;
use super::instances::{Address, Key, ModuleInstance, Slot};
use super::relocation::Relocations;
use super::showing::Showing;
use super::{Assumptions, Plan, Question, Reason, Request, Unexpanded, history};
use crate::analysis::{Budget, Evaluator, InstanceKey, Node, PartOfModule, Repeats, Target, Unit, WrittenBody};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::limits;
use crate::module::Repetition;
use crate::types::{Origin, Phase, Symbol, Value, Why};

/// What evaluating one declaration for one instance takes of the budget, beside the values that it builds.
const ELEMENTS_PER_EVALUATION: usize = 8;

pub struct Walk<'a> {
    state: State<'a>,
    /// By member.
    instances_of: Vec<Vec<usize>>,
    findings: Findings,
    plan: Plan,
    elements_left: usize,
    /// Of resources and of modules together.
    instances_left: usize,
    has_met_limit: bool,
    asked: FxHashSet<(usize, Location, Value)>,
}

impl<'a> Walk<'a> {
    /// `graph` is that of the request's root.
    pub fn new(request: &'a Request<'a>, graph: &'a Graph) -> Self {
        let instances_of = vec![Vec::new(); graph.members.len()];
        let mut state = State::resumed(request, graph, Vec::new(), Kept::default());
        state.imported = history::imported(&state);
        if request.symbols.is_some() {
            state.relocations = Relocations::of(graph);
        }
        Self {
            state,
            instances_of,
            findings: Findings::default(),
            plan: Plan::default(),
            elements_left: limits::PLAN_ELEMENTS,
            instances_left: limits::PLAN_INSTANCES,
            has_met_limit: false,
            asked: FxHashSet::default(),
        }
    }

    pub fn showing(mut self) -> Self {
        self.state.showing = Some(Showing::of(self.state.graph));
        self
    }

    pub fn run(mut self, focus: Option<&Focus>) -> (Plan, Kept) {
        let root = self.member(0).module();
        self.instantiate(0, Address::default(), None);
        let (variables, problems) = root_variables(&self.state);
        let first = Node::Variable(0).number(root);
        self.state.instances[0].slots.splice(first..first + variables.len(), variables);
        let (steps, cycles) = self.state.graph.order();
        // In a check, the analysis reports the values that do not fit: it knows who else may own their files.
        let problems = problems.into_iter().filter(|_| self.state.request.assumptions == Assumptions::Complete);
        problems.chain(cycles).for_each(|diagnostic| self.findings.add(diagnostic));

        let interests = focus.map(|focus| focus.interests(self.state.graph, &steps));
        let interest_in = |vertex: usize| interests.as_ref().map_or(Interest::Planned, |it| it[vertex]);
        let mut left_out = FxHashSet::default();
        for step in steps.iter().filter(|step| interest_in(step.vertex) != Interest::None) {
            let (resources, unexpanded) = (self.state.resources.len(), self.plan.unexpanded.len());
            if self.state.request.host.is_cancelled() {
                return Default::default();
            }
            for position in 0..self.instances_of[step.member].len() {
                let instance = self.instances_of[step.member][position];
                let (slot, number) = (self.step(step, instance), step.node.number(self.member(step.member).module()));
                self.state.instances[instance].slots[number] = slot;
            }
            if interest_in(step.vertex) == Interest::Read && matches!(step.node, Node::Resource(_)) {
                left_out.extend(resources..self.state.resources.len());
                self.plan.unexpanded.extract_if(unexpanded.., |it| it.reason != Reason::Limit).for_each(drop);
            }
        }
        (0..self.state.instances.len()).for_each(|instance| self.rest(instance));
        for (member, instances) in self.instances_of.iter().enumerate() {
            if !self.state.graph.members[member].tree.is_installed {
                self.plan.moves.extend(history::moves(&self.state, member, instances));
            }
        }
        // An ephemeral output is no part of a plan.
        let outputs = self.state.outputs(0, None);
        let is_planned = |name: &str| {
            let vertex = root.outputs.get_index_of(name).map(|at| self.state.graph.members[0].vertex(Node::Output(at)));
            vertex.is_some_and(|vertex| interest_in(vertex) == Interest::Planned)
        };
        let outputs = outputs.entries().into_iter().flatten();
        let outputs = outputs.filter(|(name, value)| !value.marks.ephemeral && is_planned(name)).cloned().collect();
        let findings = self.findings.finish(&self.state);
        let relocations = std::mem::take(&mut self.state.relocations);
        let (resources, kept) = self.state.suspended();
        let resources = resources.into_iter().enumerate().filter(|(at, _)| !left_out.contains(at)).map(|(_, it)| it);
        (Plan { findings, resources: resources.collect(), relocations, outputs, ..self.plan }, kept)
    }

    fn member(&self, member: usize) -> &'a Member {
        &self.state.graph.members[member]
    }

    fn instantiate(&mut self, member: usize, address: Address, caller: Option<(usize, InstanceKey)>) -> usize {
        let slots: Vec<Slot> = Node::all(self.member(member).module()).map(|_| Slot::pending()).collect();
        self.instances_of[member].push(self.state.instances.len());
        self.state.instances.push(ModuleInstance { member, address, caller, slots });
        self.state.instances.len() - 1
    }

    /// Evaluates a part in a module instance, and notes its failures as those of the instance at `address`.
    fn evaluate<T>(
        &mut self,
        instance: usize,
        of: PartOfModule,
        address: Option<&Address>,
        evaluate: impl FnOnce(&mut Evaluator, &State) -> T,
    ) -> T {
        let env = InstanceEnv { state: &self.state, instance };
        let budget = Budget::of_instance(self.elements_left.saturating_sub(ELEMENTS_PER_EVALUATION));
        let mut evaluator = Evaluator::of_part(of, Phase::Plan, &env).spending(budget);
        let result = evaluate(&mut evaluator, &self.state);
        self.elements_left = evaluator.elements_left();
        let ModuleInstance { member, address: own, .. } = &self.state.instances[instance];
        self.findings.add_failures(&self.state, *member, || address.unwrap_or(own).clone(), evaluator.take_failures());
        result
    }

    fn step(&mut self, &Step { member, node, is_in_cycle, .. }: &Step, instance: usize) -> Slot {
        let (of, module) = (self.member(member).analysis().part(Some(node)), self.member(member).module());
        let target = match node {
            Node::Resource(index) => Some(Target::Resource(module.resources.keys()[index].clone())),
            Node::Expansion(index) => Some(Target::Call(module.calls.keys()[index].clone())),
            _ => None,
        };
        let obstacle = match () {
            () if is_in_cycle => Some(Reason::Failed),
            () if self.elements_left == 0 => Some(Reason::Limit),
            () => None,
        };
        let Some(unit) = of.part.units.first().filter(|_| obstacle.is_none()) else {
            let reason = obstacle.unwrap_or(Reason::Failed);
            return self.unexpanded(instance, target, node.describe(module).1, reason);
        };
        match (node, target) {
            (Node::Variable(index), _) => self.variable(instance, index, of, unit),
            (Node::Resource(index), Some(target)) => self.resource(instance, index, target, of, unit),
            (Node::Expansion(index), Some(target)) => self.call(instance, index, target, of, unit),
            (Node::Inputs(index), _) => self.inputs_of_unloaded(instance, index, of, unit),
            _ => Slot::Value(self.evaluate(instance, of, None, |evaluator, _| evaluator.result(unit))),
        }
    }

    /// Lists a block whose instances are not known, if it is a block that has any.
    fn unexpanded(&mut self, instance: usize, target: Option<Target>, location: Location, reason: Reason) -> Slot {
        let ModuleInstance { member, address, .. } = &self.state.instances[instance];
        if reason == Reason::Limit && !std::mem::replace(&mut self.has_met_limit, true) {
            let shown = self.state.graph.users_call(*member).unwrap_or(location);
            let diagnostic =
                Diagnostic::warning(Code::LimitExceeded, shown, "The plan is too large, so not all of it is checked");
            self.findings.add(diagnostic.with_detail("What is past the limit counts as unknown."));
        }
        let address = target.map(|target| address.with(target, Key::None));
        let value = Value::ANY.because(match reason {
            Reason::Unknown(why) => why | Why::UNSUPPORTED,
            Reason::Failed => Why::FAILED,
            Reason::NotLoaded | Reason::Limit => Why::UNSUPPORTED,
        });
        let value = self.state.named(value, || address.as_ref().map_or(Symbol::of(()), |it| self.state.symbol_of(it)));
        self.plan.unexpanded.extend(address.map(|address| Unexpanded { address, reason }));
        Slot::Value(value)
    }

    /// The keys of a block's instances, with the origin of its `count` or `for_each`.
    fn expand(
        &mut self,
        instance: usize,
        target: &Target,
        of: PartOfModule,
        unit: &Unit,
        header: Location,
    ) -> Result<(Repetition, Vec<InstanceKey>, Origin), Slot> {
        let repeats = self.evaluate(instance, of, None, |evaluator, _| evaluator.repeats(unit));
        let (repetition, count, origin) = match &repeats {
            Repeats::Unknown(repetition, by, at) => {
                let slot = self.unexpanded(instance, Some(target.clone()), at.clone(), Reason::Unknown(by.why()));
                // To be compared, the block is evaluated once for all its instances.
                let any = || (*repetition, vec![InstanceKey::Any(*repetition, by.clone())], Origin::NONE);
                return self.state.request.symbols.map(|_| any()).ok_or(slot);
            }
            Repeats::One => (Repetition::Single, 1, Origin::NONE),
            Repeats::Disabled => (Repetition::Single, 0, Origin::NONE),
            Repeats::Count(count, origin) => (Repetition::Count, *count, *origin),
            Repeats::ForEach(entries, origin) => (Repetition::ForEach, entries.len(), *origin),
        };
        let Some(left) = self.instances_left.checked_sub(count) else {
            return Err(self.unexpanded(instance, Some(target.clone()), header, Reason::Limit));
        };
        self.instances_left = left;
        Ok((repetition, repeats.into_keys(), origin))
    }

    /// Leaves a block for its provider's validator, unless that has the same value from it already.
    fn ask(&mut self, member: usize, node: Option<Node>, unit: &Unit, written: &WrittenBody, address: &Address) {
        if address.is_of_any() || self.state.showing.is_some() {
            return;
        }
        let analysis = &self.member(member).tree.analysis;
        let Some(configuration) = analysis.askable(node, unit.kind).and_then(|it| it.configuration(written)) else {
            return;
        };
        let key = (Arc::as_ptr(&configuration.provider).addr(), written.header.clone(), configuration.value.clone());
        let analysis = analysis.clone();
        if self.asked.insert(key) {
            let mut inputs = Vec::new();
            written.for_each_argument(&mut |value, place| {
                inputs.extend(
                    self.state.origins.borrow().written_place(value.origin).map(|input| (place.clone(), input)),
                );
            });
            let shown_at = self.state.graph.users_call(member);
            self.plan.questions.push(Question { configuration, analysis, address: address.clone(), shown_at, inputs });
        }
    }
}
