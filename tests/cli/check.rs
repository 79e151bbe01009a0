mod contexts;
mod coverage;
mod finding_files;
mod since;
mod value_files;

use std::process::Stdio;

use crate::support::{Project, as_on_windows, briefs};
use crate::{BROKEN, MENDED, assert_refused};

const WARNING: &str = "variable \"a\" {\n  type = list(string)\n}\n\noutput \"b\" {\n  value = var.a == []\n}\n";

#[test]
fn the_exit_status_tells_errors_from_warnings() {
    Project::main(MENDED).run(&["check", "--deny-warnings"]).expect_status(0);
    Project::main(BROKEN).run(&["check"]).expect_status(1);
    let warned = Project::main(WARNING);
    assert!(warned.run(&["check"]).expect_status(0).stdout.contains("Found 1 warning in 1 module."));
    warned.run(&["check", "--deny-warnings"]).expect_status(1);
}

#[test]
fn hints_are_left_to_editors() {
    let run = Project::main("variable \"unused\" {}\n").run(&["check", "--deny-warnings"]).expect_status(0);
    assert_eq!(run.stdout, "Found no problems in 1 module.\n");
}

#[test]
fn what_cannot_be_checked_is_refused_by_name() {
    let project =
        Project::new(&[("main.tf", MENDED), ("notes/readme.md", ""), ("cut.json", "{\"provider_schemas\": {")]);
    assert_refused(project.run(&["check", "absent"]), "absent");
    assert_refused(project.run(&["check", "notes"]), "notes");
    assert_refused(project.run(&["check", "--schema", "cut.json"]), "cut.json");
    assert_refused(project.run(&["check", "--var-file", "absent.tfvars"]), "absent.tfvars");
    assert_refused(project.run(&["check", "--var-file", "notes"]), "regular file");
    project.write("tfshape.toml", "[severity]\nno-such-code = \"off\"\n");
    assert_refused(project.run(&["check"]), "no-such-code");
}

#[test]
fn copies_and_ignored_folders_are_not_walked() {
    let project = Project::new(&[("main.tf", MENDED), (".gitignore", "build/\n")]);
    project.write("tfshape.toml", as_on_windows("exclude = [\n  \"legacy/\",\n]\n"));
    for folder in [".terraform/modules/a", ".terragrunt-cache/a", "build/a", "legacy/a"] {
        project.write(format!("{folder}/main.tf"), BROKEN);
        project.write(format!("{folder}/tfshape.toml"), "whoever reads this fails");
    }
    assert_eq!(project.run(&["check"]).expect_status(0).stdout, "Found no problems in 1 module.\n");
}

#[test]
fn an_installed_module_is_passed_over_with_a_warning_if_nothing_else_is_named() {
    let copy = ".terraform/modules/a/main.tf";
    let project = Project::new(&[("main.tf", MENDED), (copy, BROKEN)]);
    for command in ["check", "fix"] {
        for path in [".terraform", ".terraform/modules/a", copy] {
            let warning = project.run(&[command, path]).expect_status(0).stderr;
            assert!(warning.contains("`terraform init` installs"), "{warning}");
        }
        assert_eq!(
            project.run(&[command, copy, "main.tf"]).expect_status(0).stdout,
            "Found no problems in 1 module.\n"
        );
    }
}

#[test]
fn a_named_value_file_is_reported_beside_a_named_file() {
    let project = Project::new(&[("main.tf", "variable \"a\" {\n  type = number\n}\n"), ("prod.tfvars", "a = []\n")]);
    let found = project.check(&["main.tf", "--var-file", "prod.tfvars"]);
    assert_eq!(briefs(&found), ["prod.tfvars:1 error type-mismatch"]);
}

#[test]
fn names_are_relative_to_the_working_folder_or_absolute() {
    let project = Project::new(&[("a b/main.tf", BROKEN), ("other/main.tf", MENDED)]);
    let inside = std::path::Path::new("a b").join("main.tf");
    let report = project.run(&["check", "--format", "json"]).json();
    assert_eq!(report["diagnostics"][0]["range"]["filename"], inside.to_str().unwrap());

    let mut command = project.command();
    command.current_dir(project.path("other")).args(["check", "--format", "json", "../a b"]);
    let name = std::path::PathBuf::from(&crate::Run::of(&mut command).diagnostics()[0].range.filename);
    assert!(name.is_absolute() && name.ends_with(inside), "{name:?}");
}

#[test]
fn a_file_is_checked_with_its_module_and_reported_alone() {
    let reader = "output \"b\" {\n  value = [terraform_data.a.id, var.absent]\n}\n";
    let project = Project::new(&[("main.tf", BROKEN), ("outputs.tf", reader)]);
    assert_eq!(briefs(&project.check(&["outputs.tf"])), ["outputs.tf:2 error undeclared-reference"]);
}

#[test]
fn a_file_that_is_not_utf8_does_not_stop_the_others() {
    let project = Project::main("output \"a\" {\n  value = uper(\"a\")\n}\n");
    project.write("latin.tf", b"locals {\n  a = \"caf\xe9\"\n}\n");
    assert_eq!(briefs(&project.check(&[])), ["latin.tf:1 error unreadable-file", "main.tf:2 error unknown-function"]);
    assert!(project.run(&["check"]).stdout.contains("`latin.tf` cannot be read: line 2 is not UTF-8 text"));
}

/// Files that are not UTF-8, and whether Terraform rejects each.
const ENCODED: [(&str, &[u8], bool); 9] = [
    ("a.tf", b"# caf\xe9\n", false),
    ("a.tf", b"# caf\xe9\nlocals {\n  a = \"\xef\xbf\xbd\"\n}\n", false),
    ("a.tf", b"locals {\n  a = \"\xed\xa0\x80\"\n}\n", false),
    ("a.tf", b"locals {\n  a = <<E\ncaf\xe9 noir\nE\n}\n", true),
    ("a.tf", b"\xff\xfe#\0\n\0", true),
    ("a.tf.json", b"{\"locals\": {\"a\": \"caf\xe9\"}}", false),
    ("a.tf.json", b"\xff\xfe{\0}\0", true),
    ("sample.tfvars", b"a = \"caf\xe9\"\n", false),
    ("a.tftest.hcl", b"variables {\n  a = \"caf\xe9\"\n}\n", true),
];

fn with_file(path: &str, bytes: &[u8]) -> Project {
    let project = Project::main("");
    project.write(path, bytes);
    project
}

#[test]
fn a_file_that_is_not_utf8_is_an_error_only_if_terraform_rejects_it() {
    for (path, bytes, is_rejected) in ENCODED {
        let severity = if is_rejected { Some("error") } else { path.ends_with(".tfvars").then_some("warning") };
        let wanted = Vec::from_iter(severity.map(|severity| format!("{path}:1 {severity} unreadable-file")));
        assert_eq!(briefs(&with_file(path, bytes).check(&[])), wanted, "{}", bytes.escape_ascii());
    }
    assert!(with_file("terraform.tfvars", b"a = \"caf\xe9\"\n").check(&[])[0].is_error());
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn terraform_rejects_the_same_encodings() {
    for (path, bytes, is_rejected) in ENCODED {
        let run = with_file(path, bytes).terraform(&["validate", "-json"]);
        assert_eq!(run.status == 1, is_rejected, "{}: {run}", bytes.escape_ascii());
    }
}

#[cfg(unix)]
#[test]
fn the_lock_that_emacs_puts_beside_a_value_file_is_no_value_file() {
    let project = Project::main(MENDED);
    std::os::unix::fs::symlink("user@host.1", project.path(".#prod.tfvars")).unwrap();
    assert_eq!(project.check(&[]), []);
}

#[test]
fn the_way_that_a_file_is_saved_moves_no_diagnostic() {
    let places = |text: &str| {
        let diagnostics = Project::main(text).check(&[]);
        diagnostics.iter().map(|it| (it.brief(), it.range.start.column, it.range.end.column)).collect::<Vec<_>>()
    };
    let clean = format!("nonsense = 1\n{BROKEN}");
    assert_eq!(places(&clean).len(), 2);
    for saved in [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), clean.trim_end().to_owned()] {
        assert_eq!(places(&saved), places(&clean), "{saved:?}");
    }
}

#[test]
fn colour_follows_the_environment() {
    let project = Project::main(BROKEN);
    let has_colour = |settings: &[(&str, &str)]| {
        crate::Run::of(project.command().arg("check").envs(settings.iter().copied())).stdout.contains('\u{1b}')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_silent_and_keeps_the_exit_status() {
    let project = Project::new(&[("main.tf", BROKEN), ("untidy.tf", "locals  {}\n")]);
    for (arguments, status) in [
        (&["check"][..], 1),
        (&["fix", "--diff"], 0),
        (&["fmt", "--check", "--diff"], 1),
        (&["schema", "random_pet"], 0),
        (&["explain"], 0),
        (&["completions", "zsh"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command().args(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}");
        assert!(!String::from_utf8_lossy(&output.stderr).contains("error"), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = Project::main(MENDED).command().arg("check").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write to standard output"), "{output:?}");
}

#[test]
fn the_report_on_one_long_line_grows_with_its_diagnostics() {
    let size = |count: usize| {
        let reads: Vec<String> = (0..count).map(|n| format!("var.absent_{n:05}")).collect();
        let project = Project::main(&format!("output \"a\" {{\n  value = [{}]\n}}\n", reads.join(", ")));
        let run = project.run(&["check", "--format", "json"]);
        assert_eq!(run.diagnostics().len(), count);
        assert_eq!(run.stderr, "", "no progress bar in a pipe");
        run.stdout.len()
    };
    assert!(size(1000) < 11 * size(100));
}

#[test]
fn the_server_takes_the_flags_of_terraform_ls_but_no_port() {
    let project = Project::new(&[]);
    for arguments in
        [&[][..], &["--stdio"], &["serve"], &["serve", "--stdio"], &["serve", "-log-file", "x", "-req-concurrency=2"]]
    {
        let request = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}"#;
        let mut server =
            project.command().args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, mut answer) = (server.stdin.take().unwrap(), [0; 14]);
        std::io::Write::write_all(&mut input, format!("Content-Length: {}\r\n\r\n{request}", request.len()).as_bytes())
            .unwrap();
        std::io::Read::read_exact(server.stdout.as_mut().unwrap(), &mut answer).unwrap();
        assert_eq!(&answer, b"Content-Length", "{arguments:?}");
        drop(input);
        server.wait_with_output().unwrap();
    }
    assert_refused(project.run(&["serve", "-port", "7000"]), "-port");
}

#[test]
fn a_flag_in_terraforms_spelling_is_answered_with_ours() {
    let project = Project::new(&[]);
    for (arguments, advice) in [
        (&["fmt", "-check", "-diff"][..], "write `--check` in place of `-check`; write `--diff` in place of `-diff`"),
        (&["preview", "-var=password=hunter2"], "write `--var` in place of `-var`"),
        (&["fmt", "-recursive", "."], "leave out `-recursive`"),
        (&["fmt", "-write=false"], "`--check`"),
        (&["check", "-json"], "`--format json`"),
        (&["fix", "-var-file=a.tfvars"], "`--var-file`"),
    ] {
        assert_refused(project.run(arguments), advice);
    }
    assert!(project.run(&["fmt", "-json"]).expect_status(2).stderr.contains("Usage:"));
}

#[test]
fn help_version_and_completions_name_the_product() {
    let project = Project::new(&[]);
    assert_eq!(project.run(&["--version"]).stdout.trim(), concat!("tfshape ", env!("CARGO_PKG_VERSION")));
    assert!(project.run(&["--help"]).expect_status(0).stdout.contains("upgrade"));
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(project.run(&["completions", shell]).expect_status(0).stdout.contains("deny-warnings"), "{shell}");
    }
    project.run(&["chekc"]).expect_status(2);
}
