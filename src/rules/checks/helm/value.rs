//! What is known of the text of a `set` value, and how Helm's parser will read it.

use crate::rewrite::{Precedence, Site};
use crate::rules::checks::call;
use crate::syntax::{self, Expr, ExprKind, TemplatePartKind};
use crate::types::{self, Type, Value};

/// A value is followed through this many expressions; the rest of it is taken as unknown text.
const EXPRESSIONS_READ: usize = 200;

#[derive(Clone)]
enum Piece {
    Text(String),
    /// An expression, as written.
    Unknown(String),
    /// `join(separator, list)`, with the list as an expression that has indexes.
    Joined {
        separator: String,
        list: String,
    },
}

pub struct SetValue {
    pieces: Vec<Piece>,
    /// A text that the value could have: a word stands for each unknown part.
    sample: String,
}

/// The items of a `{a,b}` value, as HCL.
pub enum Items {
    Each(Vec<String>),
    List(String),
}

impl Items {
    pub fn into_list(self) -> String {
        match self {
            Self::Each(items) => format!("[{}]", items.join(", ")),
            Self::List(list) => list,
        }
    }
}

impl SetValue {
    pub fn of(site: Site<'_>, expr: &Expr) -> Self {
        let mut pieces = Vec::new();
        read(site, expr, &mut pieces, &mut { EXPRESSIONS_READ });
        let sample = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Unknown(_) => "x".into(),
            Piece::Joined { separator, .. } => format!("x{separator}x"),
        };
        let constant = site.value(expr).as_str().map(ToString::to_string);
        Self { sample: constant.unwrap_or_else(|| pieces.iter().map(sample).collect()), pieces }
    }

    fn constant(text: &str) -> Self {
        Self { pieces: vec![Piece::Text(text.into())], sample: text.into() }
    }

    /// Helm's list ends at the first closing brace.
    fn list_end(&self) -> Option<usize> {
        unescaped(&self.sample, '}').next().filter(|_| self.sample.starts_with('{'))
    }

    pub fn is_list(&self) -> bool {
        self.list_end().is_some_and(|end| end + 1 == self.sample.len())
    }

    pub fn has_unescaped_comma(&self) -> bool {
        unescaped(&self.sample, ',').next().is_some()
    }

    pub fn has_escaped_comma(&self) -> bool {
        self.sample.matches(',').count() > unescaped(&self.sample, ',').count()
    }

    /// Whether it has no quotes or backslashes, which suggest JSON or commas that are part of an item.
    pub fn is_plain(&self) -> bool {
        !self.sample.contains(['"', '\\'])
    }

    /// Whether a comma ends the value early.
    pub fn is_split(&self) -> bool {
        let end = self.list_end();
        unescaped(&self.sample, ',').any(|comma| end.is_none_or(|end| comma > end))
    }

    /// Nothing unless the braces and the commas are all in sight.
    pub fn items(&self) -> Option<Items> {
        let mut pieces = self.pieces.clone();
        let Some(Piece::Text(first)) = pieces.first_mut() else { return None };
        *first = first.strip_prefix('{')?.into();
        let Some(Piece::Text(last)) = pieces.last_mut() else { return None };
        *last = last.strip_suffix('}')?.into();
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));

        let mut items = vec![Vec::new()];
        for piece in &pieces {
            match piece {
                Piece::Joined { .. } | Piece::Unknown(_) => items.last_mut()?.push(piece.clone()),
                Piece::Text(text) => {
                    let mut start = 0;
                    for comma in unescaped(text, ',') {
                        items.last_mut()?.push(Piece::Text(text[start..comma].into()));
                        items.push(Vec::new());
                        start = comma + 1;
                    }
                    items.last_mut()?.push(Piece::Text(text[start..].into()));
                }
            }
        }
        items.iter_mut().for_each(|item| item.retain(|it| !matches!(it, Piece::Text(text) if text.is_empty())));
        if pieces.iter().any(|piece| matches!(piece, Piece::Joined { .. })) {
            return as_list(&items).map(Items::List);
        }
        // An unknown part may hold commas of its own, so the items are sure only if that matches the whole value.
        let commas_seen = items.len() - 1;
        let is_whole = commas_seen > 0 && commas_seen == unescaped(&self.sample, ',').count();
        is_whole.then(|| items.iter().map(|item| as_expression(item)).collect::<Option<_>>().map(Items::Each))?
    }
}

/// The offsets of a character that no backslash escapes.
pub fn unescaped(text: &str, wanted: char) -> impl Iterator<Item = usize> {
    let mut is_escaped = false;
    text.char_indices().filter_map(move |(at, character)| {
        let is_found = character == wanted && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_found.then_some(at)
    })
}

/// Items of which some are joined lists, as one list.
fn as_list(items: &[Vec<Piece>]) -> Option<String> {
    let lists = items.iter().map(|item| match item.as_slice() {
        [Piece::Joined { separator, list }] if separator == "," => Some(list.clone()),
        _ => Some(format!("[{}]", as_expression(item)?)),
    });
    let lists: Vec<String> = lists.collect::<Option<_>>()?;
    Some(if let [only] = lists.as_slice() { only.clone() } else { format!("concat({})", lists.join(", ")) })
}

/// Nothing for an empty item, or for text that would run into the `${` after it.
fn as_expression(parts: &[Piece]) -> Option<String> {
    let mut template = String::new();
    for part in parts {
        match part {
            Piece::Unknown(expr) if parts.len() == 1 => return Some(expr.clone()),
            Piece::Unknown(expr) if !template.ends_with('$') => template.push_str(&format!("${{{expr}}}")),
            Piece::Text(text) => template.push_str(syntax::quote(text).strip_prefix('"')?.strip_suffix('"')?),
            _ => return None,
        }
    }
    (!template.is_empty()).then(|| format!("\"{template}\""))
}

fn read(outer: Site<'_>, written: &Expr, pieces: &mut Vec<Piece>, budget: &mut usize) {
    let unknown = || Piece::Unknown(Precedence::Conditional.operand(outer.file, written));
    let Some(left) = budget.checked_sub(1) else { return pieces.push(unknown()) };
    *budget = left;
    let (site, expr) = outer.source(written);
    if let Some([separator, list]) = call(expr, "join")
        && let Some(separator) = separator.as_string()
    {
        let text = Precedence::Conditional.operand(site.file, list);
        let list =
            if matches!(site.type_of(list), Type::Set(_) | Type::Any) { format!("tolist({text})") } else { text };
        return pieces.push(Piece::Joined { separator: separator.to_string(), list });
    }
    if let Some([format, inner]) = call(expr, "format")
        && let Some((before, after)) = format.as_string().and_then(|format| format.split_once("%s"))
        && !before.contains('%')
        && !after.contains('%')
    {
        pieces.push(Piece::Text(before.into()));
        read(site, inner, pieces, budget);
        return pieces.push(Piece::Text(after.into()));
    }
    match &expr.kind {
        // A local that is one item keeps its name.
        ExprKind::String(text) if std::ptr::eq(expr, written.unwrapped()) || text.contains([',', '{', '}', '\\']) => {
            pieces.push(Piece::Text(text.to_string()));
        }
        ExprKind::Template(parts) => {
            let start = pieces.len();
            for part in parts {
                match &part.kind {
                    TemplatePartKind::Literal(text) => pieces.push(Piece::Text(text.to_string())),
                    TemplatePartKind::Interpolation(inner) => read(site, inner, pieces, budget),
                    _ => {
                        pieces.truncate(start);
                        return pieces.push(unknown());
                    }
                }
            }
        }
        _ => pieces.push(unknown()),
    }
}

/// The constant strings that an unknown expression is seen to take: a variable's default, or each `set.value` as a
/// `dynamic` block or a `for` goes round.
pub fn instances(site: Site<'_>, expr: &Expr) -> Vec<SetValue> {
    if let Some(default) = site.variable_default(expr) {
        return Vec::from_iter(default.as_str().map(|text| SetValue::constant(text)));
    }
    let Some((root, steps)) = expr.unwrapped().as_reference() else { return Vec::new() };
    let Some(mut names) = steps.iter().map(|step| Some(&step.attribute()?.name)).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let in_loop = site.exprs_around(expr.span).find_map(|around| match &around.kind {
        ExprKind::For(each) if each.head.value.name == *root && each.condition.is_none() => Some(&each.head.collection),
        _ => None,
    });
    let collection = in_loop.or_else(|| {
        let (_, block) = site.iterators(expr.span).find(|(iterator, _)| *iterator == root)?;
        (!names.is_empty() && names.remove(0) == "value").then_some(&block.body.attribute("for_each")?.value)
    });
    let elements =
        collection.and_then(|it| site.variable_default(it).map_or_else(|| site.value(it).pairs(), Value::pairs));
    let constant = |(_, element): (Value, Value)| {
        // An element that carries its own `type` may be literal.
        if element.get("type").is_some_and(|ty| ty.as_str().is_some_and(|ty| ty == "literal")) {
            return None;
        }
        let value = names.iter().try_fold(element, |value, name| types::attribute(&value, name).ok())?;
        Some(SetValue::constant(value.as_str()?))
    };
    elements.into_iter().flatten().filter_map(constant).collect()
}
