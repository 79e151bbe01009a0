//! The tables and findings of files in a [`Dialect`](super::Dialect), in the form that rules and editors read.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bind::{Binder, Grammar, Searches};
use super::notes::FileNotes;
use super::program::{Placed, Program};
use super::{Analysis, FileTables, Finding, Inputs, analyse};
use crate::diagnostic::{FilePath, Location};
use crate::module::Module;
use crate::syntax::SourceFile;

/// One file, with what its evaluation has noted.
pub struct Sheet {
    pub file: Arc<SourceFile>,
    pub grammar: Grammar,
    pub notes: FileNotes,
}

/// What the files of a dialect have to do with one another, and with a module.
#[derive(Debug)]
pub struct Ties {
    /// Each place that names a path, in order.
    pub paths: Vec<(Location, FilePath)>,
    /// The one that gets the inputs of the first file.
    pub module: Option<Arc<Analysis>>,
}

impl Analysis {
    /// The first of a dialect's files that is named in a stretch of another, such as an `include` block.
    pub fn file_named_in(&self, Location { path, span }: &Location) -> Option<&Arc<SourceFile>> {
        let all = &self.ties.as_ref()?.paths;
        let later = &all[all.partition_point(|(at, _)| (&at.path, at.span.start) < (path, span.start))..];
        let inside = later.iter().take_while(|(at, _)| at.path == *path && at.span.start < span.end);
        // A call comes before those in its arguments.
        inside.filter(|(at, _)| span.contains(at.span)).find_map(|(_, named)| self.file(named))
    }

    /// An analysis whose module is empty, and is known by `key`. It compares the files with their grammars.
    pub fn of_dialect(key: FilePath, sheets: Vec<Sheet>, findings: Vec<Finding>, ties: Ties) -> Self {
        let inputs = Inputs::of(Arc::new(Module::new(key, Vec::new(), false)));
        let files = sheets.iter().map(|sheet| sheet.file.clone()).collect();
        let program = Program::new(&Inputs { test_files: files, ..inputs.clone() });
        let grammars = sheets.iter().map(|sheet| (&sheet.file, sheet.grammar));
        let mut bound = Binder::new(&inputs, &program, &Searches::default()).dialect_files(grammars);
        for (slot, Sheet { mut notes, .. }) in sheets.into_iter().enumerate() {
            notes.bodies.append(&mut bound.part.notes.of(slot).bodies);
            *bound.part.notes.of(slot) = notes;
        }
        let mut seen = FxHashSet::default();
        let all = bound.findings.into_iter().chain(findings);
        let findings = all.filter(|it| seen.insert((it.diagnostic.code, it.diagnostic.location.clone()))).collect();
        let parts = vec![Placed { part: Arc::new(bound.part), shift: 0, reads: Vec::new() }];
        let tables = FileTables::of_parts(&parts, program.files.len());
        Self { findings, program, parts, tables, ties: Some(ties), ..analyse(inputs, &|_| None) }
    }
}
