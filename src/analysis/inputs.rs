//! What the analysis of a module is given.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Interface;
use crate::module::Module;
use crate::schema::{Provider, ProviderAddress, Version};
use crate::syntax::{Name, SourceFile};

/// All that the analysis of one module depends on, but for template files.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub module: Arc<Module>,
    /// By local name: one for each of the module's requirements that has an address.
    pub providers: BTreeMap<Name, Arc<Provider>>,
    /// By the name of the call. A call that is absent here is unknown, in silence.
    pub children: BTreeMap<Name, Child>,
    pub value_files: Vec<ValueFile>,
    /// The module's test files, from its folder and from `tests` below it.
    pub test_files: Vec<Arc<SourceFile>>,
    /// Its mock and query files, or a stack's deployment files. They read it, and it does not read them.
    pub side_files: Vec<Arc<SourceFile>>,
    /// Terraform is run in this module, in the context that it is analysed for. A library never is.
    pub is_root: bool,
    /// Another module calls it, which a root may be too.
    pub is_called: bool,
    /// Empty unless it is the root.
    pub lock: Lock,
}

/// What a root's lock file says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lock {
    /// A provider that both tools have locked is here twice.
    pub versions: Vec<(ProviderAddress, Version)>,
    /// Whether it names Terraform's registry.
    pub is_of_terraform: bool,
    pub is_of_opentofu: bool,
}

#[derive(Clone, Debug)]
pub enum Child {
    Loaded(Arc<Interface>),
    /// A registry or git module that `terraform init` has not installed.
    NotInstalled,
    /// A local path with no folder at it.
    NotFound,
}

/// Interfaces are compared by identity.
impl PartialEq for Child {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Child::Loaded(one), Child::Loaded(other)) => Arc::ptr_eq(one, other),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

#[derive(Clone, Debug)]
pub struct ValueFile {
    pub file: Arc<SourceFile>,
    pub role: ValueFileRole,
    /// The names whose values a later file replaces, whichever way the module is run.
    pub replaced: FxHashSet<Name>,
    /// If other modules read the file too: its names that any of them declares.
    pub declared_by_sharers: Arc<FxHashSet<Name>>,
}

/// Trees are compared by identity.
impl PartialEq for ValueFile {
    fn eq(&self, other: &Self) -> bool {
        let Self { file, role, replaced, declared_by_sharers } = self;
        Arc::ptr_eq(file, &other.file)
            && (role, replaced, declared_by_sharers) == (&other.role, &other.replaced, &other.declared_by_sharers)
    }
}

/// Why a file is taken for a module's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueFileRole {
    /// Terraform loads it by its name.
    Loaded,
    /// The user named it.
    Named,
    /// Its place and its names say so. It gets no errors.
    Found,
    /// It lies with the module but sets other names. It gets no findings.
    Doubtful,
}

impl ValueFileRole {
    pub fn is_certain(self) -> bool {
        matches!(self, Self::Loaded | Self::Named)
    }
}

impl Inputs {
    /// For a library with no schemas, children or other files.
    pub fn of(module: Arc<Module>) -> Self {
        Self {
            module,
            providers: BTreeMap::new(),
            children: BTreeMap::new(),
            value_files: Vec::new(),
            test_files: Vec::new(),
            side_files: Vec::new(),
            is_root: false,
            is_called: false,
            lock: Lock::default(),
        }
    }

    /// The module that a call names, if it is loaded.
    pub fn child(&self, call: &str) -> Option<&Arc<Interface>> {
        match self.children.get(call)? {
            Child::Loaded(interface) => Some(interface),
            Child::NotInstalled | Child::NotFound => None,
        }
    }
}
