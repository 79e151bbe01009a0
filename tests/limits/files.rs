use std::fs;
use std::process::Command;

use crate::*;

fn make_fifo(project: &Project, path: &str) {
    fs::create_dir_all(project.path(path).parent().unwrap()).unwrap();
    Run::of(Command::new("mkfifo").arg(project.path(path))).expect_status(0);
}

/// It takes no room on disk.
fn make_huge(project: &Project, path: &str) {
    fs::File::create(project.path(path)).unwrap().set_len(8 << 30).unwrap();
}

#[test]
fn things_named_like_terraform_files() {
    let makers: [fn(&Project, &str); 4] = [
        make_fifo,
        make_huge,
        |project, path| project.write(path, (0..=255).collect::<Vec<u8>>()),
        |project, path| std::os::unix::fs::symlink("/dev/zero", project.path(path)).unwrap(),
    ];
    for make in makers {
        let project = Project::new(&[("other/main.tf", MISTAKE), ("main.tf", "")]);
        make(&project, "odd.tf");
        let found = run_capped(&project, &["check", "--format", "json"]).diagnostics();
        let files: Vec<_> = found.iter().map(|diagnostic| diagnostic.range.filename.as_str()).collect();
        assert_eq!(files, ["odd.tf", "other/main.tf"]);
        assert_ne!(run_capped(&project, &["fmt", "--check"]).status, -1);
    }
}

#[test]
fn a_folder_named_like_a_terraform_file() {
    assert_eq!(codes(&Project::new(&[("main.tf", ""), ("odd.tf/main.tf", MISTAKE)])), [FOUND, "unreadable-file"]);
}

#[test]
fn a_fifo_in_place_of_a_file_that_is_read_unasked() {
    for path in [".terraform.lock.hcl", ".terraform/modules/modules.json", "terraform.tfvars"] {
        let project = beside_a_mistake("");
        make_fifo(&project, path);
        assert!(codes(&project).contains(&FOUND.to_owned()), "{path}");
    }
}

#[test]
fn templates_that_never_end() {
    for path in ["/dev/zero", "fifo", "huge", "itself"] {
        let project = beside_a_mistake(&format!("output \"o\" {{\n  value = templatefile(\"{path}\", {{}})\n}}\n"));
        make_fifo(&project, "fifo");
        make_huge(&project, "huge");
        project.write("itself", "${templatefile(\"itself\", {})}${templatefile(\"itself\", {})}");
        assert!(codes(&project).contains(&FOUND.to_owned()), "{path}");
    }
}

#[test]
fn a_home_and_a_cache_that_cannot_be_written() {
    // No folder can be made below a file, even by root, whom permissions would not stop.
    let project = beside_a_mistake("resource \"aws_vpc\" \"a\" {}\n");
    let mut command = project.command();
    command.env_remove("TFSHAPE_CACHE_DIR").env_remove("XDG_CACHE_HOME").env("HOME", project.path("main.tf"));
    let found = Run::of(command.args(["check", "--format", "json"])).diagnostics();
    assert_eq!(found.iter().map(|diagnostic| diagnostic.code.as_str()).collect::<Vec<_>>(), [FOUND]);
}
