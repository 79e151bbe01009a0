//! The schemas inside the binary: structure only, with no descriptions. The script `regenerate` rebuilds them.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, OnceLock};

use serde::{Deserialize, Serialize};

use super::stored;
use crate::schema::{ProviderAddress, ProviderSchema, Version};

/// `schemas.bin` is a list of these.
#[derive(Serialize, Deserialize)]
struct Record<'a> {
    source: &'a str,
    /// A version, or the commit of a provider's source.
    revision: &'a str,
    archive: &'a [u8],
}

static BUNDLE: LazyLock<Vec<Bundled>> = LazyLock::new(|| {
    let records: Vec<Record> = postcard::from_bytes(include_bytes!("schemas.bin")).unwrap_or_default();
    records.into_iter().filter_map(Bundled::new).collect()
});

pub struct Bundled {
    pub address: ProviderAddress,
    /// Nothing if the schema is not that of a release.
    pub version: Option<Version>,
    revision: &'static str,
    archive: &'static [u8],
    schema: OnceLock<Option<Arc<dyn ProviderSchema>>>,
}

impl Bundled {
    fn new(Record { source, revision, archive }: Record<'static>) -> Option<Self> {
        let address = ProviderAddress::parse(source).ok()?;
        Some(Self { address, version: Version::parse(revision), revision, archive, schema: OnceLock::new() })
    }

    /// The provider at an address or, for an address that a bare name implies, the provider of that name.
    /// `google` serves `google-beta`.
    pub fn find(address: &ProviderAddress) -> Option<&'static Self> {
        let name = if address.name == "google-beta" { "google" } else { address.name.as_str() };
        BUNDLE
            .iter()
            .find(|bundled| bundled.address == *address || (address.is_implied() && bundled.address.name == name))
    }

    pub fn all() -> &'static [Self] {
        &BUNDLE
    }

    pub fn has(&self, schema: &Arc<dyn ProviderSchema>) -> bool {
        self.schema.get().and_then(Option::as_ref).is_some_and(|own| Arc::ptr_eq(own, schema))
    }

    pub fn schema(&self) -> Option<Arc<dyn ProviderSchema>> {
        self.schema.get_or_init(|| Some(Arc::new(stored::open(Cow::Borrowed(self.archive)).ok()?))).clone()
    }

    /// Whether the schema was read from the provider's binary. The others were derived from their source code.
    pub fn is_from_binary(&self) -> bool {
        self.address.is_implied()
    }

    pub fn origin(&self) -> String {
        if self.address.is_built_in() {
            format!("the bundled schema of the provider built into Terraform {}", self.revision)
        } else {
            format!("the bundled schema of {} {}", self.address, self.revision)
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::{Path, PathBuf};

    use super::*;
    use crate::providers::plugin::{Pool, Supervisor};
    use crate::providers::{SchemaFile, installed, required_members};
    use crate::schema::ResourceKind;
    use crate::types::Type;

    const BEST_COMPRESSION: i32 = 19;

    /// Compares the bundle with the schema files in `sources`. `regenerate` names a folder that has a file for every
    /// provider instead, beside an initialised root for each binary, and then the bundle is written from those first.
    #[test]
    fn the_bundle_is_current() {
        let here = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/providers/bundle");
        let fresh = std::env::var_os("TFSHAPE_BUNDLE_FROM").map(PathBuf::from);
        let folder = fresh.clone().unwrap_or(here.join("sources"));
        let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let read = |path: &PathBuf| {
            let file = SchemaFile::read(path).unwrap();
            let address = file.addresses().remove(0);
            let revision = path.file_stem().unwrap().to_str().unwrap().split_once('_').unwrap().1.to_owned();
            let mut definitions = file.definitions(&address);
            if let Some(folder) = &fresh {
                learn_required_members(&folder.with_file_name(address.name.as_str()), &mut definitions);
            }
            (address.to_string(), revision, definitions)
        };
        let wanted: Vec<_> = files.iter().map(read).collect();

        if fresh.is_some() {
            let archives: Vec<_> =
                wanted.iter().map(|(.., all)| stored::pack(all, BEST_COMPRESSION).unwrap()).collect();
            let records = wanted.iter().zip(&archives);
            let records: Vec<_> =
                records.map(|((source, revision, _), archive)| Record { source, revision, archive }).collect();
            fs::write(here.join("schemas.bin"), postcard::to_stdvec(&records).unwrap()).unwrap();
        }

        let bytes = fs::read(here.join("schemas.bin")).unwrap();
        assert!(bytes.len() < 2_000_000, "{} bytes", bytes.len());
        let records: Vec<Record> = postcard::from_bytes(&bytes).unwrap();
        for (source, revision, definitions) in wanted {
            let record =
                records.iter().find(|record| (record.source, record.revision) == (&source, &revision)).unwrap();
            let found = stored::open(record.archive.to_vec().into()).unwrap().definitions().unwrap();
            assert!(found == definitions, "the bundled schema of {source} differs from its file");
        }
    }

    fn learn_required_members(root: &Path, definitions: &mut stored::Definitions) {
        for selected in installed::read(root, root).unwrap() {
            let (pool, supervisor) = (Pool::default(), Arc::new(Supervisor::default()));
            supervisor.offer(&selected.binary.unwrap(), false);
            let validate = |question| futures::executor::block_on(supervisor.ask(&pool, true, question));
            required_members::learn(definitions, validate).unwrap();
        }
    }

    fn schema(name: &str) -> Arc<dyn ProviderSchema> {
        Bundled::find(&ProviderAddress::implied(name)).unwrap().schema().unwrap()
    }

    #[test]
    fn every_type_of_every_provider_decodes_and_has_no_description() {
        let names = "archive aws azuread azurerm cloudinit external google helm http kops kubernetes local null random \
            terraform time tls ytsaurus";
        assert_eq!(BUNDLE.iter().map(|bundled| bundled.address.name.as_str()).collect::<Vec<_>>().join(" "), names);
        for name in names.split(' ') {
            let schema = schema(name);
            for kind in ResourceKind::ALL {
                for ty in schema.resource_names(kind) {
                    let body = schema.resource(kind, ty).unwrap().body;
                    assert!(!body.open, "{ty}");
                    assert!(body.attributes().iter().all(|attribute| attribute.description.is_empty()), "{ty}");
                }
            }
        }
    }

    #[test]
    fn flags_functions_and_every_kind_of_type_are_kept() {
        let aws = schema("aws");
        let database = aws.resource(ResourceKind::Managed, "aws_db_instance").unwrap();
        assert_eq!(database.version, 2);
        assert!(database.body.attribute("password").unwrap().sensitive);
        assert!(database.body.attribute("password_wo").unwrap().write_only);
        assert!(database.body.attribute("arn").unwrap().is_read_only());
        let bucket = aws.resource(ResourceKind::Managed, "aws_s3_bucket").unwrap().body;
        assert!(bucket.attribute("acl").unwrap().deprecated && bucket.block("website").unwrap().body.deprecated);
        let group = aws.resource(ResourceKind::Managed, "aws_security_group").unwrap().body;
        assert!(group.attribute("description").is_some());
        assert_eq!(group.attribute("ingress").unwrap().required_members, ["from_port", "protocol", "to_port"]);
        assert!(aws.resource(ResourceKind::Ephemeral, "aws_ssm_parameter").is_some());
        assert!(aws.resource(ResourceKind::Action, "aws_lambda_invoke").is_some());
        let terraform = schema("terraform");
        let (name, signature) = &terraform.functions()[0];
        assert_eq!((name.as_str(), &signature.parameters[0].ty), ("decode_tfvars", &Type::String));
    }
}
