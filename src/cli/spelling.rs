//! What to write in place of a flag that is spelt as Terraform spells it.

use clap::CommandFactory;

use super::arguments::Arguments;

/// `words` are those after the program's name. Nothing if none is such a flag.
pub fn advice(words: &[String]) -> Option<String> {
    let (command, words) = words.split_first()?;
    let program = Arguments::command();
    let command = program.find_subcommand(command)?;
    let takes = |flag: &str| command.get_arguments().any(|argument| argument.get_long() == Some(flag));
    let advise = |word: &String| {
        let flag = word.strip_prefix('-')?;
        // The value is not repeated, since that of `-var` may be a secret.
        let name = flag.split('=').next()?;
        Some(match flag {
            _ if takes(name) => format!("write `--{name}` in place of `-{name}`"),
            "json" if takes("format") => "write `--format json` in place of `-json`".to_owned(),
            "write=false" if takes("check") => "write `--check` in place of `-write=false`".to_owned(),
            "recursive" | "-recursive" => format!("leave out `{word}`, since folders are always searched to any depth"),
            "no-color" => "set `NO_COLOR=1` in place of `-no-color`".to_owned(),
            _ => return None,
        })
    };
    let advice: Vec<String> = words.iter().take_while(|word| *word != "--").filter_map(advise).collect();
    (!advice.is_empty()).then(|| advice.join("; "))
}
