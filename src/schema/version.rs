//! Versions, and Terraform's constraints on them.

use std::cmp::Ordering;
use std::fmt;

use indexmap::IndexSet;

use crate::syntax::Name;

/// Ordered as Semantic Versioning orders them. Missing numbers are zero, and build metadata is dropped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    numbers: [u64; 3],
    /// Empty for a release.
    prerelease: Name,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        Spelling::read(text).map(|spelling| spelling.version)
    }

    pub fn major(&self) -> u64 {
        self.numbers[0]
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        // Numbers come before words, as `Ok` does before `Err`.
        fn identifiers(prerelease: &str) -> impl Iterator<Item = Result<u64, &str>> {
            prerelease.split('.').map(|identifier| identifier.parse().map_err(|_| identifier))
        }
        (self.numbers, self.prerelease.is_empty())
            .cmp(&(other.numbers, other.prerelease.is_empty()))
            .then_with(|| identifiers(&self.prerelease).cmp(identifiers(&other.prerelease)))
            .then_with(|| self.prerelease.cmp(&other.prerelease))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        let dash = if self.prerelease.is_empty() { "" } else { "-" };
        write!(formatter, "{major}.{minor}.{patch}{dash}{}", self.prerelease)
    }
}

/// A version as it was written.
struct Spelling {
    version: Version,
    numbers_given: usize,
    /// Why a provider's constraint may not spell it so.
    refused_for_providers: Option<&'static str>,
}

impl Spelling {
    fn read(text: &str) -> Option<Self> {
        let is_suffix = |suffix: &str| {
            let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '~';
            suffix.split('.').all(|identifier| !identifier.is_empty() && identifier.chars().all(allowed))
        };
        let bare = text.strip_prefix('v').unwrap_or(text);
        let (core, build) = bare.split_once('+').unwrap_or((bare, "0"));
        let (digits, suffix) =
            core.split_at(core.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(core.len()));
        if !is_suffix(build) || !(suffix.is_empty() || is_suffix(suffix)) {
            return None;
        }
        let given: Vec<i64> = digits.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let refused_for_providers = if bare.len() < text.len() {
            Some("A provider's version is written without `v`.")
        } else if given.len() > 3 {
            Some("A provider's version has at most three numbers.")
        } else if text.contains('~') || !(suffix.is_empty() || suffix.starts_with('-')) {
            Some("A provider's pre-release version is written as in `1.2.3-beta.1`.")
        } else {
            None
        };
        let version = Version {
            numbers: std::array::from_fn(|index| given.get(index).map_or(0, |number| number.unsigned_abs())),
            prerelease: suffix.strip_prefix('-').unwrap_or(suffix).into(),
        };
        Some(Self { version, numbers_given: given.len(), refused_for_providers })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// `~>`: only the last number given may grow.
    Compatible,
}

/// Each comes before those that are a prefix of it.
const OPERATORS: [(&str, Operator); 7] = [
    ("~>", Operator::Compatible),
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("!=", Operator::NotEqual),
    (">", Operator::Greater),
    ("<", Operator::Less),
    ("=", Operator::Equal),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Constraint {
    operator: Operator,
    version: Version,
    numbers_given: usize,
    text: Name,
}

impl Constraint {
    fn parse(text: &str, for_provider: bool) -> Result<Self, String> {
        let text = text.trim_ascii();
        let (operator, rest) = OPERATORS
            .into_iter()
            .find_map(|(symbol, operator)| Some((operator, text.strip_prefix(symbol)?)))
            .unwrap_or((Operator::Equal, text));
        let Spelling { version, numbers_given, refused_for_providers } = Spelling::read(rest.trim_ascii()).ok_or(
            "A constraint is a version after `=`, `!=`, `>`, `>=`, `<`, `<=` or `~>`, \
             with commas between several, as in `>= 1.2, < 2.0`.",
        )?;
        let spacing = rest.starts_with("  ").then_some("Only one space may follow the operator.");
        match refused_for_providers.or(spacing) {
            Some(why) if for_provider => Err(why.to_owned()),
            _ => Ok(Self { operator, version, numbers_given, text: text.into() }),
        }
    }

    fn allows(&self, version: &Version) -> bool {
        let order = version.cmp(&self.version);
        match self.operator {
            Operator::Equal => order.is_eq(),
            Operator::NotEqual => order.is_ne(),
            Operator::Less => order.is_lt(),
            Operator::AtMost => order.is_le(),
            Operator::Greater => order.is_gt(),
            Operator::AtLeast => order.is_ge(),
            Operator::Compatible => {
                let fixed = (self.numbers_given - 1).clamp(1, 3);
                order.is_ge() && version.numbers[..fixed] == self.version.numbers[..fixed]
            }
        }
    }
}

/// The default allows every version. `Display` writes them as they were written, with commas between.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constraints(Vec<Constraint>);

impl Constraints {
    /// Fails only on what `terraform validate` rejects in `required_version` or a module's `version`. The error is a sentence.
    pub fn parse(text: &str) -> Result<Self, String> {
        text.split(',').map(|part| Constraint::parse(part, false)).collect::<Result<_, _>>().map(Self)
    }

    /// The same for a provider's `version`, where Terraform is stricter.
    pub fn parse_for_provider(text: &str) -> Result<Self, String> {
        text.split(',').map(|part| Constraint::parse(part, true)).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Requires `other` as well.
    pub fn extend(&mut self, other: &Constraints) {
        let all: IndexSet<Constraint> = self.0.drain(..).chain(other.0.iter().cloned()).collect();
        self.0.extend(all);
    }

    /// A pre-release is judged by its place in the order of versions.
    pub fn allows(&self, version: &Version) -> bool {
        self.0.iter().all(|constraint| constraint.allows(version))
    }

    /// Whether some version, released or not, meets them all.
    pub fn can_all_hold<'a>(all: impl IntoIterator<Item = &'a Self>) -> bool {
        let bounds: IndexSet<&Constraint> = all.into_iter().flat_map(|constraints| &constraints.0).collect();
        // The least version that does is the first of all, one that is named, or the next after that.
        let release = |numbers| Version { numbers, prerelease: Name::default() };
        let near = bounds.iter().flat_map(|Constraint { version, .. }| {
            let [major, minor, patch] = version.numbers;
            [version.clone(), release(version.numbers), release([major, minor, patch + 1])]
        });
        near.chain([release([0; 3])]).any(|version| bounds.iter().all(|bound| bound.allows(&version)))
    }

    /// Whether no lower bound rules out every version before `version`.
    pub fn allows_before(&self, version: &Version) -> bool {
        use Operator::{AtMost, Less, NotEqual};
        self.0.iter().all(|bound| matches!(bound.operator, Less | AtMost | NotEqual) || bound.version < *version)
    }

    /// As [`Self::allows_before`], but only if a bound shows that such a version is meant.
    pub fn starts_before(&self, version: &Version) -> bool {
        let first = Version { numbers: [0; 3], prerelease: Name::default() };
        self.allows_before(version) && !(self.allows(&first) && self.allows_from(version))
    }

    /// Whether the highest lower bound lies in a major version before that of `version`.
    pub fn admits_major_before(&self, version: &Version) -> bool {
        use Operator::{AtMost, Less, NotEqual};
        let lower = self.0.iter().filter(|bound| !matches!(bound.operator, Less | AtMost | NotEqual));
        lower.map(|bound| bound.version.numbers[0]).max().is_some_and(|major| major < version.numbers[0])
    }

    /// Whether the bounds leave some release of a major version.
    pub fn allows_major(&self, major: u64) -> bool {
        let first = |major| Version { numbers: [major, 0, 0], prerelease: Name::default() };
        self.allows_from(&first(major)) && self.allows_before(&first(major + 1))
    }

    /// Whether no upper bound rules out `version` and every later one.
    pub fn allows_from(&self, version: &Version) -> bool {
        self.0.iter().all(|bound| {
            matches!(bound.operator, Operator::NotEqual | Operator::Greater)
                || bound.version > *version
                || bound.allows(version)
        })
    }

    pub fn has_upper_bound(&self) -> bool {
        !self.allows_from(&Version { numbers: [u64::MAX; 3], prerelease: Name::default() })
    }

    /// The one version that they select, if they do.
    pub fn exact(&self) -> Option<&Version> {
        let pinned = self.0.iter().find(|constraint| constraint.operator == Operator::Equal)?;
        Some(&pinned.version).filter(|version| self.allows(version))
    }
}

impl fmt::Display for Constraints {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<&str> = self.0.iter().map(|constraint| constraint.text.as_str()).collect();
        formatter.write_str(&texts.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        Version::parse(text).unwrap()
    }

    #[test]
    fn versions_are_ordered() {
        let ordered = ["0.9", "1.0.0-2", "1.0.0-alpha", "1.0.0-alpha.2", "1.0.0-alpha.10", "1.0.0-beta", "1", "1.10"];
        assert!(ordered.map(version).is_sorted_by(|a, b| a < b));
        assert_eq!(version("v1.2+build").to_string(), "1.2.0");
    }

    #[test]
    fn operators_mean_what_they_do_in_terraform() {
        for (text, allowed, refused) in [
            ("1.2", "1.2.0", "1.2.1"),
            ("~> 1", "1.9.0", "2.0.0"),
            ("~> 1.2", "1.9.0", "2.0.0"),
            ("~> 1.2", "1.2.0", "1.1.9"),
            ("~> 1.2.3", "1.2.9", "1.3.0"),
            (">= 1, < 2, != 1.5", "1.4.0", "1.5.0"),
            ("> 1, <= 2", "2.0.0", "1.0.0"),
        ] {
            let constraints = Constraints::parse_for_provider(text).unwrap();
            assert!(constraints.allows(&version(allowed)) && !constraints.allows(&version(refused)), "{text}");
        }
    }

    #[test]
    fn an_exact_version_must_meet_the_other_constraints() {
        let mut constraints = Constraints::parse(">= 1").unwrap();
        assert_eq!(constraints.exact(), None);
        constraints.extend(&Constraints::parse(">= 1,1.21.0-alpha.3").unwrap());
        assert_eq!(constraints.to_string(), ">= 1, 1.21.0-alpha.3");
        assert_eq!(constraints.exact(), Some(&version("1.21.0-alpha.3")));
        constraints.extend(&Constraints::parse("> 2").unwrap());
        assert_eq!(constraints.exact(), None);
    }

    #[test]
    fn constraints_clash_only_where_no_version_lies_between() {
        let can_hold = |text| Constraints::can_all_hold([&Constraints::parse(text).unwrap()]);
        let sound = ["> 1.2, < 1.3", "!= 1.2, 1.2.5", "2.1.0-beta, >= 2", "< 1", ">= 1, != 1, != 1.0.1, < 1.1"];
        assert_eq!(sound.map(can_hold), [true; 5]);
        let clashing = ["~> 1, >= 2", "<= 1.2, > 1.2.0", "1.2, 1.2.5", "2.1.0-beta, ~> 2.1", "> 1.2.0, < 1.2.1"];
        assert_eq!(clashing.map(can_hold), [false; 5]);
    }

    #[test]
    fn bounds_tell_which_side_of_a_version_is_possible() {
        let sides = |text| {
            let constraints = Constraints::parse(text).unwrap();
            (constraints.allows_before(&version("3")), constraints.allows_from(&version("3")))
        };
        assert_eq!(["~> 2.17", "< 3", "2.0"].map(sides), [(true, false); 3]);
        assert_eq!(["~> 3.1", "> 3", "3.0", ">= 4"].map(sides), [(false, true); 4]);
        assert_eq!([">= 2", "<= 3", "!= 3"].map(sides), [(true, true); 3]);
    }

    // The verdicts are those of Terraform 1.15.5.
    #[test]
    fn accepts_what_terraform_accepts() {
        let everywhere = "1|=1.2|~>1.2|1.2-beta|1.2.3+m|~> 1.2.3-b.1|!= 1|01.2|1.2.3-|1.2.3-01| 1.2 |\t1|1.2.3--a|1-2";
        let not_for_providers = "1.2.3.4|v1.2.3|>= v1.2|1.2.3beta|>=  1.2|1.2.3-a~b";
        let nowhere = "| |== 1.2|=> 1.2|~ 1.2|^1.2|1.x|1.*|*|1.2,|,1|>= 1 < 2|! 1|latest|1.|> = 1|1.2.3-a_b|1 - 2|\
            99999999999999999999|1.2.3+|1.2.3-a..b|V1|<>1";
        for (texts, verdicts) in
            [(everywhere, (true, true)), (not_for_providers, (true, false)), (nowhere, (false, false))]
        {
            for text in texts.split('|') {
                let found = (Constraints::parse(text).is_ok(), Constraints::parse_for_provider(text).is_ok());
                assert_eq!(found, verdicts, "{text:?}");
            }
        }
    }
}
