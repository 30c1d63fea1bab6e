//! What is wrong with a runtime's folder, as far as reading it shows.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use super::config_form::ConfigLayout;
use super::contract::Contract;
use super::folder::{CONTRACT, Folder, PROMISES, USER_HOOKS};
use super::misspellings;
use super::observation::Observation;
use super::profile::Profile;
use super::promises::Promises;
use super::scenario::{self, Scenario};
use super::target::Surface;
use super::trigger::{TRIGGERS, Triggers};
use crate::problem::{Problem, Result};
use crate::spelling;

const PLACES: [&str; 4] = ["${home}/", "${launch}/", "${workspace}/", "~/"];

/// What `runtime validate` reports. Once a folder can be loaded, it goes on to faults in spite of which `probe` can use it.
pub fn all_faults(folder: &Folder) -> Result<Vec<Problem>> {
    let against_loading = faults(folder);
    if !against_loading.is_empty() {
        return Ok(against_loading);
    }
    let profile = Profile::read(folder)?;
    let mut found = misspellings::find(folder, &profile)?;
    if folder.text(USER_HOOKS).is_some() && profile.users.results.is_empty() {
        let fault = "`results` is missing, and `check` and `test` need it to tell what became of a call.";
        found.push(folder.fault(USER_HOOKS, &["results"], fault));
    }
    Ok(found)
}

/// Those that keep a folder from being loaded. A file that cannot be read ends the search.
pub fn faults(folder: &Folder) -> Vec<Problem> {
    let mut inspector = Inspector { folder, faults: Vec::new() };
    if let Err(fault) = inspector.inspect() {
        inspector.faults.push(fault);
    }
    inspector.faults
}

struct Inspector<'a> {
    folder: &'a Folder,
    faults: Vec<Problem>,
}

impl Inspector<'_> {
    fn inspect(&mut self) -> Result<()> {
        let contract = Contract::read(self.folder)?;
        contract.variants_in(self.folder)?;
        self.package(&contract);
        self.launch(&contract);
        self.sources(&contract);
        self.user_hooks(&Profile::read(self.folder)?);
        self.folder.parse::<Triggers>(TRIGGERS)?;
        let observations = self.scenarios()?;
        self.promises(&observations)
    }

    fn require(&mut self, holds: bool, file: &str, keys: &[&str], fault: &str) {
        if !holds {
            self.faults.push(self.folder.fault(file, keys, fault));
        }
    }

    fn require_inside(&mut self, path: &str, file: &str, keys: &[&str]) {
        let rest = PLACES.iter().find_map(|place| path.strip_prefix(place)).unwrap_or(path);
        let is_inside =
            Path::new(rest).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        self.require(is_inside, file, keys, &format!("`{path}` leads out of the fixture."));
    }

    fn package(&mut self, Contract { package, .. }: &Contract) {
        let has_two = package.npm.is_some() && package.pypi.is_some();
        self.require(!has_two, CONTRACT, &["package", "pypi"], "a package comes from npm or from PyPI, not both.");
        for (key, name) in [("npm", &package.npm), ("pypi", &package.pypi)] {
            let is_a_name = name.as_ref().is_none_or(|name| !name.is_empty() && !name.starts_with('-'));
            self.require(is_a_name, CONTRACT, &["package", key], "this is no package's name.");
        }
    }

    fn launch(&mut self, contract: &Contract) {
        let launch = &contract.launch;
        if launch.driver.is_some() {
            return;
        }
        let takes_a_prompt = launch.headless.iter().any(|argument| argument.contains("${prompt}"));
        self.require(takes_a_prompt, CONTRACT, &["launch", "headless"], "`launch.headless` must name `${prompt}`.");
        let is_drivable = |surface: &Surface| {
            *surface == Surface::Headless || (*surface == Surface::Tui && launch.terminal.is_some())
        };
        let fault = "only `headless`, and `tui` with `launch.terminal`, can be driven from a folder.";
        self.require(contract.surfaces.iter().all(is_drivable), CONTRACT, &["surfaces"], fault);
        let can_resume = !contract.features.contains_key("resume") || !launch.resume.is_empty();
        self.require(can_resume, CONTRACT, &["features", "resume"], "this feature needs `launch.resume`.");
        let layers = launch.layers();
        let has_a_place = layers.iter().any(|layer| layer.settings_file.is_some());
        let has_settings = layers.iter().any(|layer| layer.settings.is_some());
        self.require(has_a_place || !has_settings, CONTRACT, &["launch", "settings"], "these need a `settings_file`.");
        for (index, layer) in layers.iter().enumerate() {
            let place = index.saturating_sub(1).to_string();
            let keys: &[&str] = if index == 0 { &["launch"] } else { &["launch", "also", &place] };
            for path in layer.settings_file.iter() {
                self.require_inside(path, CONTRACT, &[keys, &["settings_file"]].concat());
            }
            for path in layer.documents.keys() {
                self.require_inside(path, CONTRACT, &[keys, &["documents", path]].concat());
            }
        }
    }

    fn sources(&mut self, contract: &Contract) {
        let named = [
            ("default_source", Some(&contract.default_source)),
            ("spare_source", contract.spare_source.as_ref()),
            ("live_source", contract.live_source.as_ref()),
        ];
        for (key, name) in named {
            self.require_source(contract, name, CONTRACT, key);
        }
        for (name, source) in &contract.sources {
            let (keys, form) = (["sources", name, "path"], contract.form_of(name));
            match &source.path {
                Some(path) => self.require_inside(path, CONTRACT, &keys),
                None => self.require(contract.launch.driver.is_some(), CONTRACT, &keys, "a source needs a `path`."),
            }
            let has_template = form.template.as_ref().is_some_and(|file| self.folder.text(file).is_some());
            let is_complete = form.layout != ConfigLayout::Files || (has_template && !form.names.is_empty());
            let fault = "the layout `files` needs `names`, and a `template` that is in the folder.";
            self.require(is_complete, CONTRACT, &["config", "layout"], fault);
        }
    }

    fn require_source(&mut self, contract: &Contract, name: Option<&String>, file: &str, key: &str) {
        if let Some(name) = name {
            let fault = format!("`{key}` names `{name}`, which is not among the `sources`.");
            self.require(contract.sources.contains_key(name), file, &[key], &fault);
        }
    }

    fn user_hooks(&mut self, Profile { contract, users, .. }: &Profile) {
        let lists = [
            ("files", &users.files),
            ("borrowed_files", &users.borrowed_files),
            ("scoped_files", &users.scoped_files.skills),
            ("scoped_files", &users.scoped_files.agents),
        ];
        for (key, patterns) in lists {
            patterns.iter().for_each(|pattern| self.require_inside(pattern, USER_HOOKS, &[key]));
        }
        if let Some(plugin) = &users.plugin {
            self.require_inside(&plugin.place, USER_HOOKS, &["plugin", "place"]);
        }
        self.require_source(contract, users.witness_source.as_ref(), USER_HOOKS, "witness_source");
        self.require_source(contract, users.last_source.as_ref(), USER_HOOKS, "last_source");
        self.require_source(contract, users.stop_source.as_ref(), USER_HOOKS, "stop_source");
        for source in users.witness_beside.values() {
            self.require_source(contract, Some(source), USER_HOOKS, "witness_beside");
        }
        let is_a_pointer = users.plugin_list.as_ref().is_none_or(|pointer| pointer.starts_with('/'));
        self.require(is_a_pointer, USER_HOOKS, &["plugin_list"], "a JSON Pointer starts with `/`.");
    }

    /// Returns every observation, by its name.
    fn scenarios(&mut self) -> Result<BTreeMap<String, Observation>> {
        let ids = scenario::ids();
        for (file, _) in self.folder.files().filter(|(file, _)| file.starts_with("scenarios/")) {
            let is_known = ids.iter().any(|id| file == format!("scenarios/{id}.toml"));
            self.require(is_known, file, &[], &format!("it must be named after one of {}.", ids.join(", ")));
        }
        let mut observations = BTreeMap::new();
        for id in ids {
            let scenario = Scenario::read(id, self.folder)?;
            for case in &scenario.cases {
                observations
                    .extend(case.observe.iter().map(|(suffix, seen)| (scenario.name_of(case, suffix), seen.clone())));
            }
        }
        Ok(observations)
    }

    fn promises(&mut self, observations: &BTreeMap<String, Observation>) -> Result<()> {
        let promises: Promises = self.folder.parse(PROMISES)?.unwrap_or_default();
        for (index, promise) in promises.all.iter().enumerate() {
            let place = index.to_string();
            let fault = "a promise's source is the https address at which its vendor makes it.";
            self.require(promise.source.starts_with("https://"), PROMISES, &["promise", &place, "source"], fault);
            for (name, word) in &promise.expects {
                let keys = ["promise", &place, "expects", name];
                let Some(observation) = observations.get(name) else {
                    let nearest = spelling::nearest(name, observations.keys().map(String::as_str)).unwrap_or_default();
                    self.require(false, PROMISES, &keys, &format!("there is no `{name}`; the nearest is `{nearest}`."));
                    continue;
                };
                let words: Vec<_> = observation.words().iter().map(ToString::to_string).collect();
                let (is_possible, possible) = match &words[..] {
                    [] => (word.parse::<u8>().is_ok(), "a number".to_owned()),
                    _ => (words.contains(word), format!("one of: {}", words.join(", "))),
                };
                self.require(is_possible, PROMISES, &keys, &format!("`{name}` never gives `{word}`, only {possible}."));
            }
        }
        Ok(())
    }
}
