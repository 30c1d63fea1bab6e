//! `*.probe.toml`: a user's tests of their own hooks.

pub mod lines;
mod policy_line;

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cause::Cause;
use crate::problem::Result;
use crate::spec::StepOutcome;
use crate::spec::runtime_name::{KnownFailure, RuntimeChoice, RuntimeName};
use crate::spec::step::{TestStep, Texts};
use lines::{SEE_THE_FORMAT, TestLines};
use policy_line::PolicyLine;

const SUFFIX: &str = ".probe.toml";

/// The set-up keys stand in four places, and serde cannot both flatten them and refuse unknown keys.
macro_rules! with_setup_keys {
    ($(#[$about:meta])* $name:ident { $($rest:tt)* }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            /// Source, from this file = place in the workspace, or `~/...`.
            pub copy: Option<IndexMap<String, String>>,
            /// A plugin directory to load.
            pub plugin: Option<String>,
            /// Shell commands to run first, in the workspace and with the throwaway home.
            pub install: Option<Vec<String>>,
            /// Programs that must be on PATH.
            pub requires: Option<Vec<String>>,
            /// Directories, from this file, to put first on PATH.
            pub path: Option<Vec<String>>,
            #[serde(default)]
            pub env: BTreeMap<String, String>,
            /// Files to create: place = text.
            #[serde(default)]
            pub files: BTreeMap<String, String>,
            /// Programs to stand in for.
            #[serde(default)]
            pub stubs: BTreeMap<String, Stub>,
            /// Whether the project and its hooks are trusted; they are by default.
            pub trust: Option<bool>,
            /// Keep the project's copy beside `install`, `plugin` or `copy`.
            pub project: Option<bool>,
            /// A directory of the workspace to start the runtime in.
            pub start_in: Option<String>,
            /// Variables of yours that hooks, installers and services get.
            pub pass_env: Option<Vec<String>>,
            /// Programs that run beside the session.
            pub services: Option<Vec<Service>>,
            /// Conditions that the runtime's contract names, such as `auto-mode`.
            pub features: Option<Vec<String>>,
            $($rest)*
        }

        impl $name {
            /// Tables of variables, files and stubs add up; any other key replaces.
            pub fn lay_over(&self, keys: &mut SetupKeys) {
                keys.copy = self.copy.clone().or(keys.copy.take());
                keys.plugin = self.plugin.clone().or(keys.plugin.take());
                keys.install = self.install.clone().or(keys.install.take());
                keys.requires = self.requires.clone().or(keys.requires.take());
                keys.path = self.path.clone().or(keys.path.take());
                keys.trust = self.trust.or(keys.trust);
                keys.project = self.project.or(keys.project);
                keys.start_in = self.start_in.clone().or(keys.start_in.take());
                keys.pass_env = self.pass_env.clone().or(keys.pass_env.take());
                keys.services = self.services.clone().or(keys.services.take());
                keys.features = self.features.clone().or(keys.features.take());
                keys.env.extend(self.env.clone());
                keys.files.extend(self.files.clone());
                keys.stubs.extend(self.stubs.clone());
            }
        }
    };
}

with_setup_keys!(SetupKeys {});

with_setup_keys!(
    /// Tests of your own hooks, for `agent-hook-probe test`.
    TestFile {
        /// The runtimes to run each test on, as `NAME` or `NAME@VERSION`.
        #[serde(default)]
        pub runtimes: Vec<RuntimeChoice>,
        /// Whether a warning makes the exit code 1.
        #[serde(default)]
        pub strict: bool,
        /// The causes whose warnings are dropped.
        #[serde(default)]
        pub ignore: Vec<Cause>,
        /// Set-up for one runtime only.
        #[serde(default)]
        pub runtime: BTreeMap<RuntimeName, SetupKeys>,
        #[serde(default)]
        pub test: Vec<Test>,
        /// Calls that the hooks must block, ask about or allow. None of them is carried out.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub policy: Vec<Policy>,
        /// One for each test, and then one for each policy.
        #[serde(skip)]
        pub lines: Vec<TestLines>,
    }
);

with_setup_keys!(Test {
    pub name: String,
    pub steps: Vec<TestStep>,
    /// A shell command that must succeed in the workspace afterwards.
    pub check: Option<String>,
    /// Hooks that must fire in this test, each by a part of its event, its command or its file.
    pub fires: Option<Texts>,
    pub known_failure: Option<KnownFailure>,
    /// In place of the file's.
    pub runtimes: Option<Vec<RuntimeChoice>>,
    #[serde(default)]
    pub runtime: BTreeMap<RuntimeName, SetupKeys>,
});

with_setup_keys!(Policy {
    pub name: String,
    /// Calls that a hook must block.
    #[serde(default)]
    pub blocks: Vec<PolicyLine>,
    /// Calls for which a hook must ask the user.
    #[serde(default)]
    pub asks: Vec<PolicyLine>,
    /// Calls that the hooks must let through.
    #[serde(default)]
    pub allows: Vec<PolicyLine>,
    /// In place of the file's.
    pub runtimes: Option<Vec<RuntimeChoice>>,
    #[serde(default)]
    pub runtime: BTreeMap<RuntimeName, SetupKeys>,
});

/// A test of a file, or a policy in the form of a test with a step for each line.
pub struct Entry {
    pub test: Test,
    pub is_policy: bool,
    /// The set-up keys that stand beside its name.
    setup: SetupKeys,
}

impl Policy {
    fn as_entry(&self) -> Entry {
        let lists =
            [(&self.blocks, StepOutcome::Blocked), (&self.asks, StepOutcome::Asked), (&self.allows, StepOutcome::Ran)];
        let mut steps = Vec::new();
        for (lines, outcome) in lists {
            steps.extend(lines.iter().map(|line| line.0.clone().expecting(outcome)));
        }
        let (name, runtimes, runtime) = (self.name.clone(), self.runtimes.clone(), self.runtime.clone());
        let mut setup = SetupKeys::default();
        self.lay_over(&mut setup);
        Entry { test: Test { name, steps, runtimes, runtime, ..Test::default() }, is_policy: true, setup }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Stub {
    pub stdout: String,
    pub stderr: String,
    pub exit: u8,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Service {
    /// A shell command, run in the workspace.
    pub run: String,
    /// It is ready once this port of the loopback accepts a connection.
    pub port: Option<NonZeroU16>,
}

impl TestFile {
    /// `path` is for messages.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let refused = |error: toml::de::Error| {
            lines::located(path, text, error.span().map_or(0, |span| span.start), error.message())
        };
        let mut file: Self = toml::from_str(text).map_err(refused)?;
        file.lines = lines::of_tests(text).map_err(refused)?;
        let entries = file.entries();
        for (index, (Entry { test, is_policy, .. }, lines)) in entries.iter().zip(&file.lines).enumerate() {
            let fault = if entries[..index].iter().any(|earlier| earlier.test.name == test.name) {
                "has the name of an earlier one"
            } else if test.steps.is_empty() && *is_policy {
                "has no line under blocks, asks or allows"
            } else if test.steps.is_empty() {
                "has no steps"
            } else {
                continue;
            };
            let message = format!("the {} `{}` {fault}.", if *is_policy { "policy" } else { "test" }, test.name);
            return Err(lines::fault_at(path, lines.test, &message, SEE_THE_FORMAT));
        }
        Ok(file)
    }

    /// In the order of `lines`.
    pub fn entries(&self) -> Vec<Entry> {
        let of_test = |test: &Test| {
            let mut setup = SetupKeys::default();
            test.lay_over(&mut setup);
            Entry { test: test.clone(), is_policy: false, setup }
        };
        self.test.iter().map(of_test).chain(self.policy.iter().map(Policy::as_entry)).collect()
    }

    /// The set-up of one test or policy on one runtime.
    pub fn setup(&self, entry: &Entry, runtime: &RuntimeName) -> SetupKeys {
        let mut keys = SetupKeys::default();
        self.lay_over(&mut keys);
        if let Some(own) = self.runtime.get(runtime) {
            own.lay_over(&mut keys);
        }
        entry.setup.lay_over(&mut keys);
        if let Some(own) = entry.test.runtime.get(runtime) {
            own.lay_over(&mut keys);
        }
        keys
    }
}

/// The files named, and the test files in the directories named.
pub fn find(paths: &[PathBuf]) -> Vec<PathBuf> {
    let within = |path: &PathBuf| -> Vec<PathBuf> {
        if !path.is_dir() {
            return vec![path.clone()];
        }
        let mut walk = ignore::WalkBuilder::new(path);
        walk.hidden(false).require_git(false).sort_by_file_name(Ord::cmp);
        let entries = walk
            .filter_entry(|entry| ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name))
            .build()
            .flatten();
        let found = entries
            .filter(|entry| entry.file_name().to_string_lossy().ends_with(SUFFIX))
            .map(ignore::DirEntry::into_path);
        found.map(|path| path.strip_prefix(".").map(Path::to_owned).unwrap_or(path)).collect()
    };
    paths.iter().flat_map(within).collect()
}
