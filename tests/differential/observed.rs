//! Reads what `terraform console` prints, and holds our types and values against it.

use crate::types::{Data, Field, Name, Type, Value, Why};

pub struct Observed {
    ty: Type,
    value: Printed,
}

#[derive(Debug)]
enum Printed {
    Unknown,
    Sensitive,
    Null,
    String(String),
    /// A number or a bool.
    Word(String),
    /// With empty keys for the elements of a list, set or tuple.
    Parts(Vec<(Name, Printed)>),
}

/// The elements of a tuple, from its printed type and value.
pub fn parse(types: &str, values: &str) -> Vec<Observed> {
    let Printed::Parts(values) = parse_value(&mut { values }, 0) else { panic!("not a tuple: {values}") };
    let mut rest = types.trim_start().strip_prefix("tuple([").unwrap();
    let types = parse_parts(&mut rest, "])", parse_type);
    types.into_iter().zip(values).map(|(ty, (_, value))| Observed { ty, value }).collect()
}

fn skip(rest: &mut &str, prefix: &str) -> bool {
    rest.trim_start().strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take_until<'a>(rest: &mut &'a str, end: &str) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_once(end).unwrap();
    taken
}

fn parse_parts<T>(rest: &mut &str, close: &str, part: impl Fn(&mut &str) -> T) -> Vec<T> {
    let mut parts = Vec::new();
    while !skip(rest, close) {
        parts.push(part(rest));
        skip(rest, ",");
    }
    parts
}

fn starts_with_type(text: &str) -> bool {
    let starts = ["dynamic,", "string,", "number,", "bool,", "list(", "set(", "map(", "tuple(", "object("];
    starts.iter().any(|start| text.starts_with(start))
}

fn parse_type(rest: &mut &str) -> Type {
    for (word, ty) in [("dynamic", Type::Any), ("string", Type::String), ("number", Type::Number), ("bool", Type::Bool)]
    {
        if skip(rest, word) {
            return ty;
        }
    }
    match take_until(rest, "(").trim() {
        "tuple" if skip(rest, "[") => Type::tuple(parse_parts(rest, "])", parse_type)),
        "object" if skip(rest, "{") => Type::object(parse_parts(rest, "})", |rest| {
            // Names are printed bare, so their own white space and colons are not to be trusted.
            let text = *rest;
            let (end, _) = text.match_indices(": ").find(|(at, _)| starts_with_type(&text[at + 2..])).unwrap();
            *rest = &text[end + 2..];
            Field::new(text[..end].trim().into(), parse_type(rest))
        })),
        kind => {
            let element = parse_parts(rest, ")", parse_type).remove(0);
            match kind {
                "list" => Type::list(element),
                "set" => Type::set(element),
                "map" => Type::map(element),
                _ => panic!("not a type: {kind}"),
            }
        }
    }
}

fn parse_value(rest: &mut &str, indent: usize) -> Printed {
    let value = if skip(rest, "(known after apply)") {
        Printed::Unknown
    } else if skip(rest, "(sensitive value)") {
        Printed::Sensitive
    } else if ["tolist(", "toset(", "tomap(", "tostring(", "tonumber(", "tobool("].iter().any(|call| skip(rest, call)) {
        parse_parts(rest, ")", |rest| parse_value(rest, indent)).remove(0)
    } else if skip(rest, "[") {
        Printed::Parts(parse_parts(rest, "]", |rest| (Name::default(), parse_value(rest, indent + 2))))
    } else if skip(rest, "{") {
        Printed::Parts(parse_parts(rest, "}", |rest| {
            let Printed::String(key) = parse_value(rest, indent + 2) else { panic!("not a key before {rest:.200}") };
            skip(rest, "=");
            (key.into(), parse_value(rest, indent + 2))
        }))
    } else if skip(rest, "<<-EOT") {
        let margin = format!("\n{}", " ".repeat(indent));
        Printed::String(take_until(rest, &format!("{margin}EOT")).replace(&margin, "\n")[1..].to_owned())
    } else if rest.trim_start().starts_with('"') {
        Printed::String(parse_quoted(rest))
    } else {
        let word;
        *rest = rest.trim_start();
        (word, *rest) = rest.split_at(rest.find([',', ')', ' ', '\n']).unwrap());
        assert!(!word.is_empty(), "not a value: {rest:.200}");
        if word == "null" { Printed::Null } else { Printed::Word(word.to_owned()) }
    };
    if skip(rest, "/*") {
        take_until(rest, "*/");
    }
    value
}

/// A string as Go quotes it.
fn parse_quoted(rest: &mut &str) -> String {
    let (mut text, mut characters) = (String::new(), rest.trim_start()[1..].chars());
    loop {
        text.push(match characters.next().unwrap() {
            '"' => break,
            '\\' => match characters.next().unwrap() {
                letter @ ('x' | 'u' | 'U') => {
                    let digits: String = characters.by_ref().take(2 << "xuU".find(letter).unwrap()).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).unwrap()).unwrap()
                }
                letter => "abtnvfr".find(letter).map_or(letter, |at| char::from(7 + at as u8)),
            },
            character => character,
        });
    }
    *rest = characters.as_str();
    text
}

impl Observed {
    pub fn is_constant(&self) -> bool {
        self.value.is_constant()
    }

    pub fn is_known(&self) -> bool {
        !matches!(self.value, Printed::Unknown | Printed::Sensitive)
    }

    /// Our reasons for each part that only Terraform knows.
    pub fn known_only_here(&self, ours: &Value) -> Vec<Why> {
        let is_missed = |(theirs, ours): &(&Printed, &Value)| {
            !ours.is_known() && !matches!(theirs, Printed::Unknown | Printed::Sensitive)
        };
        self.value.paired(ours).into_iter().filter(is_missed).map(|(_, ours)| ours.passed_why()).collect()
    }

    /// Whether we know a part that Terraform does not.
    pub fn is_unknown_somewhere_in(&self, ours: &Value) -> bool {
        self.value.paired(ours).iter().any(|(theirs, ours)| matches!(theirs, Printed::Unknown) && ours.is_known())
    }

    /// How our value contradicts this one. With `is_strict`, knowing more than Terraform does is a fault too.
    pub fn objection(&self, ours: &Value, is_strict: bool) -> Option<String> {
        if !type_allows(&ours.ty, &self.ty, is_strict) {
            return Some(format!("type {} for {}", ours.ty, self.ty));
        }
        (!self.value.is_allowed_by(ours, is_strict)).then(|| format!("value {} for {:?}", ours.short(200), self.value))
    }
}

fn type_allows(ours: &Type, theirs: &Type, is_strict: bool) -> bool {
    let allows = |(ours, theirs)| type_allows(ours, theirs, is_strict);
    match (ours, theirs) {
        (Type::Any, _) => true,
        (_, Type::Any) => !is_strict,
        (Type::Sequence(element), Type::List(_) | Type::Tuple(_))
        | (Type::Mapping(element), Type::Map(_) | Type::Object(_)) => {
            !is_strict && theirs.parts().all(|part| allows((element, part)))
        }
        (Type::Object(own), Type::Object(other)) => {
            let mut fields = own.fields.iter();
            own.fields.len() == other.fields.len()
                && fields
                    .all(|field| other.field(field.name.trim()).is_some_and(|other| allows((&field.ty, &other.ty))))
        }
        _ => {
            std::mem::discriminant(ours) == std::mem::discriminant(theirs)
                && ours.parts().count() == theirs.parts().count()
                && ours.parts().zip(theirs.parts()).all(allows)
        }
    }
}

impl Printed {
    fn is_constant(&self) -> bool {
        match self {
            Printed::Unknown | Printed::Sensitive => false,
            Printed::Parts(parts) => parts.iter().all(|(_, part)| part.is_constant()),
            _ => true,
        }
    }

    /// The deepest parts that both have.
    fn paired<'a>(&'a self, ours: &'a Value) -> Vec<(&'a Printed, &'a Value)> {
        let (Printed::Parts(parts), true) = (self, ours.is_known()) else { return vec![(self, ours)] };
        let pair = |(at, (key, part)): (usize, &'a (Name, Printed))| {
            Some(part.paired(ours.elements().map_or(ours.get(key), |all| all.get(at))?))
        };
        parts.iter().enumerate().filter_map(pair).flatten().collect()
    }

    fn is_allowed_by(&self, ours: &Value, is_strict: bool) -> bool {
        match (self, &ours.data) {
            // The console does not tell whether an unknown is sensitive.
            (Printed::Unknown, data) => !is_strict || matches!(data, Data::Unknown(_)),
            // A known value that lacked the mark would show in a hover.
            (Printed::Sensitive, data) => ours.deep_marks().sensitive || matches!(data, Data::Unknown(_) | Data::Null),
            _ if ours.marks.sensitive => false,
            (_, Data::Unknown(_)) | (Printed::Null, Data::Null) => true,
            (Printed::String(theirs), Data::String(ours)) => theirs == ours,
            (Printed::Word(theirs), Data::Bool(ours)) => *theirs == ours.to_string(),
            (Printed::Word(theirs), Data::Number(ours)) => *theirs == ours.to_string(),
            (Printed::Parts(theirs), Data::Elements(ours)) => {
                theirs.len() == ours.len()
                    && theirs.iter().zip(ours.iter()).all(|((_, it), ours)| it.is_allowed_by(ours, is_strict))
            }
            (Printed::Parts(theirs), Data::Entries(entries)) => {
                theirs.len() == entries.len()
                    && theirs
                        .iter()
                        .all(|(key, it)| ours.get(key).is_some_and(|ours| it.is_allowed_by(ours, is_strict)))
            }
            _ => false,
        }
    }
}
