//! Follows secrets backwards: what is given to something secret is a secret where it is written, too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::find;
use super::found::Found;
use super::likely::likely_secrets;
use crate::analysis::{Analysis, Target, Use};
use crate::diagnostic::{FilePath, Location, Span};
use crate::functions;
use crate::module::Repetition;
use crate::syntax::{Call, Expr, ExprKind, Name, Node, SourceFile, Step, StepKind};
use crate::types::{Marks, PathStep, Type, Value};

/// The keys that lead to the secret part of a value. `None` stands for any key or index.
pub type Route = Vec<Option<Name>>;

/// Past either, all of the value counts as secret.
const MOST_STEPS: usize = 8;
const MOST_ROUTES: usize = 16;

/// What goes to the secrets of one module.
pub struct Flow<'a> {
    pub(super) analysis: &'a Analysis,
    /// It follows all that a value depends on: also conditions, keys and switches.
    is_thorough: bool,
    /// By the address of an expression, the routes that it was followed with.
    followed: FxHashMap<usize, Vec<Route>>,
    pub(super) pending: Vec<(&'a SourceFile, &'a Expr, Route)>,
    /// Those of each of Terragrunt's files that it has come to.
    pub(super) locals: FxHashMap<&'a FilePath, FxHashMap<Name, &'a Expr>>,
    /// What is secret by where it stands, in each configuration file. Their `values` are merged.
    pub(super) sinks: FxHashMap<&'a FilePath, Found<'a>>,
    /// The other expressions that the flow leads to, by file.
    sources: FxHashMap<&'a FilePath, Vec<&'a Expr>>,
    /// The locals and variables that it leads through.
    carriers: FxHashSet<&'a Target>,
    /// The secret parts of the module's inputs, which its callers give.
    pub variables: Vec<(Name, Route)>,
    /// The same of the modules that it calls, by the name of the call. Each route starts with the name of an output.
    pub outputs: Vec<(Name, Route)>,
}

/// The result of a [`Flow`], for a plan to mark its values by.
#[derive(Default)]
pub struct Concealed {
    /// Sorted, and apart from one another.
    places: FxHashMap<FilePath, Vec<Span>>,
    variables: FxHashMap<Name, Vec<Route>>,
}

impl<'a> Flow<'a> {
    fn new(analysis: &'a Analysis) -> Self {
        Self {
            analysis,
            is_thorough: false,
            followed: FxHashMap::default(),
            pending: Vec::new(),
            locals: FxHashMap::default(),
            sinks: FxHashMap::default(),
            sources: FxHashMap::default(),
            carriers: FxHashSet::default(),
            variables: Vec::new(),
            outputs: Vec::new(),
        }
    }

    pub fn of(analysis: &'a Analysis) -> Self {
        let (mut flow, module) = (Self::new(analysis), &analysis.inputs.module);
        let flagged = module.variables.iter().filter(|(_, declaration)| find::is_secret_variable(declaration));
        flow.variables.extend(flagged.map(|(name, _)| (name.clone(), Route::new())));
        for file in &module.files {
            flow.add_sinks(file);
            flow.pending.extend(likely_secrets(analysis, file).into_iter().map(|expr| (&**file, expr, Route::new())));
        }
        if let Some(ties) = &analysis.ties {
            flow.start_in_unit(ties);
        }
        flow.run();
        flow
    }

    pub(super) fn thorough(analysis: &'a Analysis) -> Self {
        Self { is_thorough: true, ..Self::new(analysis) }
    }

    /// Where all is written that the expression at a span of a unit's file depends on, but for what an earlier call has
    /// given. The span may be that of a traversal's start.
    pub(super) fn behind(&mut self, file: &'a SourceFile, span: Span) -> Option<Vec<Location>> {
        let Node::Expr(expr) = *file.body.ancestors(span).last()? else { return None };
        let whole = file.body.ancestors(span).into_iter().find_map(|node| match node {
            Node::Expr(it) if matches!(&it.kind, ExprKind::Traversal(base, _) if base.span == expr.span) => Some(it),
            _ => None,
        });
        match &whole.unwrap_or(expr).kind {
            ExprKind::Traversal(base, steps) => {
                let steps = &steps[..steps.partition_point(|step| step.span.start < span.end)];
                self.pending.push((file, base, through(steps, &[])));
                self.add_keys(file, steps);
            }
            _ => self.pending.push((file, expr, Route::new())),
        }
        self.run();
        let sources = self.sources.drain().flat_map(|(path, all)| all.into_iter().map(move |expr| (path, expr.span)));
        Some(sources.map(|(path, span)| Location { path: path.clone(), span }).collect())
    }

    pub(super) fn add_sinks(&mut self, file: &'a SourceFile) {
        let mut found =
            find::in_place(file, file.kind, Some(&self.analysis.interface), self.analysis.tables(&file.path));
        let given = found.given.iter().filter_map(|span| file.body.expr_at(*span));
        self.pending.extend(given.map(|expr| (file, expr, Route::new())));
        found.values = Span::merged(found.values);
        self.sinks.insert(&file.path, found);
    }

    fn add_keys(&mut self, file: &'a SourceFile, steps: &'a [Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Attribute(_) => {}
                StepKind::Index { key, .. } => self.pending.push((file, key, Route::new())),
                StepKind::Splat { each, .. } => self.add_keys(file, each),
            }
        }
    }

    /// Takes note that a called module keeps a part of an input secret. True if that is news.
    pub fn add_argument(&mut self, call: &Name, variable: &Name, route: &Route) -> bool {
        let argument = self.analysis.inputs.module.calls.get(call).and_then(|call| call.attribute(variable));
        self.pending.extend(argument.map(|(file, argument)| (&**file, &argument.value, route.clone())));
        self.run()
    }

    /// Takes note that a caller gives a part of the outputs to something secret. True if that is news.
    pub fn add_outputs(&mut self, route: &Route) -> bool {
        let (name, rest) = first_and_rest(route);
        let read = self.analysis.inputs.module.outputs.iter().filter(|(it, _)| name.is_none_or(|name| name == *it));
        let values = read.filter_map(|(_, output)| output.attribute("value"));
        self.pending.extend(values.map(|(file, value)| (&**file, &value.value, rest.to_vec())));
        self.run()
    }

    pub(super) fn sources_in(&self, path: &FilePath) -> &[&'a Expr] {
        self.sources.get(path).map_or(&[], Vec::as_slice)
    }

    pub(super) fn passes_through(&self, target: &Target) -> bool {
        self.carriers.contains(target)
    }

    pub fn finish(self) -> Concealed {
        let mut concealed = Concealed::default();
        for (path, found) in &self.sinks {
            let spans = self.sources_in(path).iter().map(|expr| expr.span).chain(found.values.iter().copied());
            let spans = Span::merged(spans.collect());
            concealed.places.extend((!spans.is_empty()).then(|| (FilePath::clone(path), spans)));
        }
        for (name, route) in self.variables {
            concealed.variables.entry(name).or_default().push(route);
        }
        concealed
    }

    pub(super) fn run(&mut self) -> bool {
        let mut is_news = false;
        while let Some((file, expr, mut route)) = self.pending.pop() {
            let known = self.followed.entry(std::ptr::from_ref(expr).addr()).or_default();
            route.truncate(if known.len() < MOST_ROUTES { MOST_STEPS } else { 0 });
            if !known.iter().any(|known| route.starts_with(known)) {
                known.push(route.clone());
                is_news = true;
                self.follow(file, expr.unwrapped(), &route);
            }
        }
        is_news
    }

    pub(super) fn follow(&mut self, file: &'a SourceFile, expr: &'a Expr, route: &[Option<Name>]) {
        // A switch is no secret, though it may choose between secrets.
        let value = self.analysis.tables(&file.path).and_then(|tables| tables.value(expr.span));
        if expr.kind == ExprKind::Null || !self.is_thorough && value.is_some_and(|value| value.ty == Type::Bool) {
            return;
        }
        let (key, rest) = first_and_rest(route);
        if key.is_some_and(|key| self.lacks(file, expr, key)) {
            return;
        }
        let mut leads: Vec<(&'a Expr, Route)> = Vec::new();
        // Whether the route leads on into its parts. If not, all of it is secret.
        let is_passed = match &expr.kind {
            ExprKind::Conditional(choice) => {
                leads.extend([&choice.when_true, &choice.when_false].map(|branch| (branch, route.to_vec())));
                true
            }
            ExprKind::Object(entries) => {
                let may_be_it = |written: &Expr| key.zip(written.as_string()).is_none_or(|(key, it)| key == it);
                leads.extend(entries.iter().filter(|it| may_be_it(&it.key)).map(|it| (&it.value, rest.to_vec())));
                true
            }
            ExprKind::Tuple(elements) => {
                leads.extend(elements.iter().map(|element| (element, rest.to_vec())));
                true
            }
            ExprKind::For(each) => {
                leads.push((&each.value, if each.grouped { first_and_rest(rest).1 } else { rest }.to_vec()));
                true
            }
            _ if let Some(read) = self.file_read_by(file, expr) => {
                self.in_file(read, route);
                true
            }
            ExprKind::Call(call) => operands(call, route, &mut leads),
            ExprKind::Traversal(base, steps) if base.as_variable().is_none() => {
                leads.push((base, through(steps, route)));
                true
            }
            ExprKind::Variable(_) | ExprKind::Traversal(..) => self.reference(file, expr, route).is_some(),
            _ => {
                expr.for_each_child(&mut |child| leads.push((child, Route::new())));
                false
            }
        };
        let is_whole_input = route.is_empty() && self.analysis.ties.is_some() && !self.is_thorough;
        match &expr.kind {
            // Terragrunt hands an input over as one text, keys and all.
            ExprKind::Object(entries) if is_whole_input => {
                leads.extend(entries.iter().filter(|it| it.key.as_string().is_none()).map(|it| (&it.key, Route::new())))
            }
            ExprKind::For(each) if is_whole_input => leads.extend(each.key.iter().map(|key| (key, Route::new()))),
            _ if !self.is_thorough => {}
            ExprKind::Traversal(_, steps) => self.add_keys(file, steps),
            ExprKind::Conditional(choice) => leads.push((&choice.condition, Route::new())),
            _ if route.is_empty() => expr.for_each_child(&mut |child| leads.push((child, Route::new()))),
            _ => {}
        }
        let is_source = !is_passed || route.is_empty() && !matches!(expr.kind, ExprKind::Conditional(_));
        if is_source && !self.sinks.get(&file.path).is_some_and(|sinks| lies_in(&sinks.values, expr.span)) {
            self.sources.entry(&file.path).or_default().push(expr);
        }
        self.pending.extend(leads.into_iter().map(|(expr, route)| (file, expr, route)));
    }

    /// Nothing where all of the reference counts as secret, as one to a resource does.
    fn reference(&mut self, file: &'a SourceFile, expr: &'a Expr, route: &[Option<Name>]) -> Option<()> {
        let (analysis, Use { root, steps, .. }) = (self.analysis, Use::of(expr)?);
        if analysis.ties.is_some() {
            return self.name_in_unit(file, (root, expr.span), steps, route);
        }
        let Some(reference) = analysis.tables(&file.path)?.reference_starting(expr) else {
            let Node::Block(block) = *file.body.ancestors(expr.span).first().filter(|_| root == "each")? else {
                return None;
            };
            return self.repeated(file, &block.body.attribute("for_each")?.value, &through(steps, route));
        };
        let route = through(&steps[steps.partition_point(|step| step.span.end <= reference.whole.end)..], route);
        let module = &analysis.inputs.module;
        match &reference.target {
            Target::Local(name) => {
                let local = module.locals.get(name)?;
                self.pending.push((&local.file, &local.node.value, route));
            }
            Target::Variable(name) => self.variable(name, route),
            Target::Call(name) => {
                let is_single = module.calls.get(name)?.repetition() == Repetition::Single;
                self.outputs.push((name.clone(), if is_single { &route } else { first_and_rest(&route).1 }.to_vec()));
                return None;
            }
            Target::Resource(address) => {
                let resource = module.resources.get(address)?;
                let is_single = resource.repetition() == Repetition::Single;
                let (name, rest) = first_and_rest(if is_single { &route } else { first_and_rest(&route).1 });
                let (file, argument) = resource.attribute(name?)?;
                self.pending.push((file, &argument.value, rest.to_vec()));
                return None;
            }
            Target::Binding(definition) => return self.binding(file, *definition, &route),
            _ => return None,
        }
        self.carriers.insert(&reference.target);
        Some(())
    }

    fn variable(&mut self, name: &Name, route: Route) {
        let inputs = &self.analysis.inputs;
        let Some(declaration) = inputs.module.variables.get(name).filter(|it| !find::is_secret_variable(it)) else {
            return;
        };
        let in_value_files = inputs.value_files.iter().map(|values| (&values.file, &values.file.body));
        let in_tests = inputs.test_files.iter().flat_map(|file| {
            let runs = file.body.blocks_of("run").map(|run| &run.body);
            let blocks = runs.chain([&file.body]).flat_map(|body| body.blocks_of("variables"));
            blocks.map(move |block| (file, &block.body))
        });
        let given = in_value_files.chain(in_tests).filter_map(|(file, body)| Some((file, body.attribute(name)?)));
        let written = given.chain(declaration.attribute("default"));
        self.pending.extend(written.map(|(file, it)| (&**file, &it.value, route.clone())));
        self.variables.push((name.clone(), route));
    }

    /// A `for` variable or the iterator of a `dynamic` block.
    pub(super) fn binding(&mut self, file: &'a SourceFile, definition: Span, route: &[Option<Name>]) -> Option<()> {
        match file.body.ancestors(definition).as_slice() {
            [.., Node::Expr(Expr { kind: ExprKind::For(each), .. })] if each.head.value.span == definition => {
                self.pending.push((file, &each.head.collection, [&[None], route].concat()));
                Some(())
            }
            [.., Node::Expr(Expr { kind: ExprKind::For(each), .. })] => self.keys(file, &each.head.collection),
            [.., Node::Block(block)] | [.., Node::Block(block), Node::Attribute(_), Node::Expr(_)]
                if block.kind.name == "dynamic" =>
            {
                self.repeated(file, &block.body.attribute("for_each")?.value, route)
            }
            _ => None,
        }
    }

    /// `route` starts at an object with a `key` and a `value`.
    fn repeated(&mut self, file: &'a SourceFile, collection: &'a Expr, route: &[Option<Name>]) -> Option<()> {
        let (part, rest) = first_and_rest(route);
        if part.is_some_and(|part| part == "key") {
            return self.keys(file, collection);
        }
        self.pending.push((file, collection, [&[None], rest].concat()));
        Some(())
    }

    /// The keys of a set are its elements. Any other key only names its element, and is no secret.
    fn keys(&mut self, file: &'a SourceFile, collection: &'a Expr) -> Option<()> {
        let value = self.analysis.tables(&file.path)?.value(collection.span)?;
        matches!(value.ty, Type::Set(_)).then(|| self.pending.push((file, collection, vec![None])))
    }
}

/// Adds the arguments that the secret part of a result is made from. False if it is not known which parts of them.
fn operands<'a>(call: &'a Call, route: &[Option<Name>], leads: &mut Vec<(&'a Expr, Route)>) -> bool {
    let inside = |key: Option<&Name>| [&[key.cloned()], route].concat();
    match (functions::name_in(call), call.arguments.as_slice()) {
        (_, arguments) if call.expands_last => {
            leads.extend(arguments.iter().map(|argument| (argument, Route::new())));
            return false;
        }
        ("merge" | "concat" | "try" | "coalesce" | "coalescelist" | "tolist" | "tomap" | "toset", arguments) => {
            leads.extend(arguments.iter().map(|argument| (argument, route.to_vec())));
        }
        ("lookup", [map, key, default @ ..]) => {
            leads.push((map, inside(key.as_string())));
            leads.extend(default.iter().map(|default| (default, route.to_vec())));
        }
        ("element" | "one", [list, ..]) => leads.push((list, inside(None))),
        (name, arguments) => {
            // The text of a file is the secret, and not its path.
            let paths = usize::from(functions::lookup(name).is_some_and(|function| function.reads_files));
            leads.extend(arguments.iter().skip(paths).map(|argument| (argument, Route::new())));
            return false;
        }
    }
    true
}

/// An empty route leads to every part.
pub(super) fn first_and_rest(route: &[Option<Name>]) -> (Option<&Name>, &[Option<Name>]) {
    route.split_first().map_or((None, route), |(first, rest)| (first.as_ref(), rest))
}

/// The route from the start of a traversal, given that from its end.
pub(super) fn through(steps: &[Step], route: &[Option<Name>]) -> Route {
    steps.iter().rev().fold(route.to_vec(), |route, step| match &step.kind {
        StepKind::Attribute(name) => [vec![Some(name.name.clone())], route].concat(),
        StepKind::Index { key, .. } => [vec![key.as_string().cloned()], route].concat(),
        StepKind::Splat { each, .. } => [vec![None], through(each, first_and_rest(&route).1)].concat(),
    })
}

impl Concealed {
    /// Whether all of a span lies in an expression that goes to something secret.
    pub fn holds(&self, path: &FilePath, span: Span) -> bool {
        self.places.get(path).is_some_and(|places| lies_in(places, span))
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    /// The value of a variable, with a mark on each part that goes to something secret.
    pub fn variable(&self, name: &Name, value: Value) -> Value {
        self.variables.get(name).into_iter().flatten().fold(value, |value, route| marked_along(&value, route))
    }
}

fn lies_in(sorted: &[Span], span: Span) -> bool {
    sorted.get(sorted.partition_point(|place| place.end < span.end)).is_some_and(|place| place.contains(span))
}

fn marked_along(value: &Value, route: &[Option<Name>]) -> Value {
    let (key, rest) = first_and_rest(route);
    let has_parts = value.entries().is_some() || value.elements().is_some() && !matches!(value.ty, Type::Set(_));
    match () {
        () if value.is_null() => value.clone(),
        () if route.is_empty() || !has_parts => value.clone().marked(Marks::CONCEALED),
        () => value.with_parts(|step, part| match (step, key) {
            (PathStep::Key(name), Some(key)) if name != *key => part.clone(),
            _ => marked_along(part, rest),
        }),
    }
}
