use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, string};

const DECLARATIONS: &str = r#"
variable "count_of" { type = number }
variable "title" {
  type        = string
  description = "What it is called."
}
variable "apps" {
  type = map(object({ port = number, host = optional(string), tls = object({ mode = string }) }))
}
locals {
  names = { a = 1, "b c" = 2 }
}
provider "demo" { alias = "west" }
data "demo_image" "base" {}
resource "demo_server" "many" { count = 2 }
module "child" { source = "./child" }
"#;

const CHILD: &str =
    "variable \"cfg\" { type = object({ a = string, b = optional(bool) }) }\noutput \"id\" { value = { n = 1 } }\n";

fn editor(params: Value) -> Editor {
    Editor::with(&[("main.tf", "‸"), ("declarations.tf", DECLARATIONS), ("child/main.tf", CHILD)], params)
}

impl Editor {
    /// In the order that an editor would show.
    fn items(&mut self, text: &str) -> Vec<Value> {
        let mut items = self.show(text).ask("completion")["items"].as_array().cloned().unwrap_or_default();
        items.sort_by_key(|item| string(item.get("sortText").unwrap_or(&item["label"])));
        items
    }

    pub fn labels(&mut self, text: &str) -> Vec<String> {
        self.items(text).iter().map(|item| string(&item["label"])).collect()
    }

    #[track_caller]
    fn item(&mut self, text: &str, label: &str) -> Value {
        self.items(text).into_iter().find(|item| item["label"] == label).expect("the item is offered")
    }

    #[track_caller]
    pub fn inserted(&mut self, text: &str, label: &str) -> String {
        let item = self.item(text, label);
        string(item.pointer("/textEdit/newText").or(item.get("insertText")).unwrap_or(&item["label"]))
    }
}

fn in_server(lines: &str) -> String {
    format!("resource \"demo_server\" \"a\" {{\n  {lines}\n}}\n")
}

fn in_locals(value: &str) -> String {
    format!("locals {{\n  x = {value}\n}}\n")
}

#[test]
fn a_body_offers_what_is_not_set_with_the_required_first() {
    let mut editor = editor(json!({}));
    let labels = editor.labels(&in_server("size = 1\n  count = 1\n  ‸"));
    assert_eq!(labels[..2], ["disk", "name"]);
    assert_eq!(labels.last().unwrap(), "old");
    for (label, offered) in
        [("size", false), ("id", false), ("for_each", false), ("dynamic", true), ("lifecycle", true)]
    {
        assert_eq!(labels.contains(&label.into()), offered, "{label}");
    }
    assert!(!editor.labels(&in_server("disk {\n  }\n  di‸")).contains(&"disk".into()));
    assert_eq!(editor.labels(&in_server("disk {\n    ‸\n  }")), ["gb", "kind"]);
    assert_eq!(editor.labels(&in_server("dynamic \"disk\" {\n    content {\n      k‸\n    }\n  }")), ["gb", "kind"]);
    assert_eq!(editor.labels("module \"m\" {\n  source = \"./child\"\n  ‸\n}\n")[0], "cfg");
    assert_eq!(editor.labels("resource \"demo_server\" \"a\" {\n  ‸")[..3], ["disk", "name", "size"]);
}

#[test]
fn snippets_have_the_shape_of_the_type() {
    let (mut editor, body) = (editor(json!({})), in_server("‸"));
    assert_eq!(editor.inserted(&body, "name"), "name = ${1}");
    assert_eq!(editor.inserted(&body, "zones"), "zones = [${1}]");
    assert_eq!(editor.inserted(&body, "login"), "login = {\n  user = \"${1}\"\n}");
    assert_eq!(editor.inserted(&body, "policy"), "policy {\n  key    = \"${1}\"\n  values = [${2}]\n}");
    assert_eq!(editor.inserted(&in_server("na‸ = \"x\""), "name"), "name");
    assert_eq!(editor.inserted("va‸", "variable"), "variable \"${1:name}\" {\n  ${2}\n}");
}

#[test]
fn a_new_resource_comes_with_its_required_arguments() {
    let mut editor = editor(json!({}));
    let filled = "\" \"${1:name}\" {\n  name = \"${2}\"\n  size = ${3:0}\n  disk {\n    gb = ${4:0}\n  }\n}";
    assert_eq!(editor.inserted("resource \"demo_s‸", "demo_server"), format!("demo_server{filled}"));
    assert_eq!(editor.inserted("demo_s‸\n", "demo_server"), format!("resource \"demo_server{filled}"));
    let item = editor.item("resource \"demo_s‸\" \"name\" {}\n", "demo_server");
    assert_eq!(editor.slice(&item["textEdit"]["range"]), "demo_s\" \"name\" {}");
    assert_eq!(editor.inserted("resource \"demo_‸\" \"a\" {\n  size = 1\n}\n", "demo_zone"), "demo_zone");
    assert_eq!(editor.labels("data \"demo‸\" \"a\" {}\n"), ["demo_image"]);
}

#[test]
fn nothing_past_the_cursor_is_replaced_in_neovim() {
    let mut editor = editor(json!({ "clientInfo": { "name": "Neovim" } }));
    assert_eq!(editor.inserted("resource \"demo_s‸\" \"a\" {}\n", "demo_server"), "demo_server");
    assert_holds(&editor.inserted("resource \"demo_s‸\n", "demo_server"), &["size = "]);
}

#[test]
fn a_client_without_snippets_gets_plain_text() {
    let mut editor = editor(json!({ "capabilities": {} }));
    assert_eq!(editor.inserted(&in_server("‸"), "disk"), "disk {\n    gb = 0\n  }");
    assert!(editor.items(&in_locals("‸")).iter().all(|item| !item.to_string().contains('$')));
}

#[test]
fn references_are_completed_at_any_depth() {
    let mut editor = editor(json!({}));
    let cases: [(&str, &[&str]); 14] = [
        ("var.‸", &["apps", "count_of", "title"]),
        ("\"${local.‸}\"", &["names"]),
        ("\"a ${local.‸", &["names"]),
        ("data.‸", &["demo_image"]),
        ("data.demo_image.‸", &["base"]),
        ("data.demo_image.base.‸", &["family", "id"]),
        ("module.‸", &["child"]),
        ("module.child.id.‸", &["n"]),
        ("demo_server.many[0].disk[0].‸", &["gb", "kind"]),
        ("demo_server.many[*].login.‸", &["token", "user"]),
        ("upper(var.apps[\"a\"].tls.m‸", &["mode"]),
        ("[for app in var.apps : app.‸", &["host", "port", "tls"]),
        ("values(var.apps)[0].‸", &["host", "port", "tls"]),
        ("local.names[\"‸\"]", &["a", "b c"]),
    ];
    for (value, labels) in cases {
        assert_eq!(editor.labels(&in_locals(value)), labels, "{value}");
    }
    assert_eq!(editor.labels(&in_server("for_each = var.apps\n  size = each.value.‸")), ["port", "tls", "host"]);
    let dynamic = "dynamic \"disk\" {\n    for_each = var.apps\n    content {\n      gb = disk.‸\n    }\n  }";
    assert_eq!(editor.labels(&in_server(dynamic)), ["value", "key"]);
}

#[test]
fn the_wanted_type_comes_first() {
    let mut editor = editor(json!({}));
    assert_eq!(editor.labels(&in_server("size = var.‸"))[0], "count_of");
    assert_eq!(editor.labels(&in_server("name = ‸"))[0], "var.title");
    assert_eq!(editor.labels(&in_server("zones = [‸]"))[0], "var.title");
    assert_eq!(editor.labels(&in_server("public = ‸"))[..2], ["false", "true"]);
    assert_eq!(editor.labels(&in_locals("substr(\"a\", var.‸)"))[0], "count_of");
    assert_eq!(editor.labels(&in_server("count = 2\n  size = ‸"))[0], "count.index");
}

#[test]
fn objects_offer_their_keys() {
    let mut editor = editor(json!({}));
    assert_eq!(editor.labels(&in_server("login = { ‸ }")), ["user", "token"]);
    assert_eq!(
        editor.labels("module \"m\" {\n  source = \"./child\"\n  cfg = {\n    a = \"\"\n    ‸\n  }\n}\n"),
        ["b"]
    );
    let mut values = Editor::new(&[("terraform.tfvars", "‸"), ("main.tf", DECLARATIONS)]);
    assert_eq!(values.labels("title = \"\"\n‸"), ["apps", "count_of", "required arguments"]);
    assert_eq!(values.labels("apps = {\n  web = {\n    port = 1\n    t‸\n  }\n}\n"), ["tls", "host"]);
    assert_eq!(values.labels("title = ‸"), ["false", "null", "true"]);
}

#[test]
fn the_language_s_own_arguments_offer_what_they_take() {
    let mut editor = editor(json!({}));
    assert_eq!(
        editor.labels(&in_server("depends_on = [‸]")),
        ["data.demo_image.base", "demo_server.many", "module.child"]
    );
    assert_eq!(editor.labels(&in_server("depends_on = [demo_server.‸]")), ["many"]);
    assert_eq!(editor.labels(&in_server("provider = ‸")), ["demo", "demo.west"]);
    assert_eq!(editor.labels(&in_server("lifecycle {\n    ignore_changes = [disk[0].‸]\n  }")), ["gb", "kind"]);
    assert_eq!(editor.labels(&in_server("dynamic \"‸\" {\n  }")), ["disk", "policy"]);
    assert_eq!(editor.labels("module \"m\" {\n  source = \"./‸\"\n}\n"), ["child"]);
    assert_eq!(editor.inserted("variable \"v\" {\n  type = ‸\n}\n", "list"), "list(${1:string})");
    assert!(editor.labels("variable \"v\" {\n  type = object({ a = op‸ })\n}\n").contains(&"optional".into()));
    assert_eq!(editor.inserted(&in_locals("up‸"), "upper"), "upper(${1})");
}

#[test]
fn comments_and_text_offer_nothing() {
    let mut editor = editor(json!({}));
    for text in
        ["# var.‸", "1 /* var.‸ */", "\"a var.‸\"", "\"var.‸ a\"", "\"www.‸\"", "<<EOT\nvar.‸\nEOT", "1 ‸", "1.‸"]
    {
        assert_eq!(editor.labels(&in_locals(text)), [""; 0], "{text}");
    }
}

#[test]
fn documentation_comes_on_demand() {
    let mut editor = editor(json!({}));
    let item = editor.item(&in_locals("var.‸"), "title");
    assert_eq!(item.get("documentation"), None);
    let resolved = editor.client.request("completionItem/resolve", item);
    assert_holds(&string(&resolved["documentation"]["value"]), &["var.title: string", "What it is called."]);
}

#[test]
fn a_test_is_offered_earlier_runs_and_their_outputs() {
    let labels = |value: &str| {
        let setup = "run \"setup\" {\n  module {\n    source = \"./child\"\n  }\n}\n";
        let test = format!("{setup}run \"own\" {{\n  variables {{\n    a = {value}\n  }}\n}}\nrun \"later\" {{}}\n");
        let main = "variable \"a\" {}\nmodule \"child\" { source = \"./child\" }\n";
        let files = [("main.tftest.hcl", &*test), ("main.tf", main), ("child/main.tf", CHILD)];
        let found = Editor::new(&files).ask("completion");
        found["items"].as_array().unwrap().iter().map(|item| string(&item["label"])).collect::<Vec<_>>()
    };
    assert_eq!(labels("run.‸"), ["setup"]);
    assert_eq!(labels("run.setup.‸"), ["id"]);
}

#[test]
fn providers_that_the_module_does_not_use_yet_are_offered() {
    let mut empty = Editor::main("‸");
    for (text, label) in [
        ("resource \"aws_‸", "aws_vpc"),
        ("resource \"aws_‸\"", "aws_vpc"),
        ("resource \"‸\"", "random_pet"),
        ("resource \"aw‸\" \"name\" {\n  \n}\n", "aws_vpc"),
        ("data \"aws_‸\"", "aws_ami"),
        ("ephemeral \"random_‸\"", "random_password"),
        ("aws_vp‸", "aws_vpc"),
        ("provider \"‸", "aws"),
        ("provider \"‸\" {\n}\n", "google"),
    ] {
        assert!(empty.labels(text).contains(&label.into()), "{text}");
    }
    assert!(!empty.labels("provider \"aw‸\" {}\n").contains(&"aw".into()));

    let mut editor = editor(json!({}));
    assert_holds(&editor.inserted("resource \"random_p‸\"", "random_password"), &["length = "]);
    assert!(editor.labels("resource \"‸\"").iter().all(|label| label.starts_with("demo_")));
    assert_eq!(editor.labels("provider \"‸\"")[0], "demo");
}

#[test]
fn the_stop_after_a_new_resource_s_name_is_on_a_line_of_its_own() {
    let mut editor = Editor::main("‸");
    let inserted = editor.inserted("resource \"aws_vp‸\" \"name\" {\n  \n}\n", "aws_vpc");
    assert_eq!(inserted, "aws_vpc\" \"${1:name}\" {\n  ${2}");
}

#[test]
fn arguments_that_may_be_written_as_blocks_are_offered_as_both() {
    let mut editor = Editor::main("‸");
    let group = |lines: &str| format!("resource \"aws_security_group\" \"a\" {{\n  {lines}\n}}\n");
    for label in ["dynamic \"‸\"", "dynamic \"‸", "dynamic \"‸\" {\n  }"] {
        assert_eq!(editor.labels(&group(label)), ["egress", "ingress", "timeouts"], "{label}");
    }
    assert_eq!(editor.labels(&group("egress = []\n  dynamic \"‸\"")), ["ingress", "timeouts"]);
    let mut forms = |lines: &str| -> Vec<String> {
        let items = editor.items(&group(lines)).into_iter().filter(|item| item["label"] == "ingress");
        items.map(|item| string(&item["insertText"]).chars().take("ingress =".len()).collect()).collect()
    };
    assert_eq!(forms("‸"), ["ingress {", "ingress ="]);
    assert_eq!(forms("ingress {\n  }\n  ‸"), ["ingress {"]);
    assert_eq!(forms("ingress = []\n  ‸"), [""; 0]);

    for block in ["ingress {\n    ‸\n  }", "dynamic \"ingress\" {\n    content {\n      ‸\n    }\n  }"] {
        let items = editor.items(&group(block));
        let required = items.iter().take_while(|item| string(&item["detail"]).starts_with("required"));
        assert_eq!(required.map(|item| &item["label"]).collect::<Vec<_>>(), ["from_port", "protocol", "to_port"]);
    }
    assert_holds(&editor.inserted(&group("‸"), "ingress"), &["from_port = ", "protocol  = ", "to_port   = "]);

    let child = "variable \"rules\" { type = list(object({ a = string })) }\n";
    let call = "module \"m\" {\n  source = \"./child\"\n  ‸\n}\n";
    let mut caller = Editor::new(&[("main.tf", "‸"), ("child/main.tf", child)]);
    assert_eq!(caller.labels(call).iter().filter(|label| ["rules", "dynamic"].contains(&label.as_str())).count(), 1);
}

#[test]
fn a_reference_that_is_typed_between_quotes_takes_their_place() {
    let text = in_server("name = \"var.t‸\"");
    let mut modern = editor(json!({}));
    assert_eq!(modern.labels(&text)[0], "var.title");
    let item = modern.item(&text, "var.title");
    assert_eq!(modern.slice(&item["textEdit"]["range"]), "\"var.t\"");
    assert_eq!([&item["textEdit"]["newText"], &item["filterText"]], ["var.title", "\"var.title"]);
    assert_eq!(modern.labels(&in_server("zones = [\"local.‸\"]")), ["local.names"]);
    assert_eq!(modern.labels("variable \"v\" {\n  default = \"var.‸\"\n}\n"), [""; 0]);

    let mut neovim = editor(json!({ "clientInfo": { "name": "Neovim" } }));
    assert_eq!(neovim.inserted(&text, "var.title"), "\\${var.title}");
}

#[test]
fn an_untitled_buffer_is_completed() {
    let mut editor = Editor::main("");
    editor.file = "untitled:Untitled-1".into();
    editor.client.open_text("untitled:Untitled-1", "");
    assert!(editor.labels("resource \"aws_‸\"").contains(&"aws_vpc".into()));
}

#[test]
fn the_keys_of_a_secret_are_not_offered() {
    let mut editor = editor(json!({}));
    let mut keys_of = |value: &str| editor.labels(&format!("locals {{\n  a = {value}\n  b = local.a.‸\n}}\n"));
    assert_eq!(keys_of("{ hunter2 = 1 }"), ["hunter2"]);
    assert_eq!(keys_of("sensitive({ hunter2 = 1 })"), [""; 0]);
}

#[test]
fn a_backend_offers_its_type_and_its_own_arguments() {
    let mut editor = editor(json!({}));
    let settings = |lines: &str| format!("terraform {{\n  {lines}\n}}\n");
    assert_holds(&editor.labels(&settings("backend \"‸\" {}")).join(" "), &["azurerm", "oci", "s3"]);
    let arguments = editor.labels(&settings("backend \"s3\" {\n    key = \"a\"\n    ‸\n  }"));
    assert_eq!(arguments[..2], ["bucket", "region"]);
    assert!(arguments.contains(&"use_lockfile".to_owned()) && !arguments.contains(&"prefix".to_owned()));
    let nested = editor.labels(&settings("backend \"s3\" {\n    endpoints = { ‸ }\n  }"));
    assert_eq!(nested, ["dynamodb", "iam", "s3", "sso", "sts"]);
    assert_eq!(editor.labels(&settings("cloud {\n    workspaces {\n      ‸\n    }\n  }")), ["name", "project", "tags"]);
}

#[test]
fn required_providers_offers_entries_sources_and_versions() {
    let mut editor = editor(json!({}));
    let entries = |line: &str| format!("terraform {{\n  required_providers {{\n    {line}\n  }}\n}}\n");
    assert_eq!(editor.labels(&entries("‸"))[0], "demo");
    assert_holds(&editor.inserted(&entries("ran‸"), "random"), &["random = {", "hashicorp/random", "~> 3."]);
    assert_eq!(editor.labels(&entries("tls = { source = \"‸\" }"))[0], "hashicorp/tls");
    assert!(editor.labels(&entries("tls = { version = \"‸\" }"))[0].starts_with("~> 4."));
    assert_eq!(editor.labels(&entries("tls = { ‸ }")), ["source", "configuration_aliases", "version"]);
}

#[test]
fn no_item_tells_a_part_of_a_secret() {
    let child = "variable \"v\" {\n  sensitive = true\n  type = object({ a = optional(string, \"hush\") })\n}\n\
        output \"o\" {\n  sensitive = true\n  value = { hush = 1 }\n}\n";
    let secrets = "variable \"on\" {}\nvariable \"db\" {\n  sensitive = true\n  type = object({ user = string })\n}\n\
        module \"c\" { source = \"./c\" }\nlocals {\n  known = sensitive([{ hush = 1 }])\n  open = { a = 1 }\n  \
        unknown = sensitive(var.on ? { hush = 1 } : { hush = 2 })\n}\n";
    let mut editor = Editor::new(&[("main.tf", "‸"), ("secrets.tf", secrets), ("c/main.tf", child)]);
    for (text, label, shown) in [
        (in_locals("‸"), "local.known", "tuple([map(number)])"),
        (in_locals("‸"), "local.open", "object({ a = number })"),
        (in_locals("module.c.‸"), "o", "map(number)"),
        ("module \"d\" {\n  source = \"./c\"\n  ‸\n}\n".to_owned(), "v", "object({ a = optional(string) })"),
    ] {
        let item = editor.item(&text, label);
        let resolved = editor.client.request("completionItem/resolve", item).to_string();
        assert!(resolved.contains(shown) && !resolved.contains("hus"), "{resolved}");
    }
    assert_eq!(editor.labels(&in_locals("local.unknown.‸")), [""; 0]);
    assert_eq!(editor.labels(&in_locals("var.db.‸")), ["user"]);
}
