//! What to show for the name or the expression under the pointer.

mod declared;
mod values;

use std::cell::OnceCell;

use super::allowed::Allowed;
use super::markdown::Markdown;
use super::place::{self, Analysed};
use super::wanted::Wanted;
use super::{Document, Hover, Opened, Scenarios, describe, signature, terragrunt};
use crate::analysis::{BoundBody, Target, Variable};
use crate::diagnostic::Span;
use crate::module::ResourceAddress;
use crate::schema::{ResourceKind, language};
use crate::secrets::Secrets;
use crate::syntax::{Attribute, Block, Expr, ExprKind, FileKind, Name, Node};
use crate::types::Type;

/// A longer expression is not repeated before its type.
const LONGEST_NAME: usize = 80;

pub fn hover(document: Document<'_>, offset: u32) -> Option<Hover> {
    let opened = &Opened::of(document)?;
    let analysed = opened.code_at(document, offset)?;
    let nodes = place::nodes_at(analysed.file, offset);
    let (secrets, scenarios) = (Secrets::of(analysed.analysis), &OnceCell::new());
    let mut writer = Writer { document, opened, analysed, offset, secrets, scenarios, page: Markdown::default() };
    let span = match nodes.split_last()? {
        (Node::Block(block), outer) => writer.header(outer, block),
        (Node::Attribute(attribute), _) => writer.argument_name(&nodes, attribute),
        (Node::Expr(_), _) if place::in_type_constraint(&nodes) => None,
        (Node::Expr(_), _) => writer.expression(&nodes),
    };
    let linked = match opened {
        Opened::Unit(reading) => terragrunt::explain(&mut writer.page, document.workspace, *reading, offset),
        _ => None,
    };
    let span = span.or(linked)?;
    let is_literal = |expr: &Expr| matches!(expr.kind, ExprKind::String(_) | ExprKind::Number(_));
    if place::expressions(&nodes).next_back().is_none_or(is_literal) {
        Allowed::at(analysed, document.workspace, &nodes).inspect(|allowed| allowed.describe(&mut writer.page));
    }
    Some(Hover { span, markdown: writer.page.finish() }).filter(|hover| !hover.markdown.is_empty())
}

/// Each method writes the page, and returns the span that it is about.
struct Writer<'a> {
    document: Document<'a>,
    opened: &'a Opened<'a>,
    analysed: Analysed<'a>,
    offset: u32,
    secrets: Secrets<'a>,
    scenarios: &'a OnceCell<Scenarios>,
    page: Markdown,
}

impl Writer<'_> {
    fn header(&mut self, outer: &[Node<'_>], block: &Block) -> Option<Span> {
        let analysis = self.analysed.analysis;
        let word = std::iter::once(&block.kind).chain(&block.labels).rfind(|word| word.span.touches(self.offset))?;
        let around = self.analysed.bound_innermost(outer);
        let index = block.labels.iter().position(|label| label.span == word.span);
        let declares = outer.is_empty() || matches!(outer, [Node::Block(check)] if check.kind.name == "check");
        let resource = ResourceKind::from_keyword(&block.kind.name).filter(|_| declares);
        match (block.kind.name.as_str(), index, resource) {
            ("dynamic", None, _) => describe::block(&mut self.page, language::dynamic()),
            ("dynamic", Some(_), _) | (_, None, _) => self.item(around?, &word.name)?,
            (_, Some(0), Some(kind)) => {
                let provider = self.analysed.bound(block.body.span)?.provider.as_ref()?;
                describe::provider_type(&mut self.page, provider, Some((kind, &word.name)));
            }
            (_, Some(_), Some(kind)) => {
                let address = ResourceAddress { kind, ty: block.labels[0].name.clone(), name: word.name.clone() };
                self.declared(&address.to_string(), &Target::Resource(address), None)?;
            }
            ("provisioner", ..) => describe::block(&mut self.page, language::provisioners().block(&word.name)?),
            ("backend", ..) => describe::block(&mut self.page, language::backends().block(&word.name)?),
            (keyword @ ("mock_resource" | "mock_data" | "list"), Some(0), _) => {
                let kind = match keyword {
                    "mock_resource" => ResourceKind::Managed,
                    "mock_data" => ResourceKind::Data,
                    _ => ResourceKind::List,
                };
                let provider = analysis.inputs.providers.get(word.name.split('_').next()?)?;
                describe::provider_type(&mut self.page, provider, Some((kind, &word.name)));
            }
            _ if !declares => return None,
            ("provider" | "mock_provider", ..) => {
                describe::provider_type(&mut self.page, analysis.inputs.providers.get(block.label(0)?)?, None);
            }
            ("variable", ..) => {
                self.declared(&format!("var.{}", word.name), &Target::Variable(word.name.clone()), None)?
            }
            ("output", ..) => self.declared(&word.name, &Target::Output(word.name.clone()), None)?,
            (keyword @ ("module" | "component"), ..) => {
                self.declared(&format!("{keyword}.{}", word.name), &Target::Call(word.name.clone()), None)?
            }
            _ => return None,
        }
        Some(word.span)
    }

    /// An argument or a block, by the schema of its body; whichever of the two it was written as.
    fn item(&mut self, bound: &BoundBody, name: &str) -> Option<()> {
        match (place::attribute_schema(bound, name), place::block_schema(bound, name)) {
            (Some(attribute), _) => describe::attribute(&mut self.page, attribute),
            (_, Some(block)) => describe::block(&mut self.page, block),
            _ => return None,
        }
        if !bound.language.as_ref().is_some_and(|it| it.attribute(name).is_some() || it.block(name).is_some()) {
            self.provenance(bound);
        }
        Some(())
    }

    fn provenance(&mut self, bound: &BoundBody) {
        if let Some(provider) = &bound.provider {
            describe::provenance(&mut self.page, provider, bound.resource.as_ref().map(|(kind, ty)| (*kind, &**ty)));
        }
    }

    fn argument_name(&mut self, nodes: &[Node<'_>], attribute: &Attribute) -> Option<Span> {
        let name = Some(&attribute.name).filter(|name| name.span.touches(self.offset))?;
        match (place::blocks(nodes).next_back().map(|block| block.kind.name.as_str()), assigned(self.analysed, nodes)) {
            (block, Some(variable)) if !is_default(nodes) => {
                let call = place::blocks(nodes).next().filter(|_| block == Some("module"));
                let child = call.and_then(|call| place::child(self.analysed.analysis, call.label(0)?));
                let module = child.map_or(&self.analysed.analysis.inputs.module, |child| &child.module);
                let is_concealed = self.scenarios().conceal_variable(&module.dir, &name.name);
                describe::variable(&mut self.page, &name.name, variable, is_concealed);
            }
            (Some("locals"), _) if matches!(self.opened, Opened::Unit(_)) => {
                return self.value(nodes, &format!("local.{}", name.name), attribute.value.span).map(|_| name.span);
            }
            (Some("locals"), _) if self.analysed.file.kind.is_code() => {
                let local = Target::Local(name.name.clone());
                return self.declared(&format!("local.{}", name.name), &local, None).map(|()| name.span);
            }
            (Some("required_providers"), _) => {
                describe::provider_type(&mut self.page, self.analysed.analysis.inputs.providers.get(&name.name)?, None);
            }
            _ => self.item(self.analysed.bound_innermost(nodes)?, &name.name)?,
        }
        self.given(&attribute.value);
        Some(name.span)
    }

    fn expression(&mut self, nodes: &[Node<'_>]) -> Option<Span> {
        let mut path = place::expressions(nodes).rev();
        let (expr, parent) = (path.next()?, path.next());
        let outer = &nodes[..nodes.len() - 1];
        match (&expr.kind, parent.map(|parent| (parent, &parent.kind))) {
            (ExprKind::Variable(_), Some((parent, ExprKind::Traversal(base, _)))) if base.span == expr.span => {
                self.traversal(outer, parent)
            }
            (ExprKind::Variable(_) | ExprKind::Traversal(..), _) => self.traversal(nodes, expr),
            (ExprKind::String(key), Some((_, ExprKind::Object(entries))))
                if let Some(entry) = entries.iter().find(|entry| entry.key.span == expr.span) =>
            {
                self.key(outer, key, expr.span, &entry.value).map(|()| expr.span)
            }
            (ExprKind::Call(call), _) if call.name.span.touches(self.offset) => {
                describe::function(&mut self.page, &signature::callee(self.analysed.analysis, &call.name.name)?);
                match self.analysed.tables.value(expr.span) {
                    Some(value) if value.ty == Type::Any => self.evaluated(None, value, expr.span),
                    Some(value) => {
                        self.page.paragraph("This call gives:");
                        self.describe(nodes, "", value, expr.span);
                    }
                    None => {}
                }
                Some(call.name.span)
            }
            _ => self.for_variable(nodes).or_else(|| self.value(nodes, "", expr.span)),
        }
    }

    fn for_variable(&mut self, nodes: &[Node<'_>]) -> Option<Span> {
        let binding = self.analysed.tables.bindings().iter().find(|binding| binding.definition.touches(self.offset))?;
        self.describe(nodes, &binding.name, &binding.value, binding.definition);
        Some(binding.definition)
    }

    /// `nodes` end at the object.
    fn key(&mut self, nodes: &[Node<'_>], key: &Name, key_span: Span, value: &Expr) -> Option<()> {
        // An object may be bound as a body, as `inputs` are.
        if let Some(bound) = self.analysed.bound(place::expressions(nodes).next_back()?.span) {
            // An included file of Terragrunt's may hold inputs for other modules.
            if self.item(bound, key).is_none() {
                return self.value(nodes, key, value.span).map(drop);
            }
            self.given(value);
            return Some(());
        }
        let wanted = Wanted::at(self.analysed, nodes);
        let Some(Wanted { ty: Type::Object(object), schema }) = &wanted else {
            let is_hidden = self.secrets.mask(&self.analysed.file.path).hides(key_span);
            let name = if is_hidden { String::new() } else { crate::rewrite::object_key(key).to_string() };
            return self.value(nodes, &name, value.span).map(drop);
        };
        let field = object.field(key)?;
        match schema.as_ref().and_then(|schema| schema.attribute(key)) {
            Some(attribute) => describe::attribute(&mut self.page, attribute),
            None => {
                describe::typed(&mut self.page, key, &field.ty.without_optional());
                self.page.paragraph(if field.optional { "Optional" } else { "Required" });
            }
        }
        self.analysed.bound_innermost(nodes).inspect(|bound| self.provenance(bound));
        self.given(value);
        Some(())
    }

    /// The traversal up to the step under the pointer, or up to the name that it refers to.
    fn traversal(&mut self, nodes: &[Node<'_>], expr: &Expr) -> Option<Span> {
        let analysed = self.analysed;
        let reference = analysed.reference_starting(expr);
        let steps = place::flat_steps(expr);
        let reached = steps.partition_point(|step| step.span.start <= self.offset);
        let least = match (reference, &expr.kind) {
            (Some(reference), _) => reference.whole.end,
            (None, _) => steps.first().map_or(expr.span.end, |step| step.span.end),
        };
        let span = Span { end: steps[..reached].last().map_or(least, |step| step.span.end.max(least)), ..expr.span };
        let name = Some(analysed.file.slice(span)).filter(|text| text.len() <= LONGEST_NAME && !text.contains('\n'));
        let is_hidden = || self.secrets.mask(&analysed.file.path).hides(span);
        let name = name.filter(|_| expr.as_reference().is_some() && !is_hidden()).unwrap_or_default();
        if let Some(reference) = reference.filter(|reference| reference.whole == span) {
            match &reference.target {
                Target::Binding(definition) if analysed.tables.value(span).is_none() => {
                    self.describe(nodes, name, &analysed.binding(*definition)?.value, span);
                    return Some(span);
                }
                Target::Binding(_) => {}
                target => return self.declared(name, target, Some((nodes, span))).map(|()| span),
            }
        }
        let last = steps[..reached].split_last().and_then(|(last, before)| Some((last.attribute()?, before)));
        let schema = last.and_then(|(last, before)| Some((last, analysed.schema_reached(expr, before)?)));
        self.value(nodes, name, span)?;
        if let Some((last, (bound, schema))) = schema {
            schema.attribute(&last.name).inspect(|attribute| describe::attribute_notes(&mut self.page, attribute));
            self.provenance(bound);
        } else if let Some(Target::ChildOutput { call, name }) =
            last.and_then(|(last, _)| analysed.reference_named(last.span)).map(|reference| &reference.target)
            && let Some(child) = place::child(analysed.analysis, call)
        {
            self.page.description(describe::output_description(child, name));
        }
        Some(span)
    }
}

fn is_default(nodes: &[Node<'_>]) -> bool {
    matches!(nodes, [Node::Block(block), Node::Attribute(it), ..] if block.kind.name == "variable" && it.name.name == "default")
}

/// The variable that the argument among `nodes` gives a value to.
fn assigned<'a>(analysed: Analysed<'a>, nodes: &[Node<'_>]) -> Option<&'a std::sync::Arc<Variable>> {
    let (own, name) = (&analysed.analysis.interface.variables, &place::argument(nodes)?.name.name);
    match place::blocks(nodes).next_back() {
        Some(block) if is_default(nodes) => own.get(block.label(0)?),
        Some(call) if call.kind.name == "module" => {
            place::child(analysed.analysis, call.label(0)?)?.variables.get(name)
        }
        Some(block) if block.kind.name == "variables" && analysed.file.kind == FileKind::Test => own.get(name),
        Some(_) => None,
        None => own.get(name).filter(|_| analysed.file.kind == FileKind::Values),
    }
}
