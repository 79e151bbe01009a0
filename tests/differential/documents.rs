//! Expressions on numbers, dates and data formats, where the last digit or byte has to be right.

use super::generate::Generator;
use super::operands::Pool;

const DECIMALS: Pool = r#"0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ 10 ¦ 1024 ¦ (-5) ¦ 0.1 ¦ 0.5 ¦ 2.5 ¦ 2.675 ¦ (-0.125) ¦ 99.995 ¦ 999999.5 ¦ 1e-5 ¦ 1e21
    536870912 ¦ 9223372036854775807 ¦ length("abc") ¦ length("abcdefg") ¦ pow(2, 60) ¦ pow(0.1, 1) ¦ pow(3, 1)"#;
const YAML_SCALARS: Pool = r#"a ¦ a b ¦ 1 ¦ 1.10 ¦ 1.2.3 ¦ 010 ¦ 0x1F ¦ 0o17 ¦ -0x1 ¦ 1_000 ¦ 1e3 ¦ .5 ¦ +1 ¦ no ¦ On ¦ ~ ¦ 10.0.0.0/8
    2030-1-31 ¦ 2030-02-30 ¦ 2030-01-31 1:02:03.5 ¦ 2030-01-31t01:02:03-05:00 ¦ 1:30 ¦ http://a/b?c#d ¦ a # b ¦ 'it''s' ¦ \"a\\tb\"
    \"1\" ¦ [] ¦ {} ¦ [a, 1] ¦ { a: 1, b } ¦ [a:b, c: d] ¦ [\na,\n] ¦ 'a\nb' ¦ &x { a: 1 } ¦ &x b ¦ !!str 1 ¦ !!float 1 ¦ é
    |\n    a\n     b ¦ >-\n    a\n    b\n\n    c ¦ |+\n    a\n ¦ >\n    a"#;
const YAML_MISTAKES: Pool = r#"*x ¦ *y ¦ a: b ¦ [a ¦ 'a ¦ a\tb ¦ \n\ta ¦ !Ref a ¦ @a ¦ - a ¦ \"\\q\" ¦ \n--- ¦ \n... ¦ {{ a }} ¦ \"a\" b
    [a?b] ¦ \"\\/\" ¦ \u0001"#;
const STRINGS: Pool = r#""" ¦ "a" ¦ "1" ¦ "a\nb" ¦ "a\n" ¦ "a\n\n" ¦ "\n" ¦ " a\n b" ¦ "a \nb" ¦ "a\tb\n" ¦ "a\r\n" ¦ "\"\\" ¦ "é😀" ¦ "$${a}"
    "a b" ¦ "for" ¦ "a-b" ¦ join(" ", range(50)) ¦ join("  ", range(30)) ¦ join("\t ", range(30)) ¦ join("", range(80))"#;

impl Generator {
    pub fn document(&mut self) -> String {
        match self.below(10) {
            0 | 1 => self.arithmetic(2),
            2 | 3 => self.formatted_number(),
            4 | 5 => format!(r#"jsonencode(yamldecode("{}"))"#, self.yaml()),
            6 => {
                let encoder =
                    "yamlencode ¦ yamlencode ¦ provider::terraform::encode_expr ¦ provider::terraform::encode_tfvars";
                format!("jsonencode({}({}))", self.draw(encoder), self.nested(3))
            }
            7 => {
                let text = self.joined(r#"a ¦ b ¦ é ¦ , ¦ , ¦ \n ¦ \n ¦ \r\n ¦ \r ¦ \" ¦ \"a,\"\"\n\""#, 8);
                format!(r#"jsonencode(csvdecode("{text}"))"#)
            }
            8 => format!(r#"{}("{}")"#, self.draw("basename ¦ dirname"), self.joined("a ¦ b.c ¦ / ¦ / ¦ . ¦ ..", 7)),
            _ => self.date(),
        }
    }

    fn joined(&mut self, pool: Pool, most: usize) -> String {
        (0..=self.below(most)).map(|_| self.draw(pool)).collect()
    }

    fn arithmetic(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.draw(DECIMALS);
        }
        let [first, second] = [(); 2].map(|()| {
            let depth = self.below(depth);
            self.arithmetic(depth)
        });
        match self.below(10) {
            0 => format!("{}({first})", self.draw("ceil ¦ floor ¦ abs")),
            1 => format!("log({}, {})", self.draw(DECIMALS), self.draw("2 ¦ 10")),
            2 => format!("pow({}, {})", self.draw(DECIMALS), self.draw("2 ¦ 3 ¦ 0.5 ¦ -2 ¦ 7")),
            3 => format!("sum([{first}, {second}])"),
            _ => format!("({first} {} {second})", self.draw("+ ¦ - ¦ * ¦ / ¦ / ¦ %")),
        }
    }

    fn formatted_number(&mut self) -> String {
        let flags = self.pick(&["", "", "", "0", "-", "+", " ", "#", "-0", "+0"]);
        let (width, precision) = (self.pick(&["", "", "3", "12"]), self.pick(&["", "", ".0", ".1", ".2", ".25"]));
        let (letter, depth) = (self.draw("f ¦ f ¦ e ¦ E ¦ g ¦ G ¦ v ¦ d ¦ x ¦ o ¦ b ¦ s"), self.below(2));
        format!(r#"format("%{flags}{width}{precision}{letter}", {})"#, self.arithmetic(depth))
    }

    fn yaml(&mut self) -> String {
        let mut lines = Vec::new();
        for _ in 0..=self.below(3) {
            let [first, second] = [(); 2].map(|()| {
                let pool = if self.below(12) == 0 { YAML_MISTAKES } else { YAML_SCALARS };
                self.draw(pool)
            });
            let key = self.draw("a ¦ b ¦ c ¦ 1.0 ¦ on");
            lines.push(match self.below(8) {
                0 => format!(r"{key}:\n- {first}\n- {second}"),
                1 => format!(r"{key}:\n  - a: {first}\n    b: {second}"),
                2 => format!(r"m: &m\n  a: {first}\n{key}:\n  a: {second}\n  <<: *m"),
                3 => format!(r"{key}:\n  a: {first}\n{}b: {second}", self.pick(&["  ", "  ", " ", "   "])),
                _ => format!("{key}: {first}"),
            });
        }
        let text = [self.pick(&["", "", r"---\n", r"# a\n"]), &lines.join(r"\n"), self.pick(&["", r"\n"])].concat();
        if self.below(8) == 0 { text.replace(r"\n", r"\r\n") } else { text }
    }

    fn nested(&mut self, depth: usize) -> String {
        let count = self.below(4);
        match self.below(if depth == 0 { 3 } else { 7 }) {
            0 => self.draw("null ¦ true ¦ 1 ¦ -0.25"),
            1 | 2 => self.draw(STRINGS),
            3 | 4 => format!("[{}]", (0..count).map(|_| self.nested(depth - 1) + ",").collect::<String>()),
            _ => {
                let entries = (0..count).map(|_| format!("({}) = {},", self.draw(STRINGS), self.nested(depth - 1)));
                format!("{{{}}}", entries.collect::<String>())
            }
        }
    }

    fn date(&mut self) -> String {
        let [first, second] = [(); 2].map(|()| {
            let day = self.draw("2030-01-31 ¦ 2028-02-29 ¦ 1999-12-31 ¦ 0987-03-04 ¦ 2030-01-31 ¦ 2030-02-29");
            let time = self.draw("00:00:00 ¦ 12:05:09 ¦ 23:59:59.75 ¦ 00:00:00 ¦ 13:00:00 ¦ 1:00:00");
            format!(r#""{day}T{time}{}""#, self.draw("Z ¦ Z ¦ +00:00 ¦ +05:30 ¦ -08:00"))
        });
        match self.below(3) {
            0 => format!("timecmp({first}, {second})"),
            1 => {
                let duration = self.joined("1h ¦ 8760h ¦ 1.5m ¦ .25s ¦ 500ms ¦ 30m ¦ 1d ¦ 0", 2);
                format!(r#"timeadd({first}, "{}{duration}")"#, self.pick(&["", "", "-"]))
            }
            _ => {
                const FIELDS: Pool =
                    "YYYY ¦ YY ¦ M ¦ MM ¦ MMM ¦ MMMM ¦ D ¦ DD ¦ EEE ¦ EEEE ¦ h ¦ hh ¦ H ¦ HH ¦ AA ¦ aa ¦ m
                    mm ¦ s ¦ ss ¦ Z ¦ ZZZ ¦ ZZZZ ¦ ZZZZZ ¦ - ¦ : ¦ 'T' ¦ '' ¦ ' ¦ T";
                format!(r#"formatdate("{}", {first})"#, self.joined(FIELDS, 4))
            }
        }
    }
}
