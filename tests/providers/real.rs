//! Real providers, with Terraform as the judge.

use std::collections::BTreeSet;

use crate::client::Client;
use crate::requires;
use crate::support::{Diagnostic, Project, Run, briefs, lab};

fn initialised(source: &str, version: &str, main: &str) -> Project {
    let project = Project::new(&[("main.tf", main), ("versions.tf", &requires(source, version))]);
    project.terraform_init();
    project
}

fn error_lines(found: &[Diagnostic]) -> BTreeSet<usize> {
    found.iter().filter(|diagnostic| diagnostic.is_error()).map(|error| error.range.start.line).collect()
}

/// The lines that end in `# error` are those that get one, and Terraform finds fault with as many.
#[track_caller]
fn expect_marked_errors(source: &str, version: &str, main: &str) -> Vec<Diagnostic> {
    let project = initialised(source, version, main);
    let marked = main.lines().zip(1..).filter(|(line, _)| line.ends_with("# error")).map(|(_, number)| number);
    let found = project.check(&[]);
    assert_eq!(error_lines(&found), marked.collect(), "{found:#?}");
    assert!(found.iter().all(|diagnostic| diagnostic.code == "provider-validation"), "{found:#?}");
    let verdict = project.terraform_validate();
    assert_eq!(error_lines(&verdict).len(), error_lines(&found).len(), "{verdict:#?}");
    found
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn an_installed_helm_2_comes_before_the_bundled_helm_3() {
    let release =
        |set: &str| format!("resource \"helm_release\" \"a\" {{\n  name  = \"a\"\n  chart = \"a\"\n{set}\n}}\n");
    let project =
        initialised("hashicorp/helm", "2.17.0", &release("  set {\n    name  = \"a\"\n    value = \"b\"\n  }"));
    project.write("versions.tf", requires("hashicorp/helm", ""));
    assert_eq!(project.check(&[]), []);
    assert!(project.run(&["schema"]).stdout.contains("the installed schema of hashicorp/helm 2.17.0"));
    project.write("main.tf", release("  set = [{ name = \"a\", value = \"b\" }]"));
    assert_eq!(error_lines(&project.check(&[])), [4].into());
    assert_eq!(error_lines(&project.terraform_validate()), [4].into());
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_schema_that_a_binary_gives_is_the_one_that_terraform_prints() {
    let providers =
        [("helm", "3.1.2", "helm_release"), ("helm", "2.17.0", "helm"), ("tls", "4.3.0", "ephemeral.tls_private_key")];
    for (name, version, ty) in providers {
        let project = initialised(&format!("hashicorp/{name}"), version, "");
        project.write("schema.json", project.terraform(&["providers", "schema", "-json"]).stdout);
        let [asked, printed] = [&["schema", ty][..], &["schema", ty, "--schema", "schema.json"]]
            .map(|arguments| project.run(arguments).expect_status(0).stdout);
        assert!(asked.contains("the installed schema") && asked.lines().count() > 5, "{asked}");
        assert_eq!(asked.split_once('\n').unwrap().1, printed.split_once('\n').unwrap().1);
    }
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn aws_validates_over_protocol_5() {
    let found = expect_marked_errors(
        "hashicorp/aws",
        "6.46.0",
        r#"variable "cidr" {
  default = "unknown, so not checked"
}
resource "aws_vpc" "a" {
  cidr_block       = "10.0.0.0/33" # error
  instance_tenancy = "dedicatd" # error
}
resource "aws_vpc" "b" {
  cidr_block = var.cidr
}
resource "aws_iam_role" "a" {
  assume_role_policy = "{}"
  name               = "a" # error
  name_prefix        = "a" # error
}
resource "aws_security_group" "a" {
  ingress {
    from_port   = 1
    to_port     = 1
    protocol    = "tcp"
    cidr_blocks = [
      "10.0.0.0/8",
      "10.0.0/8", # error
    ]
  }
}
data "aws_iam_policy_document" "a" {
  statement {
    effect = "allow" # error
  }
}
resource "aws_ssm_parameter" "a" {
  name             = "a"
  type             = "String"
  value_wo         = "a"
  value_wo_version = 1
}
"#,
    );
    let fixes: Vec<_> = found.iter().flat_map(|found| &found.fixes).map(|fix| (fix.title.as_str(), fix.safe)).collect();
    assert_eq!(fixes, [("Change to \"dedicated\"", false), ("Change to \"Allow\"", true)]);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_provider_block_is_validated_too() {
    let main = "provider \"helm\" {\n  helm_driver = \"secrte\" # error\n}\n\
        resource \"helm_release\" \"a\" {\n  name  = \"a\"\n  chart = \"a\"\n}\n";
    expect_marked_errors("hashicorp/helm", "2.17.0", main);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn helm_3_validates_over_protocol_6() {
    let found = expect_marked_errors(
        "hashicorp/helm",
        "3.1.2",
        r#"resource "helm_release" "a" {
  name  = "a"
  chart = "a"
  set = [
    { name = "a", value = "b", type = "string" },
    { name = "b", value = "b", type = "strnig" }, # error
  ]
  set_wo = [{ name = "a", value = "b" }]
  set_wo_revision = 0 # error
}
"#,
    );
    assert_eq!(found[0].fixes[0].title, "Change to \"string\"");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_unknown_value_defect_of_aws_is_explained_and_mended() {
    let project = initialised(
        "hashicorp/aws",
        "6.46.0",
        r#"variable "intervals" {
  type    = list(string)
  default = ["HOURLY"]
}

resource "aws_quicksight_refresh_schedule" "orchard" {
  data_set_id = "orchard"
  schedule_id = "orchard"

  schedule {
    refresh_type = "FULL_REFRESH"

    dynamic "schedule_frequency" {
      for_each = var.intervals
      content {
        interval = schedule_frequency.value
      }
    }
  }
}
"#,
    );
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["main.tf:14 error provider-defect"]);
    assert!(found[0].summary.contains("`var.intervals`"), "{found:#?}");
    assert_eq!(error_lines(&project.terraform_validate()), [10].into());
    project.fix(&["--unsafe"]).expect_status(0);
    assert_eq!(project.terraform_validate(), []);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn an_installed_provider_is_asked_for_its_required_members() {
    let project = initialised(
        "hashicorp/aws",
        "6.46.0",
        "resource \"aws_network_acl\" \"a\" {\n  vpc_id = \"a\"\n  egress {}\n}\n",
    );
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["main.tf:3 error missing-argument"]);
    assert_eq!(project.terraform_validate().len(), 5);
    assert!(found[0].summary.ends_with("`action`, `from_port`, `protocol`, `rule_no` and `to_port`"), "{found:?}");
}

const TOO_SHORT: &str = "resource \"random_string\" \"a\" {\n  length = 0\n}\n";

/// The arguments of an `init` that unpacks random from a mirror of archives, as it would from a registry.
fn init_from_archive(project: &Project) -> [&'static str; 3] {
    let release = lab().join("plugins/registry.terraform.io/hashicorp/random/3.9.0");
    let package = std::fs::read_dir(release).unwrap().next().unwrap().unwrap();
    let (platform, folder) = (package.file_name(), ".mirror/registry.terraform.io/hashicorp/random");
    let archive = project.path(format!("{folder}/terraform-provider-random_3.9.0_{}.zip", platform.display()));
    std::fs::create_dir_all(project.path(folder)).unwrap();
    // Git is at hand wherever the tests run, and writes zip files.
    let script = "git init -q \"$1\" && export GIT_DIR=\"$1/.git\" && git -c core.compression=0 --work-tree=. add . && \
        git archive -0 -o \"$2\" $(git write-tree)";
    let mut git = std::process::Command::new("sh");
    git.current_dir(package.path())
        .args(["-c", script, "sh"])
        .arg(project.cache().with_file_name("store"))
        .arg(archive);
    Run::of(&mut git).expect_status(0);
    ["init", "-plugin-dir=.mirror", "-no-color"]
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn init_needs_no_further_step_and_is_not_blocked_by_an_open_editor() {
    for has_plugin_cache in [false, true] {
        let project = Project::main(TOO_SHORT);
        let arguments = init_from_archive(&project);
        std::fs::create_dir(project.path(".plugins")).unwrap();
        let init = || {
            let mut command = project.lab_command("terraform");
            command.envs(has_plugin_cache.then(|| ("TF_PLUGIN_CACHE_DIR", project.path(".plugins"))));
            Run::of(command.args(arguments)).expect_status(0);
        };
        init();
        assert_eq!(briefs(&project.check(&[])), ["main.tf:2 error provider-validation"]);
        let mut client = Client::start(&project);
        client.open("main.tf");
        client.expect("main.tf", &["2 provider-validation"]);
        // With no lock file, `init` writes over the binary.
        std::fs::remove_file(project.path(".terraform.lock.hcl")).unwrap();
        init();
        assert_eq!(briefs(&project.check(&[])), ["main.tf:2 error provider-validation"]);
    }
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn a_long_temporary_folder_does_not_stop_a_provider() {
    let project = initialised("hashicorp/random", "3.9.0", TOO_SHORT);
    let long = project.path("t".repeat(120));
    std::fs::create_dir(&long).unwrap();
    let run = Run::of(project.command().args(["check", "--format", "json"]).env("TMPDIR", long));
    assert_eq!(briefs(&run.diagnostics()), ["main.tf:2 error provider-validation"]);
}
