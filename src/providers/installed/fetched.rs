//! Providers that `tfshape fetch` installs in a scratch folder, and the versions that it chose where no lock file does.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{DATA_FOLDER, Hashes, LOCK_FILE, Selected, lock};
use crate::providers::cache::{fetched_dir, file_name_for, is_due, read_record, write_record};
use crate::providers::tool::{Scratch, Tool};
use crate::schema::{Constraints, ProviderAddress, Version};
use crate::syntax::quote;

/// A provider as `init` would install it for a root.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    pub address: ProviderAddress,
    pub constraints: Constraints,
    pinned: Option<Pinned>,
}

/// Its entry in a lock file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Pinned {
    /// With the registry's host: each registry has builds of its own.
    source: String,
    checksums: Vec<String>,
    hashes: Hashes,
}

impl Order {
    pub fn newest(address: &ProviderAddress, constraints: &Constraints) -> Self {
        Self { address: address.clone(), constraints: constraints.clone(), pinned: None }
    }

    /// The locked version, unless the constraints rule it out.
    pub fn of_root(root: &Path, address: &ProviderAddress, constraints: &Constraints) -> Self {
        let mut entries = lock::read(&root.join(LOCK_FILE)).unwrap_or_default().into_iter();
        let locked = entries.find(|it| it.address == *address && constraints.allows(&it.version));
        let pinned = locked.and_then(|locked| {
            let constraints = Constraints::parse(&locked.version.to_string()).ok()?;
            let source: Vec<_> = locked.folder.parent()?.iter().map(|part| part.to_string_lossy()).collect();
            let pinned = Pinned { source: source.join("/"), checksums: locked.checksums, hashes: locked.hashes };
            Some(Self { address: locked.address, constraints, pinned: Some(pinned) })
        });
        pinned.unwrap_or_else(|| Self::newest(address, constraints))
    }

    pub fn is_locked(&self) -> bool {
        self.pinned.is_some()
    }

    pub fn is_locked_by_tofu(&self) -> bool {
        self.pinned.as_ref().is_some_and(|pinned| pinned.source.starts_with("registry.opentofu.org/"))
    }

    pub(in crate::providers) fn hashes(&self) -> Hashes {
        self.pinned.as_ref().map(|pinned| pinned.hashes.clone()).unwrap_or_default()
    }

    /// Whether a root has a version for it that was chosen long ago, or under other constraints.
    pub fn is_due_in(&self, root: &Path, upgrades: bool) -> bool {
        let is_outdated = |choice: &Choice| {
            upgrades
                || choice.constraints != self.constraints.to_string()
                || choices_file(root).is_some_and(|it| is_due(&it))
        };
        self.constraints.exact().is_none() && choices(root).get(&self.address.to_string()).is_some_and(is_outdated)
    }

    /// Has the tool install it, and check its hashes. Nothing if there is no release after `known`.
    pub(in crate::providers) fn install(
        &self,
        tool: &Tool,
        known: Option<&Version>,
    ) -> Result<Option<(Scratch, Selected)>, String> {
        let source = quote(&self.pinned.as_ref().map_or_else(|| self.address.to_string(), |it| it.source.clone()));
        let bounds = [Some(self.constraints.to_string()), known.map(|known| format!("> {known}"))];
        let bounds: Vec<String> = bounds.into_iter().flatten().filter(|bound| !bound.is_empty()).collect();
        let version =
            if bounds.is_empty() { String::new() } else { format!("version = {}", quote(&bounds.join(", "))) };
        let main =
            format!("terraform {{\nrequired_providers {{\nwanted = {{\nsource = {source}\n{version}\n}}\n}}\n}}\n");
        let lock_file = self.pinned.as_ref().map(|pinned| {
            let hashes: Vec<String> = pinned.checksums.iter().map(|hash| quote(hash)).collect();
            let hashes = if hashes.is_empty() { String::new() } else { format!("hashes = [{}]", hashes.join(", ")) };
            format!("provider {source} {{\n{version}\n{hashes}\n}}\n")
        });
        let scratch = tool.scratch(&[("main.tf", &main), (LOCK_FILE, &lock_file.unwrap_or_default())])?;
        // `TF_CLI_ARGS_init` may name a mirror, so it stays. The last two flags undo what else it may say.
        match tool.run(&scratch, &["init", "-backend=false", "-input=false", "-upgrade=false", "-lockfile="])?.error {
            Some(error) if known.is_some() && error.contains("no available releases match") => return Ok(None),
            Some(error) => return Err(error),
            None => {}
        }
        let locked = lock::read(&scratch.path().join(LOCK_FILE))?.pop().ok_or("`init` installed nothing")?;
        let selected = Selected::find(scratch.path(), &scratch.path().join(DATA_FOLDER).join("providers"), locked);
        Ok(Some((scratch, selected)))
    }

    /// Makes a root use a version from now on, as the lock file that `init` writes would.
    pub fn choose_for(&self, root: &Path, version: &Version) -> io::Result<()> {
        let mut all = choices(root);
        let choice = Choice { version: version.to_string(), constraints: self.constraints.to_string() };
        all.insert(self.address.to_string(), choice);
        write_record(&choices_file(root).ok_or_else(|| io::Error::other("there is no cache folder"))?, &all)
    }
}

/// "hashicorp/aws ~> 5.0"
impl std::fmt::Display for Order {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(format!("{} {}", self.address, self.constraints).trim_end())
    }
}

#[derive(Serialize, Deserialize)]
struct Choice {
    version: String,
    constraints: String,
}

fn choices_file(root: &Path) -> Option<PathBuf> {
    Some(fetched_dir()?.join("roots").join(file_name_for(root.as_os_str().as_encoded_bytes())))
}

/// By address.
fn choices(root: &Path) -> BTreeMap<String, Choice> {
    choices_file(root).and_then(|file| read_record(&file)).unwrap_or_default()
}

/// The versions that were chosen for a root, newest first. None has a binary, so nothing is ever run from here.
pub(super) fn chosen_for(root: &Path) -> Vec<Selected> {
    let mut all = Vec::from_iter(choices(root));
    // It is a root of an earlier tree, and may have become any other.
    if !root.exists() {
        let files = choices_file(root).and_then(|file| file.parent()?.read_dir().ok()).into_iter().flatten().flatten();
        all.extend(files.filter_map(|file| read_record::<BTreeMap<String, Choice>>(&file.path())).flatten());
    }
    let selected = all.into_iter().filter_map(|(address, choice)| {
        let (address, version) = (ProviderAddress::parse(&address).ok()?, Version::parse(&choice.version)?);
        Some(Selected {
            address,
            version,
            hashes: Hashes::default(),
            binary: None,
            is_fetched: true,
            folder: PathBuf::new(),
        })
    });
    let mut selected = Vec::from_iter(selected);
    selected.sort_by(|one, other| other.version.cmp(&one.version));
    selected
}
