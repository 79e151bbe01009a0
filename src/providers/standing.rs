//! Which bundled release a provider gets, and how that stands to the versions that the module may use.

use super::bundle::Bundled;
use crate::schema::{Drift, LazySchema, OtherMajor, Provider, Standing, Trust, Version};

/// Where a major version went on for long after its bundled release, the first release that followed. A constraint that
/// allows those gets one of them.
const OVERTAKEN: [(&str, &str); 1] = [("azurerm", "3.63.0")];

/// Gives a provider the release of the newest major version that it may use, or else the nearest.
pub fn from_bundle(provider: &mut Provider) -> Option<&'static Bundled> {
    let releases = Bundled::releases(&provider.address);
    let Some(oldest) = releases.last() else {
        provider.reason = format!("No schema of {} is bundled.", provider.address);
        return None;
    };
    let in_use = releases.iter().position(|it| it.version.as_ref().is_none_or(|it| provider.may_use_major(it.major())));
    let is_before_all = oldest.version.as_ref().is_some_and(|version| provider.is_before(version));
    let index = in_use.unwrap_or(if is_before_all { releases.len() - 1 } else { 0 });
    let bundled = &releases[index];
    provider.schema = bundled.schema();
    provider.origin = bundled.origin();
    let stands_in = bundled.address.name != provider.address.name;
    if !stands_in {
        provider.address = bundled.address.clone();
    }
    if bundled.address.is_built_in() {
        provider.reason = "This provider is part of Terraform.".to_owned();
        return Some(bundled);
    }

    let version = bundled.version.as_ref();
    let spans = version.is_some_and(|version| provider.constraints.admits_major_before(version));
    provider.standing = Standing {
        drift: version.and_then(|version| drift(provider, version)),
        may_be_older_major: provider.version.is_none() && spans,
        later: releases[..index].last().and_then(other),
        earlier: releases[index + 1..].iter().filter_map(other).collect(),
    };
    let in_force = match &provider.version {
        Some(used) => format!("The module uses {used}"),
        None => format!("The constraint is `{}`", provider.constraints),
    };
    (provider.trust, provider.reason) = match provider.standing.drift {
        // The providers whose schemas were derived from their source make no promise within a major version.
        Some(_) if in_use.is_none() || !bundled.is_from_binary => {
            let serves = "serves completion and hover only";
            (Trust::EditorOnly, format!("{in_force}, so {} {serves}.", provider.origin))
        }
        _ if stands_in => {
            let reason = format!(
                "It stands in for {}, so of what it lacks or requires, only a removed name is reported.",
                provider.address
            );
            (Trust::Partial, reason)
        }
        Some(Drift::Older) => (
            Trust::Approximate,
            format!("{in_force}, which means an older release, so all that rests on this schema is a warning."),
        ),
        Some(Drift::Newer) => {
            let reported = "a name that this schema lacks is reported only if it is a near miss or was removed";
            (Trust::Approximate, format!("{in_force}, which means a newer release, so {reported}."))
        }
        None if version.is_some() && provider.version.is_some() => {
            (Trust::Exact, "The module uses the very version that is bundled.".to_owned())
        }
        None => (Trust::Approximate, "The version in use may differ from the bundled one.".to_owned()),
    };
    Some(bundled)
}

/// That of a schema from any source, which is taken for the newest if its version is not known.
pub fn of_target(provider: &Provider) -> Standing {
    let releases = Bundled::releases(&provider.address);
    let version = provider.version.as_ref().or_else(|| releases.first()?.version.as_ref());
    let is_earlier = |it: &OtherMajor| version.is_some_and(|version| it.version.major() < version.major());
    Standing { earlier: releases.iter().filter_map(other).filter(is_earlier).collect(), ..Standing::default() }
}

fn other(release: &'static Bundled) -> Option<OtherMajor> {
    Some(OtherMajor { version: release.version.as_ref()?, schema: release })
}

fn drift(provider: &Provider, bundled: &Version) -> Option<Drift> {
    let is_overtaken = || {
        let following = OVERTAKEN.iter().filter(|(name, _)| provider.address.name == *name);
        following
            .filter_map(|it| Version::parse(it.1))
            .any(|it| it.major() == bundled.major() && !provider.is_before(&it))
    };
    match &provider.version {
        Some(used) if used == bundled => None,
        None if provider.constraints.allows(bundled) && !is_overtaken() => None,
        _ if provider.is_before(bundled) => Some(Drift::Older),
        _ => Some(Drift::Newer),
    }
}
