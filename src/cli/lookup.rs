//! Finding the provider that the user names on the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::providers::{Providers, Request, SchemaFile};
use crate::schema::{Constraints, Provider, ProviderAddress};
use crate::workspace::Error;

/// The schemas that do not depend on a module: those in the named files, and the bundled ones.
pub struct Catalogue {
    providers: Providers,
    files: Vec<Arc<SchemaFile>>,
}

impl Catalogue {
    pub fn new(schema_files: &[PathBuf]) -> Result<Self, Error> {
        let files = schema_files.iter().map(|path| SchemaFile::read(path).map_err(Error));
        Ok(Self { providers: Providers::default(), files: files.collect::<Result<_, _>>()? })
    }

    pub fn providers(&self) -> &Providers {
        &self.providers
    }

    /// The provider that a source address or a bare name means where no module says.
    pub fn address(&self, name: &str) -> Result<ProviderAddress, Error> {
        let mut in_files = self.files.iter().flat_map(|file| file.addresses());
        let address = in_files.find(|address| address.name == name).map_or_else(|| ProviderAddress::parse(name), Ok);
        let address = address.map_err(|why| Error(format!("`{name}` is no provider. {why}")))?;
        // As a source, `terraform` is not the built-in provider.
        let address = if name == "terraform" { ProviderAddress::implied(name) } else { address };
        let bundled = Providers::bundled(&address).filter(|_| self.in_files(&address).is_none());
        Ok(bundled.map_or(address, |provider| provider.address.clone()))
    }

    pub fn in_files(&self, address: &ProviderAddress) -> Option<Arc<Provider>> {
        Providers::in_files(&self.files, address)
    }

    /// The binary that `terraform init` installed for a root module, if it may be run.
    pub fn installed(&self, root: &Path, address: &ProviderAddress, trust_providers: bool) -> Option<Arc<Provider>> {
        let constraints = &Constraints::default();
        let request = Request { root, address, constraints, schema_files: &[], run_providers: true, trust_providers };
        Some(self.providers.select(request)).filter(|provider| provider.runnable)
    }
}
