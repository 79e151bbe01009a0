//! Mistakes modelled on public bug reports, and valid code that other tools flag.
//!
//! A case has `before/`, `expected.json` and mostly `after/`, which is one good result, or the only one if `exact` is set.
//! `mechanical_fix` is model-labelled. The helm and azuread schemas come from the providers' binaries; those of kops and
//! ytsaurus are derived from their source.

use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Deserialize;

use crate::support::{Project, briefs, repository};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Case {
    #[serde(skip)]
    pub folder: PathBuf,
    kind: String,
    file: String,
    schema: Option<String>,
    pub mechanical_fix: bool,
    exact: bool,
    validate_fix: Option<bool>,
}

pub fn all() -> Vec<Case> {
    let sets = fs::read_dir(repository("tests/fixes/cases")).unwrap();
    let folders = sets.flat_map(|set| fs::read_dir(set.unwrap().path()).unwrap()).map(|case| case.unwrap().path());
    let read = |folder: PathBuf| {
        let case: Case = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        Case { folder, ..case }
    };
    folders.map(read).collect()
}

impl Case {
    fn with_schema<T>(&self, arguments: &[&str], run: impl FnOnce(&[&str]) -> T) -> T {
        let schema = self.schema.as_ref().map(|schema| self.folder.join(schema));
        let flags = schema.iter().flat_map(|schema| ["--schema", schema.to_str().unwrap()]);
        run(&arguments.iter().copied().chain(flags).collect::<Vec<_>>())
    }

    pub fn fixed(&self) -> Project {
        let project = Project::copy_of(&self.folder.join("before"));
        self.with_schema(&["--unsafe"], |arguments| project.fix(arguments));
        project
    }

    /// Whether the lab has the provider that the case is about.
    pub fn can_be_validated(&self) -> bool {
        self.validate_fix.unwrap_or(self.schema.is_none())
    }

    fn read(&self, side: &str) -> String {
        fs::read_to_string(self.folder.join(side).join(&self.file)).unwrap()
    }
}

#[test]
fn every_mechanical_mistake_is_mended() {
    let comment_or_string = regex::Regex::new(r#"#[^\n]*|"[^"\n$]*""#).unwrap();
    let cases: Vec<Case> = all().into_iter().filter(|case| case.mechanical_fix).collect();
    assert!(!cases.is_empty());
    cases.par_iter().for_each(|case| {
        let (name, project) = (case.folder.display(), case.fixed());
        let (before, after, fixed) = (case.read("before"), case.read("after"), project.read(&case.file));
        assert_ne!(fixed, before, "{name}");
        assert_eq!(briefs(&case.with_schema(&[], |arguments| project.check(arguments))), [""; 0], "{name}");
        for kept in comment_or_string.find_iter(&before).map(|it| it.as_str()).filter(|it| after.contains(it)) {
            assert!(fixed.contains(kept), "{name} lost {kept}");
        }
        if case.exact {
            assert_eq!(fixed, after, "{name}");
        }
    });
}

#[test]
fn valid_code_is_left_alone() {
    all().par_iter().for_each(|case| {
        let project = Project::copy_of(&case.folder.join(if case.kind == "valid" { "before" } else { "after" }));
        let run = case.with_schema(&["--unsafe", "--diff"], |arguments| project.fix(arguments));
        assert_eq!(run.stdout, "", "{}", case.folder.display());
    });
}

#[test]
fn the_examples_show_the_rewrite_and_are_valid_after_it() {
    let project = Project::copy_of(&repository("examples"));
    let codes: Vec<String> = project.check(&[]).into_iter().map(|diagnostic| diagnostic.code).collect();
    assert_eq!(codes, ["map-as-blocks"; 3]);
    let diff = project.fix(&["--diff"]).stdout;
    for line in ["+  external_policies {", "+  filter {", "+  dynamic \"filter\" {"] {
        assert!(diff.contains(line), "{diff}");
    }
    project.fix(&[]).expect_status(0);
    assert_eq!(project.check(&[]), []);
}

#[test]
fn no_safe_fix_hides_a_missing_for_each_or_a_sensitive_key() {
    let dynamic = "dynamic \"filter\" {\nfor_each = [1]\ncontent {\nname = filter.value\nvalues = [each.value]\n}\n}";
    for main in [
        format!("data \"aws_vpc\" \"a\" {{\nid = each.key\n{dynamic}\n}}\n"),
        "resource \"terraform_data\" \"a\" {\n  for_each = [sensitive(\"a\")]\n}\n".into(),
    ] {
        let project = Project::main(&main);
        assert!(!project.check(&[]).is_empty(), "{main}");
        assert_eq!(project.fix(&["--diff"]).stdout, "");
    }
}
