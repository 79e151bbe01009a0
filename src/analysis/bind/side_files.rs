//! Mock, query and deployment files. What they declare for themselves can be named, but has no type.

use std::sync::Arc;

use indexmap::IndexMap;

use super::items::{Contents, Rules};
use super::references::{Resolved, refused};
use super::{Binder, Whereabouts, schema_of};
use crate::analysis::interface::arguments_for;
use crate::analysis::nodes::Node;
use crate::analysis::program::{Task, UnitKind, Wanted};
use crate::analysis::uses::Use;
use crate::analysis::words::{self, suggestions};
use crate::analysis::{BoundBody, Target};
use crate::diagnostic::wording::{did_you_mean, nearest};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::{Declaration, InFile, Repetition, addresses_declared, duplicate, written_inputs};
use crate::schema::{BlockSchema, language};
use crate::syntax::{Attribute, Block, FileKind, Name, SourceFile};
use crate::types::Type;

/// What the files of one kind declare together.
pub struct SideScope {
    declared: IndexMap<String, Location>,
    is_damaged: bool,
}

impl Binder<'_> {
    pub(super) fn side_files(&mut self) {
        type Schema = fn() -> &'static Arc<BlockSchema>;
        let kinds: [(_, Schema); 3] = [
            (FileKind::Mock, language::mock_file),
            (FileKind::Query, language::query_file),
            (FileKind::Deploy, language::deployment_file),
        ];
        for (kind, top) in kinds {
            let files: Vec<_> = self.inputs.side_files.iter().filter(|file| file.kind == kind).collect();
            self.place = Whereabouts::default();
            let side = (kind != FileKind::Mock && !files.is_empty()).then(|| Arc::new(self.side_scope(&files)));
            for file in files {
                for block in self.language(&Contents::of_file(file), top()).all_blocks() {
                    self.place = Whereabouts {
                        side: side.clone(),
                        repetition: Some(Repetition::Single),
                        ..Whereabouts::default()
                    };
                    if kind == FileKind::Mock { self.mocks(block, top()) } else { self.side_block(block, top()) }
                }
            }
        }
    }

    fn side_scope(&mut self, files: &[&Arc<SourceFile>]) -> SideScope {
        let mut declared: IndexMap<String, Location> = IndexMap::new();
        for file in files {
            for (address, span, _) in addresses_declared(file).into_iter().filter(|(.., it)| it.kind.name != "provider")
            {
                // A query shares the module's variables and locals.
                let in_module = match address.split_once('.').filter(|_| file.kind == FileKind::Query) {
                    Some(("var", name)) => Node::of(&Target::Variable(name.into()), self.module),
                    Some(("local", name)) => Node::of(&Target::Local(name.into()), self.module),
                    _ => None,
                };
                match in_module.map(|node| node.describe(self.module).1).or_else(|| declared.get(&address).cloned()) {
                    Some(first) => self.report(duplicate(&address, file.location(span), first)),
                    None => drop(declared.insert(address, file.location(span))),
                }
            }
        }
        SideScope { declared, is_damaged: files.iter().any(|file| !file.errors.is_empty()) }
    }

    fn side_block(&mut self, block: &InFile<Block>, top: &BlockSchema) {
        let tasks = match (block.node.kind.name.as_str(), block.node.label(0)) {
            ("variable", _) => return drop(self.nested(block, top)),
            ("locals", _) => {
                let locals = self.nested(block, top);
                self.loose(&locals.rest, false)
            }
            ("provider", Some(name)) => {
                let mut contents = Contents::of_block(block).titled(name);
                self.meta_arguments(&mut contents, schema_of("provider"));
                contents.is_partial = true;
                vec![Task::PlanOnly(self.provider_body(name, &contents, Some(schema_of("provider"))))]
            }
            _ => return self.detached_block(block, top, UnitKind::Test),
        };
        self.add_unit(UnitKind::Test, None, tasks);
    }

    /// A block that nothing reads a type from, as a unit of its own.
    pub(super) fn detached_block(&mut self, block: &InFile<Block>, parent: &BlockSchema, kind: UnitKind) {
        let Some(schema) = parent.block(&block.node.kind.name).map(|it| &it.body) else { return };
        let meta = self.nested(block, parent);
        let (repeat, mut tasks) = self.repetition(&Declaration::new(&block.file, &block.node), &meta);
        for argument in &meta.arguments {
            match argument.node.name.name.as_str() {
                "count" | "for_each" | "from" => {}
                "provider" => drop(self.provider_name(&argument.file, &argument.node.value)),
                "inputs" if block.node.kind.name == "deployment" => {}
                name => {
                    let ty = schema.attribute(name).map_or(Type::Any, |it| it.ty.clone());
                    tasks.push(self.task(argument, Wanted::Type(ty)));
                }
            }
        }
        meta.rest.iter().for_each(|(file, item)| self.resolve_item_muted(file, item));
        match (block.node.kind.name.as_str(), block.node.label(0)) {
            ("deployment", _) => {
                tasks.extend(self.deployment_inputs(block, meta.argument("inputs"), !meta.rest.is_empty()))
            }
            ("list", _) => tasks.extend(self.list(block, &meta)),
            ("provider", Some(name)) => {
                for config in meta.blocks("config") {
                    tasks.extend(self.provider_body(name, &Contents::of_block(config).titled(name), None));
                }
            }
            _ => {
                for nested in meta.all_blocks() {
                    self.detached_block(nested, schema, kind);
                }
            }
        }
        self.add_unit(kind, repeat, tasks);
    }

    fn deployment_inputs(
        &mut self,
        block: &InFile<Block>,
        argument: Option<&InFile<Attribute>>,
        has_strays: bool,
    ) -> Vec<Task> {
        let schema = arguments_for(self.module, &self.program.variables);
        if let Some(argument) = argument {
            self.note_object(argument, BoundBody { schema: Some(schema.clone()), ..BoundBody::default() });
        }
        let Some(inputs) = written_inputs(&block.node) else {
            return Vec::from_iter(argument.map(|computed| self.task(computed, Wanted::Anything)));
        };
        let inputs = InFile { file: block.file.clone(), node: Arc::new(inputs) };
        let title = Name::new(format!("deployment.{}", block.node.label(0).map_or("", Name::as_str)));
        let mut contents = Contents::of_block(&inputs).titled(&title);
        contents.is_partial |= has_strays;
        let sorted = self.sort_items(&contents, &Rules { callee: Some(self.module), ..Rules::of_language(&schema) });
        let mut tasks = self.loose(&sorted.rest, false);
        for input in &sorted.arguments {
            let name = &input.node.name;
            self.note_reference(&input.file, name.span, name.span, Target::Variable(name.name.clone()));
            tasks.push(self.task(input, Wanted::Type(self.program.variables[&name.name].ty.clone())));
        }
        tasks
    }

    /// Nothing for what a query reads of its module.
    pub(super) fn resolve_in_side_file(&mut self, file: &Arc<SourceFile>, found: Use) -> Option<Resolved> {
        let scope = self.place.side.clone()?;
        let (root, first) = (found.root.as_str(), found.name(0)?);
        let name = if matches!(root, "list" | "store") { found.name(1).unwrap_or(first) } else { first };
        let whole = found.root_span.cover(name.span);
        let address = match name.span == first.span {
            true => format!("{root}.{}", name.name),
            false => format!("{root}.{}.{}", first.name, name.name),
        };
        if let Some(declared) = scope.declared.get(&address) {
            if declared.path == file.path {
                self.note_reference(file, name.span, whole, Target::Binding(declared.span));
            }
            return Some(if root == "deployment" { self.deployed_output(file, found) } else { Err(None) });
        }
        let is_of_module = || found.spelt().is_none_or(|it| Node::of(&it.target, self.module).is_some());
        let is_own_root = match file.kind {
            FileKind::Query if root != "list" && (!scope.is_damaged || is_of_module()) => return None,
            FileKind::Query => true,
            _ => root == "local" || language::deployment_file().block(root).is_some(),
        };
        if scope.is_damaged || !is_own_root {
            return Some(Err(None));
        }
        let near = nearest(&address, scope.declared.keys().map(String::as_str));
        let diagnostic =
            Diagnostic::error(Code::UndeclaredReference, file.location(whole), format!("There is no `{address}`"));
        Some(refused(diagnostic.with_detail(did_you_mean(&near))))
    }

    /// `deployment.name.output`.
    fn deployed_output(&mut self, file: &Arc<SourceFile>, found: Use) -> Resolved {
        let output = found.name(1).ok_or(None)?;
        if self.module.outputs.contains_key(&output.name) || self.may_declare(&output.name) {
            self.note_reference(file, output.span, found.through(2), Target::Output(output.name.clone()));
            return Err(None);
        }
        let (summary, near) = (
            format!("This stack has no output `{}`", output.name),
            suggestions(&output.name, self.module.outputs.keys()),
        );
        refused(words::unknown_name(Code::UndeclaredReference, file.location(output.span), summary, near))
    }
}
