//! Reads the values that hooks can get hold of and that no output may show.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::config::{self, Roots};
use super::private_files::{env_files, is_personal, up_to_the_top};
use super::test_file::SetupKeys;
use crate::document::Document;
use crate::problem::Result;
use crate::spec::{Profile, Surroundings};
use crate::{files, secrets};

/// A variable's name and its value.
type Assigned = (String, String);

#[derive(Default)]
pub struct SecretSources {
    projects: BTreeSet<PathBuf>,
    plugins: BTreeSet<PathBuf>,
    /// What a test or `--user` copies into the fixture.
    copied: BTreeSet<PathBuf>,
    passed: BTreeSet<String>,
    home: Option<PathBuf>,
}

impl SecretSources {
    /// The paths in `setup` start at `directory`.
    pub fn add(&mut self, project: &Path, directory: &Path, setup: &SetupKeys) {
        let whole = |path: &String| files::without_dots(&directory.join(path));
        self.projects.insert(project.to_owned());
        self.plugins.extend(setup.plugin.iter().map(whole));
        self.copied.extend(setup.copy.iter().flat_map(|copy| copy.keys()).map(whole));
        self.passed.extend(setup.pass_env.iter().flatten().cloned());
    }

    pub fn add_home(&mut self) {
        self.home = std::env::home_dir();
    }

    /// From here on, every output masks them.
    pub fn remember(&self) -> Result<()> {
        let (profiles, configs) = (Profile::all()?, self.configs()?);
        let of_ours = |name: &String| Some((name.clone(), std::env::var(name).ok()?));
        let mut variables: Vec<_> = self.passed.iter().filter_map(of_ours).collect();
        for (_, proxy) in Surroundings::load()?.network_variables.iter().filter_map(of_ours) {
            variables.extend(secrets::password_in(&proxy).map(|password| ("PASSWORD".to_owned(), password.to_owned())));
        }
        for file in self.env_files() {
            // What we may not read, no hook can.
            let Ok(bytes) = std::fs::read(file) else { continue };
            variables.extend(in_env_file(&encoding_rs::UTF_8.decode(&bytes).0));
        }
        for config in &configs {
            // The runtime cannot read it either, and `check` says so.
            let Ok(document) = Document::read(config) else { continue };
            let is_private = is_personal(config) || !self.projects.iter().any(|project| config.starts_with(project));
            in_config(&document.value, is_private, &mut variables);
        }
        let folders: Vec<_> = self.projects.iter().flat_map(|project| up_to_the_top(project)).collect();
        let is_structure = |value: &str| {
            let is_in_a_path = |path: &PathBuf| path.iter().any(|part| part == value);
            let is_a_path = |folder: &&Path| value.contains(['/', '\\', '.']) && folder.join(value).exists();
            self.projects.iter().chain(&configs).any(is_in_a_path)
                || folders.iter().any(is_a_path)
                || profiles.iter().any(|profile| profile.contract.id == value || profile.contract.name == value)
        };
        for (name, value) in variables.iter().filter(|(_, value)| !is_structure(value)) {
            secrets::remember(name, value);
        }
        Ok(())
    }

    fn env_files(&self) -> BTreeSet<PathBuf> {
        let outside = self.plugins.iter().chain(&self.copied).filter(|source| !self.is_in_a_project(source));
        self.projects.iter().chain(outside).flat_map(|folder| env_files(folder)).collect()
    }

    fn is_in_a_project(&self, path: &Path) -> bool {
        self.projects.iter().any(|project| path.starts_with(project))
    }

    /// Of every runtime, since a hook can read them all.
    fn configs(&self) -> Result<BTreeSet<PathBuf>> {
        let folders = self.projects.iter().flat_map(|project| up_to_the_top(project));
        let mut places: Vec<_> =
            folders.map(|folder| Roots { home: self.home.as_deref(), ..Roots::of(folder) }).collect();
        places.extend(self.plugins.iter().map(|plugin| Roots { plugin: Some(plugin), ..Roots::of(plugin) }));
        let mut found = BTreeSet::new();
        for profile in Profile::all()? {
            found
                .extend(places.iter().flat_map(|roots| config::config_files(profile, roots)).map(|config| config.path));
        }
        for source in &self.copied {
            found.extend(source.is_file().then(|| source.clone()));
            found.extend(["*.json", "*.toml"].iter().flat_map(|pattern| files::matching(source, pattern)));
        }
        Ok(found)
    }
}

/// Shells and dotenv libraries disagree about `$`, `#`, quotes and blanks, so a value also counts as it is written.
fn in_env_file(text: &str) -> Vec<Assigned> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?mR)^[ \t#]*(?:export )?([\w.-]+)[ \t]*=[ \t]*(?:"(.*?)"|'(.*?)'|`(.*?)`|(.*?))[ \t]*(?:[ \t]#.*)?$"#;
        Regex::new(pattern).expect("the pattern is fixed")
    });
    let written =
        LINE.captures_iter(text).map(|found| found.extract()).map(|(_, [name, value])| (name.into(), value.into()));
    dotenvy::from_read_iter(text.as_bytes()).flatten().chain(written).collect()
}

/// Each `env` table, however deep. In a config that `is_private`, also what a command is handed as a key or a token.
fn in_config(value: &Value, is_private: bool, found: &mut Vec<Assigned>) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                let table = match key.as_str() {
                    "env" | "environment" => member.as_object(),
                    "shell_environment_policy" => member["set"].as_object(),
                    _ => None,
                };
                let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                found.extend(table.into_iter().flatten().map(|(name, value)| (name.clone(), text(value))));
                in_config(member, is_private, found);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| in_config(item, is_private, found)),
        Value::String(command) if is_private => {
            for word in shell_words::split(command).unwrap_or_default() {
                let assigned = word.split_once('=').filter(|(name, _)| secrets::is_named_as_a_secret(name));
                let literal = assigned.filter(|(_, value)| !value.starts_with('$'));
                found.extend(literal.map(|(name, value)| (name.to_owned(), value.to_owned())));
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_env_file_is_read_as_any_loader_would() {
        let text = "export A='one # 1' # note\r\nB=\"two\\n2\"\nC=\"three\n3\"\nD=four$four4\nE=five 5 # note\nF=it's 6\n# G=seven\nH=8";
        let values: BTreeSet<_> = in_env_file(text).into_iter().map(|(_, value)| value).collect();
        for value in ["one # 1", "two\n2", "three\n3", "four$four4", "five 5", "it's 6", "seven", "8"] {
            assert!(values.contains(value), "{value} is not in {values:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]
        #[test]
        fn no_damaged_line_hides_the_next(damage in "(A=)?[Aé=#'\"$\\\\{} \r\n\u{a0}\\x00]{0,20}") {
            let found = in_env_file(&format!("{damage}\nKEY=value\n"));
            prop_assert!(found.contains(&("KEY".to_owned(), "value".to_owned())));
        }
    }
}
