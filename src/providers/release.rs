//! One version of one provider, shared by every root that locks it: its schemas and its process.

use std::sync::{Arc, Mutex};

use super::cache::{Entry, Header, Shelf};
use super::installed::{Binary, Fingerprint, Hashes};
use super::plugin::{Fault, Pool, Supervisor};
use super::validation::Answers;
use super::{lock, stored};
use crate::schema::{ProviderAddress, Version};

/// Quick, since the user waits for it.
const CACHE_COMPRESSION: i32 = 3;

#[derive(Debug)]
pub struct Release {
    /// "hashicorp/aws 6.46.0"
    title: String,
    shelf: Shelf,
    state: Mutex<State>,
    /// Held while a binary is asked for its schema, so that it is asked once.
    fetching: Mutex<()>,
    pub supervisor: Arc<Supervisor>,
    pub answers: Answers,
}

#[derive(Debug, Default)]
struct State {
    /// Nothing until the shelf is read.
    entries: Option<Vec<Arc<Entry>>>,
    failures: Vec<(Fingerprint, String)>,
    /// The last that was selected and may be run.
    binary: Option<Arc<Binary>>,
}

pub enum Known {
    Schema(Arc<Entry>),
    /// Why the binary gave no schema, in a sentence.
    Failure(String),
    Nothing,
}

impl Release {
    pub fn new(address: &ProviderAddress, version: &Version) -> Self {
        Self {
            title: format!("{address} {version}"),
            shelf: Shelf::of(address, version),
            state: Mutex::default(),
            fetching: Mutex::default(),
            supervisor: Arc::default(),
            answers: Answers::default(),
        }
    }

    /// Names a binary that may be run for this release. Answers that another build gave are dropped.
    pub fn offer(&self, binary: &Arc<Binary>) {
        let previous = lock(&self.state).binary.replace(binary.clone());
        if previous.is_some_and(|previous| !previous.fingerprint.is_same_build(&binary.fingerprint)) {
            self.answers.clear();
        }
    }

    pub fn binary(&self) -> Option<Arc<Binary>> {
        lock(&self.state).binary.clone()
    }

    /// What is known of the installed binary or, without one, of any build that the lock file's hashes allow.
    pub fn known(&self, hashes: &Hashes, binary: Option<&Binary>) -> Known {
        let fits = |fingerprint: &Fingerprint| match binary {
            Some(binary) => fingerprint.is_same_build(&binary.fingerprint),
            None => fingerprint.is_locked_by(hashes),
        };
        let mut state = lock(&self.state);
        let entries = state.entries.get_or_insert_with(|| self.shelf.read());
        if let Some(entry) = entries.iter().find(|entry| fits(&entry.header.fingerprint)) {
            return Known::Schema(entry.clone());
        }
        let failure = state.failures.iter().find(|(fingerprint, _)| fits(fingerprint));
        failure.map_or(Known::Nothing, |(_, failure)| Known::Failure(failure.clone()))
    }

    /// The schema of a binary that may be run, which is asked unless it was before. The error is a sentence.
    pub fn fetch(&self, pool: &Pool, binary: &Arc<Binary>) -> Result<Arc<Entry>, String> {
        let _fetching = lock(&self.fetching);
        match self.known(&binary.fingerprint.hashes, Some(binary)) {
            Known::Schema(entry) => return Ok(entry),
            Known::Failure(failure) => return Err(failure),
            Known::Nothing => {}
        }
        match self.ask(pool, binary).map(Arc::new) {
            Ok(entry) => {
                lock(&self.state).entries.get_or_insert_default().push(entry.clone());
                Ok(entry)
            }
            Err(fault) => {
                let failure = self.failure(&fault);
                if fault != Fault::Stopped {
                    lock(&self.state).failures.push((binary.fingerprint.clone(), failure.clone()));
                }
                Err(failure)
            }
        }
    }

    fn ask(&self, pool: &Pool, binary: &Arc<Binary>) -> Result<Entry, Fault> {
        let (definitions, needs_schema_call) = self.supervisor.schema(pool, binary)?;
        let header = Header { fingerprint: binary.fingerprint.clone(), needs_schema_call };
        let unusable = |error: std::io::Error| Fault::Nonsense(error.to_string());
        let archive = stored::pack(&definitions, CACHE_COMPRESSION).map_err(unusable)?;
        if let Err(error) = self.shelf.write(&header, &archive) {
            tracing::info!("the schema of {} is not cached: {error}", self.title);
        }
        Entry::new(header, archive).map_err(unusable)
    }

    /// A fault as a sentence.
    pub fn failure(&self, fault: &Fault) -> String {
        format!("The installed provider {} {fault}.", self.title)
    }

    /// Gives a binary that failed another chance.
    pub fn forgive(&self) {
        lock(&self.state).failures.clear();
        self.answers.clear();
        self.supervisor.forgive();
    }
}
