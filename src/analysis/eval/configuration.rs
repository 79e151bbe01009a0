//! Blocks as `terraform validate` sends them to their providers.

use std::sync::Arc;

use super::{Evaluator, Scope};
use crate::analysis::bind::checkable;
use crate::analysis::grading::Places;
use crate::analysis::nodes::Node;
use crate::analysis::program::{BlockGroup, BoundBlock, Placed, Site, Task, Unit, UnitKind, Wanted};
use crate::analysis::tables::shifted;
use crate::diagnostic::Location;
use crate::schema::{BlockSchema, NestedBlock, Nesting, Provider, ResourceKind};
use crate::types::{Name, PathStep, Value, convert};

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

struct Trail {
    path: Vec<PathStep>,
    places: Vec<(Vec<PathStep>, Location)>,
    /// How far the block has moved since its tasks were made.
    shift: i32,
}

impl Trail {
    fn under<T>(&mut self, step: PathStep, build: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let built = build(self);
        self.path.pop();
        built
    }

    fn note(&mut self, location: Location) {
        self.places.push((self.path.clone(), Location { span: shifted(location.span, self.shift), ..location }));
    }
}

impl Evaluator<'_> {
    pub fn configurations(mut self, placed: &Placed, errors: &Places) -> Vec<Configuration> {
        placed.part.units.iter().filter_map(|unit| self.configuration(unit, placed.shift, errors)).collect()
    }

    fn configuration(&mut self, unit: &Unit, shift: i32, errors: &Places) -> Option<Configuration> {
        let Scope::Module(inputs, program) = self.scope else { return None };
        let (declaration, provider, resource, schema) = match (self.node, unit.kind) {
            (Some(Node::Resource(index)), _) => {
                let (address, declaration) =
                    inputs.module.resources.get_index(index).filter(|(it, _)| it.kind != ResourceKind::Action)?;
                let head = &program.resources[index];
                (declaration, head.provider.as_ref()?, Some((address.kind, address.ty.clone())), head.schema.clone()?)
            }
            (_, UnitKind::Provider(index)) => {
                let ((name, _), declaration) = inputs.module.configurations.get_index(index)?;
                let provider = inputs.providers.get(name)?;
                (declaration, provider, None, checkable(provider)?.configuration())
            }
            _ => return None,
        };
        if !provider.runnable || declaration.layers().any(|(file, block)| errors.meets(&file.location(block.span))) {
            return None;
        }
        self.begin(unit);
        let mut trail = Trail { path: Vec::new(), places: vec![(Vec::new(), declaration.header())], shift };
        let value = self.body_value(&schema, &unit.tasks, &mut trail)?;

        Some(Configuration { provider: provider.clone(), resource, schema, value, places: trail.places })
    }

    fn body_value(&mut self, schema: &BlockSchema, tasks: &[Task], trail: &mut Trail) -> Option<Value> {
        let absent_attributes =
            schema.attributes().iter().map(|it| (it.name.clone(), Value::null(it.ty.without_optional())));
        let mut entries: Vec<(Name, Value)> = absent_attributes.collect();
        for nested in schema.blocks() {
            entries.push((nested.name.clone(), self.blocks_value(nested, Vec::new(), trail)?));
        }
        // Of two entries with one name, the later stays.
        for task in tasks {
            match task {
                Task::Argument(site, Wanted::Schema { body, .. }) => {
                    let attribute = body.attribute(&site.attribute.name.name)?;
                    let value = trail.under(PathStep::Key(attribute.name.clone()), |trail| self.traced(site, trail))?;
                    entries.push((attribute.name.clone(), convert(&value, &attribute.ty).ok()?));
                }
                Task::Blocks(group @ BlockGroup { schema: Some(nested), .. }) => {
                    let value = trail
                        .under(PathStep::Key(nested.name.clone()), |trail| self.group_value(group, nested, trail))?;
                    let value = match schema.attribute(&nested.name) {
                        Some(attribute) => convert(&value, &attribute.ty).ok()?,
                        None => value,
                    };
                    entries.push((nested.name.clone(), value));
                }
                _ => {}
            }
        }
        Some(Value::object(entries)).filter(Value::is_known)
    }

    fn group_value(&mut self, group: &BlockGroup, schema: &NestedBlock, trail: &mut Trail) -> Option<Value> {
        trail.note(group.blocks.first()?.header.clone());
        let mut built = Vec::new();
        for block in &group.blocks {
            let Some(generator) = &block.generator else {
                built.push(self.block_value(block, schema, built.len(), trail)?);
                continue;
            };
            let collection = self.traced(generator.for_each.as_ref()?, trail)?;
            // The labels of generated blocks are not evaluated, so their keys are unknown.
            let Some(turns) = self.turns_over(&collection).filter(|_| schema.nesting != Nesting::Map) else {
                return Some(Value::unknown(schema.implied_type()));
            };
            for turn in turns {
                built.push(
                    self.with_iterator(generator, turn, |this| this.block_value(block, schema, built.len(), trail))?,
                );
            }
        }
        self.blocks_value(schema, built, trail)
    }

    fn block_value(
        &mut self,
        block: &BoundBlock,
        schema: &NestedBlock,
        position: usize,
        trail: &mut Trail,
    ) -> Option<(Name, Value)> {
        let label = block.label.clone().unwrap_or_default();
        let mut build = |trail: &mut Trail| {
            trail.note(block.header.clone());
            self.body_value(&schema.body, &block.tasks, trail)
        };
        let value = match schema.nesting {
            Nesting::Single | Nesting::Group => build(trail),
            Nesting::List | Nesting::Set => trail.under(PathStep::Index(position), build),
            Nesting::Map => trail.under(PathStep::Key(label.clone()), build),
        };
        Some((label, value?))
    }

    fn blocks_value(
        &mut self,
        schema: &NestedBlock,
        mut built: Vec<(Name, Value)>,
        trail: &mut Trail,
    ) -> Option<Value> {
        match schema.nesting {
            Nesting::List | Nesting::Set => Some(Value::tuple(built.into_iter().map(|(_, value)| value).collect())),
            Nesting::Map => Some(Value::object(built)),
            Nesting::Single | Nesting::Group if !built.is_empty() => built.pop().map(|(_, value)| value),
            Nesting::Single => Some(Value::null(schema.implied_type())),
            Nesting::Group => self.body_value(&schema.body, &[], trail),
        }
    }

    /// Evaluates an argument, and notes where it is.
    fn traced(&mut self, site: &Site, trail: &mut Trail) -> Option<Value> {
        self.enter(site.slot);
        trail.note(self.at(site.attribute.value.span));
        self.attempt(&site.attribute.value)
    }
}
