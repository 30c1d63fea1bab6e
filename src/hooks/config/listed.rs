//! The plugins and the packages that a config lists.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::document::{Document, member};
use crate::files;
use crate::spec::Profile;

pub struct ListedPlugin {
    pub pointer: String,
    pub entry: String,
    /// Empty for one that the runtime would download, or that is not there.
    pub scripts: Vec<PathBuf>,
    pub is_missing: bool,
}

pub fn listed_plugins(profile: &Profile, config: &Path) -> Vec<ListedPlugin> {
    let users = &profile.users;
    let lists: Vec<_> = users.plugin_list.iter().chain(&users.package_list).collect();
    let document = lists.first().and_then(|_| Document::read(config).ok());
    let (Some(document), Some(folder)) = (document, config.parent()) else { return Vec::new() };
    let mut found = Vec::new();
    for list in lists {
        for (index, item) in document.value.pointer(list).and_then(Value::as_array).into_iter().flatten().enumerate() {
            // An entry with options is a list that starts with the name, or a table.
            let entry = item.as_str().or(item[0].as_str()).or(item["source"].as_str());
            // Such an entry only switches something on or off.
            let Some(entry) = entry.filter(|entry| !entry.starts_with(['+', '-', '!'])) else { continue };
            let path = files::without_dots(&folder.join(entry.strip_prefix("file://").unwrap_or(entry)));
            let is_a_path = entry.starts_with(['.', '/']) || entry.starts_with("file://") || path.is_file();
            found.push(ListedPlugin {
                pointer: member(list, index),
                entry: entry.to_owned(),
                scripts: if is_a_path { scripts_at(&path, users.package_plugins.as_deref()) } else { Vec::new() },
                is_missing: entry.starts_with('.') && !entry.contains('*') && !path.exists(),
            });
        }
    }
    found
}

/// `package_plugins` is set where a folder can hold several.
fn scripts_at(path: &Path, package_plugins: Option<&str>) -> Vec<PathBuf> {
    let manifest = Document::read(&path.join("package.json")).map_or(Value::Null, |manifest| manifest.value);
    if let Some(named) = package_plugins.and_then(|pointer| manifest.pointer(pointer)?.as_array()) {
        let places = named.iter().filter_map(Value::as_str).map(|name| files::without_dots(&path.join(name)));
        return places
            .flat_map(|place| one_script(&place, None).map_or_else(|| files::matching(&place, "*.?s"), |one| vec![one]))
            .collect();
    }
    match one_script(path, manifest["main"].as_str()) {
        None if package_plugins.is_some() => {
            ["*.?s", "extensions/*.?s"].iter().flat_map(|pattern| files::matching(path, pattern)).collect()
        }
        script => Vec::from_iter(script),
    }
}

fn one_script(path: &Path, main: Option<&str>) -> Option<PathBuf> {
    let inner = main.into_iter().chain(["index.js", "index.ts"]).map(|name| path.join(name));
    [path.to_owned()]
        .into_iter()
        .chain(inner)
        .find(|script| script.is_file())
        .map(|script| files::without_dots(&script))
}
