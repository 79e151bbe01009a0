//! Blocks written where the schema has an argument: to an object, a map or a list, with `for` in place of `dynamic`.

use rustc_hash::FxHashSet;

use super::apply::splice;
use super::comments::{Margins, Notes, attached};
use super::equals_sign::rejoin;
use super::key_value::{KEY_NAMES, VALUE_NAMES};
use super::names::{RESERVED, content_of, fresh_name, iterator_of, names_in};
use super::precedence::ends_in_heredoc;
use super::values::{braces, object_key};
use super::{Confidence, Precedence, Proposal, Site};
use crate::analysis::free_uses;
use crate::diagnostic::Span;
use crate::schema::AttributeSchema;
use crate::syntax::{self, Block, Body, Expr, Item, Name};
use crate::types::Type;

/// What a run of blocks stands for.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// One object, or the entries of one map.
    Object,
    List,
    /// A map with an entry per block, from its key-like and value-like arguments.
    Pairs,
    /// A map of objects, by each block's label.
    Labelled,
}

/// Every way to write all blocks of one name in a body as the argument that the schema has.
pub fn blocks_to_argument<'a>(site: Site<'a>, blocks: &[&'a Block], schema: &AttributeSchema) -> Vec<Proposal<'a>> {
    let Some((first, others)) = blocks.split_first() else { return Vec::new() };
    let parent = site.body_around(first.kind.span);
    let existing = parent.attribute(&schema.name).map(|argument| &argument.value);
    let can_be_extended =
        |list: &Expr| matches!(site.type_of(list), Type::List(_) | Type::Tuple(_) | Type::Sequence(_));
    if existing.is_some_and(|list| !schema.ty.is_list_like() || !can_be_extended(list)) {
        return Vec::new();
    }
    if blocks.iter().any(|block| site.is_damaged(block.span)) {
        let can_be_object = others.is_empty() && first.labels.is_empty() && !schema.ty.is_list_like();
        let title = format!("Write `{}` as an argument", schema.name);
        return Vec::from_iter(rejoin(site, first.kind.span, first.body.span, " = ", title).filter(|_| can_be_object));
    }
    let propose = |(shape, confidence): (Shape, Confidence)| {
        let mut writer = Writer { site, confidence, iterators: Vec::new(), taken: FxHashSet::default() };
        writer.taken.extend(blocks.iter().flat_map(|block| names_in(block)));
        let value = writer.value(parent, blocks, &schema.ty, shape)?;
        let span = if others.is_empty() { first.span } else { attached(site.file, parent, first.span).0 };
        let rewrite = match existing {
            None => site.rewrite().replace(span, format!("{} = {value}", schema.name)),
            Some(list) if list.span.start < span.start => {
                site.rewrite().remove_item(span).wrap(list, "concat(", &format!(", {value})"))
            }
            Some(list) => site.rewrite().remove_item(span).wrap(list, &format!("concat({value}, "), ")"),
        };
        let rewrite =
            others.iter().fold(rewrite, |it, block| it.remove_item(attached(site.file, parent, block.span).0));
        // Either form may be a leftover.
        writer.doubt_unless(existing.is_none());
        let form = match shape {
            Shape::Object if matches!(schema.ty, Type::Object(_)) => "an object",
            Shape::Object => "a map of these arguments",
            Shape::List if existing.is_some() => "one list, with the argument's elements",
            Shape::List => "a list of objects",
            Shape::Pairs => "a map with one entry per block",
            Shape::Labelled => "a map of objects",
        };
        Some(rewrite.propose(writer.confidence, format!("Write `{}` as {form}", schema.name)))
    };
    shapes(blocks, &schema.ty).into_iter().filter_map(propose).collect()
}

fn shapes(blocks: &[&Block], wanted: &Type) -> Vec<(Shape, Confidence)> {
    let is_one = matches!(blocks, [only] if iterator_of(only).is_none());
    let are_pairs = blocks.iter().all(|block| content_of(block).and_then(key_and_value).is_some());
    match wanted {
        Type::List(element) | Type::Set(element) if element.is_map_like() || **element == Type::Any => {
            vec![(Shape::List, Confidence::Certain)]
        }
        Type::Map(_) | Type::Any
            if !element_of(wanted).is_primitive() && blocks.iter().all(|block| is_labelled(block)) =>
        {
            vec![(Shape::Labelled, Confidence::Certain)]
        }
        Type::Map(element) if are_pairs && !matches!(**element, Type::Object(_)) => match is_one {
            true => vec![(Shape::Pairs, Confidence::Likely), (Shape::Object, Confidence::Possible)],
            false => vec![(Shape::Pairs, Confidence::Certain)],
        },
        Type::Map(_) if blocks.iter().any(|block| may_be_entry(block)) => vec![(Shape::Object, Confidence::Likely)],
        Type::Map(_) | Type::Object(_) => vec![(Shape::Object, Confidence::certain_if(is_one))],
        Type::Any if is_one => vec![(Shape::Object, Confidence::Certain)],
        Type::Any => vec![(Shape::List, Confidence::Likely)],
        _ => Vec::new(),
    }
}

/// Whether a block has something like a key and a value, so that its arguments may not be the map's entries.
fn may_be_entry(block: &Block) -> bool {
    let has = |names: [&str; 2]| {
        block.body.attributes().any(|it| names.iter().any(|name| name.eq_ignore_ascii_case(&it.name.name)))
    };
    has(KEY_NAMES) && has(VALUE_NAMES)
}

fn is_labelled(block: &Block) -> bool {
    block.kind.name != "dynamic" && block.labels.len() == 1
}

/// The values of a body that holds a key-like and a value-like argument, and nothing else.
fn key_and_value(body: &Body) -> Option<(&Expr, &Expr)> {
    let either = |names: [&str; 2]| names.into_iter().find_map(|name| body.attribute(name)).map(|it| &it.value);
    either(KEY_NAMES).zip(either(VALUE_NAMES)).filter(|_| body.items.len() == 2)
}

/// The `for` variables that take the place of a `dynamic` block's iterator.
struct LoopVariables {
    iterator: Name,
    key: String,
    value: String,
    is_key_read: bool,
}

struct Writer<'a> {
    site: Site<'a>,
    confidence: Confidence,
    /// Innermost last.
    iterators: Vec<LoopVariables>,
    taken: FxHashSet<Name>,
}

/// What one block becomes: a member of a literal, or a whole collection.
struct Piece {
    text: String,
    notes: Notes,
    is_collection: bool,
}

impl Writer<'_> {
    fn value(&mut self, parent: &Body, blocks: &[&Block], wanted: &Type, shape: Shape) -> Option<String> {
        let mut pieces = Vec::new();
        let mut keys = FxHashSet::default();
        for block in blocks {
            let mut piece = self.piece(block, wanted, shape)?;
            if blocks.len() > 1 {
                let outside = attached(self.site.file, parent, block.span).1;
                piece.notes.above.insert_str(0, &outside.above);
                if !outside.beside.is_empty() && (shape == Shape::Pairs) {
                    piece.notes.above.push_str(&format!("{}\n", outside.beside));
                } else {
                    piece.notes.beside.push_str(&outside.beside);
                }
            }
            // Of two entries with one key, a map keeps only the last.
            let key = piece.text.split_once(" = ").filter(|_| matches!(shape, Shape::Pairs | Shape::Labelled));
            self.doubt_unless(piece.is_collection || key.is_none_or(|(key, _)| keys.insert(key.to_owned())));
            pieces.push(piece);
        }
        let runs = pieces.chunk_by(|a, b| !a.is_collection && !b.is_collection);
        let operands: Vec<(String, Notes)> = runs.map(|run| literal(run, shape)).collect();
        match (operands.as_slice(), shape) {
            ([(only, _)], _) => Some(only.clone()),
            (_, Shape::List) => Some(call("concat", &operands)),
            _ => Some(call("merge", &operands)),
        }
    }

    fn piece(&mut self, block: &Block, wanted: &Type, shape: Shape) -> Option<Piece> {
        let body = content_of(block)?;
        let Some(iterator) = iterator_of(block) else {
            let label = block.label(0).map(|label| object_key(label));
            let (text, notes) = match (shape, label) {
                (Shape::Labelled, Some(key)) => {
                    (format!("{key} = {}", self.object(body, element_of(wanted))?), Notes::default())
                }
                (_, Some(_)) => return None,
                (Shape::Pairs, None) => self.entry(body)?,
                (Shape::List, None) => (self.object(body, element_of(wanted))?, Notes::default()),
                (_, None) => (self.object(body, wanted)?, Notes::default()),
            };
            return Some(Piece { text, notes, is_collection: shape == Shape::Object });
        };
        let collection = self.operand(&block.body.attribute("for_each")?.value);
        let (key, value) = (self.fresh("key"), self.fresh("value"));
        self.iterators.push(LoopVariables { iterator: iterator.clone(), key, value, is_key_read: false });
        let result = match shape {
            Shape::Pairs => {
                key_and_value(body).map(|(key, value)| format!("{} => {}", self.operand(key), self.operand(value)))
            }
            Shape::List => self.object(body, element_of(wanted)),
            _ => self.object(body, wanted),
        };
        let LoopVariables { key, value, is_key_read, .. } = self.iterators.pop()?;
        let variables = if is_key_read { format!("{key}, {value}") } else { value };
        let each = format!("for {variables} in {collection} : {}", result?);
        let text = match (shape, wanted) {
            (Shape::Pairs, _) => format!("{{ {each} }}"),
            (Shape::List, _) => format!("[{each}]"),
            (_, Type::Object(_)) => format!("one([{each}])"),
            _ => format!("merge([{each}]...)"),
        };
        Some(Piece { text, notes: Notes::default(), is_collection: true })
    }

    /// `key = value`, with the comments of the block that held them.
    fn entry(&mut self, body: &Body) -> Option<(String, Notes)> {
        let (key, value) = key_and_value(body)?;
        let margins = Margins::of(self.site.file, body.span, body.items.iter().map(Item::span));
        let can_be_beside = |item: &Item| item.span().contains(value.span) && !ends_in_heredoc(self.site.file, value);
        let mut notes = Notes::default();
        let mut above = vec![margins.opening.as_str()];
        for (item, inner) in body.items.iter().zip(&margins.members) {
            above.push(&inner.above);
            if can_be_beside(item) { notes.beside.clone_from(&inner.beside) } else { above.push(&inner.beside) }
        }
        above.push(&margins.closing);
        notes.above = above.into_iter().filter(|it| !it.is_empty()).map(|it| format!("{}\n", it.trim())).collect();
        let key = match key.as_string() {
            Some(word) if syntax::is_identifier(word) => object_key(word),
            _ if Precedence::of(key) == Precedence::Enclosed => self.operand(key),
            _ => format!("({})", self.text(key)),
        };
        Some((format!("{key} = {}", self.text(value)), notes))
    }

    /// A body as an object, from brace to brace.
    fn object(&mut self, body: &Body, wanted: &Type) -> Option<String> {
        let mut margins = Margins::of(self.site.file, body.span, body.items.iter().map(Item::span));
        let mut names = FxHashSet::default();
        let (mut lines, mut kept_notes) = (Vec::new(), Vec::new());
        for (item, mut notes) in body.items.iter().zip(std::mem::take(&mut margins.members)) {
            let name = &item.as_block().map_or(item.name(), |block| block.generated_kind()).name;
            let field = match wanted {
                Type::Object(object) => object.field(name).map(|field| &field.ty),
                _ => Some(element_of(wanted)),
            };
            self.doubt_unless(field.is_some());
            let value = match item {
                _ if !names.insert(name) => match item.as_block().filter(|_| body.attribute(name).is_none()) {
                    Some(_) => continue,
                    None => return None,
                },
                Item::Attribute(attribute) => self.text(&attribute.value),
                Item::Block(_) => {
                    let blocks: Vec<&Block> =
                        body.blocks().map(|it| &**it).filter(|it| it.generated_kind().name == *name).collect();
                    let field = field.unwrap_or(&Type::Any);
                    let (shape, confidence) = *shapes(&blocks, field).first()?;
                    self.confidence = self.confidence.min(confidence);
                    if blocks.len() > 1 {
                        notes = Notes { follows_blank_line: notes.follows_blank_line, ..Notes::default() };
                    }
                    self.value(body, &blocks, field, shape)?
                }
            };
            lines.push(format!("{} = {value}", object_key(name)));
            kept_notes.push(notes);
        }
        if let Type::Object(object) = wanted {
            self.doubt_unless(object.fields.iter().all(|field| field.optional || names.contains(&field.name)));
        }
        Some(Margins { members: kept_notes, ..margins }.enclose("{", &lines, "}"))
    }

    /// The text of an expression, with `for` variables in place of iterators.
    fn text(&mut self, expr: &Expr) -> String {
        let mut changes: Vec<(Span, String)> = Vec::new();
        let mut seen = FxHashSet::default();
        for variables in self.iterators.iter_mut().rev().filter(|variables| seen.insert(variables.iterator.clone())) {
            for reference in free_uses(expr) {
                if *reference.root != variables.iterator {
                    continue;
                }
                let step = reference.steps.first();
                let part = step.and_then(|step| Some((step.attribute()?.name.as_str(), step.span.end)));
                let (end, text) = match part {
                    Some(("value", end)) => (end, variables.value.clone()),
                    Some(("key", end)) => (end, variables.key.clone()),
                    _ => {
                        let end = reference.root_span.end;
                        (end, format!("{{ key = {}, value = {} }}", variables.key, variables.value))
                    }
                };
                variables.is_key_read |= text != variables.value;
                changes.push((Span { end, ..reference.root_span }, text));
            }
        }
        splice(&self.site.file.text, expr.span, changes)
    }

    /// The same, for a place where more follows on its line.
    fn operand(&mut self, expr: &Expr) -> String {
        let text = self.text(expr);
        match ends_in_heredoc(self.site.file, expr) {
            true => format!("({text}\n)"),
            false => Precedence::of(expr).parenthesise(&text, Precedence::Or),
        }
    }

    fn fresh(&self, wanted: &str) -> String {
        let is_bound = |name: &str| self.iterators.iter().any(|outer| outer.key == name || outer.value == name);
        fresh_name(wanted, |name| RESERVED.contains(&name) || self.taken.contains(name) || is_bound(name))
    }

    fn doubt_unless(&mut self, is_sure: bool) {
        self.confidence = self.confidence.min(Confidence::certain_if(is_sure));
    }
}

fn element_of(ty: &Type) -> &Type {
    ty.element().unwrap_or(&Type::Any)
}

/// One collection, or a run of members as one literal; and the comments that stand outside it.
fn literal(run: &[Piece], shape: Shape) -> (String, Notes) {
    let lines =
        |comma: &str| run.iter().map(|piece| piece.notes.around(&format!("{}{comma}", piece.text))).collect::<String>();
    match (run, shape) {
        ([only], _) if only.is_collection => (only.text.clone(), only.notes.clone()),
        ([only], Shape::List) => (format!("[{}]", only.text), only.notes.clone()),
        (_, Shape::List) => (format!("[\n{}]", lines(",")), Notes::default()),
        _ => (braces(lines("")), Notes::default()),
    }
}

fn call(function: &str, operands: &[(String, Notes)]) -> String {
    let lines: String = operands.iter().map(|(text, notes)| notes.around(&format!("{text},"))).collect();
    format!("{function}(\n{lines})")
}
