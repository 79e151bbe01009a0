//! What may be run.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::client::Client;
use crate::stand_in::{Behaviour, MISSPELT, StandIn, module};
use crate::support::{Project, Run, briefs};

/// A repository that tracks the module and its lock file.
fn repository() -> (Project, StandIn) {
    let (project, stand_in) = (module(MISSPELT), StandIn::new(Behaviour::default()));
    project.write(".terraform.lock.hcl", stand_in.lock_file());
    project.git(&["init", "--quiet"]);
    project.git(&["add", "."]);
    (project, stand_in)
}

#[track_caller]
fn expect_refused(project: &Project, stand_in: &StandIn, why: &str) {
    assert_eq!(project.check(&[]), []);
    let listing = project.run(&["schema"]).stdout;
    assert!(listing.contains(why), "{listing}");
    assert_eq!(stand_in.starts(), 0);
}

#[track_caller]
fn expect_run(project: &Project) {
    assert_eq!(briefs(&project.check(&[])), ["main.tf:3 error unknown-argument"]);
}

#[test]
fn a_binary_is_run_only_if_git_does_not_track_it() {
    let (project, stand_in) = repository();
    stand_in.install(&project, "");
    project.git(&["add", ".terraform"]);
    expect_refused(&project, &stand_in, "git tracks");
    project.git(&["rm", "-r", "--quiet", "--cached", ".terraform"]);
    expect_run(&project);
}

#[test]
fn neither_a_link_on_the_way_nor_its_target_may_be_tracked() {
    for tracked in [".terraform", "hop", "store"] {
        let (project, stand_in) = repository();
        stand_in.write_binary(&project.path(StandIn::package("store")));
        symlink("store/../hop", project.path(".terraform")).unwrap();
        symlink(project.path("store"), project.path("hop")).unwrap();
        project.git(&["add", tracked]);
        expect_refused(&project, &stand_in, "git tracks");
        project.git(&["rm", "-r", "--quiet", "--cached", tracked]);
        expect_run(&project);
    }
}

#[test]
fn an_inner_repository_is_asked_too() {
    let (project, stand_in) = repository();
    stand_in.install(&project, "");
    project.git(&["init", "--quiet", ".terraform"]);
    project.git(&["-C", ".terraform", "add", "providers"]);
    expect_refused(&project, &stand_in, "git tracks");
}

#[test]
fn the_callers_git_variables_do_not_hide_the_index() {
    let (project, stand_in) = repository();
    stand_in.install(&project, "");
    project.git(&["add", ".terraform"]);
    Run::of(project.command().arg("check").env("GIT_INDEX_FILE", project.path("absent"))).expect_status(0);
    assert_eq!(stand_in.starts(), 0);
}

#[test]
fn a_binary_that_a_checkout_under_way_may_have_written_is_not_run() {
    for (arguments, lock) in [(&[][..], ".git/index.lock"), (&["--separate-git-dir=store"], "store/index.lock")] {
        let (project, stand_in) = repository();
        project.git(&[&["init", "--quiet"], arguments].concat());
        project.write(lock, "");
        stand_in.install(&project, "");
        expect_refused(&project, &stand_in, "git may be checking it out");
        // As it is while the hooks of `git commit -a` run.
        project.write(lock, "written");
        expect_run(&project);
    }
}

#[test]
fn nothing_is_run_when_git_cannot_tell() {
    let (project, stand_in) = repository();
    stand_in.install(&project, "");
    project.write(".git/index", "damaged");
    expect_refused(&project, &stand_in, "git cannot tell");
}

#[test]
fn asking_git_does_not_run_the_repositorys_file_system_monitor() {
    let (project, stand_in) = repository();
    stand_in.install(&project, "");
    project.git(&["config", "core.fsmonitor", "touch monitored; false"]);
    expect_run(&project);
    assert!(!project.path("monitored").exists());
    project.git(&["ls-files"]);
    assert!(project.path("monitored").exists(), "plain git does run it");
}

#[test]
fn a_binary_that_came_with_a_downloaded_module_is_not_run() {
    let (project, stand_in) = (module(MISSPELT), StandIn::new(Behaviour::default()));
    let downloaded = ".terraform/modules/child";
    stand_in.install(&project, downloaded);
    for file in ["main.tf", "versions.tf"] {
        fs::rename(project.path(file), project.path(downloaded).join(file)).unwrap();
    }
    let listing = project.run(&["schema", "--module", downloaded]).expect_status(0).stdout;
    assert!(listing.contains("example/widget"), "{listing}");
    assert_eq!(stand_in.starts(), 0);
}

#[test]
fn running_providers_can_be_turned_off() {
    let project = module(&format!("{MISSPELT}output \"a\" {{\n  value = var.absent\n}}\n"));
    let stand_in = StandIn::in_project(&project);
    assert_eq!(briefs(&project.check(&["--no-providers"])), ["main.tf:6 error undeclared-reference"]);
    let mut client = Client::start_with(&project, json!({ "initializationOptions": { "runProviders": false } }));
    client.open("main.tf");
    client.open("versions.tf");
    client.expect("main.tf", &["6 undeclared-reference"]);
    let says_so = |hint: &serde_json::Value| hint["message"].as_str().unwrap().contains("turned off");
    client.wait(|client| client.shown("versions.tf").is_some_and(|shown| shown.iter().any(says_so)));
    assert_eq!(stand_in.starts(), 0);
}
