//! Only what was installed here is run, and only if the lock file lists its hash.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::client::Client;
use crate::stand_in::{Behaviour, MISSPELT, SOURCE, StandIn, module};
use crate::support::{Project, Run, briefs};
use crate::{lock_file, requires};

const FOUND: [&str; 1] = ["main.tf:3 error unknown-argument"];
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

fn set_modified(file: &Path, time: SystemTime) {
    File::open(file).unwrap().set_modified(time).unwrap();
}

fn binary(project: &Project) -> PathBuf {
    fs::read_dir(project.path(StandIn::package(".terraform"))).unwrap().next().unwrap().unwrap().path()
}

/// An initialised module that came out of an archive of the day before.
fn unpacked() -> (Project, StandIn) {
    let (packed, project) = (module(MISSPELT), Project::new(&[]));
    let stand_in = StandIn::in_project(&packed);
    set_modified(&binary(&packed), SystemTime::now() - DAY);
    let script = "tar -cf - . | tar -xf - -C \"$1\"";
    Run::of(Command::new("sh").current_dir(packed.root()).args(["-c", script, "sh"]).arg(project.root()))
        .expect_status(0);
    (project, stand_in)
}

#[track_caller]
fn expect_withheld(project: &Project, stand_in: &StandIn) {
    let starts = stand_in.starts();
    let run = project.run(&["check", "--format", "json"]);
    assert!(run.stderr.lines().count() == 1 && run.stderr.contains("example/widget 1.0.0"), "{run}");
    assert!(run.stderr.contains("tfshape trust"), "{run}");
    assert_eq!(stand_in.starts(), starts);
}

#[test]
fn no_command_runs_an_unpacked_binary() {
    let (project, stand_in) = unpacked();
    expect_withheld(&project, &stand_in);
    assert!(project.run(&["schema"]).stdout.contains("tfshape trust"));
    assert!(project.run(&["fix", "--diff"]).stderr.contains("tfshape trust"));
    project.git(&["init", "--quiet"]);
    expect_withheld(&project, &stand_in);
    set_modified(&binary(&project), SystemTime::now() + DAY);
    expect_withheld(&project, &stand_in);
    assert_eq!(project.run(&["check", "--no-providers", "--format", "json"]).stderr, "");
    assert_eq!(stand_in.starts(), 0);
}

#[test]
fn a_link_vouches_for_an_old_binary_only_if_it_is_as_init_makes_it() {
    let (project, stand_in) = (module(MISSPELT), StandIn::new(Behaviour::default()));
    project.write(".terraform.lock.hcl", stand_in.lock_file());
    set_modified(&stand_in.write_binary(&project.path("mirror")), SystemTime::now() - DAY);
    let link = project.path(StandIn::package(".terraform"));
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    let mut forged = vec!["../../../../../../mirror"];
    forged.extend(cfg!(target_os = "linux").then_some("/proc/self/cwd/mirror"));
    for target in forged {
        symlink(target, &link).unwrap();
        expect_withheld(&project, &stand_in);
        fs::remove_file(&link).unwrap();
    }
    symlink(project.path("mirror"), &link).unwrap();
    assert_eq!(briefs(&project.check(&[])), FOUND);
    Run::of(Command::new("touch").args(["-h", "-t", "202001010000"]).arg(&link)).expect_status(0);
    expect_withheld(&project, &stand_in);
}

#[test]
fn consent_is_remembered_by_hash_and_outlives_the_cache() {
    let (project, stand_in) = unpacked();
    let run = project.run(&["trust"]).expect_status(0);
    assert_eq!(run.stdout, format!("Trusted example/widget 1.0.0 ({})\n", stand_in.hash()));
    assert_eq!(stand_in.starts(), 0);
    _ = fs::remove_dir_all(project.cache());
    let run = project.run(&["check", "--format", "json"]);
    assert_eq!((briefs(&run.diagnostics()), run.stderr.as_str()), (vec![FOUND[0].to_owned()], ""));

    // Another package is not covered, even if its lock file lists the trusted hash too.
    let other = StandIn::new(Behaviour { at_start: ": another build", ..Behaviour::default() });
    other.install(&project, "");
    set_modified(&binary(&project), SystemTime::now() - DAY);
    expect_withheld(&project, &other);
    let both = format!("{}\", \"{}", stand_in.hash(), other.hash());
    project.write(".terraform.lock.hcl", lock_file(SOURCE, "1.0.0", &both));
    assert!(project.check(&[]).iter().any(|found| found.message().contains("tfshape trust")));
    assert_eq!(other.starts(), 0);
}

#[test]
fn the_flag_serves_one_run() {
    let (project, stand_in) = unpacked();
    let run = project.run(&["check", "--trust-providers", "--format", "json"]);
    assert_eq!((briefs(&run.diagnostics()), run.stderr.as_str()), (vec![FOUND[0].to_owned()], ""));
    expect_withheld(&project, &stand_in);
}

#[test]
fn an_editor_asks_once_and_runs_it_only_if_the_user_agrees() {
    let (project, stand_in) = unpacked();
    project.write("main.tf", format!("{MISSPELT}output \"a\" {{\n  value = var.absent\n}}\n"));
    let is_question = |message: &serde_json::Value| message["method"] == "window/showMessageRequest";
    let mut client = Client::start(&project);
    client.choice = json!({ "title": "Do not run" });
    client.open("main.tf");
    assert_eq!(client.take(is_question)["params"]["actions"][1]["title"], "Trust and run");
    client.replace("main.tf", "resource", "\nresource");
    client.expect("main.tf", &["7 undeclared-reference"]);
    assert!(!client.received.iter().any(is_question));
    expect_withheld(&project, &stand_in);

    let mut client = Client::start(&project);
    client.choice = json!({ "title": "Trust and run" });
    client.open("main.tf");
    client.expect("main.tf", &["3 unknown-argument", "6 undeclared-reference"]);
    assert_eq!(project.run(&["check", "--format", "json"]).stderr, "");
}

#[test]
fn a_package_that_the_lock_file_does_not_list_is_never_run() {
    let (project, stand_in) = unpacked();
    for hash in ["h1:other", "zh:00"] {
        project.write(".terraform.lock.hcl", lock_file(SOURCE, "1.0.0", hash));
        assert!(project.run(&["trust"]).expect_status(2).stderr.contains("matches no hash"));
        let found = project.check(&["--trust-providers"]);
        assert_eq!(briefs(&found), ["versions.tf:3 warning provider-failed"]);
        assert!(found[0].message().contains("matches no hash"), "{found:?}");
    }
    assert_eq!(stand_in.starts(), 0);
}

#[test]
fn a_package_is_hashed_again_only_when_it_has_changed() {
    let project = module("resource \"widget_thing\" \"a\" {\n  name = \"a\"\n}\n");
    let stand_in = StandIn::in_project(&project);
    let check = || Run::of(project.command().args(["check", "--format", "json"]).env("TFSHAPE_LOG", "info"));
    assert_eq!([check(), check()].map(|run| run.stderr.matches("hashing").count()), [1, 0]);
    assert_eq!(stand_in.starts(), 2);
    fs::write(binary(&project).with_file_name("zz-added"), "").unwrap();
    assert_eq!(briefs(&check().diagnostics()), ["versions.tf:3 warning provider-failed"]);
    assert_eq!(stand_in.starts(), 2);
}

#[test]
fn one_roots_damaged_binary_does_not_cost_another_its_answers() {
    for damaged in ["a", "b"] {
        let (project, stand_in) = (Project::new(&[]), StandIn::new(Behaviour::default()));
        for root in ["a", "b"] {
            let main = format!("resource \"widget_thing\" \"a\" {{\n  name = \"a\"\n  colour = \"{root}\"\n}}\n");
            project.write(format!("{root}/main.tf"), main + &requires("example/widget", ""));
            stand_in.install(&project, root);
        }
        project.write(Path::new(damaged).join(StandIn::package(".terraform")).join("zz-added"), "");
        let sound = if damaged == "a" { "b" } else { "a" };
        let found = briefs(&project.check(&[]));
        assert!(found.contains(&format!("{sound}/main.tf:3 error provider-validation")), "{found:?}");
    }
}
