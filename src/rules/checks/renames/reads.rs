//! An attribute that is read under its old name. The resource is known by its type, so a read through `each.value`,
//! a `for` variable or a local is found as well as a direct one.

use std::sync::Arc;

use super::Change;
use crate::analysis::Analysis;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::rewrite::{Confidence, Precedence, Proposal, Site};
use crate::schema::changes::{self, Conversion, Rename};
use crate::syntax::{self, Expr, ExprKind, Ident, Step, StepKind};
use crate::types::{ObjectType, Type};

pub fn reword(analysis: &Arc<Analysis>, site: Site<'_>, diagnostic: &mut Diagnostic) -> Option<()> {
    let span = diagnostic.location.span;
    let is_missing = matches!(diagnostic.code, Code::UnknownAttribute | Code::InvalidReference | Code::Deprecated);
    if !is_missing && !matches!(diagnostic.code, Code::TypeMismatch | Code::TemplateValue) {
        return None;
    }
    let expr = site.exprs_around(span).next()?.unwrapped();
    if is_missing && site.attribute_around(span)?.name.name == "ignore_changes" {
        return ignored(analysis, site, expr, diagnostic);
    }
    let ExprKind::Traversal(base, steps) = &expr.kind else { return None };
    let steps = flatten(steps);
    let (index, name, change) = steps.iter().enumerate().find_map(|(index, step)| {
        let name = step.attribute().filter(|name| span.overlaps(name.span))?;
        let mut candidates = changes_from(site, name).peekable();
        candidates.peek()?;
        let Type::Object(object) = type_after(site, base, &steps[..index])? else { return None };
        // A mismatch is this change's doing only where the old name now means something else.
        let is_reused = object.field(&name.name).is_some_and(|it| !it.ty.is_primitive()) && index + 1 == steps.len();
        let change = candidates
            .find(|change| (is_missing || (is_reused && change.rename.is_reused)) && holds(*change, &object))?;
        Some((index, name, change))
    })?;
    let in_splat = steps[..index].iter().any(|step| matches!(step.kind, StepKind::Splat { .. }));
    let (whole, name, rename) = (expr.span, name.clone(), change.rename);
    change.reword(analysis, diagnostic, move |site| {
        Some(rewrite(site, site.expr(whole)?, &name, rename, in_splat)?.at_most(Confidence::certain_if(is_missing)))
    });
    Some(())
}

/// The attribute that a traversal ends in.
pub fn last_name(expr: &Expr) -> Option<&Ident> {
    let ExprKind::Traversal(_, steps) = &expr.kind else { return None };
    flatten(steps).pop()?.attribute()
}

/// With a splat's own steps after it.
fn flatten(steps: &[Step]) -> Vec<&Step> {
    let mut flat = Vec::new();
    for step in steps {
        flat.push(step);
        if let StepKind::Splat { each, .. } = &step.kind {
            flat.extend(flatten(each));
        }
    }
    flat
}

fn changes_from<'a>(site: Site<'a>, name: &'a Ident) -> impl Iterator<Item = Change<'a>> {
    site.analysis.inputs.providers.values().flat_map(|provider| {
        changes::renames_from(&provider.address, &name.name).map(|(release, rename)| Change {
            provider,
            release,
            rename,
        })
    })
}

/// The type that the next step is taken from: inside a splat, that of one element.
fn type_after(site: Site<'_>, base: &Expr, steps: &[&Step]) -> Option<Type> {
    let plain = steps.iter().take_while(|step| !matches!(step.kind, StepKind::Splat { .. })).count();
    let end = plain.checked_sub(1).map_or(base.span.end, |last| steps[last].span.end);
    let start = site.tables()?.value(Span { end, ..base.span })?.ty.clone();
    steps[plain..].iter().try_fold(start, |ty, step| match (&step.kind, &ty) {
        (StepKind::Attribute(name), Type::Object(object)) => Some(object.field(&name.name)?.ty.clone()),
        (StepKind::Splat { .. }, _) if !ty.is_list_like() => Some(ty),
        _ => ty.iterated(),
    })
}

/// Whether an object is the resource, or the block of it, that held the old name, and has the new one.
fn holds(change: Change<'_>, object: &ObjectType) -> bool {
    let holder = || {
        let (kind, ty) = change.rename.owner?;
        let whole = change.provider.schema.as_ref()?.resource(kind, ty)?.body.implied_type().clone();
        change.rename.old_path().0.into_iter().try_fold(whole, |ty, name| {
            let Type::Object(object) = ty else { return None };
            let inner = &object.field(name)?.ty;
            Some(inner.element().unwrap_or(inner).clone())
        })
    };
    let Some(Type::Object(holder)) = holder() else { return false };
    let has_new_name = change.rename.new.split('.').next().is_some_and(|name| holder.field(name).is_some());
    has_new_name && holder.fields.iter().map(|field| &field.name).eq(object.fields.iter().map(|field| &field.name))
}

fn rewrite<'a>(site: Site<'a>, expr: &Expr, name: &Ident, rename: &Rename, in_splat: bool) -> Option<Proposal<'a>> {
    let new = rename.new.replace('.', "[0].");
    let title = format!("Read `{new}` instead");
    if rename.conversion == Conversion::Same && new == rename.new {
        return Some(site.rewrite().rename(name.span, &new).propose(Confidence::Certain, title));
    }
    if in_splat || (rename.conversion != Conversion::Same && name.span.end != expr.span.end) {
        return None;
    }
    let read = format!("{}{new}", site.file.slice(Span { end: name.span.start, ..expr.span }));
    let rewrite = match rename.conversion {
        Conversion::Same => site.rewrite().replace(name.span, new),
        Conversion::Listed => site.rewrite().replace(expr.span, format!("one({read})")),
        Conversion::Negated => site.rewrite().substitute(expr.span, &format!("!{read}"), Precedence::Unary),
        Conversion::Chosen { when_true, .. } => site.rewrite().substitute(
            expr.span,
            &format!("{read} == {}", syntax::quote(when_true)),
            Precedence::Equality,
        ),
        Conversion::Manual(_) => return None,
    };
    // The block may be absent and the list long, where the old attribute always had a value.
    Some(rewrite.propose(Confidence::Likely, title))
}

/// An entry of `ignore_changes`, which starts at the resource itself.
fn ignored(analysis: &Arc<Analysis>, site: Site<'_>, expr: &Expr, diagnostic: &mut Diagnostic) -> Option<()> {
    let (root, steps) = expr.as_reference()?;
    let root = Ident { name: root.clone(), span: Span { end: expr.span.start + root.len() as u32, ..expr.span } };
    let names: Vec<&Ident> = [&root].into_iter().chain(steps.iter().filter_map(Step::attribute)).collect();
    let (name, blocks) = names.split_last()?;
    let bound = site.tables()?.body_at(site.blocks_around(expr.span).last()?.body.span)?;
    let (provider, (kind, ty)) = (bound.provider.as_deref()?, bound.resource.as_ref()?);
    let blocks: Vec<&str> = blocks.iter().map(|block| block.name.as_str()).collect();
    let (release, rename) = changes::rename_of(&provider.address, Some((*kind, ty)), &blocks, &name.name)?;
    let holder = blocks.iter().try_fold(bound.schema.as_deref()?, |body, kind| Some(&*body.block(kind)?.body))?;
    let change = Some(Change { provider, release, rename }).filter(|change| change.is_made_in(holder))?;
    let name = name.span;
    change.reword(analysis, diagnostic, move |site| {
        let new = rename.new.replace('.', "[0].");
        Some(
            site.rewrite().replace_verbatim(name, &new).propose(Confidence::Certain, format!("Ignore `{new}` instead")),
        )
    });
    Some(())
}
