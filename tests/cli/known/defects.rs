use super::{assert_has, fixed};
use crate::project_with;
use crate::support::{Project, briefs};

const CLUSTER: &str = r#"resource "kops_cluster" "a" {
  name           = "a.example.com"
  admin_ssh_key  = "key"
  cloud_provider = "aws"
  network_id     = "vpc-1"

  external_policies = { node = ["arn"] }

  containerd {
    registry_mirrors = { "docker.io" = ["mirror"] }
  }

  dynamic "kube_dns" {
    for_each = [1]
    content {
      stub_domains = { "a.local" = ["192.0.2.1"] }
    }
  }

  docker {
    registry_mirrors = ["a list, which works"]
  }

  networking {
    calico {}
  }

  topology {
    masters = "private"
    nodes   = "private"
    dns {
      type = "Private"
    }
  }

  subnet {
    name        = "a"
    provider_id = "subnet-1"
    type        = "Private"
    zone        = "eu-west-1a"
  }

  etcd_cluster {
    name = "main"
    member {
      name           = "a"
      instance_group = "a"
    }
  }
}
"#;

#[test]
fn old_kops_is_warned_of_and_raised_with_the_rewrite() {
    for version in ["1.20.0-beta.2", "1.21.0-alpha.2", "< 1.20.5"] {
        let project = project_with("eddycharly/kops", version, CLUSTER);
        assert_eq!(
            briefs(&project.check(&[])),
            [7, 10, 16].map(|line| format!("main.tf:{line} warning provider-defect"))
        );
        assert_eq!(project.fix(&[]).stdout.matches("Fixed").count(), 0, "a new version is never a safe fix");
        let main = fixed(&project, &["--unsafe"]);
        assert_has(&main, "  external_policies {\n    key   = \"node\"\n    value = [\"arn\"]\n  }\n");
        assert_has(&main, "      stub_domains {\n");
        assert_has(&project.read("versions.tf"), "version = \"1.21.0-alpha.3\"");
    }
}

fn pool(before: &str, acl: &str) -> Project {
    let pool = format!(
        "resource \"ytsaurus_scheduler_pool\" \"a\" {{\n  name      = \"a\"\n  pool_tree = \"a\"\n  acl       = {acl}\n}}\n"
    );
    let project = project_with("ytsaurus/ytsaurus", ">= 0.0.1", &format!("{before}\n{pool}"));
    project.write("child/main.tf", format!("output \"acl\" {{\n  value = {ACL}\n}}\n"));
    project
}

const ACL: &str = r#"[{ action = "allow", subjects = ["a"], permissions = ["use"] }]"#;

#[test]
fn an_acl_that_is_unknown_in_any_part_is_warned_of() {
    let variable = format!("variable \"acl\" {{\n  default = {ACL}\n}}\n");
    for (before, acl, cause) in [
        (variable.clone(), "var.acl".into(), "var.acl"),
        (format!("{variable}locals {{\n  a = concat(var.acl, [])\n  b = local.a\n}}\n"), "local.b".into(), "var.acl"),
        ("variable \"user\" {}\n".into(), ACL.replace("\"a\"", "var.user"), "var.user"),
        ("module \"child\" {\n  source = \"./child\"\n}\n".into(), "module.child.acl".into(), "module.child"),
    ] {
        let found = pool(&before, &acl).check(&[]);
        assert!(found.len() == 1 && found[0].code == "provider-defect" && !found[0].is_error(), "{found:?}");
        assert_has(&found[0].summary, cause);
        assert_has(&found[0].detail, "September 2024; which version mends it, if any, is not known");
        assert_eq!(
            found[0].fixes.iter().map(|fix| fix.safe).collect::<Vec<_>>(),
            vec![false; usize::from(cause == "var.acl")]
        );
    }
    assert_eq!(pool(&format!("locals {{\n  acl = {ACL}\n}}\n"), "local.acl").check(&[]), []);
}

#[test]
fn the_local_keeps_what_the_type_added_to_the_default() {
    let variable = r#"locals {
  acl = "taken"
}

variable "acl" {
  description = "Who may use it."
  type        = list(object({ action = optional(string, "allow"), subjects = set(string), permissions = list(string) }))
  default     = [{ subjects = ["a"], permissions = ["use"] }] # the usual
}
"#;
    let main = fixed(&pool(variable, "var.acl"), &["--unsafe"]);
    for part in ["# Who may use it.", "# the usual", "action      = \"allow\"", "toset([\"a\"])", "= local.acl_2\n"] {
        assert_has(&main, part);
    }
}

#[test]
fn a_variable_that_is_given_a_value_is_not_moved() {
    let project = pool(&format!("variable \"acl\" {{\n  default = {ACL}\n}}\n"), "var.acl");
    project.write("terraform.tfvars", "acl = []\n");
    assert_eq!(project.check(&[])[0].fixes, []);
}
