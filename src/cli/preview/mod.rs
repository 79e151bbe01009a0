//! `tfshape preview`

mod json;
mod text;

use clap::ArgMatches;
use rustc_hash::FxHashSet;

use super::arguments::{Format, Preview as Arguments, PreviewFormat};
use super::report::{Entry, Report};
use super::{Status, terminal, trust};
use crate::plan::Outcome;
use crate::types::Name;
use crate::workspace::{Error, Options, Preview, PreviewInputs, Previews, Setting};

pub fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<Status, Error> {
    let options = Options { environment: arguments.env.clone(), ..arguments.sources.options() };
    let (dir, inputs) = (&arguments.dir, inputs(arguments, matches)?);
    let previews = match &arguments.since {
        Some(revision) => Previews::since(revision, dir, &inputs, options)?,
        None => Previews::of(dir, &inputs, options)?,
    };
    trust::note_withheld(previews.batch.providers());
    let mut seen = FxHashSet::default();
    let entries = previews.each.iter().flat_map(|preview| &preview.modules).flat_map(|module| {
        let new = module.diagnostics.iter().filter(|it| seen.insert((it.code, &it.location)));
        Entry::of_module(module, &new.cloned().collect::<Vec<_>>(), Format::Github)
    });
    let report = Report { entries: entries.collect(), ..Report::default() };
    terminal::print(|out| match arguments.format {
        PreviewFormat::Text => text::write(out, &report, &previews, arguments.since.as_deref()),
        PreviewFormat::Json => json::write(out, &report, &previews),
    })?;
    Ok(report.status())
}

/// Of `--var` and `--var-file`, the later on the command line wins.
fn inputs(arguments: &Arguments, matches: &ArgMatches) -> Result<PreviewInputs, Error> {
    let positions = |id: &str| matches.indices_of(id).into_iter().flatten();
    let mut settings: Vec<_> =
        positions("var_files").zip(arguments.var_files.iter().cloned().map(Setting::File)).collect();
    for (position, assignment) in positions("variables").zip(&arguments.variables) {
        // The text is not repeated, since it may be a secret.
        let (name, text) = assignment.split_once('=').ok_or_else(|| Error("`--var` takes NAME=VALUE".into()))?;
        settings.push((position, Setting::Variable { name: Name::new(name.trim()), text: text.to_owned() }));
    }
    settings.sort_by_key(|(position, _)| *position);
    let variables = std::env::vars_os().filter_map(|(name, text)| {
        Some((Name::new(name.to_str()?.strip_prefix("TF_VAR_")?), text.to_string_lossy().into_owned()))
    });
    Ok(PreviewInputs {
        from_environment: variables.collect(),
        settings: settings.into_iter().map(|(_, setting)| setting).collect(),
        workspace: arguments
            .workspace
            .clone()
            .or_else(|| std::env::var("TF_WORKSPACE").ok().filter(|it| !it.is_empty())),
    })
}

fn outcome(preview: &Preview) -> Outcome<'_> {
    Outcome { changes: &preview.changes, unexpanded: &preview.unexpanded }
}
