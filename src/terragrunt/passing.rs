//! The other ways in which a unit sets variables: files of values, arguments and the environment.

use std::path::Path;

use super::Presence;
use super::frame::{Frame, Named};
use super::run::Run;
use super::sketch::{HOLE, Sketch};
use super::unit::Meaning;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, normalise};
use crate::plan::Given;
use crate::syntax::{Block, ExprKind, Name};
use crate::types::Value;

/// What one `extra_arguments` block adds to a plan or an apply.
#[derive(Clone)]
enum Passed {
    /// A relative path starts at the folder that Terraform runs in. The place is there if the file must exist.
    File(Name, Option<Location>),
    Variable(Name),
    Unknown,
}

#[derive(Default)]
pub struct Passing {
    /// By the label of the block.
    blocks: Named<Vec<Passed>>,
    /// What the hooks run.
    pub hooks: String,
}

impl Passing {
    pub fn add_arguments(&mut self, frame: &Frame, block: &Block, settings: &Value) {
        let list = |name: &str| settings.get(name).map_or(Some(&[][..]), Value::elements);
        let is_run = |it: &Value| it.as_str().is_none_or(|it| it == "plan" || it == "apply");
        let mut passed = Vec::new();
        if list("commands").is_none_or(|commands| commands.iter().any(is_run)) {
            passed.extend(of_environment(settings));
            passed.extend(of_arguments(frame, block));
            for (name, is_required) in [("required_var_files", true), ("optional_var_files", false)] {
                let Some(expr) = block.body.attribute(name).map(|it| &it.value) else { continue };
                let file = |(position, path): (usize, &Value)| {
                    let at = frame.element(expr, position);
                    let Some(path) = path.as_str() else { return Passed::Unknown };
                    if Path::new(path.as_str()).is_absolute() {
                        frame.run.link(at.clone(), Meaning::Path(frame.run.seat.original(&frame.resolved(path))));
                    }
                    Passed::File(path.clone(), is_required.then_some(at))
                };
                passed
                    .extend(list(name).map_or(vec![Passed::Unknown], |all| all.iter().enumerate().map(file).collect()));
            }
        }
        self.blocks.insert(block.label(0).cloned().unwrap_or_default(), passed);
    }

    pub fn add_hook(&mut self, frame: &Frame, block: &Block, settings: &Value) {
        let is_early = |it: &Value| it.as_str().is_none_or(|it| it.starts_with("init") || it.starts_with("terragrunt"));
        let commands = settings.get("commands").and_then(Value::elements);
        if let Some(execute) = block.body.attribute("execute")
            && settings.get("execute").and_then(Value::elements).is_some_and(<[_]>::is_empty)
        {
            let at = frame.file.location(execute.value.span);
            frame.run.report(Diagnostic::error(Code::InvalidArgument, at, "`execute` must name a program"));
        }
        if block.kind.name == "before_hook" || commands.is_none_or(|all| all.iter().any(is_early)) {
            let words = settings.get("execute").and_then(Value::elements).into_iter().flatten();
            self.hooks.extend(words.filter_map(Value::as_str).flat_map(|word| [word.as_str(), "\n"]));
            self.hooks.extend(block.body.attribute("execute").map(|it| frame.file.slice(it.span)));
        }
    }

    pub fn inherit(&mut self, parent: Self) {
        let own = std::mem::replace(&mut self.blocks, parent.blocks);
        self.blocks.extend(own);
        self.hooks.push_str(&parent.hooks);
    }

    /// Whether a hook names a file of code, and so may put one into the module.
    pub fn may_add_code(&self) -> bool {
        let mut words = self.hooks.split(|it: char| it.is_whitespace() || "\"';".contains(it));
        words.any(|word| word.ends_with(".tf") || word.ends_with(".tofu") || word.ends_with(".tf.json"))
    }

    /// The files that are passed by their absolute paths.
    pub fn files(&self) -> impl Iterator<Item = FilePath> {
        self.blocks.values().flatten().filter_map(|passed| match passed {
            Passed::File(path, _) if Path::new(path.as_str()).is_absolute() => Some(normalise(Path::new(path)).into()),
            _ => None,
        })
    }

    /// In Terraform's order. All of it wins over the inputs. `module` is the folder that the unit's is copied over.
    pub fn given(&self, run: &Run, module: &Path) -> Vec<Given> {
        let of_file = |path: &Name, required: &Option<Location>| {
            let places = [run.seat.dir(), module].map(|dir| normalise(&dir.join(path.as_str())));
            if let Some(found) = places.iter().find(|it| run.presence(it) == Presence::File) {
                return Some(run.source(found).map_or(Given::Unknown, Given::File));
            }
            // Seen from the copy, a path that leads out of it leads somewhere else.
            if path.starts_with("..") || !run.lacks(&places[0]) || self.hooks.contains("tfvars") {
                return Some(Given::Unknown);
            }
            let name = places[0].file_name().unwrap_or_default().to_string_lossy();
            run.report(Diagnostic::error(
                Code::MissingFile,
                required.clone()?,
                format!("There is no file `{name}` here"),
            ));
            Some(Given::Unknown)
        };
        let given = self.blocks.values().flatten().filter_map(|passed| match passed {
            Passed::File(path, required) => of_file(path, required),
            Passed::Variable(name) => Some(Given::Value { name: name.clone(), value: Value::ANY, at: None }),
            Passed::Unknown => Some(Given::Unknown),
        });
        self.hooks.contains("tfvars").then_some(Given::Unknown).into_iter().chain(given).collect()
    }
}

fn of_environment(settings: &Value) -> Vec<Passed> {
    let of_entry = |(name, _): &(Name, Value)| match name.strip_prefix("TF_VAR_") {
        Some(variable) => Some(Passed::Variable(variable.into())),
        None => name.starts_with("TF_CLI_ARGS").then_some(Passed::Unknown),
    };
    let entries = settings.get("env_vars").map_or(Some(&[][..]), Value::entries);
    entries.map_or(vec![Passed::Unknown], |entries| entries.iter().filter_map(of_entry).collect())
}

fn of_arguments(frame: &Frame, block: &Block) -> Vec<Passed> {
    let Some(expr) = block.body.attribute("arguments").map(|it| &it.value) else { return Vec::new() };
    let words: Option<Vec<Sketch>> = match &expr.kind {
        ExprKind::Tuple(elements) => Some(elements.iter().map(|it| Sketch::of(frame, it)).collect()),
        _ => frame
            .peek(expr)
            .elements()
            .and_then(|all| all.iter().map(|it| Some(Sketch::of_text(it.as_str()?))).collect()),
    };
    let Some(words) = words else { return vec![Passed::Unknown] };
    let (mut words, mut passed) = (words.iter().map(|it| it.widest.as_str()).zip(0..), Vec::new());
    while let Some((word, position)) = words.next() {
        let (option, value) = word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        let known = |text: &str| (!text.contains(HOLE)).then(|| Name::new(text));
        let mut value = || value.or_else(|| Some(words.next()?.0)).unwrap_or_default();
        passed.push(match option.trim_start_matches('-') {
            "var" => known(value().split('=').next().unwrap_or_default()).map_or(Passed::Unknown, Passed::Variable),
            "var-file" => {
                known(value()).map_or(Passed::Unknown, |it| Passed::File(it, Some(frame.element(expr, position))))
            }
            other if known(other).is_none() => Passed::Unknown,
            _ => continue,
        });
    }
    passed
}
