//! Schema files, the bundle, and how far each is trusted.

use std::collections::BTreeSet;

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
    for (constraint, wanted) in [
        ("", WARNING),
        ("~> 3.0", WARNING),
        ("3.1.2", ERROR),
        ("~> 2.0", WARNING),
        ("3.9.0", NOTHING),
        ("~> 0.9", NOTHING),
    ] {
        assert_eq!(briefs(&helm(constraint).check(&[])), wanted, "{constraint}");
    }
    let message = helm("").check(&[])[0].message();
    assert!(message.contains("hashicorp/helm 3.1.2"), "{message}");
    let listing = helm("~> 0.9").run(&["schema"]).stdout;
    assert!(listing.contains("serves completion and hover only") && listing.contains("terraform init"), "{listing}");
}

#[test]
fn so_does_the_lock_file_unless_the_constraint_has_left_it_behind() {
    let outdated = &[WARNING[0], "versions.tf:3 warning version-conflict"][..];
    for (constraint, locked, wanted) in [("", "3.1.2", ERROR), ("", "3.9.0", NOTHING), ("~> 3.0", "2.17.0", outdated)] {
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
fn a_schema_file_may_be_in_utf_16() {
    let project = helm("");
    project.write("schema.json", Vec::from_iter(as_on_windows(SCHEMA).encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(briefs(&project.check(&["--schema", "schema.json"])), ["main.tf:3 error unknown-argument"]);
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
fn what_google_requires_is_not_required_of_google_beta() {
    let pool = |provider: &str| {
        format!(
            "resource \"google_container_node_pool\" \"a\" {{\n  provider = {provider}\n  cluster = \"a\"\n  \
             node_config {{\n    sandbox_config {{}}\n  }}\n}}\n\
             resource \"google_compute_instance\" \"a\" {{\n  provider = {provider}\n  name = null\n}}\n"
        )
    };
    let codes: BTreeSet<_> = Project::main(&pool("google")).check(&[]).into_iter().map(|it| it.code).collect();
    assert_eq!(Vec::from_iter(codes), ["block-count", "missing-argument"]);
    assert_eq!(briefs(&Project::main(&pool("google-beta")).check(&[])), NOTHING);
}

#[test]
fn what_an_older_major_version_may_take_is_no_error_while_the_constraint_names_it() {
    let main = "provider \"helm\" {\n  kubernetes {}\n}\n\
        resource \"helm_release\" \"a\" {\n  name = []\n  set {\n    name = \"a\"\n  }\n}\n\
        output \"a\" {\n  value = helm_release.a.metadata[0].name\n}\n";
    for (constraint, severity) in
        [(">= 0.9", "warning"), ("> 0.1, < 4", "warning"), (">= 2.0, >= 3.0", "error"), ("", "error")]
    {
        let project = Project::new(&[("main.tf", main), ("versions.tf", &requires("hashicorp/helm", constraint))]);
        let found = project.check(&[]);
        let lines: Vec<_> = found.iter().filter(|it| it.severity == severity).map(|it| it.range.start.line).collect();
        assert_eq!(lines[..4], [2, 4, 5, 6], "{constraint}: {found:#?}");
        assert!(severity == "error" || (lines[4..] == [11] && found.len() == 5), "{constraint}: {found:#?}");
        assert_eq!(found.iter().flat_map(|it| &it.fixes).any(|fix| fix.safe), severity == "error", "{constraint}");
    }
}

#[test]
fn the_required_members_of_an_attribute_that_is_written_as_blocks_are_missed() {
    let check =
        |blocks: &str| Project::main(&format!("resource \"aws_security_group\" \"a\" {{\n{blocks}}}\n")).check(&[]);
    let whole = |port: &str| format!("ingress {{\n from_port = {port}\n to_port = 1\n protocol = \"tcp\"\n}}\n");
    assert_eq!(check(&whole("1")), []);
    let found = check("ingress {\n to_port = 1\n}\n");
    assert_eq!(briefs(&found), ["main.tf:2 error missing-argument"]);
    assert_eq!(found[0].summary, "`ingress` needs the arguments `from_port` and `protocol`");
    // The provider passes over a set that holds an unknown, so only a plan fails.
    let unknown = format!("egress {{}}\ningress {{}}\n{}", whole("length(timestamp())"));
    assert_eq!(briefs(&check(&unknown)), ["main.tf:2 error missing-argument", "main.tf:3 warning missing-argument"]);
}

#[test]
fn the_built_in_provider_is_exact() {
    let project = Project::main("resource \"terraform_data\" \"a\" {\n  inptu = 1\n}\n");
    assert_eq!(briefs(&project.check(&[])), ["main.tf:2 error unknown-argument"]);
}
