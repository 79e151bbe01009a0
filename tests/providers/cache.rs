//! Installed binaries are asked for their schema once.

use std::fs;
use std::path::PathBuf;

use crate::client::Client;
use crate::stand_in::{Behaviour, MISSPELT, SOURCE, StandIn, module};
use crate::support::{Project, Run, briefs};
use crate::{lock_file, requires};

const FOUND: [&str; 1] = ["main.tf:3 error unknown-argument"];

fn entries(project: &Project) -> Vec<PathBuf> {
    let list = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    list(project.cache().join("schemas-4")).flat_map(list).collect()
}

#[test]
fn both_protocols_give_a_schema_and_the_second_run_starts_nothing() {
    for protocol_5 in [true, false] {
        let (project, stand_in) = (module(MISSPELT), StandIn::new(Behaviour { protocol_5, ..Behaviour::default() }));
        stand_in.install(&project, "");
        assert_eq!(briefs(&project.check(&[])), FOUND);
        stand_in.expect_gone();
        assert_eq!(briefs(&project.check(&[])), FOUND);
        assert!(project.run(&["schema"]).stdout.contains("the installed schema of example/widget 1.0.0"));
        assert_eq!(stand_in.starts(), 1);
    }
}

#[test]
fn the_cache_serves_a_fresh_clone_that_locks_the_same_package() {
    let project = module(MISSPELT);
    let stand_in = StandIn::in_project(&project);
    project.check(&[]);
    fs::remove_dir_all(project.path(".terraform")).unwrap();
    assert_eq!(briefs(&project.check(&["--no-providers"])), FOUND);
    for (version, hash) in [("1.0.0", "h1:other"), ("1.0.1", &stand_in.hash())] {
        project.write(".terraform.lock.hcl", lock_file(SOURCE, version, hash));
        assert_eq!(project.check(&[]), []);
    }
}

#[test]
fn a_damaged_or_stale_entry_is_rebuilt() {
    let project = module(MISSPELT);
    let stand_in = StandIn::in_project(&project);
    project.check(&[]);
    let [entry] = &entries(&project)[..] else { panic!("there is not one entry") };
    let whole = fs::read(entry).unwrap();
    let mut flipped = whole.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for damaged in [&[][..], &whole[..whole.len() / 2], &flipped] {
        fs::write(entry, damaged).unwrap();
        assert_eq!(briefs(&project.check(&[])), FOUND);
        assert_eq!(fs::read(entry).unwrap(), whole);
    }
    // It takes no room on disk.
    fs::File::create(entry).unwrap().set_len(64 << 30).unwrap();
    assert_eq!(briefs(&project.check(&[])), FOUND);
    assert_eq!(stand_in.starts(), 5);

    let rebuilt = StandIn::new(Behaviour { at_start: ": another build", ..Behaviour::default() });
    rebuilt.install(&project, "");
    project.check(&[]);
    assert_eq!((rebuilt.starts(), entries(&project).len()), (1, 2));
}

#[test]
fn a_cache_that_cannot_be_written_costs_no_message() {
    let project = module(MISSPELT);
    let _stand_in = StandIn::in_project(&project);
    fs::write(project.cache(), "a file, so that not even root can write below it").unwrap();
    let run = project.run(&["check", "--format", "json"]);
    assert_eq!(briefs(&run.diagnostics()), FOUND);
    assert_eq!(run.stderr, "");
}

#[test]
fn processes_fill_the_cache_at_once() {
    let project = module(MISSPELT);
    // None answers before all have missed the cache.
    let at_start = "touch started.$$; until [ $(ls started.* | wc -l) -ge 3 ]; do sleep 0.01; done";
    let stand_in = StandIn::new(Behaviour { at_start, ..Behaviour::default() });
    stand_in.install(&project, "");
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(briefs(&project.check(&[])), FOUND));
        }
    });
    assert_eq!(briefs(&project.check(&[])), FOUND);
    assert_eq!((stand_in.starts(), entries(&project).len()), (3, 1));
}

#[test]
fn an_installed_version_serves_even_after_the_constraint_has_left_it_behind() {
    let project = module(MISSPELT);
    let _stand_in = StandIn::in_project(&project);
    project.write("versions.tf", requires("example/widget", "~> 2.0"));
    assert_eq!(briefs(&project.check(&[])), [FOUND[0], "versions.tf:3 warning version-conflict"]);
    assert!(project.run(&["schema"]).stdout.contains("terraform init -upgrade"));
}

#[test]
fn the_data_folder_can_be_moved() {
    let (project, stand_in) = (module(MISSPELT), StandIn::new(Behaviour::default()));
    stand_in.install(&project, "");
    fs::rename(project.path(".terraform"), project.path("data")).unwrap();
    assert_eq!(project.check(&[]), []);
    let run = Run::of(project.command().args(["check", "--format", "json"]).env("TF_DATA_DIR", "data"));
    assert_eq!(briefs(&run.diagnostics()), FOUND);
}

#[test]
fn the_server_takes_up_a_provider_that_is_installed_while_it_runs() {
    let project = module(MISSPELT);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &[]);
    let _stand_in = StandIn::in_project(&project);
    client.expect("main.tf", &["3 unknown-argument"]);
}
