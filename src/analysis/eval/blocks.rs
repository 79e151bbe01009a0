//! Nested blocks: expands `dynamic` ones, and counts them all.

use super::loops::why_not_unrolled;
use super::repetition::key_and_value;
use super::{Evaluator, Fault, Voice};
use crate::analysis::program::{BlockGroup, BoundBlock, Generator, Task};
use crate::analysis::written::{Written, WrittenBody};
use crate::diagnostic::wording::counted;
use crate::diagnostic::{Code, Diagnostic, Location, Severity};
use crate::schema::{NestedBlock, Nesting};
use crate::types::{Marks, Name, Value, Why};

impl Evaluator<'_> {
    pub(super) fn blocks(&mut self, group: &BlockGroup) {
        let mut written = self.written.is_some().then(|| Written::Blocks(Vec::new()));
        let since = self.reported();
        let (counts, symbol) = self.tracing(|this| this.each_block(group, false, &mut written));
        self.mention((&group.name, symbol));
        if let Some((Written::UnknownBlocks(blocks, _), symbol)) = written.as_mut().zip(symbol) {
            *blocks = blocks.clone().named(symbol);
        }
        // Most providers put off asking for the required arguments of blocks that are not wholly known.
        if let Some((evidence, written)) = self.evidence.as_mut().zip(written.as_ref())
            && evidence.failures.len() > since
            && written.why() != Why::NONE
        {
            let missing =
                evidence.failures[since..].iter_mut().filter(|it| it.diagnostic.code == Code::MissingArgument);
            missing.for_each(|it| it.diagnostic.severity = Severity::Warning);
        }
        if let Some(schema) = &group.schema {
            self.begin_argument();
            self.demanding(group.owner.as_deref(), &group.name, |this| this.check_count(group, schema, &counts));
        }
        written.into_iter().for_each(|written| self.write(&group.name, written));
    }

    /// Evaluates the tasks of a body, and returns its items if they are wanted.
    pub(super) fn body(&mut self, tasks: &[Task], is_wanted: bool) -> Vec<(Name, Written)> {
        let outer = std::mem::replace(&mut self.written, is_wanted.then(Vec::new));
        self.tasks(tasks);
        std::mem::replace(&mut self.written, outer).unwrap_or_default()
    }

    pub(super) fn write(&mut self, name: &Name, written: Written) {
        let Some(items) = &mut self.written else { return };
        // With no schema, each block is a group of its own.
        let is_of_blocks = !matches!(written, Written::Argument(..));
        match (is_of_blocks.then(|| items.iter_mut().rfind(|(other, _)| other == name)).flatten(), written) {
            (Some((_, Written::Blocks(earlier))), Written::Blocks(later)) => earlier.extend(later),
            (Some((_, Written::UnknownBlocks(..))), _) => {}
            (Some((_, earlier)), written) => *earlier = written,
            (None, written) => items.push((name.clone(), written)),
        }
    }

    /// Returns how many blocks each stands for, where that is known. `is_unknown` holds inside a block of unknown number.
    fn each_block(
        &mut self,
        group: &BlockGroup,
        is_unknown: bool,
        written: &mut Option<Written>,
    ) -> Vec<Option<usize>> {
        // At the first unknown block of a type, `validate` stops looking inside those of that type.
        let mut has_stopped = false;
        let count = |block: &BoundBlock| {
            let collection = block.generator.as_ref().map(|generator| self.generated_by(generator));
            let count = if has_stopped {
                self.unreached.structure.push(extent(block));
                self.perhaps(Voice::Quiet, |this| this.block(block, collection.as_ref(), is_unknown, &mut None))
            } else {
                self.block(block, collection.as_ref(), is_unknown, written)
            };
            // The labels of generated blocks are not evaluated, so their keys are unknown.
            let has_labels = group.schema.as_ref().is_some_and(|schema| schema.nesting == Nesting::Map);
            if let Some((generator, collection)) = block.generator.as_ref().zip(collection)
                && written.is_some()
                && (count.is_none() || has_labels)
            {
                let span = generator.for_each.as_ref().map_or(block.header.span, |it| it.attribute.value.span);
                *written = Some(Written::UnknownBlocks(
                    Value::ANY.because(why_not_unrolled(&collection)),
                    Location { span, ..block.header.clone() },
                ));
            }
            has_stopped |= !self.is_planning() && (count.is_none() || (is_unknown && count != Some(0)));
            count
        };
        group.blocks.iter().map(count).collect()
    }

    fn block(
        &mut self,
        block: &BoundBlock,
        collection: Option<&Value>,
        is_unknown: bool,
        written: &mut Option<Written>,
    ) -> Option<usize> {
        let body = |this: &mut Self, written: &mut Option<Written>| match written {
            _ if is_unknown => this.pass_over(&block.tasks),
            Some(Written::Blocks(bodies)) => {
                let items = this.body(&block.tasks, true);
                bodies.push(WrittenBody { header: block.header.clone(), label: block.label.clone(), items });
            }
            _ => drop(this.body(&block.tasks, false)),
        };
        self.mention(&block.label);
        let Some((generator, collection)) = block.generator.as_ref().zip(collection) else {
            body(self, written);
            return Some(1);
        };
        let turns = self.turns_over(collection);
        self.for_any_turn(turns.as_deref(), |this| {
            this.in_any_turn(collection, |this, turn| this.with_iterator(generator, turn, |this| body(this, &mut None)))
        });
        let Some(turns) = turns else {
            if !self.is_planning() {
                self.with_iterator(generator, (Value::ANY, Value::ANY), |this| this.pass_over(&block.tasks));
            }
            return None;
        };
        let count = turns.len();
        if count == 0 && !self.is_planning() {
            self.unreached.references.push(extent(block));
            self.unreached.structure.push(extent(block));
            self.unreached.never.extend((!self.in_turn).then(|| extent(block)));
        }
        // What an instance makes of a secret is a secret.
        let marks = if self.is_exact() { collection.marks } else { Marks::NONE };
        for ((key, value), number) in turns.into_iter().zip(1..) {
            let turn = (key.marked(marks), value.marked(marks));
            self.for_one_turn(|this| this.with_iterator(generator, turn, |this| body(this, written)));
            if !self.budget.has_turns() && number < count {
                return written.is_none().then_some(count);
            }
        }
        Some(count)
    }

    pub(super) fn generated_by(&mut self, generator: &Generator) -> Value {
        let Some(site) = &generator.for_each else { return Value::ANY };
        self.enter(site.slot);
        self.begin_argument();
        let expr = &site.attribute.value;
        self.attempt(expr).map_or(Value::FAILED, |value| self.iterable("`for_each`", expr, value))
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
                Task::Blocks(group) => drop(self.each_block(group, true, &mut None)),
                _ => {}
            }
        }
    }

    fn check_count(&mut self, group: &BlockGroup, schema: &NestedBlock, counts: &[Option<usize>]) {
        let is_single = matches!(schema.nesting, Nesting::Single | Nesting::Group);
        let is_known = counts.iter().all(Option::is_some);
        if !is_known && (self.is_exact() || !is_single && !self.is_planning()) {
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
