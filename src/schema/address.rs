//! Provider source addresses.

use crate::syntax::Name;

const DEFAULT_NAMESPACE: &str = "hashicorp";
/// What Terraform 0.12 wrote in place of a namespace.
const LEGACY_NAMESPACE: &str = "-";

/// In lower case. The Terraform and OpenTofu registries name the same provider, so neither has a `host`.
/// `Display` writes it as in `required_providers`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderAddress {
    pub host: Option<Name>,
    pub namespace: Name,
    pub name: Name,
}

impl ProviderAddress {
    /// Those of Terraform and of OpenTofu.
    pub const PUBLIC_REGISTRIES: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];

    /// Accepts what Terraform accepts as a `source`. The error is a sentence.
    pub fn parse(source: &str) -> Result<Self, String> {
        let source = source.to_lowercase();
        let parts: Vec<&str> = source.split('/').collect();
        let (host, namespace, name) = match parts[..] {
            [name] if !name.is_empty() => (None, DEFAULT_NAMESPACE, name),
            [namespace, name] if !parts.contains(&"") => (None, namespace, name),
            [host, namespace, name] if !parts.contains(&"") => (parse_host(host)?, namespace, name),
            _ => return Err("A provider's source is `namespace/name` or `host/namespace/name`.".to_owned()),
        };
        let namespace = if namespace == LEGACY_NAMESPACE && host.is_none() { DEFAULT_NAMESPACE } else { namespace };
        check_part("namespace", namespace)?;
        check_part("name", name)?;
        let prefix = ["terraform-provider-", "terraform-"].into_iter().find(|prefix| name.starts_with(prefix));
        match prefix {
            Some(prefix) if parts.len() > 1 => Err(format!("A provider's name is written without `{prefix}`.")),
            _ => Ok(Self { host, namespace: namespace.into(), name: name.into() }),
        }
    }

    /// The provider that a local name means when `required_providers` gives no source for it.
    pub fn implied(local_name: &str) -> Self {
        let name = Name::from(local_name.to_lowercase());
        match name.as_str() {
            "terraform" => Self { host: Some("terraform.io".into()), namespace: "builtin".into(), name },
            _ => Self { host: None, namespace: DEFAULT_NAMESPACE.into(), name },
        }
    }

    /// The providers that are released together with it, itself first.
    pub fn family(&self) -> Vec<Self> {
        let twin = match self.name.as_str() {
            "google" => Some("google-beta"),
            "google-beta" => Some("google"),
            _ => None,
        };
        [self.clone()].into_iter().chain(twin.filter(|_| self.is_implied()).map(Self::implied)).collect()
    }

    /// With its host, as Terraform gives it to a provider.
    pub fn in_full(&self) -> String {
        format!("{}/{}/{}", self.host.as_deref().unwrap_or(Self::PUBLIC_REGISTRIES[0]), self.namespace, self.name)
    }

    /// Whether its name alone would mean this provider.
    pub fn is_implied(&self) -> bool {
        *self == Self::implied(&self.name)
    }

    /// Whether it is the `terraform` provider, which is part of Terraform itself.
    pub fn is_built_in(&self) -> bool {
        self.name == "terraform" && self.is_implied()
    }
}

impl std::fmt::Display for ProviderAddress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(host) = &self.host {
            write!(formatter, "{host}/")?;
        }
        write!(formatter, "{}/{}", self.namespace, self.name)
    }
}

/// Terraform takes most characters outside ASCII, so none of them is refused.
fn is_label(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('-')
        && !text.ends_with('-')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || !c.is_ascii())
}

fn check_part(role: &str, part: &str) -> Result<(), String> {
    if is_label(part) && !part.contains("--") {
        return Ok(());
    }
    Err(format!("A provider's {role} holds only letters and digits, with single dashes between them."))
}

/// Nothing for a public registry.
fn parse_host(host: &str) -> Result<Option<Name>, String> {
    let host = host.strip_suffix(":443").unwrap_or(host);
    let (domain, port) = host.split_once(':').unwrap_or((host, "443"));
    let mut labels = domain.strip_suffix('.').unwrap_or(domain).split('.');
    // Dashes in third and fourth place are reserved for encodings such as Punycode.
    if port.parse::<u16>().is_err() || !labels.all(|label| is_label(label) && label.get(2..4) != Some("--")) {
        return Err("The first of a source's three parts is a host name, such as `registry.terraform.io`.".to_owned());
    }
    Ok((!ProviderAddress::PUBLIC_REGISTRIES.contains(&host)).then(|| host.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn public_registries_and_case_make_no_difference() {
        for source in ["aws", "-/aws", "HashiCorp/AWS", "registry.opentofu.org:443/hashicorp/aws"] {
            assert_eq!(ProviderAddress::parse(source), Ok(ProviderAddress::implied("aws")), "{source}");
        }
        assert!(ProviderAddress::parse("terraform.io/builtin/terraform").unwrap().is_built_in());
        assert!(!ProviderAddress::parse("terraform").unwrap().is_built_in());
    }

    // The verdicts are those of Terraform 1.15.5.
    #[test]
    fn accepts_what_terraform_accepts() {
        for source in "a/b 1/2 é/ü a/terraform localhost/a/b h:8080/a/b h.io./a/b a--c.io/a/b".split(' ') {
            assert_eq!(ProviderAddress::parse(source).unwrap().to_string(), source);
        }
        let rejected = "|/|a/|/a|a//b|a/b/c/d|-/-|h.io/-/aws|a_b/c|a/b_c|a.b/c|a/b.c|-a/b|a-/b|a--b/c|a/b--c| a/b|a/b@1|\
            a/terraform-provider-x|a/terraform-x|h:x/a/b|h:99999/a/b|h.io:/a/b|h_x.io/a/b|h..io/a/b|../a/b|-h.io/a/b|\
            xn--abc.io/a/b|ab--c.io/a/b|https://h.io/a/b";
        for source in rejected.split('|') {
            assert!(ProviderAddress::parse(source).is_err(), "{source}");
        }
    }
}
