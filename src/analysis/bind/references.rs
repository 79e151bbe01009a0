//! Resolves the names that expressions read.

use std::sync::Arc;

use super::{Binder, Strictness};
use crate::analysis::nodes::Node;
use crate::analysis::program::{Meaning, Resolution};
use crate::analysis::uses::{BuiltIn, Spelt, Use, for_each_use};
use crate::analysis::words;
use crate::analysis::{Cause, Finding, Reference, Target};
use crate::diagnostic::wording::{did_you_mean, nearest, quoted_list};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::{Repetition, ResourceAddress};
use crate::schema::ResourceKind;
use crate::syntax::{Expr, Ident, Name, SourceFile, Step, StepKind};

const ROOTS: [&str; 8] = ["var", "local", "module", "data", "path", "each", "count", "self"];

/// A reference that is wrong has no type from then on. Some are wrong with nothing to report.
pub type Resolved = Result<(), Option<Box<Finding>>>;

pub fn refused(finding: impl Into<Finding>) -> Resolved {
    Err(Some(Box::new(finding.into())))
}

impl Binder<'_> {
    pub(super) fn resolve(&mut self, file: &Arc<SourceFile>, expr: &Expr) {
        let mut bound = std::mem::take(&mut self.bound);
        for_each_use(expr, &mut bound, &mut |found| self.resolve_use(file, found));
        self.bound = bound;
    }

    pub(super) fn resolve_use(&mut self, file: &Arc<SourceFile>, found: Use) {
        if let Some(definition) = found.binding {
            return self.note_reference(file, found.root_span, found.root_span, Target::Binding(definition));
        }
        let at = (self.slot(file), found.root_span.start);
        let mut resolution = Resolution { at, meaning: Meaning::Nothing, steps: 0, output: None, is_rejected: false };
        if let Err(finding) = self.resolve_root(file, found, &mut resolution) {
            resolution.is_rejected = true;
            if let Some(finding) = finding.filter(|_| !found.is_unfinished()) {
                self.report(*finding);
            }
        }
        self.part.resolutions.push(resolution);
    }

    pub(super) fn note_reference(&mut self, file: &Arc<SourceFile>, span: Span, whole: Span, target: Target) {
        self.table(file).references.push(Reference { span, whole, target });
    }

    /// Notes that the part reads a node.
    pub(super) fn meaning_of(&mut self, node: Node) -> Meaning {
        let number = node.number(self.module);
        if self.node == Some(node) && matches!(node, Node::Variable(_) | Node::Resource(_)) {
            Meaning::Own
        } else if self.place.strictness == Strictness::Full {
            self.reads.push(number);
            Meaning::Dependency(self.reads.len() - 1)
        } else {
            Meaning::Unordered(number)
        }
    }

    fn resolve_root(&mut self, file: &Arc<SourceFile>, found: Use, resolution: &mut Resolution) -> Resolved {
        let apart = self.resolve_in_test(file, found).or_else(|| self.resolve_in_side_file(file, found));
        if let Some(resolved) = apart.or_else(|| self.resolve_in_stack(file, found)) {
            return resolved;
        }
        let Some(Spelt { target, name, steps }) = self.component_spelt(found).or_else(|| found.spelt()) else {
            return self.resolve_built_in(file, found, resolution);
        };
        let node = Node::of(&target, self.module).ok_or_else(|| self.undeclared_target(file, found, &target, name))?;
        (resolution.meaning, resolution.steps) = (self.meaning_of(node), steps);
        self.note_reference(file, name.span, found.through(steps), target);
        match node {
            Node::Resource(index) => self.check_resource_use(file, index, found.through(steps), &found.steps[steps..]),
            Node::Expansion(index) => self.resolve_output(file, found, index, resolution),
            _ => Ok(()),
        }
    }

    fn resolve_built_in(&mut self, file: &SourceFile, found: Use, resolution: &mut Resolution) -> Resolved {
        let root = found.root.as_str();
        let (name, attributes): (_, &[_]) = match (root, found.name(0)) {
            ("self", _) => return self.resolve_self(file, found),
            ("each" | "count", Some(name)) => return self.resolve_repetition(file, found, name),
            ("path", Some(name)) => {
                (name, &[("module", BuiltIn::ModulePath), ("root", BuiltIn::RootPath), ("cwd", BuiltIn::WorkingFolder)])
            }
            ("terraform" | "tofu", Some(name)) => {
                (name, &[("workspace", BuiltIn::Workspace), ("applying", BuiltIn::Applying)])
            }
            _ => return refused(incomplete(file, found)),
        };
        match attributes.iter().find(|(known, _)| name.name == *known) {
            Some((_, built_in)) => (resolution.meaning, resolution.steps) = (Meaning::BuiltIn(*built_in), 1),
            None => fixed_attribute(file, root, name, &attributes.iter().map(|(name, _)| *name).collect::<Vec<_>>())?,
        }
        Ok(())
    }

    fn undeclared_target(&self, file: &SourceFile, found: Use, target: &Target, name: &Ident) -> Option<Box<Finding>> {
        let module = self.module;
        match target {
            Target::Resource(address) => {
                let root = Ident { name: found.root.clone(), span: found.root_span };
                let ty = found.name(0).filter(|first| first.span != name.span).unwrap_or(&root);
                self.undeclared_resource(file, found, address, ty, name)
            }
            Target::Local(_) => self.undeclared(file, "local value", name, module.locals.keys()),
            Target::Call(_) if module.is_stack() => self.undeclared(file, "component", name, module.calls.keys()),
            Target::Call(_) => self.undeclared(file, "module call", name, module.calls.keys()),
            _ => {
                let mut finding = self.undeclared(file, "variable", name, module.variables.keys())?;
                if let Cause::UnknownName { name, nearest } = &finding.cause {
                    finding.cause = Cause::UndeclaredVariable { name: *name, nearest: nearest.clone() };
                }
                Some(finding)
            }
        }
    }

    fn undeclared<'n>(
        &self,
        file: &SourceFile,
        noun: &str,
        name: &Ident,
        declared: impl Iterator<Item = &'n Name>,
    ) -> Option<Box<Finding>> {
        if self.may_declare(&name.name) || self.place.strictness == Strictness::Muted {
            return None;
        }
        let summary = format!(
            "This {} declares no {noun} `{}`",
            if self.module.is_stack() { "stack" } else { "module" },
            name.name
        );
        let nearest = self.suggestions(&name.name, declared);
        Some(Box::new(words::unknown_name(Code::UndeclaredReference, file.location(name.span), summary, nearest)))
    }

    /// The output that a reference to the call at `index` goes on to.
    fn resolve_output(
        &mut self,
        file: &Arc<SourceFile>,
        found: Use,
        index: usize,
        resolution: &mut Resolution,
    ) -> Resolved {
        let (call, declaration) = (&self.module.calls.keys()[index], &self.module.calls[index]);
        if declaration.is_damaged() {
            return Err(None);
        }
        let (steps, is_single) = (&found.steps[1..], declaration.repetition() == Repetition::Single);
        let output = match steps.first().map(|step| &step.kind) {
            Some(StepKind::Splat { each, .. }) => each.first(),
            _ => steps.get(usize::from(!is_single)),
        };
        let Some((output, child)) = output.and_then(|step| step.attribute()).zip(self.inputs.child(call)) else {
            return Ok(());
        };
        if let Some(declared) = child.module.outputs.get(&output.name) {
            // An attribute of a call with `for_each` is an instance's key, and a splat of one goes over no instances.
            let is_of_each = match (&steps[0].kind, declaration.repetition()) {
                (StepKind::Splat { .. }, repetition) => repetition != Repetition::ForEach,
                _ => true,
            };
            resolution.output = is_of_each.then(|| output.name.clone());
            let target = Target::ChildOutput { call: call.clone(), name: output.name.clone() };
            self.note_reference(file, output.span, found.root_span.cover(output.span), target);
            if let Some(why) = declared.deprecation() {
                let summary = format!("The output `{}` is deprecated", output.name);
                self.report(
                    Diagnostic::warning(Code::Deprecated, file.location(output.span), summary).with_detail(why),
                );
            }
        }
        Ok(())
    }

    /// `steps` follow `base`, the address of the resource at `index`.
    fn check_resource_use(&mut self, file: &SourceFile, index: usize, base: Span, steps: &[Step]) -> Resolved {
        let address = &self.module.resources.keys()[index];
        if self.place.resource == Some(index) && !self.place.has_self {
            let summary = format!("`{address}` cannot read itself");
            self.report(
                Diagnostic::warning(Code::ReferenceCycle, file.location(base), summary)
                    .with_detail("A plan will fail."),
            );
        }
        if let Some(check) = &self.program.resources[index].check
            && self.place.check.as_ref() != Some(check)
            && self.place.test.is_none()
        {
            let summary = format!("`{address}` can be read only inside the check `{check}`");
            return refused(Diagnostic::error(Code::InvalidReference, file.location(base), summary));
        }
        self.check_instance_path(file, index, base, steps)
    }

    fn undeclared_resource(
        &self,
        file: &SourceFile,
        found: Use,
        address: &ResourceAddress,
        ty: &Ident,
        name: &Ident,
    ) -> Option<Box<Finding>> {
        if self.may_declare(&name.name) || self.may_declare(&ty.name) || self.place.strictness == Strictness::Muted {
            return None;
        }
        let declared = || self.module.resources.keys().filter(|other| other.kind == address.kind);
        let names =
            self.suggestions(&name.name, declared().filter(|other| other.ty == ty.name).map(|other| &other.name));
        let mut types =
            self.suggestions(&ty.name, declared().filter(|other| other.name == name.name).map(|other| &other.ty));
        if ty.span == found.root_span {
            types.extend(nearest(&ty.name, ROOTS).into_iter().map(Name::new));
        }
        let (span, nearest) = if names.is_empty() && !types.is_empty() { (ty.span, types) } else { (name.span, names) };
        let summary = format!("This module declares no {} `{address}`", address.kind.noun());
        let as_data = ResourceAddress { kind: ResourceKind::Data, ..address.clone() };
        let detail = if self.module.resources.contains_key(&as_data) {
            did_you_mean(&[as_data.to_string()])
        } else {
            did_you_mean(&nearest)
        };
        let diagnostic =
            Diagnostic::error(Code::UndeclaredReference, file.location(found.root_span.cover(name.span)), summary);
        Some(Box::new(Finding::new(diagnostic.with_detail(detail), Cause::UnknownName { name: span, nearest })))
    }

    fn resolve_repetition(&mut self, file: &SourceFile, found: Use, name: &Ident) -> Resolved {
        let (wanted, argument, attributes): (_, _, &[&str]) = match found.root.as_str() {
            "each" => (Repetition::ForEach, "for_each", &["key", "value"]),
            _ => (Repetition::Count, "count", &["index"]),
        };
        fixed_attribute(file, found.root, name, attributes)?;
        if self.place.repetition.is_none_or(|repetition| repetition == wanted) {
            return Ok(());
        }
        let summary = format!("`{}.{}` exists only in a block that has `{argument}`", found.root, name.name);
        let diagnostic = Diagnostic::error(Code::InvalidReference, file.location(found.through(1)), summary);
        let finding = Finding::new(diagnostic, Cause::NoRepetition { root: found.root_span });
        refused(if self.place.in_inputs { finding.softened() } else { finding })
    }

    fn resolve_self(&mut self, file: &SourceFile, found: Use) -> Resolved {
        match (self.place.has_self, self.place.resource) {
            (true, Some(index)) => self.check_schema_path(file, index, found.root_span, found.steps),
            (true, None) => Ok(()),
            (false, _) => {
                let summary = "`self` exists only in a provisioner, a connection or a postcondition";
                refused(Diagnostic::error(Code::InvalidReference, file.location(found.root_span), summary))
            }
        }
    }
}

fn fixed_attribute(file: &SourceFile, root: &str, name: &Ident, attributes: &[&str]) -> Resolved {
    if attributes.contains(&name.name.as_str()) {
        return Ok(());
    }
    let near = match name.name.as_str() {
        "env" if attributes.contains(&"workspace") => vec!["workspace"],
        other => nearest(other, attributes.iter().copied()),
    };
    let summary = format!("`{root}` has no attribute `{}`, only {}", name.name, quoted_list(attributes, "and"));
    refused(words::unknown_name(
        Code::UnknownAttribute,
        file.location(name.span),
        summary,
        near.into_iter().map(Name::new).collect(),
    ))
}

/// A root with too few names after it.
fn incomplete(file: &SourceFile, found: Use) -> Finding {
    let root = found.root.as_str();
    let location = file.location(found.span());
    let form = match root {
        _ if ResourceKind::from_keyword(root).is_some() => format!("{root}.TYPE.NAME"),
        _ if ROOTS.contains(&root) || root == "terraform" => format!("{root}.NAME"),
        _ => {
            let diagnostic =
                Diagnostic::error(Code::UndeclaredReference, location, format!("Nothing here is named `{root}`"));
            if !found.steps.is_empty() {
                return diagnostic.into();
            }
            let diagnostic = diagnostic.with_detail("If it is meant as text, put it in quotes.");
            return Finding::new(diagnostic, Cause::BareWord { expr: found.root_span });
        }
    };
    Diagnostic::error(Code::InvalidReference, location, format!("`{root}` cannot be read as a whole"))
        .with_detail(format!("Write `{form}`."))
        .into()
}
