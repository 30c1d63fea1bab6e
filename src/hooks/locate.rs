//! Finds the files in which a runtime looks for hooks.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::Value;

use super::document::Document;
use crate::evidence::Audience;
use crate::files;
use crate::spec::{Plugin, Profile};

const SCRIPT_ENDINGS: [&str; 3] = ["js", "mjs", "ts"];

/// The directories that hold a user's files: the real ones, or a launch's copies.
pub struct Roots<'a> {
    pub workspace: &'a Path,
    pub home: Option<&'a Path>,
    pub plugin: Option<&'a Path>,
    /// Places in the home that a variable has moved, and where each is now.
    pub moved: &'a [(&'a str, PathBuf)],
}

impl<'a> Roots<'a> {
    pub fn of(workspace: &'a Path) -> Self {
        Self { workspace, home: None, plugin: None, moved: &[] }
    }

    /// Where a pattern that starts at the home really starts, what its owner calls that place, and the rest of it.
    fn in_home<'p>(&self, pattern: &'p str) -> Option<(&Path, String, &'p str)> {
        let moved = self.moved.iter().find_map(|(place, now)| {
            let rest = Path::new(pattern).strip_prefix(place).ok()?.to_str()?;
            Some((now.as_path(), format!("~/{}", &pattern[..pattern.len() - rest.len()]), rest))
        });
        self.home.map(|home| moved.unwrap_or((home, "~/".to_owned(), pattern)))
    }
}

pub struct ConfigFile {
    pub path: PathBuf,
    /// As its owner knows it.
    pub name: String,
    pub audience: Audience,
}

impl ConfigFile {
    fn new(root: &Path, prefix: &str, path: PathBuf, audience: Audience) -> Self {
        let name = format!("{prefix}{}", path.strip_prefix(root).unwrap_or(&path).display());
        Self { path, name, audience }
    }

    pub fn is_script(&self) -> bool {
        self.path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known))
    }
}

pub fn config_files(profile: &Profile, roots: &Roots) -> Vec<ConfigFile> {
    let own = profile.users.files.iter().map(|pattern| (pattern, Audience::ThisRuntime));
    let borrowed = profile.users.borrowed_files.iter().map(|pattern| (pattern, Audience::AnotherRuntime));
    let mut found = Vec::new();
    for (pattern, audience) in own.chain(borrowed) {
        let place = match pattern.strip_prefix("~/") {
            Some(rest) => roots.in_home(rest),
            None => Some((roots.workspace, String::new(), pattern.as_str())),
        };
        let Some((root, prefix, pattern)) = place else { continue };
        found.extend(
            files::matching(root, pattern).into_iter().map(|path| ConfigFile::new(root, &prefix, path, audience)),
        );
    }
    if let (Some(root), Some(plugin)) = (roots.plugin, &profile.users.plugin) {
        found.extend(plugin_files(root, plugin));
    }
    found
}

/// The manifest that the runtime goes by, the files that it names, and the usual hooks file.
fn plugin_files(root: &Path, plugin: &Plugin) -> Vec<ConfigFile> {
    let manifests: Vec<_> = plugin.manifests.iter().map(|name| root.join(name)).filter(|path| path.is_file()).collect();
    let has_own_manifest = plugin.manifests.first().is_some_and(|own| root.join(own).is_file());
    let audience = if has_own_manifest { Audience::ThisRuntime } else { Audience::AnotherRuntime };
    let mut paths: IndexMap<_, _> = manifests.iter().take(1).map(|manifest| (manifest.clone(), audience)).collect();

    let manifest = manifests.first().and_then(|path| Document::read(path).ok());
    let hooks = manifest
        .map(|mut manifest| manifest.value.get_mut("hooks").map(Value::take).unwrap_or_default())
        .unwrap_or_default();
    for named in hooks.as_array().map_or(std::slice::from_ref(&hooks), Vec::as_slice).iter().filter_map(Value::as_str) {
        let path: PathBuf = root.join(named).components().collect();
        // A file outside the plugin is not ours to rewrite.
        if path.starts_with(root) && !path.iter().any(|part| part == "..") {
            paths.insert(path, audience);
        }
    }
    if hooks.is_null() || !plugin.manifest_replaces_default {
        let audience = if has_own_manifest && manifests.len() > 1 { Audience::Several } else { audience };
        let usual = plugin.usual_files.iter().map(|name| root.join(name)).find(|path| path.is_file());
        if let Some(path) = usual {
            paths.entry(path).or_insert(audience);
        }
    }
    let existing = paths.into_iter().filter(|(path, _)| path.is_file());
    existing.map(|(path, audience)| ConfigFile::new(root, "plugin ", path, audience)).collect()
}
