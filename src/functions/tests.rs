//! The built-in functions, by example. `tests/differential` holds them against Terraform itself.

use super::*;
use crate::syntax::ExprKind;
use crate::types::notation::{parse, shown, value_of};
use crate::types::{Phase, Value};

fn called(text: &str, phase: Phase) -> String {
    let ExprKind::Call(call) = parse(text).kind else { panic!("not a call: {text}") };
    let arguments: Vec<Value> = call.arguments.iter().map(value_of).collect();
    match lookup(&call.name.name).unwrap().call(&arguments, phase) {
        Ok(value) => shown(&value),
        Err(CallError::Argument { argument, message }) => format!("argument {argument}: {message}"),
        Err(CallError::Mismatch { argument, mismatch }) => {
            format!("argument {argument}: {} for {}", mismatch.found, mismatch.wanted)
        }
        Err(CallError::Undecodable { at, message }) => format!("{at}: {message}"),
        Err(CallError::Failed(message)) => message,
        Err(error) => format!("{error:?}"),
    }
}

/// Each call is followed by `=> RESULT` for both views, or by `=> VALIDATE` and `=> PLAN`.
#[track_caller]
fn examples(table: &str) {
    for example in table.replace("\n            =>", " =>").trim().lines() {
        let parts: Vec<&str> = example.split(" => ").map(str::trim).collect();
        assert_eq!(called(parts[0], Phase::Validate), parts[1], "{} in validate", parts[0]);
        assert_eq!(called(parts[0], Phase::Plan), parts[parts.len() - 1], "{} in a plan", parts[0]);
    }
}

#[test]
fn names_are_unique_and_may_have_the_core_namespace() {
    assert!(all().is_sorted_by(|a, b| a.name < b.name));
    assert_eq!(lookup("core::max").map(|function| function.name), Some("max"));
    assert!(lookup("maximum").is_none());
}

#[test]
fn arguments_are_counted_converted_and_not_null() {
    examples(
        r#"
        upper() => TooFew { least: 1 }
        upper("a", "b") => TooMany { most: 1 }
        upper(true) => "TRUE"
        upper(unknown(any)) => (unknown): string
        upper(unknown(list(string))) => argument 0: list(string) for string
        upper(null) => argument 0: does not take null for `text`
        "#,
    );
}

#[test]
fn validate_refuses_some_unknown_arguments_by_their_type() {
    examples(
        r#"
        merge(unknown(list(string)), {}) => argument 0: wants a map or an object, but this is a list of strings
        length(unknown(number)) => argument 0: wants a collection or a string, but this is a number
        keys(unknown(string)) => argument 0: wants a map or an object, but this is a string
        element(unknown(set(string)), 0) => argument 0: wants a list, but this is a set; wrap it in `tolist`
        lookup(unknown(map(string)), "a", []) => argument 2: tuple([]) for string
        coalesce(unknown(string), []) => argument 1: wants arguments of one type, here a string, but this is an empty tuple
        "#,
    );
}

#[test]
fn other_mistakes_wait_for_a_plan() {
    examples(
        r#"
        concat(unknown(list(string)), unknown(string))
            => (unknown): any
            => argument 1: wants a list, but this is a string
        merge(unknown(any), [1])
            => (unknown): any
            => argument 1: wants a map or an object, but this is a tuple of numbers
        lookup(unknown(any), null)
            => (unknown): any
            => argument 1: does not take null for `key`
        templatestring([], unknown(any))
            => (unknown): any
            => argument 0: tuple([]) for string
        contains(unknown(map(string)), "a")
            => (unknown): bool
            => argument 0: wants a list or a set, but this is a map of strings
        format("%s-%s", unknown(string))
            => (unknown): string
            => argument 0: needs 2 values for this format, but has 1
        "#,
    );
}

#[test]
fn a_plan_knows_richer_types() {
    examples(
        r#"
        concat(unknown(list(string)), ["a"]) => (unknown): any => (unknown): sequence(string)
        flatten([unknown(list(set(bool)))]) => (unknown): any => (unknown): sequence(bool)
        merge(unknown(map(string)), { a = "x" }) => (unknown): any => (unknown): mapping(string)
        zipmap(unknown(list(string)), [1, 2]) => (unknown): any => (unknown): mapping(number)
        element([1, 2], unknown(number)) => (unknown): any => (unknown): number
        try(unknown(string), null) => (unknown): any => (unknown): string
        try(unknown(string), []) => (unknown): any
        toset(unknown(list(string))) => (unknown): set(any) => (unknown): set(string)
        "#,
    );
}

#[test]
fn collections_fold() {
    examples(
        r#"
        merge({ a = 1, b = 1 }, null, { b = "x" }) => { a = 1, b = "x" }
        concat(as(list(number), [1]), as(list(string), ["a"])) => ["1", "a"]: list(string)
        flatten([[1, [2]], 3]) => [1, 2, 3]
        element(["a", "b"], -1) => "b"
        keys(unknown(object({ b = bool, a = bool }))) => ["a", "b"]
        setproduct([1, 2], ["a"]) => [[1, "a"], [2, "a"]]: list(tuple([number, string]))
        setunion([2], [1, 2]) => [1, 2]: set(number)
        range(5, 0, -2) => [5, 3, 1]: list(number)
        coalesce(null, "", 1) => "1"
        coalesce(null, [1]) => [1]
        coalesce([true], as(set(string), ["a"]), as(set(any), [])) => (unknown): any
        one([1, 2]) => argument 0: wants at most one element, but this has 2
        "#,
    );
}

#[test]
fn strings_and_networks_fold() {
    examples(
        r#"
        format("%s-%03d %v", "a", 7, [true]) => "a-007 [true]"
        formatlist("%s=%s", ["a", "b"], 1) => ["a=1", "b=1"]: list(string)
        substr("héllo", 1, 3) => "éll"
        length("क्षि") => 2
        length("e\u0301\r\n\U0001F468\u200d\U0001F527") => 3
        cidrsubnet("10.1.2.3/16", 8, 5) => "10.1.5.0/24"
        cidrsubnets("fd00::/48", 16, 8) => ["fd00::/64", "fd00:0:0:100::/56"]: list(string)
        cidrhost("10.0.0.0/24", -2) => "10.0.0.254"
        cidrcontains("10.0.0.0/8", "10.1.0.0/16") => true
        cidrhost("10.0.0.0", 1) => argument 0: wants a range in CIDR notation, such as "10.0.0.0/16", but this is "10.0.0.0"
        "#,
    );
}

#[test]
fn regular_expressions_are_those_of_go() {
    examples(
        r#"
        regex("(?P<key>\\w+)=", "a=b") => { key = "a" }
        regex("(a)(b)", unknown(string)) => (unknown): tuple([string, string])
        regex("^\\w$", "é") => argument 1: finds no match in "é"
        regex("[a&&b]{,2}", "&{,2}") => "&{,2}"
        regex("a(?!b)", unknown(string)) => argument 0: cannot use this regular expression: look-ahead and look-behind are not supported
        regex("\\Qa\\E", "a") => (unknown): any
        replace("a-b", "/(.)-(.)/", "$2$1") => "ba"
        "#,
    );
}

#[test]
fn literal_documents_decode_to_their_shape() {
    examples(
        r#"
        jsondecode("{\"a\": [1.10, 12345678901234567890123]}") => { a = [1.1, 12345678901234567890123] }
        jsonencode({ b = "<", a = null }) => "{\"a\":null,\"b\":\"\\u003c\"}"
        yamldecode("a: [x, yes, '1', 1]") => { a = ["x", true, "1", 1] }
        yamldecode("a: 0x1f") => { a = 31 }
        csvdecode("a,b\n1,2") => [{ a = "1", b = "2" }]: list(object({ a = string, b = string }))
        "#,
    );
}

#[test]
fn a_document_that_does_not_parse_is_refused_at_its_line_and_column() {
    examples(
        r#"
        yamldecode("a: 1\né: b: c") => line 2, column 5: cannot read this YAML: mapping values are not allowed in this context
        yamldecode("a: 1\r\nb\r\nc: 2") => line 2, column 1: cannot read this YAML: could not find expected ':'
        yamldecode("a: 'b\nc: 2\n") => line 1, column 4: cannot read this YAML: found unexpected end of stream
        yamldecode("a:\n  - *b") => line 2, column 5: cannot read this YAML: an alias refers to no anchor before it
        yamldecode("a: 1\n---\nb: 2") => line 2, column 1: cannot read this YAML: a second document starts, and only one is allowed
        yamldecode("a:\n  é\u0001b") => line 2, column 4: cannot read this YAML: control characters are not allowed
        jsondecode("{\n  \"é\": 1 2\n}") => line 2, column 10: cannot read this JSON: expected `,` or `}`
        jsondecode("[1,\n") => line 1, column 4: cannot read this JSON: it breaks off
        jsondecode("{}\n x") => line 2, column 2: cannot read this JSON: more follows the value
        csvdecode("a,b\r\n\r\n1") => line 3, column 1: cannot read this CSV: this line has 1 field, and the header 2
        csvdecode("a,b\n1,x\"") => line 2, column 4: cannot read this CSV: quotes must enclose the whole field
        "#,
    );
}

#[test]
fn sensitive_values_stay_marked_and_out_of_messages() {
    examples(
        r#"
        join(",", [sensitive("a")]) => (sensitive value)
        merge({ a = sensitive(1) }, { b = 2 }) => { a = (sensitive value), b = 2 }
        nonsensitive(sensitive(1)) => 1
        regex("b", sensitive("a")) => argument 1: finds no match in (sensitive value)
        "#,
    );
}

#[test]
fn results_that_would_be_huge_are_unknown() {
    let call = |name, arguments: &[Value]| lookup(name).unwrap().call(arguments, Phase::Plan).unwrap();
    let numbers = call("range", &[Value::integer(1000)]);
    let long = Value::string("a".repeat(100_000));
    assert!(!call("setproduct", &vec![numbers.clone(); 8]).is_known());
    assert!(!call("join", &[long.clone(), numbers]).is_known());
    assert!(!call("replace", &[long.clone(), Value::string("a"), long.clone()]).is_known());
    assert!(!call("replace", &[long.clone(), Value::string("/a/"), long]).is_known());
    assert!(!call("format", &[Value::string("%99999999999s"), Value::string("a")]).is_known());
    assert!(!call("indent", &[Value::integer(i64::MAX), Value::string("\n")]).is_known());
    for decoder in ["jsondecode", "yamldecode"] {
        assert!(!call(decoder, &[Value::string("[".repeat(10_000) + &"]".repeat(10_000))]).is_wholly_known());
    }
    let doubling: String = (1..100).map(|level| format!("- &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    assert!(!call("yamldecode", &[Value::string("- &a0 x\n".to_owned() + &doubling)]).is_known());
    assert!(!call("format", &[Value::string("%.99999999999f"), Value::integer(1)]).is_known());
}
