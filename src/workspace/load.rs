//! Gathers all that the analysis of one module depends on.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::config::Config;
use super::contexts::{Context, TreeConstraints};
use super::dialect::Dialect;
use super::fetched::RemoteSource;
use super::graph::{Callee, Purpose};
use super::installed::{installer_of, is_installed};
use super::layout::Companions;
use super::loaded::{LoadedModule, pairwise};
use super::outline::local_path;
use super::snapshot::Snapshot;
use crate::analysis::{Child, Inputs, Lock};
use crate::diagnostic::{Code, Diagnostic, FilePath};
use crate::limits::MODULE_DEPTH;
use crate::module::{Declaration, Module};
use crate::providers::Pending;
use crate::syntax::{Name, SourceFile};
use crate::terragrunt::Certainty;

/// Where a module stands in the tree of calls of one context.
#[derive(Clone)]
pub struct TreePosition<'a> {
    pub context: &'a Context,
    /// The names of the calls from the root down to it.
    call_path: Vec<Name>,
    pub constraints: &'a TreeConstraints,
    pub is_installed: bool,
}

/// What bears on a module's diagnostics without being analysed.
#[derive(Default)]
pub struct Surroundings {
    pub config: Arc<Config>,
    /// The module of each call that could be loaded.
    pub children: BTreeMap<Name, Arc<LoadedModule>>,
    /// Files of which only the syntax is checked.
    pub others: Vec<Arc<SourceFile>>,
    /// Those of its files that are templates, whatever their names say. Nothing is said of them as code.
    pub templates: Vec<FilePath>,
    /// What went wrong in reading files and following calls.
    pub failures: Vec<Diagnostic>,
    /// Settings that could not be used.
    pub problems: Vec<Error>,
    pub pending: Vec<Pending>,
}

impl Surroundings {
    fn adopt(&mut self, call: &Name, child: Arc<LoadedModule>) -> Child {
        let interface = child.analysis.interface.clone();
        self.children.insert(call.clone(), child);
        Child::Loaded(interface)
    }
}

/// The installed modules that were met below one of the user's own. One that is still being loaded is nothing yet.
type Met = FxHashMap<FilePath, Option<Arc<LoadedModule>>>;

/// A folder's files, which are read once for all its contexts, and what was made of them.
pub struct LoadedFolder {
    module: Arc<Module>,
    unreadable: Vec<Diagnostic>,
    companions: Arc<Companions>,
    loaded: Mutex<ByContext>,
}

#[derive(Default)]
struct ByContext {
    by_tree: FxHashMap<usize, Arc<LoadedModule>>,
    distinct: Vec<Arc<LoadedModule>>,
}

impl Snapshot {
    /// Analyses a module of the graph in one of its contexts, unless another that agrees on all that it reads has.
    pub(super) fn load(&self, at: usize, tree: usize) -> Arc<LoadedModule> {
        let (dir, unit) = (&self.graph().nodes[at].dir, self.graph().unit(at));
        let mut folder = self.folders.get_or(dir, || {
            let (module, unreadable) = self.module(dir);
            let module = self.as_left_by_units(at, &module).unwrap_or(module);
            let mut companions = Companions::gather(&self.files, self.placements(), at, dir);
            companions.others.retain(|file| !self.graph().units.accounts_for(&self.files, file));
            Arc::new(LoadedFolder { module, unreadable, companions: Arc::new(companions), loaded: Mutex::default() })
        });
        if let Some(overlay) = self.entry_of(at, tree).and_then(|entry| entry.overlay.as_ref()) {
            folder = self.folders.get_or(&overlay.key, || {
                let incomplete = overlay.is_opaque || !folder.unreadable.is_empty();
                let module =
                    self.module_of_files(&overlay.key, dir, overlay.over(&self.files, &folder.module), incomplete);
                let (unreadable, companions) = (folder.unreadable.clone(), folder.companions.clone());
                Arc::new(LoadedFolder { module, unreadable, companions, loaded: Mutex::default() })
            });
        }
        // Locks are taken from caller to callee, and the graph has no cycle.
        let mut known = folder.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = known.by_tree.get(&tree) {
            return loaded.clone();
        }
        let loaded = match unit {
            Some(unit) => self.load_unit(unit, tree),
            None if is_installed(dir) && self.contexts().trees[tree].entry.is_none() => self.load_opened_installed(dir),
            None => self.load_own(at, tree, &folder, &mut known.distinct),
        };
        known.by_tree.insert(tree, loaded.clone());
        loaded
    }

    fn load_own(
        &self,
        at: usize,
        tree: usize,
        folder: &LoadedFolder,
        distinct: &mut Vec<Arc<LoadedModule>>,
    ) -> Arc<LoadedModule> {
        let (graph, calls) = (self.graph(), &self.contexts().trees[tree]);
        let (node, context) = (&graph.nodes[at], &calls.context);
        let position = TreePosition {
            context,
            call_path: calls.call_path(at),
            constraints: calls.constraints(graph),
            is_installed: false,
        };
        let module = as_read_by(context.dialect, &folder.module);
        let mut surroundings = self.surroundings(&node.dir);
        surroundings.failures = [&folder.unreadable[..], &folder.companions.failures].concat();

        let callees: FxHashMap<&Name, Callee> = node.calls(context.dialect).chain(self.added_calls(at, tree)).collect();
        let mut met = Met::default();
        let mut children = BTreeMap::new();
        for (name, call) in &module.calls {
            let child = match callees.get(name) {
                None => self.installed_child(&node.dir, &position, call, &mut met, &mut surroundings),
                Some(Callee::Module(child)) => Some(surroundings.adopt(name, self.load(*child, tree))),
                Some(Callee::Missing) => Some(Child::NotFound),
                Some(other) => {
                    surroundings.failures.extend(refusal(*other, call));
                    None
                }
            };
            children.extend(child.map(|child| (name.clone(), child)));
        }
        let mut providers = self.schemas.select(&module, &position, self, &mut surroundings);
        // Code that is not known may say which providers these are, and of which versions.
        let is_opaque = self.entry_of(at, tree).and_then(|it| it.overlay.as_ref()).is_some_and(|it| it.is_opaque);
        if (is_opaque || self.is_fragment(at)) && !module.requirements.values().any(|it| it.declared) {
            providers.retain(|_, provider| provider.address.is_built_in());
        }
        let Companions { values, tests, side, others, .. } = &*folder.companions;
        let test_paths: FxHashSet<&Path> = tests.iter().map(|file| &*file.path).collect();
        let is_read = |file: &&Arc<SourceFile>| context.dialect.reads(&file.path, |path| test_paths.contains(path));
        let test_files: Vec<_> = tests.iter().filter(is_read).cloned().collect();
        let is_run = self.entry_of(at, tree).is_some_and(|entry| entry.certainty == Certainty::Sure);
        let is_root = is_run || node.purpose == Purpose::Root && context.root == node.dir;
        let lock = if is_root && !is_run { self.schemas.providers.lock_of(&node.dir) } else { Lock::default() };

        let mut inputs = Inputs {
            module,
            providers,
            children,
            value_files: Vec::new(),
            test_files,
            side_files: side.clone(),
            is_root,
            is_called: node.callers.iter().any(|&caller| graph.unit(caller).is_none()),
            lock,
        };
        let shared = distinct.iter().find(|other| agree(&other.analysis.inputs, &inputs)).cloned();
        let loaded = shared.unwrap_or_else(|| {
            (inputs.value_files, surroundings.others) = (values.clone(), others.clone());
            let files = inputs.module.files.iter().chain(values.iter().map(|it| &it.file)).chain(others);
            let paths = files.map(|file| &file.path);
            surroundings.templates = paths.filter(|path| !self.renderers_of(path).is_empty()).cloned().collect();
            let loaded = self.analyse(inputs, surroundings, context);
            distinct.push(loaded.clone());
            loaded
        });
        self.remember(context, &loaded);
        loaded
    }

    pub(super) fn surroundings(&self, dir: &Path) -> Surroundings {
        match self.files.disk.config(dir) {
            Ok(config) => Surroundings { config, ..Surroundings::default() },
            Err(error) => Surroundings { problems: vec![error], ..Surroundings::default() },
        }
    }

    /// A call of a registry or git module, or any call from inside one.
    fn installed_child(
        &self,
        dir: &Path,
        caller: &TreePosition,
        call: &Declaration,
        met: &mut Met,
        surroundings: &mut Surroundings,
    ) -> Option<Child> {
        let (name, source) = (&call.name().name, call.source()?);
        let mut position = TreePosition { is_installed: true, ..caller.clone() };
        position.call_path.push(name.clone());
        let found = match local_path(dir, source) {
            Some(path) => self.files.disk.real_folder(&path),
            None => {
                let version = call.attribute("version").and_then(|(_, version)| version.value.as_string());
                let manifest = self.files.disk.manifest(&position.context.workdir);
                let installed = manifest.find(&position.call_path.join("."), source, version.map(Name::as_str));
                installed
                    .filter(|dir| self.files.is_module(dir))
                    .or_else(|| self.files.disk.fetched(&RemoteSource::of(call)?))
            }
        };
        let Some(dir) = found.filter(|dir| self.files.is_module(dir)) else { return Some(Child::NotInstalled) };
        if !met.contains_key(&dir) && position.call_path.len() <= MODULE_DEPTH {
            met.insert(dir.clone(), None);
            let loaded = self.load_installed(&dir, &position, met);
            met.insert(dir.clone(), Some(loaded));
        }
        Some(surroundings.adopt(name, met.get(&dir)?.clone()?))
    }

    fn load_installed(&self, dir: &FilePath, position: &TreePosition, met: &mut Met) -> Arc<LoadedModule> {
        // A tree with no `.tofu` file of its own may be run by either tool, so the module is read as a whole.
        let (module, _) = self.module(dir);
        let is_read_twice = self.contexts().rooted_in(self.graph(), &position.context.root).count() > 1;
        let module = if is_read_twice { as_read_by(position.context.dialect, &module) } else { module };
        let mut surroundings = self.surroundings(&position.context.root);
        let mut children = BTreeMap::new();
        for (name, call) in &module.calls {
            let child = self.installed_child(dir, position, call, met, &mut surroundings);
            children.extend(child.map(|child| (name.clone(), child)));
        }
        let providers = self.schemas.select(&module, position, self, &mut surroundings);
        let inputs = Inputs { providers, children, is_called: true, ..Inputs::of(module) };
        let loaded = self.analyse(inputs, surroundings, position.context);
        self.remember(position.context, &loaded);
        loaded
    }

    fn load_opened_installed(&self, dir: &FilePath) -> Arc<LoadedModule> {
        let root: FilePath = installer_of(dir).unwrap_or(dir).into();
        let manifest = self.files.disk.manifest(&root);
        let call_path = manifest.key_of(dir).into_iter().flat_map(|key| key.split('.')).map(Name::from).collect();
        let (graph, contexts) = (self.graph(), self.contexts());
        let tree = contexts.rooted_in(graph, &root).next().map(|tree| &contexts.trees[tree]);
        let alone =
            (Context { root: root.clone(), workdir: root.clone(), dialect: Dialect::OpenTofu }, TreeConstraints::new());
        let (context, constraints) = tree.map_or((&alone.0, &alone.1), |tree| (&tree.context, tree.constraints(graph)));
        let position = TreePosition { context, call_path, constraints, is_installed: true };
        self.load_installed(dir, &position, &mut Met::default())
    }
}

fn as_read_by(dialect: Dialect, module: &Arc<Module>) -> Arc<Module> {
    module.without_tofu.as_ref().filter(|_| dialect == Dialect::Terraform).unwrap_or(module).clone()
}

/// Whether two contexts give a module the same of all that may differ between contexts.
pub fn agree(one: &Inputs, other: &Inputs) -> bool {
    Arc::ptr_eq(&one.module, &other.module)
        && (one.is_root, &one.lock) == (other.is_root, &other.lock)
        && pairwise(&one.providers, &other.providers, |one, other| one.0 == other.0 && Arc::ptr_eq(one.1, other.1))
        && one.children == other.children
        && pairwise(&one.side_files, &other.side_files, Arc::ptr_eq)
        && pairwise(&one.test_files, &other.test_files, Arc::ptr_eq)
}

/// Says why a call is not followed, if that is worth saying.
fn refusal(callee: Callee, call: &Declaration) -> Option<Diagnostic> {
    let (file, source) = call.attribute("source")?;
    let (location, name) = (file.location(source.value.span), &call.name().name);
    match callee {
        Callee::Cycle => Some(
            Diagnostic::error(Code::InvalidSource, location, format!("The call `{name}` leads back to this module"))
                .with_detail("A module cannot call itself, directly or through others."),
        ),
        Callee::TooDeep => {
            let summary =
                format!("The call `{name}` is not checked: calls nest deeper than the limit of {MODULE_DEPTH}");
            Some(Diagnostic::warning(Code::LimitExceeded, location, summary))
        }
        Callee::Module(_) | Callee::Missing | Callee::Unknown => None,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use ropey::Rope;

    use super::*;
    use crate::schema::ResourceKind;
    use crate::workspace::{Document, Workspace, real_folder};

    #[test]
    fn a_keystroke_reads_nothing_and_keeps_its_schemas_and_value_files() {
        let scratch = tempfile::tempdir().unwrap();
        let top = real_folder(scratch.path());
        let schema = r#"{"format_version": "1.0", "provider_schemas": {"hashicorp/shop":
            {"resource_schemas": {"shop_shelf": {"block": {}}}}}}"#;
        fs::create_dir_all(top.join("app/.terraform")).unwrap();
        for (path, text) in [
            ("main.tf", "module \"app\" { source = \"./app\" }\n"),
            ("app/main.tf", "resource \"shop_shelf\" \"a\" {}\nresource \"random_pet\" \"a\" {}\n"),
            ("app/shop.json", schema),
            ("app/tfshape.toml", "schemas = [\"shop.json\"]\nvar-files = [\"values.txt\"]\n"),
            ("app/values.txt", "size = 1\n"),
        ] {
            fs::write(top.join(path), text).unwrap();
        }
        let mut workspace = Workspace::default();
        let mut typed = |text: &str| {
            workspace.put(Document::new(top.join("app/open.tf").into(), Rope::from_str(text), 0, true));
            workspace.snapshot().loaded(&top.join("app")).unwrap()
        };
        let before = typed("locals { a = 1 }\n");
        scratch.close().unwrap();
        let after = typed("locals { a = 12 }\n");

        let (before, after) = (&before.analysis.inputs, &after.analysis.inputs);
        assert!(Arc::ptr_eq(&before.value_files[0].file, &after.value_files[0].file));
        for (name, ty) in [("shop", "shop_shelf"), ("random", "random_pet")] {
            let [old, new] = [before, after].map(|inputs| &inputs.providers[name]);
            let [old_body, new_body] =
                [old, new].map(|it| it.schema.as_ref().unwrap().resource(ResourceKind::Managed, ty).unwrap().body);
            assert!(Arc::ptr_eq(old, new) && Arc::ptr_eq(&old_body, &new_body), "{name}");
        }
    }
}
