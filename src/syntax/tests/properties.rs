use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::{invariants, parse, parse_as};
use crate::syntax::format::format;
use crate::syntax::*;

const MODULE: &str = include_str!("seeds/native.txt");
const JSON: &str = include_str!("seeds/json.txt");

const PIECES: &[&str] = &[
    "",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "\"",
    "${",
    "%{",
    "~}",
    "<<EOT\n",
    "\nEOT\n",
    "/*",
    "*/",
    "#",
    "=",
    ",",
    ".",
    ":",
    "?",
    "-",
    "*",
    "\\",
    "é",
    "1",
    "for ",
    "a",
    "\ntop = 2\n",
    "\nb {\n",
    "\u{feff}",
];

type Edit = (Index, usize, &'static str);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((any::<Index>(), select(&[0, 0, 1, 2, 9, 60][..]), select(PIECES)), 1..6)
}

fn apply(text: &str, (at, removed, inserted): &Edit) -> String {
    let start = text.floor_char_boundary(at.index(text.len() + 1));
    [&text[..start], inserted, &text[text.floor_char_boundary(start + removed)..]].concat()
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn edited_text_keeps_every_invariant(edits in edits()) {
        edits.iter().fold(MODULE.to_owned(), |before, edit| {
            let after = apply(&before, edit);
            invariants::check_tokens(&after);
            invariants::check_reparse(&before, &after);
            invariants::check_format(&after);
            after
        });
    }

    #[test]
    fn edited_json_gives_a_sound_tree(edits in edits()) {
        parse_as("main.tf.json", &edits.iter().fold(JSON.to_owned(), |text, edit| apply(&text, edit)));
    }

    #[test]
    fn edited_json_reparses_as_it_parses(edits in edits(), name in select(&["main.tf.json", "a.tfvars.json"][..])) {
        let before = parse_as(name, JSON);
        prop_assert_eq!(&before.errors, &[]);
        for after in edits.iter().map(|edit| apply(JSON, edit)) {
            let reparsed = before.reparse(after.as_str().into());
            prop_assert_eq!(&reparsed, &parse_as(name, &after));
            prop_assert_eq!(&reparsed.reparse(JSON.into()), &before);
        }
    }

    #[test]
    fn formatting_ignores_spacing_and_is_idempotent(blanks in prop::collection::vec(select(&[" ", "\t", "    "][..]), 1..40)) {
        let (mut scrambled, mut end, mut blanks) = (String::new(), 0, blanks.iter().cycle());
        for token in tokens(MODULE) {
            let gap = if token.span.start > end { blanks.next().unwrap() } else { "" };
            scrambled.extend([gap, &MODULE[token.span.range()]]);
            end = token.span.end;
        }
        let formatted = format(MODULE).unwrap();
        prop_assert_eq!(&format(&scrambled).unwrap(), &formatted);
        prop_assert_eq!(format(&formatted).unwrap(), formatted);
    }

    #[test]
    fn quoted_text_stays_text(text in "[$%{}~\"\\\\\n\r\t\u{0}\u{85}é a]{0,12}") {
        let file = parse(&format!("x = {}\n", quote(&text)));
        prop_assert_eq!(file.body.attribute("x").unwrap().value.as_string().map(Name::as_str), Some(text.as_str()));
    }
}

#[test]
fn reparsing_shares_the_items_before_an_edit() {
    let before = parse(MODULE);
    let after = before.reparse(MODULE.replace("[1, 2]", "[1, 2, 3]").into());
    assert!(Arc::ptr_eq(before.body.blocks().next().unwrap(), after.body.blocks().next().unwrap()));
}

#[test]
fn reparsing_json_shares_the_items_before_an_edit() {
    let text = r#"{"output": {"a": {"value": 1}, "b": {"value": 2}, "c": {"value": 3}}}"#;
    let before = parse_as("main.tf.json", text);
    let after = before.reparse(text.replace('2', "22").into());
    assert!(Arc::ptr_eq(before.body.blocks().next().unwrap(), after.body.blocks().next().unwrap()));
    assert_eq!(after, parse_as("main.tf.json", &after.text));
}

#[test]
fn an_item_whose_error_lies_on_the_next_one_is_parsed_again() {
    let text = "iable\": {\"v\": { ${name.i\nd}\n {\n ";
    invariants::check_reparse(text, text);
}
