use crate::*;

fn local(value: &str) -> String {
    format!("locals {{\n  a = {value}\n}}\n")
}

#[test]
fn deep_brackets_and_long_chains_are_refused_by_name() {
    for (open, close) in
        [("(", ")"), ("[", "]"), ("{ a = ", "}"), ("\"${", "}\""), ("1 + ", ""), ("true ? 1 : ", ""), ("-", "")]
    {
        let project = beside_a_mistake(&local(&format!("{}1{}", open.repeat(100_000), close.repeat(100_000))));
        assert_eq!(codes(&project), ["limit-exceeded", FOUND], "{open}");
    }
}

#[test]
fn input_just_inside_the_limits_is_checked() {
    let value = format!("{}1{}{}", "(".repeat(190), " + 1".repeat(990), ")".repeat(190));
    assert_eq!(codes(&beside_a_mistake(&local(&value))), [FOUND]);
}

#[test]
fn unbalanced_text_takes_linear_time() {
    let pieces = [
        "a+a+(",
        "[",
        "}",
        "\"${",
        "\"${a ",
        "/*\n",
        "a {\n",
        "a = {\n",
        "a = [\n",
        "a = <<E\n",
        "a\n",
        "a = 1\n",
        "}\n",
    ];
    for piece in pieces {
        let project = Project::main(&format!("locals {{\n  a = {}", piece.repeat(15_000)));
        assert!(codes(&project).contains(&"syntax".to_owned()), "{piece}");
        assert_ne!(run_capped(&project, &["fmt", "--check"]).status, -1, "{piece}");
    }
}

#[test]
fn deep_and_unbalanced_json_is_refused() {
    let deep = format!("{{\"locals\": {{\"a\": {}", "[".repeat(100_000));
    let project = Project::new(&[("a.tf.json", &format!("{deep}{}}}}}", "]".repeat(100_000)))]);
    assert_eq!(codes(&project), ["limit-exceeded"]);
    project.write("a.tf.json", deep);
    assert_eq!(codes(&project), ["limit-exceeded", "syntax"]);
}

#[test]
fn a_map_of_many_keys_is_checked_and_formatted() {
    let project = beside_a_mistake("variable \"m\" {\n  type = map(number)\n}\n");
    project.write("terraform.tfvars", format!("m = {{\n{}}}\n", repeated(50_000, |n| format!("  k{n:05} = {n}\n"))));
    assert_eq!(codes(&project), [FOUND]);
    run_capped(&project, &["fmt", "--check"]).expect_status(0);
}

#[test]
fn one_long_name_does_not_pad_every_line() {
    let text = format!("{} = 1\n{}", "k".repeat(200_000), repeated(20_000, |n| format!("k{n} = 1\n")));
    run_capped(&Project::new(&[("terraform.tfvars", &text)]), &["fmt", "--check"]).expect_status(0);
}

#[test]
fn a_version_with_many_constraints() {
    let version = repeated(50_000, |n| format!("!= 1.{n}, ")) + "> 0";
    let text = format!("terraform {{\n  required_providers {{\n    aws = {{ version = \"{version}\" }}\n  }}\n}}\n");
    assert_eq!(codes(&beside_a_mistake(&text)), [FOUND]);
}
