//! Finds the hooks that a project already has, for each runtime.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use super::options::HookOptions;
use crate::evidence::{Audience, DeclaredHook};
use crate::files::bad_file;
use crate::hooks::{self, Roots};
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

/// One runtime's hooks in the project, or in the project and one plugin.
pub struct HookSet {
    pub profile: &'static Profile,
    pub setup: SetupKeys,
    pub hooks: Vec<DeclaredHook>,
}

/// The nearest directory that is a repository or has an agent's config, short of the home.
pub fn root_of(directory: &Path) -> PathBuf {
    let has_config = |above: &Path| {
        let roots = Roots { workspace: above, home: None, plugin: None };
        Profile::all().unwrap_or_default().iter().any(|profile| !hooks::config_files(profile, &roots).is_empty())
    };
    let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    let mut above = directory.ancestors().take_while(|above| Some(*above) != home.as_deref());
    above.find(|above| above.join(".git").exists() || has_config(above)).unwrap_or(directory).to_owned()
}

/// With the project's real path.
pub fn discover(request: &CheckRequest, options: &HookOptions) -> Result<(PathBuf, Vec<HookSet>)> {
    let root = dunce::canonicalize(&request.directory).ok().filter(|root| root.is_dir());
    let root =
        root.ok_or_else(|| bad_file(&request.directory, "is not a directory.", "Name the project's directory."))?;
    let home = if request.user { std::env::home_dir() } else { None };
    let ids = runtime::ids().into_iter().filter(|id| options.runtimes.is_empty() || options.asks_for(id));
    let profiles: Vec<_> = ids.map(Profile::load).collect::<Result<_>>()?;
    let mut sets = Vec::new();
    for profile in &profiles {
        sets.extend(sets_of(profile, &root, home.as_deref(), options.asks_for(&profile.contract.id)));
    }
    if sets.is_empty() {
        let places = Vec::from_iter(places_searched(&profiles, request.user)).join(", ");
        return Err(Problem::new(
            Code::NothingChecked,
            format!("No hooks were found in {}, after a look at {places}.", root.display()),
            "Name the project's directory, or pass --user for the hooks in your home.",
        ));
    }
    Ok((root, sets))
}

/// Files that are written for another runtime make a set only if this runtime `was_asked_for`.
fn sets_of(profile: &'static Profile, root: &Path, home: Option<&Path>, was_asked_for: bool) -> Vec<HookSet> {
    let manifests = profile.users.plugin.as_ref().map_or(&[][..], |plugin| &plugin.manifests);
    let manifests = if was_asked_for { manifests } else { &manifests[..manifests.len().min(1)] };
    let shelf = std::fs::read_dir(root.join("plugins")).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_plugin = |directory: &PathBuf| manifests.iter().any(|name| directory.join(name).exists());
    let mut plugins: Vec<_> = [root.to_owned()].into_iter().chain(shelf).filter(is_plugin).map(Some).collect();
    plugins.sort();
    if plugins.is_empty() {
        plugins.push(None);
    }
    let relative = |plugin: &PathBuf| {
        let path: PathBuf = Path::new(".").join(plugin.strip_prefix(root).unwrap_or(plugin)).components().collect();
        path.display().to_string()
    };
    let mut sets = Vec::new();
    for plugin in plugins {
        let hooks = hooks::declared(profile, &Roots { workspace: root, home, plugin: plugin.as_deref() });
        if hooks.iter().any(|hook| was_asked_for || hook.audience != Audience::AnotherRuntime) {
            let (copy, plugin) = (home.map(|home| home_files(home, &hooks)), plugin.as_ref().map(relative));
            sets.push(HookSet { profile, setup: SetupKeys { copy, plugin, ..SetupKeys::default() }, hooks });
        }
    }
    sets
}

fn places_searched<'a>(profiles: &[&'a Profile], home_too: bool) -> IndexSet<&'a str> {
    let mut places = IndexSet::new();
    for users in profiles.iter().map(|profile| &profile.users) {
        places.extend(users.files.iter().filter(|file| home_too || !file.starts_with('~')).map(String::as_str));
        places.extend(users.plugin.iter().flat_map(|plugin| &plugin.manifests).map(String::as_str));
    }
    places
}

/// The user's config files and what their commands name in the home; never a whole config directory, with its logins.
fn home_files(home: &Path, hooks: &[DeclaredHook]) -> IndexMap<String, String> {
    let mut wanted = Vec::new();
    for hook in hooks {
        wanted.extend(hook.file.strip_prefix("~/").map(PathBuf::from));
        for word in hook.command.replace(['"', '\''], "").split_whitespace() {
            let Some(script) =
                ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| word.strip_prefix(prefix)).map(Path::new)
            else {
                continue;
            };
            // A script's own directory may hold what it imports, unless that is the config directory itself.
            wanted.push(
                script
                    .parent()
                    .filter(|parent| parent.components().count() > 1 && parent.ends_with("hooks"))
                    .unwrap_or(script)
                    .to_owned(),
            );
        }
    }
    let existing = wanted.into_iter().filter(|path| home.join(path).exists());
    existing.map(|path| (home.join(&path).display().to_string(), format!("~/{}", path.display()))).collect()
}
