//! Compares a unit's inputs with the variables of its module.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::config::Config;
use super::crossing::{cross, keeps_text, plain};
use super::dependencies::output_read_by;
use super::generate::is_generated;
use super::inputs::Input;
use super::run::Run;
use super::unit::Meaning;
use super::usage::Usage;
use crate::analysis::{Analysis, BoundBody, Cause, Finding, Target, Variable, suggestions, unknown_name};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::functions;
use crate::module::Declaration;
use crate::plan::Given;
use crate::rewrite::{Confidence, Rewrite, Site, constraint};
use crate::syntax::{Expr, ExprKind, Name, TemplatePartKind};
use crate::types::{Type, common};

const LACK: &str = "The unit gives no value to";

/// Whether a diagnostic says that a required variable has no input.
pub fn is_lack_of_input(diagnostic: &Diagnostic) -> bool {
    diagnostic.code == Code::MissingArgument && diagnostic.summary.starts_with(LACK)
}

pub struct Comparison<'a> {
    pub run: &'a Run<'a>,
    pub config: &'a Config,
    pub module: &'a Analysis,
    /// What wins over the inputs.
    pub passed: &'a [Given],
}

impl Comparison<'_> {
    /// The values that the inputs give the variables.
    pub fn check(&self) -> Vec<Given> {
        let inputs = &self.config.inputs;
        self.note_names();
        let mut replaced = FxHashSet::default();
        let mut may_replace_any = false;
        for given in self.passed {
            match given {
                Given::File(file) | Given::Doubted(file) if file.errors.is_empty() => {
                    replaced.extend(file.body.attributes().map(|it| &it.name.name));
                }
                Given::Value { name, .. } => _ = replaced.insert(name),
                _ => may_replace_any = true,
            }
        }
        let mut given = Vec::from_iter(inputs.is_open.then_some(Given::Unknown));
        for (name, input) in &inputs.entries {
            let Some((variable, declaration)) = self.variable(name) else {
                self.check_unused(name, input, &replaced);
                continue;
            };
            let (value, findings) = cross(input, variable, declaration);
            // Terraform never reads a value that another replaces.
            if !replaced.contains(name) {
                if findings.is_empty() {
                    self.check_text(name, input, variable, declaration);
                }
                for mut finding in findings {
                    let diagnostic = &mut finding.diagnostic;
                    diagnostic.severity =
                        diagnostic.severity.max(if may_replace_any { Severity::Warning } else { Severity::Error });
                    self.offer_quoting(input, variable, diagnostic);
                    self.run.report(finding);
                }
            }
            given.push(Given::Value { name: name.clone(), value, at: Some(input.location()) });
        }
        if !inputs.is_open && !may_replace_any {
            self.check_missing(&replaced);
        }
        given
    }

    fn variable(&self, name: &Name) -> Option<(&Variable, &Declaration)> {
        Some((self.module.interface.variables.get(name)?, self.module.inputs.module.variables.get(name)?))
    }

    fn note_names(&self) {
        let (inputs, interface) = (&self.config.inputs, &self.module.interface);
        for (name, at) in inputs.keys.iter().filter(|(name, _)| interface.variables.contains_key(name)) {
            self.run.link(at.clone(), Meaning::Variable(name.clone()));
        }
        for (file, span) in &inputs.literals {
            let body = BoundBody { span: *span, schema: Some(interface.arguments().clone()), ..BoundBody::default() };
            self.run.note(file, |notes| notes.bodies.push(body));
        }
        for (name, input) in inputs.entries.iter().filter(|(_, input)| input.key.is_some()) {
            let wanted = interface.variables.get(name).map(|variable| (input.span, variable.ty.clone()));
            self.run.note(&input.file, |notes| notes.wanted.extend(wanted));
        }
    }

    fn unset<'s>(&'s self, replaced: &'s FxHashSet<&Name>) -> impl Iterator<Item = (&'s Name, &'s Arc<Variable>)> {
        let variables = self.module.interface.variables.iter();
        variables.filter(|(name, _)| !self.config.inputs.entries.contains_key(*name) && !replaced.contains(name))
    }

    /// An included file serves many modules, so only the unit's own keys are expected to be declared.
    fn check_unused(&self, name: &Name, input: &Input, replaced: &FxHashSet<&Name>) {
        let Some(key) = input.key.filter(|_| input.file.path == self.config.file.path) else { return };
        if self.module.inputs.module.may_declare(name) || self.config.passing.hooks.contains(name.as_str()) {
            return;
        }
        let is_own =
            |other: &Name| self.config.inputs.entries.get(other).is_some_and(|it| it.file.path == input.file.path);
        let candidates = self.module.interface.variables.keys().filter(|it| !is_own(it));
        let mut near = suggestions(name, candidates);
        if near.is_empty() {
            near.extend(self.unset(replaced).map(|(other, _)| other).filter(|it| is_akin(name, it)).take(3).cloned());
        }
        let severity = if near.is_empty() { Severity::Hint } else { Severity::Warning };
        let summary = format!("The module declares no variable `{name}`, so this input is ignored");
        let is_collection = input.value.ty.is_list_like() || input.value.ty.is_map_like();
        let wants_text =
            |variable: &Variable| variable.default.as_ref().map_or(&variable.ty, |it| &it.ty).is_primitive();
        let would_be_json = is_collection && near.iter().any(|it| wants_text(&self.module.interface.variables[it]));
        let mut finding = unknown_name(Code::UndeclaredVariable, input.file.location(key), summary, near);
        finding.diagnostic.severity = severity;
        if would_be_json {
            finding.cause = Cause::Plain;
        }
        self.run.report(finding);
    }

    fn check_missing(&self, replaced: &FxHashSet<&Name>) {
        let meant: FxHashSet<Name> = (self.run.gathered.borrow().findings.iter())
            .filter(|it| it.diagnostic.code == Code::UndeclaredVariable)
            .flat_map(
                |it| if let Cause::UnknownName { nearest, .. } = &it.cause { nearest.clone() } else { Vec::new() },
            )
            .collect();
        let module = &self.module.inputs.module;
        let is_missing = |(name, variable): &(&Name, &Arc<Variable>)| {
            variable.default.is_none() && !meant.contains(*name) && !module.variables[*name].is_damaged()
        };
        // The environment is the usual way to pass a secret.
        let is_expected =
            |(name, it): &(&Name, &Arc<Variable>)| it.marks().is_secret() || self.run.host.is_exported(name);
        let (expected, plain): (Vec<_>, Vec<_>) = self.unset(replaced).filter(is_missing).partition(is_expected);
        let (missing, severity) =
            if plain.is_empty() { (expected, Severity::Hint) } else { (plain, Severity::Warning) };
        let file = &self.config.file;
        let first = file.body.items.first().map(|item| item.name().span).unwrap_or_default();
        let at = file.location(file.body.attribute("inputs").map_or(first, |it| it.name.span));
        if missing.is_empty() {
            return;
        }
        let summary = format!("{LACK} {}", quoted_list(missing.iter().map(|(name, _)| name), "or"));
        let diagnostic = Diagnostic::new(Code::MissingArgument, severity, at, summary)
            .with_detail("A plan fails unless the environment or the command line has one.");
        let declarations = missing.iter().take(4).map(|(name, _)| module.variables[*name].header());
        self.run.report(declarations.fold(diagnostic, |it, at| it.with_related(at, "declared here, with no default")));
    }

    fn offer_quoting(&self, input: &Input, variable: &Variable, diagnostic: &Diagnostic) {
        let Some(expr) = input.expr().filter(|_| variable.ty == Type::Any && input.value.ty == Type::String).cloned()
        else {
            return;
        };
        self.run.mend(&diagnostic.location, &input.file, move |file| {
            Some(Rewrite::of(file).wrap(&expr, "jsonencode(", ")").propose(Confidence::Likely, "Pass it as JSON"))
        });
    }

    /// Reports a value that Terraform takes, though as something other than what was meant.
    fn check_text(&self, name: &Name, input: &Input, variable: &Variable, declaration: &Declaration) -> Option<()> {
        let ty = &input.value.ty;
        let warn = |code: Code, summary: String, detail: &str| {
            let diagnostic = Diagnostic::warning(code, input.location(), summary).with_detail(detail);
            self.run.report(diagnostic.with_related(declaration.header(), "the variable is declared here"));
        };
        if !keeps_text(variable, declaration) {
            let (dependency, output) = output_read_by(input.expr()?)?;
            let module = self.config.dependencies.get(dependency)?.module.as_ref()?;
            let (file, written) = module.inputs.module.outputs.get(output)?.attribute("value")?;
            if *ty == Type::String
                && !input.value.is_known()
                && is_plain_text(Site::of(module, &file.path)?, &written.value)
            {
                let wanted = if variable.ty == Type::Any {
                    "an expression, as its type is `any`".to_owned()
                } else {
                    variable.ty.describe()
                };
                let summary = format!("`{name}` must be {wanted}, but the output `{output}` is a string");
                warn(Code::TypeMismatch, summary, "A plan fails unless the text spells such a value.");
            }
            return None;
        }
        let is_collection = ty.is_list_like() || ty.is_map_like();
        let may_be_compared = variable.ty == Type::Any && matches!(ty, Type::Bool | Type::Number);
        if input.value.is_null() || !(is_collection || may_be_compared) {
            return None;
        }
        let usage = Usage::of(self.module, name);
        if may_be_compared {
            if usage.is_compared && !usage.is_compared_as_text {
                self.offer_type(input, declaration);
                let summary = format!("`{name}` has no type, so it gets this as a string");
                warn(
                    Code::ConstantComparison,
                    summary,
                    &format!("The module compares it with {}, which no string equals.", ty.describe()),
                );
            }
        } else if variable.ty == Type::Any && usage.is_collection(variable) {
            self.offer_type(input, declaration);
            let summary = format!("`{name}` has no type, so it gets this value as JSON text");
            warn(Code::JsonString, summary, "The module uses it as a collection. Give the variable a type.");
        } else if variable.ty == Type::String && ty.is_list_like() && usage.is_read && !usage.is_decoded {
            let is_document = ty.parts().any(|part| !part.is_primitive());
            let summary = format!("`{name}` is a string, so it gets this list as JSON text");
            // A name in the plural says that the text is meant to hold several values.
            if !is_document && (usage.is_worked_on || !name.ends_with('s')) {
                warn(
                    Code::JsonString,
                    summary,
                    "The module does not decode it. Pick one element, or write `jsonencode` if this is meant.",
                );
            }
        }
        None
    }

    fn offer_type(&self, input: &Input, declaration: &Declaration) {
        let ty = plain(&input.value).ty;
        let ty = match common(ty.parts()) {
            element if ty.is_map_like() && element.is_primitive() && ty.parts().all(|it| *it == element) => {
                Type::map(element)
            }
            _ if ty.is_map_like() || ty.parts().any(|part| !part.is_primitive()) => Type::Any,
            _ => ty,
        };
        let block = declaration.block.clone();
        if !is_generated(&declaration.file.path) {
            self.run.mend(&input.location(), &declaration.file, move |file| {
                let argument = format!("type = {}", constraint(&ty));
                let rewrite = Rewrite::of(file).add_arguments(&block.body, &argument);
                Some(rewrite.propose(Confidence::Likely, format!("Give the variable `{argument}`")))
            });
        }
    }

    /// Reports each input that fits with the real outputs, but not with the mocks. `mocked` has those.
    pub fn check_mocked(&self, mocked: &Config) {
        for (name, input) in &mocked.inputs.entries {
            let Some(((variable, declaration), real)) = self.variable(name).zip(self.config.inputs.entries.get(name))
            else {
                continue;
            };
            let fails = |input: &Input| {
                cross(input, variable, declaration).1.into_iter().find(|it| it.diagnostic.severity == Severity::Error)
            };
            let Some(failure) = (input.value != real.value).then(|| fails(input)).flatten() else { continue };
            let read = input.expr().and_then(output_read_by);
            let source =
                read.and_then(|(dependency, output)| Some((self.config.dependencies.get(dependency)?, output)));
            let is_planned = match source {
                Some((dependency, _)) => dependency.mocks_serve("plan"),
                None => self.config.dependencies.values().all(|it| it.mocks_serve("plan")),
            };
            if !is_planned || fails(real).is_some() {
                continue;
            }
            let blamed = source.and_then(|(dependency, output)| {
                let summary = format!("This mock does not suit the variable `{name}`: {}", failure.diagnostic.summary);
                dependency.blame_mock(self.run, output, summary, &variable.ty)
            });
            self.run.report(blamed.unwrap_or_else(|| with_mocks(failure)));
        }
    }
}

/// Whether a string is surely no JSON: a name, an id, or words that are joined.
fn is_plain_text(site: Site, expr: &Expr) -> bool {
    let written = site.text(expr);
    let is_plain = match &expr.unwrapped().kind {
        ExprKind::Template(parts) => {
            matches!(parts.first().map(|it| &it.kind), Some(TemplatePartKind::Literal(start)) if start.starts_with(char::is_alphabetic))
        }
        ExprKind::Call(call) => functions::name_in(call) == "join",
        _ => matches!(site.target(expr.unwrapped()), Some((Target::Resource(_), _))),
    };
    is_plain && !["json", "policy", "secret", "value", "content", "body"].iter().any(|word| written.contains(word))
}

/// A failure that only the mocks have.
pub fn with_mocks(Finding { diagnostic, .. }: Finding) -> Diagnostic {
    Diagnostic { severity: diagnostic.severity.max(Severity::Warning), code: Code::MockOutput, ..diagnostic }
        .with_detail("This fails while mocks stand in for the outputs of a dependency that has not been applied.")
}

/// Whether one name is the other with a word more at either end, or with the same words in another order.
fn is_akin(one: &str, other: &str) -> bool {
    let words = |name: &str| -> Vec<String> { name.split(['_', '-']).map(str::to_lowercase).collect() };
    let (mut one, mut other) = (words(one.trim_start_matches("TF_VAR_")), words(other));
    if one.len() > other.len() {
        std::mem::swap(&mut one, &mut other);
    }
    let is_part = one.len() > 1 && other.len() == one.len() + 1 && (other.starts_with(&one) || other.ends_with(&one));
    let is_joined = one.concat() == other.concat();
    one.sort();
    other.sort();
    is_part || is_joined || one == other
}
