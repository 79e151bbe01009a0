//! The language server over stdio, and the loading of workspaces that it shares with `tfshape check`.

mod client;
#[path = "../support/mod.rs"]
mod support;

mod actions;
mod diagnostics;
mod faults;
mod features;
mod fetching;
mod incremental;
mod installed_providers;
mod loading;
mod plans;
mod project_settings;
mod protocol;
mod settings;
mod terragrunt;
mod watching;

/// An `undeclared-reference` error on its first line.
const BROKEN: &str = "output \"o\" { value = var.missing }\n";
const SOUND: &str = "output \"o\" { value = 1 }\n";
/// Calls [`CHILD`] in the folder `child`.
const CALLER: &str = "module \"child\" {\n  source = \"./child\"\n  size   = 1\n}\n";
const CHILD: &str = "variable \"size\" { type = number }\noutput \"size\" { value = var.size }\n";

/// Uses the provider of [`schema`].
const THING: &str = r#"resource "acme_thing" "a" {
  colour = "red"
}
terraform {
  required_providers {
    acme = { source = "acme/acme" }
  }
}
"#;

/// A schema file whose one resource type takes one argument, and key/value blocks named `label`.
fn schema(argument: &str) -> String {
    let required = serde_json::json!({ "type": "string", "required": true });
    let thing = serde_json::json!({
        "attributes": {
            argument: { "type": "string", "optional": true, "description": "How it looks." },
            "shade": { "type": "string", "optional": true, "deprecated": true },
        },
        "block_types": { "label": { "nesting_mode": "list", "block": { "attributes": { "key": required, "value": required } } } },
    });
    let provider = serde_json::json!({
        "provider": { "version": 0, "block": {} },
        "resource_schemas": { "acme_thing": { "version": 0, "block": thing } },
    });
    serde_json::json!({ "format_version": "1.0", "provider_schemas": { "registry.terraform.io/acme/acme": provider } })
        .to_string()
}

/// A `modules.json` of keys, sources, versions and folders.
fn manifest(records: &[[&str; 4]]) -> String {
    let record = |[key, source, version, dir]: &[&str; 4]| serde_json::json!({ "Key": key, "Source": source, "Version": version, "Dir": dir });
    serde_json::json!({ "Modules": records.iter().map(record).collect::<Vec<_>>() }).to_string()
}
