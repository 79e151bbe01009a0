//! A `pulumi stack export`, for the resources of a provider that is bridged from Terraform.

use serde::Deserialize;

use super::fit::{self, Dialect, snake_case};
use super::{Attributes, State, Verdict};
use crate::diagnostic::wording::counted;
use crate::diagnostic::{Code, Diagnostic};
use crate::schema::{Provider, ResourceKind};

#[derive(Deserialize)]
struct Export<'a> {
    #[serde(borrow)]
    deployment: Deployment<'a>,
}

#[derive(Deserialize)]
struct Deployment<'a> {
    #[serde(borrow)]
    resources: Option<Vec<Resource<'a>>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    urn: String,
    #[serde(rename = "type")]
    token: String,
    #[serde(borrow)]
    inputs: Option<Attributes<'a>>,
    #[serde(borrow)]
    outputs: Option<Attributes<'a>>,
}

const DETAIL: &str = "Pulumi hands the stored value to the new provider, which fails on it. \
    Correct or remove the attribute in the export, and load that with `pulumi stack import` before upgrading.";

pub fn check(state: &State, target: &Provider) -> Result<Verdict, String> {
    let export: Export<'_> = state.parse()?;
    let provider = target.address.name.as_str();
    let (mut diagnostics, mut checked, mut skipped) = (Vec::new(), 0, 0);
    for resource in export.deployment.resources.iter().flatten() {
        let Some(token) = resource.token.strip_prefix(package(provider)).and_then(|rest| rest.strip_prefix(':')) else {
            continue;
        };
        let mut names = terraform_names(provider, token).into_iter();
        let Some(schema) = names.find_map(|name| target.schema.as_ref()?.resource(ResourceKind::Managed, &name)) else {
            skipped += 1;
            continue;
        };
        checked += 1;
        let name = format!("{}::{}", resource.token, resource.urn.rsplit("::").next().unwrap_or_default());
        let Some(attributes) = resource.outputs.as_ref().or(resource.inputs.as_ref()) else { continue };
        for misfit in fit::misfits(state, attributes, &schema.body, Dialect::Pulumi) {
            let summary = misfit.summary(&name);
            diagnostics.push(Diagnostic::error(Code::StateMismatch, misfit.location, summary).with_detail(DETAIL));
        }
    }
    let skipped =
        if skipped > 0 { format!(", and skipped {skipped} with no plain Terraform name") } else { String::new() };
    let notes = vec![format!("Checked {} of {provider}{skipped}.", counted(checked, "stored resource"))];
    Ok(Verdict { diagnostics, notes })
}

fn package(provider: &str) -> &str {
    match provider {
        "azurerm" => "azure",
        "google" | "google-beta" => "gcp",
        same => same,
    }
}

/// The types that `module/name:Name` may plainly stand for.
fn terraform_names(provider: &str, token: &str) -> Vec<String> {
    /// The modules whose resources are named without them, as `aws:ec2/vpc:Vpc` is `aws_vpc`.
    const UNNAMED_MODULES: [&str; 3] = ["index", "ec2", "core"];
    let Some((module, rest)) = token.split_once('/') else { return Vec::new() };
    // A native provider's token, such as `core/v1:Service`, does not repeat the name.
    let Some((_, name)) = rest.split_once(':').filter(|(file, name)| file.eq_ignore_ascii_case(name)) else {
        return Vec::new();
    };
    let (prefix, name) = (provider.trim_end_matches("-beta"), snake_case(name));
    let mut names = vec![format!("{prefix}_{module}_{name}")];
    names.extend(UNNAMED_MODULES.contains(&module).then(|| format!("{prefix}_{name}")));
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_names_are_mapped() {
        assert_eq!(terraform_names("aws", "s3/bucketPolicy:BucketPolicy"), ["aws_s3_bucket_policy"]);
        assert_eq!(terraform_names("aws", "ec2/instance:Instance"), ["aws_ec2_instance", "aws_instance"]);
        assert_eq!(terraform_names("aws", "rds/instance:Instance"), ["aws_rds_instance"]);
        assert!(terraform_names("kubernetes", "core/v1:Service").is_empty());
    }
}
