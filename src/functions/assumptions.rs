//! OpenTofu's `assume` functions, which tell a plan something of an unknown value, and check it once it is known.

use super::call::{Call, Outcome, refuse};
use super::definition::{Availability, Function, Marking, define};
use crate::types::{Type, Value, Why, equals};

pub(super) fn functions() -> Vec<Function> {
    let assume = |name, ty: Type, summary| {
        define(name, ty.clone(), summary)
            .takes("value", ty)
            .or_null()
            .sees_any()
            .marking(Marking::ByRule)
            .available(Availability::OpenTofuOnly)
    };
    let mut all = vec![
        assume("assumeequal", Type::Any, "Tells a plan what an unknown value will be.")
            .takes("expected", Type::Any)
            .or_null()
            .infers(|call| {
                let is_equal = call.is_wholly_known() && equals(&call[0], &call[1]) == Some(true);
                Ok(if is_equal { call[0].clone() } else { Value::ANY.because(Why::UNSUPPORTED).marked(call[0].marks) })
            }),
        assume("assumenotnull", Type::Any, "Tells a plan that an unknown value will not be null.")
            .infers(|call| checked(call, !call[0].is_null())),
        assume("assumestringprefix", Type::String, "Tells a plan how an unknown string will start.")
            .takes("prefix", Type::String)
            .infers(|call| checked(call, call[0].as_str().is_none_or(|text| text.starts_with(call.text(1))))),
    ];
    let collections = [
        (["assumelistlength", "assumelistlengthmin", "assumelistlengthmax"], Type::list(Type::Any)),
        (["assumemaplength", "assumemaplengthmin", "assumemaplengthmax"], Type::map(Type::Any)),
        (["assumesetlength", "assumesetlengthmin", "assumesetlengthmax"], Type::set(Type::Any)),
    ];
    for ([both, least, most], ty) in collections {
        all.extend([
            assume(both, ty.clone(), "Tells a plan the least and the most elements of an unknown collection.")
                .takes("min_length", Type::Number)
                .takes("max_length", Type::Number)
                .infers(|call| has_length(call, Some(1), Some(2))),
            assume(least, ty.clone(), "Tells a plan the least number of elements of an unknown collection.")
                .takes("min_length", Type::Number)
                .infers(|call| has_length(call, Some(1), None)),
            assume(most, ty, "Tells a plan the greatest number of elements of an unknown collection.")
                .takes("max_length", Type::Number)
                .infers(|call| has_length(call, None, Some(1))),
        ]);
    }
    all
}

/// The bounds are the arguments at these positions.
fn has_length(call: &Call<'_>, least: Option<usize>, most: Option<usize>) -> Outcome {
    let bound = |position: Option<usize>| usize::try_from(call[position?].as_number()?.as_i64()?).ok();
    let allowed = bound(least).unwrap_or(0)..=bound(most).unwrap_or(usize::MAX);
    checked(call, call[0].length().is_none_or(|length| allowed.contains(&length)))
}

/// With the assumption, OpenTofu may know more of an unknown than we do.
fn checked(call: &Call<'_>, holds: bool) -> Outcome {
    if holds { Ok(call[0].clone().because(Why::UNSUPPORTED)) } else { Err(refuse(0, "assumes what is not so")) }
}
