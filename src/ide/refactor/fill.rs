//! Writing the required inputs that a module call lacks.

use crate::diagnostic::Span;
use crate::ide::place::{self, Analysed};
use crate::ide::{Refactoring, RefactoringKind};
use crate::rewrite::{Rewrite, placeholder};

pub fn required_inputs(analysed: Analysed<'_>, selection: Span) -> Option<Refactoring> {
    let nodes = analysed.file.body.ancestors(Span::empty(selection.start));
    let block = place::blocks(&nodes).next().filter(|block| block.kind.name == "module" && !block.body.damaged)?;
    let name = block.label(0)?;
    let (call, child) = (analysed.analysis.inputs.module.calls.get(name)?, place::child(analysed.analysis, name)?);
    // In the order in which the module declares them.
    let inputs = child.module.variables.keys().filter_map(|name| child.variables.get_key_value(name));
    let missing = inputs.filter(|(name, variable)| variable.default.is_none() && call.attribute(name).is_none());
    let lines: Vec<String> =
        missing.map(|(name, variable)| format!("{name} = {}", placeholder(&variable.ty))).collect();
    if lines.is_empty() {
        return None;
    }
    let edits = Rewrite::of(analysed.file).add_arguments(&block.body, &lines.join("\n")).edits()?;
    Some(Refactoring {
        title: format!("Fill in the required inputs of `module.{name}`"),
        kind: RefactoringKind::Rewrite,
        edits,
    })
}
