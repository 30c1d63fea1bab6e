//! Finds the hooks that a project already has, for each runtime.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::options::HookOptions;
use super::user_files;
use crate::evidence::{Audience, DeclaredHook};
use crate::files::{self, bad_file};
use crate::hooks::{self, Roots};
use crate::plan::users::OWN_DIRECTORY;
use crate::problem::{Code, Problem, Result};
use crate::runtime;
use crate::spec::Profile;
use crate::spec::test_file::SetupKeys;

#[derive(Default)]
pub struct CheckRequest {
    pub directory: PathBuf,
    /// Take the user's own hooks too.
    pub user: bool,
    pub blocks: Vec<String>,
    pub allows: Vec<String>,
}

/// One runtime's hooks in the project and the home, or in one plugin.
pub struct HookSet {
    pub profile: &'static Profile,
    pub setup: SetupKeys,
    pub hooks: Vec<DeclaredHook>,
}

/// The nearest directory that is a repository or has an agent's config, short of the home.
pub fn root_of(directory: &Path) -> PathBuf {
    let has_config = |above: &Path| {
        let roots = Roots::of(above);
        Profile::all().unwrap_or_default().iter().any(|profile| !hooks::config_files(profile, &roots).is_empty())
    };
    upwards(directory).find(|above| above.join(".git").exists() || has_config(above)).unwrap_or(directory).to_owned()
}

fn upwards(directory: &Path) -> impl Iterator<Item = &Path> {
    let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    directory.ancestors().take_while(move |above| Some(*above) != home.as_deref())
}

pub struct Discovered {
    /// The project's real path.
    pub root: PathBuf,
    /// Where to try a second start: where `check` was pointed, or else any folder of sources.
    pub subdirectory: String,
    pub sets: Vec<HookSet>,
}

pub fn discover(request: &CheckRequest, options: &HookOptions) -> Result<Discovered> {
    let start = dunce::canonicalize(&request.directory).ok().filter(|start| start.is_dir());
    let start =
        start.ok_or_else(|| bad_file(&request.directory, "is not a directory.", "Name the project's directory."))?;
    let ids = runtime::ids().into_iter().filter(|id| options.runtimes.is_empty() || options.asks_for(id));
    let profiles: Vec<_> = ids.map(Profile::load).collect::<Result<_>>()?;
    let sets_in = |root: &Path, home: Option<&Path>| -> Result<Vec<_>> {
        let of_each =
            profiles.iter().map(|profile| sets_of(profile, root, home, options.asks_for(&profile.contract.id)));
        Ok(of_each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    };
    let is_root =
        |above: &&Path| above.join(".git").exists() || sets_in(above, None).is_ok_and(|sets| !sets.is_empty());
    let root = upwards(&start).find(is_root).unwrap_or(&start).to_owned();
    let sets = sets_in(&root, if request.user { std::env::home_dir() } else { None }.as_deref())?;
    if sets.is_empty() {
        let places = Vec::from_iter(places_searched(&profiles, request.user)).join(", ");
        return Err(Problem::new(
            Code::NothingChecked,
            format!("No hooks were found in {}, after a look at {places}.", root.display()),
            "Name the project's directory, or pass --user for the hooks in your home.",
        ));
    }
    Ok(Discovered { subdirectory: subdirectory(&root, &start), root, sets })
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

/// Files that are written for another runtime make a set only if this runtime `was_asked_for`.
fn sets_of(profile: &'static Profile, root: &Path, home: Option<&Path>, was_asked_for: bool) -> Result<Vec<HookSet>> {
    let moved = user_files::moved_places(profile);
    let hooks = hooks::declared(profile, &Roots { home, moved: &moved, ..Roots::of(root) });
    let copy = home.map(|home| user_files::to_copy(profile, home, &hooks)).transpose()?;
    let mut sets = vec![HookSet { profile, setup: SetupKeys { copy, ..SetupKeys::default() }, hooks }];

    let manifests = profile.users.plugin.as_ref().map_or(&[][..], |plugin| &plugin.manifests);
    let manifests = if was_asked_for { manifests } else { &manifests[..manifests.len().min(1)] };
    let is_plugin = |directory: &PathBuf| manifests.iter().any(|name| directory.join(name).exists());
    for plugin in [root.to_owned()].into_iter().chain(files::entries_matching(root, "plugins/*")).filter(is_plugin) {
        let mut hooks = hooks::declared(profile, &Roots { plugin: Some(&plugin), ..Roots::of(root) });
        hooks.retain(|hook| hook.file.starts_with("plugin "));
        let relative: PathBuf =
            Path::new(".").join(plugin.strip_prefix(root).unwrap_or(&plugin)).components().collect();
        let setup = SetupKeys { plugin: Some(relative.display().to_string()), ..SetupKeys::default() };
        sets.push(HookSet { profile, setup, hooks });
    }
    sets.retain(|set| set.hooks.iter().any(|hook| was_asked_for || hook.audience != Audience::AnotherRuntime));
    Ok(sets)
}

fn places_searched<'a>(profiles: &[&'a Profile], home_too: bool) -> IndexSet<&'a str> {
    let mut places = IndexSet::new();
    for users in profiles.iter().map(|profile| &profile.users) {
        places.extend(users.files.iter().filter(|file| home_too || !file.starts_with('~')).map(String::as_str));
        places.extend(users.plugin.iter().flat_map(|plugin| &plugin.manifests).map(String::as_str));
    }
    places
}
