//! Commas in the values that the helm provider hands to Helm's `--set` parser.

mod fixes;
mod value;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{OVERLAPPING_FIXES, provider_of};
use crate::diagnostic::{Code, Diagnostic, Location, Span};
use crate::functions;
use crate::rewrite::{Confidence, Proposal, Site, content_of};
use crate::rules::Review;
use crate::schema::changes::{self, Defect, Fault};
use crate::schema::{Provider, ResourceKind, Trust, Version};
use crate::syntax::{Attribute, Block, Expr, ExprKind, Item, Name};
use crate::types::Value;
use value::SetValue;

const TYPES: [&str; 2] = ["helm_release", "helm_template"];
const SET_LIST_SINCE: &str = "2.10.0";

/// One name and value of `set` or its like.
struct Setting<'a, 'e> {
    site: Site<'a>,
    /// `set`, `set_sensitive` or `set_string`.
    kind: &'e str,
    name: &'e Expr,
    value: &'e Expr,
    ty: Option<&'e Expr>,
    form: Form<'e>,
}

#[derive(Clone, Copy)]
enum Form<'a> {
    /// A block, which may be `dynamic`.
    Block(&'a Arc<Block>),
    /// An object somewhere in the value of an argument, or of the local that the argument names.
    Object { argument: &'a Arc<Attribute>, object: &'a Expr },
}

/// A [`Form`] that borrows nothing, for a fix that is built later.
enum KeptForm {
    Block(Arc<Block>),
    Object { argument: Arc<Attribute>, object: Span },
}

/// A finding on a setting, and the ways to mend it.
type Found = (Diagnostic, for<'a> fn(&Setting<'a, '_>) -> Vec<Proposal<'a>>);

pub fn check(review: &mut Review<'_>) {
    let analysis = review.analysis;
    if analysis.inputs.providers.values().all(|provider| escaping_of(provider).is_none()) {
        return;
    }
    // Releases may share a local.
    let mut reported = FxHashSet::default();
    let resources = analysis.inputs.module.resources.iter();
    for (address, resource) in resources.filter(|(address, _)| TYPES.contains(&address.ty.as_str())) {
        let Some(provider) = provider_of(analysis, resource) else { continue };
        let Some(escaping) = escaping_of(provider) else { continue };
        let has_set_list = has_set_list(provider, address.kind, &address.ty);
        for (file, item) in resource.items() {
            let mut moves = 0;
            for setting in settings(Site { analysis, file }, item, escaping.paths) {
                let found = match escaping.is_certain_in(provider) {
                    true => escaped_list(&setting, escaping),
                    false => split_value(&setting, has_set_list && moves < OVERLAPPING_FIXES),
                };
                moves += usize::from(found.as_ref().is_some_and(|(found, _)| found.code == Code::HelmSetList));
                if let Some(found) = found.filter(|(found, _)| reported.insert(found.location.clone())) {
                    setting.report(review, found);
                }
            }
        }
    }
}

fn escaping_of(provider: &Provider) -> Option<&'static Defect> {
    changes::defects_of(&provider.address).find(|defect| defect.fault == Fault::EscapedCommas)
}

/// A value of the wrong type in a release, where Helm's own formats say what was meant.
pub fn mend_helm_value<'a>(site: Site<'a>, value: &Expr) -> Option<Proposal<'a>> {
    let release = site.blocks_around(value.span).last()?;
    release.label(0).filter(|name| TYPES.contains(&name.as_str()))?;
    let item = release.body.items.iter().find(|item| item.span().contains(value.span))?;
    let ty = site.type_of(value);
    if item.name().name == "values" && ty.is_map_like() && site.parent(value).is_none() {
        let rewrite = site.rewrite().wrap(value, "[yamlencode(", ")]");
        return Some(rewrite.propose(Confidence::Likely, "Make one YAML document of the value"));
    }
    let settings = settings(site, item, &["set", "set_sensitive", "set_list"]);
    let setting = settings.into_iter().find(|it| it.value.span == value.span && it.site.file.path == site.file.path)?;
    if setting.kind == "set_list" {
        let rewrite = site.rewrite().replace(value.span, SetValue::of(site, value).items()?.into_list());
        return Some(rewrite.propose(Confidence::Likely, "Write the items as a list"));
    }
    ty.iterated().filter(|element| ty.is_list_like() && element.is_primitive())?;
    let schema = site.tables()?.body_at(item.name().span)?.schema.as_ref()?;
    let has_set_list = schema.block("set_list").is_some() || schema.attribute("set_list").is_some();
    // `set_list` is neither sensitive nor typed.
    let moved = (has_set_list && setting.kind == "set" && setting.ty.is_none())
        .then(|| fixes::use_set_list(&setting, site.text(value), Confidence::Likely));
    moved.flatten().or_else(|| Some(fixes::join_in_braces(&setting)))
}

fn has_set_list(provider: &Provider, kind: ResourceKind, ty: &str) -> bool {
    let schema = provider.schema.as_ref().filter(|_| provider.trust == Trust::Exact);
    match schema.and_then(|schema| schema.resource(kind, ty)) {
        Some(resource) => resource.body.block("set_list").is_some() || resource.body.attribute("set_list").is_some(),
        None => Version::parse(SET_LIST_SINCE).is_some_and(|since| !provider.is_before(&since)),
    }
}

fn settings<'a>(site: Site<'a>, item: &'a Item, kinds: &[&str]) -> Vec<Setting<'a, 'a>> {
    let kind = item.as_block().map_or(item.name(), |block| block.generated_kind()).name.as_str();
    let mut settings = Vec::new();
    let mut add = |site, form, field: &dyn Fn(&str) -> Option<&'a Expr>| {
        if let (Some(name), Some(value)) = (field("name"), field("value")) {
            settings.push(Setting { site, kind, name, value, ty: field("type"), form });
        }
    };
    match item {
        _ if !kinds.contains(&kind) => {}
        Item::Block(block) => add(site, Form::Block(block), &|name| Some(&content_of(block)?.attribute(name)?.value)),
        Item::Attribute(argument) => {
            // Only what ends up as an element counts: an object that a `for` reads may be reshaped or escaped there.
            site.trace(&argument.value, (), |site, expr, (), leads| {
                let mut follow =
                    |parts: &mut dyn Iterator<Item = &'a Expr>| leads.extend(parts.map(|it| (site, it, ())));
                match &expr.kind {
                    ExprKind::Tuple(elements) => follow(&mut elements.iter()),
                    ExprKind::For(each) => follow(&mut [&each.value].into_iter()),
                    ExprKind::Conditional(choice) => follow(&mut [&choice.when_true, &choice.when_false].into_iter()),
                    ExprKind::Call(call) if ["concat", "flatten", "tolist"].contains(&functions::name_in(call)) => {
                        follow(&mut call.arguments.iter());
                    }
                    ExprKind::Object(entries) => add(site, Form::Object { argument, object: expr }, &|name| {
                        entries.iter().find(|it| it.has_key(name)).map(|it| &it.value)
                    }),
                    _ => {}
                }
            });
        }
    }
    settings
}

impl Setting<'_, '_> {
    fn location(&self) -> Location {
        self.site.file.location(self.value.span)
    }

    fn report(&self, review: &mut Review<'_>, (diagnostic, mend): Found) {
        let (kind, name, value, ty) =
            (Name::from(self.kind), self.name.span, self.value.span, self.ty.map(|ty| ty.span));
        let form = match self.form {
            Form::Block(block) => KeptForm::Block(block.clone()),
            Form::Object { argument, object } => KeptForm::Object { argument: argument.clone(), object: object.span },
        };
        review.report(diagnostic, move |site| {
            let form = match &form {
                KeptForm::Block(block) => Form::Block(block),
                KeptForm::Object { argument, object } => Form::Object { argument, object: site.expr(*object)? },
            };
            let (name, value, ty) = (site.expr(name)?, site.expr(value)?, ty.and_then(|ty| site.expr(ty)));
            Some(mend(&Setting { site, kind: &kind, name, value, ty, form }))
        });
    }
}

/// In the versions that escape every comma.
fn escaped_list(setting: &Setting<'_, '_>, defect: &Defect) -> Option<Found> {
    let value = SetValue::of(setting.site, setting.value);
    if !value.is_list() || !value.has_unescaped_comma() {
        return None;
    }
    let summary = "this version of the helm provider escapes these commas, so the list arrives as one item";
    let (since, fixed_in) = (defect.since(), defect.fixed_in()?);
    let warning = Diagnostic::warning(Code::HelmComma, setting.location(), summary).with_detail(format!(
        "Versions from {since} and before {fixed_in} do so. Set each item under an indexed name, or upgrade. See {}",
        defect.source
    ));
    Some((warning, |setting| Vec::from_iter(fixes::index_names(setting))))
}

/// In the versions that pass a value on as it is.
fn split_value(setting: &Setting<'_, '_>, has_set_list: bool) -> Option<Found> {
    let Setting { site, kind, ty, .. } = *setting;
    let is_parsed = |ty: Value| ty.is_null() || ty.as_str().is_some_and(|ty| ty != "literal");
    if !ty.is_none_or(|ty| is_parsed(site.value(ty))) {
        return None;
    }
    let value = SetValue::of(site, setting.value);
    if value.is_list() {
        // `set_list` is neither sensitive nor typed.
        if !has_set_list || kind != "set" || ty.is_some() || fixes::move_to_set_list(setting).is_none() {
            return None;
        }
        let hint = Diagnostic::hint(Code::HelmSetList, setting.location(), "this list can be written with `set_list`")
            .with_detail("The provider then joins the items itself.");
        return Some((hint, |setting| Vec::from_iter(fixes::move_to_set_list(setting))));
    }
    if !value.is_split() && !value::instances(site, setting.value).iter().any(SetValue::is_split) {
        return None;
    }
    let warning = Diagnostic::warning(Code::HelmComma, setting.location(), "Helm splits this value at its comma").with_detail(
        "It reads what follows as another `name=value`. Escape each comma to keep one string, or write `{a,b}` for a list.",
    );
    Some((warning, |setting| fixes::escape(setting).into_iter().chain([fixes::make_list(setting)]).collect()))
}
