//! `tfshape upgrade`: what breaks under another version of a provider.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::arguments::Upgrade;
use super::lookup::Catalogue;
use super::report::{Entry, Report};
use super::{Status, fix, terminal, trust};
use crate::diagnostic::{Asked, Code, Diagnostic, FilePath};
use crate::providers::state::State;
use crate::providers::{Order, Providers, Tool};
use crate::schema::{Constraints, Provider, ProviderAddress};
use crate::workspace::{Batch, Error, Options, has_modules, real_folder};

pub fn run(arguments: &Upgrade) -> Result<Status, Error> {
    let catalogue = Catalogue::new(&arguments.sources.schema_files)?;
    // A state can be checked alone, as a Pulumi project's must be.
    let with_modules = arguments.state.is_none() || !arguments.path.is_dir() || has_modules(&arguments.path);
    let used = if with_modules { used_address(arguments)? } else { None };
    if used.is_none() && arguments.state.is_none() {
        return Err(Error(format!(
            "no module in {} uses the provider `{}`",
            arguments.path.display(),
            arguments.provider
        )));
    }
    let address = used.clone().map_or_else(|| catalogue.address(&arguments.provider), Ok)?;
    let target = target(arguments, &catalogue, &address)?;
    terminal::note(terminal::one_line(&format!("Checking against {}.", target.origin)));

    // The state comes first, so that nothing is written if it cannot be read.
    let stored = arguments.state.as_ref().map(|path| check_state(path, arguments, &catalogue, &target)).transpose()?;
    let mut report = Report { is_upgrade: true, ..Report::default() };
    if used.is_some() {
        let unrelated = Unrelated::find(&arguments.path, &target)?;
        let mut batch = batch(&arguments.path, Some(target))?;
        if arguments.write {
            let fixed = batch.fix(Asked::Safe, |diagnostic| !unrelated.has(diagnostic))?;
            if fix::save(&fixed, arguments.format)? == Status::Failed {
                return Ok(Status::Failed);
            }
            if fixed.applied > 0 {
                terminal::note("Now allow that version in `required_providers`, and run `terraform init -upgrade`.");
            }
            batch = fixed.after;
        }
        let entries = batch.check(|checked| {
            let broken: Vec<Diagnostic> = checked.diagnostics.iter().filter(|it| !unrelated.has(it)).cloned().collect();
            Entry::of_module(checked, &broken, arguments.format)
        })?;
        report.modules = entries.len();
        report.entries.extend(entries.into_iter().flatten());
    }
    report.entries.extend(stored.into_iter().flatten());
    report.print(arguments.format)?;
    Ok(report.status())
}

fn check_state(
    path: &Path,
    arguments: &Upgrade,
    catalogue: &Catalogue,
    target: &Provider,
) -> Result<Vec<Entry>, Error> {
    let (state, sources) = (State::read(path).map_err(Error)?, &arguments.sources);
    let root = dunce::canonicalize(&arguments.path).ok().filter(|_| !sources.no_providers);
    let installed = root.and_then(|root| catalogue.installed(&root, &target.address, sources.trust_providers));
    trust::note_withheld(catalogue.providers());
    let verdict = state.check(target, installed.as_deref(), catalogue.providers()).map_err(Error)?;
    verdict.notes.iter().for_each(|note| terminal::note(terminal::one_line(note)));
    Ok(Entry::locate(&verdict.diagnostics, |_| Some(state.text())))
}

/// The installed providers are those before the upgrade, so none is asked about the modules.
fn batch(path: &Path, substitute: Option<Arc<Provider>>) -> Result<Batch, Error> {
    Batch::new(&[path.into()], Options { substitute, run_providers: false, ..Options::default() })
}

/// The provider that the modules know by the given local name, type or source address.
fn used_address(arguments: &Upgrade) -> Result<Option<ProviderAddress>, Error> {
    let name = arguments.provider.as_str();
    let source = ProviderAddress::parse(name).ok();
    let found = batch(&arguments.path, None)?.check(|checked| {
        let providers = &checked.analysis.inputs.providers;
        let is_named = |it: &&Arc<Provider>| it.address.name == name || Some(&it.address) == source.as_ref();
        providers.get(name).or_else(|| providers.values().find(is_named)).map(|provider| provider.address.clone())
    })?;
    // A child with no `required_providers` only implies an address; one that is declared says more.
    Ok(found.into_iter().flatten().min_by_key(ProviderAddress::is_implied))
}

/// The version to upgrade to, which the modules' present constraints do not bind.
fn target(arguments: &Upgrade, catalogue: &Catalogue, address: &ProviderAddress) -> Result<Arc<Provider>, Error> {
    let found = match arguments.sources.schema_files.first() {
        Some(file) => catalogue.in_files(address).ok_or(format!("{} has no schema of {address}", file.display())),
        None => match Providers::bundled(address).filter(|_| arguments.to.is_none()) {
            Some(bundled) => Ok(bundled),
            None => fetched(arguments, catalogue, address)
                .map_err(|why| format!("{why}; name the new version's schema with `--schema FILE`")),
        },
    };
    Ok(Arc::new(Provider { address: address.clone(), ..Provider::clone(&*found.map_err(Error)?) }))
}

fn fetched(arguments: &Upgrade, catalogue: &Catalogue, address: &ProviderAddress) -> Result<Arc<Provider>, String> {
    if arguments.sources.no_providers {
        return Err(format!("no schema of {address} is bundled, and `--no-providers` rules out fetching one"));
    }
    let wanted = arguments.to.as_deref().map(|to| Constraints::parse(to).map_err(|_| format!("`{to}` is no version")));
    let (order, root) =
        (Order::newest(address, &wanted.transpose()?.unwrap_or_default()), real_folder(&arguments.path));
    let prefers_tofu = Order::of_root(&root, address, &Constraints::default()).is_locked_by_tofu();
    let download = |tool: Tool| {
        terminal::note(terminal::one_line(&format!("Fetching the schema of {order}.")));
        catalogue.providers().download(&tool, &order)
    };
    let fetched = Tool::find(None, prefers_tofu, &root).and_then(download);
    fetched.map_err(|why| format!("cannot fetch {order}: {}", why.trim_end_matches(['.', ' '])))
}

/// The diagnostics that the modules have whatever the provider's schema is, which are not the upgrade's doing.
/// They are known by their words, since fixes move them.
struct Unrelated(FxHashSet<(FilePath, Code, String)>);

impl Unrelated {
    fn find(path: &Path, target: &Provider) -> Result<Self, Error> {
        let without_schema = Arc::new(Provider { schema: None, version: None, ..target.clone() });
        let batch = batch(path, Some(without_schema))?;
        let keys = batch.check(|checked| checked.diagnostics.iter().map(Self::key).collect::<Vec<_>>())?;
        Ok(Self(keys.into_iter().flatten().collect()))
    }

    fn key(diagnostic: &Diagnostic) -> (FilePath, Code, String) {
        (diagnostic.location.path.clone(), diagnostic.code, diagnostic.summary.clone())
    }

    /// Code that could not be read may hide what breaks, so that is never left out.
    fn has(&self, diagnostic: &Diagnostic) -> bool {
        let hides_code = matches!(diagnostic.code, Code::Syntax | Code::UnreadableFile | Code::LimitExceeded);
        !hides_code && self.0.contains(&Self::key(diagnostic))
    }
}
