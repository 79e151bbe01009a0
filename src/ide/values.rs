//! What the code comes to: the values of an expression in each root, environment and instance, for a hover.

use std::path::Path;
use std::sync::Arc;

use super::markdown::{Markdown, code};
use crate::analysis::is_computed;
use crate::diagnostic::wording::{counted, is_disruptive};
use crate::plan::{Address, Awaited, Replay, Sight};
use crate::syntax::{Expr, ExprKind};
use crate::types::{Marks, Type, Value, Why};

/// For one value, and for all the values of one plan.
pub(super) const LINES: usize = 16;
pub(super) const MOST_PLANS: usize = 5;
const MOST_INSTANCES: usize = 8;
const MOST_TURNS: usize = 8;
const MOST_NAMES: usize = 3;

/// Which of a module's plans are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    All,
    /// Those of the chosen environment, or all if no root has it.
    Chosen,
    /// One, whether or not it has an instance of the module.
    First,
}

/// The plans of a module. Those of the chosen environment come first.
#[derive(Default)]
pub struct Scenarios {
    pub each: Vec<Scenario>,
    /// There are more, past the limit.
    pub is_cut: bool,
}

impl Scenarios {
    /// Whether a variable of the module in `dir` goes to something secret, there or in any other module.
    pub(super) fn conceal_variable(&self, dir: &Path, name: &str) -> bool {
        self.each.iter().any(|scenario| scenario.replay.conceals_variable(dir, name))
    }
}

/// One root in one environment.
pub struct Scenario {
    /// Its name. Nothing where no root has an instance of the module, which is then planned alone, with no inputs.
    pub root: Option<String>,
    /// The module is the root itself.
    pub is_own: bool,
    /// Nothing where the root has no other.
    pub environment: Option<String>,
    pub is_chosen: bool,
    pub replay: Arc<Replay>,
}

impl Scenario {
    /// "`live/app` (`prod`)", as Markdown. Empty if there is nothing to tell it from.
    fn label(&self) -> String {
        let environment = self.environment.as_deref().map(code);
        let environment = environment.map(|name| if self.is_chosen { format!("**{name}**") } else { name });
        match (self.root.as_deref().filter(|_| !self.is_own).map(code), environment) {
            (Some(root), Some(environment)) => format!("{root} ({environment})"),
            (root, environment) => root.or(environment).unwrap_or_default(),
        }
    }
}

/// The values of one expression, with the plans that agree on them put together.
pub struct Values<'a> {
    groups: Vec<(Outcome, Vec<&'a Scenario>)>,
    is_cut: bool,
}

/// What an expression comes to in one plan. It holds no secret.
#[derive(PartialEq)]
struct Outcome {
    /// The values of an instance's turns, with the instances that have them. None is named if all agree.
    by_instance: Vec<(Vec<Value>, Vec<Address>)>,
    /// How many instances have yet other values.
    others: usize,
    /// Why some parts are unknown, as Markdown.
    reason: String,
}

impl<'a> Values<'a> {
    pub fn of(scenarios: &'a Scenarios, sights_in: impl Fn(&Replay) -> Vec<Sight>) -> Self {
        let mut groups: Vec<(Outcome, Vec<&Scenario>)> = Vec::new();
        for scenario in &scenarios.each {
            let Some(outcome) = Outcome::of(&scenario.replay, sights_in(&scenario.replay)) else { continue };
            match groups.iter_mut().find(|(known, _)| *known == outcome) {
                Some((_, agreeing)) => agreeing.push(scenario),
                None => groups.push((outcome, vec![scenario])),
            }
        }
        Self { groups, is_cut: scenarios.is_cut }
    }

    fn all(&self) -> impl Iterator<Item = &Value> {
        self.groups.iter().flat_map(|(outcome, _)| &outcome.by_instance).flat_map(|(turns, _)| turns)
    }

    fn has_secret(&self) -> bool {
        self.all().any(|it| it.deep_marks().is_secret())
    }

    /// Whether a variable's default would only repeat them, or may be a secret.
    pub fn replace(&self, default: &Value) -> bool {
        self.has_secret() || !self.groups.is_empty() && self.all().all(|it| it == default)
    }

    /// `general` holds for any inputs. If it is known, no plan needs naming.
    pub fn write(&self, page: &mut Markdown, general: &Value) {
        if self.groups.is_empty() {
            page.paragraph("It has no value: no instance gets as far as this.");
        }
        let is_plain = general.is_wholly_known() && self.groups.len() == 1;
        for (position, (outcome, scenarios)) in self.groups.iter().take(MOST_PLANS).enumerate() {
            let labels = scenarios.iter().map(|it| it.label()).filter(|label| !label.is_empty() && !is_plain);
            let heading = match (position, listed(labels.collect())) {
                (_, places) if places.is_empty() => "Value:".to_owned(),
                (0, places) => format!("Value in {places}:"),
                (_, places) => format!("In {places}:"),
            };
            let lines = if position == 0 { LINES } else { LINES / 2 };
            page.paragraph(&heading).hcl(&outcome.source(lines)).paragraph(&outcome.reason);
        }
        let rest = self.groups.iter().skip(MOST_PLANS).flat_map(|(_, scenarios)| scenarios);
        match listed(rest.map(|it| it.label()).collect()) {
            places if places.is_empty() => {}
            places => _ = page.paragraph(&format!("It has other values in {places}.")),
        }
        if self.has_secret() && !general.deep_marks().is_secret() {
            page.paragraph("What is hidden goes to something sensitive, or comes from it.");
        }
        if self.is_cut && !is_plain {
            page.paragraph("There are more roots or environments, which are not shown.");
        }
    }
}

impl Outcome {
    fn of(replay: &Replay, sights: Vec<Sight>) -> Option<Self> {
        let (mut by_instance, mut others): (Vec<(Vec<Value>, Vec<Address>)>, _) = Default::default();
        let mut why = Why::NONE;
        // Many instances share one large value.
        let mut last: (Vec<Value>, Vec<Value>) = Default::default();
        for Sight { instance, values } in sights {
            if values != last.0 {
                if !values.iter().any(|it| it.marks.is_secret()) {
                    why |= values.iter().map(Value::why).collect();
                }
                let shown = distinct_turns(&values);
                last = (values, shown);
            }
            match by_instance.iter().position(|(known, _)| *known == last.1) {
                Some(at) => by_instance[at].1.push(instance),
                None if by_instance.len() < MOST_INSTANCES => by_instance.push((last.1.clone(), vec![instance])),
                None => others += 1,
            }
        }
        match &mut by_instance[..] {
            [] => return None,
            [(_, all)] => all.clear(),
            _ => {}
        }
        Some(Self { by_instance, others, reason: reason(replay, why).unwrap_or_default() })
    }

    /// HCL, with a comment for each group of instances.
    fn source(&self, lines: usize) -> String {
        let count: usize = self.by_instance.iter().map(|(turns, _)| turns.len()).sum();
        let mut entries: Vec<(String, String)> = Vec::new();
        for (turns, instances) in &self.by_instance {
            let mut written: Vec<String> =
                turns.iter().take(MOST_TURNS).map(|it| as_source(it, (lines / count).max(4))).collect();
            if turns.len() > 1 {
                written.insert(0, "# in the turns of the loop".to_owned());
                written.extend((turns.len() > MOST_TURNS).then(|| "# … and more".to_owned()));
            }
            let names = instances.iter().map(Address::to_string).filter(|name| !name.is_empty());
            entries.push((written.join("\n"), listed(names.collect())));
        }
        let width = entries.iter().map(|(value, _)| value.chars().count()).max().unwrap_or(0);
        let are_short = width <= 40 && entries.iter().all(|(value, _)| !value.contains('\n'));
        let mut lines: Vec<String> = entries
            .into_iter()
            .map(|(value, names)| match () {
                () if names.is_empty() => value,
                () if are_short => format!("{value:width$} # {names}"),
                () => format!("# {names}\n{value}"),
            })
            .collect();
        lines.extend((self.others > 0).then(|| format!("# … and {}", counted(self.others, "more instance"))));
        lines.join("\n")
    }
}

/// Whether a reader cannot tell its value from its text.
pub(super) fn needs_working_out(expr: &Expr) -> bool {
    let mut has_operation = false;
    expr.walk(&mut |part| has_operation |= matches!(part.kind, ExprKind::Binary(..) | ExprKind::For(_)));
    has_operation || is_computed(expr)
}

pub(super) fn as_source(value: &Value, lines: usize) -> String {
    let text = value.as_str().filter(|_| !value.marks.is_secret());
    text.and_then(|text| heredoc(text, lines)).unwrap_or_else(|| value.planned(lines))
}

/// Nothing for a text of one line, or one that only quotes can hold.
fn heredoc(text: &str, lines: usize) -> Option<String> {
    const LONGEST_LINE: usize = 200;
    let (count, shown) = (text.lines().count(), || text.lines().take(lines));
    if count < 2 || shown().any(|line| line.trim() == "EOT" || line.contains(is_disruptive)) {
        return None;
    }
    let written = |line: &str| {
        let (start, rest) = line.split_at(line.floor_char_boundary(LONGEST_LINE));
        format!("{}{}\n", start.replace("${", "$${").replace("%{", "%%{"), if rest.is_empty() { "" } else { "…" })
    };
    let mut body: String = shown().map(written).collect();
    body.extend((count > lines).then(|| format!("… {}\n", counted(count - lines, "more line"))));
    Some(if text.ends_with('\n') { format!("<<EOT\n{body}EOT") } else { format!("chomp(<<EOT\n{body}EOT\n)") })
}

/// One more than can be shown, at most.
fn distinct_turns(values: &[Value]) -> Vec<Value> {
    // Not even the number of turns is told, since a secret may have decided it.
    if let Some(secret) = values.iter().find(|value| value.marks.is_secret()) {
        return vec![comparable(secret)];
    }
    let mut distinct = Vec::new();
    for value in values.iter().map(comparable) {
        if distinct.len() > MOST_TURNS {
            break;
        } else if !distinct.contains(&value) {
            distinct.push(value);
        }
    }
    distinct
}

/// No more than is shown of it, so that it is not told whether two secrets are equal.
fn comparable(value: &Value) -> Value {
    match () {
        () if value.marks.is_secret() => Value::null(Type::Any).marked(Marks::SENSITIVE),
        () if !value.is_known() => Value::ANY.because(value.why().reasons()),
        () if value.is_wholly_known() && !value.deep_marks().is_secret() => value.clone(),
        () => match (value.entries(), value.elements()) {
            (Some(entries), _) => {
                Value::object(entries.iter().map(|(key, it)| (key.clone(), comparable(it))).collect())
            }
            (_, elements) => Value::tuple(elements.into_iter().flatten().map(comparable).collect()),
        },
    }
}

/// Nothing where the value says it all, as with "known after apply".
fn reason(replay: &Replay, why: Why) -> Option<String> {
    let mut awaited: Vec<String> = replay.awaited(why).iter().map(phrase).collect();
    awaited.extend(why.awaited().has_more.then(|| "more".to_owned()));
    let fixed = match () {
        () if why.contains(Why::FAILED) => "It cannot be evaluated with these values.",
        () if !awaited.is_empty() => return Some(format!("It waits for {}.", listed(awaited))),
        () if why.contains(Why::INPUT) => "It waits for what only a real plan has, such as a file that git ignores.",
        () if why.contains(Why::UNSUPPORTED) => "tfshape does not work this out. A real plan may know it.",
        () => return None,
    };
    Some(fixed.to_owned())
}

fn phrase(awaited: &Awaited) -> String {
    match awaited {
        Awaited::Variable(name) => format!("a value for {}", code(&format!("var.{name}"))),
        Awaited::Workspace => format!("a name for {}", code("terraform.workspace")),
        Awaited::Object(address) if address.is_data() => format!("the data source {}", code(&address.to_string())),
        Awaited::Object(address) => format!("what the provider sets in {}", code(&address.to_string())),
        Awaited::Outputs(address) => format!("{}, which is not installed", code(&address.to_string())),
    }
}

/// "a, b and c", or "a, b and 5 more".
pub(super) fn listed(mut names: Vec<String>) -> String {
    if names.len() > MOST_NAMES {
        let more = names.split_off(MOST_NAMES - 1).len();
        names.push(format!("{more} more"));
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}
