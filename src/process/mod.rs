//! Supervises other people's processes.

mod bell;
mod cancel;
mod child;
mod command;
mod detached;
mod platform;
mod removal;
mod screen;
mod shell;

use std::time::{Duration, Instant};

pub use bell::{Bell, lock};
pub use cancel::{cancelled, take_charge};
pub use child::{Child, Exit, Output};
pub use command::{Command, Wiring};
pub use detached::await_detached;
pub use platform::{
    DEFAULT_ROOT, Family, HAS_PTY, INHERITED_VARIABLES, LINKS_ARE_SYMBOLIC, allow_writing, cache_home, copy_link,
    could_change, die_by_signal, end_strays, end_those_at_home_in, free_bytes, is_ours, is_root, is_this_users,
    link_file, link_original, make_private, permits_writing,
};
pub use removal::remove_whole;
pub use screen::Screen;
pub use shell::{Shell, bash, quoted_for_powershell, too_long_for_cmd};

pub struct Finished {
    /// None when the time ran out or the run was cancelled.
    pub exit: Option<Exit>,
    pub stdout: String,
    pub stderr: String,
}

/// An empty `TMPDIR` counts as none.
pub fn temp_dir() -> std::path::PathBuf {
    let chosen = std::env::temp_dir();
    if chosen.as_os_str().is_empty() { "/tmp".into() } else { chosen }
}

/// Runs a command to its end, or ends it after `limit`.
pub fn run(command: &Command, limit: Duration) -> std::io::Result<Finished> {
    let bell = Bell::default();
    let mut child = Child::spawn(command, Wiring::NoInput, &bell)?;
    let started = Instant::now();
    while child.exit().is_none() && started.elapsed() < limit && !cancelled() {
        bell.wait();
    }
    let exit = child.exit();
    child.stop();
    let output = child.output();
    Ok(Finished { exit, stdout: output.stdout().into_owned(), stderr: output.stderr().into_owned() })
}
