//! Reads the files in `cases/`.
//!
//! A case starts with `=== TITLE` and goes on with the text of `main.tf`; `--- PATH` starts another file. A line of
//! the form `#   ^^^ SEVERITY CODE: WORDS` expects a diagnostic on the line above it, under the carets if there are
//! any, with those words in its message. No other diagnostic may appear. A title may end in a [`Judge`] in brackets.

use std::fs;

use regex::Regex;

use crate::support::{Diagnostic, Project, repository};

/// The providers that cases use, at the versions that are both bundled and in the lab.
const PROVIDERS: [(&str, &str); 4] = [("aws", "6.46.0"), ("cloudinit", "2.4.0"), ("random", "3.9.0"), ("tls", "4.3.0")];

/// The command that must agree with the case's errors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judge {
    /// `terraform validate` has an error on the line of each, and none if there are none.
    Validate,
    /// `[rejected]`: `terraform init` or `validate` fails, though it names other lines or stops at the first mistake.
    Rejected,
    /// `[init]`: `terraform init` rejects the backend before it configures it, so it reaches for no state.
    Init,
    /// `[plan]`: `terraform validate` passes and `terraform plan` fails.
    Plan,
    /// `[tofu]`: as `Validate`, with OpenTofu.
    Tofu,
}

#[derive(Debug)]
pub struct Expected {
    pub file: String,
    pub line: usize,
    /// The first column, and the one after the last.
    columns: Option<(usize, usize)>,
    pub severity: String,
    /// `plan error`: every plan rejects it, but `validate` need not.
    pub is_of_plan: bool,
    code: String,
    words: String,
}

impl Expected {
    pub fn matches(&self, found: &Diagnostic) -> bool {
        let (start, end) = (found.range.start, found.range.end);
        (&self.file, self.line, &self.severity, &self.code)
            == (&found.range.filename, start.line, &found.severity, &found.code)
            && self
                .columns
                .is_none_or(|(first, after)| first == start.column && (after == end.column || end.line > start.line))
            && found.message().contains(&self.words)
    }
}

pub struct Case {
    pub title: String,
    pub judge: Judge,
    pub files: Vec<(String, String)>,
    pub expected: Vec<Expected>,
}

impl Case {
    pub fn all() -> Vec<Case> {
        let mut paths: Vec<_> =
            fs::read_dir(repository("tests/checker/cases")).unwrap().map(|it| it.unwrap().path()).collect();
        paths.sort();
        let texts = paths.iter().map(|path| format!("\n{}", fs::read_to_string(path).unwrap()));
        let cases: Vec<Case> =
            texts.flat_map(|text| text.split("\n=== ").skip(1).map(Case::read).collect::<Vec<_>>()).collect();
        assert!(cases.len() > paths.len());
        cases
    }

    fn read(text: &str) -> Case {
        let annotation = Regex::new(r"^(# *)(\^*) (error|plan error|warning) ([a-z-]+)(?:: (.*))?$").unwrap();
        let (title, body) = text.split_once('\n').unwrap();
        let judge = match title.rsplit_once(" [").map(|(_, judge)| judge) {
            None => Judge::Validate,
            Some("rejected]") => Judge::Rejected,
            Some("init]") => Judge::Init,
            Some("plan]") => Judge::Plan,
            Some("tofu]") => Judge::Tofu,
            Some(other) => panic!("unknown judge [{other}"),
        };
        let (mut files, mut expected) = (vec![("main.tf".to_owned(), String::new())], Vec::new());
        for line in body.lines() {
            let (file, text) = files.last_mut().unwrap();
            if let Some(parts) = annotation.captures(line) {
                let first = parts[1].len() + 1;
                expected.push(Expected {
                    file: file.clone(),
                    line: text.lines().count(),
                    columns: (!parts[2].is_empty()).then(|| (first, first + parts[2].len())),
                    severity: parts[3].trim_start_matches("plan ").to_owned(),
                    is_of_plan: parts[3].starts_with("plan"),
                    code: parts[4].to_owned(),
                    words: parts.get(5).map_or("", |words| words.as_str()).to_owned(),
                });
            } else if let Some(path) = line.strip_prefix("--- ") {
                files.push((path.to_owned(), String::new()));
            } else {
                *text += &format!("{line}\n");
            }
        }
        Case { title: title.to_owned(), judge, files, expected }
    }

    /// The case's files as `save` writes them, with the providers that it uses pinned unless it lists its own.
    pub fn project(&self, save: impl Fn(&str) -> String) -> Project {
        let project = Project::new(&[]);
        self.files.iter().for_each(|(path, text)| project.write(path, save(text)));
        let mentions = |word: &str| self.files.iter().any(|(_, text)| text.contains(word));
        let pins = PROVIDERS.iter().filter(|(name, _)| mentions(&format!("\"{name}_")));
        let pins: String =
            pins.map(|(name, version)| format!("    {name} = {{ version = \"{version}\" }}\n")).collect();
        if !pins.is_empty() && !mentions("required_providers") {
            project.write("versions.tf", format!("terraform {{\n  required_providers {{\n{pins}  }}\n}}\n"));
        }
        project
    }
}
