//! Symbols, folds, selections, tokens, hints and formatting.

use serde_json::{Value, json};

use crate::editor::{Editor, string};

const TEXT: &str = r#"# One
# Two
locals {
  names = [
    upper(var.na‸me),
  ]
}
resource "demo_server" "a" {
  count = 1
  old   = [for n in local.names : n][0]
}
"#;

fn names(symbols: &Value) -> Vec<String> {
    symbols.as_array().unwrap().iter().map(|symbol| string(&symbol["name"])).collect()
}

#[test]
fn symbols_outline_a_file_and_are_found_across_the_workspace() {
    let mut editor =
        Editor::new(&[("main.tf", TEXT), ("other/main.tf", "variable \"names\" {}\nvariable \"nicknames\" {}\n")]);
    let outline = editor.ask("documentSymbol");
    assert_eq!(names(&outline), ["locals", "resource \"demo_server\" \"a\""]);
    assert_eq!(names(&outline[1]["children"]), ["count", "old"]);
    let found = editor.client.request("workspace/symbol", json!({ "query": "Names" }));
    assert_eq!(names(&found), ["var.names", "local.names", "var.nicknames"]);
}

#[test]
fn folds_leave_the_closing_line_out() {
    let folds = Editor::main(TEXT).list("foldingRange");
    let lines: Vec<_> = folds.iter().map(|fold| json!([fold["startLine"], fold["endLine"]])).collect();
    assert_eq!(json!(lines), json!([[0, 1], [2, 5], [3, 4], [7, 9]]));
}

#[test]
fn a_selection_grows_a_node_at_a_time() {
    let mut editor = Editor::main(TEXT);
    let answer = editor.ask("selectionRange");
    let chain = std::iter::successors(Some(&answer[0]), |range| range.get("parent"));
    let texts: Vec<_> = chain.take(4).map(|range| editor.slice(&range["range"])).collect();
    assert_eq!(texts, ["name", "var.name", "(var.name)", "upper(var.name)"]);
}

#[test]
fn semantic_tokens_say_what_each_name_is() {
    let mut editor = Editor::main(&TEXT[TEXT.find("resource").unwrap()..]);
    let data: Vec<[usize; 5]> = {
        let numbers: Vec<usize> = serde_json::from_value(editor.ask("semanticTokens/full")["data"].take()).unwrap();
        numbers.as_chunks().0.to_vec()
    };
    let kinds = &editor.client.server["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
    let (text, mut line, mut column) = (editor.text(), 0, 0);
    let mut tokens = Vec::new();
    for [down, right, length, kind, modifiers] in data {
        (line, column) = (line + down, if down == 0 { column + right } else { right });
        tokens.push(format!(
            "{} {} {modifiers}",
            &text.lines().nth(line).unwrap()[column..][..length],
            string(&kinds[kind])
        ));
    }
    let header =
        ["resource keyword 0", "\"demo_server\" type 0", "\"a\" variable 1", "count keyword 0", "old property 2"];
    assert_eq!(tokens[..5], header);
    assert_eq!([&tokens[5], &tokens[6], &tokens[8]], ["n parameter 1", "local namespace 0", "n parameter 0"]);
}

#[test]
fn inlay_hints_give_the_types_that_are_not_evident() {
    let text =
        "‸locals {\n  a = 1\n  b = split(\",\", \"x\")\n  c = var.unknown\n}\noutput \"o\" {\n  value = local.a\n}\n‸";
    let labels: Vec<_> = Editor::main(text).list("inlayHint").iter().map(|hint| string(&hint["label"])).collect();
    assert_eq!(labels, [": list(string)", "= [\"x\"]", ": number", "= 1"]);
}

fn formatted(file: &str, text: &str, method: &str) -> String {
    let mut editor = Editor::new(&[(file, text)]);
    let edits = editor.list(method);
    editor.client.apply_edits(file, &json!(edits));
    editor.text()
}

#[test]
fn formatting_edits_only_what_differs() {
    let edits = Editor::main("locals {\n  é  = 1\n  bb =2\n}\n").list("formatting");
    let at = json!({ "line": 2, "character": 6 });
    assert_eq!(edits, [json!({ "range": { "start": at, "end": at }, "newText": " " })]);
    assert_eq!(formatted("main.tf", "locals {\na=(\n}\n", "formatting"), "locals {\na=(\n}\n");
}

#[test]
fn range_formatting_keeps_to_its_lines_but_never_splits_a_change() {
    assert_eq!(
        formatted("main.tf", "locals {\na=1\n‸b=2\n‸c=3\n}\n", "rangeFormatting"),
        "locals {\na=1\n  b = 2\nc=3\n}\n"
    );
    let wrapped = "locals {\n  a = \"${ true ?\n    1 :\n‸ 2}\"‸\n}\n";
    assert_eq!(formatted("main.tf", wrapped, "rangeFormatting"), formatted("main.tf", wrapped, "formatting"));
}

#[test]
fn terraform_s_rewrites_are_for_its_own_files_and_a_template_is_not_touched() {
    let text = "a {\nport=\"${meta.port}\"\n}\n";
    assert_eq!(formatted("main.tf", text, "formatting"), "a {\n  port = meta.port\n}\n");
    assert_eq!(formatted("web.nomad.hcl", text, "formatting"), "a {\n  port = \"${meta.port}\"\n}\n");
    assert_eq!(formatted("agent.hcl", "region=\"${region}\"\n", "formatting"), "region=\"${region}\"\n");
    let reader = "locals {\n  a = file(\"policy.hcl\")\n}\n";
    assert!(Editor::new(&[("policy.hcl", "a=‸1\n"), ("main.tf", reader)]).list("formatting").is_empty());
}

#[test]
fn other_hcl_gets_structure_and_formatting_only() {
    let text = "inputs={\n a=up‸per(var.b)\n}\n";
    assert_eq!(formatted("image.pkr.hcl", text, "formatting"), "inputs = {\n  a = upper(var.b)\n}\n");
    let mut editor = Editor::new(&[("image.pkr.hcl", text)]);
    assert_eq!((editor.list("foldingRange").len(), editor.list("documentSymbol").len()), (1, 1));
    assert_eq!((editor.ask("hover"), editor.ask("signatureHelp")), (Value::Null, Value::Null));
}
