//! `provider` blocks, references to them, and what is to be said of each provider's schema.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::addresses::{is_broken, quoted_reference};
use super::bodies::Owner;
use super::items::Contents;
use super::{Binder, Strictness, Whereabouts, schema_of};
use crate::analysis::Target;
use crate::analysis::program::{Task, UnitKind, Wanted};
use crate::analysis::words::{self, suggestions};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Declaration, InFile, ProviderReference, Repetition};
use crate::schema::{BlockSchema, Trust};
use crate::syntax::{Attribute, Expr, ExprKind, Item, Name, SourceFile, StepKind, is_identifier};

/// Arguments that the language keeps from providers, for later versions of itself.
const RESERVED: [&str; 3] = ["count", "depends_on", "source"];

impl Binder<'_> {
    pub(super) fn provider_blocks(&mut self, used: &FxHashSet<&(Name, Option<Name>)>) {
        for (index, (key, declaration)) in self.module.configurations.iter().enumerate() {
            // `validate` leaves out a configuration that nothing uses.
            let is_used = used.contains(key);
            self.place = Whereabouts::default();
            let language = schema_of("provider");
            let mut contents = self.contents_in_force(declaration).titled(&key.0);
            let meta = self.meta_arguments(&mut contents, language);
            if let Some(alias) = self.text(&meta, "alias")
                && let Some(InFile { file, node }) = meta.argument("alias").filter(|_| !is_identifier(&alias))
            {
                self.reject(Code::InvalidName, file, node.value.span, format!("`{alias}` is not a valid alias"));
            }
            if let Some(InFile { file, node }) = meta.argument("version") {
                let diagnostic = Diagnostic::warning(
                    Code::Deprecated,
                    file.location(node.name.span),
                    "`version` is deprecated in a `provider` block",
                );
                self.report(diagnostic.with_detail("Move it to the provider's entry in `required_providers`."));
            }
            self.refuse_reserved(&mut contents);
            self.place.strictness = if is_used { Strictness::Full } else { Strictness::Lenient };
            self.place.repetition = Some(Repetition::Single);
            let mut tasks =
                Vec::from_iter(meta.argument("for_each").map(|for_each| self.task(for_each, Wanted::Anything)));
            self.place.repetition = Some(if tasks.is_empty() { Repetition::Single } else { Repetition::ForEach });

            // An empty block may only stand for a configuration that a caller passes in.
            let is_empty = contents.items.is_empty();
            contents.is_partial |= is_empty;
            tasks.extend(self.provider_body(&key.0, &contents, Some(language)));
            match is_used && !is_empty {
                true => self.add_unit(UnitKind::Provider(index), None, tasks),
                false => self.add_unit(UnitKind::Plain, None, vec![Task::PlanOnly(tasks)]),
            }
        }
    }

    /// The arguments of a provider's own, by its local name.
    pub(super) fn provider_body(
        &mut self,
        name: &Name,
        contents: &Contents,
        language: Option<&Arc<BlockSchema>>,
    ) -> Vec<Task> {
        let provider = self.inputs.providers.get(name);
        let schema = provider.and_then(|provider| provider.schema.as_ref()).map(|schema| schema.configuration());
        let is_advisory = provider.is_none_or(|provider| provider.checkable().is_none());
        let owner = Owner { provider: provider.cloned(), is_advisory, ..Owner::default() };
        self.body(contents, language, schema.as_ref(), &owner)
    }

    fn refuse_reserved(&mut self, contents: &mut Contents) {
        let own =
            |item: &Item| contents.block.is_some_and(|block| block.body.items.iter().any(|it| std::ptr::eq(it, item)));
        let is_reserved =
            |item: &Item| own(item) && item.as_attribute().is_some_and(|it| RESERVED.contains(&it.name.name.as_str()));
        let (reserved, rest) = contents.items.iter().partition::<Vec<_>, _>(|(_, item)| is_reserved(item));
        for (file, item) in reserved {
            let name = item.name();
            self.reject(
                Code::UnknownArgument,
                file,
                name.span,
                format!("A `provider` block cannot have `{}`", name.name),
            );
        }
        contents.items = rest;
    }

    /// The `provider` of a resource, which has one even without the argument, or of an import.
    pub(super) fn provider_argument(&mut self, argument: Option<&InFile<Attribute>>, resource: Option<&Declaration>) {
        match (argument, resource) {
            (Some(InFile { file, node }), _) => self.use_provider(file, &node.value),
            (None, Some(resource)) => self.part.providers.push((resource.provider().name, None)),
            (None, None) => {}
        }
    }

    /// Reads `name` or `name.alias`, as written.
    pub(super) fn provider_name(&mut self, file: &Arc<SourceFile>, expr: &Expr) -> Option<ProviderReference> {
        let reference = ProviderReference::read(expr);
        if is_broken(expr) {
            return None;
        } else if reference.is_none() {
            self.reject(Code::InvalidArgument, file, expr.span, "A provider is named as `name` or `name.alias`");
        } else if file.slice(expr.span).starts_with('"') && !file.is_json {
            self.report(quoted_reference(file, expr.span));
        }
        reference
    }

    pub(super) fn use_provider(&mut self, file: &Arc<SourceFile>, expr: &Expr) {
        let Some(ProviderReference { name, alias }) = self.provider_name(file, expr) else { return };
        let mut span = expr.span;
        if let ExprKind::Traversal(_, steps) = &expr.kind {
            for step in steps {
                match &step.kind {
                    StepKind::Attribute(alias) => span = alias.span,
                    StepKind::Index { key, .. } => self.resolve(file, key),
                    StepKind::Splat { .. } => {}
                }
            }
        }
        self.note_reference(file, span, expr.span, Target::Provider { name: name.clone(), alias: alias.clone() });
        if let Some(alias) = alias.as_ref().filter(|alias| !self.has_alias(&name, alias) && !self.may_declare(alias)) {
            let nearest = if span == expr.span { Vec::new() } else { suggestions(alias, self.aliases_of(&name)) };
            let summary = format!("This module has no provider configuration `{name}.{alias}`");
            let finding = words::unknown_name(Code::UndeclaredReference, file.location(span), summary, nearest);
            // A caller may pass it in, though the module should then list it in `configuration_aliases`.
            self.report(if self.inputs.is_root { finding } else { finding.softened() });
        }
        self.part.providers.push((name, alias));
    }

    fn has_alias(&self, name: &Name, alias: &Name) -> bool {
        self.module.configurations.contains_key(&(name.clone(), Some(alias.clone())))
            || self.aliases_of(name).contains(&alias)
    }

    /// Two local names for one provider share its configurations.
    fn aliases_of(&self, name: &Name) -> Vec<&'_ Name> {
        let requirements = &self.module.requirements;
        let address = |name: &Name| requirements.get(name).and_then(|requirement| requirement.address.as_ref());
        let is_same = |other: &Name| other == name || address(other) == address(name);
        let configured = self
            .module
            .configurations
            .keys()
            .filter(|(other, _)| is_same(other))
            .filter_map(|(_, alias)| alias.as_ref());
        let passed =
            requirements.iter().filter(|(other, _)| is_same(other)).flat_map(|(_, it)| &it.configuration_aliases);
        configured.chain(passed).collect()
    }

    pub(super) fn report_requirements(&mut self) {
        self.place = Whereabouts::default();
        for (name, provider) in &self.inputs.providers {
            let Some(location) = self.module.requirements.get(name).map(|requirement| requirement.location.clone())
            else {
                continue;
            };
            if let Some(failure) = &provider.failure {
                let summary = format!("The installed provider `{}` gave no schema", provider.address);
                self.report(Diagnostic::warning(Code::ProviderFailed, location, summary).with_detail(failure));
            } else if provider.checkable().is_none() && provider.trust != Trust::Pending {
                let summary = format!("Nothing is checked against the provider `{}`", provider.address);
                self.report(Diagnostic::hint(Code::SchemaUnavailable, location, summary).with_detail(&provider.reason));
            }
        }
    }
}
