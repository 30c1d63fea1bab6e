//! The hook that runtimes call: it stores one call in one file and gives the planned reply.
//!
//! It lives at `<launch>/bin/` and finds everything from there, since some runtimes scrub a hook's environment.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::evidence::Record;
use crate::plan::{Orders, Reply};
use crate::stderr;

pub const NAME: &str = "agent-hook-recorder";
const RECORDS: &str = "records";
const ORDERS: &str = "orders";
/// One line per record. Appends are atomic, so this gives an order that no clock change can disturb.
const INDEX: &str = "index";

/// The first line of a record; the payload follows untouched.
#[derive(Serialize, Deserialize)]
struct Header {
    cwd: String,
    env: BTreeMap<String, String>,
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
    let orders: Orders = serde_json::from_slice(&fs::read(launch.join(ORDERS).join(label))?)?;
    let header = Header {
        cwd: std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned(),
        env: orders.watch_env.iter().filter_map(|name| Some((name.clone(), std::env::var(name).ok()?))).collect(),
    };
    let mut payload = Vec::new();
    io::stdin().read_to_end(&mut payload)?;

    let records = launch.join(RECORDS);
    let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let name = format!("{nanos}-{}.{label}", std::process::id());
    let mut file = fs::File::create_new(records.join(&name))?;
    file.write_all(format!("{}\n", serde_json::to_string(&header)?).as_bytes())?;
    file.write_all(&payload)?;
    append(&records.join(INDEX), &format!("{name}\n"))?;

    for reply in &orders.replies {
        let about_this = reply.when.as_ref().is_none_or(|text| String::from_utf8_lossy(&payload).contains(text));
        if about_this && (reply.nth.is_none() || reply.nth == Some(calls_so_far(&records, label)?)) {
            return give(reply, &records.join(format!("{name}.waiting")));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn calls_so_far(records: &Path, label: &str) -> io::Result<usize> {
    Ok(fs::read_to_string(records.join(INDEX))?.lines().filter(|name| label_of(name) == label).count())
}

pub fn has_heard(launch: &Path, label: &str) -> bool {
    calls_so_far(&launch.join(RECORDS), label).is_ok_and(|calls| calls > 0)
}

fn label_of(record_name: &str) -> &str {
    record_name.split_once('.').map_or("", |(_, label)| label)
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

fn append(path: &Path, text: &str) -> io::Result<()> {
    OpenOptions::new().create(true).append(true).open(path)?.write_all(text.as_bytes())
}

/// Makes a launch directory ready for hooks with these labels.
pub fn prepare<'a>(launch: &Path, hooks: impl Iterator<Item = (&'a str, Orders)>) -> io::Result<()> {
    fs::create_dir(launch.join(RECORDS))?;
    fs::create_dir(launch.join(ORDERS))?;
    fs::write(launch.join(RECORDS).join(INDEX), "")?;
    for (label, orders) in hooks {
        fs::write(launch.join(ORDERS).join(label), serde_json::to_vec(&orders)?)?;
    }
    Ok(())
}

/// The hook calls of a launch so far, in order.
pub fn records(launch: &Path) -> io::Result<Vec<Record>> {
    let directory = launch.join(RECORDS);
    let read = |name: &str| {
        let bytes = fs::read(directory.join(name))?;
        let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
        let header: Header = serde_json::from_slice(parts.next().unwrap_or_default())?;
        Ok(Record {
            label: label_of(name).to_owned(),
            at_ms: name.split('-').next().and_then(|nanos| nanos.parse::<u64>().ok()).unwrap_or_default() / 1_000_000,
            payload: serde_json::from_slice(parts.next().unwrap_or_default()).unwrap_or_default(),
            cwd: header.cwd,
            env: header.env,
            finished: !directory.join(format!("{name}.waiting")).exists(),
        })
    };
    fs::read_to_string(directory.join(INDEX))?.lines().map(read).collect()
}
