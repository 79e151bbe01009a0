//! Schema files, the bundle, and how far each is trusted.

use crate::support::{Project, as_on_windows, briefs};
use crate::{lock_file, requires};

const HELM: &str = "registry.terraform.io/hashicorp/helm";
const UNKNOWN_NAME: &str = "resource \"helm_release\" \"a\" {\n  name  = \"a\"\n  chart = \"a\"\n  flavour = 1\n}\n";
const WARNING: &[&str] = &["main.tf:4 warning unknown-argument"];
const ERROR: &[&str] = &["main.tf:4 error unknown-argument"];
const NOTHING: &[&str] = &[];

/// A schema of helm in which `flavour` exists and `chart` does not.
const SCHEMA: &str = r#"{"format_version": "1.0", "provider_schemas": {"registry.opentofu.org/hashicorp/helm": {
  "resource_schemas": {"helm_release": {"block": {"attributes": {
    "name": {"type": "string", "required": true},
    "flavour": {"type": "number", "optional": true}
  }}}}
}}}"#;

fn helm(constraint: &str) -> Project {
    Project::new(&[("main.tf", UNKNOWN_NAME), ("versions.tf", &requires("hashicorp/helm", constraint))])
}

#[test]
fn the_constraint_decides_how_far_the_bundle_is_trusted() {
    for (constraint, wanted) in
        [("", WARNING), ("~> 3.0", WARNING), ("3.1.2", ERROR), ("~> 2.0", NOTHING), ("3.0.0", NOTHING)]
    {
        assert_eq!(briefs(&helm(constraint).check(&[])), wanted, "{constraint}");
    }
    let message = helm("").check(&[])[0].message();
    assert!(message.contains("hashicorp/helm 3.1.2"), "{message}");
    let listing = helm("~> 2.0").run(&["schema"]).stdout;
    assert!(listing.contains("`~> 2.0` rules out 3.1.2") && listing.contains("terraform init"), "{listing}");
}

#[test]
fn so_does_the_lock_file_unless_the_constraint_has_left_it_behind() {
    for (constraint, locked, wanted) in [("", "3.1.2", ERROR), ("", "3.0.0", NOTHING), ("~> 3.0", "2.17.0", WARNING)] {
        let project = helm(constraint);
        project.write(".terraform.lock.hcl", as_on_windows(&lock_file(HELM, locked, "h1:a")));
        assert_eq!(briefs(&project.check(&[])), wanted, "{locked}");
    }
}

#[test]
fn a_damaged_lock_file_costs_one_message_and_the_bundle_serves() {
    let damaged =
        [b"<<<<<<< HEAD\n".to_vec(), b"\xff\xfe".to_vec(), lock_file(HELM, "../../1.0.0", "h1:a").into_bytes()];
    for content in damaged {
        let project = helm("");
        project.write(".terraform.lock.hcl", content);
        let found = project.check(&[]);
        assert_eq!(briefs(&found), [WARNING[0], "versions.tf:3 warning provider-failed"]);
        assert!(found[1].message().contains(".terraform.lock.hcl"), "{found:?}");
    }
}

#[test]
fn a_schema_file_is_authoritative() {
    let project = helm("~> 2.0");
    project.write("my schema.json", as_on_windows(SCHEMA));
    assert_eq!(briefs(&project.check(&["--schema", "my schema.json"])), ["main.tf:3 error unknown-argument"]);
    assert!(project.run(&["schema", "--schema", "my schema.json"]).stdout.contains("my schema.json"));
}

#[test]
fn a_damaged_schema_file_gets_one_line_that_names_it() {
    let state = r#"{"format_version": "1.0", "terraform_version": "1.15.5", "values": {}}"#;
    let changes = [("\"number\"", "\"numbr\""), ("true", "3"), ("\"1.0\"", "\"2.0\""), ("hashicorp/helm", "a/b/c")];
    let damaged = changes.map(|(old, new)| SCHEMA.replace(old, new));
    let project = helm("");
    for content in ["", "[]", "{}", state, &SCHEMA[..100]].into_iter().chain(damaged.iter().map(String::as_str)) {
        project.write("broken.json", content);
        let run = project.run(&["check", "--schema", "broken.json"]).expect_status(2);
        assert!(run.stderr.lines().count() == 1 && run.stderr.contains("broken.json"), "{run}");
    }
}

#[test]
fn a_snippet_gets_the_bundled_provider_of_its_name_but_a_fork_does_not() {
    let project = Project::main("data \"kops_cluster_status\" \"a\" {\n  cluster_name = []\n}\n");
    assert_eq!(briefs(&project.check(&[])), ["main.tf:2 error type-mismatch"]);
    assert!(project.run(&["schema"]).stdout.contains("eddycharly/kops 1.21.0-alpha.3"));
    project.write("versions.tf", requires("someone/kops", ""));
    assert_eq!(briefs(&project.check(&[])), NOTHING);
}

#[test]
fn google_serves_google_beta_in_silence_on_names() {
    let project = Project::main(
        "resource \"google_pubsub_topic\" \"a\" {\n  provider = google-beta\n  name = []\n  only_in_beta = 1\n}\n\
         resource \"google_only_in_beta\" \"a\" {\n  provider = google-beta\n}\n",
    );
    assert_eq!(briefs(&project.check(&[])), ["main.tf:3 error type-mismatch"]);
}

#[test]
fn the_built_in_provider_is_exact() {
    let project = Project::main("resource \"terraform_data\" \"a\" {\n  inptu = 1\n}\n");
    assert_eq!(briefs(&project.check(&[])), ["main.tf:2 error unknown-argument"]);
}
