//! The one tree that HCL and JSON files lower to. Spans are offsets into the whole file.

use std::sync::Arc;

use super::items::Items;
use crate::diagnostic::Span;

pub type Name = smol_str::SmolStr;

/// An identifier or a block label. A quoted one's span includes its quotes; its name is decoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// In source order. Of arguments with the same name, only the first is here.
    pub items: Items,
    /// From brace to brace, both included; the whole text for a file.
    pub span: Span,
    /// Some line directly in this body could not be read, so what seems to be missing may be there.
    pub damaged: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Attribute(Arc<Attribute>),
    Block(Arc<Block>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Ident,
    pub value: Expr,
    /// From the name to the end of the value. A word alone on its line, which may yet become an argument or a block,
    /// is an argument with a `Missing` value whose span is its name's.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub kind: Ident,
    pub labels: Vec<Ident>,
    pub body: Body,
    /// From the kind to the closing brace. In JSON it starts at the last label, or at the brace in an array's later
    /// elements, so the kind and the labels may lie before it.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// Text that could not be read. It has a syntax error already, and no type.
    Missing,
    Null,
    Bool(bool),
    /// The digits as written, with no sign.
    Number(Name),
    /// A quoted string or a heredoc with no interpolation or directive, decoded.
    String(Name),
    /// A lone interpolation, `"${x}"`, is one part here and yields `x` unchanged.
    Template(Vec<TemplatePart>),
    Tuple(Vec<Expr>),
    /// Text that could not be read as an entry is an entry whose key and value are `Missing`.
    Object(Vec<ObjectEntry>),
    Variable(Name),
    /// The base is never itself a traversal, and there is at least one step.
    Traversal(Box<Expr>, Vec<Step>),
    Call(Box<Call>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    Conditional(Box<Conditional>),
    For(Box<ForExpr>),
    Parenthesised(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ObjectEntry {
    /// A bare word (`a`, and also `null` or `true`) is a `String` whose span has no quotes.
    pub key: Expr,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Includes the dot or the brackets. A splat's covers its own steps too.
    pub span: Span,
    pub kind: StepKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    /// The name is empty after a dot that is still being typed, which has a syntax error already.
    Attribute(Ident),
    /// `[key]`, or the legacy `.0`.
    Index { key: Expr, legacy: bool },
    /// `[*]` or the legacy `.*`, with the steps that apply to each element.
    Splat { each: Vec<Step>, legacy: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// With its namespace and no spaces: `provider::aws::arn_parse`.
    pub name: Ident,
    pub arguments: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub expands_last: bool,
    /// From parenthesis to parenthesis, both included.
    pub parentheses: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conditional {
    pub condition: Expr,
    pub when_true: Expr,
    pub when_false: Expr,
}

/// The `for key, value in collection` that expressions and template directives share.
#[derive(Clone, Debug, PartialEq)]
pub struct ForHead {
    pub key: Option<Ident>,
    pub value: Ident,
    pub collection: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ForExpr {
    pub head: ForHead,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    /// The value is followed by `...`.
    pub grouped: bool,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TemplatePart {
    /// An interpolation's includes `${` and `}`; a directive's runs to the end of its closing tag.
    pub span: Span,
    pub kind: TemplatePartKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemplatePartKind {
    /// Decoded, with `~` and `<<-` applied.
    Literal(Name),
    Interpolation(Expr),
    If {
        condition: Expr,
        when_true: Vec<TemplatePart>,
        when_false: Vec<TemplatePart>,
    },
    For {
        head: Box<ForHead>,
        body: Vec<TemplatePart>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}
