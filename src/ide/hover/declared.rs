//! The hover of something that the module declares, at its declaration or at a reference to it.

use super::Writer;
use crate::analysis::{Child, Target, Variable};
use crate::diagnostic::Span;
use crate::diagnostic::wording::without_credentials;
use crate::ide::markdown::{code, link};
use crate::ide::{describe, links};
use crate::syntax::Node;
use crate::types::Value;

impl Writer<'_> {
    /// `reference` is one to it, with the nodes round that.
    pub(super) fn declared(
        &mut self,
        name: &str,
        target: &Target,
        reference: Option<(&[Node<'_>], Span)>,
    ) -> Option<()> {
        let analysis = self.analysed.analysis;
        if let Target::Provider { name, .. } = target {
            describe::provider_type(&mut self.page, analysis.inputs.providers.get(name)?, None);
            return Some(());
        }
        let is_secret =
            reference.is_some_and(|(nodes, _)| self.is_secret(nodes)) || self.secrets.is_written_secret(target);
        let planned = match reference.filter(|(_, span)| self.analysed.tables.value(*span).is_some()) {
            Some((_, span)) => self.values_at(span),
            None => self.planned(|replay, dir| replay.declared(dir, target)),
        };
        let is_concealed = matches!(target, Target::Variable(it) if self.scenarios().conceal_variable(&analysis.inputs.module.dir, it));
        let (general, secrets, page) = (analysis.value_of(target)?, &self.secrets, &mut self.page);
        match target {
            Target::Variable(variable) => {
                let variable = analysis.interface.variables.get(variable)?;
                let is_replaced = |default: &Value| planned.as_ref().is_some_and(|it| it.replace(default));
                let default = variable.default.clone().map(|it| if is_replaced(&it) { Value::ANY } else { it });
                describe::variable(
                    page,
                    name,
                    &Variable { default, ..Variable::clone(variable) },
                    is_secret || is_concealed,
                );
            }
            Target::Output(output) => {
                describe::value(page, secrets, name, &general, is_secret);
                page.description(describe::output_description(&analysis.interface, output));
            }
            Target::Call(call) => {
                let declaration = analysis.inputs.module.calls.get(call)?;
                let source = declaration.source().map(|source| code(&without_credentials(source)));
                let documentation = links::source_url(&declaration.block).map(|url| link("Documentation", &url));
                page.hcl(name).facts(source.into_iter().chain(documentation));
                match analysis.inputs.children.get(call) {
                    Some(Child::Loaded(child)) => describe::interface(page, child),
                    Some(Child::NotFound) => {
                        _ = page.paragraph("Its inputs and outputs are unknown: there is no such folder.")
                    }
                    _ => _ = page.paragraph("Its inputs and outputs are unknown: the module is not installed."),
                }
            }
            Target::Resource(address) => {
                let declaration = analysis.inputs.module.resources.get(address)?;
                describe::typed(page, name, &general.ty);
                let provider = analysis.inputs.providers.get(&declaration.provider().name);
                provider.inspect(|it| describe::provenance(page, it, Some((address.kind, &address.ty))));
            }
            _ => describe::value(page, secrets, name, &general, is_secret),
        }
        self.write_values(planned, &general, is_secret);
        Some(())
    }
}
