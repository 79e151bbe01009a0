//! Where providers are run from, and how many at once.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::client::Client;
use crate::stand_in::{Behaviour, SOURCE, StandIn, module};
use crate::support::{Project, Run, briefs};
use crate::{lock_file, requires};

const BLUE: &str = "resource \"widget_thing\" \"a\" {\n  name = \"a\"\n  colour = \"blue\"\n}\n";
const FOUND: [&str; 1] = ["main.tf:3 error provider-validation"];

#[test]
fn a_copy_is_run_which_is_made_again_when_damaged_and_removed_when_long_unused() {
    let project = module(BLUE);
    let behaviour = Behaviour { at_start: "printf %s \"$0\" > program", ..Behaviour::default() };
    let stand_in = StandIn::new(behaviour);
    stand_in.install(&project, "");
    assert_eq!(briefs(&project.check(&[])), FOUND);
    let copy = PathBuf::from(project.read("program"));
    assert!(copy.starts_with(project.cache()), "{}", copy.display());
    fs::write(&copy, "#!/bin/sh\nexit 1\n").unwrap();
    assert_eq!(briefs(&project.check(&[])), FOUND);

    let month_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 60 * 60);
    File::open(copy.parent().unwrap().with_file_name("used")).unwrap().set_modified(month_ago).unwrap();
    let newer = StandIn::new(behaviour);
    newer.install(&project, "");
    assert_eq!(briefs(&project.check(&[])), FOUND);
    assert!(!copy.exists());
}

/// A root for each of some versions, of one provider or each of another.
fn versions(count: usize, is_one_provider: bool) -> (Project, Vec<StandIn>) {
    let project = Project::new(&[]);
    let install = |number: usize| {
        let (stand_in, version) = (StandIn::new(Behaviour::default()), format!("1.0.{number}"));
        let namespace = if is_one_provider { "example".to_owned() } else { format!("example{number}") };
        let source = SOURCE.replace("example", &namespace);
        project.write(format!("{number}/main.tf"), format!("{BLUE}{}", requires(&source, "")));
        let package = StandIn::package(&format!("{number}/.terraform")).to_str().unwrap().replace("1.0.0", &version);
        stand_in.write_binary(&project.path(package.replace(SOURCE, &source)));
        project.write(format!("{number}/.terraform.lock.hcl"), lock_file(&source, &version, &stand_in.hash()));
        stand_in
    };
    let stand_ins = (0..count).map(install).collect();
    (project, stand_ins)
}

#[test]
fn the_version_that_was_used_least_recently_makes_room() {
    let (project, stand_ins) = versions(3, true);
    let mut client = Client::spawn(project.command().env("TFSHAPE_PROVIDER_TIMEOUT", "600"), project.root());
    client.initialize(serde_json::json!({}));
    for file in ["0/main.tf", "1/main.tf"] {
        client.open(file);
        client.expect(file, &["3 provider-validation"]);
    }
    client.replace("0/main.tf", "  colour = \"blue\"", "\n  colour = \"pink\"");
    client.expect("0/main.tf", &["4 provider-validation"]);
    client.open("2/main.tf");
    client.expect("2/main.tf", &["3 provider-validation"]);
    stand_ins[1].expect_gone();
    assert!(stand_ins[0].running() > 0 && stand_ins[0].starts() == 1);

    client.replace("1/main.tf", "  colour = \"blue\"", "\n  colour = \"pink\"");
    client.expect("1/main.tf", &["4 provider-validation"]);
    stand_ins[0].expect_gone();
}

#[test]
fn at_most_six_providers_run() {
    let (project, stand_ins) = versions(8, false);
    let mut client = Client::spawn(project.command().env("TFSHAPE_PROVIDER_TIMEOUT", "600"), project.root());
    client.initialize(serde_json::json!({}));
    for file in (0..8).map(|number| format!("{number}/main.tf")) {
        client.open(&file);
        client.expect(&file, &["3 provider-validation"]);
    }
    stand_ins[..2].iter().for_each(StandIn::expect_gone);
    assert!(stand_ins[2..].iter().all(|stand_in| stand_in.running() > 0));
}

#[test]
fn no_answer_is_lost_when_versions_take_turns() {
    let (project, _stand_ins) = versions(8, true);
    let wanted: Vec<_> = (0..8).map(|number| format!("{number}/{}", FOUND[0])).collect();
    assert_eq!(briefs(&project.check(&[])), wanted);
}

#[test]
fn the_socket_has_a_short_path_whatever_the_temporary_folder() {
    let project = module(BLUE);
    let at_start = "[ -d \"$PLUGIN_UNIX_SOCKET_DIR\" ] && [ ${#PLUGIN_UNIX_SOCKET_DIR} -le 86 ] && [ ${#TMPDIR} -le 86 ] || exit 1";
    let stand_in = StandIn::new(Behaviour { at_start, ..Behaviour::default() });
    stand_in.install(&project, "");
    let long = project.path("t".repeat(120));
    fs::create_dir(&long).unwrap();
    for folder in [long, project.path("absent")] {
        let run = Run::of(project.command().args(["check", "--format", "json"]).env("TMPDIR", folder));
        assert_eq!(briefs(&run.diagnostics()), FOUND);
    }
}
