//! What the functions that read files may ask for.

use std::sync::Arc;

use super::CallError;
use crate::types::{Name, Value};

#[derive(Clone)]
pub enum FileContents {
    Bytes(Arc<[u8]>),
    /// Nothing is at the path, and nothing is expected to put a file there.
    Absent,
    Folder,
    Unknown,
}

/// Paths are as the configuration wrote them. The default answers know nothing.
pub trait Files {
    fn read_file(&self, _path: &str) -> FileContents {
        FileContents::Unknown
    }

    /// The files at any depth below a folder, relative to it, with forward slashes. An absent folder has none.
    fn list_files(&self, _folder: &str) -> Option<Arc<[String]>> {
        None
    }

    /// With forward slashes.
    fn absolute_path(&self, _path: &str) -> Option<String> {
        None
    }

    /// What `decode` gives, which may be remembered: a loop often has a function decode one document in each turn.
    fn decoded(&self, _function: &'static str, _text: &Name, decode: Decode<'_>) -> Result<Value, CallError> {
        decode()
    }
}

pub type Decode<'a> = &'a dyn Fn() -> Result<Value, CallError>;

pub struct NoFiles;

impl Files for NoFiles {}
