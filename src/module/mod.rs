//! What one folder declares, with override files merged.

mod collect;
mod declaration;
mod file_reads;
mod requirements;
mod side;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub use collect::{RESERVED_VARIABLES, duplicate};
pub use declaration::{Declaration, InFile, Repetition, ResourceAddress};
pub use file_reads::{FileRead, PathPattern};
pub use requirements::{ProviderReference, Requirement};
pub use side::{addresses_declared, written_inputs};

use crate::diagnostic::{Diagnostic, FilePath, Location};
use crate::schema::Constraints;
use crate::syntax::{Attribute, FileKind, Name, SourceFile};

/// In the order of declaration.
pub type Declared<K, V> = IndexMap<K, V, FxBuildHasher>;

#[derive(Debug)]
pub struct Module {
    pub dir: FilePath,
    /// The configuration files in force: a `.tofu` file hides the `.tf` file of the same name.
    pub files: Vec<Arc<SourceFile>>,
    pub variables: Declared<Name, Declaration>,
    pub locals: Declared<Name, InFile<Attribute>>,
    pub outputs: Declared<Name, Declaration>,
    /// Those inside `check` blocks too.
    pub resources: Declared<ResourceAddress, Declaration>,
    pub calls: Declared<Name, Declaration>,
    pub checks: Declared<Name, Declaration>,
    /// `provider` blocks, by local name and alias.
    pub configurations: Declared<(Name, Option<Name>), Declaration>,
    /// By local name.
    pub requirements: Declared<Name, Requirement>,
    /// Each `required_version` in force.
    pub tool_versions: Vec<(Constraints, Location)>,
    /// Duplicates, bad names, overrides of nothing and malformed requirements.
    pub problems: Vec<Diagnostic>,
    /// The folder as Terraform reads it, with no `.tofu` files, if any of those hides one of its files.
    pub without_tofu: Option<Arc<Module>>,
    /// Some file could not be read at all.
    incomplete: bool,
    /// The words in text that was meant to declare something but could not be understood.
    unread_words: FxHashSet<Name>,
}

impl Module {
    /// `files` are all configuration files of the folder. `incomplete` says that some could not be read.
    pub fn new(dir: FilePath, files: Vec<Arc<SourceFile>>, incomplete: bool) -> Self {
        let in_force = collect::files_in_force(files.clone());
        let without_tofu = (in_force.len() < files.len()).then(|| {
            Self::new(dir.clone(), files.into_iter().filter(|file| !collect::is_tofu(file)).collect(), incomplete)
        });
        let mut module = Self {
            dir,
            files: in_force,
            without_tofu: without_tofu.map(Arc::new),
            variables: Declared::default(),
            locals: Declared::default(),
            outputs: Declared::default(),
            resources: Declared::default(),
            calls: Declared::default(),
            checks: Declared::default(),
            configurations: Declared::default(),
            requirements: Declared::default(),
            tool_versions: Vec::new(),
            problems: Vec::new(),
            incomplete,
            unread_words: FxHashSet::default(),
        };
        module.collect_declarations();
        module.collect_requirements();
        module
    }

    /// Whether broken text might declare `name`, so that its absence is no mistake of its own.
    pub fn may_declare(&self, name: &str) -> bool {
        self.incomplete || self.unread_words.contains(name)
    }

    /// Whether all that the folder declares is known.
    pub fn is_whole(&self) -> bool {
        !self.incomplete && self.unread_words.is_empty()
    }

    /// Whether its files are a stack's. Its calls are then components, and it has no resources.
    pub fn is_stack(&self) -> bool {
        self.files.first().is_some_and(|file| file.kind == FileKind::Stack)
    }

    /// Whether it holds what only OpenTofu reads: a `.tofu` file or a `language` block.
    pub fn is_for_tofu(&self) -> bool {
        self.files.iter().any(|file| collect::is_tofu(file) || file.body.blocks_of("language").next().is_some())
    }

    /// The versions of Terraform that it allows.
    pub fn required_version(&self) -> Constraints {
        let mut all = Constraints::default();
        self.tool_versions.iter().for_each(|(constraints, _)| all.extend(constraints));
        all
    }
}

/// Whether the source of a module call is a path from the calling module.
pub fn is_local_source(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start))
}

/// Whether a file's blocks change those of other files and declare nothing.
pub fn is_override(file: &SourceFile) -> bool {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".json").unwrap_or(&name);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}
