//! Finds the files in which a runtime looks for hooks.

use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use indexmap::IndexMap;
use serde_json::Value;

use super::listed::listed_plugins;
use crate::document::{Document, front_matter};
use crate::files;
use crate::hooks::evidence::{Audience, IN_A_PLUGIN, Scope};
use crate::spec::{Plugin, Profile, ScopedFiles};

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
    pub scope: Option<Scope>,
    pub is_manifest: bool,
}

impl ConfigFile {
    pub fn new(root: &Path, prefix: &str, path: PathBuf, audience: Audience) -> Self {
        let name = format!("{prefix}{}", files::with_slashes(path.strip_prefix(root).unwrap_or(&path)));
        Self { path, name, audience, scope: None, is_manifest: false }
    }

    pub fn is_unwrapped(&self, profile: &Profile) -> bool {
        profile.users.unwrapped_files.iter().any(|name| Path::new(&self.name) == Path::new(name))
    }

    pub fn is_script(&self) -> bool {
        self.path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known))
    }
}

pub fn config_files(profile: &Profile, roots: &Roots) -> Vec<ConfigFile> {
    let users = &profile.users;
    let matching = |pattern: &String, audience| {
        let place = match pattern.strip_prefix("~/") {
            Some(rest) => roots.in_home(rest),
            None => Some((roots.workspace, String::new(), pattern.as_str())),
        };
        let Some((root, prefix, pattern)) = place else { return Vec::new() };
        files::matching(root, pattern).into_iter().map(|path| ConfigFile::new(root, &prefix, path, audience)).collect()
    };
    let mut found: Vec<_> = users.files.iter().flat_map(|pattern| matching(pattern, Audience::ThisRuntime)).collect();
    found.extend(users.borrowed_files.iter().flat_map(|pattern| matching(pattern, Audience::AnotherRuntime)));
    let listed: Vec<_> = found
        .iter()
        .filter(|config| !config.is_script())
        .flat_map(|config| listed_plugins(profile, &config.path))
        .flat_map(|listed| listed.scripts)
        .collect();
    for script in listed {
        let mut places = [(Some(roots.workspace), ""), (roots.home, "~/")].into_iter();
        // A script elsewhere is not ours to rewrite.
        let Some((Some(root), prefix)) = places.find(|(root, _)| root.is_some_and(|root| script.starts_with(root)))
        else {
            continue;
        };
        if found.iter().all(|known| known.path != script) {
            found.push(ConfigFile::new(root, prefix, script, Audience::ThisRuntime));
        }
    }
    found.extend(scoped_files(&users.scoped_files, "", |pattern| matching(pattern, Audience::ThisRuntime)));
    if let (Some(root), Some(plugin)) = (roots.plugin, &users.plugin) {
        found.extend(plugin_files(root, plugin));
    }
    found
}

/// Those that have hooks. `owner` goes in front of each one's name.
fn scoped_files(patterns: &ScopedFiles, owner: &str, matching: impl Fn(&String) -> Vec<ConfigFile>) -> Vec<ConfigFile> {
    let mut found = Vec::new();
    for (patterns, is_agent) in [(&patterns.skills, false), (&patterns.agents, true)] {
        for file in patterns.iter().flat_map(&matching) {
            // One that cannot be read may have hooks, so it stays, and is reported when they are looked for.
            let text = files::read_bytes(&file.path).ok().map(|bytes| UTF_8.decode(&bytes).0.into_owned());
            if text.as_ref().is_some_and(|text| front_matter::member_of(text, "hooks").is_none()) {
                continue;
            }
            let named_after =
                if file.path.ends_with("SKILL.md") { file.path.parent().unwrap_or(&file.path) } else { &file.path };
            let name = named_after.file_name().unwrap_or_default().to_string_lossy();
            let name = name.trim_end_matches(".md").trim_end_matches(".agent").to_owned();
            let scope = if is_agent {
                Scope::Agent(text.and_then(|text| front_matter::name_in(&text)).unwrap_or(name))
            } else {
                Scope::Skill(format!("{owner}{name}"))
            };
            found.push(ConfigFile { scope: Some(scope), ..file });
        }
    }
    found
}

/// The manifest that the runtime goes by, and whom it is written for.
pub fn manifest_of(root: &Path, plugin: &Plugin) -> Option<(PathBuf, Audience)> {
    let first = |names: &[String]| names.iter().map(|name| root.join(name)).find(|path| path.is_file());
    let own = first(&plugin.manifests).map(|path| (path, Audience::ThisRuntime));
    own.or_else(|| Some((first(&plugin.borrowed_manifests)?, Audience::AnotherRuntime)))
}

pub fn plugin_name(root: &Path, plugin: &Plugin) -> String {
    let manifest = manifest_of(root, plugin).and_then(|(path, _)| Document::read(&path).ok());
    let named = manifest.and_then(|manifest| Some(manifest.value["name"].as_str()?.to_owned()));
    named.unwrap_or_else(|| root.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

/// The manifest, the files that it names, the usual hooks file, and the plugin's skills.
fn plugin_files(root: &Path, plugin: &Plugin) -> Vec<ConfigFile> {
    let manifest = manifest_of(root, plugin);
    let audience = manifest.as_ref().map_or(Audience::ThisRuntime, |(_, audience)| *audience);
    let content = manifest
        .as_ref()
        .and_then(|(path, _)| Document::read(path).ok())
        .map(|manifest| manifest.value)
        .unwrap_or_default();
    let mut paths: IndexMap<_, _> = manifest.clone().into_iter().collect();
    let hooks = &content["hooks"];
    for named in hooks.as_array().map_or(std::slice::from_ref(hooks), Vec::as_slice).iter().filter_map(Value::as_str) {
        let path = files::without_dots(&root.join(named));
        // A file outside the plugin is not ours to rewrite.
        if path.starts_with(root) {
            paths.insert(path, audience);
        }
    }
    if hooks.is_null() || !plugin.manifest_replaces_default {
        let is_shared =
            audience == Audience::ThisRuntime && plugin.borrowed_manifests.iter().any(|name| root.join(name).is_file());
        let schema = content["$schema"].as_str().unwrap_or_default();
        let by_schema = plugin.files_by_schema.iter().find(|(sign, _)| schema.contains(*sign)).map(|(_, files)| files);
        let usual =
            by_schema.unwrap_or(&plugin.usual_files).iter().map(|name| root.join(name)).find(|path| path.is_file());
        if let Some(path) = usual {
            paths.entry(path).or_insert(if is_shared && by_schema.is_none() { Audience::Several } else { audience });
        }
    }
    let as_config = |(path, audience): (PathBuf, Audience)| {
        let is_manifest = manifest.as_ref().is_some_and(|(manifest, _)| *manifest == path);
        ConfigFile { is_manifest, ..ConfigFile::new(root, IN_A_PLUGIN, path, audience) }
    };
    let mut found: Vec<_> = paths.into_iter().filter(|(path, _)| path.is_file()).map(as_config).collect();
    let matching =
        |pattern: &String| files::matching(root, pattern).into_iter().map(|path| as_config((path, audience))).collect();
    found.extend(scoped_files(&plugin.scoped_files, &format!("{}:", plugin_name(root, plugin)), matching));
    found
}
