//! The text that a completion writes: a snippet with tab stops, or the same shape in plain text.

use crate::rewrite::object_key;
use crate::schema::{BlockSchema, NestedBlock};
use crate::types::Type;

/// How deep required blocks and attributes are filled in.
const DEPTH: usize = 6;

#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub snippets: bool,
    /// That of the cursor's line.
    pub indentation: &'a str,
    pub line_ending: &'a str,
}

pub struct Snippet<'a> {
    style: Style<'a>,
    text: String,
    stops: usize,
    depth: usize,
}

impl<'a> Snippet<'a> {
    pub fn new(style: Style<'a>) -> Self {
        Self { style, text: String::new(), stops: 0, depth: 0 }
    }

    pub fn finish(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        for character in text.chars() {
            if self.style.snippets && matches!(character, '$' | '\\') {
                self.text.push('\\');
            }
            self.text.push(character);
        }
        self
    }

    pub fn stop(&mut self, placeholder: &str) -> &mut Self {
        self.stops += 1;
        match (self.style.snippets, placeholder) {
            (false, _) => self.text.push_str(placeholder),
            (true, "") => self.text.push_str(&format!("${{{}}}", self.stops)),
            (true, _) => {
                let escaped = placeholder.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
                self.text.push_str(&format!("${{{}:{escaped}}}", self.stops));
            }
        }
        self
    }

    /// Editors indent the lines of a snippet, but insert plain text as it is.
    pub fn line(&mut self) -> &mut Self {
        let Style { snippets, indentation, line_ending } = self.style;
        self.text.extend(if snippets { ["\n", ""] } else { [line_ending, indentation] });
        self.text.push_str(&if indentation.starts_with('\t') { "\t" } else { "  " }.repeat(self.depth));
        self
    }

    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) -> &mut Self {
        self.depth += 1;
        write(self.line());
        self.depth -= 1;
        self
    }

    /// Lines in braces.
    pub fn braces(&mut self, write: impl FnOnce(&mut Self)) -> &mut Self {
        self.text("{").indented(write).line().text("}")
    }

    /// A value of the type's shape. `alone` says that the cursor ends up there, so that it needs no placeholder.
    pub fn value(&mut self, ty: &Type, alone: bool) -> &mut Self {
        match ty {
            // A reference is as likely as a text.
            Type::Any | Type::String if alone => self.stop(""),
            Type::Any => self.stop("null"),
            Type::String => self.text("\"").stop("").text("\""),
            Type::Number => self.stop("0"),
            Type::Bool => self.stop("false"),
            Type::Object(object) if self.depth < DEPTH && object.fields.iter().any(|field| !field.optional) => {
                let required = object.fields.iter().filter(|field| !field.optional);
                let fields: Vec<_> = required.map(|field| (object_key(&field.name), &field.ty)).collect();
                self.braces(|snippet| snippet.arguments(&fields))
            }
            _ if ty.is_list_like() => self.text("[").stop("").text("]"),
            _ if self.style.snippets => self.braces(|snippet| _ = snippet.stop("")),
            _ => self.text("{}"),
        }
    }

    fn arguments(&mut self, arguments: &[(String, &Type)]) {
        let width = arguments.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        for (index, (name, ty)) in arguments.iter().enumerate() {
            if index > 0 {
                self.line();
            }
            self.text(&format!("{name:width$} = ")).value(ty, false);
        }
    }

    /// What a body must hold and `is_set` does not, or a stop if that is nothing.
    pub fn required(&mut self, body: &BlockSchema, is_set: &dyn Fn(&str) -> bool) {
        let pending = body.attributes().iter().filter(|it| it.required && !is_set(&it.name));
        let arguments: Vec<_> = pending.map(|it| (it.name.to_string(), &it.ty)).collect();
        self.arguments(&arguments);
        let mut is_empty = arguments.is_empty();
        let has_room = self.depth < DEPTH;
        for block in body.blocks().iter().filter(|it| it.min_items > 0 && has_room && !is_set(&it.name)) {
            if !std::mem::take(&mut is_empty) {
                self.line();
            }
            self.block(block);
        }
        if is_empty {
            self.stop("");
        }
    }

    pub fn block(&mut self, block: &NestedBlock) -> &mut Self {
        self.text(&block.name);
        for label in block.labels {
            // An empty type lets the editor offer every type at once.
            self.text(" \"").stop(if *label == "type" { "" } else { label }).text("\"");
        }
        self.text(" ").braces(|snippet| snippet.block_body(block))
    }

    pub fn block_body(&mut self, block: &NestedBlock) {
        match block.key_value().filter(|pair| !pair.key.required || !pair.value.required) {
            Some(pair) => {
                let is_pair = |name: &str| name == pair.key.name || name == pair.value.name;
                let further = block.body.attributes().iter().filter(|it| it.required && !is_pair(&it.name));
                let all = [pair.key, pair.value].into_iter().chain(further);
                self.arguments(&all.map(|it| (it.name.to_string(), &it.ty)).collect::<Vec<_>>());
            }
            None => self.required(&block.body, &|_| false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Field;

    fn written(snippets: bool, ty: &Type) -> String {
        Snippet::new(Style { snippets, indentation: "\t", line_ending: "\r\n" }).value(ty, true).finish()
    }

    #[test]
    fn a_name_cannot_become_a_tab_stop() {
        let ty = Type::object(vec![Field::new("$1".into(), Type::Number)]);
        assert_eq!(written(true, &ty), "{\n\t\"\\$1\" = ${1:0}\n}");
    }

    #[test]
    fn plain_text_takes_the_indentation_and_line_ending_of_the_file() {
        let ty = Type::object(vec![Field::new("a".into(), Type::String)]);
        assert_eq!(written(false, &ty), "{\r\n\t\ta = \"\"\r\n\t}");
    }
}
