//! Workflow commands, which GitHub Actions turns into annotations.

use std::io::{self, Write};

use super::Report;
use super::range::FileRange;
use crate::cli::terminal::printable;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for entry in &report.entries {
        let FileRange { filename, start, end } = &entry.range;
        let file = property(&filename.replace(std::path::MAIN_SEPARATOR, "/"));
        write!(out, "::{} file={file},line={},endLine={}", entry.level(), start.line, end.line)?;
        // GitHub takes columns only within one line.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        writeln!(out, ",title={}::{}", property(&format!("tfshape {}", entry.code)), data(&entry.message()))?;
    }
    match report.unchecked().join("\n") {
        unchecked if unchecked.is_empty() => Ok(()),
        unchecked => writeln!(out, "::notice title=tfshape coverage::{}", data(&unchecked)),
    }
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_start_a_command_or_a_property() {
        assert_eq!(data("100%\r\n::error::x\u{1b}"), "100%25%0D%0A::error::x␛");
        assert_eq!(property("a,line=1::b"), "a%2Cline=1%3A%3Ab");
    }
}
