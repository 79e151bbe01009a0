//! Which modules a value file is checked against.

use crate::support::{Project, briefs};

fn root(variables: &[&str]) -> String {
    variables.iter().map(|name| format!("variable \"{name}\" {{\n  type = number\n}}\n")).collect()
}

fn two_roots() -> Project {
    Project::new(&[
        ("roots/cluster/main.tf", &root(&["site", "nodes", "zones"])),
        ("roots/queue/main.tf", &root(&["site", "retries", "delay"])),
    ])
}

#[test]
fn a_wrong_name_is_found_once_wherever_the_file_is_kept() {
    for (path, text) in [
        ("roots/cluster/projects/north.tfvars", "nodes = 1\n"),
        ("roots/cluster/a/b/c/north.tfvars", "nodes = 1\nzones = 1\n"),
        ("roots/values/north.tfvars", "nodes = 1\nzones = 1\n"),
        ("variables/live/cluster.tfvars", ""),
        ("variables/live/web-backend.tfvars", ""),
        ("variables/queue/live.tfvars", "site = 1\n"),
        ("variables/live/common.tfvars", "site = 1\n"),
        ("env/live.tfvars", "nodes = 1\nretries = 1\n"),
    ] {
        let project = two_roots();
        project.write("roots/web-backend/main.tf", root(&["port"]));
        project.write(path, text);
        assert_eq!(project.check(&[]), [], "{path}");
        project.write(path, format!("wrong = 1\n{text}"));
        for paths in [&[][..], &[path], &["roots"]] {
            assert_eq!(briefs(&project.check(paths)), [format!("{path}:1 warning undeclared-variable")]);
        }
    }
}

#[test]
fn a_short_file_does_not_follow_its_folder_if_another_module_declares_its_names() {
    let project = two_roots();
    project.write("modules/cache/main.tf", root(&["lifetime"]));
    for (name, text) in [("a", "nodes = 1\n"), ("b", "zones = 1\n"), ("c", "lifetime = 1\n"), ("d", "wrong = 1\n")] {
        project.write(format!("values/{name}.tfvars"), text);
    }
    assert_eq!(briefs(&project.check(&[])), ["values/d.tfvars:1 warning undeclared-variable"]);
}

#[test]
fn a_file_is_judged_by_its_own_root() {
    let project = two_roots();
    project.write("variables/live/cluster.tfvars", "site = 1\nretries = 1\n");
    project.write("variables/live/queue.tfvars", "site = 1\nretries = []\n");
    let wanted = [
        "variables/live/cluster.tfvars:2 warning undeclared-variable",
        "variables/live/queue.tfvars:2 warning type-mismatch",
    ];
    assert_eq!(briefs(&project.check(&[])), wanted);
    assert_eq!(briefs(&project.check(&["roots/queue"])), wanted[1..]);
}

#[test]
fn a_value_that_suits_one_of_its_possible_roots_is_wrong_only_in_a_common_file() {
    let project = two_roots();
    project.write("roots/web/main.tf", "variable \"site\" {}\n");
    project.write("values/north.tfvars", "site = \"north\"\n");
    project.write("values/common.tfvars", "site = \"north\"\n");
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["values/common.tfvars:1 warning type-mismatch"]);
    assert!(found[0].detail.ends_with("This holds under the roots `cluster` and `queue`."), "{found:?}");
}

#[test]
fn a_file_beside_one_root_may_be_for_the_root_that_it_is_named_after() {
    let project = Project::new(&[("main.tf", &root(&["site"])), ("app/main.tf", "variable \"site\" {}\n")]);
    project.write("app.tfvars", "site = \"north\"\n");
    project.write("live.tfvars", "site = \"north\"\n");
    assert_eq!(briefs(&project.check(&[])), ["live.tfvars:1 warning type-mismatch"]);
}

#[test]
fn a_file_for_something_else_is_left_alone() {
    let project = two_roots();
    project.write("roots/cluster/envs/live.tfvars", "nodes = 1\n");
    project.write("roots/cluster/envs/live-state.tfvars", "bucket = \"b\"\nkey = \"k\"\nsite = \"x\"\n");
    project.write("roots/cluster/backend.tfvars", "site = \"x\"\nprofile = \"p\"\n");
    project.write("packer/image.tfvars", "image = \"x\"\nflavour = \"y\"\nsite = \"z\"\n");
    project.write("modules/pool/main.tf", root(&["site", "nodes", "size"]));
    project.write("tests/small.tfvars", "site = 1\nnodes = 1\nsize = 1\n");
    project.write("roots/queue/samples/other.tfvars", "colour = 1\n");
    assert_eq!(project.check(&[]), []);
}

#[test]
fn a_template_of_a_value_file_is_not_parsed_unless_terraform_would_load_it() {
    let template = "{% if site %}\nsite = \"{{ site }}\"\n{% endif %}\n";
    let project = two_roots();
    project.write("templates/site.tfvars", template);
    project.write("roots/queue/site.tfvars", template);
    project.write("samples/blank.tfvars", "colour =\n");
    assert_eq!(briefs(&project.check(&[])), ["samples/blank.tfvars:1 warning syntax"]);
    project.write("roots/queue/terraform.tfvars", template);
    project.run(&["check"]).expect_status(1);
}

#[test]
fn named_files_go_only_to_the_roots_that_they_belong_to() {
    let project = two_roots();
    project.write("tfshape.toml", "var-files = [\"inputs/**/*.vars\"]\n");
    project.write("inputs/live/first.vars", "site = 1\nnodes = 1\nzones = 1\n");
    project.write("inputs/live/second.vars", "site = 1\nretries = 1\n");
    assert_eq!(project.check(&[]), []);
    project.write("inputs/live/second.vars", "site = []\nretries = 1\n");
    assert_eq!(briefs(&project.check(&[])), ["inputs/live/second.vars:1 error type-mismatch"]);
    assert_eq!(project.check(&["roots/cluster"]), []);
}

#[test]
fn an_environment_names_its_roots_and_its_files_in_order() {
    let project = two_roots();
    let live = "[environments.live]\nroots = [\"roots/q*\"]\nvar-files = [\"first.vars\", \"second.vars\"]\n";
    project.write("tfshape.toml", live);
    project.write("first.vars", "site = []\nretries = []\n");
    project.write("second.vars", "site = 1\nnodes = 1\n");
    let wanted = [
        "first.vars:1 warning type-mismatch",
        "first.vars:2 error type-mismatch",
        "second.vars:2 warning undeclared-variable",
    ];
    assert_eq!(briefs(&project.check(&[])), wanted);
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_an_error_only_where_terraform_opens_it() {
    for (name, errors) in
        [("terraform.tfvars", 0), ("terraform.tfvars.json", 0), ("live.tfvars", 0), ("a.auto.tfvars", 1)]
    {
        let project = Project::main(&root(&["site"]));
        std::os::unix::fs::symlink("nowhere", project.path(name)).unwrap();
        assert_eq!(briefs(&project.check(&[])), vec![format!("{name}:1 error unreadable-file"); errors]);
    }
}
