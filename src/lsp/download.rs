//! The command that does what `tfshape fetch` does.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;
use tokio::sync::mpsc;
use tower_lsp::lsp_types::{MessageType, Url};

use super::progress::show_progress;
use super::session::{Session, surviving};
use crate::diagnostic::wording::one_line;
use crate::workspace::{Error, Fetch, FetchEvent, has_modules};

pub const FETCH: &str = "tfshape.fetch";

/// The argument is the URI of a file of the module to fetch for. Without one, it is for the workspace folders.
pub fn start(session: &Arc<Session>, argument: Option<&Value>) {
    let (view, folders) = (session.view(), session.state().folders.clone());
    if !view.settings.run_providers {
        let why = "Nothing is fetched while providers may not be run, as in Restricted Mode.";
        return session.warn(format!("{why} Allow them, or run `tfshape fetch --no-providers`."));
    }
    let file = argument.and_then(|uri| view.uris.path(&Url::parse(uri.as_str()?).ok()?));
    let dirs = match file {
        Some(file) => vec![view.snapshot.owner_of(&file)],
        None if folders.is_empty() => view.snapshot.open_folders(),
        None => folders.into_iter().filter(|dir| has_modules(dir)).collect(),
    };
    if session.is_fetching.swap(true, Ordering::AcqRel) {
        return session.warn("A fetch is under way already.".into());
    }
    let (steps, told) = mpsc::unbounded_channel();
    if view.capabilities.progress {
        session.runtime.spawn(show_progress(session.client.clone(), "Fetching modules and providers", None, told));
    }
    let paths: Vec<PathBuf> = dirs.iter().map(|dir| dir.to_path_buf()).collect();
    let shared = session.clone();
    session.spawn("fetch", move || {
        let fetch = Fetch { paths, ..Fetch::default() };
        let first_failure = Mutex::new(None);
        let tell = |event: FetchEvent| match event {
            FetchEvent::Started(what) => drop(steps.send(one_line(what))),
            FetchEvent::Failed { what, why } => {
                let failure = one_line(&format!("Cannot fetch {what}: {why}."));
                tracing::warn!("{failure}");
                first_failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(failure);
            }
            FetchEvent::Found(_) | FetchEvent::Got(_) => {}
        };
        let result = surviving(|| fetch.run(Some(&view.snapshot), &tell));
        shared.is_fetching.store(false, Ordering::Release);
        shared.view().snapshot.forget_fetched();
        shared.change(|state| state.workspace.reload());
        let result = result.unwrap_or_else(|| Err(Error("tfshape stopped on a defect of its own".into())));
        match (result, first_failure.into_inner().unwrap_or_else(PoisonError::into_inner)) {
            (Err(error), _) => shared.warn(format!("Cannot fetch: {error}.")),
            (Ok(tally), Some(failure)) => shared.warn(format!("{tally} {failure}")),
            (Ok(tally), None) => shared.tell(MessageType::INFO, &tally.to_string()),
        }
    });
}
