//! What the expressions of one module instance can read.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::instances::{Address, Key, ModuleInstance, Slot};
use super::origins::Origins;
use super::relocation::Relocations;
use super::showing::{Awaited, Showing};
use super::{Assumptions, PlannedResource, Request, objects};
use crate::analysis::{BuiltIn, Env, InstanceKey, Node, NodeValue, Target, TemplateFile, Watcher};
use crate::diagnostic::{FilePath, Span, normalise};
use crate::functions::{CallError, Decode, FileContents, Files};
use crate::limits;
use crate::module::Module;
use crate::schema::{Provider, ResourceKind, Trust};
use crate::types::{Name, ObjectType, Phase, Symbol, Type, Value, Why};

/// All that has been evaluated so far.
pub struct State<'a> {
    pub request: &'a Request<'a>,
    pub graph: &'a Graph,
    pub instances: Vec<ModuleInstance>,
    pub resources: Vec<PlannedResource>,
    /// The resources that the root imports, each as a member and a position there.
    pub imported: FxHashSet<(usize, usize)>,
    /// Empty unless unknowns get symbols.
    pub relocations: Relocations,
    pub origins: RefCell<Origins>,
    pub files: RefCell<FilesRead>,
    /// How many absent instances have asked for a list of those that there are.
    pub key_listings: Cell<usize>,
    /// Only where the values are for an editor.
    pub showing: Option<Showing>,
}

/// What a finished plan needs, beside its resources, to evaluate an expression again.
#[derive(Default)]
pub struct Kept {
    instances: Vec<ModuleInstance>,
    imported: FxHashSet<(usize, usize)>,
    files: FilesRead,
    pub showing: Option<Showing>,
}

#[derive(Default)]
pub struct FilesRead {
    contents: FxHashMap<FilePath, Arc<[u8]>>,
    /// By their contents.
    paths: FxHashMap<Arc<[u8]>, FilePath>,
    /// How much of each template has been rendered with no failure, by the type of its variables.
    rendered: FxHashMap<(FilePath, Type), usize>,
    /// By function and text.
    decoded: FxHashMap<(&'static str, Name), Value>,
    /// The last that was asked for in vain.
    pub absent: Option<FilePath>,
    /// What resources and data sources say that they write.
    pub written: FxHashSet<FilePath>,
}

impl FilesRead {
    pub fn is_written(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.written.contains(above))
    }
}

impl<'a> State<'a> {
    pub fn resumed(request: &'a Request<'a>, graph: &'a Graph, resources: Vec<PlannedResource>, kept: Kept) -> Self {
        let Kept { instances, imported, files, showing } = kept;
        let (relocations, origins, key_listings) = Default::default();
        Self {
            request,
            graph,
            instances,
            resources,
            imported,
            relocations,
            origins,
            files: files.into(),
            key_listings,
            showing,
        }
    }

    pub fn suspended(self) -> (Vec<PlannedResource>, Kept) {
        let Self { resources, instances, imported, files, showing, .. } = self;
        (resources, Kept { instances, imported, files: files.into_inner(), showing })
    }

    /// A path as the configuration writes it. Nothing for one in the home folder.
    pub fn resolved(&self, path: &Path) -> Option<FilePath> {
        (!path.starts_with("~")).then(|| normalise(&self.graph.members[0].module().dir.join(path)).into())
    }

    /// Names the unknowns in a value, if this plan does so.
    pub fn named(&self, value: Value, symbol: impl FnOnce() -> Symbol) -> Value {
        if self.request.symbols.is_some() { value.named(symbol()) } else { value }
    }

    /// The symbol of a block of a module instance that is known only by its address.
    pub fn symbol_of(&self, address: &Address) -> Symbol {
        Symbol::of(self.relocations.first_address(address))
    }

    pub fn value(&self, instance: usize, node: usize, output: Option<&Name>) -> Value {
        let ModuleInstance { member, slots, address, .. } = &self.instances[instance];
        match &slots[node] {
            Slot::Value(value) | Slot::Given(value, _) => value.clone(),
            Slot::Resource(expanded, read) => {
                let of_instance =
                    |planned: &Option<usize>| planned.map_or(Value::FAILED, |at| self.object(*member, node, at));
                read.get_or_init(|| expanded.value(of_instance)).clone()
            }
            Slot::Call(expanded, readings) => {
                let mut readings = readings.borrow_mut();
                let unloaded = |key: &InstanceKey| {
                    let module = self.graph.members[*member].module();
                    let Some(Node::Expansion(call)) = Node::numbered(node, module) else { return Value::ANY };
                    let address = address.with(Target::Call(module.calls.keys()[call].clone()), Key::from(key));
                    let why = self.awaiting(|| Awaited::Outputs(address.clone())) | Why::AFTER_APPLY;
                    self.named(Value::ANY.because(why), || self.symbol_of(&address))
                };
                let of_instance = |(key, child): &(_, Option<usize>)| match child {
                    Some(child) => self.outputs(*child, output),
                    None => unloaded(key),
                };
                readings.entry(output.cloned()).or_insert_with(|| expanded.value(of_instance)).clone()
            }
        }
    }

    /// The object of the planned resource at `position`, which is an instance of a member's node.
    pub fn object(&self, member: usize, node: usize, position: usize) -> Value {
        let (planned, analysis) = (&self.resources[position], self.graph.members[member].analysis());
        let Some(Node::Resource(index)) = Node::numbered(node, &analysis.inputs.module) else { return Value::ANY };
        let exists = self.imported.contains(&(member, index));
        let head = &analysis.part(None).program.resources[index];
        let is_trusted =
            |provider: &Provider| provider.trust == Trust::Exact || self.request.assumptions != Assumptions::None;
        let schema = head.schema.as_deref().filter(|_| head.provider.as_deref().is_some_and(is_trusted));
        let input = self.awaiting(|| Awaited::Object(planned.address.clone()));
        let object = objects::read(&planned.written, &planned.resource, schema, exists, input);
        // A change to any argument may replace an object, and so change all that is computed of it.
        self.named(object, || {
            let is_managed = planned.resource.kind == ResourceKind::Managed;
            let address = is_managed.then(|| self.relocations.first_address(&planned.address));
            Symbol::of((address, &planned.resource.ty, &planned.provider, planned.compared().symbol()))
        })
    }

    /// The outputs of a module instance, or only one of them.
    pub fn outputs(&self, instance: usize, only: Option<&Name>) -> Value {
        let module = self.graph.members[self.instances[instance].member].module();
        if !module.is_whole() {
            return Value::FAILED;
        }
        let wanted =
            only.and_then(|name| module.outputs.get_index_of(name)).map_or(0..module.outputs.len(), |at| at..at + 1);
        let output =
            |at| (module.outputs.keys()[at].clone(), self.value(instance, Node::Output(at).number(module), None));
        Value::object(wanted.map(output).collect())
    }
}

pub struct InstanceEnv<'s, 'a> {
    pub state: &'s State<'a>,
    pub instance: usize,
}

impl Files for InstanceEnv<'_, '_> {
    fn read_file(&self, path: &str) -> FileContents {
        let Some(path) = self.state.resolved(Path::new(path)) else { return FileContents::Unknown };
        let (mut files, request) = (self.state.files.borrow_mut(), self.state.request);
        if files.is_written(&path) {
            return FileContents::Unknown;
        }
        match files.contents.get(&path).map_or_else(|| request.host.read(&path), |it| FileContents::Bytes(it.clone())) {
            FileContents::Absent if request.assumptions == Assumptions::None => FileContents::Unknown,
            FileContents::Absent => {
                files.absent = Some(path);
                FileContents::Absent
            }
            FileContents::Bytes(bytes) => {
                if files.contents.insert(path.clone(), bytes.clone()).is_none() {
                    files.paths.insert(bytes.clone(), path);
                }
                FileContents::Bytes(bytes)
            }
            other => other,
        }
    }

    fn list_files(&self, folder: &str) -> Option<Arc<[String]>> {
        let folder = self.state.resolved(Path::new(folder)).filter(|it| !self.state.files.borrow().is_written(it))?;
        let is_assumed = self.state.request.assumptions != Assumptions::None;
        self.state.request.host.list(&folder).filter(|files| is_assumed || !files.is_empty())
    }

    fn absolute_path(&self, path: &str) -> Option<String> {
        let Request { assumptions, symbols, .. } = self.state.request;
        // The trees of two plans lie in different folders.
        let resolved =
            self.state.resolved(Path::new(path)).filter(|_| *assumptions != Assumptions::None && symbols.is_none())?;
        Some(resolved.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    fn decoded(&self, function: &'static str, text: &Name, decode: Decode<'_>) -> Result<Value, CallError> {
        let (decoded, key) = (&mut self.state.files.borrow_mut().decoded, (function, text.clone()));
        Ok(match decoded.entry(key) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(decode()?).clone(),
        })
    }
}

impl Env for InstanceEnv<'_, '_> {
    fn is_general(&self) -> bool {
        false
    }

    fn names_unknowns(&self) -> bool {
        self.state.request.symbols.is_some()
    }

    fn is_root(&self) -> bool {
        // For an editor, a library that nobody calls is planned by itself, with nothing assumed.
        self.instance == 0 && (self.state.showing.is_none() || self.state.request.assumptions != Assumptions::None)
    }

    fn read(&self, node: usize, output: Option<&Name>) -> NodeValue {
        self.state.value(self.instance, node, output).into()
    }

    fn built_in(&self, name: BuiltIn) -> Value {
        let State { graph, instances, request, .. } = self.state;
        let text = match name {
            BuiltIn::ModulePath => Some(graph.members[instances[self.instance].member].path.clone()),
            BuiltIn::RootPath => Some(Name::new_static(".")),
            BuiltIn::WorkingFolder => self.absolute_path(".").map(Name::new),
            BuiltIn::Workspace => request.workspace.map(Name::new),
            BuiltIn::Applying => return Value::unknown(Type::Bool).because(Why::INPUT),
        };
        let why = if name == BuiltIn::Workspace { self.state.awaiting(|| Awaited::Workspace) } else { Why::INPUT };
        let value = text.map_or(Value::unknown(Type::String).because(why), Value::string);
        self.state.named(value, || Symbol::of(name as u8))
    }

    fn template(&self, path: &Path) -> Option<Arc<TemplateFile>> {
        let path = self.state.resolved(path).filter(|path| self.state.files.borrow().contents.contains_key(path))?;
        self.state.request.host.template(&path)
    }

    fn uncertain_source(&self, object: &Arc<ObjectType>) -> Option<Arc<Provider>> {
        let mut seen = FxHashSet::default();
        let mut members = self.state.graph.members.iter().filter(|member| seen.insert(Arc::as_ptr(&member.tree)));
        members.find_map(|member| member.analysis().part(None).program.uncertain_source(object, Phase::Validate))
    }

    fn whole_module(&self) -> &Module {
        self.state.graph.members[self.state.instances[self.instance].member].module()
    }

    fn wants_rendered(&self, template: &TemplateFile, variables: &Type) -> bool {
        let rendered = self.state.files.borrow().rendered.get(&(template.path.clone(), variables.clone())).copied();
        self.state.request.assumptions == Assumptions::Complete
            || self.state.showing.is_some()
            || rendered.unwrap_or(0) < limits::RENDERED_BYTES
    }

    fn note_rendered(&self, template: &TemplateFile, variables: &Type) {
        let key = (template.path.clone(), variables.clone());
        *self.state.files.borrow_mut().rendered.entry(key).or_default() += template.source.text.len();
    }

    fn observe(&self, path: &FilePath, span: Span, value: &Value) {
        self.state.request.host.observe(path, span, value);
    }

    fn watcher(&self) -> Option<&dyn Watcher> {
        self.state.showing.is_some().then_some(self as &dyn Watcher)
    }

    fn file_with(&self, text: &Name) -> Option<FilePath> {
        self.state.files.borrow().paths.get(text.as_bytes()).cloned()
    }

    fn decoded_from(&self, text: &Name, value: Value) -> Value {
        let Some(path) = self.file_with(text) else { return value };
        self.state.origins.borrow_mut().decoded(&value, path, text.as_str().into())
    }
}
