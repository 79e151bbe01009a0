//! Compares the plan of a root with that of the same root at a revision.

use std::path::Path;

use super::batch::Batch;
use super::installed::data_dir;
use super::paths::{real_file, real_folder};
use super::preview::{Preview, PreviewInputs, Previews, Run, Setting};
use super::revision::Revision;
use super::{Error, Options};
use crate::diagnostic::FilePath;
use crate::plan::{Assumptions, Changes, Ignored, Plan, Symbols};
use crate::providers::LOCK_FILE;
use crate::terragrunt::{CACHE_FOLDER, UNIT_FILE};

impl Previews {
    /// One for each environment, unless the user has named one or its files.
    pub fn since(revision: &str, dir: &Path, inputs: &PreviewInputs, options: Options) -> Result<Self, Error> {
        let (chosen, root) = (options.environment.clone(), real_folder(dir));
        let is_each = chosen.is_none() && inputs.files().next().is_none();
        let now = Batch::of_root(dir, inputs, options.clone(), chosen.is_some() || is_each)?;
        let old = Earlier::new(Revision::read(&root, revision)?, &now, &root, inputs, options)?;

        let environments = now.snapshot.environments(&root).iter().filter(|_| is_each);
        let mut names: Vec<Option<String>> = environments.map(|it| Some(it.name.clone())).collect();
        if names.is_empty() {
            names.push(chosen);
        }
        let has_several = names.len() > 1;
        let compare = |environment: Option<String>| {
            let (plan, modules) = now.preview(&root, &run(inputs, environment.as_deref()))?;
            let changes = Changes::between(&old.plan(environment.as_deref())?, &plan, Ignored::Kept);
            Ok(Preview {
                environment: environment.filter(|_| has_several),
                changes,
                unexpanded: plan.unexpanded,
                modules,
            })
        };
        let earlier = old.batch.iter().flat_map(|batch| batch.snapshot.environments(&old.root));
        let named = earlier.filter(|it| is_each && !it.is_default()).map(|it| it.name.clone());
        let removed_environments = named.filter(|name| !names.iter().flatten().any(|it| it == name)).collect();
        let each = names.into_iter().map(compare).collect::<Result<_, Error>>()?;
        Ok(Self { each, removed_environments, batch: now })
    }
}

/// A variable with no value is the same unknown in both plans.
fn run<'a>(inputs: &'a PreviewInputs, environment: Option<&'a str>) -> Run<'a> {
    Run { inputs, environment, assumptions: Assumptions::Likely, symbols: Some(Symbols::ByName) }
}

struct Earlier {
    /// Nothing if the root is new.
    batch: Option<Batch>,
    root: FilePath,
    inputs: PreviewInputs,
    _revision: Revision,
}

impl Earlier {
    fn new(
        revision: Revision,
        now: &Batch,
        root: &FilePath,
        inputs: &PreviewInputs,
        options: Options,
    ) -> Result<Self, Error> {
        let listing = now.snapshot.files.listing(root);
        listing.loaded_values().into_iter().for_each(|path| revision.lend(path));
        inputs.files().for_each(|path| revision.lend(&real_file(path)));
        [data_dir(root), root.join(LOCK_FILE), root.join(CACHE_FOLDER)].iter().for_each(|path| revision.lend(path));

        let is_unit = now.snapshot.run_in(root) != *root;
        let old_root = revision.place_of(root);
        let declared = now.snapshot.files.disk.variables(&old_root);
        let then = |setting: &Setting| match setting {
            Setting::File(path) => {
                Some(revision.place_of(&real_file(path))).filter(|it| it.is_file()).map(Setting::File)
            }
            Setting::Variable { name, .. } => (is_unit || declared.contains(name)).then(|| setting.clone()),
        };
        let inputs = PreviewInputs { settings: inputs.settings.iter().filter_map(then).collect(), ..inputs.clone() };
        // Both plans must read a value by the same schema, or what they convert would seem to change.
        let providers = now
            .snapshot
            .loaded(&now.snapshot.run_in(root))
            .iter()
            .flat_map(|root| super::planning::Rooted::new(root).modules)
            .collect::<Vec<_>>();
        let substitutes = providers.iter().flat_map(|it| it.analysis.inputs.providers.values().cloned()).collect();
        let options = Options { run_providers: false, environment: None, lent_providers: substitutes, ..options };
        let batch = (super::is_module(&old_root) || old_root.join(UNIT_FILE).is_file())
            .then(|| Batch::of_root(&old_root, &inputs, options, true))
            .transpose()?;
        Ok(Self { batch, root: real_folder(&old_root), inputs, _revision: revision })
    }

    fn plan(&self, environment: Option<&str>) -> Result<Plan, Error> {
        let Some(batch) = &self.batch else { return Ok(Plan::default()) };
        let environments = batch.snapshot.environments(&self.root);
        let environment = match environment {
            Some(name) if environments.iter().any(|it| it.name == name) => Some(name),
            // A new environment had nothing, unless the root had no others.
            Some(_) if environments.iter().any(|it| !it.is_default()) => return Ok(Plan::default()),
            _ => None,
        };
        Ok(batch.preview(&self.root, &run(&self.inputs, environment))?.0)
    }
}
