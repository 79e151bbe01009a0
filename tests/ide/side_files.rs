//! Stacks, query and mock files.

use crate::editor::{Editor, assert_holds, string};
use crate::rename::{assert_renames, refusal};

const CHILD: &str = r#"variable "title" {
  type        = string
  description = "What it is called."
}
resource "demo_zone" "a" {}
output "id" {
  value = var.title
}
"#;

const STACK: &str = r#"variable "region" {
  type = string
}
provider "demo" "main" {}
component "site" {
  source = "./child"
}
output "address" {
  type  = string
  value = component.site.id
}
"#;

/// An editor on one more file of a stack.
fn in_stack(path: &str) -> Editor {
    Editor::new(&[(path, "‸"), ("main.tfcomponent.hcl", STACK), ("child/main.tf", CHILD)])
}

fn component(lines: &str) -> String {
    format!("component \"b\" {{\n  source = \"./child\"\n  {lines}\n}}\n")
}

impl Editor {
    pub fn hover_on(&mut self, text: &str) -> String {
        string(&self.show(text).ask("hover")["contents"]["value"])
    }

    pub fn definition_of(&mut self, text: &str) -> Vec<String> {
        self.show(text).list("definition").iter().map(|location| self.place(location)).collect()
    }
}

#[test]
fn a_component_is_completed_and_explained_as_a_call_is() {
    let mut editor = in_stack("more.tfcomponent.hcl");
    assert_holds(&editor.labels("‸").join(" "), &["component", "required_providers"]);
    assert_eq!(editor.labels(&component("inputs = { ‸ }")), ["title"]);
    assert_eq!(editor.labels(&component("inputs = { title = component.site.‸ }")), ["id"]);
    assert_eq!(editor.labels(&component("providers = { ‸ }")), ["demo"]);
    assert_eq!(editor.labels(&component("providers = { demo = provider.demo.‸ }")), ["main"]);
    assert_eq!(editor.labels("provider \"demo\" \"b\" {\n  config {\n    ‸\n  }\n}\n"), ["region"]);
    assert_holds(&editor.hover_on(&component("inputs = { ti‸tle = 1 }")), &["What it is called."]);
    assert_holds(&editor.hover_on("locals {\n  a = component.si‸te\n}\n"), &["component.site", "`title`"]);
    assert_eq!(editor.definition_of(&component("inputs = { ti‸tle = 1 }")), ["child/main.tf:1 \"title\""]);
    assert_eq!(editor.definition_of("locals {\n  a = component.site.i‸d\n}\n"), ["child/main.tf:6 \"id\""]);
    assert_eq!(editor.definition_of("locals {\n  a = provider.demo.ma‸in\n}\n"), ["main.tfcomponent.hcl:4 \"main\""]);
}

#[test]
fn a_deployment_sets_the_stack_s_variables_from_its_own_names() {
    let mut editor = in_stack("main.tfdeploy.hcl");
    let deployment =
        |inputs: &str| format!("identity_token \"t\" {{}}\ndeployment \"a\" {{\n  inputs = {{ {inputs} }}\n}}\n");
    assert_eq!(editor.labels(&deployment("‸")), ["region"]);
    assert_eq!(editor.labels(&deployment("region = identity_token.t.‸")), ["jwt"]);
    assert!(!editor.labels(&deployment("region = ‸")).contains(&"var.region".to_owned()));
    assert_eq!(editor.definition_of(&deployment("reg‸ion = 1")), ["main.tfcomponent.hcl:1 \"region\""]);
    assert_eq!(editor.definition_of(&deployment("region = identity_token.‸t.jwt")), ["main.tfdeploy.hcl:1 \"t\""]);
}

#[test]
fn a_rename_reaches_components_and_deployments() {
    let site = "component \"a\" {\n  source = \"./child\"\n  inputs = { OLD = local.old }\n}\nlocals {\n  old = 1\n}\n";
    assert_renames(&[("child/main.tf", "variable \"‸OLD\" {}\n"), ("a.tfcomponent.hcl", site)]);
    let reader = "component \"a\" {\n  source = \"./child\"\n}\nlocals {\n  b = component.a.‸OLD\n}\n";
    assert_renames(&[("child/main.tf", "output \"OLD\" {\n  value = 1\n}\n"), ("a.tfcomponent.hcl", reader)]);
    assert_renames(&[
        ("a.tfcomponent.hcl", "variable \"OLD\" {\n  type = string\n}\nlocals {\n  a = var.OLD\n}\n"),
        ("a.tfdeploy.hcl", "deployment \"a\" {\n  inputs = { ‸OLD = \"old\" }\n}\n"),
    ]);
    assert_renames(&[
        ("a.tfcomponent.hcl", "output \"‸OLD\" {\n  type  = number\n  value = 1\n}\n"),
        ("a.tfdeploy.hcl", "deployment \"a\" {}\npublish_output \"old\" {\n  value = deployment.a.OLD\n}\n"),
    ]);
}

#[test]
fn a_rename_that_would_break_a_stack_is_refused() {
    let variable = ("child/main.tf", "variable \"‸old\" {}\n");
    let computed = component("inputs = local.all");
    assert_holds(&refusal(&[variable, ("a.tfcomponent.hcl", &computed)], "new"), &["are computed"]);
    let beside = [variable, ("a.tfcomponent.hcl", &component("inputs = { old = 1 }")), ("main.tf", "")];
    assert_holds(&refusal(&beside, "new"), &["also holds a module"]);
    assert_holds(&refusal(&[("a.tfcomponent.hcl", "component \"‸a\" {}\n")], "b"), &["its state"]);
}

#[test]
fn a_query_reads_its_module() {
    let list = |line: &str| format!("variable \"tag\" {{}}\nlist \"demo_zone\" \"a\" {{\n  {line}\n}}\n");
    let mut editor = Editor::new(&[("a.tfquery.hcl", "‸"), ("main.tf", CHILD)]);
    assert_eq!(editor.labels(&list("‸"))[0], "provider");
    assert_eq!(editor.labels(&list("limit = var.‸")), ["tag", "title"]);
    assert_holds(&editor.hover_on(&list("li‸mit = 1")), &["The most objects"]);
    assert_eq!(editor.definition_of(&list("limit = var.ti‸tle")), ["main.tf:1 \"title\""]);

    let (module, query) = ("variable \"‸OLD\" {}\n", list("limit = var.OLD"));
    assert_renames(&[("main.tf", module), ("a.tfquery.hcl", &query)]);
    assert_holds(&refusal(&[("main.tf", module), ("a.tfquery.hcl", &query)], "tag"), &["declared already"]);
}

#[test]
fn a_search_is_completed_and_explained_by_its_provider_s_schema() {
    let mut editor = Editor::new(&[("a.tfquery.hcl", "‸"), ("main.tf", "resource \"aws_vpc\" \"a\" {}\n")]);
    let config =
        |line: &str| format!("list \"aws_instance\" \"a\" {{\n  provider = aws\n  config {{\n    {line}\n  }}\n}}\n");
    assert_eq!(editor.labels("list \"aws_insta‸\" \"a\" {}\n")[0], "aws_instance");
    assert_holds(&editor.labels(&config("‸")).join(" "), &["filter", "include_auto_scaled"]);
    assert_holds(&editor.hover_on(&config("reg‸ion = null")), &["region: string"]);
    assert_holds(&editor.hover_on("list \"aws_insta‸nce\" \"a\" {}\n"), &["list-resources/instance"]);
}

#[test]
fn a_mock_file_knows_the_module_whose_test_loads_it() {
    let test = ("tests/a.tftest.hcl", "mock_provider \"demo\" {\n  source = \"./testing/demo\"\n}\nrun \"a\" {}\n");
    let path = "testing/demo/a.tfmock.hcl";
    let mut editor = Editor::new(&[(path, "‸"), ("main.tf", CHILD), test]);
    assert!(editor.labels("mock_resource \"demo_‸\" {}\n").contains(&"demo_zone".to_owned()));
    assert_eq!(editor.labels("mock_resource \"demo_zone\" {\n  defaults = { ‸ }\n}\n"), ["id"]);
    assert_holds(
        &editor.hover_on("mock_resource \"demo_server\" {\n  defaults = { na‸me = 1 }\n}\n"),
        &["name: string"],
    );
    assert_eq!(editor.definition_of("override_resource {\n  target = demo_zone.‸a\n}\n"), ["main.tf:5 \"a\""]);
    assert_renames(&[
        (path, "override_data {\n  target = data.demo_image.‸OLD\n}\n"),
        ("main.tf", "data \"demo_image\" \"OLD\" {}\n"),
        test,
    ]);
}
