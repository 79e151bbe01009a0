//! The instances of resources.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use super::Walk;
use crate::analysis::{Node, PartOfModule, Target, Unit, Written, WrittenBody};
use crate::module::ResourceAddress;
use crate::plan::focus::is_written_path;
use crate::plan::instances::{Expanded, Key, Slot};
use crate::plan::lifecycle::Lifecycle;
use crate::plan::{PlannedResource, Reason, Unexpanded};
use crate::schema::ResourceKind;

impl Walk<'_> {
    pub(super) fn resource(
        &mut self,
        instance: usize,
        index: usize,
        target: Target,
        of: PartOfModule,
        unit: &Unit,
    ) -> Slot {
        let (module, member) = (&of.inputs.module, self.state.instances[instance].member);
        let (resource, declaration) = (&module.resources.keys()[index], &module.resources[index]);
        if resource.kind == ResourceKind::Action {
            return Slot::pending();
        }
        if declaration.is_damaged() {
            return self.unexpanded(instance, Some(target), declaration.header(), Reason::Failed);
        }
        let (repetition, keys, origin) = match self.expand(instance, &target, of, unit, declaration.header()) {
            Ok(expansion) => expansion,
            Err(slot) => return slot,
        };
        let (head, number) = (&of.program.resources[index], Node::Resource(index).number(module));
        let of_any_version =
            || Some(head.provider.as_ref()?.schema.as_ref()?.resource(resource.kind, &resource.ty)?.body);
        let (schema, before) = (head.schema.clone().or_else(of_any_version), self.findings.count());
        let lifecycle = Arc::new(match self.state.request.symbols {
            Some(_) => Lifecycle::of(declaration, self.state.imported.contains(&(member, index))),
            None => Lifecycle::default(),
        });
        let provider = self.state.graph.configuration(member, declaration.provider());
        let mut instances = Vec::with_capacity(keys.len());
        for key in keys {
            let address = self.state.instances[instance].address.with(target.clone(), Key::from(&key));
            let written = self.evaluate(instance, of, Some(&address), |evaluator, _| {
                evaluator.select(&key);
                evaluator.written_body(unit, declaration.header())
            });
            let Some(written) = written else {
                self.plan.unexpanded.push(Unexpanded { address, reason: Reason::Failed });
                instances.push((Key::from(&key), None));
                continue;
            };
            self.note_files_written(resource, &written);
            self.ask(member, Some(Node::Resource(index)), unit, &written, &address);
            let position = self.state.resources.len();
            self.state.resources.push(PlannedResource {
                address: address.clone(),
                resource: resource.clone(),
                schema: schema.clone(),
                written,
                provider: provider.clone(),
                lifecycle: lifecycle.clone(),
            });
            self.evaluate(instance, of, Some(&address), |evaluator, state| {
                evaluator.select(&key);
                evaluator.check_postconditions(unit, || state.object(member, number, position));
            });
            instances.push((Key::from(&key), Some(position)));
        }
        // A check's data source fails no plan.
        if head.check.is_some() {
            self.findings.soften_since(before);
        }
        Slot::Resource(Box::new(Expanded { repetition, instances, origin }), OnceCell::new())
    }

    fn note_files_written(&self, resource: &ResourceAddress, written: &WrittenBody) {
        for (_, item) in written.items.iter().filter(|(name, _)| is_written_path(resource, name)) {
            let path = if let Written::Argument(path, _) = item { path.as_str() } else { None };
            let path = path.and_then(|path| self.state.resolved(Path::new(path.as_str())));
            self.state.files.borrow_mut().written.extend(path);
        }
    }
}
