//! Finding schemas in files, installed binaries, the cache and the bundle; and asking installed providers what only
//! they know.

mod allowed_values;
mod bundle;
pub mod cache;
mod download;
pub mod git;
mod installed;
pub mod plain_file;
mod plugin;
mod release;
mod replacements;
mod required_members;
mod selection;
mod standing;
pub mod state;
mod stored;
mod tool;
mod validation;

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use bundle::Bundled;
pub use cache::cache_dir;
use dashmap::DashMap;
pub use installed::{Binary, DATA_FOLDER, LOCK_FILE, Order, consent_file, data_folder};
use installed::{Guard, Selected};
use plugin::Pool;
use release::{Build, Release};
use selection::Choice;
pub use stored::SchemaFile;
pub use tool::Tool;

use crate::analysis::Lock;
use crate::schema::{Constraints, LazySchema, Provider, ProviderAddress, Trust, Version};

/// A provider that a module needs.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The folder of the root module, where `terraform init` runs.
    pub root: &'a Path,
    pub address: &'a ProviderAddress,
    /// All constraints on it in the root and its children.
    pub constraints: &'a Constraints,
    /// The first that has the provider is taken.
    pub schema_files: &'a [Arc<SchemaFile>],
    pub run_providers: bool,
    /// Also runs binaries that were not installed here, with no consent on record.
    pub trust_providers: bool,
}

/// An installed binary whose schema is still to be asked for. Those of one provider version are equal.
#[derive(Clone, Debug)]
pub struct Pending {
    pub address: ProviderAddress,
    pub version: Version,
    release: Arc<Release>,
    binary: Arc<Binary>,
}

impl Pending {
    fn new(locked: &Selected, release: Arc<Release>, binary: &Arc<Binary>) -> Self {
        Self { address: locked.address.clone(), version: locked.version.clone(), release, binary: binary.clone() }
    }
}

impl PartialEq for Pending {
    fn eq(&self, other: &Self) -> bool {
        (&self.address, &self.version) == (&other.address, &other.version)
    }
}

impl Eq for Pending {}

impl Hash for Pending {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.address, &self.version).hash(state);
    }
}

/// What a root's lock file selects, or why it cannot be read.
type Root = Result<Vec<Selected>, String>;

#[derive(Debug)]
struct Shared {
    provider: Weak<Provider>,
    build: Option<Arc<Build>>,
}

/// The schemas and the provider processes of a run. Every method may be called from any thread; those that block
/// must not be called from an async task. Dropping it stops every process.
#[derive(Debug, Default)]
pub struct Providers {
    roots: DashMap<PathBuf, Arc<Root>>,
    releases: DashMap<(ProviderAddress, Version), Arc<Release>>,
    /// The answers that callers still hold, by address.
    selected: Mutex<HashMap<ProviderAddress, Vec<Shared>>>,
    /// An earlier tree of a repository, and its checkout.
    copy: OnceLock<(PathBuf, PathBuf)>,
    guard: Guard,
    pool: Pool,
}

impl Providers {
    /// Blocks while an installed binary is asked. Equal answers are the same `Arc`, whatever the root.
    pub fn select(&self, request: Request<'_>) -> Arc<Provider> {
        loop {
            match self.select_now(request) {
                (_, Some(pending)) => self.fetch(&pending),
                (provider, None) => return provider,
            }
        }
    }

    /// Never waits for a binary. While one is pending, the provider is `Trust::Pending`, unless its very version is
    /// bundled: pass the `Pending` to [`Self::fetch`] in the background, and select again when that returns.
    pub fn select_now(&self, request: Request<'_>) -> (Arc<Provider>, Option<Pending>) {
        let Choice { provider, build, pending } = selection::select(self, request);
        (self.share(provider, build), pending)
    }

    /// Blocks until the binary has answered or failed. Calls for the same binary share one process.
    pub fn fetch(&self, pending: &Pending) {
        // The release keeps the outcome for the next selection.
        _ = pending.release.fetch(&self.pool, &pending.binary);
    }

    /// Ends every provider's process, and waits for that. Later calls start them again.
    pub fn stop(&self) {
        self.pool.stop();
    }

    /// Empty if the root has no lock file, or a damaged one.
    pub fn lock_of(&self, root: &Path) -> Lock {
        let root = self.root(root);
        let locked = || root.iter().flatten().filter(|it| !it.is_fetched);
        let [is_of_terraform, is_of_opentofu] =
            ProviderAddress::PUBLIC_REGISTRIES.map(|host| locked().any(|it| it.folder.starts_with(host)));
        let versions = locked().map(|it| (it.address.clone(), it.version.clone())).collect();
        Lock { versions, is_of_terraform, is_of_opentofu }
    }

    /// What `terraform init` and `tfshape fetch` change for a root: files, and folders at or below which anything may change.
    /// They need not exist yet.
    pub fn watched_paths(root: &Path) -> Vec<PathBuf> {
        installed::paths(root).into_iter().chain(cache::last_fetch_file()).collect()
    }

    /// Forgets what was read from the [`Self::watched_paths`] of a root, and that its providers failed.
    pub fn refresh(&self, root: &Path) {
        let Some((_, known)) = self.roots.remove(root) else { return };
        self.guard.forget();
        for selected in known.iter().flatten() {
            self.release(selected).forgive();
        }
    }

    /// The same for every root.
    pub fn refresh_all(&self) {
        let roots: Vec<PathBuf> = self.roots.iter().map(|root| root.key().clone()).collect();
        roots.iter().for_each(|root| self.refresh(root));
    }

    /// Gives the roots of an earlier tree what is installed or fetched in the checkout, as far as their own lock files
    /// select it. So no binary that a revision holds is ever run.
    pub fn serve_copy(&self, copy: &Path, checkout: &Path) {
        _ = self.copy.set((copy.to_owned(), checkout.to_owned()));
    }

    /// The binaries of every root that a provider was selected for, in order of path.
    pub fn binaries(&self) -> Vec<Arc<Binary>> {
        let roots: Vec<Arc<Root>> = self.roots.iter().map(|root| root.value().clone()).collect();
        let selected = roots.iter().flat_map(|root| root.iter().flatten());
        let mut binaries: Vec<_> = selected.filter_map(|selected| selected.binary.clone()).collect();
        binaries.sort_by(|a, b| a.path.cmp(&b.path));
        binaries
    }

    /// Records the user's consent to a binary that was not installed here, and returns its hash. Blocks.
    /// Nothing if that is not what keeps it from being run. The error is a phrase.
    pub fn trust(&self, binary: &Binary) -> Result<Option<String>, String> {
        binary.trust(&self.guard)
    }

    /// The newest bundled schema of a provider, taken as exact, with its version.
    pub fn bundled(address: &ProviderAddress) -> Option<Arc<Provider>> {
        Self::bundled_release(address, None)
    }

    /// The same of one version, if that is named.
    pub fn bundled_release(address: &ProviderAddress, version: Option<&Version>) -> Option<Arc<Provider>> {
        let is_it =
            |it: &&Bundled| it.address.name == address.name && (version.is_none() || it.version.as_ref() == version);
        let bundled = Bundled::releases(address).iter().find(is_it)?;
        Some(Arc::new(Provider {
            schema: bundled.schema(),
            origin: bundled.origin(),
            version: bundled.version.clone(),
            ..selection::without_schema(&bundled.address)
        }))
    }

    /// The schema of `google` as that of `google-beta`, which has more. It lacks for certain only what was removed.
    pub fn standing_in(provider: &Provider, address: &ProviderAddress) -> Arc<Provider> {
        let (address, trust) = (address.clone(), Trust::Partial);
        Arc::new(Provider { address, trust, standing: standing::of_target(provider), ..provider.clone() })
    }

    pub fn bundled_addresses() -> impl Iterator<Item = &'static ProviderAddress> {
        Bundled::newest().map(|bundled| &bundled.address)
    }

    /// Whether a provider's schema came from the bundle.
    pub fn is_bundled(provider: &Provider) -> bool {
        let releases = Bundled::releases(&provider.address);
        provider.schema.as_ref().is_some_and(|schema| releases.iter().any(|bundled| bundled.has(schema)))
    }

    /// The schema of a provider in the first file that has it. A file does not tell the version.
    pub fn in_files(files: &[Arc<SchemaFile>], address: &ProviderAddress) -> Option<Arc<Provider>> {
        let mut provider = selection::without_schema(address);
        selection::from_file(&mut provider, files, false).then(|| Arc::new(provider))
    }

    fn root(&self, folder: &Path) -> Arc<Root> {
        if let Some(known) = self.roots.get(folder) {
            return known.clone();
        }
        let home = self.copy.get().and_then(|(copy, checkout)| Some(checkout.join(folder.strip_prefix(copy).ok()?)));
        let read = || Arc::new(installed::read(folder, home.as_deref().unwrap_or(folder)));
        // Read under the entry's lock, so that a `refresh` cannot be overtaken by what was read before it.
        self.roots.entry(folder.to_owned()).or_insert_with(read).clone()
    }

    fn release(&self, selected: &Selected) -> Arc<Release> {
        self.release_of(&selected.address, &selected.version)
    }

    fn release_of(&self, address: &ProviderAddress, version: &Version) -> Arc<Release> {
        let release = self.releases.entry((address.clone(), version.clone()));
        release.or_insert_with(|| Arc::new(Release::new(address, version))).clone()
    }

    fn share(&self, provider: Provider, build: Option<Arc<Build>>) -> Arc<Provider> {
        let mut selected = lock(&self.selected);
        let earlier = selected.entry(provider.address.clone()).or_default();
        earlier.retain(|earlier| earlier.provider.strong_count() > 0);
        let identity = |build: &Option<Arc<Build>>| build.as_ref().map(Arc::as_ptr);
        let of_build = earlier.iter().filter(|earlier| identity(&earlier.build) == identity(&build));
        let same = of_build.filter_map(|earlier| earlier.provider.upgrade()).find(|earlier| **earlier == provider);
        same.unwrap_or_else(|| {
            let provider = Arc::new(provider);
            earlier.push(Shared { provider: Arc::downgrade(&provider), build });
            provider
        })
    }

    /// What was installed for a provider that [`Self::select`] returned, if that is runnable.
    fn build_of(&self, provider: &Provider) -> Option<(Arc<Release>, Arc<Build>)> {
        let is_it = |shared: &&Shared| std::ptr::eq(shared.provider.as_ptr(), provider);
        let build = lock(&self.selected).get(&provider.address)?.iter().find(is_it)?.build.clone()?;
        Some((self.releases.get(&(provider.address.clone(), provider.version.clone()?))?.clone(), build))
    }
}

/// The seconds that an environment variable holds, or else the default.
fn time_limit(variable: &str, default_seconds: u16) -> Duration {
    let seconds = std::env::var(variable).ok().and_then(|seconds| seconds.parse::<u32>().ok());
    Duration::from_secs(seconds.filter(|&seconds| seconds > 0).unwrap_or(default_seconds.into()).into())
}

/// The state behind these locks is whole after every statement, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
