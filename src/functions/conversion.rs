//! Type conversions, marks, and `try` and `can`.

use super::call::{Call, Outcome, fail};
use super::definition::{Availability, Form, Function, Marking, define};
use crate::types::{Marks, Type, Value, common};

pub(super) fn functions() -> Vec<Function> {
    let of_value = |name, result, summary| {
        define(name, result, summary).takes("value", Type::Any).or_null().sees_any().marking(Marking::ByRule)
    };
    let to = |name, result, summary| of_value(name, result, summary).infers(to_result_type);
    let removed = |name, summary| {
        define(name, Type::Any, summary)
            .takes_many("values", Type::Any)
            .or_null()
            .sees_any()
            .available(Availability::Removed)
    };
    vec![
        to("tobool", Type::Bool, "Converts a value to a bool."),
        to("tolist", Type::list(Type::Any), "Converts a tuple or a set to a list."),
        to("tomap", Type::map(Type::Any), "Converts an object to a map."),
        to("tonumber", Type::Number, "Converts a value to a number."),
        to("toset", Type::set(Type::Any), "Converts a list or a tuple to a set, which drops order and repeats."),
        to("tostring", Type::String, "Converts a number or a bool to a string."),
        of_value("convert", Type::Any, "Converts a value to a type constraint.")
            .takes("type", Type::Any)
            .form(Form::ValueAndType)
            .infers(|call| call.converted(0, &call[1].ty)),
        of_value("sensitive", Type::Any, "Marks a value so that plans and outputs hide it.")
            .infers(|call| Ok(call[0].clone().marked(Marks::SENSITIVE))),
        of_value("nonsensitive", Type::Any, "Takes the sensitive mark off a value.")
            .infers(|call| Ok(Value { marks: Marks { sensitive: false, ..call[0].marks }, ..call[0].clone() })),
        of_value("issensitive", Type::Bool, "Whether a value is marked as sensitive.").infers(|call| {
            let is_sensitive = call[0].marks.sensitive;
            call.folded((is_sensitive || call[0].is_known()).then(|| Value::bool(is_sensitive)))
        }),
        of_value("ephemeralasnull", Type::Any, "Replaces each ephemeral part of a value with null.")
            .infers(|call| Ok(without_ephemeral(&call[0]))),
        define("try", Type::Any, "The first expression that evaluates without an error.")
            .takes_many("expressions", Type::Any)
            .or_null()
            .sees_any()
            .marking(Marking::ByRule)
            .form(Form::FirstSuccess)
            .probing()
            .infers(first_success),
        define("can", Type::Bool, "Whether an expression evaluates without an error.")
            .takes("expression", Type::Any)
            .or_null()
            .sees_any()
            .marking(Marking::ByRule)
            .form(Form::Test)
            .probing()
            .folds(|_| Ok(Value::bool(true))),
        removed("list", "Removed in Terraform 0.15: write `tolist([...])`.")
            .infers(|_| Err(fail("was removed in Terraform 0.15; write `tolist([...])`"))),
        removed("map", "Removed in Terraform 0.15: write `tomap({...})`.")
            .infers(|_| Err(fail("was removed in Terraform 0.15; write `tomap({...})`"))),
    ]
}

fn to_result_type(call: &Call<'_>) -> Outcome {
    let converted = call.converted(0, call.result)?;
    // Of an unknown argument, `validate` does not work out the element type.
    Ok(if call.is_computed() { converted } else { Value::unknown(call.result.clone()).marked(converted.marks) })
}

fn without_ephemeral(value: &Value) -> Value {
    let marks = Marks { ephemeral: false, ..value.marks };
    match (value.marks.ephemeral, value.is_known()) {
        (true, true) => Value::null(value.ty.clone()).marked(marks),
        (true, false) => Value { marks, ..value.clone() },
        (false, _) if value.deep_marks().ephemeral => value.with_parts(|_, part| without_ephemeral(part)),
        (false, _) => value.clone(),
    }
}

fn first_success(call: &Call<'_>) -> Outcome {
    let first = call.arguments.first().ok_or_else(|| fail("has no expression that succeeds"))?;
    if first.is_wholly_known() {
        return Ok(first.clone());
    }
    if !call.is_plan() {
        return Ok(Value::ANY);
    }
    // What is not wholly known may yet fail, and then the next one is taken.
    let reached = call.arguments.iter().position(Value::is_wholly_known).map_or(call.arguments.len(), |last| last + 1);
    let candidates = call.arguments[..reached].iter().filter(|candidate| !candidate.is_untyped_null());
    let why = call.arguments[..reached].iter().map(Value::why).collect();
    Ok(Value::unknown(common(candidates.map(|candidate| &candidate.ty))).because(why).marked(first.marks))
}
