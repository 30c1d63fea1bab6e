//! What it takes to run users' own hooks on a runtime: the typed form of `contracts/<runtime>/user-hooks.toml`.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::contract::Contract;
use super::documented::Documentation;
use super::event::EventKind;
use super::expect::StepOutcome;
use super::folder::{Folder, USER_HOOKS};
use super::handlers::{HandlerRules, ScopedFiles};
use super::objections::ObjectionRules;
use super::pattern::{MemberTest, Pattern};
use super::replies::AnswerRules;
use super::setup::Setup;
use super::standing::StandingRules;
use super::target::VersionRange;
use crate::problem::Result;

/// A config with one hook on `${event}`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExampleConfig {
    /// Where it goes, from the project or `~/`.
    pub file: String,
    /// Its hook is the script `./hook.sh`, or code in the file itself.
    pub text: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UserContract {
    /// Where it is not installed, `check` ends with exit 2. Otherwise it only reads the hooks, unless `--runtime` names it.
    pub must_be_installed: bool,
    /// Config files, from the workspace or `~/`. A `*` matches within a name, and `**/` any directories.
    pub files: Vec<String>,
    /// The smallest config with one hook, for `explain`.
    pub example: Option<ExampleConfig>,
    /// Files of permission rules, beside the rules in its settings.
    pub rule_files: Vec<String>,
    /// The skills and agents that can have hooks of their own.
    pub scoped_files: ScopedFiles,
    /// Where people put a hooks file in the belief that this runtime reads it.
    pub unread_files: Vec<String>,
    /// A pointer to a config's list of further plugins.
    pub plugin_list: Option<String>,
    /// A pointer to a config's list of packages, whose plugins `package_plugins` names.
    pub package_list: Option<String>,
    /// A pointer to the list of plugins in a package's `package.json`.
    pub package_plugins: Option<String>,
    /// Further places that can have hooks, and that `check` only names.
    pub untried: Vec<UntriedPlace>,
    /// Its further tools, each with the input of a harmless call. Those that cannot be called here have `false`.
    pub other_tools: IndexMap<String, Value>,
    /// The files that such a call needs, by the tool and then by their paths. Each is read first.
    pub tool_files: BTreeMap<String, BTreeMap<String, String>>,
    /// What hooks know an MCP tool as, with `${server}` and `${tool}`.
    pub mcp_name: String,
    /// The argument of its subagent tool that names the kind of agent.
    pub agent_argument: Option<String>,
    /// Its file tools take a relative path as well.
    pub takes_relative_paths: bool,
    /// How a step with `approval` is made to need it.
    pub approval: ApprovalRules,
    /// The usage that the model reports, call by call, to bring on a compaction.
    pub tokens_to_compact: Vec<u64>,
    /// Another runtime's files, which this one reads too.
    pub borrowed_files: Vec<String>,
    /// The versions that are known to read those.
    pub borrows: VersionRange,
    /// Hooks are grouped under names of the author's choosing, in place of `hooks`.
    pub named_groups: bool,
    /// Files whose events stand at the top, with no `hooks` around them.
    pub unwrapped_files: Vec<String>,
    /// Those files may have that key all the same.
    pub wrapper_is_optional: bool,
    /// Further spellings of events in a config, each with the usual one.
    pub event_aliases: BTreeMap<String, String>,
    /// Where a hook is a script named after its event: what runs one without a `#!` line, by its ending.
    pub script_endings: BTreeMap<String, String>,
    /// Every event's name, beyond those in the contract.
    pub other_events: Vec<String>,
    /// Events that it documents and does not send, each with what to use instead.
    pub unsent_events: BTreeMap<String, String>,
    /// Events that have no use for a handler outside a `{"hooks": [...]}` group.
    pub needs_groups: bool,
    /// Set where it drops a config file of the wrong shape in silence.
    pub strict_file: Option<StrictFile>,
    /// What the keys of a handler's config entry mean.
    pub handlers: HandlerRules,
    /// A key of the config whose `{pattern: action}` tables are read with the last match winning.
    pub rules_key: Option<String>,
    /// How it finds and loads a plugin, if it has plugins.
    pub plugin: Option<Plugin>,
    /// It runs hooks only once the user has trusted them or their project.
    pub needs_trust: bool,
    /// The sandbox in which it runs steps, if it has one.
    pub own_sandbox: Option<OwnSandbox>,
    /// Variables that move its files, each with the place in the home that it stands for.
    pub moved_by: BTreeMap<String, String>,
    /// Where in the home it installs the packages that plugins import.
    pub own_packages: Option<String>,
    /// It loads the project's hooks when it is started in a subdirectory too.
    pub loads_from_subdirectory: bool,
    /// It looks for `files` at the top of the repository only, and so misses those of a monorepo's package.
    pub reads_only_the_top: bool,
    /// In a linked worktree, it reads the hooks of `files` from the main checkout.
    pub worktrees_use_main_checkout: bool,
    /// Directories that the runtime puts on PATH ahead of ours.
    pub path_front: Vec<String>,
    /// Admits any step.
    pub setup: Setup,
    /// Files of its settings beyond `files`, which hold no hooks.
    pub settings_files: Vec<String>,
    /// The settings that would lead away from the scripted model, and that nothing of ours outranks. They are taken out
    /// of the launch's copies. Each is a JSON Pointer, in which `*` matches within a key.
    pub dropped_settings: Vec<String>,
    /// The settings that keep a whole tool from the model.
    pub withholding_rules: Vec<WithholdingRule>,
    /// Where our own hooks go, out of the way of the user's files.
    pub witness_source: Option<String>,
    /// In its place, the source for a file of the user's that would hide ours, or be hidden by it. The first counts.
    pub witness_beside: IndexMap<String, String>,
    /// Calls of our own hooks after a tool that do not show that it ran.
    pub no_proof_of_running: Vec<FalseCompletion>,
    /// A source whose pre-tool hook runs only if all of the user's have let the call pass.
    pub last_source: Option<String>,
    /// A source that runs after the user's, for the hook that stops a policy's lines. It is needed only where a refusal
    /// skips the hooks after it.
    pub stop_source: Option<String>,
    /// Tried in order on what the model is told of a call. `check` and `test` need at least one.
    pub results: Vec<ResultShape>,
    /// What the runtime prints when it ends a turn because a call needs approval.
    pub ends_turn_to_ask: Option<String>,
    /// Where the post-tool payload has the exit code, if the result lacks it.
    pub exit_field: Option<String>,
    /// Where it has the input that the call ran with, if that is not `tool_input`.
    pub final_input_field: Option<String>,
    /// What a plugin's failure to load holds when it lacks a package that the runtime would have fetched.
    pub lacks_a_download: Option<String>,
    /// Where and how it reports a config or a hook that it could not load.
    pub complaints: Vec<ComplaintShape>,
    /// Where it says that it counts a hook's call as failed, and why.
    pub objections: ObjectionRules,
    /// The settings that `--user` brings from a file in the home that has no hooks: JSON Pointers, by the file.
    pub brought_settings: BTreeMap<String, Vec<String>>,
    /// The variable that names a file in which a hook can set variables for later shell commands.
    pub env_file_variable: Option<String>,
    /// What complaints call a config file in place of its path.
    pub file_aliases: BTreeMap<String, String>,
    /// How it reads what a hook prints, and its exit code.
    pub answers: AnswerRules,
    /// Where it keeps what its user has trusted and switched off.
    pub standing: StandingRules,
    /// How its vendor says that hooks are called. Where the runtime is missing, `check` calls them so.
    pub documented: Option<Documentation>,
    /// Keys of this file that are laid over it where the runtime's shell is PowerShell.
    #[serde(rename = "with_powershell")]
    _with_powershell: Option<Value>,
    /// Merged over the contract.
    patch: Option<Value>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UntriedPlace {
    /// A JSON file, from the project.
    pub file: String,
    /// A JSON Pointer to the member without which it has no hooks.
    pub at: String,
    /// Tells the user how to have them checked.
    pub change: String,
}

/// For a runtime that drops a whole config file in silence, unless it is strict JSON of one shape.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StrictFile {
    /// The folder's JSON Schema for that shape.
    pub schema: String,
    /// The advice for a file that is dropped.
    pub change: String,
}

/// A setting that keeps a whole tool from the model. Where a user has one, a step whose tool is missing is `refused`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WithholdingRule {
    /// A JSON Pointer, in which `*` matches within a key.
    pub at: String,
    /// A regular expression for the value there, as compact JSON.
    pub pattern: Pattern,
}

/// An event after a tool call that also comes for one that was stopped.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FalseCompletion {
    /// The event that comes all the same.
    pub on: EventKind,
    /// Every call on that event when absent.
    pub payload: Option<MemberTest>,
}

/// How one call is made to need approval.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ApprovalRules {
    /// No rule allows any call then, and a hook of ours approves all the others.
    pub withholds_grants: bool,
    /// A rule that asks about `${command}`.
    pub ask_rule: Setup,
    /// A regular expression for the commands that need that rule, where not all do.
    pub only_for: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnSandbox {
    /// For where it cannot start inside our confinement.
    pub switch_off: Setup,
    /// JSON Pointers to the settings that turn it on. Without any, it is always on.
    #[serde(default)]
    pub turned_on_by: Vec<String>,
    /// The versions that give up where they cannot mount /proc.
    pub insists_on_proc: Option<VersionRange>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    /// The first of these that exists makes a directory a plugin.
    pub manifests: Vec<String>,
    /// So does another runtime's, after those.
    #[serde(default)]
    pub borrowed_manifests: Vec<String>,
    /// Files that list plugins.
    #[serde(default)]
    pub marketplaces: Vec<String>,
    /// Where it looks for hooks unless told. The first that exists counts.
    pub usual_files: Vec<String>,
    /// In their place, by a text in the manifest's `$schema`.
    #[serde(default)]
    pub files_by_schema: BTreeMap<String, Vec<String>>,
    /// The plugin's skills and agents that can have hooks of their own.
    #[serde(default)]
    pub scoped_files: ScopedFiles,
    /// What a command calls the plugin's directory.
    pub root_variable: String,
    /// Where the runtime gets it from.
    pub place: String,
    /// A manifest that has `hooks` stands in for the usual hooks file, instead of adding to it.
    #[serde(default)]
    pub manifest_replaces_default: bool,
    /// What a launch needs in order to load the plugin.
    #[serde(default)]
    pub setup: Setup,
    /// Shell commands that install it first. They can name `${program}`, the plugin's `${name}` and the launch's places.
    #[serde(default)]
    pub install: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResultShape {
    /// A regular expression; its first group, if any, is the exit code.
    pattern: Pattern,
    /// Applies only to a result that is, or is not, marked as an error.
    pub error: Option<bool>,
    /// What became of a call with such a result.
    pub outcome: StepOutcome,
    /// Nothing stopped the call, but the tool itself failed.
    #[serde(default)]
    pub failed: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ComplaintShape {
    /// A glob pattern, from the launch's directory.
    pub log: String,
    /// A regular expression. Its first group is one complaint to a line, or one as a JSON string.
    pub pattern: Pattern,
    /// After such a complaint, no hook of that file is loaded.
    #[serde(default)]
    pub voids_file: bool,
    /// Such a complaint is about a setting that still works, and makes a warning.
    #[serde(default)]
    pub is_outdated: bool,
}

impl UserContract {
    pub fn read(folder: &Folder) -> Result<Self> {
        Ok(folder.parse(USER_HOOKS)?.unwrap_or_default())
    }

    /// The first of `results` that fits what the model was told of a call, with the exit code in it.
    pub fn shape_of(&self, text: &str, is_error: bool) -> Option<(&ResultShape, Option<i32>)> {
        let mut fitting = self.results.iter().filter(|shape| shape.error.is_none_or(|error| error == is_error));
        fitting.find_map(|shape| {
            let code = shape.pattern.regex()?.captures(text)?.get(1);
            Some((shape, code.map_or(Some(0), |code| code.as_str().parse().ok())))
        })
    }

    pub fn contract(&self, folder: &Folder) -> Result<Contract> {
        Contract::for_users(folder, self.patch.as_ref())
    }
}
