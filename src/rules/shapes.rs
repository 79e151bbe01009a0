//! Chooses the rewrites of one value by comparing the type that it has with the type that is wanted.

use super::{instances, text};
use crate::functions;
use crate::rewrite::Confidence::{self, Likely, Possible};
use crate::rewrite::{KEY_NAMES, Precedence, Proposal, Rewrite, Site, VALUE_NAMES};
use crate::syntax::{Expr, ExprKind};
use crate::types::{self, Type, Value};

/// The rewrites whose result has the type that is wanted.
pub struct Candidates<'a, 'e> {
    pub site: Site<'a>,
    pub expr: &'e Expr,
    pub found: Value,
    pub wanted: &'e Type,
    /// Functions and references may be used here.
    pub can_compute: bool,
    proposals: Vec<Proposal<'a>>,
}

pub fn reshape<'a>(site: Site<'a>, expr: &Expr, wanted: &Type) -> Vec<Proposal<'a>> {
    if let Some(keys) = instances::output_without_key(site, expr) {
        return keys;
    }
    let can_compute = !site.is_constant(expr.span);
    let mut candidates = Candidates { site, expr, found: site.value(expr), wanted, can_compute, proposals: Vec::new() };
    if !candidates.literal() {
        text::from_text(&mut candidates);
        candidates.map_to_pairs();
        candidates.wrap();
        if can_compute {
            candidates.pick_element();
            candidates.convert_collection();
            text::to_text(&mut candidates);
        }
    }
    candidates.proposals
}

impl<'a> Candidates<'a, '_> {
    pub fn fits(&self, result: &Type) -> bool {
        types::check(&Value::unknown(result.clone()), self.wanted).is_ok()
    }

    pub fn add(&mut self, rewrite: Rewrite<'a>, confidence: Confidence, title: impl Into<String>) {
        self.proposals.push(rewrite.propose(confidence, title));
    }

    /// Adds a rewrite if the type of its result fits.
    pub fn add_if_fits(
        &mut self,
        result: &Type,
        rewrite: Rewrite<'a>,
        confidence: Confidence,
        title: impl Into<String>,
    ) {
        if self.fits(result) {
            self.add(rewrite, confidence, title);
        }
    }

    pub fn has_best_guess(&self) -> bool {
        self.proposals.iter().any(|proposal| proposal.confidence >= Likely)
    }

    /// Empty and one-element literals. True if there is nothing more to offer.
    fn literal(&mut self) -> bool {
        let (site, expr) = (self.site, self.expr);
        let empty = match self.wanted {
            wanted if wanted.is_list_like() => Some(("[]", Value::tuple(Vec::new()))),
            wanted if wanted.is_map_like() => Some(("{}", Value::object(Vec::new()))),
            _ => None,
        };
        let empty = empty.filter(|(_, value)| types::check(value, self.wanted).is_ok()).map(|(text, _)| text);
        match (&expr.kind, empty) {
            (_, Some(empty)) if is_empty_literal(expr) => {
                // An empty object is there, with its defaults, where `[]` may have meant none.
                let is_sure = expr.as_string().is_none() && !matches!(self.wanted, Type::Object(_));
                self.add(
                    site.write_literal(expr, empty),
                    Confidence::certain_if(is_sure),
                    format!("Change to `{empty}`"),
                );
            }
            (ExprKind::Tuple(elements), _)
                if matches!(self.wanted, Type::Map(_)) && self.pairs_to_map(elements).is_some() => {}
            _ if self.is_among_longer_lists() => return false,
            _ if let Some(inner) = only_elements(expr).find(|inner| self.accepts(&site.value(inner))) => {
                let found = site.type_of(inner);
                // `{ key = "a", value = 1, more = true }` is one entry of a map, and not the map.
                let confidence = match matches!(self.wanted, Type::Map(_)) && key_and_value(&found).is_some() {
                    true => Possible,
                    false => {
                        Confidence::certain_if(!drops_attribute(&found, self.wanted) && !self.may_be_ill_declared())
                    }
                };
                self.add(site.unwrap_list(expr, inner), confidence, "Remove the brackets round the value");
            }
            _ => return false,
        }
        true
    }

    /// Whether it is given to a variable that has the name of a list, but a primitive type.
    fn may_be_ill_declared(&self) -> bool {
        let (site, span) = (self.site, self.expr.span);
        let is_given = site.blocks_around(span).next().is_none_or(|block| block.kind.name == "module");
        let argument = site.attribute_around(span).filter(|it| it.value.span == span);
        is_given && self.wanted.is_primitive() && argument.is_some_and(|it| text::is_plural(&it.name.name))
    }

    /// In a map of lists, a list that happens to have one element must be written as the others are.
    fn is_among_longer_lists(&self) -> bool {
        let site = self.site;
        let Some(map @ Expr { kind: ExprKind::Object(entries), .. }) = site.parent(self.expr) else { return false };
        let is_longer = |value: &Expr| only_elements(value).next().is_none() && site.type_of(value).is_list_like();
        self.can_compute
            && matches!(site.wanted(map), Some(Type::Map(element)) if **element == Type::String)
            && entries.iter().any(|entry| is_longer(&entry.value))
    }

    fn accepts(&self, value: &Value) -> bool {
        types::check(value, self.wanted).is_ok()
    }

    /// `[{ key = "a", value = 1 }]` to `{ a = 1 }`.
    fn pairs_to_map(&mut self, elements: &[Expr]) -> Option<()> {
        let pairs = elements.iter().map(|element| {
            let ExprKind::Object(entries) = &element.kind else { return None };
            let (key, value) = pair_names(&self.site.type_of(element))?;
            let part = |name: &str| entries.iter().find(|it| it.has_key(name));
            let (key, value) = (&part(&key)?.value, &part(&value)?.value);
            self.fits(&Type::map(self.site.type_of(value))).then_some((element.span, key, value))
        });
        let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
        let rewrite = self.site.pairs_to_object(self.expr.span, self.expr.span, &pairs);
        self.add(rewrite, Likely, "Write the keys and values as a map");
        Some(())
    }

    /// `{ a = 1 }` to `[{ key = "a", value = 1 }]`.
    fn map_to_pairs(&mut self) -> Option<()> {
        let (site, expr, ty) = (self.site, self.expr, &self.found.ty);
        let (key, value) = pair_names(self.wanted.element().filter(|_| self.wanted.is_list_like())?)?;
        let is_one_pair = matches!(ty, Type::Object(object) if object.field(&key).or(object.field(&value)).is_some());
        if !ty.is_map_like() || is_one_pair || ty.iterated().is_some_and(|element| element.is_map_like()) {
            return None;
        }
        let computed = || {
            let (each_key, each_value) = (site.fresh_name(expr.span, "key"), site.fresh_name(expr.span, "value"));
            let pair = format!("{{ {key} = {each_key}, {value} = {each_value} }}]");
            self.can_compute.then(|| site.for_over(expr, &format!("[for {each_key}, {each_value}"), &pair))
        };
        let rewrite = site.object_to_pairs(expr, &key, &value).or_else(computed)?;
        self.add(rewrite, Likely, format!("Write each entry as an object with `{key}` and `{value}`"));
        Some(())
    }

    /// A lone value where a list of such values is wanted.
    fn wrap(&mut self) {
        let (site, expr) = (self.site, self.expr);
        if self.found.is_null() || !self.accepts(&Value::tuple(vec![self.found.clone()])) {
            return;
        }
        let takes_anything = self.wanted.element() == Some(&Type::Any);
        let is_lone = match &self.found.ty {
            ty if ty.is_list_like() && takes_anything => return,
            Type::Map(_) | Type::Mapping(_) => false,
            Type::Object(_) => match self.wanted.element() {
                Some(element @ Type::Object(_)) => !drops_attribute(&self.found.ty, element),
                _ => site.function_taking(expr) == Some("concat"),
            },
            // `false` may mean none.
            Type::Bool => self.wanted.element() == Some(&Type::Bool),
            _ if self.found.as_str().is_some_and(|it| text::is_blank(it)) => false,
            _ => !text::may_hold_several(site, expr, &self.found),
        };
        // `["a", "b"]` may as well be one inner list as two.
        let may_be_one_list = matches!(site.parent(expr).map(|it| &it.kind), Some(ExprKind::Tuple(elements))
            if elements.len() > 1 && self.found.ty.is_primitive() && site.type_of(&elements[0]).is_primitive());
        // Nothing is left of a map of such objects, where all their attributes are optional.
        let is_emptied = matches!((&self.found.ty, self.wanted.element()), (Type::Object(found), Some(Type::Object(wanted)))
            if !found.fields.is_empty() && found.fields.iter().all(|it| wanted.field(&it.name).is_none()));
        let confidence = if self.has_best_guess() || is_emptied {
            Possible
        } else {
            Confidence::certain_if(is_lone && !may_be_one_list)
        };
        match self.can_compute && site.may_be_null(expr) {
            false => self.add(site.wrap_in_list(expr), confidence, "Wrap the value in a list"),
            true if expr.as_reference().is_some() => {
                // An argument may be left unset, but functions and `for_each` refuse a null list.
                let needs_list = site.exprs_around(expr.span).any(|outer| matches!(outer.kind, ExprKind::Call(_)))
                    || site.attribute_around(expr.span).is_some_and(|argument| argument.name.name == "for_each");
                let absent = if needs_list { "[]" } else { "null" };
                let guarded = format!("{0} == null ? {absent} : [{0}]", site.text(expr));
                let rewrite = site.rewrite().substitute(expr.span, &guarded, Precedence::Conditional);
                self.add(rewrite, confidence, "Wrap the value in a list, unless it is null");
            }
            true => {
                self.add(site.append_steps(expr, "[*]"), confidence.min(Likely), "Make a list of the value with `[*]`")
            }
        }
    }

    /// A collection where one of its elements is wanted.
    fn pick_element(&mut self) {
        let (site, expr) = (self.site, self.expr);
        let ty = self.found.ty.clone();
        let Some(element) = ty.iterated().filter(|element| self.fits(element)) else { return };
        let is_this = |other: &Expr| site.text(other) == site.text(expr);
        let index = |key: &str| match ty {
            Type::Set(_) => site.rewrite().wrap(expr, "tolist(", &format!(")[{key}]")),
            _ => site.append_steps(expr, &format!("[{key}]")),
        };
        if let Some(for_each) = site.repeated_by(expr.span, "for_each") {
            let inside_toset = matches!(&for_each.kind, ExprKind::Call(call) if functions::name_in(call) == "toset" && call.arguments.iter().any(is_this));
            if is_this(for_each) || inside_toset {
                self.add(site.rewrite().replace(expr.span, "each.value"), Likely, "Change to `each.value`");
            } else if matches!(ty, Type::Map(_) | Type::Mapping(_)) {
                self.add(index("each.key"), Likely, "Take the element at `[each.key]`");
            }
        }
        if let Some((iterator, _)) = site
            .iterators(expr.span)
            .find(|(_, block)| block.body.attribute("for_each").is_some_and(|it| is_this(&it.value)))
        {
            let value = format!("{iterator}.value");
            self.add(site.rewrite().replace(expr.span, &value), Likely, format!("Change to `{value}`"));
        }
        if !ty.is_list_like() || matches!(expr.kind, ExprKind::Tuple(_)) {
            return;
        }
        let is_splat = Precedence::of(expr) == Precedence::Splat;
        if let Some(count) = site.repeated_by(expr.span, "count") {
            let is_one_each = site.parent(expr).is_none() && !instances::is_at_most_one(count);
            let is_counted = site.counted_collection(expr.span).is_some_and(is_this);
            self.add(
                index("count.index"),
                Confidence::likely_if(is_counted || is_splat || is_one_each),
                "Take the element at `[count.index]`",
            );
        }
        let is_at_most_one = instances::is_splat_of_at_most_one(site, expr) || element.is_map_like();
        self.add(site.pass_to("one(", expr), Confidence::likely_if(is_at_most_one), "Take the only element with `one`");
        self.add(index("0"), Possible, "Take the first element");
    }

    /// One kind of collection where another is wanted.
    fn convert_collection(&mut self) {
        let (site, expr) = (self.site, self.expr);
        let ty = self.found.ty.clone();
        let element = ty.iterated().unwrap_or(Type::Any);
        if ty.is_list_like() {
            if let Some(inner) = element.iterated().filter(|_| element.is_list_like()) {
                self.add_if_fits(
                    &Type::list(inner),
                    site.pass_to("flatten(", expr),
                    Likely,
                    "Join the lists with `flatten`",
                );
            }
            let item = site.element_name(expr);
            match pair_names(&element) {
                Some((key, value)) if matches!(self.wanted, Type::Map(_)) => {
                    let rewrite =
                        site.for_over(expr, &format!("{{ for {item}"), &format!("{item}.{key} => {item}.{value} }}"));
                    self.add(rewrite, Likely, format!("Make a map from each `{key}` to its `{value}`"));
                }
                _ if matches!(self.wanted, Type::Map(_)) && element.is_map_like() && !matches!(ty, Type::Set(_)) => {
                    self.add_if_fits(&element, site.rewrite().wrap(expr, "merge(", "...)"), Possible, "Merge the maps");
                }
                _ => {}
            }
            if self.fits(&Type::map(element.clone())) {
                self.proposals.extend(super::repetition::keyed_by_attribute(site, expr, &element));
            }
        } else if ty.is_map_like() && !matches!(expr.kind, ExprKind::Object(_)) {
            let confidence = Confidence::likely_if(!self.has_best_guess() && ty.element().is_some());
            self.add_if_fits(
                &Type::list(element.clone()),
                site.pass_to("values(", expr),
                confidence,
                "Take the map's values",
            );
            self.add_if_fits(&Type::list(Type::String), site.pass_to("keys(", expr), Possible, "Take the map's keys");
            let wrapped = site.map_values(expr, |value| format!("[{value}]"));
            self.add_if_fits(&Type::map(Type::list(element)), wrapped, Likely, "Wrap each value in a list");
        }
    }
}

/// What `[x]` holds, then what that holds if it is such a list too, and so on.
fn only_elements(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr), |outer| match &outer.kind {
        ExprKind::Tuple(elements) if elements.len() == 1 => elements.first(),
        _ => None,
    })
    .skip(1)
}

/// `[]`, `{}` or `""`.
pub fn is_empty_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Tuple(elements) => elements.is_empty(),
        ExprKind::Object(entries) => entries.is_empty(),
        ExprKind::String(text) => text.is_empty(),
        _ => false,
    }
}

/// Whether the conversion of one object to another type leaves an attribute out.
fn drops_attribute(found: &Type, wanted: &Type) -> bool {
    matches!((found, wanted), (Type::Object(found), Type::Object(wanted))
        if found.fields.iter().any(|field| wanted.field(&field.name).is_none()))
}

fn key_and_value(ty: &Type) -> Option<(types::Name, types::Name)> {
    let Type::Object(object) = ty else { return None };
    let either = |names: [&str; 2]| {
        let field = object.fields.iter().find(|field| names.iter().any(|name| field.name.eq_ignore_ascii_case(name)));
        field.map(|field| field.name.clone())
    };
    either(KEY_NAMES).zip(either(VALUE_NAMES))
}

/// The attributes of an object that is one entry of a map, and nothing more.
fn pair_names(ty: &Type) -> Option<(types::Name, types::Name)> {
    let (Type::Object(object), (key, value)) = (ty, key_and_value(ty)?) else { return None };
    object.fields.iter().all(|field| field.optional || field.name == key || field.name == value).then_some((key, value))
}
