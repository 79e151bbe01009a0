//! A computed map, list or object where the schema has blocks: a `dynamic` block over it.

use indexmap::IndexMap;

use super::key_value::{fit, may_be_one_block};
use super::to_blocks::{Reading, left_to_fill, takes, unset_arguments};
use super::{Confidence, Precedence, Site};
use crate::diagnostic::Span;
use crate::schema::{KeyValue, NestedBlock};
use crate::syntax::{Expr, Name};
use crate::types::{self, Type, Value};

/// The expression that blocks are made from.
#[derive(Clone)]
struct Source {
    text: String,
    precedence: Precedence,
    ty: Type,
    may_be_null: bool,
    /// It is short and cheap enough to be written twice.
    is_reference: bool,
}

/// Where the blocks will stand.
#[derive(Clone)]
struct Scope<'a> {
    site: Site<'a>,
    at: Span,
    new_iterators: Vec<String>,
}

/// The lines of a block's body.
struct Content {
    lines: String,
    confidence: Confidence,
    given: Vec<Name>,
}

pub(super) fn readings(site: Site<'_>, value: &Expr, schema: &NestedBlock) -> Vec<Reading> {
    let found = site.value(value);
    let source = Source {
        text: Precedence::Conditional.operand(site.file, value),
        precedence: Precedence::of(value),
        may_be_null: site.may_be_null(value),
        is_reference: value.as_reference().is_some(),
        ty: found.ty,
    };
    let mut readings = from_source(&Scope { site, at: value.span, new_iterators: Vec::new() }, &source, schema);
    for reading in &mut readings {
        reading.confidence = reading.confidence.min(Confidence::certain_if(!found.marks.sensitive));
    }
    readings
}

fn from_source(scope: &Scope<'_>, source: &Source, schema: &NestedBlock) -> Vec<Reading> {
    let pair = schema.key_value();
    let guess = |reading: Reading, most: Confidence| Reading { confidence: reading.confidence.min(most), ..reading };
    let readings = match (&source.ty, pair) {
        (Type::Any, Some(pair)) => vec![
            Some(guess(over_entries(scope, source, schema, pair), Confidence::Likely)),
            over_elements(scope, source, schema).map(|reading| guess(reading, Confidence::Possible)),
        ],
        // A splat serves an object, a list of one and a null alike.
        (Type::Any, None) if schema.most() == Some(1) => {
            vec![of_one(scope, &Source { may_be_null: true, is_reference: false, ..source.clone() }, schema)]
        }
        (Type::Any, None) => vec![
            over_elements(scope, source, schema),
            of_one(scope, source, schema).map(|reading| guess(reading, Confidence::Possible)),
        ],
        (ty, _) if ty.is_list_like() => vec![over_elements(scope, source, schema)],
        (Type::Object(object), Some(pair))
            if [pair.key, pair.value].iter().all(|it| object.field(&it.name).is_some()) =>
        {
            vec![of_one(scope, source, schema)]
        }
        (Type::Object(object), Some(pair))
            if may_be_one_block(object.fields.iter().map(|field| field.name.as_str()), schema, pair) =>
        {
            vec![Some(guess(over_entries(scope, source, schema, pair), Confidence::Possible))]
        }
        (ty, Some(pair)) if ty.is_map_like() => vec![Some(over_entries(scope, source, schema, pair))],
        (ty, None) if ty.element().is_some_and(Type::is_map_like) => {
            vec![over_elements(scope, source, schema).map(|reading| guess(reading, Confidence::Likely))]
        }
        _ => vec![of_one(scope, source, schema)],
    };
    readings.into_iter().flatten().collect()
}

/// One block per entry of a map, with its key and value.
fn over_entries(scope: &Scope<'_>, source: &Source, schema: &NestedBlock, pair: KeyValue<'_>) -> Reading {
    let (inner, iterator) = scope.with_iterator(&schema.name);
    let element = format!("{iterator}.value");
    let parts = parts_of(&source.ty);
    let is_body = |ty: &Type| matches!(ty, Type::Object(object) if object.field(&pair.value.name).is_some());
    let mut content = match body(&inner, &element, &parts, schema).filter(|_| parts.iter().all(is_body)) {
        Some(content) if !parts.is_empty() => content,
        _ => {
            let fits: Vec<_> = parts.into_iter().map(|ty| fit(&Value::unknown(ty), &pair.value.ty)).collect();
            let value = match fits.iter().filter(|(wraps, _)| *wraps).count() {
                0 => element,
                wrapped if wrapped == fits.len() => format!("[{element}]"),
                _ => format!("flatten([{element}])"),
            };
            let confidence = Confidence::certain_if(fits.iter().all(|(_, fits)| *fits));
            Content {
                lines: format!("{} = {value}\n", pair.value.name),
                confidence,
                given: vec![pair.value.name.clone()],
            }
        }
    };
    if !content.given.contains(&pair.key.name) {
        content.lines.insert_str(0, &format!("{} = {iterator}.key\n", pair.key.name));
        content.given.push(pair.key.name.clone());
    }
    dynamic(schema, &source.or_empty(false), &iterator, content, "entry of the map")
}

/// One block per element.
fn over_elements(scope: &Scope<'_>, source: &Source, schema: &NestedBlock) -> Option<Reading> {
    let (inner, iterator) = scope.with_iterator(&schema.name);
    let content = body(&inner, &format!("{iterator}.value"), &parts_of(&source.ty), schema)?;
    Some(dynamic(schema, &source.or_empty(!source.ty.is_map_like()), &iterator, content, "element"))
}

/// One block from the attributes of one object, or none if it is null.
fn of_one(scope: &Scope<'_>, source: &Source, schema: &NestedBlock) -> Option<Reading> {
    let ty = std::slice::from_ref(&source.ty);
    let text = &source.text;
    if !source.may_be_null && (source.is_reference || source.ty.is_primitive()) {
        let content = body(scope, text, ty, schema)?;
        let (confidence, left) = content.verdict(schema);
        let title = format!("Write `{}` as a block{left}", schema.name);
        return Some(Reading { text: format!("{} {{\n{}}}", schema.name, content.lines), confidence, title });
    }
    let for_each = match (source.may_be_null, source.is_reference) {
        (false, _) => format!("[{text}]"),
        (true, true) => format!("{text} == null ? [] : [{text}]"),
        (true, false) => format!("{}[*]", source.precedence.parenthesise(text, Precedence::Primary)),
    };
    let (inner, iterator) = scope.with_iterator(&schema.name);
    let content = body(&inner, &format!("{iterator}.value"), ty, schema)?;
    let reading = dynamic(schema, &for_each, &iterator, content, "");
    Some(Reading { title: format!("Write `{}` as a `dynamic` block for this one value", schema.name), ..reading })
}

fn dynamic(schema: &NestedBlock, for_each: &str, iterator: &str, content: Content, each: &str) -> Reading {
    let name = &schema.name;
    let naming = if name == iterator { String::new() } else { format!("iterator = {iterator}\n") };
    let text = format!("dynamic \"{name}\" {{\nfor_each = {for_each}\n{naming}content {{\n{}}}\n}}", content.lines);
    let (confidence, left) = content.verdict(schema);
    Reading { text, confidence, title: format!("Rewrite as a `dynamic` block, with one `{name}` per {each}{left}") }
}

/// The types that the elements of a collection have.
fn parts_of(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Tuple(tuple) => tuple.elements.clone(),
        Type::Object(object) => object.fields.iter().map(|field| field.ty.clone()).collect(),
        _ => vec![ty.element().cloned().unwrap_or(Type::Any)],
    }
}

/// A block's body, filled from `element`, which has one of `types`.
fn body(scope: &Scope<'_>, element: &str, types: &[Type], schema: &NestedBlock) -> Option<Content> {
    if !types.is_empty() && types.iter().all(Type::is_primitive) {
        return from_primitive(element, schema);
    }
    let mut fields: IndexMap<&Name, Vec<&Type>> = IndexMap::new();
    for ty in types {
        match ty {
            Type::Object(object) => {
                object.fields.iter().for_each(|it| fields.entry(&it.name).or_default().push(&it.ty))
            }
            _ if ty.is_map_like() || *ty == Type::Any => {
                return Some(from_unknown(element, ty.element().unwrap_or(&Type::Any), schema));
            }
            _ => return None,
        }
    }
    let mut content = Content { lines: String::new(), confidence: Confidence::Certain, given: Vec::new() };
    let mut blocks = String::new();
    for (name, found) in fields {
        let is_always_there = found.len() == types.len();
        let text = if is_always_there { format!("{element}.{name}") } else { format!("try({element}.{name}, null)") };
        let ty = types::common(found);
        let sure = match (schema.body.block(name), schema.body.attribute(name)) {
            (Some(block), _) => {
                let may_be_null = !is_always_there || scope.site.is_optional_attribute(name);
                let source =
                    Source { text, precedence: Precedence::Primary, ty, may_be_null, is_reference: is_always_there };
                let nested = from_source(scope, &source, block).into_iter().next()?;
                blocks.extend(["\n", &nested.text, "\n"]);
                nested.confidence
            }
            (_, Some(attribute)) if !attribute.is_read_only() => {
                content.lines.push_str(&format!("{name} = {text}\n"));
                Confidence::certain_if(types::check(&Value::unknown(ty), &attribute.ty).is_ok())
            }
            // The block has no place for this attribute, so it is left behind.
            _ => Confidence::Likely,
        };
        content.confidence = content.confidence.min(sure);
        content.given.push(name.clone());
    }
    content.lines.push_str(if content.lines.is_empty() { blocks.trim_start() } else { &blocks });
    content.given.iter().any(|name| takes(&schema.body, name)).then_some(content)
}

/// A plain value can only be meant for the block's one required argument, or its only one.
fn from_primitive(element: &str, schema: &NestedBlock) -> Option<Content> {
    let writable: Vec<_> = schema.body.attributes().iter().filter(|it| !it.is_read_only()).collect();
    let mut candidates = writable.iter().filter(|it| it.required || writable.len() == 1);
    let only = candidates.next().filter(|only| only.ty.is_primitive() && candidates.next().is_none())?;
    Some(Content {
        lines: format!("{} = {element}\n", only.name),
        confidence: Confidence::Likely,
        given: vec![only.name.clone()],
    })
}

/// With no attributes known, each argument that can take a `held` is read if it is there. Nested blocks are beyond guessing.
fn from_unknown(element: &str, held: &Type, schema: &NestedBlock) -> Content {
    let fits = |wanted: &Type| types::check(&Value::unknown(held.clone()), wanted).is_ok();
    let writable = || schema.body.attributes().iter().filter(|it| !it.is_read_only() && fits(&it.ty));
    let lines = writable().map(|attribute| match attribute.required {
        true => format!("{0} = {element}.{0}\n", attribute.name),
        false => format!("{0} = try({element}.{0}, null)\n", attribute.name),
    });
    Content {
        lines: lines.collect(),
        confidence: Confidence::likely_if(schema.body.blocks().is_empty()),
        given: writable().map(|attribute| attribute.name.clone()).collect(),
    }
}

impl Content {
    /// The confidence in the whole block, and the end of its title.
    fn verdict(&self, schema: &NestedBlock) -> (Confidence, String) {
        let unset = unset_arguments(&schema.body, |name| self.given.iter().any(|given| given == name));
        (self.confidence.min(Confidence::certain_if(unset.is_empty())), left_to_fill(&unset))
    }
}

impl Source {
    /// The collection, with a guard where it can be null, which `for_each` refuses.
    fn or_empty(&self, is_list: bool) -> String {
        let (text, empty) = (&self.text, if is_list { "[]" } else { "{}" });
        // The branches of a conditional must agree in type, which `[]` and a mixed tuple do not.
        let is_uniform = self.ty.element().is_some();
        match (self.may_be_null, self.is_reference && is_uniform, is_list) {
            (false, ..) => text.clone(),
            (true, true, _) => format!("{text} == null ? {empty} : {text}"),
            (true, false, true) => format!("coalesce({text}, [])"),
            (true, false, false) => format!("merge({{}}, {text})"),
        }
    }
}

impl Scope<'_> {
    /// The scope inside a new `dynamic` block, and the name of its iterator.
    fn with_iterator(&self, block: &str) -> (Self, String) {
        let iterator = self.site.iterator_name(self.at, block, &self.new_iterators);
        let mut inner = self.clone();
        inner.new_iterators.push(iterator.clone());
        (inner, iterator)
    }
}
