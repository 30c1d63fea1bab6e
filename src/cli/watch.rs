//! `--watch`: runs a command again whenever a file that it depends on has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Permissions;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::conclusion::Conclusion;
use crate::files::is_where_we_print;
use crate::hooks::Inputs;
use crate::problem::{Code, Problem, Result};
use crate::{process, stderr};

/// An editor saves a file in several steps.
const QUIET_TIME: Duration = Duration::from_millis(30);
const MOST_QUIET_WAITS: usize = 10;

type Fingerprints = BTreeMap<PathBuf, (Option<SystemTime>, u64, Permissions)>;

struct Watch<F> {
    inputs: F,
    /// What the command itself writes.
    outputs: Vec<PathBuf>,
    watcher: RecommendedWatcher,
    events: Receiver<()>,
}

/// Ends on an interrupt, with the outcome of the last whole run.
pub fn watch(
    inputs: impl Fn() -> Inputs,
    outputs: &[&PathBuf],
    json: bool,
    run: impl Fn() -> Conclusion,
) -> Result<Conclusion> {
    let (sender, events) = mpsc::channel();
    let on_event = move |event: notify::Result<notify::Event>| {
        // A run reads these files.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            let _ = sender.send(());
        }
    };
    let watcher = notify::recommended_watcher(on_event).map_err(cannot_watch)?;
    let outputs = outputs.iter().filter_map(|path| std::path::absolute(path).ok()).collect();
    let mut watch = Watch { inputs, outputs, watcher, events };
    let mut seen = watch.look()?;
    loop {
        let conclusion = run();
        if process::cancelled() {
            return Err(Problem::interrupted());
        }
        conclusion.print(json)?;
        stderr::line(format!("Watching {} files. Ctrl+C ends it.", seen.len()));
        match watch.next_change(&seen)? {
            Some(changed) => seen = changed,
            None => return Ok(Conclusion { outcome: conclusion.outcome, ..Conclusion::default() }),
        }
    }
}

impl<F: Fn() -> Inputs> Watch<F> {
    /// Folders are watched and not files, since editors replace a file to save it.
    fn look(&mut self) -> Result<Fingerprints> {
        let Inputs { mut files, mut folders } = (self.inputs)();
        // A log of this very run would start the next one, for ever.
        files.retain(|file| !self.outputs.iter().any(|output| file.starts_with(output)) && !is_where_we_print(file));
        let targets: BTreeSet<_> = files.iter().filter_map(|file| dunce::canonicalize(file).ok()).collect();
        folders.extend(files.iter().chain(&targets).filter_map(|file| file.parent()).map(Path::to_owned));
        for folder in folders {
            match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.is_dir() => return Err(cannot_watch(error)),
                _ => {}
            }
        }
        let fingerprint = |file: PathBuf| {
            let metadata = file.metadata().ok().filter(std::fs::Metadata::is_file)?;
            Some((file, (metadata.modified().ok(), metadata.len(), metadata.permissions())))
        };
        Ok(files.into_iter().filter_map(fingerprint).collect())
    }

    /// None after an interrupt.
    fn next_change(&mut self, seen: &Fingerprints) -> Result<Option<Fingerprints>> {
        while !process::cancelled() {
            if self.events.recv_timeout(QUIET_TIME).is_err() {
                continue;
            }
            for _ in 0..MOST_QUIET_WAITS {
                std::thread::sleep(QUIET_TIME);
                if self.events.try_iter().count() == 0 {
                    break;
                }
            }
            let now = self.look()?;
            if now != *seen {
                return Ok(Some(now));
            }
        }
        Ok(None)
    }
}

fn cannot_watch(error: notify::Error) -> Problem {
    Problem::new(
        Code::Io,
        format!("Could not watch for changes: {error}."),
        "Raise the system's limit on watches, or run without --watch.",
    )
}
