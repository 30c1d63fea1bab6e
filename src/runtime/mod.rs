//! One adapter per runtime: how to configure it, start it, talk to it and read its complaints.

mod antigravity;
mod claude;
mod codex;
mod context;
mod copilot;
mod gemini;
mod hook_config;
mod hook_logs;
mod keyboard;
mod opencode;
mod tools;

use std::collections::BTreeMap;

pub use context::{Context, Places};
pub use hook_logs::{HookLog, HookRun};
pub use tools::Tools;

use crate::model::{NativeCall, Request};
use crate::plan::{Action, Turn};
use crate::problem::{Problem, Result};
use crate::process::{Child, Command, Output};

/// Where a launch keeps the plugin under test.
pub const PLUGIN_DIRECTORY: &str = "${launch}/plugin";

/// A runtime's id names its command and its directory under `contracts/`.
pub struct Runtime {
    pub id: &'static str,
    pub title: &'static str,
    /// Another spelling of `--executable`.
    pub flag: &'static str,
    pub adapter: &'static dyn Adapter,
    /// Reads what a finished launch logged about users' hooks.
    pub hook_log: fn(&Places) -> HookLog,
}

impl Runtime {
    pub fn named(id: &str) -> Result<&'static Self> {
        let unknown = || Problem::usage(format!("There is no runtime `{id}`; choose from {}.", ids().join(", ")));
        RUNTIMES.iter().find(|runtime| runtime.id == id).ok_or_else(unknown)
    }
}

pub fn ids() -> Vec<&'static str> {
    RUNTIMES.iter().map(|runtime| runtime.id).collect()
}

pub const RUNTIMES: &[Runtime] = &[
    Runtime {
        id: "codex",
        title: "Codex CLI",
        flag: "codex",
        adapter: &codex::Codex,
        hook_log: hook_logs::codex::read,
    },
    Runtime {
        id: "antigravity",
        title: "Antigravity CLI",
        flag: "agy",
        adapter: &antigravity::Antigravity,
        hook_log: hook_logs::none,
    },
    Runtime {
        id: "claude",
        title: "Claude Code",
        flag: "claude",
        adapter: &claude::Claude,
        hook_log: hook_logs::claude::read,
    },
    Runtime {
        id: "copilot",
        title: "GitHub Copilot CLI",
        flag: "copilot",
        adapter: &copilot::Copilot,
        hook_log: hook_logs::copilot::read,
    },
    Runtime {
        id: "gemini",
        title: "Gemini CLI",
        flag: "gemini",
        adapter: &gemini::Gemini,
        hook_log: hook_logs::gemini::read,
    },
    Runtime {
        id: "opencode",
        title: "OpenCode",
        flag: "opencode",
        adapter: &opencode::OpenCode,
        hook_log: hook_logs::opencode::read,
    },
];

/// Arguments and variables, on top of the environment that the engine builds.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Invocation {
    fn args<T: ToString>(&mut self, args: impl IntoIterator<Item = T>) {
        self.args.extend(args.into_iter().map(|arg| arg.to_string()));
    }

    fn env<T: ToString>(&mut self, variables: impl IntoIterator<Item = (&'static str, T)>) {
        self.env.extend(variables.into_iter().map(|(name, value)| (name.to_owned(), value.to_string())));
    }
}

pub trait Adapter: Sync {
    /// Writes the launch's config files, and returns what every process of the launch is given.
    fn configure(&self, context: &Context) -> Result<Invocation>;

    /// A last step that has to run the program itself. `command` is what every process of the launch is given.
    fn complete(&self, _context: &Context, _command: &mut Command) -> Result<()> {
        Ok(())
    }

    /// The whole command line of a process that starts with this turn.
    fn arguments(&self, context: &Context, common: Vec<String>, turn: &Turn) -> Vec<String>;

    /// None on the headless surface, where a turn ends with its process.
    fn conversation(&self, _context: &Context, _first: &Turn) -> Option<Box<dyn Conversation>> {
        None
    }

    /// The text in which the contract's known errors would show.
    fn complaints(&self, _context: &Context, output: &Output) -> String {
        output.everything()
    }

    /// How many shell calls of a live turn named the canary, by the runtime's own record.
    /// None where the grant leaves the model no other way to the canary, so that the file is the proof.
    fn live_calls(&self, _context: &Context, _output: &Output) -> Option<usize> {
        None
    }

    /// See `model::Caller`.
    fn side_answer(&self, request: &Request) -> Option<String>;

    /// `templated` is the contract's call for the action, whether or not the request offers it.
    fn indirect_call(&self, _templated: &NativeCall, _request: &Request) -> Option<NativeCall> {
        None
    }

    /// See `model::Caller`. The call is then matched to the request like the contract's own.
    fn follow_up(&self, _action: &Action, _result: &str, _request: &Request) -> Option<NativeCall> {
        None
    }
}

/// An open session on an interactive surface. It learns the state without the help of hooks, which may be broken.
pub trait Conversation {
    /// Called whenever something may have changed; sends whatever input has become due.
    fn poll(&mut self, context: &Context, child: &Child) -> Activity;
    fn submit(&mut self, prompt: &str);
    fn approve(&mut self, child: &Child);
    fn interrupt(&mut self, child: &Child);
    fn quit(&mut self);
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Activity {
    /// The latest prompt has been dealt with, however that ended.
    pub turn_over: bool,
    /// It shows no work and waits for input, whether or not it was seen to take the latest prompt.
    pub idle: bool,
    pub wants_approval: bool,
}

/// The JSON values in a text with one to a line; other lines, and one still being written, are passed over.
fn json_lines(text: &str) -> impl Iterator<Item = serde_json::Value> {
    text.lines().filter_map(|line| serde_json::from_str(line).ok())
}
