use super::{assert_has, fixed, pick, with_hints};
use crate::project_with;
use crate::support::{Project, briefs};

const DECLARATIONS: &str = r#"variable "hosts" {
  type = set(string)
}

variable "host" {
  type = string
}

variable "both" {
  default = "x,y"
}

locals {
  joined = "{${join(",", var.hosts)}}"
  pairs  = { a = "x,y" }
}
"#;

fn release(version: &str, settings: &str) -> Project {
    let release = format!("resource \"helm_release\" \"a\" {{\n  name  = \"a\"\n  chart = \"./a\"\n\n{settings}}}\n");
    project_with("hashicorp/helm", version, &format!("{DECLARATIONS}\n{release}"))
}

fn block(value: &str) -> String {
    format!("  set {{\n    name  = \"hosts\"\n    value = {value}\n  }}\n")
}

fn codes(project: &Project) -> Vec<String> {
    with_hints(project, "helm-set-list").into_iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn each_version_gets_its_own_advice_on_a_list() {
    for (version, wanted) in [
        ("0.9.0", &[][..]),
        ("0.9.1", &["helm-comma"]),
        ("0.10.1", &["helm-comma"]),
        ("0.10.2", &[]),
        ("~> 0.10.0", &[]),
        ("2.9.0", &[]),
        ("2.10.0", &["helm-set-list"]),
    ] {
        assert_eq!(codes(&release(version, &block("\"{a,b}\""))), wanted, "{version}");
    }
    assert_eq!(codes(&release("0.10.0", &block("\"a,b\""))), [""; 0], "those versions keep a string whole");
}

#[test]
fn an_escaped_list_becomes_indexed_names() {
    let main = fixed(&release("0.10.0", &block("\"{a,${var.host}}\"")), &[]);
    assert_has(
        &main,
        "    name  = \"hosts[0]\"\n    value = \"a\"\n  }\n\n  set {\n    name  = \"hosts[1]\"\n    value = var.host\n",
    );
    for value in ["local.joined", "format(\"{%s}\", join(\",\", var.hosts))"] {
        let main = fixed(&release("0.10.0", &block(value)), &[]);
        assert_has(
            &main,
            "    for_each = tolist(var.hosts)\n    content {\n      name  = \"hosts[${set.key}]\"\n      value = set.value\n",
        );
    }
}

#[test]
fn an_escaped_list_in_a_dynamic_block_is_flattened() {
    let content = "    content {\n      name  = set.key\n      value = \"{${join(\",\", set.value)}}\"\n    }\n";
    let dynamic = format!("  dynamic \"set\" {{\n    for_each = {{ a = [\"x\"] }}\n{content}  }}\n");
    let wanted = r#"    for_each = flatten([
      for set in [for key, value in { a = ["x"] } : { key = key, value = value }] : [
        for index, item in set.value : { name = "${set.key}[${index}]", value = item }
      ]
    ])
    content {
      name  = set.value.name
      value = set.value.value
"#;
    assert_has(&fixed(&release("0.10.0", &dynamic), &[]), wanted);
}

#[test]
fn a_bare_comma_is_escaped_or_made_a_list() {
    for (value, escaped, listed) in [
        (r#""a\\,b,c""#, r#""a\\,b\\,c""#, r#""{a\\,b,c}""#),
        (r#"join(",", var.hosts)"#, r#"replace(join(",", var.hosts), ",", "\\,")"#, r#""{${join(",", var.hosts)}}""#),
        ("local.pairs.a", r#"replace(local.pairs.a, ",", "\\,")"#, r#""{${local.pairs.a}}""#),
    ] {
        assert_has(&fixed(&release("2.17.0", &block(value)), &["--unsafe"]), &block(escaped));
        let project = release("2.17.0", &block(value));
        assert_has(&pick(&project, &project.check(&[]), "make it a list"), &block(listed));
    }
}

#[test]
fn a_comma_is_found_in_every_form_of_set() {
    let dynamic = "  dynamic \"set\" {\n    for_each = local.pairs\n    content {\n      name  = set.key\n      value = set.value\n    }\n  }\n";
    for (version, settings) in [
        ("2.17.0", dynamic),
        ("2.17.0", &block("var.both")),
        ("2.17.0", &block("\"a,b\"").replace("set", "set_sensitive")),
        ("~> 3.0", "  set = concat([{ name = \"a\", value = \"${var.host},b\" }], [])\n"),
        ("~> 3.0", "  set = [for name, value in local.pairs : { name = name, value = value }]\n"),
    ] {
        let project = release(version, settings);
        assert_eq!(codes(&project), ["helm-comma"], "{settings}");
        assert_has(&fixed(&project, &["--unsafe"]), r"\\,");
    }
}

#[test]
fn values_that_helm_reads_whole_are_left_alone() {
    for fields in [
        r#"value = "a\\,b""#,
        r#"value = "a,b", type = "literal""#,
        r#"value = "a,b", type = var.host"#,
        r#"value = join("\\,", var.hosts)"#,
        r#"value = "{a,b}""#,
        "value = var.host",
    ] {
        assert_eq!(
            briefs(&release("~> 3.0", &format!("  set = [{{ name = \"a\", {fields} }}]\n")).check(&[])),
            [""; 0],
            "{fields}"
        );
    }
}

#[test]
fn set_list_is_offered_in_the_form_that_the_version_has() {
    let list = "{ name = \"a\", value = \"{x,y}\" }";
    let (moved, other) = ("{ name = \"a\", value = [\"x\", \"y\"] }", "{ name = \"b\", value = \"z\" }");
    for (version, settings, wanted) in [
        ("2.17.0", block("local.joined"), block("tolist(var.hosts)").replace("set {", "set_list {")),
        ("~> 3.0", format!("  set = [{list}]\n"), format!("  set_list = [{moved}]\n")),
        ("~> 3.0", format!("  set = [{other}, {list}]\n"), format!("  set = [{other}]\n\n  set_list = [{moved}]\n")),
        (
            "~> 3.0",
            format!("  set = [\n    {list},\n    {other},\n  ]\n\n  set_list = []\n"),
            format!("  set = [\n    {other},\n  ]\n\n  set_list = [{moved}]\n"),
        ),
    ] {
        let project = release(version, &settings);
        assert_has(&pick(&project, &with_hints(&project, "helm-set-list"), "set_list"), &format!("\n\n{wanted}}}\n"));
    }
}

#[test]
fn items_beside_a_joined_list_are_indexed_with_it() {
    let main = fixed(&release("0.10.0", &block(r#""{a,${join(",", var.hosts)}}""#)), &[]);
    assert_has(&main, "    for_each = concat([\"a\"], tolist(var.hosts))\n");
}

#[test]
fn a_value_of_the_wrong_type_is_written_as_helm_reads_it() {
    let setting = |kind: &str, value: &str| format!("  {kind} = [{{ name = \"a\", value = {value} }}]\n");
    for (old, new) in [
        (setting("set_sensitive", "var.hosts"), setting("set_sensitive", r#""{${join(",", var.hosts)}}""#)),
        (setting("set_list", r#""{a,b}""#), setting("set_list", r#"["a", "b"]"#)),
        (setting("set_list", "local.joined"), setting("set_list", "tolist(var.hosts)")),
        ("  values = local.pairs\n".into(), "  values = [yamlencode(local.pairs)]\n".into()),
    ] {
        assert_has(&fixed(&release("~> 3.0", &old), &["--unsafe"]), &new);
    }
}

#[test]
fn an_element_takes_its_comments_to_set_list() {
    let (stays, moves) = (
        "    { name = \"a\", value = \"b\" }, # one\n",
        "    # All.\n    { name = \"l\", value = var.hosts }, # two\n",
    );
    let held = "    { name = \"k\", value = [] }, # held\n";
    for (existing, kept) in [(String::new(), ""), (format!("\n  set_list = [\n{held}  ]\n"), held)] {
        let main = fixed(&release("~> 3.0", &format!("  set = [\n{moves}{stays}  ]\n{existing}")), &["--unsafe"]);
        assert_has(&main, &format!("\n\n  set = [\n{stays}  ]\n\n  set_list = [\n{kept}{moves}  ]\n}}\n"));
    }
}

#[test]
fn only_the_first_lists_of_a_long_set_are_hinted_at() {
    let elements: String = (0..500).map(|at| format!("    {{ name = \"a{at}\", value = \"{{x,y}}\" }},\n")).collect();
    let project = release("~> 3.0", &format!("  set = [\n{elements}  ]\n"));
    let hints = with_hints(&project, "helm-set-list");
    assert_eq!(hints.len(), 10);
    assert_has(&pick(&project, &hints, "set_list"), "set_list = [{ name = \"a0\",");
}

#[test]
fn json_in_braces_is_not_safely_split_into_items() {
    let is_safe = |value| release("0.10.0", &block(value)).check(&[])[0].fixes[0].safe;
    assert_eq!([is_safe(r#""{a,b}""#), is_safe(r#""{\"a\":1,\"b\":2}""#)], [true, false]);
}
