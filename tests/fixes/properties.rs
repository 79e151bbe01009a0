//! Over random maps with comments, odd keys and CRLF, each rewrite keeps the value and every comment.
//!
//! Results are read with hcl-edit's own parser, and compared with the values that the text was generated from.

use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::Body;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::{Project, briefs};

const MAPS: usize = 150;

/// A string as it is written, and its value.
type Text = (&'static str, &'static str);

const WORDS: [&str; 8] = ["a", "long_name", "with-dash", "größe", "名前", "null", "if", "value"];
const TEXTS: [Text; 9] = [
    (r#""tag:Stage""#, "tag:Stage"),
    (r#""two words""#, "two words"),
    (r#""a\"b\\""#, "a\"b\\"),
    (r#""a$${x} %%{y}""#, "a${x} %{y}"),
    (r##""# no comment""##, "# no comment"),
    (r#""/* nor = this""#, "/* nor = this"),
    (r#""é\t}""#, "é\t}"),
    (r#""for""#, "for"),
    (r#""9""#, "9"),
];
const HEREDOC: Text = ("<<EOT\n  a = { # text\nEOT", "  a = { # text\n");

#[derive(Clone, Debug)]
struct Entry {
    key: Text,
    value: Text,
    is_list: bool,
    /// Which places have a comment, and of which kind.
    comments: [u8; 4],
}

#[derive(Clone, Debug)]
struct Map {
    entries: Vec<Entry>,
    has_commas: bool,
    has_crlf: bool,
    indent: &'static str,
}

fn maps() -> Vec<Map> {
    let key = prop_oneof![select(&WORDS[..]).prop_map(|word| (word, word)), select(&TEXTS[..])];
    let value = prop_oneof![5 => select(&TEXTS[..]), 1 => Just(HEREDOC)];
    let entry = (key, value, any::<bool>(), [0..6u8, 0..6u8, 0..6u8, 0..6u8]);
    let entry = entry.prop_map(|(key, value, is_list, comments)| Entry { key, value, is_list, comments });
    let map = (vec(entry, 2..7), any::<bool>(), any::<bool>(), select(&["  ", "\t", "    "][..]));
    let map = map.prop_map(|(entries, has_commas, has_crlf, indent)| {
        let is_first =
            |(index, entry): &(usize, &Entry)| entries[..*index].iter().all(|other| other.key.1 != entry.key.1);
        let entries = entries.iter().enumerate().filter(is_first).map(|(_, entry)| entry.clone()).collect();
        Map { entries, has_commas, has_crlf, indent }
    });
    let map = map.prop_filter("two keys", |map| map.entries.len() > 1);
    let mut runner = TestRunner::deterministic();
    (0..MAPS).map(|_| map.new_tree(&mut runner).unwrap().current()).collect()
}

impl Entry {
    /// The entry as `write` puts its quoted key and its value, among numbered comments.
    fn among_comments(&self, number: usize, end: &str, write: impl Fn(&str, &str) -> String) -> String {
        let comment = |place: usize| match self.comments[place] {
            0 => format!("# note {number}.{place} \"é"),
            1 => format!("// note {number}.{place} ${{"),
            2 => format!("/* note {number}.{place} */"),
            _ => String::new(),
        };
        let inner = Some(comment(1)).filter(|comment| comment.starts_with("/*")).unwrap_or_default();
        let text = write(&inner, self.value.0);
        let beside = if text.ends_with("EOT") { String::new() } else { format!("{end} {}", comment(2)) };
        format!("\t{}\n\t{text}{beside}\n\t{}\n", comment(0), comment(3))
    }

    fn quoted_key(&self) -> String {
        if self.key.0.starts_with('"') { self.key.0.to_owned() } else { format!("\"{}\"", self.key.0) }
    }
}

impl Map {
    fn entries(&self, separator: &str) -> String {
        let entry = |(number, entry): (usize, &Entry)| {
            entry.among_comments(number, separator, |comment, value| match entry.is_list && number > 0 {
                true => format!("{} {comment} = [{value}\n]", entry.key.0),
                false => format!("{} = {comment} {value}", entry.key.0),
            })
        };
        self.entries.iter().enumerate().map(entry).collect()
    }

    fn literal(&self) -> String {
        format!("{{\n{}}}", self.entries(if self.has_commas { "," } else { "" }))
    }

    /// Each entry as `name` and `value` arguments, between `open` and `close`.
    fn pairs(&self, open: &str, close: &str, is_list: bool) -> String {
        let (name, before, after) = if is_list { ("values", "[", "\n]") } else { ("value", "", "") };
        let pair = |(number, entry): (usize, &Entry)| {
            entry.among_comments(number, "", |comment, value| {
                format!(
                    "{open}\n\t\tname = {} {comment}\n\t\t{name} = {before}{value}{after}\n\t{close}",
                    entry.quoted_key()
                )
            })
        };
        self.entries.iter().enumerate().map(pair).collect()
    }

    fn styled(&self, text: &str) -> String {
        text.replace('\t', self.indent).replace('\n', if self.has_crlf { "\r\n" } else { "\n" })
    }
}

type Pairs = Vec<(String, String)>;

/// Fixes a file for every map, all in one run, and reads each result back.
fn assert_kept(file: &str, write: impl Fn(&Map) -> String, read: impl Fn(&Body) -> Pairs) {
    let (maps, project) = (maps(), Project::new(&[]));
    for (index, map) in maps.iter().enumerate() {
        project.write(format!("{index}/variables.tf"), "variable \"lists\" {\n  type = map(list(string))\n}\n");
        project.write(format!("{index}/{file}"), map.styled(&write(map)));
    }
    project.fix(&[]);
    let note = regex::Regex::new(r"(#|//|/\*) note [^\r\n*]*").unwrap();
    let notes = |text: &str| {
        let mut notes: Vec<String> = note.find_iter(text).map(|it| it.as_str().trim_end().to_owned()).collect();
        notes.sort();
        notes
    };
    for (index, map) in maps.iter().enumerate() {
        let (before, after) = (map.styled(&write(map)), project.read(format!("{index}/{file}")));
        let context = format!("\n{before}\n{after}");
        assert!(after != before, "{context}");
        assert_eq!(notes(&after), notes(&before), "{context}");
        let line_feeds = if map.has_crlf { after.matches('\n').count() } else { 0 };
        assert_eq!(after.matches("\r\n").count(), line_feeds, "{context}");
        let body: Body = after.replace("\r\n", "\n").parse().expect(&context);
        let expected: Pairs = map.entries.iter().map(|entry| (entry.key.1.into(), entry.value.1.into())).collect();
        assert_eq!(read(&body), expected, "{context}");
    }
    assert_eq!(briefs(&project.check(&[])), [""; 0]);
    assert_eq!(project.fix(&["--unsafe", "--diff"]).stdout, "");
}

fn text(expression: &Expression) -> String {
    match expression {
        Expression::String(text) => text.to_string(),
        Expression::HeredocTemplate(heredoc) => heredoc.template.to_string(),
        other => panic!("not text: {other:?}"),
    }
}

fn only_text(list: &Expression) -> String {
    let [only] = list.as_array().unwrap().iter().collect::<Vec<_>>()[..] else { panic!("not one element: {list:?}") };
    text(only)
}

fn entries(object: &Expression, read: fn(&Expression) -> String) -> Pairs {
    let key = |key: &ObjectKey| match key {
        ObjectKey::Ident(word) => word.to_string(),
        ObjectKey::Expression(Expression::Null(_)) => "null".into(),
        ObjectKey::Expression(other) => text(other),
    };
    object.as_object().unwrap().iter().map(|(name, value)| (key(name), read(value.expr()))).collect()
}

fn inside(file: &Body) -> &Body {
    &file.blocks().next().unwrap().body
}

fn argument<'a>(body: &'a Body, name: &str) -> &'a Expression {
    &body.get_attribute(name).unwrap().value
}

fn filters(file: &Body) -> Pairs {
    let pair = |body: &Body| (text(argument(body, "name")), only_text(argument(body, "values")));
    inside(file).blocks().map(|block| pair(&block.body)).collect()
}

#[test]
fn a_map_to_key_value_blocks() {
    assert_kept("main.tf", |map| format!("data \"aws_vpc\" \"a\" {{\n\tfilter = {}\n}}\n", map.literal()), filters);
}

#[test]
fn a_list_of_objects_to_blocks() {
    let write = |map: &Map| format!("data \"aws_vpc\" \"a\" {{\n\tfilter = [\n{}]\n}}\n", map.pairs("{", "},", true));
    assert_kept("main.tf", write, filters);
}

#[test]
fn key_value_blocks_to_a_map() {
    let write = |map: &Map| format!("resource \"aws_vpc\" \"a\" {{\n{}}}\n", map.pairs("tags {", "}", false));
    assert_kept("main.tf", write, |file| entries(argument(inside(file), "tags"), text));
}

#[test]
fn blocks_to_a_list_of_objects() {
    let write = |map: &Map| {
        format!(
            "resource \"helm_release\" \"a\" {{\n\tname = \"a\"\n\tchart = \"a\"\n{}}}\n",
            map.pairs("set {", "}", false)
        )
    };
    assert_kept("main.tf", write, |file| {
        let objects = argument(inside(file), "set").as_array().unwrap().iter().map(|object| entries(object, text));
        objects.map(|pair| (pair[0].1.clone(), pair[1].1.clone())).collect()
    });
}

#[test]
fn lone_values_to_lists_in_a_value_file() {
    let write = |map: &Map| format!("lists = {}\n", map.literal());
    assert_kept("terraform.tfvars", write, |file| entries(argument(file, "lists"), only_text));
}
