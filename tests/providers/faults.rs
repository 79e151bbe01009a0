//! A provider that misbehaves costs one message, and is never left running.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use crate::client::Client;
use crate::stand_in::{Behaviour, FLOOD, MISSPELT, PANIC, SCHEMA, SOURCE, StandIn, module, wait_until};
use crate::support::{Diagnostic, Project, Run, briefs};

const FAILED: &str = "versions.tf:3 warning provider-failed";

fn thing(label: &str, name: &str, colour: &str) -> String {
    format!("resource \"widget_thing\" \"{label}\" {{\n  name   = \"{name}\"\n  colour = \"{colour}\"\n}}\n")
}

/// A test that waits for a hang does not wait long.
fn check(project: &Project, words: &str) -> Vec<Diagnostic> {
    let seconds = if words.contains("did not answer") { "1" } else { "60" };
    let mut command = project.command();
    let found =
        Run::of(command.args(["check", "--format", "json"]).env("TFSHAPE_PROVIDER_TIMEOUT", seconds)).diagnostics();
    assert!(found.last().is_some_and(|last| last.message().contains(words)), "{words}: {found:?}");
    found
}

#[test]
fn a_fault_before_the_schema_costs_one_message() {
    let at_start = |at_start| Behaviour { at_start, ..Behaviour::default() };
    let at_schema = |at_schema| Behaviour { at_schema, ..Behaviour::default() };
    let faults = [
        (at_start("wait"), "did not answer"),
        (at_start(PANIC), "could not be started: exit status: 2; panic: out of widgets"),
        (at_start("exit 0"), "could not be started: exit status: 0"),
        (at_start(FLOOD), "flooded"),
        (at_start("echo hello"), "\"hello\" is not a plugin's handshake"),
        (at_start("echo '1|4|unix|socket|grpc|'"), "version 4 of the plugin protocol"),
        (at_start("echo \"1|6|unix|$PWD/absent|grpc|\""), "nothing listens"),
        (at_schema("hang"), "did not answer"),
        (at_schema("crash"), "panic: out of widgets"),
        (at_schema("flood"), "flooded"),
        (at_schema("garbage"), "cannot be used"),
        (at_schema("empty"), "its schema is empty"),
    ];
    std::thread::scope(|scope| {
        for (behaviour, words) in faults {
            let (project, stand_in) = (module(MISSPELT), StandIn::new(behaviour));
            stand_in.install(&project, "");
            scope.spawn(move || {
                assert_eq!(briefs(&check(&project, words)), [FAILED]);
                assert!(stand_in.starts() <= 1, "{words}");
                stand_in.expect_gone();
            });
        }
    });
}

#[test]
fn the_bundle_takes_over_from_a_binary_that_cannot_be_started() {
    let project = Project::main("resource \"null_resource\" \"a\" {\n  triggres = {}\n}\n");
    let source = "registry.terraform.io/hashicorp/null";
    project.write(".terraform.lock.hcl", format!("provider \"{source}\" {{\n  version = \"3.3.0\"\n}}\n"));
    let platform = StandIn::package("").file_name().unwrap().to_owned();
    let binary =
        project.path(format!(".terraform/providers/{source}/3.3.0")).join(platform).join("terraform-provider-null");
    project.write(&binary, "");
    fs::set_permissions(binary, fs::Permissions::from_mode(0o644)).unwrap();
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["main.tf:1 warning provider-failed", "main.tf:2 error unknown-argument"]);
    assert!(found[0].message().contains("hashicorp/null 3.3.0 could not be started"), "{found:?}");
}

#[test]
fn a_talkative_provider_is_not_blocked() {
    let at_start = "yes $(printf '%01000d' 0) | head -n 2000 >&2";
    let (project, stand_in) = (module(MISSPELT), StandIn::new(Behaviour { at_start, ..Behaviour::default() }));
    stand_in.install(&project, "");
    assert_eq!(briefs(&project.check(&[])), ["main.tf:3 error unknown-argument"]);
}

#[test]
fn a_fault_in_validation_costs_one_message_and_a_bounded_number_of_starts() {
    let faults =
        [("hang", "did not answer"), ("crash", "out of widgets"), ("flood", "flooded"), ("garbage", "cannot be used")];
    std::thread::scope(|scope| {
        for (fault, words) in faults {
            let project = module(&(0..30).map(|n| thing(&format!("n{n}"), fault, &n.to_string())).collect::<String>());
            let stand_in = StandIn::in_project(&project);
            scope.spawn(move || {
                assert_eq!(briefs(&check(&project, words)), [FAILED]);
                assert!(stand_in.starts() <= 3, "{fault}: {}", stand_in.starts());
                stand_in.expect_gone();
            });
        }
    });
}

#[test]
fn a_block_that_crashes_the_provider_does_not_cost_the_others_their_answers() {
    let project = module(&[thing("a", "crash", "red"), thing("b", "b", "blue")].concat());
    let _stand_in = StandIn::in_project(&project);
    assert_eq!(briefs(&check(&project, "crashed")), ["main.tf:7 error provider-validation", FAILED]);
}

#[test]
fn only_a_crash_on_a_stored_resource_is_held_against_the_state() {
    let project = module("");
    let at_start = "[ ! -e broken ] || exit 2";
    let stand_in = StandIn::new(Behaviour { at_start, ..Behaviour::default() });
    stand_in.install(&project, "");
    project.write("schema.json", SCHEMA);
    let upgrade = |name: &str| {
        let resource = json!({
            "mode": "managed", "type": "widget_thing", "name": "a", "provider": format!("provider[\"{SOURCE}\"]"),
            "instances": [{ "attributes": { "name": name } }],
        });
        project.write("state.json", json!({ "version": 4, "resources": [resource] }).to_string());
        project.run(&["upgrade", "widget", "--schema", "schema.json", "--state", "state.json", "--format", "json"])
    };
    assert!(upgrade("a").expect_status(0).stderr.contains("with the installed provider"));
    assert_eq!(briefs(&upgrade("crash").diagnostics()), ["state.json:1 error state-mismatch"]);
    project.write("broken", "");
    assert!(upgrade("crash").expect_status(0).stderr.contains("could not be started"));
}

#[test]
fn a_crash_on_one_stored_resource_does_not_cost_the_others_their_trial() {
    let project = module("");
    let stand_in = StandIn::in_project(&project);
    project.write("schema.json", SCHEMA);
    let upgrade = |instances: &[&str]| {
        let instance = |name| json!({ "attributes": { "name": name } });
        let resource = json!({
            "mode": "managed", "type": "widget_thing", "name": "a", "provider": format!("provider[\"{SOURCE}\"]"),
            "instances": instances.iter().map(instance).collect::<Vec<_>>(),
        });
        project.write("state.json", json!({ "version": 4, "resources": [resource] }).to_string());
        project.run(&["upgrade", "widget", "--schema", "schema.json", "--state", "state.json", "--format", "json"])
    };
    let run = upgrade(&["client", "client"]).expect_status(0);
    assert_eq!(run.stderr.matches("seems to need a configured provider").count(), 1, "{run}");
    assert_eq!(stand_in.starts(), 1);
    let run = upgrade(&["crash", "crash", "a", "crash", "crash"]);
    assert_eq!(run.diagnostics().len(), 3);
    assert!(run.stderr.contains("Checked 5 stored resources") && run.stderr.contains("4 of them"), "{run}");
}

#[test]
fn no_provider_outlives_a_killed_tfshape() {
    let project = module(&thing("a", "hang", "red"));
    let stand_in = StandIn::in_project(&project);
    let temporary = tempfile::tempdir().unwrap();
    let mut check =
        project.command().arg("check").env("TMPDIR", temporary.path()).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| stand_in.calls().len() == 2);
    check.kill().unwrap();
    check.wait().unwrap();
    stand_in.expect_gone();
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0, "its socket's folder is removed");
}

#[test]
fn an_idle_provider_is_stopped_and_started_again_on_demand() {
    let project = module(&thing("a", "a", "blue"));
    let stand_in = StandIn::in_project(&project);
    let mut client = Client::spawn(project.command().env("TFSHAPE_PROVIDER_TIMEOUT", "3"), project.root());
    client.initialize(json!({}));
    client.open("main.tf");
    client.expect("main.tf", &["3 provider-validation"]);
    stand_in.expect_gone();
    client.replace("main.tf", "blue", "pink");
    client.expect("main.tf", &["3 provider-validation"]);
    assert_eq!(stand_in.starts(), 2);
}

#[test]
fn our_own_diagnostics_do_not_wait_for_a_provider() {
    let project = module(&format!("{}output \"a\" {{\n  value = var.absent\n}}\n", thing("a", "a", "red")));
    let stand_in = StandIn::new(Behaviour { at_start: "wait", ..Behaviour::default() });
    stand_in.install(&project, "");
    let mut client = Client::spawn(project.command().env("TFSHAPE_PROVIDER_TIMEOUT", "600"), project.root());
    client.initialize(json!({}));
    client.open("main.tf");
    client.open("versions.tf");
    wait_until(|| stand_in.starts() == 1);
    client.expect("main.tf", &["6 undeclared-reference"]);
    assert_eq!(client.diagnostics("versions.tf").len(), 0, "a pending schema is not an unavailable one");
    client.request("shutdown", serde_json::Value::Null);
    client.notify("exit", serde_json::Value::Null);
    assert_eq!(client.exit_code(), Some(0));
    stand_in.expect_gone();
}
