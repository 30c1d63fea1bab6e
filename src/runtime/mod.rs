//! One adapter per runtime: how to configure it, start it, talk to it and read its complaints.

mod adapter;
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

pub use adapter::{Adapter, Conversation};
pub use context::{Context, Places};
pub use hook_logs::{HookLog, HookRun};
pub use tools::Tools;

use crate::problem::{Problem, Result};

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
