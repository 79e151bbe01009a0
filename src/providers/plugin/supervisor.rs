//! Keeps at most one process of a build: started on demand, and again after a fault, a few times.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::executor::block_on;
use prost::bytes::Bytes;
use tokio::sync::Mutex;

use super::connection::{Connection, Method};
use super::pool::Closing;
use super::{Fault, Pool, messages, schema};
use crate::providers::installed::{Binary, Guard};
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

#[derive(Debug, Default)]
pub struct Supervisor {
    /// The last start. It is held while the next is made.
    last: Mutex<Option<Result<Arc<Connection>, Fault>>>,
    faults: AtomicUsize,
}

impl Supervisor {
    /// Blocks. Also returns whether the provider needs this call each time it starts.
    pub fn schema(self: &Arc<Self>, pool: &Pool, binary: &Arc<Binary>) -> Result<(Definitions, bool), Fault> {
        let (supervisor, binary) = (self.clone(), binary.clone());
        let (connection, response) = block_on(pool.spawn(|closing| async move {
            let connection = supervisor.connect(binary, false, closing).await?;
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
        binary: &Arc<Binary>,
        needs_schema_call: bool,
        question: Question,
    ) -> impl Future<Output = Result<Vec<Answer>, Fault>> + use<> {
        let (supervisor, binary) = (self.clone(), binary.clone());
        pool.spawn(move |closing| async move {
            let connection = supervisor.connect(binary, needs_schema_call, closing).await?;
            Ok(send(&connection, question).await?.into_iter().map(answer).collect())
        })
    }

    pub fn forgive(&self) {
        self.faults.store(0, Ordering::Relaxed);
    }

    async fn connect(
        &self,
        binary: Arc<Binary>,
        call_schema: bool,
        closing: Closing,
    ) -> Result<Arc<Connection>, Fault> {
        let mut last = self.last.lock().await;
        if *closing.borrow() {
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
            // Waiting for a hang is what costs the user time, so one counts double.
            let weight = if matches!(end, Fault::Hung(_)) { 2 } else { 1 };
            if end != Fault::Stopped && self.faults.fetch_add(weight, Ordering::Relaxed) + weight >= MOST_FAULTS {
                return Err(end);
            }
        }
        let outcome = start(binary, call_schema, closing).await.map(Arc::new).map_err(|fault| match fault {
            Fault::Crashed(how) => Fault::NotStarted(how),
            other => other,
        });
        last.insert(outcome).clone()
    }
}

async fn start(binary: Arc<Binary>, call_schema: bool, closing: Closing) -> Result<Connection, Fault> {
    // A checkout may have put a tracked file in its place since it was selected.
    let checked = binary.clone();
    let verdict = tokio::task::spawn_blocking(move || Guard::default().check(&checked.root, &checked.path)).await;
    verdict.unwrap_or_else(|error| Err(error.to_string())).map_err(Fault::NotStarted)?;
    let connection = Connection::open(&binary, closing).await?;
    if call_schema {
        connection.call::<(), ()>(Method::Schema, ()).await?;
    }
    Ok(connection)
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
