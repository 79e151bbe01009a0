//! The `terraform` and `language` blocks. `required_providers` are read with the module's declarations.

use super::item_findings::argument_as_block;
use super::items::Sorted;
use super::{Binder, schema_of};
use crate::analysis::words;
use crate::diagnostic::wording::nearest;
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{InFile, is_override};
use crate::schema::{AttributeSchema, Constraints, language};
use crate::syntax::{Block, Expr, ExprKind, Name, SourceFile};
use crate::types::Type;

const ENTRY_KEYS: [&str; 3] = ["source", "version", "configuration_aliases"];

impl Binder<'_> {
    pub(super) fn settings(&mut self, block: &InFile<Block>) {
        let sorted = self.nested(block, language::configuration());
        self.version_constraint(&sorted, "required_version");
        self.check_one_state(&sorted);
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

    /// OpenTofu's `language` block.
    pub(super) fn language_settings(&mut self, block: &InFile<Block>) {
        let sorted = self.nested(block, language::configuration());
        for compatible in sorted.blocks("compatible_with") {
            let programs = self.nested(compatible, schema_of("language"));
            self.version_constraint(&programs, "opentofu");
        }
    }

    fn version_constraint(&mut self, sorted: &Sorted, name: &str) {
        if let Some(InFile { file, node }) = sorted.argument(name).filter(|it| it.node.value.kind != ExprKind::Null)
            && let Some(text) = self.text(sorted, name)
            && let Err(why) = Constraints::parse(&text)
        {
            let summary = format!("`{text}` is not a version constraint");
            self.report(
                Diagnostic::error(Code::InvalidVersion, file.location(node.value.span), summary).with_detail(why),
            );
        }
    }

    /// Repeats of one kind within a `terraform` block are found with its other repeated blocks.
    fn check_one_state(&mut self, settings: &Sorted) {
        let blocks = ["backend", "cloud"].into_iter().filter_map(|kind| settings.blocks(kind).first());
        for InFile { file, node } in blocks.filter(|block| !is_override(&block.file)) {
            let location = file.location(node.header());
            let Some(first) = self.state_block.clone() else {
                self.state_block = Some(location);
                continue;
            };
            let summary = "A module can have only one `backend` or `cloud` block";
            self.report(
                Diagnostic::error(Code::BlockCount, location, summary).with_related(first, "the other is here"),
            );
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
