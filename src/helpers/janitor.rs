//! Cleans up after a run that was killed, and so could not clean up itself.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use crate::process::{self, Bell, Child, Command, Wiring};

/// The name under which this executable waits for a run to die. Its one argument is the run's fixture.
pub const NAME: &str = "agent-hook-janitor";
/// It is short, since hooks open sockets below it, and a socket's path may have only 104 bytes on macOS.
pub const FIXTURE_PREFIX: &str = "ahp-";
/// A fixture with this file is to go when its run has ended. The run holds a lock on it until then.
const IN_USE: &str = "agent-hook-probe.lock";

/// Lives as long as the fixture.
pub struct Janitor {
    _lock: Option<File>,
    _process: Option<Mutex<Child>>,
}

impl Janitor {
    pub fn hire(fixture: &Path, keep: bool) -> io::Result<Self> {
        let lock = if keep { None } else { mark_as_in_use(fixture)? };
        let process = if cfg!(target_os = "linux") { Some(Mutex::new(start(fixture)?)) } else { None };
        Ok(Self { _lock: lock, _process: process })
    }
}

/// None where the file system has no locks. The file gets its name once it is locked, or another run would sweep us.
fn mark_as_in_use(fixture: &Path) -> io::Result<Option<File>> {
    let marker = tempfile::NamedTempFile::new_in(fixture)?;
    if marker.as_file().try_lock().is_err() {
        return Ok(None);
    }
    Ok(Some(marker.persist(fixture.join(IN_USE))?))
}

/// It gets a session of its own, so a signal to our whole group misses it.
fn start(fixture: &Path) -> io::Result<Child> {
    let program = fixture.join(NAME);
    process::link_file(&std::env::current_exe()?, &program)?;
    let args = vec![fixture.to_string_lossy().into_owned()];
    let env = std::env::vars_os().filter(|(name, _)| name == "LD_LIBRARY_PATH").collect();
    let child = Child::spawn(
        &Command { program: program.clone(), args, env, cwd: "/".into() },
        Wiring::Pipes,
        &Bell::default(),
    );
    fs::remove_file(program)?;
    child
}

/// Its input ends when the run dies. A run that ends in order has ended the janitor before that.
pub fn run() -> ExitCode {
    let Some(fixture) = std::env::args_os().nth(1).map(PathBuf::from) else { return ExitCode::FAILURE };
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    clear(&fixture);
    ExitCode::SUCCESS
}

/// Removes this user's fixtures whose runs have died, with their janitors or on a system that has none.
pub fn sweep(temporary_directory: &Path) {
    let entries = fs::read_dir(temporary_directory).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(FIXTURE_PREFIX)) {
        let fixture = entry.path();
        let is_dead = || File::open(fixture.join(IN_USE)).is_ok_and(|marker| marker.try_lock().is_ok());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && process::is_this_users(&fixture) && is_dead() {
            clear(&fixture);
        }
    }
}

fn clear(fixture: &Path) {
    process::end_those_at_home_in(fixture);
    if fixture.join(IN_USE).exists() {
        process::remove_whole(fixture);
    }
}
