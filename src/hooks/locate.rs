//! Finds the files in which a runtime looks for hooks.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::Value;

use super::document::Document;
use crate::files;
use crate::spec::Profile;

const SCRIPT_ENDINGS: [&str; 3] = ["js", "mjs", "ts"];

/// The directories that hold a user's files: the real ones, or a launch's copies.
pub struct Roots<'a> {
    pub workspace: &'a Path,
    pub home: Option<&'a Path>,
    pub plugin: Option<&'a Path>,
}

pub struct ConfigFile {
    pub path: PathBuf,
    /// As its owner knows it.
    pub name: String,
    /// It is written for another runtime.
    pub borrowed: bool,
}

impl ConfigFile {
    fn new(root: &Path, prefix: &str, path: PathBuf, borrowed: bool) -> Self {
        let name = format!("{prefix}{}", path.strip_prefix(root).unwrap_or(&path).display());
        Self { path, name, borrowed }
    }

    pub fn is_script(&self) -> bool {
        self.path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known))
    }
}

pub fn config_files(profile: &Profile, roots: &Roots) -> Vec<ConfigFile> {
    let own = profile.users.files.iter().map(|pattern| (pattern, false));
    let borrowed = profile.users.borrowed_files.iter().map(|pattern| (pattern, true));
    let mut found = Vec::new();
    for (pattern, borrowed) in own.chain(borrowed) {
        let (root, prefix, pattern) = match (pattern.strip_prefix("~/"), roots.home) {
            (Some(rest), Some(home)) => (home, "~/", rest),
            (Some(_), None) => continue,
            (None, _) => (roots.workspace, "", pattern.as_str()),
        };
        found.extend(
            files::matching(root, pattern).into_iter().map(|path| ConfigFile::new(root, prefix, path, borrowed)),
        );
    }
    if let (Some(root), Some(plugin)) = (roots.plugin, &profile.users.plugin) {
        let borrowed = !plugin.manifests.first().is_some_and(|own| root.join(own).exists());
        let paths = plugin_files(root, &plugin.manifests).into_iter().filter(|path| path.is_file());
        found.extend(paths.map(|path| ConfigFile::new(root, "plugin ", path, borrowed)));
    }
    found
}

/// The manifests, the usual hooks file, and those that a manifest names.
fn plugin_files(root: &Path, manifests: &[String]) -> IndexSet<PathBuf> {
    let manifests: Vec<_> = manifests.iter().map(|name| root.join(name)).collect();
    let mut paths = IndexSet::from_iter(manifests.clone());
    paths.insert(root.join("hooks/hooks.json"));
    for manifest in manifests.iter().filter_map(|path| Document::read(path).ok()) {
        let listed = &manifest.value["hooks"];
        let listed = listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice);
        let named =
            listed.iter().filter_map(Value::as_str).map(|path| root.join(path).components().collect::<PathBuf>());
        // A file outside the plugin is not ours to rewrite.
        paths.extend(named.filter(|path| path.starts_with(root) && !path.iter().any(|part| part == "..")));
    }
    paths
}
