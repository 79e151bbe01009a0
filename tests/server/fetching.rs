//! Modules that are fetched, from the editor or beside it.

use serde_json::{Value, json};

use crate::CHILD;
use crate::client::Client;
use crate::support::remote::{git_source, repository_of, with_lab};
use crate::support::{Project, Run};

fn caller(source: &str) -> String {
    format!("module \"child\" {{\n  source = \"{source}\"\n  size   = 1\n  sise   = 1\n}}\n")
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_code_action_fetches_a_call_that_is_not_saved_yet() {
    let (package, project) = (repository_of(&[("main.tf", CHILD)]), Project::main(""));
    let mut client = Client::spawn(&mut with_lab(&project, ""), project.root());
    client.initialize(json!({}));
    client.open_text("main.tf", &caller(&git_source(&package, "")));
    let document = json!({ "textDocument": { "uri": client.uri("main.tf") } });
    assert_eq!(client.request("tfshape/schemas", document.clone())["unchecked"][0], "Not checked: 1 of 1 module call.");

    let command = client.code_actions("main.tf", "si|ze", &["quickfix"])[0]["command"].take();
    client.request("workspace/executeCommand", command);
    let said = client.take(|message| message["method"] == "window/showMessage");
    assert_eq!(said["params"]["message"], "tfshape: Fetched 1 module and 0 provider schemas.");
    client.expect("main.tf", &["4 unknown-argument"]);
    assert_eq!(client.request("tfshape/schemas", document)["unchecked"], json!([]));
    let mut ask = |method: &str, marked: &str| {
        let at = client.at("main.tf", marked);
        client.request(&format!("textDocument/{method}"), at).to_string()
    };
    assert!(ask("hover", "si|ze").contains("number"));
    assert!(ask("definition", "si|ze").contains("/cache/"));
    client.replace("main.tf", "size   = 1", "");
    let at = client.at("main.tf", "\n  |\n");
    assert!(client.request("textDocument/completion", at).to_string().contains("\"size\""));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_fetch_on_the_command_line_shows_in_an_open_editor() {
    let package = repository_of(&[("main.tf", CHILD)]);
    let pet = "resource \"random_pet\" \"a\" { length = 1 }\nresource \"random_pet\" \"b\" { lenght = 1 }\n";
    let project = Project::main(&(caller(&git_source(&package, "")) + pet));
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &["7 unknown-argument"]);
    Run::of(with_lab(&project, "").arg("fetch")).expect_status(0);
    // Only the exact schema makes the second an error.
    let errors = |shown: &Vec<Value>| shown.iter().filter(|it| it["severity"] == 1).count();
    client.wait(|client| client.shown("main.tf").map(errors) == Some(2));
    let at = client.at("main.tf", "len|gth");
    assert!(client.request("textDocument/hover", at).to_string().contains("in words"));
}

#[test]
fn nothing_is_fetched_where_no_provider_may_be_run() {
    let project = Project::main(&caller("git::file:///nowhere"));
    let mut client = Client::start_with(&project, json!({ "initializationOptions": { "runProviders": false } }));
    client.open("main.tf");
    assert_eq!(client.code_actions("main.tf", "si|ze", &["quickfix"]).len(), 0);
    client.request("workspace/executeCommand", json!({ "command": "tfshape.fetch" }));
    let said = client.take(|message| message["method"] == "window/showMessage");
    assert!(said["params"]["message"].as_str().unwrap().contains("Nothing is fetched"), "{said}");
}
