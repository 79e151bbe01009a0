//! Module calls.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::addresses::is_broken;
use super::item_findings::argument_as_block;
use super::items::{Contents, Rules, Sorted};
use super::{Binder, Strictness, schema_of};
use crate::analysis::nodes::Node;
use crate::analysis::program::{BoundArgument, Repeat, Task, Wanted};
use crate::analysis::{BoundBody, Child, Interface, Target};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Declaration, InFile, Module, ProviderReference, is_local_source};
use crate::schema::{BlockSchema, Constraints};
use crate::syntax::{Attribute, ExprKind, Name, ObjectEntry, SourceFile};
use crate::types::Type;

impl Binder<'_> {
    /// What decides a call's instances. Its inputs are bound apart, since they may read its own outputs.
    pub(super) fn expansion(&mut self, index: usize) -> (Option<Repeat>, Vec<Task>) {
        let declaration = &self.module.calls[index];
        self.note_overrides(declaration, &Target::Call(declaration.name().name.clone()));
        let arguments = ["count", "for_each", "depends_on"].into_iter().filter_map(|name| declaration.attribute(name));
        let arguments = arguments.map(|(file, argument)| InFile::new(file, argument)).collect();
        let meta = Sorted { arguments, ..Sorted::default() };
        let repeated = self.repetition(declaration, &meta);
        self.depends_on(&meta);
        repeated
    }

    pub(super) fn call_inputs(&mut self, index: usize) -> (Option<Repeat>, Vec<Task>) {
        let declaration = &self.module.calls[index];
        let (kind, count, for_each) =
            (declaration.repetition(), declaration.attribute("count"), declaration.attribute("for_each"));
        let is_ambiguous = declaration.is_damaged() || (count.is_some() && for_each.is_some());
        (self.place.repetition, self.place.in_inputs) = ((!is_ambiguous).then_some(kind), true);
        self.reads.push(Node::Expansion(index).number(self.module));
        let site = count.or(for_each).map(|(file, it)| BoundArgument { slot: self.slot(file), attribute: it.clone() });
        let name = &declaration.name().name;
        let tasks =
            if self.module.is_stack() { self.component(name, declaration) } else { self.call(name, declaration) };
        (site.map(|site| Repeat { kind, site }), tasks)
    }

    fn call(&mut self, name: &Name, declaration: &Declaration) -> Vec<Task> {
        let language = schema_of("module");
        let mut contents = self.contents_in_force(declaration);
        let meta = self.meta_arguments(&mut contents, language);
        self.refuse_providers_block(&mut contents, language);
        let contents = contents.titled(&Name::new(format!("module.{name}")));
        let child = self.inputs.child(name);
        let mut tasks = self.source(name, &meta);
        self.flag(&meta, "ignore_nested_deprecations");
        self.passed_providers(declaration, meta.argument("providers"), child.map(|child| &**child));
        tasks.extend(self.lifecycle(&meta, language));

        tasks.extend(self.given_inputs(name, &contents, Some(language)));
        let Some(child) = child else { return tasks };

        // A rename must also reach the arguments that an override hides.
        for (file, block) in declaration.layers().filter(|_| !declaration.overrides.is_empty()) {
            let is_hidden = |it: &&Arc<Attribute>| {
                let mut in_force = contents.items.iter().filter_map(|(_, item)| item.as_attribute());
                child.variables.contains_key(&it.name.name) && !in_force.any(|kept| Arc::ptr_eq(kept, it))
            };
            for hidden in block.body.attributes().filter(is_hidden) {
                self.at_most(Strictness::Muted, |this| this.note_input(name, &InFile::new(file, hidden), child));
            }
        }
        tasks
    }

    /// The arguments that set the variables of a call's module. `language` is the schema of the others beside them.
    pub(super) fn given_inputs(
        &mut self,
        call: &Name,
        contents: &Contents,
        language: Option<&Arc<BlockSchema>>,
    ) -> Vec<Task> {
        let child = self.inputs.child(call);
        let schema = child.map(|child| child.arguments().clone());
        self.note_body(contents, BoundBody { language: language.cloned(), schema, ..BoundBody::default() });
        let Some(child) = child else { return self.loose(&contents.items, false) };
        let language = language.map(|language| &**language);
        let rules = Rules { language, callee: Some(&child.module), ..Rules::of_language(child.arguments()) };
        let sorted = self.sort_items(contents, &rules);
        let sites = sorted.arguments.iter().map(|argument| {
            self.note_input(call, argument, child);
            self.site(argument)
        });
        let mut tasks = vec![Task::Inputs(child.clone(), sites.collect())];
        tasks.extend(self.loose(&sorted.rest, false));
        tasks
    }

    /// The names in it are no references, so it is taken out before the inputs are bound.
    fn refuse_providers_block(&mut self, contents: &mut Contents, language: &BlockSchema) {
        let taken =
            contents.items.extract_if(.., |(_, item)| item.name().name == "providers" && item.as_block().is_some());
        let blocks: Vec<_> = taken.filter_map(|(file, item)| Some((file, &**item.as_block()?))).collect();
        if let Some(schema) = language.attribute("providers").filter(|_| !blocks.is_empty()) {
            self.report(argument_as_block(schema, &blocks));
        }
    }

    fn note_input(&mut self, call: &Name, InFile { file, node }: &InFile<Attribute>, child: &Interface) {
        let name = &node.name;
        self.note_reference(
            file,
            name.span,
            name.span,
            Target::ChildVariable { call: call.clone(), name: name.name.clone() },
        );
        if let Some(why) = child.module.variables[&name.name].deprecation() {
            let diagnostic = Diagnostic::warning(
                Code::Deprecated,
                file.location(name.span),
                format!("The variable `{}` is deprecated", name.name),
            );
            self.report(diagnostic.with_detail(why));
        }
    }

    /// `source` and `version`, which may read constant variables and locals.
    pub(super) fn source(&mut self, call: &Name, meta: &Sorted) -> Vec<Task> {
        let (source, version) = (meta.argument("source"), meta.argument("version"));
        let tasks = source.into_iter().chain(version).map(|it| self.task(it, Wanted::Type(Type::String))).collect();
        let Some((InFile { file, node }, text)) =
            source.and_then(|source| Some((source, source.node.value.as_string()?)))
        else {
            return tasks;
        };
        let location = file.location(node.value.span);
        let is_local = is_local_source(text);
        if let Some((version, constraint)) =
            version.and_then(|version| Some((version, version.node.value.as_string()?)))
        {
            let at = version.file.location(version.node.value.span);
            if is_local || is_direct_address(text) {
                self.report(Diagnostic::error(
                    Code::InvalidVersion,
                    at,
                    "Only a module from a registry can have a `version`",
                ));
            } else if let Err(why) = Constraints::parse(constraint) {
                self.report(
                    Diagnostic::error(Code::InvalidVersion, at, format!("`{constraint}` is not a version constraint"))
                        .with_detail(why),
                );
            }
        }
        match self.inputs.children.get(call) {
            _ if !is_local && is_bare_path(text) => {
                let diagnostic =
                    Diagnostic::error(Code::InvalidSource, location, format!("`{text}` is not a module source"));
                self.report(diagnostic.with_detail("A local path starts with `./` or `../`."));
            }
            Some(Child::NotFound) => {
                self.report(Diagnostic::error(Code::ModuleNotFound, location, format!("There is no folder `{text}`")))
            }
            Some(Child::NotInstalled) => {
                let summary = "This module is not installed, so its inputs and outputs are not checked";
                self.report(
                    Diagnostic::hint(Code::ModuleNotInstalled, location, summary)
                        .with_detail("Run `tfshape fetch`, `terraform init` or `tofu init`."),
                );
            }
            Some(Child::Loaded(_)) | None => {}
        }
        tasks
    }

    /// One entry of `providers`, which `child` knows as `name`.
    fn check_passed(&mut self, file: &SourceFile, entry: &ObjectEntry, name: &ProviderReference, child: &Module) {
        let own = child.configurations.get(&(name.name.clone(), name.alias.clone()));
        if let Some(own) = own.filter(|own| own.configures_provider()) {
            let summary = format!("The called module configures `{name}` itself, so it cannot be passed one");
            let diagnostic = Diagnostic::error(Code::ProviderInModule, file.location(entry.key.span), summary);
            return self.report(diagnostic.with_related(own.header(), "it is configured here"));
        }
        let Some(given) = ProviderReference::read(&entry.value) else { return };
        let addresses = child.provider_address(&name.name).zip(self.module.provider_address(&given.name));
        if let Some((wanted, found)) = addresses.filter(|(wanted, found)| wanted != found)
            && self.whole_module().is_whole()
            && child.is_whole()
        {
            let summary = format!("`{given}` is `{found}` here, but the called module's `{}` is `{wanted}`", name.name);
            self.report(
                Diagnostic::error(Code::ProviderMismatch, file.location(entry.value.span), summary)
                    .with_detail("Both modules must give the provider the same `source` in `required_providers`."),
            );
        }
    }

    fn passed_providers(
        &mut self,
        call: &Declaration,
        argument: Option<&InFile<Attribute>>,
        child: Option<&Interface>,
    ) {
        let mut passed = Vec::new();
        let mut is_known = !call.is_damaged();
        if let Some(InFile { file, node }) = argument {
            let ExprKind::Object(entries) = &node.value.kind else {
                if !is_broken(&node.value) {
                    self.reject(
                        Code::InvalidArgument,
                        file,
                        node.value.span,
                        "`providers` must be a map that is written out, in braces",
                    );
                }
                return;
            };
            for entry in entries {
                let name = self.provider_name(file, &entry.key);
                is_known &= name.is_some();
                if let Some(name) = name.as_ref().filter(|name| passed.contains(*name)) {
                    self.reject(Code::Duplicate, file, entry.key.span, format!("`{name}` is passed twice"));
                } else if let Some((name, child)) = name.as_ref().zip(child) {
                    self.check_passed(file, entry, name, &child.module);
                }
                passed.extend(name);
                self.use_provider(file, &entry.value);
            }
        }
        let Some(child) = child else { return };
        if argument.is_none() {
            let inherited =
                child.module.resources.values().map(Declaration::provider).filter(|provider| provider.alias.is_none());
            let own = |name: &Name| child.module.configurations.contains_key(&(name.clone(), None));
            let names: FxHashSet<Name> = inherited.map(|provider| provider.name).filter(|name| !own(name)).collect();
            self.part.providers.extend(names.into_iter().map(|name| (name, None)));
        }
        for (name, requirement) in child.module.requirements.iter().filter(|_| is_known) {
            for alias in &requirement.configuration_aliases {
                let reference = ProviderReference { name: name.clone(), alias: Some(alias.clone()) };
                if !passed.contains(&reference)
                    && !child.module.configurations.contains_key(&(name.clone(), Some(alias.clone())))
                {
                    let summary =
                        format!("This call must pass the provider configuration `{name}.{alias}` in `providers`");
                    self.report(
                        Diagnostic::error(Code::MissingArgument, call.header(), summary)
                            .with_related(requirement.location.clone(), "required here"),
                    );
                }
            }
        }
    }
}

/// The address of a repository or an archive, which names its own revision.
fn is_direct_address(source: &str) -> bool {
    const STARTS: [&str; 10] =
        ["git::", "hg::", "s3::", "gcs::", "git@", "http://", "https://", "github.com/", "bitbucket.org/", "/"];
    STARTS.iter().any(|start| source.starts_with(start))
}

/// One or two plain names, which is too few for a registry address and has no host or scheme.
fn is_bare_path(source: &str) -> bool {
    source.split('/').count() <= 2 && !source.starts_with('/') && !source.contains(['.', ':', '\\'])
}
