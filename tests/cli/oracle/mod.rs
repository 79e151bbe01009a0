//! `tfshape preview` against `terraform show -json`, on generated roots.

mod generate;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::Project;
use crate::support::dice::seeds;

/// One part of a change.
#[derive(Clone, Copy)]
struct Planned<'a> {
    value: &'a Value,
    unknown: &'a Value,
    unknown_offline: &'a Value,
}

impl<'a> Planned<'a> {
    fn of(change: &'a Value) -> Self {
        let unknown_offline = &change["after_unknown_offline"];
        Self { value: &change["after"], unknown: &change["after_unknown"], unknown_offline }
    }

    fn part(self, step: impl serde_json::value::Index) -> Self {
        Self { value: &self.value[&step], unknown: &self.unknown[&step], unknown_offline: &self.unknown_offline[&step] }
    }
}

/// What Terraform finds, and how much of it tfshape does.
#[derive(Debug, Default)]
struct Share(usize, usize);

impl Share {
    fn count(&mut self, is_found: bool) {
        *self = Self(self.0 + usize::from(is_found), self.1 + 1);
    }

    fn reaches(&self, percent: usize) -> bool {
        self.1 > 0 && self.0 * 100 >= self.1 * percent
    }
}

fn compare(place: &str, ours: Planned, theirs: Planned, values: &mut Share) {
    if ours.unknown == true || theirs.unknown == true {
        assert!(ours.unknown == true, "{place}: only the apply knows {}", ours.value);
        assert!(theirs.unknown == true || ours.unknown_offline == true, "{place}: a plan knows {}", theirs.value);
        if theirs.unknown != true {
            values.count(false);
        }
        return;
    }
    match (ours.value, theirs.value) {
        (Value::Array(own), Value::Array(other)) if own.len() == other.len() => {
            (0..own.len()).for_each(|at| compare(&format!("{place}[{at}]"), ours.part(at), theirs.part(at), values));
        }
        (Value::Object(_), Value::Object(_)) => {
            let sides = [ours.value, ours.unknown, theirs.value, theirs.unknown];
            let keys: BTreeMap<_, _> = sides.into_iter().filter_map(Value::as_object).flatten().collect();
            keys.keys().for_each(|key| compare(&format!("{place}.{key}"), ours.part(key), theirs.part(key), values));
        }
        (own, other) => {
            assert_eq!(own, other, "{place}");
            values.count(true);
        }
    }
}

fn changes(plan: &Value) -> BTreeMap<&str, &Value> {
    let resources = plan["resource_changes"].as_array().into_iter().flatten();
    resources.map(|it| (it["address"].as_str().unwrap(), &it["change"])).collect()
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn generated_roots_are_planned_as_terraform_plans_them() {
    let (mut failures, mut instances, mut values) = (Share::default(), Share::default(), Share::default());
    for seed in seeds(16) {
        let files = generate::files(seed);
        let project = Project::new(&files.each_ref().map(|(path, text)| (*path, text.as_str())));
        let preview = project.run(&["preview", "--format", "json"]);
        project.terraform(&["get"]).expect_status(0);
        let planned = project.terraform(&["plan", "-no-color", "-out=saved"]);
        if planned.status != 0 {
            failures.count(preview.status == 1);
            eprintln!("seed {seed}: tfshape exits with {} where Terraform says {}", preview.status, planned.stderr);
            continue;
        }
        assert_eq!(preview.status, 0, "seed {seed}: a false error: {:#?}", preview.diagnostics());
        assert!(!project.check(&[]).iter().any(|it| it.is_error()), "seed {seed}: a false error in `check`");
        let (ours, theirs) = (preview.json(), project.terraform(&["show", "-json", "saved"]).expect_status(0).json());
        let mut own = changes(&ours);
        for (address, change) in changes(&theirs) {
            let (found, place) = (own.remove(address), format!("seed {seed}, {address}"));
            assert!(found.is_some() || ours["unexpanded"][0].is_object(), "{place} is left out in silence");
            instances.count(found.is_some());
            let input = |change| Planned::of(change).part("input");
            found.into_iter().for_each(|found| compare(&place, input(found), input(change), &mut values));
        }
        assert!(own.is_empty(), "seed {seed}: Terraform plans none of {:?}", own.keys());
        for (name, change) in theirs["output_changes"].as_object().unwrap() {
            let found = Planned::of(&ours["output_changes"][name]);
            compare(&format!("seed {seed}, output {name}"), found, Planned::of(change), &mut values);
        }
    }
    let shares = format!("failures {failures:?}, instances {instances:?}, values {values:?}");
    eprintln!("{shares}");
    assert!(failures.reaches(95) && instances.reaches(95) && values.reaches(90), "{shares}");
}
