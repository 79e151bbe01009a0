use crate::editor::{Editor, assert_holds, string};

const CHILD: &str = r#"
variable "name" { type = string }
variable "token" {
  default   = "hunter2"
  sensitive = true
}
output "id" {
  description = "Its identifier."
  value       = 1
}
"#;

fn hover_in(files: &[(&str, &str)]) -> String {
    string(&Editor::new(&[files, &[("child/main.tf", CHILD)]].concat()).ask("hover")["contents"]["value"])
}

fn hover(text: &str) -> String {
    hover_in(&[("main.tf", text)])
}

fn in_server(lines: &str) -> String {
    hover(&format!("resource \"demo_server\" \"a\" {{\n  {lines}\n}}\n"))
}

#[test]
fn a_type_shows_its_shape_its_page_and_its_schema() {
    let shown = hover(r#"resource "demo_‸server" "a" {}"#);
    assert_holds(&shown, &["string # required", "A machine.", "/docs/resources/server)", "From ", "demo.json"]);
}

#[test]
fn an_argument_shows_its_type_and_a_description_that_stays_text() {
    let shown = in_server("na‸me = \"x\"");
    assert_holds(&shown, &["name: string", "Required", r"Its \<b\>name\</b\>, as in `a[0]`.", "[Documentation]"]);
    assert_holds(&in_server("cou‸nt = 1"), &["count: number", "count.index"]);
    assert_holds(&in_server("login = { us‸er = \"x\" }"), &["user: string", "Who logs in."]);
}

#[test]
fn a_key_value_block_shows_its_form_however_it_is_written() {
    for written in ["pol‸icy {\n  }", "pol‸icy = { a = [] }", "dynamic \"pol‸icy\" {\n  }"] {
        assert_holds(&in_server(written), &["policy {\n  key    = \"key\"\n  values = [\"first\", \"second\"]\n}"]);
    }
}

#[test]
fn expressions_show_their_types_and_constant_values() {
    assert_holds(&hover("locals {\n  a = { b = 1 + 2 }\n  c = local.a.‸b\n}\n"), &["local.a.b: number", "\n3\n"]);
    assert_holds(&hover("locals {\n  a = 2 ‸* 4\n}\n"), &["number", "\n8\n"]);
    assert_holds(&hover("locals {\n  a = [for wo‸rd in [\"x\", \"y\"] : word]\n}\n"), &["word: string"]);
    assert_holds(&hover("locals {\n  ‸a = upper(\"x\")\n}\n"), &["local.a: string", "\"X\""]);
    let attribute =
        hover("resource \"demo_server\" \"a\" {\n  count = 2\n}\nlocals {\n  a = demo_server.a[0].na‸me\n}\n");
    assert_holds(&attribute, &["demo_server.a[0].name: string", "Its "]);
}

#[test]
fn a_variable_shows_its_default_and_description() {
    let text = "variable \"a\" {\n  type = number\n  default = 3\n  description = \"How [many]\"\n}\nlocals {\n  b = v‸ar.a\n}\n";
    assert_holds(&hover(text), &["var.a: number", "Optional", r"How \[many\]", "\n3\n"]);
}

#[test]
fn functions_show_a_signature_a_line_and_a_link() {
    assert_holds(
        &hover("locals {\n  a = up‸per(\"x\")\n}\n"),
        &["upper(", ") -> string", "[Documentation](https://", "\"X\""],
    );
    let requirement = "terraform {\n  required_providers {\n    demo = { source = \"hashicorp/demo\" }\n  }\n}\n";
    let shown = hover(&format!("{requirement}locals {{\n  a = provider::demo::sh‸out(\"x\")\n}}\n"));
    assert_holds(&shown, &["provider::demo::shout(text: string) -> string", "Makes text louder."]);
}

#[test]
fn a_module_call_lists_its_inputs_and_outputs() {
    let shown = hover("module \"‸c\" {\n  source = \"./child\"\n}\n");
    assert_holds(&shown, &["- `name`: `string` (required)", "- `token`", "**Outputs**\n\n- `id`: `number`"]);
    let output = hover("module \"c\" {\n  source = \"./child\"\n}\nlocals {\n  a = module.c.i‸d\n}\n");
    assert_holds(&output, &["module.c.id: number", "Its identifier."]);
}

#[test]
fn no_secret_is_shown() {
    let secret = "variable \"s\" {\n  sensitive = true\n  default = \"hunter2\"\n}\n";
    let pages = [
        hover(&secret.replace("hunter2", "hun‸ter2")),
        hover(&secret.replace("\"s\"", "\"‸s\"")),
        hover(&format!("{secret}locals {{\n  ‸a = \"${{var.s}}!\"\n}}\n")),
        hover_in(&[("main.tf", secret), ("terraform.tfvars", "s = \"hun‸ter2\"\n")]),
        hover_in(&[("main.tf", secret), ("terraform.tfvars.json", r#"{"s": "hun‸ter2"}"#)]),
        hover_in(&[("main.tf", secret), ("a.tftest.hcl", "variables {\n  s = \"hun‸ter2\"\n}\n")]),
        hover("module \"c\" {\n  source = \"./child\"\n  token = lo‸wer(\"HUNTER2\")\n}\n"),
        hover("module \"c\" {\n  source = \"./child\"\n  to‸ken = \"x\"\n}\n"),
        hover("module \"‸c\" {\n  source = \"git::https://me:hunter2@example.com/a.git?sshkey=hunter2\"\n}\n"),
        hover("locals {\n  a = sensitive(\"hun‸ter2\")\n}\n"),
        hover("locals {\n  ‸a = { b = sensitive(\"hunter2\") }\n}\n"),
        hover("output \"‸o\" {\n  value = \"hunter2\"\n  sensitive = true\n}\n"),
        hover("locals {\n  p = \"hunter2\"\n}\nresource \"demo_server\" \"a\" {\n  password = local.‸p\n}\n"),
        hover("locals {\n  ‸a = { (sensitive(\"hunter2\")) = 1 }\n}\n"),
        hover("locals {\n  a = sensitive({ hunter2 = 1 })\n  b = [local.‸a]\n}\n"),
        hover("locals {\n  a = sensitive({ hun‸ter2 = 1 })\n}\n"),
        hover("locals {\n  ‸a = { for key in sensitive([\"HUNTER2\"]) : lower(key) => 1 }\n}\n"),
        hover_in(&[("main.tf", secret), ("terraform.tfvars", "s = ‸{ hunter2 = 1 }\n")]),
        in_server("password = \"hun‸ter2\""),
        in_server("login = { token = \"hun‸ter2\" }"),
    ];
    for (index, page) in pages.iter().enumerate() {
        assert!(!page.is_empty() && !page.contains("hunter2"), "case {index}:\n{page}");
    }
}

#[test]
fn a_broken_line_costs_no_other_hover() {
    assert_holds(&in_server("size = foo(1, \"\n  na‸me = \"x\""), &["name: string"]);
}

#[test]
fn signature_help_follows_the_cursor() {
    let mut editor = Editor::main("");
    let mut help = |call: &str| {
        let help = editor.show(&format!("locals {{\n  a = {call}\n}}\n")).ask("signatureHelp");
        let label = string(&help["signatures"][0]["label"]);
        (label.split('(').next().unwrap().to_owned(), help["activeParameter"].as_u64())
    };
    assert_eq!(help("substr(‸"), ("substr".into(), Some(0)));
    assert_eq!(help("substr(\"a, b\" ‸)"), ("substr".into(), Some(0)));
    assert_eq!(help("substr(upper(\"a\"), ‸"), ("substr".into(), Some(1)));
    assert_eq!(help("substr(upper(‸), 1)"), ("upper".into(), Some(0)));
    assert_eq!(help("substr(upper(\"a\")‸"), ("substr".into(), Some(0)));
    assert_eq!(help("format(\"\", 1, [2, ‸])"), ("format".into(), Some(1)));
    assert_eq!(help("upper(\"a\")‸"), (String::new(), None));
}

#[test]
fn the_settings_of_backends_and_providers_are_explained() {
    let settings = |lines: &str| hover(&format!("terraform {{\n  {lines}\n}}\n"));
    assert_holds(&settings("backend \"g‸cs\" {}"), &["Google Cloud Storage"]);
    assert_holds(&settings("backend \"s3\" { use_‸lockfile = true }"), &["use_lockfile: bool", "Locks the state"]);
    assert_holds(&settings("backend \"s3\" { assume_role = { role_‸arn = \"a\" } }"), &["The role's ARN"]);
    assert_holds(&settings("cloud { organ‸ization = \"a\" }"), &["owns the workspaces"]);
    assert_holds(&settings("required_providers { demo = { ver‸sion = \"1\" } }"), &["A constraint"]);
}

#[test]
fn a_call_shows_its_source_without_credentials_and_why_it_is_not_loaded() {
    let of = |source: &str| hover(&format!("module \"‸m\" {{\n  source = \"{source}\"\n}}\n"));
    assert_holds(
        &of("git::ssh://me:hunter2@host/a.git?ref=v1&sshkey=abc"),
        &["`git::ssh://***@host/a.git?ref=v1&sshkey=***`"],
    );
    assert_holds(&of("git::https://host/a.git//b@v1"), &["`git::https://host/a.git//b@v1`", "is not installed"]);
    assert_holds(&of("./gone"), &["no such folder"]);
}

#[test]
fn the_name_of_an_argument_shows_the_result_of_a_call() {
    assert_holds(&hover("resource \"terraform_data\" \"a\" {\n  ‸input = upper(\"x\")\n}\n"), &["\"X\""]);
}
