//! Gathers all that the analysis of one module depends on.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Error;
use super::analysed::Analysed;
use super::config::Config;
use super::graph::{Callee, TreeConstraints};
use super::installed::{installer_of, is_installed};
use super::layout::Companions;
use super::outline::local_path;
use super::snapshot::Snapshot;
use crate::analysis::{Child, Inputs, Interface};
use crate::diagnostic::{Code, Diagnostic, FilePath};
use crate::limits::MODULE_DEPTH;
use crate::module::Declaration;
use crate::providers::Pending;
use crate::syntax::{Name, SourceFile};

/// Where a module stands in a configuration.
#[derive(Clone)]
pub struct Place {
    pub root: FilePath,
    /// The names of the calls from the root down to it.
    call_path: Vec<Name>,
    pub constraints: Arc<TreeConstraints>,
    pub is_installed: bool,
}

/// What bears on a module's diagnostics without being analysed.
#[derive(Default)]
pub struct Surroundings {
    pub config: Arc<Config>,
    /// Files of which only the syntax is checked.
    pub others: Vec<Arc<SourceFile>>,
    /// What went wrong in reading files and following calls.
    pub failures: Vec<Diagnostic>,
    /// Settings that could not be used.
    pub problems: Vec<Error>,
    pub pending: Vec<Pending>,
}

/// The installed modules that were met below one of the user's own. One that is still being loaded has no interface.
type Met = FxHashMap<FilePath, Option<Arc<Interface>>>;

/// Yields the interface of a module of the graph.
pub type Interfaces<'a> = &'a dyn Fn(usize) -> Arc<Interface>;

impl Snapshot {
    /// Analyses a module of the graph.
    pub(super) fn load(&self, at: usize, interfaces: Interfaces<'_>) -> Arc<Analysed> {
        let graph = self.graph();
        let node = &graph.nodes[at];
        if is_installed(&node.dir) {
            return self.load_installed(&node.dir, &self.place_of_installed(&node.dir), &mut Met::default());
        }
        let place = Place {
            root: graph.nodes[node.root].dir.clone(),
            call_path: graph.call_path(at),
            constraints: graph.constraints(node.root),
            is_installed: false,
        };
        let mut surroundings = self.surroundings(&node.dir);
        let (module, unreadable) = self.module(&node.dir);
        surroundings.failures = unreadable;

        let mut met = Met::default();
        let mut children = BTreeMap::new();
        for (name, call) in &module.calls {
            let child = match node.calls.get(name) {
                None => self.installed_child(&node.dir, &place, name, call, &mut met),
                Some(Callee::Module(child)) => Some(Child::Loaded(interfaces(*child))),
                Some(Callee::Missing) => Some(Child::NotFound),
                Some(other) => {
                    surroundings.failures.extend(refusal(*other, call));
                    None
                }
            };
            children.extend(child.map(|child| (name.clone(), child)));
        }

        let is_root = node.callers.is_empty();
        let named = self.named_value_files(&node.dir, is_root, &surroundings.config);
        let companions = Companions::gather(&self.files, &module, &named);
        surroundings.others = companions.others;
        surroundings.failures.extend(companions.failures);
        let providers = self.schemas.select(&module, &place, &self.options, &mut surroundings);
        let (value_files, test_files) = (companions.values, companions.tests);
        let inputs = Inputs { module, providers, children, value_files, test_files, is_root };
        self.analyse(inputs, surroundings, place.root)
    }

    fn surroundings(&self, dir: &Path) -> Surroundings {
        match self.files.disk.config(dir) {
            Ok(config) => Surroundings { config, ..Surroundings::default() },
            Err(error) => Surroundings { problems: vec![error], ..Surroundings::default() },
        }
    }

    /// Value files that are named for a folder go to its module or, if it has none, to every root module below it.
    fn named_value_files(&self, dir: &Path, is_root: bool, config: &Config) -> Vec<FilePath> {
        if self.options.var_files.is_empty() && config.var_files.is_empty() || !self.files.is_module(dir) {
            return Vec::new();
        }
        let reaches = |top: &Path| dir == top || is_root && dir.starts_with(top) && !self.files.is_module(top);
        let mut named = if reaches(&config.dir) { config.var_files.clone() } else { Vec::new() };
        if self.named_folders.iter().any(|top| reaches(top)) {
            named.extend(self.options.var_files.iter().map(|path| FilePath::from(path.as_path())));
        }
        // A file that is named twice counts where it comes last, as its values do.
        let last: IndexSet<FilePath> = named.into_iter().rev().collect();
        last.into_iter().rev().collect()
    }

    /// A call of a registry or git module, or any call from inside one.
    fn installed_child(
        &self,
        dir: &Path,
        caller: &Place,
        name: &Name,
        call: &Declaration,
        met: &mut Met,
    ) -> Option<Child> {
        let source = call.source()?;
        let mut place = Place { is_installed: true, ..caller.clone() };
        place.call_path.push(name.clone());
        let found = match local_path(dir, source) {
            Some(path) => self.files.disk.real_folder(&path),
            None => {
                let version = call.attribute("version").and_then(|(_, version)| version.value.as_string());
                let manifest = self.files.disk.manifest(&place.root);
                manifest.find(&place.call_path.join("."), source, version.map(Name::as_str))
            }
        };
        let Some(dir) = found.filter(|dir| self.files.is_module(dir)) else { return Some(Child::NotInstalled) };
        if !met.contains_key(&dir) && place.call_path.len() <= MODULE_DEPTH {
            met.insert(dir.clone(), None);
            let interface = self.load_installed(&dir, &place, met).analysis.interface.clone();
            met.insert(dir.clone(), Some(interface));
        }
        met.get(&dir)?.clone().map(Child::Loaded)
    }

    fn load_installed(&self, dir: &FilePath, place: &Place, met: &mut Met) -> Arc<Analysed> {
        let (module, _) = self.module(dir);
        let calls = module.calls.iter();
        let children = calls
            .filter_map(|(name, call)| Some((name.clone(), self.installed_child(dir, place, name, call, met)?)))
            .collect();
        let mut surroundings = self.surroundings(&place.root);
        let providers = self.schemas.select(&module, place, &self.options, &mut surroundings);
        let inputs =
            Inputs { module, providers, children, value_files: Vec::new(), test_files: Vec::new(), is_root: false };
        self.analyse(inputs, surroundings, place.root.clone())
    }

    /// For an installed module that the user has opened.
    fn place_of_installed(&self, dir: &FilePath) -> Place {
        let root: FilePath = installer_of(dir).unwrap_or(dir).into();
        let manifest = self.files.disk.manifest(&root);
        let call_path = manifest.key_of(dir).into_iter().flat_map(|key| key.split('.')).map(Name::from).collect();
        let graph = self.graph();
        let constraints = graph.find(&root).map(|root| graph.constraints(root)).unwrap_or_default();
        Place { root, call_path, constraints, is_installed: true }
    }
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
            workspace.snapshot().analysed(&top.join("app")).unwrap()
        };
        let before = typed("locals { a = 1 }\n");
        scratch.close().unwrap();
        let after = typed("locals { a = 12 }\n");

        assert_eq!(*after.root, top.join("app"));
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
