//! `tfshape.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::Error;
use super::globs::{Pattern, files_matching};
use super::paths::{folder_of, real_file};
use crate::diagnostic::wording::{did_you_mean, nearest};
use crate::diagnostic::{Code, FilePath, Severity};
use crate::limits::FILE_BYTES;
use crate::providers::plain_file;
use crate::syntax::decode;

pub const FILE_NAME: &str = "tfshape.toml";

#[derive(Debug, Default)]
pub struct Config {
    pub dir: PathBuf,
    pub schema_files: Vec<PathBuf>,
    pub var_files: Vec<FilePath>,
    pub environments: Vec<ConfiguredEnvironment>,
    /// Nothing for a code that is off.
    pub severities: BTreeMap<Code, Option<Severity>>,
    excluded: Option<Gitignore>,
    text: Arc<str>,
}

/// An `[environments.NAME]` table.
#[derive(Debug)]
pub struct ConfiguredEnvironment {
    pub name: String,
    /// Nothing for all roots that the files fit.
    pub roots: Option<Vec<Pattern>>,
    pub var_files: Vec<FilePath>,
    pub workspace: Option<String>,
}

impl PartialEq for Config {
    fn eq(&self, other: &Self) -> bool {
        self.dir == other.dir && self.text == other.text
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    schemas: Vec<PathBuf>,
    var_files: Vec<Spanned<String>>,
    environments: BTreeMap<String, WrittenEnvironment>,
    exclude: Vec<Spanned<String>>,
    severity: BTreeMap<Spanned<String>, Level>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenEnvironment {
    roots: Option<Vec<Spanned<String>>>,
    var_files: Vec<Spanned<String>>,
    workspace: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Hint,
    Off,
}

impl Config {
    pub fn read(path: &FilePath) -> Result<Self, Error> {
        let bytes = plain_file::bytes(path, FILE_BYTES).map_err(|error| Error::at(path, error))?;
        Self::parse(path, decode(&bytes).into())
    }

    fn parse(path: &Path, text: Arc<str>) -> Result<Self, Error> {
        let fault = |offset: usize, message: &str| {
            let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
            Error(format!("{}:{line}: {}", path.display(), message.trim().replace('\n', " ")))
        };
        let written: Written =
            toml::from_str(&text).map_err(|error| fault(error.span().unwrap_or_default().start, error.message()))?;

        let mut severities = BTreeMap::new();
        for (name, level) in &written.severity {
            let code = Code::from_name(name.get_ref()).ok_or_else(|| {
                let advice = did_you_mean(&nearest(name.get_ref(), Code::ALL.iter().map(|code| code.name())));
                fault(name.span().start, &format!("unknown diagnostic code `{name}`. {advice}"))
            })?;
            let severity = match level {
                Level::Error => Some(Severity::Error),
                Level::Warning => Some(Severity::Warning),
                Level::Hint => Some(Severity::Hint),
                Level::Off => None,
            };
            severities.insert(code, severity);
        }

        let dir = folder_of(path);
        let mut excluded = GitignoreBuilder::new(dir);
        for pattern in &written.exclude {
            let line = pattern.get_ref().strip_prefix('.').filter(|rest| rest.starts_with('/'));
            let added = excluded.add_line(None, line.unwrap_or(pattern.get_ref()));
            added.map_err(|error| fault(pattern.span().start, &error.to_string()))?;
        }
        let patterns = |written: &[Spanned<String>]| -> Result<Vec<Pattern>, Error> {
            let read =
                |it: &Spanned<String>| Pattern::new(dir, it.get_ref()).map_err(|why| fault(it.span().start, &why));
            written.iter().map(read).collect()
        };
        let mut environments = Vec::new();
        for (name, environment) in written.environments {
            let roots = environment.roots.as_deref().map(patterns).transpose()?;
            let var_files = files_matching(&patterns(&environment.var_files)?);
            environments.push(ConfiguredEnvironment { name, roots, var_files, workspace: environment.workspace });
        }
        Ok(Self {
            dir: dir.to_owned(),
            schema_files: written.schemas.iter().map(|file| real_file(&dir.join(file)).to_path_buf()).collect(),
            var_files: files_matching(&patterns(&written.var_files)?),
            environments,
            severities,
            excluded: Some(excluded.build().map_err(|error| Error::at(path, error))?),
            text,
        })
    }

    pub fn excludes(&self, path: &Path, is_dir: bool) -> bool {
        let excluded = self.excluded.as_ref().filter(|_| path.starts_with(&self.dir));
        excluded.is_some_and(|excluded| excluded.matched_path_or_any_parents(path, is_dir).is_ignore())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Config, Error> {
        Config::parse(Path::new("/repo/tfshape.toml"), text.into())
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        for (text, wanted) in [
            ("\nschema = []", ":2: unknown field `schema`"),
            (
                "[severity]\nunused = \"off\"\nunsued = \"off\"",
                ":3: unknown diagnostic code `unsued`. Did you mean `unused`?",
            ),
            ("[severity]\nunused = \"loud\"", ":2: unknown variant `loud`"),
            ("[environments.a]\nroot = []", ":2: unknown field `root`"),
            ("[environments.a]\nvar-files = [\"{a\"]", ":2: error parsing glob"),
            ("exclude = [\"{a\"]", ":1: error parsing glob '{a'"),
        ] {
            let error = parse(text).unwrap_err().0;
            assert!(error.contains(wanted), "{error}");
        }
    }

    #[test]
    fn a_byte_order_mark_crlf_and_no_final_newline_change_nothing() {
        let config = parse("\u{feff}[severity]\r\nunused = \"off\"").unwrap();
        assert_eq!(config.severities, BTreeMap::from([(Code::Unused, None)]));
    }

    #[test]
    fn exclusions_reach_all_below_a_folder() {
        let config = parse(r#"exclude = ["./legacy", "*.generated.tf"]"#).unwrap();
        assert!(config.excludes(Path::new("/repo/legacy/a/main.tf"), false));
        assert!(config.excludes(Path::new("/repo/a/x.generated.tf"), false));
        assert!(!config.excludes(Path::new("/repo/a/legacy/main.tf"), false));
        assert!(!config.excludes(Path::new("/elsewhere/x.generated.tf"), false));
    }
}
