//! Expressions: operands with their traversals, and the runs of operators between them.

use super::Parser;
use super::operators::{self, Operator};
use crate::diagnostic::Span;
use crate::limits;
use crate::syntax::lexer::TokenKind::{self, *};
use crate::syntax::literal;
use crate::syntax::tree::*;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Expr {
        let beside = std::mem::take(&mut self.chained);
        let mut expr = self.operand();
        // The `<<` of a broken heredoc is not two comparisons.
        let is_heredoc = self.at(Less) && expr.kind == ExprKind::Missing;
        if !is_heredoc && (self.at(Question) || Operator::binary(self.token.kind).is_some()) {
            expr = self.operation(expr);
        }
        self.chained = self.chained.max(beside);
        expr
    }

    /// Collects the operators and operands that follow `first`, for hcl-edit to arrange.
    fn operation(&mut self, first: Expr) -> Expr {
        let start = first.span.start;
        let (mut operands, mut operators) = (vec![first], Vec::new());
        let (mut open_conditions, mut count) = (0, 0);
        loop {
            let (operator, operand) = if let Some(operator) = Operator::binary(self.token.kind) {
                self.advance();
                (operator, self.operand())
            } else if self.eat(Question) {
                open_conditions += 1;
                (Operator::Then, self.operand())
            } else if open_conditions == 0 {
                break;
            } else if self.eat(Colon) {
                open_conditions -= 1;
                (Operator::Else, self.operand())
            } else {
                open_conditions -= 1;
                self.expected_because("`:`", "A conditional is written `condition ? one : other`.");
                (Operator::Else, self.missing())
            };
            count += usize::from(operator != Operator::Else);
            if count <= limits::CHAIN {
                operators.push(operator);
                operands.push(operand);
            }
        }
        let span = self.span_from(start);
        let arranged = self.chain(count, span).then(|| operators::arrange(operands, &operators)).flatten();
        arranged.unwrap_or(Expr { span, kind: ExprKind::Missing })
    }

    /// Counts operators on top of those in their operands, as both make the tree deeper. False if they are too many.
    fn chain(&mut self, operators: usize, span: Span) -> bool {
        self.chained += operators;
        if self.chained <= limits::CHAIN {
            return true;
        }
        self.chained = 0;
        self.limit_exceeded(span, format!("This expression chains more than {} operators", limits::CHAIN));
        false
    }

    fn operand(&mut self) -> Expr {
        if !self.at(Minus) && !self.at(Bang) {
            return self.traversal();
        }
        let mut signs = Vec::new();
        while self.at(Minus) || self.at(Bang) {
            let sign = if self.at(Minus) { UnaryOperator::Negate } else { UnaryOperator::Not };
            signs.push((sign, self.advance()));
        }
        let beside = std::mem::take(&mut self.chained);
        let inner = self.traversal();
        let span = signs[0].1.cover(inner.span);
        let fits = self.chain(signs.len(), span);
        self.chained = self.chained.max(beside);
        if !fits {
            return Expr { span, kind: ExprKind::Missing };
        }
        signs.into_iter().rfold(inner, |inner, (sign, at)| Expr {
            span: at.cover(inner.span),
            kind: ExprKind::Unary(sign, Box::new(inner)),
        })
    }

    fn traversal(&mut self) -> Expr {
        let base = self.term();
        if !self.at(Dot) && !self.at(OpenBracket) {
            return base;
        }
        let steps = self.steps();
        Expr { span: self.span_from(base.span.start), kind: ExprKind::Traversal(Box::new(base), steps) }
    }

    pub(super) fn term(&mut self) -> Expr {
        if self.at_opener()
            && let Some(span) = self.skip_if_too_deep()
        {
            return Expr { span, kind: ExprKind::Missing };
        }
        let start = self.token.span.start;
        let kind = match self.token.kind {
            Word => self.word(),
            Number => self.number(),
            OpenQuote | OpenHeredoc => self.delimited_template(),
            OpenBracket => self.tuple(),
            OpenBrace => self.object(),
            OpenParen => self.enclosed(CloseParen, |inner| ExprKind::Parenthesised(Box::new(inner))),
            _ => {
                self.expected("a value");
                return self.missing();
            }
        };
        Expr { span: self.span_from(start), kind }
    }

    /// One expression in brackets.
    fn enclosed<T>(&mut self, closer: TokenKind, wrap: impl FnOnce(Expr) -> T) -> T {
        let opener = self.token.span;
        let outer = self.open(closer, true);
        let mut inner = self.expression();
        if !self.at_bracket_end() {
            self.spoil(&mut inner, if closer == CloseParen { "`)`" } else { "`]`" });
        }
        self.close(opener, closer, outer);
        wrap(inner)
    }

    fn number(&mut self) -> ExprKind {
        let Ident { name: digits, span } = self.ident();
        if literal::is_number(&digits) {
            return ExprKind::Number(digits);
        }
        self.error(span, "This is not a valid number", "If it is a version or an address, put it in quotes.");
        ExprKind::Missing
    }

    fn word(&mut self) -> ExprKind {
        let word = self.ident();
        match word.name.as_str() {
            _ if self.at(OpenParen) || self.at(DoubleColon) => self.call(word),
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            _ => ExprKind::Variable(word.name),
        }
    }

    fn call(&mut self, mut name: Ident) -> ExprKind {
        if self.at(DoubleColon) {
            let mut path = name.name.to_string();
            while self.eat(DoubleColon) {
                if !self.at(Word) {
                    self.expected("a function name after `::`");
                    return ExprKind::Missing;
                }
                path.extend(["::", &self.ident().name]);
            }
            name = Ident { name: path.into(), span: self.span_from(name.span.start) };
        }
        if !self.at(OpenParen) {
            self.expected_because("`(`", "A name with `::` in it is a function, and must be called.");
            return ExprKind::Missing;
        }
        if self.skip_if_too_deep().is_some() {
            return ExprKind::Missing;
        }
        let opener = self.token.span;
        let outer = self.open(CloseParen, true);
        let (arguments, expands_last) = self.elements(opener, CloseParen, outer);
        ExprKind::Call(Box::new(Call { name, arguments, expands_last, parentheses: self.span_from(opener.start) }))
    }

    fn steps(&mut self) -> Vec<Step> {
        // Most references have one or two, and the default of four would be much of the tree's memory.
        let mut steps = Vec::with_capacity(2);
        while self.at(Dot) || self.at(OpenBracket) {
            let start = self.token.span.start;
            let kind = if !self.eat(Dot) {
                self.bracket_step()
            } else if self.eat(Star) {
                StepKind::Splat { each: self.legacy_splat_steps(), legacy: true }
            } else {
                self.after_dot()
            };
            steps.push(Step { span: self.span_from(start), kind });
        }
        steps
    }

    /// `.*` applies only the dotted steps after it to each element; an index applies to the result.
    fn legacy_splat_steps(&mut self) -> Vec<Step> {
        let mut steps = Vec::new();
        while self.at(Dot) {
            let start = self.advance().start;
            if self.at(Star) {
                self.error(self.token.span, "`.*` cannot be used inside another `.*`", "Write `[*]` for both.");
            }
            let kind = self.after_dot();
            steps.push(Step { span: self.span_from(start), kind });
        }
        steps
    }

    fn after_dot(&mut self) -> StepKind {
        match self.token.kind {
            Word => StepKind::Attribute(self.ident()),
            Number => {
                let mut key = self.term();
                if self.source(key.span).contains('.') {
                    self.error(key.span, "Two indexes in a row cannot be written with dots", "Write them as `[0][1]`.");
                    key.kind = ExprKind::Missing;
                }
                StepKind::Index { key, legacy: true }
            }
            _ => {
                self.expected("an attribute name after `.`");
                StepKind::Attribute(Ident { name: Name::default(), span: Span::empty(self.previous.end) })
            }
        }
    }

    fn bracket_step(&mut self) -> StepKind {
        if let Some(span) = self.skip_if_too_deep() {
            return StepKind::Index { key: Expr { span, kind: ExprKind::Missing }, legacy: false };
        }
        // A line may break inside `[*]` only where it could outside.
        let after = self.token.end();
        let first = if self.scope.skips_newlines { self.line_from(after).first } else { self.token_from(after) };
        if first.kind != Star {
            return self.enclosed(CloseBracket, |key| StepKind::Index { key, legacy: false });
        }
        let opener = self.token.span;
        let outer = self.open(CloseBracket, self.scope.skips_newlines);
        self.advance();
        self.close(opener, CloseBracket, outer);
        self.scope.depth += 1;
        let each = self.steps();
        self.scope.depth -= 1;
        StepKind::Splat { each, legacy: false }
    }
}
