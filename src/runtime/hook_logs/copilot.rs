//! The debug log tells of failures and output, but seldom of which hook. The session's events say when each event ran.

use super::{HookLog, HookRun, milliseconds, number_after, read_all, text};
use crate::runtime::Places;
use crate::runtime::adapter::json_lines;

pub fn read(places: &Places) -> HookLog {
    let events = read_all(places, "${home}/.copilot/session-state", "*/events.jsonl");
    let starts = json_lines(&events).filter(|event| event["type"] == "hook.start");
    let starts: Vec<_> = starts
        .filter_map(|event| Some((milliseconds(&text(&event["timestamp"]))?, text(&event["data"]["hookType"]))))
        .collect();
    let mut log = HookLog::default();
    for (at_ms, message) in entries(&read_all(places, "${home}/.copilot/logs", "*.log")) {
        let quoted = || message.split('"').nth(1).map(str::to_owned);
        let event =
            starts.iter().rfind(|(started, _)| *started <= at_ms).map(|(_, event)| event.clone()).unwrap_or_default();
        let run = HookRun { at_ms, event, exit: Some(0), ..HookRun::default() };
        if let Some((_, stdout)) = message.split_once("[hook stdout] ") {
            // Each line of output is an entry of its own.
            match log.runs.last_mut().filter(|last| {
                last.event == run.event && last.at_ms.abs_diff(at_ms) < 2 && !last.failed() && !is_json(&last.stdout)
            }) {
                Some(last) => last.stdout += &format!("\n{stdout}"),
                None => log.runs.push(HookRun { stdout: stdout.to_owned(), ..run }),
            }
        } else if let Some((_, stderr)) = message.split_once("Hook warning: ") {
            log.runs.push(HookRun { exit: Some(2), stderr: stderr.to_owned(), ..run });
        } else if let Some((_, command)) =
            message.split_once("HookTimeoutError: ").and_then(|(_, rest)| rest.split_once("seconds: "))
        {
            log.runs.push(HookRun { command: Some(command.trim().to_owned()), exit: None, timed_out: true, ..run });
        } else if message.to_lowercase().contains(" hook from \"") && !message.starts_with("[DEBUG]") {
            let stderr = message.split_once("Stderr: ").map_or("", |(_, stderr)| stderr).to_owned();
            log.runs.push(HookRun {
                file: quoted(),
                exit: number_after(&message, "with code "),
                not_started: message.contains("ENOENT"),
                stderr,
                ..run
            });
        } else if is_about_a_whole_file(&message) {
            log.warnings.push(message);
        }
    }
    log
}

/// A flawed entry, `hooks.EVENT[N]: ...`, is dropped alone.
fn is_about_a_whole_file(message: &str) -> bool {
    let about_an_entry = message.contains("]: ") && !message.contains("Invalid hook configuration");
    !message.starts_with("[DEBUG]")
        && message.contains(".json")
        && message.to_lowercase().contains("hook")
        && !about_an_entry
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(text).is_ok()
}

/// An entry starts with its time, and may go on over several lines.
fn entries(log: &str) -> Vec<(u64, String)> {
    let mut entries: Vec<(u64, String)> = Vec::new();
    for line in log.lines() {
        match (line.split_once(' ').and_then(|(time, rest)| Some((milliseconds(time)?, rest))), entries.last_mut()) {
            (Some((at_ms, rest)), _) => entries.push((at_ms, rest.to_owned())),
            // Whole requests are logged too, and may quote anything.
            (None, Some((_, message))) if message.contains("[rust:hooks]") => *message += &format!("\n{line}"),
            (None, _) => {}
        }
    }
    entries
}
