use super::{assert_has, fixed};
use crate::project_with;
use crate::support::{Project, briefs};

fn azuread(main: &str) -> Project {
    project_with("hashicorp/azuread", "~> 3.0", main)
}

fn application(arguments: &str) -> String {
    format!("resource \"azuread_application\" \"a\" {{\n  display_name = \"a\"\n\n{arguments}}}\n")
}

#[test]
fn public_client_is_renamed_with_its_reads_and_not_made_a_block() {
    let read = "\noutput \"is_public\" {\n  value = azuread_application.a.public_client\n}\n";
    let project = azuread(&(application("  public_client = true # for the kiosk\n") + read));
    assert_has(
        &project.check(&[])[0].message(),
        "`public_client` became `fallback_public_client_enabled` in azuread 2",
    );
    let main = fixed(&project, &[]);
    assert_has(&main, "  fallback_public_client_enabled = true # for the kiosk\n");
    assert_has(&main, "azuread_application.a.fallback_public_client_enabled\n");
}

#[test]
fn ignored_changes_follow_public_client_to_its_new_name() {
    let old = application("  public_client = true\n\n  lifecycle {\n    ignore_changes = [public_client]\n  }\n");
    assert_eq!(fixed(&azuread(&old), &[]), old.replace("public_client", "fallback_public_client_enabled"));
}

#[test]
fn an_object_for_public_client_is_the_new_block() {
    let project = azuread(&application("  public_client = {\n    redirect_uris = []\n  }\n"));
    assert_has(&fixed(&project, &[]), "  public_client {\n    redirect_uris = []\n  }\n");
}

#[test]
fn a_required_argument_under_its_old_name_is_one_mistake() {
    let project = azuread("resource \"azuread_group\" \"a\" {\n  name = \"a\"\n}\n");
    assert_eq!(project.check(&[]).iter().map(|it| it.code.as_str()).collect::<Vec<_>>(), ["changed-argument"]);
    assert_has(&fixed(&project, &[]), "{\n  display_name = \"a\"\n}");
}

#[test]
fn arguments_move_into_one_block_with_their_comments() {
    let old = "  # Home.\n  homepage                   = \"h\"\n  oauth2_allow_implicit_flow = true\n  reply_urls                 = [\"r\"] # two\n";
    let new = r#"  web {
    # Home.
    homepage_url  = "h"
    redirect_uris = ["r"] # two
    implicit_grant {
      access_token_issuance_enabled = true
    }
  }
"#;
    assert_eq!(fixed(&azuread(&application(old)), &[]), application(new));
    let beside = "  homepage = \"h\"\n\n  web {\n    logout_url = \"l\"\n  }\n";
    let inside = "  web {\n    logout_url   = \"l\"\n    homepage_url = \"h\"\n  }\n";
    assert_eq!(fixed(&azuread(&application(beside)), &[]), application(inside));
}

#[test]
fn values_are_converted() {
    let table =
        "resource \"azurerm_route_table\" \"a\" {\n  name = \"a\"\n  location = \"a\"\n  resource_group_name = \"a\"\n";
    let policy = "data \"aws_iam_policy_document\" \"a\" {\n";
    let eip = "resource \"aws_eip\" \"a\" {\n";
    for (start, old, new) in [
        (table, "disable_bgp_route_propagation = true", "bgp_route_propagation_enabled = false"),
        (
            table,
            "disable_bgp_route_propagation = var.on || var.on",
            "bgp_route_propagation_enabled = !(var.on || var.on)",
        ),
        (
            table,
            "disable_bgp_route_propagation = var.maybe",
            "bgp_route_propagation_enabled = var.maybe == null ? null : !var.maybe",
        ),
        (table, "disable_bgp_route_propagation = !var.on", "bgp_route_propagation_enabled = var.on"),
        (eip, "vpc = true", "domain = \"vpc\""),
        (eip, "vpc = var.on", "domain = var.on ? \"vpc\" : null"),
        (policy, "source_json = \"{}\"", "source_policy_documents = [\"{}\"]"),
        (policy, "source_json = var.maybe", "source_policy_documents = compact([var.maybe])"),
    ] {
        let project = Project::main(&format!(
            "variable \"on\" {{}}\nvariable \"maybe\" {{\n  default = null\n}}\n{start}\n  {old}\n}}\n"
        ));
        assert_has(&fixed(&project, &["--unsafe"]), &format!("\n  {new}\n"));
    }
}

#[test]
fn a_rename_is_unsafe_while_an_older_version_is_allowed() {
    let main = "resource \"aws_eip\" \"a\" {\n  vpc = true\n}\n";
    let is_safe = |version| project_with("hashicorp/aws", version, main).check(&[])[0].fixes[0].safe;
    assert_eq!([is_safe(">= 5.0"), is_safe(">= 6.0")], [false, true]);
}

#[test]
fn no_fix_is_offered_where_it_would_lose_a_value() {
    for main in [
        application("  name = \"other\"\n"),
        application("  oauth2_permissions = [{ value = \"a\" }]\n\n  api {}\n"),
        "resource \"azuread_application_password\" \"a\" {\n  application_object_id = \"a\"\n}\n".into(),
    ] {
        let found = azuread(&main).check(&[]);
        assert!(found.len() == 1 && found[0].code == "changed-argument" && found[0].fixes.is_empty(), "{found:?}");
    }
}

#[test]
fn reads_are_found_through_instances_loops_and_ignore_changes() {
    let main = r#"resource "azuread_application" "a" {
  count        = 2
  display_name = "a"

  lifecycle {
    ignore_changes = [homepage]
  }
}

resource "azuread_service_principal" "a" {
  for_each       = { for index, app in azuread_application.a : index => app }
  application_id = each.value.application_id
}

output "ids" {
  value = [
    azuread_application.a[0].application_id,
    azuread_application.a[*].application_id,
    [for app in azuread_application.a : app.application_id],
  ]
}
"#;
    let wanted = main.replace("application_id", "client_id").replace("for_each       =", "for_each  =");
    assert_eq!(fixed(&azuread(main), &[]), wanted.replace("[homepage]", "[web[0].homepage_url]"));
}

#[test]
fn the_same_name_on_another_object_is_left_to_the_general_rule() {
    let project =
        azuread("locals {\n  app = { client_id = 1 }\n}\n\noutput \"a\" {\n  value = local.app.application_id\n}\n");
    assert_eq!(briefs(&project.check(&[])), ["main.tf:6 error unknown-attribute"]);
}

#[test]
fn nested_and_dynamic_blocks_are_followed() {
    let role = "allowed_member_types = [\"User\"]\n      description = \"d\"\n      display_name = \"d\"\n      id = app_role.value";
    let dynamic = format!(
        "  dynamic \"app_role\" {{\n    for_each = [\"1\"]\n    content {{\n      {role}\n\n      is_enabled = true\n    }}\n  }}\n"
    );
    assert_has(&fixed(&azuread(&application(&dynamic)), &[]), "\n      enabled = true\n");
}

#[test]
fn helm_registry_blocks_become_the_registries_list() {
    let registry = "  registry {\n    url      = \"oci://a\"\n    username = \"u\"\n    password = \"p\"\n  }\n";
    let main = fixed(
        &project_with("hashicorp/helm", "~> 3.0", &format!("provider \"helm\" {{\n{registry}\n{registry}}}\n")),
        &[],
    );
    assert_has(&main, "  registries = [");
    assert_eq!(main.matches("oci://a").count(), 2);
}

#[test]
fn a_json_file_is_renamed_too() {
    let project = azuread("");
    project.write("a.tf.json", r#"{"resource": {"azuread_group": {"a": {"name": "a"}}}}"#);
    fixed(&project, &[]);
    assert_eq!(project.read("a.tf.json"), r#"{"resource": {"azuread_group": {"a": {"display_name": "a"}}}}"#);
}

#[test]
fn a_block_that_still_stands_beside_its_new_name_has_no_other_meaning() {
    let block = r#"{"nesting_mode": "list", "block": {"attributes": {"name": {"type": "string", "optional": true}}}}"#;
    let job = format!(r#"{{"block": {{"block_types": {{"secret": {block}, "secrets": {block}}}}}}}"#);
    let provider = format!(r#"{{"resource_schemas": {{"azurerm_container_app_job": {job}}}}}"#);
    let main = "resource \"azurerm_container_app_job\" \"a\" {}\n\
                output \"a\" {\n  value = azurerm_container_app_job.a.secrets\n}\n";
    let project = project_with("hashicorp/azurerm", "~> 3.0", main);
    project.write(
        "schema.json",
        format!(r#"{{"format_version": "1.0", "provider_schemas": {{"hashicorp/azurerm": {provider}}}}}"#),
    );
    assert_eq!(briefs(&project.check(&["--schema", "schema.json"])), [""; 0]);
}
