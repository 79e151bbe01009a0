//! A tree on one line, with its grouping shown. `?` is `Missing`, and `!` ends a damaged body.

use crate::syntax::*;

fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

pub fn body(body: &Body) -> String {
    let items = join(&body.items, "; ", |item| match item {
        Item::Attribute(attribute) => format!("{} = {}", attribute.name.name, expr(&attribute.value)),
        Item::Block(block) => {
            let labels = join(&block.labels, "", |label| format!(" {}", label.name));
            format!("{}{labels} {{{}}}", block.kind.name, self::body(&block.body))
        }
    });
    items + if body.damaged { "!" } else { "" }
}

pub fn expr(node: &Expr) -> String {
    match &node.kind {
        ExprKind::Missing => "?".into(),
        ExprKind::Null => "null".into(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Number(text) | ExprKind::Variable(text) => text.to_string(),
        ExprKind::String(text) => format!("'{text}'"),
        ExprKind::Template(inner) => format!("`{}`", parts(inner)),
        ExprKind::Tuple(elements) => format!("[{}]", join(elements, ", ", expr)),
        ExprKind::Object(entries) => {
            format!("{{{}}}", join(entries, ", ", |entry| format!("{}: {}", expr(&entry.key), expr(&entry.value))))
        }
        ExprKind::Traversal(base, rest) => expr(base) + &steps(rest),
        ExprKind::Call(call) => {
            let dots = if call.expands_last { "..." } else { "" };
            format!("{}({}{dots})", call.name.name, join(&call.arguments, ", ", expr))
        }
        ExprKind::Unary(operator, inner) => format!("{operator:?}({})", expr(inner)),
        ExprKind::Binary(operator, left, right) => format!("{operator:?}({}, {})", expr(left), expr(right)),
        ExprKind::Conditional(it) => {
            format!("If({}, {}, {})", expr(&it.condition), expr(&it.when_true), expr(&it.when_false))
        }
        ExprKind::For(each) => {
            let key = each.key.as_ref().map_or(String::new(), |key| expr(key) + " => ");
            let condition = each.condition.as_ref().map_or(String::new(), |it| format!(" if {}", expr(it)));
            let dots = if each.grouped { "..." } else { "" };
            format!("For({}: {key}{}{dots}{condition})", head(&each.head), expr(&each.value))
        }
        ExprKind::Parenthesised(inner) => format!("({})", expr(inner)),
    }
}

fn head(head: &ForHead) -> String {
    let key = head.key.as_ref().map_or(String::new(), |key| format!("{}, ", key.name));
    format!("{key}{} in {}", head.value.name, expr(&head.collection))
}

fn steps(all: &[Step]) -> String {
    join(all, "", |step| match &step.kind {
        StepKind::Attribute(name) => format!(".{}", name.name),
        StepKind::Index { key, .. } => format!("[{}]", expr(key)),
        StepKind::Splat { each, .. } => format!("[*{}]", steps(each)),
    })
}

fn parts(all: &[TemplatePart]) -> String {
    join(all, "", |part| match &part.kind {
        TemplatePartKind::Literal(text) => text.to_string(),
        TemplatePartKind::Interpolation(inner) => format!("<{}>", expr(inner)),
        TemplatePartKind::If { condition, when_true, when_false } => {
            format!("<if {}|{}|{}>", expr(condition), parts(when_true), parts(when_false))
        }
        TemplatePartKind::For { head: each, body } => format!("<for {}|{}>", head(each), parts(body)),
    })
}
