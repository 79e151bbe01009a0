//! Links from types to their providers' documentation, and from calls to their modules and templates.

use super::place::{self, Analysed};
use super::{Document, Link, LinkTarget, Opened, Workspace, template, terragrunt};
use crate::diagnostic::{FilePath, Span};
use crate::module::{FileRead, Module};
use crate::schema::{ResourceKind, Version};
use crate::syntax::{self, Block};
use crate::terragrunt::is_generated;

pub fn links(document: Document<'_>) -> Vec<Link> {
    match Opened::of(document) {
        Some(Opened::Module(analysed)) if analysed.file.kind.is_code() => in_module(document.workspace, analysed),
        Some(Opened::Unit(reading)) => terragrunt::links(document.workspace, reading),
        _ => Vec::new(),
    }
}

fn in_module(workspace: &dyn Workspace, analysed: Analysed<'_>) -> Vec<Link> {
    let Analysed { analysis, file, .. } = analysed;
    let provider_page = |name: &str| analysis.inputs.providers.get(name)?.documentation_url(None).map(LinkTarget::Url);
    let mut links = Vec::new();
    let mut add = |span, target: Option<LinkTarget>| {
        let span = place::unquoted(file, span);
        // VS Code refuses all the links of a file for an empty one.
        links.extend(target.filter(|_| span.start < span.end).map(|target| Link { span, target }));
    };
    for block in file.body.blocks() {
        match (block.kind.name.as_str(), block.labels.first()) {
            ("terraform" | "required_providers", _) => {
                let lists = block.body.blocks().chain([block]).filter(|it| it.kind.name == "required_providers");
                for entry in lists.flat_map(|block| block.body.attributes()) {
                    add(entry.name.span, provider_page(&entry.name.name));
                }
            }
            ("provider", Some(name)) => add(name.span, provider_page(&name.name)),
            ("module" | "component", Some(name)) => {
                if let Some(source) = block.body.attribute("source") {
                    let local = || entry_file(&place::child(analysis, &name.name)?.module);
                    add(source.value.span, source_url(block).map(LinkTarget::Url).or_else(local));
                }
            }
            (kind, Some(ty)) => {
                let page = || {
                    let kind = ResourceKind::from_keyword(kind)?;
                    analysed.bound(block.body.span)?.provider.as_ref()?.documentation_url(Some((kind, &ty.name)))
                };
                add(ty.span, page().map(LinkTarget::Url));
            }
            _ => {}
        }
    }
    for (span, paths) in templates(workspace, analysed) {
        add(span, paths.into_iter().next().map(LinkTarget::File));
    }
    links
}

/// The path in each call of `templatefile`, with the files that it is known to lead to.
pub fn templates(workspace: &dyn Workspace, analysed: Analysed<'_>) -> Vec<(Span, Vec<FilePath>)> {
    let paths = |read: FileRead<'_>| {
        let files = template::templates_read(workspace, analysed.analysis, read);
        (!files.is_empty()).then(|| (read.path.span, files.iter().map(|file| file.path.clone()).collect()))
    };
    FileRead::all_in(analysed.file, "templatefile").into_iter().filter_map(paths).collect()
}

fn entry_file(module: &Module) -> Option<LinkTarget> {
    main_file(module).map(|file| LinkTarget::File(file.path.clone()))
}

/// The file to open for a module.
pub fn main_file(module: &Module) -> Option<&std::sync::Arc<syntax::SourceFile>> {
    let is_main = |path: &std::path::Path| path.file_stem().is_some_and(|stem| stem == "main");
    let written = || module.files.iter().filter(|file| !is_generated(&file.path));
    written().find(|file| is_main(&file.path)).or_else(|| written().next())
}

/// The web page of a module in the public registry or in a git repository.
pub fn source_url(call: &Block) -> Option<String> {
    let text = |name: &str| call.body.attribute(name)?.value.as_string();
    page_of(text("source")?, text("version").map(|version| version.as_str()))
}

fn page_of(source: &str, version: Option<&str>) -> Option<String> {
    let is_plain = |part: &&str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let source = source.split('?').next()?;
    let remote =
        ["git::https://", "git::ssh://git@", "git::git@", "git@"].iter().find_map(|it| source.strip_prefix(it));
    let address = remote.unwrap_or(source).replacen(':', "/", usize::from(remote.is_some()));
    let (address, folder) = address.split_once("//").unwrap_or((&address, ""));
    let parts: Vec<&str> = address.trim_end_matches(".git").split('/').collect();
    if !parts.iter().all(is_plain) {
        return None;
    }
    match parts.as_slice() {
        [host @ ("github.com" | "bitbucket.org"), owner, repository, ..] => {
            Some(format!("https://{host}/{owner}/{repository}"))
        }
        _ if source.starts_with("git::https://") || parts[0] == "gitlab.com" && remote.is_some() => {
            (!source["git::".len()..].replacen(':', "", 1).contains(':'))
                .then(|| format!("https://{}", parts.join("/")))
        }
        ["registry.terraform.io", owner, name, system] | [owner, name, system]
            if remote.is_none() && !owner.contains('.') =>
        {
            let exact = version.map(|version| version.trim_start_matches(['=', ' ']).trim_end());
            let exact = exact.filter(|exact| exact.split('.').count() >= 3 && Version::parse(exact).is_some());
            let submodule = folder.strip_prefix("modules/").filter(is_plain);
            let submodule = submodule.map(|name| format!("/submodules/{name}")).unwrap_or_default();
            let version = exact.unwrap_or("latest");
            Some(format!("https://registry.terraform.io/modules/{owner}/{name}/{system}/{version}{submodule}"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::page_of;

    #[test]
    fn sources_lead_to_their_pages() {
        let registry = "https://registry.terraform.io/modules/acme/net/aws";
        assert_eq!(page_of("acme/net/aws", Some("~> 5.0")).unwrap(), format!("{registry}/latest"));
        assert_eq!(
            page_of("acme/net/aws//modules/a", Some("5.1.0")).unwrap(),
            format!("{registry}/5.1.0/submodules/a")
        );
        for source in ["github.com/a/b//c?ref=v1", "git@github.com:a/b.git", "git::https://github.com/a/b.git?ref=x"] {
            assert_eq!(page_of(source, None).unwrap(), "https://github.com/a/b");
        }
        assert_eq!(page_of("git::https://example.com/a/b.git", None).unwrap(), "https://example.com/a/b");
    }

    #[test]
    fn paths_private_registries_and_credentials_lead_nowhere() {
        for source in ["./a/b", "../a/b", "app.terraform.io/a/b/aws", "git::https://me:secret@example.com/a.git", ""] {
            assert_eq!(page_of(source, None), None, "{source}");
        }
    }
}
