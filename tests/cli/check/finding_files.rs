//! Nothing is skipped in silence.

use crate::support::{Project, briefs};
use crate::{BROKEN, MENDED};

#[test]
fn what_git_tracks_is_checked_though_an_ignore_rule_matches_it() {
    let project = Project::new(&[(".gitignore", "env/\n*.gen.tf\n"), ("main.tf", MENDED)]);
    for path in ["env/live/main.tf", "env/scratch/main.tf", "a/x.gen.tf", "b/x.gen.tf"] {
        project.write(path, BROKEN);
    }
    project.git(&["init", "--quiet"]);
    project.git(&["add", "--force", "env/live", "a"]);
    let files: Vec<String> = project.check(&[]).into_iter().map(|found| found.range.filename).collect();
    assert_eq!(files, ["a/x.gen.tf", "env/live/main.tf"]);
}

#[test]
fn the_nearest_ignore_rule_wins() {
    let project = Project::new(&[
        (".git/info/exclude", "scratch/\n"),
        (".gitignore", "\u{feff}build/\r\n"),
        ("a/.gitignore", "!build/\n"),
        ("a/build/main.tf", BROKEN),
        ("b/build/main.tf", BROKEN),
        ("b/scratch/main.tf", BROKEN),
        ("b/main.tf", MENDED),
    ]);
    assert_eq!(project.check(&[]).len(), 1);
    assert_eq!(project.check(&["b"]), []);
}

#[cfg(unix)]
#[test]
fn a_fifo_in_place_of_an_ignore_file_is_passed_over() {
    let project = Project::new(&[(".git/info/README", ""), ("a/main.tf", BROKEN)]);
    for path in [".gitignore", "a/.gitignore", ".git/info/exclude"] {
        crate::support::Run::of(std::process::Command::new("mkfifo").arg(project.path(path))).expect_status(0);
    }
    assert_eq!(project.check(&[]).len(), 1);
    assert_eq!(project.check(&["a"]).len(), 1);
}

/// No rights keep root out of a folder, but nobody can list one whose path is too long.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_read_is_a_failure_if_it_was_asked_about() {
    let project = Project::new(&[("a/main.tf", MENDED), ("b/main.tf", MENDED)]);
    let deep = vec!["d".repeat(250); 20].join("/");
    crate::support::Run::of(std::process::Command::new("mkdir").current_dir(project.path("b")).args(["-p", &deep]))
        .expect_status(0);
    crate::assert_refused(project.run(&["check"]), "ddd");
    project.run(&["check", "a"]).expect_status(0);
}

#[test]
fn a_latin1_byte_in_a_comment_hides_nothing() {
    let project = Project::main("output \"a\" {\n  value = var.absent\n}\n");
    project.write("latin.tf", b"# caf\xe9\noutput \"b\" {\n  value = uper(\"a\")\n}\n");
    let wanted = ["latin.tf:3 error unknown-function", "main.tf:2 error undeclared-reference"];
    let found = project.check(&[]);
    assert_eq!(briefs(&found), wanted);
    let saved = std::fs::read(project.path("latin.tf")).unwrap();
    assert_eq!(&saved[found[0].range.start.byte..found[0].range.end.byte], b"uper");
}

#[test]
fn settings_may_be_in_utf16() {
    let project = Project::new(&[("main.tf", MENDED), ("legacy/main.tf", BROKEN)]);
    let text = "\u{feff}exclude = [\"legacy/\"]\r\n";
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        project.write("tfshape.toml", text.encode_utf16().flat_map(bytes_of).collect::<Vec<u8>>());
        assert_eq!(project.check(&[]), []);
    }
}

#[test]
fn fix_and_fmt_keep_latin1_bytes() {
    let project = Project::new(&[]);
    let with_comment = |text: &str| [b"# caf\xe9 cr\xe8me\n", text.as_bytes()].concat();
    for (command, before) in [("fix", BROKEN.to_owned()), ("fmt", MENDED.replace(" = ", "   = "))] {
        project.write("main.tf", with_comment(&before));
        project.run(&[command]).expect_status(0);
        assert_eq!(std::fs::read(project.path("main.tf")).unwrap(), with_comment(MENDED), "{command}");
    }
}
