//! `moved`, `removed` and `import`: blocks that speak of addresses in the state.

use std::sync::Arc;

use super::addresses::is_constant_step;
use super::items::Sorted;
use super::{Binder, Strictness, schema_of};
use crate::analysis::Target;
use crate::analysis::address::segments;
use crate::analysis::nodes::Node;
use crate::analysis::program::{BoundArgument, Repeat, Task, UnitKind, Wanted};
use crate::analysis::uses::Use;
use crate::analysis::words::{self, suggestions};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::{InFile, Repetition};
use crate::schema::{ResourceKind, language};
use crate::syntax::{Block, Expr, Ident, SourceFile, StepKind};
use crate::types::Type;

/// An address in the state, as far as this module can judge it.
struct Endpoint {
    whole: Span,
    /// The call or the resource of this module that it starts with, and its name.
    first: (Target, Ident),
    /// It goes on into a called module.
    is_nested: bool,
    /// The kind of resource that it ends with; nothing for a module call.
    kind: Option<ResourceKind>,
    has_keys: bool,
}

impl Binder<'_> {
    pub(super) fn moved(&mut self, block: &InFile<Block>) {
        let (file, sorted) = (&block.file, self.nested(block, language::configuration()));
        let (from, to) = (self.endpoint(&sorted, "from", false), self.endpoint(&sorted, "to", false));
        let Some((from, to)) = from.zip(to) else { return };
        if from.kind.is_some() != to.kind.is_some() {
            let summary = "`from` and `to` must both be resources, or both be module calls";
            return self.reject(Code::InvalidReference, file, block.node.header(), summary);
        }
        if !from.has_keys && !to.has_keys {
            self.check_gone(file, &from, "moved");
        }
        let is_moved_on = |other: &Arc<Block>| {
            other.body.attribute("from").and_then(|it| endpoint(&it.value)).is_some_and(|it| it.first.0 == to.first.0)
        };
        if !self.is_declared(&to.first.0)
            && self.may_search()
            && !self.module.files.iter().any(|file| file.body.blocks().any(is_moved_on))
        {
            self.check_spelling(file, &to);
        }
    }

    pub(super) fn removed(&mut self, block: &InFile<Block>) {
        let (file, sorted) = (&block.file, self.nested(block, language::configuration()));
        match self.endpoint(&sorted, "from", false) {
            Some(from) if from.has_keys || from.kind == Some(ResourceKind::Data) => {
                self.reject(
                    Code::InvalidReference,
                    file,
                    from.whole,
                    "`from` must be a whole resource or module call, with no instance key",
                );
            }
            Some(from) => self.check_gone(file, &from, "removed"),
            None => {}
        }
        for lifecycle in sorted.blocks("lifecycle") {
            let lifecycle = self.nested(lifecycle, schema_of("removed"));
            self.flag(&lifecycle, "destroy");
        }
        let tasks = self.at_most(Strictness::Lenient, |this| this.provisioners(&sorted, schema_of("removed")));
        self.add_unit(UnitKind::Plain, None, vec![Task::PlanOnly(tasks)]);
    }

    pub(super) fn import(&mut self, block: &InFile<Block>) {
        let (file, sorted) = (&block.file, self.nested(block, language::configuration()));
        self.place.repetition = Some(Repetition::Single);
        let for_each = sorted.argument("for_each");
        let repeat = for_each.map(|for_each| Repeat { kind: Repetition::ForEach, site: self.site(for_each) });
        let mut tasks = Vec::from_iter(for_each.map(|for_each| {
            self.place.repetition = Some(Repetition::ForEach);
            Task::Scope {
                slot: self.slot(file),
                name: "each",
                definition: for_each.node.name.span,
                scope: block.node.body.span,
            }
        }));
        self.provider_argument(sorted.argument("provider"), None);

        let (id, identity) = (sorted.argument("id"), sorted.argument("identity"));
        if id.is_some() == identity.is_some() && !block.node.body.damaged && sorted.rest.is_empty() {
            self.reject(Code::MissingArgument, file, block.node.header(), "`import` needs either `id` or `identity`");
        }
        let to = self.endpoint(&sorted, "to", true);
        // Terraform looks at the rest only through the resource that it is for, and not for each element.
        let is_validated =
            repeat.is_none() && to.as_ref().is_some_and(|to| !to.is_nested && self.is_declared(&to.first.0));
        let values = self.at_most(if is_validated { Strictness::Full } else { Strictness::Lenient }, |this| {
            let id = id.map(|id| this.task(id, Wanted::Type(Type::String)));
            id.into_iter().chain(identity.map(|identity| this.task(identity, Wanted::Anything))).collect()
        });
        tasks.extend(if is_validated { values } else { vec![Task::PlanOnly(values)] });
        let destination = sorted.argument("to").filter(|_| to.is_some());
        let destination = destination.map(|to| BoundArgument { slot: self.slot(file), attribute: to.node.clone() });
        tasks.extend(destination.map(Task::Destination));
        self.add_unit(UnitKind::Import, repeat, tasks);

        let Some(to) = to else { return };
        let (target, name) = &to.first;
        if to.kind != Some(ResourceKind::Managed) {
            self.reject(Code::InvalidReference, file, to.whole, "Only a resource can be imported");
        } else if self.is_declared(target) {
            self.note_reference(file, name.span, Span { start: to.whole.start, end: name.span.end }, target.clone());
        } else if to.is_nested && !self.may_declare(&name.name) {
            let summary = format!("This module declares no module call `{}`", name.name);
            let nearest = self.suggestions(&name.name, self.module.calls.keys());
            self.report(words::unknown_name(Code::UndeclaredReference, file.location(name.span), summary, nearest));
        } else if self.may_search() {
            self.check_spelling(file, &to);
        }
    }

    fn endpoint(&mut self, sorted: &Sorted, argument: &str, may_compute_keys: bool) -> Option<Endpoint> {
        let InFile { file, node } = sorted.argument(argument)?;
        let Some(found) =
            Use::of(&node.value).filter(|found| may_compute_keys || found.steps.iter().all(is_constant_step))
        else {
            self.refuse_address(file, argument, &node.value);
            return None;
        };
        for step in found.steps {
            if let StepKind::Index { key, .. } = &step.kind {
                self.at_most(Strictness::Lenient, |this| this.resolve(file, key));
            }
        }
        let endpoint = endpoint(&node.value).filter(|_| !found.is_unfinished());
        if endpoint.is_none() && !found.is_unfinished() {
            self.reject(
                Code::InvalidReference,
                file,
                node.value.span,
                format!("`{argument}` must be the address of a resource or a module call"),
            );
        }
        endpoint
    }

    fn is_declared(&self, target: &Target) -> bool {
        Node::of(target, self.module).is_some()
    }

    fn check_gone(&mut self, file: &SourceFile, from: &Endpoint, verb: &str) {
        if !from.is_nested && self.is_declared(&from.first.0) {
            let summary = format!("This is said to be {verb}, but the module still declares it");
            self.report(
                Diagnostic::warning(Code::InvalidReference, file.location(from.whole), summary)
                    .with_detail("A plan will fail."),
            );
        }
    }

    /// An address need not be declared, so only a near miss is reported.
    fn check_spelling(&mut self, file: &SourceFile, endpoint: &Endpoint) {
        let (target, name) = &endpoint.first;
        let nearest = match target {
            Target::Resource(address) => {
                let of_type =
                    self.module.resources.keys().filter(|other| other.kind == address.kind && other.ty == address.ty);
                suggestions(&name.name, of_type.map(|other| &other.name))
            }
            _ => suggestions(&name.name, self.module.calls.keys()),
        };
        if !nearest.is_empty() && !self.may_declare(&name.name) {
            let summary = format!("This module declares nothing named `{}` here", name.name);
            self.report(
                words::unknown_name(Code::UndeclaredReference, file.location(name.span), summary, nearest).softened(),
            );
        }
    }
}

fn endpoint(expr: &Expr) -> Option<Endpoint> {
    let (segments, is_whole) = segments(expr);
    let (first, last) = segments.first().zip(segments.last()).filter(|_| is_whole)?;
    Some(Endpoint {
        whole: expr.span,
        first: (first.target.clone(), first.name.clone()),
        is_nested: segments.len() > 1,
        kind: if let Target::Resource(address) = &last.target { Some(address.kind) } else { None },
        has_keys: segments.iter().any(|segment| segment.key.is_some()),
    })
}
