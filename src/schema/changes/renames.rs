//! The mechanical renames in the providers' upgrade guides. A test checks each against the provider's real schema.

use super::Conversion::{self, Chosen, Listed, Manual, Negated, Same};
use super::{Release, Rename};
use crate::schema::ResourceKind;

const fn resource(ty: &'static str, old: &'static str, new: &'static str, conversion: Conversion) -> Rename {
    Rename { owner: Some((ResourceKind::Managed, ty)), old, new, conversion, is_reused: false }
}

const fn data(ty: &'static str, old: &'static str, new: &'static str, conversion: Conversion) -> Rename {
    Rename { owner: Some((ResourceKind::Data, ty)), old, new, conversion, is_reused: false }
}

const fn provider(old: &'static str, new: &'static str, conversion: Conversion) -> Rename {
    Rename { owner: None, old, new, conversion, is_reused: false }
}

const AUDIENCE: Conversion = Chosen { when_true: "AzureADMultipleOrgs", when_false: Some("AzureADMyOrg") };
const ENABLED: Conversion = Chosen { when_true: "Enabled", when_false: Some("Disabled") };
const DISABLED: Conversion = Chosen { when_true: "Disabled", when_false: Some("Enabled") };
const SCOPES: Conversion = Manual("Each scope now needs a UUID as its `id`, and `is_enabled` is `enabled`.");
const APPLICATION_ID: Conversion =
    Manual("It takes the application's `id`, `/applications/<object ID>`, not its `object_id`.");
const CONFLICTS: Conversion = Manual("Set `resolve_conflicts_on_create` too: the old argument served both.");
const LOG_GROUP: Conversion = Manual("It takes the log group's ARN, not its name.");

// One rename to a line reads as a table.
#[rustfmt::skip]
pub const RELEASES: &[Release] = &[
    Release {
        provider: "hashicorp/azuread",
        version: "2.0.0",
        source: "https://github.com/hashicorp/terraform-provider-azuread/blob/main/docs/guides/microsoft-graph.md",
        renames: &[
            resource("azuread_application", "name", "display_name", Same),
            Rename { is_reused: true, ..resource("azuread_application", "public_client", "fallback_public_client_enabled", Same) },
            resource("azuread_application", "app_role.is_enabled", "enabled", Same),
            resource("azuread_application", "available_to_other_tenants", "sign_in_audience", AUDIENCE),
            resource("azuread_application", "homepage", "web.homepage_url", Same),
            resource("azuread_application", "logout_url", "web.logout_url", Same),
            resource("azuread_application", "reply_urls", "web.redirect_uris", Same),
            resource("azuread_application", "oauth2_allow_implicit_flow", "web.implicit_grant.access_token_issuance_enabled", Same),
            resource("azuread_application", "oauth2_permissions", "api.oauth2_permission_scope", SCOPES),
            resource("azuread_application_password", "description", "display_name", Same),
            resource("azuread_group", "name", "display_name", Same),
            resource("azuread_service_principal_password", "description", "display_name", Same),
            resource("azuread_user", "immutable_id", "onpremises_immutable_id", Same),
            resource("azuread_user", "physical_delivery_office_name", "office_location", Same),
            resource("azuread_user", "mobile", "mobile_phone", Same),
            data("azuread_application", "name", "display_name", Same),
            data("azuread_application", "app_roles.is_enabled", "enabled", Same),
            data("azuread_application", "available_to_other_tenants", "sign_in_audience", AUDIENCE),
            data("azuread_application", "homepage", "web.homepage_url", Same),
            data("azuread_application", "logout_url", "web.logout_url", Same),
            data("azuread_application", "reply_urls", "web.redirect_uris", Same),
            data("azuread_group", "name", "display_name", Same),
            data("azuread_groups", "names", "display_names", Same),
            data("azuread_user", "immutable_id", "onpremises_immutable_id", Same),
            data("azuread_user", "physical_delivery_office_name", "office_location", Same),
            data("azuread_user", "mobile", "mobile_phone", Same),
            data("azuread_users", "users.immutable_id", "onpremises_immutable_id", Same),
        ],
    },
    Release {
        provider: "hashicorp/azuread",
        version: "3.0.0",
        source: "https://github.com/hashicorp/terraform-provider-azuread/blob/main/docs/guides/3.0-upgrade-guide.md",
        renames: &[
            resource("azuread_application", "application_id", "client_id", Same),
            resource("azuread_application_certificate", "application_object_id", "application_id", APPLICATION_ID),
            resource("azuread_application_federated_identity_credential", "application_object_id", "application_id", APPLICATION_ID),
            resource("azuread_application_password", "application_object_id", "application_id", APPLICATION_ID),
            resource("azuread_application_pre_authorized", "application_object_id", "application_id", APPLICATION_ID),
            resource("azuread_application_pre_authorized", "authorized_app_id", "authorized_client_id", Same),
            resource("azuread_directory_role_assignment", "app_scope_object_id", "app_scope_id", Same),
            resource("azuread_service_principal", "application_id", "client_id", Same),
            data("azuread_application", "application_id", "client_id", Same),
            data("azuread_service_principal", "application_id", "client_id", Same),
            data("azuread_service_principals", "application_ids", "client_ids", Same),
            data("azuread_service_principals", "service_principals.application_id", "client_id", Same),
        ],
    },
    Release {
        provider: "hashicorp/azurerm",
        version: "4.0.0",
        source: "https://github.com/hashicorp/terraform-provider-azurerm/blob/main/website/docs/guides/4.0-upgrade-guide.html.markdown",
        renames: &[
            resource("azurerm_analysis_services_server", "enable_power_bi_service", "power_bi_service_enabled", Same),
            resource("azurerm_cdn_frontdoor_origin", "health_probes_enabled", "enabled", Same),
            resource("azurerm_container_app_job", "secrets", "secret", Same),
            resource("azurerm_container_app_job", "registries", "registry", Same),
            resource("azurerm_cosmosdb_account", "enable_multiple_write_locations", "multiple_write_locations_enabled", Same),
            resource("azurerm_cosmosdb_account", "enable_free_tier", "free_tier_enabled", Same),
            resource("azurerm_cosmosdb_account", "enable_automatic_failover", "automatic_failover_enabled", Same),
            resource("azurerm_cosmosdb_sql_container", "partition_key_path", "partition_key_paths", Listed),
            resource("azurerm_kubernetes_cluster", "api_server_authorized_ip_ranges", "api_server_access_profile.authorized_ip_ranges", Same),
            resource("azurerm_kubernetes_cluster", "automatic_channel_upgrade", "automatic_upgrade_channel", Same),
            resource("azurerm_kubernetes_cluster", "node_os_channel_upgrade", "node_os_upgrade_channel", Same),
            resource("azurerm_kubernetes_cluster", "default_node_pool.enable_auto_scaling", "auto_scaling_enabled", Same),
            resource("azurerm_kubernetes_cluster", "default_node_pool.enable_node_public_ip", "node_public_ip_enabled", Same),
            resource("azurerm_kubernetes_cluster", "default_node_pool.enable_host_encryption", "host_encryption_enabled", Same),
            resource("azurerm_kubernetes_cluster", "network_profile.ebpf_data_plane", "network_data_plane", Same),
            resource("azurerm_kubernetes_cluster", "web_app_routing.dns_zone_id", "dns_zone_ids", Listed),
            resource("azurerm_kubernetes_cluster_node_pool", "enable_auto_scaling", "auto_scaling_enabled", Same),
            resource("azurerm_kubernetes_cluster_node_pool", "enable_node_public_ip", "node_public_ip_enabled", Same),
            resource("azurerm_kubernetes_cluster_node_pool", "enable_host_encryption", "host_encryption_enabled", Same),
            resource("azurerm_linux_virtual_machine_scale_set", "terminate_notification", "termination_notification", Same),
            resource("azurerm_network_interface", "enable_accelerated_networking", "accelerated_networking_enabled", Same),
            resource("azurerm_network_interface", "enable_ip_forwarding", "ip_forwarding_enabled", Same),
            resource("azurerm_route_table", "disable_bgp_route_propagation", "bgp_route_propagation_enabled", Negated),
            resource("azurerm_servicebus_queue", "enable_batched_operations", "batched_operations_enabled", Same),
            resource("azurerm_servicebus_queue", "enable_express", "express_enabled", Same),
            resource("azurerm_servicebus_queue", "enable_partitioning", "partitioning_enabled", Same),
            resource("azurerm_servicebus_subscription", "enable_batched_operations", "batched_operations_enabled", Same),
            resource("azurerm_servicebus_topic", "enable_batched_operations", "batched_operations_enabled", Same),
            resource("azurerm_servicebus_topic", "enable_express", "express_enabled", Same),
            resource("azurerm_servicebus_topic", "enable_partitioning", "partitioning_enabled", Same),
            resource("azurerm_subnet", "private_endpoint_network_policies_enabled", "private_endpoint_network_policies", ENABLED),
            resource("azurerm_subnet", "enforce_private_link_endpoint_network_policies", "private_endpoint_network_policies", DISABLED),
            resource("azurerm_subnet", "enforce_private_link_service_network_policies", "private_link_service_network_policies_enabled", Negated),
            resource("azurerm_windows_virtual_machine_scale_set", "terminate_notification", "termination_notification", Same),
            data("azurerm_cosmosdb_account", "enable_multiple_write_locations", "multiple_write_locations_enabled", Same),
            data("azurerm_cosmosdb_account", "enable_free_tier", "free_tier_enabled", Same),
            data("azurerm_cosmosdb_account", "enable_automatic_failover", "automatic_failover_enabled", Same),
            data("azurerm_kubernetes_cluster", "agent_pool_profile.enable_auto_scaling", "auto_scaling_enabled", Same),
            data("azurerm_kubernetes_cluster", "agent_pool_profile.enable_node_public_ip", "node_public_ip_enabled", Same),
            data("azurerm_kubernetes_cluster_node_pool", "enable_auto_scaling", "auto_scaling_enabled", Same),
            data("azurerm_kubernetes_cluster_node_pool", "enable_node_public_ip", "node_public_ip_enabled", Same),
        ],
    },
    Release {
        provider: "hashicorp/azurerm",
        version: "4.0.0",
        source: "https://github.com/hashicorp/terraform-provider-azurerm/pull/26740",
        renames: &[
            resource("azurerm_storage_account", "enable_https_traffic_only", "https_traffic_only_enabled", Same),
            data("azurerm_storage_account", "enable_https_traffic_only", "https_traffic_only_enabled", Same),
        ],
    },
    Release {
        provider: "hashicorp/azurerm",
        version: "4.0.0",
        source: "https://github.com/hashicorp/terraform-provider-azurerm/issues/26943",
        renames: &[
            resource("azurerm_redis_cache", "enable_non_ssl_port", "non_ssl_port_enabled", Same),
        ],
    },
    Release {
        provider: "hashicorp/aws",
        version: "5.0.0",
        source: "https://github.com/hashicorp/terraform-provider-aws/blob/main/website/docs/guides/version-5-upgrade.html.markdown",
        renames: &[
            provider("s3_force_path_style", "s3_use_path_style", Same),
            provider("shared_credentials_file", "shared_credentials_files", Listed),
            resource("aws_autoscaling_attachment", "alb_target_group_arn", "lb_target_group_arn", Same),
            resource("aws_db_instance", "name", "db_name", Same),
            resource("aws_elasticache_replication_group", "availability_zones", "preferred_cache_cluster_azs", Same),
            resource("aws_elasticache_replication_group", "number_cache_clusters", "num_cache_clusters", Same),
            resource("aws_elasticache_replication_group", "replication_group_description", "description", Same),
            data("aws_elasticache_replication_group", "number_cache_clusters", "num_cache_clusters", Same),
            data("aws_elasticache_replication_group", "replication_group_description", "description", Same),
            data("aws_iam_policy_document", "source_json", "source_policy_documents", Listed),
            data("aws_iam_policy_document", "override_json", "override_policy_documents", Listed),
        ],
    },
    Release {
        provider: "hashicorp/aws",
        version: "6.0.0",
        source: "https://github.com/hashicorp/terraform-provider-aws/blob/main/website/docs/guides/version-6-upgrade.html.markdown",
        renames: &[
            resource("aws_batch_compute_environment", "compute_environment_name", "name", Same),
            resource("aws_batch_compute_environment", "compute_environment_name_prefix", "name_prefix", Same),
            resource("aws_dx_gateway_association", "vpn_gateway_id", "associated_gateway_id", Same),
            resource("aws_eip", "vpc", "domain", Chosen { when_true: "vpc", when_false: None }),
            resource("aws_eks_addon", "resolve_conflicts", "resolve_conflicts_on_update", CONFLICTS),
            resource("aws_flow_log", "log_group_name", "log_destination", LOG_GROUP),
            resource("aws_instance", "cpu_core_count", "cpu_options.core_count", Same),
            resource("aws_instance", "cpu_threads_per_core", "cpu_options.threads_per_core", Same),
            data("aws_batch_compute_environment", "compute_environment_name", "name", Same),
            data("aws_region", "name", "region", Same),
        ],
    },
    Release {
        provider: "hashicorp/helm",
        version: "3.0.0",
        source: "https://github.com/hashicorp/terraform-provider-helm/blob/main/docs/guides/v3-upgrade-guide.md",
        renames: &[
            provider("registry", "registries", Same),
        ],
    },
];
