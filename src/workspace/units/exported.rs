//! The variables that a project's pipelines and scripts set through the environment.

use std::path::Path;

use crate::syntax::Name;
use crate::workspace::outline::Names;
use crate::workspace::read::read_any_text;

/// Files and folders at the top of a project.
const PLACES: [&str; 14] = [
    ".circleci",
    ".devcontainer",
    ".env.example",
    ".envrc",
    ".github",
    ".gitlab-ci.yml",
    "Jenkinsfile",
    "Makefile",
    "Taskfile.yml",
    "atlantis.yaml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "justfile",
    "mise.toml",
];
const MOST_FILES: usize = 500;

pub fn exported_in(project: &Path) -> Names {
    let below = |place: &&str| ignore::WalkBuilder::new(project.join(place)).standard_filters(false).build().flatten();
    let mut names = Names::default();
    for text in PLACES.iter().flat_map(below).take(MOST_FILES).filter_map(|entry| read_any_text(entry.path())) {
        let words = text
            .split("TF_VAR_")
            .skip(1)
            .filter_map(|rest| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next());
        names.extend(words.map(Name::new));
    }
    names
}
