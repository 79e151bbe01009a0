//! Arguments that fit a provider's schema, and that the provider is known to fail on.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{OVERLAPPING_FIXES, provider_of};
use crate::analysis::{Analysis, Target};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::Declaration;
use crate::rewrite::{Confidence, Proposal, Read, Rewrite, Site, argument_to_blocks, content_of};
use crate::rules::{Review, variables};
use crate::schema::changes::{self, Defect, Fault};
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, Nesting, Provider, ResourceKind, Trust, Version};
use crate::syntax::{self, Attribute, Expr, ExprKind, Item, Name};
use crate::types::Type;

/// An argument that a defect names.
struct Argument<'a> {
    site: Site<'a>,
    attribute: &'a Attribute,
    resource: &'a Declaration,
    provider: &'a Provider,
    path: &'static str,
}

pub fn check(review: &mut Review<'_>) {
    let addresses: FxHashSet<_> = review.analysis.inputs.providers.values().map(|provider| &provider.address).collect();
    for defect in addresses.into_iter().flat_map(changes::defects_of) {
        match defect.fault {
            Fault::MapOfLists => maps_of_lists(review, defect),
            Fault::UnknownValue { seen } => unknown_values(review, defect, seen),
            // The rules on helm's values read this one.
            Fault::EscapedCommas => {}
        }
    }
}

fn arguments<'a>(analysis: &'a Analysis, defect: &Defect) -> Vec<Argument<'a>> {
    fn collect<'a>(item: &'a Item, path: &str, found: &mut Vec<&'a Attribute>) {
        match (item, path.split_once('.')) {
            (Item::Attribute(attribute), None) if attribute.name.name == path => found.push(attribute),
            (Item::Block(block), Some((kind, rest))) if block.generated_kind().name == kind => {
                content_of(block).into_iter().flat_map(|body| &body.items).for_each(|item| collect(item, rest, found));
            }
            _ => {}
        }
    }
    let mut arguments = Vec::new();
    let resources = analysis.inputs.module.resources.iter();
    for (_, resource) in
        resources.filter(|(address, _)| address.kind == ResourceKind::Managed && address.ty == defect.resource)
    {
        let provider = provider_of(analysis, resource).filter(|it| changes::is_provider(&it.address, defect.provider));
        let Some(provider) = provider else { continue };
        for (file, item) in resource.items() {
            for &path in defect.paths {
                let mut found = Vec::new();
                collect(item, path, &mut found);
                let site = Site { analysis, file };
                let set = found.into_iter().filter(|it| !matches!(it.value.kind, ExprKind::Null | ExprKind::Missing));
                arguments.extend(set.map(|attribute| Argument { site, attribute, resource, provider, path }));
            }
        }
    }
    arguments
}

impl Argument<'_> {
    /// Whether the schema that Terraform will use has an argument here, as the versions with the defect do.
    fn is_declared_as_argument(&self, resource: &str) -> Option<bool> {
        let schema = self.provider.schema.as_ref().filter(|_| self.provider.trust == Trust::Exact)?;
        let mut body = schema.resource(ResourceKind::Managed, resource)?.body;
        let mut names = self.path.split('.');
        let name = names.next_back()?;
        for block in names {
            body = body.block(block)?.body.clone();
        }
        Some(body.attribute(name).is_some())
    }
}

fn maps_of_lists(review: &mut Review<'_>, defect: &Defect) {
    let mut arguments = arguments(review.analysis, defect);
    arguments
        .retain(|it| it.is_declared_as_argument(defect.resource).unwrap_or_else(|| defect.is_certain_in(it.provider)));
    let Some(fixed_in) = defect.fixed_in() else { return };
    let module = &review.analysis.inputs.module;
    for argument in arguments {
        let name = &argument.attribute.name;
        let summary =
            format!("{} cannot handle `{}` before version {fixed_in}", argument.provider.address.name, name.name);
        let warning = Diagnostic::warning(Code::ProviderDefect, argument.site.file.location(name.span), summary)
            .with_detail("It is declared there as a map of lists, which the plugin SDK does not support.")
            .with_detail(format!(
                "From {fixed_in} on it is written as `key` and `value` blocks. See {}",
                defect.source
            ));
        let requirement = module.requirements.get(&argument.resource.provider().name);
        let constraint = requirement.and_then(|requirement| requirement.version.clone());
        // An old schema that is installed or named would reject the blocks until it is replaced too.
        let confidence = Confidence::likely_if(argument.provider.trust != Trust::Exact);
        let (name, version) = (name.span, fixed_in.clone());
        review.report(warning, move |site| {
            Some(vec![raise_and_rewrite(
                site,
                site.attribute_around(name)?,
                constraint.as_ref()?,
                &version,
                confidence,
            )?])
        });
    }
}

/// Any other such map is then a mistake under the new schema, and gets the general fix.
fn raise_and_rewrite<'a>(
    site: Site<'a>,
    attribute: &'a Attribute,
    Location { path, span }: &Location,
    version: &Version,
    confidence: Confidence,
) -> Option<Proposal<'a>> {
    let required = |name: &str, ty| AttributeSchema { required: true, ..AttributeSchema::new(name.into(), ty) };
    let pair =
        BlockSchema::new(vec![required("key", Type::String), required("value", Type::list(Type::String))], Vec::new());
    let blocks = NestedBlock::new(attribute.name.name.clone(), Nesting::List, Arc::new(pair));

    let rewrite: Rewrite<'_> = argument_to_blocks(site, attribute, &blocks).into_iter().next()?.rewrite;
    // Only an exact constraint selects a pre-release.
    let rewrite =
        rewrite.in_file(site.analysis.file(path)?).replace_verbatim(*span, syntax::quote(&version.to_string()));
    Some(rewrite.propose(confidence, format!("Require version {version}, and rewrite the map as blocks")))
}

/// A reference whose value validation does not know.
struct Unknown {
    text: String,
    location: Location,
    variable: Option<Name>,
}

fn unknown_values(review: &mut Review<'_>, defect: &Defect, seen: &str) {
    let mut offers: FxHashMap<Name, usize> = FxHashMap::default();
    let mut movable = |unknown: &Unknown| {
        let variable = unknown.variable.as_ref()?;
        let offered = offers.entry(variable.clone()).or_default();
        *offered += 1;
        (*offered <= OVERLAPPING_FIXES).then(|| variable.clone())
    };
    let arguments = arguments(review.analysis, defect).into_iter();
    // An installed provider is asked, and needs no guess.
    for argument in arguments.filter(|it| !it.provider.runnable && defect.is_certain_in(it.provider)) {
        let unknowns = unknowns_in(argument.site, &argument.attribute.value);
        let Some(first) = unknowns.first() else { continue };
        // Moving one variable is of no use unless all can be moved.
        let moved: Option<Vec<Name>> = unknowns.iter().map(&mut movable).collect();
        review.report(unknown_value(&argument, first, seen), move |site| {
            let moves = moved.as_ref()?.iter().map(|variable| variables::move_to_local(site.analysis, variable));
            Some(moves.collect::<Option<Vec<_>>>()?.into_iter().take(1).collect())
        });
    }
}

fn unknown_value(argument: &Argument<'_>, first: &Unknown, seen: &str) -> Diagnostic {
    let Argument { site, attribute, provider, .. } = *argument;
    let name = &attribute.name.name;
    let summary =
        format!("`{name}` depends on `{}`, and {} fails on an unknown `{name}`", first.text, provider.address.name);
    let mut warning = Diagnostic::warning(Code::ProviderDefect, site.file.location(attribute.value.span), summary)
        .with_detail("Variables and module outputs are unknown during validation, and the provider then stops with")
        .with_detail("\"Value Conversion Error\". A constant, or a local made of constants, works.")
        .with_detail(format!("This defect was seen in {seen}; which version mends it, if any, is not known."));
    if !(first.location.path == site.file.path && attribute.span.contains(first.location.span)) {
        warning = warning.with_related(first.location.clone(), "this is unknown during validation");
    }
    warning
}

/// The unknown references of a list of objects, through any locals, each once.
fn unknowns_in<'a>(site: Site<'a>, value: &'a Expr) -> Vec<Unknown> {
    let unknown = |Read { site, expr, is_in_object }: Read<'a>| {
        let (root, steps) = expr.as_reference()?;
        let variable = match site.target(expr).map(|(target, _)| target) {
            Some(Target::Variable(name)) => Some(name.clone()),
            Some(Target::Call(_)) => None,
            // A resource's attribute in one field is the common way to name a subject, and the provider takes it.
            Some(Target::Resource(_)) if !is_in_object => None,
            None if !is_in_object && (root == "each" || root == "count") => None,
            _ => return None,
        };
        let text = format!("{root}.{}", steps.first()?.attribute()?.name);
        Some(Unknown { text, location: site.file.location(expr.span), variable })
    };
    let mut seen = FxHashSet::default();
    site.reads(value).into_iter().filter_map(unknown).filter(|it| seen.insert(it.text.clone())).collect()
}
