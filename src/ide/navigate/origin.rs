//! Where an object's attribute comes from: a key of a literal, a field of a type constraint, or an argument.

use crate::analysis::{Analysis, Target};
use crate::diagnostic::Span;
use crate::functions;
use crate::ide::place::{self, Analysed};
use crate::ide::wanted::passes_arguments_on;
use crate::ide::{Definition, Workspace, template};
use crate::module::Module;
use crate::syntax::{Body, Expr, ExprKind, FileKind, Name, Node, SourceFile, StepKind, TemplatePart, TemplatePartKind};

/// How many expressions one search may visit. Locals may form a cycle.
const FUEL: usize = 500;

/// The way into a value: a key, or nothing for any element.
type Route<'a> = [Option<&'a str>];

/// The name of an attribute or key that a cursor is on.
pub fn key_at(file: &SourceFile, offset: u32) -> Option<(&Name, Span)> {
    let nodes = place::nodes_at(file, offset);
    place::expressions(&nodes).rev().take(2).flat_map(keys_of).find(|(_, span)| span.touches(offset))
}

/// The keys that an expression itself reads or writes.
pub fn keys_of(expr: &Expr) -> Vec<(&Name, Span)> {
    match &expr.kind {
        ExprKind::Object(entries) => entries.iter().filter_map(|it| Some((it.key.as_string()?, it.key.span))).collect(),
        _ => place::flat_steps(expr).into_iter().filter_map(place::step_key).collect(),
    }
}

/// The definitions of the key with this span, in order. A key of a literal that no type constrains is its own.
pub fn origins(workspace: &dyn Workspace, analysed: Analysed<'_>, key: Span) -> Vec<Definition> {
    let mut search = Search { workspace, fuel: FUEL, found: Vec::new() };
    let nodes = analysed.file.body.ancestors(key);
    let owner = place::expressions(&nodes).rev().find(|expr| keys_of(expr).iter().any(|(_, span)| *span == key));
    match owner.map(|owner| (owner, &owner.kind)) {
        Some((owner, ExprKind::Traversal(..))) => search.in_traversal(analysed, owner, key.end, &[]),
        Some(_) => {
            search.in_constraint_of_literal(analysed, &nodes, key);
            if search.found.is_empty() {
                search.found.push(Definition { name: analysed.file.location(key), whole: key });
            }
        }
        None => {}
    }
    search.found.sort_by(|a, b| a.name.cmp(&b.name));
    search.found.dedup_by(|a, b| a.name == b.name);
    search.found
}

/// Where the value of an expression gets a key.
pub fn of_key(workspace: &dyn Workspace, analysed: Analysed<'_>, expr: &Expr, key: &str) -> Vec<Definition> {
    let mut search = Search { workspace, fuel: FUEL, found: Vec::new() };
    search.in_value(analysed, expr, &[Some(key)]);
    search.found
}

struct Search<'a> {
    workspace: &'a dyn Workspace,
    fuel: usize,
    found: Vec<Definition>,
}

impl Search<'_> {
    fn in_value(&mut self, analysed: Analysed<'_>, expr: &Expr, route: &Route<'_>) {
        let (Some(fuel), Some((first, rest))) = (self.fuel.checked_sub(1), route.split_first()) else { return };
        self.fuel = fuel;
        let expr = expr.unwrapped();
        match &expr.kind {
            ExprKind::Object(entries) => {
                for entry in entries {
                    let key = entry.key.as_string().map(Name::as_str);
                    match (first, key) {
                        (Some(_), Some(_)) if *first != key => {}
                        (Some(_), Some(_)) if rest.is_empty() => {
                            self.define(analysed.file, entry.key.span, entry.value.span)
                        }
                        _ => self.in_value(analysed, &entry.value, rest),
                    }
                }
            }
            ExprKind::Tuple(elements) => elements.iter().for_each(|element| self.in_value(analysed, element, rest)),
            ExprKind::For(each) => {
                self.in_value(analysed, &each.value, rest.get(usize::from(each.grouped)..).unwrap_or(&[]))
            }
            ExprKind::Conditional(choice) => {
                self.in_value(analysed, &choice.when_true, route);
                self.in_value(analysed, &choice.when_false, route);
            }
            ExprKind::Call(call) => match (functions::name_in(call), call.arguments.first()) {
                ("one" | "element" | "lookup", Some(collection)) => {
                    let key = call.arguments.get(1).and_then(Expr::as_string).map(Name::as_str);
                    self.in_value(analysed, collection, &[&[key], route].concat());
                }
                ("flatten", Some(lists)) => {
                    self.in_value(analysed, lists, route);
                    self.in_value(analysed, lists, &[&[None], route].concat());
                }
                (name, _) if name == "values" || passes_arguments_on(name) => {
                    call.arguments.iter().for_each(|argument| self.in_value(analysed, argument, route));
                }
                _ => {}
            },
            ExprKind::Variable(_) | ExprKind::Traversal(..) => self.in_traversal(analysed, expr, expr.span.end, route),
            _ => {}
        }
    }

    /// Searches the value of the traversal up to `end`.
    fn in_traversal(&mut self, analysed: Analysed<'_>, expr: &Expr, end: u32, route: &Route<'_>) {
        let reference = analysed.reference_starting(expr);
        let start = reference.map_or(0, |reference| reference.whole.end);
        let (mut whole, mut route) = (Vec::new(), route);
        for step in place::flat_steps(expr).into_iter().filter(|step| (start..end).contains(&step.span.start)) {
            whole.push(place::step_key(step).map(|(name, _)| name.as_str()));
            if matches!(step.kind, StepKind::Splat { .. }) {
                // The splat's own element is the one that the route asks for.
                route = route.get(1..).unwrap_or(route);
            }
        }
        whole.extend(route);
        match (reference, &expr.kind) {
            (Some(reference), _) => self.in_target(analysed, &reference.target, &whole),
            (None, _) if let Some(binding) = analysed.implied_binding(expr) => {
                self.in_binding(analysed, binding.definition, &whole);
            }
            (None, ExprKind::Traversal(base, _)) if base.as_variable().is_none() => {
                self.in_value(analysed, base, &whole)
            }
            _ => {}
        }
    }

    fn in_target(&mut self, analysed: Analysed<'_>, target: &Target, route: &Route<'_>) {
        let (analysis, module) = (analysed.analysis, &analysed.analysis.inputs.module);
        let past_instance = |declaration: &crate::module::Declaration| {
            route.get(usize::from(declaration.repetition() != crate::module::Repetition::Single)..)
        };
        match target {
            Target::Variable(name) => self.in_variable(module, name, route),
            Target::Local(name) => {
                if let Some(local) = module.locals.get(name) {
                    self.in_file(analysis, &local.file, &local.node.value, route);
                }
            }
            Target::Resource(address) => {
                if let Some((resource, route)) =
                    module.resources.get(address).and_then(|it| Some((it, past_instance(it)?)))
                {
                    self.in_body(analysis, &resource.file, &resource.block.body, route);
                }
            }
            Target::Call(call) => {
                if let Some([Some(output), rest @ ..]) = module.calls.get(call).and_then(past_instance)
                    && let Some(child) = place::child(analysis, call)
                    && let Some(declared) = child.module.outputs.get(*output)
                {
                    if rest.is_empty() {
                        self.define(&declared.file, declared.name().span, declared.block.span);
                    } else if let Some(child) = self.workspace.analysis(&child.module.dir)
                        && let Some((file, value)) =
                            child.inputs.module.outputs.get(*output).and_then(|it| it.attribute("value"))
                    {
                        self.in_file(&child, file, &value.value, rest);
                    }
                }
            }
            Target::Binding(definition) => self.in_binding(analysed, *definition, route),
            _ => {}
        }
    }

    fn in_file(&mut self, analysis: &Analysis, file: &std::sync::Arc<SourceFile>, expr: &Expr, route: &Route<'_>) {
        if let Some(analysed) = Analysed::new(analysis, file) {
            self.in_value(analysed, expr, route);
        }
    }

    fn in_body(&mut self, analysis: &Analysis, file: &std::sync::Arc<SourceFile>, body: &Body, route: &Route<'_>) {
        let [Some(name), rest @ ..] = route else { return };
        match body.attribute(name) {
            Some(argument) if rest.is_empty() => self.define(file, argument.name.span, argument.span),
            Some(argument) => self.in_file(analysis, file, &argument.value, rest),
            None => {}
        }
        for block in body.blocks_of(name) {
            match rest {
                [] => self.define(file, block.kind.span, block.span),
                [None, rest @ ..] | rest => self.in_body(analysis, file, &block.body, rest),
            }
        }
    }

    fn in_binding(&mut self, analysed: Analysed<'_>, definition: Span, route: &Route<'_>) {
        if let Some(given) = analysed.binding(definition).filter(|binding| template::is_given(analysed, binding)) {
            for (caller, names) in self.workspace.template_calls(&analysed.file.path).iter().filter_map(|it| it.names())
            {
                self.in_value(caller, names, &[&[Some(given.name.as_str())], route].concat());
            }
            return;
        }
        let nodes = analysed.file.body.ancestors(definition);
        let head = match nodes.last() {
            Some(Node::Expr(Expr { kind: ExprKind::For(each), .. })) => Some(&each.head),
            Some(Node::Expr(Expr { kind: ExprKind::Template(parts), .. })) => directive_at(parts, definition),
            _ => None,
        };
        let for_each = place::blocks(&nodes).next_back().and_then(|block| block.body.attribute("for_each"));
        match (head, for_each, route) {
            (Some(head), ..) if head.value.span == definition => {
                self.in_value(analysed, &head.collection, &[&[None], route].concat());
            }
            (None, Some(for_each), [Some("value"), rest @ ..]) if !rest.is_empty() => {
                self.in_value(analysed, &for_each.value, &[&[None], rest].concat());
            }
            _ => {}
        }
    }

    fn in_variable(&mut self, module: &Module, name: &str, route: &Route<'_>) {
        if let Some((file, constraint)) = module.variables.get(name).and_then(|variable| variable.attribute("type")) {
            self.in_constraint(file, &constraint.value, route);
        }
    }

    fn in_constraint(&mut self, file: &SourceFile, constraint: &Expr, route: &Route<'_>) {
        let (ExprKind::Call(call), Some((first, rest))) = (&constraint.kind, route.split_first()) else { return };
        let Some(inner) = call.arguments.first() else { return };
        match (call.name.name.as_str(), &inner.kind) {
            ("optional", _) => self.in_constraint(file, inner, route),
            ("object", ExprKind::Object(fields)) => {
                for field in fields.iter().filter(|field| field.key.as_string().map(Name::as_str) == *first) {
                    match rest {
                        [] => self.define(file, field.key.span, field.value.span),
                        _ => self.in_constraint(file, &field.value, rest),
                    }
                }
            }
            ("tuple", ExprKind::Tuple(elements)) => elements.iter().for_each(|it| self.in_constraint(file, it, rest)),
            _ => self.in_constraint(file, inner, rest),
        }
    }

    /// For a key of a literal that is given to a variable.
    fn in_constraint_of_literal(&mut self, analysed: Analysed<'_>, nodes: &[Node<'_>], key: Span) {
        let mut route = Vec::new();
        for expr in place::expressions(nodes) {
            match &expr.kind {
                ExprKind::Object(entries) => {
                    let entry = place::entry_at(entries, key);
                    route.push(entry.and_then(|entry| entry.key.as_string()).map(Name::as_str));
                }
                ExprKind::Tuple(_) | ExprKind::For(_) => route.push(None),
                _ => {}
            }
        }
        let Some(name) = place::argument(nodes).map(|argument| &argument.name.name) else { return };
        let own = &analysed.analysis.inputs.module;
        match place::blocks(nodes).next_back().map(|block| (block.kind.name.as_str(), block.label(0))) {
            Some(("variable", Some(variable))) if name == "default" => self.in_variable(own, variable, &route),
            Some(("module", Some(call))) => {
                if let Some(child) = place::child(analysed.analysis, call) {
                    self.in_variable(&child.module, name, &route);
                }
            }
            None | Some(("variables", _)) if analysed.file.kind != FileKind::Config => {
                self.in_variable(own, name, &route)
            }
            _ => {}
        }
    }

    fn define(&mut self, file: &SourceFile, name: Span, rest: Span) {
        self.found.push(Definition { name: file.location(name), whole: name.cover(rest) });
    }
}

/// The head of the innermost `for` directive round a span.
pub fn directive_at(parts: &[TemplatePart], span: Span) -> Option<&crate::syntax::ForHead> {
    match &parts.iter().find(|part| part.span.contains(span))?.kind {
        TemplatePartKind::For { head, body } => directive_at(body, span).or(Some(head)),
        TemplatePartKind::If { when_true, when_false, .. } => {
            directive_at(when_true, span).or_else(|| directive_at(when_false, span))
        }
        _ => None,
    }
}
