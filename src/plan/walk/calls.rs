//! The instances of module calls, and the values that their variables get.

use std::collections::BTreeMap;

use super::{ELEMENTS_PER_EVALUATION, Walk};
use crate::analysis::{InstanceKey, Node, PartOfModule, Target, Unit};
use crate::diagnostic::Location;
use crate::plan::inputs::default_of;
use crate::plan::instances::{Expanded, Key, ModuleInstance, Slot};
use crate::plan::origins::Source;
use crate::plan::{Reason, objects};
use crate::types::{Origin, Value};

impl Walk<'_> {
    pub(super) fn call(
        &mut self,
        instance: usize,
        index: usize,
        target: Target,
        of: PartOfModule,
        unit: &Unit,
    ) -> Slot {
        let member = self.member(self.state.instances[instance].member);
        let (declaration, child) = (&member.module().calls[index], member.children[index]);
        let is_past_limit = child.is_none() && member.tree.children.contains_key(&declaration.name().name);
        let of_inputs = member.analysis().part(Some(Node::Inputs(index)));
        if declaration.is_damaged() || is_past_limit {
            let reason = if is_past_limit { Reason::Limit } else { Reason::Failed };
            return self.unexpanded(instance, Some(target), declaration.header(), reason);
        }
        // OpenTofu's `enabled` is bound with the inputs.
        let switched = of_inputs.part.units.first().filter(|it| it.repeat.is_none() && it.switch().is_some());
        let (of, unit) = switched.map_or((of, unit), |unit| (of_inputs, unit));
        let (repetition, keys, origin) = match self.expand(instance, &target, of, unit, declaration.header()) {
            Ok(expansion) => expansion,
            Err(slot) => return slot,
        };
        let cost = child.map_or(0, |child| Node::all(self.member(child).module()).count() * ELEMENTS_PER_EVALUATION);
        if cost.saturating_mul(keys.len()) > self.elements_left {
            return self.unexpanded(instance, Some(target), declaration.header(), Reason::Limit);
        }
        // Half is paid now, which bounds the memory of instances that wait for their turn.
        self.elements_left -= cost * keys.len() / 2;
        if child.is_none() && !keys.is_empty() {
            self.unexpanded(instance, Some(target.clone()), declaration.header(), Reason::NotLoaded);
        }
        let instantiate = |key: InstanceKey| {
            let address = self.state.instances[instance].address.with(target.clone(), Key::from(&key));
            let child = child.map(|child| self.instantiate(child, address, Some((instance, key.clone()))));
            (Key::from(&key), (key, child))
        };
        let instances = keys.into_iter().map(instantiate).collect();
        Slot::Call(Box::new(Expanded { repetition, instances, origin }), Box::default())
    }

    /// The arguments of a module that is not loaded can still fail.
    pub(super) fn inputs_of_unloaded(&mut self, instance: usize, index: usize, of: PartOfModule, unit: &Unit) -> Slot {
        let (module, ModuleInstance { member, slots, address, .. }) =
            (&of.inputs.module, &self.state.instances[instance]);
        let Slot::Call(expanded, _) = &slots[Node::Expansion(index).number(module)] else { return Slot::pending() };
        let unloaded = expanded.instances.iter().filter(|(_, (_, child))| child.is_none());
        let target = Target::Call(module.calls.keys()[index].clone());
        let unloaded: Vec<_> =
            unloaded.map(|(key, (each, _))| (address.with(target.clone(), key.clone()), each.clone())).collect();
        let (graph, mappings) = (self.state.graph, module.calls[index].provider_mappings());
        let passed =
            mappings.map(|(name, passed)| (name.to_string(), passed.map(|it| graph.configuration(*member, it))));
        let passed: BTreeMap<_, _> = passed.collect();
        for (address, key) in unloaded {
            let written = self.evaluate(instance, of, Some(&address), |evaluator, _| {
                evaluator.select(&key);
                evaluator.written_body(unit, module.calls[index].header())
            });
            let compared = written.filter(|_| self.state.request.symbols.is_some());
            self.plan.unloaded.extend(compared.map(|it| (address, objects::loose(&it).symbol().and(&passed))));
        }
        Slot::pending()
    }

    pub(super) fn variable(&mut self, instance: usize, index: usize, of: PartOfModule, unit: &Unit) -> Slot {
        let ModuleInstance { member, caller, slots, address } = &self.state.instances[instance];
        let (member, module, address) = (*member, &of.inputs.module, address.clone());
        let (name, number) = (&module.variables.keys()[index], Node::Variable(index).number(module));
        let interface = &self.member(member).analysis().interface;
        let (value, given) = match (&slots[number], caller.clone().zip(self.state.graph.argument(member, name))) {
            (Slot::Given(value, given), _) => (value.clone(), Location::clone(given)),
            (_, Some(((caller, key), (of_call, argument)))) => {
                let is_users = !self.member(self.state.instances[caller].member).tree.is_installed;
                let value = self.evaluate(caller, of_call, Some(&address), |evaluator, state| {
                    evaluator.select(&key);
                    evaluator.input(interface, argument, |value, place| match is_users {
                        true => state.origins.borrow_mut().written(
                            value,
                            Source::Argument,
                            &place.path,
                            &argument.attribute.value,
                        ),
                        false => value,
                    })
                });
                (value, of_call.program.files[argument.slot].location(argument.attribute.value.span))
            }
            _ => {
                let (value, given) =
                    default_of(&self.state, Source::ChildDefault, &interface.variables[name], &module.variables[index]);
                let origin = if self.member(member).tree.is_installed { Origin::NONE } else { value.origin };
                (Value { origin, ..value }, given)
            }
        };
        let value = match self.state.concealed_in(member) {
            Some(concealed) => concealed.variable(name, value),
            None => value,
        };
        if unit.tasks.is_empty() {
            return Slot::Value(value);
        }
        self.state.instances[instance].slots[number] = Slot::Value(value.clone());
        let is_valid = self.evaluate(instance, of, None, |evaluator, _| evaluator.validates(unit, name, &given));
        Slot::Value(if is_valid { value } else { Value::FAILED })
    }
}
