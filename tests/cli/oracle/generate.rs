//! Seeded roots on built-in resources, with modules two deep. Some fail in a plan.

use crate::support::dice::Dice;

/// A text, a number, a bool, a list of texts and a map of texts. In a form, such a letter after `@` is an operand.
const KINDS: [char; 5] = ['T', 'N', 'B', 'L', 'M'];
const TYPES: [&str; 5] = ["string", "number", "bool", "list(string)", "map(string)"];

const CONSTANTS: [&[&str]; 5] = [
    &["\"a\"", "\"b\"", "\"a,c\"", "\"é\"", "\"7\""],
    &["0", "1", "2", "3"],
    &["true", "false"],
    &["[]", "[\"a\"]", "[\"b\", \"a\"]", "[\"a\", \"c\", \"b\"]"],
    &["{}", "{ a = \"1\" }", "{ a = \"x\", b = \"y\" }"],
];

const FORMS: [&[&str]; 5] = [
    &[
        "\"${@T}-${@N}\"",
        "upper(@T)",
        "join(\"+\", @L)",
        "(@B ? @T : @T)",
        "lookup(@M, @T, \"none\")",
        "try(@L[@N], @T)",
        "format(\"%s/%02d\", @T, @N)",
        "jsonencode(@M)",
        "\"%{ for it in @L }<${it}>%{ endfor }\"",
        "\"${path.module}/${terraform.workspace}\"",
    ],
    &["length(@L)", "length(@M)", "min(@N + @N, 3)", "(@B ? @N : @N)"],
    &["(@T == @T)", "(@N > @N)", "(@B && @B)", "(@B || !@B)", "contains(@L, @T)", "can(@M[@T])"],
    &["concat(@L, [@T])", "[for it in @L : lower(it) if it != @T]", "keys(@M)", "(@B ? @L : @L)", "split(\",\", @T)"],
    &["merge(@M, { c = @T })", "{ for it in distinct(@L) : it => @T }", "(@B ? @M : @M)", "tomap({ a = @T })"],
];

/// Forms that fail on some values.
const RISKS: [&[&str]; 5] = [
    &["@L[@N]", "@M[@T]", "one(@L)", "element(@L, @N)", "(@B ? @T : null)"],
    &["min(tonumber(@T), 3)", "(@N - 1)", "index(@L, @T)"],
    &["tobool(@T)"],
    &["slice(@L, 0, @N)"],
    &["{ for it in @L : it => it }", "zipmap(@L, @L)"],
];

struct Module<'d> {
    dice: &'d mut Dice,
    /// Whether it may use what often fails a plan.
    is_daring: bool,
    /// What can be read so far, by kind.
    names: [Vec<String>; 5],
    text: String,
}

impl Module<'_> {
    fn expression(&mut self, kind: usize, depth: usize) -> String {
        let forms = match self.dice.below(40) {
            roll if depth == 0 || roll < 20 => {
                let names: Vec<&str> = self.names[kind].iter().map(String::as_str).collect();
                let choices = if names.is_empty() || self.dice.below(4) == 0 { CONSTANTS[kind] } else { &names };
                return self.dice.pick(choices).to_owned();
            }
            20 if self.is_daring => RISKS[kind],
            _ => FORMS[kind],
        };
        let form = self.dice.pick(forms);
        self.filled(form, depth - 1)
    }

    fn filled(&mut self, form: &str, depth: usize) -> String {
        let mut parts = form.split('@');
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |text, part| {
            let kind = KINDS.iter().position(|kind| part.starts_with(*kind)).unwrap();
            text + &self.expression(kind, depth) + &part[1..]
        })
    }

    fn write(&mut self, form: &str) {
        let text = self.filled(form, 2);
        self.text += &format!("{text}\n");
    }

    /// A resource or a call. Each of `reads` is an attribute of it that is a text. Returns how a resource's ids are read.
    fn repeated(&mut self, header: &str, body: &str, address: &str, reads: &[&str]) -> String {
        let (repetition, own) = self.dice.pick(&[
            ("", None),
            ("count = @B ? 1 : 0", Some((1, "count.index"))),
            ("count = @N", Some((1, "count.index"))),
            ("for_each = toset(@L)", Some((0, "each.key"))),
            ("for_each = @M", Some((0, "each.value"))),
        ]);
        self.write(&format!("{header} {{\n{repetition}"));
        own.iter().for_each(|(kind, name)| self.names[*kind].push((*name).to_owned()));
        self.write(&format!("{body}\n}}"));
        own.iter().for_each(|(kind, _)| drop(self.names[*kind].pop()));
        let reading = |read: &str| match own {
            None => (0, format!("{address}.{read}")),
            Some((1, _)) => (3, format!("tolist({address}[*].{read})")),
            Some(_) => (4, format!("{{ for key, it in {address} : key => it.{read} }}")),
        };
        let (kind, name) = reading(self.dice.pick(reads));
        self.names[kind].push(name);
        reading("id").1
    }
}

fn module(dice: &mut Dice, calls: bool, is_daring: bool) -> String {
    let mut module = Module { dice, is_daring, names: Default::default(), text: String::new() };
    for (kind, (name, ty)) in KINDS.iter().zip(TYPES).enumerate() {
        let (default, nullable) = (module.dice.pick(CONSTANTS[kind]), module.dice.pick(&[true, false]));
        module.write(&format!("variable \"{name}\" {{\ntype = {ty}\ndefault = {default}\nnullable = {nullable}"));
        if *name == 'L' && is_daring {
            module.write("validation {\ncondition = length(var.L) < 4\nerror_message = \"Too long.\"\n}");
        }
        module.write("}");
        module.names[kind].push(format!("var.{name}"));
    }
    module.write(
        "variable \"O\" {\ntype = object({ a = optional(string, \"d\"), b = optional(number) })\ndefault = {}\n}",
    );
    module.names[0].push("var.O.a".to_owned());
    let mut ids: Vec<String> = Vec::new();
    for number in 0..6 {
        let kind = module.dice.below(KINDS.len());
        match module.dice.below(3) {
            0 => {
                module.write(&format!("locals {{\nl{number} = @{}\n}}", KINDS[kind]));
                module.names[kind].push(format!("local.l{number}"));
            }
            1 if calls => {
                let given = ["T = @T", "N = @N", "B = @B", "L = @L", "M = @M", "O = { a = @B ? @T : null }"];
                let given: Vec<&str> = given.into_iter().filter(|_| module.dice.below(2) == 0).collect();
                let body = format!("source = \"./inner\"\n{}", given.join("\n"));
                module.repeated(&format!("module \"m{number}\""), &body, &format!("module.m{number}"), &["text"]);
            }
            _ => {
                let rule =
                    "lifecycle {\nprecondition {\ncondition = var.N + @N < 6\nerror_message = \"Too many.\"\n}\n}";
                let rule = if is_daring { rule } else { "" };
                let body =
                    format!("input = {{ text = @T, other = @{}, ids = [{}] }}\n{rule}", KINDS[kind], ids.join(", "));
                let (header, address) =
                    (format!("resource \"terraform_data\" \"r{number}\""), format!("terraform_data.r{number}"));
                ids.push(module.repeated(
                    &header,
                    &body,
                    &address,
                    if is_daring { &["input.text", "id"] } else { &["input.text"] },
                ));
            }
        }
    }
    module.write("output \"text\" {\nvalue = @T\n}\noutput \"all\" {\nvalue = [@N, @B, @L, @M, var.O]\n}");
    module.text
}

pub fn files(seed: u8) -> [(&'static str, String); 4] {
    let dice = &mut Dice::new(seed);
    let values = KINDS.iter().zip(CONSTANTS).map(|(name, constants)| format!("{name} = {}\n", dice.pick(constants)));
    let values = values.skip(usize::from(seed % 3)).collect();
    [
        ("terraform.tfvars", values),
        ("main.tf", module(dice, true, seed % 4 == 1)),
        ("inner/main.tf", module(dice, true, false)),
        ("inner/inner/main.tf", module(dice, false, seed % 4 == 3)),
    ]
}
