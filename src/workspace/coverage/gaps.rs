//! Finds what the analyses and plans of a folder have skipped.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Coverage;
use super::cause::{Cause, Gap, Kind};
use crate::analysis::{Analysis, ValueFileRole};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location};
use crate::module::{Declaration, ProviderReference, ResourceAddress, written_inputs};
use crate::schema::{ResourceKind, Trust};
use crate::syntax::{FileKind, Name};
use crate::terragrunt::Source;
use crate::workspace::batch::{Batch, Checked};
use crate::workspace::fetched::RemoteSource;
use crate::workspace::installed::is_installed;
use crate::workspace::layout::is_checked;
use crate::workspace::loaded::LoadedModule;
use crate::workspace::matching::Values;
use crate::workspace::outline::local_path;
use crate::workspace::paths::name_of;
use crate::workspace::planning::Patience;
use crate::workspace::snapshot::Snapshot;
use crate::workspace::templates::unknown_paths;
use crate::workspace::units::Placed;

impl Batch {
    /// What was checked of one of its modules, among the files that were asked about.
    pub fn coverage(&self, checked: &Checked) -> Coverage {
        let dir = &checked.analysis.inputs.module.dir;
        let (Some(at), Some(scope)) = (self.snapshot.graph().find(dir), self.modules.get(dir)) else {
            return Coverage::default();
        };
        let is_asked = |path: &FilePath| scope.covers(path) && !self.snapshot.is_of_other_environment(at, path);
        self.snapshot.coverage(at, &checked.readings, &checked.diagnostics, is_asked)
    }

    /// The gaps that lie in none of its modules.
    pub fn coverage_elsewhere(&self) -> Coverage {
        let units = self.snapshot.survey.json_units.iter();
        Coverage { unread_files: units.map(|path| (Cause::JSON_UNIT, path.clone())).collect(), ..Coverage::default() }
    }
}

impl Snapshot {
    /// That of a folder as an editor shows it.
    pub fn coverage_of(&self, dir: &Path) -> Coverage {
        let of_node = |at| {
            let readings = self.first_readings(at);
            // A plan may know the path of a template.
            if readings.iter().any(|it| !unknown_paths(&it.loaded.analysis).is_empty()) {
                self.add_planned(&mut Vec::new(), &readings, Patience { asks_providers: false, is_wanted: &|| true });
            }
            self.coverage(at, &Vec::from_iter(readings.into_iter().map(|it| it.loaded)), &[], |_| true)
        };
        self.graph().find(dir).map(of_node).unwrap_or_default()
    }

    /// The paths of templates that no reading of a folder knows, and no plan.
    fn unrendered(&self, at: usize, readings: &[Arc<LoadedModule>]) -> Vec<Location> {
        let analyses = || readings.iter().map(|loaded| &loaded.analysis);
        let each: Vec<BTreeSet<Location>> = analyses().map(|it| unknown_paths(it).into_iter().collect()).collect();
        let is_unknown = |path: &&Location| {
            let mut readers = analyses().zip(&each).filter(|(it, _)| it.file(&path.path).is_some());
            let real = self.real(path);
            readers.all(|(_, unknown)| unknown.contains(path)) && !self.plans_of(at).any(|(_, it)| it.has_known(&real))
        };
        BTreeSet::from_iter(each.iter().flatten()).into_iter().filter(is_unknown).cloned().collect()
    }

    /// What one reading checks is checked. `found` are the diagnostics, which tell of the limits of plans.
    fn coverage(
        &self,
        at: usize,
        readings: &[Arc<LoadedModule>],
        found: &[Diagnostic],
        is_asked: impl Fn(&FilePath) -> bool,
    ) -> Coverage {
        let (mut coverage, config) = (Coverage::default(), readings[0].config());
        let is_included = |path: &FilePath| is_asked(path) && !config.excludes(path, false);
        let counts = |path: &FilePath| is_included(path) && !is_installed(path);
        // A unit that a stack copies from elsewhere has no file of the user's, but takes the user's values.
        if let Some(unit) = self.graph().unit(at).filter(|unit| is_included(&unit.seat.original(&unit.seat.key))) {
            let overlay = unit.entry.as_ref().filter(|entry| entry.is_named).and_then(|entry| entry.overlay.as_ref());
            let unknown = overlay.filter(|it| it.is_opaque).map(|_| Cause::UNKNOWN_CODE);
            let cause = unit.outline.skips_blocks.then_some(Cause::SKIPPED_BLOCKS).or(unknown);
            coverage.unread_files.extend(cause.map(|cause| (cause, unit.seat.key.clone())));
            for (address, source, is_at_hand) in unit.sources() {
                match is_at_hand {
                    true => coverage.checked[Kind::Call as usize] += 1,
                    false => {
                        coverage.skipped.push((source_gap(unit, source), unit.seat.key.clone(), address.to_owned()))
                    }
                }
            }
        }
        let mut verdicts: IndexMap<(Kind, String, &FilePath), Option<Gap>> = IndexMap::new();
        for (kind, address, path, gap) in readings.iter().flat_map(|loaded| declarations(loaded)) {
            if counts(path) {
                let known = verdicts.entry((kind, address, path)).or_insert_with(|| gap.clone());
                known.take_if(|_| gap.is_none());
            }
        }
        for ((kind, address, path), gap) in verdicts {
            match gap {
                Some(gap) => coverage.skipped.push((gap, path.clone(), address)),
                None => coverage.checked[kind as usize] += 1,
            }
        }

        let (placements, listing) = (self.placements(), self.files.listing(&self.graph().nodes[at].dir));
        let unread_stack = listing.of_kind(FileKind::Stack).filter(|path| listing.is_module() && counts(path));
        coverage.unread_files.extend(unread_stack.map(|path| (Cause::STACK_IN_MODULE, path.clone())));
        let placed = placements.of_module[at].files.iter().map(|(path, role)| (path, *role != ValueFileRole::Doubtful));
        // The settings of a backend are no values of variables.
        let is_stray = |path: &&FilePath| {
            is_checked(path, FileKind::Values)
                && placements.owners(&self.files.disk.real_path(path)).is_none()
                && !Values::read(&self.files.disk, path).may_be_for_backend()
        };
        let stray = listing.of_kind(FileKind::Values).filter(is_stray).map(|path| (path, false));
        for (path, is_placed) in placed.chain(stray).filter(|(path, _)| counts(path)) {
            let is_read = readings.iter().any(|loaded| loaded.file(path).is_some());
            let cause = if is_read { (!is_placed).then_some(Cause::UNPLACED) } else { Some(Cause::NO_VALUES) };
            coverage.note_value_file(path.clone(), cause);
        }

        let unrendered = self.unrendered(at, readings).into_iter().map(|call| call.path).filter(counts);
        coverage.unread_files.extend(unrendered.map(|path| (Cause::UNKNOWN_TEMPLATE, path)));

        // A warning that the user has silenced leaves the code as unread as before.
        for diagnostic in readings.iter().flat_map(|loaded| loaded.said()).chain(found) {
            let cause = match diagnostic.code {
                Code::LimitExceeded => Cause::PAST_LIMIT,
                Code::UnreadableFile => Cause::UNREADABLE,
                _ => continue,
            };
            let path = &diagnostic.location.path;
            coverage.unread_files.extend(counts(path).then(|| (cause, path.clone())));
        }
        coverage
    }
}

/// The blocks that a provider's schema judges, and the calls, each with its address and why it is skipped.
fn declarations(loaded: &LoadedModule) -> impl Iterator<Item = (Kind, String, &FilePath, Option<Gap>)> {
    let (analysis, inputs) = (&*loaded.analysis, &loaded.analysis.inputs);
    let resources = inputs.module.resources.iter().map(move |(address, block)| {
        (Kind::Block, address.to_string(), block, block_gap(analysis, block, &block.provider().name, Some(address)))
    });
    let configurations = inputs.module.configurations.iter().filter(|(_, it)| !it.block.body.items.is_empty());
    let configurations = configurations.map(move |((name, alias), block)| {
        let provider = ProviderReference { name: name.clone(), alias: alias.clone() };
        (Kind::Block, format!("provider.{provider}"), block, block_gap(analysis, block, name, None))
    });
    let calls = inputs.module.calls.iter().map(move |(name, call)| {
        let address = format!("{}.{name}", call.block.kind.name);
        let gap = match loaded.child(name) {
            None => Some(call_gap(&address, call)),
            Some(_) if inputs.module.is_stack() && written_inputs(&call.block).is_none() => {
                Some((Cause::COMPUTED_INPUTS, address.clone()))
            }
            Some(_) => None,
        };
        (Kind::Call, address, call, gap)
    });
    let declared = resources.chain(configurations).chain(calls);
    declared.map(|(kind, address, it, gap)| (kind, address, &it.file.path, gap)).chain(lists_and_stacks(analysis))
}

fn lists_and_stacks(analysis: &Analysis) -> impl Iterator<Item = (Kind, String, &FilePath, Option<Gap>)> {
    let files = analysis.inputs.module.files.iter().chain(&analysis.inputs.side_files);
    let files = files.filter(|file| matches!(file.kind, FileKind::Stack | FileKind::Query));
    files.flat_map(|file| file.body.blocks().map(move |block| (file, block))).filter_map(move |(file, block)| {
        match (file.kind, block.kind.name.as_str(), &block.labels[..]) {
            (FileKind::Stack, "stack", [name]) => {
                let address = format!("stack.{}", name.name);
                Some((Kind::Call, address.clone(), &file.path, Some((Cause::OTHER_STACK, address))))
            }
            (FileKind::Query, "list", [ty, name]) => {
                let list = Declaration::new(file, block);
                let address =
                    ResourceAddress { kind: ResourceKind::List, ty: ty.name.clone(), name: name.name.clone() };
                let gap = block_gap(analysis, &list, &list.provider().name, Some(&address));
                Some((Kind::Block, address.to_string(), &file.path, gap))
            }
            _ => None,
        }
    })
}

fn block_gap(
    analysis: &Analysis,
    block: &Declaration,
    local_name: &Name,
    resource: Option<&ResourceAddress>,
) -> Option<Gap> {
    let Some(provider) = analysis.inputs.providers.get(local_name) else {
        return Some((Cause::NO_PROVIDER, local_name.to_string()));
    };
    let cause = match (provider.checkable(), resource) {
        (None, _) if provider.failure.is_some() => Cause::PROVIDER_FAILED,
        _ if provider.trust == Trust::Pending => Cause::PENDING,
        (None, _) => Cause::NO_SCHEMA,
        _ if provider.trust == Trust::Partial => Cause::STAND_IN,
        (Some(schema), Some(ResourceAddress { kind, ty, .. })) if schema.resource(*kind, ty).is_none() => {
            // An error says that the type does not exist, and that is all there is to say of the block.
            if provider.trust == Trust::Exact && schema.resource_names(*kind).binary_search(ty).is_err() {
                return None;
            }
            Cause::NEW_TYPE
        }
        _ if has_unjudged_name(analysis, block) => Cause::NEW_NAME,
        _ => return None,
    };
    Some((cause, provider.address.to_string()))
}

fn has_unjudged_name(analysis: &Analysis, declaration: &Declaration) -> bool {
    let overrides = declaration.overrides.iter().map(|it| (&it.file, it.node.span));
    std::iter::once((&declaration.file, declaration.block.span)).chain(overrides).any(|(file, block)| {
        let names = analysis.tables(&file.path).map_or(&[][..], |tables| tables.unjudged());
        names.get(names.partition_point(|name| name.start < block.start)).is_some_and(|name| block.contains(*name))
    })
}

fn source_gap(unit: &Placed, source: &Source) -> Gap {
    match source {
        Source::Remote(address) => (Cause::NOT_FETCHED, RemoteSource::of_unit(address).to_string()),
        Source::Local { dir, .. } => (Cause::NO_MODULE, name_of(dir).to_owned()),
        Source::Own | Source::Unknown(_) => (Cause::UNKNOWN_SOURCE, name_of(unit.seat.dir()).to_owned()),
    }
}

fn call_gap(address: &str, call: &Declaration) -> Gap {
    match (RemoteSource::of(call), call.source()) {
        (Some(remote), _) => (Cause::NOT_FETCHED, remote.to_string()),
        (None, Some(source)) if local_path(Path::new(""), source).is_some() => (Cause::NO_MODULE, source.to_string()),
        (None, Some(_)) => (Cause::COMPUTED_VERSION, address.to_owned()),
        (None, None) => (Cause::COMPUTED_SOURCE, address.to_owned()),
    }
}
