//! Terraform applies a generated project, and must plan no change once tfshape has edited it.
//!
//! `TFSHAPE_SEEDS=N` runs N seeds in place of one.
#![cfg(unix)]

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::client::Client;
use crate::generate::{self, ENVIRONMENTS, LINKED, Piece, ROOTS};
use crate::support::Project;
use crate::support::dice::{Dice, seeds};

fn write<'p>(project: &Project, pieces: &'p [Piece], text: impl Fn(&'p Piece) -> &'p str) -> Vec<&'p str> {
    let mut files: BTreeMap<&str, String> = BTreeMap::new();
    pieces.iter().for_each(|piece| files.entry(&piece.file).or_default().push_str(text(piece)));
    files.iter().for_each(|(file, text)| project.write(file, text));
    files.into_keys().collect()
}

/// Runs `then` in each environment of each root, with the arguments that select it.
fn in_each_environment(project: &Project, then: impl Fn(&dyn Fn(&[&str]) -> String, [&str; 3]) + Sync) {
    ROOTS.par_iter().for_each(|root| {
        let terraform = |arguments: &[&str]| {
            project.terraform(&[&[format!("-chdir={root}").as_str()], arguments].concat()).expect_status(0).stdout
        };
        terraform(&["get"]);
        for name in ENVIRONMENTS {
            then(&terraform, ["-no-color", &format!("-var-file={name}.tfvars"), &format!("-state={name}.tfstate")]);
        }
    });
}

fn applied(pieces: &[Piece]) -> (Project, Vec<&str>) {
    let project = Project::new(&[]);
    let files = write(&project, pieces, |piece| &piece.meant);
    for root in ROOTS {
        std::os::unix::fs::symlink(format!("../{LINKED}"), project.path(root).join("common.tf")).unwrap();
    }
    in_each_environment(&project, |terraform, chosen| {
        _ = terraform(&[&["apply", "-auto-approve"][..], &chosen].concat())
    });
    (project, files)
}

pub fn assert_plans_nothing(terraform: &dyn Fn(&[&str]) -> String, chosen: &[&str], case: &str) {
    terraform(&[&["plan", "-out=saved.tfplan"][..], chosen].concat());
    let plan: Value = serde_json::from_str(&terraform(&["show", "-json", "saved.tfplan"])).unwrap();
    let resources = plan["resource_changes"].as_array().unwrap().iter().map(|it| (it, &it["change"]));
    let outputs = plan["output_changes"].as_object().into_iter().flat_map(|all| all.values());
    for (shown, change) in resources.chain(outputs.map(|it| (it, it))) {
        assert_eq!(change["actions"], json!(["no-op"]), "{case}, {chosen:?}: {shown}");
    }
}

fn assert_no_change(project: &Project, seed: u8) {
    in_each_environment(project, |terraform, chosen| assert_plans_nothing(terraform, &chosen, &format!("seed {seed}")));
}

/// Goes up a file, and takes at each argument one of the actions that claim to keep the meaning. Returns how many.
fn refactor(client: &mut Client, dice: &mut Dice, file: &str) -> usize {
    let mut taken = 0;
    let places: Vec<usize> = client.text(file).match_indices(" = ").map(|(at, _)| at + 3).collect();
    for place in places.into_iter().rev() {
        let text = client.text(file);
        let place = text[place.min(text.len())..].find(" = ").map_or(0, |at| place + at + 3 + dice.below(8));
        let (mut params, position) = (client.document(file), client.position(file, place.min(text.len())));
        params["range"] = json!({ "start": position, "end": position });
        params["context"] = json!({ "diagnostics": [], "only": ["refactor", "quickfix"] });
        let mut actions: Vec<Value> =
            serde_json::from_value(client.request("textDocument/codeAction", params)).unwrap();
        actions.retain(|it| it["kind"] != "quickfix" || it["diagnostics"][0]["code"] == "legacy-syntax");
        if !actions.is_empty() {
            client.apply(&actions[dice.below(actions.len())]["edit"]);
            taken += 1;
        }
    }
    taken
}

/// Tries to rename all that a file declares but a root's outputs. Returns how many were renamed.
fn rename(client: &mut Client, file: &str) -> usize {
    let outputs = if file.starts_with("modules") { "|output" } else { "" };
    let declaration = format!(r#"(?m)^((?:variable|module|resource "terraform_data"{outputs}) ")(\w+)""#);
    let (text, mut renamed) = (client.text(file), 0);
    for found in regex::Regex::new(&declaration).unwrap().captures_iter(&text) {
        // Callers try to read an output of that name.
        let name = if found[1].starts_with("output") { "title".into() } else { format!("{}_2", &found[2]) };
        let mut params = client.at(file, &format!("{}|{}\"", &found[1], &found[2]));
        params["newName"] = json!(name);
        if let Ok(edit) = client.try_request("textDocument/rename", params) {
            client.apply(&edit);
            renamed += 1;
        }
    }
    renamed
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn refactorings_and_renames_keep_the_plan() {
    for seed in seeds(1) {
        let mut dice = Dice::new(seed);
        let pieces = generate::pieces(&mut dice);
        let (project, files) = applied(&pieces);
        let mut client = Client::start(&project);
        files.iter().for_each(|file| client.open(file));
        let code = || files.iter().filter(|file| file.ends_with(".tf"));
        let refactored: usize = code().map(|file| refactor(&mut client, &mut dice, file)).sum();
        let renamed: usize = code().map(|file| rename(&mut client, file)).sum();
        assert!(refactored >= 10 && renamed >= 10, "seed {seed}: only {refactored} and {renamed}");
        files.iter().for_each(|file| project.write(file, client.text(file)));
        assert_no_change(&project, seed);
    }
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn safe_fixes_give_back_the_plan_that_was_meant() {
    let (mut fixed, mut left) = (0, 0);
    for seed in seeds(1) {
        let pieces = generate::pieces(&mut Dice::new(seed));
        let (project, _) = applied(&pieces);
        write(&project, &pieces, |piece| piece.mistaken.as_ref().unwrap_or(&piece.meant));
        project.fix(&[]);
        // What was not fixed is mended by hand.
        for (piece, mistaken) in pieces.iter().filter_map(|piece| Some((piece, piece.mistaken.as_ref()?))) {
            let text = project.read(&piece.file);
            *(if text.contains(mistaken) { &mut left } else { &mut fixed }) += 1;
            project.write(&piece.file, text.replace(mistaken, &piece.meant));
        }
        assert_no_change(&project, seed);
    }
    // Withdrawing every fix would pass too.
    assert!(fixed > left, "{fixed} were fixed, and {left} were not");
}
