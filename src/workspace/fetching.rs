//! Finds the modules and provider schemas that some roots lack, and gets each once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::batch::{Batch, threads};
use super::contexts::Context;
use super::dialect::Dialect;
use super::fetched::{RemoteSource, is_fetched};
use super::files::Files;
use super::planning::Rooted;
use super::snapshot::Snapshot;
use super::{Error, Options};
use crate::diagnostic::wording::counted;
use crate::limits::MODULE_DEPTH;
use crate::providers::cache::announce_fetch;
use crate::providers::{Order, Providers, Tool};
use crate::schema::{Constraints, ProviderAddress, Trust};

const DOWNLOADS_AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Fetch {
    pub paths: Vec<PathBuf>,
    /// Runs no provider, and so gets no schema.
    pub skips_providers: bool,
    /// In place of `terraform` or `tofu`.
    pub program: Option<PathBuf>,
    /// Asks again for all that is not pinned, however lately it was fetched.
    pub upgrades: bool,
}

/// Each names a module or a provider.
pub enum FetchEvent<'a> {
    /// So many more are to be fetched.
    Found(usize),
    Started(&'a str),
    Got(&'a str),
    Failed {
        what: &'a str,
        why: &'a str,
    },
}

#[derive(Clone, Copy, Default)]
pub struct FetchTally {
    pub modules: usize,
    pub providers: usize,
    pub failures: usize,
}

type Listener<'a> = &'a (dyn Fn(FetchEvent) + Sync);

/// What one context lacks, or has from an earlier fetch.
struct Needs {
    context: Context,
    modules: Vec<RemoteSource>,
    /// Each with whether the bundle has its very version, so that only the descriptions are missing.
    providers: Vec<(Order, bool)>,
}

impl Fetch {
    /// `editor` lends its settings, and the documents that are not saved yet.
    pub fn run(&self, editor: Option<&Snapshot>, tell: Listener) -> Result<FetchTally, Error> {
        let result = self.get_all(editor, tell);
        announce_fetch();
        result
    }

    fn get_all(&self, editor: Option<&Snapshot>, tell: Listener) -> Result<FetchTally, Error> {
        let (mut tally, mut met) = (FetchTally::default(), BTreeSet::new());
        let mut needs = self.needs(editor)?;
        // A module that was fetched may call others, and bears on the versions of providers.
        for _ in 0..MODULE_DEPTH {
            let sources = needs.iter().flat_map(|it| it.modules.iter().map(|source| (source.clone(), &it.context)));
            let new: Vec<_> = sources.filter(|(source, _)| met.insert(source.clone())).collect();
            let before = tally.modules;
            self.get_modules(new, &mut tally, tell)?;
            if tally.modules == before {
                break;
            }
            needs = self.needs(editor)?;
        }
        for (source, why) in met.iter().filter_map(|source| Some((source, source.absence()?))) {
            tally.failures += 1;
            tell(FetchEvent::Failed { what: &source.to_string(), why: &why });
        }
        if !self.skips_providers {
            self.get_providers(&needs, &mut tally, tell)?;
        }
        Ok(tally)
    }

    fn needs(&self, editor: Option<&Snapshot>) -> Result<Vec<Needs>, Error> {
        let files = editor.map(|it| Files { disk: Arc::default(), ..it.files.clone() }).unwrap_or_default();
        let options = editor.map(|it| Options::clone(&it.options)).unwrap_or_default();
        let batch = Batch::of_files(files, &self.paths, Options { run_providers: !self.skips_providers, ..options })?;
        let snapshot = &batch.snapshot;
        let nodes = batch.modules.iter().filter_map(|(dir, scope)| Some((snapshot.graph().find(dir)?, scope)));
        let trees = nodes.flat_map(|(at, scope)| {
            let is_asked = move |tree: &usize| scope.covers_root(&snapshot.contexts().trees[*tree].context.root);
            snapshot.contexts().of(at).iter().copied().filter(is_asked)
        });
        let trees = Vec::from_iter(BTreeSet::from_iter(trees));
        threads(trees.len())?
            .install(|| trees.par_iter().filter_map(|&it| self.needs_of(snapshot, it).transpose()).collect())
    }

    fn needs_of(&self, snapshot: &Snapshot, tree: usize) -> Result<Option<Needs>, Error> {
        let context = &snapshot.contexts().trees[tree].context;
        let Some(at) = snapshot.graph().find(&context.root) else { return Ok(None) };
        let rooted = Rooted::new(&snapshot.load(at, tree));
        drop(snapshot.folders.remove(&context.root));
        let mut modules = Vec::from_iter(snapshot.graph().unit(at).into_iter().flat_map(|it| it.remote_sources()));
        // The constraints of all modules, whether a schema is missing, and whether the bundle's is exact.
        let mut providers: BTreeMap<&ProviderAddress, (Constraints, bool, bool)> = BTreeMap::new();
        for loaded in &rooted.modules {
            if let Some(problem) = loaded.problems().first() {
                return Err(problem.clone());
            }
            let inputs = &loaded.analysis.inputs;
            let is_ours = |call| loaded.child(call).is_none_or(|it| is_fetched(&it.analysis.inputs.module.dir));
            let calls = inputs.module.calls.iter().filter(|(name, _)| is_ours(*name));
            modules.extend(calls.filter_map(|(_, call)| RemoteSource::of(call)));
            for (name, provider) in inputs.providers.iter().filter(|(_, it)| !it.address.is_built_in()) {
                let Some(address) = &inputs.module.requirements[name].address else { continue };
                let (constraints, is_missing, is_exact) =
                    providers.entry(address).or_insert((Constraints::default(), false, true));
                constraints.extend(&provider.constraints);
                *is_missing |= provider.schema.is_none() || Providers::is_bundled(provider);
                *is_exact &= provider.trust == Trust::Exact && Providers::is_bundled(provider);
            }
        }
        let orders = providers.into_iter().filter_map(|(address, (constraints, is_missing, is_exact))| {
            let order = Order::of_root(&context.workdir, address, &constraints);
            (is_missing || order.is_due_in(&context.workdir, self.upgrades)).then_some((order, is_exact))
        });
        Ok(Some(Needs { context: context.clone(), modules, providers: orders.collect() }))
    }

    fn tool(&self, context: &Context, is_locked_by_tofu: bool) -> Result<Tool, Error> {
        let prefers_tofu = is_locked_by_tofu || context.dialect == Dialect::OpenTofu;
        Tool::find(self.program.as_deref(), prefers_tofu, &context.root).map_err(Error)
    }

    fn get_modules(
        &self,
        mut sources: Vec<(RemoteSource, &Context)>,
        tally: &mut FetchTally,
        tell: Listener,
    ) -> Result<(), Error> {
        sources.retain(|(source, _)| source.is_wanted(self.upgrades));
        sources.sort_by(|one, other| one.0.cmp(&other.0));
        sources.dedup_by(|one, other| one.0.is_same_download(&other.0));
        if sources.is_empty() {
            return Ok(());
        }
        let with_tools = sources.into_iter().map(|(source, context)| Ok((source, self.tool(context, false)?)));
        let sources = with_tools.collect::<Result<Vec<_>, Error>>()?;
        tell(FetchEvent::Found(sources.len()));
        // The versions of one package take turns, since one download may serve the next.
        let get_each = |versions: &[(RemoteSource, Tool)]| -> Vec<bool> {
            let get =
                |(source, tool): &(RemoteSource, Tool)| report(tell, &source.to_string(), || source.download(tool));
            versions.iter().map(get).collect()
        };
        let pool = ThreadPoolBuilder::new().num_threads(DOWNLOADS_AT_ONCE).build();
        let pool = pool.map_err(|error| Error(format!("cannot start a thread: {error}")))?;
        let packages = sources.chunk_by(|one, next| one.0.is_of_same_package(&next.0));
        for is_got in pool.install(|| packages.par_bridge().flat_map_iter(get_each).collect::<Vec<_>>()) {
            *if is_got { &mut tally.modules } else { &mut tally.failures } += 1;
        }
        Ok(())
    }

    /// One at a time, since Terraform's plugin cache cannot be shared by two runs.
    fn get_providers(&self, needs: &[Needs], tally: &mut FetchTally, tell: Listener) -> Result<(), Error> {
        let mut orders: IndexMap<&Order, Vec<(&Needs, bool)>> = IndexMap::new();
        for root in needs {
            root.providers
                .iter()
                .for_each(|(order, is_exact)| orders.entry(order).or_default().push((root, *is_exact)));
        }
        let is_needless = |roots: &[(&Needs, bool)]| roots.iter().all(|(_, is_exact)| *is_exact);
        orders.retain(|_, roots| !is_needless(roots) || self.tool(&roots[0].0.context, false).is_ok());
        tell(FetchEvent::Found(orders.len()));
        let providers = Providers::default();
        for (order, roots) in orders {
            let tool = self.tool(&roots[0].0.context, order.is_locked_by_tofu())?;
            let get = || {
                let version = providers.download(&tool, order)?.version.clone().ok_or("its version is not known")?;
                for (needs, _) in roots.iter().filter(|_| !order.is_locked()) {
                    order
                        .choose_for(&needs.context.workdir, &version)
                        .map_err(|why| format!("the cache cannot be written: {why}"))?;
                }
                Ok(Some(version.to_string()))
            };
            match report(tell, &order.to_string(), get) {
                true => tally.providers += 1,
                false => tally.failures += 1,
            }
        }
        Ok(())
    }
}

/// Tells of one download, which gives the version that it chose. False if it failed.
fn report(tell: Listener, what: &str, get: impl FnOnce() -> Result<Option<String>, String>) -> bool {
    tell(FetchEvent::Started(what));
    let result = get();
    match &result {
        Ok(Some(version)) if !what.ends_with(&format!(" {version}")) => {
            tell(FetchEvent::Got(&format!("{what} ({version})")))
        }
        Ok(_) => tell(FetchEvent::Got(what)),
        Err(why) => tell(FetchEvent::Failed { what, why: why.trim_end_matches(['.', ' ']) }),
    }
    result.is_ok()
}

/// "Fetched 2 modules and 1 provider schema; 1 failed."
impl std::fmt::Display for FetchTally {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { modules, providers, failures } = *self;
        if modules + providers + failures == 0 {
            return formatter.write_str("Nothing is missing.");
        }
        write!(formatter, "Fetched {} and {}", counted(modules, "module"), counted(providers, "provider schema"))?;
        if failures > 0 { write!(formatter, "; {failures} failed.") } else { formatter.write_str(".") }
    }
}
