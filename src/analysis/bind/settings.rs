//! The `terraform` block. Its `required_providers` are read with the module's declarations.

use super::item_findings::argument_as_block;
use super::{Binder, schema_of};
use crate::analysis::words;
use crate::diagnostic::wording::nearest;
use crate::diagnostic::{Code, Diagnostic};
use crate::module::InFile;
use crate::schema::{AttributeSchema, Constraints, language};
use crate::syntax::{Block, Expr, ExprKind, Name, SourceFile};
use crate::types::Type;

const ENTRY_KEYS: [&str; 3] = ["source", "version", "configuration_aliases"];

impl Binder<'_> {
    pub(super) fn settings(&mut self, block: &InFile<Block>) {
        let sorted = self.nested(block, language::configuration());
        if let Some(InFile { file, node }) =
            sorted.argument("required_version").filter(|it| it.node.value.kind != ExprKind::Null)
            && let Some(text) = self.text(&sorted, "required_version")
            && let Err(why) = Constraints::parse(&text)
        {
            let summary = format!("`{text}` is not a version constraint");
            self.report(
                Diagnostic::error(Code::InvalidVersion, file.location(node.value.span), summary).with_detail(why),
            );
        }
        if let Some((backend, _)) = sorted.blocks("backend").first().zip(sorted.blocks("cloud").first()) {
            self.reject(
                Code::BlockCount,
                &backend.file,
                backend.node.header(),
                "A module cannot have both a `backend` and a `cloud` block",
            );
        }
        for InFile { file, node } in sorted.blocks("required_providers") {
            node.body.attributes().for_each(|entry| self.check_entry_keys(file, &entry.value));
            for entry in node.body.blocks() {
                self.report(argument_as_block(
                    &AttributeSchema::new(entry.kind.name.clone(), Type::Any),
                    &[(file, entry)],
                ));
            }
        }
        for nested in sorted.all_blocks() {
            self.nested(nested, schema_of("terraform"));
            // OpenTofu lets these read variables and locals.
            if matches!(nested.node.kind.name.as_str(), "backend" | "cloud" | "encryption") {
                self.resolve_muted(&nested.file, &nested.node.body);
            }
        }
    }

    fn check_entry_keys(&mut self, file: &SourceFile, entry: &Expr) {
        let ExprKind::Object(fields) = &entry.kind else { return };
        for (span, key) in fields.iter().filter_map(|field| Some((field.key.span, field.key.as_string()?))) {
            if !ENTRY_KEYS.contains(&key.as_str()) {
                let summary = format!("An entry of `required_providers` has no `{key}`");
                let nearest = nearest(key, ENTRY_KEYS).into_iter().map(Name::new).collect();
                self.report(words::unknown_name(Code::UnknownArgument, file.location(span), summary, nearest));
            }
        }
    }
}
