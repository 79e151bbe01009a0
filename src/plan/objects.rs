//! The object that a planned resource is: to those who read it, and in a report.

use crate::analysis::{Assembly, Written, WrittenBody};
use crate::module::ResourceAddress;
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, Nesting, ResourceKind};
use crate::types::{Data, Marks, Refinement, Type, Value, Why, convert};

/// `exists` tells that the object is imported, so that a plan reads it from the provider. `input` is the reason of what
/// only that provider knows.
pub fn read(
    written: &WrittenBody,
    address: &ResourceAddress,
    schema: Option<&BlockSchema>,
    exists: bool,
    input: Why,
) -> Value {
    let is_created = address.kind == ResourceKind::Managed && !exists;
    // A data source with unknown arguments is read only at the apply.
    let why = input | if is_created { Why::AFTER_APPLY } else { written.why() };
    let marks = Marks { ephemeral: address.kind == ResourceKind::Ephemeral, ..Marks::NONE };
    let Some(schema) = schema.filter(|schema| !schema.open) else {
        return Value::ANY.because(why).refined(Refinement::NotNull).marked(marks);
    };
    written.object(schema, &Reader { ty: &address.ty, written, is_created, why, input }).marked(marks)
}

struct Reader<'a> {
    ty: &'a str,
    written: &'a WrittenBody,
    is_created: bool,
    /// Why what the provider decides is unknown, where nothing more can be said.
    why: Why,
    /// Why it is, where a plan is sure to know it.
    input: Why,
}

impl Reader<'_> {
    /// Whether the provider leaves an attribute that is not set unknown until it has made the object.
    fn is_left_to_apply(&self, schema: &AttributeSchema) -> bool {
        // Providers work much out in the plan: merged tags, records such as a certificate's validation options, fixed
        // times, and an account's address.
        let is_plain = |ty: &Type| ty.is_primitive() || *ty == Type::Any;
        let is_worked_out = !(is_plain(&schema.ty) || (schema.ty.is_list_like() && schema.ty.parts().all(is_plain)))
            || self.ty.starts_with("time_")
            || (self.ty == "google_service_account" && matches!(schema.name.as_str(), "email" | "member"));
        self.is_created && schema.computed && (!schema.optional || schema.name == "id") && !is_worked_out
    }

    fn unset(&self, schema: &AttributeSchema) -> Value {
        let ty = schema.implied_type().without_sensitive();
        let has_no_input = || !matches!(self.written.item("input"), Some(Written::Argument(it, _)) if !it.is_null());
        match schema.name.as_str() {
            "input" | "triggers_replace" if self.ty == "terraform_data" => Value::null(ty),
            "output" if self.ty == "terraform_data" && has_no_input() => Value::null(ty),
            "id" if self.ty == "terraform_data" && self.is_created => {
                Value::unknown(ty).because(Why::AFTER_APPLY).refined(Refinement::NotNull)
            }
            _ if self.is_left_to_apply(schema) => {
                Value::unknown(ty).because(Why::AFTER_APPLY).refined(Refinement::Bare)
            }
            // A schema does not tell the defaults of optional arguments.
            _ if self.is_created && !schema.computed => Value::unknown(ty).because(self.input),
            _ => Value::unknown(ty).because(self.why),
        }
    }

    /// The provider may fill in what is null inside an object too.
    fn with_open_nulls(&self, value: &Value) -> Value {
        let is_object = matches!(value.ty, Type::Object(_));
        let opened = value.with_parts(|_, part| match part.is_null() && is_object {
            true => Value::unknown(part.ty.clone()).because(self.why),
            false => self.with_open_nulls(part),
        });
        match (&opened.ty, opened.elements()) {
            (Type::Set(element), Some(elements)) if !opened.is_wholly_known() => {
                Value::set(Type::clone(element), elements.to_vec()).marked(opened.marks)
            }
            _ => opened,
        }
    }
}

impl Assembly for Reader<'_> {
    fn attribute(&self, schema: &AttributeSchema, written: Value) -> Value {
        let value = match written {
            _ if schema.write_only => Value::null(schema.implied_type().without_sensitive()),
            written if written.is_null() => self.unset(schema),
            written if schema.ty == Type::Any => written,
            written => self.with_open_nulls(&written),
        };
        marked_by(schema, value)
    }

    fn blocks(&self, schema: &NestedBlock, blocks: Value) -> Value {
        let ty = schema.implied_type().without_sensitive();
        // A schema does not tell which blocks the provider computes when none is written.
        if blocks.is_null() || (blocks.is_known() && blocks.size() == 1) {
            return Value::unknown(ty).because(self.why);
        }
        convert(&blocks, &ty).unwrap_or_else(|_| Value::unknown(ty).because(self.why))
    }
}

/// Marks what the schema calls sensitive, also inside nested attributes.
fn marked_by(schema: &AttributeSchema, value: Value) -> Value {
    fn inside(body: &BlockSchema, value: &Value) -> Value {
        value.with_parts(|step, part| match (&value.ty, step) {
            (Type::Object(_), crate::types::PathStep::Key(name)) => {
                body.attribute(&name).map_or_else(|| part.clone(), |inner| marked_by(inner, part.clone()))
            }
            _ => inside(body, part),
        })
    }
    match &schema.nested {
        _ if schema.sensitive => value.marked(Marks::SENSITIVE),
        Some((_, body)) => inside(body, &value),
        None => value,
    }
}

pub fn reported(written: &WrittenBody, address: &ResourceAddress, schema: Option<&BlockSchema>) -> Value {
    let Some(schema) = schema.filter(|schema| !schema.open) else { return without_text(&loose(written)) };
    let (why, input) = (Why::INPUT | Why::AFTER_APPLY, Why::INPUT);
    written.object(schema, &Report(Reader { ty: &address.ty, written, is_created: true, why, input }))
}

struct Report<'a>(Reader<'a>);

impl Assembly for Report<'_> {
    fn attribute(&self, schema: &AttributeSchema, written: Value) -> Value {
        match written {
            _ if schema.write_only => Value::null(schema.implied_type().without_sensitive()),
            written if written.is_null() && schema.computed => marked_by(schema, self.0.unset(schema)),
            written if written.is_null() => written,
            written => marked_by(schema, written),
        }
    }
}

/// With no schema, any text may be a password.
fn without_text(value: &Value) -> Value {
    match value.data {
        Data::String(_) => value.clone().marked(Marks::SENSITIVE),
        _ => value.with_parts(|_, part| without_text(part)),
    }
}

/// A body with no schema.
pub fn loose(body: &WrittenBody) -> Value {
    let items = body.items.iter().map(|(name, written)| {
        let value = match written {
            Written::Argument(value, _) | Written::UnknownBlocks(value, _) => value.clone(),
            Written::Blocks(blocks) => Value::tuple(blocks.iter().map(loose).collect()),
        };
        (name.clone(), value)
    });
    Value::object(items.collect())
}

/// What the configuration sets, with the blocks of a set in an order that does not depend on the text's.
pub fn compared(written: &WrittenBody, schema: Option<&BlockSchema>) -> Value {
    schema
        .filter(|schema| !schema.open)
        .map_or_else(|| without_text(&loose(written)), |it| written.object(it, &Comparable))
}

struct Comparable;

impl Assembly for Comparable {
    fn attribute(&self, schema: &AttributeSchema, written: Value) -> Value {
        match written {
            written if written.is_null() => written,
            written if schema.write_only => written.marked(Marks::SENSITIVE),
            written => marked_by(schema, written),
        }
    }

    fn blocks(&self, schema: &NestedBlock, blocks: Value) -> Value {
        let Some(mut elements) = blocks.elements().filter(|_| schema.nesting == Nesting::Set).map(<[_]>::to_vec) else {
            return blocks;
        };
        elements.sort_by_cached_key(Value::symbol);
        Value::tuple(elements)
    }
}
