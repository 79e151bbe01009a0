//! Asks installed providers for their schemas in the background, and shows that it does.

use std::sync::Arc;

use dashmap::DashSet;
use tokio::sync::mpsc;

use super::progress::show_progress;
use super::session::Session;
use crate::providers::Pending;

pub struct Fetcher {
    session: Arc<Session>,
    under_way: Arc<DashSet<Pending>>,
}

impl Fetcher {
    pub fn new(session: Arc<Session>) -> Self {
        Self { session, under_way: Arc::default() }
    }

    pub fn fetch(&self, pending: &Pending) {
        if !self.under_way.insert(pending.clone()) {
            return;
        }
        let message = format!("{} {}", pending.address, pending.version);
        let (session, under_way, pending) = (self.session.clone(), self.under_way.clone(), pending.clone());
        let (steps, told) = mpsc::unbounded_channel();
        self.session.runtime.spawn_blocking(move || {
            let snapshot = session.view().snapshot;
            snapshot.providers().fetch(&pending);
            under_way.remove(&pending);
            session.change(|state| state.workspace.reselect_providers());
            drop(steps);
        });
        if self.session.state().capabilities.progress {
            self.session.runtime.spawn(show_progress(
                self.session.client.clone(),
                "Reading a provider's schema",
                Some(message),
                told,
            ));
        }
    }
}
