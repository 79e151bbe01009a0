//! `tfshape check --since`.

use crate::assert_refused;
use crate::support::{Project, briefs};

/// Line 2 has an error.
fn broken(name: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  inptu = 1\n}}\n")
}

fn news(project: &Project, paths: &[&str]) -> Vec<String> {
    briefs(&project.check(&[&["--since", "HEAD"], paths].concat()))
}

#[test]
fn moved_lines_files_folders_and_blocks_are_not_new() {
    let project = Project::committed(&[("old/main.tf", &(broken("a") + &broken("b")))]);
    project.write("old/main.tf", format!("# Moved.\n\n{}", broken("b").replace(" = 1", "=2")));
    project.write("old/more.tf", broken("renamed"));
    let said = project.run(&["check", "--since", "HEAD"]).expect_status(0).stdout;
    assert_eq!(said, "Found no problems in 1 module, apart from 2 earlier findings.\n");
    std::fs::rename(project.path("old"), project.path("new")).unwrap();
    assert_eq!((news(&project, &[]), news(&project, &["new"])), (vec![], vec![]));
}

#[test]
fn an_earlier_finding_excuses_neither_a_copy_nor_its_like_elsewhere() {
    let sound = "resource \"terraform_data\" \"b\" {}\n";
    let project = Project::committed(&[("one/main.tf", &(broken("a") + sound))]);
    project.write("one/main.tf", broken("copy") + &broken("a"));
    project.write("two/main.tf", broken("a"));
    assert_eq!(news(&project, &[]), ["one/main.tf:2 error unknown-argument", "two/main.tf:2 error unknown-argument"]);
    project.write("one/main.tf", sound.replace('b', "a") + &broken("b"));
    assert_eq!(news(&project, &["one"]), ["one/main.tf:3 error unknown-argument"]);
}

#[test]
fn a_change_is_found_where_it_breaks_a_file_that_did_not_change() {
    let caller = "module \"child\" {\n  source = \"./child\"\n  size   = 1\n}\n";
    let project = Project::committed(&[("main.tf", caller), ("child/main.tf", "variable \"size\" {}\n")]);
    project.write("child/main.tf", "");
    assert_eq!(news(&project, &[]), ["main.tf:3 error unknown-argument"]);
}

#[test]
fn the_merge_base_counts_and_not_the_tip() {
    let project = Project::committed(&[("main.tf", &broken("a"))]);
    project.git(&["checkout", "--quiet", "-b", "other"]);
    project.write("main.tf", broken("b") + &broken("c"));
    project.git(&["commit", "--quiet", "--all", "--message", "other"]);
    project.git(&["checkout", "--quiet", "-"]);
    project.write("main.tf", broken("a") + &broken("b"));
    assert_eq!(briefs(&project.check(&["--since", "other"])), ["main.tf:5 error unknown-argument"]);
    assert_refused(project.run(&["check", "--since", "absent"]), "no revision `absent`");
    assert_refused(Project::main("").run(&["check", "--since", "HEAD"]), "needs a git repository");
}

#[test]
fn both_trees_get_what_git_ignores_but_not_a_file_that_is_only_new() {
    let main = "variable \"a\" { type = number }\nmodule \"m\" { source = \"acme/m/any\" }\n";
    let project = Project::committed(&[("main.tf", main), (".gitignore", ".terraform\nterraform.tfvars\n")]);
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "acme/m/any", "Dir": ".terraform/modules/m"}]}"#;
    project.write(".terraform/modules/modules.json", manifest);
    project.write(".terraform/modules/m/main.tf", "variable \"needed\" {}\n");
    project.write("terraform.tfvars", "gone = 1\n");
    assert_eq!((project.check(&[]).len(), news(&project, &[])), (2, vec![]));
    project.write("new.auto.tfvars", "a = []\n");
    assert_eq!(news(&project, &[]), ["new.auto.tfvars:1 error type-mismatch"]);
}

#[test]
fn a_warning_that_becomes_an_error_is_new() {
    let versions = |version: &str| {
        format!("terraform {{\n required_providers {{\n random = {{ version = \"{version}\" }}\n }}\n}}\n")
    };
    let main = "resource \"random_pet\" \"a\" { lenght = 1 }\n";
    let project = Project::committed(&[("main.tf", main), ("versions.tf", &versions(">= 3.0"))]);
    project.write("versions.tf", versions("3.9.0"));
    assert_eq!(news(&project, &[]), ["main.tf:1 error unknown-argument"]);
}

#[test]
fn a_finding_is_new_for_a_root_that_comes_to_have_it() {
    const CALL: &str = "module \"m\" { source = \"../modules/m\" }\n";
    let project = Project::committed(&[("modules/m/main.tf", &broken("a")), ("one/main.tf", CALL)]);
    std::fs::rename(project.path("one"), project.path("renamed")).unwrap();
    assert_eq!(news(&project, &[]), [""; 0]);
    std::fs::rename(project.path("renamed"), project.path("one")).unwrap();
    project.write("one/main.tf", "");
    assert_eq!(news(&project, &[]), [""; 0]);
    project.write("one/main.tf", CALL);
    project.write("two/main.tf", CALL);
    assert_eq!(news(&project, &[]), ["modules/m/main.tf:2 error unknown-argument"]);
    assert_eq!(news(&project, &["one"]), [""; 0]);
}

#[test]
fn so_it_is_for_a_unit_and_in_a_plan() {
    const UNIT: &str = "include { path = \"../root.hcl\" }\n";
    let module =
        "variable \"size\" { type = number }\nvariable \"word\" { default = 1 }\nlocals { a = tonumber(var.word) }\n";
    let root = "terraform { source = \"../module\" }\ninputs = { size = \"big\" }\n";
    let unit = |inputs: &str| format!("{UNIT}inputs = {{ {inputs} }}\n");
    let failing = unit("size = 1, word = \"x\"");
    let project = Project::committed(&[
        ("module/main.tf", module),
        ("root.hcl", root),
        ("a/terragrunt.hcl", UNIT),
        ("b/terragrunt.hcl", &failing),
    ]);
    project.write("c/terragrunt.hcl", unit("size = 1"));
    assert_eq!(news(&project, &[]), [""; 0]);
    project.write("c/terragrunt.hcl", UNIT);
    assert_eq!(news(&project, &[]), ["root.hcl:2 error type-mismatch"]);
    project.write("c/terragrunt.hcl", &failing);
    assert_eq!(news(&project, &[]), ["module/main.tf:3 error type-mismatch"]);
}

#[test]
fn so_it_is_for_an_environment() {
    let main = "variable \"word\" { type = string }\nlocals { a = tonumber(var.word) }\n";
    let (wrong, right) = ("word = \"x\"\n", "word = \"1\"\n");
    let project = Project::committed(&[("main.tf", main), ("env/dev.tfvars", wrong), ("env/prod.tfvars", right)]);
    project.write("env/test.tfvars", right);
    assert_eq!(news(&project, &[]), [""; 0]);
    project.write("env/prod.tfvars", wrong);
    assert_eq!(news(&project, &[]), ["main.tf:2 warning type-mismatch"]);
}
