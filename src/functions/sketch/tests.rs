use std::path::Path;

use super::Notation::{self, Json, Yaml};
use super::{Flaw, Sketch};
use crate::syntax::parse_template;

fn flaw(notation: Notation, text: &str) -> Option<Flaw> {
    let (template, errors) = parse_template(&Path::new("/t").into(), text);
    assert!(errors.is_empty(), "{text}");
    Sketch::of(&template, &|_| None).flaw(notation, text)
}

#[test]
fn what_some_values_make_valid_has_no_flaw() {
    let valid = [
        (Json, r#"{"a": ${a}, "${b}": [${c}, 1${d}, "\${e}"], ${more}}"#),
        (Json, r#"[%{ for i, a in all }"${a}"%{ if i < last },%{ endif }%{ endfor }]"#),
        (Json, r#"[%{ for a in all }{"a": "${a}"},%{ endfor }"last"]"#),
        (Json, r#"["first"%{ for a in all }, ${a}%{ endfor }]"#),
        (Json, r#"{"a": %{ if a }1,%{ else }2,%{ endif } "b": ${b}${comma} "c": 1}"#),
        (Json, r#"{%{ if a }"a": {%{ endif }"b": 1%{ if a }}%{ endif }}"#),
        (Json, "${whole}\n"),
        (Yaml, "a: ${a}\n  b: 1\n"),
        (Yaml, "a: !Ref b\n---\n${key}: 1\n"),
        (Yaml, "a:\n  ${lines}\n    c: [\n"),
        (Yaml, "a:\n%{ for a in all ~}\n  - ${a}\n%{ endfor ~}\nb: \"x\n%{ if a }y%{ endif }\"\n"),
    ];
    for (notation, text) in valid {
        assert!(flaw(notation, text).is_none(), "{text}: {:?}", flaw(notation, text));
    }
}

#[test]
fn a_flaw_lies_where_it_is_written() {
    let flawed = [
        (Json, "[\n%{ for a in all ~}\n  \"${a}\", \r\n%{ endfor ~}\n]", ",", "a comma comes last"),
        (Json, "{\"$${é}\": ${a}\n \"b\": 1}", "\"b\": 1}", "a comma is missing"),
        (Json, "{\"a\": [1}", "}", "where `[` is open"),
        (Json, "{\"a\": {}", "{\"a\": {}", "no `}` closes"),
        (Json, "{\"a\": yes}", "yes}", "needs double quotes"),
        (Json, "{\"a\": \"b\n}", "\"b", "not closed"),
        (Yaml, "a: ${a}\nb:\n    c: 1\n  d: 2\n", "d: 2", "expected key"),
        (Yaml, "a: b: c\nd: 1\n${rest}\n", ": c", "mapping values"),
    ];
    for (notation, text, place, problem) in flawed {
        let flaw = flaw(notation, text).unwrap_or_else(|| panic!("{text}"));
        assert_eq!((&text[flaw.span.range()], flaw.may_be_meant), (place, false), "{text}");
        assert!(flaw.problem.contains(problem), "{text}: {}", flaw.problem);
    }
}

#[test]
fn looser_notations_may_be_meant() {
    let loose = ["{\"a\": 1,\n// b\n}", "{\"a\": 1},\n{\"b\": 2}", "\"a\": 1", "{\"a\": $${LATER}}"];
    for (notation, text) in loose.map(|it| (Json, it)).into_iter().chain([(Yaml, "a: 1\n{{- if b }}\nc: 1\n")]) {
        assert!(flaw(notation, text).is_some_and(|flaw| flaw.may_be_meant), "{text}");
    }
}
