//! Markdown in which the words of users and providers stay text.

use crate::diagnostic::wording::printable;

/// Builds paragraphs, with no control character but line breaks and tabs.
#[derive(Default)]
pub struct Markdown(String);

impl Markdown {
    /// Adds Markdown of our own. Nothing is added for an empty paragraph.
    pub fn paragraph(&mut self, markdown: &str) -> &mut Self {
        if !markdown.is_empty() {
            if !self.0.is_empty() {
                self.0.push_str("\n\n");
            }
            self.0.push_str(&printable(markdown));
        }
        self
    }

    /// Adds the phrases that are not empty, on one line.
    pub fn facts<S: AsRef<str>>(&mut self, phrases: impl IntoIterator<Item = S>) -> &mut Self {
        let phrases: Vec<S> = phrases.into_iter().collect();
        let shown: Vec<&str> = phrases.iter().map(AsRef::as_ref).filter(|phrase| !phrase.is_empty()).collect();
        self.paragraph(&shown.join(" · "))
    }

    /// Adds someone else's description.
    pub fn description(&mut self, description: &str) -> &mut Self {
        let lines: Vec<String> = description.trim().lines().map(|line| prose(line.trim())).collect();
        self.paragraph(&lines.join("\n"))
    }

    pub fn hcl(&mut self, source: &str) -> &mut Self {
        let fence = "`".repeat(longest_backtick_run(source).max(2) + 1);
        self.paragraph(&format!("{fence}hcl\n{source}\n{fence}"))
    }

    pub fn finish(&mut self) -> String {
        std::mem::take(&mut self.0)
    }
}

pub fn code(text: &str) -> String {
    let text = text.replace(['\r', '\n'], " ");
    match longest_backtick_run(&text) {
        0 => format!("`{text}`"),
        run => format!("{0} {text} {0}", "`".repeat(run + 1)),
    }
}

/// `label` is our own text.
pub fn link(label: &str, url: &str) -> String {
    let mut target = String::new();
    for byte in url.bytes() {
        match byte.is_ascii_alphanumeric() || b":/.-_~#%?=&+".contains(&byte) {
            true => target.push(byte.into()),
            false => target.push_str(&format!("%{byte:02X}")),
        }
    }
    format!("[{label}]({target})")
}

/// Escapes one line. Names in single backticks stay code, since descriptions are full of them.
pub fn prose(line: &str) -> String {
    let pieces: Vec<&str> = line.split('`').collect();
    let keeps_code = pieces.len() % 2 == 1 && !line.contains("``");
    let mut escaped = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        if index > 0 {
            escaped.push_str(if keeps_code { "`" } else { "\\`" });
        }
        if keeps_code && index % 2 == 1 {
            escaped.push_str(piece);
            continue;
        }
        for (at, character) in piece.char_indices() {
            let starts_block = index == 0 && at == 0 && "#-+=".contains(character);
            let in_word = |text: Option<char>| text.is_some_and(char::is_alphanumeric);
            let emphasises = character == '_'
                && !(in_word(piece[..at].chars().next_back()) && in_word(piece[at + 1..].chars().next()));
            if starts_block || emphasises || "\\*[]<>&~|".contains(character) {
                escaped.push('\\');
            }
            escaped.push(if character == '\r' { ' ' } else { character });
        }
    }
    escaped
}

/// A page without its fences and escapes, for an editor that shows no Markdown.
pub fn as_plain_text(page: &str) -> String {
    let (mut lines, mut fence) = (Vec::new(), None);
    for line in page.lines() {
        match (fence, line.strip_suffix("hcl").filter(|start| start.starts_with("```"))) {
            (Some(open), _) if line == open => fence = None,
            (Some(_), _) => lines.push(line.to_owned()),
            (None, Some(opening)) => fence = Some(opening),
            (None, None) => lines.push(unescaped(line)),
        }
    }
    lines.join("\n")
}

fn unescaped(line: &str) -> String {
    let (mut text, mut in_code, mut characters) = (String::new(), false, line.chars());
    while let Some(character) = characters.next() {
        in_code ^= character == '`';
        text.extend(if character == '\\' && !in_code { characters.next() } else { Some(character) });
    }
    text
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descriptions_cannot_make_links_images_or_html() {
        assert_eq!(prose("![x](http://a) <b>*c*"), r"!\[x\](http://a) \<b\>\*c\*");
        assert_eq!(prose("# Sets `a[0]` of my_name, _now_"), r"\# Sets `a[0]` of my_name, \_now\_");
        assert_eq!(prose("a ` [b]"), r"a \` \[b\]");
        assert_eq!(prose("``` [b] `"), r"\`\`\` \[b\] \`");
    }

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(code("a`b\nc"), "`` a`b c ``");
        assert_eq!(Markdown::default().hcl("\"```\"").finish(), "````hcl\n\"```\"\n````");
    }

    #[test]
    fn plain_text_is_what_was_written() {
        let (source, description) = ("a\n```\n\\b", r"Use _x_ <a> \ or `\d`");
        let page = Markdown::default().hcl(source).description(description).finish();
        assert_eq!(as_plain_text(&page), format!("{source}\n\n{description}"));
    }

    #[test]
    fn a_link_ends_where_its_address_does() {
        assert_eq!(link("Docs", "https://a/b) [c"), "[Docs](https://a/b%29%20%5Bc)");
    }
}
