//! Finds the values in a file that go to something secret.

use std::sync::Arc;

use super::broken;
use super::found::{Extent, Found};
use super::members::{Member, holds_secret, is_or_holds_secret, is_secret};
use super::words::words_of;
use crate::analysis::{FileTables, Interface};
use crate::diagnostic::Span;
use crate::diagnostic::wording::nearest;
use crate::functions;
use crate::module::Declaration;
use crate::schema::{BlockSchema, language};
use crate::syntax::{Block, Body, Expr, ExprKind, FileKind, Item, SourceFile};
use crate::types::Type;

/// All that is secret in a file by where it stands. `module` is the one that the file belongs to, if that is known.
pub fn in_place<'a>(
    file: &'a SourceFile,
    kind: FileKind,
    module: Option<&'a Interface>,
    tables: Option<&'a FileTables>,
) -> Found<'a> {
    let mut finder = Finder { file, module, tables, found: Found::in_file(file, kind) };
    match kind {
        FileKind::Values => finder.value_file(),
        _ => finder.code(),
    }
    finder.found
}

pub fn is_secret_variable(declaration: &Declaration) -> bool {
    declaration.layers().any(|(_, block)| has_secret_flag(block)) || declaration.is_damaged()
}

struct Finder<'a> {
    file: &'a SourceFile,
    module: Option<&'a Interface>,
    tables: Option<&'a FileTables>,
    found: Found<'a>,
}

impl<'a> Finder<'a> {
    fn value_file(&mut self) {
        let (file, module) = (self.file, self.module);
        if !file.errors.is_empty() {
            let is_declared = |name: &str| module.is_some_and(|module| module.variables.contains_key(name));
            return self.unparsed(Span::new(0, file.text.len()), &is_declared);
        }
        self.assignments(&file.body, Extent::Constant);
    }

    /// The type of a variable whose value is secret. One that is not declared may be a misspelt secret, or another module's.
    fn secret_type(&self, name: &str) -> Option<&'a Type> {
        let declared = self.module.and_then(|module| module.variables.get(name).zip(module.module.variables.get(name)));
        let Some((variable, declaration)) = declared else { return Some(&Type::Any) };
        is_secret_variable(declaration).then_some(&variable.ty)
    }

    fn assignments(&mut self, body: &Body, extent: Extent) {
        for item in &body.items {
            if let Some(ty) = self.secret_type(&item.name().name) {
                self.found.secret_item(item, ty, extent);
            }
        }
    }

    fn code(&mut self) {
        let file = self.file;
        for item in &file.body.items {
            match item {
                Item::Block(block) => self.top_level(block),
                Item::Attribute(it) if file.kind == FileKind::Other && it.name.name == "inputs" => {
                    self.inputs(&it.value)
                }
                // A value that belongs in a value file.
                Item::Attribute(attribute) => {
                    let name = &attribute.name.name;
                    if self.module.is_some_and(|module| module.variables.contains_key(name))
                        && let Some(ty) = self.secret_type(name)
                    {
                        self.found.secret(&attribute.value, ty, Extent::Constant);
                    }
                }
            }
        }
        // Terragrunt's inputs may be put together in its locals.
        if let Some(tables) = self.tables.filter(|_| file.kind == FileKind::Other) {
            let is_of_inputs =
                |expr: &Expr| tables.body_at(expr.span).is_some_and(|it| it.span == expr.span && it.schema.is_some());
            for block in file.body.blocks_of("locals") {
                block.body.walk(&mut |expr| {
                    if is_of_inputs(expr) {
                        self.inputs(expr)
                    }
                });
            }
        }
        if file.text.contains("sensitive") {
            let mut done = 0;
            file.body.walk(&mut |expr| {
                if let ExprKind::Call(call) = &expr.kind
                    && functions::name_in(call) == "sensitive"
                    && expr.span.start >= done
                {
                    done = expr.span.end;
                    call.arguments.iter().for_each(|argument| self.found.secret(argument, &Type::Any, Extent::Keys));
                }
            });
        }
        for (stretch, block) in broken::stretches(file) {
            if block.is_none_or(|block| self.may_hold_secret(block, stretch)) {
                self.unparsed(stretch, &|_| true);
            }
        }
    }

    /// Terragrunt's. As in a value file, one that the module does not declare may be a misspelt secret, or another module's.
    fn inputs(&mut self, expr: &Expr) {
        let ExprKind::Object(entries) = &expr.kind else { return expr.for_each_child(&mut |child| self.inputs(child)) };
        let bound = self.tables.and_then(|tables| tables.body_at(expr.span)).filter(|bound| bound.span == expr.span);
        // A unit's analysis is known by its file, which no other module reads.
        let is_own = self.module.is_some_and(|it| it.module.dir == self.file.path);
        for entry in entries {
            let variable =
                bound.zip(entry.key.as_string()).and_then(|(bound, name)| bound.schema.as_ref()?.attribute(name));
            match variable {
                Some(variable) if is_secret(variable) => self.found.secret(&entry.value, &variable.ty, Extent::Keys),
                Some(_) => {}
                None if is_own && bound.and_then(|it| it.schema.as_ref()).is_some_and(|it| !holds_secret(it)) => {}
                // It is only a doubt, so what it reads is not followed.
                None => {
                    self.found.values.push(entry.value.span);
                    self.found.hide(&entry.value, &Type::Any, Extent::Literals);
                }
            }
        }
    }

    /// `stretch` is the block and what could not be read after it.
    fn may_hold_secret(&self, block: &Block, stretch: Span) -> bool {
        let text = self.file.slice(stretch);
        text.contains("sensitive")
            || text.contains("ephemeral")
            || match block.kind.name.as_str() {
                _ if self.file.kind != FileKind::Config => true,
                "variable" | "output" => self.is_secret_declaration(block),
                "locals" => false,
                _ => self
                    .schema_of(block)
                    .is_none_or(|(schema, _)| words_of(text).any(|name| is_or_holds_secret(schema, name))),
            }
    }

    fn unparsed(&mut self, stretch: Span, is_name: &dyn Fn(&str) -> bool) {
        self.found.values.push(stretch);
        self.found.hidden.extend(broken::values(self.file, stretch, is_name));
    }

    fn is_secret_declaration(&self, block: &Block) -> bool {
        let declaration = self.module.zip(block.label(0)).and_then(|(Interface { module, .. }, name)| {
            if block.kind.name == "variable" { module.variables.get(name) } else { module.outputs.get(name) }
        });
        let layers = declaration.into_iter().flat_map(Declaration::layers).map(|(_, layer)| &**layer);
        has_secret_flag(block) || layers.filter(|layer| !std::ptr::eq(*layer, block)).any(has_secret_flag)
    }

    /// A provider's schema of a block, or a called module's, whose keys are values too.
    fn schema_of(&self, block: &Block) -> Option<(&'a Arc<BlockSchema>, Extent)> {
        let bound = self.tables?.body_at(block.body.span).filter(|bound| bound.span == block.body.span)?;
        Some((bound.schema.as_ref()?, if block.kind.name == "module" { Extent::Keys } else { Extent::Literals }))
    }

    fn top_level(&mut self, block: &Block) {
        match block.kind.name.as_str() {
            "variable" if self.is_secret_declaration(block) => self.secret_variable(block),
            "output" if self.is_secret_declaration(block) => {
                let value = block.body.items.iter().filter(|item| item.name().name == "value");
                value.for_each(|item| self.secret_output(item));
            }
            "variables" if self.file.kind == FileKind::Test => self.assignments(&block.body, Extent::Keys),
            "run" if self.file.kind == FileKind::Test => {
                block.body.blocks_of("variables").for_each(|given| self.assignments(&given.body, Extent::Keys))
            }
            "check" | "action" | "terraform" => block.body.blocks().for_each(|nested| self.top_level(nested)),
            "provider" if self.file.kind == FileKind::Stack => {
                block.body.blocks().for_each(|config| self.top_level(config))
            }
            "component" | "deployment" => {
                let inputs = block.body.attribute("inputs").map(|inputs| &inputs.value);
                let schema = inputs.and_then(|it| {
                    self.tables?.body_at(it.span).filter(|bound| bound.span == it.span)?.schema.as_ref()
                });
                inputs.zip(schema).into_iter().for_each(|(inputs, schema)| self.holder(inputs, schema, Extent::Keys));
            }
            _ => {
                if let Some((schema, extent)) = self.schema_of(block) {
                    self.body(&block.body, schema, extent);
                }
            }
        }
    }

    /// One that holds a marked value has to be sensitive, which says nothing of the rest of it.
    fn secret_output(&mut self, value: &Item) {
        let earlier = self.found.given.len();
        self.found.secret_item(value, &Type::Any, Extent::Literals);
        let inferred = value.as_attribute().and_then(|it| self.tables?.value(it.value.span));
        if inferred.is_some_and(|it| it.deep_marks().is_secret()) {
            self.found.given.truncate(earlier);
        }
    }

    fn secret_variable(&mut self, block: &Block) {
        let variable = self.module.zip(block.label(0)).and_then(|(module, name)| module.variables.get(name));
        let ty = variable.map_or(&Type::Any, |variable| &variable.ty);
        for item in &block.body.items {
            match (item.name().name.as_str(), item) {
                ("type", Item::Attribute(constraint)) => constraint.value.walk(&mut |part| {
                    if let ExprKind::Call(call) = &part.kind
                        && let ("optional", [_, default]) = (call.name.name.as_str(), call.arguments.as_slice())
                    {
                        self.found.secret(default, &Type::Any, Extent::Constant);
                    }
                }),
                ("description" | "sensitive" | "ephemeral" | "nullable" | "const" | "deprecated" | "validation", _) => {
                }
                // The default, however it is spelt.
                _ => self.found.secret_item(item, ty, Extent::Constant),
            }
        }
    }

    fn body(&mut self, body: &Body, schema: &BlockSchema, extent: Extent) {
        let member = |item: &Item| {
            Member::named(schema, &item.as_block().map_or(item.name(), |block| block.generated_kind()).name)
        };
        // Most bodies hold no secret, and then an edit above them need not move their spans.
        if body.items.unplaced().iter().all(|item| matches!(member(item), Member::Plain)) {
            return;
        }
        for item in &body.items {
            match (member(item), item) {
                (Member::Secret(ty), _) => self.found.secret_item(item, ty, extent),
                (Member::Holder(inner), Item::Block(block)) => self.body(&block.body, inner, extent),
                (Member::Holder(inner), Item::Attribute(argument)) => self.holder(&argument.value, inner, extent),
                (Member::Plain, _) => {}
            }
        }
    }

    /// A value with a schema of its own, some of whose attributes are secret.
    fn holder(&mut self, expr: &Expr, schema: &BlockSchema, extent: Extent) {
        match &expr.kind {
            ExprKind::Object(entries) => {
                for entry in entries {
                    let name = entry.key.as_string().filter(|name| Member::is_in(schema, name));
                    match name.map(|name| Member::named(schema, name)) {
                        Some(Member::Secret(ty)) => self.found.secret(&entry.value, ty, extent),
                        Some(Member::Holder(inner)) => self.holder(&entry.value, inner, extent),
                        Some(Member::Plain) => {}
                        // The key of a map of such objects, or a misspelt name.
                        None => self.holder(&entry.value, schema, extent),
                    }
                }
            }
            ExprKind::Tuple(elements) => elements.iter().for_each(|element| self.holder(element, schema, extent)),
            ExprKind::Conditional(choice) => {
                self.found.values.push(expr.span);
                [&choice.when_true, &choice.when_false].into_iter().for_each(|it| self.holder(it, schema, extent));
            }
            ExprKind::For(_) | ExprKind::Call(_) | ExprKind::Parenthesised(_) => {
                self.found.values.push(expr.span);
                expr.for_each_child(&mut |child| self.holder(child, schema, extent));
            }
            _ => self.found.secret(expr, &Type::Any, extent),
        }
    }
}

/// A misspelt flag counts too, since the report of that mistake shows the lines round it.
fn has_secret_flag(block: &Block) -> bool {
    const FLAGS: [&str; 2] = ["sensitive", "ephemeral"];
    let known = language::configuration().block(&block.kind.name);
    let is_misspelt =
        |name: &str| known.is_some_and(|it| it.body.attribute(name).is_none()) && !nearest(name, FLAGS).is_empty();
    let arguments = block.body.items.unplaced().iter().filter_map(Item::as_attribute);
    let mut set = arguments.filter(|it| it.value.kind != ExprKind::Bool(false));
    set.any(|it| FLAGS.contains(&it.name.name.as_str()) || is_misspelt(&it.name.name))
}
