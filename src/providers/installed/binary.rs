//! An installed binary, and all that decides whether it is run.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::lock::Locked;
use super::package::Package;
use super::{Fingerprint, Guard, consent, copies, origin};
use crate::schema::ProviderAddress;

#[derive(Debug)]
pub struct Binary {
    pub path: PathBuf,
    /// The root module that installed it.
    pub root: PathBuf,
    pub address: ProviderAddress,
    /// "hashicorp/aws 6.46.0"
    pub title: String,
    pub fingerprint: Fingerprint,
    /// Those of the lock file. With none, any package will do.
    checksums: Vec<String>,
    verdict: OnceLock<Result<(), Refusal>>,
    awaits_consent: AtomicBool,
}

/// Why a binary is not run. `Display` writes a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The user may agree to run it all the same.
    NotInstalledHere,
    Other(String),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::NotInstalledHere => "it seems to have been unpacked or copied, and not installed here",
            Self::Other(why) => why,
        })
    }
}

impl Binary {
    pub(super) fn new(path: PathBuf, root: PathBuf, locked: &Locked, fingerprint: Fingerprint) -> Self {
        let (address, checksums) = (locked.address.clone(), locked.checksums.clone());
        let title = format!("{address} {}", locked.version);
        Self {
            path,
            root,
            address,
            title,
            fingerprint,
            checksums,
            verdict: OnceLock::new(),
            awaits_consent: AtomicBool::new(false),
        }
    }

    /// What can be told without reading it. `is_vouched_for` stands for the user's consent to any package.
    pub fn refusal(&self, guard: &Guard, is_vouched_for: bool) -> Option<&Refusal> {
        let refusal = self.verdict.get_or_init(|| self.judge(guard)).as_ref().err()?;
        let is_waived = *refusal == Refusal::NotInstalledHere && (is_vouched_for || self.may_have_consent());
        self.awaits_consent.store(*refusal == Refusal::NotInstalledHere && !is_waived, Ordering::Relaxed);
        (!is_waived).then_some(refusal)
    }

    /// Whether, when it was last wanted, only the user's consent was lacking.
    pub fn awaits_consent(&self) -> bool {
        self.awaits_consent.load(Ordering::Relaxed)
    }

    /// Agrees to run it, and returns its hash. Nothing if it needs no consent, or none would help.
    pub fn trust(&self, guard: &Guard) -> Result<Option<String>, String> {
        if *self.verdict.get_or_init(|| self.judge(guard)) != Err(Refusal::NotInstalledHere) {
            return Ok(None);
        }
        let fail = |why: String| format!("{} is not trusted, because {why}", self.title);
        let (_, hash) = self.locked_package().map_err(fail)?;
        consent::give(&self.title, &hash).map_err(|error| fail(format!("that cannot be recorded: {error}")))?;
        Ok(Some(hash))
    }

    /// Checks everything afresh, since a checkout may have replaced it, and returns the file to run. Blocks.
    pub fn program(&self, is_vouched_for: bool) -> Result<PathBuf, Refusal> {
        let needs_consent = match self.judge(&Guard::default()) {
            Ok(()) => false,
            Err(Refusal::NotInstalledHere) => !is_vouched_for,
            Err(other) => return Err(other),
        };
        let (package, hash) = self.locked_package().map_err(Refusal::Other)?;
        if needs_consent && !consent::hashes(&self.title).contains(&hash) {
            return Err(Refusal::NotInstalledHere);
        }
        let name = self.path.file_name().unwrap_or_default();
        match copies::copy_of(&package, &hash) {
            Ok(copy) if copies::can_run(&copy.join(name)) => return Ok(copy.join(name)),
            Ok(_) => tracing::info!("{} is run in place, since its copy cannot be run", self.title),
            Err(error) => tracing::info!("{} is run in place, since it cannot be copied: {error}", self.title),
        }
        if self.locked_package().map_err(Refusal::Other)?.1 != hash {
            return Err(Refusal::Other("it changed while it was read".to_owned()));
        }
        Ok(package.folder.join(name))
    }

    fn judge(&self, guard: &Guard) -> Result<(), Refusal> {
        guard.check(&self.root, &self.path).map_err(Refusal::Other)?;
        if origin::is_installed_here(&self.path) { Ok(()) } else { Err(Refusal::NotInstalledHere) }
    }

    fn may_have_consent(&self) -> bool {
        consent::hashes(&self.title).iter().any(|hash| self.is_locked(hash))
    }

    fn is_locked(&self, hash: &String) -> bool {
        self.checksums.is_empty() || self.checksums.contains(hash)
    }

    /// The package and its hash, if the lock file lists that. The error is a clause.
    fn locked_package(&self) -> Result<(Package, String), String> {
        let unreadable = |error| format!("its package cannot be read ({error})");
        let package = Package::list(self.path.parent().unwrap_or(&self.path)).map_err(unreadable)?;
        let hash = copies::hash_of(&package).map_err(unreadable)?;
        if !self.is_locked(&hash) {
            let root = self.root.display();
            return Err(format!("it matches no hash in the lock file; run `terraform init` in {root}"));
        }
        Ok((package, hash))
    }
}
