//! The sets of value files that a root is run with.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::disk::Disk;
use super::matching::{is_common, stem_of};
use super::paths::{folder_of, name_of};
use super::placement::ModuleValues;
use crate::analysis::ValueFileRole;
use crate::diagnostic::FilePath;

/// The environment of a root that has no other.
const DEFAULT: &str = "default";

#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// No other environment of the root has it.
    pub name: String,
    pub workspace: Option<String>,
    /// In Terraform's order: a value in a later file replaces one in an earlier. None is [`ValueFileRole::Doubtful`].
    pub files: Vec<(FilePath, ValueFileRole)>,
}

impl Environment {
    pub fn is_default(&self) -> bool {
        self.name == DEFAULT
    }
}

/// When Terraform loads a file in a root's folder by its name. Nothing if it does not.
pub fn load_order(path: &Path) -> Option<(bool, &str)> {
    let name = name_of(path);
    let native = name.strip_suffix(".json").unwrap_or(name);
    (native == "terraform.tfvars" || native.ends_with(".auto.tfvars")).then_some((native != "terraform.tfvars", name))
}

/// At least one.
pub fn environments_of(disk: &Disk, root: &Path, values: &ModuleValues) -> Vec<Environment> {
    let is_loaded = |path: &FilePath| folder_of(path) == root && load_order(path).is_some();
    let (mut loaded, others): (Vec<_>, Vec<_>) =
        values.files.iter().map(|(path, role)| (path.clone(), *role)).partition(|(path, _)| is_loaded(path));
    loaded.sort_by(|a, b| load_order(&a.0).cmp(&load_order(&b.0)));

    let mut environments = values.configured.clone();
    if environments.is_empty() && values.given.is_empty() {
        environments = grouped(disk, root, others);
    }
    if environments.is_empty() {
        environments.push(Environment { name: DEFAULT.into(), workspace: None, files: Vec::new() });
    }
    for environment in &mut environments {
        environment.files.splice(..0, loaded.iter().cloned());
        environment.files.extend(values.given.iter().map(|path| (path.clone(), ValueFileRole::Named)));
    }
    environments
}

type File = (FilePath, ValueFileRole);

#[derive(Default)]
struct Folder {
    /// For every environment in the folder or below it.
    common: Vec<File>,
    /// Named after the root, or as Terraform's own are: the folder is the environment.
    for_root: Vec<File>,
    /// Each is an environment.
    others: Vec<File>,
}

/// `prod.tfvars` is an environment, and so is `prod/ROOT.tfvars`, each after any `common.tfvars` beside or above it.
fn grouped(disk: &Disk, root: &Path, files: Vec<File>) -> Vec<Environment> {
    let mut folders: BTreeMap<FilePath, Folder> = BTreeMap::new();
    let mut stems: FxHashMap<String, usize> = FxHashMap::default();
    let is_input = |(path, role): &File| role.is_certain() || *role == ValueFileRole::Found && !is_sample(path);
    for file in files.into_iter().filter(is_input) {
        let (stem, folder) = (stem_of(&file.0), folders.entry(folder_of(&file.0).into()).or_default());
        *stems.entry(stem.to_owned()).or_default() += 1;
        if is_common(&file.0) {
            folder.common.push(file);
        } else if stem == name_of(root) || stem == "terraform" {
            folder.for_root.push(file);
        } else {
            folder.others.push(file);
        }
    }
    let parents: FxHashSet<&Path> = folders.keys().flat_map(|dir| dir.ancestors().skip(1)).collect();
    let has_own_files = |folder: &Folder| !folder.for_root.is_empty() || !folder.others.is_empty();
    // A root that has files of its own is not run where it has none.
    let common_is_enough = !folders.values().any(has_own_files);
    let mut found: Vec<(&str, String, Vec<File>)> = Vec::new();
    for (dir, folder) in &folders {
        let above: Vec<&Folder> = dir.ancestors().filter_map(|above| folders.get(above)).collect();
        let common = above.iter().rev().flat_map(|folder| &folder.common);
        let base: Vec<File> = common.chain(&folder.for_root).cloned().collect();
        // Files that recur from folder to folder, and set no name twice, are parts of one set.
        let mut seen = FxHashSet::default();
        let is_part = |(path, _): &File| {
            stems[stem_of(path)] > 1 && disk.names_set_in(path).iter().all(|name| seen.insert(name.clone()))
        };
        if !folder.others.iter().all(is_part) {
            for file in &folder.others {
                let (stem, files) = (stem_of(&file.0), base.iter().chain([file]).cloned().collect());
                found.push((stem, format!("{}/{stem}", name_of(dir)), files));
            }
        } else if has_own_files(folder) || common_is_enough && !parents.contains(&**dir) {
            let is_named_for_root = **dir == *root || name_of(dir) == name_of(root);
            let name =
                if **dir == *root { DEFAULT } else { name_of(if is_named_for_root { folder_of(dir) } else { dir }) };
            found.push((name, format!("{}/{name}", name_of(folder_of(dir))), [base, folder.others.clone()].concat()));
        }
    }
    with_distinct_names(found)
}

fn is_sample(path: &Path) -> bool {
    let mut words = name_of(path).split(['.', '-', '_']);
    words.any(|word| ["example", "sample", "template", "dist"].iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// Each has a short name, and a longer one for when another has that too.
fn with_distinct_names(found: Vec<(&str, String, Vec<File>)>) -> Vec<Environment> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    found.iter().for_each(|(short, ..)| *counts.entry((*short).to_owned()).or_default() += 1);
    let named = found.into_iter().map(|(short, long, files)| {
        let name = if counts[short] == 1 {
            short.to_owned()
        } else {
            let count = counts.entry(long.clone()).or_default();
            *count += 1;
            if *count == 1 { long } else { format!("{long}-{count}") }
        };
        Environment { name, workspace: None, files }
    });
    named.collect()
}
