//! Terragrunt's files in the editor. A file that several units read is asked about in each of them.

mod hover;
mod navigate;
mod origin;
mod uses;

use std::sync::Arc;

pub use self::hover::{explain, write_values};
pub use self::navigate::{definitions, links, occurrences, subject_at, written_for};
pub use self::uses::{add_uses, check_rename};
use super::Workspace;
use super::place::Analysed;
use crate::analysis::Analysis;
use crate::diagnostic::{FilePath, Span};
use crate::syntax::{Block, SourceFile};
use crate::terragrunt::{Link, Meaning, Unit};
use crate::types::Value;

/// Each unit that reads a file, with the path that it knows the file by. The file's own comes first.
fn units_reading<'w>(
    workspace: &'w dyn Workspace,
    file: &FilePath,
) -> impl Iterator<Item = (Arc<Unit>, FilePath)> + use<'w> {
    workspace.readers(file).into_iter().filter_map(|(key, path)| Some((workspace.unit_at(&key)?, path)))
}

/// A file as one unit reads it.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub unit: &'a Unit,
    pub file: &'a Arc<SourceFile>,
}

impl<'a> Reading<'a> {
    pub fn of(unit: &'a Unit, path: &FilePath) -> Option<Self> {
        Some(Self { unit, file: unit.analysis.file(path)? })
    }

    fn all(unit: &'a Unit) -> impl Iterator<Item = Self> {
        unit.analysis.files().map(move |file| Self { unit, file })
    }

    /// The unit's own file, and those that it includes.
    fn merged(unit: &'a Unit) -> Vec<Self> {
        let Some(own) = Self::of(unit, &unit.seat.original(&unit.seat.key)) else { return Vec::new() };
        let included = own.file.body.blocks_of("include").filter_map(|block| own.file_named_in(block.span));
        std::iter::once(own).chain(included).collect()
    }

    /// The blocks of a kind that the file can name: its own, and then those that are merged with them.
    pub fn blocks(self, kind: &'a str) -> impl Iterator<Item = (Self, &'a Arc<Block>)> {
        let mut merged = Self::merged(self.unit);
        if !merged.iter().any(|other| other.file.path == self.file.path) {
            merged.clear();
        }
        merged.retain(|other| other.file.path != self.file.path);
        let files = std::iter::once(self).chain(merged);
        files.flat_map(move |reading| reading.file.body.blocks_of(kind).map(move |block| (reading, block)))
    }

    fn links(self) -> &'a [Link] {
        let (all, path) = (&self.unit.links, &self.file.path);
        &all[all.partition_point(|it| it.at.path < *path)..all.partition_point(|it| it.at.path <= *path)]
    }

    fn links_in(self, span: Span) -> impl Iterator<Item = &'a Link> {
        let later = &self.links()[self.links().partition_point(|link| link.at.span.start < span.start)..];
        later.iter().take_while(move |it| it.at.span.start < span.end).filter(move |it| span.contains(it.at.span))
    }

    /// The innermost one.
    fn link_at(self, offset: u32) -> Option<&'a Link> {
        self.links().iter().filter(|link| link.at.span.touches(offset)).min_by_key(|link| link.at.span.len())
    }

    pub fn value(self, span: Span) -> Option<&'a Value> {
        Analysed::new(&self.unit.analysis, self.file)?.tables.value(span)
    }

    /// The file that an `include` block or a call of `read_terragrunt_config` reads.
    fn file_named_in(self, span: Span) -> Option<Self> {
        Some(Self { file: self.unit.analysis.file_named_in(&self.file.location(span))?, ..self })
    }

    /// The module whose outputs a `dependency` yields.
    pub fn dependency(self, workspace: &dyn Workspace, name: &str) -> Option<Arc<Analysis>> {
        let named = self.blocks("dependency").filter(|(_, block)| block.label(0).is_some_and(|it| it == name));
        let key = named.flat_map(|(reading, block)| reading.links_in(block.span)).find_map(|it| match &it.meaning {
            Meaning::Unit(key) => Some(key),
            _ => None,
        });
        workspace.unit_at(key?)?.module.clone()
    }
}
