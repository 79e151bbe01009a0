//! What `terraform init` leaves in a root module's data folder.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::paths::{folder_of, name_of, real_folder};
use super::read::read_text;
use crate::diagnostic::{FilePath, normalise};
use crate::providers::{DATA_FOLDER, data_folder};
use crate::schema::{Constraints, Version};
use crate::terragrunt::{CACHE_FOLDER, STACK_FOLDER};

const MANIFEST: &str = "modules.json";

static DATA_DIR: LazyLock<PathBuf> = LazyLock::new(|| match data_folder() {
    dir if dir.is_absolute() => real_folder(&dir).to_path_buf(),
    dir => dir.strip_prefix(".").unwrap_or(&dir).to_owned(),
});

pub fn data_dir(root: &Path) -> PathBuf {
    normalise(&root.join(&*DATA_DIR))
}

/// Whether `terraform init` or Terragrunt fills a folder. `TF_DATA_DIR` may name one that holds the user's own code too, so there
/// only the installed modules count.
pub fn is_install_dir(dir: &Path) -> bool {
    match name_of(dir) {
        DATA_FOLDER | CACHE_FOLDER | STACK_FOLDER => true,
        // The usual data folder counts whole, so a keystroke there need not ask the disk.
        "modules" if *DATA_DIR != Path::new(DATA_FOLDER) => {
            folder_of(dir).ends_with(&*DATA_DIR) && dir.join(MANIFEST).is_file()
        }
        _ => false,
    }
}

/// Whether `terraform init` put the path there, and would overwrite an edit to it.
pub fn is_installed(path: &Path) -> bool {
    path.ancestors().any(is_install_dir)
}

/// The root module that installed a path, where the path tells.
pub fn installer_of(path: &Path) -> Option<&Path> {
    let installed = path.ancestors().filter(|dir| is_install_dir(dir)).last()?;
    installed.ancestors().find(|root| installed.starts_with(data_dir(root)))
}

/// `modules.json`: where each call was installed, by the names of the calls from the root down, joined by dots.
#[derive(Debug, Default)]
pub struct Manifest(FxHashMap<String, Record>);

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Record {
    key: String,
    source: String,
    version: String,
    dir: PathBuf,
}

impl Manifest {
    /// A damaged one installs nothing.
    pub fn read(root: &Path) -> Self {
        #[derive(Deserialize)]
        struct Written {
            #[serde(rename = "Modules")]
            records: Vec<Record>,
        }
        let text = read_text(&Self::path(root).into()).ok();
        let written = text.and_then(|text| serde_json::from_str::<Written>(text.trim_start_matches('\u{feff}')).ok());
        let records = written.into_iter().flat_map(|written| written.records);
        Self(
            records
                .map(|record| (record.key.clone(), Record { dir: normalise(&root.join(&record.dir)), ..record }))
                .collect(),
        )
    }

    pub fn path(root: &Path) -> PathBuf {
        data_dir(root).join("modules").join(MANIFEST)
    }

    /// Where a call is installed, unless its source or version has changed since.
    pub fn find(&self, key: &str, source: &str, version: Option<&str>) -> Option<FilePath> {
        let record = self.0.get(key).filter(|record| source_parts(&record.source) == source_parts(source))?;
        let constraints = version.and_then(module_constraints);
        let outdated =
            constraints.zip(Version::parse(&record.version)).is_some_and(|(wanted, has)| !wanted.allows(&has));
        (!outdated).then(|| record.dir.as_path().into())
    }

    pub fn key_of(&self, dir: &Path) -> Option<&str> {
        self.0.values().filter(|record| record.dir == dir).map(|record| record.key.as_str()).min()
    }
}

/// For a module, unlike a provider, `~> 5` has no upper bound.
pub fn module_constraints(written: &str) -> Option<Constraints> {
    let loosened = |part: &str| match part.trim().strip_prefix("~>") {
        Some(version) if !version.split('-').next().unwrap_or(version).contains('.') => format!(">={version}"),
        _ => part.to_owned(),
    };
    Constraints::parse(&written.split(',').map(loosened).collect::<Vec<_>>().join(",")).ok()
}

/// What a source address keeps when Terraform expands its shorthand: `github.com/a/b?ref=x/y` is recorded as
/// `git::https://github.com/a/b.git?ref=x%2Fy`, a bucket moves from the host to the path, and a registry address gains
/// its host.
fn source_parts(source: &str) -> Vec<String> {
    const ADDED: [&str; 10] =
        ["", ".", "git", "s3", "gcs", "https", "ssh", "file", "registry.terraform.io", "registry.opentofu.org"];
    let source = percent_decode_str(source).decode_utf8_lossy().replace('+', " ");
    let mut parts = Vec::new();
    for part in source.split(['/', '\\', ':', '@', '?', '&']) {
        match part.strip_suffix(".amazonaws.com") {
            Some(host) => parts.extend(host.split('.').map(|label| label.strip_prefix("s3-").unwrap_or(label))),
            None if part == ".." => _ = parts.pop(),
            None => parts.push(part.strip_suffix(".git").unwrap_or(part)),
        }
    }
    let mut parts: Vec<String> = parts.into_iter().filter(|part| !ADDED.contains(part)).map(str::to_owned).collect();
    parts.sort_unstable();
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shorthand_matches_its_recorded_form() {
        for (written, recorded) in [
            ("acme/vpc/aws//modules/a", "registry.terraform.io/acme/vpc/aws//modules/a"),
            ("acme/vpc/aws", "registry.opentofu.org/acme/vpc/aws"),
            ("github.com/acme/vpc//a?ref=v1", "git::https://github.com/acme/vpc.git//a?ref=v1"),
            ("git@github.com:acme/vpc.git", "git::ssh://git@github.com/acme/vpc.git"),
            ("git@host:a/b.git?ref=net/v2", "git::ssh://git@host/a/b.git?ref=net%2Fv2"),
            ("git::git@host:a/b.git//c/../d?ref=a/b&depth=1", "git::ssh://git@host/a/b.git//d?depth=1&ref=a%2Fb"),
            ("bitbucket.org/a/b//c?ref=x/y", "git::https://bitbucket.org/a/b.git//c?ref=x/y"),
            ("bucket.s3.amazonaws.com/a.zip", "s3::https://s3.amazonaws.com/bucket/a.zip"),
            ("bucket.s3-eu-west-1.amazonaws.com/a.zip//x", "s3::https://s3-eu-west-1.amazonaws.com/bucket/a.zip//x"),
            ("bucket.s3.eu-west-1.amazonaws.com/a.zip", "s3::https://s3.eu-west-1.amazonaws.com/bucket/a.zip"),
            ("www.googleapis.com/storage/v1/b/a.zip", "gcs::https://www.googleapis.com/storage/v1/b/a.zip"),
            ("/srv/modules/vpc", "file:///srv/modules/vpc"),
        ] {
            assert_eq!(source_parts(written), source_parts(recorded));
        }
    }

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let root = tempfile::tempdir().unwrap();
        let path = Manifest::path(root.path());
        std::fs::create_dir_all(folder_of(&path)).unwrap();
        let record = r#"{"Key": "a", "Source": "acme/vpc/aws", "Dir": "there"}"#;
        std::fs::write(path, format!("\u{feff}{{\"Modules\": [\r\n{record}\r\n]}}")).unwrap();
        assert_eq!(*Manifest::read(root.path()).find("a", "acme/vpc/aws", None).unwrap(), root.path().join("there"));
    }

    #[test]
    fn another_revision_or_subfolder_is_another_source() {
        let recorded = source_parts("git::https://github.com/acme/vpc.git//a?ref=v1.2.3");
        assert_ne!(source_parts("github.com/acme/vpc//a?ref=v1.3.2"), recorded);
        assert_ne!(source_parts("a.s3.amazonaws.com/m.zip"), source_parts("s3::https://s3.amazonaws.com/b/m.zip"));
        assert_ne!(source_parts("github.com/acme/vpc//b?ref=v1.2.3"), recorded);
    }
}
