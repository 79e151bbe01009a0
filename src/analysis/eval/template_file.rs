//! Templates that are kept in files and in strings.

use std::path::{Path, PathBuf};

use super::evidence::Evidence;
use super::{Evaluator, Fault, Scope, Voice};
use crate::analysis::words::suggestions;
use crate::analysis::{Cause, Finding, TemplateFile};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Location, Span, normalise};
use crate::functions::FileContents;
use crate::module::Module;
use crate::syntax::{Call, Expr, ExprKind, Ident, Name, TemplatePartKind};
use crate::types::{self, Marks, Type, Value, Why};

/// How many locals a path is followed through.
const MOST_HOPS: usize = 4;

impl Evaluator<'_> {
    pub(super) fn template_file(&mut self, call: &Call, arguments: &[Value]) -> Value {
        // `validate` loses the marks where the names have no type.
        let keeps_marks = self.is_planning() || arguments.last().is_some_and(|names| names.ty != Type::Any);
        let marks = if keeps_marks { all_marks(arguments) } else { Marks::NONE };
        let unknown = |ty| Value::unknown(ty).because(arguments.iter().map(Value::why).collect::<Why>() | Why::INPUT);
        let (Scope::Module(_) | Scope::Dialect(_), Some(env), [path_expr, names_expr], [path, names]) =
            (self.scope, self.env, call.arguments.as_slice(), arguments)
        else {
            return unknown(Type::Any).marked(marks);
        };
        let template = match path.as_str() {
            Some(text) if self.is_exact() && matches!(env.read_file(text), FileContents::Absent) => {
                return self.no_file(path_expr.span, path);
            }
            Some(text) if self.is_exact() => env.template(Path::new(text.as_str())),
            _ if self.is_exact() => None,
            _ => constant_path(env.whole_module(), env.is_root(), path_expr, path).and_then(|path| env.template(&path)),
        };
        let rendered = match template {
            Some(template) if self.speculates() || names.is_known() => {
                let name = template.path.file_name().unwrap_or_default().to_string_lossy();
                self.render_template(&template, &format!("template `{name}`"), [path_expr, names_expr], names)
            }
            _ => unknown(Type::Any),
        };
        if self.is_exact() {
            return rendered.marked(marks);
        }
        // Terraform does not render the template while a value is unknown, and one interpolation may yield any type.
        let is_text = rendered.ty == Type::String && (self.is_planning() || names.is_wholly_known());
        unknown(if is_text { Type::String } else { Type::Any }).marked(marks)
    }

    pub(super) fn template_text(&mut self, call: &Call, arguments: &[Value]) -> Value {
        let rendered = match (self.scope, call.arguments.as_slice(), arguments) {
            (Scope::Module(_), [text_expr, names_expr], [text, names]) if text.is_known() && names.is_known() => {
                let template = TemplateFile::parse(Path::new("").into(), text.as_str().map_or("", Name::as_str));
                self.render_template(&template, "template", [text_expr, names_expr], names)
            }
            _ => Value::ANY.because(arguments.iter().map(Value::why).collect::<Why>() | Why::UNSUPPORTED),
        };
        rendered.marked(all_marks(arguments))
    }

    pub(super) fn no_file(&mut self, span: Span, path: &Value) -> Value {
        const WIDTH: usize = 120;
        self.fail(Fault::Value, |this| {
            let diagnostic =
                Diagnostic::error(Code::MissingFile, this.at(span), format!("There is no file {}", path.short(WIDTH)));
            let beside = |text: &Name| {
                Some(format!("{}/{text}", this.env?.built_in(crate::analysis::BuiltIn::ModulePath).as_str()?))
            };
            let is_beside = path.as_str().and_then(beside).zip(this.env);
            if is_beside.is_some_and(|(path, env)| matches!(env.read_file(&path), FileContents::Bytes(_))) {
                return diagnostic
                    .with_detail("A relative path starts at the root module. Begin it with `${path.module}/`.");
            }
            diagnostic
        })
    }

    /// `title` reads after "the".
    fn render_template(
        &mut self,
        file: &TemplateFile,
        title: &str,
        [source, names_expr]: [&Expr; 2],
        names: &Value,
    ) -> Value {
        if let Some(error) = file.errors.iter().find(|error| error.code == Code::Syntax) {
            return self.fail(Fault::Type, |this| relayed(this.at(source.span), title, error));
        }
        let given = |name: &Ident| types::attribute(names, &name.name);
        let missing: Vec<&Ident> =
            file.names.iter().filter(|name| file.errors.is_empty() && given(name).is_err()).collect();
        if let Some(first) = missing.first() {
            return self.fail(Fault::Type, |this| {
                let missing: Vec<&Name> = missing.iter().map(|name| &name.name).collect();
                let summary = format!("The {title} uses {}, which this does not supply", quoted_list(&missing, "and"));
                let diagnostic = Diagnostic::error(Code::TemplateFile, this.at(names_expr.span), summary);
                let diagnostic =
                    pointing(diagnostic, Location { path: file.path.clone(), span: first.span }, "used here");
                let is_used = |key: &Name| file.names.iter().any(|name| name.name == *key);
                Finding::new(diagnostic, misspelt_key(names_expr, &missing, is_used))
            });
        }
        let Some(env) = self.env.filter(|_| file.errors.is_empty() && (self.is_planning() || names.is_wholly_known()))
        else {
            return Value::ANY;
        };
        if !env.wants_rendered(file, &names.ty) {
            return Value::unknown(if file.template.unwrapped().span == file.template.span {
                Type::String
            } else {
                Type::Any
            });
        }
        let mut inner = Evaluator::new(Scope::Template, self.phase, file.path.clone());
        inner.bound = file.names.iter().map(|name| (name.name.clone(), given(name).unwrap_or(Value::ANY))).collect();
        (inner.env, inner.voice, inner.in_turn, inner.budget) = (self.env, self.voice, self.in_turn, self.budget);
        (inner.evidence, inner.naming) = (self.is_exact().then(Evidence::default), self.naming);
        let rendered = inner.expr(&file.template);
        self.budget = inner.budget;
        if let Some(first) = inner.evidence.iter().flat_map(|evidence| &evidence.failures).next() {
            return self.fail(Fault::Value, |this| relayed(this.at(names_expr.span), title, &first.diagnostic));
        }
        self.failures += inner.failures;
        match inner.findings.iter().find(|finding| finding.diagnostic.code != Code::ConstantComparison) {
            Some(first) => self.findings.push(relayed(self.at(names_expr.span), title, &first.diagnostic).into()),
            None if inner.failures == 0 && self.voice != Voice::Quiet => env.note_rendered(file, &names.ty),
            None => {}
        }
        if inner.failures == 0 { rendered } else { Value::FAILED }
    }
}

fn all_marks(arguments: &[Value]) -> Marks {
    arguments.iter().fold(Marks::NONE, |marks, argument| marks.union(argument.deep_marks()))
}

/// A template in a string has no file to point at.
fn pointing(diagnostic: Diagnostic, location: Location, message: &str) -> Diagnostic {
    if location.path.as_os_str().is_empty() { diagnostic } else { diagnostic.with_related(location, message) }
}

fn relayed(call: Location, title: &str, inner: &Diagnostic) -> Diagnostic {
    let diagnostic =
        Diagnostic::new(Code::TemplateFile, inner.severity, call, format!("In the {title}: {}", inner.summary));
    pointing(diagnostic.with_detail(&inner.detail), inner.location.clone(), "in the template")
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
fn constant_path(module: &Module, is_root: bool, expr: &Expr, value: &Value) -> Option<PathBuf> {
    let relative = match value.as_str() {
        Some(text) if is_root || Path::new(text).is_absolute() => text.to_string(),
        Some(_) => return None,
        None => format!(".{}", below_module(module, is_root, expr, MOST_HOPS)?),
    };
    Some(normalise(&module.dir.join(relative)))
}

/// The text after `path.module` in an expression that is that and constant text.
fn below_module(module: &Module, is_root: bool, expr: &Expr, hops: usize) -> Option<String> {
    let expr = expr.unwrapped();
    if let Some((root, [step])) = expr.as_reference() {
        return match (root.as_str(), step.attribute()?.name.as_str()) {
            ("path", "module") => Some(String::new()),
            ("path", "root") if is_root => Some(String::new()),
            ("local", name) => {
                below_module(module, is_root, &module.locals.get(name)?.node.value, hops.checked_sub(1)?)
            }
            _ => None,
        };
    }
    let ExprKind::Template(parts) = &expr.kind else { return None };
    match parts.iter().map(|part| &part.kind).collect::<Vec<_>>().as_slice() {
        [TemplatePartKind::Interpolation(folder), TemplatePartKind::Literal(rest)] if rest.starts_with('/') => {
            Some(below_module(module, is_root, folder, hops)? + rest)
        }
        _ => None,
    }
}
