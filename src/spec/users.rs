//! What it takes to run users' own hooks on a runtime: the typed form of `contracts/<runtime>/user-hooks.toml`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::contract::Contract;
use super::embedded;
use super::setup::Setup;
use super::target::Surface;
use crate::problem::Result;
use crate::user_hooks::StepOutcome;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserContract {
    /// Why hooks can only be read here, and not run.
    pub cannot_run: Option<String>,
    /// Config files, from the workspace or `~/`. A `*` matches within a name, and `**/` any directories.
    pub files: Vec<String>,
    /// Another runtime's files, which this one reads too.
    pub borrowed_files: Vec<String>,
    /// Hooks are grouped under names of the author's choosing, in place of `hooks`.
    pub named_groups: bool,
    /// Every event's name, beyond those in the contract.
    pub other_events: Vec<String>,
    /// Events that have no use for a handler outside a `{"hooks": [...]}` group.
    pub needs_groups: bool,
    pub timeout_in_ms: bool,
    /// A key of the config whose `{pattern: action}` tables are read with the last match winning.
    pub rules_key: Option<String>,
    pub plugin: Option<Plugin>,
    pub needs_trust: bool,
    /// Directories that the runtime puts on PATH ahead of ours.
    pub path_front: Vec<String>,
    /// Admits any step, and turns the runtime's hook log on.
    pub setup: Setup,
    /// Where our control hooks go, out of the way of the user's files.
    pub control_source: Option<String>,
    /// The one surface that has a hook log, if the others lack it.
    pub log_surface: Option<Surface>,
    /// Tried in order on what the model is told of a call.
    pub results: Vec<ResultShape>,
    /// Where the post-tool payload has the exit code, if the result lacks it.
    pub exit_field: Option<String>,
    /// Places in a reply where other runtimes take a decision and this one does not, by native event or `any`.
    pub ignored_in_replies: BTreeMap<String, Vec<String>>,
    /// Merged over the contract.
    patch: Option<Value>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    /// Any of these makes a directory a plugin.
    pub manifests: Vec<String>,
    /// Where the runtime gets it from.
    pub place: String,
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResultShape {
    /// A regular expression; its first group, if any, is the exit code.
    pub pattern: String,
    /// Applies only to a result that is, or is not, marked as an error.
    pub error: Option<bool>,
    pub outcome: StepOutcome,
}

impl UserContract {
    pub fn load(runtime: &str) -> Result<Self> {
        Ok(embedded::parse(&format!("{runtime}/user-hooks.toml"))?.unwrap_or_default())
    }

    pub fn contract(&self, runtime: &str) -> Result<Arc<Contract>> {
        Contract::build(runtime, None, self.patch.as_slice())
    }
}
