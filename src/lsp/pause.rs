//! What waits for a pause in typing: the providers' validators, and asking the client to redraw.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::{Map, Value};
use tower_lsp::lsp_types::notification::Notification;

use super::session::{Session, surviving};
use crate::analysis::Child;
use crate::workspace::{LoadedModule, Snapshot};

const PAUSE: Duration = Duration::from_millis(150);

pub struct Work {
    /// Those with an open file. The thread that made one is to free it, or its next analysis finds the heap scattered.
    pub modules: Vec<Weak<LoadedModule>>,
    pub may_run: bool,
    pub needs_refresh: bool,
}

enum SchemasChanged {}

impl Notification for SchemasChanged {
    type Params = Map<String, Value>;
    const METHOD: &'static str = "tfshape/schemasChanged";
}

enum ValuesChanged {}

impl Notification for ValuesChanged {
    type Params = Map<String, Value>;
    const METHOD: &'static str = "tfshape/valuesChanged";
}

pub fn run(session: &Session, inbox: &Receiver<Work>) {
    let mut validated: Vec<Weak<LoadedModule>> = Vec::new();
    let mut planned: Weak<Snapshot> = Weak::new();
    let mut shown: Weak<Snapshot> = Weak::new();
    let mut origins = Vec::new();
    while let Ok(mut work) = inbox.recv() {
        while let Ok(newer) = inbox.recv_timeout(PAUSE) {
            work = Work { needs_refresh: work.needs_refresh || newer.needs_refresh, ..newer };
        }
        let latest = Arc::downgrade(&session.view().snapshot);
        let has_new_values = !Weak::ptr_eq(&std::mem::replace(&mut shown, latest), &shown);
        if work.needs_refresh {
            refresh(session);
        } else if has_new_values {
            refresh_hints(session);
        }
        if has_new_values {
            announce_values(session);
        }
        // If one is gone, newer work is on its way.
        let Some(modules) = work.modules.iter().map(Weak::upgrade).collect::<Option<Vec<_>>>() else { continue };
        let providers = modules.iter().flat_map(|module| module.analysis.inputs.providers.values());
        let mut now: Vec<_> = providers.map(|provider| (provider.origin.clone(), provider.reason.clone())).collect();
        // A module that has arrived changes what is said to be unchecked.
        let children = modules.iter().flat_map(|module| &module.analysis.inputs.children);
        now.extend(
            children.filter(|(_, it)| **it == Child::NotInstalled).map(|(name, _)| (name.to_string(), String::new())),
        );
        if std::mem::replace(&mut origins, now) != origins && session.state().capabilities.hears_of_schemas {
            let client = session.client.clone();
            session.runtime.spawn(async move { client.send_notification::<SchemasChanged>(Map::new()).await });
        }

        validated.retain(|module| module.strong_count() > 0);
        for module in modules.iter().filter(|_| work.may_run) {
            let is_runnable = module.analysis.inputs.providers.values().any(|provider| provider.runnable);
            if is_runnable && !validated.iter().any(|done| done.as_ptr() == Arc::as_ptr(module)) {
                if surviving(|| validate(session, module)) == Some(false) {
                    break;
                }
                validated.push(Arc::downgrade(module));
            }
        }
        let snapshot = session.view().snapshot;
        if work.may_run && planned.as_ptr() != Arc::as_ptr(&snapshot) {
            planned = Arc::downgrade(&snapshot);
            let ask = || snapshot.ask_about_instances(&snapshot.open_roots(), &|| is_current(session, &snapshot));
            if surviving(ask) == Some(true) {
                session.change(|state| state.validations += 1);
            }
        }
    }
}

/// The answers go to the providers' cache, by each block's value, and the publisher takes them from there: so none
/// can land on a block that has changed. False if a change cut it short.
fn validate(session: &Session, module: &LoadedModule) -> bool {
    let snapshot = session.view().snapshot;
    module.validated_diagnostics(snapshot.providers(), &|| is_current(session, &snapshot));
    let is_complete = is_current(session, &snapshot);
    session.change(|state| state.validations += 1);
    is_complete
}

fn is_current(session: &Session, snapshot: &Arc<Snapshot>) -> bool {
    let state = session.state();
    Arc::ptr_eq(state.workspace.snapshot(), snapshot) && state.settings.run_providers
}

/// Has the client ask again for what it draws over the text.
pub fn refresh(session: &Session) {
    let capabilities = session.state().capabilities;
    let client = || session.client.clone();
    if capabilities.refreshes_tokens {
        let client = client();
        session.runtime.spawn(async move { client.semantic_tokens_refresh().await });
    }
    refresh_hints(session);
    if capabilities.refreshes_lenses {
        let client = client();
        session.runtime.spawn(async move { client.code_lens_refresh().await });
    }
}

fn refresh_hints(session: &Session) {
    if session.state().capabilities.refreshes_hints {
        let client = session.client.clone();
        session.runtime.spawn(async move { client.inlay_hint_refresh().await });
    }
}

/// Any change may bear on the values in any file.
fn announce_values(session: &Session) {
    if session.state().capabilities.hears_of_values {
        let client = session.client.clone();
        session.runtime.spawn(async move { client.send_notification::<ValuesChanged>(Map::new()).await });
    }
    surviving(|| session.previews.follow(session));
}
