//! Resources, data sources, ephemeral resources and actions.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bodies::Owner;
use super::items::{Contents, Sorted};
use super::{Binder, Strictness, schema_of};
use crate::analysis::program::{Repeat, Task};
use crate::analysis::{Target, words};
use crate::diagnostic::Code;
use crate::module::{Declaration, Repetition, ResourceAddress};
use crate::schema::{BlockSchema, Provider, ProviderSchema, ResourceKind};
use crate::syntax::{Block, Item, Name};

impl Binder<'_> {
    pub(super) fn report_unknown_type(
        &mut self,
        provider: &Provider,
        address: &ResourceAddress,
        declaration: &Declaration,
    ) {
        let Some(schema) = provider.checkable() else { return };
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
        // Data sources are often added as the plural or the singular of another.
        let is_pair =
            |known: &Name| *kind == ResourceKind::Data && known.trim_end_matches('s') == ty.trim_end_matches('s');
        let known = schema.resource_names(*kind).iter().filter(|known| !is_pair(known));
        let has_it = |other: &dyn ProviderSchema| other.resource_names(*kind).binary_search(ty).is_ok();
        if let Some(finding) = finding.if_lacked_by(Some(provider), ty, known, &has_it) {
            self.report(finding);
        }
    }

    pub(super) fn resource(&mut self, index: usize) -> (Option<Repeat>, Vec<Task>) {
        let (address, declaration) = (&self.module.resources.keys()[index], &self.module.resources[index]);
        let (head, kind) = (&self.program.resources[index], address.kind);
        let (ty, language) = (&declaration.block.labels[0], schema_of(kind.keyword()));
        if let Some(provider) = head.provider.as_ref().filter(|_| head.schema.is_none() && !head.is_damaged) {
            self.report_unknown_type(provider, address, declaration);
        }
        self.note_overrides(declaration, &Target::Resource(address.clone()));
        self.place.resource = Some(index);
        self.place.check = head.check.clone();
        // Terraform ignores the overrides of an ephemeral resource, and OpenTofu applies them.
        let is_disputed =
            kind == ResourceKind::Ephemeral && !declaration.overrides.is_empty() && !self.whole_module().is_for_tofu();
        if is_disputed {
            self.place.strictness = Strictness::Lenient;
        }

        let mut contents = self.contents_in_force(declaration).titled(&ty.name);
        let meta = self.meta_arguments(&mut contents, language);
        let (repeat, mut tasks) = self.repetition(declaration, &meta);
        self.depends_on(&meta);
        self.provider_argument(meta.argument("provider"), Some(declaration));

        let advisory = || Some(head.provider.as_ref()?.schema.as_ref()?.resource(kind, &ty.name)?.body);
        let schema = head.schema.clone().or_else(advisory);
        let owner = Owner {
            provider: head.provider.clone(),
            resource: Some((kind, ty.name.clone())),
            is_advisory: head.schema.is_none(),
            ..Owner::default()
        };
        if let Some(schema) = head.schema.as_ref().filter(|schema| schema.deprecated && owner.tells_deprecations()) {
            let location = declaration.file.location(ty.span);
            self.report(words::deprecated(location, &ty.name, schema.replacements_of(BlockSchema::ITSELF)));
        }
        if kind == ResourceKind::Action {
            tasks.extend(self.action_body(&contents, &meta, schema.as_ref(), &owner));
        } else {
            tasks.extend(self.body(&contents, Some(language), schema.as_ref(), &owner));
        }
        tasks.extend(self.lifecycle(&meta, language));
        tasks.push(Task::OnApply(self.provisioners(&meta, language)));
        (repeat, if is_disputed { vec![Task::PlanOnly(tasks)] } else { tasks })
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
            // Where an override brings the two together, `count` wins.
            let is_merged = !Arc::ptr_eq(&for_each.file, &argument.file);
            self.at_most(if is_merged { Strictness::Lenient } else { Strictness::Full }, |this| this.site(for_each));
            self.place.repetition = None;
            let summary = "A block cannot have both `count` and `for_each`";
            if !is_merged {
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
