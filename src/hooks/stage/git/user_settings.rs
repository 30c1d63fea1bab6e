//! Those of the user's global git settings that decide what counts as changed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::config::{self, Setting};
use crate::engine::adapters::Places;
use crate::files;
use crate::problem::Result;

pub const IDENTITY: (&str, &str) = ("agent-hook-probe", "probe@example.invalid");
/// By the start of their names.
const KEPT: [&str; 6] =
    ["core.autocrlf", "core.eol", "core.quotepath", "init.defaultbranch", "status.showuntrackedfiles", "filter.lfs."];
/// Each setting that names a file of rules, and that file's usual name in git's config folder.
const RULE_FILES: [(&str, &str); 2] = [("core.excludesfile", "ignore"), ("core.attributesfile", "attributes")];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct UserSettings {
    settings: Vec<(String, Option<String>)>,
    /// The text of each of `RULE_FILES` that the user has, by its setting.
    rules: Vec<(String, String)>,
}

impl UserSettings {
    /// Settings that git cannot read are none.
    pub fn read(home: Option<&Path>) -> Self {
        let global = match std::env::var_os("GIT_CONFIG_GLOBAL") {
            Some(file) => git2::Config::open(Path::new(&file)),
            None => git2::Config::open_default(),
        };
        let Ok(global) = global else { return Self::default() };
        let is_kept = |setting: &Setting| KEPT.iter().any(|start| setting.name.starts_with(start));
        let kept = config::read(&global).into_iter().flatten().filter(is_kept);

        let named_folder = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = named_folder.or(home.map(|home| home.join(".config")));
        let rules = RULE_FILES.iter().filter_map(|(setting, name)| {
            let file = global.get_path(setting).ok().or_else(|| Some(folder.as_ref()?.join("git").join(name)))?;
            Some((setting.to_string(), files::read_text(&file).ok()?))
        });
        Self { settings: kept.map(|setting| (setting.name, setting.value)).collect(), rules: rules.collect() }
    }

    pub fn write(&self, places: &Places, is_copy: bool) -> Result<()> {
        let setting = |name: &str, value: &str| Setting { name: name.to_owned(), value: Some(value.to_owned()) };
        let mut settings = vec![setting("user.name", IDENTITY.0), setting("user.email", IDENTITY.1)];
        settings.extend(self.settings.iter().cloned().map(|(name, value)| Setting { name, value }));
        if is_copy {
            // The index knows the originals' inodes, so git would take every file for changed until it had read it.
            settings.extend([setting("core.checkstat", "minimal"), setting("core.trustctime", "false")]);
        }
        for (name, text) in &self.rules {
            let file = format!("${{home}}/.config/git/{name}");
            places.write(&file, text)?;
            settings.push(setting(name, &places.text(&file)));
        }
        places.write("${home}/.gitconfig", config::text_of(&settings))
    }
}
