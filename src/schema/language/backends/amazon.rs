//! The `s3` backend.

use super::*;

pub fn s3() -> Builder {
    let role = block("assume_role", "A role to assume.").arguments([
        text("external_id", "The ID that the role's trust policy asks for."),
        text("source_identity", "Who assumes the role, for the logs. Terraform only."),
        pairs("tags", "Tags for the session."),
        texts("transitive_tag_keys", "The tags that later sessions inherit."),
    ]);
    let web_identity = block("assume_role_with_web_identity", "A role to assume with an OpenID Connect token.")
        .arguments([
            secret("web_identity_token", "The token."),
            text("web_identity_token_file", "A file that holds the token."),
        ]);
    let endpoints = block("endpoints", "URLs to use in place of those of AWS.").arguments([
        text("s3", "That of S3."),
        text("dynamodb", "That of DynamoDB."),
        text("iam", "That of IAM."),
        text("sso", "That of IAM Identity Center. Terraform only."),
        text("sts", "That of STS."),
    ]);
    block("s3", "Keeps the state in an Amazon S3 bucket, or in a store that speaks its protocol.")
        .arguments([
            needed("bucket", "The bucket's name."),
            needed("key", "The state's path in the bucket."),
            needed("region", "The bucket's region."),
            text("workspace_key_prefix", "What the keys of other workspaces start with. `env:` by default."),
            flag("use_lockfile", "Locks the state with a file beside it. From version 1.10."),
            text(
                "dynamodb_table",
                "A DynamoDB table to lock the state in. Terraform deprecates it for `use_lockfile`.",
            ),
            flag("encrypt", "Has S3 encrypt the state."),
            text("kms_key_id", "The ARN of the KMS key to encrypt it with."),
            secret("sse_customer_key", "Your own key to encrypt it with, in Base64."),
            text("acl", "The canned ACL of the state's object."),
            pairs("state_tags", "Tags for the state's object. OpenTofu only."),
            pairs("lock_tags", "Tags for the lock file. OpenTofu only."),
            text("profile", "A profile in the shared configuration and credentials files."),
            secret("access_key", "The ID of an access key."),
            secret("secret_key", "That key's secret."),
            secret("token", "The session token of temporary credentials."),
            texts("shared_config_files", "Where the shared configuration files are."),
            texts("shared_credentials_files", "Where the shared credentials files are."),
            texts("allowed_account_ids", "The only accounts that may be used."),
            texts("forbidden_account_ids", "Accounts that must not be used."),
            text("sts_region", "The region of STS, if it is another."),
            text("custom_ca_bundle", "A file of certificate authorities to trust."),
            flag("insecure", "Skips the check of the server's certificate."),
            text("http_proxy", "The proxy for HTTP."),
            text("https_proxy", "The proxy for HTTPS."),
            text("no_proxy", "The hosts that need no proxy, with commas between."),
            text("ec2_metadata_service_endpoint", "Where the instance metadata service is."),
            text("ec2_metadata_service_endpoint_mode", "`IPv4` or `IPv6`."),
            number("max_retries", "How often a request is tried again."),
            text("retry_mode", "`standard` or `adaptive`."),
            flag("skip_credentials_validation", "Does not try the credentials on STS."),
            flag("skip_metadata_api_check", "Does not ask the instance metadata service."),
            flag("skip_region_validation", "Takes a region that AWS does not have."),
            flag("skip_requesting_account_id", "Does not look up the account's ID."),
            flag("skip_s3_checksum", "Sends no checksum, which some other stores refuse."),
            flag("use_path_style", "Puts the bucket's name in the URL's path, and not in its host."),
            flag("use_dualstack_endpoint", "Uses the endpoints that also speak IPv6."),
            flag("use_fips_endpoint", "Uses the FIPS endpoints."),
            outdated(flag("force_path_style", "Write `use_path_style`.")),
            outdated(text("shared_credentials_file", "Write `shared_credentials_files`.")),
            outdated(text("endpoint", "Write `s3` in `endpoints`.")),
            outdated(text("dynamodb_endpoint", "Write `dynamodb` in `endpoints`.")),
            outdated(text("iam_endpoint", "Write `iam` in `endpoints`.")),
            outdated(text("sts_endpoint", "Write `sts` in `endpoints`.")),
            outdated(text("role_arn", "Write it in `assume_role`.")),
            outdated(text("session_name", "Write it in `assume_role`.")),
            outdated(text("external_id", "Write it in `assume_role`.")),
            outdated(number("assume_role_duration_seconds", "Write `duration` in `assume_role`.")),
            outdated(text("assume_role_policy", "Write `policy` in `assume_role`.")),
            outdated(texts("assume_role_policy_arns", "Write `policy_arns` in `assume_role`.")),
            outdated(pairs("assume_role_tags", "Write `tags` in `assume_role`.")),
            outdated(texts("assume_role_transitive_tag_keys", "Write `transitive_tag_keys` in `assume_role`.")),
        ])
        .arguments([role.arguments(session()), web_identity.arguments(session()), endpoints].map(Builder::object))
}

fn session() -> [AttributeSchema; 5] {
    [
        text("role_arn", "The role's ARN."),
        text("session_name", "A name for the session."),
        text("duration", "How long the session lasts, such as `1h`."),
        text("policy", "A policy, in JSON, that narrows the role's rights."),
        texts("policy_arns", "Managed policies that narrow them."),
    ]
}
