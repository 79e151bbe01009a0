//! Template files, which take their names from the calls that render them.

mod navigate;
mod rename;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

pub(super) use self::navigate::{definitions, occurrences, uses_of_key};
pub(super) use self::rename::{prepare_rename, rename};
use super::place::{self, Analysed};
use super::{Document, Workspace};
use crate::analysis::{Analysis, Binding, FileTables, TemplateFile, keys_of};
use crate::diagnostic::Span;
use crate::module::FileRead;
use crate::secrets::Secrets;
use crate::syntax::{self, Expr, ExprKind, FileKind, Name, SourceFile, Token, TokenKind};
use crate::types::{self, Marks, Value};

/// A call of `templatefile`.
#[derive(Clone)]
pub struct TemplateCall {
    pub analysis: Arc<Analysis>,
    pub file: Arc<SourceFile>,
    pub span: Span,
    /// It is in a file of Terragrunt's. No plan evaluates that, but the analysis has the real values.
    pub is_of_unit: bool,
}

impl TemplateCall {
    pub fn read(&self) -> Option<FileRead<'_>> {
        FileRead::of(&self.file, place::expressions(&self.file.body.ancestors(self.span)).next_back()?, "templatefile")
    }

    pub(super) fn names(&self) -> Option<(Analysed<'_>, &Expr)> {
        Analysed::new(&self.analysis, &self.file).zip(self.read()?.names())
    }

    /// Its variables, whatever the module's inputs.
    pub fn general_names(&self) -> Value {
        let value = self.names().and_then(|(analysed, names)| analysed.tables.value(names.span).cloned());
        value.unwrap_or(Value::ANY)
    }

    /// A value of its variables, with a mark on each that is written as a secret, or on all if the result goes to one.
    pub fn with_secrets_marked(&self, value: &Value) -> Value {
        let (secrets, Some((_, names))) = (Secrets::of(&self.analysis), self.names()) else { return Value::ANY };
        let is_secret = |expr: &Expr| secrets.covers(&self.file.path, expr.span);
        let ExprKind::Object(entries) = &names.unwrapped().kind else {
            return value.clone().marked(Marks { sensitive: is_secret(names), ..Marks::NONE });
        };
        // A key that is computed may be any.
        let keys: FxHashSet<Option<&Name>> =
            entries.iter().filter(|entry| is_secret(&entry.value)).map(|entry| entry.key.as_string()).collect();
        value.with_parts(|step, part| {
            let sensitive =
                keys.contains(&None) || matches!(&step, types::PathStep::Key(key) if keys.contains(&Some(key)));
            part.clone().marked(Marks { sensitive, ..Marks::NONE })
        })
    }
}

/// The template that a request is about, with what its calls tell of it.
pub(super) struct OpenTemplate {
    file: Arc<TemplateFile>,
    calls: Vec<TemplateCall>,
    tables: FileTables,
}

impl OpenTemplate {
    pub fn of(document: Document<'_>) -> Option<Self> {
        let path = Some(&document.file.path).filter(|_| document.file.kind == FileKind::Template)?;
        let (file, calls) = (document.workspace.template(path)?, document.workspace.template_calls(path));
        Some(Self { tables: file.tables(&common_names(&file, &calls)), file, calls })
    }

    pub fn analysed<'a>(&'a self, document: Document<'a>) -> Option<Analysed<'a>> {
        Some(Analysed { analysis: document.analysis?, file: &self.file.source, tables: &self.tables })
    }
}

/// What holds for each name in all calls that supply it.
fn common_names(file: &TemplateFile, calls: &[TemplateCall]) -> Value {
    let mut given: IndexMap<Name, Vec<Value>> = IndexMap::new();
    for names in calls.iter().map(|call| call.with_secrets_marked(&call.general_names())) {
        let keys = keys_of(&names).filter(|_| !names.marks.is_secret());
        for key in keys.unwrap_or_else(|| file.names.iter().map(|name| &name.name).collect()) {
            given.entry(key.clone()).or_default().extend(types::attribute(&names, key).ok());
        }
    }
    let common = |values: Vec<Value>| match values.as_slice() {
        [first, rest @ ..] if rest.iter().all(|it| it == first && it.deep_marks() == first.deep_marks()) => {
            first.clone()
        }
        _ => {
            let marks = values.iter().fold(Marks::NONE, |marks, value| marks.union(value.deep_marks()));
            Value::unknown(types::common(values.iter().map(|value| &value.ty))).marked(marks)
        }
    };
    Value::object(given.into_iter().map(|(key, values)| (key, common(values))).collect())
}

/// Whether a name comes from the calls, and not from a loop.
pub(super) fn is_given(analysed: Analysed<'_>, binding: &Binding) -> bool {
    analysed.file.kind == FileKind::Template && binding.scope.start == 0
}

/// Whether a cursor in a template is inside `${ }` or `%{ }`.
pub(super) fn is_in_code(file: &SourceFile, offset: u32) -> bool {
    let tokens = syntax::template_tokens(&file.text[..offset as usize]);
    tokens.map(|token| token.kind.bracket_change()).sum::<isize>() > 0
}

/// What makes a template one: the signs round each sequence, and the words of its directives.
pub(super) fn markup(file: &SourceFile) -> impl Iterator<Item = Span> {
    let mut previous = TokenKind::Text;
    let is_markup = move |token: &Token| match (std::mem::replace(&mut previous, token.kind), token.kind) {
        (_, TokenKind::OpenInterpolation | TokenKind::OpenDirective | TokenKind::CloseSequence) => true,
        (TokenKind::OpenDirective, TokenKind::Word) => true,
        (before, TokenKind::Word) => before != TokenKind::Dot && matches!(file.slice(token.span), "for" | "in" | "if"),
        _ => false,
    };
    syntax::template_tokens(&file.text).filter(is_markup).map(|token| token.span)
}

/// The files that a call may read and that are known by name, and whether it reads no other.
pub(super) fn paths_read(analysis: &Analysis, read: FileRead<'_>) -> (Vec<PathBuf>, bool) {
    let module = &analysis.inputs.module;
    let (patterns, root) = (module.paths_of(read.path), analysis.inputs.is_root.then_some(&*module.dir));
    let paths: Vec<PathBuf> = patterns.iter().filter_map(|pattern| pattern.exact(&module.dir, root)).collect();
    let is_whole = paths.len() == patterns.len();
    (paths, is_whole)
}

/// Those of them that are there.
pub(super) fn templates_read(
    workspace: &dyn Workspace,
    analysis: &Analysis,
    read: FileRead<'_>,
) -> Vec<Arc<TemplateFile>> {
    paths_read(analysis, read).0.into_iter().filter_map(|path| workspace.template(&path.into())).collect()
}

/// The call whose variables the last of some expressions is, or is merged into.
pub(super) fn call_given<'a>(file: &'a Arc<SourceFile>, nodes: &[syntax::Node<'a>]) -> Option<FileRead<'a>> {
    let mut outer = place::expressions(nodes).rev();
    let inner = outer.next()?.span;
    let passes_on = |expr: &&Expr| match &expr.kind {
        ExprKind::Call(call) => crate::functions::name_in(call) == "merge",
        ExprKind::Conditional(choice) => !choice.condition.span.contains(inner),
        _ => expr.unwrapped().span != expr.span,
    };
    let read = FileRead::of(file, outer.find(|expr| !passes_on(expr))?, "templatefile")?;
    read.names()?.span.contains(inner).then_some(read)
}
