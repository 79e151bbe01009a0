//! A file is judged in every context that it is used in.

use crate::support::{Diagnostic, Project, Run, briefs};
use crate::{BROKEN, MENDED};

const SIZE: &str = "variable \"size\" {\n  type = number\n}\n\noutput \"size\" {\n  value = var.size\n}\n";
const SECRET: &str = "variable \"key\" {\n  sensitive = true\n}\n\noutput \"key\" {\n  value = var.key\n}\n";
/// Right for helm 2, and wrong for helm 3.
const RELEASE: &str = "resource \"helm_release\" \"a\" {\n  name  = \"a\"\n  chart = \"a\"\n\n  set {\n    name  = \"a\"\n    value = \"b\"\n  }\n}\n";

fn call(source: &str) -> String {
    format!("module \"m\" {{\n  source = \"{source}\"\n}}\n")
}

fn helm_root(version: &str) -> String {
    let helm = format!("helm = {{ source = \"hashicorp/helm\", version = \"{version}\" }}");
    format!("terraform {{\n  required_providers {{\n    {helm}\n  }}\n}}\n{}", call("../child"))
}

fn only(found: Vec<Diagnostic>) -> Diagnostic {
    assert_eq!(found.len(), 1, "{found:#?}");
    found[0].clone()
}

#[test]
fn a_child_is_checked_under_each_root_whatever_their_order() {
    for (old, new) in [("a", "b"), ("b", "a")] {
        let project = Project::new(&[("child/main.tf", RELEASE)]);
        project.write(format!("{old}/main.tf"), helm_root("~> 2.0"));
        project.write(format!("{new}/main.tf"), helm_root("~> 3.0"));
        for paths in [&[][..], &["child"], &["child/main.tf"], &[new]] {
            let found = only(project.check(paths));
            assert_eq!((&*found.range.filename, found.range.start.line), ("child/main.tf", 5));
            assert!(found.detail.ends_with(&format!("This holds under the root `{new}`.")), "{found:?}");
            assert_eq!(found.fixes, []);
        }
        assert_eq!(project.check(&[old]), []);
        project.fix(&["--unsafe", new]);
        assert_eq!(project.read("child/main.tf"), RELEASE);
    }
}

#[test]
fn a_finding_that_holds_under_every_root_is_said_once_and_fixed() {
    let project = Project::new(&[("child/main.tf", RELEASE), ("a/main.tf", &helm_root("~> 3.0"))]);
    project.write("b/main.tf", helm_root(">= 3.0.1"));
    assert!(!only(project.check(&[])).detail.contains("This holds"));
    project.fix(&["--unsafe", "a"]);
    assert_eq!(project.check(&[]), []);
}

#[test]
fn callers_are_found_from_any_folder_of_a_repository() {
    let project = Project::new(&[(".git/HEAD", ""), ("child/main.tf", RELEASE), ("a/main.tf", &helm_root("~> 2.0"))]);
    let run = Run::of(project.command().current_dir(project.path("child")).args(["check", "--format", "json"]));
    assert_eq!(run.diagnostics(), []);
}

#[test]
fn a_root_is_reported_with_the_code_of_all_that_it_calls() {
    let project = Project::new(&[
        ("root/main.tf", &call("../middle")),
        ("middle/main.tf", &call("../leaf")),
        ("leaf/main.tf", BROKEN),
        ("leaf/sample.tfvars", "= 1\n"),
        ("unrelated/main.tf", BROKEN),
    ]);
    assert_eq!(only(project.check(&["root"])).range.filename, "leaf/main.tf");
    project.fix(&["root"]);
    assert_eq!([project.read("leaf/main.tf"), project.read("unrelated/main.tf")], [MENDED, BROKEN]);
}

#[test]
fn each_tool_reads_its_own_files_all_the_way_down() {
    let setting = |name: &str| format!("module \"m\" {{\n  source = \"./child\"\n  {name} = 1\n}}\n");
    let asserting = |name: &str| {
        format!(
            "run \"a\" {{\n  assert {{\n    condition     = output.{name} == 1\n    error_message = \"no\"\n  }}\n}}\n"
        )
    };
    let project = Project::new(&[
        ("main.tf", &setting("size")),
        ("main.tofu", &setting("lanes")),
        ("child/main.tf", SIZE),
        ("child/main.tofu", &SIZE.replace("size", "lanes")),
        ("child/tests/a.tftest.hcl", &asserting("size")),
        ("child/tests/a.tofutest.hcl", &asserting("lanes")),
    ]);
    assert_eq!(project.check(&[]), []);
    project.write("outputs.tf", "output \"o\" {\n  value = module.m.size\n}\n");
    let found = only(project.check(&[]));
    assert!(found.detail.ends_with("This holds where OpenTofu reads the code."), "{found:?}");
    project.write("outputs.tofu", "");
    project.write("child/tests/a.tftest.hcl", asserting("lanes"));
    assert_eq!(only(project.check(&[])).range.filename, "child/tests/a.tftest.hcl");
}

#[test]
fn code_for_opentofu_alone_is_not_read_as_terraform_would() {
    let project = Project::new(&[
        ("main.tf", "module \"m\" {\n  source = \"./child\"\n  size   = var.size\n}\n"),
        ("variables.tofu", "variable \"size\" {}\n"),
        ("child/main.tofu", SIZE),
        ("child/main.tf", &format!("{SIZE}output \"o\" {{ value = var.absent }}\n")),
    ]);
    assert_eq!(briefs(&project.check(&[])), ["child/main.tf:8 error undeclared-reference"]);
}

#[test]
fn only_a_root_loads_its_value_files_by_name() {
    let project = Project::new(&[("child/main.tf", SIZE), ("child/terraform.tfvars", "size = \"large\"\n")]);
    assert_eq!(briefs(&project.check(&["child"])), ["child/terraform.tfvars:1 error type-mismatch"]);
    project.write("root/main.tf", "module \"m\" {\n  source = \"../child\"\n  size   = 1\n}\n");
    assert_eq!(briefs(&project.check(&["child"])), ["child/terraform.tfvars:1 warning type-mismatch"]);
    assert_eq!(project.check(&["root"]), []);
}

#[test]
fn a_library_is_not_taken_for_a_root() {
    let is_root = |files: &[(&str, &str)]| !Project::new(files).check(&[]).is_empty();
    let backend = "terraform {\n  backend \"local\" {\n    path = \"a\"\n  }\n}\n";
    assert!(is_root(&[("live/net/main.tf", SECRET)]));
    assert!(!is_root(&[("modules/aws/net/main.tf", SECRET)]));
    assert!(is_root(&[("modules/net/examples/basic/main.tf", SECRET)]));
    assert!(is_root(&[("modules/aws/net/main.tf", SECRET), ("modules/aws/net/state.tf", backend)]));
    assert!(!is_root(&[("main.tf", SECRET), ("examples/basic/main.tf", &call("acme/door/null"))]));
    let published = [(".git/HEAD", ""), ("main.tf", SECRET), ("examples/README.md", "")];
    assert!(!is_root(&published));
    assert!(is_root(&[&published[..], &[(".terraform.lock.hcl", "")]].concat()));
}

#[cfg(unix)]
fn with_links(shared: &str, a: &str, b: &str) -> Project {
    let project = Project::new(&[("shared/common.tf", shared), ("a/main.tf", a), ("b/main.tf", b)]);
    for link in ["a/common.tf", "b/common.tf"] {
        std::os::unix::fs::symlink("../shared/common.tf", project.path(link)).unwrap();
    }
    project
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_judged_in_the_modules_that_link_to_it() {
    let reader = "output \"o\" {\n  value = var.size\n}\n";
    assert_eq!(with_links(reader, SIZE, SIZE).check(&[]), []);

    let project = with_links(reader, SIZE, &SIZE.replace("size", "sizes"));
    for paths in [&[][..], &["shared"], &["shared/common.tf"], &["b"]] {
        let found = only(project.check(paths));
        assert_eq!(found.brief(), "b/common.tf:2 error undeclared-reference");
        assert!(found.detail.ends_with("This holds under the root `b`."), "{found:?}");
    }
    assert_eq!(project.check(&["a"]), []);
    project.fix(&["--unsafe", "b"]);
    assert_eq!(project.read("shared/common.tf"), reader);
}

#[cfg(unix)]
#[test]
fn a_mistake_in_a_linked_file_is_said_and_fixed_once() {
    let project = with_links(BROKEN, SIZE, SIZE);
    assert_eq!(only(project.check(&[])).range.filename, "a/common.tf");
    assert_eq!(only(project.check(&["b"])).range.filename, "b/common.tf");
    assert!(project.fix(&[]).expect_status(0).stdout.contains("1 fix to 1 file"));
    assert_eq!(project.read("shared/common.tf"), MENDED);
}
