//! Tools that a request does not list, and calls that take a second one to complete.

use serde_json::{Value, json};

use crate::launch_plan::Action;
use crate::model::{NativeCall, Request};

pub fn indirect(templated: &NativeCall, request: &Request) -> Option<NativeCall> {
    // In code mode, the default, tools are reached from JavaScript.
    if let Some(exec) = request.tool("exec") {
        let source = format!("text(await tools.{}({}));", templated.name, templated.arguments);
        return Some(NativeCall {
            name: exec.name.clone(),
            namespace: exec.namespace.clone(),
            arguments: source.into(),
        });
    }
    // A tool that is left for the model to search for can be called without the search.
    request.tool("tool_search")?;
    let (namespace, name, arguments) = match templated.name.as_str() {
        "spawn_agent" => ("multi_agent_v1", "spawn_agent", json!({"message": templated.arguments["message"]})),
        "wait_agent" => ("multi_agent_v1", "wait_agent", templated.arguments.clone()),
        other => other.rsplit_once("__").map(|(server, tool)| (server, tool, templated.arguments.clone()))?,
    };
    Some(NativeCall { name: name.to_owned(), namespace: Some(namespace.to_owned()), arguments })
}

pub fn follow_up(action: &Action, result: &str, request: &Request) -> Option<NativeCall> {
    let call = |name: &str, arguments| Some(NativeCall { name: name.to_owned(), namespace: None, arguments });
    if action.tool == "subagent" {
        let spawned: Value = serde_json::from_str(result).ok()?;
        if spawned["agent_id"].is_string() {
            return call("wait_agent", json!({"targets": [spawned["agent_id"]], "timeout_ms": 120_000}));
        }
        // This kind of wait is for the next message, so it would hang once the answer is in.
        let task = spawned["task_name"].as_str()?;
        let answered = request.body["input"].as_array()?.iter().any(|item| item["author"] == task);
        return if answered { None } else { call("wait_agent", json!({"timeout_ms": 120_000})) };
    }
    let session = running_session(result)?;
    match action.values.get("typed") {
        Some(line) => call(
            "write_stdin",
            json!({"session_id": session, "chars": format!("{line}; exit\n"), "yield_time_ms": 30_000}),
        ),
        None if action.tool == "background-shell" => None,
        None => call("write_stdin", json!({"session_id": session, "chars": "", "yield_time_ms": 30_000})),
    }
}

/// The id of a command that has not ended yet. Only the runtime's part of the result counts, not the command's output.
fn running_session(result: &str) -> Option<u64> {
    let (header, output) = result.split_once("Output:")?;
    match header.split_once("Process running with session ID ") {
        Some((_, rest)) => rest.split_whitespace().next()?.parse().ok(),
        None if header.starts_with("Script") => serde_json::from_str::<Value>(output).ok()?["session_id"].as_u64(),
        None => None,
    }
}
