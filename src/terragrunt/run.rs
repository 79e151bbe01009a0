//! What one evaluation of a unit gathers, over all the files that it reads.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::unit::{Link, Meaning};
use super::{Host, Presence, STACK_FILE, Seat};
use crate::analysis::{FileNotes, Finding, Grammar, Sheet};
use crate::diagnostic::{Diagnostic, FilePath, Location, Remedy};
use crate::limits;
use crate::rewrite::{Proposal, offer};
use crate::schema::language::terragrunt as schemas;
use crate::syntax::SourceFile;
use crate::types::Value;

/// What the outputs of dependencies are taken to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outputs {
    Unknown,
    /// As after an apply. Only this evaluation fills the tables.
    Real,
    /// As before the first apply.
    Mocked,
}

pub struct Run<'a> {
    pub host: &'a dyn Host,
    pub seat: &'a Seat,
    pub outputs: Outputs,
    /// What is left of [`limits::MODULE_ELEMENTS`].
    pub elements: Cell<usize>,
    /// What `read_terragrunt_config` yields. It is unknown while a file is still being read.
    pub configs: RefCell<FxHashMap<FilePath, Value>>,
    pub gathered: RefCell<Gathered>,
}

#[derive(Default)]
pub struct Gathered {
    /// The unit's own file comes first.
    pub sheets: IndexMap<FilePath, Sheet, FxBuildHasher>,
    pub findings: Vec<Finding>,
    /// Mocks that have another shape than their outputs. They are hints unless something fails with the mocks.
    pub misshapen: Vec<Diagnostic>,
    /// For findings that no rule knows how to mend.
    pub remedies: FxHashMap<Location, Remedy>,
    pub links: Vec<Link>,
    /// The units that any `dependency` block names, also in a file that is only read.
    pub units: BTreeSet<FilePath>,
    /// The files that `templatefile` has read.
    pub templates: BTreeSet<FilePath>,
    /// There is an `expansion` or an `autoinclude`.
    pub skips_blocks: bool,
    /// Every path that was looked for, be it there or not.
    pub asked: BTreeSet<FilePath>,
}

impl<'a> Run<'a> {
    pub fn new(seat: &'a Seat, host: &'a dyn Host, outputs: Outputs) -> Self {
        let elements = Cell::new(limits::MODULE_ELEMENTS);
        Self { host, seat, outputs, elements, configs: RefCell::default(), gathered: RefCell::default() }
    }

    /// Reads a file of Terragrunt's, which is checked from then on.
    pub fn open(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let file = self.source(path).filter(|file| !file.is_json)?;
        let grammar = match path.ends_with(STACK_FILE) {
            true => Grammar { schema: schemas::stack(), unlabelled: &[] },
            false => Grammar { schema: schemas::unit(), unlabelled: &["include"] },
        };
        let sheet = || Sheet { file: file.clone(), grammar, notes: FileNotes::default() };
        self.gathered.borrow_mut().sheets.entry(file.path.clone()).or_insert_with(sheet);
        Some(file)
    }

    pub fn source(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.host.source(&self.asking(path))
    }

    pub fn presence(&self, path: &Path) -> Presence {
        self.host.presence(&self.asking(path))
    }

    /// Whether it is a mistake to expect a file at a path.
    pub fn lacks(&self, path: &Path) -> bool {
        self.seat.is_placed && self.presence(path) == Presence::Absent && self.host.is_missing(&self.asking(path))
    }

    pub fn asking(&self, path: &Path) -> FilePath {
        let original = self.seat.original(path);
        self.gathered.borrow_mut().asked.insert(original.clone());
        original
    }

    pub fn report(&self, finding: impl Into<Finding>) {
        self.gathered.borrow_mut().findings.push(finding.into());
    }

    /// Promises a fix, in `file`, of the finding at a place.
    pub fn mend(
        &self,
        at: &Location,
        file: &Arc<SourceFile>,
        propose: impl for<'f> Fn(&'f SourceFile) -> Option<Proposal<'f>> + Send + Sync + 'static,
    ) {
        let file = file.clone();
        self.gathered.borrow_mut().remedies.insert(at.clone(), Remedy::new(move |asked| offer(propose(&file), asked)));
    }

    pub fn link(&self, at: Location, meaning: Meaning) {
        if self.outputs == Outputs::Real {
            self.gathered.borrow_mut().links.push(Link { at, meaning });
        }
    }

    pub fn note(&self, file: &SourceFile, write: impl FnOnce(&mut FileNotes)) {
        let mut gathered = self.gathered.borrow_mut();
        if let Some(sheet) = gathered.sheets.get_mut(&file.path).filter(|_| self.outputs == Outputs::Real) {
            write(&mut sheet.notes);
        }
    }
}
