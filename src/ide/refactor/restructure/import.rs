//! Writing the resource that `import` blocks lead to.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::mentions::literal_index;
use super::{Scope, UNWRITABLE};
use crate::analysis::{Analysis, Target, free_uses, segments};
use crate::diagnostic::{Edit, Span};
use crate::ide::complete::snippet::{Snippet, Style};
use crate::ide::words::position_in;
use crate::ide::{Refusal, Restructuring, RestructuringKind, place};
use crate::module::{Declaration, ResourceAddress, is_override};
use crate::rewrite::{Precedence, Rewrite, fresh_name, splice};
use crate::schema::{BlockSchema, ResourceKind};
use crate::syntax::{Block, Expr, ExprKind, Name, SourceFile, quote};
use crate::types::Type;

const GUARD: &str = "# Fill in the imported object's values: one that differs could replace it.
lifecycle {
prevent_destroy = true
}";

struct Import<'a> {
    file: &'a Arc<SourceFile>,
    block: &'a Arc<Block>,
    /// The calls on the way to the resource.
    calls: Vec<Name>,
    address: ResourceAddress,
    key: Option<&'a Expr>,
}

impl<'a> Import<'a> {
    /// Nothing if it goes through one of several instances of a call, since the others would get the resource too.
    fn of(file: &'a Arc<SourceFile>, block: &'a Arc<Block>) -> Option<Self> {
        let to = block.body.attribute("to").filter(|_| block.kind.name == "import")?;
        let (segments, true) = segments(&to.value) else { return None };
        let (last, calls) = segments.split_last()?;
        let Target::Resource(address) = &last.target else { return None };
        let calls = calls.iter().map(|it| it.key.is_none().then(|| it.name.name.clone())).collect::<Option<_>>()?;
        (address.kind == ResourceKind::Managed).then(|| Self {
            file,
            block,
            calls,
            address: address.clone(),
            key: last.key,
        })
    }

    fn value(&self, name: &str) -> Option<&'a Expr> {
        self.block.body.attribute(name).map(|argument| &argument.value)
    }

    fn provider(&self) -> Option<&'a str> {
        self.value("provider").map(|provider| self.file.slice(provider.span))
    }
}

pub fn offer<'a>(scope: Scope<'a>, block: &'a Arc<Block>) -> Option<Restructuring<'a>> {
    let import = Import::of(scope.analysed.file, block)?;
    let mut child: Option<Arc<Analysis>> = None;
    for call in &import.calls {
        let dir = &place::child(child.as_deref().unwrap_or(scope.analysed.analysis), call)?.module.dir;
        child = Some(scope.workspace.analysis(dir).filter(|_| !scope.workspace.is_installed(dir))?);
    }
    let is_declared = place::views(child.as_ref().map_or(scope.module(), |it| &it.inputs.module))
        .any(|view| view.resources.contains_key(&import.address) || view.may_declare(&import.address.name));
    (!is_declared).then(|| Restructuring {
        title: format!("Write the resource `{}`", import.address),
        kind: RestructuringKind::Declare,
        drafts: Box::new(move || Ok(vec![edits(scope, &import, child.as_deref())?])),
    })
}

/// `child` is the module that gets the resource, if that is another.
fn edits(scope: Scope<'_>, import: &Import<'_>, child: Option<&Analysis>) -> Result<Vec<Edit>, Refusal> {
    let blocks = scope.module().files.iter().flat_map(|file| file.body.blocks().map(move |block| (file, block)));
    let imports = blocks.filter_map(|(file, block)| Import::of(file, block));
    let all: Vec<Import> = imports.filter(|it| it.address == import.address && it.calls == import.calls).collect();
    if child.is_some() && all.iter().any(|it| it.value("for_each").is_some()) {
        return Err(
            "The instances are given by an expression of this module, which the resource could not read.".into()
        );
    }
    if let Some(other) = all.iter().find(|it| it.provider() != import.provider()) {
        let at = position_in(other.file, other.block.span);
        return Err(format!("The `import` block at {at} names another provider for the same resource."));
    }
    let provider = import.provider().map(|provider| format!("provider = {provider}"));
    let meta: Vec<String> = repetition(scope, &all)?.into_iter().chain(provider).collect();

    let schema = schema(scope, child.unwrap_or(scope.analysed.analysis), import);
    let identity = schema.as_deref().filter(|_| all.len() == 1 && import.key.is_none());
    let known = identity.map(|schema| known_arguments(import, schema)).unwrap_or_default();
    let mut required = Snippet::new(Style { snippets: false, indentation: "", line_ending: "\n" });
    match &schema {
        Some(schema) => required.required(schema, &|name| known.iter().any(|(it, _)| *it == name)),
        None => _ = required.text("# No schema of this type is known, so its required arguments are not listed."),
    }
    let arguments: Vec<String> = known.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let guard = if import.address.ty == "terraform_data" { "" } else { GUARD };
    let paragraphs = [meta.join("\n"), arguments.join("\n"), required.finish(), guard.to_owned()];
    let body = paragraphs.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n\n");
    let body = if body.is_empty() { body } else { format!("\n{body}\n") };
    let resource = format!("resource {} {} {{{body}}}", quote(&import.address.ty), quote(&import.address.name));
    let Some(child) = child else {
        let rewrite = Rewrite::of(import.file);
        return scope.edits(rewrite.insert_after(&import.file.body, import.block.span, &format!("\n{resource}")));
    };
    let files = child.inputs.module.files.iter().filter(|file| !file.is_json && !is_override(file));
    let file = files.min_by_key(|file| file.path.file_stem().is_none_or(|it| it != "main")).ok_or(UNWRITABLE)?;
    scope.edits(Rewrite::of(file).add_block(&file.body, &resource))
}

/// A module that has no resource of the provider yet has not loaded it.
fn schema(scope: Scope<'_>, owner: &Analysis, import: &Import<'_>) -> Option<Arc<BlockSchema>> {
    let named = import.value("provider").map(|_| Declaration::new(import.file, import.block).provider().name);
    let name = named.as_deref().or(import.address.ty.split('_').next())?;
    let provider = match owner.inputs.providers.get(name) {
        Some(provider) => provider.clone(),
        None => scope.workspace.bundled_providers(&|it| it == name).into_iter().find(|it| it.address.is_implied())?,
    };
    Some(provider.schema.as_ref()?.resource(ResourceKind::Managed, &import.address.ty)?.body)
}

/// The parts of an `identity` that are arguments too.
fn known_arguments<'a>(import: &Import<'a>, schema: &BlockSchema) -> Vec<(&'a str, String)> {
    let Some(ExprKind::Object(entries)) = import.value("identity").map(|it| &it.kind) else { return Vec::new() };
    let is_argument = |name: &str| name != "id" && schema.attribute(name).is_some_and(|it| !it.is_read_only());
    let named = entries.iter().filter_map(|entry| Some((entry.key.as_string()?.as_str(), &entry.value)));
    let is_in_scope = |value: &Expr| import.calls.is_empty() || free_uses(value).is_empty();
    let known =
        named.filter(|(name, value)| is_argument(name) && is_in_scope(value) && import.value("for_each").is_none());
    known.map(|(name, value)| (name, Precedence::Conditional.operand(import.file, value))).collect()
}

/// The `count` or `for_each` that makes just the instances which are imported.
fn repetition(scope: Scope<'_>, all: &[Import<'_>]) -> Result<Option<String>, Refusal> {
    if all.iter().all(|it| it.key.is_none()) {
        return Ok(None);
    }
    if let [only] = all
        && let Some((key, collection)) = only.key.zip(only.value("for_each"))
    {
        return Ok(Some(repetition_like(scope, only.file, key, collection)));
    }
    let names: Option<BTreeSet<String>> = all.iter().map(|it| Some(quote(it.key?.as_string()?))).collect();
    let indexes: Option<BTreeSet<usize>> = all.iter().map(|it| literal_index(it.key?)).collect();
    match (names, indexes) {
        (Some(names), _) => Ok(Some(format!("for_each = toset([{}])", Vec::from_iter(names).join(", ")))),
        (_, Some(indexes)) if indexes.last() == Some(&(indexes.len() - 1)) => {
            Ok(Some(format!("count = {}", indexes.len())))
        }
        (_, Some(_)) => Err("Not every position from 0 up is imported, so a `count` would create the others.".into()),
        _ => Err("The keys of the `import` blocks for this resource do not make one `count` or `for_each`.".into()),
    }
}

/// For an `import` block that has `for_each`.
fn repetition_like(scope: Scope<'_>, file: &SourceFile, key: &Expr, collection: &Expr) -> String {
    let text = Precedence::Conditional.operand(file, collection);
    let ty = scope.analysed.tables.value(collection.span).map_or(&Type::Any, |value| &value.ty);
    let (is_set, is_list) = (matches!(ty, Type::Set(_)), ty.is_list_like());
    match file.slice(key.unwrapped().span) {
        "each.key" if is_list && !is_set => format!("count = length({text})"),
        "each.key" => format!("for_each = {text}"),
        "each.value" if is_set => format!("for_each = {text}"),
        "each.value" if is_list && ty.iterated() == Some(Type::String) => format!("for_each = toset({text})"),
        _ => {
            let uses = free_uses(key);
            let [name, value] = ["key", "value"].map(|it| fresh_name(it, |name| uses.iter().any(|it| it.root == name)));
            let renamed = uses.iter().filter(|it| it.root == "each").map(|found| -> (Span, &str) {
                (found.through(1), if found.name(0).is_some_and(|it| it.name == "key") { &name } else { &value })
            });
            let key = splice(&file.text, key.span, renamed);
            format!("for_each = {{ for {name}, {value} in {text} : {key} => {value} }}")
        }
    }
}
