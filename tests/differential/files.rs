//! The functions that read files, over a small tree that both sides see.

use std::sync::Arc;

use super::{assert_no_faults, oracle};
use crate::functions::{self, FileContents, Files};
use crate::types::{Phase, Value};

pub const TREE: &[(&str, &[u8])] = &[
    ("note.txt", b"A file to read."),
    ("data/.hidden.txt", b""),
    ("data/a.txt", b"\xef\xbb\xbfe\xcc\x81"),
    ("data/ab.yml", b"a: 1"),
    ("data/b c.yaml", b"\xff\x00"),
    ("data/deep/a.txt", b"1"),
    ("data/deep/er/b.txt", b"2"),
    ("other/c.txt", b"3"),
];

/// It knows only the plainest spelling of a path.
struct Tree;

impl Files for Tree {
    fn read_file(&self, path: &str) -> FileContents {
        match TREE.iter().find(|(known, _)| *known == path) {
            Some((_, bytes)) => FileContents::Bytes((*bytes).into()),
            None if self.list_files(path).is_some_and(|files| !files.is_empty()) => FileContents::Folder,
            None => FileContents::Absent,
        }
    }

    fn list_files(&self, folder: &str) -> Option<Arc<[String]>> {
        let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
        Some(TREE.iter().filter_map(|(path, _)| path.strip_prefix(&prefix)).map(String::from).collect())
    }
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_functions_on_files_agree_with_terraform() {
    let mut calls: Vec<(&str, Vec<&str>)> = Vec::new();
    let takes_path = |it: &&functions::Function| it.name.starts_with("file") && it.signature.parameters.len() == 1;
    for function in functions::all().iter().filter(takes_path) {
        let paths = ["note.txt", "data/a.txt", "data/b c.yaml", "data/.hidden.txt", "data", "absent"];
        calls.extend(paths.map(|path| (function.name, vec![path])));
    }
    let patterns = "* ** **/* *.txt **/*.txt **.txt */*.txt deep/** deep/**/b.txt *.{yml,yaml} a{b,}.* a?.* [a-b]*
        [^a]* a.txt deep ./a.txt /a.txt ../other/* ../*/a.txt **/deep/* absent/* d*/**";
    for folder in ["data", "./data/", "other"] {
        calls.extend(patterns.split_whitespace().map(|pattern| ("fileset", vec![folder, pattern])));
    }
    calls.extend([[".", "**/*.txt"], ["", "*.txt"], ["absent", "*"]].map(|it| ("fileset", it.to_vec())));

    let expressions: Vec<String> = calls.iter().map(|(name, texts)| format!("{name}({texts:?}...)")).collect();
    let mut faults = Vec::new();
    for ((name, texts), theirs) in calls.iter().zip(oracle::evaluate("terraform", &expressions)) {
        let arguments: Vec<Value> = texts.iter().copied().map(Value::string).collect();
        let objection = match (functions::lookup(name).unwrap().call_reading(&arguments, Phase::Plan, &Tree), theirs) {
            (Ok(ours), _) if !ours.is_known() => Some("not folded".into()),
            (Ok(ours), Ok(theirs)) => theirs.objection(&ours, true),
            (Ok(_), Err(error)) => Some(format!("missed {error}")),
            (Err(error), theirs) => theirs.is_ok().then(|| format!("false error {error:?}")),
        };
        faults.extend(objection.map(|why| format!("{why}: {name}({texts:?})")));
    }
    assert_no_faults(&faults);
}
