//! app-server reports each run, by its place in the listing of hooks. It never gives stdout, nor a crash's stderr.

use serde_json::Value;

use super::{HookLog, HookRun, number_after, read_all, text};
use crate::runtime::Places;
use crate::runtime::adapter::json_lines;

pub fn read(places: &Places) -> HookLog {
    let listing: Value = serde_json::from_str(&read_all(places, "${launch}/logs", "hooks.json")).unwrap_or_default();
    let listed = |key: &str| listing[key].as_array().cloned().unwrap_or_default();
    let hooks = listed("hooks");
    let run = |message: Value| {
        let run = &message["params"]["run"];
        let said = run["entries"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|entry| text(&entry["text"]))
            .collect::<Vec<_>>()
            .join(" ");
        let failed = run["status"] == "failed";
        let (timed_out, killed) =
            (failed && said.contains("timed out"), failed && said.contains("without a status code"));
        let code = number_after(&said, "exited with code ").filter(|code| failed && *code != 2);
        let event = text(&run["eventName"]);
        HookRun {
            at_ms: message["emittedAtMs"]
                .as_u64()
                .or(run["completedAt"].as_u64().map(|seconds| seconds * 1000))
                .unwrap_or_default(),
            event: event.chars().take(1).flat_map(char::to_uppercase).chain(event.chars().skip(1)).collect(),
            command: hooks
                .iter()
                .find(|hook| hook["displayOrder"] == run["displayOrder"])
                .map(|hook| text(&hook["command"])),
            exit: if timed_out || killed { None } else { code.or(Some(0)) },
            rejection: (failed && code.is_none() && !timed_out && !killed).then(|| said.clone()),
            blocked: run["status"] == "blocked",
            stdout: if failed { String::new() } else { said },
            timed_out,
            ..HookRun::default()
        }
    };
    let stdout = read_all(places, "${launch}/logs", "stdout.log");
    HookLog {
        runs: json_lines(&stdout).filter(|message| message["method"] == "hook/completed").map(run).collect(),
        warnings: [listed("warnings"), listed("errors")]
            .concat()
            .iter()
            .map(|warning| warning.as_str().map_or(warning.to_string(), str::to_owned))
            .collect(),
        cut_short: None,
    }
}
