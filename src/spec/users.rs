//! What it takes to run users' own hooks on a runtime: the typed form of `contracts/<runtime>/user-hooks.toml`.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::contract::Contract;
use super::embedded;
use super::event::EventKind;
use super::replies::AnswerRules;
use super::setup::Setup;
use super::step::StepOutcome;
use super::target::VersionRange;
use crate::problem::Result;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserContract {
    /// Why hooks can only be read here, and not run.
    pub cannot_run: Option<String>,
    /// Config files, from the workspace or `~/`. A `*` matches within a name, and `**/` any directories.
    pub files: Vec<String>,
    /// Another runtime's files, which this one reads too.
    pub borrowed_files: Vec<String>,
    /// The versions that are known to read those.
    pub borrows: VersionRange,
    /// Hooks are grouped under names of the author's choosing, in place of `hooks`.
    pub named_groups: bool,
    /// Every event's name, beyond those in the contract.
    pub other_events: Vec<String>,
    /// Events that have no use for a handler outside a `{"hooks": [...]}` group.
    pub needs_groups: bool,
    pub handlers: HandlerRules,
    /// A key of the config whose `{pattern: action}` tables are read with the last match winning.
    pub rules_key: Option<String>,
    pub plugin: Option<Plugin>,
    pub needs_trust: bool,
    /// The sandbox in which it runs steps, if it has one.
    pub own_sandbox: Option<OwnSandbox>,
    /// Variables that move its files, each with the place in the home that it stands for.
    pub moved_by: BTreeMap<String, String>,
    /// Where in the home it installs the packages that plugins import.
    pub own_packages: Option<String>,
    /// It loads the project's hooks when it is started in a subdirectory too.
    pub loads_from_subdirectory: bool,
    /// Directories that the runtime puts on PATH ahead of ours.
    pub path_front: Vec<String>,
    /// Admits any step.
    pub setup: Setup,
    /// Where our own hooks go, out of the way of the user's files.
    pub witness_source: Option<String>,
    /// A source whose pre-tool hook runs only if all of the user's have let the call pass.
    pub last_source: Option<String>,
    /// Tried in order on what the model is told of a call.
    pub results: Vec<ResultShape>,
    /// What the runtime prints when it ends a turn because a call needs approval.
    pub ends_turn_to_ask: Option<String>,
    /// Where the post-tool payload has the exit code, if the result lacks it.
    pub exit_field: Option<String>,
    /// Where it has the input that the call ran with, if that is not `tool_input`.
    pub final_input_field: Option<String>,
    /// What a plugin's failure to load holds when it lacks a package that the runtime would have fetched.
    pub lacks_a_download: Option<String>,
    pub complaints: Vec<ComplaintShape>,
    /// What complaints call a config file in place of its path.
    pub file_aliases: BTreeMap<String, String>,
    pub answers: AnswerRules,
    /// Merged over the contract.
    patch: Option<Value>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnSandbox {
    /// For where it cannot start inside our confinement.
    pub switch_off: Setup,
    /// The versions that give up where they cannot mount /proc.
    pub insists_on_proc: VersionRange,
}

/// What the keys of a handler's config entry mean.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HandlerRules {
    /// Keys that hold a command for a POSIX shell.
    pub shell_keys: Vec<String>,
    /// What that shell is given ahead of `-c`.
    pub shell_options: Vec<String>,
    /// Variables that the runtime puts into a command itself, with the quotes that they need.
    pub quoted_variables: Vec<String>,
    pub exec_form: Option<ExecForm>,
    /// Equal commands on one event run once.
    pub drops_duplicates: bool,
    /// With one of these set, the runtime does not wait for the hook.
    pub async_keys: Vec<String>,
    /// Nor does it wait for any hook on these events.
    pub unawaited: Vec<EventKind>,
    /// With one of these set, the matcher does not say alone which calls the hook gets.
    pub filter_keys: Vec<String>,
    pub timeout_keys: Vec<String>,
    pub timeout_in_ms: bool,
    /// What to know about an event's own time limit, by event key.
    pub timeout_notes: BTreeMap<String, String>,
    /// Pointers to lists of the names or commands of hooks that are switched off.
    pub disabled_lists: Vec<String>,
}

/// A program and its arguments, started with no shell.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExecForm {
    pub program: String,
    pub args: String,
    #[serde(default)]
    pub versions: VersionRange,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    /// Any of these makes a directory a plugin. The first is the runtime's own kind.
    pub manifests: Vec<String>,
    /// Where it looks for hooks unless told. The first that exists counts.
    pub usual_files: Vec<String>,
    /// What a command calls the plugin's directory.
    pub root_variable: String,
    /// Where the runtime gets it from.
    pub place: String,
    /// A manifest that has `hooks` stands in for the usual hooks file, instead of adding to it.
    #[serde(default)]
    pub manifest_replaces_default: bool,
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResultShape {
    /// A regular expression; its first group, if any, is the exit code.
    pattern: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
    /// Applies only to a result that is, or is not, marked as an error.
    pub error: Option<bool>,
    pub outcome: StepOutcome,
    /// Nothing stopped the call, but the tool itself failed.
    #[serde(default)]
    pub failed: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ComplaintShape {
    /// A glob pattern, from the launch's directory.
    pub log: String,
    /// A regular expression. Its first group is one complaint to a line, or one as a JSON string.
    pub pattern: String,
    #[serde(default)]
    pub voids_file: bool,
}

impl ResultShape {
    pub fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(&self.pattern).ok()).as_ref()
    }
}

impl UserContract {
    pub fn load(runtime: &str) -> Result<Self> {
        Ok(embedded::parse(&format!("{runtime}/user-hooks.toml"))?.unwrap_or_default())
    }

    pub fn contract(&self, runtime: &str) -> Result<Arc<Contract>> {
        Contract::build(runtime, None, self.patch.as_slice())
    }
}
