//! The inputs that values come from, so that a failure can point at its cause.

use std::sync::Arc;

use crate::diagnostic::{FilePath, Location, Related};
use crate::functions;
use crate::syntax::{Expr, ExprKind};
use crate::types::{Origin, PathStep, Value};

/// In the order of how likely each is to be what the user got wrong.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    ChildDefault = 1,
    RootDefault,
    Argument,
    File,
}

enum Entry {
    Written(Source, Location),
    /// A file that was decoded, with its text.
    Document(FilePath, Arc<str>),
    /// A part of the entry at a position.
    Part(usize, PathStep),
}

#[derive(Default)]
pub struct Origins(Vec<Entry>);

impl Origins {
    fn add(&mut self, source: Source, entry: Entry) -> Origin {
        self.0.push(entry);
        Origin::new(source as u8, self.0.len() - 1)
    }

    /// Gives a value that has no origin the place where it is written.
    pub fn written_at(&mut self, value: Value, source: Source, location: impl FnOnce() -> Location) -> Value {
        if value.origin.index().is_some() {
            return value;
        }
        let origin = self.add(source, Entry::Written(source, location()));
        value.or_from(origin)
    }

    /// The same for the parts of it that `expr` spells out.
    pub fn written(&mut self, value: Value, source: Source, path: &FilePath, expr: &Expr) -> Value {
        let value = self.written_at(value, source, || Location { path: path.clone(), span: expr.span });
        match &expr.unwrapped().kind {
            ExprKind::Tuple(elements) => value.with_parts(|step, part| match step {
                PathStep::Index(at) if at < elements.len() => self.written(part.clone(), source, path, &elements[at]),
                _ => part.clone(),
            }),
            ExprKind::Object(entries) => {
                let by_key: rustc_hash::FxHashMap<_, _> =
                    entries.iter().filter_map(|entry| Some((entry.key.as_string()?, &entry.value))).collect();
                value.with_parts(|step, part| match step {
                    PathStep::Key(key) if by_key.contains_key(&key) => {
                        self.written(part.clone(), source, path, by_key[&key])
                    }
                    _ => part.clone(),
                })
            }
            _ => value,
        }
    }

    /// Gives every part of a decoded file its origin. Their places are looked up only for a finding.
    pub fn decoded(&mut self, value: &Value, path: FilePath, text: Arc<str>) -> Value {
        self.with_entry(value, Entry::Document(path, text))
    }

    fn with_entry(&mut self, value: &Value, entry: Entry) -> Value {
        let (position, origin) = (self.0.len(), self.add(Source::File, entry));
        Value { origin, ..value.with_parts(|step, part| self.with_entry(part, Entry::Part(position, step))) }
    }

    /// As [`Self::related`], where that costs nothing.
    pub fn written_place(&self, origin: Origin) -> Option<Related> {
        matches!(self.0[origin.index()?], Entry::Written(..)).then(|| self.related(origin))?
    }

    pub fn related(&self, origin: Origin) -> Option<Related> {
        let (mut entry, mut steps) = (&self.0[origin.index()?], Vec::new());
        let (source, location) = loop {
            match entry {
                Entry::Written(source, location) => break (*source, location.clone()),
                Entry::Part(whole, step) => {
                    steps.insert(0, step.clone());
                    entry = &self.0[*whole];
                }
                Entry::Document(path, text) => {
                    let span = functions::locate(text, &steps).unwrap_or_default();
                    break (Source::File, Location { path: path.clone(), span });
                }
            }
        };
        let message = match source {
            Source::ChildDefault | Source::RootDefault => "this default is used",
            Source::Argument => "the value is passed here",
            Source::File => "the value comes from here",
        };
        Some(Related { location, message: message.to_owned() })
    }
}
