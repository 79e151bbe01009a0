//! Moving resources and data sources into a new local module.

mod declarations;
mod order;
mod ports;
mod providers;

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use self::ports::{Manner, Ports};
use self::providers::Providers;
use super::mentions::{Mention, Mentions, Usage, unwritten};
use super::{Object, Scope, UNWRITABLE, inputs, opening, short_name};
use crate::analysis::Target;
use crate::diagnostic::wording::counted;
use crate::diagnostic::{Edit, Location, Span};
use crate::ide::rename::address_in_state;
use crate::ide::words::position_in;
use crate::ide::{Refusal, Restructuring, RestructuringKind};
use crate::plan::moved_block;
use crate::rewrite::{self, Rewrite, free_uses_in, fresh_name};
use crate::schema::ResourceKind;
use crate::syntax::{Block, SourceFile};

const FOLDER: &str = "modules";

/// For a selection that takes in the first line of one resource at least.
pub fn offer(scope: Scope<'_>, selection: Span) -> Option<Restructuring<'_>> {
    let items = &scope.analysed.file.body.items;
    let first = items.partition_point(|item| item.span().end <= selection.start);
    let met =
        (first..items.len()).map_while(|at| Some((at, items.get(at).filter(|it| it.span().start < selection.end)?)));
    let blocks = met.filter_map(|(at, item)| Some((at, item.as_block().filter(|it| it.kind.name != "module")?)));
    let (positions, objects): (Vec<usize>, Vec<Object>) =
        blocks.filter_map(|(at, block)| Some((at, Object::of(scope, block)?))).unzip();
    objects.iter().find(|it| opening(it.block).overlaps(selection))?;
    let what = match &objects[..] {
        [only] => format!("`{}`", only.address()),
        _ => counted(objects.len(), "block"),
    };
    Some(Restructuring {
        title: format!("Move {what} into a new module"),
        kind: RestructuringKind::NewModule,
        drafts: Box::new(move || drafts(scope, &objects, &positions)),
    })
}

fn drafts(scope: Scope<'_>, objects: &[Object<'_>], positions: &[usize]) -> Result<Vec<Vec<Edit>>, Refusal> {
    scope.check_sound()?;
    objects.iter().try_for_each(Object::check_not_overridden)?;
    let targets: Vec<Target> = objects.iter().map(|it| it.target.clone()).collect();
    let found = Mentions::of(scope, &targets)?;
    let moved: FxHashSet<&Target> = targets.iter().collect();
    let file = scope.analysed.file;
    let is_inside = |mention: &Mention| {
        let at = objects.partition_point(|it| it.block.span.end <= mention.whole.start);
        mention.file.path == file.path && objects.get(at).is_some_and(|it| it.block.span.contains(mention.whole))
    };
    let mut inward = found.all()?;
    inward.retain(|it| !it.is_history() && !is_inside(it));

    let mut outward = Vec::new();
    for reference in objects.iter().flat_map(|it| scope.analysed.references_starting_in(it.block.span)) {
        let target = &reference.target;
        if matches!(target, Target::Variable(_) | Target::Local(_) | Target::Resource(_) | Target::Call(_))
            && !moved.contains(target)
        {
            let mention = Mention::new(target, file, reference.span, None);
            outward.push(mention.ok_or_else(|| unwritten(target, file, reference.span))?);
        }
    }
    let first = targets.iter().find(|it| address_in_state(it).is_some()).unwrap_or(&targets[0]);
    let name = free_name(scope, short_name(first), &found.addressed);
    let extraction = Extraction { scope, objects, positions, moved, inward, outward, name };
    let mut drafts = vec![extraction.draft(Manner::Narrow)?];
    drafts.extend(extraction.draft(Manner::Whole).ok().filter(|it| *it != drafts[0]));
    Ok(drafts)
}

/// One that no call has or had, and that no folder has.
fn free_name(scope: Scope<'_>, wanted: &str, addressed: &[Target]) -> String {
    let (module, parent) = (scope.module(), scope.module().dir.join(FOLDER));
    let folders = scope.workspace.subfolders(&parent);
    fresh_name(wanted, |name| {
        module.calls.contains_key(name)
            || addressed.contains(&Target::Call(name.into()))
            || folders.iter().any(|folder| folder.eq_ignore_ascii_case(name))
            || scope.workspace.analysis(&parent.join(name)).is_some()
    })
}

struct Extraction<'a> {
    scope: Scope<'a>,
    objects: &'a [Object<'a>],
    /// Of the objects, among the items of their file.
    positions: &'a [usize],
    moved: FxHashSet<&'a Target>,
    /// Where other code names the objects.
    inward: Vec<Mention<'a>>,
    /// Where the objects name other code.
    outward: Vec<Mention<'a>>,
    name: String,
}

/// The entries of `depends_on` among some mentions, by list.
fn dependency_lists<'s, 'm>(mentions: &'s [Mention<'m>]) -> Result<Vec<Vec<&'s Mention<'m>>>, Refusal> {
    let listed: Vec<&Mention> = mentions.iter().filter(|it| it.usage == Usage::Listed).collect();
    listed.iter().try_for_each(|it| order::check_is_dependency(it))?;
    let list = |it: &Mention| (it.file.path.clone(), it.argument().map(|argument| argument.span));
    Ok(listed.chunk_by(|one, next| list(one) == list(next)).map(<[_]>::to_vec).collect())
}

/// A resource's `connection` serves all its provisioners.
fn is_read_at_destroy(resource: &Block, span: Span) -> bool {
    let is_in_connection = resource.body.blocks_of("connection").any(|it| it.span.contains(span));
    let mut provisioners =
        resource.body.blocks_of("provisioner").filter(|it| is_in_connection || it.span.contains(span));
    provisioners.any(|provisioner| {
        let when = provisioner.body.attribute("when").map(|it| &it.value);
        when.and_then(|it| it.as_variable().or(it.as_string())).is_some_and(|it| it == "destroy")
    })
}

impl<'a> Extraction<'a> {
    fn draft(&self, manner: Manner) -> Result<Vec<Edit>, Refusal> {
        let (analysis, file) = (self.scope.analysed.analysis, self.scope.analysed.file);
        let mut variables = Ports::new(analysis, manner, None);
        let mut outputs = Ports::new(analysis, manner, Some(&self.name));
        let (rewrite, dependencies) = self.inside(&mut variables)?;
        let inner = rewrite.edits_if_any().ok_or(UNWRITABLE)?;
        let outer = self.outside(&mut outputs)?.edits_if_any().ok_or(UNWRITABLE)?;

        let providers = Providers::of(self.scope.module(), self.objects)?;
        let call = rewrite::laid_out(file, &self.call(&providers, &variables, &dependencies)).ok_or(UNWRITABLE)?;
        let mut edits = rewrite::replace_items(file, self.positions, &call);
        edits.extend(outer);
        edits.sort_by(|a, b| a.location.cmp(&b.location));
        let mut edits = self.scope.allowed(edits)?;

        let edited = SourceFile::parse(file.path.clone(), rewrite::apply(&file.text, &inner).into());
        edits.push(self.new_file("main", rewrite::text_of_items(&edited, self.positions)));
        let files = [
            ("variables", variables.all.values().map(|port| declarations::variable(analysis, port, manner)).collect()),
            ("outputs", outputs.all.iter().map(|(value, port)| declarations::output(value, port)).collect()),
            ("versions", Vec::from_iter(providers.settings(self.scope.module()))),
        ];
        for (name, blocks) in files.into_iter().filter(|(_, blocks)| !blocks.is_empty()) {
            edits.push(self.new_file(name, rewrite::laid_out(file, &blocks.join("\n")).ok_or(UNWRITABLE)?));
        }
        Ok(edits)
    }

    /// The objects as they stand in the module, and what its call must wait for in their place.
    fn inside(&self, variables: &mut Ports<'_>) -> Result<(Rewrite<'a>, IndexSet<&'a str>), Refusal> {
        let analysed = self.scope.analysed;
        let (analysis, mut rewrite) = (analysed.analysis, Rewrite::of(analysed.file));
        let mut dependencies = IndexSet::new();
        for entries in dependency_lists(&self.outward)? {
            self.check_no_data_source(entries[0])?;
            for entry in &entries {
                order::check_waits_for(analysis, entry.target, &self.moved)?;
                dependencies.insert(analysed.file.slice(entry.expr.span));
            }
            rewrite = order::relisted(rewrite, &entries, None);
        }
        for mention in self.outward.iter().filter(|it| it.usage == Usage::Read) {
            rewrite = variables.lead(rewrite, mention, declarations::is_indifferent(analysed, mention));
            order::check_still_waits(analysis, mention)?;
            // Terraform reads all of a repeated call for a splat or a `for`.
            if matches!(mention.target, Target::Call(_)) && mention.key().is_some() {
                order::check_waits_for(analysis, mention.target, &self.moved)?;
            }
        }
        for Object { block, .. } in self.objects {
            let paths = free_uses_in(&block.body, "path");
            for found in paths.iter().filter(|it| it.name(0).is_some_and(|it| it.name == "module")) {
                if is_read_at_destroy(block, found.span()) {
                    let at = position_in(analysed.file, found.span());
                    return Err(format!(
                        "`path.module` at {at} would name the new folder, and no variable can be read at destroy time."
                    ));
                }
                rewrite = variables.lead_module_path(rewrite, found.through(1));
            }
        }
        Ok((rewrite, dependencies))
    }

    /// A call's `depends_on` puts off the reading of every data source in the module.
    fn check_no_data_source(&self, entry: &Mention<'_>) -> Result<(), Refusal> {
        let is_data = |it: &&Object| matches!(&it.target, Target::Resource(it) if it.kind == ResourceKind::Data);
        let Some(data) = self.objects.iter().find(is_data) else { return Ok(()) };
        Err(format!(
            "`depends_on` at {} would have to go on the call, and so put off the reading of `{}`.",
            entry.position(),
            data.address()
        ))
    }

    fn outside(&self, outputs: &mut Ports<'_>) -> Result<Rewrite<'a>, Refusal> {
        let (analysis, call) = (self.scope.analysed.analysis, format!("module.{}", self.name));
        let mut rewrite = Rewrite::of(self.scope.analysed.file);
        let code = self.moved.iter().flat_map(|target| inputs::code_of(analysis, target));
        let needed = inputs::dependencies(analysis, code.collect());
        for entries in dependency_lists(&self.inward)? {
            order::check_waited_for(analysis, entries[0], &needed)?;
            rewrite = order::relisted(rewrite, &entries, Some(&call));
        }
        for mention in &self.inward {
            rewrite = rewrite.in_file(mention.file);
            match mention.usage {
                Usage::Read => {
                    rewrite = outputs.lead(rewrite, mention, false);
                    order::check_still_waits(analysis, mention)?;
                }
                Usage::Address(_) => {
                    rewrite = rewrite.insert(mention.whole.start, format!("{call}."));
                    // Terraform takes none for a resource in a module.
                    let import = mention.top().filter(|it| it.kind.name == "import");
                    if let Some(provider) = import.and_then(|it| it.body.attribute("provider")) {
                        rewrite = rewrite.remove_item(provider.span);
                    }
                }
                Usage::Listed => {}
            }
        }
        Ok(rewrite)
    }

    /// With its `moved` blocks.
    fn call(&self, providers: &Providers, variables: &Ports<'_>, dependencies: &IndexSet<&str>) -> String {
        let name = &self.name;
        let inputs: Vec<String> = variables.all.iter().map(|(value, it)| format!("{} = {value}", it.name)).collect();
        let dependencies = Vec::from_iter(dependencies.iter().copied()).join(", ");
        let paragraphs = [
            Some(format!("source = \"./{FOLDER}/{name}\"")),
            providers.argument(),
            (!inputs.is_empty()).then(|| inputs.join("\n")),
            (!dependencies.is_empty()).then(|| format!("depends_on = [{dependencies}]")),
        ];
        let body = Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n");
        let addresses = self.objects.iter().filter_map(|it| address_in_state(&it.target));
        let moves: String =
            addresses.map(|it| format!("\n{}\n", moved_block(&it, &format!("module.{name}.{it}")))).collect();
        format!("module \"{name}\" {{\n{body}\n}}\n{moves}")
    }

    /// It is for the same tool as the file that the objects come from.
    fn new_file(&self, name: &str, text: String) -> Edit {
        let from = &self.scope.analysed.file.path;
        let path = self.scope.module().dir.join(FOLDER).join(&self.name).join(name);
        let path = Arc::from(path.with_extension(from.extension().unwrap_or_default()));
        Edit { location: Location { path, span: Span::empty(0) }, text }
    }
}
