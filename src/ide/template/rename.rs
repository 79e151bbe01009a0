//! Renaming a template's name: in every call that supplies it, and in every template that those calls read.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::navigate::{binding_at, templates_given};
use super::{OpenTemplate, call_given, is_given, paths_read};
use crate::analysis::{Analysis, Target, TemplateFile, for_each_use, keys_of};
use crate::diagnostic::{Edit, FilePath, Location, Span};
use crate::functions;
use crate::ide::navigate::origin;
use crate::ide::place::{self, Analysed};
use crate::ide::rename::{Changes, Files, binding};
use crate::ide::words::{position_in, shown, unread_mention};
use crate::ide::{Document, Refusal, Workspace};
use crate::module::{FileRead, Module};
use crate::syntax::{Expr, ExprKind, Name, Node, SourceFile};

/// The key at a cursor in a module, and the templates that it is given to.
fn key_at(document: Document<'_>, offset: u32) -> Option<(Name, Span, Vec<Arc<TemplateFile>>)> {
    let analysed = document.analysed()?;
    let (name, span) = origin::key_at(analysed.file, offset)?;
    let templates = templates_given(document.workspace, analysed, (name, &analysed.file.location(span)));
    (!templates.is_empty()).then(|| (name.clone(), span, templates))
}

const NO_NAME: &str = "In a template, only the names that its calls supply and `for` variables can be renamed.";

/// Nothing if the cursor is neither in a template nor on a key that one is given.
pub fn prepare_rename(document: Document<'_>, offset: u32) -> Option<Result<Span, Refusal>> {
    let Some(template) = OpenTemplate::of(document) else {
        return key_at(document, offset).map(|(_, span, _)| Ok(place::unquoted(document.file, span)));
    };
    Some(binding_at(template.analysed(document)?, offset).map(|(span, _)| span).ok_or_else(|| NO_NAME.into()))
}

pub fn rename(document: Document<'_>, offset: u32, new: &str) -> Option<Result<Vec<Edit>, Refusal>> {
    let Some(template) = OpenTemplate::of(document) else {
        return key_at(document, offset).map(|(old, _, templates)| rename_given(document, templates, &old, new));
    };
    let analysed = template.analysed(document)?;
    Some(match binding_at(analysed, offset) {
        Some((_, name)) if is_given(analysed, name) => {
            rename_given(document, vec![template.file.clone()], &name.name, new)
        }
        Some((_, name)) => check_parses(analysed.file).and_then(|()| binding::rename(analysed, name.definition, new)),
        None => Err(NO_NAME.into()),
    })
}

fn check_parses(file: &SourceFile) -> Result<(), Refusal> {
    let error = file.errors.first().map(|error| position_in(file, error.location.span));
    error.map_or(Ok(()), |at| Err(format!("There is a syntax error at {at}. Mend that first.")))
}

fn rename_given(
    document: Document<'_>,
    first: Vec<Arc<TemplateFile>>,
    old: &Name,
    new: &str,
) -> Result<Vec<Edit>, Refusal> {
    if old == new {
        return Ok(Vec::new());
    }
    binding::check_no_keyword(new)?;
    let workspace = document.workspace;
    let templates = first.into_iter().map(|file| (file.path.clone(), file)).collect();
    let mut renaming = Renaming {
        workspace,
        old,
        new,
        templates,
        met: FxHashSet::default(),
        files: Files::new(),
        changes: Changes::default(),
    };
    let mut done = 0;
    while let Some((_, template)) = renaming.templates.get_index(done) {
        done += 1;
        renaming.template(&template.clone())?;
    }
    renaming.templates.keys().try_for_each(|path| renaming.check_mentions(path))?;
    let mut paths = IndexMap::new();
    for path in renaming.changes.paths() {
        let edited = workspace.path_to_edit(path);
        let edited = edited.map_err(|why| format!("The rename would have to change {}, but {why}.", shown(path)))?;
        paths.entry(edited).or_insert_with(|| path.clone());
    }
    renaming.changes.edits(&renaming.files, paths.into_iter().map(|(edited, path)| (path, edited)).collect())
}

struct Renaming<'a> {
    workspace: &'a dyn Workspace,
    old: &'a Name,
    new: &'a str,
    templates: IndexMap<FilePath, Arc<TemplateFile>>,
    /// The calls and the locals that have been followed.
    met: FxHashSet<Location>,
    files: Files,
    changes: Changes,
}

impl Renaming<'_> {
    fn change(&mut self, file: &Arc<SourceFile>, span: Span) {
        self.files.insert(file.path.clone(), file.clone());
        self.changes.rename(file.location(span), self.new);
    }

    fn in_use(&self, file: &SourceFile, span: Span) -> Refusal {
        format!("`{}` is in use already, at {}.", self.new, position_in(file, span))
    }

    fn template(&mut self, template: &TemplateFile) -> Result<(), Refusal> {
        let file = &template.source;
        check_parses(file)?;
        let mut uses = Vec::new();
        for_each_use(template.template(), &mut Vec::new(), &mut |found| uses.push(found));
        uses.retain(|found| found.binding.is_none());
        if let Some(taken) = uses.iter().find(|found| found.root == self.new) {
            return Err(self.in_use(file, taken.root_span));
        }
        let tables = template.tables(&crate::types::Value::ANY);
        uses.retain(|found| found.root == self.old);
        for span in uses.iter().map(|found| found.root_span) {
            if let Some(hiding) = tables.bindings().iter().find(|it| it.name == self.new && it.scope.contains(span)) {
                return Err(self.in_use(file, hiding.definition));
            }
            self.change(file, span);
        }
        let calls = self.workspace.template_calls(&template.path);
        if calls.is_empty() {
            return Err(format!(
                "No call is known to read {}, so its keys cannot be renamed with it.",
                shown(&template.path)
            ));
        }
        if let Some(call) = calls.iter().find(|call| call.is_of_unit) {
            return Err(format!(
                "The keys of Terragrunt's call at {} are not renamed.",
                position_in(&call.file, call.span)
            ));
        }
        calls.iter().try_for_each(|call| call.read().map_or(Ok(()), |read| self.call(&call.analysis, read)))
    }

    fn call(&mut self, analysis: &Analysis, read: FileRead<'_>) -> Result<(), Refusal> {
        if !self.met.insert(read.file.location(read.whole.span)) {
            return Ok(());
        }
        let (paths, is_whole) = paths_read(analysis, read);
        let at = position_in(read.file, read.whole.span);
        if !is_whole {
            return Err(format!("The call at {at} may read another template, which would then lack `{}`.", self.old));
        }
        for path in paths.into_iter().map(FilePath::from) {
            let template = self.workspace.template(&path).ok_or_else(|| format!("{} cannot be read.", shown(&path)))?;
            self.templates.entry(template.path.clone()).or_insert(template);
        }
        let names = Analysed::new(analysis, read.file).zip(read.names());
        let (analysed, names) = names.ok_or_else(|| format!("The keys of the call at {at} cannot be found."))?;
        self.object(analysed, names)
    }

    /// Renames the key in an expression whose value is, or is merged into, the variables of a template.
    fn object(&mut self, analysed: Analysed<'_>, expr: &Expr) -> Result<(), Refusal> {
        let (file, expr) = (analysed.file, expr.unwrapped());
        let local = analysed.reference_starting(expr).filter(|it| it.whole == expr.span).map(|it| &it.target);
        match (&expr.kind, local) {
            (ExprKind::Object(entries), _) if entries.iter().all(|entry| entry.key.as_string().is_some()) => {
                for (key, span) in origin::keys_of(expr) {
                    if key == self.new {
                        return Err(self.in_use(file, span));
                    } else if key == self.old {
                        self.change(file, span);
                    }
                }
                Ok(())
            }
            (ExprKind::Call(call), _) if functions::name_in(call) == "merge" && !call.expands_last => {
                call.arguments.iter().try_for_each(|part| self.object(analysed, part))
            }
            (ExprKind::Conditional(choice), _) => {
                [&choice.when_true, &choice.when_false].into_iter().try_for_each(|it| self.object(analysed, it))
            }
            _ if self.lacks_both_names(analysed, expr) => Ok(()),
            (_, Some(target @ Target::Local(name))) => self.local(analysed.analysis, target, name),
            _ => Err(format!(
                "`{}` may come from {}, where it is no key that can be renamed.",
                self.old,
                position_in(file, expr.span)
            )),
        }
    }

    fn lacks_both_names(&self, analysed: Analysed<'_>, expr: &Expr) -> bool {
        let keys = analysed.tables.value(expr.span).and_then(keys_of);
        keys.is_some_and(|keys| keys.iter().all(|key| *key != self.old && *key != self.new))
    }

    /// All that reads the local must go along.
    fn local(&mut self, analysis: &Analysis, target: &Target, name: &Name) -> Result<(), Refusal> {
        let local = analysis.inputs.module.locals.get(name);
        let local = local.and_then(|it| Some((Analysed::new(analysis, &it.file)?, &it.node.value)));
        let (home, value) = local.ok_or_else(|| format!("`local.{name}` is not declared."))?;
        if !self.met.insert(home.file.location(value.span)) {
            return Ok(());
        }
        self.object(home, value)?;
        for (file, reference) in analysis.uses(target) {
            let nodes = file.body.ancestors(reference.whole);
            let steps = place::expressions(&nodes).next_back().map(place::flat_steps).unwrap_or_default();
            match (steps.get(1).map(|step| place::step_key(step)), call_given(file, &nodes)) {
                (Some(Some((key, span))), _) if key == self.old => self.change(file, span),
                (Some(Some((key, span))), _) if key == self.new => return Err(self.in_use(file, span)),
                (Some(Some(_)), _) => {}
                (None, Some(read)) => self.call(analysis, read)?,
                _ => {
                    let at = position_in(file, reference.whole);
                    return Err(format!(
                        "`local.{name}` is also used as a whole at {at}, so its key cannot be renamed."
                    ));
                }
            }
        }
        Ok(())
    }

    /// Refuses if code that has not been followed may lead to the template too.
    fn check_mentions(&self, template: &FilePath) -> Result<(), Refusal> {
        let name = template.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        for file in self.workspace.files_mentioning(template, name) {
            let mut doubt = unread_mention(&file, Span::new(0, file.text.len()), name).map(|at| at.span);
            let dir: FilePath = file.path.parent().unwrap_or(&file.path).into();
            let module = self
                .workspace
                .analysis(&dir)
                .filter(|it| it.file(&file.path).is_some())
                .map(|it| it.inputs.module.clone());
            let (is_analysed, module) =
                (module.is_some(), module.unwrap_or_else(|| Arc::new(Module::new(dir, Vec::new(), false))));
            file.body.walk(&mut |expr| {
                if file.slice(expr.span).strip_suffix(&format!("{name}\"")).is_some_and(|it| it.ends_with(['"', '/']))
                    && matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_))
                    && module.constant_path(expr, true).is_none_or(|path| *path == **template)
                    && !(is_analysed && self.has_followed(&file, expr.span))
                {
                    doubt.get_or_insert(expr.span);
                }
            });
            if let Some(span) = doubt {
                return Err(format!(
                    "`{name}` is also named at {}, so not every call of it can be found.",
                    position_in(&file, span)
                ));
            }
        }
        Ok(())
    }

    /// Whether a path lies in a call that was met, or in a local of a module that has one.
    fn has_followed(&self, file: &SourceFile, path: Span) -> bool {
        let nodes = file.body.ancestors(path);
        let is_local = matches!(nodes.as_slice(), [Node::Block(block), ..] if block.kind.name == "locals");
        is_local && self.met.iter().any(|met| met.path.parent() == file.path.parent())
            || place::expressions(&nodes).any(|expr| self.met.contains(&file.location(expr.span)))
    }
}
