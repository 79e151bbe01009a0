//! The reasons for which something is not checked.

const FETCH: &str = "tfshape fetch";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Block,
    Call,
    ValueFile,
    /// Any other file, or part of one, that was not read.
    File,
}

impl Kind {
    pub const COUNTED: [Self; 3] = [Self::Block, Self::Call, Self::ValueFile];

    /// In JSON, and in a sentence.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Block => ("blocks", "block"),
            Self::Call => ("calls", "module call"),
            Self::ValueFile => ("value_files", "value file"),
            Self::File => ("files", "file"),
        }
    }
}

/// Why something is skipped, and the command that mends that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause {
    pub kind: Kind,
    pub reason: &'static str,
    pub command: Option<&'static str>,
}

impl Cause {
    pub const NO_SCHEMA: Self = Self::new(Kind::Block, "there is no schema of the provider's version", Some(FETCH));
    pub const STAND_IN: Self = Self::new(Kind::Block, "another provider's schema stands in", Some(FETCH));
    pub const NEW_TYPE: Self = Self::new(Kind::Block, "the schema at hand lacks the type", Some(FETCH));
    pub const NEW_NAME: Self = Self::new(Kind::Block, "the schema at hand lacks an argument", Some(FETCH));
    pub const PROVIDER_FAILED: Self = Self::new(Kind::Block, "the provider gave no schema", Some("tfshape schema"));
    pub const PENDING: Self = Self::new(Kind::Block, "the provider is being asked for its schema", None);
    pub const NO_PROVIDER: Self = Self::new(Kind::Block, "the provider cannot be told", None);
    pub const NOT_FETCHED: Self = Self::new(Kind::Call, "the module is not installed", Some(FETCH));
    pub const COMPUTED_VERSION: Self = Self::new(Kind::Call, "the version is no plain string", Some("terraform init"));
    pub const COMPUTED_SOURCE: Self = Self::new(Kind::Call, "the source is no plain string", None);
    pub const UNKNOWN_SOURCE: Self = Self::new(Kind::Call, "the unit's source is not known offline", None);
    pub const NO_MODULE: Self = Self::new(Kind::Call, "the path leads to no module that can be loaded", None);
    pub const COMPUTED_INPUTS: Self = Self::new(Kind::Call, "the component's inputs are not written out", None);
    pub const OTHER_STACK: Self = Self::new(Kind::Call, "the source of a `stack` block is not followed", None);
    pub const UNPLACED: Self =
        Self::new(Kind::ValueFile, "no module is known to take the values", Some("tfshape check --var-file FILE DIR"));
    pub const NO_VALUES: Self = Self::new(Kind::ValueFile, "the text is a template, or cannot be read", None);
    pub const PAST_LIMIT: Self = Self::new(Kind::File, "some or all of the code is past a limit", None);
    pub const STACK_IN_MODULE: Self =
        Self::new(Kind::File, "a stack is not read in a folder that holds a module", None);
    pub const JSON_UNIT: Self = Self::new(Kind::File, "a unit in JSON is not read", None);
    pub const SKIPPED_BLOCKS: Self = Self::new(Kind::File, "`expansion` and `autoinclude` are not read", None);
    pub const UNKNOWN_CODE: Self =
        Self::new(Kind::File, "the unit adds code to its module that is not known offline", None);
    pub const UNKNOWN_TEMPLATE: Self =
        Self::new(Kind::File, "no plan has worked out the path of a `templatefile`", None);
    pub const UNREADABLE: Self = Self::new(Kind::File, "the text cannot be read", None);

    const fn new(kind: Kind, reason: &'static str, command: Option<&'static str>) -> Self {
        Self { kind, reason, command }
    }
}

/// A cause, and the provider, source or file name that it is about.
pub type Gap = (Cause, String);
