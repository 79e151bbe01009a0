use crate::*;

/// Locals `l0` to `lN`, each made from the one before, which `step` calls `@`.
fn chain(length: usize, first: &str, step: &str) -> Project {
    let steps = repeated(length, |n| format!("  l{} = {}\n", n + 1, step.replace('@', &format!("local.l{n}"))));
    beside_a_mistake(&format!("locals {{\n  l0 = {first}\n{steps}}}\noutput \"o\" {{\n  value = local.l{length}\n}}\n"))
}

#[test]
fn ten_thousand_locals_in_a_chain() {
    for step in ["@", "[@]", "{ a = @ }"] {
        assert_eq!(codes(&chain(10_000, "1", step)), [FOUND], "{step}");
    }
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
        assert_eq!(codes(&chain(1, "range(1000)", value)), [FOUND], "{value}");
    }
    assert!(codes(&chain(1, "1e18", "range(@)")).contains(&FOUND.to_owned()));
}
