//! A safe view of libyaml's parser. Parsers of YAML 1.2 reject files that Terraform reads, and the other way round.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use libyaml_rs as sys;

use crate::functions::signature::TextPosition;

pub struct Event {
    pub kind: Kind,
    pub at: TextPosition,
    /// The name that the node is given, or that an alias refers to.
    pub anchor: Option<String>,
    pub tag: Option<String>,
}

pub enum Kind {
    StreamStart,
    DocumentStart,
    Alias,
    Scalar(String, Style),
    Sequence,
    Mapping,
    /// Of a sequence, a mapping or a document.
    End,
    StreamEnd,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Quoted,
    Block,
}

pub struct SyntaxError {
    pub problem: String,
    pub at: TextPosition,
}

impl SyntaxError {
    /// Unlike libyaml, Terraform takes `[a:]` and `"\'"`.
    pub fn is_disputed(&self, text: &str) -> bool {
        self.problem == "found unexpected ':'"
            || self.problem == "found unknown escape character" && text.contains("\\'")
    }
}

pub struct Parser<'a> {
    /// It points to itself, so it is only ever reached through this pointer.
    raw: *mut sys::yaml_parser_t,
    text: &'a str,
    owns: PhantomData<sys::yaml_parser_t>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Parser<'a> {
        let raw = Box::into_raw(Box::<sys::yaml_parser_t>::new_uninit()).cast::<sys::yaml_parser_t>();
        // SAFETY: `raw` has room for a parser, which the first call fills in, and `text` outlives the parser.
        unsafe {
            assert!(sys::yaml_parser_initialize(raw).ok, "libyaml aborts where it cannot allocate");
            sys::yaml_parser_set_input_string(raw, text.as_ptr(), text.len() as u64);
        }
        Parser { raw, text, owns: PhantomData }
    }

    pub fn next(&mut self) -> Result<Event, SyntaxError> {
        let mut raw = MaybeUninit::<sys::yaml_event_t>::uninit();
        // SAFETY: the parser is initialised. On success so is the event, which is copied before it is freed.
        unsafe {
            if !sys::yaml_parser_parse(self.raw, raw.as_mut_ptr()).ok {
                return Err(self.error());
            }
            let event = copied(raw.assume_init_ref());
            sys::yaml_event_delete(raw.as_mut_ptr());
            Ok(event)
        }
    }

    fn error(&self) -> SyntaxError {
        // SAFETY: the parser is initialised, and its problem is null or a static C string.
        let (parser, problem) = unsafe { (&*self.raw, text_at((&*self.raw).problem.cast()).unwrap_or_default()) };
        // What is never finished is found far from where it starts.
        let is_unfinished = problem.contains("could not find expected") || problem.contains("unexpected end of stream");
        let at = match parser.error {
            sys::YAML_READER_ERROR => TextPosition::of(self.text, parser.problem_offset as usize),
            _ if is_unfinished => position(parser.context_mark),
            _ => position(parser.problem_mark),
        };
        // A last line with no line break is counted as if it had one.
        SyntaxError { problem, at: at.min(TextPosition::of(self.text, self.text.trim_end().len())) }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: the parser is initialised, came from a `Box`, and is not used again.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<sys::yaml_parser_t>>()));
        }
    }
}

fn position(mark: sys::yaml_mark_t) -> TextPosition {
    TextPosition { line: mark.line as usize + 1, column: mark.column as usize + 1 }
}

/// # Safety
/// The pointer is null, or points to a C string.
unsafe fn text_at(pointer: *const c_char) -> Option<String> {
    // SAFETY: as the caller promises.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}

/// # Safety
/// The event came from the parser, and has not been freed.
unsafe fn copied(event: &sys::yaml_event_t) -> Event {
    let none = std::ptr::null_mut();
    // SAFETY: the event's type names the member of the union that is set, whose pointers are valid until it is freed.
    unsafe {
        let data = &event.data;
        let (kind, anchor, tag) = match event.type_ {
            sys::YAML_STREAM_START_EVENT => (Kind::StreamStart, none, none),
            sys::YAML_DOCUMENT_START_EVENT => (Kind::DocumentStart, none, none),
            sys::YAML_ALIAS_EVENT => (Kind::Alias, data.alias.anchor, none),
            sys::YAML_SCALAR_EVENT => {
                let bytes = std::slice::from_raw_parts(data.scalar.value, data.scalar.length as usize);
                let style = match data.scalar.style {
                    sys::YAML_PLAIN_SCALAR_STYLE => Style::Plain,
                    sys::YAML_LITERAL_SCALAR_STYLE | sys::YAML_FOLDED_SCALAR_STYLE => Style::Block,
                    _ => Style::Quoted,
                };
                (Kind::Scalar(String::from_utf8_lossy(bytes).into_owned(), style), data.scalar.anchor, data.scalar.tag)
            }
            sys::YAML_SEQUENCE_START_EVENT => (Kind::Sequence, data.sequence_start.anchor, data.sequence_start.tag),
            sys::YAML_MAPPING_START_EVENT => (Kind::Mapping, data.mapping_start.anchor, data.mapping_start.tag),
            sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT | sys::YAML_DOCUMENT_END_EVENT => {
                (Kind::End, none, none)
            }
            _ => (Kind::StreamEnd, none, none),
        };
        Event { kind, at: position(event.start_mark), anchor: text_at(anchor.cast()), tag: text_at(tag.cast()) }
    }
}
