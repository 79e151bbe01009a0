//! Takes each part of a module through binding and both views, unless an earlier analysis has done so.

use std::sync::Arc;

use super::bind::{Binder, Bound, Searches};
use super::eval::{Budget, Declared, Evaluator, NodeValue, PartOfModule, Renderings};
use super::grading::Ungraded;
use super::nodes::{self, Node};
use super::program::{Declares, Part, Placed, Program};
use super::reuse::Earlier;
use super::{Analysis, Finding, Inputs, TemplateReader, order};
use crate::limits::MODULE_ELEMENTS;
use crate::types::Phase;

pub struct Passed {
    pub program: Program,
    /// By the number of their node, and then the rest of the module.
    pub parts: Vec<Placed>,
    /// What each node yields, by view and by its number.
    pub values: [Vec<NodeValue>; 2],
    pub findings: Vec<Finding>,
}

/// A part before its turn to be evaluated.
enum Draft {
    /// Its text is as it was, and so are the heads of what it reads. Their values may yet differ.
    Kept(Placed),
    Bound(Box<Bound>),
}

impl Draft {
    fn part(&self) -> &Part {
        match self {
            Draft::Kept(placed) => &placed.part,
            Draft::Bound(bound) => &bound.part,
        }
    }

    fn reads(&self) -> &[usize] {
        match self {
            Draft::Kept(placed) => &placed.reads,
            Draft::Bound(bound) => &bound.reads,
        }
    }
}

pub fn run(inputs: &Inputs, templates: TemplateReader<'_>, earlier: Option<&Analysis>) -> Passed {
    let module = &*inputs.module;
    let nodes: Vec<Node> = Node::all(module).collect();
    let mut program = Program::new(inputs);
    let earlier = earlier.and_then(|earlier| Earlier::new(earlier, inputs, &program, &nodes));
    let searches = Searches::default();
    let bind = |program: &Program, node| Box::new(Binder::new(inputs, program, &searches).declaration(node));

    let kept = |node| earlier.as_ref()?.part(node).map(Draft::Kept);
    let drafts: Vec<Draft> =
        nodes.iter().map(|&node| kept(node).unwrap_or_else(|| Draft::Bound(bind(&program, node)))).collect();
    let values = declare(inputs, &mut program, &nodes, &drafts);
    let mut found = Ungraded::new(module.problems.iter().cloned().map(Finding::from).collect());
    let components = order::components(&drafts.iter().map(Draft::reads).collect::<Vec<_>>());
    let providers = drafts.iter().flat_map(|draft| &draft.part().providers);
    let rest = Binder::new(inputs, &program, &searches).rest(providers);

    let mut drafts: Vec<Option<Draft>> = drafts.into_iter().map(Some).collect();
    let mut views = Views {
        inputs,
        program: &program,
        templates,
        renderings: Renderings::default(),
        values: [values.clone(), values],
        elements_left: MODULE_ELEMENTS,
    };
    let (mut parts, mut has_changed) = (vec![None; nodes.len()], vec![true; nodes.len()]);
    for component in &components {
        for &number in component {
            let (node, Some(draft)) = (nodes[number], drafts[number].take()) else { continue };
            let is_cycle = component.len() > 1 || draft.reads().contains(&number);
            if is_cycle && number == component[0] {
                let members: Vec<_> = component.iter().map(|&member| nodes[member].describe(module)).collect();
                found.bound.push(nodes::cycle(&members).into());
            }
            let mut bound = match (draft, &earlier) {
                (Draft::Kept(placed), Some(earlier))
                    if !is_cycle
                        && placed.part.cost < views.elements_left
                        && !placed.reads.iter().any(|&read| has_changed[read]) =>
                {
                    earlier.restore(number, &mut views.values);
                    views.elements_left -= placed.part.cost;
                    (parts[number], has_changed[number]) = (Some(placed), false);
                    continue;
                }
                (Draft::Kept(_), _) => bind(&program, node),
                (Draft::Bound(bound), _) => bound,
            };
            // In a cycle, some values are read before they are there.
            bound.part.is_reusable &= !is_cycle;
            parts[number] = Some(views.evaluate(Some(node), *bound, &mut found));
            has_changed[number] = earlier.as_ref().is_none_or(|it| !it.yields_the_same(node, &program, &views.values));
        }
    }
    let rest = views.evaluate(None, rest, &mut found);
    let (values, parts) = (views.values, parts.into_iter().flatten().chain([rest]).collect());
    let findings = if module.is_stack() { found.grade_for_stack() } else { found.grade() };
    Passed { program, parts, values, findings }
}

/// Enters the variables and the outputs' types in the program. Returns what the nodes yield before any is evaluated.
fn declare(inputs: &Inputs, program: &mut Program, nodes: &[Node], drafts: &[Draft]) -> Vec<NodeValue> {
    let module = &inputs.module;
    let (mut variables, mut values) = (Vec::new(), vec![NodeValue::default(); nodes.len()]);
    for ((node, draft), value) in nodes.iter().zip(drafts).zip(&mut values) {
        match (*node, &draft.part().declares) {
            (Node::Variable(at), Declares::Variable(variable)) => {
                value.value = variable.value();
                variables.push((module.variables.keys()[at].clone(), variable.clone()));
            }
            (Node::Output(at), Declares::OutputType(ty)) => {
                program.output_types.insert(module.outputs.keys()[at].clone(), ty.clone());
            }
            _ => {}
        }
    }
    program.variables = variables.into_iter().collect();
    values
}

struct Views<'a> {
    inputs: &'a Inputs,
    program: &'a Program,
    templates: TemplateReader<'a>,
    renderings: Renderings,
    values: [Vec<NodeValue>; 2],
    elements_left: usize,
}

impl Views<'_> {
    /// Evaluates a node, or else the rest of the module, in both views.
    fn evaluate(&mut self, node: Option<Node>, bound: Bound, found: &mut Ungraded) -> Placed {
        let Bound { mut part, reads, findings } = bound;
        let mut notes = std::mem::take(&mut part.notes);
        found.bound.extend(findings);
        // It has its values from its declaration.
        let is_plain_variable = matches!(node, Some(Node::Variable(_))) && part.units[0].tasks.is_empty();
        for phase in [Phase::Validate, Phase::Plan].into_iter().filter(|_| !is_plain_variable) {
            let values = &mut self.values[phase as usize];
            let env = Declared::new(self.inputs, self.program, phase, values).reading(self.templates, &self.renderings);
            let of = PartOfModule { inputs: self.inputs, program: self.program, node, part: &part, reads: &reads };
            let outcome = Evaluator::of_part(of, phase, &env)
                .spending(Budget::of(self.elements_left))
                .recording((phase == Phase::Plan).then_some(&mut notes))
                .run();
            part.is_reusable &= !env.has_looked_further();
            if let Some(node) = node {
                values[node.number(&self.inputs.module)] = outcome.yielded;
            }
            part.cost += self.elements_left - outcome.elements_left;
            self.elements_left = outcome.elements_left;
            part.is_reusable &= outcome.findings.is_empty() && self.elements_left > 0;
            found.add(phase, outcome.findings, outcome.unreached);
        }
        Placed { part: Arc::new(Part { notes, ..part }), shift: 0, reads }
    }
}
