//! What each runtime's own logs say of the hooks that it ran.

pub mod claude;
pub mod codex;
pub mod copilot;
pub mod gemini;
pub mod opencode;

use super::Places;
use crate::user_hooks::StepOutcome;

#[derive(Debug, Default)]
pub struct HookLog {
    pub runs: Vec<HookRun>,
    /// Complaints about config files, each naming its file.
    pub warnings: Vec<String>,
    /// What became of a call after which the turn ended with no word to the model.
    pub cut_short: Option<StepOutcome>,
}

/// Each runtime logs only some of this.
#[derive(Debug, Clone, Default)]
pub struct HookRun {
    pub at_ms: u64,
    pub event: String,
    /// The command, or the label that the log has in its place.
    pub command: Option<String>,
    pub file: Option<String>,
    /// None when it was killed or never started.
    pub exit: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub timed_out: bool,
    pub not_started: bool,
    /// It was left to run, and its end is not logged.
    pub in_background: bool,
    /// The runtime took it as a decision to block.
    pub blocked: bool,
    /// Why the runtime would not take its reply.
    pub rejection: Option<String>,
}

impl HookRun {
    pub fn failed(&self) -> bool {
        !self.in_background && !matches!(self.exit, Some(0 | 2))
    }

    pub fn is_ours(&self) -> bool {
        self.command.as_ref().is_some_and(|command| command.contains(crate::roles::recorder::NAME))
    }
}

pub fn none(_: &Places) -> HookLog {
    HookLog::default()
}

/// The files that match a pattern, one after another.
fn read_all(places: &Places, directory: &str, pattern: &str) -> String {
    crate::files::matching(&places.path(directory), pattern).iter().map(|path| places.read(path) + "\n").collect()
}

fn milliseconds(timestamp: &str) -> Option<u64> {
    timestamp.parse::<jiff::Timestamp>().ok()?.as_millisecond().try_into().ok()
}

fn text(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The number that follows `label` in a sentence.
fn number_after(sentence: &str, label: &str) -> Option<i32> {
    sentence.split_once(label)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}
