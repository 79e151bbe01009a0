//! The environment of a module that is known only by what it declares: each variable is an unknown of its type.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Env, NodeValue};
use crate::analysis::Inputs;
use crate::analysis::program::Program;
use crate::analysis::template::{TemplateFile, TemplateReader};
use crate::analysis::uses::BuiltIn;
use crate::functions::Files;
use crate::module::Module;
use crate::schema::Provider;
use crate::syntax::Name;
use crate::types::{ObjectType, Phase, Type, Value, Why};

/// How often a template has been rendered with no finding, by its address, the view and the type of its variables.
#[derive(Default)]
pub struct Renderings(RefCell<FxHashMap<(usize, usize, Type), usize>>);

/// Further calls with variables of the same types are left to the plan.
const MOST_RENDERINGS: usize = 16;

pub struct Declared<'a> {
    inputs: &'a Inputs,
    program: &'a Program,
    phase: Phase,
    /// What each node yields, by its number.
    values: &'a [NodeValue],
    templates: Option<(TemplateReader<'a>, &'a Renderings)>,
    has_looked_further: Cell<bool>,
}

impl<'a> Declared<'a> {
    pub fn new(inputs: &'a Inputs, program: &'a Program, phase: Phase, values: &'a [NodeValue]) -> Self {
        Self { inputs, program, phase, values, templates: None, has_looked_further: Cell::new(false) }
    }

    pub fn reading(self, templates: TemplateReader<'a>, renderings: &'a Renderings) -> Self {
        Self { templates: Some((templates, renderings)), ..self }
    }

    /// Whether it was asked for anything but nodes, which no later analysis would compare.
    pub fn has_looked_further(&self) -> bool {
        self.has_looked_further.get()
    }

    fn rendering(&self, template: &TemplateFile, variables: &Type) -> (usize, usize, Type) {
        (std::ptr::from_ref(template).addr(), self.phase as usize, variables.clone())
    }
}

impl Files for Declared<'_> {}

impl Env for Declared<'_> {
    fn is_general(&self) -> bool {
        true
    }

    fn is_root(&self) -> bool {
        self.inputs.is_root
    }

    fn read(&self, node: usize, _: Option<&Name>) -> NodeValue {
        self.values[node].clone()
    }

    fn built_in(&self, name: BuiltIn) -> Value {
        Value::unknown(if name == BuiltIn::Applying { Type::Bool } else { Type::String }).because(Why::INPUT)
    }

    fn template(&self, path: &Path) -> Option<Arc<TemplateFile>> {
        self.has_looked_further.set(true);
        self.templates?.0(path)
    }

    fn uncertain_source(&self, object: &Arc<ObjectType>) -> Option<Arc<Provider>> {
        self.has_looked_further.set(true);
        self.program.uncertain_source(object, self.phase)
    }

    fn whole_module(&self) -> &Module {
        self.has_looked_further.set(true);
        &self.inputs.module
    }

    fn wants_rendered(&self, template: &TemplateFile, variables: &Type) -> bool {
        let count = |done: &Renderings| done.0.borrow().get(&self.rendering(template, variables)).copied();
        self.templates.and_then(|(_, done)| count(done)).is_none_or(|count| count < MOST_RENDERINGS)
    }

    fn note_rendered(&self, template: &TemplateFile, variables: &Type) {
        if let Some((_, done)) = self.templates {
            *done.0.borrow_mut().entry(self.rendering(template, variables)).or_default() += 1;
        }
    }
}
