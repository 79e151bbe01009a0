//! A template that `file` reads, so that its placeholders reach the result as they are written.

use std::sync::Arc;

use super::{TemplateFile, TemplateReader};
use crate::analysis::uses::free_uses;
use crate::analysis::{Analysis, Finding, Node, Target};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::functions;
use crate::module::{FileRead, Module};
use crate::syntax::{self, ExprKind, FileKind, SourceFile};

/// How many locals a text is followed through.
const MOST_HOPS: usize = 3;

/// These keep a placeholder in their result, and fill in none.
const PASSING: [&str; 14] = [
    "base64encode",
    "base64gzip",
    "chomp",
    "concat",
    "indent",
    "join",
    "jsondecode",
    "jsonencode",
    "merge",
    "sensitive",
    "templatefile",
    "trimspace",
    "yamldecode",
    "yamlencode",
];

pub fn unrendered(analysis: &Analysis, templates: TemplateReader<'_>) -> Vec<Finding> {
    let (module, is_root) = (&analysis.inputs.module, analysis.inputs.is_root);
    let finding = |read: FileRead<'_>| {
        let path = module.constant_path(read.path, is_root).filter(|path| may_be_template(path))?;
        is_final(analysis, read.file, read.whole.span, MOST_HOPS).then_some(())?;
        let template = templates(&path)?;
        let (name, span) = placeholder(module, &template, analysis.template(&path).is_some())?;
        let summary = format!("`file` does not render a template, so `{name}` stays in the text as a placeholder");
        let diagnostic = Diagnostic::warning(Code::UnrenderedTemplate, read.file.location(read.whole.span), summary)
            .with_detail("Read it with `templatefile`, and pass the values as its second argument.")
            .with_related(template.source.location(span), "the placeholder");
        Some(Finding::from(diagnostic))
    };
    module.files.iter().flat_map(|file| FileRead::all_in(file, "file")).filter_map(finding).collect()
}

/// Code and prose hold `${ }` in their own right.
fn may_be_template(path: &std::path::Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_code = |ending: &str| matches!(ending, "md" | "tf" | "tofu" | "hcl" | "nomad" | "js" | "mjs" | "ts");
    name.ends_with(".tftpl") || FileKind::of(path).is_none() && !name.split('.').skip(1).any(is_code)
}

/// The first that is surely meant for Terraform. `is_rendered` says that another call takes the file for a template.
fn placeholder(module: &Module, file: &TemplateFile, is_rendered: bool) -> Option<(String, Span)> {
    let endings: Vec<&str> = file.path.file_name()?.to_str()?.split('.').skip(1).collect();
    let is_sure = is_rendered || endings.contains(&"tftpl");
    let is_named_so = file.source.errors.is_empty() && endings.iter().any(|it| matches!(*it, "tpl" | "tmpl"));
    let mut foreign = None;
    let mut uses = free_uses(file.template()).into_iter();
    let found = uses.find(|found| {
        let mut is_foreign = || {
            let foreign = foreign.get_or_insert_with(|| file.foreign_sequences(Some(&[])));
            foreign.binary_search_by_key(&found.root_span.start, |opener| opener.end).is_ok()
        };
        is_sure && file.source.errors.is_empty()
            || is_named_so && found.steps.is_empty() && found.root.starts_with(char::is_lowercase) && !is_foreign()
            || found.spelt().is_some_and(|spelt| Node::of(&spelt.target, module).is_some())
    })?;
    let span = found.through(found.spelt().map_or(0, |spelt| spelt.steps));
    Some((file.source.slice(span).split_whitespace().collect(), span))
}

/// Whether the text at a span reaches an argument as it is, with no sign that anything renders it later.
fn is_final(analysis: &Analysis, file: &Arc<SourceFile>, span: Span, hops: usize) -> bool {
    let speaks_of_template = |text: &str| ["templat", "tpl", "tmpl"].iter().any(|it| text.to_lowercase().contains(it));
    let nodes = file.body.ancestors(span);
    let passes = |node: &syntax::Node<'_>| match node {
        syntax::Node::Expr(expr) if expr.span != span => match &expr.kind {
            ExprKind::Call(call) => PASSING.contains(&functions::name_in(call)),
            ExprKind::Object(entries) => !entries
                .iter()
                .any(|entry| entry.value.span.contains(span) && speaks_of_template(file.slice(entry.key.span))),
            ExprKind::Conditional(choice) => !choice.condition.span.contains(span),
            ExprKind::Template(_) | ExprKind::Tuple(_) | ExprKind::Parenthesised(_) => true,
            _ => false,
        },
        syntax::Node::Attribute(attribute) => {
            !speaks_of_template(&attribute.name.name) && attribute.name.name != "triggers"
        }
        _ => true,
    };
    let argument = nodes.iter().find_map(|node| if let syntax::Node::Attribute(it) = node { Some(it) } else { None });
    let (Some(syntax::Node::Block(block)), Some(argument)) = (nodes.first(), argument) else { return false };
    // A file that is copied to a place with such a name is still a template there.
    let copies_template = || {
        let places = ["filename", "file", "key", "destination"].iter().filter_map(|name| block.body.attribute(name));
        places.into_iter().any(|place| speaks_of_template(file.slice(place.value.span)))
    };
    nodes.iter().all(passes)
        && match block.kind.name.as_str() {
            "locals" => {
                let uses = analysis.uses(&Target::Local(argument.name.name.clone()));
                let is_passed_on =
                    |(file, it): &(_, crate::analysis::Reference)| is_final(analysis, file, it.whole, hops - 1);
                hops > 0 && !uses.is_empty() && uses.iter().all(is_passed_on)
            }
            "module" => block.label(0).and_then(|call| analysis.inputs.child(call)).is_some_and(|child| {
                let renders =
                    |text: &str| ["templatestring", "template_file", "replace("].iter().any(|it| text.contains(it));
                child.module.calls.is_empty() && !child.module.files.iter().any(|file| renders(&file.text))
            }),
            "output" => analysis.inputs.is_root,
            "resource" | "data" => !copies_template(),
            _ => false,
        }
}
