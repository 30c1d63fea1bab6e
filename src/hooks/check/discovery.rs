//! Finds the hooks that a project already has, for each runtime.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::leftovers;
use super::project_files::ProjectFiles;
use super::sets::{HookSet, sets_of};
use crate::files;
use crate::hooks::machine::Machine;
use crate::hooks::options::HookOptions;
use crate::hooks::plan::OWN_DIRECTORY;
use crate::hooks::root::upwards;
use crate::problem::{Code, Problem, Result};
use crate::spec::{Contract, Profile, registry};
use crate::text::sentences;

#[derive(Default)]
pub struct CheckRequest {
    pub directory: PathBuf,
    /// Take the user's own hooks too.
    pub user: bool,
    pub blocks: Vec<String>,
    pub allows: Vec<String>,
    pub protects: Vec<String>,
    pub hides: Vec<String>,
    pub variants: bool,
    /// Installers, whose hooks are known only once they have run.
    pub install: Vec<String>,
    pub is_an_audit: bool,
}

pub struct Discovered {
    /// The project's real path.
    pub root: PathBuf,
    /// Where to try a second start: where `check` was pointed, or else any folder of sources.
    pub subdirectory: String,
    pub sets: Vec<HookSet>,
    pub files: ProjectFiles,
}

pub fn discover(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Discovered> {
    let start = files::real_directory(&request.directory)?;
    let ids = registry::ids_with_hooks().into_iter().filter(|id| options.admits(id));
    let profiles: Vec<_> = ids.map(Profile::load).collect::<Result<_>>()?;
    let sets_in = |root: &Path, home: Option<&Path>| -> Result<Vec<_>> {
        let of_each =
            profiles.iter().map(|profile| sets_of(profile, root, home, options.asks_for(&profile.contract.id)));
        Ok(of_each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    };
    let has_hooks = |set: &HookSet| !set.hooks.is_empty();
    let is_root = |above: &&Path| {
        above.join(".git").exists() || sets_in(above, None).is_ok_and(|sets| sets.iter().any(has_hooks))
    };
    let root = upwards(&start).find(is_root).unwrap_or(&start).to_owned();
    let mut sets = sets_in(&root, if request.user { std::env::home_dir() } else { None }.as_deref())?;
    for set in &mut sets {
        let Contract { id, package, .. } = &*set.profile.contract;
        let is_wanted = machine.is_installed(id) || (options.asks_for(id) && package.can_be_fetched());
        set.is_only_read = !is_wanted && !set.profile.users.must_be_installed;
        let is_tried = is_wanted || (options.asks_for(id) && set.profile.users.documented.is_some());
        if !request.install.is_empty() && is_tried && set.setup.plugin.is_none() {
            set.setup.install = Some(request.install.clone());
        }
    }
    sets.retain(|set| has_hooks(set) || set.setup.install.is_some());
    let files = ProjectFiles::list(&root);
    if sets.is_empty() {
        let unchecked = leftovers::findings(&root, &files)?.into_iter().map(|(_, _, finding)| finding.what);
        let unchecked = unchecked.chain(leftovers::of_unsupported_runtimes(&root, profiles.first().copied()));
        let message = format!("No hooks were found in {}.", root.display());
        let remedy = if request.install.is_empty() {
            &format!(
                "Name the project's directory, or pass --user for the hooks in your home. \
                 `agent-hook-probe explain {} pre_tool` shows where a hook goes, and how it blocks a call.",
                if let [only] = profiles[..] { &only.contract.id } else { "RUNTIME" }
            )
        } else {
            "No agent CLI is on PATH to try the installer with, so name one with --runtime."
        };
        return Err(Problem::new(Code::NothingChecked, sentences([message].into_iter().chain(unchecked)), remedy));
    }
    let runnable = sets.iter().filter(|set| !set.is_only_read);
    options.check_versions_fit(&runnable.map(|set| set.profile.contract.id.as_str()).collect())?;
    // One runtime's sets answer for a --blocks together, so they stay in one share.
    let runtimes: IndexSet<_> = sets.iter().map(|set| &set.profile.contract.id).collect();
    sets.retain(|set| {
        runtimes.get_index_of(&set.profile.contract.id).is_some_and(|place| options.is_in_our_share(place))
    });
    Ok(Discovered { subdirectory: subdirectory(&root, &start), root, sets, files })
}

fn subdirectory(root: &Path, start: &Path) -> String {
    let mut walk = ignore::WalkBuilder::new(root);
    let entries = walk.max_depth(Some(1)).require_git(false).sort_by_file_name(Ord::cmp).build().flatten();
    let folders =
        entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir())).map(ignore::DirEntry::into_path);
    let mut candidates = [start.to_owned(), root.join("src")].into_iter().chain(folders);
    let chosen = candidates.find(|folder| folder != root && folder.is_dir());
    chosen
        .and_then(|folder| Some(folder.strip_prefix(root).ok()?.to_str()?.to_owned()))
        .unwrap_or(OWN_DIRECTORY.to_owned())
}
