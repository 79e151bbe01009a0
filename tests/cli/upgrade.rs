use crate::support::{Project, briefs, repository};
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
    assert_eq!(project.run(&["upgrade", "azuread", "--format", "github"]).stdout.matches("::error ").count(), 2);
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

fn requiring(name: &str, constraint: &str) -> String {
    format!("terraform {{\n  required_providers {{\n    {name} = {{ version = \"{constraint}\" }}\n  }}\n}}\n")
}

#[test]
fn the_constraints_to_raise_and_the_modules_out_of_reach_are_listed() {
    let calls = "module \"own\" {\n  source = \"./own\"\n}\nmodule \"far\" {\n  source = \"acme/far/aws\"\n}\n\
        module \"net\" {\n  source = \"acme/net/aws\"\n}\n";
    let address = "resource \"aws_eip\" \"a\" {\n  vpc = true\n}\n";
    let net = format!("{}{address}module \"deep\" {{\n  source = \"acme/deep/aws\"\n}}\n", requiring("aws", "< 6.0"));
    let manifest = r#"{"Modules": [{"Key": "net", "Source": "registry.terraform.io/acme/net/aws", "Version": "1.0.0",
        "Dir": ".terraform/modules/net"}]}"#;
    let project = Project::new(&[
        ("main.tf", calls),
        ("versions.tf", &requiring("aws", "~> 5.0")),
        ("own/main.tf", &requiring("aws", ">= 4.0")),
        (".terraform/modules/net/main.tf", &net),
        (".terraform/modules/modules.json", manifest),
    ]);
    let run = project.run(&["upgrade", "aws"]).expect_status(1);
    for line in [
        "`module.net` has 1 problem under the new version",
        "  versions.tf:3: `~> 5.0` on hashicorp/aws rules out the new version.",
        "  main.tf:7: `< 6.0` on hashicorp/aws in `module.net` rules out the new version; use a later release",
        "main.tf:3: `>= 4.0` on hashicorp/aws also allows an older major version",
        "  main.tf:4: `module.far`\n  main.tf:7: `module.net.module.deep`\n",
    ] {
        assert!(run.stdout.contains(line), "{line} in {}", run.stdout);
    }

    // In aws 5 the argument is only deprecated, and the code suits the lower bound as before.
    let json = project.run(&["upgrade", "aws", "--to", "5.100.0", "--format", "json"]).expect_status(0).json();
    assert_eq!(json["upgrade"]["constraints"], serde_json::json!([]));
    let far = serde_json::json!({ "filename": "main.tf", "line": 4, "module": "module.far" });
    assert_eq!(json["upgrade"]["uninspected"][0], far);
}

#[test]
fn google_and_google_beta_are_upgraded_together() {
    let main = "resource \"google_storage_bucket\" \"a\" {\n  provider = google-beta\n  only_in_beta = 1\n}\n\
        resource \"google_notebooks_location\" \"a\" {\n  provider = google-beta\n}\n";
    let project = project_with("hashicorp/google-beta", "~> 6.0", main);
    for google in ["", "resource \"google_notebooks_location\" \"b\" {}\n"] {
        project.write("z.tf", google);
        for name in ["google", "google-beta"] {
            let run = project.run(&["upgrade", name, "--format", "json"]);
            assert_eq!(run.json()["upgrade"]["constraints"][0]["provider"], "hashicorp/google-beta");
            let wanted = ["main.tf:5 warning unknown-type", "z.tf:1 error unknown-type"];
            assert_eq!(briefs(&run.diagnostics()), wanted[..if google.is_empty() { 1 } else { 2 }]);
        }
    }
}

#[test]
fn blocks_that_are_held_back_are_not_said_to_be_rewritten() {
    let project = Project::copy_of(&repository("tests/fixes/harm/helm-half-converted/before"));
    let main = project.read("main.tf");
    assert!(!project.run(&["upgrade", "helm"]).expect_status(1).stdout.contains("`--write` mends"));
    let run = project.run(&["upgrade", "helm", "--write"]).expect_status(1);
    assert_eq!(project.read("main.tf"), main);
    assert!(run.stdout.starts_with("Rewrote no block of `helm` in `.`"), "{}", run.stdout);
    for claim in ["Applied", "Fixed", "`--write` mends", "rewritten code"] {
        assert!(!run.stdout.contains(claim) && !run.stderr.contains(claim), "{claim}");
    }
}

#[test]
fn a_bundled_release_can_be_named_with_no_providers() {
    let upgrade = |to| on_version_1().run(&["upgrade", "azuread", "--no-providers", "--to", to]);
    assert!(upgrade("2.53.1").expect_status(1).stderr.contains("the bundled schema of hashicorp/azuread 2.53.1"));
    assert_refused(upgrade("2.30.0"), "hashicorp/azuread 2.30.0 names no bundled release");
    assert_refused(upgrade("two"), "`two` is no version");
}
