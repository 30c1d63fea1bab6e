//! Finds what lets a hook work on this machine, and will not be so in a teammate's clone.

use std::collections::BTreeMap;
use std::path::Path;

use super::footprints::Names;
use super::set_up::Stage;
use super::spelling::spelling_on_disk;
use crate::files;
use crate::hooks::evidence::{HookEvidence, Unportable};

const PLAIN_FILE_MODE: u32 = 0o100_644;

/// By tap label.
pub fn inspect(evidence: &HookEvidence, stage: &Stage, names: &Names) -> BTreeMap<String, Vec<Unportable>> {
    let mut started = Vec::new();
    for (label, scripts) in &evidence.scripts {
        let on_disk = scripts.iter().filter(|script| script.defect.is_none());
        started
            .extend(on_disk.map(|script| (label, Path::new(&script.seen_from).join(&script.path), script.is_program)));
    }
    for (index, footprint) in &evidence.footprints {
        let own_programs = footprint.started_scripts.iter();
        started.extend(own_programs.map(|name| (&evidence.launch.records[*index].label, names.path(name), true)));
    }
    started.sort();
    started.dedup();

    let name = |path: &Path| names.name(&path.to_string_lossy());
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for (label, path, is_program) in started {
        let path = files::without_dots(&path);
        let Some(on_disk) = spelling_on_disk(&path, stage).filter(|_| path.is_file()) else { continue };
        if on_disk != path {
            let other_case = Unportable::OtherCase { written: name(&path), on_disk: name(&on_disk) };
            found.entry(label.clone()).or_default().push(other_case);
        }
        if is_program && is_a_plain_file_in_git(&on_disk, stage) == Some(true) {
            found.entry(label.clone()).or_default().push(Unportable::NoExecuteBitInGit(name(&on_disk)));
        }
    }
    found
}

/// None for a file that git does not track, or that is no script for a POSIX system.
fn is_a_plain_file_in_git(path: &Path, stage: &Stage) -> Option<bool> {
    let original = dunce::canonicalize(stage.original_of(path)?).ok()?;
    files::read_text(&original).ok().filter(|text| text.starts_with("#!"))?;
    let repository = git2::Repository::discover(original.parent()?).ok()?;
    let inner = original.strip_prefix(dunce::canonicalize(repository.workdir()?).ok()?).ok()?;
    Some(repository.index().ok()?.get_path(inner, 0)?.mode == PLAIN_FILE_MODE)
}
