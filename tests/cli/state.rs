//! `tfshape upgrade --state`

use serde_json::{Value, json};

use crate::support::{Diagnostic, Project};
use crate::{assert_refused, project_with};

const SECRET: &str = "hunter2";

fn state(ty: &str, schema_version: u64, attributes: Value) -> String {
    let resource = json!({
        "module": "module.apps", "mode": "managed", "type": ty, "name": "kiosk",
        "provider": "module.apps.provider[\"registry.opentofu.org/hashicorp/azuread\"].other",
        "instances": [{ "index_key": 0, "schema_version": schema_version, "attributes": attributes }],
    });
    json!({ "version": 4, "resources": [resource] }).to_string()
}

fn application(schema_version: u64) -> String {
    let id = "00000000-0000-4000-8000-000000000001";
    state("azuread_application", schema_version, json!({ "id": id, "display_name": SECRET, "public_client": true }))
}

fn stack(token: &str, outputs: Value) -> String {
    let resource = json!({ "urn": format!("urn:pulumi:dev::shop::{token}::kiosk"), "type": token, "outputs": outputs });
    json!({ "version": 3, "deployment": { "resources": [resource] } }).to_string()
}

/// Also asserts that no format shows a stored value, and that the state is not written.
#[track_caller]
fn judge_in(project: &Project, text: &str, more: &[&str]) -> Vec<Diagnostic> {
    project.write("state.json", text);
    let run = |format| {
        project.run(&[&["upgrade", "azuread", "--state", "state.json", "--write", "--format", format], more].concat())
    };
    for format in ["text", "json", "sarif", "github"] {
        let run = run(format);
        assert!(!run.to_string().contains(SECRET), "{run}");
    }
    assert_eq!(project.read("state.json"), text);
    run("json").diagnostics()
}

#[track_caller]
fn judge(text: &str) -> Vec<String> {
    judge_in(&Project::new(&[]), text, &[])
        .iter()
        .map(|it| format!("{} {}: {}", it.severity, it.code, it.summary))
        .collect()
}

#[test]
fn an_older_schema_version_migrates_and_the_current_one_fails() {
    let misfit = "`public_client` of `module.apps.azuread_application.kiosk[0]` is stored as a bool, but is now a list of objects";
    assert_eq!(judge(&application(0)), [format!("warning state-migrated: {misfit}")]);
    assert_eq!(judge(&application(2)), [format!("error state-mismatch: {misfit}")]);
    assert_eq!(judge(&format!("\u{feff}{}\r\n", application(2))), judge(&application(2)));
    assert!(judge(&application(99))[0].ends_with("was stored by a newer provider"));
    assert!(judge(&state("azuread_application_app_roles", 0, json!({})))[0].ends_with("no longer exists"));
}

#[test]
fn a_state_may_be_in_utf_16() {
    let project = Project::new(&[]);
    let text = format!("\u{feff}{}\r\n", application(2));
    project.write("state.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let found = project.run(&["upgrade", "azuread", "--state", "state.json", "--format", "json"]).diagnostics();
    assert_eq!(found, judge_in(&project, &application(2), &[]));
    assert_eq!(found.len(), 1);
}

#[test]
fn only_what_cannot_be_decoded_is_reported() {
    let fits =
        json!({ "display_name": 7, "prevent_duplicate_names": "true", "removed": [SECRET], "web": null, "tags": [] });
    assert_eq!(judge(&state("azuread_application", 2, fits)), [""; 0]);
    let nested = judge(&state("azuread_application", 2, json!({ "web": [{ "redirect_uris": SECRET }] })));
    assert!(nested[0].contains("`web[*].redirect_uris`"), "{nested:?}");
    assert_eq!(judge(&application(2).replace("hashicorp/azuread", "fork/azuread")), [""; 0]);
}

#[test]
fn for_pulumi_a_mismatch_is_an_error_and_other_names_are_skipped() {
    let token = "azuread:index/application:Application";
    let found = judge(&stack(token, json!({ "displayName": SECRET, "publicClient": false })));
    assert!(matches!(&found[..], [only] if only.starts_with("error state-mismatch: `public_client`")), "{found:?}");

    let secret =
        json!({ "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "ciphertext": SECRET });
    let fits = json!({ "publicClient": { "redirectUris": [] }, "appRoles": 1, "displayName": secret });
    assert_eq!(judge(&stack(token, fits)), [""; 0]);
    assert_eq!(judge(&stack("azuread:index/novelty:Novelty", json!({ "publicClient": false }))), [""; 0]);
}

#[test]
fn a_damaged_state_is_refused_without_being_quoted() {
    let project = Project::new(&[]);
    let wrong_shape = json!({ "version": 4, "resources": SECRET }).to_string();
    for text in [&application(0)[..150], &wrong_shape, r#"{"version": 3, "modules": []}"#, "", &"[".repeat(100_000)] {
        project.write("state.json", text);
        let run = project.run(&["upgrade", "azuread", "--state", "state.json"]);
        assert!(!run.stderr.contains(SECRET), "{run}");
        assert_refused(run, "state.json");
    }
    assert_refused(project.run(&["upgrade", "azuread", "--state", "absent.json"]), "absent.json");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_installed_target_says_what_really_fails() {
    let project = project_with("hashicorp/azuread", "~> 3.0", "");
    project.terraform_init();
    let migrated =
        judge_in(&project, &application(0).replace("\"id\"", "\"group_membership_claims\":\"All\",\"id\""), &[]);
    assert!(migrated[0].code == "state-migrated" && migrated[0].detail.contains("installed provider"), "{migrated:?}");
    let failed = judge_in(&project, &application(2), &[]);
    assert!(failed[0].is_error() && failed[0].detail.contains("installed provider failed"), "{failed:?}");

    // The provider's migration panics on a null `group_membership_claims`.
    let crashed = judge_in(&project, &application(0), &[]);
    assert!(crashed[0].is_error() && crashed[0].detail.contains("crashed"), "{crashed:?}");

    // Every type fits, so only the provider can know that its migration refuses this ID.
    let bad_id = state("azuread_application", 1, json!({ "id": SECRET }));
    assert!(judge_in(&project, &bad_id, &[])[0].summary.starts_with("the provider cannot upgrade"));
    assert_eq!(judge_in(&project, &bad_id, &["--no-providers"]), []);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_migration_that_needs_a_configured_provider_is_not_held_against_the_state() {
    let project = project_with("hashicorp/azurerm", "4.74.0", "");
    project.terraform_init();
    let resources = ["azurerm_storage_container", "azurerm_resource_group"].map(|ty| {
        json!({
            "mode": "managed", "type": ty, "name": "a", "provider": "provider[\"registry.terraform.io/hashicorp/azurerm\"]",
            "instances": [{ "schema_version": 0, "attributes": { "id": "a", "name": "a", "storage_account_name": "a" } }],
        })
    });
    project.write("state.json", json!({ "version": 4, "resources": resources }).to_string());
    let run = project.run(&["upgrade", "azurerm", "--state", "state.json"]).expect_status(0);
    assert!(run.stderr.contains("`azurerm_storage_container` at schema version 0"), "{run}");
    assert!(run.stderr.contains("1 of them with the installed provider"), "{run}");
}
