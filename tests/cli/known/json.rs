use super::{assert_has, fixed, pick, with_hints};
use crate::support::{Project, briefs};

fn module(ty: &str, file: &str, values: &str) -> Project {
    let main = format!("variable \"nodes\" {{\n  type = {ty}\n}}\n\noutput \"nodes\" {{\n  value = var.nodes\n}}\n");
    Project::new(&[("main.tf", &main), (file, values)])
}

#[test]
fn a_file_that_people_write_is_decoded_in_place() {
    for (ty, file, before, after) in [
        ("list(string)", "terraform.tfvars", r#"nodes = "[\"a\",\"$${b}\"]" # two"#, r#"nodes = ["a", "$${b}"] # two"#),
        (
            "map(number)",
            "a.auto.tfvars",
            "nodes = <<EOT\n{\"a b\": 12345678901234567890}\nEOT\n",
            "nodes = {\n  \"a b\" = 12345678901234567890\n}\n",
        ),
        ("map(list(bool))", "terraform.tfvars.json", r#"{"nodes": {"a": "[true]"}}"#, r#"{"nodes": {"a": [true]}}"#),
    ] {
        let project = module(ty, file, before);
        assert_eq!(briefs(&project.check(&[])), [format!("{file}:1 error json-string")]);
        fixed(&project, &[]);
        assert_eq!(project.read(file), after);
    }
}

#[test]
fn other_strings_are_not_taken_for_json() {
    assert_eq!(module("string", "terraform.tfvars", r#"nodes = "[1]""#).check(&[]), []);
    assert_eq!(module("list(string)", "terraform.tfvars", r#"nodes = "[a]""#).check(&[])[0].code, "type-mismatch");
}

#[test]
fn for_a_generated_file_the_module_changes() {
    let values = r#"{"nodes":"[\"a\"]","nodes__type":"[\"tuple\",[\"string\"]]"}"#;
    let rule = "\n  validation {\n    condition     = length(var.nodes) > 0\n    error_message = \"Name one.\"\n  }";
    let project = module(&format!("set(string)\n\n  default = [\"x\"]\n{rule}"), "generated.auto.tfvars.json", values);
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["generated.auto.tfvars.json:1 error json-string"]);
    assert_has(&found[0].detail, "tf-controller");

    let main = fixed(&project, &["--unsafe"]);
    assert_has(&main, "  type = string\n\n  default = \"[\\\"x\\\"]\"\n");
    assert_has(&main, "length(toset(jsondecode(var.nodes))) > 0");
    assert_has(
        &main,
        "}\n\nlocals {\n  nodes = toset(jsondecode(var.nodes))\n}\n\noutput \"nodes\" {\n  value = local.nodes\n",
    );
    assert_eq!(project.read("generated.auto.tfvars.json"), values);
}

#[test]
fn a_type_key_is_silent_only_beside_its_variable() {
    let project = module("string", "generated.auto.tfvars.json", "{\"nodes__type\": \"x\",\n\"other__type\": \"x\"}");
    assert_eq!(briefs(&project.check(&[])), ["generated.auto.tfvars.json:2 warning undeclared-variable"]);
}

fn by_hand(default: &str, expression: &str) -> Project {
    let locals = format!("locals {{\n  pieces = split(\",\", var.json)\n\n  zones = {expression}\n}}\n");
    Project::main(&format!("variable \"json\" {{\n  default = {default}\n}}\n\n{locals}"))
}

const JSON: &str = r#""[\"north\",\"south\"]""#;

#[test]
fn json_that_is_split_by_hand_is_offered_jsondecode() {
    for (before, after) in [
        (r#"[for piece in local.pieces : element(split("\"", piece), 1)]"#, "locals {\n  zones = jsondecode(var.json)"),
        (
            r#"{ for i, p in split(",", var.json) : i => upper(split("\"", p)[1]) }"#,
            "{ for i, p in jsondecode(var.json) : i => upper(p) }",
        ),
        (r#"element(split("\"", element(split(",", var.json), 1)), 1)"#, "element(jsondecode(var.json), 1)"),
        (r#"element(split("\"", var.json), 3)"#, "jsondecode(var.json)[1]"),
        (r#"split(",", replace(trim(var.json, "[]"), "\"", ""))"#, "zones = jsondecode(var.json)"),
    ] {
        let project = by_hand(JSON, before);
        assert_eq!(project.check(&[]), []);
        let hints = with_hints(&project, "json-by-hand");
        assert_eq!(hints.len(), 1, "{before}");
        assert_has(&pick(&project, &hints, "jsondecode"), &format!("{after}\n}}\n"));
    }
}

#[test]
fn other_uses_of_split_get_no_hint() {
    let unquoted = r#"[for piece in local.pieces : element(split("\"", piece), 1)]"#;
    assert_eq!(with_hints(&by_hand(r#""a=\"1\",b=\"2\"""#, unquoted), "json-by-hand"), []);
    assert_eq!(with_hints(&by_hand(JSON, "element(local.pieces, 1)"), "json-by-hand"), []);
}
