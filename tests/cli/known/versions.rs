//! The bundle, for modules that use another version than the bundled one.

use crate::project_with;
use crate::support::{Diagnostic, briefs};

fn check(provider: &str, version: &str, main: &str) -> Vec<Diagnostic> {
    project_with(&format!("hashicorp/{provider}"), version, main).check(&[])
}

fn address(argument: &str) -> String {
    format!("resource \"aws_eip\" \"a\" {{\n  {argument}\n}}\n")
}

#[test]
fn a_previous_major_version_has_its_own_schema() {
    let typo = "resource \"aws_s3_buckt\" \"a\" {}\n";
    assert_eq!(briefs(&check("aws", "~> 5.0", typo)), ["main.tf:1 warning unknown-type"]);
    assert_eq!(briefs(&check("aws", "5.100.0", typo)), ["main.tf:1 error unknown-type"]);
    assert_eq!(check("aws", "~> 4.0", &address("vpc = true")), []);
    let too_early = check("aws", ">= 4.0, < 6.0", &address("region = \"eu-west-1\""));
    assert_eq!(briefs(&too_early), ["main.tf:2 warning unknown-argument"]);
    assert!(too_early[0].message().contains("hashicorp/aws 5.100.0"), "{too_early:?}");
}

#[test]
fn a_major_version_that_is_not_bundled_is_not_checked() {
    for version in ["~> 3.0", "7.0.0"] {
        assert_eq!(check("aws", version, &address("domian = []")), [], "{version}");
    }
}

#[test]
fn an_older_release_gets_warnings_and_no_later_deprecation() {
    assert_eq!(briefs(&check("aws", "6.2.0", &address("colour = 1"))), ["main.tf:2 warning unknown-argument"]);
    assert_eq!(briefs(&check("aws", "~> 6.2.0", &address("domain = []"))), ["main.tf:2 warning type-mismatch"]);
    let retired = "resource \"aws_kinesis_analytics_application\" \"a\" {\n  name = \"a\"\n}\n";
    assert_eq!(briefs(&check("aws", "6.46.0", retired)), ["main.tf:1 warning deprecated"]);
    assert_eq!(check("aws", "6.0.0", retired), []);
}

#[test]
fn a_newer_release_may_have_any_name_but_a_near_miss_or_a_removed_one() {
    let newer = |main: &str| briefs(&check("aws", "6.56.0", main));
    assert_eq!(newer(&address("domian = \"vpc\"")), ["main.tf:2 warning unknown-argument"]);
    assert_eq!(newer(&address("tags = {}\n  tagz = {}")), ["main.tf:3 warning unknown-argument"]);
    assert_eq!(newer(&address("vpc = true")), ["main.tf:2 warning changed-argument"]);
    assert_eq!(newer(&address("domain = []")), ["main.tf:2 warning type-mismatch"]);
    assert_eq!(newer("resource \"aws_s3_buckt\" \"a\" {}\n"), ["main.tf:1 warning unknown-type"]);
    let read = |name| address("") + &format!("output \"a\" {{\n  value = aws_eip.a.{name}\n}}\n");
    assert_eq!(newer(&read("pubilc_ip")), ["main.tf:5 warning unknown-attribute"]);
    for plausible in [
        address("colour = 1"),
        address("public_ipv6_pool = \"a\""),
        read("colour"),
        "resource \"aws_new_thing\" \"a\" {}\n".to_owned(),
        "data \"aws_kms_keys\" \"a\" {}\n".to_owned(),
    ] {
        assert_eq!(newer(&plausible), [""; 0], "{plausible}");
    }
}

#[test]
fn a_major_version_that_outgrew_its_bundled_release_is_taken_to_be_newer() {
    let group =
        "resource \"azurerm_resource_group\" \"a\" {\n  name     = \"a\"\n  location = \"b\"\n  colour   = 1\n}\n";
    assert_eq!(check("azurerm", "~> 3.0", group), []);
    assert_eq!(briefs(&check("azurerm", "~> 3.62.0", group)), ["main.tf:4 warning unknown-argument"]);
}

#[test]
fn across_major_versions_only_what_all_reject_is_an_error() {
    let release =
        |item: &str| format!("resource \"helm_release\" \"a\" {{\n  name  = \"a\"\n  chart = \"b\"\n  {item}\n}}\n");
    let found = check("helm", ">= 2.0", &release("set {\n    name  = \"a\"\n    value = \"b\"\n  }"));
    assert_eq!(briefs(&found), ["main.tf:4 warning argument-as-block"]);
    assert!(found[0].message().contains("A fresh `terraform init` picks the newest"), "{found:?}");
    assert_eq!(briefs(&check("helm", ">= 2.0", &release("wait = []"))), ["main.tf:4 error type-mismatch"]);
    assert_eq!(briefs(&check("helm", ">= 0.10", &release("wait = []"))), ["main.tf:4 warning type-mismatch"]);

    let found = check("aws", ">= 5.0", "resource \"aws_opsworks_stack\" \"a\" {}\n");
    assert_eq!(briefs(&found), ["main.tf:1 warning unknown-type"]);
    assert!(found[0].message().contains("Version 5.100.0 has it."), "{found:?}");
}

#[test]
fn google_beta_lacks_what_google_has_removed() {
    let resource = |ty| format!("resource \"{ty}\" \"a\" {{\n  provider = google-beta\n}}\n");
    let removed = resource("google_notebooks_location");
    assert_eq!(briefs(&check("google-beta", "~> 7.0", &removed)), ["main.tf:1 warning unknown-type"]);
    assert_eq!(check("google-beta", "~> 7.0", &resource("google_only_in_beta")), []);
}
