//! What the analysis learnt, by place in a file.

use std::sync::{Arc, OnceLock};

use super::notes::{Binding, BoundBody, FileNotes, Reference, Target};
use super::program::{Part, Placed};
use crate::diagnostic::Span;
use crate::syntax::Expr;
use crate::types::{Type, Value};

/// The notes of one part on one file.
#[derive(Debug)]
struct Piece {
    part: Arc<Part>,
    position: usize,
    shift: i32,
}

impl Piece {
    fn notes(&self) -> &FileNotes {
        &self.part.notes.0[self.position].1
    }
}

/// The stretch of text that a piece has values or types in. Few overlap.
#[derive(Debug)]
struct Extent {
    span: Span,
    piece: usize,
    /// The position of the nearest earlier one that ends later.
    outer: Option<usize>,
}

/// What the analysis learnt of one file, in the general view.
///
/// Most tables are never read before the next keystroke replaces them, so each is put together on first use.
#[derive(Debug, Default)]
pub struct FileTables {
    pieces: Vec<Piece>,
    references: OnceLock<Vec<Reference>>,
    bindings: OnceLock<Vec<Binding>>,
    bodies: OnceLock<Vec<BoundBody>>,
    /// In the order of where they start.
    extents: OnceLock<Vec<Extent>>,
    unjudged: OnceLock<Vec<Span>>,
}

impl FileTables {
    /// One for each slot.
    pub(super) fn of_parts(parts: &[Placed], slots: usize) -> Vec<Self> {
        let mut tables: Vec<Self> = std::iter::repeat_with(Self::default).take(slots).collect();
        for Placed { part, shift, .. } in parts {
            for (position, (slot, _)) in part.notes.0.iter().enumerate() {
                tables[*slot].pieces.push(Piece { part: part.clone(), position, shift: *shift });
            }
        }
        tables
    }

    /// In the order of where they start, as a whole.
    pub fn references(&self) -> &[Reference] {
        let moved = |it: &Reference, by| Reference {
            span: it.span.shifted(by),
            whole: it.whole.shifted(by),
            target: match &it.target {
                Target::Binding(definition) => Target::Binding(definition.shifted(by)),
                target => target.clone(),
            },
        };
        self.references.get_or_init(|| self.gather(|notes| &notes.references, moved, |it| it.whole.start))
    }

    /// The reference that a traversal starts with: `module.a` of `module.a.b`.
    pub fn reference_starting(&self, expr: &Expr) -> Option<&Reference> {
        expr.as_reference()?;
        let all = self.references();
        let later = &all[all.partition_point(|reference| reference.whole.start < expr.span.start)..];
        later.iter().take_while(|it| it.whole.start == expr.span.start).min_by_key(|it| it.whole.end)
    }

    /// In the order of their definitions.
    pub fn bindings(&self) -> &[Binding] {
        let moved = |it: &Binding, by| Binding {
            definition: it.definition.shifted(by),
            scope: it.scope.shifted(by),
            ..it.clone()
        };
        self.bindings.get_or_init(|| self.gather(|notes| &notes.bindings, moved, |it| it.definition.start))
    }

    /// Every block whose schema is known, and the file itself; a parent comes before its children.
    pub fn bodies(&self) -> &[BoundBody] {
        let moved = |it: &BoundBody, by| BoundBody { span: it.span.shifted(by), ..it.clone() };
        let order = |it: &BoundBody| (it.span.start, std::cmp::Reverse(it.span.end));
        self.bodies.get_or_init(|| self.gather(|notes| &notes.bodies, moved, order))
    }

    /// The value of the expression with exactly this span, or of a traversal's start up to the end of a step.
    pub fn value(&self, span: Span) -> Option<&Value> {
        self.look_up(span, FileNotes::value)
    }

    /// The type wanted of the argument value with exactly this span, in a block, a module call, a default or a value file.
    pub fn wanted(&self, span: Span) -> Option<&Type> {
        self.look_up(span, FileNotes::wanted)
    }

    /// The names of arguments and blocks that the schema lacks and the version in use may have, in order.
    pub fn unjudged(&self) -> &[Span] {
        self.unjudged.get_or_init(|| self.gather(|notes| &notes.unjudged, |it, by| it.shifted(by), |it| it.start))
    }

    /// The innermost bound body that contains `span`.
    pub fn body_at(&self, span: Span) -> Option<&BoundBody> {
        let bodies = self.bodies();
        let started = bodies.partition_point(|body| body.span.start <= span.start);
        bodies[..started].iter().rev().find(|body| body.span.contains(span))
    }

    fn gather<T, K: Ord>(
        &self,
        entries: fn(&FileNotes) -> &Vec<T>,
        moved: impl Fn(&T, i32) -> T,
        order: impl Fn(&T) -> K,
    ) -> Vec<T> {
        let mut all = Vec::with_capacity(self.pieces.iter().map(|piece| entries(piece.notes()).len()).sum());
        for piece in &self.pieces {
            all.extend(entries(piece.notes()).iter().map(|entry| moved(entry, piece.shift)));
        }
        all.sort_by_key(order);
        all
    }

    /// Of two pieces that have the span, the later counts.
    fn look_up<T>(&self, span: Span, find: fn(&FileNotes, Span) -> Option<&T>) -> Option<&T> {
        let extents = self.extents.get_or_init(|| self.extents());
        let mut next = extents.partition_point(|it| it.span.start <= span.start).checked_sub(1);
        let mut found: Option<(usize, &T)> = None;
        while let Some(position) = next {
            let Extent { span: extent, piece: number, outer } = extents[position];
            let is_inside = span.end <= extent.end;
            if is_inside && found.is_none_or(|(other, _)| other < number) {
                let piece = &self.pieces[number];
                found = find(piece.notes(), span.shifted(-piece.shift)).map(|entry| (number, entry)).or(found);
            }
            next = if is_inside { position.checked_sub(1) } else { outer };
        }
        found.map(|(_, entry)| entry)
    }

    fn extents(&self) -> Vec<Extent> {
        let extent = |(number, piece): (usize, &Piece)| {
            Some(Extent { span: piece.notes().extent()?.shifted(piece.shift), piece: number, outer: None })
        };
        let mut extents: Vec<Extent> = self.pieces.iter().enumerate().filter_map(extent).collect();
        extents.sort_by_key(|it| it.span.start);
        for position in 1..extents.len() {
            let mut earlier = std::iter::successors(Some(position - 1), |&at| extents[at].outer);
            extents[position].outer = earlier.find(|&at| extents[at].span.end > extents[position].span.end);
        }
        extents
    }
}
