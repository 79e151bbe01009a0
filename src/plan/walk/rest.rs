//! Providers, checks and imports. Nothing reads them, so they come last.

use super::Walk;
use crate::analysis::UnitKind;
use crate::plan::instances::{Address, ModuleInstance};
use crate::plan::{history, objects};

impl Walk<'_> {
    pub(super) fn rest(&mut self, instance: usize) {
        let ModuleInstance { member, address, .. } = &self.state.instances[instance];
        let (member, address) = (*member, address.clone());
        let of = self.member(member).analysis().part(None);
        for unit in &of.part.units {
            match unit.kind {
                UnitKind::Provider(index) => {
                    let header = of.inputs.module.configurations[index].header();
                    let written =
                        self.evaluate(instance, of, None, |evaluator, _| evaluator.written_body(unit, header));
                    let Some(written) = written else { continue };
                    self.ask(member, None, unit, &written, &address);
                    if self.state.request.symbols.is_some() {
                        let (name, alias) = &of.inputs.module.configurations.keys()[index];
                        let symbols = self.plan.providers.entry(name.clone()).or_default();
                        symbols.push(objects::loose(&written).symbol().and(alias));
                        symbols.sort_unstable();
                    }
                }
                UnitKind::Check => {
                    let before = self.findings.count();
                    self.evaluate(instance, of, None, |evaluator, _| evaluator.check_assertions(unit));
                    self.findings.soften_since(before);
                }
                UnitKind::Import if instance == 0 => {
                    for (location, segments) in
                        self.evaluate(instance, of, None, |evaluator, _| evaluator.destinations(unit))
                    {
                        let keyed = segments.into_iter().map(|(target, key)| Some((target, history::key_of(key)?)));
                        let Some(address) = keyed.collect::<Option<_>>().map(Address) else { continue };
                        if let Some(absence) = history::absence(&self.state, instance, &address.0, true) {
                            self.findings.add(history::missing_import(location, &address, &absence));
                        }
                    }
                }
                UnitKind::Import | UnitKind::Plain | UnitKind::Test => {}
            }
        }
    }
}
