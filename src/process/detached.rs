//! Hooks that a runtime starts in a session of their own, and does not wait for.

use std::time::{Duration, Instant};

use super::cancel::cancelled;

const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// Where processes cannot be listed, this much has to do.
const BLIND_WAIT: Duration = Duration::from_millis(300);
const POLL: Duration = Duration::from_millis(5);

/// Gives the processes that were started on a file below one of the directories a little time to finish.
pub fn await_detached(directories: &[&str]) {
    if !cfg!(target_os = "linux") {
        return std::thread::sleep(BLIND_WAIT);
    }
    let started = Instant::now();
    let is_in_use = || directories.iter().any(|directory| is_named_by_a_process(&format!("{directory}/")));
    while is_in_use() && started.elapsed() < LONGEST_WAIT && !cancelled() {
        std::thread::sleep(POLL);
    }
}

fn is_named_by_a_process(text: &str) -> bool {
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    // In a confinement, the first process names every mount.
    let processes = processes.filter(|process| process.file_name() != "1");
    let mut command_lines = processes.filter_map(|process| std::fs::read(process.path().join("cmdline")).ok());
    command_lines.any(|line| String::from_utf8_lossy(&line).contains(text))
}
