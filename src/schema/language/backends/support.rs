//! The backends and their arguments that not every release of Terraform and OpenTofu has.

/// The releases of Terraform that have something.
#[derive(Clone, Copy)]
pub enum Releases {
    All,
    None,
    From(&'static str),
    Before(&'static str),
}

#[derive(Clone, Copy)]
pub struct Support {
    pub terraform: Releases,
    /// Whether its current release has it.
    pub opentofu: bool,
}

const fn both(terraform: Releases) -> Support {
    Support { terraform, opentofu: true }
}

const fn terraform_only(terraform: Releases) -> Support {
    Support { terraform, opentofu: false }
}

const OPENTOFU_ONLY: Support = both(Releases::None);
const GONE_BY_1_3: Support = terraform_only(Releases::Before("1.3"));

/// By backend, names with spaces between. Under no backend stand the backends themselves.
const DIFFERENCES: &[(&str, &str, Support)] = &[
    ("", "artifactory atlas azure etcd etcdv3 manta swift", GONE_BY_1_3),
    ("", "oci", terraform_only(Releases::From("1.12"))),
    // It is there for tests, so it is not offered.
    ("", "inmem", both(Releases::All)),
    (
        "s3",
        "role_arn session_name external_id assume_role_duration_seconds assume_role_policy assume_role_policy_arns \
         assume_role_tags assume_role_transitive_tag_keys",
        both(Releases::Before("1.10")),
    ),
    (
        "s3",
        "assume_role assume_role_with_web_identity endpoints allowed_account_ids forbidden_account_ids \
         shared_config_files shared_credentials_files custom_ca_bundle ec2_metadata_service_endpoint \
         ec2_metadata_service_endpoint_mode http_proxy https_proxy no_proxy retry_mode sts_region insecure \
         skip_requesting_account_id skip_s3_checksum use_dualstack_endpoint use_fips_endpoint use_path_style",
        both(Releases::From("1.6")),
    ),
    ("s3", "use_lockfile", both(Releases::From("1.10"))),
    ("s3", "use_legacy_workflow", terraform_only(Releases::Before("1.8"))),
    ("s3", "lock_table", GONE_BY_1_3),
    ("s3", "lock_tags state_tags", OPENTOFU_ONLY),
    ("azurerm", "arm_client_id arm_client_secret arm_subscription_id arm_tenant_id use_microsoft_graph", GONE_BY_1_3),
    (
        "azurerm",
        "client_certificate client_id_file_path client_secret_file_path use_aks_workload_identity use_cli",
        both(Releases::From("1.11")),
    ),
    ("azurerm", "ado_pipeline_service_connection_id lookup_blob_endpoint", terraform_only(Releases::From("1.11"))),
    ("azurerm", "timeout_seconds", OPENTOFU_ONLY),
    ("gcs", "path project region", GONE_BY_1_3),
    ("gcs", "universe_domain", OPENTOFU_ONLY),
    ("cos", "domain endpoint cam_role_name profile shared_credentials_dir", terraform_only(Releases::All)),
    ("http", "headers", OPENTOFU_ONLY),
    ("kubernetes", "proxy_url", terraform_only(Releases::All)),
    ("oss", "tablestore_instance_name", terraform_only(Releases::All)),
    ("pg", "table_name index_name", OPENTOFU_ONLY),
];

/// That of a backend, or of one of its arguments. Nothing where the schema says all.
pub fn backend_support(backend: &str, argument: Option<&str>) -> Option<Support> {
    let (owner, name) = argument.map_or(("", backend), |argument| (backend, argument));
    let row = DIFFERENCES.iter().find(|(it, names, _)| *it == owner && names.split(' ').any(|it| it == name));
    row.map(|(.., support)| *support)
}
