//! How a runtime is started: the typed form of `[launch]` in its contract.
//!
//! Texts can name `${model_origin}`, `${key}`, `${model}`, `${version}`, `${timeout}`, `${own_directory}` and the
//! launch's places.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::pattern::Pattern;
use super::target::VersionRange;

/// Code for what data cannot say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BuiltInDriver {
    Codex,
    OpenCode,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaunchRules {
    /// Built-in code that starts the runtime, where these keys cannot say how.
    pub driver: Option<BuiltInDriver>,
    /// A subcommand, ahead of every option.
    pub command: Vec<String>,
    /// The arguments of every process.
    pub args: Vec<String>,
    /// The variables of every process.
    pub env: BTreeMap<String, String>,
    /// Variables that lead to the scripted model, and so outrank those that a user's test sets or passes on.
    pub model_env: BTreeMap<String, String>,
    /// Where `settings` go, together with a case's own. Its ending gives the format.
    pub settings_file: Option<String>,
    /// What is written into `settings_file`.
    pub settings: Option<Value>,
    /// Further files of settings, by path.
    pub documents: BTreeMap<String, Value>,
    /// More of the same, each under its conditions.
    pub also: Vec<LaunchLayer>,
    /// The last arguments of a headless process, with `${prompt}`.
    pub headless: Vec<String>,
    /// The arguments that resume the last session. They can name `${session_id}`.
    pub resume: Vec<String>,
    /// A glob pattern, from the home, for files that are named after a session's id.
    pub session_files: Option<String>,
    /// The arguments for each permission rule, with `${grant}`.
    pub grant_args: Vec<String>,
    /// The file for permission rules, where they are not arguments.
    pub grant_file: Option<GrantFile>,
    /// What `${model}` is in a scripted run without `--model`.
    pub scripted_model: Option<String>,
    /// Set only where a real model can be held to the one call that `--live` asks of it.
    pub live: bool,
    /// Where a JSON line on stdout has a live model's answer, for a canary that is read and not written.
    pub live_answer: Option<String>,
    /// Files in which the known errors may show, beside the process's own output.
    pub error_logs: Vec<String>,
    /// Its start-up is so short that waiting is much of a catalogue run, so one more launch runs side by side.
    pub starts_quickly: bool,
    /// How to drive its TUI. The surface `tui` needs this.
    pub terminal: Option<TerminalRules>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaunchLayer {
    /// All of these must hold.
    pub when: Vec<LaunchCondition>,
    /// The versions for which this holds; all when absent.
    pub versions: VersionRange,
    /// Further arguments.
    pub args: Vec<String>,
    /// Further variables.
    pub env: BTreeMap<String, String>,
    /// Further variables that lead to the scripted model.
    pub model_env: BTreeMap<String, String>,
    /// Takes the place of the `settings_file` that was named before.
    pub settings_file: Option<String>,
    /// Merged over the settings so far.
    pub settings: Option<Value>,
    /// Merged over further files of settings, by path.
    pub documents: BTreeMap<String, Value>,
    /// Such a launch cannot be made.
    pub refusal: Option<LaunchRefusal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LaunchCondition {
    Scripted,
    Live,
    Trusted,
    Untrusted,
    Tui,
    /// The launch plays the catalogue, and so has none of a user's hooks or settings.
    Catalogue,
    /// The launch plays a user's hooks, and so may have their settings.
    Users,
    /// `${model}` has a value.
    NamedModel,
    /// Our helper programs are symbolic links into `${own_directory}`.
    LinkedPrograms,
    /// Our confinement has not taken the place of the runtime's own sandbox.
    OwnSandbox,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaunchRefusal {
    /// Tells the user why not.
    pub message: String,
    /// Tells the user what to do instead.
    pub remedy: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GrantFile {
    /// Where it is written, in the workspace or under `${home}`.
    pub path: String,
    /// The text for each permission rule, with `${grant}`.
    pub each: String,
}

/// How to tell a TUI's state without the help of hooks.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TerminalRules {
    /// The arguments that carry the first prompt. Without them it is typed.
    #[serde(default)]
    pub prompt_args: Vec<String>,
    /// What is typed to end the session.
    pub quit: String,
    /// Escape when absent.
    pub interrupt: Option<String>,
    /// The window's title while it works. Without this, the terminal's progress bar tells.
    pub busy_title: Option<Pattern>,
    /// For a TUI that writes down whether it is working.
    pub status_files: Option<StatusFiles>,
    /// For a turn that is over before the TUI has shown itself busy.
    pub turn_logs: Option<TurnLogs>,
    /// The input box is there.
    pub listening: ScreenSign,
    /// That box is empty, for a TUI that may take an Enter for a new line.
    pub empty_input: Option<ScreenSign>,
    /// By slash command, what the TUI shows once it has carried that out. Any other is over when the screen is at rest.
    #[serde(default)]
    pub command_ends: BTreeMap<String, ScreenSign>,
    /// It takes a prompt before its MCP servers have answered, so typing has to wait for them. A launch in which the
    /// model still lacks a tool is made once more.
    #[serde(default)]
    pub listens_before_mcp: bool,
    /// It asks the user to approve a call.
    pub approval_dialog: ScreenSign,
    /// That dialog is left open for the hooks that may answer it or be told of it: for this long, if they give no sign.
    #[serde(default)]
    pub seconds_for_dialog_hooks: u64,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScreenSign {
    /// All of these are on the screen.
    pub shows: Vec<Pattern>,
    /// This is not on the screen.
    pub lacks: Option<Pattern>,
    /// The window's title matches this.
    pub title: Option<Pattern>,
}

/// JSON files that say whether a turn is under way.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatusFiles {
    /// A glob pattern, from the home.
    pub files: String,
    /// A JSON Pointer to the status.
    pub at: String,
    /// The statuses which mean that a turn is under way.
    pub busy: Vec<String>,
}

/// Files of JSON lines, among which the end of a turn has a line of its own.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TurnLogs {
    /// A glob pattern, from the home.
    pub files: String,
    /// Tells that line.
    pub end: Pattern,
    /// Where it has its time, in the form of RFC 3339.
    pub time_at: String,
}

impl LaunchRules {
    /// The keys that always hold, and then the rest.
    pub fn layers(&self) -> Vec<LaunchLayer> {
        let always = LaunchLayer {
            args: self.args.clone(),
            env: self.env.clone(),
            model_env: self.model_env.clone(),
            settings_file: self.settings_file.clone(),
            settings: self.settings.clone(),
            documents: self.documents.clone(),
            ..LaunchLayer::default()
        };
        [vec![always], self.also.clone()].concat()
    }
}
