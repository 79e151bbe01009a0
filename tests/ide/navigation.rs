use crate::editor::{Editor, string};

const CHILD: &str = r#"variable "cfg" {
  type = object({ port = number })
}
output "id" {
  value = { n = var.cfg.port }
}
"#;

const ROOT: &str = r#"module "c" {
  source = "./child"
  cfg    = { port = 1 }
}
locals {
  a = module.c.id.n
}
"#;

fn places(method: &str, files: &[(&str, &str)]) -> Vec<String> {
    let mut editor = Editor::new(files);
    editor.list(method).iter().map(|location| editor.place(location)).collect()
}

fn marked(text: &str, piece: &str) -> String {
    text.replacen(&piece.replace('‸', ""), piece, 1)
}

fn definition(text: &str) -> Vec<String> {
    places("definition", &[("main.tf", text)])
}

#[test]
fn references_lead_to_their_declarations() {
    assert_eq!(definition("variable \"a\" {}\nlocals {\n  b = v‸ar.a\n}\n"), ["main.tf:1 \"a\""]);
    assert_eq!(definition("locals {\n  a = 1\n  b = \"${local.a‸}\"\n}\n"), ["main.tf:2 a"]);
    assert_eq!(definition("locals {\n  a = [for k, v in {} : ‸v]\n}\n"), ["main.tf:2 v"]);
    let aliased = "provider \"demo\" {\n  alias = \"w\"\n}\nresource \"demo_zone\" \"z\" {\n  provider = demo.‸w\n}\n";
    assert_eq!(definition(aliased), ["main.tf:2 \"w\""]);
    let moved = "resource \"demo_zone\" \"z\" {}\nmoved {\n  from = demo_zone.y\n  to = demo_zone.‸z\n}\n";
    assert_eq!(definition(moved), ["main.tf:1 \"z\""]);
    let values = [("main.tf", "variable \"a\" {}\n"), ("terraform.tfvars", "‸a = 1\n")];
    assert_eq!(places("definition", &values), ["main.tf:1 \"a\""]);
}

#[test]
fn definitions_cross_module_calls() {
    let from = |piece| places("definition", &[("main.tf", &marked(ROOT, piece)), ("child/main.tf", CHILD)]);
    assert_eq!(from("c‸fg "), ["child/main.tf:1 \"cfg\""]);
    assert_eq!(from("po‸rt"), ["child/main.tf:2 port"]);
    assert_eq!(from("c.i‸d"), ["child/main.tf:4 \"id\""]);
    assert_eq!(from("id.‸n"), ["child/main.tf:5 n"]);
    assert_eq!(from("./ch‸ild"), ["child/main.tf:1 "]);
}

#[test]
fn attributes_lead_to_where_they_were_written() {
    let text = r#"locals {
  apps = merge({ web = { port = 1 } }, { db = { port = 2 } })
  all  = [for app in local.apps : app.port]
}
resource "demo_server" "s" {
  for_each = local.apps
  size     = each.value.port
}
output "o" {
  value = [local.apps.db.port, demo_server.s["web"].size]
}
"#;
    assert_eq!(definition(&marked(text, "app.‸port")), ["main.tf:2 port", "main.tf:2 port"]);
    assert_eq!(definition(&marked(text, "value.‸port")).len(), 2);
    assert_eq!(definition(&marked(text, "db.‸port")).len(), 1);
    assert_eq!(definition(&marked(text, "].‸size")), ["main.tf:7 size"]);
    assert_eq!(definition("locals {\n  a = local.b.x\n  b = local.a.‸y\n}\n"), [""; 0]);
}

#[test]
fn references_are_found_in_callers_values_and_tests() {
    let test = "run \"r\" {\n  variables {\n    cfg = { port = 2 }\n  }\n}\n";
    let from = |piece| {
        let child = marked(CHILD, piece);
        places("references", &[("main.tf", ROOT), ("child/main.tf", &child), ("child/a.tftest.hcl", test)])
    };
    assert_eq!(from("\"c‸fg\""), ["child/a.tftest.hcl:3 cfg", "child/main.tf:5 cfg", "main.tf:3 cfg"]);
    assert_eq!(from("\"i‸d\""), ["main.tf:6 id"]);
    assert_eq!(from("po‸rt ="), ["child/a.tftest.hcl:3 port", "child/main.tf:5 port", "main.tf:3 port"]);
}

#[test]
fn highlights_keep_to_one_binding() {
    let mut editor = Editor::main("locals {\n  a = [for ‸x in [] : x + x]\n  b = [for x in [] : x]\n}\n");
    let lines: Vec<_> =
        editor.list("documentHighlight").iter().map(|it| it["range"]["start"]["line"].clone()).collect();
    assert_eq!(lines, [1, 1, 1]);
}

#[test]
fn lenses_count_references() {
    let mut editor = Editor::main("variable \"a\" {}\nlocals {\n  b = var.a + var.a\n}\n");
    let titles: Vec<_> = editor.list("codeLens").iter().map(|lens| string(&lens["command"]["title"])).collect();
    assert_eq!(titles, ["2 references", "0 references"]);
}

#[test]
fn links_lead_to_documentation_and_modules() {
    let text = format!("{ROOT}resource \"demo_zone\" \"z\" {{}}\nmodule \"r\" {{\n  source = \"acme/net/aws\"\n}}\n");
    let mut editor = Editor::new(&[("main.tf", &text), ("child/main.tf", CHILD)]);
    let links: Vec<_> =
        editor.list("documentLink").iter().map(|it| (editor.slice(&it["range"]), string(&it["target"]))).collect();
    let wanted = [
        ("./child", editor.client.uri("child/main.tf")),
        ("demo_zone", "https://registry.terraform.io/providers/hashicorp/demo/latest/docs/resources/zone".into()),
        ("acme/net/aws", "https://registry.terraform.io/modules/acme/net/aws/latest".into()),
    ];
    assert_eq!(links, wanted.map(|(text, target)| (text.to_owned(), target)));
}
