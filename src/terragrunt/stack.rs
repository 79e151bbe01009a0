//! `terragrunt.stack.hcl`, which copies units and stacks to their places and gives them values.

use rustc_hash::FxHashMap;

use super::crossing::plain;
use super::frame::{Frame, Stage, flag, text};
use super::run::Run;
use super::source::{Certainty, Source};
use super::unit::Meaning;
use super::{Presence, STACK_FILE, STACK_FOLDER, Seat, UNIT_FILE};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, normalise};
use crate::schema::language::terragrunt as schemas;
use crate::syntax::Block;
use crate::types::Value;

/// What a stack generates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Members {
    pub seats: Vec<Seat>,
    /// The folders that it fills with what is not known.
    pub foreign: Vec<FilePath>,
    /// The address of each block, such as `unit.app`, its source, and whether the file that it copies is at hand.
    pub sources: Vec<(String, Source, bool)>,
}

pub fn evaluate(run: &Run) -> Members {
    let mut members = Members::default();
    let Some(mut frame) = Frame::open(run, &run.seat.key, None) else { return members };
    frame.is_open |= frame.file.body.blocks_of("include").next().is_some();
    frame.evaluate_locals();
    frame.stage = Stage::Rest;
    let (mut is_whole, mut taken) = (!frame.is_open, FxHashMap::<(bool, String), Location>::default());
    for block in frame.file.body.blocks().filter(|block| matches!(block.kind.name.as_str(), "unit" | "stack")) {
        let settings = frame.block(block, schemas::stack());
        let is_enabled = flag(&settings, "enabled", true);
        if is_enabled == Some(false) {
            continue;
        }
        // A relative source starts where the stack is written, also in a copy of it.
        let parse = |source: &str| Source::parse(source, &run.seat.original(&frame.dir), Certainty::Sure);
        let source = text(&settings, "source").map_or(Source::Unknown(None), |source| parse(source.as_str()));
        let original = original_of(&frame, block, &settings, &source);
        let address = format!("{}.{}", block.kind.name, block.label(0).map(ToString::to_string).unwrap_or_default());
        let remote = matches!(source, Source::Remote(_)).then(|| frame.file.location(block.header()));
        members.sources.push((address, source, original.is_some()));
        let Some((path, is_beside)) = text(&settings, "path").zip(flag(&settings, "no_dot_terragrunt_stack", false))
        else {
            is_whole = false;
            continue;
        };
        let top = if is_beside { frame.dir.to_path_buf() } else { frame.dir.join(STACK_FOLDER) };
        let dir: FilePath = normalise(&top.join(path.as_str())).into();
        let names = [("name", block.label(0).map(ToString::to_string)), ("path", Some(dir.display().to_string()))];
        for (what, name) in names.into_iter().filter(|_| is_enabled.is_some()) {
            let at = frame.file.location(block.header());
            let key = (what == "name", format!("{} {}", block.kind.name, name.unwrap_or_default()));
            if let Some(first) = taken.insert(key, at.clone()) {
                let summary = format!("Another `{}` of this stack has the same {what}", block.kind.name);
                run.report(Diagnostic::error(Code::Duplicate, at, summary).with_related(first, "the other is here"));
            }
        }
        match original.and_then(|original| seat_of(run, block, &settings, &dir, original)) {
            Some(seat) => members.seats.push(Seat { brought_by: seat.brought_by.clone().or(remote), ..seat }),
            None => members.foreign.push(dir),
        }
    }
    members.foreign.extend((!is_whole).then(|| frame.dir.join(STACK_FOLDER).into()));
    members
}

fn file_name_of(block: &Block) -> &'static str {
    if block.kind.name == "unit" { UNIT_FILE } else { STACK_FILE }
}

/// The folder that a block copies, if that is at hand.
fn original_of(frame: &Frame, block: &Block, settings: &Value, source: &Source) -> Option<FilePath> {
    let (run, name) = (frame.run, file_name_of(block));
    let original = match source {
        Source::Local { dir, .. } => dir.clone(),
        Source::Remote(address) => run.host.fetched(address)?,
        Source::Own | Source::Unknown(_) => return None,
    };
    let (file, at) = (original.join(name), frame.file.location(block.body.attribute("source")?.value.span));
    if run.lacks(&file) && flag(settings, "no_validation", false) == Some(false) && run.seat.depth() == 0 {
        let summary = format!("There is no file `{}`", frame.shown(&file));
        run.report(Diagnostic::error(Code::MissingFile, at.clone(), summary));
    }
    if run.presence(&file) != Presence::File {
        return None;
    }
    run.link(at, Meaning::Path(file.into()));
    Some(original)
}

fn seat_of(run: &Run, block: &Block, settings: &Value, dir: &FilePath, original: FilePath) -> Option<Seat> {
    let values = settings.get("values").map_or_else(|| Value::object(Vec::new()), plain);
    run.seat.is_placed.then(|| Seat {
        key: dir.join(file_name_of(block)).into(),
        copies: std::iter::once((dir.clone(), original)).chain(run.seat.copies.iter().cloned()).collect(),
        values: Some(values),
        is_extended: block.body.blocks_of("autoinclude").next().is_some() || block.body.damaged,
        is_placed: true,
        brought_by: run.seat.brought_by.clone(),
    })
}
