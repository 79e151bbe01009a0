//! What each property means in the language's own blocks.

/// A kind of body.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BodyKind {
    Config,
    Terraform,
    Language,
    Cloud,
    RequiredProviders,
    Variable,
    Output,
    Module,
    Provider,
    Resource,
    /// A data source or an ephemeral resource.
    Data,
    Action,
    Lifecycle,
    ActionTrigger,
    Provisioner,
    Dynamic,
    Check,
    /// `moved`, `import` or `removed`.
    Refactoring,
    Test,
    Run,
    PlanOptions,
    Mock,
    /// A body that a provider defines.
    Nested,
    Templates,
    Literals,
    /// A body whose properties cannot be told apart without running OpenTofu's plugins.
    Opaque,
}

/// How the strings in an argument's value are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strings {
    Literal,
    Template,
    /// As an expression with no `${}` round it: a reference, a keyword or a type.
    Bare,
    /// Literal, except for `configuration_aliases`.
    Requirement,
}

pub(super) enum Property {
    Argument(Strings),
    /// With this many labels.
    Block(usize, BodyKind),
}

impl BodyKind {
    pub fn property(self, name: &str) -> Property {
        use BodyKind::*;
        use Property::{Argument, Block};
        match (self, name) {
            (Config, "terraform") => Block(0, Terraform),
            (Config, "language") => Block(0, Language),
            (Config, "locals") => Block(0, Templates),
            (Config | Test, "variable") => Block(1, Variable),
            (Config, "output") => Block(1, Output),
            (Config, "module") => Block(1, Module),
            (Config | Test, "provider") => Block(1, Provider),
            (Config, "resource") => Block(2, Resource),
            (Config, "data" | "ephemeral") | (Check, "data") => Block(2, Data),
            (Config, "action") => Block(2, Action),
            (Config, "check") => Block(1, Check),
            (Config, "moved" | "import" | "removed") => Block(0, Refactoring),

            (Terraform, "required_providers") => Block(0, RequiredProviders),
            (Terraform, "backend" | "provider_meta") => Block(1, Literals),
            (Terraform, "cloud") => Block(0, Cloud),
            (Terraform, "state_store") => Block(1, Opaque),
            (Terraform, "encryption") => Block(0, Opaque),
            (Cloud, "workspaces") | (Language, "compatible_with") => Block(0, Literals),
            (RequiredProviders, _) => Argument(Strings::Requirement),

            (Variable, "validation")
            | (Output | Lifecycle, "precondition" | "postcondition")
            | (Check | Run, "assert")
            | (Resource | Provisioner | Refactoring, "connection")
            | (Module, "_")
            | (Test | Run, "variables")
            | (Test, "test")
            | (Run, "module") => Block(0, Templates),
            (Resource | Data | Module | Refactoring, "lifecycle") => Block(0, Lifecycle),
            (Resource | Refactoring, "provisioner") => Block(1, Provisioner),
            (Resource | Data | Provider | Provisioner | Nested, "dynamic") => Block(1, Dynamic),
            (Resource | Data | Provider | Provisioner, "_") | (Dynamic, "content") | (Action, "config") => {
                Block(0, Nested)
            }
            (Lifecycle, "action_trigger") => Block(0, ActionTrigger),

            (Test, "run") => Block(1, Run),
            (Run, "plan_options") => Block(0, PlanOptions),
            (Test, "mock_provider") | (Mock, "mock_resource" | "mock_data") => Block(1, Mock),
            (Test | Run | Mock, "override_resource" | "override_data" | "override_module") => Block(0, Mock),

            (Terraform, "experiments" | "language")
            | (Language, "edition" | "experiments")
            | (Variable | Output, "type")
            | (Resource | Data | Module | Output, "depends_on")
            | (Resource | Data | Action | Refactoring, "provider")
            | (Module | Run, "providers")
            | (Lifecycle, "ignore_changes" | "replace_triggered_by")
            | (ActionTrigger, "events" | "actions")
            | (Provisioner, "when" | "on_failure")
            | (Dynamic, "iterator")
            | (Refactoring, "from" | "to")
            | (Run, "command" | "expect_failures")
            | (PlanOptions, "mode" | "replace" | "target")
            | (Mock, "target" | "override_during") => Argument(Strings::Bare),

            (Config | Test | Terraform | Cloud | Variable | Literals, _)
            | (Output, "description" | "deprecated")
            | (Provider, "alias" | "version") => Argument(Strings::Literal),
            _ => Argument(Strings::Template),
        }
    }

    /// Whether an argument here may turn out to be a provider's block, which may be repeated.
    pub fn has_provider_blocks(self) -> bool {
        matches!(self, Self::Provider | Self::Resource | Self::Data | Self::Nested)
    }
}
