//! The diagnostic codes. Their names are a contract: add, but never rename or remove.
//!
//! `in NAME` after a code names the module of `rules/checks` that finds it, and is all that makes that check run.

macro_rules! codes {
    ($($variant:ident = $name:literal $(in $check:ident)?,)*) => {
        /// Calls a macro with the names of the checks, in order.
        macro_rules! with_checks {
            ($then:ident) => { $then! { $($($check)?)* } };
        }
        pub(crate) use with_checks;

        /// Each is described in `docs/diagnostics.md`, which `tfshape explain` prints.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    Syntax = "syntax",
    UnreadableFile = "unreadable-file",
    LimitExceeded = "limit-exceeded",
    UnknownType = "unknown-type",
    UnknownArgument = "unknown-argument",
    UnknownBlock = "unknown-block",
    MissingArgument = "missing-argument",
    ReadOnlyArgument = "read-only-argument",
    Deprecated = "deprecated",
    BlockCount = "block-count",
    BlockLabels = "block-labels",
    InvalidName = "invalid-name",
    Duplicate = "duplicate",
    InvalidOverride = "invalid-override",
    BlockAsArgument = "block-as-argument",
    ArgumentAsBlock = "argument-as-block",
    MapAsBlocks = "map-as-blocks" in map_as_blocks,
    InvalidArgument = "invalid-argument",
    TypeMismatch = "type-mismatch",
    InvalidTypeConstraint = "invalid-type-constraint",
    LegacySyntax = "legacy-syntax" in old_forms,
    ConstantRequired = "constant-required",
    UndeclaredReference = "undeclared-reference",
    InvalidReference = "invalid-reference",
    ReferenceCycle = "reference-cycle",
    UnknownAttribute = "unknown-attribute",
    InvalidIndex = "invalid-index",
    MissingInstanceKey = "missing-instance-key",
    UnexpectedInstanceKey = "unexpected-instance-key",
    UnknownFunction = "unknown-function",
    FunctionArguments = "function-arguments",
    InconsistentBranches = "inconsistent-branches",
    InvalidForEach = "invalid-for-each",
    InvalidCount = "invalid-count",
    TemplateValue = "template-value",
    TemplateFile = "template-file",
    RenderedSyntax = "rendered-syntax",
    UnrenderedTemplate = "unrendered-template",
    InvalidVersion = "invalid-version",
    VersionConflict = "version-conflict",
    InvalidSource = "invalid-source",
    ProviderMismatch = "provider-mismatch",
    ProviderInModule = "provider-in-module",
    ConflictingMove = "conflicting-move" in history,
    InvalidPattern = "invalid-pattern" in hidden_patterns,
    InvalidJson = "invalid-json" in json_documents,
    ModuleNotInstalled = "module-not-installed",
    ModuleNotFound = "module-not-found",
    UndeclaredVariable = "undeclared-variable",
    ValidationFailed = "validation-failed",
    ConditionFailed = "condition-failed",
    KnownAfterApply = "known-after-apply",
    MissingFile = "missing-file",
    MissingInstance = "missing-instance",
    MockOutput = "mock-output",
    DroppedAttribute = "dropped-attribute",
    ConstantComparison = "constant-comparison",
    SensitiveValue = "sensitive-value",
    EphemeralValue = "ephemeral-value",
    Unused = "unused" in unused,
    SchemaUnavailable = "schema-unavailable",
    ProviderFailed = "provider-failed",
    ProviderValidation = "provider-validation",
    ProviderDefect = "provider-defect" in defects,
    ChangedArgument = "changed-argument" in renames,
    HelmComma = "helm-comma" in helm,
    HelmSetList = "helm-set-list",
    JsonString = "json-string" in json_strings,
    JsonByHand = "json-by-hand" in json_by_hand,
    StateMismatch = "state-mismatch",
    StateMigrated = "state-migrated",
}

impl Code {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
