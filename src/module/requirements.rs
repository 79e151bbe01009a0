//! The providers that a module uses: `required_providers`, and what its blocks imply.

use std::fmt;
use std::sync::Arc;

use super::collect::duplicate;
use super::{Module, is_override};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::schema::{Constraints, ProviderAddress};
use crate::syntax::{
    Attribute, Block, Expr, ExprKind, FileKind, Name, ObjectEntry, SourceFile, StepKind, is_identifier,
};

/// A provider that the module uses, named in `required_providers` or not.
#[derive(Clone, Debug)]
pub struct Requirement {
    /// Nothing if its `source` is malformed.
    pub address: Option<ProviderAddress>,
    pub constraints: Constraints,
    /// Its entry in `required_providers`, or else its first use.
    pub location: Location,
    pub declared: bool,
    /// Its address is written out, and not implied by its name.
    pub has_source: bool,
    /// The string that holds its version constraint.
    pub version: Option<Location>,
    pub configuration_aliases: Vec<Name>,
}

impl Requirement {
    fn implied(name: &str, location: Location) -> Self {
        Self {
            address: Some(ProviderAddress::implied(name)),
            constraints: Constraints::default(),
            location,
            declared: false,
            has_source: false,
            version: None,
            configuration_aliases: Vec::new(),
        }
    }
}

/// `name` or `name.alias`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProviderReference {
    pub name: Name,
    pub alias: Option<Name>,
}

impl ProviderReference {
    /// Also reads the old quoted form, and OpenTofu's `name.alias[key]`.
    pub fn read(expr: &Expr) -> Option<Self> {
        if let Some(text) = expr.as_string() {
            let (name, alias) = text.split_once('.').map_or((text.as_str(), None), |(name, alias)| (name, Some(alias)));
            let valid = is_identifier(name) && alias.is_none_or(is_identifier);
            return valid.then(|| Self { name: Name::new(name), alias: alias.map(Name::new) });
        }
        // The `null` provider's name is also a keyword.
        let null = Name::new_static("null");
        let (name, steps) = match &expr.kind {
            ExprKind::Null => (&null, &[][..]),
            ExprKind::Traversal(base, steps) if base.kind == ExprKind::Null => (&null, &steps[..]),
            _ => expr.as_reference()?,
        };
        let alias = match steps {
            [] => None,
            [alias] => Some(alias.attribute()?),
            [alias, key] if matches!(key.kind, StepKind::Index { .. }) => Some(alias.attribute()?),
            _ => return None,
        };
        Some(Self { name: name.clone(), alias: alias.map(|alias| alias.name.clone()) })
    }
}

impl fmt::Display for ProviderReference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)?;
        self.alias.iter().try_for_each(|alias| write!(formatter, ".{alias}"))
    }
}

impl Module {
    /// The provider that a local name means here. Nothing if its `source` is malformed.
    pub fn provider_address(&self, name: &str) -> Option<ProviderAddress> {
        self.requirements.get(name).map_or_else(|| Some(ProviderAddress::implied(name)), |it| it.address.clone())
    }

    pub(super) fn collect_requirements(&mut self) {
        let mut first: Option<Location> = None;
        for file in self.files.clone() {
            for block in file.body.blocks_of("required_providers").filter(|_| file.kind == FileKind::Stack) {
                self.read_required_providers(&file, block);
            }
            let mut versions = Vec::new();
            for settings in file.body.blocks_of("terraform") {
                self.note_damage(&file, &settings.body);
                versions.extend(settings.body.attribute("required_version").and_then(|it| {
                    Some((Constraints::parse(it.value.as_string()?).ok()?, file.location(it.value.span)))
                }));
                for block in settings.body.blocks_of("required_providers") {
                    let header = file.location(block.header());
                    match &first {
                        _ if is_override(&file) => {}
                        Some(first) => self.problems.push(duplicate("required_providers", header, first.clone())),
                        None => first = Some(header),
                    }
                    self.read_required_providers(&file, block);
                }
            }
            if is_override(&file) && !versions.is_empty() {
                self.tool_versions.clear();
            }
            self.tool_versions.extend(versions);
        }
        self.add_implied_requirements();
    }

    fn read_required_providers(&mut self, file: &Arc<SourceFile>, block: &Block) {
        self.note_damage(file, &block.body);
        block.body.blocks().for_each(|nested| self.note_unread(file, nested.header()));
        for entry in block.body.attributes() {
            let requirement = EntryReader { file, problems: &mut self.problems }.read(entry);
            self.requirements.insert(entry.name.name.clone(), requirement);
        }
    }

    fn add_implied_requirements(&mut self) {
        let configured = self.configurations.iter().map(|((name, _), block)| (name.clone(), block));
        let used = self.resources.values().map(|resource| (resource.provider().name, resource));
        for (name, user) in configured.chain(used) {
            if !self.requirements.contains_key(&name) {
                let mut requirement = Requirement::implied(&name, user.header());
                // Broken text may hold its entry, with another source or version.
                requirement.address.take_if(|_| self.unread_words.contains(&name));
                self.requirements.insert(name, requirement);
            }
        }
        for ((name, _), configuration) in &self.configurations {
            if !self.requirements[name].declared {
                self.problems.extend(invalid_local_name(name, &configuration.header()));
            }
            if let Some((file, version)) = configuration.attribute("version") {
                EntryReader { file, problems: &mut self.problems }
                    .legacy_version(&version.value, &mut self.requirements[name]);
            }
        }
    }
}

struct EntryReader<'a> {
    file: &'a SourceFile,
    problems: &'a mut Vec<Diagnostic>,
}

impl EntryReader<'_> {
    fn read(&mut self, entry: &Attribute) -> Requirement {
        let name = &entry.name.name;
        let location = self.file.location(entry.name.span);
        self.problems.extend(invalid_local_name(name, &location));
        let mut requirement = Requirement { declared: true, ..Requirement::implied(name, location) };
        match &entry.value.kind {
            ExprKind::Object(fields) => fields.iter().for_each(|field| self.field(name, field, &mut requirement)),
            ExprKind::Number(_) | ExprKind::String(_) => self.legacy_version(&entry.value, &mut requirement),
            _ => {
                requirement.address = None;
                if is_never_a_string(&entry.value) {
                    let summary = format!("The entry for `{name}` must be an object with a `source` and a `version`");
                    self.reject(Code::InvalidArgument, &entry.value, summary, "");
                }
            }
        }
        if let Some(version) = requirement.version.clone().filter(|_| requirement.constraints != Constraints::default())
            && requirement.address.as_ref().is_some_and(ProviderAddress::is_built_in)
        {
            self.problems.push(
                Diagnostic::error(Code::InvalidVersion, version, "The built-in provider has no version")
                    .with_detail("Terraform's own goes in `required_version`."),
            );
        }
        requirement
    }

    fn field(&mut self, name: &Name, field: &ObjectEntry, requirement: &mut Requirement) {
        match field.key.as_string().map(Name::as_str) {
            Some("version") => self.version(&field.value, requirement),
            Some("source") => (requirement.address, requirement.has_source) = (self.source(&field.value), true),
            Some("configuration_aliases") => requirement.configuration_aliases = self.aliases(name, &field.value),
            _ => requirement.address = None,
        }
    }

    fn source(&mut self, source: &Expr) -> Option<ProviderAddress> {
        let text = self.string(Code::InvalidSource, "source", source)?;
        let rejected =
            |why: String| self.reject(Code::InvalidSource, source, format!("`{text}` is not a provider source"), &why);
        ProviderAddress::parse(text).map_err(rejected).ok()
    }

    /// The older places for a constraint also take a number.
    fn legacy_version(&mut self, version: &Expr, requirement: &mut Requirement) {
        match &version.kind {
            ExprKind::Number(digits) => {
                self.version(&Expr { span: version.span, kind: ExprKind::String(digits.clone()) }, requirement)
            }
            ExprKind::Null => {}
            _ => self.version(version, requirement),
        }
    }

    fn version(&mut self, version: &Expr, requirement: &mut Requirement) {
        let Some(text) = self.string(Code::InvalidVersion, "version", version) else { return };
        requirement.version = Some(self.file.location(version.span));
        match Constraints::parse_for_provider(text) {
            Ok(constraints) => requirement.constraints.extend(&constraints),
            Err(why) => {
                self.reject(Code::InvalidVersion, version, format!("`{text}` is not a version constraint"), &why)
            }
        }
    }

    fn aliases(&mut self, name: &Name, list: &Expr) -> Vec<Name> {
        let summary = || format!("`configuration_aliases` must be a list of names such as `{name}.other`");
        let ExprKind::Tuple(elements) = &list.kind else {
            self.reject(Code::InvalidArgument, list, summary(), "");
            return Vec::new();
        };
        let mut aliases = Vec::new();
        for element in elements {
            match ProviderReference::read(element) {
                Some(reference) if reference.name == *name && element.as_string().is_none() => {
                    aliases.extend(reference.alias)
                }
                _ => self.reject(Code::InvalidArgument, element, summary(), ""),
            }
        }
        aliases
    }

    fn string<'e>(&mut self, code: Code, argument: &str, expr: &'e Expr) -> Option<&'e Name> {
        if is_never_a_string(expr) || matches!(expr.kind, ExprKind::Number(_)) {
            self.reject(code, expr, format!("A provider's `{argument}` must be a constant string"), "");
        }
        expr.unwrapped().as_string()
    }

    fn reject(&mut self, code: Code, expr: &Expr, summary: String, detail: &str) {
        if expr.kind != ExprKind::Missing {
            self.problems.push(Diagnostic::error(code, self.file.location(expr.span), summary).with_detail(detail));
        }
    }
}

fn invalid_local_name(name: &str, location: &Location) -> Option<Diagnostic> {
    name.chars().any(|c| c == '_' || c.is_ascii_uppercase()).then(|| {
        Diagnostic::error(
            Code::InvalidName,
            location.clone(),
            format!("`{name}` is not a valid local name for a provider"),
        )
        .with_detail("It may hold only lower-case letters, digits and dashes.")
    })
}

/// Whether no evaluation without variables or functions could make a string of it.
fn is_never_a_string(expr: &Expr) -> bool {
    use ExprKind::*;
    let expr = expr.unwrapped();
    expr.as_reference().is_some() || matches!(expr.kind, Null | Bool(_) | Tuple(_) | Object(_) | Call(_) | For(_))
}
