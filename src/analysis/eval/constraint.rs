//! Type constraints, as in a variable's `type`.

use rustc_hash::FxHashSet;

use super::{Evaluator, Fault, Scope};
use crate::analysis::words::{self, Subject};
use crate::analysis::{Cause, Finding};
use crate::diagnostic::wording::nearest;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::{Call, Expr, ExprKind, Name, ObjectEntry};
use crate::types::{Field, Type};

const KEYWORDS: [&str; 4] = ["string", "number", "bool", "any"];
const CONSTRUCTORS: [&str; 5] = ["list", "set", "map", "tuple", "object"];

impl Evaluator<'_> {
    /// The `type` of a variable or an output. One with a mistake anywhere in it is `any`.
    pub fn declared_type(&mut self, expr: &Expr) -> Type {
        match (&expr.kind, expr.as_variable().map(Name::as_str)) {
            (_, Some("list")) => Type::list(Type::Any),
            (_, Some("map")) => Type::map(Type::Any),
            (ExprKind::String(text), _) => {
                self.fail(Fault::Type, |this| {
                    let diagnostic = Diagnostic::error(
                        Code::LegacySyntax,
                        this.at(expr.span),
                        "A type is no longer written in quotes",
                    )
                    .with_detail(if CONSTRUCTORS.contains(&text.as_str()) {
                        format!("Write it as `{text}(string)`, or with the elements' real type.")
                    } else {
                        String::new()
                    });
                    Finding::new(diagnostic, Cause::LegacyType { expr: expr.span })
                });
                Type::Any
            }
            _ => self.constraint(expr),
        }
    }

    pub(super) fn constraint(&mut self, expr: &Expr) -> Type {
        self.type_expr(expr).unwrap_or(Type::Any)
    }

    fn type_expr(&mut self, expr: &Expr) -> Option<Type> {
        match &expr.kind {
            ExprKind::Missing => None,
            ExprKind::Variable(word) => match word.as_str() {
                "string" => Some(Type::String),
                "number" => Some(Type::Number),
                "bool" => Some(Type::Bool),
                "any" => Some(Type::Any),
                word if CONSTRUCTORS.contains(&word) => {
                    let summary = format!("`{word}` needs the types of its elements, in parentheses");
                    self.not_a_type(expr.span, summary, Cause::LegacyType { expr: expr.span })
                }
                word => self.unknown_type_word(expr.span, word, &KEYWORDS),
            },
            ExprKind::Call(call) => self.constructor(expr.span, call),
            ExprKind::String(_) => self.not_a_type(
                expr.span,
                "A type is not written in quotes".to_owned(),
                Cause::LegacyType { expr: expr.span },
            ),
            _ => self.not_a_type(
                expr.span,
                "This is not a type, such as `string` or `list(number)`".to_owned(),
                Cause::Plain,
            ),
        }
    }

    fn constructor(&mut self, whole: Span, call: &Call) -> Option<Type> {
        let name = call.name.name.as_str();
        if call.arguments.iter().any(|argument| matches!(argument.kind, ExprKind::Missing)) {
            return None;
        }
        let argument = if let [only] = call.arguments.as_slice() { Some(only) } else { None };
        let summary = match (name, argument, argument.map(|argument| &argument.kind)) {
            ("list", Some(element), _) => return self.type_expr(element).map(Type::list),
            ("set", Some(element), _) => return self.type_expr(element).map(Type::set),
            ("map", Some(element), _) => return self.type_expr(element).map(Type::map),
            ("tuple", _, Some(ExprKind::Tuple(elements))) => {
                let elements: Vec<_> = elements.iter().map(|element| self.type_expr(element)).collect();
                return elements.into_iter().collect::<Option<_>>().map(Type::tuple);
            }
            ("object", _, Some(ExprKind::Object(entries))) => {
                let mut seen = FxHashSet::default();
                let fields: Vec<_> = entries.iter().map(|entry| self.field(entry, &mut seen)).collect();
                return fields.into_iter().collect::<Option<_>>().map(Type::object);
            }
            ("list" | "set" | "map", ..) => format!("`{name}` takes one type, as in `{name}(string)`"),
            ("tuple", ..) => "`tuple` takes one list of types, as in `tuple([string, number])`".to_owned(),
            ("object", ..) => "`object` takes one object of types, as in `object({ name = string })`".to_owned(),
            ("optional", ..) => "`optional` is allowed only on an attribute of an object type".to_owned(),
            _ if KEYWORDS.contains(&name) => format!("`{name}` takes no arguments"),
            _ => return self.unknown_type_word(call.name.span, name, &[&CONSTRUCTORS[..], &["optional"]].concat()),
        };
        self.not_a_type(whole, summary, Cause::Plain)
    }

    fn field<'e>(&mut self, entry: &'e ObjectEntry, seen: &mut FxHashSet<&'e Name>) -> Option<Field> {
        let key = &entry.key;
        let name = match key.as_string().filter(|name| name.len() == key.span.len() || self.is_json()) {
            Some(name) if seen.insert(name) => name.clone(),
            Some(name) => {
                return self.not_a_type(key.span, format!("The attribute `{name}` is declared twice"), Cause::Plain);
            }
            None if matches!(key.kind, ExprKind::Missing) => return None,
            None => {
                let summary = "An attribute of an object type is named by a bare word".to_owned();
                return self.not_a_type(key.span, summary, Cause::QuotedReference { expr: key.span });
            }
        };
        match &entry.value.kind {
            ExprKind::Call(call) if call.name.name == "optional" => match call.arguments.as_slice() {
                [ty] => Some(Field { optional: true, ..Field::new(name, self.type_expr(ty)?) }),
                [ty, default] => {
                    let ty = self.type_expr(ty)?;
                    let outer = std::mem::replace(&mut self.scope, Scope::Constant);
                    let default = self.constant(Subject::Named(&name), default, &ty);
                    self.scope = outer;
                    Some(Field { optional: true, default, ..Field::new(name, ty) })
                }
                _ => self.not_a_type(
                    entry.value.span,
                    "`optional` takes a type and perhaps a default".to_owned(),
                    Cause::Plain,
                ),
            },
            _ => Some(Field::new(name, self.type_expr(&entry.value)?)),
        }
    }

    /// In JSON, escapes make a bare word's span longer than its name.
    fn is_json(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "json")
    }

    fn unknown_type_word<T>(&mut self, span: Span, word: &str, known: &[&str]) -> Option<T> {
        let near = match word {
            "boolean" => vec!["bool"],
            "int" | "integer" | "float" => vec!["number"],
            "str" => vec!["string"],
            _ => nearest(word, known.iter().copied()),
        };
        let near = near.into_iter().map(Name::new).collect();
        self.fail(Fault::Type, |this| {
            words::unknown_name(Code::InvalidTypeConstraint, this.at(span), format!("There is no type `{word}`"), near)
        });
        None
    }

    fn not_a_type<T>(&mut self, span: Span, summary: String, cause: Cause) -> Option<T> {
        self.fail(Fault::Type, |this| {
            Finding::new(Diagnostic::error(Code::InvalidTypeConstraint, this.at(span), summary), cause)
        });
        None
    }
}
