//! The `list` blocks of a query, whose types and `config` a provider's schema describes.

use super::Binder;
use super::bodies::Owner;
use super::items::{Contents, Sorted};
use crate::analysis::Finding;
use crate::analysis::program::Task;
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Declaration, InFile, ResourceAddress};
use crate::schema::{ResourceKind, Trust};
use crate::syntax::Block;

impl Binder<'_> {
    pub(super) fn list(&mut self, block: &InFile<Block>, meta: &Sorted) -> Vec<Task> {
        let [ty, name] = &block.node.labels[..] else { return Vec::new() };
        let (kind, ty, declaration) = (ResourceKind::List, &ty.name, Declaration::new(&block.file, &block.node));
        let provider = self.inputs.providers.get(&declaration.provider().name);
        let schema = provider.and_then(|it| Some(it.schema.as_ref()?.resource(kind, ty)?.body));
        if let Some(provider) = provider.filter(|_| schema.is_none()) {
            let address = ResourceAddress { kind, ty: ty.clone(), name: name.name.clone() };
            self.report_unknown_type(provider, &address, &declaration);
        }
        let is_advisory = schema.is_none() || provider.is_none_or(|it| it.checkable().is_none());
        if let Some(config) = meta.blocks("config").first() {
            let resource = Some((kind, ty.clone()));
            let owner = Owner { provider: provider.cloned(), resource, is_advisory, ..Owner::default() };
            return self.body(&Contents::of_block(config).titled(ty), None, schema.as_ref(), &owner);
        }
        let required = schema.iter().flat_map(|it| it.attributes()).filter(|it| it.required);
        let required: Vec<_> = required.map(|it| &it.name).collect();
        if !required.is_empty() && !is_advisory && !declaration.is_damaged() && meta.rest.is_empty() {
            let summary = format!("`{ty}` needs a `config` block with {}", quoted_list(required, "and"));
            let finding = Finding::from(Diagnostic::error(Code::BlockCount, declaration.header(), summary));
            self.report(if provider.is_some_and(|it| it.trust == Trust::Exact) { finding } else { finding.softened() });
        }
        Vec::new()
    }
}
