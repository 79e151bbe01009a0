//! Functions' signatures, and which parameter a cursor is at.

use super::markdown::{Markdown, link};
use super::{Document, SignatureHelp, place};
use crate::analysis::Analysis;
use crate::diagnostic::Span;
use crate::functions::{self, Availability, Function, Signature};
use crate::syntax::{self, Call, ExprKind, SourceFile, TokenKind};
use crate::terragrunt::is_start;

const TYPE_WIDTH: usize = 40;

/// A built-in function or a provider's.
pub struct Callee<'a> {
    pub name: &'a str,
    pub signature: &'a Signature,
    pub availability: Availability,
    pub url: Option<String>,
}

/// Those of the tool that evaluates the code. The analysis of a unit is known by the unit's file.
pub fn built_ins(analysis: &Analysis) -> Vec<&'static Function> {
    match is_start(&analysis.inputs.module.dir) {
        true => functions::terragrunt::all().to_vec(),
        false => functions::all().iter().collect(),
    }
}

pub fn callee<'a>(analysis: &'a Analysis, name: &'a str) -> Option<Callee<'a>> {
    let Some(qualified) = name.strip_prefix("provider::") else {
        let name = name.strip_prefix("core::").unwrap_or(name);
        return built_ins(analysis).into_iter().find(|it| it.name == name).map(Callee::built_in);
    };
    // OpenTofu lets an alias stand between the two.
    let provider = analysis.inputs.providers.get(qualified.split("::").next()?)?;
    let own_name = qualified.rsplit("::").next()?;
    let (_, signature) = provider.schema.as_ref()?.functions().iter().find(|(name, _)| name == own_name)?;
    Some(Callee { name, signature, availability: Availability::Both, url: provider.documentation_url(None) })
}

impl Callee<'_> {
    pub fn built_in(function: &'static Function) -> Self {
        let Function { name, signature, availability, .. } = function;
        // Terragrunt's own have no page each.
        let url = functions::lookup(name).map(Function::documentation_url);
        Self { name, signature, availability: *availability, url }
    }

    /// The signature on one line, and where each parameter is in it.
    pub fn label(&self) -> (String, Vec<Span>) {
        let (mut label, mut spans) = (format!("{}(", self.name), Vec::new());
        let fixed = self.signature.parameters.iter().map(|parameter| (parameter, ""));
        for (parameter, dots) in fixed.chain(self.signature.variadic.iter().map(|parameter| (parameter, "..."))) {
            label += if spans.is_empty() { "" } else { ", " };
            let start = label.len();
            label += &format!("{}{dots}: {}", parameter.name, parameter.ty.short(TYPE_WIDTH));
            spans.push(Span::new(start, label.len()));
        }
        (format!("{label}) -> {}", self.signature.result.short(TYPE_WIDTH)), spans)
    }

    /// What it does, and a link, in Markdown.
    pub fn notes(&self) -> String {
        let availability = match self.availability {
            Availability::Both => "",
            Availability::OpenTofuOnly => "OpenTofu only",
            Availability::Removed => "Removed in Terraform 0.15",
        };
        let documentation = self.url.as_ref().map(|url| link("Documentation", url)).unwrap_or_default();
        Markdown::default().description(&self.signature.summary).facts([&documentation, availability]).finish()
    }
}

pub fn signature_help(document: Document<'_>, offset: u32) -> Option<SignatureHelp> {
    let nodes = document.file.body.ancestors(Span { start: offset.checked_sub(1)?, end: offset });
    if place::in_type_constraint(&nodes) {
        return None;
    }
    let call = place::expressions(&nodes).rev().find_map(|expr| match &expr.kind {
        ExprKind::Call(call) if holds(call, offset) => Some(call),
        _ => None,
    })?;
    let callee = callee(document.analysis?, &call.name.name)?;
    let (label, parameters) = callee.label();
    let index = argument_at(document.file, call, offset);
    let active = if callee.signature.variadic.is_some() { index.min(parameters.len() - 1) } else { index };
    Some(SignatureHelp { label, parameters, active, markdown: callee.notes() })
}

/// Whether a cursor is after the opening parenthesis, and before the closing one if there is one yet.
fn holds(call: &Call, offset: u32) -> bool {
    let is_open = call.arguments.last().is_some_and(|last| last.span.end == call.parentheses.end);
    call.parentheses.start < offset && (is_open || offset < call.parentheses.end)
}

fn argument_at(file: &SourceFile, call: &Call, offset: u32) -> usize {
    let finished = call.arguments.partition_point(|argument| argument.span.end < offset);
    let Some(last) = finished.checked_sub(1) else { return 0 };
    let since = file.slice(Span { start: call.arguments[last].span.end, end: offset });
    last + usize::from(syntax::tokens(since).any(|token| token.kind == TokenKind::Comma))
}
