//! The tables and findings of files in a [`Dialect`](super::Dialect), in the form that rules and editors read.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bind::{Binder, Grammar, Searches};
use super::notes::FileNotes;
use super::program::{Placed, Program};
use super::{Analysis, FileTables, Finding, Inputs, analyse};
use crate::diagnostic::FilePath;
use crate::module::Module;
use crate::syntax::SourceFile;

/// One file, with what its evaluation has noted.
pub struct Sheet {
    pub file: Arc<SourceFile>,
    pub grammar: Grammar,
    pub notes: FileNotes,
}

impl Analysis {
    /// An analysis whose module is empty, and is known by `key`. It compares the files with their grammars.
    pub fn of_dialect(key: FilePath, sheets: Vec<Sheet>, findings: Vec<Finding>) -> Self {
        let inputs = Inputs {
            module: Arc::new(Module::new(key, Vec::new(), false)),
            providers: Default::default(),
            children: Default::default(),
            value_files: Vec::new(),
            test_files: Vec::new(),
            side_files: Vec::new(),
            is_root: false,
            is_called: false,
            lock: Default::default(),
        };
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
        Self { findings, program, parts, tables, ..analyse(inputs, &|_| None) }
    }
}
