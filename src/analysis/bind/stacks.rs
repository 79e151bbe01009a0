//! A stack's component files. A component is a module call whose inputs stand in one object.

use std::sync::Arc;

use super::items::{Contents, Sorted};
use super::references::{Resolved, refused};
use super::{Binder, Whereabouts};
use crate::analysis::program::{Task, UnitKind, Wanted};
use crate::analysis::uses::{Spelt, Use};
use crate::analysis::words::{self, suggestions};
use crate::analysis::{BoundBody, Interface, Target};
use crate::diagnostic::Code;
use crate::diagnostic::wording::{nearest, quoted_list};
use crate::module::{Declaration, InFile, written_inputs};
use crate::schema::{AttributeSchema, BlockSchema, language};
use crate::syntax::{Block, ExprKind, FileKind, Name, SourceFile};
use crate::types::Type;

const ROOTS: [&str; 6] = ["var", "local", "component", "provider", "stack", "each"];

impl Binder<'_> {
    /// The top level of each file, and its blocks that are no nodes.
    pub(super) fn stack(&mut self) {
        let top = language::component_file();
        for file in &self.module.files {
            self.place = Whereabouts::default();
            for block in self.language(&Contents::of_file(file), top).all_blocks() {
                self.place = Whereabouts::default();
                match block.node.kind.name.as_str() {
                    "locals" => self.locals_block(block),
                    "required_providers" => {
                        self.nested(block, top);
                        self.required_providers(block);
                    }
                    "variable" | "output" => self.check_typed(block),
                    "component" => {}
                    _ => self.detached_block(block, top, UnitKind::Plain),
                }
            }
        }
    }

    fn check_typed(&mut self, InFile { file, node }: &InFile<Block>) {
        if node.body.attribute("type").is_none() && !node.body.damaged {
            let summary = format!("In a stack, each `{}` needs a `type`", node.kind.name);
            self.reject(Code::MissingArgument, file, node.header(), summary);
        }
    }

    pub(super) fn component(&mut self, name: &Name, declaration: &Declaration) -> Vec<Task> {
        let block = InFile::new(&declaration.file, &declaration.block);
        let meta = self.nested(&block, language::component_file());
        meta.rest.iter().for_each(|(file, item)| self.resolve_item_muted(file, item));
        let mut tasks = self.source(name, &meta);
        tasks.extend(meta.argument("providers").map(|providers| self.task(providers, Wanted::Anything)));
        if let Some(child) = self.inputs.child(name) {
            self.component_providers(declaration, &meta, child);
            if let Some(inputs) = meta.argument("inputs") {
                self.note_object(inputs, BoundBody { schema: Some(child.arguments().clone()), ..BoundBody::default() });
            }
        }
        match written_inputs(&declaration.block).map(|node| InFile { file: block.file.clone(), node: Arc::new(node) }) {
            Some(inputs) => {
                let contents = Contents::of_block(&inputs).titled(&Name::new(format!("component.{name}")));
                let is_partial = contents.is_partial || !meta.rest.is_empty();
                tasks.extend(self.given_inputs(name, &Contents { is_partial, bodies: Vec::new(), ..contents }, None));
            }
            None => tasks.extend(meta.argument("inputs").map(|inputs| self.task(inputs, Wanted::Anything))),
        }
        tasks
    }

    /// A component inherits no provider configuration.
    fn component_providers(&mut self, declaration: &Declaration, meta: &Sorted, child: &Interface) {
        let own = child.module.requirements.iter();
        let own = own.filter(|(_, it)| it.address.as_ref().is_some_and(|address| !address.is_built_in()));
        let names: Vec<&Name> = own.map(|(name, _)| name).collect();
        if let Some(providers) = meta.argument("providers") {
            let entry =
                |name: &&Name| AttributeSchema { optional: true, ..AttributeSchema::new((*name).clone(), Type::Any) };
            let schema = Some(Arc::new(BlockSchema::new(names.iter().map(entry).collect(), Vec::new())));
            self.note_object(providers, BoundBody { schema, ..BoundBody::default() });
            let is_plain = |kind: &ExprKind| matches!(kind, ExprKind::Object(all) if all.len() == declaration.passed_providers().count());
            if !is_plain(&providers.node.value.kind) {
                return;
            }
        }
        let is_used = |name: &Name| {
            child.module.resources.values().map(Declaration::provider).any(|it| it.name == *name && it.alias.is_none())
        };
        let is_passed = |name: &Name| declaration.passed_providers().any(|it| it.name == *name);
        let missing: Vec<&Name> = names.into_iter().filter(|name| is_used(name) && !is_passed(name)).collect();
        if !missing.is_empty() && !declaration.is_damaged() && meta.rest.is_empty() {
            let summary = format!("This component must be passed {} in `providers`", quoted_list(missing, "and"));
            let at = meta.argument("providers").map_or(declaration.name().span, |it| it.node.name.span);
            self.reject(Code::MissingArgument, &declaration.file, at, summary);
        }
    }

    pub(super) fn component_spelt<'e>(&self, found: Use<'e>) -> Option<Spelt<'e>> {
        let name = found.name(0).filter(|_| found.root == "component" && self.module.is_stack())?;
        Some(Spelt { target: Target::Call(name.name.clone()), name, steps: 1 })
    }

    /// The roots that mean something else in a stack. Nothing for those that mean what they do in a module.
    pub(super) fn resolve_in_stack(&mut self, file: &Arc<SourceFile>, found: Use) -> Option<Resolved> {
        let first = found.name(0).filter(|_| file.kind == FileKind::Stack)?;
        let unknown = |span, summary, nearest| {
            Some(refused(words::unknown_name(Code::UndeclaredReference, file.location(span), summary, nearest)))
        };
        match (found.root.as_str(), found.name(1)) {
            ("var" | "local" | "component" | "each" | "path" | "terraform", _) => None,
            ("provider", Some(alias)) => {
                let (name, configurations) = (&first.name, &self.module.configurations);
                if configurations.contains_key(&(name.clone(), Some(alias.name.clone())))
                    || self.may_declare(&alias.name)
                {
                    let target = Target::Provider { name: name.clone(), alias: Some(alias.name.clone()) };
                    self.note_reference(file, alias.span, found.through(2), target);
                    return Some(Err(None));
                }
                let others = configurations.keys().filter(|(other, _)| other == name).filter_map(|(_, it)| it.as_ref());
                let summary = format!("This stack declares no `provider.{name}.{}`", alias.name);
                unknown(alias.span, summary, suggestions(&alias.name, others))
            }
            ("provider" | "stack", _) => Some(Err(None)),
            (root, _) => {
                let near = if root == "module" { vec!["component"] } else { nearest(root, ROOTS) };
                unknown(
                    found.root_span,
                    format!("Nothing in a stack is named `{root}`"),
                    near.into_iter().map(Name::new).collect(),
                )
            }
        }
    }
}
