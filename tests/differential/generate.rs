//! Random expressions: mostly sensible, so that many have a value, and now and then wrong on purpose.

use super::operands::{self, BOOLS, LISTS, MAPS, NULL, NUMBERS, Pool, STRINGS, TYPES};
use crate::functions::{self, Availability, Function, Parameter};
use crate::types::Type;

const CALLS_OF_PLAIN_FUNCTION: usize = 20;
/// For a function that takes values of any type, and so has more ways to go wrong.
const CALLS_OF_GENERIC_FUNCTION: usize = 100;
const OTHER_EXPRESSIONS: usize = 3000;
const DOCUMENTS: usize = 1000;

pub fn expressions(seed: u64) -> Vec<String> {
    let mut generator = Generator { state: seed, depth: 0 };
    let mut all = Vec::new();
    for function in functions::all().iter().filter(|function| function.availability != Availability::OpenTofuOnly) {
        let count = if is_generic(function) { CALLS_OF_GENERIC_FUNCTION } else { CALLS_OF_PLAIN_FUNCTION };
        all.extend((0..count).map(|_| generator.call(function)));
        let too_many = vec!["[]"; function.signature.parameters.len() + 1];
        all.extend([format!("{}()", function.name), format!("{}({})", function.name, too_many.join(", "))]);
    }
    all.extend((0..OTHER_EXPRESSIONS).map(|_| generator.construct()));
    all.extend((0..DOCUMENTS).map(|_| generator.document()));
    all
}

fn is_generic(function: &Function) -> bool {
    function
        .signature
        .parameters
        .iter()
        .chain(&function.signature.variadic)
        .any(|parameter| parameter.ty.contains_any())
}

pub struct Generator {
    state: u64,
    depth: usize,
}

impl Generator {
    /// A linear congruential generator, so that a seed means the same expressions for good.
    pub fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn draw(&mut self, pool: Pool) -> String {
        self.pick(&pool.split(['¦', '\n']).map(str::trim).collect::<Vec<_>>()).to_owned()
    }

    fn any_pool(&mut self) -> Pool {
        self.pick(&[STRINGS, STRINGS, NUMBERS, BOOLS, LISTS, LISTS, LISTS, LISTS, MAPS, MAPS, MAPS, NULL])
    }

    fn operand(&mut self, pool: Pool) -> String {
        match self.below(20) {
            0 | 1 => {
                let pool = self.any_pool();
                self.draw(pool)
            }
            2 | 3 if self.depth < 2 => {
                self.depth += 1;
                let nested = if self.below(3) == 0 { format!("({})", self.construct()) } else { self.nested_call() };
                self.depth -= 1;
                nested
            }
            _ => self.draw(pool),
        }
    }

    fn nested_call(&mut self) -> String {
        let is_nestable = |it: &&Function| is_generic(it) && it.availability == Availability::Both;
        let function = self.pick(&functions::all().iter().filter(is_nestable).collect::<Vec<_>>());
        self.call(function)
    }

    fn call(&mut self, function: &Function) -> String {
        let signature = &function.signature;
        // A random cost could keep `bcrypt` busy for hours.
        let repeats = if function.name == "bcrypt" { 0 } else { self.pick(&[0, 1, 1, 1, 2, 2, 2, 3]) };
        let parameters = signature.parameters.iter().chain(signature.variadic.iter().cycle().take(repeats));
        let shared = self.any_pool();
        let arguments: Vec<String> =
            parameters.map(|parameter| self.argument(function.name, parameter, shared)).collect();
        let expansion = if repeats > 0 && signature.variadic.is_some() && self.below(15) == 0 { " ..." } else { "" };
        format!("{}({}{expansion})", function.name, arguments.join(", "))
    }

    fn argument(&mut self, function: &str, parameter: &Parameter, shared: Pool) -> String {
        let pool = match (&parameter.ty, parameter.name.as_str()) {
            (_, "type") => return self.draw(TYPES),
            (_, "path") => return self.draw(operands::special(function, "path").unwrap_or(STRINGS)),
            (Type::String, name) | (_, name @ "text") => operands::special(function, name).unwrap_or(STRINGS),
            (Type::Number, _) => NUMBERS,
            (Type::List(_) | Type::Set(_), _) | (_, "list" | "lists" | "sets") => LISTS,
            (_, "map" | "maps" | "variables") => MAPS,
            _ => match function {
                "coalescelist" | "zipmap" | "tolist" | "toset" => LISTS,
                "tomap" => MAPS,
                "format" | "formatlist" | "contains" | "index" => self.pick(&[STRINGS, NUMBERS, shared]),
                _ => shared,
            },
        };
        self.operand(pool)
    }

    /// Fills in a form: `$S`, `$N`, `$B`, `$L` and `$M` name pools, `$C` is a collection, `$F` a call, and each `$X` is of one kind.
    fn construct(&mut self) -> String {
        const FORMS: Pool = r#"$B ? $X : $X ¦ $B ? $X : $X ¦ $B ? $L : $L ¦ $B ? $L : $L ¦ $B ? $M : $M ¦ $B ? $M : $M ¦ $B ? $X : $C
            $B ? [$X] : [$X] ¦ $B ? [$X] : [] ¦ $B ? { a = $X } : { b = $X } ¦ tolist([$X, $X]) ¦ tomap({ a = $X, b = $X })
            $X == $X ¦ $X != $X ¦ $C == $C ¦ $N + $N ¦ $N - $N ¦ $N * $N ¦ $N / $N ¦ $N % $N ¦ $N < $N ¦ $N >= $N ¦ -$N
            $B && $B ¦ $B || $B ¦ !$B ¦ $L[$N] ¦ $M[$S] ¦ $C.a ¦ $C[*] ¦ $X[*] ¦ $C[*].a ¦ $C.*.a ¦ $L[*][0] ¦ { ($S) = $X }
            "a${$X}" ¦ "${$X}" ¦ "${$S}-${$N}" ¦ "%{ if $B }${$S}%{ else }b%{ endif }" ¦ "%{ for k, v in $C }${k}${v}%{ endfor }"
            [for v in $C : v] ¦ [for k, v in $C : k if $B] ¦ [for v in $C : v.a] ¦ { for k, v in $C : k => v }
            { for v in $C : v => 1 } ¦ { for k, v in $C : $S => v... } ¦ try($C.a, $X) ¦ try($L[$N], $X) ¦ can($C.a)
            length($F) > 0 ¦ length($F) > 0 ¦ length($F) >= 0 ¦ $F != "" ¦ $F != null ¦ startswith($F, "a") ¦ [for v in $F : 1]
            convert($C, $T) ¦ convert($C, $T) ¦ convert([$X, $X], $T)"#;
        let form = self.draw(FORMS);
        let (shared, mut text, mut rest) = (self.any_pool(), String::new(), form.as_str());
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            let collection = self.pick(&[LISTS, MAPS]);
            text += &match &after[..1] {
                "S" => self.operand(STRINGS),
                "N" => self.operand(NUMBERS),
                "B" => self.operand(BOOLS),
                "L" => self.operand(LISTS),
                "M" => self.operand(MAPS),
                "C" => self.operand(collection),
                "X" => self.operand(shared),
                "F" => self.nested_call(),
                "T" => self.draw(TYPES),
                other => format!("${other}"),
            };
            rest = &after[1..];
            if rest.starts_with('.') && text.ends_with(|last: char| last.is_ascii_digit()) {
                text.push(' ');
            }
        }
        text + rest
    }
}
