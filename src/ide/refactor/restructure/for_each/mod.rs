//! `count = length(list)` to `for_each`.

mod keys;

use std::cell::Cell;

use self::keys::{KeySource, Keys};
use super::mentions::{Mention, Mentions, Usage, is_count_index, literal_index};
use super::{Object, history, stem};
use crate::analysis::{Analysis, Target, Use, free_uses};
use crate::diagnostic::{Edit, Span};
use crate::ide::place::{self, Analysed};
use crate::ide::refactor::{calls, fresh_local, takes_any_expression};
use crate::ide::words::position_in;
use crate::ide::{Refusal, Restructuring, RestructuringKind};
use crate::rewrite::{Precedence, Rewrite, Site, free_uses_in, fresh_name};
use crate::secrets::Secrets;
use crate::syntax::{Attribute, Conditional, Expr, ExprKind, FileKind, Name, Step, StepKind, quote};

/// `count = length(list)`, or that and `0` as the branches of a conditional. The length may stand in a local.
#[derive(Clone, Copy)]
struct Counted<'a> {
    argument: &'a Attribute,
    length: &'a Expr,
    list: &'a Expr,
    /// The file that holds `list`.
    home: Analysed<'a>,
    /// With its branch that is `0`.
    guard: Option<(&'a Conditional, &'a Expr)>,
}

impl<'a> Counted<'a> {
    fn of(analysed: Analysed<'a>, argument: &'a Attribute) -> Option<Self> {
        let (length, guard) = match &argument.value.unwrapped().kind {
            ExprKind::Conditional(it) if literal_index(&it.when_false) == Some(0) => {
                (&it.when_true, Some((&**it, &it.when_false)))
            }
            ExprKind::Conditional(it) if literal_index(&it.when_true) == Some(0) => {
                (&it.when_false, Some((&**it, &it.when_true)))
            }
            _ => (&argument.value, None),
        };
        let (site, call) = Site { analysis: analysed.analysis, file: analysed.file }.source(length);
        let home = Analysed::new(site.analysis, site.analysis.file(&site.file.path)?)?;
        Some(Self { argument, length, list: sole_argument(call, "length")?, home, guard })
    }
}

fn sole_argument<'e>(expr: &'e Expr, function: &str) -> Option<&'e Expr> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    call.arguments.first().filter(|_| call.arguments.len() == 1 && !call.expands_last && calls(expr, &[function]))
}

pub fn offer<'a>(object: &Object<'a>) -> Option<Restructuring<'a>> {
    let (counted, object) =
        (Counted::of(object.scope.analysed, object.block.body.attribute("count")?)?, object.clone());
    Some(Restructuring {
        title: "Change `count` to `for_each`".into(),
        kind: RestructuringKind::Rekey,
        drafts: Box::new(move || Ok(vec![edits(&object, counted)?])),
    })
}

fn edits(object: &Object<'_>, counted: Counted<'_>) -> Result<Vec<Edit>, Refusal> {
    let (scope, file) = (object.scope, object.file());
    scope.check_sound()?;
    object.check_not_overridden()?;
    let positions = free_uses_in(&object.block.body, "count");
    let elements: Vec<Option<Element>> = positions
        .iter()
        .map(|it| Element::at(scope.analysed, it, counted.home.file.slice(counted.list.span)))
        .collect();
    let secrets = Secrets::of(scope.analysed.analysis);
    let is_secret = |source: &KeySource| {
        let mut reads = elements.iter().flatten().filter(|element| match (source, element.attribute) {
            (KeySource::Attribute(key), Some(read)) => key == read,
            _ => true,
        });
        reads.any(|element| secrets.covers(&file.path, element.span))
    };
    let keys = Keys::of(scope, &counted, &is_secret)?;
    let found = Mentions::of(scope, std::slice::from_ref(&object.target))?;
    let mentions = found.all()?;

    let writer = Writer::new(object, counted, keys);
    let mut rewrite = Rewrite::of(file);
    for (position, element) in positions.iter().zip(&elements) {
        rewrite = writer.position(rewrite, position, element.as_ref())?;
    }
    for mention in mentions.iter().filter(|it| !it.is_history()) {
        rewrite = rewrite.in_file(mention.file);
        rewrite = match follows_in_step(scope.analysed.analysis, mention, &mentions) {
            true => rewrite.replace(mention.whole, writer.ordered_keys()),
            false => writer.reader(rewrite, mention)?,
        };
    }
    let moves =
        writer.keys.names.iter().enumerate().map(|(at, name)| (format!("[{at}]"), format!("[{}]", quote(name))));
    let rewrite = writer.repetition(rewrite.in_file(file));
    scope.edits(history::record(rewrite, object, &mentions, &Vec::from_iter(moves))?)
}

/// Whether it is the `count = length(object)` of a block that reads the object's instances, and so depends on it anyway.
/// That block then counts the keys, and can be changed in its turn.
fn follows_in_step(analysis: &Analysis, mention: &Mention<'_>, all: &[Mention<'_>]) -> bool {
    let analysed = analysis.file(&mention.file.path).and_then(|file| Analysed::new(analysis, file));
    let counted = || Counted::of(analysed?, mention.argument().filter(|it| it.name.name == "count")?);
    let is_beside = |other: &Mention| other.top().zip(mention.top()).is_some_and(|(one, own)| std::ptr::eq(one, own));
    counted().is_some_and(|it| it.list.span == mention.whole)
        && all.iter().any(|it| is_beside(it) && it.key().is_some())
}

/// `list[count.index]` or `element(list, count.index)`.
struct Element<'a> {
    span: Span,
    /// What is read of it.
    attribute: Option<&'a Name>,
}

impl<'a> Element<'a> {
    fn at(analysed: Analysed<'a>, position: &Use<'_>, list: &str) -> Option<Self> {
        let file = analysed.file;
        let is_list = |expr: &Expr, span: Span| {
            let ordered = sole_argument(expr, "tolist").filter(|_| span == expr.span).map(|inner| inner.span);
            [span]
                .into_iter()
                .chain(ordered)
                .any(|span| file.slice(span).split_whitespace().eq(list.split_whitespace()))
        };
        let nodes = file.body.ancestors(position.span());
        let parent = place::expressions(&nodes).nth_back(1)?;
        match &parent.kind {
            ExprKind::Call(call) if calls(parent, &["element"]) => {
                let is_element = matches!(&call.arguments[..], [of, at] if is_list(of, of.span) && is_count_index(at));
                is_element.then_some(Self { span: parent.span, attribute: None })
            }
            ExprKind::Traversal(base, steps) => {
                let at = steps.iter().position(|step| step.span.contains(position.span()))?;
                let before = steps[..at].last().map_or(base.span, |step| base.span.cover(step.span));
                let attribute = steps.get(at + 1).and_then(place::step_key).map(|(name, _)| name);
                (matches!(steps[at].kind, StepKind::Index { .. }) && is_list(base, before))
                    .then(|| Self { span: before.cover(steps[at].span), attribute })
            }
            _ => None,
        }
    }
}

struct Writer<'a> {
    object: &'a Object<'a>,
    counted: Counted<'a>,
    keys: Keys,
    /// The name for the keys in order, unless the list is just that. It is declared only if it is used.
    local: Option<String>,
    uses_local: Cell<bool>,
}

impl<'a> Writer<'a> {
    fn new(object: &'a Object<'a>, counted: Counted<'a>, keys: Keys) -> Self {
        let is_name =
            counted.list.as_reference().is_some_and(|(_, steps)| steps.iter().all(|it| it.attribute().is_some()));
        let is_plain = is_name && counted.guard.is_none() && keys.source == KeySource::Text && !keys.is_set;
        let local = (!is_plain).then(|| fresh_local(object.scope.module(), &format!("{}_keys", stem(&object.target))));
        Self { object, counted, keys, local, uses_local: Cell::new(false) }
    }

    fn list(&self, needed: Precedence) -> String {
        needed.operand(self.counted.home.file, self.counted.list)
    }

    /// A reference to the keys in the order of the list, which `for_each` does not keep.
    fn ordered_keys(&self) -> String {
        self.uses_local.set(self.local.is_some());
        self.local.as_ref().map_or_else(|| self.list(Precedence::Primary), |name| format!("local.{name}"))
    }

    fn local_value(&self) -> String {
        let list = self.list(Precedence::Conditional);
        let keys = match &self.keys.source {
            KeySource::Text if self.keys.is_set => format!("tolist({list})"),
            KeySource::Text => list,
            KeySource::Number => format!("[for number in {list} : tostring(number)]"),
            KeySource::Attribute(name) => format!("[for item in {list} : item.{name}]"),
        };
        let Some((choice, zero)) = self.counted.guard else { return keys };
        let condition = Precedence::Or.operand(self.object.file(), &choice.condition);
        let is_inverted = zero.span == choice.when_true.span;
        if is_inverted { format!("{condition} ? [] : {keys}") } else { format!("{condition} ? {keys} : []") }
    }

    /// Comes last, when it is known whether the local is needed.
    fn repetition<'r>(&self, mut rewrite: Rewrite<'r>) -> Rewrite<'r> {
        let Counted { argument, length, guard, .. } = self.counted;
        rewrite = rewrite.rename(argument.name.span, "for_each");
        if let Some(name) = self.local.as_ref().filter(|_| self.uses_local.get()) {
            rewrite = rewrite.add_local(self.object.block.span, name, &self.local_value());
            if self.keys.source == KeySource::Text {
                return rewrite.replace(argument.value.span, format!("toset(local.{name})"));
            }
        }
        let list = self.list(Precedence::Conditional);
        let (collection, empty) = match &self.keys.source {
            KeySource::Text if self.keys.is_set => (list, "[]"),
            KeySource::Text => (format!("toset({list})"), "[]"),
            KeySource::Number => (format!("{{ for number in {list} : tostring(number) => number }}"), "{}"),
            KeySource::Attribute(name) => (format!("{{ for item in {list} : item.{name} => item }}"), "{}"),
        };
        rewrite = rewrite.replace(length.span, collection);
        guard.into_iter().fold(rewrite, |rewrite, (_, zero)| rewrite.replace(zero.span, empty))
    }

    /// Rewrites one `count.index`.
    fn position<'r>(
        &self,
        rewrite: Rewrite<'r>,
        position: &Use<'_>,
        element: Option<&Element>,
    ) -> Result<Rewrite<'r>, Refusal> {
        let analysed = self.object.scope.analysed;
        let at = || position_in(analysed.file, position.span());
        if !takes_any_expression(analysed, &analysed.file.body.ancestors(position.span())) {
            return Err(format!("`count.index` is used at {}, where a key cannot be turned into a position.", at()));
        }
        if analysed.bindings_at(position.span()).any(|it| it.name == "each") {
            return Err(format!("`each` has another meaning at {}.", at()));
        }
        Ok(match element {
            Some(element) => rewrite.replace(element.span, "each.value"),
            None => rewrite.replace(position.span(), format!("index({}, each.key)", self.ordered_keys())),
        })
    }

    fn reader<'r>(&self, rewrite: Rewrite<'r>, mention: &Mention<'_>) -> Result<Rewrite<'r>, Refusal> {
        if let Some((step, key)) = mention.key() {
            return self.keyed(rewrite, mention, step, key);
        }
        let is_counted = mention.rest.is_empty() && mention.parent().is_some_and(|it| calls(it, &["length"]));
        if mention.usage != Usage::Read || is_counted {
            return Ok(rewrite);
        }
        let (keys, taken) = (self.ordered_keys(), free_uses(mention.expr));
        let key = fresh_name("key", |name| taken.iter().any(|it| it.root == name));
        let rewrite = rewrite.insert(mention.whole.start, format!("[for {key} in {keys} : "));
        Ok(match mention.rest.first() {
            Some(Step { span, kind: StepKind::Splat { each, .. } }) => {
                let star = Span { end: each.first().map_or(span.end, |first| first.span.start), ..*span };
                rewrite.replace(star, format!("[{key}]")).insert(span.end, "]")
            }
            _ => rewrite.insert(mention.whole.end, format!("[{key}]]")),
        })
    }

    fn keyed<'r>(
        &self,
        rewrite: Rewrite<'r>,
        mention: &Mention<'_>,
        step: &Step,
        key: &Expr,
    ) -> Result<Rewrite<'r>, Refusal> {
        let at = mention.position();
        let (index, is_test) = (literal_index(key), mention.file.kind != FileKind::Config);
        let is_own_import =
            mention.top().is_some_and(|it| it.kind.name == "import") && mention.whole.start == mention.expr.span.start;
        let may_compute = mention.usage == Usage::Read || (is_own_import && index.is_none());
        // With a computed key, a reader waits for the whole of a module, which may close a cycle.
        let prefers_name = self.keys.are_constant || (matches!(self.object.target, Target::Call(_)) && !is_test);
        match index.and_then(|index| self.keys.names.get(index)) {
            Some(_) if is_test && !may_compute && !self.keys.are_constant => {
                Err(format!("The test at {at} names an instance by its position, and may give another list."))
            }
            Some(name) if prefers_name || !may_compute => Ok(rewrite.replace(step.span, format!("[{}]", quote(name)))),
            _ if !may_compute => Err(format!("The position at {at} cannot be turned into a key there.")),
            _ if let Some(name) = self.key_behind(mention, key) => Ok(rewrite.substitute_expr(key.span, name)),
            _ if matches!(step.kind, StepKind::Index { legacy: true, .. }) => {
                Ok(rewrite.replace(step.span, format!("[{}[{}]]", self.ordered_keys(), mention.file.slice(key.span))))
            }
            _ => Ok(rewrite.wrap(key, &format!("{}[", self.ordered_keys()), "]")),
        }
    }

    /// The `each.key` of `index(keys, each.key)`, which a block over the same list has if it was changed earlier.
    fn key_behind<'e>(&self, mention: &Mention<'_>, position: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Call(call) = &position.kind else { return None };
        let [list, key] = &call.arguments[..] else { return None };
        let is_own_list = self.local.is_none() && mention.file.slice(list.span) == self.ordered_keys();
        (calls(position, &["index"]) && is_own_list && mention.file.slice(key.span) == "each.key").then_some(key)
    }
}
