//! How the files of a work tree differ from what git stores, as they do by default on Windows.
//!
//! Git would apply that by itself, but only together with the filters that a repository configures, which are programs.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{TreeEntry, ask};

pub struct Checkout {
    /// Otherwise a link is written as a file that holds its target.
    pub has_links: bool,
    converts_by_default: bool,
    /// Whether git has given each file of the work tree its CRLF.
    converted: FxHashMap<String, bool>,
}

impl Checkout {
    pub fn of(work_tree: &Path, entries: &[TreeEntry]) -> Self {
        let setting = |name| ask(work_tree, &["config", "--bool", "--get", name]).ok().map(|it| it.trim() == "true");
        let converts_by_default = setting("core.autocrlf") == Some(true);
        let may_convert = converts_by_default || entries.iter().any(|entry| entry.path.ends_with(".gitattributes"));
        let listed = may_convert.then(|| ask(work_tree, &["ls-files", "--eol", "-z"]).ok()).flatten();
        let file = |line: &str| {
            let (facts, path) = line.split_once('\t')?;
            let (endings, attributes) = facts.split_once("attr/")?;
            let is_to_convert = match attributes.trim() {
                "" => converts_by_default,
                attributes => attributes != "-text" && !attributes.contains("eol=lf"),
            };
            let is_converted = match endings.split_whitespace().collect::<Vec<_>>()[..] {
                // It is deleted, or has no line ending now.
                [_, "w/" | "w/none"] => is_to_convert && (converts_by_default || attributes.contains("eol=crlf")),
                [stored, written] => is_to_convert && stored != "i/crlf" && written == "w/crlf",
                _ => false,
            };
            Some((path.to_owned(), is_converted))
        };
        let converted = listed.unwrap_or_default().split_terminator('\0').filter_map(file).collect();
        Self { has_links: setting("core.symlinks") != Some(false), converts_by_default, converted }
    }

    /// What git would write for a file that it stores so.
    pub fn written(&self, path: &str, stored: Vec<u8>) -> Vec<u8> {
        let is_converted = self.converted.get(path).copied().unwrap_or(self.converts_by_default);
        if !is_converted || memchr::memchr2(b'\r', 0, &stored).is_some() {
            return stored;
        }
        stored.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])
    }
}
