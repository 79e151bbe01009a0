//! Code actions.

use serde_json::{Value, json};

use crate::client::{Client, capabilities};
use crate::support::Project;
use crate::{BROKEN, THING, schema};

const MAP: &str = "label = { a = \"é\" }";

fn with_maps() -> Project {
    let first = THING.replace("colour = \"red\"", MAP);
    let main = format!("{first}\nresource \"acme_thing\" \"b\" {{\n  {MAP}\n}}\n\n{BROKEN}");
    let other = format!("resource \"acme_thing\" \"c\" {{\n  {MAP}\n}}\n");
    let settings = "schemas = [\"schema.json\"]";
    Project::new(&[
        ("main.tf", &main),
        ("other.tf", &other),
        ("schema.json", &schema("colour")),
        ("tfshape.toml", settings),
    ])
}

fn titled<'a>(actions: &'a [Value], word: &str) -> &'a Value {
    let found = actions.iter().find(|action| action["title"].as_str().unwrap().to_lowercase().contains(word));
    found.unwrap_or_else(|| panic!("no action with `{word}` in {actions:#?}"))
}

#[test]
fn the_preferred_quick_fix_comes_first_and_mends_its_diagnostic() {
    for params in [json!({}), json!({ "capabilities": { "textDocument": capabilities()["textDocument"] } })] {
        let project = with_maps();
        let mut client = Client::start_with(&project, params);
        client.open("other.tf");
        let shown = client.diagnostics("other.tf");
        let action = client.code_actions("other.tf", "|  label", &["quickfix"]).remove(0);
        assert_eq!([&action["isPreferred"], &action["diagnostics"]], [&json!(true), &json!(shown)]);
        client.apply(&action["edit"]);
        client.expect("other.tf", &[]);
        assert!(client.text("other.tf").contains("  label {\n    key   = \"a\"\n    value = \"é\"\n  }\n"));
    }
}

#[test]
fn fix_all_does_to_its_file_what_the_command_does() {
    let project = with_maps();
    let mut client = Client::start(&project);
    client.open("main.tf");
    let other = project.read("other.tf");
    let actions = client.code_actions("main.tf", "|resource", &["source.fixAll"]);
    assert_eq!(actions.iter().map(|action| &action["kind"]).collect::<Vec<_>>(), ["source.fixAll.tfshape"]);
    client.apply(&actions[0]["edit"]);
    assert!(!client.text("main.tf").contains(MAP));
    assert_eq!(project.read("other.tf"), other);
    assert!(client.code_actions("main.tf", "|resource", &["source.fixAll.tfshape"]).is_empty());
    project.fix(&["main.tf"]);
    assert_eq!(client.text("main.tf"), project.read("main.tf"));
}

#[test]
fn a_diagnostic_can_be_ignored_in_place() {
    let project = Project::main(BROKEN);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let actions = client.code_actions("main.tf", "var.mis|sing", &[]);
    client.apply(&titled(&actions, "ignore")["edit"]);
    client.expect("main.tf", &[]);
    assert!(client.text("main.tf").contains("# tfshape-ignore: undeclared-reference\n"));
}

#[test]
fn refactorings_are_offered_by_kind() {
    let blocks =
        "label {\n    key   = \"a\"\n    value = local.x\n  }\n  label {\n    key   = \"b\"\n    value = \"y\"\n  }";
    let project = with_maps();
    project
        .write("other.tf", format!("locals {{\n  x = \"x\"\n}}\nresource \"acme_thing\" \"c\" {{\n  {blocks}\n}}\n"));
    let mut client = Client::start(&project);
    client.open("other.tf");
    assert_eq!(
        titled(&client.code_actions("other.tf", "la|bel", &["refactor"]), "dynamic")["kind"],
        "refactor.rewrite"
    );
    let inlines = client.code_actions("other.tf", "local.|x", &["refactor.inline"]);
    assert!(inlines.iter().all(|action| action["kind"] == "refactor.inline"));
    client.apply(&inlines[0]["edit"]);
    assert!(client.text("other.tf").contains("value = \"x\""));
}

#[test]
fn nothing_edits_an_installed_module() {
    let file = ".terraform/modules/child/main.tf";
    let project = Project::new(&[(file, "locals {\nx = 1\n}\noutput \"o\" { value = [local.x, var.missing] }\n")]);
    let mut client = Client::start(&project);
    client.open(file);
    assert_eq!(client.code_actions(file, "local.|x", &[]), [] as [Value; 0]);
    let mut params = client.at(file, "local.|x");
    params["newName"] = json!("y");
    params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
    assert!(
        client.try_request("textDocument/rename", params.clone()).unwrap_err()["message"]
            .to_string()
            .contains("installed")
    );
    assert_eq!(client.request("textDocument/formatting", params), Value::Null);
}
