//! What one launch is to do. Plain data.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::helpers::recorder::Orders;
use crate::spec::step::{ModelVerdict, WatchedFile};
use crate::spec::{CutBy, Setup, Surface};

/// What the model says when a runtime compacts.
pub const SUMMARY: &str = "A summary.";
pub const CANARY_FILE: &str = ".agent-hook-probe-output";
pub const CANARY_TEXT: &str = "hook-probe-ok";
pub const CANARY_COMMAND: &str = "echo hook-probe-ok > .agent-hook-probe-output";
/// Starts every nonce and marker, and the name of every file that a scripted step leaves.
pub const NONCE_PREFIX: &str = "ahp";

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub surface: Surface,
    /// The user's own account and model play the turn, in place of the script.
    pub live: bool,
    pub setup: Setup,
    pub hooks: Vec<Hook>,
    pub turns: Vec<Turn>,
    /// A hook is meant to be able to end a turn, so a failing exit code is then no crash.
    pub may_end_early: bool,
    pub workspace: Workspace,
    /// In a file that our hooks share with the user's, ours come after those.
    pub has_our_hooks_last: bool,
    /// No other launch, and nobody else, uses the `/tmp` that this one sees.
    pub owns_slash_tmp: bool,
    /// The runtime's own sandbox could not start inside our confinement.
    pub replaces_own_sandbox: bool,
    /// A rule of the user's can keep one of the runtime's own tools from the model.
    pub may_lack_tools: bool,
    /// No proxy is put in the way of calls to other hosts.
    pub may_use_network: bool,
    /// The user's hooks that ask a model.
    pub model_hooks: Vec<ModelHook>,
    pub dialog_hooks: DialogHooks,
    /// A user's variables, given as they are.
    pub env: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Workspace {
    /// Made by the probe, with only its own hooks.
    #[default]
    Ours,
    UsersWithoutHooks,
    /// Those hooks may need trust.
    UsersWithHooks,
}

/// The hooks that may answer a request for approval, or wait to be told of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DialogHooks {
    #[default]
    OursOnly,
    /// Each runs as a process, beside a hook of ours that shows when its event has come.
    UsersCommands,
    /// A user's hook runs inside the runtime, so nothing shows when it is done.
    Unseen,
}

#[derive(Debug, Clone)]
pub struct ModelHook {
    /// Set where its calls are to be recorded.
    pub label: Option<String>,
    pub event: String,
    pub prompt: String,
}

/// One registration of the recorder.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hook {
    pub label: String,
    /// The runtime's own name for the event.
    pub event: String,
    pub source: String,
    pub matcher: Option<String>,
    pub timeout_seconds: Option<u64>,
    /// Register a program that does not exist.
    pub missing: bool,
    /// Give program and arguments apart, with no shell.
    pub exec_form: bool,
    /// Register it as an `http` hook, which the scripted model's server answers.
    pub over_http: bool,
    /// Merged over the handler's config entry.
    pub entry: Option<Value>,
    pub orders: Orders,
}

#[derive(Debug, Clone, Default)]
pub struct Turn {
    pub prompt: String,
    /// Starts a new process that resumes the session, instead of going on in the open one.
    pub resume: bool,
    /// Further arguments, when this turn starts a process.
    pub args: Vec<String>,
    pub steps: Vec<Step>,
    pub cut: Option<Cut>,
    /// The answers to model-backed hooks, by how many steps have been played.
    pub verdicts: BTreeMap<usize, ModelVerdict>,
}

impl Turn {
    /// A slash command is the runtime's business, and need not reach the model.
    pub fn is_command(&self) -> bool {
        self.prompt.starts_with('/') && self.steps.is_empty()
    }
}

/// Ends a turn from outside: once `after_file` exists, or else once the model stalls.
#[derive(Debug, Clone)]
pub struct Cut {
    pub by: CutBy,
    pub after_file: Option<String>,
}

/// One answer of the scripted model.
#[derive(Debug, Clone)]
pub enum Step {
    /// `input_tokens` is the usage to report, which can bring on a compaction.
    Calls {
        calls: Vec<Call>,
        input_tokens: Option<u64>,
    },
    Say(String),
    /// This HTTP status, for the rest of the turn.
    Refuse(u16),
    Stall,
}

impl Step {
    pub fn fetches_the_page(&self) -> bool {
        self.calls().iter().map(|call| &call.action).any(|action| {
            action.arguments.as_ref().is_some_and(|arguments| arguments.to_string().contains("${web}"))
                || action.child_steps.iter().any(Self::fetches_the_page)
        })
    }

    pub fn calls(&self) -> &[Call] {
        match self {
            Self::Calls { calls, .. } => calls,
            _ => &[],
        }
    }
}

#[derive(Debug, Clone)]
pub struct Call {
    pub id: String,
    pub action: Action,
}

/// A tool call in no runtime's words. The contract turns it into a native one.
#[derive(Debug, Clone, Default)]
pub struct Action {
    /// A key of the contract's `tools`, such as `shell`.
    pub tool: String,
    /// Values for the placeholders of that tool's call, such as `command`.
    pub values: BTreeMap<String, String>,
    /// Merged over the native arguments.
    pub arguments: Option<Value>,
    /// A subagent's script. Its requests are told apart by the `task` value.
    pub child_steps: Vec<Step>,
    /// It is passed over if the runtime does not offer the tool.
    pub is_optional: bool,
    pub watch: Option<WatchedFile>,
    /// Put in place before the call, for our own hooks to read.
    pub cue: Option<WatchedFile>,
    /// It is passed over unless its cue is in place, and these files are in their states.
    pub only_if: Vec<WatchedFile>,
}

impl Plan {
    /// Every scripted call, subagents' included.
    pub fn calls(&self) -> Vec<&Call> {
        fn collect<'a>(steps: &'a [Step], into: &mut Vec<&'a Call>) {
            for call in steps.iter().flat_map(Step::calls) {
                into.push(call);
                collect(&call.action.child_steps, into);
            }
        }
        let mut calls = Vec::new();
        self.turns.iter().for_each(|turn| collect(&turn.steps, &mut calls));
        calls
    }
}
