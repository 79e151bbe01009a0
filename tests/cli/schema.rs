use crate::support::Project;
use crate::{assert_refused, project_with};

const SCHEMA: &str = r#"{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/acme/shop": {
  "resource_schemas": {"shop_shelf": {"version": 0, "block": {
    "attributes": {"id": {"type": "string", "computed": true}, "name": {"type": "string", "required": true}},
    "block_types": {"label": {"nesting_mode": "list", "max_items": 2, "block": {
      "attributes": {"values": {"type": ["list", "string"], "optional": true}}}}}}}}}}}"#;

#[test]
fn each_provider_is_listed_with_its_schema() {
    let project = project_with("acme/shop", "1.0.0", "resource \"random_pet\" \"a\" {}\n");
    project.write("shop.json", SCHEMA);
    let text = project.run(&["schema"]).expect_status(0).stdout;
    assert!(text.contains("random (hashicorp/random): the bundled schema"), "{text}");
    assert!(text.contains("shop (acme/shop): no schema\n  "), "{text}");
    assert!(project.run(&["schema", "--schema", "shop.json"]).stdout.contains("shop.json"));
}

#[test]
fn a_type_is_shown_from_any_folder() {
    let project = Project::new(&[("shop.json", SCHEMA)]);
    let shape = |ty: &str| project.run(&["schema", ty, "--schema", "shop.json"]).expect_status(0).stdout;
    let wanted = r#"resource "shop_shelf" "NAME" {
  name = string # required
  id   = string # read-only

  label { # at most 2
    values = list(string)
  }
}
"#;
    assert_eq!(shape("shop_shelf").split_once('\n').unwrap().1, wanted);
    assert!(shape("shop_shelf.label").ends_with("\nlabel {\n  values = list(string)\n}\n"));
    assert!(shape("terraform_data").contains("triggers_replace"));
    assert!(shape("data.aws_vpc").contains("data \"aws_vpc\""));
    assert!(shape("list.aws_instance").contains("list \"aws_instance\""));
    assert!(shape("aws_security_group.ingress").contains("number # required"));
    assert!(shape("kops_cluster").contains("external_policies {"));
    assert!(shape("helm").contains("provider \"helm\""));
    project.write("tfshape.toml", "schemas = [\"shop.json\"]\n");
    assert!(project.run(&["schema", "shop_shelf"]).expect_status(0).stdout.ends_with(wanted));
    project.write("tfshape.toml", "schemas = [\"absent.json\"]\n");
    assert!(project.run(&["schema", "random_pet"]).expect_status(0).stdout.contains("separator"));
    assert_refused(project.run(&["schema", "shop_shelf"]), "absent.json");
}

#[test]
fn what_does_not_exist_is_refused() {
    let project = Project::new(&[]);
    assert_refused(project.run(&["schema", "random_pett"]), "Did you mean `random_pet`?");
    assert_refused(project.run(&["schema", "random_pet.leg"]), "`leg`");
    assert_refused(project.run(&["schema", "aws_security_group.ingres"]), "Did you mean `ingress`");
    assert_refused(project.run(&["schema", "shop_shelf"]), "`shop`");
    assert_refused(project.run(&["schema", "--module", "absent"]), "absent");
}
