//! Terragrunt's files. A unit is a caller that gives a root module its inputs, and adds files to it.
//!
//! A unit is evaluated twice. Its [`Outline`] needs no module, and tells the workspace how the files hang together.
//! [`Unit::check`] then knows the variables of its module and the outputs of its dependencies.

mod calls;
mod config;
mod crossing;
mod dependencies;
mod frame;
mod generate;
mod inputs;
mod outline;
mod passing;
mod run;
mod sketch;
mod source;
mod stack;
mod unit;
mod usage;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::generate::{Generated, is_generated, is_signed, lies_with_unit};
pub use self::outline::Outline;
pub use self::source::{Certainty, Source};
pub use self::unit::{Link, Meaning, Subject, Unit};
pub use self::variables::is_lack_of_input;
use crate::analysis::{Analysis, free_uses};
use crate::diagnostic::{FilePath, Location, folder_of};
use crate::plan;
use crate::syntax::{Body, Item, SourceFile};
use crate::types::Value;

pub const UNIT_FILE: &str = "terragrunt.hcl";
/// A unit that is not read.
pub const JSON_UNIT_FILE: &str = "terragrunt.hcl.json";
pub const STACK_FILE: &str = "terragrunt.stack.hcl";
/// What a stack writes beside each file that it generates.
const VALUES_FILE: &str = "terragrunt.values.hcl";
/// What a stack's `autoinclude` writes there. It is merged into the unit, and is not read.
const AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.hcl";
pub const CACHE_FOLDER: &str = ".terragrunt-cache";
pub const STACK_FOLDER: &str = ".terragrunt-stack";

/// Whether Terragrunt starts at a file, as at a unit or a stack. Any other file is its own only where one reads it.
pub fn is_start(path: &Path) -> bool {
    path.ends_with(UNIT_FILE) || path.ends_with(STACK_FILE)
}

/// A unit or a stack in one place.
#[derive(Clone, Debug, PartialEq)]
pub struct Seat {
    /// Where Terragrunt finds the file. If a stack generates it, nothing need be there yet.
    pub key: FilePath,
    /// The folders round it that stacks generate, innermost first, each with the one that it is a copy of.
    copies: Vec<(FilePath, FilePath)>,
    /// What its stack gives it.
    values: Option<Value>,
    /// Its stack merges something into it.
    is_extended: bool,
    /// Otherwise it is run only as a copy, somewhere else, so its paths tell nothing.
    pub is_placed: bool,
    /// The block of the user's stack that brings it in, if it is copied from a remote source.
    pub brought_by: Option<Location>,
}

impl Seat {
    /// A file where it is written. `is_module` says that Terraform's files lie beside it.
    pub fn of(file: &SourceFile, is_module: bool, host: &dyn Host) -> Self {
        let has = |kind| file.body.blocks_of(kind).next().is_some();
        let has_source = file.body.blocks_of("terraform").any(|block| block.body.attribute("source").is_some());
        let writes_module =
            file.body.blocks_of("generate").any(|block| generate::has_substance(file.slice(block.span)));
        let can_run = is_module || has_source || writes_module || has("include") || file.path.ends_with(STACK_FILE);
        let lacks_values = file.text.contains("values")
            && reads_values(&file.body)
            && host.presence(&file.path.with_file_name(VALUES_FILE)) == Presence::Absent;
        let is_placed = can_run && !lacks_values;
        Self {
            key: file.path.clone(),
            copies: Vec::new(),
            values: None,
            is_extended: false,
            is_placed,
            brought_by: None,
        }
    }

    pub fn dir(&self) -> &Path {
        folder_of(&self.key)
    }

    /// Where the user writes what Terragrunt finds at a path.
    pub fn original(&self, path: &Path) -> FilePath {
        let copied = |(copy, original): &(FilePath, FilePath)| {
            let below = path.strip_prefix(copy).ok().filter(|below| !below.starts_with(STACK_FOLDER))?;
            Some(original.components().chain(below.components()).collect::<PathBuf>())
        };
        self.copies.iter().find_map(copied).map_or_else(|| path.into(), FilePath::from)
    }

    /// Whether it is a copy of a stack that it lies in.
    pub fn is_recursive(&self) -> bool {
        let is_outer = |own: &FilePath| self.copies[1..].iter().any(|(_, original)| original == own);
        self.key.ends_with(STACK_FILE) && self.copies.first().is_some_and(|(_, own)| is_outer(own))
    }

    /// How many stacks it lies in.
    pub fn depth(&self) -> usize {
        self.copies.len()
    }
}

fn reads_values(body: &Body) -> bool {
    body.items.iter().any(|item| match item {
        Item::Attribute(argument) => free_uses(&argument.value).iter().any(|found| found.root == "values"),
        Item::Block(block) => reads_values(&block.body),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    File,
    Folder,
    Absent,
}

/// What a unit may learn of its project. Paths are absolute and normal.
pub trait Host {
    /// For the functions that read files.
    fn data(&self) -> &dyn plan::Host;

    /// Nothing for a file that cannot or may not be read.
    fn source(&self, path: &FilePath) -> Option<Arc<SourceFile>>;

    fn presence(&self, path: &Path) -> Presence;

    /// Whether an absent file is absent for everybody: git does not ignore it, and no tool is to put it there.
    fn is_missing(&self, path: &Path) -> bool;

    fn repository(&self, dir: &Path) -> Option<FilePath>;

    /// Whether the project's scripts or pipelines name the `TF_VAR_` variable of a variable.
    fn is_exported(&self, variable: &str) -> bool;

    /// The folder that `tfshape fetch` has got for a remote source.
    fn fetched(&self, address: &str) -> Option<FilePath>;

    /// The module that another unit runs, if it is certain.
    fn module_of(&self, unit: &Path) -> Option<Arc<Analysis>>;
}
