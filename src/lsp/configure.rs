//! Gets the settings from the client, and puts them in force.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tower_lsp::lsp_types::ConfigurationItem;

use super::pause;
use super::session::Session;
use super::settings::SECTION;

/// How long providers wait for a client that was asked for its settings and does not answer.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn ask(session: Arc<Session>) {
    tokio::spawn(async move {
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
        let answer = session.client.configuration(vec![item]).await.unwrap_or_default();
        apply(&session, answer.first().unwrap_or(&Value::Null));
    });
}

pub fn give_up_waiting_soon(session: Arc<Session>) {
    tokio::spawn(async move {
        tokio::time::sleep(PATIENCE).await;
        if !session.state().is_configured {
            session.change(|state| state.is_configured = true);
        }
    });
}

pub fn apply(session: &Session, section: &Value) {
    let old = session.view();
    let (settings, mistakes) = session.state().initial_settings.clone().with(section);
    mistakes.into_iter().for_each(|mistake| session.warn(mistake));
    let (is_changed, stops_providers) =
        (settings != *old.settings, old.settings.run_providers && !settings.run_providers);
    session.change(|state| {
        state.is_configured = true;
        state.apply(settings);
    });
    if is_changed {
        pause::refresh(session);
    }
    if stops_providers {
        tokio::task::spawn_blocking(move || old.snapshot.providers().stop());
    }
}
