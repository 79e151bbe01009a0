//! An argument or a block that is written under its old name.

use std::sync::Arc;

use super::{Change, reused};
use crate::analysis::{Analysis, BoundBody};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::{ResourceAddress, is_override};
use crate::rewrite::{Confidence, Precedence, Proposal, Rewrite, Site, attached, blocks_to_argument};
use crate::schema::changes::{self, Conversion, Rename};
use crate::syntax::{self, Attribute, Block, Body, Expr, ExprKind, Node, UnaryOperator};
use crate::types::{Type, Value};

/// Returns the span of the item's body and the name that the item should have there.
pub fn reword(analysis: &Arc<Analysis>, site: Site<'_>, diagnostic: &mut Diagnostic) -> Option<(Span, &'static str)> {
    use Code::{BlockAsArgument, Deprecated, ReadOnlyArgument, UnknownArgument, UnknownBlock};
    if !matches!(diagnostic.code, UnknownArgument | UnknownBlock | BlockAsArgument | ReadOnlyArgument | Deprecated) {
        return None;
    }
    let node = site.file.body.ancestors(diagnostic.location.span).pop()?;
    let name = match node {
        Node::Attribute(attribute) => &attribute.name,
        Node::Block(block) => block.generated_kind(),
        Node::Expr(_) => return None,
    };
    let bound = site.tables()?.body_at(name.span)?;
    let change = change_in(bound, &name.name)?;
    let (rename, span, name) = (change.rename, diagnostic.location.span, name.span);
    let reused_for = match node {
        Node::Attribute(attribute) if diagnostic.code == BlockAsArgument => Some(site.type_of(&attribute.value)),
        _ => None,
    };
    // An object is the new block, miswritten.
    if reused_for.as_ref().is_some_and(|ty| !rename.is_reused || (!ty.is_primitive() && *ty != Type::Any)) {
        return None;
    }
    change.reword(analysis, diagnostic, move |site| {
        let bound = site.tables()?.body_at(name)?;
        match (site.file.body.ancestors(span).pop()?, &reused_for) {
            (Node::Attribute(attribute), Some(ty)) => {
                let renamed = rename_argument(site, attribute, bound, rename)?;
                Some(with_reads(site, renamed, attribute, rename).at_most(Confidence::certain_if(*ty != Type::Any)))
            }
            (Node::Attribute(attribute), None) => rename_argument(site, attribute, bound, rename),
            (Node::Block(block), _) => rename_blocks(site, block, bound, rename),
            (Node::Expr(_), _) => None,
        }
    });
    Some((bound.span, change.rename.new.split('.').next()?))
}

fn change_in<'a>(bound: &'a BoundBody, name: &str) -> Option<Change<'a>> {
    let provider = bound.provider.as_deref()?;
    let owner = bound.resource.as_ref().map(|(kind, ty)| (*kind, ty.as_str()));
    let (release, rename) = changes::rename_of(&provider.address, owner, &bound.path, name)?;
    Some(Change { provider, release, rename })
        .filter(|change| bound.schema.as_ref().is_some_and(|it| change.is_made_in(it)))
}

fn rename_argument<'a>(
    site: Site<'a>,
    attribute: &Attribute,
    bound: &BoundBody,
    rename: &Rename,
) -> Option<Proposal<'a>> {
    let body = site.body_around(attribute.span);
    let (blocks, name) = rename.new_path();
    if matches!(rename.conversion, Conversion::Manual(_)) {
        return None;
    }
    if !blocks.is_empty() {
        let title = format!("Move the value to `{name}` in the `{}` block", blocks.join("."));
        let confidence = if is_set_in_layers(site, attribute, bound, blocks[0]) {
            Confidence::Possible
        } else {
            Confidence::Certain
        };
        return Some(move_argument(site, attribute, bound, rename)?.propose(confidence, title));
    }
    // Two old arguments may have become one, and the user must say which holds.
    let is_rival = |other: &Attribute| {
        other.span != attribute.span && change_in(bound, &other.name.name).is_some_and(|it| it.rename.new == name)
    };
    if body.attributes().any(|other| other.name.name == name || is_rival(other)) {
        return None;
    }
    let rewrite = convert(site, &attribute.value, rename.conversion)?.rename(attribute.name.span, name);
    let converting = if rename.conversion == Conversion::Same { "" } else { ", converting its value" };
    Some(rewrite.propose(Confidence::Certain, format!("Rename `{}` to `{name}`{converting}", attribute.name.name)))
}

/// Whether a resource and its overrides would each have a block of a kind. The last replaces the others whole.
fn is_set_in_layers(site: Site<'_>, attribute: &Attribute, bound: &BoundBody, kind: &str) -> bool {
    let Some(top) = site.blocks_around(attribute.span).last().filter(|_| bound.path.is_empty()) else { return false };
    let is_same = |other: &&Arc<Block>| {
        other.kind.name == top.kind.name && (other.label(0), other.label(1)) == (top.label(0), top.label(1))
    };
    let fills_it = |name: &str| {
        name == kind || change_in(bound, name).is_some_and(|it| it.rename.new_path().0.first() == Some(&kind))
    };
    let has_it = |layer: &&Arc<Block>| {
        layer.body.attributes().any(|it| fills_it(&it.name.name))
            || layer.body.blocks().any(|it| fills_it(&it.generated_kind().name))
    };
    let files = site.analysis.inputs.module.files.iter();
    let others = files.filter(|file| file.path != site.file.path && (is_override(file) || is_override(site.file)));
    others.flat_map(|file| file.body.blocks()).filter(is_same).any(|layer| has_it(&layer))
}

fn convert<'a>(site: Site<'a>, value: &Expr, conversion: Conversion) -> Option<Rewrite<'a>> {
    let rewrite = site.rewrite();
    let literal = match &value.kind {
        ExprKind::Bool(value) => Some(*value),
        ExprKind::String(text) => text.parse().ok(),
        _ => None,
    };
    let operand = |precedence: Precedence| precedence.operand(site.file, value);
    let guarded = |text: String| match site.may_be_null(value) {
        true => format!("{} == null ? null : {text}", operand(Precedence::Comparison)),
        false => text,
    };
    Some(match (conversion, literal) {
        (Conversion::Manual(_), _) => return None,
        _ if value.kind == ExprKind::Null => rewrite,
        (Conversion::Same, _) => rewrite,
        (Conversion::Listed, _) if site.type_of(value).is_list_like() => rewrite,
        // Null and the empty string both meant that it was not set.
        (Conversion::Listed, _) if may_be_unset(site, value) => rewrite.wrap(value, "compact([", "])"),
        (Conversion::Listed, _) => rewrite.wrap(value, "[", "]"),
        (Conversion::Negated, Some(literal)) => rewrite.replace_verbatim(value.span, (!literal).to_string()),
        (Conversion::Negated, None) if let ExprKind::Unary(UnaryOperator::Not, inner) = &value.kind => {
            rewrite.substitute_expr(value.span, inner)
        }
        (Conversion::Negated, None) => rewrite.replace(value.span, guarded(format!("!{}", operand(Precedence::Unary)))),
        (Conversion::Chosen { when_true, when_false }, _) => {
            let (yes, no) = (syntax::quote(when_true), when_false.map_or("null".into(), syntax::quote));
            match literal {
                Some(literal) => rewrite.replace_verbatim(value.span, if literal { yes } else { no }),
                None => rewrite.replace(value.span, guarded(format!("{} ? {yes} : {no}", operand(Precedence::Or)))),
            }
        }
    })
}

fn may_be_unset(site: Site<'_>, value: &Expr) -> bool {
    let mut has_empty_part = site.variable_default(value).is_some_and(|default| *default == Value::string(""));
    value.walk(&mut |part| has_empty_part |= part.as_string().is_some_and(|text| text.is_empty()));
    has_empty_part || site.may_be_null(value)
}

/// Moves an argument, with its comments, into a nested block.
fn move_argument<'a>(site: Site<'a>, attribute: &Attribute, bound: &BoundBody, rename: &Rename) -> Option<Rewrite<'a>> {
    let outer = site.body_around(attribute.span);
    let (blocks, name) = rename.new_path();
    let (mut body, mut depth) = (outer, 0);
    while let Some(kind) = blocks.get(depth) {
        match body.blocks().find(|block| block.generated_kind().name == *kind) {
            Some(block) if block.kind.name == "dynamic" => return None,
            Some(block) => (body, depth) = (&block.body, depth + 1),
            None if body.attribute(kind).is_some() => return None,
            None => break,
        }
    }
    let moved = |attribute: &Attribute, rename: &Rename, depth: usize| {
        let (extent, notes) = attached(site.file, outer, attribute.span);
        let (blocks, name) = rename.new_path();
        let line = notes.around(&format!("{name} = {}", site.text(&attribute.value)));
        let nested = blocks[depth..].iter().rev().fold(line, |inner, kind| format!("{kind} {{\n{inner}}}\n"));
        (extent, nested)
    };
    if depth > 0 {
        let (extent, text) = moved(attribute, rename, depth);
        let rewrite = site.rewrite().remove_item(extent);
        return match depth == blocks.len() {
            true => body.attribute(name).is_none().then(|| rewrite.add_arguments(body, text.trim_end())),
            false => Some(rewrite.add_block(body, text.trim_end())),
        };
    }
    // All that belong in the new block go at once, since separate fixes would each make one.
    let movers = outer.attributes().filter_map(|other| {
        let its = change_in(bound, &other.name.name)?.rename;
        (its.new_path().0.first() == blocks.first() && its.conversion == Conversion::Same).then(|| moved(other, its, 1))
    });
    let (extents, mut texts): (Vec<Span>, Vec<String>) = movers.unzip();
    texts.sort_by_key(|text| text.ends_with("}\n"));
    let block = format!("{} {{\n{}}}", blocks.first()?, texts.concat());
    replace_items(site, outer, &extents, &block)
}

/// Removes items, and adds a block after those that stay.
fn replace_items<'a>(site: Site<'a>, body: &Body, extents: &[Span], block: &str) -> Option<Rewrite<'a>> {
    let stays = body.items.iter().rfind(|item| !extents.iter().any(|extent| extent.contains(item.span())));
    let (start, gap) = match stays {
        Some(last) => (attached(site.file, body, last.span()).0.end, "\n\n"),
        None => (extents.first()?.start, ""),
    };
    // The items after the last one that stays go in one piece, with the blank lines between them.
    let tail = Span { start, end: extents.last()?.end.max(start) };
    let rewrite = site.rewrite().replace(tail, format!("{gap}{block}"));
    Some(
        extents
            .iter()
            .filter(|extent| extent.start < start)
            .fold(rewrite, |rewrite, extent| rewrite.remove_item(*extent)),
    )
}

/// Where the old name lives on with another meaning, the argument may be all that shows which its reads mean.
fn with_reads<'a>(site: Site<'a>, mut proposal: Proposal<'a>, attribute: &Attribute, rename: &Rename) -> Proposal<'a> {
    let labels = site.blocks_around(attribute.span).last().and_then(|block| Some((block.label(0)?, block.label(1)?)));
    let (Some((ty, name)), Some((kind, _))) = (labels, rename.owner) else { return proposal };
    let address = ResourceAddress { kind, ty: ty.clone(), name: name.clone() };
    for (user, read) in reused::reads_of(site.analysis, address, rename) {
        proposal.rewrite = proposal.rewrite.in_file(user.file).rename(read, rename.new);
    }
    proposal
}

fn rename_blocks<'a>(site: Site<'a>, block: &'a Block, bound: &BoundBody, rename: &Rename) -> Option<Proposal<'a>> {
    let (old, new) = (&block.generated_kind().name, rename.new);
    if rename.conversion != Conversion::Same || new.contains('.') {
        return None;
    }
    if let Some(argument) = bound.schema.as_ref()?.attribute(new) {
        let all = site.body_around(block.kind.span).blocks().filter(|it| it.generated_kind().name == *old);
        return blocks_to_argument(site, &all.map(|it| &**it).collect::<Vec<_>>(), argument).into_iter().next();
    }
    Some(site.rewrite().rename_block(block, new).propose(Confidence::Certain, format!("Rename `{old}` to `{new}`")))
}
