//! The server outlives whatever a client sends, and does not outlive the client.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Project;
use crate::{BROKEN, CHILD, SOUND};

fn change(client: &mut Client, version: i32, from: [u32; 2], to: [u32; 2], text: &str) {
    let [start, end] = [from, to].map(|[line, character]| json!({ "line": line, "character": character }));
    let changes = json!([{ "range": { "start": start, "end": end }, "text": text }]);
    let document = json!({ "uri": client.uri("main.tf"), "version": version });
    client.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
}

fn symbols(client: &mut Client) -> Vec<String> {
    let symbols = client.request("textDocument/documentSymbol", client.document("main.tf"));
    symbols.as_array().unwrap().iter().map(|symbol| symbol["range"]["start"]["line"].to_string()).collect()
}

#[test]
fn malformed_frames_are_answered_and_passed_over() {
    let project = Project::main(SOUND);
    let mut client = Client::start(&project);
    for (frame, code) in [
        (&b"Content-Length: 5\r\n\r\n{nope"[..], -32700),
        (b"Content-Length: 2\r\n\r\n\xff\xfe", -32700),
        (b"Content-Length: many\r\n\r\n{}", -32700),
        (b"Content-Length: 99999999999999\r\n\r\n", -32700),
        (b"noise\r\n\r\ncontent-length: 2\r\nContent-Type: text\r\n\r\n[]", -32600),
    ] {
        client.send_bytes(frame);
        assert_eq!(client.take(|message| message.get("error").is_some())["error"]["code"], code);
    }
    client.open_text("main.tf", BROKEN);
    client.expect("main.tf", &["1 undeclared-reference"]);
}

#[test]
fn malformed_requests_get_errors() {
    let project = Project::main(SOUND);
    let mut client = Client::start(&project);
    client.notify("textDocument/didOpen", json!({ "textDocument": 7 }));
    assert_eq!(client.try_request("textDocument/hover", json!({ "position": "here" })).unwrap_err()["code"], -32602);
    assert_eq!(client.try_request("textDocument/hover", Value::Null).unwrap_err()["code"], -32602);
    assert_eq!(client.try_request("tfshape/nothing", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(client.try_request("$/nothing", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(client.request("textDocument/foldingRange", client.document("absent.tf")), Value::Null);
}

#[test]
fn a_lone_surrogate_keeps_its_column() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    let item = json!({ "uri": client.uri("main.tf"), "languageId": "terraform", "version": 1, "text": "output \"o\" { value = [\"HALF\", nope(1)] }" });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": item } });
    client.send_frame(&message.to_string().replace("HALF", r"\ud83d"));
    client.wait(|client| !client.published.is_empty());
    assert_eq!(client.published[&client.uri("main.tf")]["diagnostics"][0]["range"]["start"]["character"], 27);
}

#[test]
fn edits_out_of_range_are_clamped_and_those_out_of_order_dropped() {
    let project = Project::main(SOUND);
    let mut client = Client::start(&project);
    change(&mut client, 2, [0, 0], [0, 0], "before it is open");
    client.open("main.tf");
    change(&mut client, 5, [99, 99], [u32::MAX, 0], "variable \"a\" {}\n");
    assert_eq!(symbols(&mut client), ["0", "1"]);
    change(&mut client, 3, [0, 0], [9, 0], "");
    assert_eq!(symbols(&mut client), ["0", "1"]);
    change(&mut client, 6, [0, 999], [0, 0], "");
    assert_eq!(symbols(&mut client), ["1"]);
}

#[test]
fn every_request_of_a_cancellation_storm_is_answered() {
    let project = Project::main(CHILD);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let mut ids = Vec::new();
    for turn in 0..500 {
        client.splice("main.tf", 0..0, " ");
        let mut params = client.at("main.tf", "var.si|ze");
        params["context"] = json!({ "includeDeclaration": true });
        ids.push(client.ask(["textDocument/hover", "textDocument/references"][turn % 2], params));
        client.notify("$/cancelRequest", json!({ "id": ids.last() }));
    }
    for id in ids {
        assert!(client.answer(id).map_or_else(|error| error["code"] == -32800, |answer| !answer.is_null()));
    }
    client.replace("main.tf", "var.size", "var.gone");
    client.expect("main.tf", &["2 undeclared-reference"]);
}

#[test]
fn exit_ends_the_server_while_its_input_is_open() {
    let project = Project::new(&[]);
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut client = Client::start(&project);
        if shuts_down {
            assert_eq!(client.request("shutdown", Value::Null), Value::Null);
        }
        client.notify("exit", Value::Null);
        assert_eq!(client.exit_code(), Some(code));
    }
}

#[test]
fn the_server_ends_with_its_input() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    client.take(|message| message["method"] == "workspace/configuration");
    client.send_bytes(b"Content-Length: 100\r\n\r\n{");
    client.close_input();
    assert_eq!(client.exit_code(), Some(1));
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_process_of_its_client() {
    let project = Project::new(&[]);
    let editor = Client::start(&project);
    let mut client = Client::start_with(&project, json!({ "processId": editor.process.id() }));
    drop(editor);
    assert_eq!(client.exit_code(), Some(1));
}
