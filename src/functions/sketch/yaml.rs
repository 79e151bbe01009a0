//! YAML with gaps. Only its syntax is judged, so several documents and any tags pass.

use super::{CHOICE, Fault, TURNS, VALUE};
use crate::functions::yaml::syntax_error;

pub fn fault(text: &str, is_cut: bool) -> Option<Fault> {
    // A gap that may hold whole lines decides how all after it is read.
    let is_lead = |it: char| it.is_whitespace() || it == '-' || it == TURNS;
    let is_open = |line: &&str| {
        let rest = line.trim_start_matches(is_lead);
        line.contains(CHOICE) || rest.starts_with(VALUE) && !rest.contains(':')
    };
    let length = text.split_inclusive('\n').take_while(|line| !is_open(line)).map(str::len).sum::<usize>();
    let (is_cut, text) = (is_cut || length < text.len(), &text[..length]);
    let filled = |value: &str| {
        let filled = text.replace(TURNS, "").replace(VALUE, value);
        let (at, problem) = syntax_error(&filled)?;
        let is_unfinished = at.line >= filled.trim_end().lines().count() || problem.contains("end of stream");
        (!is_cut || !is_unfinished).then_some((at, problem))
    };
    let (at, problem) = filled("x")?;
    // A gap at the end of a line may also start what the next lines go on with.
    let holds = |value| filled(value).is_some();
    let start = at.rest_of_line(text).start as usize;
    (!text.contains(VALUE) || holds("") && holds("|") && holds("x:")).then_some((start, problem))
}
