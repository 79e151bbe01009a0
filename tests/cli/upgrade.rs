use crate::support::{Project, briefs};
use crate::{BROKEN, assert_refused, project_with};

const OLD: &str = r#"resource "azuread_application" "kiosk" {
  display_name  = "kiosk"
  public_client = true
}

output "client" {
  value = azuread_application.kiosk.application_id
}
"#;

fn on_version_1() -> Project {
    project_with("hashicorp/azuread", "1.5.0", OLD)
}

#[test]
fn what_breaks_is_reported_before_the_version_changes() {
    let project = on_version_1();
    assert_eq!(briefs(&project.check(&[])), ["main.tf:3 warning deprecated"]);
    for name in ["azuread", "hashicorp/azuread"] {
        let broken = project.run(&["upgrade", name, "--format", "json"]).expect_status(1).diagnostics();
        assert_eq!(briefs(&broken), ["main.tf:3 error changed-argument", "main.tf:7 error changed-argument"]);
    }
    assert!(project.run(&["upgrade", "azuread"]).stdout.contains("`--write` mends 2."));
    assert_eq!(project.run(&["upgrade", "azuread", "--format", "github"]).stdout.lines().count(), 2);
    assert_eq!(
        project.run(&["upgrade", "azuread", "--format", "sarif"]).json()["runs"][0]["results"][1]["level"],
        "error"
    );
    assert_eq!(project.read("main.tf"), OLD);
}

#[test]
fn write_mends_what_the_upgrade_breaks_and_nothing_else() {
    let project = on_version_1();
    project.write("unrelated.tf", BROKEN);
    assert_eq!(project.run(&["upgrade", "azuread", "--write", "--format", "json"]).expect_status(0).diagnostics(), []);
    let main = project.read("main.tf");
    assert!(main.contains("  fallback_public_client_enabled = true\n") && main.contains("kiosk.client_id\n"), "{main}");
    assert_eq!(project.read("unrelated.tf"), BROKEN);
}

#[test]
fn a_read_whose_meaning_changes_in_silence_is_reported() {
    let main = OLD.replace("  public_client = true\n", "").replace("application_id", "public_client");
    let project = project_with("hashicorp/azuread", "~> 1.5", &main);
    let found = project.run(&["upgrade", "azuread", "--format", "json"]).diagnostics();
    assert_eq!(briefs(&found), ["main.tf:6 warning changed-argument"]);
    project.run(&["upgrade", "azuread", "--write"]).expect_status(0);
    assert_eq!(project.read("main.tf"), main.replace("public_client", "fallback_public_client_enabled"));
    assert_eq!(project_with("hashicorp/azuread", "~> 3.0", &main).check(&[]), []);
}

#[test]
fn a_syntax_error_is_shown_since_it_may_hide_what_breaks() {
    let project =
        project_with("hashicorp/azuread", "1.5.0", "resource \"azuread_group\" \"a\" {\n  name = \"open\n}\n");
    let found = project.run(&["upgrade", "azuread", "--format", "json"]).expect_status(1).diagnostics();
    assert!(found.iter().any(|diagnostic| diagnostic.code == "syntax"), "{found:?}");
}

#[test]
fn the_target_comes_from_a_schema_file_or_is_refused() {
    let project = project_with("acme/shop", "1.0.0", "resource \"shop_shelf\" \"a\" {\n  colour = \"red\"\n}\n");
    let schema = r#"{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/acme/shop":
        {"resource_schemas": {"shop_shelf": {"version": 0, "block": {}}}}}}"#;
    project.write("shop.json", schema);
    project.write("other.json", schema.replace("acme/shop", "acme/other"));
    let found = project.run(&["upgrade", "shop", "--schema", "shop.json", "--format", "json"]).diagnostics();
    assert_eq!(briefs(&found), ["main.tf:2 error unknown-argument"]);
    assert_refused(project.run(&["upgrade", "shop", "--no-providers"]), "--schema");
    assert_refused(project.run(&["upgrade", "shop", "--schema", "other.json"]), "other.json");
    assert_refused(project.run(&["upgrade", "aws"]), "`aws`");
}

#[test]
fn a_snippet_that_names_no_source_is_checked_against_the_target_too() {
    let project = Project::main("data \"kops_cluster_status\" \"a\" {\n  cluster_name = \"a\"\n  colour = 1\n}\n");
    let found = project.run(&["upgrade", "kops", "--format", "json"]).diagnostics();
    assert_eq!(briefs(&found), ["main.tf:3 error unknown-argument"]);
}

#[test]
fn the_version_that_is_locked_now_says_nothing_of_the_target() {
    let release = "resource \"helm_release\" \"a\" {\n  set {\n    name  = \"a\"\n    value = \"{b,c}\"\n  }\n}\n";
    let project = project_with("hashicorp/helm", "0.10.0", release);
    project.write(
        ".terraform.lock.hcl",
        "provider \"registry.terraform.io/hashicorp/helm\" {\n  version = \"0.10.0\"\n}\n",
    );
    let schema = r#"{"format_version": "1.0", "provider_schemas": {"hashicorp/helm": {"resource_schemas": {
        "helm_release": {"block": {"block_types": {"set": {"nesting_mode": "set", "block": {"attributes": {
          "name": {"type": "string", "required": true}, "value": {"type": "string", "required": true}}}}}}}}}}}"#;
    project.write("helm-2.json", schema);
    assert_eq!(project.check(&["--schema", "helm-2.json"])[0].code, "helm-comma");
    assert_eq!(project.run(&["upgrade", "helm", "--schema", "helm-2.json", "--format", "json"]).diagnostics(), []);
}
