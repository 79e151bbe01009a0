//! Where a part of a value is written, through locals, exposed includes and files that are read.

use super::Reading;
use crate::diagnostic::{Location, Span};
use crate::functions;
use crate::ide::place;
use crate::ide::wanted::passes_arguments_on;
use crate::syntax::{Expr, ExprKind, Name};
use crate::terragrunt::Unit;

/// How many expressions one search may visit. Locals may form a cycle.
const FUEL: usize = 500;

#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub reading: Reading<'a>,
    /// The key or the name that the part has there. Nothing if it only lies somewhere in `expr`.
    name: Option<Span>,
    /// Nothing for the file as a whole.
    expr: Option<&'a Expr>,
}

impl Origin<'_> {
    pub fn name(self) -> Option<Location> {
        Some(self.reading.file.location(self.name?))
    }

    pub fn location(self) -> Location {
        let file = self.reading.file;
        file.location(self.expr.map_or(Span::new(0, file.text.len()), |expr| expr.span))
    }
}

/// The origins of what an expression yields. Of a traversal, only the steps that start before `end` count.
pub fn origins<'a>(reading: Reading<'a>, expr: &'a Expr, end: u32) -> Vec<Origin<'a>> {
    let mut search = Search { fuel: FUEL, found: Vec::new() };
    match expr.kind {
        ExprKind::Traversal(..) => search.in_traversal(reading, expr, end, &[]),
        _ => search.in_value(reading, expr, &[]),
    }
    search.found
}

/// Where a unit sets an input, or may.
pub fn of_input<'a>(unit: &'a Unit, name: &str) -> Vec<Origin<'a>> {
    let mut search = Search { fuel: FUEL, found: Vec::new() };
    Reading::merged(unit).into_iter().for_each(|reading| search.in_file(reading, &["inputs", name]));
    search.found
}

fn reads_file(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if call.name.name == "read_terragrunt_config")
}

struct Search<'a> {
    fuel: usize,
    found: Vec<Origin<'a>>,
}

impl<'a> Search<'a> {
    fn in_value(&mut self, reading: Reading<'a>, expr: &'a Expr, route: &[&str]) {
        let expr = expr.unwrapped();
        let inside = Origin { reading, name: None, expr: Some(expr) };
        let Some(fuel) = self.fuel.checked_sub(1) else { return self.found.push(inside) };
        self.fuel = fuel;
        let lacks = |key: &str| reading.value(expr.span).is_some_and(|it| it.is_known() && it.get(key).is_none());
        match (&expr.kind, route) {
            (ExprKind::Traversal(..), _) => self.in_traversal(reading, expr, u32::MAX, route),
            (ExprKind::Variable(root), _) if root == "local" => self.in_locals(reading, route),
            (ExprKind::Variable(root), _) if root == "include" => self.in_includes(reading, route),
            _ if let Some(read) = reading.file_named_in(expr.span).filter(|_| reads_file(expr)) => {
                self.in_file(read, route)
            }
            (ExprKind::Object(entries), [key, rest @ ..]) => {
                for entry in entries {
                    match entry.key.as_string() {
                        Some(name) if name == key => self.named(reading, entry.key.span, &entry.value, rest),
                        Some(_) => {}
                        None if lacks(key) => {}
                        None => self.found.push(Origin { expr: Some(&entry.value), ..inside }),
                    }
                }
            }
            (ExprKind::Call(call), [_, ..]) if passes_arguments_on(functions::name_in(call)) && !call.expands_last => {
                call.arguments.iter().for_each(|argument| self.in_value(reading, argument, route));
            }
            (ExprKind::Conditional(choice), [_, ..]) => {
                self.in_value(reading, &choice.when_true, route);
                self.in_value(reading, &choice.when_false, route);
            }
            (_, [key, ..]) if lacks(key) => {}
            _ => self.found.push(inside),
        }
    }

    fn in_traversal(&mut self, reading: Reading<'a>, traversal: &'a Expr, end: u32, route: &[&str]) {
        let ExprKind::Traversal(base, steps) = &traversal.kind else { return };
        let steps = &steps[..steps.partition_point(|step| step.span.start < end)];
        let keys: Vec<&str> = steps.iter().map_while(place::step_key).map(|(key, _)| key.as_str()).collect();
        let lacks = |key: &&str| reading.value(traversal.span).is_some_and(|it| it.is_known() && it.get(key).is_none());
        let is_external = base.as_variable().is_some_and(|root| !matches!(root.as_str(), "local" | "include"));
        let (is_computed, before) = (keys.len() < steps.len(), self.found.len());
        if (is_external || is_computed) && route.first().is_some_and(lacks) {
            return;
        }
        self.in_value(reading, base, &[&keys[..], if is_computed { &[] } else { route }].concat());
        if is_computed {
            self.found[before..].iter_mut().for_each(|origin| origin.name = None);
        }
    }

    fn named(&mut self, reading: Reading<'a>, name: Span, value: &'a Expr, route: &[&str]) {
        match route {
            [] => self.found.push(Origin { reading, name: Some(name), expr: Some(value) }),
            _ => self.in_value(reading, value, route),
        }
    }

    fn in_locals(&mut self, reading: Reading<'a>, route: &[&str]) {
        for local in reading.file.body.blocks_of("locals").flat_map(|block| block.body.attributes()) {
            match route {
                [] => self.found.push(Origin { reading, name: None, expr: Some(&local.value) }),
                [name, rest @ ..] if local.name.name == *name => {
                    self.named(reading, local.name.span, &local.value, rest)
                }
                _ => {}
            }
        }
    }

    fn in_includes(&mut self, reading: Reading<'a>, route: &[&str]) {
        for block in reading.file.body.blocks_of("include") {
            let Some(included) = reading.file_named_in(block.span) else { continue };
            match (block.label(0).map(Name::as_str), route) {
                (None | Some(""), _) | (_, []) => self.in_file(included, route),
                (Some(label), [name, rest @ ..]) if label == *name => self.in_file(included, rest),
                _ => {}
            }
        }
    }

    fn in_file(&mut self, reading: Reading<'a>, route: &[&str]) {
        match route {
            ["locals", rest @ ..] => self.in_locals(reading, rest),
            ["inputs", rest @ ..] => {
                if let Some(inputs) = reading.file.body.attribute("inputs") {
                    self.named(reading, inputs.name.span, &inputs.value, rest);
                }
            }
            _ => self.found.push(Origin { reading, name: None, expr: None }),
        }
    }
}
