//! Terraform and OpenTofu read one folder differently where it has files that only OpenTofu knows.

use std::path::{Path, PathBuf};

use super::listing::Listing;
use super::paths::name_of;
use crate::syntax::FileKind;

/// A tree with no `.tofu` file is one and the same to both tools, and has Terraform's context alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    OpenTofu,
    Terraform,
}

/// OpenTofu's endings, each with Terraform's that it hides.
const ENDINGS: [(&str, &str); 4] = [
    (".tofu", ".tf"),
    (".tofu.json", ".tf.json"),
    (".tofutest.hcl", ".tftest.hcl"),
    (".tofutest.json", ".tftest.json"),
];

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenTofu => "OpenTofu",
            Self::Terraform => "Terraform",
        }
    }

    /// `exists` tells of the other files in the same folder.
    pub(super) fn reads(self, path: &Path, exists: impl Fn(&Path) -> bool) -> bool {
        match self {
            Self::OpenTofu => {
                !ENDINGS.iter().filter_map(|(tofu, plain)| renamed(path, plain, tofu)).any(|it| exists(&it))
            }
            Self::Terraform => twin_for_terraform(path).is_none(),
        }
    }
}

fn renamed(path: &Path, ending: &str, other: &str) -> Option<PathBuf> {
    Some(path.with_file_name(format!("{}{other}", name_of(path).strip_suffix(ending)?)))
}

/// Nothing unless the file is OpenTofu's own.
fn twin_for_terraform(path: &Path) -> Option<PathBuf> {
    ENDINGS.iter().find_map(|(tofu, plain)| renamed(path, tofu, plain))
}

/// What the files of a folder say of the tools that it is meant for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TofuFiles {
    pub any: bool,
    /// One hides a file that is then there for Terraform alone.
    pub has_twin: bool,
    /// Some configuration is OpenTofu's, and none has a twin: Terraform is not meant to read it.
    pub rule_out_terraform: bool,
}

impl TofuFiles {
    pub(super) fn of(listing: &Listing) -> Self {
        let twins = |kind| listing.of_kind(kind).filter_map(|path| twin_for_terraform(path)).map(|it| listing.has(&it));
        let any_twinned = |kind| twins(kind).reduce(|one, other| one || other);
        let (code, tests) = (any_twinned(FileKind::Config), any_twinned(FileKind::Test));
        Self {
            any: code.or(tests).is_some(),
            has_twin: code == Some(true) || tests == Some(true),
            rule_out_terraform: code == Some(false),
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            any: self.any || other.any,
            has_twin: self.has_twin || other.has_twin,
            rule_out_terraform: self.rule_out_terraform || other.rule_out_terraform,
        }
    }
}
