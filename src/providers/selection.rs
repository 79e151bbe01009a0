//! Which schema a provider gets, how far it is trusted, and the words that say why.

use std::sync::Arc;

use super::bundle::Bundled;
use super::installed::{Binary, Refusal, Selected};
use super::release::{Build, Known};
use super::standing::from_bundle;
use super::{Pending, Providers, Request, SchemaFile};
use crate::schema::{Constraints, Provider, ProviderAddress, Standing, Trust};

const NAME_A_FILE: &str = "name a schema file made with `terraform providers schema -json`";
const UPGRADE: &str = "run `terraform init -upgrade`";

pub struct Choice {
    pub provider: Provider,
    /// What validates its blocks, if it is runnable.
    pub build: Option<Arc<Build>>,
    pub pending: Option<Pending>,
}

/// Takes the first source that applies: a schema file, the installed binary or its cached answer, the bundle.
pub fn select(providers: &Providers, request: Request<'_>) -> Choice {
    let Request { address, constraints, .. } = request;
    let root = providers.root(request.root);
    let mut of_address = root.iter().flatten().filter(|selected| selected.address == *address);
    let locked = of_address.find(|selected| !selected.is_fetched || constraints.allows(&selected.version));
    // `terraform validate` uses what is installed even after the constraints have left it behind, but `init` will not
    // install it again.
    let outdated = locked.filter(|locked| locked.binary.is_none() && !constraints.allows(&locked.version));
    let locked = locked.filter(|_| outdated.is_none());
    let (binary, obstacle) = usable_binary(providers, request, locked, outdated);
    let mut provider = Provider {
        version: locked.map(|locked| &locked.version).or(constraints.exact()).cloned(),
        constraints: constraints.clone(),
        ..without_schema(address)
    };
    let release = locked.map(|locked| providers.release(locked));
    let build = release.as_ref().zip(binary).map(|(release, binary)| release.offer(binary, request.trust_providers));
    provider.runnable = build.is_some();
    if from_file(&mut provider, request.schema_files, locked.is_none()) {
        return Choice { provider, build, pending: None };
    }

    let mut pending = None;
    provider.failure = root.as_ref().as_ref().err().filter(|_| !address.is_built_in()).cloned();
    if let (Some(release), Some(locked)) = (release, locked) {
        let version = &locked.version;
        match (release.known(&locked.hashes, locked.binary.as_deref()), binary) {
            (Known::Schema(entry), _) => {
                let place = if locked.binary.is_some() { "installed" } else { "cached" };
                provider.schema = Some(entry.schema.clone());
                provider.origin = format!("the {place} schema of {address} {version}");
                provider.reason = if locked.is_fetched {
                    "`tfshape fetch` chose this version, since no lock file does.".to_owned()
                } else if constraints.allows(version) {
                    "The lock file selects this version.".to_owned()
                } else {
                    format!("The lock file selects this version, but `{constraints}` rules it out: {UPGRADE}.")
                };
                if request.run_providers && locked.binary.is_some() && binary.is_none() {
                    provider.reason = format!("{} {obstacle}", provider.reason);
                }
                return Choice { provider, build, pending: None };
            }
            (Known::Failure(failure), Some(_)) => provider.failure = Some(failure),
            (Known::Nothing, Some(binary)) => pending = Some(Pending::new(locked, release, binary)),
            (_, None) => {}
        }
    }

    provider.runnable = false;
    let bundled = from_bundle(&mut provider);
    if pending.is_some() {
        if provider.trust != Trust::Exact || !bundled.is_some_and(|it| it.is_from_binary) {
            provider.trust = Trust::Pending;
        }
        provider.reason = "The installed provider is being asked for its schema.".to_owned();
    } else if provider.trust != Trust::Exact || provider.schema.is_none() {
        provider.reason = format!("{} {obstacle}", provider.reason);
    }
    Choice { provider, build: None, pending }
}

pub fn without_schema(address: &ProviderAddress) -> Provider {
    Provider {
        address: address.clone(),
        schema: None,
        trust: Trust::Exact,
        origin: "no schema".to_owned(),
        reason: String::new(),
        version: None,
        constraints: Constraints::default(),
        standing: Standing::default(),
        runnable: false,
        failure: None,
    }
}

/// The binary that may be run, and sentences on what to do if it gives no schema.
fn usable_binary<'a>(
    providers: &Providers,
    request: Request<'_>,
    locked: Option<&'a Selected>,
    outdated: Option<&Selected>,
) -> (Option<&'a Arc<Binary>>, String) {
    let binary = locked.and_then(|locked| locked.binary.as_ref());
    let obstacle = match (binary, outdated) {
        _ if !request.run_providers => {
            format!("Running providers is turned off; turn it on where the module is initialised, or {NAME_A_FILE}.")
        }
        (None, None) => format!("For the exact schema, run `tfshape fetch` or `terraform init`, or {NAME_A_FILE}."),
        (None, Some(Selected { version, .. })) => {
            format!("The constraint rules out the locked version, {version}: {UPGRADE}.")
        }
        (Some(binary), _) => match binary.refusal(&providers.guard, request.trust_providers) {
            Some(why @ Refusal::NotInstalledHere) => {
                format!("The installed binary is not run, because {why}; to allow it, run `tfshape trust`.")
            }
            Some(why) => format!("The installed binary is not run, because {why}; {NAME_A_FILE}."),
            None => return (Some(binary), format!("The installed binary gave no schema; {NAME_A_FILE}.")),
        },
    };
    (None, obstacle)
}

/// Whether a file has its schema. `may_guess` says that nothing vouches for the address.
pub fn from_file(provider: &mut Provider, files: &[Arc<SchemaFile>], may_guess: bool) -> bool {
    let wanted = &provider.address;
    let mut files = files.iter();
    let exact = files.clone().find_map(|file| Some((file, wanted.clone(), file.schema(wanted)?)));
    // A snippet that does not say where its provider comes from means the one of that name.
    let by_name = || {
        let is_real = !may_guess || Bundled::find(wanted).is_some_and(|it| it.address.is_implied());
        if is_real || !wanted.is_implied() {
            return None;
        }
        files.find_map(|file| {
            let address = file.addresses().into_iter().find(|address| address.name == wanted.name)?;
            let schema = file.schema(&address)?;
            Some((file, address, schema))
        })
    };
    let Some((file, address, schema)) = exact.or_else(by_name) else { return false };
    provider.schema = Some(schema);
    provider.origin = format!("the schema of {address} in {}", file.path().display());
    provider.reason = "A schema file that was named comes before every other source.".to_owned();
    provider.address = address;
    true
}
