use crate::*;

/// Locals `l0` to `lN`, each made from the one before, which `step` calls `@`.
fn chain(length: usize, first: &str, step: &str) -> Project {
    let steps = repeated(length, |n| format!("  l{} = {}\n", n + 1, step.replace('@', &format!("local.l{n}"))));
    beside_a_mistake(&format!("locals {{\n  l0 = {first}\n{steps}}}\noutput \"o\" {{\n  value = local.l{length}\n}}\n"))
}

const CUT_SHORT: &str = "limit-exceeded";

/// For work that the plan may or may not finish.
fn but_a_limit(mut codes: Vec<String>) -> Vec<String> {
    codes.retain(|code| code != CUT_SHORT);
    codes
}

#[test]
fn ten_thousand_locals_in_a_chain() {
    for step in ["@", "[@]", "{ a = @ }"] {
        assert_eq!(codes(&chain(10_000, "1", step)), [FOUND], "{step}");
    }
}

#[test]
fn ten_thousand_locals_that_each_add_to_the_last() {
    assert_eq!(codes(&chain(10_000, "[]", "concat(@, [1])")), [CUT_SHORT, FOUND]);
    assert_eq!(codes(&chain(10_000, "\"\"", &format!("\"${{@}}{}\"", "a".repeat(100)))), [CUT_SHORT, FOUND]);
}

#[test]
fn ten_thousand_locals_in_a_cycle() {
    assert_eq!(codes(&chain(10_000, "local.l10000", "@")), ["reference-cycle", FOUND]);
}

#[test]
fn locals_that_double_at_each_step() {
    for (first, step) in [
        ("1", "[@, @]"),
        ("1", "{ a = @, b = @ }"),
        ("[1]", "concat(@, @)"),
        ("[1]", "flatten([@, @])"),
        ("[1]", "true ? [@, @] : [@, @]"),
        ("[1, 2]", "[for a in @ : @]"),
        ("\"ab\"", "\"${@}${@}\""),
        ("\"ab\"", "jsonencode([@, @])"),
        ("\"aa\"", "replace(@, \"a\", @)"),
        ("99", "@ * @"),
    ] {
        assert_eq!(codes(&chain(64, first, step)), [FOUND], "{step}");
    }
}

#[test]
fn functions_and_loops_that_blow_up() {
    for value in [
        "setproduct(@, @, @, @, @)",
        "[for a in @ : [for b in @ : [for c in @ : a + b + c]]]",
        "\"%{for a in @}%{for b in @}%{for c in @}${c}%{endfor}%{endfor}%{endfor}\"",
        "format(\"%999999999d\", 1)",
        "indent(999999999, \"a\\nb\")",
        "pow(9, 300) + 1e99999999",
    ] {
        assert_eq!(but_a_limit(codes(&chain(1, "range(1000)", value))), [FOUND], "{value}");
    }
    assert!(codes(&chain(1, "1e18", "range(@)")).contains(&FOUND.to_owned()));
}

/// A local `value`, in which `@` stands for half a mebibyte of the two characters in `text`.
fn doubled(text: &str, value: &str) -> Project {
    let project = chain(18, &format!("\"{text}\""), "\"${@}${@}\"");
    project.write("value.tf", format!("locals {{\n  value = {}\n}}\n", value.replace('@', "local.l18")));
    project
}

#[test]
fn functions_of_a_long_text() {
    for (text, value) in [
        ("AA", r#"regexall(".*[^A-Z]|[A-Z]", @)"#),
        ("$9", r#"replace("abc${substr(@, 0, 4000)}", "/x*/", @)"#),
        ("aa", r#"[for a in range(1000) : [for b in range(9) : "${@}${a}${b}"]]"#),
        ("aa", "[for a in range(1000) : [for b in range(9) : length(@)]]"),
        ("[:", r#"regex("[${@}", "a")"#),
        ("11", r#"format(replace(substr(@, 0, 100000), "1", "%[1]d"), @)"#),
        ("aa", r#"csvdecode("${@}${replace(substr(@, 0, 100000), "a", "\n1")}")"#),
        ("aa", "toset([for map in [tomap({ (@) = 1 })] : [for n in range(1000) : [map, map, map, map, map]]][0])"),
    ] {
        assert_eq!(but_a_limit(codes(&doubled(text, value))), [FOUND], "{value}");
    }
}

#[test]
fn defaults_that_double_at_each_level() {
    let ty = format!("{}any{}", "list(object({ a = optional(".repeat(40), ", [{}, {}]) }))".repeat(40));
    assert_eq!(
        codes(&beside_a_mistake(&format!("variable \"v\" {{\n  type    = {ty}\n  default = [{{}}]\n}}\n"))),
        [FOUND]
    );
}
