//! `tfshape upgrade`: what breaks under another version of a provider.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::arguments::Upgrade;
use super::lookup::Catalogue;
use super::report::{Entry, Outlook, Report};
use super::{Status, fix, terminal, trust};
use crate::diagnostic::wording::counted;
use crate::diagnostic::{Asked, Code, Diagnostic, FilePath, Severity};
use crate::providers::state::State;
use crate::providers::{Order, Providers, Tool};
use crate::schema::{Constraints, Provider, ProviderAddress, Trust};
use crate::workspace::{Batch, Error, Options, Reached, has_modules, real_folder};

pub fn run(arguments: &Upgrade) -> Result<Status, Error> {
    let catalogue = Catalogue::new(&arguments.sources.schema_files)?;
    // A state can be checked alone, as a Pulumi project's must be.
    let with_modules = arguments.state.is_none() || !arguments.path.is_dir() || has_modules(&arguments.path);
    let used = if with_modules { used_addresses(arguments)? } else { Vec::new() };
    if used.is_empty() && arguments.state.is_none() {
        return Err(Error(format!(
            "no module in {} uses the provider `{}`",
            arguments.path.display(),
            arguments.provider
        )));
    }
    let addresses = if used.is_empty() { vec![catalogue.address(&arguments.provider)?] } else { used.clone() };
    let targets: Vec<_> = addresses.iter().map(|it| target(arguments, &catalogue, it)).collect::<Result<_, _>>()?;
    for Provider { address, origin, trust, .. } in targets.iter().map(Arc::as_ref) {
        terminal::note(terminal::one_line(&match trust {
            Trust::Partial => format!("Checking {address} against {origin}, which misses changes to its own features."),
            _ => format!("Checking against {origin}."),
        }));
    }

    // The state comes first, so that nothing is written if it cannot be read.
    let mut stored = Vec::new();
    if let Some(path) = &arguments.state {
        let state = State::read(path).map_err(Error)?;
        for target in &targets {
            match target.trust {
                Trust::Partial => terminal::note(format!("What {} has stored is not checked.", target.address)),
                _ => stored.extend(check_state(&state, arguments, &catalogue, target)?),
            }
        }
    }
    let (mut report, mut outlook, mut applied) = (Report::default(), Outlook::default(), 0);
    if !used.is_empty() {
        let unrelated = Unrelated::find(&arguments.path, &targets)?;
        let mut batch = batch(&arguments.path, targets.clone())?;
        if arguments.write {
            let fixed = batch.fix(Asked::Safe, |diagnostic| !unrelated.has(diagnostic))?;
            if fix::save(&fixed, arguments.format)? == Status::Failed {
                return Ok(Status::Failed);
            }
            (batch, applied) = (fixed.after, fixed.applied);
        }
        let each = batch.check(|checked| {
            let remote = checked.remote_modules();
            let mut broken: Vec<_> = checked.diagnostics.iter().filter(|it| !unrelated.has(it)).cloned().collect();
            broken.extend(remote.iter().filter_map(|it| breakage(it, &unrelated)));
            broken.sort_by(|a, b| a.location.cmp(&b.location));
            broken.dedup_by(|a, b| (&a.location, &a.summary) == (&b.location, &b.summary));
            (Entry::of_module(checked, &broken, arguments.format), Outlook::of(checked, &remote, &targets))
        })?;
        report.modules = batch.module_count();
        for (entries, of_module) in each {
            report.entries.extend(entries);
            outlook.add(of_module);
        }
    }
    if applied == 0 && report.status() == Status::Clean {
        outlook.keep_lower_bounds();
    }
    report.entries.extend(stored);
    report.upgrade = Some(outlook);
    report.print(arguments.format)?;
    if applied > 0 {
        terminal::note("The rewritten code is for the new version: install that with `terraform init -upgrade`.");
    }
    Ok(report.status())
}

/// What breaks in an installed module, as one finding on its call.
fn breakage(reached: &Reached, unrelated: &Unrelated) -> Option<Diagnostic> {
    let breaks = |it: &&Diagnostic| {
        it.severity != Severity::Hint && it.code != Code::Deprecated && !unrelated.0.contains(&Unrelated::key(it))
    };
    let broken: Vec<&Diagnostic> = reached.diagnostics().iter().filter(breaks).collect();
    let Diagnostic { code, severity, summary, .. } = broken.iter().min_by_key(|it| it.severity)?;
    let title = format!("`{}` has {} under the new version", reached.address, counted(broken.len(), "problem"));
    let diagnostic = Diagnostic::new(*code, *severity, reached.call.clone(), title);
    Some(diagnostic.with_detail(format!("{summary}. Use a later release of that module.")))
}

fn check_state(
    state: &State,
    arguments: &Upgrade,
    catalogue: &Catalogue,
    target: &Provider,
) -> Result<Vec<Entry>, Error> {
    let sources = &arguments.sources;
    let root = dunce::canonicalize(&arguments.path).ok().filter(|_| !sources.no_providers);
    let installed = root.and_then(|root| catalogue.installed(&root, &target.address, sources.trust_providers));
    trust::note_withheld(catalogue.providers());
    let verdict = state.check(target, installed.as_deref(), catalogue.providers()).map_err(Error)?;
    verdict.notes.iter().for_each(|note| terminal::note(terminal::one_line(note)));
    Ok(Entry::locate(&verdict.diagnostics, |_| Some(state.text())))
}

/// The installed providers are those before the upgrade, so none is asked about the modules.
fn batch(path: &Path, substitutes: Vec<Arc<Provider>>) -> Result<Batch, Error> {
    Batch::new(&[path.into()], Options { substitutes, run_providers: false, ..Options::default() })
}

/// The provider that the modules know by the given local name, type or source address, and those of its family.
fn used_addresses(arguments: &Upgrade) -> Result<Vec<ProviderAddress>, Error> {
    let name = arguments.provider.as_str();
    let source = ProviderAddress::parse(name).ok();
    let found = batch(&arguments.path, Vec::new())?.check(|checked| {
        let providers = &checked.analysis.inputs.providers;
        let is_named = |it: &&Arc<Provider>| it.address.name == name || Some(&it.address) == source.as_ref();
        let named = providers.get(name).or_else(|| providers.values().find(is_named)).map(|it| it.address.clone());
        let remote = checked.remote_modules().into_iter().filter_map(|it| it.module).map(|it| it.analysis.clone());
        let analyses: Vec<_> = checked.analyses().cloned().chain(remote).collect();
        (
            named,
            Vec::from_iter(analyses.iter().flat_map(|it| it.inputs.providers.values()).map(|it| it.address.clone())),
        )
    })?;
    // A child with no `required_providers` only implies an address; one that is declared says more.
    let named = found.iter().filter_map(|(named, _)| named.clone()).min_by_key(ProviderAddress::is_implied);
    let mut family = named.or(source).map(|it| it.family()).unwrap_or_default();
    family.retain(|address| found.iter().any(|(named, all)| named.as_ref() == Some(address) || all.contains(address)));
    Ok(family)
}

/// The version to upgrade to, which the modules' present constraints do not bind.
fn target(arguments: &Upgrade, catalogue: &Catalogue, address: &ProviderAddress) -> Result<Arc<Provider>, Error> {
    let file = arguments.sources.schema_files.first();
    let at_hand = |address: &ProviderAddress| match (file, arguments.to.as_deref()) {
        (Some(_), _) => catalogue.in_files(address),
        (None, None) => Providers::bundled(address),
        (None, Some(to)) => Providers::bundled_release(address, Some(Constraints::parse(to).ok()?.exact()?)),
    };
    let stand_in = || {
        let twin = address.family().pop().filter(|it| it.name.len() < address.name.len())?;
        Some(Providers::standing_in(&*at_hand(&twin)?, address))
    };
    let found = match (at_hand(address).or_else(stand_in), file) {
        (Some(found), _) => Ok(found),
        (None, Some(file)) => Err(format!("{} has no schema of {address}", file.display())),
        (None, None) => fetched(arguments, catalogue, address)
            .map_err(|why| format!("{why}; name the new version's schema with `--schema FILE`")),
    };
    Ok(Arc::new(Provider { address: address.clone(), ..Provider::clone(&*found.map_err(Error)?) }))
}

fn fetched(arguments: &Upgrade, catalogue: &Catalogue, address: &ProviderAddress) -> Result<Arc<Provider>, String> {
    let wanted = arguments.to.as_deref().map(|to| Constraints::parse(to).map_err(|_| format!("`{to}` is no version")));
    let (order, root) =
        (Order::newest(address, &wanted.transpose()?.unwrap_or_default()), real_folder(&arguments.path));
    if arguments.sources.no_providers {
        return Err(format!("{order} names no bundled release, and `--no-providers` rules out fetching one"));
    }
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
    fn find(path: &Path, targets: &[Arc<Provider>]) -> Result<Self, Error> {
        let without_schema =
            |it: &Arc<Provider>| Arc::new(Provider { schema: None, version: None, ..Provider::clone(it) });
        let keys = batch(path, targets.iter().map(without_schema).collect())?.check(|checked| {
            let remote = checked.remote_modules();
            Vec::from_iter(
                checked.diagnostics.iter().chain(remote.iter().flat_map(Reached::diagnostics)).map(Self::key),
            )
        })?;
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
