//! Runs each request on a blocking thread, when its turn has come, with the view of the moment at which it arrived.

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::Semaphore;
use tower_lsp::jsonrpc::{Error, Result};

use super::reply;
use super::session::Session;
use super::view::View;

/// The others queue, where cancelling them costs nothing.
const REQUESTS_AT_ONCE: usize = 4;
/// Those that may have to plan queue apart, so that no completion waits for them.
const PLANS_AT_ONCE: usize = 2;

/// What a request waits for.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Needs {
    Text,
    /// Its answer would be wrong without the modules that are not open.
    Index,
    /// A module's values come from its callers, so these need the index too.
    Plans,
}

pub struct Requests {
    session: Arc<Session>,
    turns: Arc<Semaphore>,
    turns_to_plan: Arc<Semaphore>,
}

impl Requests {
    pub fn new(session: Arc<Session>) -> Self {
        let [turns, turns_to_plan] = [REQUESTS_AT_ONCE, PLANS_AT_ONCE].map(|most| Arc::new(Semaphore::new(most)));
        Self { session, turns, turns_to_plan }
    }

    pub async fn work<T: Send + 'static>(
        &self,
        needs: Needs,
        work: impl FnOnce(View) -> T + Send + 'static,
    ) -> Result<T> {
        let mut view = self.session.view();
        if needs >= Needs::Index {
            drop(self.session.is_indexed.subscribe().wait_for(|is_indexed| *is_indexed).await);
            view.snapshot = view.snapshot.with_index_of(self.session.state().workspace.snapshot());
        }
        let to_plan = if needs == Needs::Plans { Some(self.turns_to_plan.clone().acquire_owned().await) } else { None };
        let turns = (to_plan, self.turns.clone().acquire_owned().await);
        let worked = tokio::task::spawn_blocking(move || (work(view), turns).0).await;
        worked.map_err(|_| Error::internal_error())
    }

    /// The same, but it returns nothing: the result goes out through [`reply`].
    pub async fn answer<T: Serialize>(
        &self,
        needs: Needs,
        work: impl FnOnce(View) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let json = self.work(needs, |view| serde_json::to_string(&work(view))).await?;
        reply::set_result(json.map_err(|_| Error::internal_error())?);
        Ok(None)
    }
}
