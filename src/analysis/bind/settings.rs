//! The `terraform` and `language` blocks. `required_providers` are read with the module's declarations.

use super::item_findings::argument_as_block;
use super::items::Sorted;
use super::{Binder, schema_of};
use crate::analysis::words::{self, Subject};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{InFile, is_override};
use crate::schema::language::{Releases, Support};
use crate::schema::{AttributeSchema, Constraints, Version, language};
use crate::syntax::{Block, Expr, ExprKind, SourceFile};
use crate::types::Type;

impl Binder<'_> {
    pub(super) fn settings(&mut self, block: &InFile<Block>) {
        let sorted = self.nested(block, language::configuration());
        self.version_constraint(&sorted, "required_version");
        self.check_one_state(&sorted);
        sorted.blocks("required_providers").iter().for_each(|block| self.required_providers(block));
        for nested in sorted.all_blocks() {
            match nested.node.kind.name.as_str() {
                "backend" | "cloud" => self.state_store(nested),
                kind => {
                    self.nested(nested, schema_of("terraform"));
                    match kind {
                        // OpenTofu lets it read variables and locals.
                        "encryption" => self.resolve_muted(&nested.file, &nested.node.body),
                        "provider_meta" => self.provider_meta(nested),
                        _ => {}
                    }
                }
            }
        }
        self.check_experiments(&sorted);
    }

    pub(super) fn required_providers(&mut self, InFile { file, node }: &InFile<Block>) {
        node.body.attributes().for_each(|entry| self.check_entry_keys(file, &entry.value));
        for entry in node.body.blocks() {
            self.report(argument_as_block(&AttributeSchema::new(entry.kind.name.clone(), Type::Any), &[(file, entry)]));
        }
    }

    fn provider_meta(&mut self, InFile { file, node }: &InFile<Block>) {
        for argument in node.body.attributes() {
            let subject = Subject::Named(&argument.name.name);
            self.with_constants(file, |evaluator| evaluator.constant(subject, &argument.value, &Type::Any));
        }
    }

    /// Releases have had no experiment since this one became part of the language.
    fn check_experiments(&mut self, settings: &Sorted) {
        let Some(argument) = settings.argument("experiments") else { return };
        let ExprKind::Tuple(names) = &argument.node.value.kind else { return };
        const ENDED: &str = "module_variable_optional_attrs";
        if let Some(name) = names.iter().find(|it| it.as_variable().is_some_and(|name| name == ENDED)) {
            let support = Support { terraform: Releases::Before("1.3"), opentofu: false };
            let (location, advice) = (argument.file.location(name.span), "Remove it: `optional` works without it.");
            self.check_support(support, Code::LegacySyntax, location, &format!("experiment `{ENDED}`"), advice);
        } else if let Some(name) = names.first()
            && Version::parse("1.3").is_some_and(|end| self.module.required_version().allows_from(&end))
        {
            let summary = "Since Terraform 1.3, only alpha builds allow experiments";
            self.report(Diagnostic::warning(Code::InvalidArgument, argument.file.location(name.span), summary));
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
        let (ExprKind::Object(fields), Some((_, known))) = (&entry.kind, &language::provider_requirement().nested)
        else {
            return;
        };
        for (span, key) in fields.iter().filter_map(|field| Some((field.key.span, field.key.as_string()?))) {
            if known.attribute(key).is_none() {
                let summary = format!("An entry of `required_providers` has no `{key}`");
                let nearest = words::suggestions(key, known.attributes().iter().map(|it| &it.name));
                self.report(words::unknown_name(Code::UnknownArgument, file.location(span), summary, nearest));
            }
        }
    }
}
