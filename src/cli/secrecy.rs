//! The secrets of files that are shown outside a report: in a diff, or with their syntax errors.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::diagnostic::FilePath;
use crate::secrets::Secrets;
use crate::workspace::{Batch, Checked};

/// What `keep` makes of each file's secrets, once for each module that holds the file with that text. A file that no
/// module holds, or whose module cannot be checked, is judged by its text alone.
pub fn of_files<T: Send>(
    batch: Option<&Batch>,
    texts: &FxHashMap<FilePath, Arc<str>>,
    keep: impl Fn(&Secrets, &FilePath) -> T + Sync,
) -> FxHashMap<FilePath, Vec<T>> {
    let text_of = |path: &Path| texts.get(path).cloned();
    let of_analysis = |analysis: &Arc<Analysis>| {
        let secrets = Secrets::new(Some(analysis), &text_of);
        let files = analysis.files().chain(analysis.templates().map(|template| &template.source));
        let files = files.filter(|file| texts.get(&file.path) == Some(&file.text));
        let files: Vec<_> = files.collect();
        files.iter().for_each(|file| secrets.adopt(&file.path, batch.and_then(|it| it.shared_mask(&file.path))));
        files.iter().map(|file| (file.path.clone(), keep(&secrets, &file.path))).collect::<Vec<_>>()
    };
    let of_module = |checked: &Checked| checked.analyses().flat_map(of_analysis).collect::<Vec<_>>();
    let mut found: FxHashMap<FilePath, Vec<T>> = FxHashMap::default();
    let modules = batch.filter(|_| !texts.is_empty()).and_then(|batch| batch.check(of_module).ok());
    for (path, kept) in modules.into_iter().flatten().flatten() {
        found.entry(path).or_default().push(kept);
    }
    for path in texts.keys() {
        found.entry(path.clone()).or_insert_with(|| vec![keep(&Secrets::new(None, &text_of), path)]);
    }
    found
}
