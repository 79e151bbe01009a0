//! What `init` checks of a module together with all that it calls.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Binder;
use crate::analysis::Finding;
use crate::analysis::interface::{CallPath, Interface};
use crate::analysis::words::capitalised;
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::{Declaration, Module, is_local_source};
use crate::schema::{Constraints, ProviderAddress};
use crate::syntax::{ExprKind, Name};

/// One module's constraint on a version.
struct Demand<'m> {
    constraints: &'m Constraints,
    /// Empty for the module in hand.
    path: CallPath,
    /// The constraint, or the call that leads to it.
    location: Location,
}

impl Demand<'_> {
    fn describe(&self) -> String {
        let holder = if self.path.is_empty() { "this module".to_owned() } else { format!("`{}`", self.path) };
        format!("{holder} requires `{}`", self.constraints)
    }
}

impl<'a> Binder<'a> {
    pub(super) fn check_tree(&mut self) {
        self.check_versions();
        for (call, child) in self.loaded_calls() {
            self.check_own_configurations(call, child);
            self.check_sources(call, child);
        }
    }

    fn loaded_calls(&self) -> impl Iterator<Item = (&'a Declaration, &'a Interface)> + use<'a> {
        let inputs = self.inputs;
        self.module.calls.iter().filter_map(move |(name, call)| Some((call, &**inputs.child(name)?)))
    }

    fn check_versions(&mut self) {
        let (mut of_providers, mut of_tool) = (BTreeMap::<_, Vec<Demand>>::new(), Vec::new());
        let mut gather = |module: &'a Module, path: &CallPath, call: Option<&Declaration>| {
            let demand = |constraints, own: &Location| Demand {
                constraints,
                path: path.clone(),
                location: call.map_or_else(|| own.clone(), Declaration::header),
            };
            for requirement in module.requirements.values() {
                if let Some((address, own)) = requirement.address.as_ref().zip(requirement.version.as_ref()) {
                    of_providers.entry(address).or_default().push(demand(&requirement.constraints, own));
                }
            }
            of_tool.extend(module.tool_versions.iter().map(|(constraints, own)| demand(constraints, own)));
        };
        gather(self.module, &CallPath::default(), None);
        let mut seen = FxHashSet::default();
        for (call, child) in self.loaded_calls() {
            child.walk(&CallPath::default().with(&call.name().name), &mut seen, &mut |module, path| {
                gather(module, path, Some(call));
                true
            });
        }
        // OpenTofu 1.12 leaves `required_version` in a `.tf` file to Terraform.
        if let Some(conflict) = self.conflict("Terraform", &of_tool).filter(|_| !self.module.is_for_tofu()) {
            self.report(Finding::from(conflict).softened());
        }
        for (address, demands) in &of_providers {
            match Constraints::can_all_hold(demands.iter().map(|it| it.constraints)) {
                true => self.check_lock(address, demands),
                false => self.conflict(&format!("`{address}`"), demands).into_iter().for_each(|it| self.report(it)),
            }
        }
    }

    /// Nothing where it lies within one call: the called module has it then.
    fn conflict(&self, subject: &str, demands: &[Demand]) -> Option<Diagnostic> {
        let clash = |some: &[&Demand]| !Constraints::can_all_hold(some.iter().map(|it| it.constraints));
        let mut culprits: Vec<&Demand> = demands.iter().collect();
        if !clash(&culprits) {
            return None;
        }
        let mut seen = FxHashSet::default();
        culprits.retain(|it| seen.insert(it.constraints));
        for at in (0..culprits.len()).rev() {
            let dropped = culprits.remove(at);
            if !clash(&culprits) {
                culprits.insert(at, dropped);
            }
        }
        let (first, last) = (culprits.first()?, culprits.last()?);
        let is_written_here = |call: &Name| self.module.calls[call].source().is_some_and(|it| is_local_source(it));
        if first.location == last.location && first.path.first().is_some_and(is_written_here) {
            return None;
        }
        let clauses: Vec<String> = culprits.iter().map(|it| it.describe()).collect();
        let summary = format!("No version of {subject} meets all constraints");
        let diagnostic = Diagnostic::error(Code::VersionConflict, first.location.clone(), summary)
            .with_detail(format!("{}.", capitalised(&clauses.join(", and "))));
        let others = culprits.iter().filter(|it| it.location != first.location);
        Some(others.fold(diagnostic, |diagnostic, it| diagnostic.with_related(it.location.clone(), it.describe())))
    }

    /// The code is sound, and `init -upgrade` takes it, so this is no error.
    fn check_lock(&mut self, address: &ProviderAddress, demands: &[Demand]) {
        let locked = || self.inputs.lock.versions.iter().filter(|(it, _)| it == address).map(|(_, version)| version);
        let Some(version) = locked().next() else { return };
        if let Some(unmet) = demands.iter().find(|it| !locked().any(|version| it.constraints.allows(version))) {
            let summary = format!("The lock file selects `{address}` {version}, but {}", unmet.describe());
            self.report(
                Diagnostic::warning(Code::VersionConflict, unmet.location.clone(), summary)
                    .with_detail("`init` will fail. Run `init -upgrade`, and commit the lock file."),
            );
        }
    }

    fn check_own_configurations(&mut self, call: &Declaration, child: &Interface) {
        let lifecycles = call.block.body.blocks_of("lifecycle");
        let enabled = lifecycles.filter_map(|it| Some((&call.file, it.body.attribute("enabled")?)));
        let arguments = ["count", "for_each", "depends_on"].into_iter().filter_map(|name| call.attribute(name));
        let is_set = |kind: &ExprKind| !matches!(kind, ExprKind::Tuple(elements) if elements.is_empty());
        let Some((file, argument)) = arguments.chain(enabled).find(|(_, it)| is_set(&it.value.kind)) else { return };
        let mut found = None;
        let start = CallPath::default().with(&call.name().name);
        child.walk(&start, &mut FxHashSet::default(), &mut |module, path| {
            let configured = module.configurations.values().find(|it| it.configures_provider());
            found = found.take().or(configured.map(|it| (it, path.clone())));
            found.is_none()
        });
        let Some((block, path)) = found else { return };
        let summary = format!("A module that configures a provider cannot be called with `{}`", argument.name.name);
        let mut diagnostic = Diagnostic::error(Code::ProviderInModule, file.location(argument.name.span), summary)
            .with_detail(format!(
                "`{path}` has a `provider \"{}\"` block. Move that to the root module, and pass it down.",
                block.name().name
            ));
        if path == start {
            diagnostic = diagnostic.with_related(block.header(), "the provider is configured here");
        }
        self.report(diagnostic);
    }

    /// No module inherits a provider's source. A call that passes the provider has an error of its own.
    fn check_sources(&mut self, call: &Declaration, child: &Interface) {
        for (name, requirement) in &self.module.requirements {
            let Some(address) = requirement.address.as_ref().filter(|_| requirement.has_source) else { continue };
            let implied = ProviderAddress::implied(name);
            if *address == implied || call.passed_providers().any(|passed| passed.name == *name) {
                continue;
            }
            let mut lacking = Vec::new();
            let start = CallPath::default().with(&call.name().name);
            child.walk(&start, &mut FxHashSet::default(), &mut |module, path| {
                let own = module.requirements.get(name);
                if own.is_some_and(|it| !it.has_source && it.address.is_some()) && module.is_whole() {
                    lacking.push(path.to_string());
                }
                own.is_none_or(|it| !it.has_source)
            });
            if lacking.is_empty() {
                continue;
            }
            let summary = format!("In {}, `{name}` means `{implied}`, not `{address}`", quoted_list(lacking, "and"));
            let diagnostic = Diagnostic::warning(Code::ProviderMismatch, call.header(), summary).with_detail(format!(
                "A module does not inherit a provider's source, so `init` looks for that other provider. \
                 Add `{name} = {{ source = \"{address}\" }}` to the `required_providers` there."
            ));
            self.report(diagnostic.with_related(requirement.location.clone(), "this holds for this module alone"));
        }
    }
}
