//! The steps of a [`Flow`] through Terragrunt's files, whose names no table resolves.

use super::flow::{Flow, Route, first_and_rest, through};
use super::likely::named_like_secrets;
use crate::analysis::Ties;
use crate::diagnostic::Span;
use crate::syntax::{Body, Expr, ExprKind, Item, Name, Node, SourceFile, Step};

impl<'a> Flow<'a> {
    /// A unit's secrets are those of its module. Terragrunt has no mark for one, so names count too.
    pub(super) fn start_in_unit(&mut self, ties: &Ties) {
        for file in self.analysis.files() {
            self.add_sinks(file);
            self.pending.extend(named_like_secrets(&file.body).into_iter().map(|expr| (&**file, expr, Route::new())));
        }
        for (name, route) in ties.module.iter().flat_map(|module| Flow::of(module).variables) {
            self.add_input(&name, &route);
        }
    }

    /// Takes note that the unit's module keeps a part of an input secret, or a stack's member a part of a value.
    pub(super) fn add_input(&mut self, name: &Name, route: &[Option<Name>]) {
        let Some(own) = self.analysis.files().next() else { return };
        let route = [&[Some(name.clone())], route].concat();
        for file in self.with_included(own) {
            if let Some(inputs) = file.body.attribute("inputs") {
                self.follow(file, inputs.value.unwrapped(), &route);
            }
        }
        let members = own.body.blocks().filter(|block| matches!(block.kind.name.as_str(), "unit" | "stack"));
        for values in members.filter_map(|block| block.body.attribute("values")) {
            self.follow(own, values.value.unwrapped(), &route);
        }
        self.run();
    }

    /// Nothing where all of the reference counts as secret, as one to a dependency does.
    pub(super) fn name_in_unit(
        &mut self,
        file: &'a SourceFile,
        (root, at): (&Name, Span),
        steps: &[Step],
        route: &[Option<Name>],
    ) -> Option<()> {
        let route = through(steps, route);
        let (name, rest) = first_and_rest(&route);
        if let Some(definition) = loop_variable(file, root, at) {
            return self.binding(file, definition, &route);
        }
        match (root.as_str(), name) {
            ("local", Some(name)) => self.local(file, name, rest),
            ("local", None) => file.body.blocks_of("locals").for_each(|it| self.in_body(file, &it.body, &route)),
            ("feature", _) => {
                let default = [Some("feature".into()), name.cloned(), Some("default".into())];
                self.in_file(file, &[&default[..], first_and_rest(rest).1].concat());
            }
            ("include", _) => {
                for block in file.body.blocks_of("include") {
                    let Some(included) = self.analysis.file_named_in(&file.location(block.span)) else { continue };
                    match block.label(0).filter(|label| !label.is_empty()) {
                        None => self.in_file(included, &route),
                        Some(label) if name.is_none_or(|name| name == label) => self.in_file(included, rest),
                        Some(_) => {}
                    }
                }
            }
            ("values", Some(name)) => {
                self.variables.push((name.clone(), rest.to_vec()));
                return None;
            }
            _ => return None,
        }
        Some(())
    }

    /// The file that a call of `read_terragrunt_config` reads.
    pub(super) fn file_read_by(&self, file: &SourceFile, expr: &Expr) -> Option<&'a SourceFile> {
        let is_read = matches!(&expr.kind, ExprKind::Call(call) if call.name.name == "read_terragrunt_config");
        is_read.then(|| self.analysis.file_named_in(&file.location(expr.span)))?.map(|read| &**read)
    }

    /// Whether a computed value is known to have no such key. In a loop, the tables hold that of one turn only.
    pub(super) fn lacks(&self, file: &SourceFile, expr: &Expr, key: &Name) -> bool {
        let value = self.analysis.ties.as_ref().and_then(|_| self.analysis.tables(&file.path)?.value(expr.span));
        let is_outer_loop =
            |node: &Node| matches!(node, Node::Expr(it) if it.span != expr.span && matches!(it.kind, ExprKind::For(_)));
        matches!(expr.kind, ExprKind::Call(_) | ExprKind::For(_))
            && value.is_some_and(|it| it.entries().is_some() && it.get(key).is_none())
            && !file.body.ancestors(expr.span).iter().any(is_outer_loop)
    }

    /// `route` starts at the file as another reads it, which has all but the locals of those that it includes.
    pub(super) fn in_file(&mut self, file: &'a SourceFile, route: &[Option<Name>]) {
        match route {
            [Some(part), Some(name), rest @ ..] if part == "locals" => self.local(file, name, rest),
            [Some(part), ..] if part == "locals" => self.in_body(file, &file.body, route),
            _ => self.with_included(file).into_iter().for_each(|file| self.in_body(file, &file.body, route)),
        }
    }

    fn with_included(&self, file: &'a SourceFile) -> Vec<&'a SourceFile> {
        let analysis = self.analysis;
        let included = file.body.blocks_of("include").filter_map(|it| analysis.file_named_in(&file.location(it.span)));
        std::iter::once(file).chain(included.map(|it| &**it)).collect()
    }

    fn in_body(&mut self, file: &'a SourceFile, body: &'a Body, route: &[Option<Name>]) {
        let (key, rest) = first_and_rest(route);
        for item in body.items.iter().filter(|item| key.is_none_or(|key| *key == item.name().name)) {
            match (item, first_and_rest(rest)) {
                (Item::Attribute(argument), _) => self.pending.push((file, &argument.value, rest.to_vec())),
                (Item::Block(block), _) if block.labels.is_empty() => self.in_body(file, &block.body, rest),
                (Item::Block(block), (label, inner)) if label.is_none() || label == block.label(0) => {
                    self.in_body(file, &block.body, inner)
                }
                (Item::Block(_), _) => {}
            }
        }
    }

    fn local(&mut self, file: &'a SourceFile, name: &Name, route: &[Option<Name>]) {
        let locals = self.locals.entry(&file.path).or_insert_with(|| {
            let written = file.body.blocks_of("locals").flat_map(|block| block.body.attributes());
            written.map(|local| (local.name.name.clone(), &local.value)).collect()
        });
        self.pending.extend(locals.get(name).map(|value| (file, *value, route.to_vec())));
    }
}

/// Where the innermost loop round a place declares a name.
fn loop_variable(file: &SourceFile, name: &Name, at: Span) -> Option<Span> {
    file.body.ancestors(at).into_iter().rev().find_map(|node| match node {
        Node::Expr(Expr { kind: ExprKind::For(each), .. }) if !each.head.collection.span.contains(at) => {
            each.head.key.iter().chain([&each.head.value]).find(|it| it.name == *name).map(|it| it.span)
        }
        _ => None,
    })
}
