//! Says how a launch's surroundings differ from the user's own.

use std::path::Path;

use indexmap::IndexSet;

use super::original::Original;
use super::set_up::Stage;
use crate::confine::{Capabilities, Enclosure};
use crate::spec::Profile;

const MOST_NAMES: usize = 8;

pub fn on_confinement(enclosure: &Enclosure, capabilities: Capabilities) -> Vec<String> {
    let name = enclosure.method.name();
    let lacks = [
        (!capabilities.private_tmp, "there is no private /tmp, so hooks can write to $TMPDIR but not to /tmp"),
        (!capabilities.no_network && !enclosure.network.anywhere, "the network is not cut off on this kernel"),
        (!capabilities.own_sockets, "no Unix socket can be opened on this kernel"),
    ];
    lacks.iter().filter(|(applies, _)| *applies).map(|(_, lack)| format!("Under {name}, {lack}.")).collect()
}

pub fn on_replaced_sandbox(enclosure: &Enclosure, runtime: &str) -> String {
    let name = enclosure.method.name();
    format!(
        "{runtime}'s own sandbox cannot start inside {name} here, so ours replaces it. A step that it would stop may run."
    )
}

pub fn on_package(original: &Original, profile: &Profile) -> Option<String> {
    let top = &original.repository.as_ref()?.top;
    (profile.users.reads_only_the_top && *top != original.project).then(|| {
        format!(
            "{} takes a project's hooks from the top of its repository, which is {}.",
            profile.contract.name,
            top.display()
        )
    })
}

/// Names each by the folder or file at the top of the workspace or the plugin that holds it.
pub fn on_links(stage: &Stage) -> Option<String> {
    let roots = stage.roots();
    let top = |link: &Path| {
        let root = [Some(roots.workspace), roots.plugin, roots.home]
            .into_iter()
            .flatten()
            .find(|root| link.starts_with(root))?;
        Some(link.strip_prefix(root).ok()?.iter().next()?.to_string_lossy().into_owned())
    };
    let mut names: Vec<_> =
        stage.copier.linked.iter().filter_map(|link| top(link)).collect::<IndexSet<_>>().into_iter().collect();
    if names.is_empty() {
        return None;
    }
    if names.len() > MOST_NAMES {
        names.splice(MOST_NAMES.., ["more".to_owned()]);
    }
    Some(format!(
        "Too large to copy whole: {}. Some folders there are linked, and cannot be changed.",
        names.join(", ")
    ))
}
