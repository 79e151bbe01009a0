//! Standard output and error: colour, closed pipes, progress, and text that is safe to show.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use annotate_snippets::renderer::{AnsiColor, Style};
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub use crate::diagnostic::wording::{is_disruptive, one_line, printable};
use crate::workspace::Error;

pub fn has_colour() -> bool {
    static COLOUR: LazyLock<bool> = LazyLock::new(|| AutoStream::choice(&io::stdout()) != ColorChoice::Never);
    *COLOUR
}

/// `style`, if standard output takes colour.
pub fn style(style: Style) -> Style {
    if has_colour() { style } else { Style::new() }
}

/// Writes to standard output. A reader that has left, as `head` does, is no failure and changes no exit status.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    // Without colour the bytes pass untouched: an `AutoStream` would strip a file's own control characters.
    let stdout = io::stdout().lock();
    let stream: Box<dyn Write> = if has_colour() { Box::new(AutoStream::always(stdout)) } else { Box::new(stdout) };
    let mut out = BufWriter::new(stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn note(text: impl std::fmt::Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn complain(error: &Error) {
    let red = AnsiColor::BrightRed.on_default().bold();
    note(format_args!("{red}error{red:#}: {}", one_line(&error.0)));
}

/// Relative to the working folder if the path lies in it, else absolute.
pub fn file_name(path: &Path) -> String {
    static WORKING_FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| dunce::canonicalize(".").ok());
    match WORKING_FOLDER.as_ref().and_then(|folder| path.strip_prefix(folder).ok()) {
        Some(inside) if inside.as_os_str().is_empty() => ".".into(),
        inside => inside.unwrap_or(path).to_string_lossy().into_owned(),
    }
}

/// A bar on standard error. It appears only on a terminal, once the job proves long, and is wiped when dropped.
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Progress {
    const PATIENCE: Duration = Duration::from_millis(250);

    pub fn new(modules: usize) -> Self {
        let style = ProgressStyle::with_template("Checking [{bar:30}] {pos}/{len} modules");
        let bar = ProgressBar::with_draw_target(Some(modules as u64), ProgressDrawTarget::hidden());
        bar.set_style(style.expect("the template is valid").progress_chars("=> "));
        Self { bar, started: Instant::now() }
    }

    pub fn advance(&self) {
        if self.started.elapsed() > Self::PATIENCE && self.bar.is_hidden() {
            // This target stays hidden if standard error is no terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_visible() {
        assert_eq!(printable("a\u{1b}[2Jb\u{9b}c\u{202e}\rd\r\n\té"), "a␛[2Jb�c�␍d\n\té");
        assert_eq!(one_line("a\nb"), "a␊b");
    }
}
