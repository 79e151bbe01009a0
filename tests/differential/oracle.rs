//! Asks Terraform about thousands of expressions at once: `validate` for verdicts, `console` for types and values.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::observed::{self, Observed};
use super::{files, operands};

/// Terraform reads a file anew for each error in it.
const EXPRESSIONS_PER_FILE: usize = 20;

/// The result, or the first line of the error.
pub type Verdict = Result<Observed, String>;

/// A module with the variables, and the files that the expressions read.
fn module() -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (path, contents) in files::TREE {
        fs::create_dir_all(dir.path().join(path).parent().unwrap()).unwrap();
        fs::write(dir.path().join(path), contents).unwrap();
    }
    fs::write(dir.path().join("variables.tf"), operands::declarations()).unwrap();
    dir
}

/// A local named as its file, with one expression to a line from the third on.
fn write_local<'a>(dir: &Path, name: &str, expressions: impl IntoIterator<Item = &'a String>) {
    let lines: String = expressions.into_iter().map(|expression| format!("{expression},\n")).collect();
    fs::write(dir.join(format!("{name}.tf")), format!("locals {{\n  {name} = [\n{lines}  ]\n}}\n")).unwrap();
}

/// The errors of `validate`, by the expression's position.
pub fn errors(program: &str, expressions: &[String]) -> BTreeMap<usize, String> {
    let dir = module();
    for (at, part) in expressions.chunks(EXPRESSIONS_PER_FILE).enumerate() {
        write_local(dir.path(), &format!("part{at}"), part);
    }
    let report: serde_json::Value =
        serde_json::from_str(&run(program, dir.path(), &["validate", "-json"], "")).unwrap();
    let mut errors = BTreeMap::new();
    for error in report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error") {
        let file = error["range"]["filename"].as_str().and_then(|name| name.strip_prefix("part")?.strip_suffix(".tf"));
        let file: usize = file.unwrap_or_else(|| panic!("an error in no expression: {error}")).parse().unwrap();
        let line = error["range"]["start"]["line"].as_u64().unwrap() as usize;
        let reason = error["detail"].as_str().unwrap().lines().next().unwrap_or_default();
        errors.insert(file * EXPRESSIONS_PER_FILE + line - 3, reason.to_owned());
    }
    errors
}

pub fn evaluate(program: &str, expressions: &[String]) -> Vec<Verdict> {
    let (mut errors, dir) = (errors(program, expressions), module());
    let accepted = expressions.iter().enumerate().filter(|(number, _)| !errors.contains_key(number));
    write_local(dir.path(), "all", accepted.map(|(_, expression)| expression));
    let ask = |question| run(program, dir.path(), &["console"], question);
    let observed = observed::parse(&ask("type(local.all)"), &ask("local.all"));
    assert_eq!(observed.len() + errors.len(), expressions.len());
    let mut observed = observed.into_iter();
    (0..expressions.len())
        .map(|number| errors.remove(&number).map_or_else(|| Ok(observed.next().unwrap()), Err))
        .collect()
}

/// Each function's number of fixed parameters, and whether it takes more.
pub fn arities(program: &str) -> BTreeMap<String, (usize, bool)> {
    let dir = tempfile::tempdir().unwrap();
    let report: serde_json::Value =
        serde_json::from_str(&run(program, dir.path(), &["metadata", "functions", "-json"], "")).unwrap();
    let functions = report["function_signatures"].as_object().unwrap().iter().filter(|(name, _)| !name.contains("::"));
    let arity = |it: &serde_json::Value| {
        (it["parameters"].as_array().map_or(0, Vec::len), it["variadic_parameter"].is_object())
    };
    functions.map(|(name, function)| (name.clone(), arity(function))).collect()
}

fn run(program: &str, dir: &Path, arguments: &[&str], input: &str) -> String {
    let lab = PathBuf::from(std::env::var_os("TFSHAPE_LAB").expect("TFSHAPE_LAB names the lab: run tests/run-lab"));
    fs::write(dir.join("input"), input).unwrap();
    fs::write(dir.join("empty.tfrc"), "").unwrap();
    let output = Command::new(lab.join("env/bin").join(program))
        .args(arguments)
        .current_dir(dir)
        .env("CHECKPOINT_DISABLE", "1")
        .env("TF_CLI_CONFIG_FILE", dir.join("empty.tfrc"))
        .stdin(fs::File::open(dir.join("input")).unwrap())
        .output()
        .unwrap();
    assert!(output.stderr.is_empty(), "{program} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
