//! Provisioners and their connections.

use std::sync::Arc;

use super::build::*;
use crate::schema::{BlockSchema, NestedBlock};
use crate::types::Type;

pub fn provisioner() -> NestedBlock {
    block("provisioner", "Runs a command or copies a file when the resource is created or destroyed.")
        .labels(&["type"])
        .arguments([
            optional("when", Type::Any, "`create`, the default, or `destroy`."),
            optional("on_failure", Type::Any, "`fail`, the default, or `continue`."),
        ])
        .blocks([connection()])
        .repeated()
}

pub fn built_in() -> Arc<BlockSchema> {
    let file = block("file", "Copies a file or a folder to the remote machine.").arguments([
        optional("source", Type::String, "The local path to copy."),
        optional("content", Type::String, "The text to write, in place of a `source`."),
        required("destination", Type::String, "The remote path."),
    ]);
    let local = block("local-exec", "Runs a command on the machine that runs Terraform.").arguments([
        required("command", Type::String, "The command."),
        optional("interpreter", strings(), "The program and arguments that are given the command."),
        optional("working_dir", Type::String, "The folder to run it in."),
        optional("environment", Type::map(Type::String), "More environment variables."),
        optional("quiet", Type::Bool, "Does not print the command."),
    ]);
    let remote = block("remote-exec", "Runs commands on the remote machine.").arguments([
        optional("inline", strings(), "The commands."),
        optional("script", Type::String, "A local script to copy and run."),
        optional("scripts", strings(), "Local scripts to copy and run, in order."),
    ]);
    block("provisioners", "").blocks([file.once(), local.once(), remote.once()]).body()
}

pub fn connection() -> NestedBlock {
    let texts = [
        ("type", "`ssh`, the default, or `winrm`."),
        ("host", "The address of the machine."),
        ("user", "The user to log in as."),
        ("password", "The user's password."),
        ("timeout", "How long to wait for the machine, such as `5m`."),
        ("script_path", "Where scripts are put on the machine."),
        ("target_platform", "`unix`, the default, or `windows`."),
        ("private_key", "The text of an SSH key."),
        ("certificate", "The text of a signed certificate for the key."),
        ("host_key", "The machine's public key, or that of the authority that signed it."),
        ("agent_identity", "The identity to take from the SSH agent."),
        ("proxy_scheme", "`http`, `https` or `socks5`."),
        ("proxy_host", "The address of a proxy."),
        ("proxy_user_name", "The user name for the proxy."),
        ("proxy_user_password", "The password for the proxy."),
        ("bastion_host", "The address of a machine to connect through."),
        ("bastion_host_key", "The bastion's public key."),
        ("bastion_user", "The user on the bastion."),
        ("bastion_password", "That user's password."),
        ("bastion_private_key", "The text of an SSH key for the bastion."),
        ("bastion_certificate", "The text of a signed certificate for that key."),
        ("cacert", "The certificate authority for WinRM."),
    ];
    block("connection", "How provisioners reach the remote machine.")
        .arguments(texts.map(|(name, description)| optional(name, Type::String, description)))
        .arguments([
            optional("port", Type::Number, "The port of the machine."),
            optional("proxy_port", Type::Number, "The port of the proxy."),
            optional("bastion_port", Type::Number, "The port of the bastion."),
            optional("agent", Type::Bool, "Whether to use the SSH agent."),
            optional("https", Type::Bool, "Whether WinRM uses HTTPS."),
            optional("insecure", Type::Bool, "Skips the check of WinRM's certificate."),
            optional("use_ntlm", Type::Bool, "Whether WinRM authenticates with NTLM."),
        ])
        .once()
}
