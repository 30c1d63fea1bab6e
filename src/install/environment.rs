//! The variables that a runtime is started with.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::cache;
use crate::problem::Result;
use crate::spec::{Contract, Surroundings};
use crate::{process, template};

/// In which asdf and mise look up what a shim stands for.
const TOOL_VERSIONS: &str = ".tool-versions";

/// The environment of a runtime in a throwaway home: an allow-list, so none of the user's keys. Version managers' shims
/// keep working in it, for which the home and the directory above it get one file.
pub fn isolated_env(contract: &Contract, home: &Path, temp: &Path) -> Result<BTreeMap<OsString, OsString>> {
    let mut env = BTreeMap::<OsString, OsString>::new();
    env.extend(process::INHERITED_VARIABLES.iter().filter_map(|name| Some((name.into(), std::env::var_os(name)?))));
    for (name, usual) in &Surroundings::load()?.homes {
        env.extend(users_directory(name, usual).map(|path| (name.into(), path.into())));
    }
    if env.keys().any(|name| name == "ASDF_DATA_DIR" || name == "MISE_DATA_DIR") {
        // mise refuses to start under a config file that it has not been told to trust, and its memory of that is at home.
        let ours = home.ancestors().find(|above| temp.starts_with(above)).unwrap_or(home);
        lend_tool_versions(&[home, ours])?;
        env.insert("MISE_TRUSTED_CONFIG_PATHS".into(), ours.into());
    }
    env.extend(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"].map(|name| (name.into(), home.into())));
    env.extend(["TMPDIR", "TEMP", "TMP"].map(|name| (name.into(), temp.into())));
    // zsh ignores those, and would write its here-documents to /tmp.
    env.insert("TMPPREFIX".into(), temp.join("zsh").into());
    env.extend([("TERM", "xterm-256color"), ("LANG", "C.UTF-8")].map(|(name, value)| (name.into(), value.into())));
    env.extend(process::bash().map(|bash| ("SHELL".into(), bash.into())));
    for (name, value) in &contract.package.env {
        let value = if value == "${cache}" { cache::unpacked(&contract.id)?.into() } else { value.into() };
        env.insert(name.into(), value);
    }
    Ok(env)
}

/// The directory that a variable of the user's names, or else the first that exists of its usual places in their home.
pub fn users_directory(variable: &str, usual: &[String]) -> Option<PathBuf> {
    if let Some(named) = std::env::var_os(variable).filter(|value| !value.is_empty()) {
        return std::path::absolute(named).ok();
    }
    let home = std::env::home_dir()?;
    let mut places = usual.iter().map(|place| home.join(template::fill(place, &|name| std::env::var(name).ok())));
    places.find(|place| place.is_dir())
}

/// The versions that hold where the user started us. Of several files, the nearest counts for each tool.
fn lend_tool_versions(places: &[&Path]) -> Result<()> {
    let start = std::env::current_dir().unwrap_or_default();
    let directories = start.ancestors().map(Path::to_owned).chain(std::env::home_dir());
    let files = directories.filter_map(|directory| std::fs::read_to_string(directory.join(TOOL_VERSIONS)).ok());
    let mut versions = indexmap::IndexMap::new();
    for file in files {
        for (tool, version) in file.lines().filter_map(|line| line.trim().split_once(char::is_whitespace)) {
            versions.entry(tool.to_owned()).or_insert(format!("{tool} {version}\n"));
        }
    }
    let text: String = versions.into_values().collect();
    for lent in places.iter().map(|place| place.join(TOOL_VERSIONS)).filter(|lent| !text.is_empty() && !lent.exists()) {
        std::fs::write(lent, &text)?;
    }
    Ok(())
}
