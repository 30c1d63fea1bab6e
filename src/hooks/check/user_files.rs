//! What `check --user` takes from the real home: never a whole config directory, with its logins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::hooks::config::settings;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::source::command_line::in_home;
use crate::install::users_directory;
use crate::problem::Result;
use crate::spec::{Profile, Surroundings};

/// The places in the home that the user's variables have moved, and where each is now.
pub fn moved_places(profile: &Profile) -> Vec<(&str, PathBuf)> {
    let moved = profile.users.moved_by.iter();
    moved.filter_map(|(variable, place)| Some((place.as_str(), users_directory(variable, &[])?))).collect()
}

/// The config files, what their commands name, and the shell profiles, as the `copy` key of a test would give them.
pub fn to_copy(profile: &Profile, home: &Path, hooks: &[DeclaredHook]) -> Result<IndexMap<String, String>> {
    let mut wanted: Vec<(PathBuf, PathBuf)> = Vec::new();
    for hook in hooks {
        wanted.extend(hook.file.strip_prefix("~/").map(|place| (hook.path.clone().into(), place.into())));
        for word in hook.command.replace(['"', '\''], "").split_whitespace() {
            wanted.extend(named_by(word, profile, home).map(with_its_imports));
        }
    }
    wanted.extend(Surroundings::load()?.profiles.iter().map(|name| (home.join(name), name.into())));
    let existing = wanted.into_iter().filter(|(original, _)| original.exists());
    Ok(existing.map(|(original, place)| (original.display().to_string(), format!("~/{}", place.display()))).collect())
}

/// The original that a word of a command names, and its place in the throwaway home.
fn named_by(word: &str, profile: &Profile, home: &Path) -> Option<(PathBuf, PathBuf)> {
    let through_variable = profile.users.moved_by.iter().find_map(|(variable, place)| {
        let rest = match word.strip_prefix(&format!("${{{variable}")) {
            Some(braced) => braced.rsplit_once('}')?.1,
            None => word.strip_prefix(&format!("${variable}"))?,
        };
        let (directory, rest) = (users_directory(variable, std::slice::from_ref(place))?, rest.strip_prefix('/')?);
        Some((directory.join(rest), Path::new(place).join(rest)))
    });
    through_variable.or_else(|| in_home(word).map(|place| (home.join(place), place.to_owned())))
}

/// A script's own directory may hold what it imports, unless that is the config directory itself.
fn with_its_imports((original, place): (PathBuf, PathBuf)) -> (PathBuf, PathBuf) {
    match (original.parent(), place.parent()) {
        (Some(from), Some(to)) if to.components().count() > 1 && to.ends_with("hooks") => (from.into(), to.into()),
        _ => (original, place),
    }
}

/// The settings about hooks in those files of the home that have no hook, and so are not copied.
pub fn brought_settings(profile: &Profile, home: &Path, hooks: &[DeclaredHook]) -> BTreeMap<String, String> {
    let moved = moved_places(profile);
    let original = |inner: &str| {
        let elsewhere =
            moved.iter().find_map(|(place, now)| Some(now.join(Path::new(inner).strip_prefix(place).ok()?)));
        elsewhere.unwrap_or(home.join(inner))
    };
    let uncopied =
        profile.users.brought_settings.iter().filter(|(file, _)| hooks.iter().all(|hook| hook.file != **file));
    let brought = uncopied.filter_map(|(file, members)| {
        Some((file.clone(), settings::only_members(&original(file.strip_prefix("~/")?), members)?))
    });
    brought.collect()
}
