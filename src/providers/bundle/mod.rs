//! The schemas inside the binary: structure only, with no descriptions. The script `regenerate` rebuilds them.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, OnceLock};
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::stored;
use crate::schema::{LazySchema, ProviderAddress, ProviderSchema, Version};

/// `schemas.bin` is a list of these. The releases of a provider follow each other, newest first.
#[derive(Serialize, Deserialize)]
struct Record<'a> {
    source: &'a str,
    /// A version, or the commit of a provider's source.
    revision: &'a str,
    is_from_binary: bool,
    /// Of the newest release an archive, and of the others their differences from that.
    bytes: &'a [u8],
}

/// The releases of each provider, newest first.
static BUNDLE: LazyLock<Vec<Vec<Bundled>>> = LazyLock::new(|| {
    let records: Vec<Record> = postcard::from_bytes(include_bytes!("schemas.bin")).unwrap_or_default();
    let releases = |records: &[Record<'static>]| {
        let base = |index: usize| (index > 0).then_some(records[0].bytes);
        records.iter().enumerate().map(|(index, record)| Bundled::new(record, base(index))).collect()
    };
    records.chunk_by(|a, b| a.source == b.source).filter_map(releases).collect()
});

/// One release of a provider.
pub struct Bundled {
    pub address: ProviderAddress,
    /// Nothing if the schema is not that of a release.
    pub version: Option<Version>,
    /// The other schemas were derived from their providers' source code.
    pub is_from_binary: bool,
    revision: &'static str,
    bytes: &'static [u8],
    /// The archive that `bytes` are the differences from.
    base: Option<&'static [u8]>,
    schema: OnceLock<Option<Arc<dyn ProviderSchema>>>,
}

impl Bundled {
    fn new(record: &Record<'static>, base: Option<&'static [u8]>) -> Option<Self> {
        let &Record { source, revision, is_from_binary, bytes } = record;
        let (address, version) = (ProviderAddress::parse(source).ok()?, Version::parse(revision));
        Some(Self { address, version, is_from_binary, revision, bytes, base, schema: OnceLock::new() })
    }

    /// The releases of the provider at an address or, for an address that a bare name implies, of the provider of that
    /// name, newest first. `google` serves `google-beta`.
    pub fn releases(address: &ProviderAddress) -> &'static [Self] {
        let name = if address.name == "google-beta" { "google" } else { address.name.as_str() };
        let is_it = |it: &Self| it.address == *address || (address.is_implied() && it.address.name == name);
        BUNDLE.iter().find(|releases| is_it(&releases[0])).map_or(&[], Vec::as_slice)
    }

    /// The newest of the [`Self::releases`].
    pub fn find(address: &ProviderAddress) -> Option<&'static Self> {
        Self::releases(address).first()
    }

    /// The newest release of each provider.
    pub fn newest() -> impl Iterator<Item = &'static Self> {
        BUNDLE.iter().map(|releases| &releases[0])
    }

    pub fn has(&self, schema: &Arc<dyn ProviderSchema>) -> bool {
        self.schema.get().and_then(Option::as_ref).is_some_and(|own| Arc::ptr_eq(own, schema))
    }

    fn open(&self) -> io::Result<Arc<dyn ProviderSchema>> {
        Ok(match self.base {
            None => Arc::new(stored::open(Cow::Borrowed(self.bytes))?),
            Some(base) => Arc::new(stored::open_difference(self.bytes, stored::open(Cow::Borrowed(base))?)?),
        })
    }

    pub fn origin(&self) -> String {
        if self.address.is_built_in() {
            format!("the bundled schema of the provider built into Terraform {}", self.revision)
        } else {
            format!("the bundled schema of {} {}", self.address, self.revision)
        }
    }
}

impl LazySchema for Bundled {
    fn schema(&self) -> Option<Arc<dyn ProviderSchema>> {
        self.schema.get_or_init(|| self.open().ok()).clone()
    }
}

impl fmt::Debug for Bundled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.origin())
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::fs;
    use std::path::{Path, PathBuf};

    use super::*;
    use crate::providers::plugin::{Pool, Supervisor};
    use crate::providers::release::learn_from_validator;
    use crate::providers::{SchemaFile, installed};
    use crate::schema::{BlockSchema, ResourceKind};
    use crate::types::Type;

    const BEST_COMPRESSION: i32 = 19;

    struct Source {
        address: ProviderAddress,
        revision: String,
        is_from_binary: bool,
        definitions: stored::Definitions,
    }

    /// Compares the bundle with the schema files in `sources`. `regenerate` names a folder that has a file for every
    /// release instead, beside an initialised root for each binary, and then the bundle is written from those first.
    #[test]
    fn the_bundle_is_current() {
        let here = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/providers/bundle");
        let fresh = std::env::var_os("TFSHAPE_BUNDLE_FROM").map(PathBuf::from);
        let files = fs::read_dir(fresh.clone().unwrap_or(here.join("sources"))).unwrap();
        let read = |path: PathBuf| {
            let (file, release) = (SchemaFile::read(&path).unwrap(), path.file_stem().unwrap().to_str().unwrap());
            let address = file.addresses().remove(0);
            let mut definitions = file.definitions(&address);
            let root = fresh.as_ref().map(|folder| folder.with_file_name(release)).filter(|root| root.is_dir());
            root.iter().for_each(|root| ask_validator(root, &mut definitions));
            let revision = release.split_once('_').unwrap().1.to_owned();
            Source { address, revision, is_from_binary: root.is_some(), definitions }
        };
        let mut sources: Vec<_> = files.map(|entry| read(entry.unwrap().path())).collect();
        sources.sort_by_key(|it| (it.address.name.clone(), Reverse(Version::parse(&it.revision))));
        if fresh.is_some() {
            fs::write(here.join("schemas.bin"), pack(&sources)).unwrap();
        }

        let bytes: &[u8] = fs::read(here.join("schemas.bin")).unwrap().leak();
        assert!(bytes.len() < 3_000_000, "{} bytes", bytes.len());
        let records: Vec<Record> = postcard::from_bytes(bytes).unwrap();
        for Source { address, revision, definitions, .. } in sources {
            let releases: Vec<_> = records.iter().filter(|record| record.source == address.to_string()).collect();
            let newest = stored::open(releases[0].bytes.into()).unwrap();
            let found = match releases.iter().position(|record| record.revision == revision).unwrap() {
                0 => newest.definitions(),
                older => stored::open_difference(releases[older].bytes, newest).unwrap().definitions(),
            };
            assert!(found.unwrap() == definitions, "the bundled schema of {address} {revision} differs from its file");
        }
    }

    fn pack(sources: &[Source]) -> Vec<u8> {
        let mut packed = Vec::new();
        for releases in sources.chunk_by(|a, b| a.address == b.address) {
            let archive = stored::pack(&releases[0].definitions, BEST_COMPRESSION).unwrap();
            let base = stored::open(archive.clone().into()).unwrap();
            let difference = |it: &Source| stored::pack_difference(&it.definitions, &base, BEST_COMPRESSION).unwrap();
            packed.push(archive);
            packed.extend(releases[1..].iter().map(difference));
        }
        let addresses: Vec<String> = sources.iter().map(|it| it.address.to_string()).collect();
        let record = |index: usize| {
            let Source { revision, is_from_binary, .. } = &sources[index];
            Record { source: &addresses[index], revision, is_from_binary: *is_from_binary, bytes: &packed[index] }
        };
        postcard::to_stdvec(&(0..sources.len()).map(record).collect::<Vec<_>>()).unwrap()
    }

    fn ask_validator(root: &Path, definitions: &mut stored::Definitions) {
        for selected in installed::read(root, root).unwrap() {
            let (pool, supervisor) = (Pool::default(), Arc::new(Supervisor::default()));
            supervisor.offer(&selected.binary.unwrap(), false);
            learn_from_validator(definitions, &supervisor, &pool, true).unwrap();
        }
    }

    fn schema(name: &str) -> Arc<dyn ProviderSchema> {
        Bundled::find(&ProviderAddress::implied(name)).unwrap().schema().unwrap()
    }

    #[test]
    fn the_major_versions_of_a_provider_follow_each_other() {
        let majors = |releases: &[Bundled]| releases.iter().flat_map(|it| &it.version).map(Version::major).collect();
        let all: Vec<Vec<u64>> = BUNDLE.iter().map(|releases| majors(releases)).collect();
        assert!(all.iter().all(|majors| majors.is_sorted_by(|newer, older| *newer == older + 1)), "{all:?}");
        assert_eq!(majors(Bundled::releases(&ProviderAddress::implied("aws"))), [6, 5, 4]);
    }

    #[test]
    fn every_type_of_every_release_decodes_and_has_no_description() {
        let names = "archive aws azuread azurerm cloudinit consul dns docker external google grafana helm http keycloak \
            kops kubectl kubernetes local null oci postgresql rancher2 random restapi template terraform time tls vault \
            ytsaurus";
        assert_eq!(Bundled::newest().map(|it| it.address.name.as_str()).collect::<Vec<_>>().join(" "), names);
        for schema in BUNDLE.iter().flatten().map(|release| release.schema().unwrap()) {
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
        assert_eq!(bucket.replacements_of("acl"), ["aws_s3_bucket_acl"]);
        let namespace = schema("kubernetes").resource(ResourceKind::Managed, "kubernetes_namespace").unwrap().body;
        assert_eq!(namespace.replacements_of(BlockSchema::ITSELF), ["kubernetes_namespace_v1"]);
        let group = aws.resource(ResourceKind::Managed, "aws_security_group").unwrap().body;
        assert!(group.attribute("description").is_some());
        assert_eq!(group.attribute("ingress").unwrap().required_members, ["from_port", "protocol", "to_port"]);
        assert!(aws.resource(ResourceKind::Ephemeral, "aws_ssm_parameter").is_some());
        assert!(aws.resource(ResourceKind::Action, "aws_lambda_invoke").is_some());
        assert!(aws.resource(ResourceKind::List, "aws_instance").is_some());
        let terraform = schema("terraform");
        let (name, signature) = &terraform.functions()[0];
        assert_eq!((name.as_str(), &signature.parameters[0].ty), ("decode_tfvars", &Type::String));
    }
}
