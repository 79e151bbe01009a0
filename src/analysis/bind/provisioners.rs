//! Provisioners and connections.

use std::sync::Arc;

use super::bodies::Owner;
use super::items::{Contents, Sorted};
use super::{Binder, Strictness};
use crate::analysis::program::Task;
use crate::analysis::uses::free_uses;
use crate::analysis::words::{self, suggestions};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::InFile;
use crate::schema::{BlockSchema, language};
use crate::syntax::Block;

const REMOVED: [&str; 4] = ["chef", "habitat", "puppet", "salt-masterless"];

impl Binder<'_> {
    pub(super) fn provisioners(&mut self, meta: &Sorted, language: &BlockSchema) -> Vec<Task> {
        let Some((provisioner, connection)) = language.block("provisioner").zip(language.block("connection")) else {
            return Vec::new();
        };
        let (provisioners, shared) = (meta.blocks("provisioner"), meta.blocks("connection").first());
        self.within(
            |place| place.has_self = true,
            |this| {
                let mut tasks = Vec::new();
                for block in provisioners {
                    tasks.extend(this.provisioner(block, &provisioner.body, &connection.body, shared));
                }
                match shared {
                    // A provisioner's own connection replaces arguments of the shared one, which then go unchecked.
                    Some(shared)
                        if provisioners.iter().any(|it| it.node.body.blocks_of("connection").next().is_none()) =>
                    {
                        tasks.extend(this.connection(shared, &connection.body));
                    }
                    Some(shared) => tasks.push(Task::PlanOnly(
                        this.at_most(Strictness::Lenient, |this| this.connection(shared, &connection.body)),
                    )),
                    None => {}
                }
                tasks
            },
        )
    }

    fn provisioner(
        &mut self,
        block: &InFile<Block>,
        language: &Arc<BlockSchema>,
        connection: &Arc<BlockSchema>,
        shared: Option<&InFile<Block>>,
    ) -> Vec<Task> {
        let ty = &block.node.labels[0];
        let mut contents = Contents::of_block(block).titled(&ty.name);
        let meta = self.meta_arguments(&mut contents, language);
        self.keyword(&meta, "on_failure", &["fail", "continue"]);
        if self.keyword(&meta, "when", &["create", "destroy"]) == Some("destroy") {
            self.check_destroy_references(block);
        }

        let built_in = language::provisioners();
        let schema = built_in.block(&ty.name).map(|provisioner| &provisioner.body);
        let location = || block.file.location(ty.span);
        if REMOVED.contains(&ty.name.as_str()) {
            self.report(Diagnostic::error(
                Code::UnknownType,
                location(),
                format!("The provisioner `{}` no longer exists", ty.name),
            ));
        } else if schema.is_none() {
            // It may be a plugin.
            let nearest = suggestions(&ty.name, built_in.blocks().iter().map(|provisioner| &provisioner.name));
            self.report(
                words::unknown_name(
                    Code::UnknownType,
                    location(),
                    format!("No provisioner `{}` is built in", ty.name),
                    nearest,
                )
                .softened(),
            );
        }
        let mut tasks = vec![self.self_scope(block)];
        tasks.extend(self.body(&contents, Some(language), schema, &Owner::default()));

        let own = meta.blocks("connection").first();
        tasks.extend(own.map(|own| self.connection(own, connection)).unwrap_or_default());
        let lacks_host = |it: &InFile<Block>| !it.node.body.damaged && it.node.body.attribute("host").is_none();
        if let Some(nearest) = own.or(shared).filter(|_| own.into_iter().chain(shared).all(lacks_host)) {
            self.reject(
                Code::MissingArgument,
                &nearest.file,
                nearest.node.header(),
                "`connection` needs the argument `host`",
            );
        }
        tasks
    }

    fn connection(&mut self, block: &InFile<Block>, schema: &Arc<BlockSchema>) -> Vec<Task> {
        let mut tasks = vec![self.self_scope(block)];
        tasks.extend(self.body(&Contents::of_block(block), None, Some(schema), &Owner::default()));
        tasks
    }

    /// When a resource is destroyed, the rest of the configuration may be gone already.
    fn check_destroy_references(&mut self, InFile { file, node }: &InFile<Block>) {
        let own = node.body.attributes().filter(|it| !matches!(it.name.name.as_str(), "when" | "on_failure"));
        let of_connection = node.body.blocks_of("connection").flat_map(|connection| connection.body.attributes());
        for found in own.chain(of_connection).flat_map(|attribute| free_uses(&attribute.value)) {
            let is_allowed = match found.root.as_str() {
                "self" | "path" | "terraform" | "tofu" | "count" => true,
                "each" => found.name(0).is_none_or(|name| name.name != "value"),
                _ => found.is_unfinished(),
            };
            if !is_allowed {
                let summary = "A provisioner that runs on destroy can read only `self`, `count.index` and `each.key`";
                self.reject(Code::InvalidReference, file, found.span(), summary);
            }
        }
    }
}
