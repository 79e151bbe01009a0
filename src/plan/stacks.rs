//! How the plan of a stack differs from that of a root module.

use std::sync::Arc;

use super::Environment;
use crate::analysis::Inputs;
use crate::diagnostic::Code;
use crate::module::written_inputs;
use crate::syntax::SourceFile;

/// An environment for each deployment whose inputs are written out; or one that sets nothing, if there is no deployment.
pub fn deployments(stack: &Inputs) -> Vec<Environment> {
    let files = stack.side_files.iter();
    let blocks: Vec<_> = files.flat_map(|file| file.body.blocks_of("deployment").map(move |it| (file, it))).collect();
    if blocks.is_empty() {
        return vec![Environment { name: None, workspace: None, given: Vec::new(), files: Vec::new() }];
    }
    let environments = blocks.into_iter().filter_map(|(file, block)| {
        let body = written_inputs(block).map(|inputs| inputs.body).filter(|body| !body.damaged)?;
        let values =
            SourceFile { path: file.path.clone(), text: file.text.clone(), body, errors: Vec::new(), ..**file };
        let name = Some(block.label(0)?.to_string());
        Some(Environment { name, workspace: None, given: Vec::new(), files: vec![(Arc::new(values), false)] })
    });
    environments.collect()
}

/// A stack defers what is not known yet, and runs each component apart, so that its paths and secrets are not a root's.
pub fn holds_in_stack(code: Code) -> bool {
    !matches!(code, Code::KnownAfterApply | Code::MissingFile | Code::SensitiveValue | Code::EphemeralValue)
}
