//! No output shows a secret. Each secret here has `sesame` in it.

use std::process::Command;

use crate::support::{Project, Run};
use crate::{BROKEN, MENDED};

fn variable(ty: &str, flag: &str) -> String {
    format!(
        "variable \"keys\" {{\n  type = {ty}\n  {flag} = true\n}}\nvariable \"zones\" {{\n  type = list(string)\n}}\n"
    )
}

/// Runs all that prints source text or messages, and returns the text of `check`, which must find `code`.
#[track_caller]
fn assert_hidden(files: &[(&str, &str)], code: &str) -> String {
    let project = Project::new(files);
    let commands: [&[&str]; 7] = [
        &["check", "--format", "json"],
        &["check", "--format", "sarif"],
        &["check", "--format", "github"],
        &["fix", "--unsafe", "--diff"],
        &["fmt", "--check", "--diff"],
        &["check"],
        &["fix", "--unsafe"],
    ];
    let runs = commands.map(|arguments| project.run(arguments));
    for run in &runs {
        assert!(!run.to_string().to_lowercase().contains("sesame") && !run.stderr.contains("defect"), "{run}");
    }
    assert!(runs[5].stdout.contains(&format!("[{code}]")), "{}", runs[5]);
    runs[5].stdout.clone()
}

#[test]
fn the_value_of_a_secret_variable_is_hidden_in_a_value_file() {
    for flag in ["sensitive", "ephemeral"] {
        for (ty, value) in [
            ("list(string)", "\"opensesame\""),
            ("number", "\"open sesame\" # was sesame1"),
            ("number", "<<E\nopensesame\nE"),
            ("map(number)", "{ sesame1 = \"sesame2\", \"a sesame\" = 1 }"),
            (
                "list(string)",
                "{ sesame1 = 1, sesame2sesame2sesame2sesame2sesame2sesame2sesame2sesame2sesame2sesame2sesame2sesame2 = 1 }",
            ),
        ] {
            let values = format!("keys={value}\n");
            assert_hidden(&[("main.tf", &variable(ty, flag)), ("terraform.tfvars", &values)], "type-mismatch");
        }
    }
}

#[test]
fn what_is_no_secret_is_still_shown() {
    let main = variable("object({ user = string, port = number })", "sensitive");
    let values = r#"{"keys": {"user": "opensesame", "port": "é sesame"}, "zones": "north"}"#;
    let text = assert_hidden(&[("main.tf", &main), ("terraform.tfvars.json", values)], "type-mismatch");
    assert!(text.contains(r#"{"keys": {"user": "**********", "port": "********"}, "zones": "north"}"#), "{text}");
    assert!(text.contains("`keys.port` must be a number"), "{text}");
}

#[test]
fn a_value_for_no_variable_may_be_a_misspelt_secret() {
    let main = variable("map(string)", "sensitive");
    assert_hidden(
        &[("main.tf", &main), ("terraform.tfvars", "kyes = { sesame1 = \"sesame2\" }\n")],
        "undeclared-variable",
    );
    assert_hidden(
        &[("main.tf", &main), ("terraform.tfvars", "keys {\n  sesame1 = \"sesame2\"\n}\n")],
        "argument-as-block",
    );
    assert_hidden(&[("main.tf", &main), ("terraform.tfvars", "keys = opensesame\n")], "constant-required");
}

#[test]
fn a_file_that_does_not_parse_shows_no_value() {
    let main = variable("string", "sensitive");
    for values in [
        "keys = \"opensesame\n",
        "keys = \"open\"sesame\"\n",
        "keys = \"open\nsesame\"\n",
        "keys \"opensesame\"\n",
        "keys = \"a\" zones = [\"opensesame\"]\n",
        "keys = \"a\"\nkeys = \"opensesame\"\n",
        "keys = <<E\nsesame==\n",
        "opensesame\n",
    ] {
        assert_hidden(&[("main.tf", &main), ("terraform.tfvars", values)], "syntax");
    }
    assert_hidden(&[("main.tf", &main), ("terraform.tfvars.json", r#"{"keys": "opensesame",}"#)], "syntax");
    assert_hidden(&[("main.tf", "variable \"a\" {\n  default = \"open\"sesame\"\n  sensitive = true\n}\n")], "syntax");
    assert_hidden(&[("main.tf", "variable \"a\" { default = \"opensesame\", sensitive = true }\n")], "syntax");

    let public = Project::main("locals {\n  a = [\"north\" \"south\"]\n}\n").run(&["check"]).stdout;
    assert!(public.contains("a = [\"north\" \"south\"]"), "{public}");
}

#[test]
fn a_default_is_hidden_whichever_file_makes_it_secret() {
    let main = "variable \"a\" {\n  type = list(string)\n  default = \"opensesame\"\n}\n";
    let flag = "variable \"a\" {\n  sensitive = true\n}\n";
    assert_hidden(&[("main.tf", main), ("override.tf", flag)], "type-mismatch");
    assert_hidden(
        &[("main.tf", "variable \"a\" {\n  sensitve = true\n  default = \"sesame\"\n}\n")],
        "unknown-argument",
    );
    let optional =
        "variable \"a\" {\n  type = object({ a = optional(number, \"opensesame\") })\n  sensitive = true\n}\n";
    assert!(!Project::main(optional).run(&["check"]).expect_status(1).stdout.contains("sesame"));
}

#[test]
fn what_a_call_or_a_test_gives_to_a_secret_variable_is_hidden() {
    let child = variable("list(string)", "sensitive");
    let call = |argument: &str| format!("module \"a\" {{\n  source = \"./child\"\n  zones = []\n  {argument}\n}}\n");
    for (argument, code) in [
        ("keys = \"opensesame\"", "type-mismatch"),
        ("keys = { sesame1 = \"${path.module}sesame2\" }", "type-mismatch"),
        ("kyes = [\"opensesame\"]", "unknown-argument"),
    ] {
        assert_hidden(&[("main.tf", &call(argument)), ("child/main.tf", &child)], code);
    }
    let test = "run \"a\" {\n  variables {\n    keys = \"opensesame\"\n  }\n}\n";
    assert_hidden(&[("main.tf", &child), ("a.tftest.hcl", test)], "type-mismatch");
}

#[test]
fn what_is_passed_to_a_secret_is_hidden_where_it_is_written() {
    let child = variable("string", "sensitive");
    let call = |value: &str| format!("module \"a\" {{\n  source = \"./child\"\n  zones = []\n  keys = {value}\n}}\n");
    for (local, value) in [
        ("[\"opensesame\", var.gone]", "local.a[0]"),
        ("\"opensesame${var.gone}\"", "path.root == \".\" ? upper(local.b) : null"),
        ("{ user = var.gone, word = \"opensesame\" }", "lookup(merge(local.b, {}), \"word\", null)"),
        ("[{ user = var.gone, word = \"opensesame\" }]", "join(\",\", [for it in local.a : it.word])"),
    ] {
        let locals = format!("locals {{\n  a   = {local}\n  b = local.a\n}}\n");
        let files = [("main.tf", call(value)), ("locals.tf", locals), ("child/main.tf", child.clone())];
        assert_hidden(&files.each_ref().map(|(path, text)| (*path, text.as_str())), "undeclared-reference");
    }
    let main = format!("variable \"db\" {{\n  type = map(number)\n}}\n{}", call("var.db.word"));
    let values = "db = { user = \"ann\", word = \"opensesame\" }\n";
    let text =
        assert_hidden(&[("main.tf", &main), ("child/main.tf", &child), ("terraform.tfvars", values)], "type-mismatch");
    assert!(text.contains("{ user = \"ann\", word = \"**********\" }"), "{text}");
}

#[test]
fn a_message_names_no_secret_key() {
    for (locals, read, code) in [
        ("sensitive({ opensesame = 1 })", "local.a.other", "unknown-attribute"),
        ("{ (sensitive(\"opensesame\")) = 1 }", "local.a.other", "unknown-attribute"),
        ("{ for key in sensitive([\"opensesame\"]) : upper(key) => 1 }", "local.a.other", "unknown-attribute"),
        ("sensitive({ opensesame = 1 })", "true ? local.a : [1]", "inconsistent-branches"),
    ] {
        let main = format!("locals {{\n  a = {locals}\n}}\nlocals {{\n  b = {read}\n}}\n");
        assert_hidden(&[("main.tf", &main)], code);
    }
}

#[test]
fn a_secret_key_is_not_offered_from_afar() {
    let call = "module \"a\" {\n  source = \"./child\"\n}\nlocals {\n  a = module.a.keys.other\n}\n";
    let child = "output \"keys\" {\n  value = { opensesame = 1 }\n  sensitive = true\n}\n";
    assert_hidden(&[("main.tf", call), ("child/main.tf", child)], "unknown-attribute");
    let each = "resource \"terraform_data\" \"a\" {\n  for_each = sensitive({ opensesame = 1 })\n}\n";
    let read = "output \"a\" {\n  value = terraform_data.a.id\n}\n";
    assert_hidden(&[("main.tf", each), ("read.tf", read)], "missing-instance-key");
}

#[test]
fn a_rule_does_not_quote_an_ephemeral_value() {
    let rule = "validation {\n    condition = length(var.a) > 20\n    error_message = \"${var.a} is short.\"\n  }";
    let main = format!("variable \"a\" {{\n  ephemeral = true\n  {rule}\n}}\n");
    assert_hidden(&[("main.tf", &main), ("terraform.tfvars", "a = \"opensesame\"\n")], "validation-failed");
}

#[test]
fn a_sensitive_argument_of_a_provider_is_hidden() {
    let main = "resource \"aws_db_instance\" \"a\" {\n  instance_class = \"small\"\n  password = [\"opensesame\"]\n}\n";
    assert_hidden(&[("main.tf", main)], "type-mismatch");
}

#[test]
fn a_fix_whose_edits_hold_a_secret_is_named_and_still_applied() {
    let main = variable("map(string)", "sensitive");
    assert_hidden(&[("main.tf", &main), ("terraform.tfvars", r#"keys = "{\"sesame1\": \"sesame2\"}""#)], "json-string");
    let project = Project::new(&[("main.tf", &main), ("terraform.tfvars", "keys = \"{\\\"a\\\": \\\"sesame\\\"}\"\n")]);
    let report = project.run(&["check", "--format", "json"]).json();
    let fix = &report["diagnostics"][0]["fixes"][0];
    assert_eq!((&fix["withheld"], &fix["edits"]), (&true.into(), &serde_json::json!([])), "{report}");
    project.run(&["fix", "--unsafe"]).expect_status(0);
    assert!(project.read("terraform.tfvars").contains("sesame"));
}

#[test]
fn a_diff_withholds_only_the_hunks_with_a_secret_and_the_rest_applies() {
    let secret = "locals { a = sensitive(\"opensesame\") }\n";
    let (near, beside) =
        (BROKEN.replace("\"a\"", "\"b\""), "locals {\n  b = sensitive(\"sesame\")\n  c = uper(\"c\")\n}\n");
    let padding = "\n".repeat(8);
    let project = Project::main(&format!("{beside}{padding}{secret}{near}{padding}{BROKEN}"));
    let run = project.run(&["fix", "--unsafe", "--diff"]).expect_status(0);
    assert!(!run.stdout.contains("sesame") && run.stderr.contains("Withheld 1 hunk of main.tf, at line 3,"), "{run}");
    Run::with_input(Command::new("git").arg("apply").current_dir(project.root()), run.stdout).expect_status(0);
    let mended = MENDED.replace("\"a\"", "\"b\"");
    assert_eq!(project.read("main.tf"), format!("{beside}{padding}{secret}{mended}{padding}{MENDED}"));
}

#[test]
fn fmt_shows_the_diff_of_a_value_file_without_secrets() {
    let project =
        Project::new(&[("main.tf", &variable("string", "sensitive")), ("a.auto.tfvars", "zones=[\"north\"]\n")]);
    let run = project.run(&["fmt", "--check", "--diff", "a.auto.tfvars"]).expect_status(1);
    assert!(run.stdout.contains("+zones = [\"north\"]\n") && run.stderr.is_empty(), "{run}");
}

#[test]
fn the_credentials_of_a_backend_are_hidden() {
    let settings = "terraform {\n  backend \"s3\" {\n    secret_key=[\"opensesame\"]\n  }\n}\n";
    assert_hidden(&[("main.tf", settings)], "type-mismatch");
}

#[test]
fn the_secret_inputs_of_components_and_deployments_are_hidden() {
    let keys = variable("list(string)", "sensitive");
    let inputs = "  inputs={ keys = \"opensesame\", zones = [] }\n}\n";
    let component = format!("component \"a\" {{\n  source = \"./a\"\n{inputs}");
    assert_hidden(&[("a/main.tf", &keys), ("a.tfcomponent.hcl", &component)], "type-mismatch");
    let deployment = format!("deployment \"a\" {{\n{inputs}");
    assert_hidden(&[("a.tfcomponent.hcl", &keys), ("a.tfdeploy.hcl", &deployment)], "type-mismatch");
}

#[test]
fn where_no_schema_tells_a_name_marks_a_secret() {
    assert_hidden(&[("main.tf", "provider \"acme\" {\n  password = \"opensesame\" + 1\n}\n")], "type-mismatch");
}

#[test]
fn a_file_that_a_plan_may_not_read_is_not_shown_as_a_template() {
    let call = "output \"a\" { value = templatefile(\"${path.module}/.env\", {}) }\n";
    let project = Project::committed(&[("main.tf", call)]);
    project.write(".env", "URL=postgres://ada:hunter2@${HOST\n");
    assert!(project.run(&["check"]).expect_status(1).stdout.contains("hunter2"));
    project.write(".gitignore", ".env\n");
    for format in ["text", "json"] {
        let run = project.run(&["check", "--format", format]).expect_status(1);
        assert!(!run.stdout.contains("hunter2"), "{run}");
    }
}
