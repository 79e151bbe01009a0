//! The providers of the new module. A child inherits neither their sources nor their aliases.

use std::collections::{BTreeMap, BTreeSet};

use crate::ide::Refusal;
use crate::ide::refactor::restructure::Object;
use crate::module::{Module, ProviderReference};
use crate::syntax::{ExprKind, Name, quote};

const BUILT_IN: &str = "terraform";

/// By local name, the configurations that are used. The default one has no alias.
pub struct Providers(BTreeMap<Name, BTreeSet<Option<Name>>>);

impl Providers {
    pub fn of(caller: &Module, objects: &[Object<'_>]) -> Result<Self, Refusal> {
        let mut used: BTreeMap<Name, BTreeSet<Option<Name>>> = BTreeMap::new();
        for object in objects {
            let written = object.block.body.attribute("provider").and_then(|it| it.value.as_reference());
            if written.is_some_and(|(_, steps)| steps.len() > 1) {
                return Err(format!("`{}` picks an instance of a provider, which a module cannot.", object.address()));
            }
            let provider = object.declaration.provider();
            used.entry(provider.name).or_default().insert(provider.alias);
            object.block.body.walk(&mut |expr| {
                if let ExprKind::Call(call) = &expr.kind
                    && let Some((name, _)) =
                        call.name.name.strip_prefix("provider::").and_then(|it| it.split_once("::"))
                {
                    used.entry(name.into()).or_default();
                }
            });
        }
        // Unless it is declared, Terraform takes the built-in provider in `providers` for another one.
        let is_implied = caller.requirements.get(BUILT_IN).is_none_or(|it| !it.declared);
        if is_implied && used.remove(BUILT_IN).is_some_and(|aliases| aliases.iter().any(Option::is_some)) {
            return Err("An alias of the built-in provider can be passed only if `required_providers` lists it.".into());
        }
        Ok(Self(used))
    }

    fn has_alias(&self) -> bool {
        self.0.values().flatten().any(Option::is_some)
    }

    /// The call's `providers`. Once there is one, no default configuration is inherited.
    pub fn argument(&self) -> Option<String> {
        let all = self.0.iter().flat_map(|(name, aliases)| references(name, aliases));
        let entries: String = all.map(|it| format!("{it} = {it}\n")).collect();
        self.has_alias().then(|| format!("providers = {{\n{entries}}}"))
    }

    /// The `terraform` block. Versions stay with the caller, whose constraints hold for its children too.
    pub fn settings(&self, caller: &Module) -> Option<String> {
        let entry = |(name, aliases): (&Name, &BTreeSet<Option<Name>>)| {
            let requirement = caller.requirements.get(name).filter(|it| it.declared || self.has_alias())?;
            let source = quote(&requirement.address.as_ref()?.to_string());
            let aliases: Vec<String> =
                references(name, aliases).filter(|it| it.alias.is_some()).map(|it| it.to_string()).collect();
            let aliases = (!aliases.is_empty()).then(|| format!("configuration_aliases = [{}]\n", aliases.join(", ")));
            Some(format!("{name} = {{\nsource = {source}\n{}}}\n", aliases.unwrap_or_default()))
        };
        let entries: String = self.0.iter().filter_map(entry).collect();
        let mut blocks = Vec::from_iter((!entries.is_empty()).then(|| format!("required_providers {{\n{entries}}}")));
        for file in caller.files.iter().filter(|file| !file.is_json) {
            let all = file.body.blocks_of("terraform").flat_map(|it| it.body.blocks_of("provider_meta"));
            let used = all.filter(|it| it.label(0).is_some_and(|name| self.0.contains_key(name)));
            blocks.extend(used.map(|it| file.slice(it.span).to_owned()));
        }
        (!blocks.is_empty()).then(|| format!("terraform {{\n{}\n}}\n", blocks.join("\n\n")))
    }
}

fn references(name: &Name, aliases: &BTreeSet<Option<Name>>) -> impl Iterator<Item = ProviderReference> {
    aliases.iter().map(|alias| ProviderReference { name: name.clone(), alias: alias.clone() })
}
