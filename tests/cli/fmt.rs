use crate::assert_refused;
use crate::support::{Project, Run};

const UNTIDY: &str = "a=1\nlonger=2\n";
const TIDY: &str = "a      = 1\nlonger = 2\n";
const FORMATTED: [&str; 6] =
    ["a.tf", "b.tfvars", "c.tftest.hcl", "d.tfmock.hcl", "e.tfquery.hcl", "sub/ignored.tfvars"];
const SKIPPED: [&str; 4] = [".hidden.tf", ".terraform/modules/m/a.tf", "other.hcl", "a.tf.json"];

fn tree() -> Project {
    let files: Vec<_> = FORMATTED.iter().chain(&SKIPPED).map(|path| (*path, UNTIDY)).collect();
    let project = Project::new(&files);
    project.write(".gitignore", "ignored.tfvars\n");
    project
}

#[test]
fn a_folder_is_formatted_to_any_depth() {
    let project = tree();
    let listed = project.run(&["fmt"]).expect_status(0).stdout.replace('\\', "/");
    assert_eq!(listed.lines().collect::<Vec<_>>(), FORMATTED);
    assert_eq!(FORMATTED.map(|path| project.read(path)), [TIDY; 6]);
    assert_eq!(SKIPPED.map(|path| project.read(path)), [UNTIDY; 4]);
    assert_eq!(project.run(&["fmt", "--check"]).expect_status(0).stdout, "");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn terraform_picks_the_same_files() {
    assert_eq!(tree().run(&["fmt"]).stdout, tree().terraform(&["fmt", "-recursive"]).stdout);
}

#[test]
fn excluded_paths_are_left_alone() {
    let project = Project::new(&[("legacy/a.tf", UNTIDY), ("tfshape.toml", "exclude = [\"legacy/\"]\n")]);
    // A pre-commit hook names each file.
    for path in [".", "legacy", "legacy/a.tf"] {
        project.run(&["fmt", "--check", path]).expect_status(0);
    }
    project.write("tfshape.toml", "future = 1\n");
    assert!(project.run(&["fmt", "--check", "legacy/a.tf"]).expect_status(1).stderr.contains("`future`"));
    project.run(&["fmt", "--check"]).expect_status(2);
}

#[test]
fn installed_modules_are_left_alone_wherever_the_data_folder_is() {
    let project = Project::new(&[("data/modules/a/main.tf", UNTIDY), ("data/modules/modules.json", "{}")]);
    let run = |path: &str| Run::of(project.command().env("TF_DATA_DIR", "data").args(["fmt", path]));
    run(".").expect_status(0);
    assert_refused(run("data/modules/a/main.tf"), "`terraform init`");
    assert_eq!(project.read("data/modules/a/main.tf"), UNTIDY);
}

#[test]
fn a_lone_carriage_return_ends_no_line_of_a_patch() {
    let patch = Project::main("a=1 # x\ry\nb=2").run(&["fmt", "--check", "--diff"]).stdout;
    assert!(patch.contains("@@ -1,2 +1,2 @@\n-a=1 # x\ry\n-b=2\n\\ No newline at end of file\n+a = 1"), "{patch:?}");
}

#[test]
fn check_writes_nothing() {
    let project = Project::main(UNTIDY);
    let run = project.run(&["fmt", "--check", "--diff"]).expect_status(1);
    assert!(run.stdout.starts_with("main.tf\n--- a/main.tf\n") && run.stdout.contains("+a      = 1\n"), "{run}");
    assert_eq!(project.read("main.tf"), UNTIDY);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let project = Project::new(&[]);
    let run = |arguments: &[&str], input: &[u8]| Run::with_input(project.command().arg("fmt").args(arguments), input);
    assert_eq!(run(&["-"], UNTIDY.as_bytes()).expect_status(0).stdout, TIDY);
    assert_eq!(run(&["-"], b"a = 1 # \x1b[2J\n").stdout, "a = 1 # \x1b[2J\n", "a pipe gets the text itself");
    assert_eq!(run(&["--check", "-"], UNTIDY.as_bytes()).expect_status(1).stdout, "");
    assert_eq!(run(&["-"], b"a = [\n").expect_status(2).stdout, "");
    assert_refused(run(&["-"], b"\xff"), "standard input");
    assert_refused(run(&["-", "a.tf"], b""), "`-`");
}

#[test]
fn a_file_with_a_syntax_error_is_left_alone_and_the_rest_is_formatted() {
    let project = Project::new(&[("a.tf", "a=1\nb=\"open\n"), ("b.tf", UNTIDY)]);
    assert!(project.run(&["fmt"]).expect_status(2).stderr.contains("a.tf:2:"));
    assert_eq!([project.read("a.tf"), project.read("b.tf")], ["a=1\nb=\"open\n", TIDY]);
}

#[test]
fn a_named_file_must_be_hcl() {
    let project = tree();
    project.run(&["fmt", "other.hcl"]).expect_status(0);
    assert_eq!(project.read("other.hcl"), TIDY);
    assert_refused(project.run(&["fmt", "a.tf.json"]), "a.tf.json");
    assert_refused(project.run(&["fmt", "absent.tf"]), "absent.tf");
}

#[test]
fn other_hcl_is_only_laid_out() {
    let job = "job web {\nport=\"${NOMAD_PORT_http}\"\nrack=\"${meta.rack}\"\nall=[for a in [1]:\"${a}\"]\n}\n";
    let project = Project::new(&[("web.nomad.hcl", job)]);
    project.run(&["fmt", "web.nomad.hcl"]).expect_status(0);
    let laid_out = "  port = \"${NOMAD_PORT_http}\"\n  rack = \"${meta.rack}\"\n  all  = [for a in [1] : \"${a}\"]\n";
    assert_eq!(project.read("web.nomad.hcl"), format!("job web {{\n{laid_out}}}\n"));
}

#[test]
fn a_template_is_not_touched() {
    let reads = "locals {\n  a = templatefile(\"${path.module}/files/backend.tf\", { b = 1 })\n  b = file(\"files/policy.hcl\")\n}\n";
    let templates = [
        ("agent.hcl", "region=\"${region}\"\n"),
        ("upper.hcl", "region=\"a-${upper(region)}\"\n"),
        ("agent.tpl.hcl", "a=1\n%{ if b }\n"),
        ("sample.tfvars", "region=\"${region}\"\n"),
        ("files/backend.tf", "bucket=\"${b}\"\n"),
        ("files/policy.hcl", UNTIDY),
    ];
    let project = Project::new(&templates);
    project.write("main.tf", reads);
    for (path, text) in templates {
        assert!(project.run(&["fmt", path]).expect_status(0).stderr.contains("it is a template"), "{path}");
        assert_eq!(project.read(path), text);
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    use super::*;

    /// The kernel's form of an ACL by which the owner and user 4242 may read, and the file's group may not.
    fn acl() -> Vec<u8> {
        let entries =
            [(1u16, 6u16, u32::MAX), (2, 4, 4242), (4, 0, u32::MAX), (0x10, 4, u32::MAX), (0x20, 0, u32::MAX)];
        let entry = |(tag, rights, id): (u16, u16, u32)| {
            [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
        };
        2u32.to_le_bytes().into_iter().chain(entries.into_iter().flat_map(entry)).collect()
    }

    #[test]
    fn an_acl_is_neither_lost_nor_inherited() {
        const ACCESS: &str = "system.posix_acl_access";
        let project = Project::new(&[("a.tf", UNTIDY), ("sub/b.tf", UNTIDY)]);
        xattr::set(project.path("a.tf"), ACCESS, &acl()).unwrap();
        xattr::set(project.path("sub"), "system.posix_acl_default", &acl()).unwrap();
        project.run(&["fmt"]).expect_status(0);
        assert_eq!([project.read("a.tf"), project.read("sub/b.tf")], [TIDY; 2]);
        assert_eq!(["a.tf", "sub/b.tf"].map(|it| xattr::get(project.path(it), ACCESS).unwrap()), [Some(acl()), None]);
    }

    #[test]
    fn hard_links_stay_one_file_whether_it_grows_or_shrinks() {
        for untidy in [UNTIDY, "a            = 1\nlonger       = 2\n"] {
            let project = Project::new(&[("a.tf", untidy)]);
            fs::hard_link(project.path("a.tf"), project.path("b.tf")).unwrap();
            project.run(&["fmt"]).expect_status(0);
            assert_eq!([project.read("a.tf"), project.read("b.tf")], [TIDY; 2]);
            assert_eq!(fs::metadata(project.path("a.tf")).unwrap().nlink(), 2);
            assert_eq!(fs::read_dir(project.root()).unwrap().count(), 2, "no temporary file is left");
        }
    }

    #[test]
    fn a_writable_file_in_a_read_only_folder_is_written() {
        const NOBODY: u32 = 65534;
        let folder = tempfile::tempdir().unwrap();
        let (file, binary) = (folder.path().join("a.tf"), folder.path().join("tfshape"));
        fs::write(&file, UNTIDY).unwrap();
        // Another user may not be able to reach the build. A child copies it, so that no thread holds it open.
        Run::of(std::process::Command::new("cp").arg(crate::support::BINARY).arg(&binary)).expect_status(0);
        fs::set_permissions(&file, Permissions::from_mode(0o666)).unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o555)).unwrap();
        let mut command = std::process::Command::new(binary);
        // No folder is read-only to root.
        if fs::metadata(&file).unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        let run = Run::of(command.arg("fmt").current_dir(&folder).env_remove("TMPDIR"));
        fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        run.expect_status(0);
        assert_eq!(fs::read_to_string(file).unwrap(), TIDY);
    }
}
