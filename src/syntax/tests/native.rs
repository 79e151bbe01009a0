use std::path::Path;

use super::{outline, parse};
use crate::syntax::*;

fn assert_reads(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let file = parse(&format!("x = {source}\n"));
        assert_eq!(file.errors, [], "{source}");
        let value = &file.body.attribute("x").unwrap().value;
        assert_eq!(outline::expr(value), *expected, "{source}");
        assert_eq!(file.slice(value.span), *source);
    }
}

/// `verdicts.json` holds what Terraform 1.15.5 says of each input.
#[test]
fn accepts_and_rejects_what_terraform_does() {
    let cases: Vec<serde_json::Value> = serde_json::from_str(include_str!("verdicts.json")).unwrap();
    for case in cases {
        let file = parse(case["source"].as_str().unwrap());
        assert_eq!(file.errors.is_empty(), case["valid"], "{:?}: {:?}", file.text, file.errors);
    }
}

#[test]
fn operators_bind_by_precedence_and_from_the_left() {
    assert_reads(&[
        ("1 - 2 - 3", "Subtract(Subtract(1, 2), 3)"),
        ("a || b && !c == -d.e", "Or(a, And(b, Equal(Not(c), Negate(d.e))))"),
        ("1 + 2 * 3 % 4 <= 5 != b", "NotEqual(LessOrEqual(Add(1, Modulo(Multiply(2, 3), 4)), 5), b)"),
        (
            "a > b ? c ? 1 : 2 : d >= e ? 3 : 4 / 5",
            "If(Greater(a, b), If(c, 1, 2), If(GreaterOrEqual(d, e), 3, Divide(4, 5)))",
        ),
        ("a-1 < (b\n+ 1)", "Less(a-1, (Add(b, 1)))"),
    ]);
}

#[test]
fn the_two_splats_reach_differently() {
    assert_reads(&[("a[*].b[0].c", "a[*.b[0].c]"), ("a.*.b.1[0].c", "a[*.b[1]][0].c"), ("a[*].b[*].c", "a[*.b[*.c]]")]);
}

#[test]
fn collections_and_calls() {
    assert_reads(&[
        ("{ a = 1, null : 2, (b) = 3, c.d = 4 }", "{'a': 1, 'null': 2, (b): 3, c.d: 4}"),
        ("{\nfor k, v in m :\nk => v... if v\n}", "For(k, v in m: k => v... if v)"),
        ("provider :: aws :: f(1.e3, [2,]...)", "provider::aws::f(1.e3, [2]...)"),
    ]);
}

#[test]
fn strings_are_decoded_stripped_and_dedented() {
    assert_reads(&[
        (r#""a\t\"\u00e9\\$${b} %%{c} $$""#, "'a\t\"é\\${b} %{c} $$'"),
        (r#""a ${~ b ~} c""#, "`a<b>c`"),
        (r#""%{ if a }b%{ else }%{ for c in d }${c}%{ endfor }%{ endif }""#, "`<if a|b|<for c in d|<c>>>`"),
        ("<<E\nE", "''"),
        ("<<E\n \\n\n  E", "' \\n\n'"),
        ("<<-E\n    a\n\n      ${b} c\n    E", "`a\n\n  <b> c\n`"),
        ("<<-E\n${a}\n  b\n  E", "`<a>\n  b\n`"),
        ("<<-E\r\n  a\r\n  E", "'a\r\n'"),
        ("<<E\n%{ if a ~}\n  b\n%{ endif ~}\nE", "`<if a|  b\n|>`"),
    ]);
}

#[test]
fn a_template_file_has_no_escapes_or_closing_quote() {
    let (template, errors) = parse_template(&Path::new("a.tftpl").into(), "\"\\n${a}\n$${b}");
    assert_eq!((outline::expr(&template).as_str(), errors), ("`\"\\n<a>\n${b}`", vec![]));
}

#[test]
fn comments_are_not_looked_for_in_strings() {
    let text = "a = \"# no ${b /* 1 */}\" # 2\r\nc = <<E\n// no\nE\n// 3";
    let found: Vec<_> = comments(text).into_iter().map(|span| &text[span.range()]).collect();
    assert_eq!(found, ["/* 1 */", "# 2", "// 3"]);
}

#[test]
fn names_of_files_and_identifiers() {
    let kind = |name| FileKind::of(Path::new(name));
    assert_eq!(["a.tf", "a.tofu", "a.tf.json", "a.b.tofu.json"].map(kind), [Some(FileKind::Config); 4]);
    assert_eq!(["a.tfvars", ".auto.tfvars", "a.auto.tfvars.json"].map(kind), [Some(FileKind::Values); 3]);
    assert_eq!(["a.tftest.hcl", "a.tofutest.hcl", "a.tftest.json"].map(kind), [Some(FileKind::Test); 3]);
    assert_eq!(["terragrunt.hcl", "tfquery.hcl"].map(kind), [Some(FileKind::Other); 2]);
    assert_eq!(["a.tfcomponent.hcl", "a.tfstack.hcl"].map(kind), [Some(FileKind::Stack); 2]);
    assert_eq!([".a.tf", "a.tf~", "#a.tf#", "a.json", "tf", ".terraform.lock.hcl"].map(kind), [None; 6]);
    assert_eq!(
        ["a-1", "_", "é", "", "1a", "-a", "a b"].map(is_identifier),
        [true, true, true, false, false, false, false]
    );
}
