//! What was seen in one launch. Plain data, raw and private: only the judge's words leave it.

use std::collections::BTreeMap;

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
    /// The calls that the model made, by id.
    pub calls: BTreeMap<String, CallSeen>,
    /// The canary and the steps' receipts, by file name.
    pub files: BTreeMap<String, String>,
    /// How each turn that was started came to its end.
    pub endings: Vec<Ending>,
    pub workspace: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub label: String,
    /// Since the Unix epoch.
    pub at_ms: u64,
    /// Null when the hook's input was not JSON.
    pub payload: Value,
    pub cwd: String,
    pub env: BTreeMap<String, String>,
    /// False when the hook was ended during its planned delay.
    pub finished: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exchange {
    /// Since the Unix epoch.
    pub at_ms: u64,
    pub turn: usize,
    /// The call that started the subagent which asks; none for the main agent.
    pub child_of: Option<String>,
    /// How many steps of its script had been played; beyond the script, it keeps counting.
    pub step: usize,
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
}
