//! A word that lacks its quotes, or the `var.` or `local.` before it.

use crate::diagnostic::Span;
use crate::rewrite::Confidence::{self, Likely, Possible};
use crate::rewrite::{Proposal, Site};
use crate::rules::opposites::words;
use crate::syntax::{self, BinaryOperator, Expr, ExprKind, Name};
use crate::types::Type;

/// `tier = silver`. Outside a value file it may also be a reference that lacks its `var.` or `local.`.
pub fn quote_bare_word(site: Site<'_>, word: Span) -> Option<Vec<Proposal<'_>>> {
    let is_reference = |outer: &&Expr| outer.span.start == word.start && outer.as_reference().is_some();
    let expr = site.exprs_around(word).take_while(is_reference).last()?;
    let (root, steps) = expr.as_reference()?;
    let is_path = |outer: &&Expr| {
        matches!(outer.kind, ExprKind::Binary(BinaryOperator::Divide, ..))
            && site.text(outer).chars().all(|it| it.is_alphanumeric() || "/._-".contains(it))
    };
    let whole = site.exprs_around(expr.span).skip(1).take_while(is_path).last().filter(|_| site.is_constant(word));
    let whole = whole.unwrap_or(expr);
    let is_part_of_more =
        site.parent(whole).is_some_and(|it| !matches!(it.kind, ExprKind::Tuple(_) | ExprKind::Object(_)));
    let roots = ["var", "local", "module", "data", "path", "each", "count", "terraform"];
    let is_meant_as_reference = roots.contains(&root.as_str()) || root.contains('_') || site.text(expr).contains('[');
    if is_part_of_more || (!steps.is_empty() && is_meant_as_reference) {
        return None;
    }
    let quoted = site.rewrite().replace(whole.span, syntax::quote(site.text(whole)));
    if whole.span != expr.span {
        return Some(vec![quoted.propose(Likely, "Put the text in quotes")]);
    }
    let keyword = ["true", "false", "null"].into_iter().find(|it| steps.is_empty() && root.eq_ignore_ascii_case(it));
    let lowered = keyword.map(|it| site.rewrite().replace(expr.span, it).propose(Likely, format!("Change to `{it}`")));
    let (is_constant, module) = (site.is_constant(word), &site.analysis.inputs.module);
    let declared = [("var", module.variables.contains_key(root)), ("local", module.locals.contains_key(root))];
    let references = declared.into_iter().filter(|(_, is_declared)| *is_declared && !is_constant).map(|(prefix, _)| {
        site.rewrite()
            .insert(expr.span.start, format!("{prefix}."))
            .propose(Likely, format!("Change to `{prefix}.{root}`"))
    });
    let is_of_other_language = ["yes", "no", "on", "off", "none", "nil"].iter().any(|it| root.eq_ignore_ascii_case(it));
    let is_near_keyword = ["true", "false", "null"].iter().any(|it| strsim::osa_distance(it, root) == 1);
    let may_mean_more = keyword.is_some()
        || is_near_keyword
        || is_of_other_language
        || declared.iter().any(|(_, is_declared)| *is_declared);
    // `REGION` and `region_name` may be meant to be filled in, or to name a value that is kept elsewhere.
    let is_name_of_other = root.contains('_') || !root.contains(char::is_lowercase);
    let confidence = match site.wanted(expr) {
        Some(Type::Number) => Possible,
        _ if steps.is_empty() && is_placeholder(site, expr, root) => Possible,
        Some(Type::Bool) => Confidence::likely_if(is_of_other_language),
        _ => Confidence::certain_if(is_constant && steps.is_empty() && !may_mean_more && !is_name_of_other),
    };
    Some(lowered.into_iter().chain(references).chain([quoted.propose(confidence, "Put the text in quotes")]).collect())
}

/// Whether a text stands where the real value is yet to come, or is yet to be substituted.
pub fn is_blank(text: &str) -> bool {
    const BLANKS: &str =
        "change changeme dummy fill fixme insert placeholder redacted replace replaceme tbd todo undefined your";
    ["<", "__", "#{", "$", "%", "@@"].iter().any(|start| text.starts_with(start))
        || words(text).iter().any(|word| BLANKS.split(' ').any(|blank| blank == word) || word.starts_with("xxx"))
}

/// Whether a word stands where the real value is yet to come, or would become a secret.
fn is_placeholder(site: Site<'_>, expr: &Expr, word: &str) -> bool {
    const SECRETS: [&str; 6] = ["credential", "key", "pass", "pw", "secret", "token"];
    let set = site.attribute_around(expr.span).map(|it| &it.name.name);
    let entry = site.parent(expr).and_then(|parent| match &parent.kind {
        ExprKind::Object(entries) => entries.iter().find(|it| it.value.span == expr.span)?.key.as_string(),
        _ => None,
    });
    let variable =
        site.blocks_around(expr.span).last().filter(|it| it.kind.name == "variable").and_then(|it| it.label(0));
    let names = || [set, entry, variable].into_iter().flatten();
    let is_marked = |name: &Name| site.analysis.interface.variables.get(name).is_some_and(|it| it.marks().is_secret());
    let is_secret = |name: &Name| is_marked(name) || SECRETS.iter().any(|it| name.to_lowercase().contains(it));
    is_blank(word)
        || words(word).iter().any(|part| part == "example")
        || site.is_constant(expr.span) && names().any(|name| is_secret(name) || name.eq_ignore_ascii_case(word))
}
