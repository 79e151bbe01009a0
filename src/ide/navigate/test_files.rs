//! The names in test files. Each `run` block may test another module, and some variables serve them all.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::subject::Subject;
use crate::analysis::{Target, free_uses};
use crate::diagnostic::{Span, normalise};
use crate::ide::place;
use crate::ide::{Document, Workspace};
use crate::syntax::{Block, Body, Name, SourceFile};

/// A name in a test file that belongs to the module in `dir`.
pub struct Mention {
    pub dir: PathBuf,
    pub target: Target,
    pub span: Span,
    /// From the root to the name.
    pub whole: Span,
    /// It is a variable of the whole file, which the modules of other runs take too.
    pub is_shared: bool,
}

/// The folder that a `run` block's `module` names. That of a registry module does not exist.
pub fn module_of_run(root: &Path, run: &Block) -> Option<PathBuf> {
    let source = run.body.blocks_of("module").next()?.body.attribute("source")?.value.as_string()?;
    Some(normalise(&root.join(source.as_str())))
}

/// The folder of the module that each `run` block tests, by the run's name.
pub fn runs<'a>(root: &Path, file: &'a SourceFile) -> indexmap::IndexMap<&'a Name, PathBuf> {
    let tested = |run: &'a Arc<Block>| Some((run.label(0)?, module_of_run(root, run).unwrap_or(root.to_path_buf())));
    file.body.blocks_of("run").filter_map(tested).collect()
}

/// `root` is the folder of the module that the tests belong to.
pub fn mentions(workspace: &dyn Workspace, root: &Path, file: &SourceFile) -> Vec<Mention> {
    let runs = runs(root, file);
    let dirs: indexmap::IndexSet<&Path> =
        runs.values().map(PathBuf::as_path).chain(runs.is_empty().then_some(root)).collect();
    let modules: Vec<_> = dirs.iter().filter_map(|dir| workspace.analysis(dir)).collect();
    let mut found = Vec::new();
    let mut add = |run: Option<&PathBuf>, target: Target, span: Span, whole: Span| {
        let takers: Vec<&Path> = match &target {
            Target::Variable(name) => {
                let modules = modules.iter().map(|analysis| &analysis.inputs.module);
                modules.filter(|module| module.variables.contains_key(name)).map(|module| &*module.dir).collect()
            }
            _ => Vec::new(),
        };
        let owners = match run {
            Some(dir) if takers.is_empty() || takers.contains(&dir.as_path()) => vec![dir.as_path()],
            _ if takers.is_empty() => dirs.iter().copied().collect(),
            _ => takers.clone(),
        };
        let is_shared = takers.len() > 1 && owners.len() > 1;
        found.extend(owners.iter().map(|dir| Mention {
            dir: dir.into(),
            target: target.clone(),
            span,
            whole,
            is_shared,
        }));
    };
    for block in file.body.blocks() {
        let run = block.label(0).filter(|_| block.kind.name == "run").and_then(|name| runs.get(name));
        if let ("variable", Some(label)) = (block.kind.name.as_str(), block.labels.first()) {
            add(None, Target::Variable(label.name.clone()), label.span, label.span);
        }
        let assignments = std::iter::once(block).chain(block.body.blocks()).filter(|it| it.kind.name == "variables");
        for name in assignments.flat_map(|variables| variables.body.attributes()).map(|attribute| &attribute.name) {
            add(run, Target::Variable(name.name.clone()), name.span, name.span);
        }
        read_references(&block.body, &runs, run, &mut add);
    }
    found
}

fn read_references(
    body: &Body,
    runs: &indexmap::IndexMap<&Name, PathBuf>,
    run: Option<&PathBuf>,
    add: &mut impl FnMut(Option<&PathBuf>, Target, Span, Span),
) {
    for found in body.attributes().flat_map(|argument| free_uses(&argument.value)) {
        let whole = |name: Span| found.root_span.cover(name);
        let key = |position: usize| found.steps.get(position).and_then(place::step_key);
        let named = match found.root.as_str() {
            "run" => key(0)
                .and_then(|(name, _)| runs.get(name))
                .zip(key(1))
                .map(|(dir, (output, span))| (Some(dir), Target::Output(output.clone()), span)),
            "output" => found.name(0).map(|output| (run, Target::Output(output.name.clone()), output.span)),
            _ => found.spelt().map(|spelt| (run, spelt.target, spelt.name.span)),
        };
        // Outside a run, only variables can be read.
        if let Some((dir, target, span)) =
            named.filter(|(dir, it, _)| dir.is_some() || matches!(it, Target::Variable(_)))
        {
            add(dir, target, span, whole(span));
        }
    }
    body.blocks().for_each(|block| read_references(&block.body, runs, run, add));
}

pub fn subject_at(document: Document<'_>, offset: u32) -> Option<Subject> {
    let root = &document.analysis?.inputs.module.dir;
    let mut here = mentions(document.workspace, root, document.file).into_iter().filter(|it| it.span.touches(offset));
    here.find_map(|mention| {
        let module = document.workspace.analysis(&mention.dir)?.inputs.module.clone();
        super::subject::definition(&module, &mention.target)?;
        Some(Subject { span: mention.span, module, target: mention.target })
    })
}
