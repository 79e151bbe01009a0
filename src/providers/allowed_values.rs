//! The values that an argument takes. No schema has them, but a validator lists them when it refuses another.

use std::sync::mpsc;
use std::time::Duration;

use futures::executor::block_on;
use indexmap::IndexSet;

use super::plugin::Fault;
use super::validation::{Respondent, question_about};
use super::{Providers, plugin};
use crate::rules::answers::{Answer, values_in};
use crate::schema::ProviderBody;
use crate::types::{Name, Type, Value};

/// No provider allows it, as a text or a number, and its refusal repeats it.
const REFUSED: i64 = 987_654_321;
/// Enough for a large provider to start. A later answer serves the next request.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

impl Providers {
    /// What the installed provider lists for the argument at the end of a path. Each is asked about once.
    pub fn allowed_values(&self, argument: &ProviderBody) -> Vec<Name> {
        let answers = self.answers_on(argument).unwrap_or_default();
        let refusals = answers.iter().map(|it| format!("{} {}", it.summary, it.detail));
        let values = refusals.filter(|text| text.contains(&REFUSED.to_string())).flat_map(|text| values_in(&text));
        values.map(Name::from).collect::<IndexSet<_>>().into_iter().collect()
    }

    fn answers_on(&self, ProviderBody { provider, resource, path }: &ProviderBody) -> Option<Vec<Answer>> {
        let respondent = self.respondent(provider, false).ok()??;
        let body = respondent.entry.schema.body_of(resource)?;
        let value = plugin::encode(&probe(body.implied_type(), path)?, &body)?;
        let (question, key) = question_about(resource, value);
        if let Some(outcome) = respondent.build.answers.get(&key) {
            return Some(outcome.ok()?.to_vec());
        }
        // So no second request waits for a provider that hangs.
        respondent.build.answers.insert(key, Ok([].into()));
        let (reply, (sender, receiver)) = (self.ask(&respondent, question), mpsc::channel());
        let Respondent { build, .. } = respondent;
        let wait = move || match block_on(reply) {
            Ok(answers) => {
                build.answers.insert(key, Ok(answers.as_slice().into()));
                _ = sender.send(answers);
            }
            // A body that lacks its required arguments is not the user's, and must not cost them the validator.
            Err(Fault::Crashed(_)) => build.supervisor.forgive(),
            Err(Fault::Stopped) => build.answers.remove(&key),
            Err(_) => {}
        };
        std::thread::Builder::new().spawn(wait).ok()?;
        receiver.recv_timeout(LONGEST_WAIT).ok()
    }
}

/// A value that has only what leads along a path of names, and the refused value at its end.
fn probe(ty: &Type, path: &[Name]) -> Option<Value> {
    Some(match (ty, path) {
        (Type::String, []) => Value::string(REFUSED.to_string()),
        (Type::Number, []) => Value::integer(REFUSED),
        (Type::List(element) | Type::Set(element), _) => Value::tuple(vec![probe(element, path)?]),
        (Type::Map(element), [key, rest @ ..]) => Value::object(vec![(key.clone(), probe(element, rest)?)]),
        (Type::Object(object), [name, rest @ ..]) => {
            Value::object(vec![(name.clone(), probe(&object.field(name)?.ty, rest)?)])
        }
        _ => return None,
    })
}
