//! Which files and modules are found, and how they are put together.

use crate::client::Client;
use crate::support::{Project, Run, briefs};
use crate::{BROKEN, CALLER, CHILD, SOUND, manifest};

#[track_caller]
fn assert_found(project: &Project, arguments: &[&str], wanted: &[&str]) {
    assert_eq!(briefs(&project.check(arguments)), wanted);
}

#[test]
fn copies_and_ignored_folders_are_skipped_but_ignored_value_files_are_read() {
    let project = Project::new(&[
        (".gitignore", "build/\n*.tfvars\n"),
        (".hidden/main.tf", BROKEN),
        ("app/.terraform/modules/a/main.tf", BROKEN),
        ("app/main.tf", CHILD),
        ("app/terraform.tfvars", "size = []\n"),
        ("build/main.tf", BROKEN),
    ]);
    assert_found(
        &project,
        &[],
        &[".hidden/main.tf:1 error undeclared-reference", "app/terraform.tfvars:1 error type-mismatch"],
    );
    assert_found(&project, &["build"], &["build/main.tf:1 error undeclared-reference"]);
}

#[test]
fn a_named_module_is_checked_even_if_git_ignores_its_files() {
    let project = Project::new(&[(".git/HEAD", ""), (".gitignore", "build/**\n"), ("build/app/main.tf", BROKEN)]);
    assert_found(&project, &["build/app"], &["build/app/main.tf:1 error undeclared-reference"]);
}

#[test]
fn a_named_file_is_checked_with_its_module_and_reported_alone() {
    let project =
        Project::new(&[("a.tf", "output \"a\" { value = [var.size, var.gone] }\n"), ("b.tf", BROKEN), ("c.tf", CHILD)]);
    assert_found(&project, &["a.tf"], &["a.tf:1 error undeclared-reference"]);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_gets_a_diagnostic_and_causes_no_other() {
    let project =
        Project::new(&[("main.tf", BROKEN), ("other.tf", "locals { a = nope(1) }\n"), ("folder.tf/readme", "")]);
    project.write("binary.tf", b"\xff\xfe");
    project.write("comment.tf", b"# caf\xe9\n");
    std::fs::File::create(project.path("huge.tf")).unwrap().set_len(1 << 30).unwrap();
    std::os::unix::fs::symlink("loop.tf", project.path("loop.tf")).unwrap();
    std::os::unix::fs::symlink(".", project.path("again")).unwrap();
    Run::of(std::process::Command::new("mkfifo").arg(project.path("pipe.tf"))).expect_status(0);
    let wanted = [
        "binary.tf:1 error unreadable-file",
        "folder.tf:1 warning unreadable-file",
        "huge.tf:1 warning limit-exceeded",
        "loop.tf:1 error unreadable-file",
        "other.tf:1 error unknown-function",
        "pipe.tf:1 error unreadable-file",
    ];
    assert_found(&project, &[], &wanted);
}

#[cfg(unix)]
#[test]
fn a_template_that_is_no_plain_file_is_unknown() {
    let project = Project::main("output \"o\" { value = templatefile(\"${path.module}/pipe\", {}) }\n");
    Run::of(std::process::Command::new("mkfifo").arg(project.path("pipe"))).expect_status(0);
    assert_found(&project, &[], &[]);
}

#[test]
fn a_child_is_reported_once() {
    let caller = CALLER.replace("./child", "../child");
    let project = Project::new(&[
        ("a/main.tf", &caller),
        ("b/main.tf", &caller),
        ("child/main.tf", CHILD),
        ("child/o.tf", BROKEN),
    ]);
    assert_found(&project, &[], &["child/o.tf:1 error undeclared-reference"]);
    assert_found(&project, &["a"], &["child/o.tf:1 error undeclared-reference"]);
    assert_found(&project, &["a/main.tf"], &[]);
}

#[test]
fn a_cycle_of_calls_is_one_error() {
    let call = |source: &str| format!("module \"next\" {{ source = \"{source}\" }}\n");
    let project =
        Project::new(&[("a/main.tf", &call("../b")), ("b/main.tf", &call("../a")), ("c/main.tf", &call("./"))]);
    assert_found(&project, &[], &["b/main.tf:1 error invalid-source", "c/main.tf:1 error invalid-source"]);
}

#[test]
fn calls_that_fan_out_are_followed_once_each_and_only_so_deep() {
    let project = Project::new(&[("m66/main.tf", SOUND)]);
    for level in 0..66 {
        let call = |name: &str| format!("module \"{name}\" {{ source = \"../m{}\" }}\n", level + 1);
        project.write(format!("m{level}/main.tf"), call("left") + &call("right"));
    }
    let (too_deep, of_plan): (Vec<_>, Vec<_>) =
        project.check(&[]).into_iter().partition(|it| it.summary.contains("nest deeper"));
    assert_eq!(briefs(&too_deep), ["m1/main.tf:1 warning limit-exceeded", "m1/main.tf:2 warning limit-exceeded"]);
    assert!(matches!(&of_plan[..], [note] if note.code == "limit-exceeded"), "{of_plan:?}");
}

fn with_installed_modules(data: &str, source: &str, version: &str) -> Project {
    let call = format!(
        "module \"outer\" {{\n  source  = \"{source}\"\n  version = \"{version}\"\n}}\noutput \"o\" {{ value = module.outer.inner.nope }}\n"
    );
    let project = Project::new(&[("main.tf", "module \"app\" { source = \"./app\" }\n"), ("app/main.tf", &call)]);
    let (outer, inner) = (format!("{data}/modules/app.outer"), format!("{data}/modules/app.outer.inner"));
    project.write(
        format!("{outer}/main.tf"),
        "module \"inner\" { source = \"github.com/acme/inner\" }\noutput \"inner\" { value = module.inner }\n",
    );
    project.write(format!("{inner}/main.tf"), BROKEN);
    let records = [
        ["app.outer", "registry.terraform.io/acme/outer/aws", "1.2.0", &outer],
        ["app.outer.inner", "git::https://github.com/acme/inner.git", "", &inner],
    ];
    project.write(format!("{data}/modules/modules.json"), manifest(&records));
    project
}

fn lines(found: &[crate::support::Diagnostic]) -> Vec<(&str, usize)> {
    found.iter().map(|found| (found.range.filename.as_str(), found.range.start.line)).collect()
}

#[test]
fn installed_modules_are_found_through_the_root_at_any_depth() {
    let project = with_installed_modules(".terraform", "acme/outer/aws", "~> 1.0");
    assert_eq!(lines(&project.check(&[])), [("app/main.tf", 5)]);
    assert_eq!(lines(&project.check(&["app"])), [("app/main.tf", 5)]);
    project.write(".terraform/modules/modules.json", "{\"Modules\": [");
    assert_found(&project, &[], &[]);
}

#[test]
fn the_data_folder_can_be_moved() {
    let project = with_installed_modules("data", "acme/outer/aws", "~> 1.0");
    project.write("data/own/main.tf", BROKEN);
    for data in [project.path("data"), "data".into()] {
        let run = Run::of(project.command().env("TF_DATA_DIR", data).args(["check", "--format", "json"]));
        assert_eq!(lines(&run.diagnostics()), [("app/main.tf", 5), ("data/own/main.tf", 1)]);
    }
}

#[test]
fn a_module_whose_source_or_version_has_changed_is_not_installed() {
    assert_found(&with_installed_modules(".terraform", "acme/other/aws", "~> 1.0"), &[], &[]);
    assert_found(&with_installed_modules(".terraform", "acme/outer/aws", "~> 2.0"), &[], &[]);
}

#[test]
fn for_a_module_a_lone_major_version_has_no_upper_bound() {
    for (version, is_installed) in [("~> 0", true), (">= 0.1, ~>0", true), ("~> 2", false), ("~> 0.1", false)] {
        let found = with_installed_modules(".terraform", "acme/outer/aws", version).check(&[]);
        assert_eq!(found.len(), usize::from(is_installed), "{version}");
    }
}

#[test]
fn a_child_gets_the_provider_version_that_its_root_allows() {
    let pinned = "terraform {\n  required_providers {\n    random = { source = \"hashicorp/random\", version = \"~> 1.0\" }\n  }\n}\n";
    let project = Project::new(&[
        ("main.tf", "module \"child\" { source = \"./child\" }\n"),
        ("child/main.tf", "resource \"random_pet\" \"a\" { nope = 1 }\n"),
    ]);
    assert_found(&project, &[], &["child/main.tf:1 warning unknown-argument"]);
    project.write("versions.tf", pinned);
    assert_found(&project, &[], &[]);
}

#[test]
fn value_files_get_errors_only_where_terraform_loads_them() {
    let wrong = "size = []\n";
    let project = Project::new(&[
        ("main.tf", CHILD),
        ("a.auto.tfvars.json", "{ \"size\": [] }"),
        ("envs/backend.tfvars", "bucket = \"b\"\nkey = \"k\"\nsize = []\n"),
        ("envs/prod/terraform.tfvars", wrong),
        ("elsewhere/other.tfvars", wrong),
        ("sample.tfvars", "size = \n"),
        ("values.txt", wrong),
    ]);
    let mut wanted = vec![
        "a.auto.tfvars.json:1 error type-mismatch",
        "elsewhere/other.tfvars:1 warning type-mismatch",
        "envs/prod/terraform.tfvars:1 warning type-mismatch",
        "sample.tfvars:1 warning syntax",
    ];
    assert_found(&project, &[], &wanted);
    // The named file overrides the loaded one, whose value then fails no plan.
    wanted[0] = "a.auto.tfvars.json:1 warning type-mismatch";
    wanted.push("values.txt:1 error type-mismatch");
    assert_found(&project, &["--var-file", "values.txt"], &wanted);
}

#[test]
fn tests_belong_to_the_module_above_their_folder() {
    let test =
        "run \"a\" {\n  assert {\n    condition     = output.size == output.gone\n    error_message = \"no\"\n  }\n}\n";
    let project = Project::new(&[("main.tf", CHILD), ("tests/a.tftest.hcl", test)]);
    assert_eq!(lines(&project.check(&["tests"])), [("tests/a.tftest.hcl", 3)]);
}

#[test]
fn other_hcl_is_checked_for_syntax_if_its_name_or_the_user_says_that_it_is_hcl() {
    let project =
        Project::new(&[("main.tf", SOUND), ("policy.hcl", "${rules}\n"), ("image.pkr.hcl", "inputs = var.x\nb =\n")]);
    assert_found(&project, &[], &["image.pkr.hcl:2 error syntax"]);
    assert_found(&project, &["policy.hcl"], &["policy.hcl:1 error syntax"]);
}

#[test]
fn an_editor_hears_what_holds_only_in_a_later_context() {
    let reader = "output \"o\" { value = local.lanes }\n";
    let project = Project::new(&[("main.tofu", "locals { lanes = 1 }\n"), ("main.tf", ""), ("outputs.tf", SOUND)]);
    let mut client = Client::start(&project);
    client.open("outputs.tf");
    client.expect("outputs.tf", &[]);
    client.set_text("outputs.tf", reader);
    client.expect("outputs.tf", &["1 undeclared-reference"]);
    client.open("main.tf");
    client.set_text("main.tf", "locals { lanes = 2 }\n");
    client.expect("outputs.tf", &[]);
}

#[test]
fn an_editor_finds_the_root_of_a_distant_value_file_and_follows_new_ones() {
    let project = Project::new(&[("roots/app/main.tf", CHILD), ("values/live/app.tfvars", "size = []\n")]);
    let mut client = Client::start(&project);
    client.open("values/live/app.tfvars");
    client.expect("values/live/app.tfvars", &["1 type-mismatch"]);
    project.write("values/live/common.tfvars", "size = {}\n");
    client.expect("values/live/common.tfvars", &["1 type-mismatch"]);
}
