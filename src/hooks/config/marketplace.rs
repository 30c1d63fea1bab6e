//! The plugins that a project's marketplace files list.

use std::path::{Path, PathBuf};

use super::locate::{manifest_of, plugin_name};
use crate::document::Document;
use crate::files;
use crate::spec::Plugin;

pub enum Listed {
    Directory(PathBuf),
    /// By its name. It lies outside the project, or its hooks stand in the marketplace file itself.
    OutOfReach(String),
}

pub fn listed(root: &Path, plugin: &Plugin) -> Vec<Listed> {
    let mut found = Vec::new();
    for market in plugin.marketplaces.iter().filter_map(|name| Document::read(&root.join(name)).ok()) {
        let shelf = market.value["metadata"]["pluginRoot"].as_str().unwrap_or_default();
        for entry in market.value["plugins"].as_array().into_iter().flatten() {
            let source = &entry["source"];
            let path = if source["source"] == "local" { source["path"].as_str() } else { source.as_str() };
            let places = path.into_iter().flat_map(|path| [root.join(shelf).join(path), root.join(path)]);
            let directory =
                places.map(|place| files::without_dots(&place)).find(|place| place.starts_with(root) && place.is_dir());
            // A repository that is one plugin often lists itself by its own address.
            let is_this_one =
                manifest_of(root, plugin).is_some() && entry["name"] == plugin_name(root, plugin).as_str();
            if (directory.is_none() && !is_this_one) || !entry["hooks"].is_null() {
                found.push(Listed::OutOfReach(entry["name"].as_str().unwrap_or_default().to_owned()));
            }
            found.extend(directory.map(Listed::Directory));
        }
    }
    found
}
