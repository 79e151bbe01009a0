//! What the analysis of a module is given.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Interface;
use crate::module::Module;
use crate::schema::Provider;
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
    /// No module that is known calls this one.
    pub is_root: bool,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueFileRole {
    /// Terraform loads it by its name, or the user named it.
    Loaded,
    /// It lies in the module's folder but may be meant for another module, so it gets no errors from this one.
    Stray,
}

impl Inputs {
    /// The module that a call names, if it is loaded.
    pub(super) fn child(&self, call: &str) -> Option<&Arc<Interface>> {
        match self.children.get(call)? {
            Child::Loaded(interface) => Some(interface),
            Child::NotInstalled | Child::NotFound => None,
        }
    }

    /// Whether the rules for root modules apply. By convention, one under `modules` is there to be called.
    pub(super) fn runs_as_root(&self) -> bool {
        self.is_root && !self.module.dir.parent().is_some_and(|parent| parent.ends_with("modules"))
    }
}
