//! The little that must be known of a module before any is analysed: whom it calls, what versions it allows, and what
//! variables it has.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::dialect::{Dialect, TofuFiles};
use super::listing::{Listing, Setup};
use super::read::read_any_text;
use super::templates::TemplatePaths;
use super::units::{Entry, SOURCE};
use crate::diagnostic::{FilePath, normalise};
use crate::module::{Module, is_local_source};
use crate::schema::{Constraints, ProviderAddress};
use crate::syntax::{Block, FileKind, Name, SourceFile};

/// Matches every file with a `module`, `terraform` or `provider` block, in HCL or JSON, their like in a stack, and few others.
static MAY_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    let block = r#"(?m-u)(?:^|\*/|\xEF\xBB\xBF)[ \t]*(?:module|terraform|provider|component|required_providers)(?:[ \t]+[^=.\s]|["{/])"#;
    Regex::new(&format!(r#"{block}|"(?:module|terraform|provider)"\s*:"#)).expect("it is valid")
});

#[derive(Debug, PartialEq)]
pub struct Outline {
    needs: Needs,
    /// Where a `.tofu` file hides one of Terraform's.
    needs_without_tofu: Option<Needs>,
    pub tofu_files: TofuFiles,
    pub setup: Setup,
    /// It says where its state is kept. An empty `backend` block does not: Terragrunt wants one in a library.
    pub keeps_state: bool,
    pub calls_remote: bool,
    pub(super) templates: TemplatePaths,
}

#[derive(Debug, PartialEq)]
pub struct Needs {
    /// The calls of local folders, whose links are not resolved yet.
    pub calls: Vec<(Name, PathBuf)>,
    pub constraints: Vec<(ProviderAddress, Constraints)>,
}

impl Needs {
    fn of(module: &Module) -> Self {
        let calls = module.calls.iter();
        let calls = calls.filter_map(|(name, call)| Some((name.clone(), local_path(&module.dir, call.source()?)?)));
        let constrained = module.requirements.values().filter(|wanted| !wanted.constraints.is_empty());
        let constraints = constrained.filter_map(|wanted| Some((wanted.address.clone()?, wanted.constraints.clone())));
        Self { calls: calls.collect(), constraints: constraints.collect() }
    }
}

impl Outline {
    pub fn of(module: &Module, listing: &Listing) -> Self {
        let needs = Needs::of(module);
        let settings = module.files.iter().flat_map(|file| file.body.blocks_of("terraform"));
        let is_store = |block: &Arc<Block>| {
            matches!(block.kind.name.as_str(), "backend" | "cloud") && !block.body.items.is_empty()
        };
        Self {
            calls_remote: needs.calls.len() < module.calls.len(),
            needs,
            templates: TemplatePaths::of(module),
            needs_without_tofu: module.without_tofu.as_deref().map(Needs::of),
            tofu_files: TofuFiles::of(listing),
            setup: listing.setup,
            keeps_state: settings.flat_map(|block| block.body.blocks()).any(is_store),
        }
    }

    /// A unit calls its module, and then all that the files which it adds do.
    pub fn of_unit(key: &FilePath, entry: Option<&Entry>, setup: Setup) -> Self {
        let mut outline = Self::of(&Module::new(key.clone(), Vec::new(), false), &Listing::default());
        outline.needs.calls.extend(entry.map(|entry| (SOURCE, entry.dir.to_path_buf())));
        if let Some(overlay) = entry.and_then(|entry| entry.overlay.as_ref()) {
            outline.needs.calls.extend_from_slice(&overlay.outline.needs.calls);
            outline.needs.constraints.clone_from(&overlay.outline.needs.constraints);
        }
        Self { setup, ..outline }
    }

    pub fn read(dir: &FilePath, listing: &Listing) -> Self {
        let read = |path: &FilePath| Some((path.clone(), read_any_text(path)?));
        let texts: Vec<_> = listing.code().filter_map(read).collect();
        // The path of a template may be put together in any file.
        let renders = texts.iter().any(|(_, text)| memchr::memmem::find(text.as_bytes(), b"templatefile").is_some());
        let parse = |(path, text): (FilePath, Arc<str>)| {
            // An empty text keeps a `.tofu` file hiding its `.tf` twin.
            let text = Some(text).filter(|text| renders || MAY_MATTER.is_match(text.as_bytes()));
            Arc::new(SourceFile::parse(path, text.unwrap_or_default()))
        };
        let files = texts.into_iter().map(parse).collect();
        Self::of(&Module::new(dir.clone(), files, false), listing)
    }

    pub fn needs(&self, dialect: Dialect) -> &Needs {
        self.needs_without_tofu.as_ref().filter(|_| dialect == Dialect::Terraform).unwrap_or(&self.needs)
    }

    /// The folders that it calls in either dialect.
    pub fn called_paths(&self) -> impl Iterator<Item = &PathBuf> {
        let all = std::iter::once(&self.needs).chain(&self.needs_without_tofu);
        all.flat_map(|needs| &needs.calls).map(|(_, path)| path)
    }
}

pub type Names = FxHashSet<Name>;

/// Good enough to match value files to modules, at a small part of the cost of parsing every root.
pub fn variables_of(listing: &Listing) -> Names {
    static DECLARATION: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r#"(?m)^[ \t]*variable[ \t"]+([^ \t\r\n"{=]+)"#).expect("it is valid"));
    let mut names = Names::default();
    for path in listing.of_kind(FileKind::Config) {
        let text = read_any_text(path).unwrap_or_default();
        if path.extension().is_some_and(|extension| extension == "json") {
            let file = SourceFile::parse(path.clone(), text);
            names.extend(file.body.blocks_of("variable").filter_map(|block| block.label(0).cloned()));
        } else {
            names.extend(DECLARATION.captures_iter(&text).map(|found| Name::from(&found[1])));
        }
    }
    names
}

pub fn names_set_in(path: &FilePath) -> Names {
    let file = SourceFile::parse(path.clone(), read_any_text(path).unwrap_or_default());
    file.body.attributes().map(|attribute| attribute.name.name.clone()).collect()
}

/// The folder that a call's source names, if it is a local one.
pub fn local_path(caller: &Path, source: &str) -> Option<PathBuf> {
    is_local_source(source).then(|| normalise(&caller.join(source.replace('\\', "/"))))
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
