use super::{outline, parse, parse_as, summaries};
use crate::syntax::*;

fn assert_same(json: &str, native: &str) {
    let (json, native) = (parse_as("main.tf.json", json), parse(native));
    assert_eq!((&json.errors, &native.errors), (&vec![], &vec![]));
    assert_eq!(outline::body(&json.body), outline::body(&native.body));
}

#[test]
fn the_languages_blocks_lower_as_native_ones_do() {
    assert_same(
        r#"{"//": "${", "resource": {"t": {"a": {"n": -1, "provider": "p.q", "depends_on": ["t.b[0]"],
              "lifecycle": {"ignore_changes": "all", "precondition": [{"condition": "${a}"}, {}]},
              "provisioner": [{"local-exec": {"when": "destroy"}}],
              "dynamic": {"d": {"iterator": "i", "content": {"k": "x${i.key}"}}}}, "b": null}}}"#,
        r#"resource t a {
             n = -1
             provider = p.q
             depends_on = [t.b[0]]
             lifecycle {
               ignore_changes = all
               precondition { condition = "${a}" }
               precondition {}
             }
             provisioner local-exec { when = destroy }
             dynamic d {
               iterator = i
               content { k = "x${i.key}" }
             }
           }"#,
    );
    assert_same(
        r#"[{"variable": {"v": {"type": "list(string)", "default": ["${a}"]}}},
            {"module": {"m": {"providers": {"a": "a.b", "a.c": "a"}}}},
            {"terraform": {"required_providers": {"a": {"source": "x/a", "configuration_aliases": ["a.b"]}}}}]"#,
        r#"variable v {
             type = list(string)
             default = ["$${a}"]
           }
           module m { providers = { a = a.b, a.c = a } }
           terraform {
             required_providers { a = { source = "x/a", configuration_aliases = [a.b] } }
           }"#,
    );
}

#[test]
fn values_files_hold_no_templates() {
    let file = parse_as("a.tfvars.json", "\u{feff}{\"a\": \"${b}\",\r\n\"locals\": {\"c\": \"\\ud800\"}}");
    assert_eq!(outline::body(&file.body), "a = '${b}'; locals = {'c': '\u{fffd}'}");
}

#[test]
fn spans_allow_for_escapes() {
    let file = parse_as("a.tf.json", r#"{"locals": {"a": "\n\u00e9\ud83d\ude00é${f(\"x\", var.b)}"}}"#);
    let mut written = Vec::new();
    file.body.walk(&mut |expr| written.push(file.slice(expr.span)));
    assert_eq!(written[1..], [r#"f(\"x\", var.b)"#, r#"\"x\""#, "var.b", "var"]);
}

#[test]
fn an_argument_becomes_blocks_on_request() {
    let blocks = |value: &str, labels| {
        let file = parse_as("a.tf.json", &format!(r#"{{"locals": {{"b": {value}}}}}"#));
        let blocks = json_blocks(file.body.blocks().next().unwrap().body.attribute("b").unwrap(), labels)?;
        let items = blocks.into_iter().map(|block| Item::Block(block.into())).collect();
        Some(outline::body(&Body { items: Vec::into(items), ..Body::default() }))
    };
    assert_eq!(blocks(r#"[{"a": "${x}", "//": "${"}, {}]"#, 0).unwrap(), "b {a = `<x>`}; b {}");
    assert_eq!(blocks(r#"{"k": {"dynamic": {"d": {"iterator": "i"}}}}"#, 1).unwrap(), "b k {dynamic d {iterator = i}}");
    assert_eq!(blocks("null", 1).unwrap(), "");
    assert_eq!((blocks(r#""${x}""#, 0), blocks("[1]", 0)), (None, None));
}

#[test]
fn a_broken_line_costs_that_line() {
    for (line, error) in [
        (r#""x": "ab"#, "This string is never closed"),
        (r#""x":"#, "Expected a JSON value after this"),
        (r#""x""#, "Expected `:` and a value after this name"),
        (r#""x": 1"#, "Expected `,` or `}` here"),
        (r#""x": [1,],"#, "JSON allows no comma after the last element"),
        (r#""x": 'a',"#, "A JSON string needs double quotes"),
        (r#"x: 1,"#, "A JSON string needs double quotes"),
        (r#""x": "${a.}","#, "Expected an attribute name after `.`, but found `}`"),
        ("\"x\": \"\t\",", "A tab or another control character in a JSON string must be escaped"),
        ("// note", "JSON has no comments; a `\"//\"` property serves as one"),
        (r#""a": 1,"#, "`a` is set twice"),
    ] {
        let file = parse_as("a.tf.json", &format!("{{\"locals\": {{\n\"a\": 1,\n{line}\n\"z\": 2\n}}}}"));
        let tree = outline::body(&file.body);
        assert_eq!(summaries(&file), [error], "{line}");
        assert!(tree.starts_with("locals {a = 1; ") && tree.contains("z = 2"), "{line}: {tree}");
    }
}

#[test]
fn rejects_what_terraform_does() {
    for text in [
        "",
        "null",
        "[null]",
        "{",
        "{}}",
        "{}\u{a0}",
        r#"{"resource": {}}"#,
        r#"{"locals": 1}"#,
        r#"{"locals": {"a": 01}}"#,
    ] {
        assert_eq!(parse_as("a.tf.json", text).errors.len(), 1, "{text}");
    }
}
