//! Code that fits a provider's schema, and still fails or misbehaves in some of its versions.

use super::version;
use crate::schema::{Provider, Version};

#[derive(Debug)]
pub struct Defect {
    pub provider: &'static str,
    since: &'static str,
    /// Nothing if no version is known to mend it.
    fixed_in: Option<&'static str>,
    pub resource: &'static str,
    /// The arguments or blocks at fault, each with the blocks that lead to it.
    pub paths: &'static [&'static str],
    pub fault: Fault,
    pub source: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The argument is declared as a map of lists, which the plugin SDK cannot handle. The fix made it `key` and
    /// `value` blocks.
    MapOfLists,
    /// Validation fails if the argument is unknown then. `seen` says when that was observed.
    UnknownValue { seen: &'static str },
    /// The provider escapes every comma in a value before Helm reads it.
    EscapedCommas,
}

pub const DEFECTS: &[Defect] = &[
    Defect {
        provider: "eddycharly/kops",
        since: "0.0.0",
        fixed_in: Some("1.21.0-alpha.3"),
        resource: "kops_cluster",
        paths: &["external_policies", "containerd.registry_mirrors", "kube_dns.stub_domains"],
        fault: Fault::MapOfLists,
        source: "https://github.com/eddycharly/terraform-provider-kops/pull/287",
    },
    Defect {
        provider: "ytsaurus/ytsaurus",
        since: "0.0.0",
        fixed_in: None,
        resource: "ytsaurus_scheduler_pool",
        paths: &["acl"],
        fault: Fault::UnknownValue { seen: "September 2024" },
        source: "https://github.com/ytsaurus/terraform-provider-ytsaurus/blob/9830da4/internal/resource/schedulerpool/scheduler_pool_config_validator.go",
    },
    Defect {
        provider: "hashicorp/helm",
        since: "0.9.1",
        fixed_in: Some("0.10.2"),
        resource: "helm_release",
        paths: &["set", "set_sensitive", "set_string"],
        fault: Fault::EscapedCommas,
        source: "https://github.com/hashicorp/terraform-provider-helm/pull/310",
    },
];

impl Defect {
    pub fn since(&self) -> Version {
        version(self.since)
    }

    pub fn fixed_in(&self) -> Option<Version> {
        self.fixed_in.map(version)
    }

    /// Whether every version that the module can get has the defect.
    pub fn is_certain_in(&self, provider: &Provider) -> bool {
        let is_late_enough = self.since == "0.0.0" || provider.is_at_least(&self.since());
        is_late_enough && self.fixed_in().is_none_or(|fixed| provider.is_before(&fixed))
    }
}

impl Provider {
    /// Whether the lock file or the constraints rule out every earlier version.
    pub fn is_at_least(&self, version: &Version) -> bool {
        self.version.as_ref().map_or_else(|| !self.constraints.allows_before(version), |used| used >= version)
    }

    /// Whether the constraints name a major version before the one that the code is checked against.
    pub fn admits_older_major(&self) -> bool {
        self.standing.may_be_older_major
            || self.version.as_ref().is_some_and(|it| self.constraints.admits_major_before(it))
    }

    /// Whether the lock file or the constraints rule out this version and every later one.
    pub fn is_before(&self, version: &Version) -> bool {
        self.version.as_ref().map_or_else(|| !self.constraints.allows_from(version), |used| used < version)
    }
}
