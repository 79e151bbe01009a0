//! `tfshape preview`, and the environments of `check`.

use serde_json::{Value, json};

use crate::assert_refused;
use crate::support::{Project, Run, briefs};

const ECHO: &str = "variable \"v\" {\n  default = \"default\"\n}\noutput \"v\" {\n  value = var.v\n}\n";

#[track_caller]
fn preview(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["preview", "--format", "json"], arguments].concat()).expect_status(0).json()
}

fn output(plan: &Value, name: &str) -> Value {
    plan["output_changes"][name]["after"].clone()
}

fn addresses(plan: &Value, list: &str) -> Vec<String> {
    plan[list].as_array().unwrap().iter().map(|it| it["address"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_instance_is_planned_in_the_shape_of_terraform_show() {
    let root = r#"
module "pair" {
  for_each = { "a b" = 2 }
  source   = "./pair"
  size     = each.value
}
resource "terraform_data" "all" {
  input = { names = module.pair["a b"].names, id = module.pair["a b"].id }
}"#;
    let pair = r#"
variable "size" {}
resource "terraform_data" "one" {
  count = var.size
  input = "${path.module}/${count.index}"
}
output "names" { value = terraform_data.one[*].input }
output "id" { value = terraform_data.one[0].id }"#;
    let plan = preview(&Project::new(&[("main.tf", root), ("pair/main.tf", pair)]), &[]);
    let inner = |index| format!("module.pair[\"a b\"].terraform_data.one[{index}]");
    assert_eq!(addresses(&plan, "resource_changes"), ["terraform_data.all".to_owned(), inner(0), inner(1)]);
    let (all, second) = (&plan["resource_changes"][0]["change"], &plan["resource_changes"][2]);
    assert_eq!((&all["actions"], &all["before"]), (&json!(["create"]), &Value::Null));
    assert_eq!(all["after"]["input"], json!({ "names": ["pair/0", "pair/1"] }));
    assert_eq!(all["after_unknown"]["input"], json!({ "id": true, "names": [false, false] }));
    assert_eq!(
        [&second["mode"], &second["type"], &second["name"], &second["index"], &second["module_address"]],
        [&json!("managed"), &json!("terraform_data"), &json!("one"), &json!(1), &json!("module.pair[\"a b\"]")]
    );
}

#[test]
fn values_are_taken_in_terraforms_order() {
    let project = Project::main(ECHO);
    let value = |arguments: &[&str]| {
        let mut command = project.command();
        command.env("TF_VAR_v", "environment").env("TF_VAR_other", "x").args(["preview", "--format", "json"]);
        output(&Run::of(command.args(arguments)).expect_status(0).json(), "v")
    };
    assert_eq!(output(&preview(&project, &[]), "v"), "default");
    assert_eq!(value(&[]), "environment");
    project.write("named.tfvars", "v = \"named\"\n");
    for name in ["terraform.tfvars", "a.auto.tfvars", "b.auto.tfvars"] {
        project.write(name, format!("v = \"{name}\"\n"));
        assert_eq!(value(&[]), name);
    }
    assert_eq!(value(&["--var", "v=a=b", "--var-file", "named.tfvars"]), "named");
    assert_eq!(value(&["--var-file", "named.tfvars", "--var", "v=a=b"]), "a=b");
}

#[test]
fn text_is_an_expression_only_for_a_variable_of_a_complex_type() {
    let project = Project::main(
        "variable \"bare\" {}\nvariable \"list\" { type = list(number) }\noutput \"o\" { value = [var.bare, var.list] }\n",
    );
    let plan = preview(&project, &["--var", "bare=[1]", "--var", "list=[1, \"2\"]"]);
    assert_eq!(output(&plan, "o"), json!(["[1]", [1, 2]]));
    let found = project.run(&["preview", "--format", "json", "--var", "list=x"]).expect_status(1).diagnostics();
    assert_eq!(briefs(&found), ["main.tf:1 error missing-argument", "main.tf:2 error type-mismatch"]);
    assert_refused(project.run(&["preview", "--var", "lsit=[]"]), "lsit");
    assert_refused(project.run(&["preview", "absent"]), "absent");
}

#[test]
fn an_environment_brings_its_files_and_its_workspace() {
    let settings = "[environments.live]\nvar-files = [\"live.tfvars\"]\nworkspace = \"blue\"\n\
                    [environments.test]\nvar-files = [\"test.tfvars\"]\n";
    let main = format!("{ECHO}output \"w\" {{\n  value = {{ live = terraform.workspace }}[var.v]\n}}\n");
    let values = [("live.tfvars", "v = \"live\"\n"), ("test.tfvars", "v = \"test\"\nstray = 1\n")];
    let project = Project::new(&[("main.tf", &main), ("tfshape.toml", settings), values[0], values[1]]);
    assert_eq!(output(&preview(&project, &["--env", "live"]), "w"), "blue");
    assert_eq!(output(&preview(&project, &["--env", "live", "--workspace", "green"]), "w"), "green");
    assert_refused(project.run(&["preview", "--env", "prod"]), "`live` and `test`");

    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["main.tf:8 error invalid-index", "test.tfvars:2 warning undeclared-variable"]);
    assert!(found[0].detail.contains("the environment `test`"), "{found:?}");
    assert_eq!(briefs(&project.check(&["test.tfvars"])), briefs(&found));
    assert_eq!(project.check(&["--env", "live"]), []);
    assert_refused(project.run(&["check", "--env", "prod"]), "`live` and `test`");
}

#[test]
fn the_two_kinds_of_unknown_are_told_apart() {
    let project = Project::main(
        r#"
data "terraform_remote_state" "other" { backend = "local" }
resource "terraform_data" "a" { input = data.terraform_remote_state.other.outputs.name }
resource "terraform_data" "b" { count = data.terraform_remote_state.other.outputs.size }
module "remote" { source = "example/network/aws" }
"#,
    );
    let text = project.run(&["preview"]).expect_status(0).stdout;
    for line in
        ["+ id     = (known after apply)", "+ input  = (not known offline)", "1 to add, and 2 blocks not expanded"]
    {
        assert!(text.contains(line), "{text}");
    }
    let plan = preview(&project, &[]);
    assert_eq!(addresses(&plan, "unexpanded"), ["terraform_data.b", "module.remote"]);
    let change = &plan["resource_changes"][0]["change"];
    assert_eq!((&change["after_unknown"]["id"], &change["after_unknown_offline"]["id"]), (&json!(true), &Value::Null));
    assert_eq!(change["after_unknown_offline"]["input"], true);
}

#[test]
fn what_is_known_after_apply_fails_a_plan_from_nothing() {
    let main = "resource \"terraform_data\" \"a\" {}\nresource \"terraform_data\" \"b\" { for_each = toset([terraform_data.a.id]) }\n";
    let found = Project::main(main).run(&["preview", "--format", "json"]).expect_status(1).diagnostics();
    assert_eq!(briefs(&found), ["main.tf:2 error known-after-apply"]);
}

#[test]
fn no_secret_is_printed() {
    let main = r#"
variable "key" { sensitive = true }
variable "keys" {
  type      = map(string)
  sensitive = true
}
resource "terraform_data" "direct" { input = { plain = "shown", secret = upper(var.key), whole = var.keys } }
resource "terraform_data" "looped" { input = [for name, key in var.keys : "${name}${key}"] }
resource "terraform_data" "rendered" { input = templatefile("t.tftpl", { key = var.key }) }
resource "aws_db_instance" "by_schema" {
  instance_class = "small"
  password       = "opensesame"
}
resource "aws_security_group" "generated" {
  dynamic "ingress" {
    for_each = var.keys
    content {
      description = ingress.key
      from_port   = 1
      to_port     = 1
      protocol    = "tcp"
    }
  }
}
resource "unheard_of" "no_schema" { token = "opensesame" }
output "key" {
  value     = "opensesame"
  sensitive = true
}
"#;
    let values = "key = \"opensesame\"\nkeys = { opensesame = \"opensesame\" }\n";
    let project = Project::new(&[("main.tf", main), ("terraform.tfvars", values), ("t.tftpl", "a ${key}")]);
    for format in ["text", "json"] {
        let run = project.run(&["preview", "--format", format]).expect_status(0);
        assert!(run.stdout.contains("shown") && !run.to_string().to_lowercase().contains("sesame"), "{run}");
    }
    let plan = preview(&project, &[]);
    let direct = plan["resource_changes"].as_array().unwrap().iter().find(|it| it["name"] == "direct").unwrap();
    assert_eq!(direct["change"]["after"]["input"], json!({ "plain": "shown", "secret": null, "whole": null }));
    assert_eq!(direct["change"]["after_sensitive"]["input"], json!({ "secret": true, "whole": true }));
}

#[test]
fn the_input_that_a_failing_secret_came_from_is_not_quoted() {
    let child = "variable \"key\" {\n sensitive = true\n validation {\n condition = var.key == \"\"\n error_message = \"No.\"\n}\n}\n";
    let call = |key: &str| format!("module \"m\" {{\n source = \"./m\"\n key = {key}\n}}\n");
    let output = |value: &str| format!("output \"o\" {{\n sensitive = true\n value = {value}\n}}\n");
    for main in [
        call("var.plain"),
        call("jsondecode(file(\"a.json\")).key"),
        output("jsondecode(file(\"a.json\")).list[0]"),
        output("yamldecode(sensitive(file(\"broken.yaml\")))"),
    ] {
        let project = Project::new(&[
            ("main.tf", &format!("variable \"plain\" {{}}\n{main}")),
            ("m/main.tf", child),
            ("terraform.tfvars", "plain = \"opensesame\"\n"),
            ("a.json", r#"{ "key": "opensesame", "list": [] }"#),
            ("broken.yaml", "key: [opensesame"),
        ]);
        for format in ["text", "json"] {
            let run = project.run(&["check", "--format", format]).expect_status(1);
            assert!(!run.to_string().contains("sesame"), "{run}");
        }
    }
}

#[cfg(unix)]
#[test]
fn only_the_files_of_the_project_are_read() {
    let project = Project::new(&[("app/.gitignore", "*.env\n"), ("app/own.txt", "shown"), ("app/a.env", "opensesame")]);
    project.write("outside.txt", "opensesame");
    project.write("app/.git/config", "opensesame");
    std::os::unix::fs::symlink("../outside.txt", project.path("app/link.txt")).unwrap();
    std::os::unix::fs::symlink("..", project.path("app/up")).unwrap();
    let outside = project.path("outside.txt").display().to_string();
    let paths =
        ["own.txt", "../outside.txt", &outside, "link.txt", "up/outside.txt", "a.env", ".git/config", "../none"];
    let reads = |path: &str| format!("[file({path:?}), templatefile({path:?}, {{}}), filebase64({path:?})],\n");
    let reads: String = paths.into_iter().map(reads).collect();
    let lists = "output \"lists\" { value = [fileset(\"..\", \"*\"), fileset(\".\", \"**\")] }\n";
    project.write("app/main.tf", format!("output \"o\" {{\n value = [\n{reads}]\n}}\n{lists}"));
    let plan = preview(&project, &["app"]);
    let mut wanted = vec![json!([null, null, null]); paths.len()];
    wanted[0] = json!(["shown", "shown", "c2hvd24="]);
    assert_eq!((output(&plan, "o"), output(&plan, "lists")), (json!(wanted), json!([null, null])));
}

#[test]
fn a_finding_points_at_the_input_that_caused_it() {
    let main = "variable \"sites\" {}\nlocals {\n  more = yamldecode(file(\"more.yaml\"))\n}\n\
                output \"a\" { value = [for site in var.sites : site.port] }\n\
                output \"b\" { value = [for site in local.more.sites : site.port] }\n";
    let values = "sites = [\n  { port = 1 },\n  { host = \"a\" },\n]\n";
    let more = "other: { sites: [1] }\nsites:\n  - port: 1\n  - host: a\n";
    let project = Project::new(&[("main.tf", main), ("terraform.tfvars", values), ("more.yaml", more)]);
    let report = project.run(&["check", "--format", "json"]).expect_status(1).json();
    let cause = |at: usize| {
        let range = &report["diagnostics"][at]["related"][0]["range"];
        (range["filename"].as_str().unwrap(), range["start"]["line"].as_u64().unwrap())
    };
    assert_eq!([cause(0), cause(1)], [("terraform.tfvars", 3), ("more.yaml", 4)]);
}

#[test]
fn a_failure_in_an_installed_module_is_shown_on_the_users_input() {
    let listed =
        r#"{"Modules":[{"Key":"net","Source":"git::https://example.com/net.git","Dir":".terraform/modules/net"}]}"#;
    let project = Project::new(&[
        ("main.tf", "module \"net\" {\n  source = \"git::https://example.com/net.git\"\n  zones  = []\n}\n"),
        (".terraform/modules/modules.json", listed),
        (".terraform/modules/net/first.tftpl", "${zones[0]}"),
        (
            ".terraform/modules/net/main.tf",
            "variable \"zones\" {}\noutput \"o\" { value = templatefile(\"${path.module}/first.tftpl\", { zones = var.zones }) }\n",
        ),
    ]);
    assert_eq!(briefs(&project.check(&[])), ["main.tf:3 error template-file"]);
}

#[test]
fn a_finding_in_a_child_names_the_roots_that_have_it() {
    let call = |zones: &str| format!("module \"m\" {{\n  source = \"../modules/m\"\n  zones  = {zones}\n}}\n");
    let child = "variable \"zones\" {}\noutput \"o\" { value = var.zones[0] }\n";
    let project =
        Project::new(&[("full/main.tf", &call("[1]")), ("empty/main.tf", &call("[]")), ("modules/m/main.tf", child)]);
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["modules/m/main.tf:2 error invalid-index"]);
    assert!(found[0].detail.ends_with("This holds under the root `empty`."), "{found:?}");
    assert_eq!(project.check(&["full"]), []);
}

#[test]
fn an_environment_of_other_roots_is_not_said_to_have_none() {
    let config = "[environments.prod]\nroots = [\"live\"]\n";
    let project = Project::new(&[("tfshape.toml", config), ("live/main.tf", ""), ("other/main.tf", "")]);
    assert_eq!(project.run(&["preview", "other"]).expect_status(0).stderr, "");
    std::fs::remove_dir_all(project.path("live")).unwrap();
    assert!(project.run(&["check"]).stderr.contains("`prod` has no root module"));
}
