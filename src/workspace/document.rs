//! A text that stands in for a file on disk: an editor's buffer, or the result of a round of fixes.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use ropey::Rope;

use super::memo::Memo;
use super::read::too_large;
use crate::analysis::TemplateFile;
use crate::diagnostic::{Diagnostic, FilePath};
use crate::limits::FILE_BYTES;
use crate::syntax::SourceFile;

pub type Source = Result<Arc<SourceFile>, Box<Diagnostic>>;

/// One version of a text. It is parsed on first use.
pub struct Document {
    pub path: FilePath,
    pub rope: Rope,
    pub version: i32,
    /// False for a template, which an editor may send too.
    pub is_hcl: bool,
    /// The last version that was parsed, whose unchanged items are reused. Once this one is parsed it takes that
    /// place, so that the next edit does not wait for an old tree to be freed.
    latest: Mutex<Option<Arc<SourceFile>>>,
    source: OnceLock<Source>,
    template: OnceLock<Option<Arc<TemplateFile>>>,
    /// Its trees under the other paths that links give it.
    aliases: Memo<Source>,
}

impl Document {
    pub fn new(path: FilePath, rope: Rope, version: i32, is_hcl: bool) -> Self {
        Self {
            path,
            rope,
            version,
            is_hcl,
            latest: Mutex::default(),
            source: OnceLock::new(),
            template: OnceLock::new(),
            aliases: Memo::default(),
        }
    }

    pub fn edited(&self, rope: Rope, version: i32) -> Self {
        Self { latest: Mutex::new(self.latest().clone()), ..Self::new(self.path.clone(), rope, version, self.is_hcl) }
    }

    /// A new text for a file that is not open. `old` is its tree, if it has one.
    pub(super) fn replacing(path: FilePath, old: Option<Arc<SourceFile>>, rope: Rope) -> Self {
        Self { latest: Mutex::new(old), ..Self::new(path, rope, 0, true) }
    }

    fn latest(&self) -> MutexGuard<'_, Option<Arc<SourceFile>>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn text(&self) -> Result<Arc<str>, Box<Diagnostic>> {
        if self.rope.len_bytes() > FILE_BYTES {
            return Err(too_large(&self.path));
        }
        Ok(String::from(&self.rope).into())
    }

    pub fn source(&self) -> Source {
        let parse = || {
            let earlier = self.latest().clone();
            let parsed = Arc::new(match &earlier {
                Some(earlier) => earlier.reparse(self.text()?),
                None => SourceFile::parse(self.path.clone(), self.text()?),
            });
            *self.latest() = Some(parsed.clone());
            Ok(parsed)
        };
        self.source.get_or_init(parse).clone()
    }

    pub(super) fn source_at(&self, path: &FilePath) -> Source {
        if *path == self.path {
            return self.source();
        }
        self.aliases.get_or(path, || Ok(Arc::new(SourceFile::parse(path.clone(), self.text()?))))
    }

    pub fn template(&self) -> Option<Arc<TemplateFile>> {
        self.template.get_or_init(|| Some(template_of(self.path.clone(), &self.text().ok()?))).clone()
    }
}

pub fn template_of(path: FilePath, text: &str) -> Arc<TemplateFile> {
    Arc::new(TemplateFile::parse(path, text))
}
