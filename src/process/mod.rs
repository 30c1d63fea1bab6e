//! Supervises other people's processes. All platform code is in `unix` and `windows`.

mod child;
pub mod confine;
mod screen;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use child::{Child, Exit, Output};
pub use platform::{
    DEFAULT_ROOT, HAS_PTY, INHERITED_VARIABLES, LINKS_ARE_SYMBOLIC, cache_home, die_by_signal, end_strays, link_file,
    make_private, shell_command,
};
pub use screen::Screen;
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

#[derive(Debug, Clone, Default)]
pub struct Command {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// The whole environment; nothing else is inherited.
    pub env: BTreeMap<OsString, OsString>,
    pub cwd: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wiring {
    NoInput,
    Pipes,
    Terminal,
}

static CANCELLED: AtomicBool = AtomicBool::new(false);

/// From here on, SIGINT, SIGTERM and SIGHUP ask every wait to end, so that clean-up runs.
pub fn take_charge() {
    platform::adopt_orphans();
    // This fails only when called twice, and then the first handler serves.
    let _ = ctrlc::set_handler(|| CANCELLED.store(true, Ordering::SeqCst));
}

pub fn cancelled() -> bool {
    CANCELLED.load(Ordering::SeqCst)
}

/// Locks a mutex whose data stays usable even if another thread failed while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Rung by whatever a supervisor may be waiting for: output, an exit, a model request.
#[derive(Clone, Default)]
pub struct Bell(Arc<(Mutex<bool>, Condvar)>);

impl Bell {
    /// Files and signals ring no bell, so a wait is never longer than this.
    const LONGEST_WAIT: Duration = Duration::from_millis(25);

    pub fn ring(&self) {
        *lock(&self.0.0) = true;
        self.0.1.notify_all();
    }

    pub fn wait(&self) {
        let waited = self.0.1.wait_timeout_while(lock(&self.0.0), Self::LONGEST_WAIT, |rung| !*rung);
        *waited.unwrap_or_else(PoisonError::into_inner).0 = false;
    }
}

pub struct Finished {
    /// None when the time ran out or the run was cancelled.
    pub exit: Option<Exit>,
    pub stdout: String,
    pub stderr: String,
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
