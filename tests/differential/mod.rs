//! Seeded random expressions, evaluated both by tfshape and by real Terraform.
//!
//! This is part of the library's unit tests, since it compares types and values that no command prints.
//! `TFSHAPE_SEED` picks another seed, and `--nocapture` lists the errors of Terraform's that we miss.

mod generate;
mod observed;
mod operands;
mod oracle;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use self::observed::Observed;
use self::oracle::Variables;
use crate::analysis::{self, Inputs, Target};
use crate::diagnostic::{Code, Severity};
use crate::functions::{self, Availability};
use crate::module::Module;
use crate::syntax::SourceFile;
use crate::types::Value;

const CORNER_CASES: &str = include_str!("corner-cases.txt");
const LEAST_ERRORS_FOUND: f64 = 0.95;
/// The console also computes what we never fold: files, clocks, most hashes and YAML output.
const LEAST_VALUES_FOLDED: f64 = 0.7;

/// What tfshape makes of one expression.
struct Ours {
    error: Option<String>,
    /// A failure that we expect of a plan.
    warning: Option<String>,
    validated: Value,
    planned: Value,
}

fn analyse(expressions: &[String]) -> Vec<Ours> {
    let mut text = operands::declarations() + "locals {\n";
    let mut starts = Vec::new();
    for (number, expression) in expressions.iter().enumerate() {
        starts.push(text.len());
        text += &format!("  e{number} = {expression}\n");
    }
    text += "}\n";
    let dir = std::path::absolute("differential").unwrap();
    let file = Arc::new(SourceFile::parse(dir.join("main.tf").into(), text.into()));
    assert_eq!(file.errors.iter().map(|error| file.slice(error.location.span)).collect::<Vec<_>>(), [""; 0]);
    let inputs = Inputs {
        module: Arc::new(Module::new(dir.into(), vec![file], false)),
        providers: BTreeMap::new(),
        children: BTreeMap::new(),
        value_files: Vec::new(),
        test_files: Vec::new(),
        is_root: false,
    };
    let analysis = analysis::analyse(inputs, &|_: &Path| None);
    let mut all: Vec<Ours> = (0..expressions.len())
        .map(|number| format!("e{number}"))
        .map(|name| Ours {
            error: None,
            warning: None,
            validated: analysis.validated_local(&name).unwrap(),
            planned: analysis.value_of(&Target::Local(name.into())).unwrap(),
        })
        .collect();
    for diagnostic in analysis.findings.iter().map(|finding| &finding.diagnostic) {
        let number = starts.partition_point(|start| *start <= diagnostic.location.span.start as usize).checked_sub(1);
        match (diagnostic.severity, diagnostic.code) {
            (Severity::Hint, _) | (Severity::Warning, Code::ConstantComparison | Code::Deprecated) => {}
            (Severity::Error, _) => all[number.unwrap()].error = Some(diagnostic.summary.clone()),
            (Severity::Warning, _) => all[number.unwrap()].warning = Some(diagnostic.summary.clone()),
        }
    }
    all
}

fn expressions() -> Vec<String> {
    let seed = std::env::var("TFSHAPE_SEED").map_or(1, |seed| seed.parse().expect("TFSHAPE_SEED is a number"));
    let corner_cases = CORNER_CASES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    corner_cases.map(String::from).chain(generate::expressions(seed)).collect()
}

fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "{} disagreements:\n{}", faults.len(), faults.join("\n"));
}

fn assert_share(what: &str, (part, whole): (usize, usize), least: f64) {
    println!("{what}: {part} of {whole}");
    assert!(part as f64 >= least * whole as f64 && whole > 0, "{what}: only {part} of {whole}");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_validate_view_agrees_with_terraform() {
    let expressions = expressions();
    let theirs = oracle::evaluate(&expressions, Variables::Unknown);
    let (mut faults, mut errors, mut constants) = (Vec::new(), (0, 0), (0, 0));
    for ((expression, ours), theirs) in expressions.iter().zip(analyse(&expressions)).zip(&theirs) {
        match (theirs, &ours.error) {
            (Ok(_), Some(error)) => faults.push(format!("false error: {expression}\n    {error}")),
            (Ok(observed), None) => {
                faults.extend(observed.objection(&ours.validated, true).map(|why| format!("{why}: {expression}")));
                if observed.is_constant() {
                    constants = (constants.0 + usize::from(ours.validated.is_wholly_known()), constants.1 + 1);
                }
            }
            (Err(_), Some(_)) => errors = (errors.0 + 1, errors.1 + 1),
            (Err(error), None) => {
                errors.1 += 1;
                println!("missed: {expression}\n    {error}");
            }
        }
    }
    assert_no_faults(&faults);
    assert_share("errors found", errors, LEAST_ERRORS_FOUND);
    assert_share("constants folded", constants, LEAST_VALUES_FOLDED);

    let is_called = |name: &str, accepted: bool| {
        let mut outcomes = expressions.iter().zip(&theirs);
        outcomes.any(|(expression, theirs)| expression.starts_with(&format!("{name}(")) && theirs.is_ok() == accepted)
    };
    let in_terraform = functions::all()
        .iter()
        .filter(|it| matches!(it.availability, Availability::Both | Availability::TerraformOnly));
    let uncovered: Vec<&str> =
        in_terraform.map(|it| it.name).filter(|name| !is_called(name, true) || !is_called(name, false)).collect();
    assert_eq!(uncovered, [""; 0], "each function needs a call that Terraform accepts, and one that it rejects");
}

/// We still know only the variables' types, while Terraform has their values.
#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_plan_view_agrees_with_terraform_given_real_values() {
    let expressions = expressions();
    let theirs = oracle::evaluate(&expressions, Variables::Known);
    let mut faults = Vec::new();
    for ((expression, ours), theirs) in expressions.iter().zip(analyse(&expressions)).zip(theirs) {
        let Some(observed): Option<Observed> = theirs.ok().filter(|_| ours.error.is_none()) else { continue };
        match ours.warning {
            // A mistake in what does not run today is worth a warning too.
            Some(_) if ["?", "&&", "||", "if ", "for "].iter().any(|guard| expression.contains(guard)) => {}
            Some(warning) => faults.push(format!("false warning: {expression}\n    {warning}")),
            None => faults.extend(observed.objection(&ours.planned, false).map(|why| format!("{why}: {expression}"))),
        }
    }
    assert_no_faults(&faults);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn the_functions_are_those_of_terraform_and_opentofu() {
    for (program, own) in [("terraform", Availability::TerraformOnly), ("tofu", Availability::OpenTofuOnly)] {
        let ours =
            functions::all().iter().filter(|function| [Availability::Both, own].contains(&function.availability));
        let ours =
            ours.map(|it| (it.name.to_owned(), (it.signature.parameters.len(), it.signature.variadic.is_some())));
        assert_eq!(ours.collect::<BTreeMap<_, _>>(), oracle::arities(program), "{program}");
    }
}
