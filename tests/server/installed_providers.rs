//! Real providers behind the server.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Project;

fn requiring(provider: &str, version: &str) -> String {
    format!(
        "terraform {{\n  required_providers {{\n    {provider} = {{ source = \"hashicorp/{provider}\", version = \"{version}\" }}\n  }}\n}}\n"
    )
}

fn is_progress(message: &Value, kind: &str) -> bool {
    message["method"] == "$/progress" && message["params"]["value"]["kind"] == kind
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn init_switches_to_the_installed_schema_with_progress() {
    // The bundle tells of no deprecation in a release older than its own.
    let main = "data \"azuread_application\" \"a\" {\n  application_id = uuid()\n}\n";
    let project = Project::new(&[("main.tf", main), ("versions.tf", &requiring("azuread", "2.53.0"))]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &[]);
    project.terraform_init();
    client.expect("main.tf", &["2 deprecated"]);
    client.take(|message| is_progress(message, "begin"));
    client.take(|message| is_progress(message, "end"));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn validators_follow_the_text_and_the_setting() {
    let main = "resource \"random_string\" \"a\" {\n  length = 0\n}\n";
    let project = Project::new(&[("main.tf", main), ("versions.tf", &requiring("random", ">= 3.0"))]);
    project.terraform_init();
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &["2 provider-validation"]);

    // The answer moves with its block at once, and is gone at once when the block changes.
    client.splice("main.tf", 0..0, "\n");
    assert_eq!(client.diagnostics("main.tf")[0]["range"]["start"]["line"], 2);
    client.replace("main.tf", "0", "8");
    assert_eq!(client.diagnostics("main.tf"), [] as [Value; 0]);

    client.replace("main.tf", "8", "0\n  upper  = false");
    client.expect("main.tf", &["3 provider-validation"]);
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "tfshape": { "runProviders": false } } }));
    client.expect("main.tf", &[]);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn validators_are_given_the_values_of_each_instance() {
    let main = "variable \"n\" {}\nresource \"random_string\" \"a\" {\n  length = var.n\n}\n";
    let versions = requiring("random", ">= 3.0");
    let project = Project::new(&[("main.tf", main), ("versions.tf", &versions), ("terraform.tfvars", "n = 0\n")]);
    project.terraform_init();
    let mut client = Client::start(&project);
    client.open("terraform.tfvars");
    client.expect("main.tf", &["3 provider-validation"]);
    client.replace("terraform.tfvars", "0", "8");
    client.expect("main.tf", &[]);
}
