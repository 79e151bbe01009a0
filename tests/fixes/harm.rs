//! Fixes and refactorings that once changed a meaning. The cases are model-labelled.
//!
//! Each has `before/` and a `harm.json`, which names a command, a rename or a code action, and the result that must not
//! come about: every text under `has` is in its file, and none under `lacks`. The file `output` is what was printed.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{Project, repository};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    links: BTreeMap<String, String>,
    run: Vec<String>,
    rename: Option<Step>,
    action: Option<Step>,
    harmful: BTreeMap<String, BTreeMap<String, String>>,
    why: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    file: String,
    at: String,
    to: String,
    kind: String,
    nth: usize,
}

fn in_editor(project: &Project, step: &Step) {
    let mut client = Client::start(project);
    client.open(&step.file);
    let start = client.text(&step.file).find(&step.at).unwrap();
    let [from, to] = [start, start + step.at.len()].map(|offset| client.position(&step.file, offset));
    let mut params = client.document(&step.file);
    let edit = if step.kind.is_empty() {
        (params["position"], params["newName"]) = (from, json!(step.to));
        client.try_request("textDocument/rename", params).unwrap_or_default()
    } else {
        params["range"] = json!({ "start": from, "end": to });
        params["context"] = json!({ "diagnostics": [], "only": [step.kind] });
        let actions: Vec<Value> = serde_json::from_value(client.request("textDocument/codeAction", params)).unwrap();
        actions.get(step.nth).or(actions.last()).map(|action| action["edit"].clone()).unwrap_or_default()
    };
    client.apply(&edit);
    project.write(&step.file, client.text(&step.file));
}

fn harm_of(folder: &Path) -> Option<String> {
    let case: Case = serde_json::from_slice(&fs::read(folder.join("harm.json")).unwrap()).unwrap();
    let project = Project::copy_of(&folder.join("before"));
    fs::create_dir(project.path(".git")).unwrap();
    for (link, target) in &case.links {
        fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    let mut output = String::new();
    match case.rename.as_ref().or(case.action.as_ref()) {
        Some(step) => in_editor(&project, step),
        None => {
            let run = project.run(&Vec::from_iter(case.run.iter().map(String::as_str)));
            assert!(matches!(run.status, 0 | 1), "{run}");
            output = run.stdout + &run.stderr;
        }
    }
    let holds = |(file, text): (&String, &String)| match file.as_str() {
        "output" => output.contains(text),
        _ => project.read(file).contains(text),
    };
    let listed = |key: &str| case.harmful.get(key).into_iter().flatten();
    (listed("has").all(holds) && !listed("lacks").any(holds)).then(|| format!("{}: {}", folder.display(), case.why))
}

#[test]
fn no_case_does_harm() {
    let folders: Vec<_> = fs::read_dir(repository("tests/fixes/harm")).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!folders.is_empty());
    assert_eq!(folders.par_iter().filter_map(|folder| harm_of(folder)).collect::<Vec<_>>(), [""; 0]);
}
