//! Resources, data sources, ephemeral resources and actions.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bodies::Owner;
use super::items::{Contents, Sorted};
use super::{Binder, checkable, schema_of};
use crate::analysis::program::{Repeat, ResourceBinding, Task, Unit, UnitKind};
use crate::analysis::words;
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Declaration, ProviderReference, Repetition, ResourceAddress};
use crate::schema::{BlockSchema, Provider, ResourceKind};
use crate::syntax::{Block, Item};

impl Binder<'_> {
    /// References need the schema of every resource before any is bound.
    pub(super) fn find_schemas(&mut self) {
        for (address, declaration) in &self.module.resources {
            let names_no_provider =
                declaration.attribute("provider").is_some_and(|(_, it)| ProviderReference::read(&it.value).is_none());
            let provider = self.inputs.providers.get(&declaration.provider().name).filter(|_| !names_no_provider);
            let schema = provider.and_then(|provider| checkable(provider)?.resource(address.kind, &address.ty));
            if let Some(provider) = provider.filter(|_| schema.is_none() && !declaration.is_damaged()) {
                self.report_unknown_type(provider, address, declaration);
            }
            self.program
                .resources
                .push(ResourceBinding { provider: provider.cloned(), schema: schema.map(|schema| schema.body) });
        }
    }

    fn report_unknown_type(&mut self, provider: &Provider, address: &ResourceAddress, declaration: &Declaration) {
        let Some(schema) = checkable(provider) else { return };
        let ResourceAddress { kind, ty, .. } = address;
        let location = declaration.file.location(declaration.block.labels[0].span);
        let summary = format!("The provider `{}` has no {} `{ty}`", provider.address, kind.noun());
        let mut finding = words::unknown_name(
            Code::UnknownType,
            location,
            summary,
            self.suggestions(ty, schema.resource_names(*kind)),
        );
        if let Some(other) =
            ResourceKind::ALL.into_iter().find(|other| schema.resource_names(*other).binary_search(ty).is_ok())
        {
            let detail =
                format!("It has a {} of that name, which is declared with `{}`.", other.noun(), other.keyword());
            finding.diagnostic = finding.diagnostic.with_detail(detail);
        }
        if let Some(finding) = finding.if_lacked_by(Some(provider)) {
            self.report(finding);
        }
    }

    pub(super) fn resource(&mut self, index: usize) -> Unit {
        let declaration = &self.module.resources[index];
        let kind = ResourceKind::from_keyword(&declaration.block.kind.name).unwrap_or(ResourceKind::Managed);
        let (ty, language) = (&declaration.block.labels[0], schema_of(kind.keyword()));
        self.place.resource = Some(index);
        self.place.check = self.scoped.get(&Arc::as_ptr(&declaration.block)).cloned();

        let mut contents = self.contents_in_force(declaration).titled(&ty.name);
        let meta = self.meta_arguments(&mut contents, language);
        let (repeat, mut tasks) = self.repetition(declaration, &meta);
        self.depends_on(&meta);
        self.provider_argument(meta.argument("provider"), Some(declaration));

        let binding = self.program.resources[index].clone();
        let advisory = || Some(binding.provider.as_ref()?.schema.as_ref()?.resource(kind, &ty.name)?.body);
        let schema = binding.schema.clone().or_else(advisory);
        let owner = Owner {
            provider: binding.provider.clone(),
            resource: Some((kind, ty.name.clone())),
            is_advisory: binding.schema.is_none(),
            path: Vec::new(),
        };
        if binding.schema.as_ref().is_some_and(|schema| schema.deprecated) {
            self.report(Diagnostic::warning(
                Code::Deprecated,
                declaration.file.location(ty.span),
                format!("`{}` is deprecated", ty.name),
            ));
        }
        if kind == ResourceKind::Action {
            tasks.extend(self.action_body(&contents, &meta, schema.as_ref(), &owner));
        } else {
            tasks.extend(self.body(&contents, Some(language), schema.as_ref(), &owner));
        }
        tasks.extend(self.lifecycle(&meta, language));
        tasks.extend(self.provisioners(&meta, language));
        Unit { kind: UnitKind::Resource(index), repeat, tasks }
    }

    /// An action's own arguments stand in its `config` block.
    fn action_body(
        &mut self,
        rest: &Contents,
        meta: &Sorted,
        schema: Option<&Arc<BlockSchema>>,
        owner: &Owner,
    ) -> Vec<Task> {
        self.language(rest, schema_of("action"));
        let config = meta.blocks("config").first();
        config.map_or_else(Vec::new, |config| {
            self.body(&Contents::of_block(config).titled(&rest.title), None, schema, owner)
        })
    }

    /// What overrides leave of a declaration. The references in the rest are resolved for the editor.
    pub(super) fn contents_in_force<'f>(&mut self, declaration: &'f Declaration) -> Contents<'f> {
        let contents = Contents::of_declaration(declaration);
        if !declaration.overrides.is_empty() {
            let in_force: FxHashSet<*const Item> =
                contents.items.iter().map(|(_, kept)| std::ptr::from_ref(*kept)).collect();
            for (file, block) in declaration.layers() {
                block
                    .body
                    .items
                    .iter()
                    .filter(|item| !in_force.contains(&std::ptr::from_ref(*item)))
                    .for_each(|item| self.resolve_item_muted(file, item));
            }
        }
        contents
    }

    /// Binds `count` or `for_each`, and lets the rest of the declaration read `count` or `each`.
    pub(super) fn repetition(&mut self, declaration: &Declaration, meta: &Sorted) -> (Option<Repeat>, Vec<Task>) {
        self.place.repetition = Some(Repetition::Single);
        let (count, for_each) = (meta.argument("count"), meta.argument("for_each"));
        let (kind, name, argument) = match (count, for_each) {
            (Some(count), _) => (Repetition::Count, "count", count),
            (None, Some(for_each)) => (Repetition::ForEach, "each", for_each),
            (None, None) => {
                self.place.repetition.take_if(|_| declaration.is_damaged());
                return (None, Vec::new());
            }
        };
        let site = self.site(argument);
        self.place.repetition = Some(kind);
        if let Some(for_each) = for_each.filter(|_| count.is_some()) {
            self.site(for_each);
            self.place.repetition = None;
            let summary = "A block cannot have both `count` and `for_each`";
            if Arc::ptr_eq(&for_each.file, &argument.file) {
                self.reject(Code::InvalidArgument, &for_each.file, for_each.node.name.span, summary);
            }
        } else if self.place.check.is_some() {
            self.reject(
                Code::InvalidArgument,
                &argument.file,
                argument.node.name.span,
                "A data source in a `check` block cannot be repeated",
            );
        }
        let scope = |(file, block): (_, &Arc<Block>)| {
            let definition = if Arc::ptr_eq(file, &argument.file) { argument.node.name.span } else { block.header() };
            Task::Scope { slot: self.slot(file), name, definition, scope: block.body.span }
        };
        (Some(Repeat { kind, site }), declaration.layers().map(scope).collect())
    }
}
