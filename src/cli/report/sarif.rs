//! SARIF 2.1.0.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::range::FileRange;
use super::{Entry, Fix, Report};
use crate::cli::explain;
use crate::diagnostic::Code;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let codes: BTreeSet<Code> = report.entries.iter().map(|entry| entry.code).collect();
    let rules = codes.into_iter().map(|code| {
        json!({
            "id": code.name(),
            "shortDescription": { "text": without_placeholders(explain::meaning(code)) },
            "help": { "text": without_placeholders(&explain::explanation(code)) },
        })
    });
    let mut document = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": { "name": "tfshape", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) },
            },
            "columnKind": "utf16CodeUnits",
        }],
    });
    document["runs"][0]["results"] = report.entries.iter().map(result).collect();
    let unchecked = report.unchecked().join("\n");
    if !unchecked.is_empty() {
        let notices = [json!({ "level": "warning", "message": message(&unchecked) })];
        document["runs"][0]["invocations"] =
            json!([{ "executionSuccessful": true, "toolExecutionNotifications": notices }]);
    }
    super::write_json(out, &document)
}

fn result(entry: &Entry) -> Value {
    let related = entry.related.iter().enumerate().map(|(id, related)| {
        json!({ "id": id, "message": message(&related.message), "physicalLocation": location(&related.range) })
    });
    let fixes = entry.fixes.iter().filter(|fix| !fix.edits.is_empty()).map(fix);
    json!({
        "ruleId": entry.code.name(),
        "level": entry.level(),
        "message": message(&entry.message()),
        "locations": [{ "physicalLocation": location(&entry.range) }],
        "relatedLocations": Value::from_iter(related),
        "fixes": Value::from_iter(fixes),
    })
}

fn fix(fix: &Fix) -> Value {
    let mut by_file = BTreeMap::<&str, Vec<Value>>::new();
    for (range, text) in &fix.edits {
        let replacement = json!({ "deletedRegion": region(range), "insertedContent": { "text": text } });
        by_file.entry(&range.filename).or_default().push(replacement);
    }
    let changes = by_file
        .into_iter()
        .map(|(file, replacements)| json!({ "artifactLocation": { "uri": uri(file) }, "replacements": replacements }));
    json!({ "description": message(&fix.title), "artifactChanges": Value::from_iter(changes) })
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link, which users' text must not be able to make.
fn message(text: &str) -> Value {
    let text = without_placeholders(text);
    if text.contains("](") {
        return json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") });
    }
    json!({ "text": text })
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn location(range: &FileRange) -> Value {
    json!({ "artifactLocation": { "uri": uri(&range.filename) }, "region": region(range) })
}

fn region(FileRange { start, end, .. }: &FileRange) -> Value {
    json!({
        "startLine": start.line,
        "startColumn": start.utf16_column,
        "endLine": end.line,
        "endColumn": end.utf16_column,
    })
}

fn uri(filename: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let path = filename.replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(&path, RESERVED).to_string();
    if Path::new(filename).is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
