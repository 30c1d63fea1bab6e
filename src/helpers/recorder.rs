//! The hook that runtimes call: it stores one call in one file and gives the planned reply.
//!
//! It lives at `<launch>/bin/` and finds everything from there, since some runtimes scrub a hook's environment.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::cue;
use super::records::{self, Header, Stored, append};
use crate::stderr;

pub const NAME: &str = "agent-hook-recorder";
const ORDERS: &str = "orders";

/// What the recorder does under one label.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Orders {
    /// The first that applies is given.
    pub replies: Vec<Reply>,
    /// The only variables recorded, as hooks inherit the user's keys.
    pub watch_env: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// Applies only to a payload that holds this text.
    pub when: Option<String>,
    /// Applies only to this call of the hook, from 1.
    pub nth: Option<usize>,
    /// It is our stop, and applies to every call that the cue does not let pass.
    #[serde(default)]
    pub is_the_stop: bool,
    pub stdout: String,
    pub stderr: String,
    pub exit: u8,
    pub delay_ms: u64,
    /// End by a signal instead of exiting.
    pub die: bool,
    /// Text to append to the file that each of these variables names.
    pub append_to: BTreeMap<String, String>,
}

pub fn run(called_as: &Path) -> ExitCode {
    let (Some(launch), Some(label)) = (called_as.ancestors().nth(2), std::env::args_os().nth(1)) else {
        stderr::line(format!("{NAME}: expected a label"));
        return ExitCode::FAILURE;
    };
    record_and_reply(launch, &label.to_string_lossy()).unwrap_or_else(|error| {
        stderr::line(format!("{NAME}: {error}"));
        ExitCode::FAILURE
    })
}

fn record_and_reply(launch: &Path, label: &str) -> io::Result<ExitCode> {
    let mut payload = Vec::new();
    io::stdin().read_to_end(&mut payload)?;
    let (stored, reply) = record(launch, label, &payload)?;
    give(&reply, &stored.waiting_mark())
}

/// For a call that came some other way than on stdin.
pub fn answer(launch: &Path, label: &str, payload: &[u8]) -> io::Result<Reply> {
    if !label.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)) {
        return Err(io::ErrorKind::NotFound.into());
    }
    Ok(record(launch, label, payload)?.1)
}

/// Stores the call, and finds the reply that is planned for it.
fn record(launch: &Path, label: &str, payload: &[u8]) -> io::Result<(Stored, Reply)> {
    let orders: Orders = serde_json::from_slice(&fs::read(launch.join(ORDERS).join(label))?)?;
    let header = Header {
        cwd: std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned(),
        env: orders.watch_env.iter().filter_map(|name| Some((name.clone(), std::env::var(name).ok()?))).collect(),
        tapped: None,
    };
    let stored = records::store(launch, label, &header, payload)?;
    for reply in orders.replies {
        if reply.is_the_stop {
            // A cue that cannot be read lets nothing pass, and a missing mark only ends the session.
            if cue::read(launch).is_ok_and(|cue| cue.is_some_and(|cue| cue.lets_pass)) {
                continue;
            }
            let _ = fs::write(launch.join(cue::STOP_MARK), "");
        }
        let about_this = reply.when.as_ref().is_none_or(|text| String::from_utf8_lossy(payload).contains(text));
        if about_this && (reply.nth.is_none() || reply.nth == Some(records::count_labelled(launch, label)?)) {
            return Ok((stored, reply));
        }
    }
    Ok((stored, Reply::default()))
}

fn give(reply: &Reply, waiting_mark: &Path) -> io::Result<ExitCode> {
    if reply.delay_ms > 0 {
        fs::write(waiting_mark, "")?;
        std::thread::sleep(Duration::from_millis(reply.delay_ms));
        fs::remove_file(waiting_mark)?;
    }
    for (variable, text) in &reply.append_to {
        if let Some(path) = std::env::var_os(variable) {
            append(Path::new(&path), text)?;
        }
    }
    io::stdout().write_all(reply.stdout.as_bytes())?;
    io::stdout().flush()?;
    io::stderr().write_all(reply.stderr.as_bytes())?;
    if reply.die {
        crate::process::die_by_signal();
    }
    Ok(ExitCode::from(reply.exit))
}

/// Makes a launch directory ready for hooks with these labels.
pub fn prepare<'a>(launch: &Path, hooks: impl Iterator<Item = (&'a str, Orders)>) -> io::Result<()> {
    records::prepare(launch)?;
    fs::create_dir(launch.join(ORDERS))?;
    for (label, orders) in hooks {
        fs::write(launch.join(ORDERS).join(label), serde_json::to_vec(&orders)?)?;
    }
    Ok(())
}
