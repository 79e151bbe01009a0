//! What a resource's `lifecycle` says of its changes.

use super::Action;
use crate::analysis::{Target, segments};
use crate::module::Declaration;
use crate::syntax::{Expr, ExprKind, parse_expression};
use crate::types::{Name, Value};

#[derive(Default)]
pub struct Lifecycle {
    ignores_all: bool,
    /// Each argument in `ignore_changes`, and whether all of it is ignored.
    ignored: Vec<(Name, bool)>,
    /// What `replace_triggered_by` names.
    pub triggers: Vec<Target>,
    pub is_imported: bool,
}

impl Lifecycle {
    pub fn of(declaration: &Declaration, is_imported: bool) -> Self {
        let setting = |name: &str| {
            let blocks = declaration.layers().flat_map(|(_, block)| block.body.blocks_of("lifecycle"));
            blocks.filter_map(|block| Some(&block.body.attribute(name)?.value)).last()
        };
        let listed = |name: &str| match setting(name).map(|it| &it.kind) {
            Some(ExprKind::Tuple(entries)) => &entries[..],
            _ => &[],
        };
        let argument = |entry: &Expr| {
            // Terraform still takes the old form, in quotes.
            let unquoted = entry.as_string().map(|text| parse_expression(&declaration.file.path, text).0);
            let (name, steps) = unquoted.as_ref().unwrap_or(entry).as_reference()?;
            Some((name.clone(), steps.is_empty()))
        };
        let trigger = |entry: &Expr| segments(entry).0.pop().map(|segment| segment.target);
        Self {
            ignores_all: setting("ignore_changes").is_some_and(|it| matches!(it.kind, ExprKind::Variable(_))),
            ignored: listed("ignore_changes").iter().filter_map(argument).collect(),
            triggers: listed("replace_triggered_by").iter().filter_map(trigger).collect(),
            is_imported,
        }
    }

    /// The new arguments, with the old value of each that is ignored. `is_strict` spares those that are so only in part.
    fn heeded(&self, before: &Value, after: &Value, is_strict: bool) -> Value {
        let is_ignored = |name: &Name| {
            self.ignores_all || self.ignored.iter().any(|(it, is_whole)| it == name && (*is_whole || !is_strict))
        };
        let Some((old, new)) = before.entries().zip(after.entries()) else { return after.clone() };
        let kept = old.iter().filter(|(name, _)| is_ignored(name));
        let entries = new.iter().filter(|(name, _)| !is_ignored(name)).chain(kept);
        Value::object(entries.cloned().collect()).marked(after.marks)
    }

    /// Whether the arguments change, and what becomes of them.
    pub fn update(&self, before: &Value, after: &Value) -> (Action, Value) {
        let heeded = self.heeded(before, after, true);
        let action = match Action::between(before, &heeded) {
            Action::Update if Action::between(before, &self.heeded(before, after, false)) != Action::Update => {
                Action::MayUpdate
            }
            action => action,
        };
        (action, heeded)
    }
}
