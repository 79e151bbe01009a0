//! Resolves the names that expressions read.

use std::sync::Arc;

use super::{Binder, Strictness};
use crate::analysis::nodes::Node;
use crate::analysis::uses::{Use, for_each_use};
use crate::analysis::words;
use crate::analysis::{Cause, Finding, Reference, Target};
use crate::diagnostic::wording::{did_you_mean, nearest, quoted_list};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::{Repetition, ResourceAddress};
use crate::schema::ResourceKind;
use crate::syntax::{Expr, Ident, Name, SourceFile, StepKind};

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
        if let Err(finding) = self.resolve_root(file, found) {
            self.part.rejected.insert((self.slot(file), found.root_span.start));
            if let Some(finding) = finding.filter(|_| !found.is_unfinished()) {
                self.report(*finding);
            }
        }
    }

    pub(super) fn note_reference(&mut self, file: &Arc<SourceFile>, span: Span, whole: Span, target: Target) {
        self.table(file).references.push(Reference { span, whole, target });
    }

    fn note_read(&mut self, node: Node) {
        if self.place.strictness == Strictness::Full {
            self.reads.push(node.number(self.module));
        } else {
            // It is no dependency, so nothing would tell that its value has changed.
            self.is_reusable.set(false);
        }
    }

    fn resolve_root(&mut self, file: &Arc<SourceFile>, found: Use) -> Resolved {
        let root = found.root.as_str();
        if let Some(resolved) = self.resolve_in_test(file, found) {
            return resolved;
        }
        if root == "self" {
            return self.resolve_self(file, found);
        }
        let Some(name) = found.name(0) else { return refused(incomplete(file, found)) };
        match (root, ResourceKind::from_keyword(root)) {
            ("var", _) => self.resolve_variable(file, found, name),
            ("local", _) => self.resolve_local(file, found, name),
            ("module", _) => self.resolve_call(file, found, name),
            ("each" | "count", _) => self.resolve_repetition(file, found, name),
            ("path", _) => fixed_attribute(file, root, name, &["module", "root", "cwd"]),
            ("terraform" | "tofu", _) => fixed_attribute(file, root, name, &["workspace", "applying"]),
            (_, Some(kind)) => match found.name(1) {
                Some(second) => self.resolve_resource(file, found, (kind, name, second), 2),
                None => refused(incomplete(file, found)),
            },
            (_, None) => {
                let ty = Ident { name: found.root.clone(), span: found.root_span };
                self.resolve_resource(file, found, (ResourceKind::Managed, &ty, name), 1)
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
        if self.module.may_declare(&name.name) || self.place.strictness == Strictness::Muted {
            return None;
        }
        let summary = format!("This module declares no {noun} `{}`", name.name);
        let nearest = self.suggestions(&name.name, declared);
        Some(Box::new(words::unknown_name(Code::UndeclaredReference, file.location(name.span), summary, nearest)))
    }

    fn resolve_variable(&mut self, file: &Arc<SourceFile>, found: Use, name: &Ident) -> Resolved {
        if let Some(index) = self.module.variables.get_index_of(&name.name) {
            self.note_read(Node::Variable(index));
            self.note_reference(file, name.span, found.through(1), Target::Variable(name.name.clone()));
            return Ok(());
        }
        let mut finding = self.undeclared(file, "variable", name, self.module.variables.keys()).ok_or(None)?;
        if let Cause::UnknownName { name, nearest } = &finding.cause {
            finding.cause = Cause::UndeclaredVariable { name: *name, nearest: nearest.clone() };
        }
        Err(Some(finding))
    }

    fn resolve_local(&mut self, file: &Arc<SourceFile>, found: Use, name: &Ident) -> Resolved {
        let locals = &self.module.locals;
        let index =
            locals.get_index_of(&name.name).ok_or_else(|| self.undeclared(file, "local value", name, locals.keys()))?;
        self.note_reference(file, name.span, found.through(1), Target::Local(name.name.clone()));
        self.note_read(Node::Local(index));
        Ok(())
    }

    fn resolve_call(&mut self, file: &Arc<SourceFile>, found: Use, name: &Ident) -> Resolved {
        let module = self.module;
        let (index, call, declaration) = module
            .calls
            .get_full(&name.name)
            .ok_or_else(|| self.undeclared(file, "module call", name, module.calls.keys()))?;
        self.note_reference(file, name.span, found.through(1), Target::Call(call.clone()));
        self.note_read(Node::Expansion(index));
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
            let target = Target::ChildOutput { call: call.clone(), name: output.name.clone() };
            self.note_reference(file, output.span, found.root_span.cover(output.span), target);
            if let Some(why) = declared.attribute("deprecated").and_then(|(_, why)| why.value.as_string()) {
                let summary = format!("The output `{}` is deprecated", output.name);
                self.report(
                    Diagnostic::warning(Code::Deprecated, file.location(output.span), summary).with_detail(why),
                );
            }
        }
        Ok(())
    }

    /// `taken` steps spell the address.
    fn resolve_resource(
        &mut self,
        file: &Arc<SourceFile>,
        found: Use,
        (kind, ty, name): (ResourceKind, &Ident, &Ident),
        taken: usize,
    ) -> Resolved {
        let module = self.module;
        let address = ResourceAddress { kind, ty: ty.name.clone(), name: name.name.clone() };
        let Some(index) = module.resources.get_index_of(&address) else {
            return Err(self.undeclared_resource(file, found, &address, ty, name));
        };
        let base = found.through(taken);
        self.note_reference(file, name.span, base, Target::Resource(address.clone()));
        if self.place.resource != Some(index) {
            self.note_read(Node::Resource(index));
        } else if !self.place.has_self {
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
        self.check_instance_path(file, index, base, &found.steps[taken..])
    }

    fn undeclared_resource(
        &self,
        file: &SourceFile,
        found: Use,
        address: &ResourceAddress,
        ty: &Ident,
        name: &Ident,
    ) -> Option<Box<Finding>> {
        if self.module.may_declare(&name.name)
            || self.module.may_declare(&ty.name)
            || self.place.strictness == Strictness::Muted
        {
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
