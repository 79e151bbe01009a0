//! `tfshape fetch`.

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::remote::{Registry, git_source, repository_of, with_lab};
use crate::support::{Project, Run, briefs, lab};
use crate::{assert_refused, project_with};

const SIZED: &str = "variable \"size\" { type = number }\n";

fn call(name: &str, source: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n{arguments}\n}}\n")
}

fn fetch(project: &Project, settings: &str, arguments: &[&str]) -> Run {
    Run::of(with_lab(project, settings).arg("fetch").args(arguments))
}

fn cached_files(project: &Project) -> impl Iterator<Item = std::path::PathBuf> {
    let entries = ignore::WalkBuilder::new(project.cache()).standard_filters(false).build();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

#[test]
fn a_program_is_needed_only_if_something_is_missing() {
    let project = Project::main("resource \"terraform_data\" \"a\" {}\n");
    let fetch = || Run::of(project.command().env("PATH", project.root()).arg("fetch"));
    assert_eq!(fetch().expect_status(0).stdout, "Nothing is missing.\n");
    project.write("main.tf", call("a", "git::file:///nowhere", ""));
    assert_refused(fetch(), "neither is on PATH");
    assert_refused(project.run(&["fetch", "--program", "./none"]), "no program `./none`");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn git_modules_are_checked_and_planned_and_the_checkout_is_untouched() {
    for program in ["terraform", "tofu"] {
        let leaf = repository_of(&[
            ("main.tf", "output \"word\" { value = file(\"${path.module}/word\") }\n"),
            ("word", "deep"),
        ]);
        let nested = call("leaf", &git_source(&leaf, "?ref=v1.0.0"), "");
        let package = repository_of(&[
            ("a/main.tf", &format!("{SIZED}{nested}output \"word\" {{ value = module.leaf.word }}\n")),
            // Neither tool reads this, which is no reason not to fetch it.
            ("b/main.tf", &format!("{SIZED}terraform {{ required_version = \"< 0.13\" }}\n")),
        ]);
        let source = |folder| git_source(&package, &format!("//{folder}?ref=v1.0.0"));
        let project = Project::committed(&[
            ("one/main.tf", &(call("a", &source("a"), "size = 1") + "output \"o\" { value = module.a.word }\n")),
            ("two/main.tf", &call("b", &source("b"), "size = 1\nsise = 2")),
        ]);
        project.run(&["check", "--deny-unchecked"]).expect_status(1);

        let elsewhere = project.path("data");
        let run = Run::of(with_lab(&project, "").env("TF_DATA_DIR", elsewhere).args(["fetch", "--program", program]));
        assert_eq!(run.expect_status(0).stdout, "Fetched 2 modules and 0 provider schemas.\n");
        assert_eq!(project.git(&["status", "--porcelain", "--ignored"]).stdout, "");
        assert_eq!(briefs(&project.check(&[])), ["two/main.tf:4 error unknown-argument"]);
        project.run(&["check", "--deny-unchecked", "one"]).expect_status(0);
        let plan = project.run(&["preview", "one", "--format", "json"]).json();
        assert_eq!(plan["output_changes"]["o"]["after"], "deep");
        assert_eq!(fetch(&project, "", &["--upgrade"]).stdout, "Nothing is missing.\n");
    }
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_failure_costs_that_item_only_and_a_source_stays_text() {
    let package = repository_of(&[("main.tf", SIZED)]);
    let main = [
        call("good", &git_source(&package, ""), ""),
        call("no_folder", &git_source(&package, "//absent"), ""),
        call("odd", r#"git::file:///nowhere/a\"$${b}?sshkey=c2VjcmV0"#, ""),
    ];
    let project = project_with("acme/absent", "1.0.0", &main.concat());
    let run = fetch(&project, "", &[]).expect_status(2);
    assert_eq!(run.stdout, "Fetched 1 module and 0 provider schemas; 3 failed.\n");
    for said in ["no Terraform files in `/absent`", "Failed to download module", "cannot fetch acme/absent 1.0.0"] {
        assert!(run.stderr.contains(said), "{run}");
    }
    assert!(!run.stderr.contains("c2VjcmV0"), "{run}");
    assert_eq!(briefs(&project.check(&[])), ["main.tf:1 error missing-argument"]);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_branch_is_fetched_again_after_a_day_or_on_demand_and_a_damaged_cache_is_rebuilt() {
    let package = repository_of(&[("main.tf", "")]);
    let project = Project::main(&call("a", &git_source(&package, ""), "size = 1"));
    let errors_after = |arguments: &[&str]| {
        fetch(&project, "", arguments).expect_status(0);
        project.check(&[]).len()
    };
    let publish = |main| {
        package.write("main.tf", main);
        package.git(&["commit", "--quiet", "--all", "--message", "next"]);
    };
    assert_eq!(errors_after(&[]), 1);
    publish(SIZED);
    assert_eq!((errors_after(&[]), errors_after(&["--upgrade"])), (1, 0));
    publish("");
    for file in cached_files(&project) {
        std::fs::File::open(file).unwrap().set_modified(SystemTime::now() - Duration::from_secs(25 * 60 * 60)).unwrap();
    }
    assert_eq!(errors_after(&[]), 1);
    assert_eq!(cached_files(&project).filter(|file| file.ends_with("main.tf")).count(), 1);
    cached_files(&project).for_each(|file| std::fs::write(file, "{").unwrap());
    assert_eq!((project.check(&[]).len(), errors_after(&[])), (0, 1));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn each_version_in_a_private_registry_is_downloaded_once() {
    for program in ["terraform", "tofu"] {
        let registry = Registry::start();
        for (version, name) in [("1.0.0", "old"), ("1.2.0", "mid"), ("2.0.0", "new")] {
            registry.publish(version, &format!("variable \"{name}\" {{}}\n"));
        }
        let source = registry.source();
        let project = Project::new(&[
            ("a/main.tf", &call("m", &source, "version = \"1.0.0\"\nold = 1")),
            ("b/main.tf", &call("m", &source, "version = \"~> 1.0\"\nmid = 1")),
            ("c/main.tf", &call("m", &source, "version = \"< 2.0\"\nmid = 1")),
            ("d/main.tf", &call("m", &format!("{source}//part"), "version = \"= 1.2.0\"\npart = 1")),
            ("e/main.tf", &call("m", &source, "new = 1")),
        ]);
        fetch(&project, &registry.settings(), &["--program", program]).expect_status(0);
        assert_eq!(registry.downloads(), ["1.0.0", "1.2.0", "2.0.0"]);
        project.run(&["check", "--deny-unchecked"]).expect_status(0);
    }
}

const HELM: &str = "resource \"helm_release\" \"a\" {\n  name  = \"a\"\n  chart = \"a\"\n  wiat  = true\n}\n";

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_constraints_of_a_fetched_module_choose_the_provider_of_a_root_with_no_lock_file() {
    let versions = "terraform {\n  required_providers {\n    helm = { version = \"< 3.0\" }\n  }\n}\n";
    let package = repository_of(&[("main.tf", versions)]);
    let project = Project::main(&format!("{HELM}{}", call("a", &git_source(&package, "?ref=v1.0.0"), "")));
    assert_eq!(fetch(&project, "", &["--no-providers"]).stdout, "Fetched 1 module and 0 provider schemas.\n");
    assert_eq!(fetch(&project, "", &[]).stdout, "Fetched 0 modules and 1 provider schema.\n");
    assert!(project.run(&["schema"]).stdout.contains("cached schema of hashicorp/helm 2.17.0"));
    assert_eq!(briefs(&project.check(&[])), ["main.tf:4 error unknown-argument"]);
    assert_eq!(fetch(&project, "", &[]).stdout, "Nothing is missing.\n");
    assert!(fetch(&project, "", &["--upgrade"]).expect_status(0).stderr.contains("(2.17.0)"));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_locked_provider_must_match_its_hashes() {
    let project = project_with("hashicorp/null", ">= 3.0", "resource \"null_resource\" \"a\" { trigers = {} }\n");
    project.terraform_init();
    std::fs::remove_dir_all(project.path(".terraform")).unwrap();
    let lock = project.read(".terraform.lock.hcl");
    project.write(".terraform.lock.hcl", lock.replace("\"h1:", "\"h1:AAAA"));
    assert!(fetch(&project, "", &[]).expect_status(2).stderr.contains("checksums"));

    project.write(".terraform.lock.hcl", &lock);
    fetch(&project, "", &[]).expect_status(0);
    assert_eq!(project.read(".terraform.lock.hcl"), lock);
    assert!(project.run(&["schema"]).stdout.contains("cached schema of hashicorp/null 3.3.0"));
    assert_eq!(
        project.run(&["check", "--format", "json"]).json()["coverage"]["blocks"],
        json!({ "checked": 1, "total": 1 })
    );
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn upgrade_fetches_the_version_that_it_is_told() {
    let project =
        project_with("hashicorp/helm", "~> 2.0", &HELM.replace("wiat  = true", "postrender { binary_path = \"a\" }"));
    let upgrade = |to| Run::of(with_lab(&project, "").args(["upgrade", "helm", "--to", to]));
    assert!(upgrade("< 3").expect_status(0).stderr.contains("the fetched schema of hashicorp/helm 2.17.0"));
    upgrade(">= 3").expect_status(1);
    assert!(upgrade("99.0.0").expect_status(2).stderr.contains("cannot fetch hashicorp/helm 99.0.0"));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn upgrade_fetches_a_provider_that_is_not_bundled() {
    let project = project_with("acme/null", ">= 1.0", "resource \"null_resource\" \"a\" { trigers = {} }\n");
    let mirror = project.cache().with_file_name("mirror");
    let namespace = mirror.join("registry.terraform.io/acme");
    std::fs::create_dir_all(&namespace).unwrap();
    let package = lab().join("plugins/registry.terraform.io/hashicorp/null");
    Run::of(std::process::Command::new("cp").arg("-RL").args([package, namespace])).expect_status(0);
    let mut command = with_lab(&project, "");
    command.env("TF_CLI_ARGS_init", format!("-plugin-dir='{}'", mirror.display()));
    let run = Run::of(command.args(["upgrade", "null", "--format", "json"]));
    assert_eq!(briefs(&run.diagnostics()), ["main.tf:1 error unknown-argument"]);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_fetch_from_a_git_hook_leaves_the_index_alone() {
    let package = repository_of(&[("other.tf", SIZED)]);
    let project = Project::committed(&[("main.tf", &call("a", &git_source(&package, "?ref=v1.0.0"), ""))]);
    Run::of(with_lab(&project, "").env("GIT_INDEX_FILE", project.path(".git/index")).arg("fetch")).expect_status(0);
    assert_eq!(project.git(&["status", "--porcelain"]).stdout, "");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn what_was_fetched_serves_the_earlier_tree_of_a_renamed_root() {
    let project = Project::committed(&[("old/main.tf", "resource \"random_pet\" \"a\" { lenght = 1 }\n")]);
    project.git(&["mv", "old", "new"]);
    fetch(&project, "", &[]).expect_status(0);
    assert_eq!(briefs(&project.check(&[])), ["new/main.tf:1 error unknown-argument"]);
    project.run(&["check", "--since", "HEAD"]).expect_status(0);
}

/// `fetch`, with a shell script as the program that downloads.
#[cfg(unix)]
fn fetch_with_script(project: &Project, script: &str) -> std::process::Command {
    use std::os::unix::fs::PermissionsExt;
    project.write("shim", format!("#!/bin/sh\n{script}\n"));
    // A file that this process has just written may still be open in another test's child, and then cannot be run.
    Run::of(std::process::Command::new("cp").args([project.path("shim"), project.path("run")])).expect_status(0);
    std::fs::set_permissions(project.path("run"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = project.command();
    command.args(["fetch", "--program", "./run"]);
    command
}

#[test]
#[cfg(unix)]
fn a_version_manager_learns_the_version_and_nothing_else() {
    let project = Project::new(&[
        (".tool-versions", "nodejs 22.0.0\nterraform 1.9.0\nopentofu path:/mine\n"),
        ("live/main.tf", &call("a", "git::file:///nowhere", "")),
    ]);
    let run = Run::of(&mut fetch_with_script(&project, "cat .tool-versions >&2; exit 1")).expect_status(2);
    assert!(run.stderr.contains("nowhere: terraform 1.9.0") && !run.stderr.contains("mine"), "{run}");
}

#[test]
#[cfg(unix)]
fn a_download_that_hangs_is_stopped_even_if_it_ignores_the_request() {
    let project = Project::main(&call("a", "git::file:///nowhere", ""));
    let mut fetch = fetch_with_script(&project, "trap '' TERM; exec sleep 600");
    assert_refused(Run::of(fetch.env("TFSHAPE_FETCH_TIMEOUT", "1")), "did not finish within 1 s");
}

fn unit(source: &str, inputs: &str) -> String {
    format!("terraform {{\n  source = \"{source}\"\n}}\ninputs = {{ {inputs} }}\n")
}

fn calls(project: &Project) -> serde_json::Value {
    project.run(&["check", "--format", "json"]).json()["coverage"]["calls"].take()
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn units_get_their_modules_and_what_those_need() {
    let registry = Registry::start();
    registry.publish("1.0.0", SIZED);
    let leaf = repository_of(&[("main.tf", "resource \"random_pet\" \"a\" {}\n")]);
    let package = repository_of(&[("app/main.tf", &format!("{SIZED}{}", call("leaf", &git_source(&leaf, ""), "")))]);
    let project = Project::committed(&[
        ("git/terragrunt.hcl", &unit(&git_source(&package, "//app?ref=v1.0.0"), "size = [1]")),
        ("tfr/terragrunt.hcl", &unit(&format!("tfr://{}?version=1.0.0", registry.source()), "size = [1]")),
    ]);
    assert_eq!((calls(&project), project.check(&[]).len()), (json!({ "checked": 0, "total": 2 }), 0));
    let said = fetch(&project, &registry.settings(), &[]).expect_status(0).stdout;
    assert_eq!(said, "Fetched 3 modules and 1 provider schema.\n");
    assert_eq!(calls(&project), json!({ "checked": 2, "total": 2 }));
    let wanted = ["git/terragrunt.hcl:4 error type-mismatch", "tfr/terragrunt.hcl:4 error type-mismatch"];
    assert_eq!(briefs(&project.check(&[])), wanted);
    project.run(&["check", "--since", "HEAD", "--deny-unchecked"]).expect_status(0);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]).stdout, "");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_stack_gets_its_units_and_then_their_modules() {
    let module = repository_of(&[("main.tf", SIZED)]);
    let catalog =
        repository_of(&[("app/terragrunt.hcl", &unit(&git_source(&module, "?ref=v1.0.0"), "size = values.size"))]);
    let source = git_source(&catalog, "//app?ref=v1.0.0");
    let stack = |size| {
        format!("unit \"app\" {{\n  source = \"{source}\"\n  path   = \"app\"\n  values = {{ size = {size} }}\n}}\n")
    };
    let project = Project::committed(&[("terragrunt.stack.hcl", &stack("1"))]);
    assert_eq!(calls(&project), json!({ "checked": 0, "total": 1 }));
    assert_eq!(fetch(&project, "", &[]).expect_status(0).stdout, "Fetched 2 modules and 0 provider schemas.\n");
    assert_eq!((calls(&project), project.check(&[]).len()), (json!({ "checked": 2, "total": 2 }), 0));
    project.write("terragrunt.stack.hcl", stack("[1]"));
    assert_eq!(briefs(&project.check(&[])), ["terragrunt.stack.hcl:1 error type-mismatch"]);
}
