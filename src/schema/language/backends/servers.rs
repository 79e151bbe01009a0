//! The backends that keep the state in a file or on a server.

use super::*;

pub fn local() -> Builder {
    block("local", "Keeps the state in a file on this machine.").arguments([
        text("path", "The file. `terraform.tfstate` by default."),
        text("workspace_dir", "The folder for the states of other workspaces."),
    ])
}

pub fn remote() -> Builder {
    let workspaces = block("workspaces", "Which workspaces the configuration may use.")
        .arguments([text("name", "The one workspace."), text("prefix", "What the names of several start with.")]);
    block("remote", "Keeps the state and runs plans in a hosted service. The `cloud` block succeeds it.")
        .arguments([
            needed("organization", "The organisation that owns the workspaces."),
            text("hostname", "The service's host."),
            secret("token", "The token to log in with."),
        ])
        .blocks([workspaces.once()])
}

pub fn http() -> Builder {
    block("http", "Keeps the state at a URL.").arguments([
        needed("address", "The URL."),
        text("update_method", "The method that writes the state. `POST` by default."),
        text("lock_address", "The URL that locks it. Without one, it is not locked."),
        text("lock_method", "`LOCK` by default."),
        text("unlock_address", "The URL that unlocks it."),
        text("unlock_method", "`UNLOCK` by default."),
        text("username", "The user, for basic authentication."),
        secret("password", "That user's password."),
        pairs("headers", "More headers for each request. OpenTofu only."),
        flag("skip_cert_verification", "Skips the check of the server's certificate."),
        text("client_ca_certificate_pem", "The certificate authorities to trust."),
        text("client_certificate_pem", "The certificate to show to the server."),
        secret("client_private_key_pem", "That certificate's key."),
        number("retry_max", "How often a request is tried again."),
        number("retry_wait_min", "The fewest seconds between tries."),
        number("retry_wait_max", "The most seconds between tries."),
    ])
}

pub fn consul() -> Builder {
    block("consul", "Keeps the state in Consul's key/value store.").arguments([
        needed("path", "The state's key."),
        text("address", "The agent's host and port."),
        text("scheme", "`http` or `https`."),
        text("datacenter", "The datacenter, if not the agent's own."),
        secret("access_token", "An ACL token."),
        secret("http_auth", "`user:password`, for basic authentication."),
        flag("gzip", "Compresses the state."),
        flag("lock", "Whether to lock the state. True by default."),
        text("ca_file", "A file with the certificate authority to trust."),
        text("cert_file", "A file with the certificate to show to the agent."),
        text("key_file", "A file with that certificate's key."),
    ])
}

pub fn pg() -> Builder {
    block("pg", "Keeps the state in a PostgreSQL database.").arguments([
        secret("conn_str", "The connection string."),
        text("schema_name", "The schema that holds the table of states."),
        text("table_name", "That table. OpenTofu only."),
        text("index_name", "That table's index. OpenTofu only."),
        flag("skip_schema_creation", "Expects the schema to exist."),
        flag("skip_table_creation", "Expects the table to exist."),
        flag("skip_index_creation", "Expects the index to exist."),
    ])
}

pub fn kubernetes() -> Builder {
    let exec = block("exec", "A program that gives the credentials.").arguments([
        needed("api_version", "The version of `ExecCredential` that it answers in."),
        needed("command", "The program."),
        texts("args", "Its arguments."),
        pairs("env", "More environment variables for it."),
    ]);
    block("kubernetes", "Keeps the state in a Kubernetes secret.")
        .arguments([
            needed("secret_suffix", "What the secret's name ends with."),
            text("namespace", "The secret's namespace."),
            pairs("labels", "More labels for the secret and its lease."),
            flag("in_cluster_config", "Logs in as the service account of the pod that it runs in."),
            flag("load_config_file", "Reads a kubeconfig file."),
            text("config_path", "That file."),
            texts("config_paths", "Several such files."),
            text("config_context", "The context to use."),
            text("config_context_auth_info", "The user to use, in place of the context's."),
            text("config_context_cluster", "The cluster to use, in place of the context's."),
            text("host", "The URL of the API server."),
            text("proxy_url", "A proxy on the way to it. Terraform only."),
            text("username", "The user, for basic authentication."),
            secret("password", "That user's password."),
            secret("token", "A service account's token."),
            flag("insecure", "Skips the check of the server's certificate."),
            text("cluster_ca_certificate", "The certificate authority to trust."),
            text("client_certificate", "The certificate to show to the server."),
            secret("client_key", "That certificate's key."),
        ])
        .blocks([exec.once()])
}
