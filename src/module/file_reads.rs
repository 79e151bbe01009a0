//! The files that a module's calls may read, as far as its text tells.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Module;
use crate::diagnostic::normalise;
use crate::functions;
use crate::syntax::{Call, Expr, ExprKind, Name, SourceFile, StepKind, TemplatePartKind};

/// How many expressions one path is followed through. Locals may form a cycle.
const FUEL: usize = 64;
/// A path with more alternatives is unknown.
const MOST_ALTERNATIVES: usize = 16;

/// A call whose first argument is a path.
#[derive(Clone, Copy)]
pub struct FileRead<'a> {
    pub file: &'a Arc<SourceFile>,
    pub whole: &'a Expr,
    pub call: &'a Call,
    pub path: &'a Expr,
}

impl<'a> FileRead<'a> {
    pub fn of(file: &'a Arc<SourceFile>, whole: &'a Expr, function: &str) -> Option<Self> {
        let ExprKind::Call(call) = &whole.kind else { return None };
        let path = call.arguments.first().filter(|_| functions::name_in(call) == function)?;
        Some(Self { file, whole, call, path })
    }

    pub fn all_in(file: &'a Arc<SourceFile>, function: &str) -> Vec<Self> {
        let mut found = Vec::new();
        let text = file.text.as_bytes();
        let is_called = |at: usize| text[at + function.len()..].trim_ascii_start().starts_with(b"(");
        if memchr::memmem::find_iter(text, function).any(is_called) {
            file.body.walk(&mut |expr| found.extend(Self::of(file, expr, function)));
        }
        found
    }

    /// The variables that a template is given.
    pub fn names(self) -> Option<&'a Expr> {
        self.call.arguments.get(1).filter(|_| !self.call.expands_last)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    ModuleFolder,
    Text(String),
    Variable(Name),
    Unknown,
}

/// One of the paths that an expression may yield. No two texts follow each other in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PathPattern(Vec<Piece>);

impl PathPattern {
    fn followed_by(&self, other: &Self) -> Self {
        let mut pieces = self.0.clone();
        for piece in &other.0 {
            match (pieces.last_mut(), piece) {
                (Some(Piece::Text(text)), Piece::Text(more)) => text.push_str(more),
                _ => pieces.push(piece.clone()),
            }
        }
        Self(pieces)
    }

    /// The variable that is the whole path.
    pub fn variable(&self) -> Option<&Name> {
        if let [Piece::Variable(name)] = self.0.as_slice() { Some(name) } else { None }
    }

    /// The path, if no part is unknown. A relative one starts at the root module, which may not be known.
    pub fn exact(&self, module: &Path, root: Option<&Path>) -> Option<PathBuf> {
        Some(normalise(&match self.0.as_slice() {
            [Piece::ModuleFolder, Piece::Text(rest)] if rest.starts_with('/') => module.join(format!(".{rest}")),
            [Piece::Text(text)] if Path::new(text).is_absolute() => text.into(),
            [Piece::Text(text)] if !text.starts_with('~') => root?.join(text),
            _ => return None,
        }))
    }

    /// Whether some filling of its unknown parts gives a path, and a known subfolder or ending speaks for that.
    pub fn fits(&self, module: &Path, root: &Path, path: &Path) -> bool {
        let (base, start, rest) = match self.0.as_slice() {
            [Piece::ModuleFolder, Piece::Text(start), rest @ ..] => (module, format!(".{start}"), rest),
            [Piece::Text(start), rest @ ..] => (root, start.clone(), rest),
            rest => (if path.starts_with(module) { module } else { root }, String::new(), rest),
        };
        let (folder, prefix) = start.rsplit_once('/').unwrap_or(("", &start));
        let folder = normalise(&base.join(folder));
        let Some(below) = path.strip_prefix(&folder).ok().and_then(Path::to_str) else { return false };
        let below = format!("/{}", below.replace(std::path::MAIN_SEPARATOR, "/"));
        let mut texts =
            rest.iter().filter_map(|it| if let Piece::Text(text) = it { Some(text.as_str()) } else { None });
        let ending = matches!(rest.last(), Some(Piece::Text(_))).then(|| texts.next_back()).flatten();
        let middle = below.strip_suffix(ending.unwrap_or(""));
        let left = middle.and_then(|middle| texts.try_fold(middle, |left, text| Some(left.split_once(text)?.1)));
        left.is_some() && below[1..].starts_with(prefix) && (ending.is_some() || !base.starts_with(&folder))
    }
}

impl Module {
    /// The calls of a function in all its files, whichever tool reads them.
    pub fn file_reads(&self, function: &str) -> Vec<FileRead<'_>> {
        let hidden = self.without_tofu.iter().flat_map(|twin| &twin.files);
        let hidden = hidden.filter(|file| !self.files.iter().any(|own| Arc::ptr_eq(own, file)));
        self.files.iter().chain(hidden).flat_map(|file| FileRead::all_in(file, function)).collect()
    }

    /// Each path that an expression may yield.
    pub fn paths_of(&self, expr: &Expr) -> Vec<PathPattern> {
        Search { module: self, fuel: FUEL }.paths(expr)
    }

    /// The one path that an expression yields, whatever the inputs.
    pub fn constant_path(&self, expr: &Expr, is_root: bool) -> Option<PathBuf> {
        let [only] = self.paths_of(expr).try_into().ok()?;
        only.exact(&self.dir, is_root.then_some(&*self.dir))
    }
}

struct Search<'a> {
    module: &'a Module,
    fuel: usize,
}

fn just(piece: Piece) -> Vec<PathPattern> {
    vec![PathPattern(vec![piece])]
}

fn text(text: &str) -> Vec<PathPattern> {
    if text.is_empty() { vec![PathPattern::default()] } else { just(Piece::Text(text.to_owned())) }
}

fn joined(parts: impl IntoIterator<Item = Vec<PathPattern>>) -> Vec<PathPattern> {
    parts.into_iter().fold(text(""), |starts, ends| match starts.len() * ends.len() {
        ..=MOST_ALTERNATIVES => starts.iter().flat_map(|start| ends.iter().map(|end| start.followed_by(end))).collect(),
        _ => just(Piece::Unknown),
    })
}

impl Search<'_> {
    fn paths(&mut self, expr: &Expr) -> Vec<PathPattern> {
        self.known(expr.unwrapped()).filter(|paths| !paths.is_empty()).unwrap_or_else(|| just(Piece::Unknown))
    }

    fn known(&mut self, expr: &Expr) -> Option<Vec<PathPattern>> {
        self.fuel = self.fuel.checked_sub(1)?;
        match &expr.kind {
            ExprKind::String(path) => Some(text(path)),
            ExprKind::Template(parts) => Some(joined(parts.iter().map(|part| match &part.kind {
                TemplatePartKind::Literal(literal) => text(literal),
                TemplatePartKind::Interpolation(inner) => self.paths(inner),
                TemplatePartKind::If { .. } | TemplatePartKind::For { .. } => just(Piece::Unknown),
            }))),
            ExprKind::Conditional(choice) => {
                Some([self.paths(&choice.when_true), self.paths(&choice.when_false)].concat())
            }
            ExprKind::Call(call) if !call.expands_last => self.of_call(call),
            _ => self.of_reference(expr),
        }
    }

    fn of_call(&mut self, call: &Call) -> Option<Vec<PathPattern>> {
        match (functions::name_in(call), call.arguments.as_slice()) {
            ("abspath", [path]) => Some(self.paths(path)),
            ("lookup", [table, key, default @ ..]) => {
                let mut paths = self.looked_up(table, key.as_string())?;
                paths.extend(default.iter().flat_map(|default| self.paths(default)));
                Some(paths)
            }
            ("coalesce" | "try", choices) => Some(choices.iter().flat_map(|choice| self.paths(choice)).collect()),
            ("join", [separator, Expr { kind: ExprKind::Tuple(elements), .. }]) => {
                let separator = text(separator.as_string()?);
                Some(joined(elements.iter().flat_map(|element| [separator.clone(), self.paths(element)]).skip(1)))
            }
            ("format", [format, values @ ..]) => {
                let texts: Vec<&str> = format.as_string()?.split("%s").collect();
                let is_plain = texts.len() == values.len() + 1 && !texts.iter().any(|it| it.contains('%'));
                let rest = values.iter().zip(&texts[1..]).flat_map(|(value, after)| [self.paths(value), text(after)]);
                is_plain.then(|| joined([text(texts[0])].into_iter().chain(rest)))
            }
            _ => None,
        }
    }

    /// In a table that is written out: the path under a key, or with none, under any.
    fn looked_up(&mut self, table: &Expr, key: Option<&Name>) -> Option<Vec<PathPattern>> {
        self.fuel = self.fuel.checked_sub(1)?;
        let (module, table) = (self.module, table.unwrapped());
        let values: Vec<&Expr> = match (&table.kind, table.as_reference()) {
            (ExprKind::Object(entries), _) => {
                let may_be_it = |written: Option<&Name>| key.zip(written).is_none_or(|(key, written)| key == written);
                entries.iter().filter(|entry| may_be_it(entry.key.as_string())).map(|entry| &entry.value).collect()
            }
            (ExprKind::Tuple(elements), _) => elements.iter().collect(),
            (_, Some((root, [step]))) if root == "local" => {
                return self.looked_up(&module.locals.get(&step.attribute()?.name)?.node.value, key);
            }
            _ => return None,
        };
        let mut paths: Vec<_> = values.into_iter().flat_map(|value| self.paths(value)).collect();
        // An unknown key gives no constant, even if there is only one to choose.
        paths.extend((key.is_none() && paths.len() == 1).then(|| PathPattern(vec![Piece::Unknown])));
        Some(paths)
    }

    fn of_reference(&mut self, expr: &Expr) -> Option<Vec<PathPattern>> {
        let (module, Some((root, [step, rest @ ..]))) = (self.module, expr.as_reference()) else { return None };
        match (root.as_str(), step.attribute()?.name.as_str()) {
            ("local", name) if rest.len() == 1 => {
                let key = match &rest[0].kind {
                    StepKind::Attribute(key) => Some(&key.name),
                    StepKind::Index { key, .. } => key.as_string(),
                    StepKind::Splat { .. } => return None,
                };
                self.looked_up(&module.locals.get(name)?.node.value, key)
            }
            _ if !rest.is_empty() => None,
            ("path", "module") => Some(just(Piece::ModuleFolder)),
            ("path", "root") => Some(text(".")),
            ("local", name) => Some(self.paths(&module.locals.get(name)?.node.value)),
            ("var", name) => {
                let default = module.variables.get(name).and_then(|variable| variable.attribute("default"));
                let default = default.and_then(|(_, default)| default.value.as_string()).filter(|it| !it.is_empty());
                Some([just(Piece::Variable(name.into())), default.map(|it| text(it)).unwrap_or_default()].concat())
            }
            _ => None,
        }
    }
}
