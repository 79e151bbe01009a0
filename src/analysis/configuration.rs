//! Blocks as Terraform sends them to their providers.

use std::sync::Arc;

use super::Analysis;
use super::eval::{Declared, Evaluator, PartOfModule};
use super::grading::Stretches;
use super::nodes::Node;
use super::program::{Placed, Unit, UnitKind};
use super::written::{AsWritten, WrittenBody};
use crate::diagnostic::{Location, Severity};
use crate::module::Declaration;
use crate::schema::{BlockSchema, Provider, ResourceKind};
use crate::types::{Name, PathStep, Phase, Value};

#[derive(Debug)]
pub struct Configuration {
    pub provider: Arc<Provider>,
    /// Nothing for a `provider` block.
    pub resource: Option<(ResourceKind, Name)>,
    pub schema: Arc<BlockSchema>,
    /// An object with an entry for each attribute and block type of the schema. Attributes are converted, and null
    /// if absent. Blocks of a list or a set are a tuple in source order, and those of a map an object.
    pub value: Value,
    /// Where each part was written, by its path in `value`: the block's header for the empty path, then nested
    /// blocks' headers and arguments' values. A block in a set has an `Index` step too.
    pub places: Vec<(Vec<PathStep>, Location)>,
}

/// A block that a provider can be asked about.
pub struct Askable<'a> {
    pub declaration: &'a Declaration,
    provider: &'a Arc<Provider>,
    resource: Option<(ResourceKind, Name)>,
    schema: Arc<BlockSchema>,
}

impl Askable<'_> {
    pub fn configuration(&self, written: &WrittenBody) -> Option<Configuration> {
        let value = Some(written.object(&self.schema, &AsWritten)).filter(Value::is_known)?;
        let (resource, schema) = (self.resource.clone(), self.schema.clone());
        Some(Configuration {
            provider: self.provider.clone(),
            resource,
            places: written.places(&schema),
            schema,
            value,
        })
    }
}

impl Analysis {
    /// The provider blocks, resources, data sources and ephemeral resources of runnable providers that have no error
    /// of ours, as `validate` sends them.
    pub fn configurations(&self) -> Vec<Configuration> {
        let env = Declared::new(&self.inputs, &self.program, Phase::Validate, &self.values[Phase::Validate as usize]);
        let of_unit = |node: Option<Node>, placed: &Placed, unit: &Unit| {
            let askable = self.askable(node, unit.kind)?;
            let of = PartOfModule {
                inputs: &self.inputs,
                program: &self.program,
                node,
                part: &placed.part,
                reads: &placed.reads,
            };
            let header = askable.declaration.header();
            let header = Location { span: header.span.shifted(-placed.shift), ..header };
            let written = Evaluator::of_part(of, Phase::Validate, &env).quietly().any_instance(unit, header)?;
            let mut configuration = askable.configuration(&written)?;
            configuration.places.iter_mut().for_each(|(_, place)| place.span = place.span.shifted(placed.shift));
            Some(configuration)
        };
        let parts = Node::all(&self.inputs.module).map(Some).chain([None]).zip(&self.parts);
        let units = parts.flat_map(|(node, placed)| placed.part.units.iter().map(move |unit| (node, placed, unit)));
        units.filter_map(|(node, placed, unit)| of_unit(node, placed, unit)).collect()
    }

    pub fn askable(&self, node: Option<Node>, kind: UnitKind) -> Option<Askable<'_>> {
        let module = &self.inputs.module;
        let (declaration, provider, resource, schema) = match (node, kind) {
            (Some(Node::Resource(index)), _) => {
                let (address, declaration) =
                    module.resources.get_index(index).filter(|(it, _)| it.kind != ResourceKind::Action)?;
                let head = &self.program.resources[index];
                (declaration, head.provider.as_ref()?, Some((address.kind, address.ty.clone())), head.schema.clone()?)
            }
            (_, UnitKind::Provider(index)) => {
                let ((name, _), declaration) = module.configurations.get_index(index)?;
                let provider = self.inputs.providers.get(name).filter(|provider| provider.runnable)?;
                (declaration, provider, None, provider.checkable()?.configuration())
            }
            _ => return None,
        };
        let has_error = || declaration.layers().any(|(file, block)| self.errors().meets(&file.location(block.span)));
        (provider.runnable && !has_error()).then_some(Askable { declaration, provider, resource, schema })
    }

    fn errors(&self) -> &Stretches {
        self.errors.get_or_init(|| {
            let ours = self.findings.iter().map(|finding| &finding.diagnostic);
            let syntax = self.files().flat_map(|file| &file.errors);
            let errors = ours.filter(|diagnostic| diagnostic.severity == Severity::Error).chain(syntax);
            Stretches::new(errors.map(|error| error.location.clone()))
        })
    }
}
