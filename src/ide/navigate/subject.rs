//! The declared thing that a cursor is on.

use std::sync::Arc;

use super::address;
use super::test_files;
use crate::analysis::{Analysis, Target};
use crate::diagnostic::{FilePath, Location, Span};
use crate::ide::place::{self, Analysed};
use crate::ide::{Definition, Document};
use crate::module::{Declaration, Declared, Module};
use crate::syntax::{FileKind, Name};

pub struct Subject {
    /// The name at the cursor.
    pub span: Span,
    /// The module that declares it.
    pub module: Arc<Module>,
    /// As that module names it, so never a child's variable or output.
    pub target: Target,
}

impl Subject {
    /// The cursor is on the name itself.
    pub fn at(document: Document<'_>, offset: u32) -> Option<Self> {
        let analysed = document.analysed()?;
        if let Some(subject) = Self::in_address(document, offset) {
            return Some(subject);
        }
        if analysed.file.kind == FileKind::Test
            && let Some(subject) = test_files::subject_at(document, offset)
        {
            return Some(subject);
        }
        let used = analysed.tables.references().iter().map(|reference| (reference.span, reference.target.clone()));
        // `self` is defined by a whole header, which names other things.
        let bindings = analysed.tables.bindings().iter().filter(|binding| binding.name != "self");
        let bound = bindings.map(|it| (it.definition, Target::Binding(it.definition)));
        let mut named = used.chain(declared_in(analysed)).chain(bound);
        let (span, target) = named.find(|(span, _)| span.touches(offset))?;
        Self::new(analysed.analysis, span, &target)
    }

    /// The cursor is on the part of a reference before its name, such as `var`.
    pub fn led_to(analysed: Analysed<'_>, offset: u32) -> Option<Self> {
        if let Some(root) = place::expressions(&place::nodes_at(analysed.file, offset)).next_back()
            && let Some(binding) = analysed.implied_binding(root)
        {
            return Self::new(analysed.analysis, root.span, &Target::Binding(binding.definition));
        }
        let around = analysed.tables.references().iter().filter(|reference| reference.whole.touches(offset));
        let reference = around.min_by_key(|reference| reference.whole.len())?;
        Self::new(analysed.analysis, reference.whole, &reference.target)
    }

    fn new(analysis: &Analysis, span: Span, target: &Target) -> Option<Self> {
        let (module, target) = match target {
            Target::ChildVariable { call, name } => {
                (&place::child(analysis, call)?.module, Target::Variable(name.clone()))
            }
            Target::ChildOutput { call, name } => (&place::child(analysis, call)?.module, Target::Output(name.clone())),
            own => (&analysis.inputs.module, own.clone()),
        };
        Some(Self { span, module: module.clone(), target })
    }

    fn in_address(document: Document<'_>, offset: u32) -> Option<Self> {
        let mut found = Vec::new();
        let block = place::blocks(&place::nodes_at(document.file, offset)).next()?;
        address::addresses(document.file, block, &mut found);
        let (address, depth) = found.iter().find_map(|address| {
            Some((address, address.segments.iter().position(|segment| segment.span.touches(offset))?))
        })?;
        let mut module = document.analysis?.inputs.module.clone();
        if let Some(dir) = test_files::module_of_run(&module.dir, block) {
            module = document.workspace.analysis(&dir)?.inputs.module.clone();
        }
        for segment in &address.segments[..depth] {
            let Target::Call(call) = &segment.target else { return None };
            module = place::child(&*document.workspace.analysis(&module.dir)?, call)?.module.clone();
        }
        let segment = &address.segments[depth];
        Some(Self { span: segment.span, module, target: segment.target.clone() })
    }

    /// Whether a reference in the module of `analysis` leads here.
    pub fn is_named_by(&self, analysis: &Analysis, target: &Target) -> bool {
        let other = Self::new(analysis, self.span, target);
        other.is_some_and(|other| other.target == self.target && other.module.dir == self.module.dir)
    }

    pub fn definition(&self, analysed: Analysed<'_>) -> Option<Definition> {
        match &self.target {
            Target::Binding(span) => Some(Definition { name: analysed.file.location(*span), whole: *span }),
            target => place::views(&self.module).find_map(|view| definition(view, target)),
        }
    }
}

/// The block that declares a target of the module's own.
pub fn declaration<'a>(module: &'a Module, target: &Target) -> Option<&'a Declaration> {
    match target {
        Target::Variable(name) => module.variables.get(name),
        Target::Output(name) => module.outputs.get(name),
        Target::Resource(address) => module.resources.get(address),
        Target::Call(name) => module.calls.get(name),
        Target::Provider { name, alias } => module.configurations.get(&(name.clone(), alias.clone())),
        _ => None,
    }
}

pub fn definition(module: &Module, target: &Target) -> Option<Definition> {
    if let Some(declared) = declaration(module, target) {
        let name = name_span(declared, target);
        return Some(Definition { name: declared.file.location(name), whole: declared.block.span.cover(name) });
    }
    match target {
        Target::Local(name) => {
            let local = module.locals.get(name)?;
            Some(Definition { name: local.file.location(local.node.name.span), whole: local.node.span })
        }
        Target::Provider { name, .. } => {
            let Location { path, span } = module.requirements.get(name).filter(|it| it.declared)?.location.clone();
            Some(Definition { name: Location { path, span }, whole: span })
        }
        _ => None,
    }
}

fn name_span(declared: &Declaration, target: &Target) -> Span {
    let alias = declared.block.body.attribute("alias").filter(|_| matches!(target, Target::Provider { .. }));
    alias.map_or(declared.name().span, |alias| alias.value.span)
}

/// The names that a file declares for its module.
pub fn declared_in(analysed: Analysed<'_>) -> impl Iterator<Item = (Span, Target)> {
    fn named<'a, K: Clone + 'a>(
        declarations: &'a Declared<K, Declaration>,
        path: &'a FilePath,
        target: fn(K) -> Target,
    ) -> impl Iterator<Item = (Span, Target)> {
        declarations.iter().filter(move |(_, it)| it.file.path.as_os_str() == path.as_os_str()).map(move |(key, it)| {
            let target = target(key.clone());
            (name_span(it, &target), target)
        })
    }
    let (module, path) = (&analysed.analysis.inputs.module, &analysed.file.path);
    let module = place::views(module).find(|view| view.files.iter().any(|it| it.path == *path)).unwrap_or(module);
    let locals = module.locals.iter().filter(move |(_, local)| local.file.path == *path);
    named(&module.variables, path, Target::Variable)
        .chain(named(&module.outputs, path, Target::Output))
        .chain(named(&module.resources, path, Target::Resource))
        .chain(named(&module.calls, path, Target::Call))
        .chain(named(&module.configurations, path, |(name, alias)| Target::Provider { name, alias }))
        .chain(locals.map(|(name, local)| (local.node.name.span, Target::Local(name.clone()))))
}

/// The name that a rename would change.
pub fn name_of(target: &Target) -> Option<&Name> {
    match target {
        Target::Variable(name) | Target::Local(name) | Target::Output(name) | Target::Call(name) => Some(name),
        Target::Resource(address) => Some(&address.name),
        _ => None,
    }
}
