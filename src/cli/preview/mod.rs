//! `tfshape preview`

mod json;
mod text;
mod values;

use clap::ArgMatches;
use rustc_hash::FxHashSet;

use super::arguments::{Format, Preview as Arguments, PreviewFormat};
use super::report::{Entry, Report};
use super::{Status, terminal, trust};
use crate::plan::{Action, Address};
use crate::types::{Name, Value, Why};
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

/// The blocks that may change though their instances are not known.
fn unsure_blocks(preview: &Preview) -> impl Iterator<Item = &Address> {
    let of_any =
        preview.changes.resources.iter().filter(|it| it.address.is_of_any() && it.change.action != Action::NoOp);
    of_any.map(|it| &it.address).chain(&preview.changes.opaque)
}

/// Whether a value is unknown only because tfshape has no provider and no state.
fn is_unknown_offline(value: &Value) -> bool {
    ![Why::NONE, Why::AFTER_APPLY].contains(&value.own_why())
}
