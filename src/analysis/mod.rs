//! Binds blocks to schemas, resolves references and infers types, into tables and findings.
//!
//! A module is bound once and then evaluated twice: knowing only what `terraform validate` knows, where a failure
//! is an error, and knowing all that holds in any plan, where a further failure is a warning.

mod bind;
mod eval;
mod finding;
mod grading;
mod inputs;
mod interface;
mod order;
mod program;
mod tables;
mod uses;
mod words;

use std::path::Path;
use std::sync::Arc;

pub use eval::Configuration;
pub use finding::{Cause, Finding};
pub use inputs::{Child, Inputs, TemplateFile, TemplateReader, ValueFile, ValueFileRole};
pub use interface::{Interface, Variable};
pub use tables::{Binding, BoundBody, FileTables, Reference, Target};

use self::eval::{Evaluator, Values};
use self::program::Program;
use crate::diagnostic::Severity;
use crate::syntax::{Expr, SourceFile};
use crate::types::{Value, View};

#[derive(Debug)]
pub struct Analysis {
    pub inputs: Inputs,
    pub interface: Arc<Interface>,
    /// All but the syntax errors, which stay with their files.
    pub findings: Vec<Finding>,
    program: Program,
    /// By slot.
    tables: Vec<FileTables>,
    validated: Values,
    planned: Values,
    /// Terraform's view of the module, for the files that `.tofu` files hide.
    without_tofu: Option<Box<Analysis>>,
}

pub fn analyse(inputs: Inputs, templates: TemplateReader<'_>) -> Analysis {
    let (program, mut tables, bound) = bind::bind(&inputs);
    let validated = Evaluator::of_module(&inputs, &program, View::Validate).reading(templates).run();
    let planned = Evaluator::of_module(&inputs, &program, View::Plan).reading(templates).recording(&mut tables).run();
    tables.iter_mut().for_each(FileTables::finish);

    let mut findings = grading::grade(bound, validated.findings, validated.unreached, planned.findings);
    let without_tofu = inputs.module.without_tofu.clone().map(|module| {
        let mut other =
            analyse(Inputs { module, value_files: Vec::new(), test_files: Vec::new(), ..inputs.clone() }, templates);
        let is_hidden = |finding: &Finding| program.slot(&finding.diagnostic.location.path).is_none();
        findings.extend(std::mem::take(&mut other.findings).into_iter().filter(is_hidden));
        Box::new(other)
    });
    let outputs = inputs.module.outputs.keys().cloned().zip(planned.values.outputs.iter().cloned()).collect();
    let interface =
        Interface::new(inputs.module.clone(), program.variables.clone(), outputs, program.output_types.clone());
    let (validated, planned) = (validated.values, planned.values);
    Analysis { inputs, interface: Arc::new(interface), findings, program, tables, validated, planned, without_tofu }
}

impl Analysis {
    /// Configuration, value and test files.
    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        let of_terraform = self.without_tofu.iter().flat_map(|other| &other.program.files);
        self.program.files.iter().chain(of_terraform.filter(|file| self.program.slot(&file.path).is_none()))
    }

    pub fn file(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        self.holder(path).map(|(analysis, slot)| &analysis.program.files[slot])
    }

    pub fn tables(&self, path: &Path) -> Option<&FileTables> {
        self.holder(path).map(|(analysis, slot)| &analysis.tables[slot])
    }

    /// The view in which a file is in force, and its slot there.
    fn holder(&self, path: &Path) -> Option<(&Analysis, usize)> {
        self.program.slot(path).map(|slot| (self, slot)).or_else(|| self.without_tofu.as_ref()?.holder(path))
    }

    /// What a reference to a variable, local, output, resource or module call yields, in the plan view.
    pub fn value_of(&self, target: &Target) -> Option<Value> {
        let (module, values) = (&self.inputs.module, &self.planned);
        Some(match target {
            Target::Variable(name) => values.variables[module.variables.get_index_of(name)?].clone(),
            Target::Local(name) => values.locals[module.locals.get_index_of(name)?].clone(),
            Target::Output(name) => self.interface.outputs.get(name)?.clone(),
            Target::Resource(address) => values.resources[module.resources.get_index_of(address)?].value.clone(),
            Target::Call(name) => values.calls[module.calls.get_index_of(name)?].value.clone(),
            Target::ChildVariable { call, name } => self.inputs.child(call)?.variables.get(name)?.value(),
            Target::ChildOutput { call, name } => self.inputs.child(call)?.outputs.get(name)?.clone(),
            Target::Provider { .. } | Target::Binding(_) => return None,
        })
    }

    /// A local as `terraform validate` sees it.
    #[cfg(test)]
    pub fn validated_local(&self, name: &str) -> Option<Value> {
        Some(self.validated.locals[self.inputs.module.locals.get_index_of(name)?].clone())
    }

    /// Evaluates any expression as if it stood at `offset` of a file, in the plan view. Failures give unknowns.
    pub fn evaluate_at(&self, path: &Path, offset: u32, expr: &Expr) -> Value {
        let bindings = self.tables(path).into_iter().flat_map(|tables| tables.bindings());
        let mut bindings: Vec<&Binding> = bindings.filter(|binding| binding.scope.touches(offset)).collect();
        bindings.sort_by_key(|binding| std::cmp::Reverse(binding.scope.len()));
        let view = self.holder(path).map_or(self, |(analysis, _)| analysis);
        Evaluator::of_module(&view.inputs, &view.program, View::Plan)
            .knowing(&view.planned)
            .evaluate_with(&bindings, expr)
    }

    /// The provider blocks, resources, data sources and ephemeral resources of runnable providers that have no error of ours.
    pub fn configurations(&self) -> Vec<Configuration> {
        let ours = self.findings.iter().map(|finding| &finding.diagnostic);
        let syntax = self.files().flat_map(|file| &file.errors);
        let errors = ours.filter(|diagnostic| diagnostic.severity == Severity::Error).chain(syntax);
        let errors = grading::Places::new(errors.map(|error| error.location.clone()));
        Evaluator::of_module(&self.inputs, &self.program, View::Validate)
            .knowing(&self.validated)
            .configurations(&errors)
    }
}
