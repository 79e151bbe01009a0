//! Keeps at most one process of a build: started on demand, and again after a fault, a few times.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::executor::block_on;
use indexmap::IndexMap;
use prost::bytes::Bytes;
use tokio::sync::Mutex;

use super::connection::{Connection, Method};
use super::pool::Host;
use super::{Fault, Pool, messages, schema};
use crate::providers::installed::Binary;
use crate::providers::lock;
use crate::providers::stored::Definitions;
use crate::rules::answers::Answer;
use crate::schema::ResourceKind;
use crate::types::{Name, PathStep};

/// After this many, the provider is not started again until it is installed anew.
const MOST_FAULTS: usize = 3;

#[derive(Clone, Debug)]
pub enum Question {
    /// `resource` is nothing for a `provider` block. The value is in MessagePack.
    Validate { resource: Option<(ResourceKind, Name)>, value: Bytes },
    /// The attributes are in JSON.
    Upgrade { resource_type: Name, schema_version: u64, attributes: String },
}

/// A binary, and whether the user has vouched for it whatever its origin.
type Candidate = (Arc<Binary>, bool);

#[derive(Debug, Default)]
pub struct Supervisor {
    /// The build as each root has it. Only the one that is run is hashed.
    candidates: std::sync::Mutex<IndexMap<PathBuf, Candidate>>,
    /// The last start. It is held while the next is made.
    last: Mutex<Option<Result<Arc<Connection>, Fault>>>,
    faults: AtomicUsize,
    /// How many candidates there were at the last start. If all were refused, only a new one is worth a try.
    tried: AtomicUsize,
}

impl Supervisor {
    pub fn offer(&self, binary: &Arc<Binary>, is_vouched_for: bool) {
        lock(&self.candidates).insert(binary.path.clone(), (binary.clone(), is_vouched_for));
    }

    /// Blocks. Also returns whether the provider needs this call each time it starts.
    pub fn schema(self: &Arc<Self>, pool: &Pool) -> Result<(Definitions, bool), Fault> {
        let supervisor = self.clone();
        let (connection, response) = block_on(pool.spawn(|host| async move {
            let connection = supervisor.connect(false, host).await?;
            let response: messages::SchemaResponse = connection.call(Method::Schema, ()).await?;
            Ok((connection, response))
        }))?;
        let needs_schema_call = !response.capabilities.schema_call_is_optional;
        match schema::definitions(response, connection.protocol) {
            Ok(definitions) => Ok((definitions, needs_schema_call)),
            Err(why) => Err(connection.close(Fault::Nonsense(why))),
        }
    }

    /// Sends the question at once.
    pub fn ask(
        self: &Arc<Self>,
        pool: &Pool,
        needs_schema_call: bool,
        question: Question,
    ) -> impl Future<Output = Result<Vec<Answer>, Fault>> + use<> {
        let supervisor = self.clone();
        pool.spawn(move |host| async move {
            let connection = supervisor.connect(needs_schema_call, host).await?;
            Ok(send(&connection, question).await?.into_iter().map(answer).collect())
        })
    }

    /// Whether a `moved` block can take an object of one type, stored at a schema version, to another type. Blocks.
    pub fn can_move(
        self: &Arc<Self>,
        pool: &Pool,
        needs_schema_call: bool,
        from: (&Name, u64),
        to: &Name,
    ) -> Result<bool, Fault> {
        let address = lock(&self.candidates).values().next().map(|(binary, _)| binary.address.clone());
        let Some(address) = address else { return Ok(false) };
        let request = messages::MoveRequest {
            provider: address.in_full(),
            from: from.0.to_string(),
            version: from.1,
            state: messages::RawState { json: r#"{"id":"a"}"#.to_owned() },
            to: to.to_string(),
        };
        let supervisor = self.clone();
        block_on(pool.spawn(move |host| async move {
            let connection = supervisor.connect(needs_schema_call, host).await?;
            let response: messages::MoveResponse = connection.call(Method::MoveState, request).await?;
            tracing::debug!("asked to move a state: {:?}", response.diagnostics);
            Ok(response.state.is_some() && !response.diagnostics.iter().any(messages::Diagnostic::is_error))
        }))
    }

    pub fn forgive(&self) {
        self.faults.store(0, Ordering::Relaxed);
        self.tried.store(0, Ordering::Relaxed);
    }

    async fn connect(&self, call_schema: bool, host: Host) -> Result<Arc<Connection>, Fault> {
        let mut last = self.last.lock().await;
        if *host.closing.borrow() {
            return Err(Fault::Stopped);
        }
        if let Some(outcome) = &*last {
            let end = match outcome {
                Ok(connection) => match connection.end() {
                    None => return Ok(connection.clone()),
                    Some(end) => end,
                },
                Err(fault) => fault.clone(),
            };
            let add_faults = |weight| self.faults.fetch_add(weight, Ordering::Relaxed) + weight >= MOST_FAULTS;
            let is_final = match end {
                Fault::Stopped => false,
                Fault::Refused(_) => self.tried.load(Ordering::Relaxed) == lock(&self.candidates).len(),
                // Waiting for a hang is what costs the user time, so one counts double.
                Fault::Hung(_) => add_faults(2),
                _ => add_faults(1),
            };
            if is_final {
                return Err(end);
            }
        }
        let outcome = self.start(call_schema, host).await.map(Arc::new).map_err(|fault| match fault {
            Fault::Crashed(how) => Fault::NotStarted(how),
            other => other,
        });
        last.insert(outcome).clone()
    }

    async fn start(&self, call_schema: bool, mut host: Host) -> Result<Connection, Fault> {
        let candidates: Vec<Candidate> = lock(&self.candidates).values().rev().cloned().collect();
        self.tried.store(candidates.len(), Ordering::Relaxed);
        let (program, binary) = tokio::select! {
            found = tokio::task::spawn_blocking(|| first_runnable(candidates)) => {
                found.map_err(|error| Fault::NotStarted(error.to_string()))??
            }
            _ = host.closing.wait_for(|&closing| closing) => return Err(Fault::Stopped),
        };
        let connection = Connection::open(&program, &binary, host).await?;
        if call_schema {
            connection.call::<(), ()>(Method::Schema, ()).await?;
        }
        Ok(connection)
    }
}

/// So that one root's damaged binary does not cost the others their answers.
fn first_runnable(candidates: Vec<Candidate>) -> Result<(PathBuf, Arc<Binary>), Fault> {
    let mut first_refusal = None;
    for (binary, is_vouched_for) in candidates {
        match binary.program(is_vouched_for) {
            Ok(program) => return Ok((program, binary)),
            Err(refusal) => _ = first_refusal.get_or_insert(refusal),
        }
    }
    Err(first_refusal.map_or(Fault::Stopped, Fault::Refused))
}

async fn send(connection: &Connection, question: Question) -> Result<Vec<messages::Diagnostic>, Fault> {
    Ok(match question {
        Question::Validate { resource: None, value } => {
            let request =
                messages::ValidateProviderRequest { configuration: messages::DynamicValue { msgpack: value } };
            connection.call::<_, messages::ValueResponse>(Method::ValidateProvider, request).await?.diagnostics
        }
        Question::Validate { resource: Some((kind, name)), value } => {
            let capabilities = messages::ClientCapabilities { write_only_attributes_allowed: true };
            let request = messages::ValidateRequest {
                type_name: name.into(),
                configuration: messages::DynamicValue { msgpack: value },
                capabilities: (kind == ResourceKind::Managed).then_some(capabilities),
            };
            connection.call::<_, messages::ValidateResponse>(Method::Validate(kind), request).await?.diagnostics
        }
        Question::Upgrade { resource_type, schema_version, attributes } => {
            let request = messages::UpgradeRequest {
                type_name: resource_type.into(),
                version: schema_version,
                state: messages::RawState { json: attributes },
            };
            connection.call::<_, messages::ValueResponse>(Method::UpgradeState, request).await?.diagnostics
        }
    })
}

fn answer(diagnostic: messages::Diagnostic) -> Answer {
    let is_error = diagnostic.is_error();
    let path = diagnostic.attribute.steps.into_iter().map_while(|step| match step.selector? {
        messages::Selector::Attribute(name) | messages::Selector::Key(name) => Some(PathStep::Key(name.into())),
        messages::Selector::Index(index) => index.try_into().ok().map(PathStep::Index),
    });
    Answer { is_error, path: path.collect(), summary: diagnostic.summary, detail: diagnostic.detail }
}
