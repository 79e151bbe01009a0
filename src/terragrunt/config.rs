//! Evaluates a file with those that it includes, and merges them.

use std::path::Path;
use std::sync::Arc;

use super::dependencies::Dependency;
use super::frame::{Frame, Include, Named, Stage, flag, object, text};
use super::generate::{Generator, State};
use super::inputs::Inputs;
use super::passing::Passing;
use super::run::Run;
use super::source::Sourced;
use super::{UNIT_FILE, folder_of};

use crate::diagnostic::{Code, Diagnostic, FilePath, Location};
use crate::schema::BlockSchema;
use crate::schema::language::terragrunt as schemas;
use crate::syntax::{Block, Name, SourceFile};
use crate::types::Value;

/// What a file comes to.
pub struct Config {
    pub file: Arc<SourceFile>,
    locals: Value,
    pub inputs: Inputs,
    pub source: Option<Sourced>,
    pub generators: Named<Generator>,
    pub state: Option<State>,
    pub dependencies: Named<Dependency>,
    /// The units in `dependencies`.
    pub awaited: Vec<(FilePath, Location)>,
    pub passing: Passing,
    /// The patterns of `exclude_from_copy`.
    pub excluded: Vec<Name>,
    pub included: Vec<FilePath>,
    /// It may generate more files.
    pub generates_more: bool,
    /// A file that cannot be read may add anything.
    pub is_open: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Merge {
    Not,
    Shallow,
    Deep,
}

pub fn evaluate(run: &Run, path: &Path) -> Option<Config> {
    let mut frame = Frame::open(run, path, None)?;
    let file = frame.file.clone();
    let mut parents: Vec<(Frame, Merge)> = Vec::new();
    let mut includes = Vec::new();
    for block in file.body.blocks_of("include") {
        let settings = frame.block(block, schemas::unit());
        frame.check_choice(&block.body, &settings, "merge_strategy", &["shallow", "deep", "no_merge"]);
        let merge = match settings.get("merge_strategy").map(|it| it.as_str().map(Name::as_str)) {
            None | Some(Some("shallow" | "")) => Some(Merge::Shallow),
            Some(Some("deep")) => Some(Merge::Deep),
            Some(Some("no_merge")) => Some(Merge::Not),
            Some(_) => None,
        };
        let mut parent = included(&frame, block, &settings);
        frame.is_open |= merge != Some(Merge::Not) && (merge.is_none() || parent.as_ref().is_none_or(|it| it.is_open));
        let is_exposed = flag(&settings, "expose", false) != Some(false) || block.body.damaged;
        let exposed = is_exposed.then(|| parent.as_mut().map_or(Value::ANY, Frame::exposed));
        let has_dependencies = parent.as_ref().is_some_and(|it| !it.dependencies.is_empty());
        includes.push(Include {
            block: block.clone(),
            has_dependencies,
            dir: parent.as_ref().map(|it| it.home.clone()),
            exposed,
        });
        parents.extend(parent.map(|parent| (parent, merge.unwrap_or(Merge::Not))));
    }
    frame.features = parents.iter().flat_map(|(parent, _)| parent.features.clone()).collect();
    frame.includes = includes;
    frame.prepare();
    // The later of two includes wins, and the unit over both.
    for (parent, merge) in parents.iter().rev().filter(|(_, merge)| *merge != Merge::Not) {
        for (name, theirs) in &parent.dependencies {
            let merged = match frame.dependencies.get(name) {
                Some(own) if *merge == Merge::Deep => own.over(theirs),
                own => own.unwrap_or(theirs).clone(),
            };
            frame.dependencies.insert(name.clone(), merged);
        }
    }
    frame.settle_dependencies(true);
    let mut config = frame.rest();
    for (mut parent, merge) in parents.into_iter().rev() {
        parent.settle_dependencies(false);
        parent.dependencies.extend(frame.dependencies.clone());
        parent.is_open |= frame.is_open;
        config.included.push(parent.file.path.clone());
        let inherited = parent.rest();
        if merge != Merge::Not {
            config.inherit(run, inherited, merge == Merge::Deep);
        }
    }
    if frame.is_open {
        config.inputs.inherit(Inputs::unknown(), true);
    }
    Some(config)
}

/// The file that a block includes, evaluated up to its dependencies.
fn included<'r>(frame: &Frame<'r>, block: &Block, settings: &Value) -> Option<Frame<'r>> {
    let (run, at) = (frame.run, frame.file.location(block.body.attribute("path")?.value.span));
    let path = frame.resolved(text(settings, "path").filter(|_| run.seat.is_placed)?);
    let path = frame.existing(&at, &path).map_err(|finding| run.report(*finding)).ok()??;
    let Some(mut parent) = Frame::open(run, &path, Some(&frame.dir)) else {
        frame.note_unread(at, &path);
        return None;
    };
    if let Some(nested) = parent.file.body.blocks_of("include").next() {
        let summary = "This file has an `include` of its own, but Terragrunt allows only one level";
        let diagnostic = Diagnostic::error(Code::InvalidArgument, at, summary)
            .with_detail("Include both files here, or read one with `read_terragrunt_config`.");
        run.report(diagnostic.with_related(parent.file.location(nested.header()), "the second level"));
        return None;
    }
    parent.prepare();
    Some(parent)
}

impl Frame<'_> {
    /// Evaluates the features, the locals and the `dependency` blocks.
    fn prepare(&mut self) {
        let file = self.file.clone();
        for block in file.body.blocks_of("feature") {
            let default = self.block(block, schemas::unit()).get("default").cloned().unwrap_or(Value::ANY);
            self.features.extend(block.label(0).map(|name| (name.clone(), default)));
        }
        self.evaluate_locals();
        for block in file.body.blocks_of("dependency") {
            let dependency = Dependency::new(self, block);
            self.dependencies.extend(block.label(0).map(|name| (name.clone(), dependency)));
        }
    }

    /// An included file as the unit's locals see it, before the dependencies of the two are merged.
    fn exposed(&mut self) -> Value {
        let (own, was_open) = (self.dependencies.clone(), std::mem::replace(&mut self.is_open, true));
        self.settle_dependencies(false);
        // The evaluation that counts comes later.
        let known = self.run.gathered.borrow().findings.len();
        let config = self.rest();
        self.run.gathered.borrow_mut().findings.truncate(known);
        (self.dependencies, self.is_open) = (own, was_open);
        config.value()
    }

    /// Evaluates all that may read the outputs of dependencies.
    fn rest(&mut self) -> Config {
        self.stage = Stage::Rest;
        let (body, schema) = (&self.file.body, schemas::unit());
        let arguments = self.arguments(body, schema);
        let mut config = Config {
            file: self.file.clone(),
            locals: self.all_locals(),
            inputs: Inputs::of(self, arguments.get("inputs")),
            source: None,
            generators: Named::default(),
            state: None,
            dependencies: self.dependencies.clone(),
            awaited: Vec::new(),
            passing: Passing::default(),
            excluded: Vec::new(),
            included: Vec::new(),
            generates_more: false,
            is_open: self.is_open,
        };
        if let Some((argument, value)) = body.attribute("generate").zip(arguments.get("generate")) {
            config.generates_more = !value.is_known();
            let each = value.entries().into_iter().flatten();
            config.generators.extend(each.map(|(name, it)| (name.clone(), Generator::of_value(self, argument, it))));
        }
        if let Some((argument, value)) = body.attribute("remote_state").zip(arguments.get("remote_state")) {
            config.state = Some(State { settings: value.clone(), at: self.file.location(argument.name.span) });
        }
        for block in body.blocks() {
            if !matches!(block.kind.name.as_str(), "include" | "feature" | "locals" | "dependency") {
                self.rest_block(block, schema, &mut config);
            }
        }
        config
    }

    fn rest_block(&self, block: &Arc<Block>, parent: &BlockSchema, config: &mut Config) {
        let Some(schema) = parent.block(&block.kind.name) else { return };
        let settings = self.arguments(&block.body, &schema.body);
        match block.kind.name.as_str() {
            "terraform" => {
                config.source = Sourced::of(self, block, &settings);
                let patterns = settings.get("exclude_from_copy").and_then(Value::elements).unwrap_or_default();
                config.excluded = patterns.iter().filter_map(Value::as_str).cloned().collect();
            }
            // Its `generate` may be written as a block, which is reported as that.
            "remote_state" if block.body.damaged || block.body.blocks().next().is_some() => {}
            "remote_state" => config.state = Some(State { settings, at: self.file.location(block.header()) }),
            "dependencies" => config.awaited = self.awaited(block, &settings),
            "generate" => {
                let generator = Generator::of_block(self, block, settings);
                config.add_generator(self.run, block.label(0).cloned().unwrap_or_default(), generator);
            }
            "extra_arguments" => config.passing.add_arguments(self, block, &settings),
            "before_hook" | "after_hook" => config.passing.add_hook(self, block, &settings),
            _ => {}
        }
        block.body.blocks().for_each(|nested| self.rest_block(nested, &schema.body, config));
    }

    /// The file of the unit that a path names. A stack may generate it, so its folder need not be there.
    pub fn unit_at(&self, path: &str) -> FilePath {
        let path = self.resolved(path);
        let is_file = path.extension().is_some_and(|it| it == "hcl" || it == "json");
        if is_file { path } else { path.join(UNIT_FILE).into() }
    }

    fn awaited(&self, block: &Block, settings: &Value) -> Vec<(FilePath, Location)> {
        let Some(argument) = block.body.attribute("paths").filter(|_| self.run.seat.is_placed) else {
            return Vec::new();
        };
        let paths = settings.get("paths").and_then(Value::elements).unwrap_or_default();
        let awaited = paths.iter().enumerate().filter_map(|(position, path)| {
            let (unit, at) = (self.unit_at(path.as_str()?), self.element(&argument.value, position));
            self.find_unit(&unit, &at, self.run.lacks(folder_of(&unit)));
            Some((unit, at))
        });
        awaited.collect()
    }
}

impl Config {
    fn add_generator(&mut self, run: &Run, name: Name, generator: Generator) {
        if let Some(other) = self.generators.get(&name) {
            let (one, other) = (generator.header.clone(), other.header.clone());
            // Of a unit and an included file, the unit has the block that is too many.
            let (first, second) = if one.path == other.path { (other, one) } else { (one, other) };
            let summary = format!("There are two `generate` blocks named `{name}`");
            let mut diagnostic = Diagnostic::error(Code::Duplicate, second, summary);
            if diagnostic.location.path != first.path {
                diagnostic.detail =
                    "One replaces the other only if the `include` has `merge_strategy = \"deep\"`.".into();
            }
            return run.report(diagnostic.with_related(first, "the other is here"));
        }
        self.generators.insert(name, generator);
    }

    fn inherit(&mut self, run: &Run, parent: Self, is_deep: bool) {
        self.inputs.inherit(parent.inputs, is_deep);
        self.source = self.source.take().or(parent.source);
        self.state = self.state.take().or(parent.state);
        for (name, generator) in parent.generators {
            if !is_deep || !self.generators.contains_key(&name) {
                self.add_generator(run, name, generator);
            }
        }
        self.awaited.extend(parent.awaited);
        self.excluded.extend(parent.excluded);
        self.passing.inherit(parent.passing);
        self.generates_more |= parent.generates_more;
    }

    /// What another file reads of it. Where Terragrunt has more detail than is worked out here, that part is unknown.
    pub fn value(&self) -> Value {
        let each = |entries: Vec<(Name, Value)>, is_whole| if is_whole { Value::object(entries) } else { Value::ANY };
        let is_whole = self.file.errors.is_empty();
        let dependencies = self.dependencies.iter().map(|(name, it)| (name.clone(), it.as_configured()));
        let generators = self.generators.iter().map(|(name, it)| (name.clone(), it.as_configured()));
        let known = object([
            ("locals", if self.locals.size() > 1 { self.locals.clone() } else { Value::ANY }),
            ("inputs", self.inputs.value()),
            ("dependency", each(dependencies.collect(), !self.is_open)),
            ("generate", each(generators.collect(), is_whole && !self.generates_more && self.included.is_empty())),
        ]);
        let schema = schemas::unit();
        let names = schema.attributes().iter().map(|it| &it.name).chain(schema.blocks().iter().map(|it| &it.name));
        let entry = |name: &Name| (name.clone(), known.get(name).cloned().unwrap_or(Value::ANY));
        Value::object(names.filter(|name| *name != "include").map(entry).collect())
    }
}
