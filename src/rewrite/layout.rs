//! Turns rough changes into edits that `terraform fmt` would leave alone, in the indentation and line endings of the file.

use rustc_hash::FxHashMap;

use super::apply::splice;
use super::lines::{after, before, indent_unit, is_blank, line_start, with_line_endings};
use super::window::{self, REACH, Window};
use crate::diagnostic::Span;
use crate::syntax::{self, ExprKind, Node, SourceFile};

#[derive(Clone, Debug)]
pub struct Change {
    pub span: Span,
    pub text: String,
}

/// `changes` are in order. `times_written` tells how many changes of the whole rewrite, in any file, hold a comment.
pub fn lay_out(file: &SourceFile, changes: Vec<Change>, times_written: &dyn Fn(&str) -> usize) -> Option<Vec<Change>> {
    let changes = disjoint(if file.is_json { changes } else { with_blocks_opened(file, changes) })?;
    let changes: Vec<Change> =
        changes.into_iter().map(|Change { span, text }| Change { span, text: with_line_endings(file, text) }).collect();
    if file.is_json {
        return Some(changes);
    }
    let top_level_item = |change: &Change| file.body.items.partition_point(|item| item.span().end < change.span.start);
    let mut groups: Vec<(Vec<Change>, Option<Window>)> = Vec::new();
    let reach = |(group, window): &(Vec<Change>, Option<Window>)| window.as_ref().map_or(cover(group), |it| it.span);
    for group in changes.chunk_by(|a, b| top_level_item(a) == top_level_item(b)) {
        let mut next = match group {
            [only] if let Some(padded) = with_column_kept(file, only) => (vec![padded], None),
            _ => (group.to_vec(), window_for(file, group)),
        };
        while let Some((mut merged, _)) = groups.pop_if(|last| reach(last).end > reach(&next).start) {
            merged.append(&mut next.0);
            let window = window::around(file, cover(&merged));
            next = (merged, Some(window));
        }
        groups.push(next);
    }
    let mut laid_out = Vec::new();
    for (group, window) in groups {
        match window {
            Some(window) => laid_out.extend(lay_out_window(file, &window, group, times_written)?),
            None => laid_out.extend(group),
        }
    }
    Some(laid_out)
}

/// New top-level blocks, in the style of a file. Nothing if they do not parse.
pub fn laid_out(like: &SourceFile, text: &str) -> Option<String> {
    Some(with_line_endings(like, format_lines(like, &window::empty_at(0), text)?.concat()))
}

fn cover(changes: &[Change]) -> Span {
    changes.iter().map(|change| change.span).reduce(Span::cover).unwrap_or_default()
}

/// Joins deletions that overlap. Nothing if other changes do.
fn disjoint(changes: Vec<Change>) -> Option<Vec<Change>> {
    let mut result: Vec<Change> = Vec::with_capacity(changes.len());
    for change in changes {
        match result.last_mut().filter(|last| last.span.end > change.span.start) {
            None => result.push(change),
            Some(last) if last.text.is_empty() && change.text.is_empty() => last.span = last.span.cover(change.span),
            Some(_) => return None,
        }
    }
    Some(result)
}

/// A one-line block holds one argument and nothing else, so it is opened to take more.
fn with_blocks_opened(file: &SourceFile, changes: Vec<Change>) -> Vec<Change> {
    let one_line_body = |change: &Change| {
        let body = file.body.ancestors(change.span).into_iter().rev().find_map(|node| match node {
            Node::Block(block) if block.body.span.start < change.span.start => Some(&block.body),
            _ => None,
        })?;
        let item = body.items.first()?.span();
        let is_one_line = !file.text[body.span.start as usize..item.start as usize].contains('\n');
        let outgrows = change.text.contains('\n') || (change.span == item && !change.text.is_empty());
        (is_one_line && outgrows && file.slice(body.span).ends_with('}') && change.span.end < body.span.end)
            .then_some(body.span)
    };
    let mut bodies: Vec<Span> = changes.iter().filter_map(one_line_body).collect();
    bodies.dedup();
    let line_break = |at: u32| Change { span: Span::empty(at), text: "\n".into() };
    let openings = bodies.iter().map(|body| line_break(body.start + 1));
    let mut changes: Vec<Change> =
        openings.chain(changes).chain(bodies.iter().map(|body| line_break(body.end - 1))).collect();
    changes.sort_by_key(|change| change.span);
    changes
}

/// A new name for an argument, if its `=` can stay where it is. However long the aligned run, it need not be read then.
fn with_column_kept(file: &SourceFile, Change { span, text }: &Change) -> Option<Change> {
    let rest = &file.text[span.end as usize..];
    let value = rest.trim_start_matches(' ');
    let padding = rest.len() - value.len();
    let is_name = |name: &str| name.is_ascii() && syntax::is_identifier(name);
    let width = span.len() + padding;
    // The widest name of a run has one space after it, and sets the column.
    let fits = text.len() < width && (padding > 1 || text.len() == span.len());
    let is_argument = || value.starts_with("= ") && is_blank(before(&file.text, span.start));
    (fits && is_name(text) && is_name(file.slice(*span)) && is_argument()).then(|| {
        let spaces = " ".repeat(width - text.len());
        match text.len() == span.len() {
            true => Change { span: *span, text: text.clone() },
            false => Change { span: Span { end: span.start + width as u32, ..*span }, text: format!("{text}{spaces}") },
        }
    })
}

/// Nothing where the changes are right as they are, or a window would cost far more than they do.
fn window_for(file: &SourceFile, changes: &[Change]) -> Option<Window> {
    let changed = cover(changes);
    if let [only] = changes
        && is_new_paragraph(file, only)
    {
        return Some(window::empty_at(changed.start));
    }
    let may_hold_comment = |text: &str| text.contains('#') || text.contains("//") || text.contains("/*");
    let stays_in_line = !file.slice(changed).contains('\n') && changes.iter().all(|change| !change.text.contains('\n'));
    let near = &file.text[changed.end as usize..file.text.floor_char_boundary(changed.end as usize + REACH)];
    let rest_of_line = near.split_once('\n').map_or(near, |(line, _)| line);
    let moves_nothing_aligned = !rest_of_line.contains('=') && !may_hold_comment(rest_of_line);
    let is_harmless = stays_in_line && !may_hold_comment(file.slice(changed));
    if is_harmless && (rest_of_line.len() + 4 > REACH || moves_nothing_aligned && !file.slice(changed).contains('=')) {
        return None;
    }
    let window = window::around(file, changed);
    (!is_harmless || window.span.len() <= changed.len() + 4 * REACH).then_some(window)
}

/// Whether a change adds top-level blocks with a blank line between them and a neighbour, which may be of any size.
fn is_new_paragraph(file: &SourceFile, Change { span, text }: &Change) -> bool {
    let is_between_items = || {
        let next = file.body.items.partition_point(|item| item.span().end <= span.start);
        file.body.items.get(next).is_none_or(|item| span.start <= item.span().start)
    };
    let is_apart = || {
        let text = text.replace('\r', "");
        (text.starts_with("\n\n") && is_blank(after(&file.text, span.start)))
            || (text.ends_with("\n\n") && line_start(&file.text, span.start) == span.start)
    };
    span.is_empty() && text.trim_end().ends_with('}') && is_between_items() && is_apart()
}

fn lay_out_window(
    file: &SourceFile,
    window: &Window,
    mut changes: Vec<Change>,
    times_written: &dyn Fn(&str) -> usize,
) -> Option<Vec<Change>> {
    let old = file.slice(window.span);
    let stays_in_line = |change: &Change| !change.text.contains('\n') && !file.slice(change.span).contains('\n');
    let changed = |changes: &[Change]| splice(&file.text, window.span, changes.iter().map(|it| (it.span, &it.text)));
    let is_written_elsewhere =
        |comment: &str| times_written(comment) > changes.iter().filter(|change| change.text.contains(comment)).count();
    let lost: String = lost_comments(old, &changed(&changes))
        .into_iter()
        .filter(|comment| !is_written_elsewhere(comment))
        .map(|comment| format!("{comment}\n"))
        .collect();
    if !lost.is_empty() {
        changes.insert(0, Change { span: Span::empty(window.first_touched_line), text: with_line_endings(file, lost) });
    }
    let Some(old_formatted) = format_lines(file, window, old) else {
        // The lines were broken before, so only the plainest change is trusted.
        return changes.iter().all(stays_in_line).then_some(changes);
    };
    let was_formatted = window.is_whole_run && old_formatted.concat() == old;
    let rough = changed(&changes);
    let formatted = format_lines(file, window, &rough)?;
    let new = match was_formatted {
        true => formatted.concat(),
        false if changes.iter().all(stays_in_line) => return Some(changes),
        false => only_on_changed_lines(file, window, &changes, &rough, &formatted),
    };
    Some(vec![narrowed(window.span, old, &new, cover(&changes))])
}

fn lost_comments<'a>(old: &'a str, new: &str) -> Vec<&'a str> {
    let mut kept: FxHashMap<&str, usize> = FxHashMap::default();
    for comment in syntax::comments(new) {
        *kept.entry(new[comment.range()].trim_end()).or_default() += 1;
    }
    let mut lost: Vec<&str> =
        syntax::comments(old).into_iter().map(|comment| old[comment.range()].trim_end()).collect();
    lost.retain(|comment| kept.get_mut(*comment).filter(|count| **count > 0).map(|count| *count -= 1).is_none());
    // Two comments that came to share a line read as one.
    let joined: Vec<&str> = kept.into_iter().filter(|(_, count)| *count > 0).map(|(comment, _)| comment).collect();
    lost.retain(|comment| !joined.iter().any(|both| both.len() > comment.len() && both.contains(comment)));
    lost
}

/// Each line of `text` as it should stand in the window. Nothing if it does not parse there.
fn format_lines(file: &SourceFile, window: &Window, text: &str) -> Option<Vec<String>> {
    let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let snippet = format!("{}{text}{line_break}{}", window.opening, window.closing);
    let verbatim = verbatim_spans(file, &snippet)?;
    let formatted = syntax::format_layout(&snippet)?;
    let unit = indent_unit(file);
    let mut offset = window.opening.len() as u32;
    let lines = text.split_inclusive('\n').zip(formatted.lines().skip(1)).map(|(line, formatted)| {
        let enclosing = verbatim[..verbatim.partition_point(|span| span.start < offset)].last();
        let is_verbatim = enclosing.is_some_and(|span| offset < span.end);
        offset += line.len() as u32;
        let ending = &line[line.trim_end_matches(['\r', '\n']).len()..];
        let content = formatted.trim_start_matches(' ');
        let depth = ((formatted.len() - content.len()) / 2).saturating_sub(1);
        match content {
            _ if is_verbatim => line.to_owned(),
            "" => ending.to_owned(),
            _ => format!("{}{}{content}{ending}", window.indent, unit.repeat(depth)),
        }
    });
    Some(lines.collect())
}

/// The heredocs and comments of a text, in order and not nested. Nothing if it does not parse.
fn verbatim_spans(file: &SourceFile, text: &str) -> Option<Vec<Span>> {
    let parsed = SourceFile::parse(file.path.clone(), text.into());
    let mut spans = syntax::comments(text);
    parsed.body.walk(&mut |expr| {
        if matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_)) && parsed.slice(expr.span).starts_with("<<")
        {
            spans.push(expr.span);
        }
    });
    spans.sort();
    spans.dedup_by(|inner, outer| outer.contains(*inner));
    parsed.errors.is_empty().then_some(spans)
}

/// Lines that were not formatted before stay as they are, unless a change wrote on them.
fn only_on_changed_lines(
    file: &SourceFile,
    window: &Window,
    changes: &[Change],
    rough: &str,
    formatted: &[String],
) -> String {
    let mut shift = -i64::from(window.span.start);
    let mut written = Vec::new();
    for Change { span, text } in changes {
        let start = (i64::from(span.start) + shift) as usize;
        let pushes_text_along = line_start(&file.text, span.end) != span.end;
        written.push(Span::new(start, start + text.len() + usize::from(pushes_text_along)));
        shift += text.len() as i64 - span.len() as i64;
    }
    let mut offset = 0;
    let lines = rough.split_inclusive('\n').zip(formatted).map(|(line, formatted)| {
        let span = Span::new(offset, offset + line.len());
        offset += line.len();
        let next = written.get(written.partition_point(|written| written.end <= span.start));
        if next.is_some_and(|written| written.overlaps(span)) { formatted.as_str() } else { line }
    });
    lines.collect()
}

/// One change from `old` to `new`. It still covers `changed`, so that fixes which meet are seen to overlap.
fn narrowed(span: Span, old: &str, new: &str, changed: Span) -> Change {
    let is_boundary = |text: &str, at: usize| text.is_char_boundary(at) && !text[..at].ends_with('\r');
    let same = old.bytes().zip(new.bytes()).take(changed.start.saturating_sub(span.start) as usize);
    let most = same.take_while(|(a, b)| a == b).count();
    let prefix = (0..=most).rev().find(|&at| is_boundary(old, at) && is_boundary(new, at)).unwrap_or(0);
    let (old, new) = (&old[prefix..], &new[prefix..]);
    let same = old.bytes().rev().zip(new.bytes().rev()).take((span.end - changed.end) as usize);
    let most = same.take_while(|(a, b)| a == b).count();
    let fits = |&length: &usize| is_boundary(old, old.len() - length) && is_boundary(new, new.len() - length);
    let suffix = (0..=most).rev().find(fits).unwrap_or(0);
    Change {
        span: Span::new(span.start as usize + prefix, span.end as usize - suffix),
        text: new[..new.len() - suffix].to_owned(),
    }
}
