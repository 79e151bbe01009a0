//! Evaluates arguments again, for each instance of their block.

use super::Sight;
use super::spot::Spot;
use crate::analysis::{Budget, Evaluator, InstanceKey, Node, Target};
use crate::diagnostic::FilePath;
use crate::plan::env::{InstanceEnv, State};
use crate::plan::instances::Slot;
use crate::plan::showing::{Showing, Watched};
use crate::plan::{Address, Key};
use crate::syntax::Expr;
use crate::types::{Marks, Phase, Value, Why};

pub struct Player<'p, 'a> {
    pub state: &'p State<'a>,
    pub elements_left: usize,
    /// By the position of a span.
    pub sights: &'p mut [Vec<Sight>],
}

impl Player<'_, '_> {
    /// `spots` all lie in one declaration.
    pub fn declaration(&mut self, instance: usize, path: &FilePath, spots: &[Spot]) {
        let (state, node) = (self.state, spots[0].node);
        let own = &state.instances[instance];
        let (module, of) =
            (state.graph.members[own.member].module(), state.graph.members[own.member].analysis().part(node));
        let Some((slot, showing)) = of.program.slot(path).zip(state.showing.as_ref()) else { return };
        let watch = |spots: &[&Spot]| {
            let values = spots.iter().map(|spot| (spot.span, Vec::new())).collect();
            showing.watched.replace(Watched { path: Some(path.clone()), values });
        };
        let earlier: Vec<usize> = spots.iter().map(|spot| self.sights[spot.position].len()).collect();
        let (repeated, single): (Vec<&Spot>, Vec<&Spot>) = spots.iter().partition(|spot| spot.is_repeated);

        watch(&single);
        self.evaluate(instance, node, |evaluator| play(evaluator, slot, &single));
        self.collect(&single, &own.address);

        let head = node.filter(|_| !repeated.is_empty()).map(|node| match node {
            Node::Inputs(call) => Node::Expansion(call),
            node => node,
        });
        let (keys, why_no_keys) = head.map(|head| self.keys(instance, head)).unwrap_or_default();
        let plain: Vec<&Spot> = repeated.iter().copied().filter(|spot| !spot.is_generated).collect();
        let reads_self =
            arguments(&repeated).any(|it| of.program.files[slot].slice(it.argument.value.span).contains("self"));
        watch(&repeated);
        for (address, key, position) in keys {
            self.evaluate(instance, node, |evaluator| {
                evaluator.select(&key);
                if let (Some(node), Some(unit)) = (node, of.part.units.first())
                    && plain.len() < repeated.len()
                {
                    evaluator.written_body(unit, node.describe(module).1);
                }
                if let Some((node, position)) = node.zip(position).filter(|_| reads_self) {
                    evaluator.bind_self(state.object(own.member, node.number(module), position));
                }
                // The body has been through some of them already.
                plain.iter().for_each(|spot| drop(showing.watched.borrow_mut().values.insert(spot.span, Vec::new())));
                play(evaluator, slot, &plain);
            });
            self.collect(&repeated, &address);
        }

        for (spot, earlier) in spots.iter().zip(earlier) {
            if self.sights[spot.position].len() == earlier {
                watch(&[spot]);
                self.unreached(instance, slot, spot, why_no_keys);
            }
        }
        showing.watched.take();
    }

    /// The instances of a resource or a call, each with its position if it is a planned resource; and why they are unknown.
    fn keys(&mut self, instance: usize, head: Node) -> (Vec<(Address, InstanceKey, Option<usize>)>, Why) {
        let own = &self.state.instances[instance];
        let member = &self.state.graph.members[own.member];
        let (module, Some(unit)) = (member.module(), member.analysis().part(Some(head)).part.units.first()) else {
            return Default::default();
        };
        let (target, resources) = match (head, &own.slots[head.number(module)]) {
            (Node::Resource(at), Slot::Resource(expanded, _)) => {
                (Target::Resource(module.resources.keys()[at].clone()), Some(expanded))
            }
            (Node::Expansion(at), Slot::Call(..)) => (Target::Call(module.calls.keys()[at].clone()), None),
            (_, Slot::Value(unexpanded)) => return (Vec::new(), unexpanded.why()),
            _ => return Default::default(),
        };
        let keys = self.evaluate(instance, Some(head), |evaluator| evaluator.repeats(unit));
        let located = |key: InstanceKey| {
            let position = resources.and_then(|expanded| *expanded.get(&Key::from(&key))?);
            (own.address.with(target.clone(), Key::from(&key)), key, position)
        };
        (keys.into_keys().into_iter().map(located).collect(), Why::NONE)
    }

    /// What needs the names of a loop has no value, or else is unknown for the reason that the loop is.
    fn unreached(&mut self, instance: usize, slot: usize, spot: &Spot, why_no_keys: Why) {
        let why = self.evaluate(instance, spot.node, |evaluator| {
            evaluator.alone(slot, spot.innermost);
            let of_loops = spot.collections.iter().map(|collection| evaluator.alone(slot, collection).own_why());
            of_loops.filter(|why| !why.contains(Why::UNSUPPORTED)).collect::<Why>() | why_no_keys
        });
        let seen = self.take(spot).into_iter().next().unwrap_or(Value::ANY);
        // A secret may be what keeps every turn from it.
        let is_secret = |each: &Expr| self.evaluate(instance, spot.node, |it| it.alone(slot, each)).marks.is_secret();
        let value = match seen.why().contains(Why::UNSUPPORTED) {
            _ if spot.outermost_loop.is_some_and(is_secret) => Value::ANY.marked(Marks::CONCEALED),
            true if why == Why::NONE => return,
            true => Value::ANY.because(why).marked(seen.deep_marks()),
            false => seen,
        };
        let instance = self.state.instances[instance].address.clone();
        self.sights[spot.position].push(Sight { instance, values: vec![value] });
    }

    fn evaluate<T>(&mut self, instance: usize, node: Option<Node>, evaluate: impl FnOnce(&mut Evaluator) -> T) -> T {
        let env = InstanceEnv { state: self.state, instance };
        let of = self.state.graph.members[self.state.instances[instance].member].analysis().part(node);
        let budget = Budget::of_instance(self.elements_left);
        let mut evaluator = Evaluator::of_part(of, Phase::Plan, &env).spending(budget).quietly();
        let result = evaluate(&mut evaluator);
        self.elements_left = evaluator.elements_left();
        result
    }

    fn take(&self, spot: &Spot) -> Vec<Value> {
        let taken = |showing: &Showing| showing.watched.borrow_mut().values.get_mut(&spot.span).map(std::mem::take);
        self.state.showing.as_ref().and_then(taken).unwrap_or_default()
    }

    fn collect(&mut self, spots: &[&Spot], instance: &Address) {
        for spot in spots {
            let values = self.take(spot);
            self.sights[spot.position]
                .extend((!values.is_empty()).then(|| Sight { instance: instance.clone(), values }));
        }
    }
}

fn play(evaluator: &mut Evaluator, slot: usize, spots: &[&Spot]) {
    for Spot { argument, for_each, .. } in arguments(spots) {
        match for_each {
            Some(for_each) => evaluator.alone_for_each(slot, for_each, &argument.value),
            None => drop(evaluator.alone(slot, &argument.value)),
        }
    }
}

/// One spot for each argument, since neighbours in one share its evaluation.
fn arguments<'s, 'f>(spots: &'s [&'s Spot<'f>]) -> impl Iterator<Item = &'s Spot<'f>> {
    spots.chunk_by(|one, other| one.argument.span == other.argument.span).map(|same| same[0])
}
