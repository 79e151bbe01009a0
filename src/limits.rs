//! Bounds on input, all well above real use. Past one, the answer is a diagnostic that names it, or "unknown".

/// The largest file that is read, in bytes.
pub const FILE_BYTES: usize = 16 << 20;
/// How deep blocks, brackets and templates may nest.
pub const NESTING: usize = 200;
/// How many operators one expression may chain.
pub const CHAIN: usize = 1_000;
/// The most nodes in an inferred type; a larger one becomes unknown.
pub const TYPE_NODES: usize = 200_000;
/// The most elements, at all depths, in a folded value; a larger one becomes unknown.
pub const VALUE_NODES: usize = 200_000;
/// How deep an inferred type or a folded value may nest.
pub const VALUE_DEPTH: usize = 256;
/// The longest folded string, in bytes.
pub const STRING_BYTES: usize = 1 << 20;
/// The largest and the smallest power of two in a folded number, and the most digits that are read or written of one.
pub const NUMBER_BITS: usize = 2_048;
/// The longest regular expression that is read, and the longest text that one is matched against, in bytes.
pub const REGEX_BYTES: usize = 4 << 10;
/// The most capturing groups in a regular expression that is matched.
pub const REGEX_GROUPS: usize = 64;
/// The most `%` signs in a `format` specification that is read.
pub const FORMAT_VERBS: usize = 256;
/// The most names that are searched for the one that a misspelling meant.
pub const SUGGESTION_CANDIDATES: usize = 4_000;
/// How many turns of `for` loops and `dynamic` blocks are unrolled in one top-level item.
pub const UNROLLED_TURNS: usize = 10_000;
/// How many elements may be built, compared or iterated over in one module. After that, only small values are known.
pub const MODULE_ELEMENTS: usize = 4_000_000;
/// How many unknown names in one module, or dropped attributes in one item, get a "did you mean".
pub const SEARCHED_NAMES: usize = 200;
/// How many declarations one plan follows, counting a module's once for each path of calls that leads to it.
pub const PLAN_DECLARATIONS: usize = 200_000;
/// How many instances of resources and modules one plan may have.
pub const PLAN_INSTANCES: usize = 50_000;
/// How many elements may be built, compared or iterated over in one plan.
pub const PLAN_ELEMENTS: usize = 6_000_000;
/// How many plans, each of one root in one environment, an editor shows the values of.
pub const SHOWN_PLANS: usize = 32;
/// How much of one template a check renders, over all its calls with variables of one type, in bytes.
pub const RENDERED_BYTES: usize = 1 << 20;
/// How many files `fileset` may look through.
pub const LISTED_FILES: usize = 20_000;
/// How deep module calls are followed.
pub const MODULE_DEPTH: usize = 64;

/// How many files one Terragrunt unit may read with `read_terragrunt_config`.
pub const TERRAGRUNT_FILES: usize = 200;

/// How many Terragrunt units the stacks of a project may generate.
pub const STACK_UNITS: usize = 20_000;
/// The stack of every thread that parses or analyses: room for input at all of the limits above.
pub const STACK_BYTES: usize = 256 << 20;
