//! A warning says that a part fails if it runs. To ask Terraform about that, the part is made to run.

use crate::diagnostic::Span;
use crate::syntax::{BinaryOperator, Expr, ExprKind, TemplatePart, TemplatePartKind, parse_expression};

/// The expression with every condition around `part` set to take it, and an element in every loop around it.
/// Where `part` is both branches of a conditional, it is a tuple with each taken once.
pub fn opened(expression: &str, part: Span) -> String {
    let [first, second] = [true, false].map(|branch| opened_towards(expression, part, branch));
    if first == second { first } else { format!("[{first}, {second}]") }
}

fn opened_towards(expression: &str, part: Span, branch: bool) -> String {
    let (root, _) = parse_expression(&std::path::Path::new("guarded.tf").into(), expression);
    let mut opener = Opener { expression, part, branch, edits: Vec::new() };
    root.walk(&mut |expr| opener.open(expr));
    opener.edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut text = expression.to_owned();
    for (span, replacement) in opener.edits {
        text.replace_range(span.start as usize..span.end as usize, &replacement);
    }
    text
}

struct Opener<'a> {
    expression: &'a str,
    part: Span,
    branch: bool,
    edits: Vec<(Span, String)>,
}

impl Opener<'_> {
    fn holds(&self, span: Span) -> bool {
        span.start <= self.part.start && self.part.end <= span.end
    }

    fn set(&mut self, condition: &Expr, value: bool) {
        self.edits.push((condition.span, value.to_string()));
    }

    /// An index picks between the two, since a conditional would convert them to one type.
    fn fill(&mut self, collection: &Expr) {
        let text = &self.expression[collection.span.start as usize..collection.span.end as usize];
        self.edits.push((collection.span, format!(r#"[["1"], {text}][signum(length({text}))]"#)));
    }

    fn open(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Conditional(choice) if self.holds(choice.when_true.span) => self.set(&choice.condition, true),
            ExprKind::Conditional(choice) if self.holds(choice.when_false.span) => self.set(&choice.condition, false),
            ExprKind::Conditional(choice) if self.part == choice.when_true.span.cover(choice.when_false.span) => {
                self.set(&choice.condition, self.branch);
            }
            ExprKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), left, right) => {
                for (own, other) in [(left, right), (right, left)] {
                    if self.holds(own.span) {
                        self.set(other, *operator == BinaryOperator::And);
                    }
                }
            }
            ExprKind::For(each) => {
                let is_in_entry = each.key.iter().chain([&each.value]).any(|it| self.holds(it.span));
                if is_in_entry || each.condition.iter().any(|it| self.holds(it.span)) {
                    self.fill(&each.head.collection);
                }
                each.condition.iter().filter(|_| is_in_entry).for_each(|condition| self.set(condition, true));
            }
            ExprKind::Template(parts) => self.open_directives(parts),
            _ => {}
        }
    }

    fn open_directives(&mut self, parts: &[TemplatePart]) {
        for part in parts {
            match &part.kind {
                TemplatePartKind::If { condition, when_true, when_false } => {
                    for (branch, value) in [(when_true, true), (when_false, false)] {
                        if branch.iter().any(|it| self.holds(it.span)) {
                            self.set(condition, value);
                            self.open_directives(branch);
                        }
                    }
                }
                TemplatePartKind::For { head, body } if body.iter().any(|it| self.holds(it.span)) => {
                    self.fill(&head.collection);
                    self.open_directives(body);
                }
                _ => {}
            }
        }
    }
}

#[test]
fn the_guards_around_a_part_are_opened_and_no_others() {
    let open = |text: &str| {
        let start = text.find("HERE").unwrap() as u32;
        opened(text, Span { start, end: start + 4 })
    };
    assert_eq!(open("[a ? b : (c && HERE), d ? e : f]"), "[false ? b : (true && HERE), d ? e : f]");
    assert_eq!(open("HERE || a ? b : c"), "HERE || false ? b : c");
    assert_eq!(open("[for v in a : HERE if b]"), r#"[for v in [["1"], a][signum(length(a))] : HERE if true]"#);
    assert_eq!(open(r#""%{ if a }b%{ else }${HERE}%{ endif }""#), r#""%{ if false }b%{ else }${HERE}%{ endif }""#);
}
