//! Refactorings that change addresses in the state. Listing one reads only the block at the cursor.

mod for_each;
mod history;
mod import;
mod inputs;
mod mentions;
mod new_module;
mod switch;

use std::sync::Arc;

use crate::analysis::Target;
use crate::diagnostic::{Edit, FilePath, Severity, Span};
use crate::ide::navigate::subject;
use crate::ide::place::{self, Analysed};
use crate::ide::words::{position_in, shown};
use crate::ide::{Document, Refusal, Workspace};
use crate::module::{Declaration, Module, ResourceAddress, is_override};
use crate::rewrite::Rewrite;
use crate::schema::ResourceKind;
use crate::syntax::{Block, FileKind, SourceFile};
use crate::types::Value;

pub struct Restructuring<'a> {
    pub title: String,
    pub kind: RestructuringKind,
    /// Builds one or more ways to do it, the best first. An edit of a file that does not exist creates it.
    pub drafts: Box<dyn FnOnce() -> Result<Drafts, Refusal> + 'a>,
}

type Drafts = Vec<Vec<Edit>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestructuringKind {
    Rekey,
    NewModule,
    /// It adds a resource to the plan.
    Declare,
}

/// What one plan makes of some expressions.
pub struct Planned {
    pub root: FilePath,
    /// Such as "under `app` in `prod`".
    pub whereabouts: String,
    /// For each expression, its value in each instance of its module.
    pub values: Vec<Vec<Value>>,
}

pub fn restructurings(document: Document<'_>, selection: Span) -> Vec<Restructuring<'_>> {
    let Some(analysed) = super::refactorable(document).filter(|it| !is_override(it.file)) else { return Vec::new() };
    let scope = Scope { workspace: document.workspace, analysed };
    let mut offered = Vec::new();
    let start = super::trimmed(analysed.file, selection);
    if let Some(block) = place::blocks(&analysed.file.body.ancestors(start)).next().filter(|it| !it.body.damaged) {
        offered.extend(import::offer(scope, block));
        let on_count = block.body.attribute("count").is_some_and(|count| count.span.contains(start));
        if let Some(object) = Object::of(scope, block).filter(|_| on_count || opening(block).overlaps(start.widened()))
        {
            offered.extend(for_each::offer(&object));
            offered.extend(switch::offer(&object));
        }
    }
    offered.extend(new_module::offer(scope, start.widened()));
    offered
}

/// From a block's kind to its opening brace, and a cursor just after that.
fn opening(block: &Block) -> Span {
    Span { start: block.span.start, end: block.body.span.start + 2 }
}

/// The file in which a restructuring starts.
#[derive(Clone, Copy)]
struct Scope<'a> {
    workspace: &'a dyn Workspace,
    analysed: Analysed<'a>,
}

impl<'a> Scope<'a> {
    fn module(self) -> &'a Module {
        &self.analysed.analysis.inputs.module
    }

    /// Refuses a module whose plan could not show what an edit does.
    fn check_sound(self) -> Result<(), Refusal> {
        let analysis = self.analysed.analysis;
        if self.module().without_tofu.is_some() {
            return Err("A `.tofu` file hides a `.tf` file here, so the two tools read different code.".into());
        }
        let found = analysis.findings.iter().map(|it| &it.diagnostic);
        let all = self.module().files.iter().flat_map(|file| &file.errors).chain(found);
        let mut errors = all.filter(|it| it.severity == Severity::Error).filter_map(|error| {
            let file = analysis.file(&error.location.path).filter(|file| file.kind == FileKind::Config)?;
            Some(position_in(file, error.location.span))
        });
        errors.next().map_or(Ok(()), |at| Err(format!("The module has an error at {at}. Mend that first.")))
    }

    /// The edits, unless one lies in a file that must be left alone.
    fn edits(self, rewrite: Rewrite<'_>) -> Result<Vec<Edit>, Refusal> {
        self.allowed(rewrite.edits().ok_or(UNWRITABLE)?)
    }

    fn allowed(self, edits: Vec<Edit>) -> Result<Vec<Edit>, Refusal> {
        for of_file in edits.chunk_by(|one, next| one.location.path == next.location.path) {
            let path = &of_file[0].location.path;
            let why = match self.workspace.path_to_edit(path) {
                Ok(edited) if edited == *path && self.workspace.readers(path).len() <= 1 => continue,
                Ok(_) => "a link shares it with another folder",
                Err(why) => why,
            };
            return Err(format!("This would have to change {}, but {why}.", shown(path)));
        }
        Ok(edits)
    }
}

const UNWRITABLE: &str = "The result cannot be written where this code stands.";

/// A resource, a data source or a module call.
#[derive(Clone)]
struct Object<'a> {
    scope: Scope<'a>,
    target: Target,
    declaration: &'a Declaration,
    block: &'a Arc<Block>,
}

impl<'a> Object<'a> {
    fn of(scope: Scope<'a>, block: &'a Arc<Block>) -> Option<Self> {
        let (first, kind) = (block.label(0)?.clone(), block.kind.name.as_str());
        let target = match ResourceKind::from_keyword(kind) {
            Some(kind @ (ResourceKind::Managed | ResourceKind::Data)) => {
                Target::Resource(ResourceAddress { kind, ty: first, name: block.label(1)?.clone() })
            }
            _ if kind == "module" => Target::Call(first),
            _ => return None,
        };
        let declaration = subject::declaration(scope.module(), &target)?;
        Some(Self { scope, target, declaration, block })
    }

    fn file(&self) -> &'a Arc<SourceFile> {
        self.scope.analysed.file
    }

    fn address(&self) -> String {
        spelt(&self.target)
    }

    fn check_not_overridden(&self) -> Result<(), Refusal> {
        let Some(layer) = self.declaration.overrides.first() else { return Ok(()) };
        Err(format!("`{}` is overridden at {}.", self.address(), position_in(&layer.file, layer.node.span)))
    }
}

/// As a reference writes it.
fn spelt(target: &Target) -> String {
    let name = subject::name_of(target).map_or("", |name| name);
    match target {
        Target::Resource(address) => address.to_string(),
        Target::Call(_) => format!("module.{name}"),
        Target::Local(_) => format!("local.{name}"),
        _ => format!("var.{name}"),
    }
}

/// What its type says that a resource is, in two words at most: `subnet` for `aws_subnet`. Nothing if that says nothing.
fn noun(target: &Target) -> Option<&str> {
    let Target::Resource(address) = target else { return None };
    let (_, words) = address.ty.split_once('_')?;
    let noun = words.rmatch_indices('_').nth(1).map_or(words, |(at, _)| &words[at + 1..]);
    (noun.starts_with(char::is_alphabetic) && !matches!(noun, "data" | "resource")).then_some(noun)
}

/// `private` for `aws_subnet.private`, and `vpc` for `aws_vpc.this`.
fn short_name(target: &Target) -> &str {
    let name = subject::name_of(target).map_or("", |name| name);
    noun(target).filter(|_| matches!(name, "this" | "main" | "default")).unwrap_or(name)
}

/// What new names for a target start from: `private_subnet` for `aws_subnet.private`.
fn stem(target: &Target) -> String {
    match (short_name(target), noun(target)) {
        (name, Some(noun)) if noun.rsplit('_').next().is_some_and(|last| !name.contains(last)) => {
            format!("{name}_{noun}")
        }
        (name, _) => name.to_owned(),
    }
}
