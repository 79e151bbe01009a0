//! `templatefile` with a constant path.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Evaluator, Fault, Scope};
use crate::analysis::uses::free_uses;
use crate::analysis::words::suggestions;
use crate::analysis::{Cause, Finding, Inputs, TemplateFile};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Location, normalise};
use crate::syntax::{Call, Expr, ExprKind, Name, TemplatePartKind};
use crate::types::{self, Type, Value};

/// How many locals a path is followed through.
const MOST_HOPS: usize = 4;

impl Evaluator<'_> {
    pub(super) fn template_file(&mut self, call: &Call, arguments: &[Value]) -> Value {
        // `validate` loses the marks where the names have no type.
        let keeps_marks = self.is_planning() || arguments.last().is_some_and(|names| names.ty != Type::Any);
        let marked = arguments.iter().filter(|_| keeps_marks);
        let marks = marked.fold(types::Marks::NONE, |marks, argument| marks.union(argument.deep_marks()));
        let (Scope::Module(inputs, _), [path_expr, names_expr], [path, names]) =
            (self.scope, call.arguments.as_slice(), arguments)
        else {
            return Value::ANY.marked(marks);
        };
        // The file may change while the module does not.
        self.is_reusable = false;
        let template = constant_path(inputs, path_expr, path).zip(self.templates).and_then(|(path, read)| read(&path));
        let ty = match template {
            Some(template) if self.is_planning() || names.is_known() => {
                self.check_template(&template, path_expr, names_expr, names)
            }
            _ => Type::Any,
        };
        // Terraform does not render the template while a value is unknown, and one interpolation may yield any type.
        Value::unknown(if self.is_planning() || names.is_wholly_known() { ty } else { Type::Any }).marked(marks)
    }

    fn check_template(&mut self, file: &TemplateFile, path_expr: &Expr, names_expr: &Expr, names: &Value) -> Type {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(error) = file.errors.iter().find(|error| error.code == Code::Syntax) {
            self.fail(Fault::Type, |this| relayed(this.at(path_expr.span), &name, error));
        }
        if !file.errors.is_empty() {
            return Type::Any;
        }
        let (mut bound, mut missing) = (FxHashMap::default(), Vec::new());
        for found in free_uses(&file.template) {
            let value = types::attribute(names, found.root);
            let is_missing = value.is_err();
            if bound.insert(found.root.clone(), value.unwrap_or(Value::ANY)).is_none() && is_missing {
                missing.push(found);
            }
        }
        if let Some(first) = missing.first() {
            self.fail(Fault::Type, |this| {
                let missing: Vec<&Name> = missing.iter().map(|found| found.root).collect();
                let summary =
                    format!("The template `{name}` uses {}, which this does not supply", quoted_list(&missing, "and"));
                let diagnostic = Diagnostic::error(Code::TemplateFile, this.at(names_expr.span), summary)
                    .with_related(Location { path: file.path.clone(), span: first.root_span }, "used here");
                Finding::new(diagnostic, misspelt_key(names_expr, &missing, |key| bound.contains_key(key)))
            });
            return Type::Any;
        }
        if !self.is_planning() && !names.is_wholly_known() {
            return Type::Any;
        }
        let none = FxHashMap::default();
        let mut inner = Evaluator::new(Scope::Isolated(&none), self.view, file.path.clone());
        (inner.bound, inner.voice, inner.in_turn, inner.budget) =
            (bound.into_iter().collect(), self.voice, self.in_turn, self.budget);
        let ty = inner.expr(&file.template).ty;
        self.budget = inner.budget;
        self.failures += inner.failures;
        if let Some(first) = inner.findings.iter().find(|finding| finding.diagnostic.code != Code::ConstantComparison) {
            self.findings.push(relayed(self.at(names_expr.span), &name, &first.diagnostic).into());
        }
        if inner.failures == 0 && ty == Type::String { ty } else { Type::Any }
    }
}

fn relayed(call: Location, template: &str, inner: &Diagnostic) -> Diagnostic {
    Diagnostic::new(
        Code::TemplateFile,
        inner.severity,
        call,
        format!("In the template `{template}`: {}", inner.summary),
    )
    .with_detail(&inner.detail)
    .with_related(inner.location.clone(), "in the template")
}

/// A key that the template does not use, and that is spelt nearly as a name that it lacks.
fn misspelt_key(names: &Expr, missing: &[&Name], is_used: impl Fn(&Name) -> bool) -> Cause {
    let ExprKind::Object(entries) = &names.unwrapped().kind else { return Cause::Plain };
    let misspelt = entries.iter().find_map(|entry| {
        let nearest = suggestions(entry.key.as_string().filter(|key| !is_used(key))?, missing.iter().copied());
        (!nearest.is_empty()).then_some(Cause::UnknownName { name: entry.key.span, nearest })
    });
    misspelt.unwrap_or(Cause::Plain)
}

/// A relative path starts at the root module, so it is constant only there.
fn constant_path(inputs: &Inputs, expr: &Expr, value: &Value) -> Option<PathBuf> {
    let relative = match value.as_str() {
        Some(text) if inputs.runs_as_root() || Path::new(text).is_absolute() => text.to_string(),
        Some(_) => return None,
        None => format!(".{}", below_module(inputs, expr, MOST_HOPS)?),
    };
    Some(normalise(&inputs.module.dir.join(relative)))
}

/// The text after `path.module` in an expression that is that and constant text.
fn below_module(inputs: &Inputs, expr: &Expr, hops: usize) -> Option<String> {
    let expr = expr.unwrapped();
    if let Some((root, [step])) = expr.as_reference() {
        return match (root.as_str(), step.attribute()?.name.as_str()) {
            ("path", "module") => Some(String::new()),
            ("path", "root") if inputs.runs_as_root() => Some(String::new()),
            ("local", name) => below_module(inputs, &inputs.module.locals.get(name)?.node.value, hops.checked_sub(1)?),
            _ => None,
        };
    }
    let ExprKind::Template(parts) = &expr.kind else { return None };
    match parts.iter().map(|part| &part.kind).collect::<Vec<_>>().as_slice() {
        [TemplatePartKind::Interpolation(folder), TemplatePartKind::Literal(rest)] if rest.starts_with('/') => {
            Some(below_module(inputs, folder, hops)? + rest)
        }
        _ => None,
    }
}
