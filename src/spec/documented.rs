//! How a vendor says that hooks are called: the typed form of `[documented]` in a runtime's `user-hooks.toml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::event::EventKind;
use super::step::StepKind;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Documentation {
    /// Patterns for the config files whose hooks start in that file's folder. All others start in the project's.
    pub start_beside: Vec<String>,
    /// The variables that hooks get. Texts can name `${workspace}` and `${config_directory}`.
    pub env: BTreeMap<String, String>,
    /// The events on which a hook that fails stops the call.
    pub fails_closed: Vec<EventKind>,
    /// Its own name for each event that it takes from `borrowed_files`.
    pub borrowed_events: BTreeMap<String, String>,
    /// The same for the tools in those files' matchers.
    pub borrowed_tools: BTreeMap<String, String>,
    /// The fields of every payload.
    pub common: BTreeMap<String, Value>,
    /// In the order of a session.
    pub calls: Vec<DocumentedCall>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DocumentedCall {
    /// The native names of the events that get this payload.
    pub events: Vec<String>,
    /// It comes for each step of this kind. Without one, it comes once in a session.
    pub step: Option<StepKind>,
    /// What a hook's matcher is tried on. Without this, matchers are ignored.
    pub matched: Option<String>,
    /// Texts can name `${event}`, `${workspace}`, `${transcript}`, `${id}`, the step's `${subject}` and `${output}`, and the parts of its call.
    pub payload: BTreeMap<String, Value>,
}
