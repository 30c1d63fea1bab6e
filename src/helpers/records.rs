//! A launch's `records/`: one file per hook call, written by the recorder, the tap or the plugin shim.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::evidence::{HookEnd, Record, Tapped};
use crate::files;

pub const DIRECTORY: &str = "records";
/// One line per record. Appends are atomic, so this gives an order that no clock change can disturb.
const INDEX: &str = "index";

/// The first line of a record; the payload follows untouched.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub cwd: String,
    pub env: BTreeMap<String, String>,
    pub tapped: Option<Tapped>,
}

/// A record that is on disk, and may still get its marks.
pub struct Stored(PathBuf);

impl Stored {
    /// It exists while the recorder sits out a planned delay.
    pub fn waiting_mark(&self) -> PathBuf {
        self.beside("waiting")
    }

    pub fn open_ends(&self) -> io::Result<Ends> {
        fs::File::create_new(self.beside("end")).map(Ends)
    }

    fn beside(&self, ending: &str) -> PathBuf {
        let mut name = self.0.clone().into_os_string();
        name.push(format!(".{ending}"));
        name.into()
    }
}

/// How a tapped hook ended. It gets one line each time, and the last whole one counts.
pub struct Ends(fs::File);

impl Ends {
    pub fn add(&self, end: &HookEnd) -> io::Result<()> {
        (&self.0).write_all((serde_json::to_string(end)? + "\n").as_bytes())
    }
}

/// The clock by which the calls of a launch are compared.
pub fn now_us() -> io::Result<u64> {
    SystemTime::UNIX_EPOCH.elapsed().map_err(io::Error::other)?.as_micros().try_into().map_err(io::Error::other)
}

pub fn prepare(launch: &Path) -> io::Result<()> {
    fs::create_dir(launch.join(DIRECTORY))?;
    fs::write(launch.join(DIRECTORY).join(INDEX), "")
}

pub fn store(launch: &Path, label: &str, header: &Header, payload: &[u8]) -> io::Result<Stored> {
    let directory = launch.join(DIRECTORY);
    let nanos = SystemTime::UNIX_EPOCH.elapsed().map_err(io::Error::other)?.as_nanos();
    let name = format!("{nanos}-{}.{label}", std::process::id());
    let mut file = fs::File::create_new(directory.join(&name))?;
    file.write_all((serde_json::to_string(header)? + "\n").as_bytes())?;
    file.write_all(payload)?;
    append(&directory.join(INDEX), &format!("{name}\n"))?;
    Ok(Stored(directory.join(name)))
}

pub fn append(path: &Path, text: &str) -> io::Result<()> {
    OpenOptions::new().create(true).append(true).open(path)?.write_all(text.as_bytes())
}

fn index(launch: &Path) -> io::Result<String> {
    fs::read_to_string(launch.join(DIRECTORY).join(INDEX))
}

fn label_of(record_name: &str) -> &str {
    record_name.split_once('.').map_or("", |(_, label)| label)
}

pub fn count(launch: &Path) -> io::Result<usize> {
    Ok(index(launch)?.lines().count())
}

pub fn count_labelled(launch: &Path, label: &str) -> io::Result<usize> {
    Ok(index(launch)?.lines().filter(|name| label_of(name) == label).count())
}

/// What is known of a hook call without reading its record.
pub struct CallState {
    pub label: String,
    pub finished: bool,
}

pub fn calls_after(launch: &Path, skipped: usize) -> io::Result<Vec<CallState>> {
    let state = |name: &str| CallState {
        label: label_of(name).to_owned(),
        finished: !Stored(launch.join(DIRECTORY).join(name)).waiting_mark().exists(),
    };
    Ok(index(launch)?.lines().skip(skipped).map(state).collect())
}

/// The hook calls of a launch so far, in order.
pub fn read_all(launch: &Path) -> io::Result<Vec<Record>> {
    let read = |name: &str| {
        let stored = Stored(launch.join(DIRECTORY).join(name));
        let bytes = fs::read(&stored.0)?;
        let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
        let mut header: Header = serde_json::from_slice(parts.next().unwrap_or_default())?;
        // The record of a hook that asks a model has no such file, and holds its end itself.
        if let (Some(tapped), Some(ends)) = (&mut header.tapped, files::read_if_there(&stored.beside("end"))?) {
            tapped.end = serde_json::Deserializer::from_slice(&ends).into_iter().map_while(Result::ok).last();
        }
        Ok(Record {
            label: label_of(name).to_owned(),
            payload: serde_json::from_slice(parts.next().unwrap_or_default()).unwrap_or_default(),
            cwd: header.cwd,
            env: header.env,
            finished: !stored.waiting_mark().exists(),
            tapped: header.tapped,
        })
    };
    index(launch)?.lines().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_end_that_cannot_be_read_is_an_error_and_no_hook_that_never_ended() {
        let launch = tempfile::tempdir().unwrap();
        prepare(launch.path()).unwrap();
        let header = Header { cwd: String::new(), env: BTreeMap::new(), tapped: Some(Tapped::default()) };
        let stored = store(launch.path(), "tap-0", &header, b"{}").unwrap();
        assert_eq!(read_all(launch.path()).unwrap().len(), 1);
        fs::create_dir(stored.beside("end")).unwrap();
        assert!(read_all(launch.path()).is_err());
    }
}
