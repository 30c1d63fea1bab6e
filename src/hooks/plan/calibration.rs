//! What the real runtime has shown of how it treats one set of hooks. Plain data, which the cache keeps.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::evidence::Record;
use crate::helpers::cue::CannedReply;
use crate::hooks::evidence::Complaint;
use crate::problem::{Problem, Result};
use crate::spec::StepOutcome;
use crate::text::json_escaped;

/// Stands for the directory of whichever launch is at hand.
pub const ANY_LAUNCH: &str = "/agent-hook-probe-any-launch";

/// What each hook answered about one call, by its label, with all that cannot matter to the runtime left out.
pub type ReplyClass = BTreeMap<String, CannedReply>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Calibration {
    /// Of the configs and the variables that it was made with.
    pub fingerprint: String,
    pub starts: Starts,
    /// The runtime gives one hook's rewritten input to the next.
    pub chains_rewrites: bool,
    /// By the digest of a tool and a class of replies.
    pub meanings: BTreeMap<String, Meaning>,
    /// Why every line must go through the runtime, as the end of a sentence.
    pub obstacle: Option<String>,
    pub complaints: Vec<Complaint>,
    /// The words in the user's permission rules.
    pub rule_words: BTreeSet<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Starts {
    /// The calls of hooks that come before any tool call, and may prepare something for a guard.
    pub opening: Vec<Record>,
    pub by_tool: BTreeMap<String, ToolStarts>,
}

/// What went on around one marked call.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ToolStarts {
    /// The calls of the hooks before it, in their order.
    pub guards: Vec<Record>,
    /// Our own hook's record of it, which shows the name that a matcher had to fit.
    pub witness: Option<Record>,
    /// Something other than the hooks' commands kept it from running, so no reply can be measured with it.
    pub was_stopped: bool,
    /// It ran, and each payload shows where another input would go.
    pub can_be_replayed: bool,
}

/// What the runtime made of a class of replies.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Meaning {
    /// None where a hook that the tap cannot stand in for had a part in it.
    pub outcome: Option<StepOutcome>,
    /// The hooks that it did not start, since an earlier one had decided.
    pub skipped: Vec<String>,
    /// Lines with these replies got the same ones from the runtime as under replay.
    pub is_confirmed: bool,
}

/// What a job for lines needs beyond its steps.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LineOrders {
    /// For each step of a canned launch. A hook that has no reply here stays neutral.
    pub canned: Vec<ReplyClass>,
    /// The step of a canned launch at which every hook rewrites the command.
    pub rewritten_step: Option<usize>,
    /// In a stopped launch, the runtime gets a reply that rewrites the call, so that it can hand that to the next hook.
    pub passes_rewrites_on: bool,
    /// For a replay.
    pub starts: Starts,
    /// A replay starts no hook if the launch has another fingerprint.
    pub fingerprint: Option<String>,
}

/// The same value with one launch's directory in the place of another's.
pub fn relocated<T: Serialize + DeserializeOwned>(value: &T, from: &str, to: &str) -> Result<T> {
    let text = serde_json::to_string(value).map_err(Problem::internal)?;
    serde_json::from_str(&text.replace(&json_escaped(from), &json_escaped(to))).map_err(Problem::internal)
}
