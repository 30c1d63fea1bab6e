//! The user's settings for one runtime, as they lie on this machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::document::Document;
use crate::install::users_directory;
use crate::spec::Profile;

/// Each file that is there by its name, with its content or why it cannot be parsed.
pub struct UserSettings<'a>(Vec<(&'a str, Result<Value, String>)>);

/// Where a file of the project's, or of `~/`, really is.
pub fn real_path(profile: &Profile, file: &str, root: &Path, home: &Path) -> PathBuf {
    let Some(inner) = file.strip_prefix("~/") else { return root.join(file) };
    let moved = profile.users.moved_by.iter().find_map(|(variable, place)| {
        Some(users_directory(variable, &[])?.join(Path::new(inner).strip_prefix(place).ok()?))
    });
    moved.unwrap_or(home.join(inner))
}

impl<'a> UserSettings<'a> {
    pub fn read(profile: &'a Profile, root: &Path, home: &Path) -> Self {
        let read = |file: &'a String| {
            let path = Some(real_path(profile, file, root, home)).filter(|path| path.is_file())?;
            // The parser's message may quote the file, which can hold a key.
            let content = Document::read(&path).map_err(|fault| format!("line {}", fault.line));
            Some((file.as_str(), content.map(|document| document.value)))
        };
        Self(profile.users.standing.settings.iter().filter_map(read).collect())
    }

    pub fn unreadable(&self) -> Option<(&'a str, &str)> {
        self.0.iter().find_map(|(file, content)| Some((*file, content.as_ref().err()?.as_str())))
    }

    fn last_at(&self, pointer: &str) -> Option<(&Value, &'a str)> {
        self.0.iter().rev().find_map(|(file, content)| Some((content.as_ref().ok()?.pointer(pointer)?, *file)))
    }

    /// The first of these values that is in force, in words and with its file.
    pub fn first_of(&self, values: &BTreeMap<String, Value>) -> Option<(String, &'a str)> {
        values.iter().find_map(|(pointer, wanted)| {
            let (_, file) = self.last_at(pointer).filter(|(value, _)| *value == wanted)?;
            Some((format!("`{} = {wanted}`", pointer.trim_start_matches('/').replace('/', ".")), file))
        })
    }

    /// A plugin's entry and its file, if it is installed and off. It may be installed from several marketplaces.
    pub fn switching_off(&self, table: &str, plugin: &str) -> Option<(String, &'a str)> {
        let mut entries = BTreeMap::new();
        for (file, content) in &self.0 {
            let all = content.iter().filter_map(|content| content.pointer(table)?.as_object()).flatten();
            for (key, entry) in all.filter(|(key, _)| key.split('@').next() == Some(plugin)) {
                entries.insert(key.clone(), (*entry == false || entry["enabled"] == false, *file));
            }
        }
        let are_all_off = entries.values().all(|(is_off, _)| *is_off);
        entries.into_iter().next().filter(|_| are_all_off).map(|(key, (_, file))| (key, file))
    }
}
