//! The tables of changes, alone and against the bundled schemas.

use std::sync::Arc;

use super::*;
use crate::providers::Providers;
use crate::schema::BlockSchema;
use crate::types::Type;

fn bundled(source: &str, owner: Option<(ResourceKind, &str)>) -> Arc<BlockSchema> {
    let provider = Providers::bundled(&ProviderAddress::parse(source).unwrap()).unwrap();
    let schema = provider.schema.as_ref().unwrap();
    owner.map_or_else(|| schema.configuration(), |(kind, ty)| schema.resource(kind, ty).expect(ty).body)
}

fn type_at<'a>(body: &BlockSchema, mut path: impl Iterator<Item = &'a str>) -> Option<Type> {
    path.try_fold(body.implied_type().clone(), |ty, name| match ty.element().unwrap_or(&ty) {
        Type::Object(object) => Some(object.field(name)?.ty.clone()),
        _ => None,
    })
}

#[test]
fn every_rename_agrees_with_the_real_schema() {
    let mut wrong = Vec::new();
    for (release, rename) in renames() {
        let body = bundled(release.provider, rename.owner);
        let new = type_at(&body, rename.old_path().0.into_iter().chain(rename.new.split('.')));
        let new_fits = new.is_some_and(|ty| match rename.conversion {
            Conversion::Same | Conversion::Manual(_) => true,
            Conversion::Listed => ty.element() == Some(&Type::String),
            Conversion::Negated => ty == Type::Bool,
            Conversion::Chosen { .. } => ty == Type::String,
        });
        let is_retired = type_at(&body, rename.old.split('.')).is_none()
            || body.attribute(rename.old).is_some_and(|old| old.deprecated)
            || body.block(rename.old).is_some();
        if !new_fits || !is_retired {
            wrong.push(rename);
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_defect_names_a_real_argument() {
    for defect in DEFECTS {
        let body = bundled(defect.provider, Some((ResourceKind::Managed, defect.resource)));
        // `set_string` was removed long before the bundled helm.
        for path in defect.paths.iter().filter(|path| **path != "set_string") {
            assert!(type_at(&body, path.split('.')).is_some(), "{path}");
        }
    }
}

#[test]
fn every_entry_has_a_valid_version_and_a_source() {
    for release in RELEASES {
        assert!(release.version().major() > 0 && release.source.starts_with("https://"), "{release:?}");
    }
    for defect in DEFECTS {
        assert!(defect.fixed_in().is_none_or(|fixed| defect.since() < fixed), "{defect:?}");
        assert!(defect.source.starts_with("https://"), "{defect:?}");
    }
}

#[test]
fn a_rename_is_found_only_at_its_own_place() {
    let azurerm = ProviderAddress::implied("azurerm");
    let cluster = Some((ResourceKind::Managed, "azurerm_kubernetes_cluster"));
    let new = |provider, blocks: &[&str]| Some(rename_of(provider, cluster, blocks, "enable_auto_scaling")?.1.new);
    assert_eq!(new(&azurerm, &["default_node_pool"]), Some("auto_scaling_enabled"));
    assert_eq!(new(&azurerm, &[]), None);
    assert_eq!(new(&ProviderAddress::parse("fork/azurerm").unwrap(), &["default_node_pool"]), None);
}
