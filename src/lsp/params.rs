//! Trims a message to what the server reads. `lsp_types` refuses a whole message for one value that it does not know,
//! but the protocol lets every enumeration grow.

use serde_json::{Map, Value, json};
use tower_lsp::jsonrpc::Request;

pub fn trimmed(request: Request) -> Request {
    let (method, id, mut params) = request.into_parts();
    if let Some(Value::Object(fields)) = &mut params {
        trim(&method, fields);
    }
    let mut built = id.into_iter().fold(Request::build(method.clone()), |built, id| built.id(id));
    // JSON-RPC has no `null` parameters, but tower-lsp reads and writes them for "none", and then refuses them.
    if let Some(params) = params.filter(|params| !params.is_null() && method != "shutdown") {
        built = built.params(params);
    }
    built.finish()
}

fn trim(method: &str, params: &mut Map<String, Value>) {
    match method {
        "initialize" => {
            params.remove("trace");
            // The one field of any shape carries them all to `Capabilities::of`.
            let announced = params.remove("capabilities");
            params.insert("capabilities".into(), json!({ "experimental": announced }));
        }
        "textDocument/completion" | "textDocument/signatureHelp" => _ = params.remove("context"),
        "completionItem/resolve" => _ = params.remove("documentation"),
        "textDocument/codeAction" => {
            // They may be another server's.
            if let Some(Value::Object(context)) = params.get_mut("context") {
                context.insert("diagnostics".into(), json!([]));
            }
        }
        _ => {}
    }
}
