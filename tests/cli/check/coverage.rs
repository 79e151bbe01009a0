//! What `check` says that it has not checked.

use serde_json::{Value, json};

use crate::project_with;
use crate::support::{Project, briefs};

fn coverage(project: &Project, paths: &[&str]) -> Value {
    project.run(&[&["check", "--format", "json"], paths].concat()).json()["coverage"].take()
}

/// "blocks acme/shop 2 tfshape fetch"
fn gaps(coverage: &Value) -> Vec<String> {
    let brief = |gap: &Value| format!("{} {} {} {}", gap["kind"], gap["subject"], gap["count"], gap["command"]);
    coverage["gaps"].as_array().unwrap().iter().map(|gap| brief(gap).replace('"', "")).collect()
}

fn with_gaps() -> Project {
    let main = r#"
variable "size" {}
provider "shop" { town = "a" }
resource "shop_shelf" "a" {}
resource "terraform_data" "a" {}
module "far" { source = "git::https://me:sesame@127.0.0.1/far.git" }
module "near" { source = "./near" }
"#;
    let project = project_with("acme/shop", "1.0.0", main);
    project.write("near/main.tf", "");
    project.write("terraform.tfvars", "size = 1\n");
    project.write("backend.tfvars", "bucket = \"a\"\nkey = \"b\"\n");
    project.write("other/stray.tfvars", "a = 1\nb = 2\nc = 3\n");
    project
}

#[test]
fn skipped_blocks_calls_and_value_files_are_counted() {
    let found = coverage(&with_gaps(), &[]);
    let counts =
        ["blocks", "calls", "value_files"].map(|kind| (found[kind]["checked"].clone(), found[kind]["total"].clone()));
    assert_eq!(json!(counts), json!([[1, 3], [1, 2], [1, 2]]));
    let wanted = [
        "blocks acme/shop 2 tfshape fetch",
        "calls git::https://***@127.0.0.1/far.git 1 tfshape fetch",
        "value_files stray.tfvars 1 tfshape check --var-file FILE DIR",
    ];
    assert_eq!(gaps(&found), wanted);
    assert_eq!(found["gaps"][0]["items"][0], json!({ "filename": "main.tf", "address": "shop_shelf.a" }));
    assert_eq!(gaps(&coverage(&with_gaps(), &["versions.tf"])), [""; 0]);
}

#[test]
fn every_format_tells_and_only_the_flag_fails() {
    let project = with_gaps();
    for format in ["text", "github", "sarif"] {
        let said = project.run(&["check", "--format", format]).expect_status(0).stdout;
        assert!(said.contains("Not checked: 2 of 3 blocks, 1 of 2 module calls, 1 of 2 value files."), "{said}");
    }
    let said = project.run(&["check", "--deny-unchecked"]).expect_status(1).stdout;
    assert!(said.starts_with("Found no problems in 2 modules.\n"), "{said}");
    assert_eq!(
        project.run(&["check", "--deny-unchecked", "near"]).expect_status(0).stdout,
        "Found no problems in 1 module.\n"
    );
}

#[test]
fn code_past_a_limit_is_a_gap_even_if_its_warning_is_off() {
    let deep = format!("output \"a\" {{ value = {}1{} }}\n", "[".repeat(300), "]".repeat(300));
    let project = Project::new(&[("main.tf", &deep), ("tfshape.toml", "[severity]\nlimit-exceeded = \"off\"\n")]);
    assert_eq!(gaps(&coverage(&project, &[])), ["files main.tf 1 null"]);
    project.run(&["check", "--deny-unchecked"]).expect_status(1);
    project.write("tfshape.toml", "exclude = [\"main.tf\"]\n");
    project.write("other.tf", "");
    project.run(&["check", "--deny-unchecked"]).expect_status(0);
}

#[test]
fn a_type_that_only_the_bundle_lacks_is_a_gap() {
    let project = Project::main("resource \"random_newcomer\" \"a\" {}\nresource \"random_pet\" \"a\" {}\n");
    assert_eq!(gaps(&coverage(&project, &[])), ["blocks hashicorp/random 1 tfshape fetch"]);
}

#[test]
fn an_argument_that_a_newer_release_may_have_is_a_gap() {
    let block = |name: &str, argument: &str| format!("resource \"random_pet\" \"{name}\" {{ {argument} = 1 }}\n");
    let main = [block("sound", "length"), block("new", "colour"), block("misspelt", "lenght")].concat();
    let project = project_with("hashicorp/random", "3.99.0", &main);
    assert_eq!(project.check(&[]).len(), 1);
    let found = coverage(&project, &[]);
    assert_eq!(gaps(&found), ["blocks hashicorp/random 1 tfshape fetch"]);
    assert_eq!(found["gaps"][0]["items"][0]["address"], "random_pet.new");
}

#[test]
fn what_is_skipped_of_stacks_and_queries_is_counted() {
    let stack = r#"
component "written" { source = "./a" }
component "computed" {
  source = "./a"
  inputs = merge({})
}
stack "other" { source = "acme/other/stack" }
"#;
    let query = "list \"shop_shelf\" \"all\" { provider = shop }\n";
    let files = [("a.tfcomponent.hcl", stack), ("a/main.tf", ""), ("a/a.tfquery.hcl", query), ("a/b.tfstack.hcl", "")];
    let wanted = [
        "blocks shop 1 null",
        "calls component.computed 1 null",
        "calls stack.other 1 null",
        "files b.tfstack.hcl 1 null",
    ];
    let mut found = gaps(&coverage(&Project::new(&files), &[]));
    found.sort();
    assert_eq!(found, wanted);
}

#[test]
fn the_source_of_a_unit_counts_as_a_call() {
    let unit = |source: &str| format!("terraform {{\n  source = {source}\n}}\n");
    let project = Project::new(&[
        ("module/main.tf", ""),
        ("near/terragrunt.hcl", &unit("\"../module\"")),
        ("far/terragrunt.hcl", &unit("\"tfr:///acme/net/any?version=1.0.0\"")),
        ("far/own.tf", ""),
        ("hidden/terragrunt.hcl", &unit("get_env(\"SOURCE\")")),
    ]);
    let found = coverage(&project, &[]);
    assert_eq!(found["calls"], json!({ "checked": 1, "total": 3 }));
    assert_eq!(gaps(&found), ["calls acme/net/any 1.0.0 1 tfshape fetch", "calls hidden 1 null"]);
}

#[test]
fn the_members_of_a_named_stack_are_checked_wherever_they_lie() {
    let project = Project::committed(&[
        ("live/terragrunt.stack.hcl", "unit \"a\" {\n source = \"../a\"\n path = \"a\"\n values = { size = [1] }\n}\n"),
        ("a/terragrunt.hcl", "inputs = { size = values.size }\n"),
        ("a/main.tf", "variable \"size\" { type = number }\n"),
    ]);
    assert_eq!(briefs(&project.check(&["live"])), ["a/terragrunt.hcl:1 error type-mismatch"]);
}

#[test]
fn units_that_are_not_read_in_full_are_gaps() {
    let generate = "generate \"a\" {\n path = \"a.tf\"\n if_exists = \"overwrite\"\n contents = run_cmd(\"echo\")\n}\n";
    let project = Project::new(&[("a/main.tf", ""), ("a/terragrunt.hcl", generate), ("b/terragrunt.hcl.json", "{}")]);
    assert_eq!(gaps(&coverage(&project, &[])), ["files terragrunt.hcl.json 1 null", "files terragrunt.hcl 1 null"]);
}

#[test]
fn what_is_not_read_of_terragrunt_is_a_gap_and_no_error() {
    const REPEATED: &str = r#"dependency "a" {
  expansion { for_each = toset(["a"]) }
  config_path = "../${each.key}"
}
inputs = { v = dependency.a["a"].outputs.x }
"#;
    const MODULE: (&str, &str) = ("b/main.tf", "variable \"v\" { default = 1 }\n");
    let reading = ("b/terragrunt.hcl", "inputs = { v = dependency.a.outputs.x }\n");
    let including = ("b/terragrunt.hcl", "include { path = find_in_parent_folders() }\n");
    let cases: [(&[_], &str); 5] = [
        (&[MODULE, ("b/terragrunt.hcl", REPEATED)], "`expansion` and `autoinclude` are not read"),
        (&[MODULE, reading, ("b/terragrunt.autoinclude.hcl", "")], "`expansion` and `autoinclude` are not read"),
        (&[("b/terragrunt.hcl.json", "{}")], "a unit in JSON"),
        (&[("b/main.tf", "locals { a = local.generated }\n"), ("b/terragrunt.hcl.json", "{}")], "a unit in JSON"),
        (&[MODULE, including, ("terragrunt.hcl.json", "{}")], "a unit in JSON"),
    ];
    for (files, reason) in cases {
        let project = Project::new(files);
        let run = project.run(&["check"]).expect_status(0);
        assert!(run.stdout.starts_with("Found no problems") && run.stdout.contains(reason), "{run}");
    }
}

#[test]
fn a_template_whose_path_nothing_knows_is_a_gap() {
    let module = "variable \"a\" {}\noutput \"a\" { value = templatefile(\"${path.module}/${var.a}.tftpl\", {}) }\n";
    let constant = "output \"b\" { value = templatefile(\"${path.module}/one.tftpl\", {}) }\n";
    let project = Project::new(&[("m/main.tf", module), ("m/more.tf", constant), ("m/one.tftpl", "text")]);
    assert_eq!(gaps(&coverage(&project, &[])), ["files main.tf 1 null"]);
    project.write("main.tf", "module \"m\" {\n  source = \"./m\"\n  a      = \"one\"\n}\n");
    assert_eq!(gaps(&coverage(&project, &[])), [""; 0]);
    project.write("unit/main.tf", "");
    project.write("unit/terragrunt.hcl", "inputs = { a = templatefile(get_env(\"A\"), {}) }\n");
    assert_eq!(gaps(&coverage(&project, &[])), ["files terragrunt.hcl 1 null"]);
}
