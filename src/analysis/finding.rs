//! What the analysis found wrong, with the facts that a fix needs.

use crate::diagnostic::wording::is_slip;
use crate::diagnostic::{Code, Diagnostic, FilePath, Severity, Span};
use crate::module::Repetition;
use crate::schema::{
    AttributeSchema, Drift, NestedBlock, Provider, ProviderBody, ProviderSchema, Query, Standing, Trust,
};
use crate::types::{Mismatch, Name, Type};

/// A worded diagnostic with no fixes yet, and what the rules need to write them.
#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub cause: Cause,
    /// The code may work as it is, as under another version, so no fix of it is safe.
    pub rests_on_guess: bool,
}

impl Finding {
    pub(super) fn new(diagnostic: Diagnostic, cause: Cause) -> Self {
        Self { diagnostic, cause, rests_on_guess: false }
    }

    /// Makes an error a warning, for what `terraform validate` lets pass.
    pub(super) fn softened(mut self) -> Self {
        self.diagnostic.severity = self.diagnostic.severity.max(Severity::Warning);
        self
    }

    /// Grades a finding that rests on a schema's lack of `name` by how far that schema is trusted. `known` are the names
    /// that it has there, and `has_it` asks another version.
    pub(super) fn if_lacked_by<'k>(
        self,
        provider: Option<&Provider>,
        name: &str,
        mut known: impl Iterator<Item = &'k Name>,
        has_it: Query<'_>,
    ) -> Option<Self> {
        let Some(provider) = provider.filter(|it| it.trust != Trust::Exact) else { return Some(self) };
        let Standing { drift, later, earlier, .. } = &provider.standing;
        // A newer release, or a larger provider, has names that the schema cannot know, but none that were taken away.
        let was_removed = || earlier.iter().any(|earlier| earlier.holds(has_it));
        let is_wrong = match (provider.trust, drift) {
            (Trust::Approximate, Some(Drift::Newer)) => {
                let is_known = self.diagnostic.code == Code::ReadOnlyArgument;
                (is_known || known.any(|known| is_slip(name, known)) || was_removed())
                    && !later.is_some_and(|later| later.holds(has_it))
            }
            (Trust::Approximate, _) => true,
            (Trust::Partial, _) => was_removed(),
            _ => false,
        };
        if !is_wrong {
            return None;
        }
        Some(match provider.older_majors().find(|older| older.holds(has_it)) {
            Some(older) => self.doubted(format!("{} Version {} has it.", provider.rejects_afresh(), older.version)),
            None => Self { diagnostic: self.diagnostic.with_detail(provider.may_differ()), ..self }.softened(),
        })
    }

    /// Grades a finding that rests on what a schema demands of a body: a form, a type, a number of blocks or an argument.
    /// `item` is the name that it is about, if the cause does not tell.
    pub(super) fn if_demanded_by(self, body: Option<&ProviderBody>, item: Option<&Name>) -> Option<Self> {
        let Some(body @ ProviderBody { provider, .. }) = body else { return Some(self) };
        let is_of_presence = matches!(self.diagnostic.code, Code::MissingArgument | Code::BlockCount);
        if provider.trust == Trust::Partial && is_of_presence {
            return None;
        } else if self.diagnostic.severity != Severity::Error {
            return Some(self);
        }
        let rejects_too = |other: &dyn ProviderSchema| match &self.cause {
            Cause::BlockAsArgument { schema, .. } => body.is_as_strict_in(other, Some(&schema.name)),
            Cause::ArgumentAsBlock { schema, .. } => body.is_as_strict_in(other, Some(&schema.name)),
            Cause::MissingArguments { missing, .. } => {
                missing.iter().any(|it| body.is_as_strict_in(other, Some(&it.0)))
            }
            _ => body.is_as_strict_in(other, item),
        };
        Some(if provider.standing.may_be_older_major && !provider.all_older_majors(&rejects_too) {
            self.doubted(format!("{} It may work in an older major version.", provider.rejects_afresh()))
        } else if provider.standing.drift.is_some() {
            self.doubted(provider.may_differ())
        } else {
            self
        })
    }

    /// [`Self::if_demanded_by`] for each finding from `since` on.
    pub(super) fn grade_demands(
        findings: &mut Vec<Self>,
        since: usize,
        body: Option<&ProviderBody>,
        item: Option<&Name>,
    ) {
        let demands = findings.split_off(since);
        findings.extend(demands.into_iter().filter_map(|finding| finding.if_demanded_by(body, item)));
    }

    fn doubted(self, why: String) -> Self {
        Self { diagnostic: self.diagnostic.with_detail(why), rests_on_guess: true, ..self }.softened()
    }
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(diagnostic, Cause::Plain)
    }
}

/// Spans are in the diagnostic's file, and are those of nodes of its tree.
#[derive(Clone, Debug)]
pub enum Cause {
    Plain,
    /// An argument or block that its body does not take. `name` is its name; `nearest` may be empty.
    UnknownItem {
        name: Span,
        nearest: Vec<Name>,
    },
    /// Any other name that does not exist: a type, a reference, a function, an attribute or key that is dropped.
    UnknownName {
        name: Span,
        nearest: Vec<Name>,
    },
    /// `var.name` with no such variable.
    UndeclaredVariable {
        name: Span,
        nearest: Vec<Name>,
    },
    /// `name = ...` where the schema has blocks.
    BlockAsArgument {
        attribute: Span,
        schema: NestedBlock,
    },
    /// Blocks, `dynamic` ones included, where the schema has an argument. One finding serves all of a name in a body.
    ArgumentAsBlock {
        blocks: Vec<Span>,
        schema: AttributeSchema,
    },
    /// A block with arguments, none of which its schema has, where the schema is that of repeated key/value blocks.
    MapLikeBlock {
        block: Span,
        schema: NestedBlock,
    },
    /// `body` is that of the block that lacks them.
    MissingArguments {
        body: Span,
        missing: Vec<(Name, Type)>,
    },
    /// The value of `expr` does not convert to `wanted`. `culprit` is the innermost expression at fault, reached through
    /// literal tuples and objects, and `culprit_wanted` is the type wanted of it. `mismatch.path` starts at `expr`.
    Mismatch {
        expr: Span,
        wanted: Type,
        culprit: Span,
        culprit_wanted: Type,
        mismatch: Box<Mismatch>,
    },
    /// A value of `for_each` that cannot be iterated there.
    ForEach {
        expr: Span,
    },
    Count {
        expr: Span,
    },
    Branches {
        conditional: Span,
    },
    /// A function refuses an argument for another reason than conversion, as `concat` a string. `argument` may be unknown.
    Call {
        call: Span,
        argument: Option<usize>,
    },
    /// `list(...)` or `map(...)`.
    RemovedFunction {
        call: Span,
    },
    /// A collection or structure inside a string template.
    TemplateValue {
        expr: Span,
    },
    /// A template file has a `${` or `%{` at each of `openers` that is meant for another reader.
    Unescaped {
        template: FilePath,
        openers: Vec<Span>,
    },
    /// `base` is the resource or module call, up to its name.
    MissingInstanceKey {
        base: Span,
        repetition: Repetition,
    },
    /// `key` is the step.
    UnexpectedInstanceKey {
        key: Span,
    },
    /// `step` cannot be taken from `base`, which has the type `on`: an attribute of a list or a string, an index of a set or an object.
    Access {
        base: Span,
        step: Span,
        on: Type,
    },
    /// `each` or `count` where there is none; `root` is that word.
    NoRepetition {
        root: Span,
    },
    /// A bare word in a value file.
    BareWord {
        expr: Span,
    },
    /// A type constraint in quotes, or a bare `list` or `map`.
    LegacyType {
        expr: Span,
    },
    /// A reference or keyword in quotes, as in `depends_on`, `provider`, `iterator` or `when`.
    QuotedReference {
        expr: Span,
    },
    /// `==` or `!=` between types that are never equal.
    Comparison {
        expr: Span,
    },
    /// An output that exposes a sensitive value; `body` is its body.
    SensitiveOutput {
        body: Span,
    },
    /// A value for a variable that is not declared; `attribute` is the argument.
    UndeclaredValue {
        attribute: Span,
        nearest: Vec<Name>,
    },
}
