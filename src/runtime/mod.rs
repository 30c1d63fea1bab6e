//! One adapter per runtime: how to configure it, start it, talk to it and read its complaints.

mod adapter;
mod antigravity;
mod claude;
mod codex;
mod context;
mod copilot;
mod gemini;
mod hook_config;
mod keyboard;
mod model_hooks;
mod opencode;
mod tools;

pub use adapter::{Adapter, Conversation};
pub use context::{Context, Places};
pub use tools::Tools;

use crate::problem::{Problem, Result};

/// A runtime's id names its command and its directory under `contracts/`.
pub struct Runtime {
    pub id: &'static str,
    pub title: &'static str,
    /// Another spelling of `--executable`.
    pub flag: &'static str,
    pub adapter: &'static dyn Adapter,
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
    Runtime { id: "codex", title: "Codex CLI", flag: "codex", adapter: &codex::Codex },
    Runtime { id: "antigravity", title: "Antigravity CLI", flag: "agy", adapter: &antigravity::Antigravity },
    Runtime { id: "claude", title: "Claude Code", flag: "claude", adapter: &claude::Claude },
    Runtime { id: "copilot", title: "GitHub Copilot CLI", flag: "copilot", adapter: &copilot::Copilot },
    Runtime { id: "gemini", title: "Gemini CLI", flag: "gemini", adapter: &gemini::Gemini },
    Runtime { id: "opencode", title: "OpenCode", flag: "opencode", adapter: &opencode::OpenCode },
];
