//! Which text of a module is secret, and how output hides it.
//!
//! Secrecy is a property of source spans: a [`Mask`] for each file. Whatever shows source text shows it through that
//! mask, and whatever words a message takes from it are taken out again by [`Secrets::conceal`].

mod broken;
mod find;
mod flow;
mod found;
mod likely;
mod mask;
mod members;
mod units;
mod words;

use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::flow::{Concealed, Flow};
use self::likely::named_like_secrets;
pub use self::mask::Mask;
pub use self::words::Words;
use crate::analysis::{Analysis, Child, Target};
use crate::diagnostic::{Diagnostic, Edit, FilePath, Fix, Location, Span};
use crate::syntax::{Expr, ExprKind, FileKind, Name, Node, SourceFile};
use crate::types::{Type, Value};

/// The secrets of one module. Each answer is worked out when it is first needed.
pub struct Secrets<'a> {
    /// With none, all values in a value file count as secret.
    analysis: Option<&'a Analysis>,
    text_of: &'a dyn Fn(&Path) -> Option<Arc<str>>,
    masks: RefCell<FxHashMap<FilePath, Arc<Mask>>>,
    /// Whether the value of an argument is made from a secret.
    derived: RefCell<FxHashMap<Location, bool>>,
    words: OnceCell<Arc<Words>>,
    flow: OnceCell<Flow<'a>>,
    /// In a unit: all that it has followed is known to rest on no secret.
    cleared: RefCell<Option<Flow<'a>>>,
    /// How many searches have met one. Past the limit, every value is taken to.
    searches_met: Cell<usize>,
}

impl<'a> Secrets<'a> {
    /// `text_of` is asked for the files that the analysis does not hold.
    pub fn new(analysis: Option<&'a Analysis>, text_of: &'a dyn Fn(&Path) -> Option<Arc<str>>) -> Self {
        Self {
            analysis,
            text_of,
            masks: RefCell::default(),
            derived: RefCell::default(),
            words: OnceCell::new(),
            flow: OnceCell::new(),
            cleared: RefCell::default(),
            searches_met: Cell::default(),
        }
    }

    pub fn of(analysis: &'a Analysis) -> Self {
        Self::new(Some(analysis), &|_| None)
    }

    /// Those of a unit, if some more of its inputs are secret.
    pub fn with_inputs(analysis: &'a Analysis, inputs: &[&Name]) -> Self {
        let mut flow = Flow::of(analysis);
        inputs.iter().for_each(|name| flow.add_input(name, &[]));
        Self { flow: flow.into(), ..Self::of(analysis) }
    }

    /// The `values` that a unit takes from its stack for its secrets.
    pub fn taken_values(&self) -> impl Iterator<Item = &Name> {
        self.flow().into_iter().flat_map(|flow| &flow.variables).map(|(name, _)| name)
    }

    /// Takes the mask that all readers of a file have together, if there is one, for its own.
    pub fn adopt(&self, path: &FilePath, shared: Option<Arc<Mask>>) {
        self.masks.borrow_mut().extend(shared.map(|mask| (path.clone(), mask)));
    }

    pub fn mask(&self, path: &FilePath) -> Arc<Mask> {
        self.masks.borrow_mut().entry(path.clone()).or_insert_with(|| Arc::new(self.find(path))).clone()
    }

    fn flow(&self) -> Option<&Flow<'a>> {
        self.analysis.map(|analysis| self.flow.get_or_init(|| Flow::of(analysis)))
    }

    fn find(&self, path: &FilePath) -> Mask {
        if let Some(analysis) = self.analysis {
            if let Some(file) = analysis.file(path) {
                // A file that the user named for its values may have any name.
                let is_values = || analysis.inputs.value_files.iter().any(|values| values.file.path == *path);
                let kind = if file.kind == FileKind::Other && is_values() { FileKind::Values } else { file.kind };
                let flow = self.flow.get_or_init(|| Flow::of(analysis));
                let found = flow.sinks.get(path).filter(|found| found.kind == kind).cloned();
                let find = || find::in_place(file, kind, Some(&analysis.interface), analysis.tables(path));
                return found.unwrap_or_else(find).into_mask(flow.sources_in(path));
            }
            let of_child = analysis.inputs.children.values().find_map(|child| {
                let Child::Loaded(child) = child else { return None };
                let file = child.module.files.iter().find(|file| file.path == *path)?;
                Some(find::in_place(file, file.kind, Some(child), None).into_mask(&[]))
            });
            if let Some(mask) = of_child {
                return mask;
            }
        }
        let text = (self.text_of)(path).unwrap_or_default();
        if self.analysis.is_some() && FileKind::of(path).is_none() {
            // A template, whose values come from its caller.
            return Mask::of_public(text);
        }
        let file = SourceFile::parse(path.clone(), text);
        let named = if file.kind == FileKind::Other { named_like_secrets(&file.body) } else { Vec::new() };
        find::in_place(&file, file.kind, None, None).into_mask(&named)
    }

    /// The words of every secret that is written in the module, or that it computes.
    pub fn words(&self) -> &Arc<Words> {
        self.words.get_or_init(|| {
            let mut words = Words::default();
            let Some(analysis) = self.analysis else { return words.into() };
            let children = analysis.inputs.children.values().filter_map(|child| match child {
                Child::Loaded(interface) => Some(interface),
                _ => None,
            });
            let mut seen = FxHashSet::default();
            for interface in children.chain([&analysis.interface]).filter(|it| seen.insert(Arc::as_ptr(it))) {
                interface.variables.iter().for_each(|(name, variable)| words.declare(name, &variable.ty));
            }
            let mut seen = FxHashSet::default();
            for file in analysis.files() {
                words.add_written(&self.mask(&file.path));
                let Some(tables) = analysis.tables(&file.path) else { continue };
                let mut add = |value: &Value| words.add_marked(value, false, &mut seen);
                file.body.walk(&mut |expr| tables.value(expr.span).into_iter().for_each(&mut add));
                // A traversal that fails has no value, but its start has.
                tables.references().iter().filter_map(|it| analysis.value_of(&it.target)).for_each(|value| add(&value));
            }
            words.into()
        })
    }

    /// Takes secrets out of all that a diagnostic says.
    pub fn conceal(&self, diagnostic: &mut Diagnostic) {
        // A unit's values carry no mark of where they come from.
        let is_unit = self.analysis.is_some_and(|analysis| analysis.ties.is_some());
        let quotes = is_unit && (diagnostic.summary.contains('"') || diagnostic.detail.contains('"'));
        let is_derived = quotes && self.is_in_derived_value(&diagnostic.location);
        if is_derived || self.bears_on_secret(diagnostic) || quotes && self.words().are_quoted_in(&diagnostic.summary) {
            let Diagnostic { summary, detail, related, location, .. } = diagnostic;
            for text in [summary, detail].into_iter().chain(related.iter_mut().map(|related| &mut related.message)) {
                *text = self.redact(text, location);
                if is_derived {
                    *text = words::without_strings(text);
                }
            }
        }
    }

    /// Whether the expression at a span of a unit's file is a secret, holds one, or is computed from one.
    pub fn is_made_of_secret(&self, file: &'a SourceFile, span: Span) -> bool {
        const MOST_SEARCHES_MET: usize = 100;
        let is_open = self.searches_met.get() < MOST_SEARCHES_MET && !self.covers(&file.path, span);
        let Some(analysis) = self.analysis.filter(|_| is_open) else { return true };
        let mut flow = self.cleared.take().unwrap_or_else(|| Flow::thorough(analysis));
        let is_clear = flow.behind(file, span).is_some_and(|all| !all.iter().any(|it| self.covers(&it.path, it.span)));
        self.searches_met.update(|count| count + usize::from(!is_clear));
        self.cleared.replace(is_clear.then_some(flow));
        !is_clear
    }

    /// The same for the innermost argument or entry of an object round a place.
    fn is_in_derived_value(&self, Location { path, span }: &Location) -> bool {
        let Some(file) = self.analysis.and_then(|analysis| analysis.file(path)) else { return false };
        let value = file.body.ancestors(*span).into_iter().rev().find_map(|node| match node {
            Node::Expr(Expr { kind: ExprKind::Object(entries), .. }) => {
                entries.iter().map(|entry| entry.value.span).find(|value| value.contains(*span))
            }
            Node::Attribute(argument) => Some(argument.value.span),
            _ => None,
        });
        value.is_some_and(|value| self.is_made_of_secret(file, value))
    }

    /// The title of a fix of this diagnostic, without secrets.
    pub fn title(&self, diagnostic: &Diagnostic, fix: &Fix) -> String {
        self.worded(&fix.title, &diagnostic.location, self.bears_on_secret(diagnostic))
    }

    /// What is said of a selection, such as the title of a refactoring, without secrets.
    pub fn said_of(&self, selection: &Location, text: &str) -> String {
        self.worded(text, selection, self.is_near_secret(selection))
    }

    fn worded(&self, text: &str, about: &Location, is_near_secret: bool) -> String {
        let may_tell = is_near_secret || text.contains('"') && self.words().are_quoted_in(text);
        if may_tell { self.redact(text, about) } else { text.to_owned() }
    }

    fn redact(&self, text: &str, about: &Location) -> String {
        self.words().redact(text, &self.mask(&about.path), about.span)
    }

    /// Whether the new text of an edit, in a fix of this diagnostic, may hold a secret.
    pub fn is_revealed_by(&self, diagnostic: &Diagnostic, Edit { location, text }: &Edit) -> bool {
        let mask = self.mask(&location.path);
        let may_tell = || self.bears_on_secret(diagnostic) || self.words().are_quoted_in(text);
        !text.is_empty() && (mask.hides(location.span) || (may_tell() && self.words().occur_in(text, &mask)))
    }

    /// One that does not keeps a word that is in a secret by chance.
    fn bears_on_secret(&self, diagnostic: &Diagnostic) -> bool {
        let related = diagnostic.related.iter().map(|related| &related.location);
        std::iter::once(&diagnostic.location).chain(related).any(|location| self.is_near_secret(location))
    }

    /// Whether a place is in a secret, or in an argument that holds or reads one.
    fn is_near_secret(&self, Location { path, span }: &Location) -> bool {
        let mask = self.mask(path);
        let analysed = self.analysis.and_then(|analysis| analysis.file(path).zip(analysis.tables(path)));
        let argument = analysed.and_then(|(file, _)| {
            file.body.ancestors(*span).into_iter().find_map(|node| match node {
                Node::Attribute(argument) => Some(argument),
                _ => None,
            })
        });
        let Some((argument, (_, tables))) = argument.zip(analysed) else { return mask.covers(*span) };
        let is_marked = |expr: &Expr| tables.value(expr.span).is_some_and(|value| value.deep_marks().is_secret());
        let reads_secret = || {
            let mut found = false;
            argument.value.walk(&mut |expr| found = found || is_marked(expr));
            let references = tables.references();
            let later = &references[references.partition_point(|it| it.whole.start < argument.span.start)..];
            let mut inside = later.iter().take_while(|it| it.whole.start < argument.span.end);
            found || inside.any(|it| self.holds_secret(&it.target))
        };
        let key = Location { path: path.clone(), span: argument.span };
        mask.covers(argument.span) || *self.derived.borrow_mut().entry(key).or_insert_with(reads_secret)
    }

    fn holds_secret(&self, target: &Target) -> bool {
        let value = self.analysis.and_then(|analysis| analysis.value_of(target));
        value.is_some_and(|it| it.deep_marks().is_secret()) || self.flow().is_some_and(|it| it.passes_through(target))
    }

    /// Whether a variable's default, a local or an output is written with a secret in it.
    pub fn is_written_secret(&self, target: &Target) -> bool {
        let written = self.analysis.map(|analysis| &analysis.inputs.module).and_then(|module| match target {
            Target::Variable(name) => module.variables.get(name)?.attribute("default"),
            Target::Output(name) => module.outputs.get(name)?.attribute("value"),
            Target::Local(name) => module.locals.get(name).map(|local| (&local.file, &local.node)),
            _ => None,
        });
        written.is_some_and(|(file, it)| self.covers(&file.path, it.value.span))
    }

    /// Whether the text at a span is given to something secret, or holds a part that is.
    pub fn covers(&self, path: &FilePath, span: Span) -> bool {
        self.mask(path).covers(span)
    }

    /// The type of a value, with a map for each object whose keys are secret. `is_secret` says that it goes to a secret.
    pub fn type_to_show(&self, value: &Value, is_secret: bool) -> Type {
        if !is_secret && !value.deep_marks().is_secret() {
            return value.ty.clone();
        }
        self.words().without_secret_keys(&value.ty)
    }
}
