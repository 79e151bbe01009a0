//! Each kind of file, as editors really save it.

use crate::*;

/// Each has one mistake or setting that shows in the result.
const FILES: [(&str, &str); 5] = [
    ("main.tf", "variable \"name\" {\n  type = number\n}\noutput \"a\" {\n  value = var.name.id # note\n}\n"),
    ("text.tf", "locals {\n  doc = yamldecode(<<-EOT\n    name: 1\n  EOT\n  )\n  b = local.doc.name + []\n}\n"),
    ("terraform.tfvars", "# note\nname = [\n  1,\n]\n"),
    ("more.tf.json", "{\n  \"output\": {\n    \"b\": { \"value\": \"${var.name}${var.other}\" }\n  }\n}\n"),
    ("tfshape.toml", "# note\n[severity]\n  undeclared-reference = \"warning\"\n"),
];

fn found(save: fn(&str) -> String) -> Vec<String> {
    let project = Project::new(&[]);
    FILES.iter().for_each(|(path, text)| project.write(path, save(text)));
    project.check(&[]).iter().map(Diagnostic::brief).collect()
}

#[test]
fn line_endings_marks_tabs_and_accents_change_no_result() {
    let expected = [
        "main.tf:5 error unknown-attribute",
        "more.tf.json:3 warning undeclared-reference",
        "terraform.tfvars:2 error type-mismatch",
        "text.tf:6 error type-mismatch",
    ];
    let ways: [fn(&str) -> String; 7] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("  ", "\t"),
        |text| text.replace("name", "námé").replace("note", "注"),
        |text| text.replace("name", "na\u{301}me"),
        |text| text.trim_end().to_owned(),
    ];
    for save in ways {
        assert_eq!(found(save), expected, "{:?}", save(FILES[0].1));
    }
}
