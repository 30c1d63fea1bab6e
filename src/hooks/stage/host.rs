//! What a launch borrows from the user's machine, so that launchers such as `npx` and `uv` work without a network.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::caches;
use super::copy::Copier;
use super::git::UserSettings;
use crate::engine::adapters::Places;
use crate::problem::{Problem, Result};
use crate::spec::{Profile, Surroundings};
use crate::{files, install};

/// Gathered before the confinement is entered, since the user's variables do not go in there.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Host {
    pub home: Option<PathBuf>,
    pub git: UserSettings,
    /// Of the user's variables. Their values stay outside.
    pub variable_names: BTreeSet<String>,
    /// By the variable that names each.
    caches: BTreeMap<String, PathBuf>,
    registry_variables: BTreeMap<String, String>,
    /// By their place in the home.
    registry_files: BTreeMap<String, String>,
}

impl Host {
    pub fn survey() -> Result<Self> {
        let surroundings = Surroundings::load()?;
        let mut host = Self { home: std::env::home_dir(), ..Self::default() };
        host.variable_names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
        host.git = UserSettings::read(host.home.as_deref());
        for cache in &surroundings.caches {
            let found = install::users_directory(&cache.variable, &cache.usual);
            host.caches.extend(found.map(|directory| (cache.variable.clone(), directory)));
        }
        for name in &surroundings.registry_variables {
            host.registry_variables
                .extend(std::env::var(name).ok().map(|value| (name.clone(), without_logins(&value))));
        }
        for file in &surroundings.registry_files {
            let Some(Ok(text)) = host.home.as_ref().map(|home| files::read_text(&home.join(&file.place))) else {
                continue;
            };
            let keeps = Regex::new(&file.keeps).map_err(Problem::internal)?;
            let kept: String =
                text.lines().filter(|line| keeps.is_match(line)).map(|line| format!("{line}\n")).collect();
            host.registry_files.insert(file.place.clone(), without_logins(&kept));
        }
        Ok(host)
    }

    /// With no link in its path.
    pub fn real_home(&self) -> Option<PathBuf> {
        dunce::canonicalize(self.home.as_ref()?).ok()
    }

    /// What must stay readable inside a confinement.
    pub fn places(&self) -> impl Iterator<Item = PathBuf> {
        self.home.iter().chain(self.caches.values()).cloned()
    }

    /// Each cache, and its place in a launch.
    pub fn caches(&self, launch: &Path) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        self.caches.iter().map(|(variable, original)| (original.clone(), cache_place(launch, variable)))
    }

    /// Returns the variables that lead to what was lent. `overlaid` are the places that already show their original.
    pub fn lend(
        &self,
        places: &Places,
        profile: &Profile,
        overlaid: &[PathBuf],
        may_download: bool,
        copier: &mut Copier,
    ) -> Result<BTreeMap<String, String>> {
        let surroundings = Surroundings::load()?;
        let mut env = self.registry_variables.clone();
        for (place, text) in self.registry_files.iter().filter(|(_, text)| !text.is_empty()) {
            places.write(&format!("${{home}}/{place}"), text)?;
        }
        if let (Some(home), Some(packages)) = (&self.home, &profile.users.own_packages)
            && home.join(packages).is_dir()
        {
            copier.lend(&home.join(packages), &places.path("${launch}/node_modules"))?;
            // The workspace may lie elsewhere, at the project's own path.
            env.insert("NODE_PATH".to_owned(), places.text("${launch}/node_modules"));
        }
        if !Path::new(&places.workspace).starts_with(&places.launch) {
            env.extend(surroundings.at_own_path.variables.clone());
        }
        if !may_download {
            env.extend(surroundings.offline.clone());
        }
        for cache in &surroundings.caches {
            let Some(original) = self.caches.get(&cache.variable) else { continue };
            let own = cache_place(Path::new(&places.launch), &cache.variable);
            // A download would have to write behind the links, and unconfined anything could. Both get an empty cache.
            if !overlaid.contains(&own) && !may_download && copier.is_sealed {
                caches::lend(cache, original, &own, &self.registries())?;
            }
            env.insert(cache.variable.clone(), own.to_string_lossy().into_owned());
        }
        Ok(env)
    }

    fn registries(&self) -> Vec<&str> {
        let settings = self.registry_variables.values().chain(self.registry_files.values());
        let words = settings.flat_map(|text| text.split(['=', '"', ' ', '\r', '\n']));
        words.filter(|word| word.starts_with("http")).collect()
    }
}

fn cache_place(launch: &Path, variable: &str) -> PathBuf {
    launch.join("caches").join(variable.to_lowercase())
}

fn without_logins(text: &str) -> String {
    let mut parts = text.split("://");
    let first = parts.next().unwrap_or_default();
    let after_login = |rest: &'_ str| {
        let authority = rest.split(['/', ' ', '\n']).next().unwrap_or_default();
        format!("://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
    };
    first.to_owned() + &parts.map(after_login).collect::<String>()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_registrys_address_loses_its_login_and_nothing_else() {
        let cleaned = super::without_logins("a=https://me:p@ss@one.invalid/x http://two.invalid/@scope\n@b:registry=c");
        assert_eq!(cleaned, "a=https://one.invalid/x http://two.invalid/@scope\n@b:registry=c");
    }
}
