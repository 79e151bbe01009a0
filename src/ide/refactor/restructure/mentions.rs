//! Every place that names some resources or module calls, with the steps that follow the name there.

use super::{Scope, spelt};
use crate::analysis::Target;
use crate::diagnostic::{Location, Span};
use crate::ide::navigate::address::Role;
use crate::ide::navigate::subject;
use crate::ide::navigate::uses::Uses;
use crate::ide::rename::{self, Files};
use crate::ide::words::{self, position_in};
use crate::ide::{Refusal, Unreached, place};
use crate::schema::ResourceKind;
use crate::syntax::{Attribute, Block, Expr, ExprKind, Name, Node, SourceFile, Step, StepKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// It is evaluated.
    Read,
    /// It is an element of a list of addresses, such as `depends_on`.
    Listed,
    Address(Role),
}

pub struct Mention<'m> {
    pub target: &'m Target,
    pub file: &'m SourceFile,
    /// From the top of the file down to `expr`.
    pub nodes: Vec<Node<'m>>,
    /// The traversal that holds it.
    pub expr: &'m Expr,
    /// The address of the target. An address from a module above has calls before this.
    pub whole: Span,
    pub rest: &'m [Step],
    pub usage: Usage,
}

impl<'m> Mention<'m> {
    /// `name` is the span of the target's name. Nothing in JSON, or inside quotes.
    pub fn new(target: &'m Target, file: &'m SourceFile, name: Span, role: Option<Role>) -> Option<Self> {
        let nodes = file.body.ancestors(name);
        let expr = place::expressions(&nodes).next_back().filter(|_| !file.is_json)?;
        let (_, steps) = expr.as_reference()?;
        let position = steps.iter().position(|step| step.attribute().is_some_and(|it| it.span == name))?;
        let words_before = match target {
            Target::Resource(address) if address.kind != ResourceKind::Managed => 2,
            _ => 1,
        };
        let first_word = position.checked_sub(words_before).filter(|_| role.is_some());
        let start = first_word.and_then(|at| steps[at].attribute()).map_or(expr.span.start, |word| word.span.start);
        let usage = role.map_or(if is_listed(&nodes) { Usage::Listed } else { Usage::Read }, Usage::Address);
        Some(Self { target, file, expr, whole: Span { start, ..name }, rest: &steps[position + 1..], usage, nodes })
    }

    /// The instance key that follows the name, with its step.
    pub fn key(&self) -> Option<(&'m Step, &'m Expr)> {
        let step = self.rest.first()?;
        if let StepKind::Index { key, .. } = &step.kind { Some((step, key)) } else { None }
    }

    /// The attribute that it reads of the target's instances.
    pub fn attribute(&self) -> Option<&'m Name> {
        let step = match self.rest.first().map(|it| &it.kind) {
            Some(StepKind::Splat { each, .. }) => each.first(),
            Some(StepKind::Index { .. }) => self.rest.get(1),
            _ => self.rest.first(),
        };
        step?.attribute().map(|it| &it.name)
    }

    pub fn top(&self) -> Option<&'m Block> {
        place::blocks(&self.nodes).next().map(|block| &**block)
    }

    pub fn argument(&self) -> Option<&'m Attribute> {
        place::argument(&self.nodes).map(|argument| &**argument)
    }

    pub fn is_in(&self, argument: &str) -> bool {
        self.argument().is_some_and(|it| it.name.name == argument)
    }

    pub fn is_history(&self) -> bool {
        matches!(self.usage, Usage::Address(role) if role != Role::Current)
    }

    /// The expression that holds `expr`.
    pub fn parent(&self) -> Option<&'m Expr> {
        place::expressions(&self.nodes).nth_back(1)
    }

    pub fn position(&self) -> String {
        position_in(self.file, self.whole)
    }
}

fn is_listed(nodes: &[Node<'_>]) -> bool {
    let [.., Node::Block(block), Node::Attribute(argument), Node::Expr(list), Node::Expr(_)] = nodes else {
        return false;
    };
    matches!(list.kind, ExprKind::Tuple(_))
        && matches!(
            (block.kind.name.as_str(), argument.name.name.as_str()),
            ("resource" | "data" | "ephemeral" | "module" | "output", "depends_on")
                | ("lifecycle", "replace_triggered_by")
                | ("action_trigger", "actions")
                | ("run", "expect_failures")
        )
}

pub struct Mentions {
    files: Files,
    found: Vec<(Target, Location, Option<Role>)>,
    /// All that addresses start with in the module, be it declared or not.
    pub addressed: Vec<Target>,
}

impl Mentions {
    /// Refuses if one may lie where it cannot be found or changed. There is at least one target.
    pub fn of(scope: Scope<'_>, targets: &[Target]) -> Result<Self, Refusal> {
        let Scope { workspace, analysed } = scope;
        let files = rename::files_concerned(workspace, analysed.analysis, &targets[0]);
        let mut uses = Uses::of(workspace, analysed.analysis, targets.first().filter(|_| targets.len() == 1));
        uses.lost_outputs.clear();
        let unreached = workspace.unreached(std::slice::from_ref(&scope.module().dir), &targets[0]);
        for (target, name) in targets.iter().filter_map(|target| Some((target, subject::name_of(target)?))) {
            rename::check_complete(&files, &uses, target, name)?;
            check_unnamed(&unreached, target)?;
        }
        let roles: std::collections::BTreeMap<Location, Role> =
            uses.addresses.iter().map(|it| (it.file.location(it.segments[0].span), it.role)).collect();
        let wanted: rustc_hash::FxHashSet<&Target> = targets.iter().collect();
        let found = uses.found.into_iter().filter(|(target, _)| wanted.contains(target));
        let found = found.map(|(target, at)| (roles.get(&at).copied(), target, at));
        Ok(Self {
            files,
            found: found.map(|(role, target, at)| (target, at, role)).collect(),
            addressed: uses.addresses.iter().map(|it| it.segments[0].target.clone()).collect(),
        })
    }

    /// In order of place.
    pub fn all(&self) -> Result<Vec<Mention<'_>>, Refusal> {
        let mut all = Vec::new();
        for (target, at, role) in &self.found {
            let file = self.files.get(&at.path).ok_or_else(|| format!("{} cannot be read.", at.path.display()))?;
            match Mention::new(target, file, at.span, *role) {
                Some(mention) => all.push(mention),
                // No restructuring changes these, or depends on them.
                None if matches!(role, Some(Role::MovedTo(_) | Role::Removed)) => {}
                None => return Err(unwritten(target, file, at.span)),
            }
        }
        Ok(all)
    }
}

pub fn unwritten(target: &Target, file: &SourceFile, span: Span) -> Refusal {
    let form = if file.is_json { "JSON" } else { "quotes" };
    format!("`{}` is named in {form} at {}, where it cannot be changed.", spelt(target), position_in(file, span))
}

/// Refuses if a file that no analysis holds names a target.
pub fn check_unnamed(unreached: &[Unreached], target: &Target) -> Result<(), Refusal> {
    // A value file sets a variable by its bare name.
    let name = &if let Target::Variable(name) = target { name.to_string() } else { spelt(target) };
    for Unreached { file, why, .. } in unreached {
        if let Some(span) = words::mentions(file, Span::new(0, file.text.len()), name).next() {
            return Err(format!("`{name}` may be used at {}, which is not checked: {why}.", position_in(file, span)));
        }
    }
    Ok(())
}

/// The whole number that an expression spells.
pub fn literal_index(expr: &Expr) -> Option<usize> {
    match &expr.unwrapped().kind {
        ExprKind::Number(digits) | ExprKind::String(digits) => digits.parse().ok(),
        _ => None,
    }
}

pub fn is_count_index(expr: &Expr) -> bool {
    matches!(expr.unwrapped().as_reference(), Some((root, [_])) if root == "count")
}
