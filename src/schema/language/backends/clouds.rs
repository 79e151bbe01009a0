//! The backends of the other clouds' object stores.

use super::*;

pub fn azurerm() -> Builder {
    block("azurerm", "Keeps the state in a blob of an Azure storage account.").arguments([
        needed("storage_account_name", "The storage account."),
        needed("container_name", "The container in it."),
        needed("key", "The blob's name."),
        text("resource_group_name", "The account's resource group, where its keys must be looked up."),
        text("subscription_id", "The account's subscription."),
        text("tenant_id", "The Entra ID tenant."),
        text("environment", "The cloud: `public`, the default, `china` or `usgovernment`."),
        text("metadata_host", "The host that describes another cloud."),
        flag("snapshot", "Takes a snapshot of the blob before each change."),
        flag("lookup_blob_endpoint", "Asks Azure where the account's blobs are served. Terraform only."),
        number("timeout_seconds", "How long a request may take. OpenTofu only."),
        flag("use_azuread_auth", "Reaches the blob with an Entra ID identity, and not with the account's key."),
        secret("access_key", "A key of the storage account."),
        secret("sas_token", "A shared access signature."),
        text("client_id", "The application's or the managed identity's ID."),
        text("client_id_file_path", "A file that holds that ID."),
        secret("client_secret", "The application's secret."),
        text("client_secret_file_path", "A file that holds that secret."),
        secret("client_certificate", "The application's PKCS#12 certificate, in Base64."),
        text("client_certificate_path", "A file that holds that certificate."),
        secret("client_certificate_password", "The certificate's password."),
        flag("use_cli", "Logs in as the Azure CLI has."),
        flag("use_msi", "Logs in as a managed identity."),
        text("msi_endpoint", "Where managed identities get their tokens."),
        flag("use_aks_workload_identity", "Logs in as the identity of an AKS workload."),
        flag("use_oidc", "Logs in with an OpenID Connect token."),
        secret("oidc_token", "That token."),
        text("oidc_token_file_path", "A file that holds that token."),
        text("oidc_request_url", "Where to ask for that token."),
        secret("oidc_request_token", "The bearer token to ask with."),
        text(
            "ado_pipeline_service_connection_id",
            "The Azure DevOps service connection that gives that token. Terraform only.",
        ),
        outdated(text("endpoint", "Write `metadata_host`.")),
    ])
}

pub fn gcs() -> Builder {
    block("gcs", "Keeps the state in a Google Cloud Storage bucket.").arguments([
        needed("bucket", "The bucket's name."),
        text("prefix", "The folder in it, which holds one state for each workspace."),
        secret("credentials", "A service account's key in JSON, or the path of one."),
        secret("access_token", "An OAuth 2.0 token."),
        text("impersonate_service_account", "A service account to act as."),
        texts("impersonate_service_account_delegates", "The chain of accounts that leads to that one."),
        secret("encryption_key", "Your own key to encrypt the state with, in Base64."),
        text("kms_encryption_key", "The Cloud KMS key to encrypt it with."),
        text("storage_custom_endpoint", "Another URL for the storage API."),
        text("universe_domain", "The domain of another Google cloud. OpenTofu only."),
    ])
}

pub fn oci() -> Builder {
    block("oci", "Keeps the state in an Oracle Cloud Object Storage bucket. Terraform only.").arguments([
        needed("bucket", "The bucket's name."),
        needed("namespace", "The bucket's namespace."),
        text("key", "The state's path in the bucket."),
        text("workspace_key_prefix", "What the keys of other workspaces start with."),
        text("region", "The bucket's region."),
        text("auth", "How to log in, such as `APIKey` or `InstancePrincipal`."),
        text("config_file_profile", "A profile in the OCI configuration file."),
        text("tenancy_ocid", "The tenancy."),
        text("user_ocid", "The user."),
        text("fingerprint", "The fingerprint of the user's API key."),
        secret("private_key", "That key's text."),
        text("private_key_path", "A file that holds that key."),
        secret("private_key_password", "That key's password."),
        text("kms_key_id", "The Vault key to encrypt the state with."),
        secret("sse_customer_key", "Your own key to encrypt it with, in Base64."),
        text("sse_customer_key_sha256", "That key's SHA-256 hash, in Base64."),
        text("sse_customer_algorithm", "That key's algorithm."),
    ])
}

pub fn cos() -> Builder {
    let role = block("assume_role", "A role to assume.").arguments([
        text("role_arn", "The role's ARN."),
        text("session_name", "A name for the session."),
        number("session_duration", "How many seconds the session lasts."),
        text("policy", "A policy that narrows the role's rights."),
        text("external_id", "The ID that the role asks for. Terraform only."),
    ]);
    block("cos", "Keeps the state in a Tencent Cloud Object Storage bucket.")
        .arguments([
            needed("bucket", "The bucket's name."),
            needed("region", "The bucket's region."),
            text("prefix", "The folder in the bucket."),
            text("key", "The state's name in that folder."),
            flag("encrypt", "Has the store encrypt the state."),
            text("acl", "`private`, the default, or `public-read`."),
            flag("accelerate", "Uses global acceleration."),
            secret("secret_id", "The ID of an API key."),
            secret("secret_key", "That key's secret."),
            secret("security_token", "The token of temporary credentials."),
            text("profile", "A profile among the shared credentials. Terraform only."),
            text("shared_credentials_dir", "The folder of the shared credentials. Terraform only."),
            text("cam_role_name", "The instance role to log in as. Terraform only."),
            text("domain", "The root domain of the API. Terraform only."),
            text("endpoint", "Another URL for the store. Terraform only."),
        ])
        .blocks([role.once()])
}

pub fn oss() -> Builder {
    let role = block("assume_role", "The older form of the `assume_role_` arguments.").arguments([
        text("role_arn", "The role's ARN."),
        text("session_name", "A name for the session."),
        number("session_expiration", "How many seconds the session lasts."),
        text("policy", "A policy that narrows the role's rights."),
    ]);
    block("oss", "Keeps the state in an Alibaba Cloud Object Storage bucket.")
        .arguments([
            needed("bucket", "The bucket's name."),
            text("prefix", "The folder in the bucket."),
            text("key", "The state's name in that folder."),
            text("region", "The bucket's region."),
            text("endpoint", "Another URL for the store."),
            flag("encrypt", "Has the store encrypt the state."),
            text("acl", "The ACL of the state's object."),
            text("tablestore_endpoint", "The Tablestore that holds locks."),
            text("tablestore_instance_name", "That Tablestore's instance. Terraform only."),
            text("tablestore_table", "The table of locks."),
            secret("access_key", "The ID of an access key."),
            secret("secret_key", "That key's secret."),
            secret("security_token", "The token of temporary credentials."),
            text("ecs_role_name", "The instance role to log in as."),
            text("profile", "A profile in the shared credentials file."),
            text("shared_credentials_file", "Where that file is."),
            text("sts_endpoint", "Another URL for STS."),
            text("assume_role_role_arn", "A role to assume."),
            text("assume_role_session_name", "A name for its session."),
            text("assume_role_policy", "A policy that narrows its rights."),
            number("assume_role_session_expiration", "How many seconds its session lasts."),
        ])
        .blocks([role.once()])
}
