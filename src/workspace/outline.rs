//! The little that must be known of a module before any is analysed: whom it calls, and what versions it allows.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use super::listing::{Listing, Setup};
use super::read::read_text;
use crate::diagnostic::{FilePath, normalise};
use crate::module::Module;
use crate::schema::{Constraints, ProviderAddress};
use crate::syntax::{FileKind, Name, SourceFile};

/// Matches every file with a `module`, `terraform` or `provider` block, in HCL or JSON, and few others.
static MAY_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    let block = r#"(?m-u)(?:^|\*/|\xEF\xBB\xBF)[ \t]*(?:module|terraform|provider)(?:[ \t]+[^=.\s]|["{/])"#;
    Regex::new(&format!(r#"{block}|"(?:module|terraform|provider)"\s*:"#)).expect("it is valid")
});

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
        Self { calls: calls.collect(), constraints: constraints.collect(), setup: listing.setup }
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

/// The folder that a call's source names, if it is a local one.
pub fn local_path(caller: &Path, source: &str) -> Option<PathBuf> {
    let source = source.replace('\\', "/");
    (source.starts_with("./") || source.starts_with("../")).then(|| normalise(&caller.join(source)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_with_a_block_that_matters_are_parsed() {
        for text in ["module \"a\" {", "\u{feff}terraform{", "/**/ module/**/a {", "\tprovider\"a\"{", "{\"module\" :"]
        {
            assert!(MAY_MATTER.is_match(text.as_bytes()), "{text}");
        }
        for text in ["provider = aws.a", "provider_id = 1", "modules = []", "  module.a.id,", "# module \"a\" {"] {
            assert!(!MAY_MATTER.is_match(text.as_bytes()), "{text}");
        }
    }
}
