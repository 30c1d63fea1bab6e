//! What was seen in one launch. It is raw, so a probe's report holds only the judge's words about it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// Hook calls, in the order that they were made.
    pub records: Vec<Record>,
    /// Requests to the scripted model, side requests left out.
    pub exchanges: Vec<Exchange>,
    /// The model was asked for a summary, which shows a compaction without any hook.
    pub summarised: bool,
    /// The turns in which it was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub summary_turns: Vec<usize>,
    /// The names of the tools that the model was offered.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub offered_tools: BTreeSet<String>,
    /// The calls that the model made, by id.
    pub calls: BTreeMap<String, CallSeen>,
    /// The canary and the steps' receipts, by file name.
    pub files: BTreeMap<String, String>,
    /// How each turn that was started came to its end.
    pub endings: Vec<Ending>,
    /// For each turn, how many records there were when it began.
    pub turn_starts: Vec<usize>,
    pub workspace: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub label: String,
    /// Null when the hook's input was not JSON.
    pub payload: Value,
    pub cwd: String,
    pub env: BTreeMap<String, String>,
    /// False when the hook was ended during its planned delay.
    pub finished: bool,
    /// Set for a call of a user's own hook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tapped: Option<Tapped>,
}

/// What the tap saw of one call of a user's hook.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tapped {
    /// As the runtime handed it to the shell, or the program and its arguments.
    pub command: String,
    /// Since the Unix epoch.
    pub started_us: u64,
    /// The hook's input is of a kind that cannot be opened again as `/dev/stdin`.
    pub stdin_is_sealed: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_powershell: bool,
    /// It is known from a log, which does not say in which step it came.
    pub is_unplaced: bool,
    /// None if the hook was still running when it was killed, or when the launch ended.
    pub end: Option<HookEnd>,
    /// Kept where the tap answered in the hook's place, and until the hook has been driven.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<HookStart>,
    /// The number of the derived input that it got in place of the runtime's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swap: Option<usize>,
    /// The tracer's log of the call, until it has been read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_log: Option<std::path::PathBuf>,
}

/// All that is needed to start a hook as the runtime did.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HookStart {
    pub program: String,
    pub args: Vec<String>,
    /// None for a variable that the user passed, whose value is never written down.
    pub env: BTreeMap<String, Option<String>>,
    pub channels: Channels,
    /// As it was written.
    pub payload: String,
}

/// Which of a hook's streams are sockets, and no pipes. Only a pipe can be opened by a path such as `/dev/stdin`.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Channels {
    pub stdin_is_socket: bool,
    pub stdout_is_socket: bool,
    pub stderr_is_socket: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HookEnd {
    /// None when a signal ended it.
    pub exit: Option<i32>,
    /// The runtime told it to stop.
    pub interrupted: bool,
    pub duration_us: u64,
    pub stdout: String,
    pub stderr: String,
    /// It printed more than is kept here.
    pub clipped: bool,
    /// A process that it left behind still held its stdout or stderr.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub output_is_open: bool,
    /// For a plugin: a key that it read from an argument which lacks it, and never from the one that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub misread_key: Option<MisreadKey>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MisreadKey {
    pub key: String,
    /// From 1.
    pub argument: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exchange {
    /// How many records there were when the request came. This orders the two without a clock.
    pub records_before: usize,
    pub turn: usize,
    /// The call that started the subagent which asks; none for the main agent.
    pub child_of: Option<String>,
    /// How many steps of its script had been played; beyond the script, it keeps counting.
    pub step: usize,
    /// The same once it was answered. A call that only waits for an earlier one is no new step.
    pub step_after: usize,
    /// The calls that the answer made.
    pub calls_made: Vec<String>,
    /// The script had already ended, so something made the agent go on.
    pub extra: bool,
    /// Texts that the same agent's previous request lacked, less the model's own words.
    pub added: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CallSeen {
    /// What came back to the model, if the turn went on.
    pub result: Option<ToolResult>,
    /// The runtime held the call until it was approved.
    pub asked: bool,
    /// It could not be made, as the user's rules keep its tool from the model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
    /// The ids under which the model made it, and whatever had to follow it.
    pub wire_ids: Vec<String>,
    /// Whether the file that was watched during it changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_file: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Completed,
    /// The runtime ended the turn before the script did.
    Early,
    /// It kept asking the model for more, until we ended it.
    Endless,
    /// We interrupted or terminated it, as planned.
    Cut,
    /// The model answered with a planned HTTP error.
    ModelError,
    /// We ended a launch of a user's hooks at its time limit.
    OutOfTime(Expiry),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expiry {
    /// Since the Unix epoch.
    pub at_us: u64,
    pub limit_seconds: u64,
}

impl Evidence {
    pub fn expiry(&self) -> Option<Expiry> {
        match self.endings.last() {
            Some(Ending::OutOfTime(expiry)) => Some(*expiry),
            _ => None,
        }
    }
}
