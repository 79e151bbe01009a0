//! Seeded random expressions, evaluated both by tfshape and by real Terraform.
//!
//! This is part of the library's unit tests, since it compares types and values that no command prints.
//! `TFSHAPE_SEED` picks another seed, or a range such as `2-50`. `--nocapture` lists what we miss.

mod documents;
mod files;
mod generate;
mod guards;
mod observed;
mod operands;
mod oracle;
mod ours;
mod tally;

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use self::oracle::Verdict;
use self::tally::Tally;
use crate::functions::{self, Availability};

const LEAST_ERRORS_FOUND: f64 = 0.965;
/// Most of the rest fail for the very values that the test gives, and would pass with others.
const LEAST_FAILURES_FORESEEN: f64 = 0.52;
const LEAST_PLAN_FAILURES_FOUND: f64 = 0.91;
/// The console also computes clocks, random numbers and gzip, and reads files, which this test does not give us.
const LEAST_CONSTANTS_FOLDED: f64 = 0.96;
const LEAST_PARTIAL_VALUES_FOLDED: f64 = 0.7;
/// From types alone we know a few things that Terraform waits for, such as that an attempt in `try` will fail.
const LEAST_UNKNOWNS_LEFT: f64 = 0.99;

fn seeds() -> RangeInclusive<u64> {
    let text = std::env::var("TFSHAPE_SEED").unwrap_or_else(|_| "1".into());
    let (first, last) = text.split_once('-').unwrap_or((&text, &text));
    let [first, last] = [first, last].map(|seed| seed.parse().expect("TFSHAPE_SEED is a number or a range"));
    first..=last
}

fn cases(text: &str) -> Vec<String> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from).collect()
}

fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "{} disagreements:\n{}", faults.len(), faults.join("\n"));
}

/// Returns the verdicts of `validate`.
fn compare(expressions: &[String], tally: &mut Tally) -> Vec<Verdict> {
    let ours = ours::evaluate(expressions);
    // Each expression that may reach a plan, with each set of real values for its variables.
    let (mut origins, mut filled) = (Vec::new(), Vec::new());
    let (mut warnings, mut probes) = (Vec::new(), Vec::new());
    for (number, (expression, ours)) in expressions.iter().zip(&ours).enumerate().filter(|it| it.1.1.error.is_none()) {
        for real in operands::with_real_values(expression).into_iter().filter(|real| real != expression) {
            origins.push(number);
            filled.push(real);
        }
        for (span, summary) in &ours.warnings {
            for probe in operands::with_real_values(&guards::opened(expression, *span)) {
                warnings.push((expression, summary));
                probes.push(probe);
            }
        }
    }
    let open: Vec<usize> =
        (0..ours.len()).filter(|at| expressions[*at].contains("var.") && ours[*at].error.is_none()).collect();
    let late: Vec<String> = open.iter().map(|at| expressions[*at].replace("var.", "local.late_")).collect();
    let (validated, (planned, rejections), (given_values, given_unknowns)) = std::thread::scope(|scope| {
        let validated = scope.spawn(|| oracle::evaluate("terraform", expressions));
        let planned = scope.spawn(|| (oracle::evaluate("terraform", &filled), oracle::errors("terraform", &probes)));
        let ours = (ours::evaluate(&filled), ours::evaluate(&late));
        (validated.join().unwrap(), planned.join().unwrap(), ours)
    });

    for ((expression, ours), theirs) in expressions.iter().zip(&ours).zip(&validated) {
        tally.validated(expression, ours, theirs);
        if !expression.contains("var.") {
            tally.foreseen(expression, ours, theirs, false);
        }
    }
    for (at, ours) in open.into_iter().zip(&given_unknowns) {
        tally.before_apply(&expressions[at], ours, &validated[at]);
    }
    for (at, (origin, theirs)) in origins.into_iter().zip(&planned).enumerate() {
        tally.foreseen(&expressions[origin], &ours[origin], theirs, validated[origin].is_ok());
        tally.planned(&filled[at], &given_values[at], theirs);
    }
    for (at, (expression, summary)) in warnings.into_iter().enumerate().filter(|it| !rejections.contains_key(&it.0)) {
        tally.faults.push(format!("false warning: {expression}\n    {summary}\n    but this passes: {}", probes[at]));
    }
    validated
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn both_views_agree_with_terraform() {
    let (mut tally, mut asked, mut called) = (Tally::new(), HashSet::new(), HashSet::new());
    for seed in seeds() {
        let mut expressions = [cases(include_str!("corner-cases.txt")), generate::expressions(seed)].concat();
        expressions.retain(|expression| asked.insert(expression.clone()));
        let known_faults = tally.faults.len();
        for (expression, verdict) in expressions.iter().zip(compare(&expressions, &mut tally)) {
            called.extend(expression.split_once('(').map(|(name, _)| (name.to_owned(), verdict.is_ok())));
        }
        println!("seed {seed}: {} new expressions", expressions.len());
        tally.faults[known_faults..].iter().for_each(|fault| println!("{fault}"));
    }
    let shortfalls = [
        tally.errors.below(LEAST_ERRORS_FOUND),
        tally.foreseen_failures.below(LEAST_FAILURES_FORESEEN),
        tally.plan_failures.below(LEAST_PLAN_FAILURES_FOUND),
        tally.constants.below(LEAST_CONSTANTS_FOLDED),
        tally.partial_values.below(LEAST_PARTIAL_VALUES_FOLDED),
        tally.unknowns.below(LEAST_UNKNOWNS_LEFT),
    ];
    tally.faults.extend(shortfalls.into_iter().flatten());
    assert_no_faults(&tally.faults);

    let in_terraform = functions::all().iter().filter(|it| it.availability == Availability::Both);
    let is_covered = |name: &&str| [true, false].iter().all(|passes| called.contains(&(name.to_string(), *passes)));
    let uncovered: Vec<&str> = in_terraform.map(|it| it.name).filter(|name| !is_covered(name)).collect();
    assert_eq!(uncovered, [""; 0], "each function needs a call that Terraform accepts, and one that it rejects");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_functions_of_opentofu_agree_with_it() {
    let (expressions, mut tally) = (cases(include_str!("opentofu-cases.txt")), Tally::new());
    let theirs = oracle::evaluate("tofu", &expressions);
    for ((expression, ours), theirs) in expressions.iter().zip(ours::evaluate(&expressions)).zip(&theirs) {
        tally.validated(expression, &ours, theirs);
    }
    tally.faults.extend([tally.errors.below(1.0), tally.constants.below(1.0)].into_iter().flatten());
    assert_no_faults(&tally.faults);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_functions_are_those_of_terraform_and_opentofu() {
    for (program, own) in [("terraform", Availability::Both), ("tofu", Availability::OpenTofuOnly)] {
        let ours =
            functions::all().iter().filter(|function| [Availability::Both, own].contains(&function.availability));
        // These came with OpenTofu 1.13, which is newer than the lab's.
        let ours = ours.filter(|it| program != "tofu" || !(it.name == "convert" || it.name.starts_with("assume")));
        let ours =
            ours.map(|it| (it.name.to_owned(), (it.signature.parameters.len(), it.signature.variadic.is_some())));
        assert_eq!(ours.collect::<BTreeMap<_, _>>(), oracle::arities(program), "{program}");
    }
}
