//! One version of one provider, shared by every root that locks it: its schemas and its builds.

use std::sync::{Arc, Mutex};

use futures::executor::block_on;

use super::cache::{Entry, Header, Shelf};
use super::installed::{Binary, Fingerprint, Hashes};
use super::plugin::{Fault, Pool, Supervisor};
use super::validation::Answers;
use super::{lock, replacements, required_members, stored};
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
}

/// The copies of one binary, which share a process. Terraform's registry and OpenTofu's each build a version anew.
#[derive(Debug)]
pub struct Build {
    /// The copy that was selected last.
    binary: Mutex<Arc<Binary>>,
    pub supervisor: Arc<Supervisor>,
    pub answers: Answers,
}

impl Build {
    pub fn binary(&self) -> Arc<Binary> {
        lock(&self.binary).clone()
    }
}

#[derive(Debug, Default)]
struct State {
    /// Nothing until the shelf is read.
    entries: Option<Vec<Arc<Entry>>>,
    /// The binaries that gave no schema.
    failures: Vec<(Arc<Binary>, Fault)>,
    builds: Vec<Arc<Build>>,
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
        }
    }

    /// Names a binary that may be run for this release, and returns the build that it is a copy of.
    pub fn offer(&self, binary: &Arc<Binary>, is_vouched_for: bool) -> Arc<Build> {
        let build = self.build_of(binary);
        build.supervisor.offer(binary, is_vouched_for);
        build
    }

    fn build_of(&self, binary: &Arc<Binary>) -> Arc<Build> {
        let builds = &mut lock(&self.state).builds;
        if let Some(build) = builds.iter().find(|build| build.binary().fingerprint.is_same_build(&binary.fingerprint)) {
            *lock(&build.binary) = binary.clone();
            return build.clone();
        }
        let binary = Mutex::new(binary.clone());
        let build = Arc::new(Build { binary, supervisor: Arc::default(), answers: Answers::default() });
        builds.push(build.clone());
        build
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
        // A refusal is of one root's files, and any other fault is the build's.
        let failure = state.failures.iter().find(|(failed, fault)| {
            fits(&failed.fingerprint)
                && (!matches!(fault, Fault::Refused(_)) || binary.is_some_and(|it| it.path == failed.path))
        });
        failure.map_or(Known::Nothing, |(_, fault)| Known::Failure(self.failure(fault)))
    }

    /// The schema of a binary that was offered, which is asked unless it was before. The error is a sentence.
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
                    lock(&self.state).failures.push((binary.clone(), fault));
                }
                Err(failure)
            }
        }
    }

    fn ask(&self, pool: &Pool, binary: &Arc<Binary>) -> Result<Entry, Fault> {
        let supervisor = &self.build_of(binary).supervisor;
        let (mut definitions, needs_schema_call) = supervisor.schema(pool)?;
        match learn_from_validator(&mut definitions, supervisor, pool, needs_schema_call) {
            Ok(()) => {}
            Err(Fault::Stopped) => return Err(Fault::Stopped),
            Err(fault) => tracing::info!("asked what its schema leaves out, {} {fault}", self.title),
        }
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

    /// Gives a binary that failed another chance, and takes in what other processes have cached.
    pub fn forgive(&self) {
        let mut state = lock(&self.state);
        if let Some(entries) = &mut state.entries {
            let mut shelved = self.shelf.read();
            shelved.retain(|new| entries.iter().all(|old| old.header.fingerprint != new.header.fingerprint));
            entries.extend(shelved);
        }
        state.failures.clear();
        for build in &state.builds {
            build.answers.clear();
            build.supervisor.forgive();
        }
    }
}

/// Adds to some definitions what only the running provider tells.
pub fn learn_from_validator(
    definitions: &mut stored::Definitions,
    supervisor: &Arc<Supervisor>,
    pool: &Pool,
    needs_schema_call: bool,
) -> Result<(), Fault> {
    let validate = |question| block_on(supervisor.ask(pool, needs_schema_call, question));
    required_members::learn(definitions, validate)?;
    replacements::learn(definitions, validate)?;
    replacements::learn_moves(definitions, |from, to| supervisor.can_move(pool, needs_schema_call, from, to))
}
