//! `lifecycle` blocks, and the rules that they share with variables, outputs and checks.

use super::addresses::{is_broken, is_computed};
use super::items::Sorted;
use super::{Binder, Strictness};
use crate::analysis::program::{RuleKind, Task, Wanted};
use crate::analysis::uses::free_uses;
use crate::diagnostic::{Code, Diagnostic};
use crate::module::InFile;
use crate::schema::BlockSchema;
use crate::syntax::{Attribute, Block, ExprKind, Ident, Step, StepKind};
use crate::types::Type;

impl Binder<'_> {
    pub(super) fn lifecycle(&mut self, meta: &Sorted, language: &BlockSchema) -> Vec<Task> {
        let mut tasks = Vec::new();
        let Some(schema) = language.block("lifecycle") else { return tasks };
        let blocks = meta.blocks("lifecycle");
        // An override's list replaces those before it, unless it is empty.
        let lists_changes = |block: &InFile<Block>| {
            let ignored = block.node.body.attribute("ignore_changes");
            ignored.is_some_and(|it| matches!(&it.value.kind, ExprKind::Tuple(elements) if !elements.is_empty()))
        };
        let last_list = blocks.iter().rposition(lists_changes).unwrap_or(0);
        for (position, block) in blocks.iter().enumerate() {
            let sorted = self.nested(block, language);
            self.flag(&sorted, "create_before_destroy");
            tasks.extend(self.prevent_destroy(&sorted));
            tasks.extend(sorted.argument("destroy").map(|it| self.task(it, Wanted::TypeInPlan(Type::Bool))));
            if let Some(argument) = sorted.argument("ignore_changes") {
                self.ignore_changes(argument, position >= last_list);
            }
            sorted
                .argument("replace_triggered_by")
                .into_iter()
                .for_each(|argument| self.replace_triggered_by(argument));
            tasks.extend(sorted.argument("enabled").map(|enabled| Task::Enabled(self.site(enabled))));
            for rule in sorted.blocks("precondition") {
                tasks.extend(self.rule(rule, &schema.body));
            }
            for rule in sorted.blocks("postcondition") {
                tasks.push(self.self_scope(rule));
                tasks.extend(self.within(|place| place.has_self = true, |this| this.rule(rule, &schema.body)));
            }
            for trigger in sorted.blocks("action_trigger") {
                let trigger = self.nested(trigger, &schema.body);
                // Actions read the resource that triggers them, so these are no dependencies.
                self.at_most(Strictness::Lenient, |this| {
                    this.place.has_self = true;
                    let read = ["actions", "condition"].into_iter().filter_map(|name| trigger.argument(name));
                    tasks.push(Task::PlanOnly(read.map(|argument| this.task(argument, Wanted::Anything)).collect()));
                });
            }
        }
        tasks
    }

    pub(super) fn self_scope(&self, InFile { file, node }: &InFile<Block>) -> Task {
        Task::Scope { slot: self.slot(file), name: "self", definition: node.header(), scope: node.body.span }
    }

    /// A `condition` with its `error_message`.
    pub(super) fn rule(&mut self, block: &InFile<Block>, parent: &BlockSchema) -> Vec<Task> {
        let sorted = self.nested(block, parent);
        if let Some(InFile { file, node }) = sorted.argument("condition")
            && self.place.test.is_none()
            && block.node.kind.name != "validation"
            && free_uses(&node.value).is_empty()
            && !is_broken(&node.value)
        {
            self.reject(
                Code::InvalidArgument,
                file,
                node.value.span,
                "A condition must read something, or it checks nothing",
            );
        }
        let of_resource = self.place.resource.is_some();
        let wanted = |ty, is_late| if is_late { Wanted::TypeInPlan(ty) } else { Wanted::TypeOnceKnown(ty) };
        let arguments = [
            ("condition", wanted(Type::Bool, of_resource)),
            ("error_message", wanted(Type::String, of_resource || block.node.kind.name == "validation")),
        ];
        let tasks = arguments.into_iter().filter_map(|(name, wanted)| Some(self.task(sorted.argument(name)?, wanted)));
        let kind = match block.node.kind.name.as_str() {
            "validation" => RuleKind::Validation,
            "precondition" => RuleKind::Precondition,
            "postcondition" => RuleKind::Postcondition,
            _ => RuleKind::Assertion,
        };
        vec![Task::Rule(kind, tasks.collect())]
    }

    /// A constant in Terraform, and any expression in OpenTofu.
    fn prevent_destroy(&mut self, lifecycle: &Sorted) -> Option<Task> {
        let argument = lifecycle.argument("prevent_destroy")?;
        let value = &argument.node.value;
        if !is_computed(value) {
            self.flag(lifecycle, "prevent_destroy");
            return None;
        }
        if !self.whole_module().is_for_tofu() {
            let summary = "Terraform allows only a constant for `prevent_destroy`";
            self.report(
                Diagnostic::warning(Code::ConstantRequired, argument.file.location(value.span), summary)
                    .with_detail("OpenTofu 1.12 and later accept this."),
            );
        }
        Some(self.task(argument, Wanted::TypeOnceKnown(Type::Bool)))
    }

    fn ignore_changes(&mut self, argument: &InFile<Attribute>, is_in_force: bool) {
        let InFile { file, node } = argument;
        if node.value.as_variable().is_some_and(|word| word == "all") {
            return;
        }
        for element in self.written_list(argument) {
            if element.as_string().is_some_and(|text| text == "*") {
                let diagnostic = Diagnostic::error(
                    Code::LegacySyntax,
                    file.location(element.span),
                    "`[\"*\"]` no longer ignores every change",
                );
                self.report(diagnostic.with_detail("Write `ignore_changes = all`."));
            } else if let Some((found, index)) = self.address(file, "ignore_changes", element).zip(self.place.resource)
            {
                let first = Step {
                    span: found.root_span,
                    kind: StepKind::Attribute(Ident { name: found.root.clone(), span: found.root_span }),
                };
                let steps: Vec<Step> = [first].into_iter().chain(found.steps.iter().cloned()).collect();
                if let Err(Some(finding)) = self.check_schema_path(file, index, found.root_span, &steps)
                    && !found.is_unfinished()
                {
                    self.report(if is_in_force { *finding } else { finding.softened() });
                }
            }
        }
    }

    /// `validate` checks only that each element reads a resource; a plan resolves it.
    fn replace_triggered_by(&mut self, argument: &InFile<Attribute>) {
        let file = &argument.file;
        for element in self.written_list(argument) {
            let uses = free_uses(element);
            let reads_resource = uses.iter().any(|found| !matches!(found.root.as_str(), "each" | "count"));
            let foreign = uses.iter().find(|found| matches!(found.root.as_str(), "var" | "local" | "module" | "path"));
            if (foreign.is_some() || !reads_resource) && !is_broken(element) {
                let diagnostic = Diagnostic::error(
                    Code::InvalidReference,
                    file.location(element.span),
                    "`replace_triggered_by` takes only resources",
                );
                self.report(
                    diagnostic.with_detail("To follow another value, store it in a `terraform_data` resource."),
                );
            }
            self.at_most(Strictness::Lenient, |this| this.resolve(file, element));
        }
    }
}
