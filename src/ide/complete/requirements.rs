//! The entries of `required_providers`, and their sources and versions.

use std::sync::Arc;

use super::{Completer, lazily, rank};
use crate::ide::{CompletionKind, describe, place};
use crate::schema::Provider;
use crate::syntax::{Attribute, ExprKind};

impl Completer<'_> {
    /// A whole entry for each provider that the module uses without one, and then for each bundled one.
    pub(super) fn requirements(&mut self) {
        let inputs = &self.analysed.analysis.inputs;
        let lacks_entry = |name: &str| {
            let declared = inputs.module.requirements.get(name).filter(|it| it.declared);
            declared.is_none_or(|it| {
                it.location.path == self.analysed.file.path && it.location.span.touches(self.typed.end)
            })
        };
        let typed = self.analysed.file.slice(self.typed);
        let used =
            inputs.providers.iter().filter(|(name, it)| lacks_entry(name) && (*name != typed || it.schema.is_some()));
        let mut offers: Vec<_> = used.map(|(name, provider)| (name.clone(), provider.clone(), rank::LIKELY)).collect();
        offers.extend(self.unused_providers(|_| true).into_iter().map(|it| (it.address.name.clone(), it, rank::PLAIN)));
        for (name, provider, rank) in offers.into_iter().filter(|(_, provider, _)| !provider.address.is_built_in()) {
            let insert = matches!(self.following(), "" | "}").then(|| {
                let mut snippet = self.snippet();
                snippet.text(&name).text(" = ").braces(|snippet| {
                    let version = self.suggested_version(&provider).unwrap_or_default();
                    snippet.text("source  = \"").stop(&provider.address.to_string()).text("\"");
                    snippet.line().text("version = \"").stop(&version).text("\"");
                });
                snippet.finish()
            });
            let item = self.add(name, CompletionKind::Module, rank);
            (item.insert, item.detail) = (insert, provider.address.to_string().into());
            item.documented(&lazily(move |page, _| describe::provider_type(page, &provider, None)));
        }
    }

    /// Inside the quotes of an entry's `source` or `version`.
    pub(super) fn requirement_field(&mut self, entry: &Attribute) -> Option<()> {
        let ExprKind::Object(fields) = &entry.value.kind else { return None };
        let name = &entry.name.name;
        match place::entry_at(fields, self.typed)?.key.as_string()?.as_str() {
            "source" => {
                for provider in self.workspace.bundled_providers(&|name| name != "terraform") {
                    let rank = if provider.address.name == *name { rank::LIKELY } else { rank::PLAIN };
                    self.add(provider.address.to_string(), CompletionKind::Module, rank);
                }
            }
            "version" => {
                let version = self.suggested_version(self.analysed.analysis.inputs.providers.get(name)?)?;
                self.add(version, CompletionKind::Keyword, rank::PLAIN);
            }
            _ => {}
        }
        Some(())
    }

    /// From the version in use, or else the bundled one, up to the next major version.
    fn suggested_version(&self, provider: &Provider) -> Option<String> {
        let bundled = || {
            let namesakes = self.workspace.bundled_providers(&|name| provider.address.name == name);
            namesakes.iter().map(Arc::as_ref).find(|it| it.address == provider.address)?.version.clone()
        };
        let version = provider.version.clone().or_else(bundled)?.to_string();
        let is_prerelease = version.contains('-');
        Some(if is_prerelease { version } else { format!("~> {}", version.rsplit_once('.')?.0) })
    }
}
