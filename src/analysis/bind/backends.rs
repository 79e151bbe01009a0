//! `backend` and `cloud` blocks. `init` reads only the one in force, and only in a root.

use std::sync::Arc;

use super::addresses::is_computed;
use super::items::{Contents, Rules, Sorted};
use super::{Binder, Strictness, schema_of};
use crate::analysis::uses::{Use, free_uses};
use crate::analysis::words::{self, Subject};
use crate::analysis::{BoundBody, Cause, Finding};
use crate::diagnostic::{Code, Diagnostic, Location, Severity};
use crate::module::InFile;
use crate::schema::language::{self, Releases, Support};
use crate::schema::{BlockSchema, Constraints, Version};
use crate::syntax::{Attribute, Block, ExprKind, Ident, SourceFile};
use crate::types::Type;

/// The versions of OpenTofu that evaluate a backend's arguments, with room for its next release.
const EVALUATING_OPENTOFU: &str = ">= 1.8, < 1.14";
const ANY_OPENTOFU: &str = ">= 1.6, < 1.14";

impl Binder<'_> {
    pub(super) fn state_store(&mut self, block: &InFile<Block>) {
        let settings = self.module.files.iter().flat_map(|file| file.body.blocks_of("terraform"));
        let stores =
            settings.flat_map(|it| it.body.blocks()).filter(|it| matches!(&*it.kind.name, "backend" | "cloud"));
        // A called module counts as a root for its backend's sake, but that may be a leftover which nothing reads.
        let is_run = self.inputs.is_root && (!self.inputs.is_called || !self.inputs.lock.versions.is_empty());
        let is_read = is_run && stores.last().is_some_and(|last| Arc::ptr_eq(last, &block.node));
        self.at_most(if is_read { Strictness::Full } else { Strictness::Muted }, |this| {
            match block.node.labels.first() {
                Some(ty) => this.backend(block, ty),
                None => {
                    this.state_body(block, schema_of("terraform").block("cloud").map(|it| &it.body), &block.node.kind)
                }
            }
        });
    }

    fn backend(&mut self, block: &InFile<Block>, ty: &Ident) {
        let schema = language::backends().block(&ty.name).map(|backend| &backend.body);
        let location = block.file.location(ty.span);
        if let Some(support) = language::backend_support(&ty.name, None) {
            self.check_support(support, Code::UnknownType, location, &format!("backend `{}`", ty.name), "");
        } else if schema.is_none() {
            let nearest = words::suggestions(&ty.name, language::backends().blocks().iter().map(|it| &it.name));
            let summary = format!("There is no backend `{}`", ty.name);
            let mut finding = words::unknown_name(Code::UnknownType, location, summary, nearest);
            if ty.name == "cloud" {
                finding.diagnostic =
                    finding.diagnostic.with_detail("Write `cloud { ... }`, with no `backend` before it.");
            }
            finding.rests_on_guess = true;
            self.report(finding);
        }
        self.state_body(block, schema, ty);
    }

    fn state_body(&mut self, block: &InFile<Block>, schema: Option<&Arc<BlockSchema>>, title: &Ident) {
        let Some(schema) = schema else { return self.resolve_muted(&block.file, &block.node.body) };
        // `-backend-config` or the environment may give the rest.
        let mut contents = Contents { is_partial: true, ..Contents::of_block(block).titled(&title.name) };
        contents.items.retain(|(file, item)| {
            let Ident { name, span } = item.name();
            let Some(support) = language::backend_support(&title.name, Some(name)) else { return true };
            let known = schema.attribute(name);
            let advice = known.filter(|it| it.deprecated).map_or("", |it| &it.description);
            let what = format!("`{name}` in the `{}` backend", title.name);
            self.check_support(support, Code::UnknownArgument, file.location(*span), &what, advice);
            known.is_some()
        });
        self.note_body(&contents, BoundBody { schema: Some(schema.clone()), ..BoundBody::default() });
        let since = self.findings.len();
        let sorted = self.sort_items(&contents, &Rules::of_language(schema));
        self.findings[since..].iter_mut().for_each(allow_for_later_releases);
        for argument in &sorted.arguments {
            self.state_argument(argument, schema.attribute(&argument.node.name.name).map_or(&Type::Any, |it| &it.ty));
        }
        for nested in sorted.all_blocks() {
            self.state_body(nested, schema.block(&nested.node.kind.name).map(|it| &it.body), &nested.node.kind);
        }
        sorted.rest.iter().for_each(|(file, item)| self.resolve_item_muted(file, item));
        if title.name == "workspaces" {
            self.check_workspaces(&sorted);
        }
    }

    fn state_argument(&mut self, InFile { file, node }: &InFile<Attribute>, ty: &Type) {
        if !is_computed(&node.value) {
            self.with_constants(file, |evaluator| evaluator.constant(Subject::Named(&node.name.name), &node.value, ty));
            return;
        }
        let since = self.findings.len();
        self.resolve(file, &node.value);
        let is_early = |found: &Use| matches!(found.root.as_str(), "var" | "local" | "path" | "terraform" | "tofu");
        if self.findings.len() > since || self.is_for_opentofu() && free_uses(&node.value).iter().all(is_early) {
            return;
        }
        let location = file.location(node.value.span);
        let advice = "Leave it out, and give it to `init` with `-backend-config`.";
        let diagnostic = if free_uses(&node.value).iter().all(is_early) {
            let severity =
                if self.rules_out_opentofu(EVALUATING_OPENTOFU) { Severity::Warning } else { Severity::Hint };
            let summary = format!("Terraform allows only a constant for `{}`", node.name.name);
            Diagnostic::new(Code::ConstantRequired, severity, location, summary)
                .with_detail(format!("Its `init` will fail, though OpenTofu's accepts this. {advice}"))
        } else {
            let summary = format!("`{}` is needed before any resource or module is read", node.name.name);
            Diagnostic::error(Code::ConstantRequired, location, summary).with_detail(advice)
        };
        self.report(diagnostic);
    }

    fn check_workspaces(&mut self, workspaces: &Sorted) {
        let written = |name| workspaces.argument(name).map(|it| (&*it.file, &*it.node));
        let is_set = |(_, it): &(&SourceFile, &Attribute)| match &it.value.kind {
            ExprKind::String(text) => !text.is_empty(),
            ExprKind::Tuple(elements) => !elements.is_empty(),
            ExprKind::Object(entries) => !entries.is_empty(),
            _ => false,
        };
        if let Some((file, tags)) = written("tags").filter(|(_, it)| it.value.as_string().is_some()) {
            self.reject(
                Code::TypeMismatch,
                file,
                tags.value.span,
                "`tags` must be a list or a map, but this is a string",
            );
        } else if let Some((file, other)) = written("tags").or(written("prefix")).filter(is_set)
            && written("name").is_some_and(|name| is_set(&name))
        {
            let summary = format!("`workspaces` takes either `name` or `{}`", other.name.name);
            self.reject(Code::InvalidArgument, file, other.name.span, summary);
        }
    }

    /// Reports `what`, a noun phrase, unless the tool that the module is meant for has it.
    pub(super) fn check_support(&mut self, support: Support, code: Code, location: Location, what: &str, advice: &str) {
        let allowed = self.module.required_version();
        let version = |text| Version::parse(text).expect("the table's versions are valid");
        let (severity, summary) = match support.terraform {
            _ if support.opentofu && self.is_for_opentofu() => return,
            Releases::Before(end) if allowed.allows_from(&version(end)) => {
                let may_work = support.opentofu || allowed.starts_before(&version(end));
                let severity = if may_work { Severity::Warning } else { Severity::Error };
                (severity, format!("Terraform {end} and later have no {what}"))
            }
            Releases::From(start) if !allowed.allows_from(&version(start)) => {
                (Severity::Warning, format!("Terraform `{allowed}` has no {what}, which came with {start}"))
            }
            Releases::None if self.rules_out_opentofu(ANY_OPENTOFU) => {
                (Severity::Warning, format!("Only OpenTofu has {what}"))
            }
            _ if self.is_for_opentofu() => (Severity::Warning, format!("OpenTofu has no {what}")),
            _ => return,
        };
        self.report(Diagnostic::new(code, severity, location, summary).with_detail(advice));
    }

    fn is_for_opentofu(&self) -> bool {
        self.module.is_for_tofu() || self.inputs.lock.is_of_opentofu
    }

    /// Whether Terraform wrote the lock file, or `required_version` allows none of some versions of OpenTofu.
    fn rules_out_opentofu(&self, versions: &str) -> bool {
        let versions = Constraints::parse(versions).unwrap_or_default();
        self.inputs.lock.is_of_terraform || !Constraints::can_all_hold([&versions, &self.module.required_version()])
    }
}

/// Most releases add an argument to some backend, so only a near miss is an error. Mending a name may move the state.
fn allow_for_later_releases(finding: &mut Finding) {
    let Cause::UnknownItem { nearest, .. } = &finding.cause else { return };
    finding.rests_on_guess = true;
    if nearest.is_empty() {
        finding.diagnostic.severity = Severity::Warning;
        finding.diagnostic.detail = "Neither Terraform 1.15 nor OpenTofu 1.11 has it, so their `init` fails.".into();
    }
}
