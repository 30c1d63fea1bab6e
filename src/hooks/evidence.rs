//! What was seen in a launch of a user's own hooks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::footprint::{Footprint, ScriptDefect};
use super::trial::{Drive, SourceLines};
use crate::evidence::Evidence;
use crate::spec::StepOutcome;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HookEvidence {
    pub launch: Evidence,
    /// Of the whole launch, with its set-up.
    #[serde(skip)]
    pub duration_ms: u64,
    pub home: String,
    /// The launch's own directory.
    pub directory: String,
    /// The hooks that the staged files declare.
    pub hooks: Vec<DeclaredHook>,
    /// The files that each command names, by tap label.
    pub scripts: BTreeMap<String, Vec<ScriptFile>>,
    /// By the place of each call among the records. A call that could not be traced has none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub footprints: BTreeMap<usize, Footprint>,
    /// The scripts of each hook, by its tap label and as a footprint names them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drives: Vec<Drive>,
    /// Of the scripts that the job counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines_run: Vec<SourceLines>,
    /// What the runtime itself said of the calls that it counts as failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objections: Vec<RuntimeObjection>,
    /// By tap label: what a shell says of the file of variables that the hook wrote for later commands.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env_file_errors: BTreeMap<String, String>,
    /// The setting in the user's files that switches all hooks off, with its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub off_switch: Option<String>,
    /// Where each step stands in the script.
    pub positions: Vec<Position>,
    pub complaints: Vec<Complaint>,
    /// The end of what the runtime printed, if it ended a turn early.
    pub last_words: String,
    /// How the test's `check` command failed, if it did.
    pub check_failure: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup_faults: Vec<SetupFault>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<ServiceOutput>,
    /// By tap label: what works here, and will not for a teammate.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unportable: BTreeMap<String, Vec<Unportable>>,
    /// What each of the user's shell profiles prints, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub profile_output: BTreeMap<String, String>,
    /// After an installer has run: the config files with hooks for every runtime, each by that runtime's id.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub installed_configs: BTreeSet<(String, String)>,
    /// The project's files that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    /// How the launch differed from the user's own surroundings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Of all that decides how the runtime starts the hooks. Only a launch for lines has one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    /// The words in the user's permission rules. Only a canned launch has them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub rule_words: BTreeSet<String>,
    /// Set in the evidence of one line, which was not carried out: what the runtime makes of such replies.
    #[serde(skip)]
    pub measured_outcome: Option<StepOutcome>,
}

/// Each path is as a footprint names it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unportable {
    /// Only a file system that ignores letter case finds the script.
    OtherCase { written: String, on_disk: String },
    /// The script is started as a program, and git records it as a plain file.
    NoExecuteBitInGit(String),
}

/// Our own set-up got in someone's way.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SetupFault {
    pub who: Affected,
    pub kind: SetupFaultKind,
    /// The path or the port, or else the message.
    pub subject: String,
    /// The hook was seen to be refused something, so not even its objection shows what it would really do.
    #[serde(default)]
    pub spoils_a_decision: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Affected {
    /// By the place of its call among the records.
    Hook(usize),
    /// A hook that could not even be loaded, by its place among the declared ones.
    Declared(usize),
    /// A tool call, by its id.
    Call(String),
    /// The test's `check` command.
    Check,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupFaultKind {
    RefusedWrite,
    NoNetwork,
    ClosedPort,
    /// A Unix socket of a program outside.
    ClosedSocket,
    NoSockets,
    /// The path of a socket in the fixture is past the system's limit.
    LongSocketPath,
    /// It wanted another app, or a sandbox of its own, on macOS.
    OtherApp,
    /// What it looked for is in the real home only.
    ThrowawayHome,
    /// The variable that it lacks is in the user's own environment only.
    WithheldVariable,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ServiceOutput {
    pub run: String,
    pub output: String,
    /// How it failed, if it did so before the session was over.
    pub ended_early: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Position {
    pub turn: usize,
    /// How many of the turn's steps have been played once this one has.
    pub played: usize,
    pub call: String,
    /// The call that reads a file before this step changes it.
    pub read_first: Option<String>,
    /// For a subagent's step, the call that starts that subagent. `played` then counts its own steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub child_of: Option<String>,
}

/// Something that the runtime said about a config file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Complaint {
    pub text: String,
    /// The runtime says this only of a file that it has dropped whole.
    pub voids_file: bool,
    /// It is about a setting that still works.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_outdated: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuntimeObjection {
    /// By its place among the declared ones.
    pub hook: usize,
    pub says: String,
}

/// One handler in a user's config. A rule, or a file that cannot be read, is listed in the same way.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct DeclaredHook {
    pub path: String,
    /// The file as its owner knows it.
    pub file: String,
    pub line: usize,
    /// The handler's place in the file, as a JSON Pointer.
    pub pointer: String,
    pub event: String,
    pub matcher: Option<String>,
    /// The command, or what stands in its place.
    pub command: String,
    /// The config entry, where there is one.
    pub handler: Value,
    pub kind: HookKind,
    pub audience: Audience,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    pub flaw: Option<Flaw>,
    /// Why a strict parser would refuse the file.
    pub loose_syntax: Option<String>,
    /// For a plugin that has loaded: paths that fit the literals in its source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths_in_source: Vec<String>,
    /// The label of its calls' records, once it is tapped. Hooks that the runtime takes for duplicates share one.
    pub label: Option<String>,
}

/// What must be in use for a hook in front matter to apply, by the name that starts it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Skill(String),
    Agent(String),
}

/// Whom a config file is written for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    #[default]
    ThisRuntime,
    /// A plugin's hooks file that other runtimes' manifests use too.
    Several,
    /// This runtime only reads it as well.
    AnotherRuntime,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookKind {
    #[default]
    Command,
    /// A function in a module that the runtime imports.
    Plugin,
    /// The same in the runtime's own sandbox for them.
    Module,
    /// A plugin that the runtime would have to download.
    Package,
    Http,
    /// It asks a model.
    Model,
    McpTool,
    /// A permission rule that denies.
    Rule,
    /// A handler of a type that the tap cannot watch.
    Unobservable,
    /// A setting in its file switches it off.
    SwitchedOff,
}

/// What is wrong with a declaration as it is written. It counts only against a hook that never ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Unreadable(String),
    /// The event stands at the top of the file.
    NoWrapper,
    /// It stands under `hooks`, in a file that has its events at the top.
    NeedlessWrapper,
    /// An entry lacks this key, which names its event.
    NoEvent(String),
    NotAList,
    /// It stands in one list of hooks, where the runtime wants a table of events.
    NotByEvent,
    NoCommand,
    NotInGroup,
    /// The runtime drops the whole file, for this reason.
    FileDropped(String),
    /// The same key comes again further down, and replaces this one.
    RepeatedKey(String),
    /// A later rule, given here with its action, covers this one.
    Shadowed(String),
    /// The plugin could not be imported or set up.
    LoadFailed(String),
}

/// A file that a hook's command names, as it was found on disk.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptFile {
    /// As the command gives it, with its variables filled in.
    pub path: String,
    /// The directory that the hook was started in.
    pub seen_from: String,
    /// The shell runs it itself, and no interpreter is handed it.
    pub is_program: bool,
    pub defect: Option<ScriptDefect>,
    pub source: String,
}

/// Starts the name of each config file that is a plugin's.
pub const IN_A_PLUGIN: &str = "plugin ";

impl DeclaredHook {
    /// From the plugin's directory. None for a hook of the project or the home.
    pub fn file_in_plugin(&self) -> Option<&str> {
        self.file.strip_prefix(IN_A_PLUGIN)
    }

    pub fn title(&self) -> String {
        let mut title = self.event.clone();
        if let Some(matcher) = self.matcher.as_ref().filter(|matcher| !matcher.is_empty()) {
            title += &format!(" ({matcher})");
        }
        if !title.is_empty() && !self.command.is_empty() {
            title += ": ";
        }
        title + &self.command
    }

    /// The same in every launch of one project.
    pub fn id(&self) -> (&str, &str, &str) {
        (&self.file, &self.pointer, &self.event)
    }
}
