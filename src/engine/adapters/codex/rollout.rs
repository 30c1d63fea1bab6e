//! Codex's own log of a session, which tells when a TUI turn is over with no help from hooks.

use serde_json::Value;

use super::login::THROWAWAY_HOME;
use crate::engine::adapters::adapter::json_lines;
use crate::engine::adapters::context::Context;
use crate::engine::adapters::keyboard::{Tui, TuiState};
use crate::process::{Child, Screen};

pub struct CodexTui {
    /// Turns that a resumed session had already logged.
    earlier_turns: usize,
}

impl CodexTui {
    pub fn new(context: &Context) -> Self {
        Self { earlier_turns: turns(context).1 }
    }
}

impl Tui for CodexTui {
    fn state(&mut self, context: &Context, _: &Child, screen: &Screen) -> TuiState {
        let (started, ended) = turns(context);
        let text = screen.text();
        let wants_approval = text.contains("Would you like to") && text.contains("Yes, proceed");
        TuiState {
            listening: text.contains('›') && !wants_approval,
            busy: started > ended,
            turns_ended: ended.saturating_sub(self.earlier_turns),
            wants_approval,
            ..TuiState::default()
        }
    }

    /// The agent's answers, each behind a bullet, are wiped.
    fn shows_end_of(&self, command: &str, _: &Context, screen: &Screen) -> bool {
        command == "/clear" && !screen.text().lines().any(|line| line.starts_with("• "))
    }

    /// Ctrl+D. Ctrl+C races with a UI that still believes itself busy.
    fn quit_input(&self) -> &'static str {
        "\x04"
    }
}

/// How many turns have started and ended.
fn turns(context: &Context) -> (usize, usize) {
    let text = text(context);
    let mut counts = (0, 0);
    let about_turns = text.lines().filter(|line| line.contains("\"task_") || line.contains("\"turn_aborted\""));
    for event in about_turns.flat_map(json_lines).filter(|line| line["type"] == "event_msg") {
        match event["payload"]["type"].as_str() {
            Some("task_started") => counts.0 = counts.1 + 1,
            Some("task_complete" | "turn_aborted") => counts.1 += 1,
            _ => {}
        }
    }
    counts
}

/// The input of each shell call, made directly or from code mode.
pub fn shell_calls(context: &Context) -> impl Iterator<Item = String> {
    let input = |line: Value| {
        let call = &line["payload"];
        match call["name"].as_str()? {
            "exec_command" | "shell_command" | "shell" => Some(call["arguments"].to_string()),
            "exec" => Some(call["input"].to_string())
                .filter(|code| code.contains("exec_command") || code.contains("shell_command")),
            _ => None,
        }
    };
    json_lines(&text(context)).filter_map(input).collect::<Vec<_>>().into_iter()
}

/// The logs of this launch's main threads, joined.
pub fn text(context: &Context) -> String {
    // sessions/YEAR/MONTH/DAY/FILE
    let mut paths = vec![context.places.path(THROWAWAY_HOME).join("sessions")];
    for _ in 0..4 {
        paths = paths.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path()).collect();
    }
    paths.sort();
    let of_main_thread =
        |log: &String| json_lines(log).next().is_some_and(|meta| meta["payload"]["source"].is_string());
    paths.iter().map(|path| context.places.read(path)).filter(of_main_thread).collect()
}
