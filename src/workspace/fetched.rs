//! The modules that `tfshape fetch` keeps in the user's cache.
//!
//! A package is never changed once it is there. A record says which package a source and a version constraint mean.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::disk::Disk;
use super::installed::module_constraints;
use super::is_module;
use super::outline::local_path;
use super::paths::real_folder;
use crate::diagnostic::wording::without_credentials;
use crate::diagnostic::{FilePath, normalise};
use crate::module::Declaration;
use crate::providers::Tool;
use crate::providers::cache::{fetched_dir, file_name_for, is_due, read_record, write_record};
use crate::schema::Version;
use crate::syntax::quote;
use crate::terragrunt::{STACK_FILE, UNIT_FILE};

/// Where `init` puts packages. The cache has the same layout, so that all that holds of installed modules holds there.
const PACKAGES: &str = ".terraform/modules";
/// The name of the call in a scratch folder.
const CALL: &str = "wanted";

static CACHE: LazyLock<Option<FilePath>> = LazyLock::new(|| fetched_dir().map(|dir| real_folder(&dir)));

/// The `source` and `version` of a call that is not local. `Display` names its package, without credentials.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RemoteSource {
    /// Names the package, however its address is spelt.
    package: String,
    version: Option<String>,
    subfolder: String,
    /// The source as it is written, without the subfolder.
    address: String,
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    /// Only a registry's modules have one.
    version: Option<String>,
    /// The package's folder, below [`PACKAGES`].
    folder: String,
    /// Where in it the source leads. A registry may name a subfolder of its own.
    base: PathBuf,
}

impl RemoteSource {
    pub fn new(source: &str, version: Option<&str>) -> Self {
        let (address, query) = source.split_at(source.find('?').unwrap_or(source.len()));
        let after_scheme = address.find("://").map_or(0, |at| at + "://".len());
        let (package, subfolder) = match address[after_scheme..].split_once("//") {
            // Only the tool knows where a pattern leads, so it stays part of the address.
            Some((package, subfolder)) if !subfolder.contains('*') => {
                (&address[..after_scheme + package.len()], subfolder)
            }
            _ => (address, ""),
        };
        let address = format!("{package}{query}");
        let package = file_name_for(format!("{}{}", spelt_out(package), percent_decode_str(query).decode_utf8_lossy()));
        Self { package, version: version.map(str::to_owned), subfolder: subfolder.to_owned(), address }
    }

    /// Nothing for a local call, and where either argument is no plain string.
    pub fn of(call: &Declaration) -> Option<Self> {
        let source = call.source().filter(|source| local_path(Path::new(""), source).is_none())?;
        let version = match call.attribute("version") {
            Some((_, version)) => Some(version.value.as_string()?.as_str()),
            None => None,
        };
        Some(Self::new(source, version))
    }

    /// Terragrunt writes a registry's module as `tfr://HOST/NAMESPACE/NAME/SYSTEM?version=VERSION`, with no host for the usual one.
    pub fn of_unit(address: &str) -> Self {
        let Some(module) = address.strip_prefix("tfr://") else { return Self::new(address, None) };
        let (source, query) = module.split_once('?').unwrap_or((module, ""));
        let version = query.split('&').find_map(|pair| pair.strip_prefix("version="));
        let version = version.map(|version| percent_decode_str(version).decode_utf8_lossy());
        Self::new(source.trim_matches('/'), version.as_deref())
    }

    pub(super) fn is_of_same_package(&self, other: &Self) -> bool {
        self.package == other.package
    }

    pub(super) fn is_same_download(&self, other: &Self) -> bool {
        self.is_of_same_package(other) && self.version == other.version
    }

    fn exact_version(&self) -> Option<Version> {
        module_constraints(self.version.as_deref()?)?.exact().cloned()
    }

    /// Whether it always means the same code: by a version, a commit or a tag. `release/1.2.3` may be a branch.
    pub(super) fn is_pinned(&self) -> bool {
        static REVISION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[?&]ref=([0-9a-f]{40}|(v|[^&]*[/-]v)?\d+\.\d+\.\d+)(&|$)").expect("it is valid")
        });
        self.exact_version().is_some() || REVISION.is_match(&self.address)
    }

    fn records(&self) -> Option<PathBuf> {
        Some(CACHE.as_ref()?.join("sources").join(&self.package))
    }

    fn record_file(&self) -> Option<PathBuf> {
        let version = self.exact_version().map(|it| it.to_string()).or_else(|| self.version.clone());
        Some(self.records()?.join(file_name_for(version.unwrap_or_default())))
    }

    fn record(&self) -> Option<Record> {
        Record::read(&self.record_file()?)
    }

    /// The module's folder, given where its package's record leads.
    fn below(&self, base: &Path) -> Option<FilePath> {
        let dir = normalise(&base.join(&self.subfolder));
        dir.starts_with(base).then(|| dir.into())
    }

    pub(super) fn is_wanted(&self, upgrades: bool) -> bool {
        let is_old = || upgrades || self.record_file().is_some_and(|file| is_due(&file));
        self.record().is_none() || !self.is_pinned() && is_old()
    }

    /// Says so if its package is in the cache, with no module where the source leads.
    pub(super) fn absence(&self) -> Option<String> {
        let has_code =
            |dir: FilePath| is_module(&dir) || [UNIT_FILE, STACK_FILE].iter().any(|it| dir.join(it).is_file());
        let is_there = self.below(&self.record()?.dir()?).is_some_and(has_code);
        (!is_there).then(|| format!("it has no Terraform files in `/{}`", self.subfolder))
    }

    /// Has the tool download it, and returns the version that a registry gave. The error may end in a full stop.
    pub(super) fn download(&self, tool: &Tool) -> Result<Option<String>, String> {
        static PLACED: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?m)^Downloading (.+?)(?: (\d\S*))? for (\S+)\.\.\.\r?\n- (\S+) in (.+?)\r?$";
            Regex::new(pattern).expect("it is valid")
        });
        if let Some(record) = self.record().filter(|_| self.is_pinned()) {
            return Ok(record.version);
        }
        let known = self.newest_known();
        let newer = known.as_ref().and_then(|known| Some(format!("> {}", known.version.as_ref()?)));
        let bounds: Vec<String> = self.version.clone().into_iter().chain(newer).collect();
        let version =
            if bounds.is_empty() { String::new() } else { format!("version = {}", quote(&bounds.join(", "))) };
        // An argument that the module lacks keeps Terraform from going on to the modules that it calls.
        let main =
            format!("module \"{CALL}\" {{\nsource = {}\n{version}\ntfshape-stops-here = 1\n}}\n", quote(&self.address));
        let scratch = tool.scratch(&[("main.tf", &main)])?;
        // The tool fails on that argument or on the module's code, and then writes no manifest. So its words are read.
        let outcome = tool.run(&scratch, &["get"])?;
        let unwritable = |error: io::Error| format!("the cache cannot be written: {error}");
        let mut own = None;
        for placed in PLACED.captures_iter(&outcome.stdout).filter(|placed| placed[3] == placed[4]) {
            let (version, package) = (placed.get(2).map(|it| it.as_str()), Path::new(PACKAGES).join(&placed[3]));
            let Ok(inside) = Path::new(&placed[5]).strip_prefix(&package) else { continue };
            let package = scratch.path().join(package);
            if placed[3] == *CALL {
                own = Some(Self::new(&self.address, version).keep(&package, inside).map_err(unwritable)?);
                continue;
            }
            // OpenTofu goes on all the same, and what it brings need not be downloaded again. Of a registry's module in
            // a subfolder, it does not say whether the call or the registry named that.
            let nested = Self::new(&placed[1], version);
            if nested.record().is_none() && (version.is_none() || inside.as_os_str().is_empty()) {
                nested.keep(&package, Path::new("")).map_err(unwritable)?;
            }
        }
        let error = outcome.error.unwrap_or_else(|| "the download was not announced as expected".to_owned());
        let is_newest = error.starts_with("Unresolvable module version constraint");
        let record = own.or(known.filter(|_| is_newest)).ok_or(error)?;
        self.write(&record).map_err(unwritable)?;
        Ok(record.version)
    }

    /// The newest release in the cache that its constraint allows.
    fn newest_known(&self) -> Option<Record> {
        let constraints = self.version.as_deref().map_or_else(|| Some(Default::default()), module_constraints)?;
        let records = fs::read_dir(self.records()?).ok()?.flatten().filter_map(|file| Record::read(&file.path()));
        let versions = records.filter_map(|record| Some((Version::parse(record.version.as_ref()?)?, record)));
        let allowed = versions.filter(|(version, _)| constraints.allows(version) && !version.to_string().contains('-'));
        allowed.max_by(|one, other| one.0.cmp(&other.0)).map(|(_, record)| record)
    }

    /// Moves a package into the cache, in place of the one that this source meant before.
    fn keep(&self, package: &Path, base: &Path) -> io::Result<Record> {
        let packages = CACHE.as_ref().ok_or(io::ErrorKind::NotFound)?.join(PACKAGES);
        fs::create_dir_all(&packages)?;
        // The history is large, and its settings hold the address with any credentials. A link is to the user's own.
        if !package.is_symlink() && package.join(".git").is_dir() {
            fs::remove_dir_all(package.join(".git"))?;
        }
        let place =
            tempfile::Builder::new().prefix("package-").make_in(&packages, |place| fs::rename(package, place))?;
        let (_, place) = place.keep()?;
        let folder = place.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (old, record) = (self.record(), Record { version: self.version.clone(), folder, base: base.to_owned() });
        self.write(&record)?;
        if let Some(old) = old.filter(|old| old.version.is_none()) {
            _ = fs::remove_dir_all(packages.join(old.folder));
        }
        Ok(record)
    }

    fn write(&self, record: &Record) -> io::Result<()> {
        write_record(&self.record_file().ok_or(io::ErrorKind::NotFound)?, record)
    }
}

/// A package's address with the common shorthands expanded. Two packages never get the same.
fn spelt_out(package: &str) -> String {
    static SCP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:git::)?(git@[\w.-]+):/?").expect("it is valid"));
    let mut hosts = ["registry.terraform.io/", "registry.opentofu.org/"].into_iter();
    let package = hosts.find_map(|host| package.strip_prefix(host)).unwrap_or(package);
    let package = match package.starts_with("github.com/") {
        true => format!("git::https://{package}"),
        false => SCP.replace(package, "git::ssh://$1/").into_owned(),
    };
    let is_on_github =
        ["git::https://github.com/", "git::ssh://git@github.com/"].iter().any(|it| package.starts_with(it));
    package.strip_suffix(".git").filter(|_| is_on_github).unwrap_or(&package).to_owned()
}

impl std::fmt::Display for RemoteSource {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&without_credentials(&self.address))?;
        self.version.iter().try_for_each(|version| write!(formatter, " {version}"))
    }
}

impl Record {
    /// Nothing if it is damaged, or its package is gone.
    fn read(file: &Path) -> Option<Self> {
        read_record::<Self>(file).filter(|record| record.dir().is_some_and(|dir| dir.is_dir()))
    }

    fn dir(&self) -> Option<FilePath> {
        let packages = CACHE.as_ref()?.join(PACKAGES);
        let package = normalise(&packages.join(&self.folder));
        (package.parent() == Some(packages.as_path())).then(|| normalise(&package.join(&self.base)).into())
    }
}

/// Whether a path lies in a fetched package.
pub fn is_fetched(path: &Path) -> bool {
    CACHE.as_ref().is_some_and(|cache| path.starts_with(cache.join(PACKAGES)))
}

impl Disk {
    /// Where a source's module is in the cache. The folder need not hold one.
    pub fn fetched(&self, source: &RemoteSource) -> Option<FilePath> {
        source.below(&self.fetched.get_or(&source.record_file()?, || source.record()?.dir())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spellings_of_one_package_share_a_download() {
        let is_same = |one, other| RemoteSource::new(one, None).is_same_download(&RemoteSource::new(other, None));
        assert!(is_same("acme/net/aws//a", "registry.terraform.io/acme/net/aws"));
        assert!(is_same("github.com/a/b//c?ref=x/y", "git::https://github.com/a/b.git?ref=x%2Fy"));
        assert!(is_same("git@host:a/b.git", "git::ssh://git@host/a/b.git"));
        assert!(!is_same("acme/s3/aws", "acme/ssh/aws"));
        assert!(!is_same("github.com/a/b?ref=s3", "github.com/a/b?ref=git"));
        assert!(!is_same("git::file:///a.git", "git::file:///a"));
    }

    #[test]
    fn a_unit_names_a_registry_in_its_own_way() {
        let wanted = RemoteSource::new("acme/net/aws//part", Some("1.2.0"));
        assert_eq!(RemoteSource::of_unit("tfr:///acme/net/aws//part?version=1.2.0"), wanted);
        assert!(
            RemoteSource::of_unit("tfr://registry.terraform.io/acme/net/aws?version=1.2.0").is_same_download(&wanted)
        );
    }

    #[test]
    fn a_branch_that_ends_in_a_version_is_not_pinned() {
        let is_pinned = |name: &str| RemoteSource::new(&format!("github.com/a/b?ref={name}"), None).is_pinned();
        assert!(["1.2.3", "v1.2.3", "net/v1.2.3", &"a".repeat(40)].into_iter().all(is_pinned));
        assert!(!["main", "v1", "release/1.2.3", "renovate/aws-5.1.0"].into_iter().any(is_pinned));
    }
}
