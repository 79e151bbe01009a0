use serde_json::json;

use crate::editor::{CURSOR, Editor, assert_holds, string};

const MAIN: &str = r#"variable "servers" { type = list(object({ host = string, port = number })) }
variable "token" {
  default   = "hunter2"
  sensitive = true
}
output "o" {
  description = "The script."
  value       = nonsensitive(local.text)
}
locals {
  text = templatefile("${path.module}/files/boot.sh", { servers = var.servers, zone = "north", token = var.token })
}
"#;

fn template(text: &str) -> Editor {
    Editor::new(&[("files/boot.sh", text), ("main.tf", MAIN)])
}

fn labels(editor: &mut Editor) -> Vec<String> {
    let items = editor.ask("completion")["items"].as_array().cloned().unwrap_or_default();
    items.iter().filter(|item| item["kind"] != 3).map(|item| string(&item["label"])).collect()
}

fn call(names: &str) -> String {
    format!("output \"o\" {{\n  value = templatefile(\"${{path.module}}/t.tpl\", {names})\n}}\n")
}

#[test]
fn mistakes_show_on_the_lines_of_the_template_and_are_mended_there() {
    let mut editor = template("‸a\n");
    editor.client.expect("files/boot.sh", &[]);
    editor.show("a\n${zoen}\n${other}\n").client.expect("files/boot.sh", &["2 template-file", "3 template-file"]);
    editor.show("%{ for s in servers }\n${s.hots}\n%{ endfor }").client.expect("files/boot.sh", &["2 template-file"]);
    editor.show("  ${zone}  =  1\ncd ${DIR:-/}\n").client.expect("files/boot.sh", &["2 template-file"]);
    let actions = editor.client.code_actions("files/boot.sh", "|cd", &["quickfix"]);
    assert_eq!(actions.len(), 1, "{actions:?}");
    editor.client.apply(&actions[0]["edit"]);
    assert_eq!(editor.text(), "  ${zone}  =  1\ncd $${DIR:-/}\n");
    editor.client.expect("files/boot.sh", &[]);
}

#[test]
fn a_template_that_nothing_reads_has_only_its_syntax_checked() {
    let mut editor = Editor::new(&[("lone.tftpl", "‸${a}\n%{ if b }\n"), ("main.tf", "")]);
    editor.client.expect("lone.tftpl", &["2 syntax"]);
    assert_eq!(editor.client.diagnostics("lone.tftpl")[0]["severity"], 2);
    assert_eq!(labels(editor.show("${apple} ${‸}"))[0], "apple");
}

#[test]
fn a_template_that_only_a_plan_comes_to_is_checked_as_it_is_typed() {
    let path = "var.v ? \"${path.module}/a.conf\" : \"${path.module}/b.conf\"";
    let main =
        format!("variable \"v\" {{ default = true }}\noutput \"o\" {{ value = templatefile({path}, {{ n = 1 }}) }}\n");
    let mut editor = Editor::new(&[("a.conf", "‸${n}"), ("b.conf", ""), ("main.tf", &main)]);
    editor.show("\n${m}").client.expect("a.conf", &["2 template-file"]);
    editor.show("${n +}").client.expect("a.conf", &["1 template-file"]);
    editor.show("${n}").client.expect("a.conf", &[]);
    editor.client.open_text("b.conf", "\n${n +}");
    editor.client.expect("b.conf", &["2 syntax"]);
}

#[test]
fn names_attributes_and_directives_are_completed_inside_sequences_only() {
    let mut editor = template("${‸}");
    assert_eq!(labels(&mut editor), ["servers", "token", "zone", "false", "null", "true"]);
    assert_eq!(labels(editor.show("é ${zo‸"))[0], "zone");
    assert_eq!(labels(editor.show("%{ for s in servers ~}\r\n${s.‸}\r\n%{ endfor }")), ["host", "port"]);
    assert_eq!(labels(editor.show("%{ e‸ }")), ["else", "endfor", "endif", "for", "if"]);
    for text in ["‸", "zo‸", "${zone} ‸", "$${‸}", "\"‸\"", "${var.‸}"] {
        assert_eq!(labels(editor.show(text)), [""; 0], "{text}");
    }
}

#[test]
fn hover_shows_what_the_calls_give_and_no_secret() {
    let mut editor = template("${zo‸ne}");
    let mut hover = |text: &str| string(&editor.show(text).ask("hover")["contents"]["value"]);
    assert_holds(&hover("${zo‸ne}"), &["zone: string", "\"north\""]);
    assert_holds(&hover("%{ for s in servers }${s.po‸rt}%{ endfor }"), &["s.port: number"]);
    assert_holds(&hover("${upp‸er(zone)}"), &["upper("]);
    assert!(!hover("${upper(tok‸en)}").to_lowercase().contains("hunter2"));
    assert_eq!(hover("zo‸ne ${zone}"), "");
}

const STAGES: &str = r#"variable "stage" {}
variable "token" { sensitive = true }
resource "terraform_data" "seed" {}
resource "terraform_data" "a" {
  count = var.stage == "prod" ? 2 : 1
  input = templatefile("${path.module}/t.conf", {
    name = "${var.stage}-${count.index}", ports = [80, 443], id = terraform_data.seed.id, token = var.token
  })
}
"#;

fn in_stages(text: &str) -> Editor {
    let [dev, prod] = ["dev", "prod"].map(|stage| format!("stage = \"{stage}\"\ntoken = \"hunter2\"\n"));
    Editor::new(&[("t.conf", text), ("main.tf", STAGES), ("dev.tfvars", &dev), ("prod.tfvars", &prod)])
}

fn preview(editor: &mut Editor) -> String {
    let document = editor.client.document(&editor.file);
    string(&editor.client.request("tfshape/preview", document)["text"])
}

#[test]
fn hover_shows_the_values_of_each_environment_and_instance() {
    let mut editor = in_stages("‸");
    let mut hover = |text: &str| string(&editor.show(text).ask("hover")["contents"]["value"]);
    assert_holds(&hover("-${upp‸er(name)}"), &["\"DEV-0\"", "\"PROD-1\" # terraform_data.a[1]"]);
    assert_holds(&hover("-${i‸d}"), &["known after apply"]);
    for text in ["-${tok‸en}", "-${nonsens‸itive(token)}", "%{ for c in split(\"x\", token) }${‸c}%{ endfor }"] {
        assert!(!hover(text).contains("hunter2"), "{text}");
    }
}

#[test]
fn the_preview_is_the_rendered_text_but_for_what_is_unknown_or_secret() {
    let secrets = "${id} ${nonsensitive(token)} %{ if token == \"hunter2\" }yes%{ endif }";
    let mut editor = in_stages(&format!("‸${{name}}%{{ for p in ports }} ${{p}}%{{ endfor }}\n{secrets}"));
    let page = preview(&mut editor);
    assert_holds(&page, &[&format!("main.tf line 6 for terraform_data.a[0] in dev\ndev-0 80 443\n{secrets}\n--- ")]);
    assert_holds(&page, &["a[1] in prod\nprod-1 80 443\n"]);
    assert!(preview(editor.show("${name +} $${a} ${ports[0]}")).ends_with(", and 2 more times\n${name +} ${a} 80\n"));
    assert_holds(&preview(editor.show("${{ p = ports }}")), &["443"]);
    assert_holds(&preview(&mut Editor::new(&[("t.tftpl", "‸${a}")])), &["No call"]);
}

#[test]
fn definitions_lead_to_the_keys_and_back_to_the_file() {
    let mut editor = template("${zo‸ne}");
    let places = |editor: &mut Editor, method: &str| -> Vec<String> {
        let link = |it: &serde_json::Value| json!({ "uri": it["targetUri"], "range": it["targetSelectionRange"] });
        let found = editor.list(method);
        found.iter().map(|it| editor.place(&if it["uri"].is_null() { link(it) } else { it.clone() })).collect()
    };
    assert_eq!(places(&mut editor, "definition"), ["main.tf:11 zone"]);
    editor.show("%{ for s in servers }${s.po‸rt}%{ endfor }");
    assert_eq!(places(&mut editor, "definition"), ["main.tf:1 port"]);

    let mut editor = Editor::new(&[("main.tf", &call("{ ‸a = 1 }")), ("t.tpl", "\n${a}")]);
    assert_eq!(places(&mut editor, "references"), ["t.tpl:2 a"]);
    let links = editor.list("documentLink");
    assert_eq!(editor.client.file_of(&links[0]["target"]), "t.tpl");
    editor.show(&call("{ a = 1 }").replace("t.tpl", "t.‸tpl"));
    assert_eq!(places(&mut editor, "definition"), ["t.tpl:1 "]);
}

#[test]
fn a_template_is_found_by_any_path_that_may_lead_to_it() {
    let paths = [
        "var.flag ? \"${path.module}/../shared/a.conf\" : \"other\"",
        "coalesce(var.flag, format(\"%s/../shared/%s\", path.module, \"a.conf\"))",
        "local.files[var.flag]",
        "lookup(local.files, \"a\", \"other\")",
        "\"${path.root}/../shared/${var.flag}.conf\"",
    ];
    let callers = paths
        .map(|path| format!("variable \"flag\" {{}}\noutput \"o\" {{ value = templatefile({path}, {{ n = 1 }}) }}\n"));
    let callers = callers.map(|it| it + "locals { files = { a = \"../shared/a.conf\", b = \"other\" } }\n");
    let passing = "module \"m\" {\n  source = \"./m\"\n  flag   = \"${path.module}/../shared/a.conf\"\n}\n".to_owned();
    let child = "variable \"flag\" {}\noutput \"o\" { value = templatefile(var.flag, { n = 1 }) }\n";
    for caller in callers.iter().chain([&passing]) {
        let mut editor = Editor::new(&[("shared/a.conf", "${‸}"), ("app/main.tf", caller), ("app/m/main.tf", child)]);
        for (file, wanted) in [("shared/a.conf", true), ("shared/b.txt", false), ("app/main.tf", false)] {
            let uri = editor.client.uri(file);
            assert_eq!(editor.client.request("tfshape/isTemplate", json!({ "uri": uri })), wanted, "{caller}");
        }
        assert_eq!(labels(&mut editor)[0], "n", "{caller}");
    }
}

#[test]
fn a_terragrunt_unit_gives_a_template_its_names() {
    let unit = "inputs = {\n  text = templatefile(\"../files/a.conf\", { zone = upper(\"north\") })\n}\n";
    let module = "variable \"text\" {}\noutput \"o\" { value = var.text }\n";
    let mut editor = Editor::new(&[("files/a.conf", "-${‸}"), ("app/terragrunt.hcl", unit), ("app/main.tf", module)]);
    let uri = editor.client.uri("files/a.conf");
    assert_eq!(editor.client.request("tfshape/isTemplate", json!({ "uri": uri })), true);
    assert_eq!(labels(&mut editor)[0], "zone");
    editor.show("\n${other}").client.expect("files/a.conf", &["2 template-file"]);
    assert_holds(&preview(editor.show("-${‸zone}")), &["app/terragrunt.hcl line 2\n-NORTH\n"]);
    assert_holds(&editor.ask("definition").to_string(), &["app/terragrunt.hcl"]);
    let refusal = editor.try_ask("rename", json!({ "newName": "new" })).unwrap_err();
    assert_holds(&string(&refusal["message"]), &["Terragrunt"]);
}

#[test]
fn the_call_completes_its_path_and_the_keys_that_it_lacks() {
    let mut editor = Editor::new(&[("main.tf", "‸"), ("t.tpl", "${a}${b}${c}"), ("more/u v.tpl", "")]);
    assert_eq!(labels(editor.show(&call("{ a = 1, ‸ }"))), ["b", "c"]);
    assert_eq!(labels(editor.show(&call("merge({ ‸ }, {})"))), ["a", "b", "c"]);
    let path = |typed: &str| format!("output \"o\" {{\n  value = templatefile(\"{typed}‸\", {{}})\n}}\n");
    assert_eq!(labels(editor.show(&path("${path.module}/more/"))), ["u v.tpl"]);
    assert_eq!(labels(editor.show(&path("${path.module}/t"))), ["demo.json", "main.tf", "more", "t.tpl"]);
    assert_eq!(labels(editor.show(&path("")))[0], "${path.module}/");
}

#[test]
fn sequences_are_coloured_and_nothing_is_formatted() {
    let reader = call("{ a = [] }").replace("t.tpl", "files/t.tf");
    let mut editor =
        Editor::new(&[("files/t.tf", "‸b  =  \"%{ for c in a }${c}%{ endfor }\"\n"), ("main.tf", &reader)]);
    let tokens = editor.ask("semanticTokens/full")["data"].as_array().unwrap().clone();
    let kinds: Vec<u64> = tokens.chunks(5).map(|token| token[3].as_u64().unwrap()).collect();
    assert_eq!(kinds, [0, 0, 4, 0, 4, 0, 0, 4, 0, 0, 0, 0]);
    assert_eq!(editor.list("formatting").len(), 0);
    editor.client.expect("files/t.tf", &[]);
}

/// In the files, `OLD` is an `old` that must become `new`.
#[track_caller]
fn rename(files: &[(&str, &str)]) -> Result<(), String> {
    let texts: Vec<String> = files.iter().map(|(_, text)| text.replace("OLD", "old")).collect();
    let mut editor = Editor::new(&Vec::from_iter(files.iter().zip(&texts).map(|((path, _), text)| (*path, &**text))));
    let edit = editor.try_ask("rename", json!({ "newName": "new" })).map_err(|error| string(&error["message"]))?;
    editor.client.apply(&edit);
    for (path, text) in files {
        assert_eq!(editor.client.text(path), text.replace(CURSOR, "").replace("OLD", "new"), "{path}");
    }
    Ok(())
}

#[test]
fn a_rename_reaches_every_call_and_every_template_that_shares_a_key() {
    let main = r#"variable "v" {}
locals {
  names = { OLD = var.v, b = 2 }
}
output "a" { value = templatefile("${path.module}/t.tpl", merge(local.names, { c = 3 })) }
output "b" { value = templatefile("${path.module}/u.tpl", local.names) }
output "c" { value = local.names.OLD }
"#;
    let other = "output \"o\" { value = templatefile(\"${path.module}/../t.tpl\", { \"OLD\" = 1 }) }\n";
    let text = "old  =  ${OLD}\r\n%{ for old in [OLD] }${old}%{ endfor }$${old}";
    let files =
        |t: &str, main: &str| rename(&[("t.tpl", t), ("u.tpl", "${OLD}!"), ("main.tf", main), ("b/main.tf", other)]);
    files(&text.replacen("${OLD", "${‸OLD", 1), main).unwrap();
    files(text, &main.replacen("OLD", "‸OLD", 1)).unwrap();
    rename(&[("t.tpl", "${old}  %{ for ‸OLD in [1] }${OLD}%{ endfor }"), ("main.tf", &call("{ old = 1 }"))]).unwrap();
}

#[test]
fn a_rename_that_cannot_reach_all_is_refused() {
    let plain = call("{ old = 1 }");
    let either = plain.replace("\"${path.module}/t.tpl\"", "coalesce(var.v, \"${path.module}/t.tpl\")");
    let cases = [
        ("${‸old}", call("var.v"), "no key that can be renamed"),
        ("${‸old}", call("{ old = 1, new = 2 }"), "in use already"),
        ("%{ for new in [1] }${‸old}%{ endfor }", plain.clone(), "in use already"),
        ("${‸old} ${", plain.clone(), "syntax error"),
        ("${‸old}", either, "may read another template"),
        ("${‸old}", call("local.a") + "locals { a = { old = 1 } }\noutput \"a\" { value = local.a }\n", "as a whole"),
        ("${‸old}", plain + "output \"h\" { value = filemd5(\"${path.module}/t.tpl\") }\n", "also named at"),
    ];
    for (text, main, reason) in cases {
        let refusal = rename(&[("t.tpl", text), ("main.tf", &format!("variable \"v\" {{}}\n{main}"))]).unwrap_err();
        assert_holds(&refusal, &[reason]);
    }
}
