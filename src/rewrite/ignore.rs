//! Silencing one diagnostic with a comment.

use super::{Confidence, Rewrite};
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::syntax::{Node, SourceFile};

/// Writes `# tfshape-ignore: CODE` above the argument or block at fault. Nothing for JSON or a syntax error.
pub fn ignore(file: &SourceFile, diagnostic: &Diagnostic) -> Option<Fix> {
    let code = diagnostic.code;
    let item = file.body.ancestors(diagnostic.location.span).into_iter().rev().find_map(|node| match node {
        Node::Block(block) => Some(block.span),
        Node::Attribute(attribute) => Some(attribute.span),
        Node::Expr(_) => None,
    });
    let item = item.filter(|_| code != Code::Syntax)?;
    let rewrite = Rewrite::of(file).insert(item.start, format!("# tfshape-ignore: {code}\n"));
    rewrite.propose(Confidence::Optional, format!("Ignore `{code}` here")).into_fix()
}
