use serde_json::{Value, json};

use crate::support::Project;
use crate::{BROKEN, MENDED};

const UNDECLARED: &str = "output \"é\" {\n  value = \"e\u{301}😀${var.b}\"\n}\n";

#[test]
fn text_shows_the_place_the_source_and_the_fix() {
    let text = Project::main(BROKEN).run(&["check"]).stdout;
    for part in [
        "error[block-as-argument]: ",
        "--> main.tf:2:3\n",
        "2 |   lifecycle = {\n",
        "= fix: ",
        "`tfshape fix` mends 1.",
    ] {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn json_has_the_fields_of_terraform_validate() {
    let mut report = Project::main(UNDECLARED).run(&["check", "--format", "json"]).json();
    let diagnostic = report["diagnostics"][0].take();
    assert_eq!(report.as_object_mut().unwrap().remove("coverage").unwrap()["gaps"], json!([]));
    assert_eq!(
        report,
        json!({ "format_version": "1.0", "valid": false, "error_count": 1, "warning_count": 0, "diagnostics": [null] })
    );
    let fields: Vec<&String> = diagnostic.as_object().unwrap().keys().collect();
    assert_eq!(fields, ["severity", "code", "summary", "detail", "range", "snippet", "fixes"]);
    assert_eq!(diagnostic["range"]["end"], json!({ "line": 2, "column": 21, "byte": 39 }));
    assert_eq!(diagnostic["snippet"]["context"], "output \"é\"");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn json_places_a_diagnostic_as_terraform_does() {
    let project = Project::main(&UNDECLARED.replace("var.b", "absent()"));
    let ours = &project.run(&["check", "--format", "json"]).json()["diagnostics"][0];
    let theirs = &project.terraform(&["validate", "-json"]).json()["diagnostics"][0];
    assert_eq!((&ours["range"], &ours["snippet"]), (&theirs["range"], &theirs["snippet"]));
}

#[test]
fn the_edits_in_json_give_what_fix_writes() {
    let mut text = BROKEN.to_owned();
    for edit in Project::main(BROKEN).check(&[])[0].fixes[0].edits.iter().rev() {
        text.replace_range(edit.range.start.byte..edit.range.end.byte, &edit.text);
    }
    assert_eq!(text, MENDED);
}

#[test]
fn sarif_has_rules_places_and_fixes() {
    let project = Project::new(&[("a b#/main.tf", BROKEN), ("main.tf", UNDECLARED)]);
    let sarif = project.run(&["check", "--format", "sarif"]).expect_status(1).json();
    assert_eq!(sarif["version"], "2.1.0");
    let run = &sarif["runs"][0];
    let result = |code: &str| -> &Value {
        assert!(run["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|rule| rule["id"] == code));
        run["results"].as_array().unwrap().iter().find(|result| result["ruleId"] == code).unwrap()
    };
    assert_eq!(
        result("block-as-argument")["fixes"][0]["artifactChanges"][0]["artifactLocation"]["uri"],
        "a%20b%23/main.tf"
    );
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    assert_eq!(result("undeclared-reference")["locations"][0]["physicalLocation"]["region"]["endColumn"], 23);

    let clean = Project::main(MENDED).run(&["check", "--format", "sarif"]).expect_status(0).json();
    assert_eq!(clean["runs"][0]["results"], json!([]));
}

#[test]
fn a_github_annotation_is_one_line_with_its_properties_escaped() {
    let text = Project::new(&[("a,b%/main.tf", BROKEN)]).run(&["check", "--format", "github"]).expect_status(1).stdout;
    assert!(text.starts_with("::error file=a%2Cb%25/main.tf,line=2,endLine="), "{text}");
    assert!(text.contains(",title=tfshape block-as-argument::") && text.lines().count() == 1, "{text}");
}

#[test]
fn control_characters_are_never_written_raw() {
    let rule = "condition = var.a == 0\nerror_message = \"\\u001b]0;x\\u0007\\u009b2J\\u202e\\n::error::x\"";
    let main = format!("variable \"a\" {{\nvalidation {{\n{rule}\n}}\n}}\n");
    let project = Project::new(&[("main.tf", &main), ("terraform.tfvars", "a = 1 # \u{1b}[2J\u{9b}\u{7f}\n")]);
    for format in ["text", "json", "sarif", "github"] {
        let text = project.run(&["check", "--format", format]).expect_status(1).stdout;
        assert!(text.contains("2J"), "{text}");
        assert!(!text.contains(|it: char| (it.is_control() && it != '\n') || it == '\u{202e}'), "{text:?}");
        assert!(!text.contains("\n::error::x"), "{text}");
    }
}

#[test]
fn sarif_messages_double_their_braces() {
    let main = "variable \"a\" {\n  type    = object({ b = string })\n  default = 1\n}\n";
    let sarif = Project::main(main).run(&["check", "--format", "sarif"]).json();
    let run = &sarif["runs"][0];
    assert!(run["results"][0]["message"]["text"].as_str().unwrap().contains("`object({{ b = string }})`"), "{sarif}");
    let help = run["tool"]["driver"]["rules"][0]["help"]["text"].as_str().unwrap();
    assert!(help.contains("{{") && !help.replace("{{", "").replace("}}", "").contains(['{', '}']), "{help}");
}
