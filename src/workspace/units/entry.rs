//! Finds the module that a unit runs: in the project, or where Terragrunt or `tfshape fetch` has put it.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ignore::gitignore::GitignoreBuilder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha1::{Digest, Sha1};

use super::overlay::{Additions, Overlay, Overlays};
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;
use crate::terragrunt::{CACHE_FOLDER, Certainty, Generated, Outline, STACK_FILE, Seat, Source};
use crate::workspace::fetched::RemoteSource;
use crate::workspace::files::Files;
use crate::workspace::listing::Setup;
use crate::workspace::paths::name_of;
use crate::workspace::read::read_any_text;

/// A module as a unit runs it.
pub struct Entry {
    pub dir: FilePath,
    pub certainty: Certainty,
    /// It is where the unit's source leads, and no stand-in for that.
    pub is_named: bool,
    pub overlay: Option<Arc<Overlay>>,
    /// Where `init` has left its providers, modules and lock file, or would.
    pub(super) workdir: FilePath,
}

impl Entry {
    pub fn of(files: &Files, seat: &Seat, outline: &Outline, overlays: &mut Overlays) -> Option<Self> {
        if seat.key.ends_with(STACK_FILE) {
            return None;
        }
        let module = |dir: &Path| files.disk.real_folder(dir).filter(|dir| files.is_module(dir));
        let (home, copies) = (seat.original(seat.dir()), downloads(files, seat.dir()));
        let own = module(&home);
        let (found, below) = match &outline.source {
            Source::Own => {
                let is_generated = seat.is_placed && outline.generated.iter().any(Generated::is_substantial);
                let dir = own.clone().or_else(|| files.disk.real_folder(&home).filter(|_| is_generated));
                (dir.map(|dir| (dir, Certainty::Sure)), Path::new(""))
            }
            Source::Local { package, dir, certainty } => {
                (module(dir).map(|dir| (dir, *certainty)), dir.strip_prefix(package).unwrap_or(Path::new("")))
            }
            Source::Remote(address) => {
                let below = Path::new(Source::subfolder(address).unwrap_or_default());
                let current = only(copies.iter().filter(|copy| is_download_of(copy, address)));
                // The copy has the unit's own code too, but as it was then.
                let current = current.filter(|_| own.is_none()).and_then(|copy| module(&copy.join(below)));
                let fetched = || module(&files.disk.fetched(&RemoteSource::of_unit(address))?);
                (current.or_else(fetched).map(|dir| (dir, Certainty::Sure)), below)
            }
            Source::Unknown(_) => (None, Path::new("")),
        };
        let is_named = found.is_some();
        let is_opaque = outline.adds_unknown_code || found.is_none() && own.is_some();
        let (dir, certainty) = found
            .or_else(|| Some((own.clone()?, Certainty::Sure)))
            .or_else(|| Some((namesake(files, seat, outline, &module)?, Certainty::Namesake)))?;

        let is_installed = |dir: &FilePath| files.listing(dir).setup == Setup::Installed;
        let initialised = only(copies.iter().map(|copy| FilePath::from(copy.join(below))).filter(is_installed));
        let is_further = files.listing(&dir).setup < files.listing(&home).setup;
        let workdir = initialised.unwrap_or_else(|| if is_further { dir.clone() } else { home });
        let (own, generated) = (own.filter(|own| *own != dir), outline.generated.clone());
        let excluded = excluded(files, &dir, outline);
        // A pattern starts at the top of what is copied, so it may be meant for another folder.
        let is_doubtful = below != Path::new("") || outline.excluded.iter().any(|it| it.contains('/'));
        let is_opaque = is_opaque || is_doubtful && !excluded.is_empty();
        let removed =
            outline.removed.iter().map(|name| FilePath::from(dir.join(name.as_str()))).chain(excluded).collect();
        let overlay = overlays.of(files, Additions { module: dir.clone(), own, generated, removed, is_opaque });
        Some(Self { dir, certainty, is_named, overlay, workdir })
    }
}

/// The files of a module whose names end a pattern of `exclude_from_copy`.
fn excluded(files: &Files, dir: &FilePath, outline: &Outline) -> Vec<FilePath> {
    let mut patterns = GitignoreBuilder::new(dir);
    let endings =
        outline.excluded.iter().filter_map(|it| it.rsplit('/').next()).filter(|it| !matches!(*it, "*" | "**"));
    endings.for_each(|ending| _ = patterns.add_line(None, ending));
    let Ok(patterns) = patterns.build() else { return Vec::new() };
    files
        .listing(dir)
        .of_kind(FileKind::Config)
        .filter(|path| patterns.matched(path, false).is_ignore())
        .cloned()
        .collect()
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

/// The packages in a unit's cache. They lie two folders deep, under hashes of the unit's path and of the address.
fn downloads(files: &Files, unit: &Path) -> Vec<FilePath> {
    if !files.listing(unit).folders.iter().any(|name| name == CACHE_FOLDER) {
        return Vec::new();
    }
    let outer = files.listing(&unit.join(CACHE_FOLDER));
    outer.subfolders.iter().flat_map(|dir| files.listing(dir).subfolders.clone()).collect()
}

/// Terragrunt marks a package with a hash of the address's query, which holds the revision.
fn is_download_of(package: &Path, address: &str) -> bool {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    let escaped = |text: &str| utf8_percent_encode(&percent_decode_str(text).decode_utf8_lossy(), ESCAPED).to_string();
    let query = address.split_once('?').map_or("", |(_, query)| query);
    let mut pairs: Vec<_> = query.split('&').filter_map(|pair| pair.split_once('=')).collect();
    pairs.sort_by_key(|(name, _)| *name);
    let pairs: Vec<String> =
        pairs.iter().map(|(name, value)| format!("{}={}", escaped(name), escaped(value))).collect();
    let wanted = URL_SAFE_NO_PAD.encode(Sha1::digest(pairs.join("&")));
    read_any_text(&package.join(".terragrunt-source-version")).is_some_and(|found| found.trim() == wanted)
}

/// A module of the project whose path ends as the source does. It may rest on what the unit generates.
fn namesake(
    files: &Files,
    seat: &Seat,
    outline: &Outline,
    module: &dyn Fn(&Path) -> Option<FilePath>,
) -> Option<FilePath> {
    outline.generated.iter().find(|it| it.name.is_none() || it.kind() == Some(FileKind::Config))?;
    let repository = files.disk.repository(seat.dir());
    match &outline.source {
        Source::Remote(address) => {
            let (top, below) = (repository?, Source::subfolder(address)?);
            let name =
                address.split_once(&format!("//{below}"))?.0.trim_end_matches(".git").rsplit(['/', ':']).next()?;
            let is_origin =
                || read_any_text(&top.join(".git/config")).is_some_and(|it| it.contains(&format!("/{name}")));
            (name_of(&top).ends_with(name) || is_origin()).then(|| module(&top.join(below)))?
        }
        Source::Unknown(Some(end)) if !end.is_empty() => {
            let is_inside = |above: &&Path| repository.as_ref().is_none_or(|top| above.starts_with(top));
            seat.dir().ancestors().take_while(is_inside).find_map(|above| module(&above.join(end)))
        }
        _ => None,
    }
}
