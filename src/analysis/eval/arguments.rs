//! Checks the values of arguments against what their bodies want.

use super::{Evaluator, Failure, Fault};
use crate::analysis::program::{BoundArgument, Task, Wanted};
use crate::analysis::words::{Subject, deprecated};
use crate::analysis::written::Written;
use crate::analysis::{Binding, Finding, Interface};
use crate::diagnostic::{Code, Diagnostic};
use crate::schema::{AttributeSchema, BlockSchema, Drift, Provider, ProviderBody, ProviderSchema, Trust};
use crate::syntax::{Attribute, Name};
use crate::types::{Type, Value, convert};

impl Evaluator<'_> {
    pub(super) fn tasks(&mut self, tasks: &[Task]) {
        tasks.iter().for_each(|task| self.task(task));
    }

    pub(super) fn task(&mut self, task: &Task) {
        match task {
            Task::Argument(site, wanted) => self.argument(site, wanted),
            Task::Blocks(group) => self.blocks(group),
            Task::Inputs(child, sites) => self.inputs(child, sites),
            Task::PlanOnly(tasks) if self.speculates() => self.tasks(tasks),
            Task::OnApply(tasks) | Task::Rule(_, tasks) if self.written.is_none() && !self.is_exact() => {
                self.tasks(tasks)
            }
            Task::Enabled(site) if !self.is_exact() => self.argument(site, &Wanted::TypeOnceKnown(Type::Bool)),
            // An instance runs its rules apart from its body, and the rest not at all.
            Task::PlanOnly(_) | Task::OnApply(_) | Task::Rule(..) | Task::Enabled(_) | Task::Destination(_) => {}
            Task::Scope { slot, name, definition, scope } => {
                self.enter(*slot);
                let value =
                    self.bound.iter().find(|(bound, _)| bound == name).map_or(Value::ANY, |(_, value)| value.clone());
                if let Some(table) = self.table() {
                    table.bindings.push(Binding {
                        name: Name::new_static(name),
                        value,
                        definition: *definition,
                        scope: *scope,
                    });
                }
            }
        }
    }

    fn argument(&mut self, site: &BoundArgument, wanted: &Wanted) {
        self.enter(site.slot);
        self.begin_argument();
        let Attribute { name, value: expr, .. } = &*site.attribute;
        self.mention(&name.name);
        match wanted {
            Wanted::Anything | Wanted::Result => {
                let value = self.expr(expr);
                self.write_argument(&site.attribute, || value);
            }
            Wanted::Type(ty) | Wanted::TypeOnceKnown(ty) | Wanted::TypeInPlan(ty) => {
                self.want(expr, ty);
                let is_checked = |value: &Value| match wanted {
                    Wanted::TypeOnceKnown(_) => value.is_known(),
                    _ => matches!(wanted, Wanted::Type(_)),
                };
                if let Some(value) = self.attempt(expr).filter(|value| self.is_planning() || is_checked(value)) {
                    self.fits(Subject::Named(&name.name), expr, &value, ty);
                    if matches!(wanted, Wanted::Type(_)) {
                        self.write_argument(&site.attribute, || value);
                    }
                }
            }
            Wanted::Variable(ty) => drop(self.constant(Subject::Named(&name.name), expr, ty)),
            Wanted::Schema { body, owner, stored } => {
                if let Some(schema) = body.attribute(&name.name) {
                    self.want(expr, &schema.ty);
                    if let Some(value) = self.attempt(expr) {
                        self.demanding(owner.as_deref(), &name.name, |this| {
                            this.schema_argument(&site.attribute, &value, (body, schema), owner.as_deref(), *stored)
                        });
                        self.write_argument(&site.attribute, || convert(&value, &schema.ty).unwrap_or(Value::FAILED));
                    }
                }
            }
        }
    }

    /// Checks what a provider's schema demands, and grades the failures by how far that schema is trusted.
    pub(super) fn demanding(&mut self, owner: Option<&ProviderBody>, item: &Name, check: impl FnOnce(&mut Self)) {
        let since = self.reported();
        check(self);
        let Some(evidence) = &mut self.evidence else {
            return Finding::grade_demands(&mut self.findings, since, owner, Some(item));
        };
        for failure in evidence.failures.split_off(since) {
            let graded = Finding::from(failure.diagnostic).if_demanded_by(owner, Some(item));
            evidence.failures.extend(graded.map(|it| Failure { diagnostic: it.diagnostic, ..failure }));
        }
    }

    fn write_argument(&mut self, argument: &Attribute, value: impl FnOnce() -> Value) {
        if self.written.is_some() {
            self.write(&argument.name.name, Written::Argument(value(), self.at(argument.value.span)));
        }
    }

    fn schema_argument(
        &mut self,
        argument: &Attribute,
        value: &Value,
        (body, schema): (&BlockSchema, &AttributeSchema),
        owner: Option<&ProviderBody>,
        stored: bool,
    ) {
        let provider = owner.map(|owner| &*owner.provider);
        let Attribute { name, value: expr, .. } = argument;
        let on_name = |this: &Self, code: Code, predicate: &str| {
            Diagnostic::error(code, this.at(name.span), format!("`{}` {predicate}", name.name))
        };
        if value.is_null() && schema.required && provider.is_some() {
            self.fail(Fault::Value, |this| on_name(this, Code::MissingArgument, "is required, so it cannot be null"));
        } else if !value.is_null() && schema.is_read_only() {
            let finding = Finding::from(on_name(
                self,
                Code::ReadOnlyArgument,
                "is set by the provider, so it cannot be given a value",
            ));
            let takes_it = |other: &dyn ProviderSchema| {
                let body = owner.and_then(|owner| owner.find_in(other));
                body.is_some_and(|body| body.attribute(&name.name).is_some_and(|it| !it.is_read_only()))
            };
            self.findings.extend(finding.if_lacked_by(provider, &name.name, std::iter::empty(), &takes_it));
        } else if self.fits(Subject::Named(&name.name), expr, value, &schema.ty) && !value.is_null() {
            if stored && value.deep_marks().ephemeral && !schema.write_only && schema.nested.is_none() {
                let predicate = "is stored in the state, so it cannot take an ephemeral value";
                self.fail(Fault::Type, |this| on_name(this, Code::EphemeralValue, predicate));
            }
            if schema.deprecated && provider.is_none_or(Provider::tells_deprecations) {
                self.remark(|this| deprecated(this.at(name.span), &name.name, body.replacements_of(&name.name)));
            }
            let knows_members = |it: &Provider| it.trust != Trust::Partial && it.standing.drift != Some(Drift::Newer);
            if self.speculates() && provider.is_none_or(knows_members) {
                self.check_dropped(expr, Some(&value.ty), &schema.ty);
            }
        }
    }

    fn inputs(&mut self, child: &Interface, sites: &[BoundArgument]) {
        let given = sites.iter().filter_map(|site| {
            self.enter(site.slot);
            let name = &site.attribute.name.name;
            self.given(&site.attribute, &child.variables[name], &child.module.variables[name])
        });
        let given = given.collect();
        self.check_rules(&child.module, given);
    }
}
