use crate::support::{Project, as_on_windows};
use crate::{BROKEN, MENDED};

#[test]
fn fix_names_what_it_wrote_and_a_second_run_changes_nothing() {
    let project = Project::main(BROKEN);
    let run = project.run(&["fix"]).expect_status(0);
    assert_eq!(run.stdout, "Fixed main.tf\nApplied 1 fix to 1 file.\nFound no problems in 1 module.\n");
    assert_eq!(project.read("main.tf"), MENDED);
    assert_eq!(project.run(&["fix"]).expect_status(0).stdout, "Found no problems in 1 module.\n");
}

#[test]
fn a_guess_needs_unsafe_and_an_error_that_is_left_exits_with_1() {
    let misspelt = "output \"a\" {\n  value = uper(\"a\")\n}\n";
    let project = Project::main(misspelt);
    assert!(project.run(&["fix"]).expect_status(1).stdout.contains("`tfshape fix --unsafe` mends 1"));
    assert_eq!(project.read("main.tf"), misspelt);
    project.run(&["fix", "--unsafe"]).expect_status(0);
    assert_eq!(project.read("main.tf"), misspelt.replace("uper", "upper"));
}

#[test]
fn hints_are_never_fixed() {
    let valid = "variable \"a\" {}\n\nvariable \"unused\" {}\n\noutput \"a\" {\n  value = \"${var.a}\"\n}\n";
    let project = Project::main(valid);
    project.run(&["fix", "--unsafe"]).expect_status(0);
    assert_eq!(project.read("main.tf"), valid);
}

#[test]
fn diff_prints_a_patch_and_writes_nothing() {
    let project = Project::new(&[("main.tf", BROKEN), ("left.tf", "nonsense = 1\n")]);
    let patch = project.run(&["fix", "--diff"]).expect_status(0).stdout;
    assert!(patch.starts_with("--- a/main.tf\n+++ b/main.tf\n@@ -1,5 +1,5 @@\n"), "{patch}");
    assert!(patch.contains("\n-  lifecycle = {\n+  lifecycle {\n"), "{patch}");
    assert_eq!(project.read("main.tf"), BROKEN);
}

#[test]
fn line_endings_and_a_byte_order_mark_survive() {
    let project = Project::main(&as_on_windows(BROKEN));
    project.run(&["fix"]).expect_status(0);
    assert_eq!(project.read("main.tf"), as_on_windows(MENDED));
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    use super::*;
    use crate::support::BINARY;
    use crate::support::Run;

    #[test]
    fn permissions_and_links_are_kept() {
        let project = Project::new(&[("shared/common.tf", BROKEN), ("app/main.tf", "")]);
        fs::set_permissions(project.path("shared/common.tf"), Permissions::from_mode(0o640)).unwrap();
        symlink("../shared/common.tf", project.path("app/common.tf")).unwrap();
        project.run(&["fix"]).expect_status(0);
        assert!(project.path("app/common.tf").is_symlink());
        assert_eq!(project.read("shared/common.tf"), MENDED);
        assert_eq!(fs::metadata(project.path("shared/common.tf")).unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[test]
    fn a_read_only_file_is_written_only_by_one_who_has_the_right() {
        let project = Project::new(&[("a/main.tf", BROKEN), ("b/main.tf", BROKEN)]);
        let path = project.path("a/main.tf");
        fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
        let is_root = fs::File::options().write(true).open(&path).is_ok();
        let run = project.run(&["fix"]);
        assert_eq!((run.status, &*project.read("a/main.tf")), if is_root { (0, MENDED) } else { (2, BROKEN) });
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o444);
        assert_eq!(project.read("b/main.tf"), MENDED);
    }

    #[test]
    fn a_link_into_an_installed_module_is_not_written_through() {
        let project = Project::new(&[(".terraform/modules/m/main.tf", BROKEN)]);
        symlink(".terraform/modules/m/main.tf", project.path("main.tf")).unwrap();
        assert_ne!(project.run(&["fix"]).status, 0);
        assert_eq!(project.read(".terraform/modules/m/main.tf"), BROKEN);
    }

    /// Runs a command that may write no file larger than a few kilobytes, as on a disk that fills up.
    fn with_little_room(project: &Project, before: &str, arguments: &[&str]) -> Run {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{before} ulimit -c 0; ulimit -f 8; exec \"$0\" \"$@\""), BINARY]).args(arguments);
        Run::of(command.current_dir(project.root()).env("TFSHAPE_CACHE_DIR", project.cache()))
    }

    #[test]
    fn a_full_disk_leaves_every_file_of_a_fix_as_it_was() {
        let variable = "variable \"zones\" {\n  type = list(string)\n}\n";
        let reader = format!("{}output \"a\" {{\n  value = var.zones\n}}\n", "# padding\n".repeat(5000));
        let project = Project::new(&[
            ("a.tf", variable),
            ("b.tf", &reader),
            ("generated.auto.tfvars.json", r#"{"zones": "[]"}"#),
        ]);
        crate::assert_refused(with_little_room(&project, "trap '' XFSZ;", &["fix", "--unsafe"]), "b.tf");
        assert_eq!((project.read("a.tf").as_str(), project.read("b.tf")), (variable, reader));
        assert_eq!(fs::read_dir(project.root()).unwrap().count(), 3, "no temporary file is left");
    }

    #[test]
    fn a_full_disk_leaves_an_unformatted_file_as_it_was() {
        let text = "locals  {}\n".repeat(5000);
        let project = Project::main(&text);
        crate::assert_refused(with_little_room(&project, "trap '' XFSZ;", &["fmt"]), "main.tf");
        assert_eq!(project.read("main.tf"), text);
        assert_eq!(fs::read_dir(project.root()).unwrap().count(), 1, "no temporary file is left");
    }

    #[test]
    fn a_full_disk_leaves_a_file_that_is_written_in_place_as_it_was() {
        // The copy of the first does not fit. That of the second does, but not what it grows by.
        for text in ["locals  {}\n".repeat(5000), format!("{}=1\n{}", "a".repeat(3000), "b=1\nc=1\nd=1\n")] {
            let project = Project::main(&text);
            fs::hard_link(project.path("main.tf"), project.path("link")).unwrap();
            crate::assert_refused(with_little_room(&project, "trap '' XFSZ;", &["fmt"]), "main.tf");
            assert_eq!(project.read("main.tf"), text);
            assert_eq!(fs::read_dir(project.root()).unwrap().count(), 2, "no temporary file is left");
        }
    }

    #[test]
    fn a_kill_in_the_middle_of_a_write_leaves_the_file_whole() {
        let text = format!("{}{BROKEN}locals {{\na=1\n}}\n", "# padding\n".repeat(5000));
        for command in ["fix", "fmt"] {
            let project = Project::main(&text);
            with_little_room(&project, "", &[command]).expect_status(-1);
            assert_eq!(project.read("main.tf"), text);
            project.run(&["fix"]).expect_status(0);
        }
    }
}
