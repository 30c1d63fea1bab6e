//! Runtimes that have a command and an option of their own, beside `probe` and `--executable`. Scripts rely on these.

pub struct Shorthand {
    pub id: &'static str,
    pub title: &'static str,
    pub flag: &'static str,
}

pub const SHORTHANDS: [Shorthand; 6] = [
    Shorthand { id: "codex", title: "Codex CLI", flag: "codex" },
    Shorthand { id: "antigravity", title: "Antigravity CLI", flag: "agy" },
    Shorthand { id: "claude", title: "Claude Code", flag: "claude" },
    Shorthand { id: "copilot", title: "GitHub Copilot CLI", flag: "copilot" },
    Shorthand { id: "gemini", title: "Gemini CLI", flag: "gemini" },
    Shorthand { id: "opencode", title: "OpenCode", flag: "opencode" },
];

/// The shortest command line that probes a runtime.
pub fn probe_command(id: &str) -> String {
    let verb = if SHORTHANDS.iter().any(|shorthand| shorthand.id == id) { "" } else { "probe " };
    format!("agent-hook-probe {verb}{id}")
}
