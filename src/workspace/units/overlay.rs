//! The code that a unit adds to its module. Units that add the same share one analysis of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{FilePath, Span};
use crate::module::{Module, is_override};
use crate::syntax::{Body, FileKind, SourceFile};
use crate::terragrunt::{CACHE_FOLDER, Generated, is_signed};
use crate::workspace::files::Files;
use crate::workspace::listing::Listing;
use crate::workspace::outline::Outline;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Additions {
    pub module: FilePath,
    /// The unit's folder, if that has code which is copied over the module's.
    pub own: Option<FilePath>,
    pub generated: Vec<Generated>,
    /// The module's files that Terraform does not find.
    pub removed: Vec<FilePath>,
    /// Some code is not known at all.
    pub is_opaque: bool,
}

pub struct Overlay {
    /// No other overlay has it.
    pub key: FilePath,
    own: Option<FilePath>,
    /// Each with whether it yields to a file of its name.
    generated: Vec<(Arc<SourceFile>, bool)>,
    removed: Vec<FilePath>,
    pub is_opaque: bool,
    /// Of the added files alone.
    pub outline: Outline,
    /// How code reads what they declare, as in `var.region`.
    references: Vec<String>,
}

#[derive(Default)]
pub struct Overlays(FxHashMap<Additions, Arc<Overlay>>);

impl Overlays {
    /// Nothing if nothing is added.
    pub fn of(&mut self, files: &Files, mut additions: Additions) -> Option<Arc<Overlay>> {
        additions.generated.retain(|it| it.name.is_none() || it.kind() == Some(FileKind::Config));
        if additions.generated.is_empty()
            && additions.removed.is_empty()
            && additions.own.is_none()
            && !additions.is_opaque
        {
            return None;
        }
        let number = self.0.len();
        Some(self.0.entry(additions).or_insert_with_key(|it| Arc::new(Overlay::new(files, it, number))).clone())
    }
}

impl Overlay {
    fn new(files: &Files, Additions { module, own, generated, removed, is_opaque }: &Additions, number: usize) -> Self {
        let parsed: Vec<_> = generated.iter().filter_map(|it| Some((Arc::new(it.parse(module)?), it.yields))).collect();
        let added = parsed.iter().map(|(file, _)| file.clone()).chain(own_files(files, own.as_ref())).collect();
        let added = Module::new(module.clone(), added, false);
        Self {
            key: module.join(CACHE_FOLDER).join(number.to_string()).into(),
            outline: Outline::of(&added, &Listing::default()),
            references: references_to(&added).collect(),
            is_opaque: *is_opaque || parsed.len() < generated.len(),
            own: own.clone(),
            generated: parsed,
            removed: removed.clone(),
        }
    }

    pub fn own_folder(&self) -> Option<&FilePath> {
        self.own.as_ref()
    }

    /// The files that Terraform finds, in the order that Terragrunt writes them over the module's.
    pub fn over(&self, files: &Files, module: &Module) -> Vec<Arc<SourceFile>> {
        let mut all = module.files.clone();
        let hidden = module.without_tofu.iter().flat_map(|it| &it.files);
        all.extend(hidden.filter(|file| !module.files.iter().any(|it| it.path == file.path)).cloned());
        all.retain(|file| !self.removed.contains(&file.path));
        let own = own_files(files, self.own.as_ref()).into_iter().map(|file| (file, false));
        for (file, yields) in own.chain(self.generated.iter().cloned()) {
            match all.iter().position(|other| other.path.file_name() == file.path.file_name()) {
                Some(position) if yields && !is_signed(&all[position]) => {}
                Some(position) => all[position] = file,
                None => all.push(file),
            }
        }
        // An override may be of code that is not known.
        all.retain(|file| !self.is_opaque || !is_override(file));
        all
    }
}

/// What units generate for the modules in one folder. A module there that no unit runs is written for the same.
#[derive(Default)]
pub struct Customary(BTreeSet<String>);

impl Customary {
    pub fn add(&mut self, overlay: &Overlay) {
        self.0.extend(overlay.references.iter().cloned());
    }

    /// A file that may declare those of the names that a module reads and lacks.
    pub fn lacked_by(&self, module: &Module) -> Option<SourceFile> {
        let own: BTreeSet<String> = references_to(module).collect();
        let is_read = |reference: &&String| module.files.iter().any(|file| file.text.contains(reference.as_str()));
        let names: Vec<&str> = self.0.difference(&own).filter(is_read).filter_map(|it| it.rsplit('.').next()).collect();
        let (text, empty) =
            (names.join(" "), SourceFile::parse(module.dir.join(CACHE_FOLDER).join("generated.tf").into(), "".into()));
        let body = Body { span: Span::new(0, text.len()), damaged: true, ..Body::default() };
        (!names.is_empty()).then(|| SourceFile { text: text.into(), body, ..empty })
    }
}

fn references_to(module: &Module) -> impl Iterator<Item = String> {
    let aliases = module.configurations.keys().filter_map(|(name, alias)| Some(format!("{name}.{}", alias.as_ref()?)));
    (module.variables.keys().map(|name| format!("var.{name}")))
        .chain(module.locals.keys().map(|name| format!("local.{name}")))
        .chain(module.calls.keys().map(|name| format!("module.{name}")))
        .chain(module.resources.keys().map(ToString::to_string))
        .chain(aliases)
}

fn own_files(files: &Files, dir: Option<&FilePath>) -> Vec<Arc<SourceFile>> {
    let read = |dir: &FilePath| {
        Vec::from_iter(files.listing(dir).of_kind(FileKind::Config).filter_map(|path| files.source(path).ok()))
    };
    dir.map(read).unwrap_or_default()
}
