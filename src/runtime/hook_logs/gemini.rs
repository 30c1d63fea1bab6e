//! Local telemetry has every run, whole.

use serde_json::Value;

use super::{HookLog, HookRun, milliseconds, read_all, text};
use crate::runtime::Places;

pub fn read(places: &Places) -> HookLog {
    let telemetry = read_all(places, "${launch}/logs", "telemetry.json");
    let events = serde_json::Deserializer::from_str(&telemetry).into_iter::<Value>().map_while(Result::ok);
    let run = |mut event: Value| {
        let call = event["attributes"].take();
        (call["event.name"] == "gemini_cli.hook_call").then(|| HookRun {
            at_ms: milliseconds(&text(&call["event.timestamp"])).unwrap_or_default(),
            event: text(&call["hook_event_name"]),
            command: Some(text(&call["hook_name"])),
            exit: call["exit_code"].as_i64().and_then(|code| code.try_into().ok()),
            stdout: text(&call["stdout"]),
            stderr: text(&call["stderr"]),
            timed_out: text(&call["error"]).contains("timed out"),
            ..HookRun::default()
        })
    };
    let stderr = read_all(places, "${launch}/logs", "stderr.log");
    let warnings = stderr
        .lines()
        .filter(|line| line.contains("settings.json") && line.contains("Invalid"))
        .map(str::to_owned)
        .collect();
    HookLog { runs: events.filter_map(run).collect(), warnings, cut_short: None }
}
