//! Each feature in the protocol's terms, for clients that can take much and little. `tests/ide` has their substance.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Project;
use crate::{CALLER, CHILD, THING, schema};

fn opened(text: &str, params: Value) -> (Project, Client) {
    let settings = "schemas = [\"schema.json\"]";
    let project = Project::new(&[("main.tf", text), ("schema.json", &schema("colour")), ("tfshape.toml", settings)]);
    let mut client = Client::start_with(&project, params);
    client.open("main.tf");
    (project, client)
}

fn rich(text: &str) -> (Project, Client) {
    opened(text, json!({}))
}

fn plain(text: &str) -> (Project, Client) {
    opened(text, json!({ "capabilities": {} }))
}

fn ask(client: &mut Client, feature: &str, marked: &str) -> Value {
    client.request(&format!("textDocument/{feature}"), client.at("main.tf", marked))
}

fn labelled(completions: &Value, label: &str) -> Value {
    completions["items"].as_array().unwrap().iter().find(|item| item["label"] == label).unwrap().clone()
}

#[test]
fn hover_is_markdown_only_where_it_is_rendered() {
    for ((_project, mut client), kind) in [(rich(THING), "markdown"), (plain(THING), "plaintext")] {
        let hover = ask(&mut client, "hover", "col|our");
        assert_eq!(hover["contents"]["kind"], kind);
        assert!(hover["contents"]["value"].as_str().unwrap().contains("How it looks"));
        assert_eq!(client.slice("main.tf", &hover["range"]), "colour");
    }
}

#[test]
fn completion_has_snippets_where_they_work_and_documentation_on_demand() {
    let text = THING.replace("colour = \"red\"", "");
    for ((_project, mut client), has_snippets) in [(rich(&text), true), (plain(&text), false)] {
        let item = labelled(&ask(&mut client, "completion", "\"a\" {\n  |"), "colour");
        let written = item["insertText"].as_str().or(item["textEdit"]["newText"].as_str()).unwrap();
        assert_eq!((written.contains('$'), item["insertTextFormat"] == 2), (has_snippets, has_snippets));
        assert_eq!(item["documentation"], Value::Null);
        assert!(client.request("completionItem/resolve", item)["documentation"].to_string().contains("How it looks"));
    }
}

#[test]
fn signature_help_marks_the_argument_at_the_cursor() {
    let text = "output \"o\" { value = split(\",\", \"a\") }\n";
    let offsets = json!({ "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } });
    let with_offsets = opened(text, json!({ "capabilities": { "textDocument": { "signatureHelp": offsets } } }));
    for ((_project, mut client), is_offsets) in [(with_offsets, true), (plain(text), false)] {
        let help = ask(&mut client, "signatureHelp", "\"|a\"");
        assert_eq!(help["activeParameter"], 1);
        assert_eq!(help["signatures"][0]["parameters"][1]["label"].is_array(), is_offsets);
    }
}

#[test]
fn definitions_are_links_where_they_work() {
    let (_project, mut client) = plain(CHILD);
    for feature in ["definition", "declaration"] {
        assert_eq!(ask(&mut client, feature, "var.si|ze")[0]["range"]["start"]["line"], 0);
    }
    let (_project, mut client) =
        opened(CHILD, json!({ "capabilities": { "textDocument": { "definition": { "linkSupport": true } } } }));
    let link = ask(&mut client, "definition", "var.si|ze")[0].clone();
    assert_eq!(client.slice("main.tf", &link["targetRange"]), CHILD.lines().next().unwrap());
}

#[test]
fn highlights_tell_the_declaration_from_its_uses() {
    let (_project, mut client) = rich(CHILD);
    let found = ask(&mut client, "documentHighlight", "var.si|ze");
    let mut found: Vec<_> = found
        .as_array()
        .unwrap()
        .iter()
        .map(|one| format!("{} {}", one["range"]["start"]["line"], one["kind"]))
        .collect();
    found.sort();
    assert_eq!(found, ["0 3", "1 2"]);
}

#[test]
fn references_and_rename_reach_callers_that_are_not_open_in_any_workspace_folder() {
    let caller = CALLER.replace("./child", "../../library/child");
    let project =
        Project::new(&[("library/child/main.tf", CHILD), ("live/a/main.tf", &caller), ("later/b/main.tf", &caller)]);
    let mut client = Client::spawn(&mut project.command(), project.root());
    let [library, live, later] =
        ["library", "live", "later"].map(|name| json!({ "uri": client.uri(name), "name": name }));
    client.initialize(json!({ "workspaceFolders": [library, live] }));
    client.open("library/child/main.tf");
    let mut params = client.at("library/child/main.tf", "var.si|ze");
    params["context"] = json!({ "includeDeclaration": false });
    let found = client.request("textDocument/references", params.clone());
    let mut files: Vec<_> = found.as_array().unwrap().iter().map(|found| client.file_of(&found["uri"])).collect();
    files.sort();
    assert_eq!(files, ["library/child/main.tf", "live/a/main.tf"]);

    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": [later], "removed": [] } }));
    let range = client.request("textDocument/prepareRename", params.clone());
    assert_eq!(client.slice("library/child/main.tf", &range), "size");
    params["newName"] = json!("mass");
    let edit = client.request("textDocument/rename", params.clone());
    client.apply(&edit);
    for file in ["live/a/main.tf", "later/b/main.tf"] {
        assert_eq!(project.read(file), caller.replace("size", "mass"));
    }
    params["newName"] = json!("not a name");
    assert_eq!(client.try_request("textDocument/rename", params).unwrap_err()["code"], -32803);
}

#[test]
fn symbols_are_nested_or_flat() {
    let (_project, mut client) = rich(THING);
    assert_eq!(
        client.request("textDocument/documentSymbol", client.document("main.tf"))[0]["children"][0]["name"],
        "colour"
    );
    let (_project, mut client) = plain(THING);
    let flat = client.request("textDocument/documentSymbol", client.document("main.tf"));
    assert_eq!([&flat[1]["name"], &flat[1]["containerName"]], [&json!("colour"), &flat[0]["name"]]);
}

#[test]
fn workspace_symbols_skip_what_is_installed_or_ignored() {
    let files = ["app/main.tf", "app/.terraform/modules/a/main.tf", "build/main.tf"]
        .map(|file| (file, "variable \"needle\" {}\n"));
    let project = Project::new(&files);
    project.write(".gitignore", "build/\n");
    let mut client = Client::start(&project);
    client.open_text("app/unsaved.tf", "variable \"needle_two\" {}\n");
    let found = client.request("workspace/symbol", json!({ "query": "needle" }));
    let files: Vec<_> =
        found.as_array().unwrap().iter().map(|found| client.file_of(&found["location"]["uri"])).collect();
    assert_eq!(files, ["app/main.tf", "app/unsaved.tf"]);
}

#[test]
fn a_module_source_is_a_link() {
    let project = Project::new(&[("main.tf", CALLER), ("child/main.tf", CHILD)]);
    let mut client = Client::start(&project);
    let links = client.request("textDocument/documentLink", client.document("main.tf"));
    assert_eq!(client.file_of(&links[0]["target"]), "child/main.tf");
}

#[test]
fn formatting_edits_only_what_differs() {
    let (_project, mut client) = rich("a {\nb = \"😀\"   # c\n}\n\nd {\ne = 1\n}\n");
    let mut params = client.document("main.tf");
    params["options"] = json!({ "tabSize": 8, "insertSpaces": false });
    params["range"] = json!({ "start": { "line": 5, "character": 0 }, "end": { "line": 5, "character": 5 } });
    let edits = client.request("textDocument/rangeFormatting", params.clone());
    client.apply_edits("main.tf", &edits);
    assert_eq!(client.text("main.tf"), "a {\nb = \"😀\"   # c\n}\n\nd {\n  e = 1\n}\n");
    let edits = client.request("textDocument/formatting", params);
    assert!(edits.as_array().unwrap().iter().all(|edit| edit["range"]["start"]["line"] == 1));
    client.apply_edits("main.tf", &edits);
    assert_eq!(client.text("main.tf"), "a {\n  b = \"😀\" # c\n}\n\nd {\n  e = 1\n}\n");
}

#[test]
fn semantic_tokens_are_relative_and_counted_in_the_agreed_unit() {
    let (_project, mut client) = rich("locals {\n  größe = [\"😀\", upper(\"a\")]\n}\n");
    let data: Vec<u64> = serde_json::from_value(
        client.request("textDocument/semanticTokens/full", client.document("main.tf"))["data"].take(),
    )
    .unwrap();
    let (mut line, mut column, mut words) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let range = json!({ "start": { "line": line, "character": column }, "end": { "line": line, "character": column + token[2] } });
        words.push(client.slice("main.tf", &range));
    }
    assert_eq!(words, ["locals", "größe", "upper"]);
}

#[test]
fn folds_and_selections_follow_the_tree() {
    let (_project, mut client) = rich(THING);
    assert_eq!(
        client.request("textDocument/foldingRange", client.document("main.tf"))[0],
        json!({ "startLine": 0, "endLine": 1 })
    );
    let mut params = client.at("main.tf", "col|our");
    params["positions"] = json!([params["position"]]);
    let selection = &client.request("textDocument/selectionRange", params)[0];
    assert_eq!(
        [selection, &selection["parent"]].map(|step| client.slice("main.tf", &step["range"])),
        ["colour", "colour = \"red\""]
    );
}
