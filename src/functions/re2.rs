//! Go's regular expressions, which Terraform uses, in the terms of the `regex` crate.
//!
//! The two agree on what matches, but not on all of the syntax: in Go `\d`, `\w`, `\s` and `\b` are ASCII, a brace that
//! starts no count is a literal, and classes neither nest nor intersect.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use crate::limits;
use crate::types::Name;

/// Compiling costs more than all else that a call does, and the same few patterns recur on every keystroke.
const CACHED_PATTERNS: usize = 128;
const COMPILED_BYTES: usize = 1 << 20;

pub(super) struct Pattern {
    translated: String,
    /// The name of each capturing group, if it has one.
    pub groups: Vec<Option<Name>>,
}

pub(super) enum Refusal {
    /// Go rejects it, for this reason.
    Invalid(&'static str),
    /// Whether Go takes it, or what it means there, is not modelled.
    Unsupported,
}

impl Pattern {
    pub fn parse(source: &str) -> Result<Pattern, Refusal> {
        if source.len() > limits::REGEX_BYTES {
            return Err(Refusal::Unsupported);
        }
        let mut translator =
            Translator { rest: source, pattern: Pattern { translated: String::new(), groups: Vec::new() } };
        translator.run()?;
        Ok(translator.pattern)
    }

    /// Nothing if it is not supported, or if it or `text` is too large: finding every match can take quadratic time.
    pub fn compile_for(&self, text: &str) -> Option<Rc<Regex>> {
        if text.len() > limits::REGEX_BYTES || self.groups.len() > limits::REGEX_GROUPS {
            return None;
        }
        thread_local!(static CACHE: RefCell<FxHashMap<String, Option<Rc<Regex>>>> = RefCell::default());
        CACHE.with_borrow_mut(|cache| {
            if cache.len() >= CACHED_PATTERNS && !cache.contains_key(&self.translated) {
                cache.clear();
            }
            let build = || RegexBuilder::new(&self.translated).size_limit(COMPILED_BYTES).build().ok().map(Rc::new);
            cache.entry(self.translated.clone()).or_insert_with(build).clone()
        })
    }
}

struct Translator<'a> {
    rest: &'a str,
    pattern: Pattern,
}

impl Translator<'_> {
    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn emit(&mut self, text: &str) {
        self.pattern.translated.push_str(text);
    }

    fn emit_literal(&mut self, character: char) {
        self.emit(&regex::escape(character.encode_utf8(&mut [0; 4])));
    }

    /// Copies the text up to and with `end`.
    fn copy_through(&mut self, end: &str) -> Result<(), Refusal> {
        let (copied, rest) = self.rest.split_at(self.rest.find(end).ok_or(Refusal::Unsupported)? + end.len());
        self.emit(copied);
        self.rest = rest;
        Ok(())
    }

    fn run(&mut self) -> Result<(), Refusal> {
        let (mut depth, mut can_repeat) = (0_usize, false);
        while let Some(character) = self.next() {
            let repeats = matches!(character, '*' | '+' | '?') || (character == '{' && self.starts_count()?);
            match character {
                _ if repeats && !can_repeat => return Err(Refusal::Invalid("a repetition has nothing to repeat")),
                _ if repeats => self.repetition(character)?,
                '(' => depth += usize::from(self.group()?),
                ')' => {
                    depth = depth.checked_sub(1).ok_or(Refusal::Invalid("a `)` closes nothing"))?;
                    self.emit(")");
                }
                '[' => self.class()?,
                '\\' => self.escape(false)?,
                '.' | '^' | '$' | '|' => self.pattern.translated.push(character),
                _ => self.emit_literal(character),
            }
            can_repeat = !repeats && character != '|' && (character != '(' || self.pattern.translated.ends_with(')'));
        }
        if depth > 0 { Err(Refusal::Invalid("a `(` is never closed")) } else { Ok(()) }
    }

    /// Whether what follows a `{` makes it a count, such as `{2}` or `{1,63}`.
    fn starts_count(&self) -> Result<bool, Refusal> {
        let length = self.rest.find(|character: char| !character.is_ascii_digit() && character != ',');
        let Some(inside) =
            length.filter(|length| self.rest[*length..].starts_with('}')).map(|length| &self.rest[..length])
        else {
            return Ok(false);
        };
        let (least, most) = inside.split_once(',').filter(|(_, most)| !most.is_empty()).unwrap_or_else(|| {
            let least = inside.strip_suffix(',').unwrap_or(inside);
            (least, least)
        });
        let number = |digits: &str| digits.parse::<u64>().ok().filter(|number| number.to_string() == digits);
        match number(least).zip(number(most)) {
            Some((least, most)) if most > 1000 || least > most => {
                Err(Refusal::Invalid("a count is over 1000, or runs backwards"))
            }
            count => Ok(count.is_some()),
        }
    }

    fn repetition(&mut self, operator: char) -> Result<(), Refusal> {
        self.pattern.translated.push(operator);
        if operator == '{' {
            self.copy_through("}")?;
        }
        if self.skip("?") {
            self.emit("?");
        }
        Ok(())
    }

    /// Whether a group is now open: `(?i)` only sets flags.
    fn group(&mut self) -> Result<bool, Refusal> {
        self.emit("(");
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.starts_with(start)) {
            return Err(Refusal::Invalid("look-ahead and look-behind are not supported"));
        }
        if self.skip("?P<") || self.skip("?<") {
            let (name, rest) = self.rest.split_once('>').ok_or(Refusal::Unsupported)?;
            self.pattern.groups.push(Some(name.into()));
            self.emit(&format!("?P<{name}>"));
            self.rest = rest;
        } else if self.skip("?") {
            let end = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']).chars().next();
            let end = end.filter(|end| matches!(end, ':' | ')')).ok_or(Refusal::Unsupported)?;
            self.emit("?");
            self.copy_through(end.encode_utf8(&mut [0; 4]))?;
            return Ok(end == ':');
        } else {
            self.pattern.groups.push(None);
        }
        Ok(true)
    }

    fn class(&mut self) -> Result<(), Refusal> {
        let opening = if self.skip("^") { "[^" } else { "[" };
        self.emit(opening);
        let mut is_first = true;
        while std::mem::take(&mut is_first) || !self.skip("]") {
            if self.rest.starts_with("[:") && self.rest.contains(":]") {
                self.copy_through(":]")?;
                continue;
            }
            let is_set = self
                .rest
                .strip_prefix('\\')
                .is_some_and(|rest| rest.starts_with(['d', 'D', 's', 'S', 'w', 'W', 'p', 'P']));
            self.class_member()?;
            if !is_set && !self.rest.starts_with("-]") && self.skip("-") {
                self.emit("-");
                self.class_member()?;
            }
        }
        self.emit("]");
        Ok(())
    }

    fn class_member(&mut self) -> Result<(), Refusal> {
        match self.next().ok_or(Refusal::Invalid("a `[` is never closed"))? {
            '\\' => self.escape(true)?,
            character => self.emit_literal(character),
        }
        Ok(())
    }

    fn escape(&mut self, is_in_class: bool) -> Result<(), Refusal> {
        match self.next().ok_or(Refusal::Invalid("it ends with a backslash"))? {
            'd' => self.emit("[0-9]"),
            'D' => self.emit("[^0-9]"),
            'w' => self.emit("[0-9A-Za-z_]"),
            'W' => self.emit("[^0-9A-Za-z_]"),
            's' => self.emit(r"[\t\n\f\r ]"),
            'S' => self.emit(r"[^\t\n\f\r ]"),
            'b' if !is_in_class => self.emit(r"(?-u:\b)"),
            letter @ ('A' | 'z' | 'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' | 'p' | 'P') => {
                self.emit(&format!("\\{letter}"));
                if matches!(letter, 'x' | 'p' | 'P') && self.rest.starts_with('{') {
                    self.copy_through("}")?;
                }
            }
            '1'..='9' if !self.rest.starts_with(|next: char| next.is_digit(8)) => {
                return Err(Refusal::Invalid("back-references are not supported"));
            }
            character if character.is_ascii() && !character.is_ascii_alphanumeric() => self.emit_literal(character),
            _ => return Err(Refusal::Unsupported),
        }
        Ok(())
    }
}
