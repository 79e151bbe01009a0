//! Nested blocks: expands `dynamic` ones, and counts them all.

use super::loops::any_turn;
use super::repetition::key_and_value;
use super::{Evaluator, Fault, Voice};
use crate::analysis::program::{BlockGroup, BoundBlock, Generator, Task};
use crate::diagnostic::wording::counted;
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::schema::{NestedBlock, Nesting};
use crate::types::Value;

impl Evaluator<'_> {
    pub(super) fn blocks(&mut self, group: &BlockGroup) {
        let counts = self.each_block(group, false);
        if let Some(schema) = &group.schema {
            self.check_count(group, schema, &counts);
        }
    }

    /// Returns how many blocks each stands for, where that is known. `is_unknown` holds inside a block of unknown number.
    fn each_block(&mut self, group: &BlockGroup, is_unknown: bool) -> Vec<Option<usize>> {
        // At the first unknown block of a type, `validate` stops looking inside those of that type.
        let mut has_stopped = false;
        let count = |block: &BoundBlock| {
            let collection = block.generator.as_ref().map(|generator| self.generated_by(generator));
            let count = if has_stopped {
                self.unreached.structure.push(extent(block));
                self.perhaps(Voice::Quiet, |this| this.block(block, collection, is_unknown))
            } else {
                self.block(block, collection, is_unknown)
            };
            has_stopped |= !self.is_planning() && (count.is_none() || (is_unknown && count != Some(0)));
            count
        };
        group.blocks.iter().map(count).collect()
    }

    fn block(&mut self, block: &BoundBlock, collection: Option<Value>, is_unknown: bool) -> Option<usize> {
        let body = |this: &mut Self| if is_unknown { this.pass_over(&block.tasks) } else { this.tasks(&block.tasks) };
        let Some((generator, collection)) = block.generator.as_ref().zip(collection) else {
            body(self);
            return Some(1);
        };
        let turns = self.turns_over(&collection);
        self.for_any_turn(turns.as_deref(), |this| this.with_iterator(generator, any_turn(&collection), body));
        let Some(turns) = turns else {
            if !self.is_planning() {
                self.with_iterator(generator, (Value::ANY, Value::ANY), |this| this.pass_over(&block.tasks));
            }
            return None;
        };
        let count = turns.len();
        if count == 0 {
            self.unreached.references.push(extent(block));
            self.unreached.structure.push(extent(block));
        }
        for turn in turns {
            self.for_one_turn(|this| this.with_iterator(generator, turn, body));
            if !self.budget.has_turns() {
                break;
            }
        }
        Some(count)
    }

    pub(super) fn generated_by(&mut self, generator: &Generator) -> Value {
        let Some(site) = &generator.for_each else { return Value::ANY };
        self.enter(site.slot);
        let expr = &site.attribute.value;
        self.attempt(expr).map_or(Value::ANY, |value| self.iterable("`for_each`", expr, value))
    }

    pub(super) fn with_iterator<T>(
        &mut self,
        generator: &Generator,
        turn: (Value, Value),
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.bound.len();
        self.enter(generator.slot);
        self.bind(&generator.iterator.name, key_and_value(turn), generator.iterator.span, generator.content);
        let result = body(self);
        self.bound.truncate(outer);
        result
    }

    /// Where the number of blocks is unknown, `validate` evaluates nothing in them but further `for_each` arguments.
    fn pass_over(&mut self, tasks: &[Task]) {
        for task in tasks {
            match task {
                Task::Argument(site, _) => {
                    self.enter(site.slot);
                    self.unreached.references.push(self.at(site.attribute.value.span));
                }
                Task::Blocks(group) => drop(self.each_block(group, true)),
                Task::Inputs(..) | Task::PlanOnly(_) | Task::Scope { .. } => {}
            }
        }
    }

    fn check_count(&mut self, group: &BlockGroup, schema: &NestedBlock, counts: &[Option<usize>]) {
        let is_single = matches!(schema.nesting, Nesting::Single | Nesting::Group);
        let is_known = counts.iter().all(Option::is_some);
        if !is_known && !is_single && !self.is_planning() {
            return;
        }
        let name = &schema.name;
        let mut total = 0;
        let beyond = counts.iter().position(|count| {
            // `validate` takes an unknown number of blocks as one.
            total += count.unwrap_or(usize::from(is_single));
            schema.most().is_some_and(|most| total > most)
        });
        if let Some((position, most)) = beyond.zip(schema.most()) {
            let summary = format!("At most {} allowed here", blocks_are(most, name));
            self.fail(Fault::Value, |_| {
                Diagnostic::error(Code::BlockCount, group.blocks[position].header.clone(), summary)
            });
        } else if let Some(first) = group.blocks.first().filter(|_| is_known && total < schema.min_items) {
            let summary =
                format!("At least {} required here, but there would be {total}", blocks_are(schema.min_items, name));
            self.fail(Fault::Value, |_| Diagnostic::error(Code::BlockCount, first.header.clone(), summary));
        }
    }
}

fn extent(block: &BoundBlock) -> Location {
    Location { span: block.extent, ..block.header.clone() }
}

fn blocks_are(count: usize, name: &str) -> String {
    format!("{} {}", counted(count, &format!("`{name}` block")), if count == 1 { "is" } else { "are" })
}
