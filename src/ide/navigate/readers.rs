//! Finds where a module's outputs are read, by following each call's value to wherever it flows.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::test_files;
use crate::analysis::{Analysis, Target};
use crate::diagnostic::{FilePath, Location, Span};
use crate::functions::{self, Form};
use crate::ide::Workspace;
use crate::ide::place::{self, Analysed};
use crate::module::Repetition;
use crate::syntax::{Attribute, Block, Call, Expr, ExprKind, ForHead, Name, Node, Step, StepKind};

/// Past these, a value counts as lost.
const MOST_LAYERS: usize = 16;
const MOST_PLACES: usize = 100_000;

#[derive(Default)]
pub struct Readers {
    /// Each output's name, where it is read.
    pub reads: Vec<(Name, Location)>,
    /// Where the object of all outputs goes to something that may read any of them.
    pub lost: Vec<Location>,
}

/// One of the containers round the object of a module's outputs.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Layer {
    List,
    Map,
    /// An object that holds it under this key, and other things under others.
    Key(Name),
}

/// Innermost first. Empty for the object itself.
type Layers = Vec<Layer>;

/// What an operation makes of a value that holds the outputs.
enum Flow {
    On(Layers),
    /// The result holds the object no more.
    Ends,
    Lost,
}

pub fn readers(workspace: &dyn Workspace, module: &Analysis) -> Readers {
    let mut tracer = Tracer {
        workspace,
        in_tests: FxHashMap::default(),
        pending: Vec::new(),
        seen: FxHashSet::default(),
        found: Readers::default(),
    };
    tracer.start_at_calls(module, Vec::new());
    while let Some((analysis, at, layers)) = tracer.pending.pop() {
        if !tracer.seen.insert((at.clone(), layers.clone())) {
            continue;
        }
        match analysis.file(&at.path).and_then(|file| Analysed::new(&analysis, file)) {
            Some(analysed) if layers.len() <= MOST_LAYERS && tracer.seen.len() <= MOST_PLACES => {
                tracer.follow(&analysis, analysed, at.span, layers);
            }
            _ => tracer.found.lost.push(at),
        }
    }
    tracer.found
}

/// Where tests use the names of a module, from root to name, with the analysis that holds the test. That may be another
/// module's, whose index knows nothing of this one.
type TestMentions = FxHashMap<Target, Vec<(Arc<Analysis>, Location)>>;

struct Tracer<'a> {
    workspace: &'a dyn Workspace,
    /// By the module's folder.
    in_tests: FxHashMap<FilePath, TestMentions>,
    /// References, from root to name, whose values hold the outputs.
    pending: Vec<(Arc<Analysis>, Location, Layers)>,
    seen: FxHashSet<(Location, Layers)>,
    found: Readers,
}

impl Tracer<'_> {
    /// `layers` lie between one instance of a call of `module` and the outputs that are sought.
    fn start_at_calls(&mut self, module: &Analysis, layers: Layers) {
        let dir = &module.inputs.module.dir;
        for caller in self.workspace.callers(dir) {
            for (name, call) in place::calls_of(&caller, dir) {
                let mut layers = layers.clone();
                layers.extend(match call.repetition() {
                    Repetition::Single => None,
                    Repetition::Count => Some(Layer::List),
                    Repetition::ForEach => Some(Layer::Map),
                });
                self.start_at_uses(&caller, &Target::Call(name.clone()), &layers);
            }
        }
    }

    fn start_at_uses(&mut self, analysis: &Arc<Analysis>, target: &Target, layers: &Layers) {
        let own = analysis.uses(target).iter().filter(|(file, _)| !file.kind.is_of_tests());
        self.pending.extend(own.map(|(file, it)| (analysis.clone(), file.location(it.whole), layers.clone())));
        let in_tests = self.in_tests.entry(analysis.inputs.module.dir.clone());
        let in_tests =
            in_tests.or_insert_with_key(|dir| test_mentions(self.workspace, dir)).get(target).into_iter().flatten();
        self.pending.extend(in_tests.map(|(holder, at)| (holder.clone(), at.clone(), layers.clone())));
    }

    fn start_at_binding(
        &mut self,
        analysis: &Arc<Analysis>,
        analysed: Analysed<'_>,
        name: Span,
        layers: Layers,
    ) -> Flow {
        let Some(binding) = analysed.binding(name) else { return Flow::Lost };
        let mut uses: Vec<Span> = analysed.uses_of(binding).collect();
        if let Some(block) =
            place::blocks(&analysed.file.body.ancestors(name)).next().filter(|_| binding.name == "each")
        {
            block.body.walk(&mut |expr| {
                let is_use = expr.as_variable().is_some()
                    && analysed.implied_binding(expr).is_some_and(|it| it.definition == name);
                uses.extend(is_use.then_some(expr.span));
            });
        }
        self.pending
            .extend(uses.into_iter().map(|span| (analysis.clone(), analysed.file.location(span), layers.clone())));
        Flow::Ends
    }

    /// Climbs from a reference to the argument that holds it.
    fn follow(&mut self, analysis: &Arc<Analysis>, analysed: Analysed<'_>, reference: Span, layers: Layers) {
        let nodes = analysed.file.body.ancestors(reference);
        let (mut flow, mut at) = (Flow::On(layers), reference);
        for node in nodes.iter().rev() {
            let Flow::On(layers) = flow else { break };
            flow = match node {
                Node::Expr(expr) => {
                    let inner = std::mem::replace(&mut at, expr.span);
                    self.through(analysis, analysed, expr, inner, layers)
                }
                Node::Attribute(attribute) => self.at_argument(analysis, analysed, &nodes, attribute, at, layers),
                // The label of a block that overrides the call.
                Node::Block(_) => Flow::Ends,
            };
        }
        if matches!(flow, Flow::Lost) {
            self.found.lost.push(analysed.file.location(reference));
        }
    }

    fn through(
        &mut self,
        analysis: &Arc<Analysis>,
        analysed: Analysed<'_>,
        expr: &Expr,
        inner: Span,
        mut layers: Layers,
    ) -> Flow {
        let alone_among = |all: &mut dyn Iterator<Item = &Expr>| all.filter(|other| other.span != inner).all(is_blank);
        match &expr.kind {
            // A string is a reference that JSON quotes, as in `depends_on`.
            ExprKind::Variable(_) | ExprKind::String(_) | ExprKind::Parenthesised(_) => Flow::On(layers),
            ExprKind::Template(_) if expr.unwrapped().span != expr.span => Flow::On(layers),
            ExprKind::Template(parts) => {
                match super::origin::directive_at(parts, inner).filter(|it| it.collection.span == inner) {
                    Some(head) => self.iterate(analysis, analysed, head, layers),
                    None => Flow::Lost,
                }
            }
            ExprKind::Traversal(base, steps) if base.span.start == inner.start => {
                let taken = steps.partition_point(|step| step.span.start < inner.end);
                self.take_steps(analysed, &steps[taken..], layers)
            }
            ExprKind::Conditional(choice) if alone_among(&mut [&choice.when_true, &choice.when_false].into_iter()) => {
                Flow::On(layers)
            }
            ExprKind::Binary(_, left, right) if alone_among(&mut [&**left, &**right].into_iter()) => Flow::Ends,
            ExprKind::Tuple(_) if is_dependency_list(analysed, expr) => Flow::Ends,
            ExprKind::Tuple(elements) if elements.len() == 1 => Flow::On(with(layers, Layer::List)),
            ExprKind::Object(entries) => {
                let entry = place::entry_at(entries, inner).filter(|entry| entry.value.span == inner);
                let key = entry.and_then(|entry| entry.key.as_string());
                key.map_or(Flow::Lost, |key| Flow::On(with(layers, Layer::Key(key.clone()))))
            }
            ExprKind::For(each) if each.head.collection.span == inner => {
                self.iterate(analysis, analysed, &each.head, layers)
            }
            ExprKind::For(each) if each.value.span == inner => {
                layers.extend(each.grouped.then_some(Layer::List));
                Flow::On(with(layers, if each.key.is_some() { Layer::Map } else { Layer::List }))
            }
            ExprKind::Call(call) if !call.expands_last => self.through_call(analysed, call, inner, layers),
            _ => Flow::Lost,
        }
    }

    fn through_call(&mut self, analysed: Analysed<'_>, call: &Call, inner: Span, mut layers: Layers) -> Flow {
        let others: Vec<&Expr> = call.arguments.iter().filter(|argument| argument.span != inner).collect();
        let is_first = call.arguments.first().is_some_and(|first| first.span == inner);
        let Some(function) = functions::lookup(&call.name.name) else { return Flow::Lost };
        match (function.name, layers.last()) {
            _ if function.form == Form::Test => Flow::Ends,
            ("length", _) | ("keys", Some(_)) => Flow::Ends,
            ("values", Some(Layer::Map)) => {
                layers.pop();
                Flow::On(with(layers, Layer::List))
            }
            ("one" | "element", Some(Layer::List)) if is_first => {
                layers.pop();
                Flow::On(layers)
            }
            ("lookup", _) if is_first && !others.is_empty() => {
                let key = others[0].as_string().map(|name| (name, others[0].span));
                match self.take_key(analysed, key, layers) {
                    Flow::On(_) if !others[1..].iter().copied().all(is_blank) => Flow::Lost,
                    flow => flow,
                }
            }
            // These would turn the outputs' names into keys, which anything may read.
            ("tomap", None | Some(Layer::Key(_))) => Flow::Lost,
            (name, _) if crate::ide::wanted::passes_arguments_on(name) && others.into_iter().all(is_blank) => {
                Flow::On(layers)
            }
            _ => Flow::Lost,
        }
    }

    fn take_steps(&mut self, analysed: Analysed<'_>, steps: &[Step], layers: Layers) -> Flow {
        let mut flow = Flow::On(layers);
        for step in steps {
            let Flow::On(mut layers) = flow else { break };
            flow = match &step.kind {
                StepKind::Splat { each, .. } => {
                    // A splat wraps anything but a list in one.
                    layers.pop_if(|layer| *layer == Layer::List);
                    match self.take_steps(analysed, each, layers) {
                        Flow::On(layers) => Flow::On(with(layers, Layer::List)),
                        other => other,
                    }
                }
                _ => self.take_key(analysed, place::step_key(step), layers),
            };
        }
        flow
    }

    /// `key` is nothing if it is computed.
    fn take_key(&mut self, analysed: Analysed<'_>, key: Option<(&Name, Span)>, mut layers: Layers) -> Flow {
        match (layers.pop(), key) {
            (None, Some((name, span))) => {
                self.found.reads.push((name.clone(), analysed.file.location(span)));
                Flow::Ends
            }
            (Some(Layer::Key(held)), Some((name, _))) if held != *name => Flow::Ends,
            (None | Some(Layer::Key(_)), None) => Flow::Lost,
            (Some(_), _) => Flow::On(layers),
        }
    }

    fn iterate(
        &mut self,
        analysis: &Arc<Analysis>,
        analysed: Analysed<'_>,
        head: &ForHead,
        mut layers: Layers,
    ) -> Flow {
        match layers.pop() {
            Some(Layer::List | Layer::Map) => self.start_at_binding(analysis, analysed, head.value.span, layers),
            _ => Flow::Lost,
        }
    }

    fn at_argument(
        &mut self,
        analysis: &Arc<Analysis>,
        analysed: Analysed<'_>,
        nodes: &[Node<'_>],
        attribute: &Attribute,
        value: Span,
        mut layers: Layers,
    ) -> Flow {
        let Some(block) = place::blocks(nodes).next_back() else { return Flow::Lost };
        let name = &attribute.name.name;
        match (block.kind.name.as_str(), name.as_str(), block.label(0)) {
            // The name of a local that overrides another.
            _ if value != attribute.value.span => {}
            ("locals", ..) => self.start_at_uses(analysis, &Target::Local(name.clone()), &layers),
            ("output", "value", Some(output)) if block.body.attribute("type").is_none() => {
                self.start_at_uses(analysis, &Target::Output(output.clone()), &layers);
                self.start_at_calls(analysis, with(layers, Layer::Key(output.clone())));
            }
            (_, "for_each", _) if matches!(layers.pop(), Some(Layer::List | Layer::Map)) => {
                let layers = with(layers, Layer::Key("value".into()));
                return self.start_at_binding(analysis, analysed, iterator_name(block, attribute), layers);
            }
            ("moved" | "removed" | "override_module" | "plan_options", ..) => {}
            ("import", "to", _) | ("override_resource" | "override_data", "target", _) => {}
            _ => return Flow::Lost,
        }
        Flow::Ends
    }
}

fn test_mentions(workspace: &dyn Workspace, dir: &FilePath) -> TestMentions {
    let mut uses = TestMentions::default();
    for owner in super::uses::test_owners(workspace, dir) {
        for file in &owner.inputs.test_files {
            let mentions = test_files::mentions(workspace, &owner.inputs.module.dir, file);
            for mention in mentions.into_iter().filter(|mention| *mention.dir == **dir) {
                uses.entry(mention.target).or_default().push((owner.clone(), file.location(mention.whole)));
            }
        }
    }
    uses
}

fn with(mut layers: Layers, outer: Layer) -> Layers {
    layers.push(outer);
    layers
}

/// Whether it is `null` or an empty collection, which hold no outputs of another module.
fn is_blank(expr: &Expr) -> bool {
    match &expr.unwrapped().kind {
        ExprKind::Null => true,
        ExprKind::Tuple(elements) => elements.is_empty(),
        ExprKind::Object(entries) => entries.is_empty(),
        _ => false,
    }
}

fn is_dependency_list(analysed: Analysed<'_>, list: &Expr) -> bool {
    let nodes = analysed.file.body.ancestors(list.span);
    place::argument(&nodes).is_some_and(|it| matches!(it.name.name.as_str(), "depends_on" | "target" | "replace"))
        && place::blocks(&nodes).next_back().is_some_and(|block| block.kind.name != "locals")
}

/// Where the name is defined that a block's `for_each` binds.
fn iterator_name(block: &Block, for_each: &Attribute) -> Span {
    match (block.kind.name.as_str(), block.body.attribute("iterator")) {
        ("dynamic", Some(iterator)) => iterator.value.span,
        ("dynamic", None) => block.generated_kind().span,
        _ => for_each.name.span,
    }
}
