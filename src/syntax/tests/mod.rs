mod formatting;
mod invariants;
mod json;
mod limits;
mod native;
mod outline;
mod properties;
mod recovery;

use std::path::Path;

use super::SourceFile;

fn parse_as(name: &str, text: &str) -> SourceFile {
    let file = SourceFile::parse(Path::new(name).into(), text.into());
    invariants::check_tree(&file);
    file
}

fn parse(text: &str) -> SourceFile {
    parse_as("main.tf", text)
}

fn summaries(file: &SourceFile) -> Vec<&str> {
    file.errors.iter().map(|error| error.summary.as_str()).collect()
}
