//! One file in one evaluation, and the evaluation of its arguments.

mod names;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::dependencies::Dependency;
use super::run::{Outputs, Run};
use super::{AUTOINCLUDE_FILE, Presence, UNIT_FILE, VALUES_FILE, folder_of};
use crate::analysis::{
    Dialect, FileNotes, Finding, components, cycle, evaluate_in, fit_argument, free_uses, suggestions, unknown_name,
};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, normalise};
use crate::functions::{FileContents, Files};
use crate::schema::BlockSchema;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, Name, ObjectEntry, SourceFile};
use crate::types::Value;

pub type Named<T> = IndexMap<Name, T, FxBuildHasher>;

/// Terragrunt evaluates a file's blocks in this order. Each can read what those before it declare.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Includes,
    Locals,
    Dependencies,
    Rest,
}

/// An `include` block.
pub struct Include {
    pub block: Arc<Block>,
    /// Nothing if it is unknown.
    pub dir: Option<FilePath>,
    /// Nothing unless it is exposed, or may be.
    pub exposed: Option<Value>,
    pub has_dependencies: bool,
}

pub struct Frame<'r> {
    pub run: &'r Run<'r>,
    pub file: Arc<SourceFile>,
    /// Where Terragrunt finds the file. Terraform's functions start their paths here.
    pub home: FilePath,
    /// Where Terragrunt's own paths start: the unit's folder, also in a file that it includes.
    pub dir: FilePath,
    pub is_included: bool,
    pub stage: Stage,
    pub includes: Vec<Include>,
    pub locals: Named<(Arc<Attribute>, Value)>,
    pub features: Named<Value>,
    pub dependencies: Named<Dependency>,
    /// A file that cannot be read may declare more dependencies and features.
    pub is_open: bool,
    values: Value,
}

pub type Read = Result<(Value, usize), Box<Finding>>;

impl<'r> Frame<'r> {
    /// `includer` is the folder of the file that includes this one.
    pub fn open(run: &'r Run<'r>, path: &Path, includer: Option<&FilePath>) -> Option<Self> {
        let (file, home) = (run.open(path)?, FilePath::from(folder_of(path)));
        let is_own = *path == *run.seat.key;
        let written = || {
            let path = home.join(VALUES_FILE);
            (file.text.contains("values") && run.presence(&path) == Presence::File)
                .then(|| super::calls::constants(&*run.source(&path)?))?
        };
        let has_autoinclude =
            || path.ends_with(UNIT_FILE) && run.presence(&home.join(AUTOINCLUDE_FILE)) == Presence::File;
        let is_extended = is_own && run.seat.is_extended || has_autoinclude();
        run.gathered.borrow_mut().skips_blocks |= is_extended;
        Some(Self {
            values: run.seat.values.clone().filter(|_| is_own).or_else(written).unwrap_or(Value::ANY),
            is_open: !file.errors.is_empty() || is_extended,
            dir: includer.unwrap_or(&home).clone(),
            is_included: includer.is_some(),
            stage: Stage::Includes,
            includes: Vec::new(),
            locals: Named::default(),
            features: Named::default(),
            dependencies: Named::default(),
            run,
            file,
            home,
        })
    }

    /// Evaluates an expression, and reports what fails in it.
    pub fn evaluate(&self, expr: &Expr) -> Value {
        let mut notes = (self.run.outputs == Outputs::Real).then(FileNotes::default);
        let (value, findings) = self.attempt(expr, notes.as_mut());
        findings.into_iter().for_each(|finding| self.run.report(finding));
        if let Some(mut notes) = notes {
            self.run.note(&self.file, |all| {
                all.values.append(&mut notes.values);
                all.bindings.append(&mut notes.bindings);
            });
        }
        value
    }

    /// The value of a part of what has been evaluated.
    pub fn peek(&self, expr: &Expr) -> Value {
        self.attempt(expr, None).0
    }

    fn attempt(&self, expr: &Expr, notes: Option<&mut FileNotes>) -> (Value, Vec<Finding>) {
        let elements = &self.run.elements;
        let evaluated = evaluate_in(self, &self.file.path, expr, elements.get(), notes);
        elements.update(|left| left.min(evaluated.elements_left));
        (evaluated.value, evaluated.findings)
    }

    /// An object of the arguments of a body that are set, each converted to its type.
    pub fn arguments(&self, body: &Body, schema: &BlockSchema) -> Value {
        // An `expansion` brings names into scope that are not followed.
        if body.blocks_of("expansion").next().is_some() {
            self.run.gathered.borrow_mut().skips_blocks = true;
            return Value::ANY;
        }
        let argument = |Attribute { name, value: expr, .. }: &Attribute| {
            let schema = schema.attribute(&name.name)?;
            self.run.note(&self.file, |notes| notes.wanted.push((expr.span, schema.ty.clone())));
            let (value, findings) = fit_argument(&self.file.path, &name.name, expr, &self.evaluate(expr), &schema.ty);
            findings.into_iter().for_each(|finding| self.run.report(finding));
            if schema.deprecated {
                let summary = format!("Terragrunt 1.0 no longer takes `{}`", name.name);
                let diagnostic = Diagnostic::warning(Code::Deprecated, self.file.location(name.span), summary);
                self.run.report(diagnostic.with_detail(&schema.description));
            }
            (!value.is_null()).then(|| (name.name.clone(), value))
        };
        Value::object(body.attributes().filter_map(|it| argument(it)).collect())
    }

    /// The same for a block in a body whose schema is `parent`.
    pub fn block(&self, block: &Block, parent: &BlockSchema) -> Value {
        parent.block(&block.kind.name).map_or(Value::ANY, |schema| self.arguments(&block.body, &schema.body))
    }

    /// Reports a known text in an argument that is none of the words allowed there.
    pub fn check_choice(&self, body: &Body, settings: &Value, name: &str, allowed: &[&'static str]) {
        let Some((argument, word)) = body.attribute(name).zip(settings.get(name).and_then(Value::as_str)) else {
            return;
        };
        if !allowed.contains(&word.as_str()) && !word.is_empty() {
            let words: Vec<Name> = allowed.iter().copied().map(Name::new_static).collect();
            let near = if argument.value.as_string().is_some() { suggestions(word, &words) } else { Vec::new() };
            let summary = format!("`{name}` must be {}", quoted_list(allowed, "or"));
            self.run.report(unknown_name(
                Code::InvalidArgument,
                self.file.location(argument.value.span),
                summary,
                near,
            ));
        }
    }

    /// Evaluates each local after those that it reads.
    pub fn evaluate_locals(&mut self) {
        self.stage = Stage::Locals;
        let written = self.file.body.blocks_of("locals").flat_map(|block| block.body.attributes());
        self.locals = written.map(|local| (local.name.name.clone(), (local.clone(), Value::FAILED))).collect();
        let reads = |local: &Attribute| -> Vec<usize> {
            let mut reads = Vec::new();
            for found in free_uses(&local.value) {
                // Terragrunt looks at these names before it evaluates anything, so `try` does not guard them.
                if !matches!(found.root.as_str(), "include" | "feature" | "values")
                    && let Err(finding) = self.read(found.root, found.root_span, found.steps)
                {
                    self.run.report(*finding);
                }
                let name = found.name(0).filter(|_| found.root == "local");
                reads.extend(name.and_then(|name| self.locals.get_index_of(&name.name)));
            }
            reads
        };
        let edges: Vec<Vec<usize>> = self.locals.values().map(|(local, _)| reads(local)).collect();
        for component in components(&edges) {
            if component.len() > 1 || edges[component[0]].contains(&component[0]) {
                let described = |&at: &usize| {
                    let name = &self.locals[at].0.name;
                    (format!("local.{}", name.name), self.file.location(name.span))
                };
                self.run.report(cycle(&component.iter().map(described).collect::<Vec<_>>()));
            }
            for at in component {
                self.locals[at].1 = self.evaluate(&self.locals[at].0.value);
            }
        }
        self.stage = Stage::Dependencies;
    }

    /// What is written for the local that an expression merely names.
    pub fn behind(&self, expr: &Expr) -> Option<&Expr> {
        let (root, [step]) = expr.unwrapped().as_reference()? else { return None };
        Some(&self.locals.get(&step.attribute().filter(|_| root == "local")?.name)?.0.value)
    }

    /// A path as Terragrunt's own blocks and functions write it.
    pub fn resolved(&self, path: &str) -> FilePath {
        normalise(&self.dir.join(path)).into()
    }

    /// The same for Terraform's functions, as a path of the user's.
    fn beside(&self, path: &Path) -> Option<FilePath> {
        let is_known = self.run.seat.is_placed && !path.starts_with("~");
        is_known.then(|| self.run.asking(&normalise(&self.home.join(path))))
    }

    /// Says that a file which is there is not read.
    pub fn note_unread(&self, at: Location, path: &Path) {
        let summary = format!("`{}` is not read, so what rests on it is not checked", self.shown(path));
        let detail = "It is JSON, too large or not UTF-8, or git ignores it, or it lies outside the project.";
        self.run.report(Diagnostic::hint(Code::UnreadableFile, at, summary).with_detail(detail));
    }
}

pub fn object<const N: usize>(entries: [(&'static str, Value); N]) -> Value {
    Value::object(entries.into_iter().map(|(name, value)| (Name::new_static(name), value)).collect())
}

/// A flag among a block's arguments. Nothing if it is unknown.
pub fn flag(settings: &Value, name: &str, default: bool) -> Option<bool> {
    settings.is_known().then(|| settings.get(name).map_or(Some(default), Value::as_bool))?
}

pub fn text<'v>(settings: &'v Value, name: &str) -> Option<&'v Name> {
    settings.get(name)?.as_str()
}

impl Files for Frame<'_> {
    fn read_file(&self, path: &str) -> FileContents {
        let Some(path) = self.beside(Path::new(path)) else { return FileContents::Unknown };
        match self.run.host.data().read(&path) {
            FileContents::Absent if !self.run.host.is_missing(&path) => FileContents::Unknown,
            contents => contents,
        }
    }

    fn list_files(&self, folder: &str) -> Option<Arc<[String]>> {
        self.run.host.data().list(&self.beside(Path::new(folder))?)
    }

    fn absolute_path(&self, path: &str) -> Option<String> {
        // A relative one starts wherever Terragrunt was called.
        Path::new(path).is_absolute().then(|| path.to_owned())
    }
}

/// The entries of an object literal that have constant keys.
pub fn entries_of(expr: &Expr) -> FxHashMap<&Name, &ObjectEntry> {
    let ExprKind::Object(entries) = &expr.unwrapped().kind else { return FxHashMap::default() };
    entries.iter().filter_map(|entry| Some((entry.key.as_string()?, entry))).collect()
}
