//! The little that must be known of a module before any is analysed: whom it calls, and what versions it allows.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use super::installed::data_dir;
use super::paths::normalise;
use super::read::{Listing, read_text};
use crate::diagnostic::FilePath;
use crate::module::Module;
use crate::schema::{Constraints, ProviderAddress};
use crate::syntax::{FileKind, Name, SourceFile};

/// Matches every file with a `module`, `terraform` or `provider` block, in HCL or JSON, and few others.
static MAY_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    let block = r#"(?m-u)(?:^|\*/|\xEF\xBB\xBF)[ \t]*(?:module|terraform|provider)[ \t]*[^=.\s]"#;
    Regex::new(&format!(r#"{block}|"(?:module|terraform|provider)"\s*:"#)).expect("it is valid")
});

/// How far `terraform init` has been run in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setup {
    Installed,
    Locked,
    Bare,
}

#[derive(Debug, PartialEq)]
pub struct Outline {
    /// The calls of local folders, whose links are not resolved yet.
    pub calls: Vec<(Name, PathBuf)>,
    pub constraints: Vec<(ProviderAddress, Constraints)>,
    pub setup: Setup,
}

impl Outline {
    pub fn of(module: &Module, listing: &Listing) -> Self {
        let calls = module.calls.iter();
        let calls = calls.filter_map(|(name, call)| Some((name.clone(), local_path(&module.dir, call.source()?)?)));
        let constrained = module.requirements.values().filter(|wanted| !wanted.constraints.is_empty());
        let constraints = constrained.filter_map(|wanted| Some((wanted.address.clone()?, wanted.constraints.clone())));
        let setup = match listing.has_lock_file {
            _ if has_own_data_dir(&module.dir, listing) => Setup::Installed,
            true => Setup::Locked,
            false => Setup::Bare,
        };
        Self { calls: calls.collect(), constraints: constraints.collect(), setup }
    }

    pub fn read(dir: &FilePath, listing: &Listing) -> Self {
        let parse = |path: &FilePath| {
            // An empty text keeps a `.tofu` file hiding its `.tf` twin.
            let text =
                Some(read_text(path).ok()?).filter(|text| MAY_MATTER.is_match(text.as_bytes())).unwrap_or_default();
            Some(Arc::new(SourceFile::parse(path.clone(), text)))
        };
        let files = listing.of_kind(FileKind::Config).filter_map(parse).collect();
        Self::of(&Module::new(dir.clone(), files, false), listing)
    }
}

fn has_own_data_dir(dir: &Path, listing: &Listing) -> bool {
    let data = data_dir(dir);
    let first_step = data.strip_prefix(dir).ok().and_then(|below| below.iter().next());
    first_step.is_some_and(|step| listing.folders.iter().any(|name| step == name.as_str())) && data.is_dir()
}

/// The folder that a call's source names, if it is a local one.
pub fn local_path(caller: &Path, source: &str) -> Option<PathBuf> {
    let source = source.replace('\\', "/");
    (source.starts_with("./") || source.starts_with("../")).then(|| normalise(&caller.join(source)))
}
