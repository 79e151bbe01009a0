//! `moved` and `import` blocks that contradict each other.

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Inputs, Target, components};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Location, Severity};
use crate::module::{Module, Repetition};
use crate::plan::{Address, Key, moves_of, written_address};
use crate::rules::Review;
use crate::syntax::Name;

pub fn check(review: &mut Review<'_>) {
    let inputs = &review.analysis.inputs;
    let mentions =
        |word: &str| inputs.module.files.iter().any(|it| memmem::find(it.text.as_bytes(), word.as_bytes()).is_some());
    let mut found = Vec::new();
    if mentions("moved") {
        let moves: Vec<Move> = moves_of(&inputs.module).into_iter().map(Move::new).collect();
        // A plan compares the moves of each instance, and a called module may have none.
        let severity = if inputs.is_root { Severity::Error } else { Severity::Warning };
        found.extend(ambiguities(&moves, &moves_in_calls(inputs, &moves), severity));
        found.extend(cycles(&moves));
    }
    if mentions("import") {
        found.extend(repeated_imports(&inputs.module));
    }
    review.findings.extend(found.into_iter().map(Into::into));
}

/// An address, and whether it means one instance. With no key it does where the block's other address has one.
type End = (Address, bool);

struct Move {
    from: End,
    to: End,
    location: Location,
}

impl Move {
    fn new((from, to, location): (Address, Address, Location)) -> Self {
        let is_of_instance = [&from, &to].iter().any(|it| it.0.last().is_some_and(|(_, key)| *key != Key::None));
        Self { from: (from, is_of_instance), to: (to, is_of_instance), location }
    }
}

/// The moves of the called modules that `own` reach into, as the caller would write them.
fn moves_in_calls(inputs: &Inputs, own: &[Move]) -> Vec<Move> {
    let ends = own.iter().flat_map(|it| [&it.from.0, &it.to.0]);
    let calls: FxHashSet<&Name> = ends
        .filter_map(|address| match &*address.0 {
            [(Target::Call(name), Key::None), _, ..] => Some(name),
            _ => None,
        })
        .collect();
    let mut moves = Vec::new();
    for (name, call) in inputs.module.calls.iter().filter(|(name, _)| calls.contains(name)) {
        let Some(child) = inputs.child(name).filter(|_| call.repetition() == Repetition::Single) else { continue };
        let outer = [(Target::Call(name.clone()), Key::None)];
        let inside = |address: Address| Address(outer.iter().chain(address.0.iter()).cloned().collect());
        moves.extend(
            moves_of(&child.module).into_iter().map(|(from, to, at)| Move::new((inside(from), inside(to), at))),
        );
    }
    moves
}

fn ambiguities(moves: &[Move], of_calls: &[Move], severity: Severity) -> Vec<Diagnostic> {
    let mut leaving: FxHashMap<&End, &Move> = of_calls.iter().map(|it| (&it.from, it)).collect();
    let mut arriving: FxHashMap<&End, &Move> = of_calls.iter().map(|it| (&it.to, it)).collect();
    let mut found = Vec::new();
    for this in moves {
        let (from, to) = (&this.from.0, &this.to.0);
        let report = |summary| Diagnostic::new(Code::ConflictingMove, severity, this.location.clone(), summary);
        if from == to {
            found.push(report(format!("`{from}` is moved to itself")));
            continue;
        }
        let same_start: &Move = leaving.entry(&this.from).or_insert(this);
        let same_end: &Move = arriving.entry(&this.to).or_insert(this);
        let (summary, other) = if same_start.to != this.to {
            (format!("`{from}` is moved to both `{}` and `{to}`", same_start.to.0), same_start)
        } else if same_end.from != this.from {
            (format!("Both `{}` and `{from}` are moved to `{to}`", same_end.from.0), same_end)
        } else {
            continue;
        };
        let diagnostic = report(summary).with_detail("To record two renames, chain them: `a` to `b`, and `b` to `c`.");
        found.push(diagnostic.with_related(other.location.clone(), "the other move"));
    }
    found
}

fn cycles(moves: &[Move]) -> Vec<Diagnostic> {
    let leaving: FxHashMap<&End, usize> = moves.iter().map(|it| &it.from).zip(0..).collect();
    let next: Vec<Vec<usize>> = moves.iter().map(|it| Vec::from_iter(leaving.get(&it.to).copied())).collect();
    let report = |members: Vec<usize>| {
        let addresses = quoted_list(members.iter().map(|&at| moves[at].from.0.to_string()), "and");
        let last = &moves[members[members.len() - 1]];
        Diagnostic::error(Code::ConflictingMove, last.location.clone(), format!("{addresses} are moved in a circle"))
            .with_detail("To undo a move, replace its block; do not add the reverse.")
    };
    components(&next).into_iter().filter(|members| members.len() > 1).map(report).collect()
}

fn repeated_imports(module: &Module) -> Vec<Diagnostic> {
    let mut firsts: FxHashMap<Address, Location> = FxHashMap::default();
    let mut found = Vec::new();
    for file in &module.files {
        let single =
            file.body.blocks_of("import").filter(|it| it.body.attribute("for_each").is_none() && !it.body.damaged);
        for to in single.filter_map(|block| block.body.attribute("to")) {
            let Some(address) = written_address(&to.value) else { continue };
            let (location, summary) = (file.location(to.value.span), format!("`{address}` is imported twice"));
            let first = firsts.entry(address).or_insert_with(|| location.clone());
            if *first != location {
                found.push(
                    Diagnostic::error(Code::Duplicate, location, summary)
                        .with_related(first.clone(), "first imported here"),
                );
            }
        }
    }
    found
}
