//! The roots that read another root's outputs from its state. No call ties them to it, so a rename cannot follow.

use std::path::Path;

use crate::analysis::{Analysis, Target};
use crate::diagnostic::Span;
use crate::ide::words::{mentions, position_in};
use crate::ide::{Refusal, Workspace, place};
use crate::syntax::{Block, Expr, ExprKind, Name, SourceFile};

const DATA_SOURCE: &str = "terraform_remote_state";
/// The settings that tell one state of a backend from another.
const PLACES: [&str; 2] = ["key", "prefix"];

/// Refuses the rename of a root's output that the project may read through `terraform_remote_state`.
pub fn check_unread(workspace: &dyn Workspace, owner: &Analysis, target: &Target) -> Result<(), Refusal> {
    let (Target::Output(name), module) = (target, &owner.inputs.module) else { return Ok(()) };
    let is_run_by_unit = || !workspace.units_using(&module.dir).is_empty();
    let Some(output) = module.outputs.get(name).filter(|_| owner.inputs.is_root || is_run_by_unit()) else {
        return Ok(());
    };
    let settings = module.files.iter().flat_map(|file| file.body.blocks_of("terraform"));
    let backend = settings.flat_map(|it| it.body.blocks_of("backend")).last().map(|it| &**it);

    let mut files = workspace.files_mentioning(&output.file.path, DATA_SOURCE);
    files.retain(|file| file.path.parent() != Some(&*module.dir));
    files.sort_by(|one, other| one.path.parent().cmp(&other.path.parent()));
    for of_module in files.chunk_by(|one, next| one.path.parent() == next.path.parent()) {
        let sources = of_module.iter().flat_map(|file| file.body.blocks_of("data"));
        let sources = sources.filter(|it| it.label(0).is_some_and(|ty| ty == DATA_SOURCE) && may_read(it, backend));
        let labels: Vec<&Name> = sources.filter_map(|it| it.label(1)).collect();
        for file in of_module {
            if let Some(span) = read_in(workspace, file, &labels, name) {
                return Err(format!(
                    "`{name}` may be read from this root's state at {}. Change that reader first, and apply it after this root.",
                    position_in(file, span)
                ));
            }
        }
    }
    Ok(())
}

/// False if what is written shows that a data source reads another state than that of a backend.
fn may_read(source: &Block, backend: Option<&Block>) -> bool {
    let Some(backend) = backend else { return true };
    let kind = source.body.attribute("backend").and_then(|it| it.value.as_string());
    let config = match source.body.attribute("config").map(|it| &it.value.kind) {
        Some(ExprKind::Object(entries)) => &entries[..],
        _ => &[],
    };
    let may_agree = |setting: &str| {
        let read = config.iter().find(|it| it.key.as_string().is_some_and(|key| key == setting));
        let written = backend.body.attribute(setting).and_then(|it| it.value.as_string());
        // A workspace puts its name before or after the root's own.
        read.and_then(|it| it.value.as_string()).zip(written).is_none_or(|(read, own)| read.contains(own.as_str()))
    };
    kind.is_none_or(|kind| Some(kind) == backend.label(0)) && PLACES.into_iter().all(may_agree)
}

/// Where a file reads an output of the data sources with some labels, or takes them all in a module that names it.
fn read_in(workspace: &dyn Workspace, file: &SourceFile, labels: &[&Name], output: &Name) -> Option<Span> {
    let (mut named, mut whole) = (None, None);
    file.body.walk(&mut |expr| match output_read(expr, labels) {
        Some(Some(name)) if name == output => named = named.or(Some(expr.span)),
        Some(None) => whole = whole.or(Some(expr.span)),
        _ => {}
    });
    let is_named_in = |dir: &Path| {
        let names = |file: &SourceFile| mentions(file, Span::new(0, file.text.len()), output).next().is_some();
        workspace.analysis(dir).is_some_and(|reader| reader.inputs.module.files.iter().any(|file| names(file)))
    };
    named.or_else(|| whole.filter(|_| file.path.parent().is_some_and(is_named_in)))
}

/// Nothing unless it reads one of the data sources; then the output, if it names one.
fn output_read<'e>(expr: &'e Expr, labels: &[&Name]) -> Option<Option<&'e Name>> {
    expr.as_reference().filter(|(root, _)| *root == "data")?;
    let mut keys = place::flat_steps(expr).into_iter().map(|step| place::step_key(step).map(|(name, _)| name));
    let (ty, label) = (keys.next()??, keys.next()??);
    (ty == DATA_SOURCE && labels.contains(&label))
        .then(|| keys.skip_while(|key| key.is_none_or(|key| key != "outputs")).nth(1).flatten())
}
