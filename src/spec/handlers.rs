//! How a runtime's config files declare hooks: the typed form of `[handlers]` in its `user-hooks.toml`.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::event::EventKind;
use super::pattern::Pattern;
use super::setup::Setup;
use super::target::{Target, VersionRange};

/// What the keys of a handler's config entry mean.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HandlerRules {
    /// Keys that hold a command for the runtime's shell.
    pub shell_keys: Vec<String>,
    /// That command is split into words, and started with no shell.
    pub splits_command: bool,
    /// A command that this matches is a program's path from its config file, and is started with no shell.
    pub bare_path: Option<Pattern>,
    /// The versions that give the file which a command starts with its execute bit, before they run it.
    pub grants_execute_bit: Option<VersionRange>,
    /// What that shell is given ahead of `-c`.
    pub shell_options: Vec<String>,
    /// What to know about a command that ends with exit code 1, where the shell may have changed its code.
    pub exit_code_note: Option<String>,
    /// Variables that the runtime puts into a command itself, with the quotes that they need.
    pub quoted_variables: Vec<String>,
    /// Set where a handler can give a program and its arguments apart.
    pub exec_form: Option<ExecForm>,
    /// The other values of `type` that can be observed.
    pub types: BTreeMap<String, HandlerType>,
    /// What lets an `http` hook have a plain address on the loopback. The user's own values are passed on.
    pub loopback_variables: BTreeMap<String, String>,
    /// A setting that lists the addresses which `http` hooks may have. Under it, they are not observed.
    pub address_list: Option<String>,
    /// Where the servers of `mcp_tool` hooks are defined: a pointer to their table, by file.
    pub server_tables: BTreeMap<String, String>,
    /// Set where hooks can be modules that only the runtime's log tells of.
    pub modules: Option<ModuleRules>,
    /// Equal commands on one event run once.
    pub drops_duplicates: bool,
    /// With one of these set, the runtime does not wait for the hook.
    pub async_keys: Vec<String>,
    /// Nor does it wait for any hook on these events.
    pub unawaited: Vec<EventKind>,
    /// A plugin's handlers that are only told of events, so that the runtime may end while one is still at work.
    pub listeners: Vec<String>,
    /// With one of these set, the matcher does not say alone which calls the hook gets.
    pub filter_keys: Vec<String>,
    /// Keys that hold a handler's time limit.
    pub timeout_keys: Vec<String>,
    /// That limit is in milliseconds, and not in seconds.
    pub timeout_in_ms: bool,
    /// What to know about an event's own time limit, by event key.
    pub timeout_notes: BTreeMap<String, String>,
    /// Pointers to lists of the names or commands of hooks that are switched off.
    pub disabled_lists: Vec<String>,
}

impl HandlerRules {
    pub fn grants_execute_bit(&self, target: &Target) -> bool {
        self.grants_execute_bit.as_ref().is_some_and(|versions| target.is_in(versions))
    }

    pub fn has_filter(&self, handler: &Value) -> bool {
        self.filter_keys.iter().any(|key| handler.get(key).is_some())
    }

    /// The time limit that a config entry gives its hook.
    pub fn timeout_of(&self, handler: &Value) -> Option<Duration> {
        let given = self.timeout_keys.iter().find_map(|key| handler[key].as_f64()).filter(|given| *given > 0.0)?;
        Duration::try_from_secs_f64(if self.timeout_in_ms { given / 1000.0 } else { given }).ok()
    }
}

/// A program and its arguments, started with no shell.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExecForm {
    /// The key that holds the program.
    pub program: String,
    /// The key that holds the list of its arguments.
    pub args: String,
    /// The versions for which this holds; all when absent.
    #[serde(default)]
    pub versions: VersionRange,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HandlerType {
    Http,
    /// It asks a model, with its `prompt`.
    Model,
    McpTool,
}

/// Glob patterns for Markdown files whose front matter can hold hooks.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScopedFiles {
    /// Glob patterns for the files of skills.
    pub skills: Vec<String>,
    /// Glob patterns for the files that define agents.
    pub agents: Vec<String>,
}

/// Hooks in a module that the runtime runs in its own sandbox, and refuses to load through a shim. Its log tells of them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModuleRules {
    /// The key of a hooks file that lists them.
    pub key: String,
    /// Makes the runtime write `logs`.
    pub setup: Setup,
    /// The files that tell of the modules, from the launch's directory.
    pub logs: Vec<String>,
    /// The events that are about a tool call.
    pub events: BTreeMap<String, EventKind>,
    /// Regular expressions for a line of the logs, with the groups that their comments name. This one has `events`.
    pub loaded: String,
    /// `error`.
    pub not_loaded: String,
    /// `event`.
    pub called: String,
    /// `event` and `error`.
    pub failed: String,
    /// `event` and `call`.
    pub denied: String,
}
