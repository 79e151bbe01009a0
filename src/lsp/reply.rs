//! Carries a result past tower-lsp as JSON text. It would first build a tree of values, on the thread that applies
//! edits, and that takes longer than most features do.

use std::cell::Cell;

use serde_json::json;
use tower_lsp::jsonrpc::Response;

tokio::task_local! {
    static RESULT: Cell<Option<String>>;
}

/// Takes the place of what the running handler returns, unless that is an error.
pub fn set_result(json: String) {
    RESULT.with(|result| result.set(Some(json)));
}

/// Runs a handler, and returns the whole message that answers it. A notification gets none.
pub fn of(handler: impl Future<Output = Option<Response>>) -> impl Future<Output = Option<String>> {
    RESULT.scope(Cell::default(), async {
        let response = handler.await?;
        match RESULT.with(Cell::take).filter(|_| response.is_ok()) {
            Some(result) => Some(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, json!(response.id()))),
            None => serde_json::to_string(&response).ok(),
        }
    })
}
