//! Plans one root with the inputs that it is told, as `terraform plan -input=false` would.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::batch::{Batch, Checked};
use super::environments::load_order;
use super::loaded::LoadedModule;
use super::paths::{folder_of, real_folder};
use super::planning::{Patience, Rooted};
use super::selection::Selection;
use super::{Error, Options};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, FilePath, Severity};
use crate::plan::{self, Assumptions, Changes, Given, Plan, Question, Request, Symbols, Unexpanded};
use crate::syntax::{FileKind, Name};
use crate::terragrunt::is_lack_of_input;

/// A source of values, in the order of the command line.
#[derive(Clone)]
pub enum Setting {
    File(PathBuf),
    Variable { name: Name, text: String },
}

#[derive(Clone, Default)]
pub struct PreviewInputs {
    /// The `TF_VAR_` variables, without that prefix.
    pub from_environment: Vec<(Name, String)>,
    pub settings: Vec<Setting>,
    pub workspace: Option<String>,
}

pub struct Previews {
    pub each: Vec<Preview>,
    /// Those that an earlier revision had.
    pub removed_environments: Vec<String>,
    pub batch: Batch,
}

pub struct Preview {
    /// Named where several are compared.
    pub environment: Option<String>,
    pub changes: Changes,
    pub unexpanded: Vec<Unexpanded>,
    /// The root and the user's modules that it calls, with the plan's findings.
    pub modules: Vec<Checked>,
}

impl PreviewInputs {
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.settings.iter().filter_map(|it| if let Setting::File(path) = it { Some(path) } else { None })
    }
}

impl Previews {
    pub fn of(dir: &Path, inputs: &PreviewInputs, options: Options) -> Result<Self, Error> {
        let environment = options.environment.clone();
        let batch = Batch::of_root(dir, inputs, options, environment.is_some())?;
        let run =
            Run { inputs, environment: environment.as_deref(), assumptions: Assumptions::Complete, symbols: None };
        let (plan, modules) = batch.preview(&real_folder(dir), &run)?;
        let only =
            Preview { environment: None, changes: Changes::creating(&plan), unexpanded: plan.unexpanded, modules };
        Ok(Self { each: vec![only], removed_environments: Vec::new(), batch })
    }
}

/// One way to plan a root.
pub(super) struct Run<'a> {
    pub inputs: &'a PreviewInputs,
    pub environment: Option<&'a str>,
    pub assumptions: Assumptions,
    pub symbols: Option<Symbols>,
}

impl Batch {
    pub(super) fn preview(&self, dir: &FilePath, run: &Run) -> Result<(Plan, Vec<Checked>), Error> {
        let (snapshot, &Run { inputs, assumptions, symbols, .. }) = (&self.snapshot, run);
        let rooted = Rooted::new(
            &snapshot
                .loaded(&snapshot.run_in(dir))
                .ok_or_else(|| Error::at(dir, "there are no Terraform files in this folder"))?,
        );
        if let Some(problem) = rooted.modules.iter().find_map(|loaded| loaded.problems().first()) {
            return Err(problem.clone());
        }
        if let Some(unit) = rooted.unit().filter(|unit| unit.module.is_none()) {
            let said = rooted.modules[0].own_diagnostics().into_iter().min_by_key(|it| it.severity);
            let why = said.map(|it| format!(": {}. {}", it.summary, it.detail)).unwrap_or_default();
            return Err(Error::at(&unit.seat.key, format!("the unit's module is not at hand{}", why.trim_end())));
        }
        let (given, workspace) = self.given(&rooted, run)?;
        let host = snapshot.project_files(&rooted, &|| false);
        // An edit may bear on any workspace.
        let workspace = inputs.workspace.as_deref().or(workspace).or(symbols.is_none().then_some("default"));
        let mut plan =
            plan::plan(&Request { root: &rooted.tree, given: &given, workspace, assumptions, host: &host, symbols });
        let patience = Patience { asks_providers: true, is_wanted: &|| true };
        let mut planned = rooted
            .by_module(plan.diagnostics(&|questions: &[Question]| snapshot.validate_instances(questions, patience)));

        let is_given = |path: &FilePath| given.iter().any(|it| matches!(it, Given::File(file) if file.path == *path));
        let checked = |loaded: &Arc<LoadedModule>| {
            let is_read = |it: &Diagnostic| match loaded.file(&it.location.path).map(|file| file.kind) {
                // The plan knows the command line and the environment too.
                _ if loaded.unit.is_some() => !is_lack_of_input(it),
                Some(FileKind::Values) => is_given(&it.location.path),
                Some(FileKind::Config) | None => true,
                Some(_) => false,
            };
            let mut diagnostics = loaded.validated_diagnostics(snapshot.providers(), &|| true);
            diagnostics.retain(|it| is_read(it) && it.severity != Severity::Hint);
            // The plan is told of its files, so it says what is wrong with their values, and how gravely.
            diagnostics.iter_mut().filter(|it| it.code == Code::Syntax).for_each(|it| it.severity = Severity::Error);
            let own = planned.remove(&loaded.analysis.inputs.module.dir).unwrap_or_default();
            plan::merge_into(&mut diagnostics, loaded.settle(own.iter()));
            diagnostics.sort_by(|a, b| a.location.cmp(&b.location));
            Checked::new(snapshot, vec![loaded.clone()], diagnostics)
        };
        let mut modules: Vec<Checked> = rooted.modules.iter().map(checked).collect();
        if rooted.unit().is_some_and(|unit| unit.analysis.files().nth(1).is_some()) {
            self.conceal_other_units(dir, &mut modules);
        }
        Ok((plan, modules))
    }

    /// The project is searched for the other readers of a unit's files only if there is something to report.
    fn conceal_other_units(&self, dir: &FilePath, modules: &mut [Checked]) {
        let project = LazyCell::new(|| {
            let mut survey = Selection::of_folder(dir.clone()).survey(&self.snapshot.files);
            survey.units.extend_from_slice(&self.snapshot.survey.units);
            self.snapshot.with_survey(Arc::new(survey.sorted()))
        });
        for checked in modules.iter_mut().filter(|it| !it.diagnostics.is_empty()) {
            project.conceal_shared(&checked.loaded, &mut checked.diagnostics);
            checked.masks = project.shared_masks(&checked.loaded, &checked.diagnostics);
        }
    }

    /// The values in Terraform's order, and the workspace of the environment.
    fn given(
        &self,
        rooted: &Rooted,
        &Run { inputs, environment, .. }: &Run,
    ) -> Result<(Vec<Given>, Option<&str>), Error> {
        let (snapshot, module) = (&self.snapshot, &rooted.tree.analysis.inputs.module);
        let root = &rooted.modules[0].analysis.inputs.module.dir;
        let file = |path: &FilePath| {
            let source = snapshot.files.source(path).map_err(|failure| Error::at(path, failure.summary))?;
            Ok::<_, Error>(Given::File(snapshot.files.disk.as_values(source)))
        };
        let text =
            |name: &Name, text: &String, source: String| Given::Text { name: name.clone(), text: text.clone(), source };
        let from_environment =
            inputs.from_environment.iter().map(|(name, value)| text(name, value, format!("`TF_VAR_{name}`")));
        let mut given: Vec<Given> = from_environment.collect();

        if let Some(unit) = rooted.unit() {
            given = unit.given(given);
        }
        let environments = snapshot.environments(root);
        let chosen = environment.map(|name| {
            environments.iter().find(|it| it.name == *name).ok_or_else(|| {
                let names = quoted_list(environments.iter().map(|it| &it.name), "and");
                Error::at(&module.dir, format!("there is no environment `{name}` here, only {names}"))
            })
        });
        let chosen = chosen.transpose()?;
        let listing = snapshot.files.listing(root);
        let is_elsewhere = |path: &&FilePath| {
            let is_named = snapshot.options.var_files.iter().any(|named| *named == ***path);
            !is_named && (*folder_of(path) != *module.dir || load_order(path).is_none())
        };
        let of_environment = chosen.iter().flat_map(|it| &it.files).map(|(path, _)| path).filter(is_elsewhere);
        for path in listing.loaded_values().into_iter().chain(of_environment) {
            given.push(file(path)?);
        }
        for setting in &inputs.settings {
            given.push(match setting {
                Setting::File(path) => file(&super::real_file(path))?,
                Setting::Variable { name, .. } if !module.variables.contains_key(name) && !module.may_declare(name) => {
                    return Err(Error(format!("`--var` sets `{name}`, but the module declares no such variable")));
                }
                Setting::Variable { name, text: value } => text(name, value, "`--var`".to_owned()),
            });
        }
        Ok((given, chosen.and_then(|it| it.workspace.as_deref())))
    }
}
