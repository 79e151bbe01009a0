//! Functions that are not folded here: templates, which the evaluator renders, the clock, chance and private keys.

use super::CallError;
use super::call::{Call, Outcome};
use super::definition::{Form, Function, Marking, define, define_text};
use crate::types::Type;

pub(super) fn functions() -> Vec<Function> {
    let template = |name, source, summary| {
        define(name, Type::Any, summary)
            .takes(source, Type::String)
            .takes("variables", Type::Any)
            .marking(Marking::OnceKnown)
            .infers(render)
    };
    vec![
        template("templatefile", "path", "Renders a template file with the given variables.")
            .form(Form::TemplatePath)
            .reading_files(),
        template("templatestring", "template", "Renders the template that a string holds, with the given variables.")
            .form(Form::TemplateText)
            .marking(Marking::Deep)
            .converts_late(),
        define("timestamp", Type::String, "The time of the apply, in RFC 3339 form.").impure(),
        define("plantimestamp", Type::String, "The time of the plan, in RFC 3339 form."),
        define("uuid", Type::String, "A new random UUID, on every run.").impure(),
        define_text("bcrypt", "text", "Hashes a string with bcrypt and a new salt, on every run.")
            .impure()
            .takes_many("cost", Type::Number)
            .infers(|call| {
                if call.is_plan() && call.arguments.len() > 2 {
                    Err(CallError::TooMany { most: 2 })
                } else {
                    call.unknown()
                }
            }),
        define("rsadecrypt", Type::String, "Decrypts Base64 ciphertext with an RSA private key.")
            .takes_strings(["ciphertext", "private_key"]),
    ]
}

/// A template that is one interpolation yields that value unchanged, so the result need not be a string.
fn render(call: &Call<'_>) -> Outcome {
    if call.is_computed() && !call[1].ty.is_map_like() && call[1].ty != Type::Any {
        return Err(call.wants_type(1, "a map or an object of variables"));
    }
    call.unsupported(Type::Any)
}
