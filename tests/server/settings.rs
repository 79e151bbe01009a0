//! The editor's settings.

use serde_json::json;

use crate::client::{Client, capabilities};
use crate::support::Project;
use crate::{THING, schema};

fn project() -> Project {
    Project::new(&[("main.tf", THING), ("old.json", &schema("hue")), ("new.json", &schema("colour"))])
}

#[test]
fn the_section_overrides_the_initialization_options_without_a_restart() {
    let project = project();
    let options =
        json!({ "schemas": ["old.json"], "indexing": { "ignorePaths": [] }, "terraform": { "path": "tofu" } });
    let mut client = Client::start_with(&project, json!({ "initializationOptions": options }));
    client.open("main.tf");
    client.expect("main.tf", &["2 unknown-argument"]);
    client.section = json!({ "schemas": [project.path("new.json")] });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": null }));
    client.expect("main.tf", &[]);
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "tfshape": {} } }));
    client.expect("main.tf", &["2 unknown-argument"]);
    assert!(client.received.iter().all(|message| message["method"] != "window/showMessage"));
}

#[test]
fn a_wrong_setting_and_a_damaged_schema_file_are_named() {
    let project = project();
    project.write("damaged.json", "{");
    let options = json!({ "schemas": ["damaged.json", "old.json"], "runProviders": "no" });
    let mut client = Client::start_with(&project, json!({ "initializationOptions": options }));
    client.open("main.tf");
    for name in ["`runProviders`", "damaged.json"] {
        client.take(|message| message["params"]["message"].as_str().is_some_and(|text| text.contains(name)));
    }
    client.expect("main.tf", &["2 unknown-argument"]);
}

#[test]
fn inlay_hints_and_the_lens_are_switches() {
    let project = Project::main("locals {\n  names = split(\",\", \"a\")\n}\noutput \"o\" { value = local.names }\n");
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.take(|message| message["method"] == "workspace/configuration");
    let mut params = client.document("main.tf");
    params["range"] = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9, "character": 0 } });
    assert_eq!(
        client.request("textDocument/inlayHint", params.clone())[0]["position"],
        json!({ "line": 1, "character": 7 })
    );
    assert_eq!(client.request("textDocument/codeLens", params.clone()), json!([]));

    client.section = json!({ "inlayHints": false, "referenceLens": true });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": null }));
    // Hints are refreshed after any change, so only this tells that the settings have arrived.
    client.take(|message| message["method"] == "workspace/codeLens/refresh");
    assert_eq!(client.request("textDocument/inlayHint", params.clone()), json!([]));
    assert_eq!(client.request("textDocument/codeLens", params)[0]["command"]["title"], "1 reference");
}

#[test]
fn the_client_can_learn_where_each_schema_came_from() {
    let project = project();
    let mut capabilities = capabilities();
    capabilities["experimental"] = json!({ "tfshapeSchemas": true });
    let mut client = Client::start_with(&project, json!({ "capabilities": capabilities }));
    client.open("main.tf");
    client.take(|message| message["method"] == "tfshape/schemasChanged");
    assert_eq!(client.request("tfshape/schemas", client.document("main.tf"))["providers"][0]["trust"], "none");

    client
        .notify("workspace/didChangeConfiguration", json!({ "settings": { "tfshape": { "schemas": ["new.json"] } } }));
    client.take(|message| message["method"] == "tfshape/schemasChanged");
    let provider = &client.request("tfshape/schemas", client.document("main.tf"))["providers"][0];
    assert_eq!([&provider["name"], &provider["address"], &provider["trust"]], ["acme", "acme/acme", "exact"]);
    assert!(provider["origin"].as_str().unwrap().contains("new.json"));
}

#[test]
fn a_template_whose_path_no_plan_knows_is_said_to_be_unchecked() {
    let unchecked = |values: &str| {
        let main = "variable \"a\" {}\noutput \"a\" { value = templatefile(\"${var.a}.tftpl\", {}) }\n";
        let project = Project::new(&[("main.tf", main), ("terraform.tfvars", values), ("one.tftpl", "text")]);
        let mut client = Client::start(&project);
        client.open("main.tf");
        client.request("tfshape/schemas", client.document("main.tf"))["unchecked"].get(0).cloned()
    };
    assert_eq!([unchecked(""), unchecked("a = \"one\"\n")], [Some(json!("Not checked: 1 file.")), None]);
}
