//! Every request, at every position of the fixtures and at the end of each of their truncations, answers without a
//! panic and with ranges inside the document.

use serde_json::{Value, json};

use crate::editor::Editor;

const CONFIGURATION: &str = r#"variable "é" {
  type = map(object({ a = optional(string, "😀") }))
}
locals {
  l = { for k, v in var.é : k => "${v.a}%{for x in [1]}${x}%{endfor}" if !(1 > 2) } # c
  h = <<-E
    ${module.m[*].o[0]}
  E
}
resource "demo_server" "r" {
  for_each = merge(local.l, { "k" = 1 }...)
  dynamic "disk" {
    for_each = [each.value]
    content { gb = disk.key }
  }
}
module "m" {
  source = "./c"
  count  = 1
}
moved {
  from = module.k
  to   = module.m[0]
}
"#;

const JSON: &str = r#"{"locals": {"a": "é\n${var.v}", "": [1]}, "variable": {"v": {"type": "list(any)"}},
"resource": {"demo_server": {"r": {"disk": {"gb": "${local.a}"}, "depends_on": ["demo_zone.z"]}}}}"#;

const VALUES: &str = "\u{feff}i = {\r\n\ta = [\"😀\"]\r\n}\r\n";

const TEST: &str = "run \"r\" {\n  variables { i = run.r.o }\n  assert {\n    condition = output.o == var.i\n  }\n}\n";

const CHILD: &str = "variable \"i\" { type = object({ a = list(string) }) }\noutput \"o\" { value = var.i.a }\n";

const AT_A_POSITION: [&str; 11] = [
    "hover",
    "completion",
    "signatureHelp",
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "rename",
    "selectionRange",
    "codeAction",
    "rangeFormatting",
];

const FOR_A_DOCUMENT: [&str; 7] =
    ["documentSymbol", "foldingRange", "documentLink", "codeLens", "inlayHint", "semanticTokens/full", "formatting"];

/// JSON-RPC's code for the panic of a handler.
const INTERNAL_ERROR: i64 = -32603;

fn ask_all(editor: &mut Editor, methods: &[&str], offset: usize) {
    let (client, file) = (&mut editor.client, &editor.file);
    let position = client.position(file, offset);
    let params = json!({
        "textDocument": { "uri": client.uri(file) },
        "position": position,
        "positions": [position],
        "range": { "start": if methods.contains(&"inlayHint") { client.position(file, 0) } else { position.clone() }, "end": position },
        "newName": "renamed",
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        "options": { "tabSize": 2, "insertSpaces": true },
    });
    let asked: Vec<i64> =
        methods.iter().map(|method| client.ask(&format!("textDocument/{method}"), params.clone())).collect();
    for (id, method) in asked.into_iter().zip(methods) {
        match editor.client.answer(id) {
            Ok(answer) => check_ranges(editor, &editor.file, &answer),
            Err(error) => {
                let is_refusal = method.to_lowercase().ends_with("rename") && error["code"] != INTERNAL_ERROR;
                assert!(is_refusal, "{method} at {offset}: {error}\n{}", editor.text());
            }
        }
    }
}

fn check_ranges(editor: &Editor, file: &str, answer: &Value) {
    let named = answer.get("uri").or(answer.pointer("/textDocument/uri")).map(|uri| editor.client.file_of(uri));
    let file = named.as_deref().unwrap_or(file);
    match answer {
        Value::Object(range) if range.contains_key("start") => drop(editor.client.slice(file, answer)),
        Value::Object(position) if position.contains_key("character") => _ = editor.client.offset(file, answer),
        Value::Object(fields) => fields.values().for_each(|field| check_ranges(editor, file, field)),
        Value::Array(elements) => elements.iter().for_each(|element| check_ranges(editor, file, element)),
        _ => {}
    }
}

fn offsets(text: &str) -> impl Iterator<Item = usize> {
    (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !text[..at].ends_with('\r'))
}

fn at_every_position(file: &str, text: &str) {
    let mut editor = Editor::new(&[(file, text), ("c/main.tf", CHILD)]);
    offsets(text).for_each(|offset| ask_all(&mut editor, &AT_A_POSITION, offset));
}

fn in_every_truncation(file: &str, text: &str) {
    let mut editor = Editor::new(&[(file, text), ("c/main.tf", CHILD)]);
    for end in offsets(text) {
        ask_all(editor.show(&text[..end]), &[&AT_A_POSITION[..], &FOR_A_DOCUMENT].concat(), end);
    }
}

#[test]
fn a_configuration_file() {
    at_every_position("main.tf", CONFIGURATION);
}

#[test]
fn a_configuration_file_as_it_is_typed() {
    in_every_truncation("main.tf", CONFIGURATION);
}

#[test]
fn json_value_and_test_files() {
    for (file, text) in [("main.tf.json", JSON), ("c/terraform.tfvars", VALUES), ("c/a.tftest.hcl", TEST)] {
        at_every_position(file, text);
        in_every_truncation(file, text);
    }
}
