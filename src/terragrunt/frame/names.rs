//! What the names in a file stand for, and which of them it can read so far.

use std::path::Path;
use std::sync::Arc;

use super::{Frame, Include, Read, Stage, object};
use crate::analysis::{Cause, Dialect, Finding, TemplateFile, suggestions, unknown_name};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::functions::{self, FileContents, Function};
use crate::rewrite::{Confidence, Rewrite};
use crate::syntax::{Call, Ident, Name, Step};
use crate::terragrunt::STACK_FILE;
use crate::terragrunt::calls::{way, with_slashes};
use crate::terragrunt::unit::Meaning;
use crate::types::{Value, Why};

impl Dialect for Frame<'_> {
    fn read(&self, root: &Name, span: Span, steps: &[Step]) -> Read {
        let name = steps.first().and_then(Step::attribute);
        let needs = match root.as_str() {
            _ if name.is_some_and(|name| name.name.is_empty()) => return Ok((Value::ANY, 0)),
            "values" => return self.read_value(name),
            "unit" | "stack" if self.file.path.ends_with(STACK_FILE) => return Ok((Value::ANY, 0)),
            "local" | "include" | "feature" => Stage::Locals,
            "dependency" if self.is_included && self.stage == Stage::Dependencies => return Ok((Value::ANY, 0)),
            "dependency" => Stage::Rest,
            _ => return Err(self.unknown_root(root, span, steps)),
        };
        match root.as_str() {
            _ if self.stage < needs => Err(self.too_early(root, span)),
            "local" => self.read_local(name),
            "include" => self.read_include(span, steps),
            "feature" => self.read_feature(name),
            _ => self.read_dependency(steps),
        }
    }

    fn functions(&self) -> &'static [&'static Function] {
        functions::terragrunt::all()
    }

    fn result(&self, call: &Call, arguments: &[Value], unplaced: Value) -> Result<Value, Box<Finding>> {
        Ok(self.placed_result(call, arguments)?.unwrap_or(unplaced))
    }

    fn template(&self, path: &Path) -> Option<Arc<TemplateFile>> {
        let (path, data) = (self.beside(path)?, self.run.host.data());
        let template = matches!(data.read(&path), FileContents::Bytes(_)).then(|| data.template(&path))??;
        self.run.gathered.borrow_mut().templates.insert(path);
        Some(template)
    }
}

impl Frame<'_> {
    pub fn undeclared<'n>(&self, noun: &str, name: &Ident, declared: impl Iterator<Item = &'n Name>) -> Box<Finding> {
        let summary = format!("This file has no {noun} `{}`", name.name);
        let near = suggestions(&name.name, declared);
        Box::new(unknown_name(Code::UndeclaredReference, self.file.location(name.span), summary, near))
    }

    fn read_local(&self, name: Option<&Ident>) -> Read {
        let Some(name) = name else {
            return Ok((if self.stage > Stage::Locals { self.all_locals() } else { Value::ANY }, 0));
        };
        match self.locals.get(&name.name) {
            Some((local, value)) => {
                self.run.link(self.file.location(name.span), Meaning::Declared(self.file.location(local.name.span)));
                Ok((value.clone(), 1))
            }
            None if self.file.body.damaged || self.has_unread_locals() => Ok((Value::FAILED, 1)),
            None => {
                let mut finding = self.undeclared("local value", name, self.locals.keys());
                if finding.diagnostic.detail.is_empty() && (self.is_included || !self.includes.is_empty()) {
                    finding.diagnostic.detail =
                        "A unit and the files that it includes do not share their locals.".into();
                }
                Err(finding)
            }
        }
    }

    fn has_unread_locals(&self) -> bool {
        let body = &self.file.body;
        body.attribute("locals").is_some() || body.blocks_of("locals").any(|block| block.body.damaged)
    }

    pub fn all_locals(&self) -> Value {
        let entries = self.locals.iter().map(|(name, (_, value))| (name.clone(), value.clone()));
        if self.file.body.damaged || self.has_unread_locals() { Value::ANY } else { Value::object(entries.collect()) }
    }

    fn read_include(&self, root: Span, steps: &[Step]) -> Read {
        let name = steps.first().and_then(Step::attribute);
        let label = |include: &Include| include.block.label(0).cloned().unwrap_or_default();
        let (include, at, taken) = match (&self.includes[..], name) {
            ([only], _) if label(only).is_empty() => (only, root, 0),
            (all, Some(name)) => match all.iter().rfind(|it| label(it) == name.name) {
                Some(include) => (include, name.span, 1),
                // An included file is evaluated in several passes, and some of them show it the unit's names.
                None if self.is_included || self.file.body.damaged => return Ok((Value::ANY, 1)),
                None => return Err(self.undeclared("`include`", name, all.iter().filter_map(|it| it.block.label(0)))),
            },
            (_, None) => return Ok((Value::ANY, 0)),
        };
        let (location, block) = (self.file.location(at), include.block.clone());
        let declared = self.file.location(block.labels.first().unwrap_or(&block.kind).span);
        self.run.link(location.clone(), Meaning::Declared(declared.clone()));
        if let Some(value) = &include.exposed {
            return self.unexposed(include, &steps[taken..]).map_or_else(|| Ok((value.clone(), taken)), Err);
        }
        self.run.mend(&location, &self.file, move |file| {
            let rewrite = match block.body.attribute("expose") {
                Some(flag) => Rewrite::of(file).replace(flag.value.span, "true"),
                None => Rewrite::of(file).add_arguments(&block.body, "expose = true"),
            };
            Some(rewrite.propose(Confidence::Likely, "Expose the included file"))
        });
        let summary = "This `include` cannot be read, since it lacks `expose = true`";
        let diagnostic = Diagnostic::error(Code::InvalidReference, location, summary);
        Err(Box::new(diagnostic.with_related(declared, "it is declared here").into()))
    }

    /// Terragrunt exposes an included file before it knows the outputs of that file's dependencies.
    fn unexposed(&self, include: &Include, steps: &[Step]) -> Option<Box<Finding>> {
        let word = |position: usize| Some(steps.get(position)?.attribute()?.name.as_str());
        // Earlier versions showed the outputs.
        let (severity, summary, advice) = match word(0)? {
            "dependency" if word(2) == Some("outputs") && steps.len() > 3 => (
                Severity::Warning,
                "In Terragrunt 1.0 an exposed file does not show the outputs of its dependencies",
                "Read them from `dependency` itself.",
            ),
            "inputs" if include.has_dependencies && self.stage == Stage::Locals && steps.len() > 1 => (
                Severity::Error,
                "A local value cannot read the inputs of a file that has dependencies",
                "Read them in `inputs`.",
            ),
            _ => return None,
        };
        let at = self.file.location(steps[0].attribute()?.span);
        Some(Box::new(Diagnostic::new(Code::InvalidReference, severity, at, summary).with_detail(advice).into()))
    }

    fn read_feature(&self, name: Option<&Ident>) -> Read {
        let Some(name) = name else { return Ok((Value::ANY, 0)) };
        if let Some(block) = self.file.body.blocks_of("feature").find(|it| it.label(0) == Some(&name.name)) {
            self.run.link(self.file.location(name.span), Meaning::Declared(self.file.location(block.labels[0].span)));
        }
        match self.features.get(&name.name) {
            // The command line may set it to anything of the default's type.
            Some(default) => {
                let value = Value::unknown(default.ty.clone()).because(Why::INPUT);
                let own = [("name", Value::string(name.name.clone())), ("value", value)];
                Ok((object(own), 1))
            }
            None if self.is_open || self.is_included => Ok((Value::ANY, 1)),
            None => Err(self.undeclared("`feature`", name, self.features.keys())),
        }
    }

    fn read_value(&self, name: Option<&Ident>) -> Read {
        let Some((name, given)) = name.zip(self.values.entries()).filter(|(it, _)| self.values.get(&it.name).is_none())
        else {
            return Ok((self.values.clone(), 0));
        };
        let summary = format!("The stack gives no value `{}`", name.name);
        let mut diagnostic = Diagnostic::error(Code::UnknownAttribute, self.file.location(name.span), summary);
        let (copy, names) = (self.run.seat.dir(), quoted_list(given.iter().map(|(it, _)| it), "and"));
        let place = with_slashes(&way(&self.run.seat.original(copy), copy));
        diagnostic.detail = format!("The copy in `{place}` gets {}.", if given.is_empty() { "none" } else { &names });
        Err(Box::new(diagnostic.into()))
    }

    fn too_early(&self, root: &Name, span: Span) -> Box<Finding> {
        let place = match self.stage {
            Stage::Includes => "An `include` or a `feature` block",
            Stage::Locals => "A local value",
            Stage::Dependencies | Stage::Rest => "A `dependency` block",
        };
        let diagnostic = Diagnostic::error(
            Code::InvalidReference,
            self.file.location(span),
            format!("{place} cannot read `{root}`"),
        );
        let order =
            "Terragrunt evaluates `include` and `feature` first, then `locals`, then `dependency`, then the rest.";
        Box::new(diagnostic.with_detail(order).into())
    }

    fn unknown_root(&self, root: &Name, span: Span, steps: &[Step]) -> Box<Finding> {
        let roots = ["local", "include", "dependency", "feature", "values"].map(Name::new_static);
        let near = if steps.is_empty() { Vec::new() } else { suggestions(root, &roots) };
        let summary = format!("Nothing in a Terragrunt file is named `{root}`");
        let mut finding = unknown_name(Code::UndeclaredReference, self.file.location(span), summary, near);
        if steps.is_empty() {
            finding.diagnostic.detail = "If it is meant as text, put it in quotes.".into();
            finding.cause = Cause::BareWord { expr: span };
        } else if finding.diagnostic.detail.is_empty() {
            finding.diagnostic.detail = "To leave it to Terraform in generated text, write `$${...}`.".into();
        }
        Box::new(finding)
    }
}
