//! The rules of the type system, by example. `tests/differential` holds them against Terraform itself.

use super::notation::{parse, shown, shown_type, ty, value, value_of};
use super::*;
use crate::limits;
use crate::syntax::{ExprKind, StepKind};

fn converted(from: &str, to: &str) -> String {
    let result = convert(&value(from), &ty(to));
    assert_eq!(check(&value(from), &ty(to)).is_ok(), result.is_ok());
    result
        .map_or_else(|it| format!("{:?} at {:?}: {} for {}", it.reason, it.path, it.found, it.wanted), |it| shown(&it))
}

/// One operator, conditional, attribute or index.
fn evaluated(text: &str) -> String {
    let result = match parse(text).kind {
        ExprKind::Binary(operator, left, right) => {
            binary(operator, &value_of(&left), &value_of(&right)).map_err(String::from)
        }
        ExprKind::Conditional(it) => {
            conditional(&value_of(&it.condition), &value_of(&it.when_true), &value_of(&it.when_false))
                .ok_or("fails".into())
        }
        ExprKind::Traversal(base, steps) => match &steps[0].kind {
            StepKind::Attribute(name) => attribute(&value_of(&base), &name.name),
            StepKind::Index { key, .. } => index(&value_of(&base), &value_of(key)),
            StepKind::Splat { .. } => panic!("a splat"),
        }
        .map_err(|error| format!("{error:?}")),
        other => panic!("{other:?}"),
    };
    result.map_or_else(|error| error, |value| shown(&value))
}

#[test]
fn primitives_convert_through_strings() {
    assert_eq!(converted("1.50", "string"), r#""1.5""#);
    assert_eq!(converted(r#""1e2""#, "number"), "100");
    assert_eq!(converted(r#""1""#, "bool"), "true");
    assert_eq!(converted(r#""Inf""#, "number"), "(unknown): number");
    assert_eq!(converted("unknown(string)", "bool"), "(unknown): bool");
    assert_eq!(converted("1", "bool"), "Shape at []: number for bool");
    assert_eq!(converted(r#""yes""#, "bool"), r#"Text("yes") at []: string for bool"#);
}

#[test]
fn a_collection_of_any_takes_the_type_of_its_elements() {
    assert_eq!(converted(r#"["a", 1]"#, "list(any)"), r#"["a", "1"]: list(string)"#);
    assert_eq!(converted("[1, null]", "list(any)"), "[1, null]: list(number)");
    assert_eq!(converted("[[1], []]", "list(any)"), "[[1], []]: list(list(number))");
    assert_eq!(converted("[1, unknown(any)]", "list(any)"), "[(unknown), (unknown)]: list(any)");
    assert_eq!(converted("[1, true]", "list(any)"), "MixedElements at []: tuple([number, bool]) for list(any)");
}

#[test]
fn objects_drop_extra_attributes_and_fill_in_optional_ones() {
    let wanted = "object({ a = string, b = optional(number, 5), c = optional(bool) })";
    assert_eq!(converted("{ a = 1, z = 2 }", wanted), r#"{ a = "1", b = 5, c = null }"#);
    assert_eq!(converted("{ a = 1, b = null }", wanted), r#"{ a = "1", b = 5, c = null }"#);
    assert_eq!(converted("as(map(number), { a = 1, b = 2 })", wanted), r#"{ a = "1", b = 2, c = null }"#);
    assert!(converted("{ b = 1 }", wanted).starts_with(r#"MissingAttributes(["a"])"#));
    assert_eq!(
        converted("{}", "object({ a = optional(object({ b = optional(number, 1) }), {}) })"),
        "{ a = { b = 1 } }"
    );
}

#[test]
fn a_mismatch_names_the_innermost_difference() {
    let wanted = "list(object({ ports = set(number) }))";
    let literal = converted("[{ ports = [] }, { ports = [1, true] }]", wanted);
    assert_eq!(literal, r#"Shape at [Index(1), Key("ports"), Index(1)]: bool for number"#);
    let typed = converted("unknown(list(object({ ports = number })))", wanted);
    assert_eq!(typed, r#"Shape at [Each, Key("ports")]: number for set(number)"#);
}

#[test]
fn sets_are_sorted_and_hold_no_repeats() {
    assert_eq!(converted("[10, 9, 10]", "set(number)"), "[9, 10]: set(number)");
    assert_eq!(converted("[10, null, 9]", "set(string)"), r#"["10", "9", null]: set(string)"#);
    assert_eq!(converted(r#"["a", unknown(string)]"#, "set(string)"), "(unknown): set(string)");
}

#[test]
fn sequences_and_mappings_fail_only_where_any_element_would() {
    assert_eq!(converted("unknown(sequence(number))", "set(string)"), "(unknown): set(string)");
    assert_eq!(converted("unknown(mapping(string))", "object({ a = number })"), "(unknown): object({ a = number })");
    assert_eq!(
        converted("unknown(sequence(list(string)))", "list(string)"),
        "Shape at [Each]: list(string) for string"
    );
    assert_eq!(evaluated("unknown(bool) ? unknown(sequence(string)) : []"), "(unknown): sequence(string)");
    assert_eq!(evaluated(r#"unknown(bool) ? unknown(sequence(string)) : "a""#), "fails");
}

#[test]
fn branches_convert_to_one_type() {
    assert_eq!(evaluated(r#"true ? 1 : "a""#), r#""1""#);
    assert_eq!(evaluated("true ? [1] : []"), "[1]: list(number)");
    assert_eq!(evaluated("true ? { a = 1 } : {}"), "{ a = 1 }: map(number)");
    assert_eq!(evaluated("true ? null : [1]"), "null: tuple([number])");
    assert_eq!(evaluated("unknown(bool) ? unknown(set(string)) : []"), "(unknown): set(string)");
    assert_eq!(evaluated("unknown(bool) ? unknown(any) : []"), "(unknown): any");
    assert_eq!(evaluated("true ? {} : unknown(any)"), "(unknown): any");
    assert_eq!(evaluated("true ? 1 : false"), "fails");
    assert_eq!(evaluated("true ? [] : {}"), "fails");
    assert_eq!(evaluated(r#"true ? { a = "x", b = [] } : {}"#), "fails");
}

#[test]
fn common_types_involve_no_conversion() {
    let common_of = |a, b| shown_type(&common([&ty(a), &ty(b)]));
    assert_eq!(common_of("string", "number"), "any");
    assert_eq!(common_of("list(string)", "tuple([])"), "sequence(string)");
    assert_eq!(common_of("object({ a = bool })", "object({ b = bool })"), "mapping(bool)");
    assert_eq!(
        common_of("object({ a = bool, b = bool })", "object({ a = bool, b = string })"),
        "object({ a = bool, b = any })"
    );
}

#[test]
fn equality_converts_nothing() {
    assert_eq!(evaluated(r#"1 == "1""#), "false");
    assert_eq!(evaluated("as(list(string), []) == []"), "false");
    assert_eq!(evaluated("unknown(list(string)) == []"), "false");
    assert_eq!(evaluated("as(string, null) == as(number, null)"), "true");
    assert_eq!(evaluated("unknown(string) != null"), "(unknown): bool");
}

#[test]
fn one_known_side_can_decide_logic() {
    assert_eq!(evaluated("unknown(bool) && false"), "false");
    assert_eq!(evaluated("true || unknown(bool)"), "true");
    assert_eq!(evaluated("true && unknown(bool)"), "(unknown): bool");
}

#[test]
fn arithmetic_rounds_as_terraform_does() {
    assert_eq!(evaluated("9223372036854775807 + 1"), "9223372036854775808");
    assert_eq!(evaluated("10 / 4"), "2.5");
    assert_eq!(evaluated("0.1 + 0.2"), "0.3");
    assert_eq!(evaluated("1 / 3"), format!("0.{}5", "3".repeat(154)));
    assert_eq!(Number::from(1).divided_by(&Number::from(3)).unwrap().to_string(), "0.33333333333333333334");
    assert_eq!(Number::from_f64(0.1), Number::parse("0.1"));
    assert_eq!(evaluated("1 / 0"), "(unknown): number");
    assert_eq!(evaluated("0 / 0"), "zero cannot be divided by zero");
    assert_eq!(Number::parse("1e999999999999"), None);
}

#[test]
fn access_checks_what_is_known() {
    assert_eq!(evaluated(r#"["a", 2]["1"]"#), "2");
    assert_eq!(evaluated("[1][1]"), "OutOfRange { index: 1, length: 1 }");
    assert_eq!(evaluated("unknown(list(bool))[9]"), "(unknown): bool");
    assert_eq!(evaluated("unknown(set(bool))[0]"), "WrongShape");
    assert_eq!(evaluated("unknown(object({ a = bool })).b"), r#"NoSuchKey("b")"#);
    assert_eq!(evaluated("[1, 2][unknown(number)]"), "(unknown): any");
    assert_eq!(planned_index(&value("[1, 2]"), &Value::ANY).map(|found| found.ty), Ok(Type::Number));
}

#[test]
fn a_name_is_the_same_with_its_accents_composed_or_not() {
    for (declared, read) in [("e\u{301}", "e\u{301}"), ("e\u{301}", "é"), ("é", "e\u{301}")] {
        assert_eq!(evaluated(&format!("{{ {declared} = 1 }}.{read}")), "1");
        assert_eq!(evaluated(&format!("unknown(object({{ {declared} = bool }}))[\"{read}\"]")), "(unknown): bool");
        assert_eq!(
            converted(&format!("{{ {read} = 1 }}"), &format!("object({{ {declared} = string }})")),
            r#"{ é = "1" }"#
        );
    }
}

#[test]
fn sensitive_values_stay_marked_and_out_of_messages() {
    assert_eq!(evaluated("sensitive(1) + 1"), "(sensitive value)");
    assert_eq!(evaluated("sensitive({ a = 1 }).a"), "(sensitive value)");
    assert_eq!(converted("[sensitive(1), 2]", "list(number)"), "[(sensitive value), 2]: list(number)");
    assert_eq!(converted("[sensitive(1), 2]", "set(number)"), "(sensitive value): set(number)");
    assert!(!converted(r#"sensitive(["secret"])"#, "list(number)").contains("secret"));
    assert!(!evaluated(r#"{ a = 1 }[sensitive("secret")]"#).contains("secret"));

    let resource =
        Value::unknown(Type::object(vec![Field { sensitive: true, ..Field::new("key".into(), Type::String) }]));
    assert!(resource.deep_marks().sensitive && !resource.marks.sensitive);
    assert!(attribute(&resource, &"key".into()).unwrap().marks.sensitive);
}

#[test]
fn values_that_double_or_deepen_stay_within_the_limits() {
    let (mut doubled, mut deep) = (Value::integer(1), Value::integer(1));
    for _ in 0..1000 {
        doubled = Value::tuple(vec![doubled.clone(), doubled]);
        deep = Value::list(deep.ty.clone(), vec![deep]);
        assert!(doubled.size() <= limits::VALUE_NODES && deep.size() <= limits::VALUE_DEPTH + 1);
        assert!(doubled.pretty(10).lines().count() <= 10 && doubled.ty.short(40).chars().count() <= 41);
    }
    assert!(!Value::string("a".repeat(limits::STRING_BYTES + 1)).is_known());
}

#[test]
fn types_read_as_prose_and_as_hcl() {
    assert_eq!(ty("map(list(string))").describe(), "a map of lists of strings");
    assert_eq!(ty("tuple([object({}), object({ a = bool })])").describe(), "a tuple of objects");
    assert_eq!(ty("list(any)").describe(), "a list");
    let text = r#"object({ a = optional(list(string), ["$${x}"]), "b c" = tuple([]) })"#;
    assert_eq!(ty(text).to_string(), text);
    assert_eq!(ty(text).short(12), "object({ a =…");
}

#[test]
fn wide_types_spread_over_lines_and_are_cut_short() {
    let wide =
        ty("list(object({ description = string, enabled = bool, name = string, ports = set(number), zone = string }))");
    let expected = "list(object({\n  description = string\n  enabled = bool\n  # … 3 more\n}))";
    assert_eq!(wide.pretty(5), expected);
    assert_eq!(wide.pretty(7).lines().nth(5), Some("  zone = string"));
}
