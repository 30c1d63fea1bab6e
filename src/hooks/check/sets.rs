//! Divides a project's hooks into the sets that are tried together.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::user_files;
use crate::files;
use crate::hooks::config::marketplace::{self, Listed};
use crate::hooks::config::{self, Roots};
use crate::hooks::evidence::{Audience, DeclaredHook};
use crate::hooks::test_file::SetupKeys;
use crate::problem::Result;
use crate::spec::{Plugin, Profile};

/// One runtime's hooks in the project and the home, or in one plugin.
pub struct HookSet {
    pub profile: &'static Profile,
    pub setup: SetupKeys,
    pub plugin_name: Option<String>,
    pub hooks: Vec<DeclaredHook>,
    /// Its runtime is not installed, so its hooks are not run.
    pub is_only_read: bool,
}

/// The project's own set comes first, even if it is empty. Files that are written for another runtime count only beside
/// this one's own, or if this one `was_asked_for`.
pub fn sets_of(
    profile: &'static Profile,
    root: &Path,
    home: Option<&Path>,
    was_asked_for: bool,
) -> Result<Vec<HookSet>> {
    let moved = user_files::moved_places(profile);
    let mut hooks = config::declared(profile, &Roots { home, moved: &moved, ..Roots::of(root) });
    // Whether such a runtime reads them depends on a setting that we cannot see.
    hooks.retain(|hook| was_asked_for || profile.can_be_launched() || hook.audience != Audience::AnotherRuntime);
    let copy = home.map(|home| user_files::to_copy(profile, home, &hooks)).transpose()?;
    let files = home.iter().flat_map(|home| user_files::brought_settings(profile, home, &hooks)).collect();
    let set = |setup, plugin_name, hooks| HookSet { profile, setup, plugin_name, hooks, is_only_read: false };
    let mut sets = vec![set(SetupKeys { copy, files, ..SetupKeys::default() }, None, hooks)];
    if let Some(rules) = &profile.users.plugin {
        for plugin in plugin_directories(root, rules) {
            let mut hooks = config::declared(profile, &Roots { plugin: Some(&plugin), ..Roots::of(root) });
            hooks.retain(|hook| hook.file_in_plugin().is_some());
            let relative: PathBuf =
                Path::new(".").join(plugin.strip_prefix(root).unwrap_or(&plugin)).components().collect();
            let setup = SetupKeys { plugin: Some(relative.display().to_string()), ..SetupKeys::default() };
            sets.push(set(setup, Some(config::plugin_name(&plugin, rules)), hooks));
        }
    }
    for set in sets
        .iter_mut()
        .filter(|set| !was_asked_for && set.hooks.iter().all(|hook| hook.audience == Audience::AnotherRuntime))
    {
        set.hooks.clear();
    }
    Ok(sets)
}

/// One that a marketplace lists needs no manifest.
fn plugin_directories(root: &Path, rules: &Plugin) -> Vec<PathBuf> {
    let usual = [root.to_owned()].into_iter().chain(files::entries_matching(root, "plugins/*"));
    let listed = marketplace::listed(root, rules).into_iter().filter_map(|listed| match listed {
        Listed::Directory(directory) => Some(directory),
        Listed::OutOfReach(_) => None,
    });
    let mut all: Vec<_> =
        usual.filter(|directory| config::manifest_of(directory, rules).is_some()).chain(listed).collect();
    // One that a link leads to as well goes by its own path.
    let real = |directory: &PathBuf| dunce::canonicalize(directory).unwrap_or(directory.clone());
    all.sort_by_key(|directory| real(directory) != *directory);
    let mut seen = HashSet::new();
    all.retain(|directory| seen.insert(real(directory)));
    all
}
