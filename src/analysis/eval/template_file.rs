//! Templates that are kept in files and in strings.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::evidence::Evidence;
use super::{Evaluator, Fault, Scope, Voice, keys_of};
use crate::analysis::words::suggestions;
use crate::analysis::{Cause, Finding, TemplateFile};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Location, Span, normalise};
use crate::functions::FileContents;
use crate::syntax::{Call, Expr, ExprKind, Ident, Name, is_identifier};
use crate::types::{self, Marks, Type, Value, Why};

/// How many mistakes in its template one call reports.
const MOST_MISTAKES: usize = 10;

/// A template, and the call that renders it.
#[derive(Clone, Copy)]
struct Job<'a> {
    file: &'a TemplateFile,
    call: &'a Call,
    source: &'a Expr,
    names_expr: &'a Expr,
    names: &'a Value,
}

impl Job<'_> {
    /// A template in a string has no file to point at.
    fn has_file(self) -> bool {
        !self.file.path.as_os_str().is_empty()
    }

    /// It reads after "the".
    fn title(self) -> String {
        self.file.path.file_name().map_or("template".into(), |name| format!("template `{}`", name.to_string_lossy()))
    }

    fn relayed(self, call: Location, inner: &Diagnostic) -> Diagnostic {
        let summary = format!("In the {}: {}", self.title(), inner.summary);
        let diagnostic = Diagnostic::new(Code::TemplateFile, inner.severity, call, summary).with_detail(&inner.detail);
        if self.has_file() { diagnostic.lying_in_template(inner.location.clone()) } else { diagnostic }
    }

    /// The finding with its remedy, if `is_at_fault` holds for a sequence that is meant for another reader.
    fn unescaped(self, diagnostic: &Diagnostic, is_at_fault: impl Fn(Span) -> bool) -> Option<(Finding, Span)> {
        let openers = self.file.foreign_sequences(keys_of(self.names).as_deref());
        let culprit = openers.iter().copied().find(|opener| self.has_file() && is_at_fault(*opener))?;
        let opener = self.file.source.slice(culprit);
        let detail = format!("If this `{opener}` is meant as text, as for a shell, write `{}{opener}`.", &opener[..1]);
        let cause = Cause::Unescaped { template: self.file.path.clone(), openers };
        Some((Finding::new(Diagnostic { detail, ..diagnostic.clone() }, cause), culprit))
    }

    fn syntax_error(self, call: Location, error: &Diagnostic) -> Finding {
        let (diagnostic, text, at) = (self.relayed(call, error), &self.file.source.text, error.location.span.start);
        let is_at_fault = |opener: Span| {
            let between = text.get(opener.start as usize..at as usize).unwrap_or("}");
            // What starts a comment hides the closing brace, so the error comes on a later line.
            between.find(['\n', '}']).is_none_or(|end| between[..end].contains('#') || between[..end].contains("//"))
        };
        self.unescaped(&diagnostic, is_at_fault).map_or_else(|| diagnostic.into(), |(finding, _)| finding)
    }

    fn lack(self, call: Location, missing: &[&Ident]) -> Finding {
        let names: Vec<&Name> = missing.iter().map(|name| &name.name).collect();
        let summary =
            format!("The {} uses {}, which the call does not supply", self.title(), quoted_list(&names, "and"));
        let mut diagnostic = Diagnostic::error(Code::TemplateFile, call, summary);
        let cause = misspelt_key(self.names_expr, &names, |key| self.file.uses(key));
        let is_at_fault = |opener: Span| missing.binary_search_by_key(&opener.end, |name| name.span.start).is_ok();
        let mut place = None;
        let mut finding = match self.unescaped(&diagnostic, is_at_fault).filter(|_| matches!(cause, Cause::Plain)) {
            Some((finding, opener)) => {
                place = missing.iter().find(|name| name.span.start == opener.end);
                finding
            }
            None => {
                if let Some(root) =
                    missing.iter().find(|it| matches!(&*it.name, "var" | "local" | "data" | "module" | "path"))
                {
                    diagnostic =
                        diagnostic.with_detail("A template sees only the keys of its call. Pass the value as one.");
                    place = Some(root);
                }
                Finding::new(diagnostic, cause)
            }
        };
        for name in missing.iter().take(MOST_MISTAKES).filter(|_| self.has_file()) {
            let at = self.file.source.location(name.span);
            finding.diagnostic = match place == Some(name) {
                true => finding.diagnostic.lying_in_template(at),
                false => finding.diagnostic.needed_in_template(at),
            };
        }
        finding
    }
}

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
            Some(text) if env.is_root() || Path::new(text).is_absolute() => {
                env.template(&normalise(&env.whole_module().dir.join(text.as_str())))
            }
            _ => env.whole_module().constant_path(path_expr, env.is_root()).and_then(|path| env.template(&path)),
        };
        let rendered = match template {
            Some(file) if self.speculates() || names.is_known() => {
                self.render_template(Job { file: &file, call, source: path_expr, names_expr, names })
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
            (Scope::Module(_), [source, names_expr], [text, names]) if text.is_known() && names.is_known() => {
                let file = &TemplateFile::parse(Path::new("").into(), text.as_str().map_or("", Name::as_str));
                self.render_template(Job { file, call, source, names_expr, names })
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

    /// Reports what Terraform refuses before it renders anything.
    fn can_render(&mut self, job: Job<'_>) -> bool {
        let (Job { file, source, names_expr, names, .. }, before) = (job, self.failures);
        let keys = keys_of(names).filter(|_| names.is_known() && !names.marks.is_secret()).unwrap_or_default();
        if let Some(key) = keys.into_iter().find(|key| !is_identifier(key)) {
            self.fail(Fault::Value, |this| {
                let summary = format!("A template's variable cannot be named {}", crate::analysis::words::brief(key));
                Diagnostic::error(Code::TemplateFile, this.at(names_expr.span), summary)
                    .with_detail("Start with a letter or `_`, and go on with letters, digits, `_` and `-`.")
            });
            return false;
        }
        for error in file.source.errors.iter().filter(|error| error.code == Code::Syntax).take(MOST_MISTAKES) {
            self.fail(Fault::Type, |this| job.syntax_error(this.at(source.span), error));
        }
        let is_missing = |name: &&Ident| file.source.errors.is_empty() && types::attribute(names, &name.name).is_err();
        let missing: Vec<&Ident> = file.names.iter().filter(is_missing).collect();
        if !missing.is_empty() {
            self.fail(Fault::Type, |this| job.lack(this.at(names_expr.span), &missing));
        }
        self.failures == before
    }

    fn render_template(&mut self, job: Job<'_>) -> Value {
        let Job { file, names, names_expr, .. } = job;
        if !self.can_render(job) {
            return Value::FAILED;
        }
        let may_render = file.source.errors.is_empty() && (self.is_planning() || names.is_wholly_known());
        let Some(env) = self.env.filter(|_| may_render) else { return Value::ANY };
        if !env.wants_rendered(file, &names.ty) {
            return Value::unknown(if file.is_one_value() { Type::Any } else { Type::String });
        }
        let decoder = self.decoder.filter(|decoder| decoder.of == job.call.parentheses);
        let by_name = || file.notation().filter(|_| self.is_planning() && self.voice != Voice::Quiet);
        let notation =
            decoder.map(|it| it.notation).or_else(by_name).filter(|_| job.has_file() && !file.is_one_value());

        let mut inner = Evaluator::new(Scope::Template, self.phase, file.path.clone());
        let given = |name: &Ident| (name.name.clone(), types::attribute(names, &name.name).unwrap_or(Value::ANY));
        (inner.given, inner.runs) = (file.names.iter().map(given).collect(), notation.map(|_| Vec::new()));
        (inner.env, inner.voice, inner.in_turn, inner.budget) = (self.env, self.voice, self.in_turn, self.budget);
        (inner.evidence, inner.naming) = (self.is_exact().then(Evidence::default), self.naming);
        let rendered = inner.expr(file.template());
        self.budget = inner.budget;
        if let Some(first) = inner.evidence.iter().flat_map(|evidence| &evidence.failures).next() {
            return self.fail(Fault::Value, |this| job.relayed(this.at(names_expr.span), &first.diagnostic));
        }
        self.failures += inner.failures;
        let (mut seen, call) = (FxHashSet::default(), self.at(names_expr.span));
        let mistakes = inner.findings.iter().map(|finding| &finding.diagnostic);
        let mistakes = mistakes.filter(|it| it.code != Code::ConstantComparison && seen.insert(it.location.span));
        self.findings.extend(mistakes.take(MOST_MISTAKES).map(|it| Finding::from(job.relayed(call.clone(), it))));
        if inner.failures > 0 {
            return Value::FAILED;
        }
        // What an unknown result rests on is the text and the values, and not what the keys are called.
        if let Some(naming) = &mut self.naming {
            naming.forget_operands();
        }
        let before = self.failures;
        let parses = notation.filter(|_| seen.is_empty()).is_none_or(|notation| {
            self.check_notation(file, (&rendered, inner.runs), (notation, decoder), job.source.span)
        });
        if parses && seen.is_empty() && self.voice != Voice::Quiet {
            env.note_rendered(file, &names.ty);
        }
        if self.failures == before { rendered } else { Value::FAILED }
    }
}

fn all_marks(arguments: &[Value]) -> Marks {
    arguments.iter().fold(Marks::NONE, |marks, argument| marks.union(argument.deep_marks()))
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
