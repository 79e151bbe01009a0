//! What tfshape makes of expressions, each the value of a local in one module.

use std::path::Path;
use std::sync::Arc;

use super::operands;
use crate::analysis::{self, Inputs, Target};
use crate::diagnostic::{Code, Severity, Span};
use crate::module::Module;
use crate::syntax::SourceFile;
use crate::types::Value;

pub struct Ours {
    pub error: Option<String>,
    /// The failures that we expect of a plan, with their places in the expression.
    pub warnings: Vec<(Span, String)>,
    pub validated: Value,
    pub planned: Value,
}

pub fn evaluate(expressions: &[String]) -> Vec<Ours> {
    let mut text = operands::declarations() + "locals {\n" + &operands::late_locals();
    let mut starts = Vec::new();
    for (number, expression) in expressions.iter().enumerate() {
        text += &format!("  e{number} = ");
        starts.push(text.len() as u32);
        text += &format!("{expression}\n");
    }
    text += "}\n";
    let dir = std::path::absolute("differential").unwrap();
    let file = Arc::new(SourceFile::parse(dir.join("main.tf").into(), text.into()));
    assert_eq!(file.errors.iter().map(|error| file.slice(error.location.span)).collect::<Vec<_>>(), [""; 0]);
    let inputs = Inputs::of(Arc::new(Module::new(dir.into(), vec![file], false)));
    let analysis = analysis::analyse(inputs, &|_: &Path| None);
    let mut all: Vec<Ours> = (0..expressions.len())
        .map(|number| format!("e{number}"))
        .map(|name| Ours {
            error: None,
            warnings: Vec::new(),
            validated: analysis.validated_local(&name).unwrap(),
            planned: analysis.value_of(&Target::Local(name.into())).unwrap(),
        })
        .collect();
    for diagnostic in analysis.findings.iter().map(|finding| &finding.diagnostic) {
        let (span, summary) = (diagnostic.location.span, diagnostic.summary.clone());
        let number = || starts.partition_point(|start| *start <= span.start) - 1;
        match (diagnostic.severity, diagnostic.code) {
            (Severity::Hint, _) | (Severity::Warning, Code::ConstantComparison | Code::Deprecated) => {}
            (Severity::Error, _) => all[number()].error = Some(summary),
            (Severity::Warning, _) => {
                let start = starts[number()];
                all[number()].warnings.push((Span { start: span.start - start, end: span.end - start }, summary));
            }
        }
    }
    all
}
