//! Completion of a template's names and directives, and of the path and the keys where one is read.

use super::{Completer, rank};
use crate::diagnostic::Span;
use crate::functions;
use crate::ide::wanted::Wanted;
use crate::ide::{CompletionKind, template};
use crate::syntax::{Expr, ExprKind, Node, TemplatePart, TemplatePartKind};
use crate::types::{Field, Type};

impl Completer<'_> {
    pub(super) fn directives(&mut self) {
        self.keywords(&["if", "else", "endif", "for", "endfor"], rank::PLAIN);
    }

    pub(super) fn template_references(&mut self, wanted: Option<&Type>) {
        for binding in self.analysed.bindings_at(self.typed) {
            // The word that is being typed is a name for that alone.
            if binding.value.ty != Type::Any || !binding.definition.touches(self.typed.end) {
                self.nearby(binding.name.to_string(), &binding.value.ty, wanted);
            }
        }
    }

    /// The names that the templates of a call need, where the first `depth` nodes lead to its variables.
    pub(super) fn template_names(&self, depth: usize) -> Option<Wanted> {
        let read = template::call_given(self.analysed.file, &self.nodes[..depth])?;
        let templates = template::templates_read(self.workspace, self.analysed.analysis, read);
        let names: std::collections::BTreeSet<_> =
            templates.iter().flat_map(|it| &it.names).map(|it| &it.name).collect();
        let fields = names.into_iter().map(|name| Field::new(name.clone(), Type::Any));
        Some(Wanted { ty: Type::object(fields.collect()), schema: None })
    }

    /// In the path of a function that reads a file: the entries of the folder that has been typed.
    pub(super) fn file_paths(&mut self) -> Option<()> {
        let [.., Node::Expr(Expr { kind: ExprKind::Call(call), .. }), Node::Expr(string)] = self.nodes[..] else {
            return None;
        };
        let function = functions::name_in(call);
        (function.starts_with("file") || function == "templatefile").then_some(())?;
        call.arguments.first().filter(|first| first.span == string.span)?;
        let typed = self.analysed.file.slice(self.typed);
        let folder = &typed[..typed.rfind('/').map_or(0, |at| at + 1)];
        let mut parts = if let ExprKind::Template(parts) = &string.kind { parts.clone() } else { Vec::new() };
        parts.retain(|part| part.span.end <= self.typed.start);
        if parts.is_empty() && folder.is_empty() {
            self.add_verbatim("${path.module}/", CompletionKind::Folder, rank::FIRST);
        }
        // Any name will do to ask which folder it would lie in.
        parts.push(TemplatePart { span: self.typed, kind: TemplatePartKind::Literal(format!("{folder}name").into()) });
        let inputs = &self.analysed.analysis.inputs;
        self.found.replace = Span { start: self.typed.start + folder.len() as u32, ..self.typed };
        let path =
            inputs.module.constant_path(&Expr { span: string.span, kind: ExprKind::Template(parts) }, inputs.is_root);
        let Some(dir) = path.as_deref().and_then(std::path::Path::parent) else { return Some(()) };
        let folders = self.workspace.subfolders(dir).into_iter().map(|name| (name, CompletionKind::Folder));
        let files = self.workspace.files_in(dir).into_iter().map(|name| (name, CompletionKind::File));
        for (name, kind) in folders.chain(files).filter(|(name, _)| !name.starts_with('.')) {
            self.add_in_quotes(&name, kind);
        }
        Some(())
    }

    fn add_verbatim(&mut self, text: &str, kind: CompletionKind, rank: u8) {
        let insert = self.snippet().text(text).finish();
        self.add(text, kind, rank).insert = Some(insert);
    }
}
