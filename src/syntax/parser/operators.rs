//! Operator and conditional expressions, which hcl-edit parses.
//!
//! It is given a skeleton in which each operand is one letter, such as `x==x?x:x+x`, and the operands are put back in
//! order. So it never sees the strings, comments, line breaks and broken text on which it differs from Terraform.

use hcl_edit::expr::{BinaryOperator as Parsed, Expression};

use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{BinaryOperator, Conditional, Expr, ExprKind};

/// The most operators that hcl-edit is given at once: it refuses 64 levels of nesting.
const LONGEST_SKELETON: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Binary(Parsed),
    /// `?`
    Then,
    /// `:`
    Else,
}

impl Operator {
    pub fn binary(token: TokenKind) -> Option<Self> {
        Some(Self::Binary(match token {
            TokenKind::Or => Parsed::Or,
            TokenKind::And => Parsed::And,
            TokenKind::Equal => Parsed::Eq,
            TokenKind::NotEqual => Parsed::NotEq,
            TokenKind::Less => Parsed::Less,
            TokenKind::LessOrEqual => Parsed::LessEq,
            TokenKind::Greater => Parsed::Greater,
            TokenKind::GreaterOrEqual => Parsed::GreaterEq,
            TokenKind::Plus => Parsed::Plus,
            TokenKind::Minus => Parsed::Minus,
            TokenKind::Star => Parsed::Mul,
            TokenKind::Slash => Parsed::Div,
            TokenKind::Percent => Parsed::Mod,
            _ => return None,
        }))
    }
}

/// The tree for operands with one operator between each pair. Every `?` must have its `:`.
pub(super) fn arrange(operands: Vec<Expr>, operators: &[Operator]) -> Option<Expr> {
    if operators.len() <= LONGEST_SKELETON { parse(operands, operators) } else { parse_in_pieces(operands, operators) }
}

fn parse(operands: Vec<Expr>, operators: &[Operator]) -> Option<Expr> {
    let mut skeleton = String::with_capacity(3 * operands.len());
    skeleton.push('x');
    for operator in operators {
        skeleton.push_str(match operator {
            // With no space, `x-x` would be one name.
            Operator::Binary(Parsed::Minus) => " -",
            Operator::Binary(binary) => binary.as_str(),
            Operator::Then => "?",
            Operator::Else => ":",
        });
        skeleton.push('x');
    }
    lower(&hcl_edit::parser::parse_expr(&skeleton).ok()?, &mut operands.into_iter())
}

/// Parses a long run one operation at a time, each as soon as no later operator can claim its last operand.
fn parse_in_pieces(operands: Vec<Expr>, operators: &[Operator]) -> Option<Expr> {
    let mut rest = operands.into_iter();
    let (mut done, mut waiting) = (vec![rest.next()?], Vec::new());
    for next in operators.iter().copied().map(Some).chain([None]) {
        loop {
            let length = match (waiting.last(), next) {
                (Some(Operator::Binary(last)), Some(Operator::Binary(next)))
                    if last.precedence() < next.precedence() =>
                {
                    break;
                }
                (Some(Operator::Binary(_)), _) => 1,
                (Some(Operator::Else), Some(Operator::Else) | None) => 2,
                _ => break,
            };
            let piece = parse(done.split_off(done.len() - length - 1), &waiting.split_off(waiting.len() - length))?;
            done.push(piece);
        }
        waiting.extend(next);
        done.extend(rest.next());
    }
    done.pop()
}

fn lower(skeleton: &Expression, operands: &mut impl Iterator<Item = Expr>) -> Option<Expr> {
    match skeleton {
        Expression::BinaryOp(operation) => {
            let (left, right) = (lower(&operation.lhs_expr, operands)?, lower(&operation.rhs_expr, operands)?);
            let span = left.span.cover(right.span);
            let operator = lower_operator(*operation.operator.value());
            Some(Expr { span, kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)) })
        }
        Expression::Conditional(choice) => {
            let choice = Conditional {
                condition: lower(&choice.cond_expr, operands)?,
                when_true: lower(&choice.true_expr, operands)?,
                when_false: lower(&choice.false_expr, operands)?,
            };
            let span = choice.condition.span.cover(choice.when_false.span);
            Some(Expr { span, kind: ExprKind::Conditional(Box::new(choice)) })
        }
        _ => operands.next(),
    }
}

fn lower_operator(operator: Parsed) -> BinaryOperator {
    match operator {
        Parsed::Or => BinaryOperator::Or,
        Parsed::And => BinaryOperator::And,
        Parsed::Eq => BinaryOperator::Equal,
        Parsed::NotEq => BinaryOperator::NotEqual,
        Parsed::Less => BinaryOperator::Less,
        Parsed::LessEq => BinaryOperator::LessOrEqual,
        Parsed::Greater => BinaryOperator::Greater,
        Parsed::GreaterEq => BinaryOperator::GreaterOrEqual,
        Parsed::Plus => BinaryOperator::Add,
        Parsed::Minus => BinaryOperator::Subtract,
        Parsed::Mul => BinaryOperator::Multiply,
        Parsed::Div => BinaryOperator::Divide,
        Parsed::Mod => BinaryOperator::Modulo,
    }
}
