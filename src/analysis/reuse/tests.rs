//! After any edits, an updated analysis equals a fresh one, and an edit costs only what it bears on.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::analysis::nodes::Node;
use crate::analysis::{Analysis, Child, Inputs, TemplateFile, analyse};
use crate::diagnostic::{FilePath, Span};
use crate::functions::Signature;
use crate::module::Module;
use crate::schema::*;
use crate::syntax::{Name, SourceFile};
use crate::types::{Data, Type, Value};

/// Each row holds versions of one declaration. The first ones together are valid.
#[rustfmt::skip]
const DECLARATIONS: &[&[&str]] = &[
    &[
        "variable \"name\" { type = string }", "variable \"name\" { type = list(string) }", "variable \"name\" {}",
        "variable \"name\" { default = [] }", "variable \"name\" {\n  type = string\n  sensitive = true\n}",
        "variable \"name\" { type = string }\n}",
    ],
    &[
        "variable \"sizes\" { type = map(object({ size = optional(number, 1) })) }",
        "variable \"sizes\" { type = map(object({ size = list(number) })) }",
        "variable \"sizes\" {\n  validation {\n    condition = var.sizes != local.label\n    error_message = \"No.\"\n  }\n}",
    ],
    &[
        "locals {\n  label = \"a-${var.name}\"\n  many = 2\n}", "locals {\n  many = 1\n  label = [var.name]\n}",
        "locals {\n  label = local.shape.id\n  many = 2\n}", "locals {\n  label = (\n  many = 2\n}",
    ],
    &[
        "locals { shape = demo_box.one }", "locals { shape = { id = local.label } }", "locals { shape = local.shape }",
        "locals { shape = { id = demo_box.one.id, secret = demo_box.one.id, rule = demo_box.one.rule } }",
    ],
    &["locals { passed = local.shape }", "locals { passed = [for key, it in var.sizes : it.size + 1] }"],
    &[
        "resource \"demo_box\" \"one\" { id = local.label }", "resource \"demo_box\" \"one\" { count = local.many }",
        "resource \"demo_box\" \"one\" {\n  id = local.label\n  ?\n}", "resource \"demo_bx\" \"one\" {}",
        "resource \"demo_box\" \"one\" { provider = demo.other }",
    ],
    &[
        "resource \"demo_box\" \"some\" {\n  count = local.many\n  dynamic \"rule\" {\n    for_each = var.sizes\n    content { size = rule.value.size }\n  }\n}",
        "resource \"demo_box\" \"some\" {\n  for_each = { a = 1 }\n  rule { size = each.value }\n}",
        "resource \"demo_box\" \"some\" {\n  count = 2\n  lifecycle { replace_triggered_by = [demo_box.one.id] }\n}",
    ],
    &["data \"demo_box\" \"read\" {}", "check \"c\" {\ndata \"demo_box\" \"read\" {}\n}"],
    &[
        "module \"child\" {\n  source = \"./child\"\n  size = local.many\n}",
        "module \"child\" {\n  source = \"./child\"\n  for_each = var.sizes\n  size = each.value.size\n}",
    ],
    &["output \"a\" { value = demo_box.some[1].id }", "output \"a\" { value = local.passed.secret }"],
    &["output \"b\" { value = \"${module.child.size} ${var.name}\" }", "output \"b\" { value = module.child }"],
    &["output \"c\" { value = try(local.passed.absent, 1) }", "output \"c\" { value = try(provider::other::f(), 1) }"],
    &["output \"d\" { value = data.demo_box.read.id }", "output \"d\" {\n  type = number\n  value = local.many\n}"],
    &["output \"e\" { value = templatefile(\"${path.module}/t\", { a = 1 }) }"],
    &["provider \"demo\" { alias = \"other\" }", "provider \"demo\" { id = [] }", "other other"],
];
const FILES: [&str; 3] = ["main.tf", "more.tf", "override.tf"];
const SLIPS: [&str; 10] = ["", " ", "\n", "# é\r\n", "\"", "{", "}", "[", ".", "x"];
const TEMPLATES: [&str; 2] = ["${a}", "${b}"];
const CHILDREN: [&str; 5] = [
    "variable \"size\" { type = number }\noutput \"size\" { value = var.size }",
    "variable \"size\" { type = list(number) }\noutput \"size\" { value = var.size }",
    "variable \"size\" { type = number }\noutput \"size\" { value = var.size }\nlocals { unread = 1 }",
    "variable \"size\" { type = number }\noutput \"size\" { value = var.size }\nvariable \"needed\" {}",
    "variable \"size\" { type = number }\noutput \"size\" {\n  value = var.size\n  deprecated = \"No.\"\n}",
];

#[derive(Debug)]
struct Demo(Arc<BlockSchema>, [Name; 1]);

impl ProviderSchema for Demo {
    fn configuration(&self) -> Arc<BlockSchema> {
        self.0.clone()
    }

    fn resource(&self, _: ResourceKind, name: &str) -> Option<ResourceSchema> {
        (name == self.1[0]).then(|| ResourceSchema { version: 0, body: self.0.clone(), is_movable: false })
    }

    fn resource_names(&self, _: ResourceKind) -> &[Name] {
        &self.1
    }

    fn functions(&self) -> &[(Name, Signature)] {
        &[]
    }
}

static DEMO: LazyLock<Arc<Provider>> = LazyLock::new(|| {
    let optional = |name: &str, ty| AttributeSchema { optional: true, ..AttributeSchema::new(name.into(), ty) };
    let rule = Arc::new(BlockSchema::new(vec![optional("size", Type::Number)], Vec::new()));
    let secret = AttributeSchema { sensitive: true, ..optional("secret", Type::String) };
    let blocks = vec![NestedBlock::new("rule".into(), Nesting::List, rule)];
    let body = BlockSchema::new(vec![optional("id", Type::String), secret], blocks);
    Arc::new(Provider {
        address: ProviderAddress::implied("demo"),
        schema: Some(Arc::new(Demo(Arc::new(body), ["demo_box".into()]))),
        trust: Trust::Approximate,
        origin: String::new(),
        reason: String::new(),
        version: None,
        constraints: Constraints::default(),
        standing: Default::default(),
        runnable: true,
        failure: None,
    })
});

fn path(name: &str) -> FilePath {
    std::path::absolute(name).unwrap().into()
}

fn inputs(files: Vec<Arc<SourceFile>>, child: &Child) -> Inputs {
    Inputs {
        providers: BTreeMap::from([("demo".into(), DEMO.clone())]),
        children: BTreeMap::from([("child".into(), child.clone())]),
        is_root: true,
        is_called: true,
        ..Inputs::of(Arc::new(Module::new(path("."), files, false)))
    }
}

fn child_inputs(text: &str) -> Inputs {
    inputs(vec![Arc::new(SourceFile::parse(path("child/main.tf"), text.into()))], &Child::NotFound)
}

/// A module being edited.
struct Editing {
    /// The file and the text of each row.
    rows: Vec<(usize, String)>,
    child: Analysis,
    template: &'static str,
    analysis: Analysis,
}

impl Editing {
    fn new() -> Self {
        let child = analyse(child_inputs(CHILDREN[0]), &|_| None);
        let empty = FILES.map(|name| Arc::new(SourceFile::parse(path(name), "".into())));
        let analysis = analyse(inputs(empty.into(), &Child::NotFound), &|_| None);
        let rows = DECLARATIONS.iter().map(|versions| (0, versions[0].to_owned())).collect();
        let mut editing = Self { rows, child, template: TEMPLATES[0], analysis };
        editing.update();
        editing
    }

    fn called(&self) -> Child {
        Child::Loaded(self.child.interface.clone())
    }

    fn edit_child(&mut self, text: &str) {
        self.child = self.child.update(child_inputs(text), &|_| None);
    }

    fn read(&self, path: &Path) -> Option<Arc<TemplateFile>> {
        Some(Arc::new(TemplateFile::parse(path.into(), self.template)))
    }

    /// Returns the nodes that were done again.
    fn update(&mut self) -> Vec<Node> {
        let reparse = |(slot, old): (usize, &Arc<SourceFile>)| {
            let rows = self.rows.iter().filter(|(file, _)| *file == slot);
            let text: String = rows.flat_map(|(_, text)| [text, "\n"]).collect();
            if *old.text == text { old.clone() } else { Arc::new(old.reparse(text.into())) }
        };
        let files = self.analysis.inputs.module.files.iter().enumerate().map(reparse).collect();
        let updated = self.analysis.update(inputs(files, &self.called()), &|path| self.read(path));
        let old = std::mem::replace(&mut self.analysis, updated);
        let parts = Node::all(&self.analysis.inputs.module).zip(&self.analysis.parts);
        let redone = parts.filter(|(_, new)| !old.parts.iter().any(|old| Arc::ptr_eq(&old.part, &new.part)));
        redone.map(|(node, _)| node).collect()
    }

    fn fresh(&self) -> Analysis {
        let module = &self.analysis.inputs.module;
        let files = module.files.iter().map(|file| Arc::new(SourceFile::parse(file.path.clone(), file.text.clone())));
        analyse(inputs(files.collect(), &self.called()), &|path| self.read(path))
    }
}

/// Types cache what is asked of them, so their `Debug` form would tell equal values apart.
fn shown(value: &Value) -> String {
    let data = match &value.data {
        Data::Elements(_) | Data::Entries(_) => {
            value.pairs().unwrap().iter().flat_map(|(key, value)| [shown(key), shown(value)]).collect()
        }
        data => format!("{data:?}"),
    };
    format!("<{} {data} {:?}>", value.ty, value.deep_marks())
}

/// All that can be asked of an analysis, a fact a line.
fn facts(analysis: &Analysis) -> Vec<String> {
    let mut facts: Vec<String> = analysis.findings.iter().map(|it| format!("{:?}", it.diagnostic)).collect();
    facts.extend(analysis.values.iter().flatten().map(|it| shown(&it.value)));
    facts.extend(analysis.interface.variables.iter().map(|(name, it)| format!("{name} {}", shown(&it.value()))));
    facts.extend(analysis.configurations().iter().map(|it| format!("{} {:?}", shown(&it.value), it.places)));
    for file in analysis.files() {
        let tables = analysis.tables(&file.path).unwrap();
        facts.extend(tables.references().iter().map(|it| format!("{it:?}")));
        facts
            .extend(tables.bindings().iter().map(|it| format!("{:?} {}", (it.definition, it.scope), shown(&it.value))));
        facts.extend(tables.bodies().iter().map(|it| format!("{:?}", (it.span, &it.path, it.schema.is_some()))));
        let mut note = |span: Span| {
            let mut fact = format!("{span:?} {:?}", tables.value(span).map(shown));
            tables.wanted(span).inspect(|wanted| write!(fact, " as {wanted}").unwrap());
            facts.push(fact);
        };
        file.body.walk(&mut |expr| note(expr.span));
    }
    facts
}

/// The template's reader and the `try` that looks into a provider's object are never reused.
const ALWAYS_REDONE: [Node; 2] = [Node::Output(2), Node::Output(4)];

#[test]
fn an_edit_in_a_body_costs_that_declaration_alone() {
    let mut editing = Editing::new();
    assert_eq!(editing.analysis.findings.len(), 0, "{:?}", editing.analysis.findings);
    editing.rows[5].1 = "resource \"demo_box\" \"one\" { id = upper(local.label) }".into();
    assert_eq!(editing.update(), [&[Node::Resource(0)][..], &ALWAYS_REDONE].concat());
}

#[test]
fn a_new_declaration_or_a_broken_line_costs_no_other() {
    let mut editing = Editing::new();
    editing.rows.insert(0, (0, "locals { first = 1 }\n\nresour\n".into()));
    assert_eq!(editing.update(), [&[Node::Local(0)][..], &ALWAYS_REDONE].concat());
}

#[test]
fn a_change_spreads_only_as_far_as_values_change() {
    let mut editing = Editing::new();
    editing.rows[2].1 = editing.rows[2].1.replace("many = 2", "many = 3");
    let redone = [Node::Local(1), Node::Resource(1), Node::Inputs(0), Node::Output(0)];
    assert_eq!(editing.update(), [&redone[..], &ALWAYS_REDONE].concat());
}

#[test]
fn an_edit_of_a_child_costs_the_readers_of_its_outputs_only_if_those_change() {
    let mut editing = Editing::new();
    editing.edit_child(CHILDREN[2]);
    assert_eq!(editing.update(), [&[Node::Expansion(0), Node::Inputs(0)][..], &ALWAYS_REDONE].concat());
    for text in CHILDREN.into_iter().flat_map(|text| [text, CHILDREN[0]]) {
        editing.edit_child(text);
        editing.update();
        assert_eq!(facts(&editing.analysis), facts(&editing.fresh()), "{text}");
    }
}

#[test]
fn an_edit_in_json_costs_that_declaration_alone() {
    let text = r#"{"resource": {"demo_box": {"one": {"id": "a"}, "two": {"count": 2, "id": "${demo_box.one.id}"}}},
        "locals": {"all": "${[for it in demo_box.two : it.id]}"}, "output": {"a": {"value": "${local.all}"}}}"#;
    let analysed = |file: SourceFile| inputs(vec![Arc::new(file)], &Child::NotFound);
    let before = analyse(analysed(SourceFile::parse(path("main.tf.json"), text.into())), &|_| None);
    let edited = text.replace(r#""a"}"#, r#""longer"}"#);
    let after = before.update(analysed(before.inputs.module.files[0].reparse(edited.as_str().into())), &|_| None);
    let redone = before.parts.iter().zip(&after.parts).filter(|(old, new)| !Arc::ptr_eq(&old.part, &new.part));
    assert_eq!(redone.count(), 2, "the resource, and the rest of the module");
    let fresh = analyse(analysed(SourceFile::parse(path("main.tf.json"), edited.into())), &|_| None);
    assert_eq!(facts(&after), facts(&fresh));
}

#[test]
fn any_version_of_a_declaration_may_follow_any_other() {
    let mut editing = Editing::new();
    for (row, versions) in DECLARATIONS.iter().enumerate() {
        let pairs = versions.iter().flat_map(|first| versions.iter().flat_map(move |second| [first, second]));
        for version in pairs.chain(&versions[..1]) {
            editing.rows[row].1 = (*version).into();
            editing.update();
            assert_eq!(facts(&editing.analysis), facts(&editing.fresh()), "{version}");
        }
    }
}

#[test]
fn a_kept_part_spends_the_budget_as_it_did_before() {
    let copies = |name: &str| -> String {
        (0..75).map(|n| format!("locals {{ {name}{n} = \"${{local.long}}{n}\" }}\n")).collect()
    };
    let known = |analysis: &Analysis| analysis.values.iter().flatten().filter(|it| it.value.is_known()).count();
    let mut editing = Editing::new();
    let long = format!("locals {{ long = \"{}\" }}", "a".repeat(1_000_000));
    editing.rows = vec![(0, long), (0, String::new()), (0, copies("late"))];
    for (early, all_fit) in [(String::new(), true), (copies("early"), false), (String::new(), true)] {
        editing.rows[1].1 = early;
        editing.update();
        assert_eq!(known(&editing.analysis), known(&editing.fresh()));
        assert_eq!(known(&editing.analysis) == 2 * editing.analysis.inputs.module.locals.len(), all_fit);
    }
}

#[derive(Clone, Debug)]
enum Edit {
    Version(Index),
    Restore,
    Remove,
    MoveTo(usize),
    Slip(Index, usize),
    Child(usize),
    Template(usize),
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        8 => any::<Index>().prop_map(Edit::Version),
        4 => Just(Edit::Restore),
        1 => Just(Edit::Remove),
        1 => (0..FILES.len()).prop_map(Edit::MoveTo),
        2 => (any::<Index>(), 0..SLIPS.len()).prop_map(|(at, slip)| Edit::Slip(at, slip)),
        1 => (0..CHILDREN.len()).prop_map(Edit::Child),
        1 => (0..TEMPLATES.len()).prop_map(Edit::Template),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_update_equals_a_fresh_analysis(edits in prop::collection::vec((0..DECLARATIONS.len(), edit()), 1..16)) {
        let mut editing = Editing::new();
        for (row, edit) in edits {
            let (versions, (file, text)) = (DECLARATIONS[row], &mut editing.rows[row]);
            match edit {
                Edit::Version(version) => *text = (*version.get(versions)).into(),
                Edit::Restore => (*file, *text) = (0, versions[0].into()),
                Edit::Remove => text.clear(),
                Edit::MoveTo(2) => editing.rows.push((2, versions[versions.len() - 1].into())),
                Edit::MoveTo(other) => *file = other,
                Edit::Slip(at, slip) => {
                    let start = text.floor_char_boundary(at.index(text.len() + 1));
                    text.replace_range(start..text.ceil_char_boundary(start + slip % 2), SLIPS[slip]);
                }
                Edit::Child(version) => editing.edit_child(CHILDREN[version]),
                Edit::Template(version) => editing.template = TEMPLATES[version],
            }
            editing.update();
            let (updated, fresh) = (facts(&editing.analysis), facts(&editing.fresh()));
            prop_assert_eq!(updated.iter().zip(&fresh).find(|(one, other)| one != other), None);
            prop_assert_eq!(updated.len(), fresh.len());
        }
    }
}
