//! How hooks are registered with a runtime: the typed form of `[config]` in its contract.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ConfigLayout {
    /// `{EVENT: [{matcher, hooks: [HANDLER]}]}`
    Groups,
    /// `{EVENT: [HANDLER]}`
    Handlers,
    /// `[HANDLER]`, each naming its event.
    List,
    /// A file for each hook, in a directory.
    Files,
}

/// The defaults are Claude Code's form. A file's ending gives its format: JSON, TOML, YAML or Markdown's front matter.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigForm {
    /// How the hooks are arranged.
    pub layout: ConfigLayout,
    /// The key that holds the hooks. An empty one puts them at the top of the file.
    pub wrapper: String,
    /// What a handler has beside its `command`. It can name `${label}`.
    pub handler: Value,
    /// For `list`: the key with which a handler names its event.
    pub event_key: String,
    /// The key that holds a hook's matcher.
    pub matcher_key: String,
    /// The matcher of a hook that is to match everything, where one is required.
    pub match_all: Option<String>,
    /// The key that holds a handler's time limit.
    pub timeout_key: String,
    /// That limit is in milliseconds, and not in seconds.
    pub timeout_in_ms: bool,
    /// Names the program of a handler that has `args`.
    pub program_key: String,
    /// Keys that a case gives with the handler, and that belong to its group.
    pub group_keys: Vec<String>,
    /// The events whose handlers stand outside any group.
    pub ungrouped: Vec<String>,
    /// For `files`: the names to choose a free one from, with `${event}` and `${label}`.
    pub names: Vec<String>,
    /// For `files`: the folder's file to make each from. It names `${command}`, or holds a blank registration.
    pub template: Option<String>,
}

impl Default for ConfigForm {
    fn default() -> Self {
        Self {
            layout: ConfigLayout::Groups,
            wrapper: "hooks".to_owned(),
            handler: json!({"type": "command"}),
            event_key: "event".to_owned(),
            matcher_key: "matcher".to_owned(),
            match_all: None,
            timeout_key: "timeout".to_owned(),
            timeout_in_ms: false,
            program_key: "command".to_owned(),
            group_keys: Vec::new(),
            ungrouped: Vec::new(),
            names: Vec::new(),
            template: None,
        }
    }
}
