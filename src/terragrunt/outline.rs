//! What must be known of a unit or a stack before any module is analysed. It holds no span, so most edits leave it.

use super::config::{self, Config};
use super::generate::{Generated, Generator};
use super::run::{Outputs, Run};
use super::source::Source;
use super::stack::{self, Members};
use super::{Host, STACK_FILE, Seat};
use crate::diagnostic::{FilePath, Location};
use crate::syntax::Name;

#[derive(Debug, PartialEq)]
pub struct Outline {
    /// The files of Terragrunt's that it reads, with its own first.
    pub files: Vec<FilePath>,
    /// Those of them that it includes.
    pub included: Vec<FilePath>,
    /// The other files that it looks for.
    pub data: Vec<FilePath>,
    /// Those of them that it renders.
    pub templates: Vec<FilePath>,
    /// The files of values that it passes by their absolute paths.
    pub value_files: Vec<FilePath>,
    pub source: Source,
    pub generated: Vec<Generated>,
    /// The files of the module that it deletes, and the patterns of those that it does not copy.
    pub removed: Vec<Name>,
    pub excluded: Vec<Name>,
    /// It may put any other code into its module.
    pub adds_unknown_code: bool,
    /// It has an `expansion` or an `autoinclude`, which are not read.
    pub skips_blocks: bool,
    /// Programs run before Terraform does, and may write files.
    pub runs_hooks: bool,
    /// The units that it waits for.
    pub awaited: Vec<FilePath>,
    /// The units whose outputs it may read.
    pub read: Vec<FilePath>,
    pub members: Members,
}

impl Outline {
    pub fn of(seat: &Seat, host: &dyn Host) -> Self {
        let run = Run::new(seat, host, Outputs::Unknown);
        let is_stack = seat.key.ends_with(STACK_FILE);
        let members = if is_stack { stack::evaluate(&run) } else { Members::default() };
        let config = (!is_stack).then(|| config::evaluate(&run, &seat.key)).flatten();
        let gathered = run.gathered.into_inner();
        let written = config.as_ref().and_then(|it| it.source.as_ref()).map(|it| it.source.clone());
        let is_open = config.as_ref().is_none_or(|it| it.is_open);
        let data = gathered.asked.into_iter().filter(|path| !gathered.sheets.contains_key(path));
        Self {
            data: data.collect(),
            templates: gathered.templates.into_iter().collect(),
            value_files: config.iter().flat_map(|it| it.passing.files()).map(|it| seat.original(&it)).collect(),
            skips_blocks: gathered.skips_blocks,
            runs_hooks: config.iter().any(|it| !it.passing.hooks.is_empty()),
            files: gathered.sheets.keys().cloned().collect(),
            included: config.iter().flat_map(|it| it.included.clone()).collect(),
            source: written.unwrap_or(if is_stack { Source::Unknown(None) } else { Source::Own }),
            generated: config.iter().flat_map(Config::generated).collect(),
            removed: config.iter().flat_map(|it| it.generators.values()).filter_map(Generator::removed).collect(),
            excluded: config.iter().flat_map(|it| it.excluded.clone()).collect(),
            adds_unknown_code: is_open || config.iter().any(|it| it.generates_more || it.passing.may_add_code()),
            awaited: config.iter().flat_map(Config::all_awaited).map(|(unit, _)| unit).collect(),
            read: gathered.units.into_iter().collect(),
            members,
        }
    }
}

impl Config {
    pub fn generated(&self) -> Vec<Generated> {
        let of_state = self.state.as_ref().and_then(|state| state.generator());
        self.generators.values().chain(&of_state).filter_map(Generator::generated).collect()
    }

    pub fn all_awaited(&self) -> impl Iterator<Item = (FilePath, Location)> {
        let enabled = self.dependencies.values().filter(|it| it.is_enabled() == Some(true));
        enabled.filter_map(|it| Some((it.unit.clone()?, it.location()))).chain(self.awaited.iter().cloned())
    }
}
