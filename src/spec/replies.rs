//! How a runtime reads what a hook answers: the typed form of `[answers]` in its `user-hooks.toml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::EventKind;
use super::target::VersionRange;

/// What a hook can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    Block,
    Ask,
    /// End the turn.
    Halt,
    Context,
    Rewrite,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AnswerRules {
    /// The keys of a JSON reply that ask for something.
    pub keys: Vec<KeyRule>,
    /// Pointers to the further keys that it reads.
    pub other_keys: Vec<String>,
    /// The exit codes with which a hook blocks.
    pub blocking_exits: Vec<ExitRule>,
    /// The events on which plain text on stdout is context for the model.
    pub plain_context: Vec<EventKind>,
    /// The events on which it rejects output that is not JSON.
    pub json_only: Vec<EventKind>,
    /// Pointers to the texts that it shows to the user.
    pub shown_keys: Vec<String>,
    /// It shows a failing hook's stderr to them too.
    pub shows_stderr: bool,
    /// Plain text that it does not give to the model is not shown to the user either.
    pub hides_plain_text: bool,
    /// With nothing on stdout, a JSON reply is taken from stderr.
    pub json_on_stderr: bool,
    /// What follows this on a line of stdout is the reply, whatever else is printed.
    pub reply_line_start: Option<String>,
    /// A line of stdout that holds this is no part of the reply.
    pub progress_line: Option<Value>,
    /// A first line of stdout that holds this sends the hook to the background.
    pub background_line: Option<Value>,
    /// Ways of asking that look right and do nothing. The first that applies is given.
    pub pitfalls: Vec<Pitfall>,
    /// The most characters of context that reach the model.
    pub context_limit: Option<Limit>,
    /// How often a stop hook can send the agent back before the runtime ends the turn.
    pub round_limit: Option<Limit>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyRule {
    /// Every event when empty.
    #[serde(default)]
    pub on: Vec<EventKind>,
    /// A JSON Pointer to the key in the reply.
    pub at: String,
    /// The values that ask for it; any when empty.
    #[serde(default)]
    pub is: Vec<Value>,
    /// What the key asks for.
    pub means: Intent,
    /// A pointer to the reason.
    pub reason: Option<String>,
    /// Only under the event names of this variant.
    pub dialect: Option<String>,
    /// The versions for which this holds; all when absent.
    #[serde(default)]
    pub versions: VersionRange,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExitRule {
    /// The hook's exit code.
    pub code: i32,
    /// The events on which it blocks.
    pub on: Vec<EventKind>,
    /// The native names of those among the `other` events on which it does not.
    #[serde(default)]
    pub except: Vec<String>,
    /// The versions for which this holds; all when absent.
    #[serde(default)]
    pub versions: VersionRange,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pitfall {
    /// The intents that it voids; all when empty.
    #[serde(default)]
    pub voids: Vec<Intent>,
    /// Every event when empty.
    #[serde(default)]
    pub on: Vec<EventKind>,
    /// What the hook's answer looks like.
    pub when: Circumstance,
    /// Why nothing happens. It may name `${unread_keys}`.
    pub says: String,
    /// What the hook's author should do instead.
    pub change: Option<String>,
    /// The probe's own set-up brings it about, so it shows nothing about the hook.
    #[serde(default)]
    pub our_doing: bool,
    /// The versions for which this holds; all when absent.
    #[serde(default)]
    pub versions: VersionRange,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Circumstance {
    Always,
    ExitWithoutStderr,
    ExitWithoutOutput,
    ExitWithJson,
    ExitWithJsonOnStderr,
    JsonWithFailingExit,
    JsonWithoutReason,
    JsonWithUnreadKey,
    /// A key beside this one asks for it, and this one is absent.
    JsonLacks(#[schemars(description = "A JSON Pointer to the key that is absent.")] String),
    /// The key that asks for it is this one, or within it.
    AskedAt(#[schemars(description = "A JSON Pointer to that key.")] String),
    /// The object at this key's parent is there, and the key does not hold the event's name.
    EventNameNotAt(#[schemars(description = "A JSON Pointer to where the event's name belongs.")] String),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// The highest number that is within the limit.
    pub most: usize,
    /// The versions for which this holds; all when absent.
    #[serde(default)]
    pub versions: VersionRange,
}

/// What hook authors write, whichever runtime they had in mind: `contracts/families/habits.toml`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Habits {
    pub keys: Vec<KeyRule>,
    /// Pointers to where they put a reason.
    pub reasons: Vec<String>,
    pub blocking_exit: i32,
    /// Pointers to where they say `allow` or `approve`.
    pub approvals: Vec<String>,
    /// What a new file holds so that tools for its kind accept it, by extension.
    pub file_texts: BTreeMap<String, String>,
    /// What can stand above the first line of code in a file of the project's, by extension.
    pub comments: BTreeMap<String, String>,
    /// A regular expression for the variables in which they expect facts about the call. Its group `vendor` marks those
    /// that no script would define for itself.
    pub call_variables: String,
    /// What they call a tool, by its key.
    pub tool_names: BTreeMap<String, Vec<String>>,
    /// The keys under which they look for each fact about a call.
    pub field_names: BTreeMap<String, Vec<String>>,
    /// Literals that stand in many scripts, and are no rule.
    pub code_words: Vec<String>,
    /// The programs with which they only read and take apart their input.
    pub text_tools: Vec<String>,
    /// The ways in which a session starts, on any runtime.
    pub start_sources: Vec<String>,
    /// Where they keep hooks for runtimes that are not supported, by each runtime's name.
    pub unsupported_files: BTreeMap<String, String>,
    /// Harmless calls that agents make all day, by the kind of step.
    pub everyday: BTreeMap<String, Vec<String>>,
}
