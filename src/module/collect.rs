//! Gathers the declarations of a folder's files and applies its override files.

use std::hash::Hash;
use std::sync::Arc;

use indexmap::map::Entry;
use rustc_hash::FxHashSet;

use super::{Declaration, Declared, InFile, Module, ResourceAddress, is_override};
use crate::diagnostic::{Code, Diagnostic, Location, Span};
use crate::schema::{ResourceKind, language};
use crate::syntax::{Block, Body, Item, Name, SourceFile, is_identifier};

/// A module call's own arguments, and words kept for later versions of the language.
pub const RESERVED_VARIABLES: [&str; 10] =
    ["source", "version", "providers", "provider", "count", "for_each", "lifecycle", "depends_on", "locals", "_"];

pub fn is_tofu(file: &SourceFile) -> bool {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".tofu") || name.ends_with(".tofu.json")
}

/// In the order that they apply: by name, override files last.
pub fn files_in_force(mut files: Vec<Arc<SourceFile>>) -> Vec<Arc<SourceFile>> {
    let name = |file: &SourceFile| file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let hidden: FxHashSet<String> = (files.iter().map(|file| name(file)))
        .filter_map(|name| match name.strip_suffix(".tofu.json") {
            Some(stem) => Some(format!("{stem}.tf.json")),
            None => Some(format!("{}.tf", name.strip_suffix(".tofu")?)),
        })
        .collect();
    files.retain(|file| !hidden.contains(&name(file)));
    files.sort_by_cached_key(|file| (is_override(file), name(file)));
    files
}

impl Module {
    pub(super) fn collect_declarations(&mut self) {
        for file in self.files.clone() {
            let overriding = is_override(&file);
            self.note_damage(&file, &file.body);
            for item in &file.body.items {
                match item {
                    Item::Block(block) => self.declare(&file, block, overriding),
                    Item::Attribute(attribute) => self.note_unread(&file, attribute.span),
                }
            }
        }
    }

    fn declare(&mut self, file: &Arc<SourceFile>, block: &Arc<Block>, overriding: bool) {
        let keyword = block.kind.name.as_str();
        let is_stack = self.is_stack();
        let top = if is_stack { language::component_file() } else { language::configuration() };
        if top.block(keyword).is_none_or(|schema| schema.labels.len() != block.labels.len()) {
            return self.note_unread(file, block.span);
        }
        self.check_names(file, block);
        let name = block.labels.last().map(|label| label.name.clone()).unwrap_or_default();
        let mut adder = Adder { file, block, overriding, problems: &mut self.problems };
        match keyword {
            "removed" if overriding && !is_tofu(file) => self.problems.push(ignored_override(file, block)),
            "check" | "moved" | "removed" | "import" if overriding => {
                let summary = format!("An override file cannot hold `{keyword}` blocks");
                self.problems.push(Diagnostic::error(Code::InvalidOverride, file.location(block.header()), summary));
            }
            "variable" => adder.add(&mut self.variables, name),
            "output" => adder.add(&mut self.outputs, name),
            "module" | "component" => adder.add(&mut self.calls, name),
            "locals" => self.declare_locals(file, block, overriding),
            "provider" if is_stack => adder.add(&mut self.configurations, (block.labels[0].name.clone(), Some(name))),
            "provider" => {
                // An alias that is not a plain string is at least not the default configuration.
                let alias = block.body.attribute("alias").map(|alias| match alias.value.as_string() {
                    Some(text) => text.clone(),
                    None => Name::new(file.slice(alias.value.span)),
                });
                let key = (name, alias);
                // The default configuration exists even where no block declares it.
                adder.overriding &= key.1.is_some() || self.configurations.contains_key(&key);
                if block.body.damaged && self.configurations.contains_key(&key) {
                    return self.note_unread(file, block.span);
                }
                adder.add(&mut self.configurations, key);
            }
            "check" => {
                adder.add(&mut self.checks, name);
                self.note_damage(file, &block.body);
                block.body.blocks_of("data").for_each(|data| self.declare(file, data, false));
            }
            _ => {
                if let Some(kind) = ResourceKind::from_keyword(keyword) {
                    adder.add(&mut self.resources, ResourceAddress { kind, ty: block.labels[0].name.clone(), name });
                }
            }
        }
    }

    fn declare_locals(&mut self, file: &Arc<SourceFile>, block: &Block, overriding: bool) {
        self.note_damage(file, &block.body);
        block.body.blocks().for_each(|nested| self.note_unread(file, nested.header()));
        for attribute in block.body.attributes() {
            let (location, name) = (file.location(attribute.name.span), &attribute.name.name);
            match self.locals.get(name) {
                Some(first) if !overriding => {
                    let first = first.file.location(first.node.name.span);
                    self.problems.push(duplicate(&format!("local.{name}"), location, first));
                }
                None if overriding => self.problems.push(overrides_nothing(&format!("local.{name}"), location)),
                _ => drop(self.locals.insert(name.clone(), InFile::new(file, attribute))),
            }
        }
    }

    fn check_names(&mut self, file: &SourceFile, block: &Block) {
        for label in &block.labels {
            let name = label.name.as_str();
            let detail = if !is_identifier(name) {
                "A name starts with a letter or an underscore, and holds only letters, digits, underscores and dashes."
            } else if block.kind.name == "variable" && RESERVED_VARIABLES.contains(&name) && !self.is_stack() {
                "The word has a meaning of its own in a `module` block, so no caller could set the variable."
            } else {
                continue;
            };
            let summary = format!("`{name}` is not a valid name for a `{}` block", block.kind.name);
            self.problems
                .push(Diagnostic::error(Code::InvalidName, file.location(label.span), summary).with_detail(detail));
        }
    }

    /// Remembers the words between the items of a damaged body.
    pub(super) fn note_damage(&mut self, file: &SourceFile, body: &Body) {
        if !body.damaged {
            return;
        }
        // A JSON file's items lie inside one another's text, and an oversized file has none.
        self.incomplete |= file.is_json;
        let mut start = body.span.start;
        for span in body.items.iter().map(Item::span).chain([Span::empty(body.span.end)]) {
            if start < span.start {
                self.note_unread(file, Span { start, end: span.start });
            }
            start = start.max(span.end);
        }
    }

    pub(super) fn note_unread(&mut self, file: &SourceFile, span: Span) {
        let words = file.slice(span).split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'));
        self.unread_words.extend(words.filter(|word| !word.is_empty()).map(Name::new));
    }
}

struct Adder<'a> {
    file: &'a Arc<SourceFile>,
    block: &'a Arc<Block>,
    overriding: bool,
    problems: &'a mut Vec<Diagnostic>,
}

impl Adder<'_> {
    fn add<K: Hash + Eq>(&mut self, declared: &mut Declared<K, Declaration>, key: K) {
        let Self { file, block, .. } = *self;
        let title = || {
            block.labels.iter().fold(block.kind.name.to_string(), |title, label| format!("{title} \"{}\"", label.name))
        };
        let header = || file.location(block.header());
        match (declared.entry(key), self.overriding) {
            (Entry::Vacant(entry), false) => drop(entry.insert(Declaration::new(file, block))),
            (Entry::Vacant(_), true) if block.kind.name == "ephemeral" && !is_tofu(file) => {
                self.problems.push(ignored_override(file, block))
            }
            (Entry::Vacant(_), true) => self.problems.push(overrides_nothing(&title(), header())),
            (Entry::Occupied(first), false) => self.problems.push(duplicate(&title(), header(), first.get().header())),
            (Entry::Occupied(mut base), true) => {
                self.problems.extend(overriding_rules(file, block));
                base.get_mut().overrides.push(InFile::new(file, block));
            }
        }
    }
}

pub fn duplicate(title: &str, location: Location, first: Location) -> Diagnostic {
    Diagnostic::error(Code::Duplicate, location, format!("`{title}` is declared twice in this module"))
        .with_related(first, "first declared here")
}

fn overrides_nothing(title: &str, location: Location) -> Diagnostic {
    Diagnostic::error(Code::InvalidOverride, location, format!("There is no `{title}` to override"))
        .with_detail("An override file can change only what another file of the module declares.")
}

fn ignored_override(file: &SourceFile, block: &Block) -> Diagnostic {
    let summary = format!("This `{}` block has no effect in an override file", block.kind.name);
    Diagnostic::warning(Code::InvalidOverride, file.location(block.header()), summary)
        .with_detail("Terraform ignores it, and OpenTofu refuses it.")
}

/// Conditions can be neither replaced nor added.
fn overriding_rules<'a>(file: &'a SourceFile, block: &'a Block) -> impl Iterator<Item = Diagnostic> + 'a {
    let (holder, kinds): (Option<&Block>, &[&str]) = match block.kind.name.as_str() {
        "variable" => (Some(block), &["validation"]),
        "output" => (Some(block), &["precondition"]),
        "resource" | "data" => {
            (block.body.blocks_of("lifecycle").next().map(|it| &**it), &["precondition", "postcondition"])
        }
        _ => (None, &[]),
    };
    let nested = holder.into_iter().flat_map(|holder| holder.body.blocks());
    nested.filter(move |rule| kinds.contains(&rule.kind.name.as_str())).map(move |rule| {
        let summary = format!("An override file cannot hold `{}` blocks", rule.kind.name);
        Diagnostic::error(Code::InvalidOverride, file.location(rule.header()), summary)
    })
}
