//! Stands between a runtime and a user's stdio MCP server, and records the calls that `mcp_tool` hooks make.
//!
//! It is started as `PROGRAM ARGS...`, and knows a hook's call by the label among its arguments.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;

use super::records::{self, Ends, Header};
use super::tap_call::{LABEL_ARGUMENT, MCP_NAME};
use crate::evidence::{HookEnd, Tapped};
use crate::process::lock;
use crate::stderr;

/// By the request's id.
type OpenCalls = Arc<Mutex<HashMap<String, (Ends, Instant)>>>;

pub fn run(called_as: &Path) -> ExitCode {
    relay(called_as.ancestors().nth(2).unwrap_or(called_as)).unwrap_or_else(|error| {
        stderr::line(format!("{MCP_NAME}: {error}"));
        ExitCode::FAILURE
    })
}

fn relay(launch: &Path) -> io::Result<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    let mut server = Command::new(words.next().unwrap_or_default())
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (Some(input), Some(output)) = (server.stdin.take(), server.stdout.take()) else { return Ok(ExitCode::FAILURE) };
    let open = OpenCalls::default();
    let (launch, opened) = (launch.to_owned(), open.clone());
    std::thread::spawn(move || pass_requests(&launch, input, &opened));
    for line in BufReader::new(output).split(b'\n') {
        let line = line?;
        let message: Value = serde_json::from_slice(&line).unwrap_or_default();
        if message["method"].is_null()
            && let Some((ends, started)) = lock(&open).remove(&message["id"].to_string())
        {
            ends.add(&end_of(&message, started))?;
        }
        io::stdout().write_all(&[line, vec![b'\n']].concat())?;
    }
    Ok(if server.wait()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn pass_requests(launch: &Path, mut server: ChildStdin, open: &OpenCalls) -> io::Result<()> {
    for line in io::stdin().lock().split(b'\n') {
        let mut line = line?;
        let mut message: Value = serde_json::from_slice(&line).unwrap_or_default();
        let arguments = message.pointer_mut("/params/arguments").and_then(Value::as_object_mut);
        if let Some(Value::String(label)) = arguments.and_then(|arguments| arguments.remove(LABEL_ARGUMENT)) {
            let cwd = std::env::current_dir()?.to_string_lossy().into_owned();
            let (started, tapped) = (Instant::now(), Tapped { started_us: records::now_us()?, ..Tapped::default() });
            let header = Header { cwd, env: Default::default(), tapped: Some(tapped) };
            let stored =
                records::store(launch, &label, &header, message["params"]["arguments"].to_string().as_bytes())?;
            lock(open).insert(message["id"].to_string(), (stored.open_ends()?, started));
            line = message.to_string().into_bytes();
        }
        server.write_all(&[line, vec![b'\n']].concat())?;
    }
    Ok(())
}

/// The runtime reads a tool's text as it reads a command's output.
fn end_of(response: &Value, started: Instant) -> HookEnd {
    let parts = response["result"]["content"].as_array().into_iter().flatten();
    let text = parts
        .filter_map(|part| part["text"].as_str())
        .chain(response["error"]["message"].as_str())
        .collect::<Vec<_>>()
        .join("\n");
    let duration_us = started.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
    if response["result"].is_null() || response["result"]["isError"] == true {
        HookEnd { exit: Some(1), stderr: text, duration_us, ..HookEnd::default() }
    } else {
        HookEnd { exit: Some(0), stdout: text, duration_us, ..HookEnd::default() }
    }
}
