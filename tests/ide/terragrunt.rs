//! Terragrunt's files.

use crate::editor::{Editor, assert_holds, string};
use crate::rename::{assert_renames, refusal};

const APP: &str = r#"variable "size" {
  type        = number
  description = "How many there are."
}
variable "shelf" {
  type    = object({ width = number })
  default = null
}
variable "pin" {
  sensitive = true
  default   = ""
}
output "where" {
  value = var.zone
}
"#;
const ROOT: &str = r#"locals {
  region = "north"
  key    = "${path_relative_to_include()}/state"
}
generate "shared" {
  path      = "shared.tf"
  if_exists = "overwrite"
  contents  = "variable \"zone\" { default = 1 }"
}
"#;
const HEAD: &str = r#"include "root" {
  path   = find_in_parent_folders("root.hcl")
  expose = true
}
terraform { source = "../modules//app" }
dependency "store" { config_path = "../store" }
"#;
const STORE: &str = "output \"bucket\" {\n  value       = \"crates\"\n  description = \"Where it is kept.\"\n}\n";
const LOCALS: &str = "locals {\n  env = read_terragrunt_config(\"../env.hcl\")\n  own = 2\n}\n";

fn open(path: &str, text: &str) -> Editor {
    let files = [
        ("root.hcl", ROOT),
        ("env.hcl", "locals {\n  name = \"prod\"\n  code = \"hush\"\n}\n"),
        ("app/terragrunt.hcl", HEAD),
        ("other/terragrunt.hcl", HEAD),
        ("modules/app/main.tf", APP),
        ("store/terragrunt.hcl", ""),
        ("store/main.tf", STORE),
    ];
    Editor::new(&[&files.into_iter().filter(|(it, _)| *it != path).collect::<Vec<_>>()[..], &[(path, text)]].concat())
}

fn in_unit() -> Editor {
    open("app/terragrunt.hcl", &format!("{HEAD}‸"))
}

fn inputs(entries: &str) -> String {
    format!("{HEAD}{LOCALS}inputs = {{\n  {entries}\n}}\n")
}

#[test]
fn inputs_outputs_names_blocks_and_functions_are_completed() {
    let mut editor = in_unit();
    assert_eq!(editor.labels(&inputs("‸")), ["size", "pin", "shelf", "zone"]);
    assert_eq!(editor.labels(&inputs("size = 1\n  pin = 1\n  sh‸")), ["shelf", "zone"]);
    assert_eq!(editor.labels(&inputs("shelf = { ‸ }")), ["width"]);
    assert_eq!(editor.labels(&format!("{HEAD}inputs = merge({{ pin = 1, zone = 1, ‸ }})\n")), ["size", "shelf"]);
    for (typed, labels) in [
        ("dependency.", &["store"][..]),
        ("dependency.store.", &["outputs"]),
        ("dependency.store.outputs.", &["bucket"]),
        ("dependency.store.outputs.bu", &["bucket"]),
        ("local.", &["own", "env"]),
        ("local.env.locals.", &["code", "name"]),
        ("include.", &["root"]),
        ("include.root.locals.re", &["key", "region"]),
    ] {
        assert_eq!(editor.labels(&inputs(&format!("size = {typed}‸"))), labels, "{typed}");
    }
    let operands = editor.labels(&inputs("size = ‸"));
    for (label, is_offered) in [("local.own", true), ("get_env", true), ("templatestring", false), ("path.root", false)]
    {
        assert_eq!(operands.iter().any(|it| it == label), is_offered, "{label}");
    }
    assert_holds(&editor.labels(&format!("{HEAD}‸")).join(" "), &["remote_state", "inputs", "generate"]);
    assert_holds(&editor.labels("terraform {\n  source = get_‸\n}\n").join(" "), &["get_repo_root"]);
    assert_eq!(
        editor.labels(
            &HEAD.replace("\"../store\" }", "\"../store\"\nmock_outputs = { ‸ }\n}").replace("{ config", "{\nconfig")
        ),
        ["bucket"]
    );
    assert_eq!(editor.labels(&HEAD.replace("../store", "../‸")), ["app", "modules", "other", "store"]);
    editor.show(&inputs("size = get_env(‸)"));
    assert_holds(&string(&editor.ask("signatureHelp")["signatures"][0]["label"]), &["get_env(name"]);
}

#[test]
fn hover_shows_values_and_what_the_modules_declare() {
    let mut editor = in_unit();
    for (entry, pieces) in [
        ("si‸ze = local.own + 1", &["How many there are", "```hcl\n3\n"][..]),
        ("size = dependency.store.outputs.buc‸ket", &["\"crates\"", "Where it is kept"]),
        ("size = include.root.locals.k‸ey", &["\"app/state\""]),
        ("size = local.env.locals.na‸me", &["\"prod\""]),
        ("size = get_‸env(\"A\")", &["An environment variable"]),
    ] {
        assert_holds(&editor.hover_on(&inputs(entry)), pieces);
    }
    assert_holds(&editor.hover_on(&HEAD.replace("//app", "//a‸pp")), &["`size`", "`where`"]);
    assert_holds(&editor.hover_on(&HEAD.replace("\"store\"", "\"st‸ore\"")), &["`bucket`"]);

    let shared = ROOT.replace("key ", "k‸ey ");
    assert_holds(
        &open("root.hcl", &shared).hover_on(&shared),
        &["`app`", "\"app/state\"", "`other`", "\"other/state\""],
    );
}

#[test]
fn hover_shows_nothing_that_shares_a_source_with_a_secret() {
    let mut editor = in_unit();
    for entries in [
        "p‸in = local.env.locals.code",
        "pin = local.env.locals.co‸de",
        "pin = local.env.locals.code\n  size = length(upper(local.env.locals.co‸de))",
        "pin = local.env.locals.code\n  ot‸her = \"${local.env.locals.code}!\"",
        "pin = local.env.locals.code\n  other = local.e‸nv",
        "api_token = local.env.locals.co‸de",
    ] {
        let shown = editor.hover_on(&inputs(entries));
        assert!(!shown.is_empty() && !shown.to_lowercase().contains("hush"), "{entries}: {shown}");
    }
    assert_holds(&editor.hover_on(&inputs("pin = local.env.locals.code\n  size = local.env.locals.na‸me")), &["prod"]);
    let merged = format!("{HEAD}locals {{\n  ‸all = {{ pin = \"hush\" }}\n}}\ninputs = merge(local.all, {{}})\n");
    assert!(!editor.hover_on(&merged).contains("hush"));
}

#[test]
fn hover_in_a_stack_hides_what_its_units_give_to_secrets() {
    let hover = |values: &str| {
        let stack = format!(
            "locals {{\n  a = \"hush\"\n  b = \"ada\"\n}}\nunit \"app\" {{\n  source = \"../app\"\n  path = \"app\"\n  values = {{ {values} }}\n}}\n"
        );
        let mut editor = Editor::new(&[
            ("live/terragrunt.stack.hcl", &stack),
            ("app/main.tf", "variable \"pin\" { sensitive = true }\nvariable \"user\" {}\n"),
            ("app/terragrunt.hcl", "inputs = { pin = values.word, user = values.user }\n"),
        ]);
        editor.hover_on(&stack)
    };
    assert_holds(&hover("word = local.a, user = local.‸b"), &["ada"]);
    assert!(!hover("word = local.‸a, user = local.b").contains("hush"));
}

#[test]
fn definitions_cross_includes_sources_and_dependencies() {
    let mut editor = in_unit();
    for (text, place) in [
        (inputs("si‸ze = 1"), "modules/app/main.tf:1 \"size\""),
        (inputs("zo‸ne = 1"), "root.hcl:8 zone"),
        (inputs("size = dependency.store.outputs.buc‸ket"), "store/main.tf:1 \"bucket\""),
        (inputs("size = dependency.st‸ore.outputs.bucket"), "app/terragrunt.hcl:6 \"store\""),
        (inputs("size = include.root.locals.reg‸ion"), "root.hcl:2 region"),
        (inputs("size = local.env.locals.na‸me"), "env.hcl:2 name"),
        (inputs("size = local.o‸wn"), "app/terragrunt.hcl:9 own"),
        (HEAD.replace("root.hcl", "ro‸ot.hcl"), "root.hcl:1 "),
        (HEAD.replace("//app", "//a‸pp"), "modules/app/main.tf:1 "),
        (HEAD.replace("../store", "../st‸ore"), "store/terragrunt.hcl:1 "),
    ] {
        assert_eq!(editor.definition_of(&text), [place], "{text}");
    }
    let module = APP.replace("var.zone", "var.zo‸ne");
    let mut editor = open("modules/app/main.tf", &module);
    // Its units are known once the workspace is indexed, which this request waits for.
    editor.ask("references");
    assert_eq!(editor.definition_of(&module), ["root.hcl:8 zone"]);
}

#[test]
fn references_reach_the_units() {
    let unit = inputs("size = length(\"${dependency.store.outputs.bucket}${include.root.locals.region}\")");
    for (path, text, place) in [
        ("modules/app/main.tf", APP.replace("size", "si‸ze"), "other/terragrunt.hcl:12 size"),
        ("store/main.tf", STORE.replace("bucket", "buc‸ket"), "other/terragrunt.hcl:12 bucket"),
        ("root.hcl", ROOT.replace("region", "reg‸ion"), "other/terragrunt.hcl:12 region"),
    ] {
        let mut editor = open(path, &text);
        editor.client.open("other/terragrunt.hcl");
        editor.client.set_text("other/terragrunt.hcl", &unit);
        let found: Vec<String> = editor.list("references").iter().map(|it| editor.place(it)).collect();
        assert_eq!(found, [place]);
    }
}

const VARIABLE: &str = "variable \"OLD\" {}\nresource \"terraform_data\" \"a\" {\n  input = var.OLD\n}\n";

fn running(module: &str, rest: &str) -> String {
    format!(
        "include {{\n  path = find_in_parent_folders(\"root.hcl\")\n}}\nterraform {{\n  source = \"../{module}\"\n}}\n{rest}\n"
    )
}

fn reading(rest: &str) -> String {
    running(
        "reader",
        &format!("dependency \"a\" {{\n  config_path  = \"../a\"\n  mock_outputs = {{ OLD = 1 }}\n}}\n{rest}"),
    )
}

#[test]
fn a_variable_is_renamed_in_the_inputs_of_its_units() {
    assert_renames(&[
        ("a/terragrunt.hcl", &running("app", "inputs = { ‸OLD = 2 }")),
        ("b/terragrunt.hcl", &running("app", "locals {\n  own = { \"OLD\" = 3 }\n}\ninputs = merge(local.own, {})")),
        ("c/terragrunt.hcl", &running("app", "")),
        ("d/terragrunt.hcl", &running("other", "")),
        ("root.hcl", "inputs = { OLD = 1 }\n"),
        ("app/main.tf", VARIABLE),
        ("other/main.tf", "output \"old\" {\n  value = 1\n}\n"),
    ]);
}

#[test]
fn an_output_is_renamed_in_its_readers_and_mocks() {
    let inputs = "inputs = { old = dependency.a.outputs.OLD, more = dependency.a.outputs[\"OLD\"] }";
    assert_renames(&[
        ("app/main.tf", "resource \"terraform_data\" \"a\" {}\noutput \"‸OLD\" {\n  value = terraform_data.a.id\n}\n"),
        ("a/terragrunt.hcl", &running("app", "")),
        ("b/terragrunt.hcl", &reading(inputs)),
        ("reader/main.tf", &VARIABLE.replace("OLD", "old")),
        ("root.hcl", ""),
    ]);
}

#[test]
fn a_rename_that_a_unit_would_not_follow_is_refused() {
    let variable = VARIABLE.replace("OLD", "old");
    let generated =
        "generate \"a\" {\n  path = \"a.tf\"\n  if_exists = \"skip\"\n  contents = \"locals { a = var.old }\"\n}";
    let passed = "terraform {\n  source = \"../app\"\n  extra_arguments \"a\" {\n    commands = [\"plan\"]\n    arguments = [\"-var\", \"old=1\"]\n  }\n}\n";
    let merged = "locals {\n  env = read_terragrunt_config(\"../env.hcl\")\n}\ninputs = merge(local.env.locals, {})";
    for (unit, reason) in [
        (running("other", ""), "root.hcl also serves"),
        (running("app", "").replace("../app", "git::https://example.com/b.git"), "root.hcl also serves"),
        (running("app", "inputs = { new = 1 }"), "in use already"),
        (running("app", "inputs = jsondecode(get_env(\"A\"))"), "are computed"),
        (running("app", merged), "env.hcl line 2"),
        (running("app", generated), "generates"),
        (passed.to_owned(), "passed as text"),
    ] {
        let files = [
            ("app/main.tf", &*variable.replacen("old", "‸old", 1)),
            ("other/main.tf", &variable),
            ("root.hcl", "inputs = { old = 1 }\n"),
            ("env.hcl", "locals {\n  old = 1\n}\n"),
            ("a/terragrunt.hcl", &running("app", "")),
            ("b/terragrunt.hcl", &unit),
        ];
        assert_holds(&refusal(&files, "new"), &[reason]);
    }
    let files = [
        ("app/main.tf", "output \"‸old\" {\n  value = 1\n}\n"),
        ("a/terragrunt.hcl", &running("app", "")),
        ("b/terragrunt.hcl", &reading("inputs = dependency.a.outputs").replace("OLD", "old")),
        ("reader/main.tf", &variable),
        ("root.hcl", ""),
    ];
    assert_holds(&refusal(&files, "new"), &["as a whole", "b/terragrunt.hcl"]);
}
