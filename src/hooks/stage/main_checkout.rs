//! For a runtime that, in a linked worktree, takes the project's hooks from the main checkout.

use std::fs;
use std::path::{Path, PathBuf};

use super::mirror::Mirror;
use super::set_up::Stage;
use crate::hooks::test_file::SetupKeys;
use crate::problem::Result;
use crate::process;
use crate::spec::Profile;

/// Has the runtime read the workspace's configs, which are those that we tap, wherever it would find the same hooks
/// anyway. Where it would not, the hooks fail as they really do, and a note says why.
pub fn share_configs(stage: &mut Stage, mirror: &Mirror, profile: &Profile, setup: &SetupKeys) -> Result<()> {
    let Some(folder) = counterpart(mirror).filter(|_| profile.users.worktrees_use_main_checkout) else { return Ok(()) };
    // Such a test is about its own hooks, whichever checkout it is run from.
    let brings_own_files = !setup.files.is_empty() || setup.copy.is_some() || setup.install.is_some();
    for name in profile.users.files.iter().filter(|name| !name.starts_with('~')) {
        let [here, there] = [&mirror.original.project, &folder].map(|folder| folder.join(name));
        if fs::read(&here).ok() != fs::read(&there).ok() && !brings_own_files {
            let (runtime, there) = (&profile.contract.name, there.display());
            stage.notes.push(format!(
                "In a linked worktree, {runtime} takes its hooks from {there}, which differs from {name} here."
            ));
            continue;
        }
        let link = mirror.place_of(&there);
        stage.write(&link, "")?;
        fs::remove_file(&link)?;
        if process::LINKS_ARE_SYMBOLIC || mirror.place_of(&here).exists() {
            process::link_file(&mirror.place_of(&here), &link)?;
        }
    }
    Ok(())
}

/// The project's folder in the main checkout, if the project is in a linked worktree.
fn counterpart(mirror: &Mirror) -> Option<PathBuf> {
    let repository = mirror.original.repository.as_ref()?;
    let is_linked = repository.git_directory != repository.common_directory;
    let main = Some(&repository.common_directory).filter(|common| is_linked && common.ends_with(".git"))?;
    let from_top: &Path = mirror.original.project.strip_prefix(&repository.top).ok()?;
    Some(main.parent()?.join(from_top))
}
