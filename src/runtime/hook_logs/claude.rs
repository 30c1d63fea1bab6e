//! The debug log names every run and its exit code. The transcript has the output of those that gave any.

use serde_json::Value;

use super::{HookLog, HookRun, milliseconds, number_after, read_all, text};
use crate::runtime::Places;
use crate::runtime::adapter::json_lines;

pub fn read(places: &Places) -> HookLog {
    let debug = read_all(places, "${launch}/logs", "debug.log");
    let transcripts = read_all(places, "${home}/.claude/projects", "**/*.jsonl");
    let mut log = HookLog::default();
    for (time, message) in debug.lines().filter_map(|line| line.split_once(' ')) {
        // A message of several lines is logged as a JSON string.
        let (level, message) = message.split_once("] ").unwrap_or_default();
        let message = serde_json::from_str(message).unwrap_or_else(|_| message.to_owned());
        match finished(&message) {
            Some(run) => log.runs.push(HookRun { at_ms: milliseconds(time).unwrap_or_default(), ..run }),
            None if message.starts_with("Hook ") => add_output(&mut log.runs, &message),
            None if level != "[DEBUG" && message.contains(".json") => log.warnings.push(message),
            None => {}
        }
    }
    for entry in json_lines(&transcripts).filter(|entry| entry["attachment"]["hookEvent"].is_string()) {
        add_attachment(&mut log.runs, &entry);
    }
    log
}

/// `Hooks: PreToolUse:Bash [COMMAND] finished with status 1 (28ms)`, or `SessionEnd:other [COMMAND] completed ...`
fn finished(message: &str) -> Option<HookRun> {
    let (name, rest) = message
        .strip_prefix("Hooks: ")
        .or(message.starts_with("SessionEnd:").then_some(message))?
        .split_once(" [")
        .filter(|(name, _)| !name.contains(' '))?;
    let (command, ending) = rest.rsplit_once("] ")?;
    Some(HookRun {
        event: name.split(':').next()?.to_owned(),
        command: Some(command.to_owned()),
        exit: number_after(ending, " with status "),
        in_background: ending.starts_with("moved to the background"),
        timed_out: ending.starts_with("timed out"),
        not_started: ending.starts_with("failed to start"),
        ..HookRun::default()
    })
}

/// `Hook PreToolUse:Bash (PreToolUse) error: status code 2\nstderr:\nTEXT`, which follows its run's own line.
fn add_output(runs: &mut [HookRun], message: &str) {
    let Some((heading, body)) = message.split_once('\n') else { return };
    let exit = number_after(heading, "status code ").unwrap_or(0);
    let fits = |run: &&mut HookRun| {
        !run.is_ours() && heading.contains(&format!("({})", run.event)) && run.exit.unwrap_or(1) == exit
    };
    let Some(run) = runs.iter_mut().rfind(fits) else { return };
    let (stdout, stderr) = body.split_once("stderr:\n").unwrap_or((body, ""));
    (run.stdout, run.stderr) = (stdout.trim_start_matches("stdout:\n").to_owned(), stderr.to_owned());
}

fn add_attachment(runs: &mut [HookRun], entry: &Value) {
    let (attachment, at_ms) = (&entry["attachment"], milliseconds(&text(&entry["timestamp"])).unwrap_or_default());
    let same = |run: &&mut HookRun| {
        attachment["hookEvent"] == *run.event && attachment["command"].as_str() == run.command.as_deref()
    };
    let Some(run) = runs.iter_mut().filter(same).min_by_key(|run| run.at_ms.abs_diff(at_ms)) else { return };
    run.stdout = text(&attachment["stdout"]);
    match attachment["type"] == "hook_non_blocking_error" && run.exit == Some(0) {
        true => run.rejection = Some(text(&attachment["stderr"]).lines().take(3).collect::<Vec<_>>().join(" ")),
        false => {
            run.stderr = text(&attachment["stderr"])
                .replace("Failed with non-blocking status code: ", "")
                .replace("No stderr output", "")
        }
    }
}
