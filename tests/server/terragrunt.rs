//! The diagnostics of Terragrunt's files, as these and the files that they rest on change.

use crate::client::Client;
use crate::plans::expect_lines;
use crate::support::Project;

const UNIT: &str = r#"include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "../modules//app" }
dependency "store" { config_path = "../store" }
inputs = {
  size   = 1
  bucket = dependency.store.outputs.bucket
}
"#;
const MODULE: &str = r#"variable "size" { type = number }
variable "bucket" { type = string }
output "region" { value = var.region }
output "name" { value = ["none", "one"][var.size] }
"#;
const ROOT: &str = r#"generate "shared" {
  path      = "shared.tf"
  if_exists = "overwrite"
  contents  = "variable \"region\" { type = string }"
}
inputs = { region = "north" }
"#;

fn project() -> Project {
    Project::new(&[
        ("root.hcl", ROOT),
        ("app/terragrunt.hcl", UNIT),
        ("modules/app/main.tf", MODULE),
        ("store/terragrunt.hcl", ""),
        ("store/main.tf", "output \"bucket\" { value = \"crates\" }\n"),
    ])
}

#[test]
fn a_unit_follows_keystrokes_in_itself_its_module_and_its_dependency() {
    let project = project();
    let mut client = Client::start(&project);
    client.open("app/terragrunt.hcl");
    for (file, old, new, line) in [
        ("app/terragrunt.hcl", "= 1", "= []", 5),
        ("app/terragrunt.hcl", "//app", "//none", 2),
        ("modules/app/main.tf", "type = number", "type = list(any)", 5),
        ("store/main.tf", "\"bucket\"", "\"name\"", 6),
    ] {
        if file != "app/terragrunt.hcl" {
            client.open(file);
        }
        client.replace(file, old, new);
        expect_lines(&mut client, "app/terragrunt.hcl", &[line]);
        client.replace(file, new, old);
        expect_lines(&mut client, "app/terragrunt.hcl", &[]);
    }
}

#[test]
fn a_unit_follows_the_disk() {
    let project = project();
    let mut client = Client::start(&project);
    client.open("app/terragrunt.hcl");
    expect_lines(&mut client, "app/terragrunt.hcl", &[]);
    project.write("root.hcl", ROOT.replace("region = ", "other = "));
    expect_lines(&mut client, "app/terragrunt.hcl", &[4]);
    project.write("store/main.tf", "output \"name\" { value = 1 }\n");
    expect_lines(&mut client, "app/terragrunt.hcl", &[4, 6]);
}

#[test]
fn a_module_follows_what_is_generated_and_what_it_is_given() {
    let project = project();
    let mut client = Client::start(&project);
    for file in ["modules/app/main.tf", "root.hcl", "app/terragrunt.hcl"] {
        client.open(file);
    }
    client.replace("app/terragrunt.hcl", "= 1", "= 2");
    expect_lines(&mut client, "modules/app/main.tf", &[4]);
    client.replace("root.hcl", "\\\"region", "\\\"other");
    expect_lines(&mut client, "modules/app/main.tf", &[3, 4]);
}

#[test]
fn an_included_file_shows_what_fails_in_any_of_its_units() {
    let project = project();
    project.write("web/terragrunt.hcl", UNIT.lines().next().unwrap());
    project.write("web/main.tf", "variable \"port\" {\n  type    = number\n  default = 1\n}\n");
    let mut client = Client::start(&project);
    client.open("root.hcl");
    client.replace("root.hcl", "\"north\"", "\"north\", port = []");
    expect_lines(&mut client, "root.hcl", &[6]);
    client.replace("root.hcl", "[]", "80");
    expect_lines(&mut client, "root.hcl", &[]);
}

#[test]
fn a_quick_fix_mends_a_unit() {
    let project = project();
    project.write("app/terragrunt.hcl", UNIT.replace("outputs.bucket", "outputs.buckets"));
    let mut client = Client::start(&project);
    client.open("app/terragrunt.hcl");
    let actions = client.code_actions("app/terragrunt.hcl", "outputs.buck|ets", &["quickfix"]);
    client.apply(&actions[0]["edit"]);
    assert_eq!(client.text("app/terragrunt.hcl"), UNIT);
}
