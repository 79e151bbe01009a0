//! What a check has looked at, what it has skipped, and why.

mod cause;
mod gaps;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use self::cause::{Cause, Gap, Kind};
use super::paths::name_of;
use crate::diagnostic::FilePath;
use crate::diagnostic::wording::{counted, quoted_list};

#[derive(Clone, Default)]
pub struct Coverage {
    /// Of blocks, and of calls.
    checked: [usize; 2],
    skipped: Vec<(Gap, FilePath, String)>,
    /// Several modules may read one file, and it is checked if any checks it.
    value_files: BTreeMap<FilePath, Option<Cause>>,
    unread_files: BTreeSet<(Cause, FilePath)>,
}

/// Each file, with the address of the block or call in it.
type Gaps<'a> = BTreeMap<(Cause, &'a str), Vec<(&'a FilePath, Option<&'a str>)>>;

impl Coverage {
    pub fn add(&mut self, other: Self) {
        self.checked = [0, 1].map(|at| self.checked[at] + other.checked[at]);
        self.skipped.extend(other.skipped);
        other.value_files.into_iter().for_each(|(path, cause)| self.note_value_file(path, cause));
        self.unread_files.extend(other.unread_files);
    }

    fn note_value_file(&mut self, path: FilePath, cause: Option<Cause>) {
        let known = self.value_files.entry(path).or_insert(cause);
        *known = cause.min(*known);
    }

    fn gaps(&self) -> Gaps<'_> {
        let mut gaps = Gaps::new();
        for ((cause, subject), path, address) in &self.skipped {
            gaps.entry((*cause, subject.as_str())).or_default().push((path, Some(address.as_str())));
        }
        let values = self.value_files.iter().filter_map(|(path, cause)| Some(((*cause)?, path)));
        let is_other = |path: &FilePath| self.value_files.get(path).is_none_or(Option::is_none);
        let others = self.unread_files.iter().filter(|(_, path)| is_other(path)).map(|(cause, path)| (*cause, path));
        for (cause, path) in values.chain(others) {
            gaps.entry((cause, name_of(path))).or_default().push((path, None));
        }
        gaps
    }

    /// How many are checked, and how many are not.
    fn counts(&self, gaps: &Gaps, kind: Kind) -> (usize, usize) {
        let checked = match kind {
            Kind::Block | Kind::Call => self.checked[kind as usize],
            Kind::ValueFile => self.value_files.values().filter(|cause| cause.is_none()).count(),
            Kind::File => 0,
        };
        (checked, gaps.iter().filter(|((cause, _), _)| cause.kind == kind).map(|(_, items)| items.len()).sum())
    }

    /// A line of totals, and then one for each cause. Empty if nothing was skipped.
    pub fn summary(&self) -> Vec<String> {
        let gaps = self.gaps();
        let share = |kind: Kind| match self.counts(&gaps, kind) {
            (_, 0) => None,
            (_, skipped) if kind == Kind::File => Some(counted(skipped, kind.names().1)),
            (checked, skipped) => Some(format!("{skipped} of {}", counted(checked + skipped, kind.names().1))),
        };
        let shares: Vec<String> = Kind::COUNTED.into_iter().chain([Kind::File]).filter_map(share).collect();
        let each: Vec<_> = gaps.iter().collect();
        let causes = each.chunk_by(|one, next| one.0.0 == next.0.0).map(|of_cause| {
            let Cause { kind, reason, command } = of_cause[0].0.0;
            let count = counted(of_cause.iter().map(|(_, items)| items.len()).sum(), kind.names().1);
            let mut subjects = of_cause.to_vec();
            subjects.sort_by_key(|(_, items)| Reverse(items.len()));
            let subjects: Vec<&str> = subjects.iter().map(|((_, subject), _)| *subject).collect();
            let advice = command.map(|command| format!(" Run `{command}`.")).unwrap_or_default();
            format!("{count}: {reason} ({}).{advice}", first_few(&subjects))
        });
        let totals = (!shares.is_empty()).then(|| format!("Not checked: {}.", shares.join(", ")));
        totals.into_iter().chain(causes).collect()
    }

    pub fn to_json(&self, file_name: impl Fn(&Path) -> String) -> Value {
        let (gaps, mut document) = (self.gaps(), json!({}));
        for kind in Kind::COUNTED {
            let (checked, skipped) = self.counts(&gaps, kind);
            document[kind.names().0] = json!({ "checked": checked, "total": checked + skipped });
        }
        let listed = gaps.iter().map(|((cause, subject), items)| {
            let item = |(path, address): &(&FilePath, Option<&str>)| json!({ "filename": file_name(path), "address": address });
            json!({
                "kind": cause.kind.names().0,
                "subject": subject,
                "reason": cause.reason,
                "command": cause.command,
                "count": items.len(),
                "items": Value::from_iter(items.iter().map(item)),
            })
        });
        document["gaps"] = listed.collect();
        document
    }
}

/// "`a`, `b` and 3 more", as many as suit a line.
fn first_few(subjects: &[&str]) -> String {
    const WIDTH: usize = 60;
    let fits = |count: &usize| subjects[..*count].iter().map(|it| it.len() + 4).sum::<usize>() <= WIDTH;
    let (named, rest) = subjects.split_at((1..=subjects.len()).take_while(fits).last().unwrap_or(1));
    match rest.len() {
        0 => quoted_list(named, "and"),
        more => format!("`{}` and {more} more", named.join("`, `")),
    }
}
