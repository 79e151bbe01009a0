//! The module that a unit runs.

use std::path::Path;
use std::sync::Arc;

use super::Presence;
use super::calls::{way, with_slashes};
use super::frame::{Frame, flag};
use super::inputs::MOST_HOPS;
use super::run::Run;
use super::sketch::{HOLE, Sketch};
use super::unit::Meaning;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Span, normalise};
use crate::rewrite::{Confidence, Rewrite};
use crate::syntax::{Block, Expr, ExprKind, SourceFile};
use crate::types::Value;

/// How sure it is that a unit runs a folder's code. Surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Sure,
    /// It does on one side of an unknown condition.
    Possible,
    /// Its source ends as the folder's path does, so it may be another revision of that. Nothing is compared.
    Namesake,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// There is no `source`.
    Own,
    /// `package` is all that is copied, and `dir` lies in it.
    Local { package: FilePath, dir: FilePath, certainty: Certainty },
    /// An address, with any `//` and query.
    Remote(String),
    /// With the path that it is known to end in.
    Unknown(Option<String>),
}

impl Source {
    /// The folder inside its package that an address names.
    pub fn subfolder(address: &str) -> Option<&str> {
        let path = address.split('?').next()?;
        let below_scheme = path.split_once("://").map_or(path, |(_, rest)| rest.trim_start_matches('/'));
        Some(below_scheme.split_once("//")?.1.trim_matches('/'))
    }

    /// A text with [`HOLE`] for each unknown part. A relative path starts at `base`.
    pub(super) fn parse(text: &str, base: &Path, certainty: Certainty) -> Self {
        // A scaffolding template fills in such tags.
        if let Some((_, last)) = text.rsplit_once(HOLE).or_else(|| text.rsplit_once("}}")) {
            let path = text.split('?').next().unwrap_or(text);
            let end =
                if path.contains(HOLE) { last.split('?').next().and_then(|it| it.strip_prefix('/')) } else { None };
            let end = Self::subfolder(path).filter(|it| !it.contains(HOLE)).or(end);
            return Self::Unknown(end.map(|it| it.replace("//", "/").trim_matches('/').to_owned()));
        }
        let path = text.strip_prefix("file://").unwrap_or(text);
        let first = path.split('/').next().unwrap_or(path);
        let is_path = Path::new(path).is_absolute() || first.starts_with('.') || !first.contains(['.', ':', '@']);
        if !is_path {
            return Self::Remote(text.to_owned());
        }
        let path = path.split('?').next().unwrap_or(path);
        let (package, below) = path.split_once("//").unwrap_or((path, ""));
        let package = normalise(&base.join(package));
        let dir = normalise(&package.join(below.trim_start_matches('/')));
        Self::Local { package: package.into(), dir: dir.into(), certainty }
    }
}

/// A source, and where it is written.
pub struct Sourced {
    pub source: Source,
    file: Arc<SourceFile>,
    span: Span,
}

impl Sourced {
    pub fn of(frame: &Frame, block: &Block, settings: &Value) -> Option<Self> {
        let expr = &block.body.attribute("source")?.value;
        if settings.get("source").is_none_or(|it| it.as_str().is_some_and(|it| it.is_empty())) {
            return None;
        }
        let seat = frame.run.seat;
        let is_as_written = flag(settings, "update_source_with_cas", false) != Some(false);
        let base = if is_as_written { seat.original(&frame.dir) } else { frame.dir.clone() };
        let certainty = if seat.is_placed { Certainty::Sure } else { Certainty::Possible };
        let mut each = Vec::new();
        candidates(frame, expr, certainty, MOST_HOPS, &mut |text, it| each.push(Source::parse(text, &base, it)));
        let is_there =
            |it: &Source| matches!(it, Source::Local { dir, .. } if frame.run.presence(dir) == Presence::Folder);
        let source = match each.iter().position(is_there) {
            Some(position) => each.swap_remove(position),
            None if each.len() == 1 => each.remove(0),
            None => Source::Unknown(None),
        };
        let source = match source {
            Source::Local { package, dir, certainty } => {
                Source::Local { package: seat.original(&package), dir: seat.original(&dir), certainty }
            }
            other => other,
        };
        Some(Self { source, file: frame.file.clone(), span: expr.span })
    }

    pub fn location(&self) -> Location {
        self.file.location(self.span)
    }

    /// `module` is the folder that the workspace has found for it, and `calls` are those of local modules from there.
    pub fn check(&self, run: &Run, module: Option<&FilePath>, calls: &[(FilePath, Location)]) {
        let at = self.location();
        module.into_iter().for_each(|dir| run.link(at.clone(), Meaning::Path(dir.clone())));
        let unchecked = |why: &str| {
            let summary = format!("{why}, so the unit's inputs and outputs are not checked");
            Diagnostic::hint(Code::ModuleNotInstalled, at.clone(), summary)
        };
        match &self.source {
            Source::Local { package, dir, certainty: Certainty::Sure } => {
                if run.presence(dir) == Presence::Absent && run.lacks(&dir.join("main.tf")) {
                    let summary = format!("There is no folder `{}`", with_slashes(&way(run.seat.dir(), dir)));
                    run.report(Diagnostic::error(Code::ModuleNotFound, at.clone(), summary));
                }
                // The workspace knows folders by their real paths.
                if module == Some(dir) {
                    self.check_package(run, package, dir, calls);
                }
            }
            Source::Remote(_) if module.is_none() => {
                run.report(
                    unchecked("This module has not been downloaded")
                        .with_detail("Run `tfshape fetch` or `terragrunt init`."),
                );
            }
            Source::Unknown(_) => run.report(unchecked("This source is not known offline")),
            Source::Own | Source::Local { .. } | Source::Remote(_) => {}
        }
    }

    fn check_package(&self, run: &Run, package: &Path, dir: &Path, calls: &[(FilePath, Location)]) -> Option<()> {
        let (_, call) = calls.iter().find(|(called, _)| !called.starts_with(package))?;
        let top = package.ancestors().find(|top| calls.iter().all(|(called, _)| called.starts_with(top)))?;
        let (at, span, below) = (self.location(), self.span, with_slashes(&way(top, dir)));
        run.mend(&at, &self.file, move |file| {
            let written = file.slice(span).strip_suffix('"')?.trim_end_matches('/');
            let single = written.replace("//", "/");
            let start = single.strip_suffix(&below).filter(|start| start.ends_with('/') && start.len() > 2)?;
            let rewrite = Rewrite::of(file).replace(span, format!("{start}/{below}\""));
            Some(rewrite.propose(Confidence::Likely, "Copy the folder that holds both modules"))
        });
        let summary = "This module calls one outside the folder that Terragrunt copies";
        let detail = format!(
            "Only the part of the source before `//` is copied. Write `//` before `{}`.",
            with_slashes(&way(top, dir))
        );
        let diagnostic = Diagnostic::error(Code::InvalidSource, at, summary).with_detail(detail);
        run.report(diagnostic.with_related(call.clone(), "the call"));
        Some(())
    }
}

/// Visits each text that an expression may yield.
fn candidates(frame: &Frame, expr: &Expr, certainty: Certainty, hops: usize, visit: &mut dyn FnMut(&str, Certainty)) {
    match (&expr.unwrapped().kind, frame.behind(expr)) {
        (ExprKind::Conditional(choice), _) if !frame.peek(expr).is_known() => {
            let taken = frame.peek(&choice.condition).as_bool();
            let certainty = if taken.is_some() { certainty } else { Certainty::Possible };
            for (branch, taken_if) in [(&choice.when_true, true), (&choice.when_false, false)] {
                if taken != Some(!taken_if) {
                    candidates(frame, branch, certainty, hops, visit);
                }
            }
        }
        (_, Some(local)) if hops > 0 => candidates(frame, local, certainty, hops - 1, visit),
        _ => {
            let sketch = Sketch::of(frame, expr);
            visit(if sketch.doubtful.is_empty() { &sketch.certain } else { HOLE }, certainty);
        }
    }
}
