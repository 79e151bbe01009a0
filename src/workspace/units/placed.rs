//! One unit or stack as a node of the graph.

use std::path::Path;
use std::sync::Arc;

use super::entry::Entry;
use crate::diagnostic::FilePath;
use crate::terragrunt::{Certainty, Outline, STACK_FILE, Seat, Source};
use crate::workspace::fetched::{RemoteSource, is_fetched};
use crate::workspace::files::Files;
use crate::workspace::outline;

pub struct Placed {
    pub seat: Seat,
    pub outline: Outline,
    /// Nothing if its module is not at hand.
    pub entry: Option<Entry>,
    /// The folder that the user writes it in.
    pub home: FilePath,
    pub workdir: FilePath,
    /// The units that it both waits for and is waited for by.
    pub(super) cycle: Arc<[FilePath]>,
    /// It is a stack whose members are past the limit.
    pub(super) is_cut: bool,
}

impl Placed {
    pub(super) fn new(seat: Seat, outline: Outline) -> Self {
        let home = seat.original(seat.dir());
        Self { seat, outline, entry: None, workdir: home.clone(), home, cycle: Arc::default(), is_cut: false }
    }

    pub fn as_caller(&self, files: &Files) -> outline::Outline {
        outline::Outline::of_unit(&self.seat.key, self.entry.as_ref(), files.listing(&self.workdir).setup)
    }

    /// The module that its inputs and outputs are compared with.
    pub fn compared(&self) -> Option<&Entry> {
        self.entry.as_ref().filter(|entry| entry.certainty != Certainty::Namesake)
    }

    /// What it runs or copies, each with its address and whether it is at hand.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &Source, bool)> {
        let is_at_hand = self.entry.as_ref().is_some_and(|entry| entry.is_named);
        let own = Some(("terraform.source", &self.outline.source, is_at_hand));
        let own = own.filter(|_| self.outline.source != Source::Own && !self.seat.key.ends_with(STACK_FILE));
        own.into_iter().chain(
            self.outline
                .members
                .sources
                .iter()
                .map(|(address, source, is_there)| (address.as_str(), source, *is_there)),
        )
    }

    /// Those that `tfshape fetch` has got, or can get.
    pub fn remote_sources(&self) -> impl Iterator<Item = RemoteSource> {
        // Terragrunt's own download comes first.
        let is_downloaded = self.entry.as_ref().is_some_and(|it| it.is_named && !is_fetched(&it.dir));
        self.sources().filter(move |_| !is_downloaded).filter_map(|(_, source, _)| match source {
            Source::Remote(address) => Some(RemoteSource::of_unit(address)),
            _ => None,
        })
    }

    pub fn is_sure(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.certainty == Certainty::Sure)
    }

    /// Whether it lies in a module, or adds files to it.
    pub fn completes(&self, dir: &FilePath) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.dir == *dir && (entry.overlay.is_some() || self.home == *dir))
    }

    /// What Terraform finds at a path, once the unit's folder is copied over the module's. Nothing if that is not known.
    pub fn original_of(&self, path: &Path) -> Option<FilePath> {
        let module = &self.entry.as_ref()?.dir;
        let Ok(below) = path.strip_prefix(module) else {
            // Seen from the copy, a relative path that leads out of it leads somewhere else.
            let is_copied = matches!(&self.outline.source, Source::Local { package, .. } if path.starts_with(package));
            return (path.exists() || is_copied && !self.outline.runs_hooks).then(|| path.into());
        };
        let mut generated = self.outline.generated.iter().map(|it| it.name.as_ref());
        if generated.any(|name| name.is_none_or(|name| below == Path::new(name.as_str()))) {
            return None;
        }
        let own = self.home.join(below);
        match () {
            () if own.exists() => Some(own.into()),
            () if path.exists() => Some(path.into()),
            () => (!self.outline.runs_hooks && !self.outline.adds_unknown_code).then(|| path.into()),
        }
    }
}
